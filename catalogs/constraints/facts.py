"""What can be read off a plan that passes the schema and commonsense. Each fact is worked out once, on first use."""

from functools import cached_property
from typing import Any, NamedTuple

from tripforge.plans import INTERCITY, MEALS, Activity, Plan
from tripforge.sandbox import PlaceKind

PLACE_KIND_OF: dict[str, PlaceKind] = {"attraction": "attraction", "accommodation": "accommodation"}
PLACE_KIND_OF |= dict.fromkeys(MEALS, "restaurant")


class Stop(NamedTuple):
    """A visit, a meal or a night."""

    kind: PlaceKind
    name: str
    day: int  # from 1
    order: int  # among all the plan's activities
    activity: Activity


class PlanFacts:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.days: list[list[Activity]] = [day["activities"] for day in plan["itinerary"]]

    @cached_property
    def activities(self) -> list[Activity]:
        return [activity for day in self.days for activity in day]

    @cached_property
    def stops(self) -> dict[PlaceKind, list[Stop]]:
        """In plan order. A hotel breakfast is among the meals."""
        stops: dict[PlaceKind, list[Stop]] = {"attraction": [], "restaurant": [], "accommodation": []}
        dated = ((number, activity) for number, day in enumerate(self.days, 1) for activity in day)
        for order, (day, activity) in enumerate(dated):
            if kind := PLACE_KIND_OF.get(activity["type"]):
                stops[kind].append(Stop(kind, activity["position"], day, order, activity))
        return stops

    @cached_property
    def services(self) -> tuple[Activity, Activity]:
        """The outbound and the return train or flight."""
        return self.days[0][0], self.days[-1][-1]

    @cached_property
    def service_modes(self) -> tuple[str, ...]:
        return tuple(mode for mode in INTERCITY if any(service["type"] == mode for service in self.services))

    @cached_property
    def journeys(self) -> dict[str, list[list[dict[str, Any]]]]:
        """The legs of each in-city journey, by the journey's mode."""
        journeys: dict[str, list[list[dict[str, Any]]]] = {}
        for activity in self.activities:
            if legs := activity["transports"]:
                journeys.setdefault(legs[len(legs) // 2]["mode"], []).append(legs)
        return journeys

    @cached_property
    def legs(self) -> list[dict[str, Any]]:
        return [leg for activity in self.activities for leg in activity["transports"]]

"""A converted plan, read once into the form that the checks use."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .database import number
from .hours import Slot, read_slot
from .tasks import Meta

INTERCITY, RIDE = "travel_intercity_public", "travel_city"
KINDS = (INTERCITY, RIDE, "attraction", "meal", "hotel", "buffer")
MODE_WORDS = {
    "flight": ("flight", "airplane", "plane", "飞机"),
    "train": ("train", "railway", "gaotie", "火车", "高铁"),
}
TOTAL = "total_estimated_budget"
MAX_DAYS, MAX_ACTIVITIES = 400, 500

_TRAVEL = re.compile(r"from\s+(\S.{0,200}?)\s+to\s+([^,]+)")
_BRACKETED = re.compile(r"[（(][^)）]{0,200}[)）]")


class MalformedPlan(ValueError):
    """The plan's shape allows no check to run."""


def city_name(text: str) -> str:
    return _BRACKETED.sub("", text).strip()


def _text(value: object) -> str:
    return "" if value is None else str(value).strip()


@dataclass(frozen=True, slots=True)
class Activity:
    day: int
    kind: str
    time: str
    slot: Slot | None
    details: dict[str, Any]

    def text(self, key: str) -> str:
        return _text(self.details.get(key))

    @property
    def name(self) -> str:
        return self.text("name")

    @property
    def cost(self) -> float:
        return number(self.details.get("cost")) or 0

    @property
    def begins_at(self) -> str:
        return self.text("from" if self.kind in (INTERCITY, RIDE) else "name")

    @property
    def ends_at(self) -> str:
        return self.text("to" if self.kind in (INTERCITY, RIDE) else "name")

    def __str__(self) -> str:
        subject = self.name or self.text("number") or self.kind
        return f"Day {self.day}, {self.time}, {subject}"


@dataclass(frozen=True, slots=True)
class Day:
    position: int  # from 1
    stated_number: object
    heading: str
    accommodation: object
    activities: list[Activity]

    def of_kind(self, *kinds: str) -> list[Activity]:
        return [activity for activity in self.activities if activity.kind in kinds]

    @property
    def journey(self) -> tuple[str, str] | None:
        """The two cities of a travel day."""
        found = _TRAVEL.search(self.heading)
        return (city_name(found[1]), city_name(found[2])) if found else None

    @property
    def stay(self) -> dict[str, Any]:
        return self.accommodation if isinstance(self.accommodation, dict) else {}

    @property
    def hotel(self) -> str:
        return _text(self.stay.get("name"))

    @property
    def nightly_price(self) -> object:
        return self.stay.get("price") or self.stay.get("cost") or self.stay.get("price_per_night")


@dataclass(frozen=True, slots=True)
class Plan:
    days: list[Day]
    budget: dict[str, Any]

    def of_kind(self, *kinds: str) -> Iterator[Activity]:
        return (activity for day in self.days for activity in day.of_kind(*kinds))

    def costs(self, meta: Meta) -> dict[str, float]:
        """The whole party's spending at the plan's own prices, under the keys of the budget summary."""

        def spent(kind: str) -> float:
            return sum(activity.cost for activity in self.of_kind(kind))

        fares = sum(legs[0].cost for day in self.days if (legs := day.of_kind(INTERCITY)))
        return {
            "transportation": meta.people_number * fares + math.ceil(meta.people_number / 4) * spent(RIDE),
            "accommodation": meta.room_number * sum(number(day.nightly_price) or 0 for day in self.days[:-1]),
            "meals": meta.people_number * spent("meal"),
            "attractions_and_tickets": meta.people_number * spent("attraction"),
        }


def _shaped(value: Any, shape: type, where: str, limit: int | None = None) -> Any:
    if not isinstance(value, shape):
        wanted = {"dict": "an object", "list": "a list", "str": "text"}[shape.__name__]
        raise MalformedPlan(f"{where} must be {wanted}, not {'null' if value is None else repr(value)[:60]}")
    if limit and isinstance(value, list) and len(value) > limit:
        raise MalformedPlan(f"{where} is over the limit of {limit} entries")
    return value


def _activity(raw: Any, day: int, where: str) -> Activity:
    time = _text(_shaped(raw, dict, where).get("time_slot"))
    kind = _shaped(raw.get("type", ""), str, f"{where}.type")
    return Activity(day, kind, time, read_slot(time), _shaped(raw.get("details") or {}, dict, f"{where}.details"))


def _day(raw: Any, position: int) -> Day:
    where = f"daily_plans[{position - 1}]"
    listed = _shaped(_shaped(raw, dict, where).get("activities") or [], list, f"{where}.activities", MAX_ACTIVITIES)
    activities = [_activity(item, position, f"{where}.activities[{index}]") for index, item in enumerate(listed)]
    return Day(position, raw.get("day_number"), _text(raw.get("current_city")), raw.get("accommodation"), activities)


def plan_of(raw: Any) -> Plan:
    """Read a converted plan's JSON; raises MalformedPlan, naming the field."""
    days = _shaped(_shaped(raw, dict, "the plan").get("daily_plans") or [], list, "daily_plans", MAX_DAYS)
    budget = raw.get("budget_summary")
    return Plan([_day(day, n) for n, day in enumerate(days, 1)], budget if isinstance(budget, dict) else {})

"""The one table of what a requirement can measure: its unit, its topic, and how a plan and a program compute it.

A `Total` adds a measure up over many activities, and a `Condition` tests it on one.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from tripforge.clock import to_minutes
from tripforge.dsl import functions
from tripforge.plans import Activity
from tripforge.sandbox import Service

Unit = Literal["money", "minutes", "km", "count", "clock", "word"]
# What is measured: the whole trip, an activity, the in-city journey to an activity, or an activity with its journey.
Topic = Literal["trip", "activity", "journey", "both"]


@dataclass(frozen=True, slots=True)
class Measure:
    name: str
    unit: Unit
    topic: Topic
    of_activity: Callable[[Activity], Any] | None = None  # None if no single activity has it
    of_service: Callable[[Service], Any] | None = None  # None if the choice of a train or flight does not settle it
    function: str | None = None  # the DSL function that gives it
    sum_of: tuple[str, ...] = ()  # the measures that a program adds up to total it; none if totals are not read
    key: str | None = None  # the catalog's key for a requirement on it over the whole trip
    raised_by: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # from each mode, those that give more

    @property
    def is_text(self) -> bool:
        return self.unit in ("clock", "word")


def _entry(key: str) -> Callable[[Activity], Any]:
    return lambda activity: activity.get(key, 0)


def _of_legs(function: Callable[..., Any], *mode: str) -> Callable[[Activity], Any]:
    return lambda activity: function(activity["transports"], *mode)


def _minutes(activity: Activity) -> int:
    return to_minutes(activity["end_time"]) - to_minutes(activity["start_time"])


def _total_cost(activity: Activity) -> Any:
    return activity["cost"] + functions.innercity_transport_cost(activity["transports"])


def _metro_tickets(activity: Activity) -> Any:
    return sum(leg.get("tickets", 0) for leg in activity["transports"])


def _train_number(activity: Activity) -> str:
    return str(activity.get("TrainID", ""))


def _listed_train_number(service: Service) -> str:
    return service.id if service.mode == "train" else ""


_SLOWER = {"taxi": ("metro", "walk"), "metro": ("walk",)}

_TABLE = (
    Measure("days", "count", "trip", function="day_count", key="trip_days"),
    Measure("people", "count", "trip", function="people_count", key="people_number"),
    Measure("count", "count", "activity", lambda _: 1),  # of activities; with `Scope.mode`, of journeys
    Measure("distinct_names", "count", "activity"),
    Measure("type", "word", "activity", _entry("type"), lambda service: service.mode, "activity_type"),
    Measure("start_time", "clock", "activity", _entry("start_time"), lambda row: row.departs, "activity_start_time"),
    Measure("end_time", "clock", "activity", _entry("end_time"), lambda row: row.arrives, "activity_end_time"),
    Measure("cost", "money", "activity", _entry("cost"), function="activity_cost", sum_of=("cost",)),
    # Of one ticket, meal or room.
    Measure("price", "money", "activity", _entry("price"), lambda service: service.price, "activity_price"),
    Measure("minutes", "minutes", "activity", _minutes, function="activity_time", sum_of=("minutes",)),
    Measure("tickets", "count", "activity", _entry("tickets"), function="activity_tickets", key="tickets_match_people"),
    Measure("rooms", "count", "activity", _entry("rooms"), function="room_count", key="room_count"),
    Measure("room_type", "count", "activity", _entry("room_type"), function="room_type", key="room_type"),
    Measure("train_number", "word", "activity", _train_number, _listed_train_number),
    # The first letter of the number: G is high-speed, D and C are nearly as fast, and Z, T and K are slow.
    Measure(
        "train_type",
        "word",
        "activity",
        lambda activity: _train_number(activity)[:1],
        lambda service: _listed_train_number(service)[:1],
    ),
    Measure("total_cost", "money", "both", _total_cost, sum_of=("cost", "journey_cost"), key="total_budget"),
    Measure(
        "mode", "word", "journey", _of_legs(functions.innercity_transport_type), function="innercity_transport_type"
    ),
    Measure("cars", "count", "journey", _of_legs(functions.taxi_cars), function="taxi_cars", key="taxi_cars"),
    Measure("metro_tickets", "count", "journey", _metro_tickets, function="metro_tickets", key="tickets_match_people"),
    Measure(
        "journey_cost",
        "money",
        "journey",
        _of_legs(functions.innercity_transport_cost),
        function="innercity_transport_cost",
        sum_of=("journey_cost",),
        key="innercity_budget",
        raised_by={"walk": ("taxi", "metro"), "metro": ("taxi",)},
    ),
    Measure(
        "journey_minutes",
        "minutes",
        "journey",
        _of_legs(functions.innercity_transport_time),
        function="innercity_transport_time",
        sum_of=("journey_minutes",),
        key="innercity_travel_time_budget",
        raised_by=_SLOWER,
    ),
    Measure(
        "journey_km",
        "km",
        "journey",
        _of_legs(functions.innercity_transport_distance),
        function="innercity_transport_distance",
        sum_of=("journey_km",),
        raised_by={"taxi": ("metro",), "walk": ("metro",)},
    ),
    Measure(
        "walk_km",  # over all walk legs, those to and from the metro included
        "km",
        "journey",
        _of_legs(functions.innercity_transport_distance, "walk"),
        sum_of=("walk_km",),
        key="walking_distance_budget",
        raised_by=_SLOWER,
    ),
)

MEASURES: Mapping[str, Measure] = {measure.name: measure for measure in _TABLE}


def measured(name: str, activity: Activity) -> Any:
    """One activity's value of a measure."""
    compute = MEASURES[name].of_activity
    if compute is None:
        raise ValueError(f"no single activity has {name}")
    return compute(activity)


def measured_on_service(name: str, service: Service) -> Any:
    """A timetable row's value of a measure that has `of_service`."""
    compute = MEASURES[name].of_service
    if compute is None:
        raise ValueError(f"the choice of a service does not settle {name}")
    return compute(service)


def measures_by_function(topic: Topic) -> dict[str, str]:
    """The name of the measure that each DSL function of a topic gives."""
    return {measure.function: measure.name for measure in _TABLE if measure.function and measure.topic == topic}

"""The 35 functions that a program may call. They trust nothing: a bad argument is an ordinary exception."""

from collections.abc import Callable
from typing import Any

from tripforge.clock import to_minutes
from tripforge.plans import INTERCITY
from tripforge.sandbox import City, Sandbox

_CLOCK = slice(40)  # all that is read of a time, so that no long text stays in the cache of `to_minutes`


class UnknownCity(ValueError):
    def __init__(self, name: Any) -> None:
        super().__init__(f"the sandbox has no city {name!r}")
        self.name = name


def day_count(plan: Any) -> int:
    return len(plan["itinerary"])


def people_count(plan: Any) -> Any:
    return plan["people_number"]


def start_city(plan: Any) -> Any:
    return plan["start_city"]


def target_city(plan: Any) -> Any:
    return plan["target_city"]


def allactivities(plan: Any) -> list[Any]:
    activities: list[Any] = []
    for day in plan["itinerary"]:
        activities += day["activities"]
    return activities


def allactivities_count(plan: Any) -> int:
    return len(allactivities(plan))


def dayactivities(plan: Any, day: Any) -> list[Any]:
    return list(plan["itinerary"][day - 1]["activities"])


def activity_position(activity: Any) -> Any:
    kind = activity.get("type", "")
    if type(kind) is not str and isinstance(kind, list | dict):
        raise TypeError("the activity's type is a list or an object")
    return "" if kind in INTERCITY else activity.get("position", "")


def activity_time(activity: Any) -> int:
    start, end = activity.get("start_time"), activity.get("end_time")
    if not start or not end:
        return -1
    if start.count(":") != 1 or end.count(":") != 1:
        raise ValueError("a time is not HH:MM")
    return to_minutes(end[_CLOCK]) - to_minutes(start[_CLOCK])


def _sandbox_of(sandbox: Sandbox, city: Any) -> Sandbox:
    """As in the benchmark, a city's English name selects the English sandbox whatever the query's language."""
    return sandbox.english if city not in sandbox.cities and sandbox.known_cities.lang_of(city) == "en" else sandbox


def _city(sandbox: Sandbox, name: Any) -> City:
    if city := sandbox.cities.get(name) or _sandbox_of(sandbox, name).cities.get(name):
        return city
    raise UnknownCity(name)


def attraction_type(sandbox: Sandbox, activity: Any, city: Any) -> str:
    place = _city(sandbox, city).attractions.get(activity["position"])
    return place.label if place else ""


def accommodation_type(sandbox: Sandbox, activity: Any, city: Any) -> str:
    place = _city(sandbox, city).hotels.get(activity["position"])
    return place.label if place else ""


def restaurant_type(sandbox: Sandbox, activity: Any, city: Any) -> str:
    place = _city(sandbox, city).restaurants.get(activity["position"])
    return place.label if place else "empty"


def poi_recommend_time(sandbox: Sandbox, city: Any, name: Any) -> float:
    return _city(sandbox, city).attractions[name].min_hours * 60


def poi_distance(
    sandbox: Sandbox, city: Any, start: Any, end: Any, start_time: Any = "00:00", mode: Any = "walk"
) -> float:
    if not sandbox.known_cities.find(city):
        raise UnknownCity(city)
    legs = _sandbox_of(sandbox, city).route(city, start, end, start_time[_CLOCK], mode)
    if legs is None:
        raise ValueError("both places share a metro station")
    return legs[0]["distance"]


def innercity_transport_type(legs: Any) -> Any:
    return legs[len(legs) // 2]["mode"] if len(legs) in (1, 3) else "empty"


def _by_mode(legs: Any, mode: Any) -> Any:
    return legs if mode is None else [leg for leg in legs if leg.get("mode", leg.get("type")) == mode]


# Plain additions in plan order: the built-in `sum` rounds differently.
def innercity_transport_cost(legs: Any, mode: Any = None) -> Any:
    total = 0
    for leg in _by_mode(legs, mode):
        total += leg.get("cost", 0)
    return total


def innercity_transport_distance(legs: Any, mode: Any = None) -> Any:
    total = 0
    for leg in _by_mode(legs, mode):
        total += leg.get("distance", 0)
    return total


def innercity_transport_price(legs: Any) -> Any:
    total = 0
    for leg in legs:
        total += leg["price"]
    return total


def innercity_transport_time(legs: Any, mode: Any = None) -> int:
    total = 0
    for leg in _by_mode(legs, mode):
        total += to_minutes(leg["end_time"][_CLOCK]) - to_minutes(leg["start_time"][_CLOCK])
    return total


def innercity_transport_start_time(legs: Any) -> Any:
    return legs[0]["start_time"]


def innercity_transport_end_time(legs: Any) -> Any:
    return legs[-1]["end_time"]


def metro_tickets(legs: Any) -> Any:
    return legs[1]["tickets"]


def taxi_cars(legs: Any) -> Any:
    return legs[0]["cars"] if len(legs) > 0 and "cars" in legs[0] else "invalid input"


def _city_in(sandbox: Sandbox, station: Any) -> str:
    for name in sandbox.known_cities.langs:
        if name in station:
            return name
    return ""


def intercity_transport_origin(sandbox: Sandbox, activity: Any) -> str:
    return _city_in(sandbox, activity["start"]) if "start" in activity else ""


def intercity_transport_destination(sandbox: Sandbox, activity: Any) -> str:
    return _city_in(sandbox, activity["end"]) if "end" in activity else ""


# Functions that read one key of an activity, with the value for a missing key.
FIELD_READERS: dict[str, tuple[str, object]] = {
    "activity_type": ("type", ""),
    "activity_cost": ("cost", 0),
    "activity_price": ("price", 0),
    "activity_tickets": ("tickets", 0),
    "activity_transports": ("transports", []),
    "activity_start_time": ("start_time", None),
    "activity_end_time": ("end_time", None),
    "room_count": ("rooms", 0),
    "room_type": ("room_type", 0),
    "intercity_transport_type": ("type", "empty"),
}
# Functions whose first argument, the sandbox, is supplied for the program.
LOOKUPS: dict[str, Callable[..., Any]] = {
    function.__name__: function
    for function in (
        *(attraction_type, accommodation_type, restaurant_type, poi_recommend_time, poi_distance),
        *(intercity_transport_origin, intercity_transport_destination),
    )
}
# Functions whose work does not grow with their arguments.
CONSTANT_TIME = frozenset(
    {"day_count", "people_count", "start_city", "target_city", "activity_position"}
    | {"innercity_transport_type", "innercity_transport_start_time", "innercity_transport_end_time", "metro_tickets"}
)
LIST_MAKERS = frozenset(["allactivities", "dayactivities"])


def _field_reader(key: str, default: object) -> Callable[[Any], Any]:
    return lambda activity: activity.get(key, default)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: _field_reader(*field) for name, field in FIELD_READERS.items()},
    **LOOKUPS,
    **{
        function.__name__: function
        for function in (
            *(day_count, people_count, start_city, target_city, allactivities, allactivities_count, dayactivities),
            *(activity_position, activity_time, metro_tickets, taxi_cars),
            *(innercity_transport_type, innercity_transport_cost, innercity_transport_distance),
            *(innercity_transport_price, innercity_transport_time),
            *(innercity_transport_start_time, innercity_transport_end_time),
        )
    },
}

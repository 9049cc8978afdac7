"""Made-up plans, each with a sandbox to match. They have a valid plan's shape and types, but any figures."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, cast

from msgspec import Struct
from msgspec.structs import replace

from audit.probing.setting import Setting
from tripforge.cities import Cities, CityName
from tripforge.clock import DAY, to_clock
from tripforge.plans import INTERCITY, MEALS, SERVICE_ID_KEYS, Activity, Plan
from tripforge.sandbox import PlaceKind, Sandbox
from tripforge.travel_rules import cars_needed

KIND_OF_TYPE: dict[str, PlaceKind] = {
    "attraction": "attraction",
    **dict.fromkeys(MEALS, "restaurant"),
    "accommodation": "accommodation",
}
_ANOTHER_CITY = "another city"


class MockStop(Struct, frozen=True, cache_hash=True, gc=False):
    """An activity and the journey to it."""

    type: str
    day: int
    name: str  # of the place; for a train or a flight, its number
    start: int  # minutes after midnight
    end: int
    label: str = "another label"
    price: float = 0
    units: int | None = None  # tickets or rooms; None for one each
    beds: int = 1
    advised_minutes: float = 60
    station: str = ""  # both ends of a train or a flight, if they are not the trip's cities
    mode: str = "walk"  # empty for no journey
    km: float = 0  # also where the place lies on the line along which distances are measured
    journey_minutes: int = 0
    fare: float = 0
    riders: int | None = None  # metro tickets or taxis; None for enough


class MockPlan(NamedTuple):
    days: int
    people: int
    stops: tuple[MockStop, ...]  # the outbound service first and the return service last
    landmarks: tuple[tuple[str, float], ...] = ()  # where they lie, if not at 0
    names_its_cities: bool = True

    def is_ordinary(self, least_days: int) -> bool:
        """Whether it has all that most trips have: its cities, its days, a visit, a meal and a hotel each night."""
        kinds = {KIND_OF_TYPE.get(stop.type) for stop in self.stops}
        nights = {stop.day for stop in self.stops if stop.type == "accommodation"}
        is_furnished = kinds >= {"attraction", "restaurant"} and nights.issuperset(range(1, self.days))
        return is_furnished and self.days >= least_days and self.names_its_cities

    def as_plan(self, setting: Setting) -> Plan:
        start, target = setting.start_city, setting.target_city
        outbound, *middle, inbound = self.stops
        days: list[list[Activity]] = [[] for _ in range(self.days)]
        days[0].append(_service(replace(outbound, mode=""), self.people, start, target))
        for stop in middle:
            days[stop.day - 1].append(_visit(stop, self.people))
        days[-1].append(_service(inbound, self.people, target, start))
        return {
            "people_number": self.people,
            "start_city": start if self.names_its_cities else _ANOTHER_CITY,
            "target_city": target if self.names_its_cities else _ANOTHER_CITY,
            "itinerary": [{"day": day, "activities": activities} for day, activities in enumerate(days, 1)],
        }

    def sandbox(self, setting: Setting) -> Sandbox:
        return cast(Sandbox, _MockSandbox(self, setting))


def _common(stop: MockStop, people: int) -> Activity:
    units = people if stop.units is None or stop.type in MEALS else stop.units
    activity = {"type": stop.type, "start_time": to_clock(stop.start), "end_time": to_clock(stop.end)}
    figures = {"price": stop.price, "cost": stop.price * units, "transports": _legs(stop, people)}
    if stop.type == "accommodation":
        return activity | figures | {"rooms": units, "room_type": stop.beds}
    return activity | figures | ({} if stop.type in MEALS else {"tickets": units})


@lru_cache(maxsize=1024)
def _visit(stop: MockStop, people: int) -> Activity:
    return _common(stop, people) | {"position": stop.name}


@lru_cache(maxsize=256)
def _service(stop: MockStop, people: int, origin: str, destination: str) -> Activity:
    ends = {"start": stop.station or f"{origin} 1", "end": stop.station or f"{destination} 1"}
    return _common(stop, people) | ends | {SERVICE_ID_KEYS[stop.type]: stop.name}


def _legs(stop: MockStop, people: int) -> list[dict[str, Any]]:
    if not stop.mode:
        return []
    leaves = max(stop.start - stop.journey_minutes, 0)
    arrives = min(leaves + stop.journey_minutes, DAY)
    leg = {"start": "the last place", "end": stop.name, "mode": stop.mode, "distance": stop.km, "price": 0, "cost": 0}
    leg |= {"start_time": to_clock(leaves), "end_time": to_clock(arrives)}
    if stop.mode == "walk":
        return [leg]
    enough = cars_needed(people) if stop.mode == "taxi" else people
    riders = enough if stop.riders is None else stop.riders
    ride = leg | {"price": stop.fare, "cost": stop.fare * riders}
    if stop.mode == "taxi":
        return [ride | {"cars": riders}]
    walk = leg | {"mode": "walk", "distance": stop.km / 10}
    before, after = walk | {"end_time": leg["start_time"]}, walk | {"start_time": leg["end_time"]}
    return [before, ride | {"tickets": riders, "distance": stop.km * 0.8}, after]


class _MockPlace(Struct, frozen=True):
    label: str = "another label"
    min_hours: float = 1


class _MockCity:
    def __init__(self) -> None:
        self.attractions: dict[str, _MockPlace] = {}
        self.restaurants: dict[str, _MockPlace] = {}
        self.hotels: dict[str, _MockPlace] = {}

    def table(self, kind: PlaceKind) -> dict[str, _MockPlace]:
        return {"attraction": self.attractions, "restaurant": self.restaurants, "accommodation": self.hotels}[kind]


class _MockSandbox:
    """As much of a `Sandbox` as a program can reach, made only if it does. Only the trip's destination has places."""

    def __init__(self, plan: MockPlan, setting: Setting) -> None:
        self._plan, self._setting = plan, setting

    @property
    def english(self) -> "_MockSandbox":
        return self

    @cached_property
    def known_cities(self) -> Cities:
        return _cities_with(self._setting.cities, self._setting.start_city, self._setting.target_city)

    @cached_property
    def cities(self) -> dict[str, _MockCity]:
        city = _MockCity()
        for offer in self._setting.offers:
            if offer.role == "name" and offer.kind:
                city.table(offer.kind)[offer.text] = _MockPlace()
        for stop in self._stops_at_own_places():
            city.table(KIND_OF_TYPE[stop.type])[stop.name] = _MockPlace(stop.label, stop.advised_minutes / 60)
        return dict.fromkeys(self.known_cities.langs, _MockCity()) | {self._setting.target_city: city}

    @cached_property
    def _spots(self) -> dict[str, float]:
        spots: dict[str, float] = {offer.text: 0 for offer in self._setting.offers if offer.role == "landmark"}
        for stop in self._stops_at_own_places():
            spots.setdefault(stop.name, stop.km)
        return spots | dict(self._plan.landmarks)

    def _stops_at_own_places(self) -> Iterator[MockStop]:
        hotels = {stop.name for stop in self._plan.stops if stop.type == "accommodation"}
        for stop in self._plan.stops:
            is_hotel_breakfast = stop.type == "breakfast" and stop.name in hotels
            if stop.type not in INTERCITY and not is_hotel_breakfast:
                yield stop

    def route(self, city: str, start: str, end: str, start_time: str, mode: str) -> list[dict[str, float]]:
        for place in (start, end):
            if city != self._setting.target_city or place not in self._spots:
                raise ValueError(f"{city} has no place {place!r}")
        return [{"distance": abs(self._spots[start] - self._spots[end])}]


@lru_cache(maxsize=256)
def _cities_with(known: Cities, *names: str) -> Cities:
    """With no sandbox, a trip's own cities are taken to exist."""
    return Cities([*known, *(CityName(name, name, name) for name in names if not known.find(name))])

"""Made-up plans for one program: a few extreme ones, and random changes towards its own names, times and numbers."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import product
from random import Random
from typing import Any

from msgspec.structs import replace

from audit.probing.mock_plans import KIND_OF_TYPE, MockPlan, MockStop
from audit.probing.setting import CLOCK, Offer, Setting, is_free
from tripforge.clock import DAY, to_minutes
from tripforge.plans import INTERCITY, JOURNEY_MODES, MEALS

_PEOPLE = 2
_MOST_DAYS = 15
_MOST_STOPS = 150
_LARGEST_FIGURE = 1e9
_STATIONS_AND_NUMBERS = "['\"](start|end|TrainID|FlightID)['\"]"
# Each field of a stop, with what a program must mention to be able to see it.
_SEEN_THROUGH = {
    "name": re.compile(f"position|{_STATIONS_AND_NUMBERS}"),
    "station": re.compile(_STATIONS_AND_NUMBERS),
    "label": re.compile("(attraction|restaurant|accommodation)_type"),
    **dict.fromkeys(("start", "end"), re.compile("_time")),
    "journey_minutes": re.compile(r"(?s)\A(?=.*transports)(?=.*_time)"),
    "advised_minutes": re.compile("recommend"),
    **dict.fromkeys(("price", "fare"), re.compile("cost|price")),
    "units": re.compile("tickets|room|(?s:cost.*price|price.*cost)"),
    "riders": re.compile("tickets|cars|(?s:cost.*price|price.*cost)"),
    "beds": re.compile("room_type"),
    "mode": re.compile("transports"),
    "km": re.compile("distance"),
}
_AMOUNTS = ("price", "fare", "km", "advised_minutes")
_WHOLE_NUMBERS = {"units": 0, "riders": 0, "beds": 1, "journey_minutes": 0}  # with their least values
_A_DAY = (("breakfast", 450), ("attraction", 540), ("lunch", 720), ("attraction", 840), ("dinner", 1080))
_HOTEL = "another hotel"


@lru_cache(maxsize=1024)
def _fields_seen_by(source: str) -> tuple[str, ...]:
    return tuple(field for field, pattern in _SEEN_THROUGH.items() if pattern.search(source))


class Variation:
    def __init__(self, source: str, literals: Sequence[object], setting: Setting) -> None:
        self._rng = Random(0)
        self._offers = setting.offers
        strings = [value for value in literals if isinstance(value, str)]
        cities = {setting.start_city, setting.target_city, *setting.cities.langs}
        self._clocks = [to_minutes(text) for text in strings if CLOCK.fullmatch(text)]
        self._words = [text for text in strings if is_free(text) and text not in cities]
        self._numbers = [value for value in literals if isinstance(value, int | float) and value < _LARGEST_FIGURE]
        self._fields = _fields_seen_by(source)
        self._names_cities = any(text in (setting.start_city, setting.target_city) for text in strings)
        # A program that picks out a day raises on a shorter plan.
        self._picks_days = "dayactivities" in source or "itinerary" in source
        days = [number + 1 for number in self._numbers if self._picks_days and isinstance(number, int)]
        self.least_days = max([2, *(day for day in days if day <= _MOST_DAYS)])

    # The extremes

    def extremes(self) -> Iterator[MockPlan]:
        """Plans with all or none of the program's names and labels, and with every figure at 0 or beyond its own."""
        corners = ((True, False), (False, True), (True, True), (False, False))
        for (has_names, is_lavish), (outbound, inbound) in zip(corners, product(INTERCITY, INTERCITY), strict=True):
            stops = [stop for day in range(1, self.least_days + 1) for stop in self._usual_day(day)]
            if has_names:
                stops += filter(None, map(self._stop_with, self._offers, range(len(self._offers))))
            stops = [MockStop(outbound, 1, "X1", 360, 420), *stops, MockStop(inbound, 1, "X2", 1260, 1380)]
            if is_lavish:
                stops = [self._lavish(stop, number) for number, stop in enumerate(stops)]
            yield MockPlan(self.least_days, _PEOPLE, tuple(stops))

    def _usual_day(self, day: int) -> Iterator[MockStop]:
        for activity_type, start in _A_DAY:
            yield MockStop(activity_type, day, f"place {day}-{start}", start, start + 60)
        if day < self.least_days:
            yield MockStop("accommodation", day, _HOTEL, 1260, DAY)

    @staticmethod
    def _stop_with(offer: Offer, number: int) -> MockStop | None:
        if offer.kind is None:
            return None
        stop = MockStop("dinner" if offer.kind == "restaurant" else offer.kind, 1, f"place {number}", 1140, 1200)
        return replace(stop, name=offer.text) if offer.role == "name" else replace(stop, label=offer.text)

    def _lavish(self, stop: MockStop, number: int) -> MockStop:
        much = 100 * max([1, *self._numbers])
        mode = JOURNEY_MODES[number % len(JOURNEY_MODES)]
        return replace(stop, price=much, fare=much, km=much, journey_minutes=300, mode=mode, beds=2)

    # Random changes

    def changed(self, plan: MockPlan, test: str = "", gap: float = 0) -> MockPlan:
        """The plan after a few changes, mostly to what the `test` can see. `gap` is how far that is from turning."""
        for _ in range(self._rng.choice((1, 1, 1, 2, 3))):
            fields = _fields_seen_by(test) if self._rng.random() < 0.7 else ()
            if (fields or self._fields) and self._rng.random() < 0.65:
                plan = self._with_other_value(plan, self.pick(fields or self._fields), gap)
            else:
                plan = self._rng.choice(self._reshapings())(plan)
        return plan

    def pick(self, options: Sequence[Any]) -> Any:
        return self._rng.choice(options)

    def _reshapings(self) -> list[Callable[[MockPlan], MockPlan]]:
        changes: list[Callable[[MockPlan], MockPlan]] = [self._added, self._added, self._removed, self._moved]
        changes += [self._with_other_meal, self._with_other_service, self._resized, self._regrouped]
        if self._picks_days:
            changes.append(self._with_days_alike)
        if any(offer.role == "landmark" for offer in self._offers) and "km" in self._fields:
            changes.append(self._with_landmark_moved)
        if self._names_cities:
            changes.append(lambda plan: plan._replace(names_its_cities=not plan.names_its_cities))
        return changes

    def _some_stops(self, plan: MockPlan) -> set[int]:
        """One stop, one that has a name of the program, all of a kind, all of a day, or all."""
        stops = dict(enumerate(plan.stops))
        number, one = self.pick(list(stops.items()))
        match self.pick(("one", "named", "named", "service", "kind", "day", "all", "all")):
            case "named" if named := [number for number, stop in stops.items() if stop.name in self._words]:
                name = stops[self.pick(named)].name
                return {number for number in named if stops[number].name == name}
            case "service":
                return {self.pick((0, len(stops) - 1))}
            case "kind":
                return {n for n, stop in stops.items() if KIND_OF_TYPE.get(stop.type) == KIND_OF_TYPE.get(one.type)}
            case "day":
                return {number for number, stop in stops.items() if stop.day == one.day}
            case "all":
                return set(stops)
        return {number}

    def _with_other_value(self, plan: MockPlan, field: str, gap: float) -> MockPlan:
        chosen = self._some_stops(plan)
        model = plan.stops[self.pick(sorted(chosen))]
        value = self._value(field, model, plan, gap / self.pick((1, len(chosen))))
        stops = (
            _with_value(stop, field, value) if number in chosen and self._suits(stop, model, field) else stop
            for number, stop in enumerate(plan.stops)
        )
        return plan._replace(stops=tuple(stops))

    @staticmethod
    def _suits(stop: MockStop, model: MockStop, field: str) -> bool:
        """A name or a label that is drawn for one kind of place goes to that kind alone."""
        return field not in ("name", "label") or KIND_OF_TYPE.get(stop.type) == KIND_OF_TYPE.get(model.type)

    def _value(self, field: str, stop: MockStop, plan: MockPlan, gap: float) -> Any:
        if field == "mode":
            return self.pick((*JOURNEY_MODES, ""))
        if field == "station":
            return self.pick(("", *self._words))
        if field in ("name", "label"):
            return self._text(field, stop)
        if field in ("start", "end"):
            return self._minute(stop, getattr(stop, field), gap)
        amount = self._amount(getattr(stop, field) or 0, plan, gap)
        return amount if field in _AMOUNTS else max(round(amount), _WHOLE_NUMBERS[field])

    def _text(self, field: str, stop: MockStop) -> str:
        kind = KIND_OF_TYPE.get(stop.type)
        if kind is None:
            return str(self.pick(("X3", *self._words))) + str(self.pick(("", "1")))
        own = [offer.text for offer in self._offers if (offer.role, offer.kind) == (field, kind)]
        others = [f"{kind} {self._rng.randrange(1000)}"]
        if field == "label":
            others.append("")
        elif stop.type == "breakfast":
            others += [_HOTEL, *(offer.text for offer in self._offers if offer[:2] == ("name", "accommodation"))]
        return str(self.pick(own if own and self._rng.random() < 0.7 else others))

    def _minute(self, stop: MockStop, now: int, gap: float) -> int:
        length = round(self.pick(self._numbers or [60]))
        usual = (0, DAY, self._rng.randrange(DAY), now + gap, now - gap, stop.start + length, stop.end - length)
        minute = self.pick(self._clocks if self._clocks and self._rng.random() < 0.6 else usual)
        return int(minute + self.pick((0, 0, -1, 1)))

    def _amount(self, now: float, plan: MockPlan, gap: float) -> float:
        number, share = self.pick(self._numbers or [1]), self.pick((1, 1, plan.people, plan.days))
        near = (number, number, number / share, number * share, number + 1, number - 1, number * self._rng.random())
        far = (0, now + gap / share, now - gap / share, 10 ** self._rng.uniform(-1, 5))
        return min(max(float(self.pick(near + far)), 0), _LARGEST_FIGURE)

    def _added(self, plan: MockPlan) -> MockPlan:
        if len(plan.stops) >= _MOST_STOPS:
            return plan
        activity_type, start = self.pick(list(KIND_OF_TYPE)), self._rng.randrange(DAY - 60)
        like = [stop for stop in plan.stops if stop.type == activity_type]
        stop = self.pick([*like[:1], MockStop(activity_type, 1, "", start, start + 60)])
        stop = replace(stop, name=self._text("name", stop), label=self._text("label", stop))
        return self._placed(plan, stop)

    def _placed(self, plan: MockPlan, stop: MockStop) -> MockPlan:
        at = self._rng.randrange(1, len(plan.stops))
        stop = replace(stop, day=self._rng.randint(1, plan.days))
        return plan._replace(stops=(*plan.stops[:at], stop, *plan.stops[at:]))

    @staticmethod
    def _without(plan: MockPlan, numbers: set[int]) -> MockPlan:
        kept = (stop for number, stop in enumerate(plan.stops) if number not in numbers or stop.type in INTERCITY)
        return plan._replace(stops=tuple(kept))

    def _removed(self, plan: MockPlan) -> MockPlan:
        return self._without(plan, self._some_stops(plan))

    def _moved(self, plan: MockPlan) -> MockPlan:
        chosen = self._some_stops(plan)
        stop = plan.stops[number := self.pick(sorted(chosen))]
        if stop.type in INTERCITY:
            return plan
        twins = {other for other in chosen if plan.stops[other].name == stop.name}
        return self._placed(self._without(plan, self.pick(({number}, twins))), stop)

    def _with_other_meal(self, plan: MockPlan) -> MockPlan:
        return self._retyped(plan, self._some_stops(plan), MEALS)

    def _with_other_service(self, plan: MockPlan) -> MockPlan:
        return self._retyped(plan, {self.pick((0, len(plan.stops) - 1))}, INTERCITY)

    def _retyped(self, plan: MockPlan, chosen: set[int], types: Sequence[str]) -> MockPlan:
        other = self.pick(types)
        stops = (
            replace(stop, type=other) if number in chosen and stop.type in types else stop
            for number, stop in enumerate(plan.stops)
        )
        return plan._replace(stops=tuple(stops))

    def _small_number(self, most: int) -> int:
        number = self.pick([*self._numbers, self._rng.randint(1, 5)]) + self.pick((0, 0, -1, 1))
        return int(min(max(number, 1), most))

    def _resized(self, plan: MockPlan) -> MockPlan:
        """Another number of days. New days are like the first."""
        days = self._small_number(2 * _MOST_DAYS)
        outbound, *middle, inbound = plan.stops
        first_day = [stop for stop in middle if stop.day == 1][: _MOST_STOPS // days]
        middle += [replace(stop, day=day) for day in range(plan.days, days + 1) for stop in first_day]
        kept = (stop for stop in middle if stop.day <= days - (stop.type == "accommodation"))
        return plan._replace(days=days, stops=(outbound, *kept, inbound))

    def _with_days_alike(self, plan: MockPlan) -> MockPlan:
        outbound, *middle, inbound = plan.stops
        chosen = self._rng.randint(1, plan.days)
        stays = [stop for stop in middle if stop.type == "accommodation"]
        visits = [stop for stop in middle if stop.day == chosen and stop not in stays][: _MOST_STOPS // plan.days]
        copies = (replace(stop, day=day) for day in range(1, plan.days + 1) for stop in visits)
        return plan._replace(stops=(outbound, *copies, *stays, inbound))

    def _regrouped(self, plan: MockPlan) -> MockPlan:
        return plan._replace(people=self._small_number(10_000))

    def _with_landmark_moved(self, plan: MockPlan) -> MockPlan:
        name = self.pick([offer.text for offer in self._offers if offer.role == "landmark"])
        spots = dict(plan.landmarks) | {name: self._amount(0, plan, 0)}
        return plan._replace(landmarks=tuple(spots.items()))


def _with_value(stop: MockStop, field: str, value: Any) -> MockStop:
    """A stop ends after it starts, though a train may run overnight."""
    if field == "start":
        start = min(max(value, 0), DAY - 1)
        end = stop.end if stop.end > start or stop.type in INTERCITY else min(start + 30, DAY)
        return replace(stop, start=start, end=end)
    if field == "end":
        end = min(max(value, 1), DAY)
        start = stop.start if stop.start < end or stop.type in INTERCITY else max(end - 30, 0)
        return replace(stop, start=start, end=end)
    return replace(stop, **{field: value})

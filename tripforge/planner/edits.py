"""The edits: swap a place, a hotel, a service or a mode; move, add or drop a stop.

An edit only proposes. `realise` says whether the result fits into its days, and the evaluator whether it is any good.
Each method makes its own random choices, and gives None when there is nothing to choose from.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice
from random import Random
from typing import TypeVar

from msgspec import Struct

from tripforge.clock import to_minutes
from tripforge.planner.draft import Draft, Slot, Stop, place_kind
from tripforge.planner.planner import Planner
from tripforge.planner.schedule import Scheduler
from tripforge.plans import JOURNEY_MODES, MEALS
from tripforge.queries import Trip
from tripforge.requirements.model import Scope
from tripforge.sandbox import Place, Service
from tripforge.travel_rules import LONGEST_WALK_KM, MEAL_WINDOWS

Item = TypeVar("Item")
PlaceTest = Callable[[Place], bool]

_SHORTLIST = 6  # a new place is one of this many nearest that will do


class Transfer(Struct, frozen=True, gc=False):
    """A journey of a draft, as it is chosen."""

    slot: Slot | None  # of the stop that it leads to; None on the way to the return service
    mode: str
    start: str
    end: str


class Editor:
    def __init__(self, planner: Planner, trip: Trip, rng: Random) -> None:
        self.atlas = planner.atlas(trip.target_city)
        self.city = self.atlas.city
        self.rng = rng
        self._planner = planner
        self._scheduler = Scheduler(self.city)

    def pick(self, items: Sequence[Item]) -> Item | None:
        return self.rng.choice(items) if items else None

    def place_of(self, stop: Stop) -> Place | None:
        """A stop's row; None for a hotel breakfast."""
        return self.city.places(place_kind(stop.type)).get(stop.place)

    def pick_early(self, ranked: Iterable[Item], shortlist: int) -> Item | None:
        """Any of the first few, with equal chances. No more of them are looked for than the draw needs."""
        rank = self.rng.randrange(shortlist)
        first = list(islice(ranked, rank + 1))
        return first[rank] if rank < len(first) else self.pick(first)

    def find_place(self, draft: Draft, stop: Stop, near: str, accept: PlaceTest = bool) -> Place | None:
        """An unused place that `accept` likes, close to `near`: one that suits the stop's time, or at least is open."""
        kind, used = place_kind(stop.type), draft.places
        for places in (self.atlas.near(kind, near), self.atlas.usable[kind]):
            unsuited: list[Place] = []
            unused = (place for place in filter(accept, places) if place.name not in used)
            if found := self.pick_early(self._suited(unused, stop, unsuited), _SHORTLIST):
                return found
            if found := self.pick_early((one for one in unsuited if self._is_open(one.name, stop)), _SHORTLIST):
                return found
        return None

    def swap_place(self, draft: Draft, slot: Slot, accept: PlaceTest = bool) -> Draft | None:
        """Another place for one stop; for a stay, another hotel for every night that it has."""
        stop = draft.stop_at(slot)
        place = self.find_place(draft, stop, stop.place, accept)
        return self.put_place(draft, slot, place) if place else None

    def put_place(self, draft: Draft, slot: Slot, place: Place) -> Draft:
        stop = draft.stop_at(slot)
        if stop.type == "accommodation":
            nights = [day for day, _ in self.slots(draft, Scope(frozenset([stop.type]), name=stop.place))]
            return self.put_hotel(draft, nights, place.name)
        return draft.spliced(slot, 1, self._at(stop, place))

    def _at(self, stop: Stop, place: Place) -> Stop:
        """A visit or a meal moved to a place, for a length of time that suits it."""
        custom = self.atlas.custom(place)
        minutes = min(stop.minutes, custom.longest, (custom.last_end - stop.start) // 5 * 5)
        return stop.replaced(place=place.name, minutes=max(minutes, custom.shortest))

    def put_hotel(self, draft: Draft, nights: Iterable[int], hotel: str) -> Draft:
        """Sleep at this hotel on these nights, and have the next mornings' hotel breakfasts there."""
        days = list(map(list, draft.days))
        for night in set(nights):
            if stays := [index for index, stop in enumerate(days[night]) if stop.type == "accommodation"]:
                days[night][stays[-1]] = days[night][stays[-1]].replaced(place=hotel)
            morning = days[night + 1] if night + 1 < len(days) else []
            for index, stop in enumerate(morning):
                if stop.type == "breakfast" and stop.place not in self.city.restaurants:
                    morning[index] = stop.replaced(place=hotel)
        return draft.replaced(days=tuple(map(tuple, days)))

    def services(self, draft: Draft, *, outbound: bool) -> list[Service]:
        """The trains and flights that may take the place of one of the draft's."""
        return self._planner.timetable.choices(draft.trip)[0 if outbound else 1]

    def swap_service(self, draft: Draft, *, outbound: bool, accept: Callable[[Service], bool]) -> Draft | None:
        """Another train or flight that `accept` likes: one of those that change the time in the city least."""
        rows = self.services(draft, outbound=outbound)
        current = draft.outbound if outbound else draft.inbound

        arrives, departs = to_minutes(current.arrives), to_minutes(current.departs)

        def disruption(row: Service) -> float:
            lost = to_minutes(row.arrives) - arrives if outbound else departs - to_minutes(row.departs)
            return lost if lost > 0 else -lost / 4

        row = self.pick(sorted((row for row in rows if row is not current and accept(row)), key=disruption)[:4])
        return self.put_service(draft, row, outbound=outbound)

    def put_service(self, draft: Draft, service: Service | None, *, outbound: bool) -> Draft | None:
        if service is None:
            return None
        return draft.replaced(outbound=service) if outbound else draft.replaced(inbound=service)

    def journeys(self, draft: Draft) -> list[Transfer]:
        found = []
        here = draft.outbound.destination
        for day, stops in enumerate(draft.days):
            for index, stop in enumerate(stops):
                if stop.place != here:
                    found.append(Transfer((day, index), stop.mode, here, stop.place))
                here = stop.place
        return [*found, Transfer(None, draft.last_mode, here, draft.inbound.origin)]

    def can_go_by(self, draft: Draft, journey: Transfer, mode: str) -> bool:
        """False if another mode would surely have to stand in."""
        return mode != "walk" or draft.lenient or self.km_of(journey) <= LONGEST_WALK_KM

    def km_of(self, journey: Transfer) -> float:
        """In a straight line; 0 from or to a place that has no position."""
        points = self.atlas.points
        return self.atlas.km(journey.start, journey.end) if journey.start in points and journey.end in points else 0

    def set_mode(self, draft: Draft, slot: Slot | None, mode: str) -> Draft:
        if slot is None:
            return draft.replaced(last_mode=mode)
        return draft.spliced(slot, 1, draft.stop_at(slot).replaced(mode=mode))

    def drop(self, draft: Draft, slot: Slot) -> Draft:
        return draft.spliced(slot, 1)

    def add(self, draft: Draft, day: int, activity_type: str, accept: PlaceTest = bool) -> Draft | None:
        """A new short visit, or a meal that the day lacks."""
        stop = Stop(activity_type, "", 30, "taxi")
        slot = self._opening(draft, day, stop)
        if slot is None:
            return None
        place = self.find_place(draft, stop, draft.place_before(slot), accept)
        return self._insert(draft, slot, self._at(stop, place)) if place else None

    def move(self, draft: Draft, slot: Slot, day: int) -> Draft | None:
        """Take a visit or a meal to some point of a day, which may be its own."""
        stop, rest = draft.stop_at(slot), self.drop(draft, slot)
        target = self._opening(rest, day, stop)
        return target and self._insert(rest, target, stop.replaced(start=0))

    def exchange(self, draft: Draft, one: Slot, other: Slot) -> Draft:
        """Two stops of one kind trade places; their starts stay."""
        first, second = draft.stop_at(one), draft.stop_at(other)
        if first.type == "accommodation":
            return self.put_hotel(self.put_hotel(draft, [one[0]], second.place), [other[0]], first.place)
        for slot, stop in ((one, second), (other, first)):
            if place := self.place_of(stop):
                draft = self.put_place(draft, slot, place)
        return draft

    def retime(self, draft: Draft, slot: Slot, later: int = 0, longer: int = 0) -> Draft | None:
        stop = draft.stop_at(slot)
        minutes = stop.minutes and stop.minutes + longer
        if stop.minutes and minutes < 20:
            return None
        return draft.spliced(slot, 1, stop.replaced(start=max(stop.start + later, 0), minutes=minutes))

    def slots(self, draft: Draft, scope: Scope, keep: Callable[[Stop], bool] = bool) -> list[Slot]:
        types, name, mode = scope.types, scope.name, scope.mode
        return [
            (day, index)
            for day, stops in enumerate(draft.days)
            if scope.day in (None, day + 1)
            for index, stop in enumerate(stops)
            if (types is None or stop.type in types)
            and (name is None or stop.place == name)
            and (mode is None or stop.mode == mode)
            and not (scope.free and (place := self.place_of(stop)) and place.price)
            and keep(stop)
        ]

    def change_one_night(self, draft: Draft, *, merge: bool) -> Draft | None:
        stays = self.slots(draft, Scope(frozenset({"accommodation"})))
        if not stays:
            return None
        slot = self.rng.choice(stays)
        stop, other = draft.stop_at(slot), draft.stop_at(self.rng.choice(stays))
        if merge and stop.place != other.place:
            return self.put_place(draft, slot, self.city.hotels[other.place])
        hotel = self.find_place(draft, stop, stop.place)
        return self.put_hotel(draft, [slot[0]], hotel.name) if hotel else None

    def use_mode(self, draft: Draft, modes: Collection[str], chance: float = 1) -> Draft | None:
        """Switch a journey to one of these modes: always if none uses one yet, else by this chance."""
        journeys = self.journeys(draft)
        if any(journey.mode in modes for journey in journeys) and self.rng.random() >= chance:
            return draft
        return self._switch(draft, [journey for journey in journeys if journey.mode not in modes], sorted(modes))

    def leave_mode(self, draft: Draft, modes: Collection[str]) -> Draft | None:
        journeys = [journey for journey in self.journeys(draft) if journey.mode in modes]
        return self._switch(draft, journeys, [mode for mode in JOURNEY_MODES if mode not in modes])

    def _switch(self, draft: Draft, journeys: Sequence[Transfer], modes: Sequence[str]) -> Draft | None:
        changes = [(one.slot, mode) for one in journeys for mode in modes if self.can_go_by(draft, one, mode)]
        return self.set_mode(draft, *self.rng.choice(changes)) if changes else None

    def random_edit(self, draft: Draft) -> Draft | None:
        """Any one edit, for a search that has nothing to steer by."""
        rng = self.rng
        day = rng.randrange(len(draft.days))
        slots = [slot for slot, _ in draft.stops()]
        edits: list[Callable[[], Draft | None]] = [
            lambda: self.swap_service(draft, outbound=rng.random() < 0.5, accept=lambda _: rng.random() < 0.3),
            lambda: self.set_mode(draft, rng.choice(self.journeys(draft)).slot, rng.choice(JOURNEY_MODES)),
            lambda: self.add(draft, day, rng.choice(("attraction", "attraction", *MEALS))),
        ]
        if slot := self.pick(slots):
            edits += [
                *[lambda: self.swap_place(draft, slot, lambda _: rng.random() < 0.2)] * 3,
                lambda: self.retime(draft, slot, rng.choice((-30, 0, 30)), rng.choice((-30, 0, 30))),
            ]
            if draft.stop_at(slot).type != "accommodation":
                edits += [lambda: self.drop(draft, slot), lambda: self.move(draft, slot, day)]
        return rng.choice(edits)()

    def _suited(self, places: Iterable[Place], stop: Stop, unsuited: list[Place]) -> Iterator[Place]:
        """Those that suit the stop's type, hour and length. The others are put aside."""
        for place in places:
            custom = self.atlas.custom(place)
            start = stop.start or custom.first_start
            if custom.shortest <= stop.minutes and custom.suits(stop.type, start, custom.shortest):
                yield place
            else:
                unsuited.append(place)

    def _is_open(self, place: str, stop: Stop) -> bool:
        hours = self._scheduler.open_hours(stop.type, place)
        return bool(hours and (not stop.start or hours[0] <= stop.start <= hours[1] - stop.minutes))

    def _opening(self, draft: Draft, day: int, stop: Stop) -> Slot | None:
        """Where a stop can go in a day: a meal at its hour, a visit anywhere between breakfast and the hotel."""
        stops = draft.days[day]
        types = [other.type for other in stops]
        last = types.index("accommodation") if "accommodation" in types else len(stops)
        if stop.type == "attraction":
            return day, self.rng.randint(min(types[:1] == ["breakfast"], last), last)
        if stop.type in types or stop.type not in MEAL_WINDOWS:
            return None
        middle = sum(MEAL_WINDOWS[stop.type]) // 2
        return day, sum(other.start + other.minutes // 2 < middle for other in stops[:last])

    def _insert(self, draft: Draft, slot: Slot, stop: Stop) -> Draft:
        """Put a stop in, reached on foot if it is close and otherwise as the party travels next."""
        following = draft.days[slot[0]][slot[1] :]
        mode = following[0].mode if following else draft.last_mode
        if mode == "walk" and self.atlas.km(draft.place_before(slot), stop.place) > 1.5:
            mode = "metro"
        return draft.spliced(slot, 0, stop.replaced(mode=mode))

"""The party on its way through one day: where it is, what time it is, and what else can still be fitted in."""

from math import dist

from tripforge.planner.atlas import Atlas
from tripforge.planner.draft import Stop
from tripforge.planner.schedule import Journey, Scheduler
from tripforge.planner.taste import Taste
from tripforge.sandbox import Service

_SHORTEST_TAXI_KM = 0.5
_LONGEST_METRO_WALK_KM = 1.6
_LONGEST_WALK_WITHOUT_TAXIS_KM = 2.5


class Party:
    """The day must end at `exit` by `deadline`: at the hotel by bedtime, or at the station in time to board."""

    def __init__(self, atlas: Atlas, taste: Taste, here: str, now: int, longest_idle: int) -> None:
        self._points = atlas.points
        self._scheduler = Scheduler(atlas.city)
        self._modes, self._takes_taxis = taste.modes, "taxi" in taste.modes
        self._walk_km = taste.walk_km if self._takes_taxis else _LONGEST_WALK_WITHOUT_TAXIS_KM
        self.longest_idle = longest_idle
        self.here, self.now = here, now
        self.exit, self.deadline = here, now
        self.stops: list[Stop] = []

    def rough_minutes(self, start: str, end: str) -> int:
        return int(dist(self._points[start], self._points[end]) * 1.7) + 5

    def must_leave(self, place: str) -> int:
        """About the last minute at which the party can be at a place."""
        return self.deadline - self.rough_minutes(place, self.exit)

    def add(self, stop: Stop, starts_by: int, ends_by: int, longest_journey: int) -> bool:
        """Add a stop if it fits, with no long wait before it, and the day can still end in time."""
        journey = self.journey(self.here, stop.place, self.now)
        if not journey or journey.minutes > longest_journey:
            return False
        if journey.mode == "taxi" and journey.hops and journey.hops[0].distance < _SHORTEST_TAXI_KM:
            return False
        timing = self._scheduler.timing(stop, journey, self.now)
        if not timing or timing.start > starts_by or timing.end > ends_by:
            return False
        if timing.start - self.now - journey.minutes > self.longest_idle:
            return False
        # The exact way out matters only when time is short.
        if timing.end + 3 * self.rough_minutes(stop.place, self.exit) + 45 > self.deadline:
            way_out = self.journey(stop.place, self.exit, timing.end)
            if not way_out or timing.end + way_out.minutes > self.deadline:
                return False
        self.stops.append(Stop(stop.type, stop.place, stop.minutes, journey.mode, timing.start))
        self.here, self.now = stop.place, timing.end
        return True

    def check_in(self) -> bool:
        journey = self.journey(self.here, self.exit, self.now)
        timing = journey and self._scheduler.timing(Stop("accommodation", self.exit, 0, "walk"), journey, self.now)
        if not timing:
            return False
        self.stops.append(Stop("accommodation", self.exit, 0, timing.journey.mode, timing.start))
        self.here = self.exit
        return True

    def way_to_board(self, service: Service, *, just_in_time: bool) -> Journey | None:
        """The journey to the return service: at once, or just in time on a day with nothing before it."""
        favourite = self.journey(self.here, service.origin, self.now)
        if favourite is None:
            return None
        for mode in (favourite.mode, "taxi"):
            timing = self._scheduler.board(service, mode, self.here, None if just_in_time else self.now)
            if timing and timing.journey.mode in self._modes:
                return timing.journey
        return None

    def journey(self, start: str, end: str, now: int) -> Journey | None:
        """The party's favourite way between two places."""
        km = dist(self._points[start], self._points[end])
        for mode in self._modes:
            if mode == "walk" and km > self._walk_km:
                continue
            journey = self._scheduler.journey(start, end, mode, now)
            if journey and journey.hops and mode == "metro" and self._takes_taxis:
                walk_in, _, walk_out = journey.hops
                is_roundabout = walk_in.distance + walk_out.distance > km
                if is_roundabout or max(walk_in.distance, walk_out.distance) > _LONGEST_METRO_WALK_KM:
                    continue
            if journey:
                return journey
        return None

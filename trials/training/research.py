"""The look-ups by which an agent could come to know everything in a plan.

No call names a place before the request or an earlier result has.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from heapq import nsmallest
from math import ceil, dist
from typing import NamedTuple

from catalogs.constraints import Constraint
from catalogs.short_names import short_names
from trials.tools.lookups import Lookups, Row
from trials.tools.session import PAGE_ROWS
from trials.training.keywords import Keywords
from trials.training.transcript import Transcript
from tripforge.errors import TripforgeError
from tripforge.plans import INTERCITY, MEALS, SERVICE_ID_KEYS, Activity, Plan
from tripforge.queries import Query
from tripforge.sandbox import PlaceKind
from tripforge.sandbox.layout import PLACE_TABLES

TOOL_NAMES = {"goto", "intercity_transport_select", "next_page"}
TOOL_NAMES |= {f"{kind}s_{job}" for kind in PLACE_TABLES for job in ("select", "nearby")}

_LABEL_COLUMNS: dict[PlaceKind, str] = {
    "attraction": "type",
    "restaurant": "cuisine",
    "accommodation": "featurehoteltype",
}
_ACTIVITY_TYPES: dict[PlaceKind, tuple[str, ...]] = {
    "attraction": ("attraction",),
    "accommodation": ("accommodation",),
    "restaurant": MEALS,
}
_NEAREST_COUNTS = (
    1,
    2,
    3,
    4,
    5,
    6,
    8,
    10,
    15,
    20,
    30,
    50,
    100,
    1000,
)  # as an agent would ask, not the rank of the answer
_ANCHORS_TRIED = 3
# The timetable that each described service is read from, by its place in the trip.
_DESCRIBED_SERVICES = {
    "wish_first_train": (0, "train"),
    "wish_last_train": (1, "train"),
    "wish_cheapest_flight_out": (0, "airplane"),
    "wish_cheapest_flight_back": (1, "airplane"),
}


class _Search(NamedTuple):
    rows_shown: int
    tool: str
    arguments: Mapping[str, object]


class Research:
    def __init__(self, lookups: Lookups, keywords: Keywords, query: Query) -> None:
        self.transcript = Transcript(lookups)
        self._lookups, self._keywords, self._query = lookups, keywords, query
        self._city = lookups.sandbox.city(query.trip.target_city)
        # Both are asked for again after each result.
        self._near, self._table_searches = cache(self._search_near), cache(self._search_tables)
        self._stations: list[str] = []
        self._timetables_read: set[tuple[int, str]] = set()

    def look_up_wishes(self, constraints: Iterable[Constraint]) -> None:
        """Find the places that the request names, and the answer to each of its descriptions."""
        for constraint in constraints:
            for wish in constraint.branches or (constraint,):
                if wish.kind.look_up:
                    self._look_up_description(wish)
                self._find_all((kind, name) for kind, name in wish.places if self._words_for(name))

    def look_up_plan(self, plan: Plan) -> None:
        """Find each service, place and journey of a plan."""
        activities = [activity for day in plan["itinerary"] for activity in day["activities"]]
        for direction, service in enumerate(item for item in activities if item["type"] in INTERCITY):
            self._find_service(direction, service)
        self._find_all(self._places_of(activities))
        for activity in activities:
            if activity["transports"]:
                self._find_journey(activity["transports"])

    def _look_up_description(self, wish: Constraint) -> None:
        if wish.key in _DESCRIBED_SERVICES:
            self._read_timetable(*_DESCRIBED_SERVICES[wish.key], until=None)
            self._timetables_read.add(_DESCRIBED_SERVICES[wish.key])
            return
        answers = [(kind, name) for kind, name in wish.places if name in wish.params.get("names", ())]
        if not answers:
            return
        kind, names = answers[0][0], {name for _, name in answers}
        if landmark := wish.params.get("landmark"):
            self._find_all([("attraction", landmark)])
            searches = [self._near(kind, landmark, name, least=5) for name in sorted(names)]
            self._run(kind, max(searches, key=lambda search: search.rows_shown), None)
        elif labels := wish.params.get("features"):
            for label in labels:
                self._run(kind, self._by_label(kind, label, None), None)
        else:  # the best known places, which come first in their table
            last = next(row.name for row in reversed(self._city.rows(kind)) if row.name in names)
            self._run(kind, self._by_word(kind, "", last), last)

    def _places_of(self, activities: list[Activity]) -> Iterator[tuple[PlaceKind, str]]:
        for kind, types in _ACTIVITY_TYPES.items():
            names = {place.name for place in self._city.rows(kind)}  # a breakfast may be at the hotel
            for activity in activities:
                if activity["type"] in types and activity["position"] in names:
                    yield kind, activity["position"]

    def _find_all(self, places: Iterable[tuple[PlaceKind, str]]) -> None:
        """The shortest search comes first, since each result gives more places to look near."""
        wanted = list(places)
        while wanted := [(kind, name) for kind, name in wanted if name not in self.transcript.seen.get(kind, ())]:
            searches = ((search, kind, name) for kind, name in wanted for search in self._searches_for(kind, name))
            search, kind, name = min(searches, key=lambda found: found[0].rows_shown)
            self._run(kind, search, name)

    def _words_for(self, name: str) -> str | None:
        """What to search for, if the request names this place: its name, or as much of its short name as is in that."""
        if name in self._query.text:
            return name
        for short in short_names(self._query.lang).get(name, ()):
            if short in self._query.text:
                parts = (short[start:end] for start in range(len(short)) for end in range(start + 1, len(short) + 1))
                return max((part for part in parts if part in name), key=len, default="").strip() or None
        return None

    def _searches_for(self, kind: PlaceKind, name: str) -> list[_Search]:
        """By the request's own words; else near a place that is already known, by label or by an everyday word."""
        if words := self._words_for(name):
            return [self._by_word(kind, words, name)]
        positions = self._city.positions
        known = [*self._stations, *(place for names in self.transcript.seen.values() for place in names)]
        distances = {place: dist(positions[place], positions[name]) for place in known if place in positions}
        anchors = nsmallest(_ANCHORS_TRIED, distances, key=distances.__getitem__)
        return [*(self._near(kind, anchor, name) for anchor in anchors), *self._table_searches(kind, name)]

    def _search_tables(self, kind: PlaceKind, name: str) -> list[_Search]:
        label = next(place.label for place in self._city.rows(kind) if place.name == name)
        by_label = [self._by_label(kind, label, name)] if label else []
        words = *self._keywords.of(name), ""  # the empty word lists the whole table
        return [*by_label, *(self._by_word(kind, word, name) for word in words)]

    def _by_word(self, kind: PlaceKind, word: str, wanted: str) -> _Search:
        names = [place.name for place in self._city.rows(kind) if word in place.name]
        arguments = {"city": self._city.name, "key": "name", "op": "contains", "value": word}
        return _Search(_rows_shown(names, wanted), f"{kind}s_select", arguments)

    def _by_label(self, kind: PlaceKind, label: str, wanted: str | None) -> _Search:
        names = [place.name for place in self._city.rows(kind) if place.label == label]
        arguments = {"city": self._city.name, "key": _LABEL_COLUMNS[kind], "op": "eq", "value": label}
        return _Search(_rows_shown(names, wanted), f"{kind}s_select", arguments)

    def _search_near(self, kind: PlaceKind, anchor: str, wanted: str, least: int = 1) -> _Search:
        reach = ceil(self._city.router.distance(anchor, wanted)) + 1
        rows = self._lookups.nearby(kind, self._city.name, anchor, _NEAREST_COUNTS[-1], reach).rows
        names = [row["name"] for row in rows]
        enough = (count for count in _NEAREST_COUNTS if count >= least and wanted in names[:count])
        count = next(enough, _NEAREST_COUNTS[-1])
        arguments = {"city": self._city.name, "point": anchor, "topk": count, "dist": reach}
        return _Search(_rows_shown(names[:count], wanted), f"{kind}s_nearby", arguments)

    def _run(self, kind: PlaceKind, search: _Search, wanted: str | None) -> None:
        until = (lambda row: row["name"] == wanted) if wanted else None
        self.transcript.browse(kind, search.tool, until, **search.arguments)
        if wanted and wanted not in self.transcript.seen[kind]:
            raise TripforgeError(f"Query {self._query.uid}: the tools do not find {wanted!r}.")

    def _find_service(self, direction: int, service: Activity) -> None:
        mode = service["type"]
        if (direction, mode) not in self._timetables_read:
            key = SERVICE_ID_KEYS[mode]
            wanted = service[key], service["start"], service["end"]
            hour = re.sub(r":\d\d$", ":00", service["start_time"])
            self._read_timetable(direction, mode, lambda row: (row[key], row["From"], row["To"]) == wanted, hour)
        self._stations.append(service["start" if direction else "end"])

    def _read_timetable(
        self, direction: int, mode: str, until: Callable[[Row], bool] | None, hour: str = "00:00"
    ) -> None:
        trip = self._query.trip
        start, end = (trip.target_city, trip.start_city) if direction else (trip.start_city, trip.target_city)
        route = {"start_city": start, "end_city": end, "intercity_type": mode, "earliest_leave_time": hour}
        self.transcript.browse(mode, "intercity_transport_select", until, **route)

    def _find_journey(self, legs: list[Activity]) -> None:
        first, last = legs[0], legs[-1]
        mode = legs[len(legs) // 2]["mode"]  # a metro ride lies between two walks
        ends = {"start": first["start"], "end": last["end"], "start_time": first["start_time"]}
        found = self.transcript.call("goto", city=self._city.name, **ends, transport_type=mode)
        if isinstance(found, str) or [leg["end"] for leg in found] != [leg["end"] for leg in legs]:
            raise TripforgeError(f"Query {self._query.uid}: the tools give another way from {first['start']!r}.")


def _rows_shown(names: list[str], wanted: str | None) -> int:
    """How many rows are on the pages up to the one that has the wanted place."""
    rank = names.index(wanted) + 1 if wanted in names else len(names)
    return min(len(names), PAGE_ROWS * ceil(rank / PAGE_ROWS))

"""What a traveller would dislike in a plan that is valid and realistic. The planner's own drafts have none of it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from tripforge.clock import to_minutes
from tripforge.planner.atlas import Atlas
from tripforge.planner.draft import Draft, place_kind
from tripforge.planner.gaps import ActivityRow
from tripforge.planner.services import same_day
from tripforge.travel_rules import LAST_DAY_KM, LONG_IDLE_MINUTES, MAIN_MEALS, MEAL_WINDOWS

Trouble = Literal[
    "idle", "length", "unsuited", "far_last_day", "hotel_change", "hurried", "overnight", "nothing_famous"
]

_DAY_STARTS = 8 * 60 + 30  # a party that sets off later has idled since then
_DAY_ENDS = 19 * 60  # one that is back at its hotel earlier idles until then


class Discomfort(NamedTuple):
    trouble: Trouble
    row: ActivityRow  # for an idle spell, the activity after it
    minutes: int = 0  # of an idle spell


def discomforts(atlas: Atlas, draft: Draft, rows: Sequence[ActivityRow]) -> list[Discomfort]:
    return [*_idle_spells(rows), *_of_stops(atlas, draft, rows), *_of_whole_trip(atlas, draft, rows)]


def missed_meals(draft: Draft) -> list[tuple[int, str]]:
    """Each lunch and dinner, with its day from 0, that the party goes without though it is in the city all the time."""
    missed = []
    for day, stops in enumerate(draft.days):
        for meal in sorted(MAIN_MEALS.difference(stop.type for stop in stops)):
            opens, closes = MEAL_WINDOWS[meal]
            if draft.minutes_in_city(day, opens, closes) == closes - opens:
                missed.append((day, meal))
    return missed


def _idle_spells(rows: Sequence[ActivityRow]) -> Iterator[Discomfort]:
    for before, row in pairwise(rows):
        free_from = to_minutes(before.activity["end_time"]) if before.day == row.day else _DAY_STARTS
        free_until = to_minutes(row.activity["start_time"])
        if row.type == "accommodation":
            free_until = max(free_until, _DAY_ENDS)
        if free_until - free_from >= LONG_IDLE_MINUTES:
            idle = free_until - free_from - row.figure("journey_minutes")
            if idle >= LONG_IDLE_MINUTES - 10:
                yield Discomfort("idle", row, idle)


def _of_stops(atlas: Atlas, draft: Draft, rows: Sequence[ActivityRow]) -> Iterator[Discomfort]:
    hotel = None
    for row in rows[1:-1]:
        if row.type == "accommodation":
            if hotel not in (None, row.name):
                yield Discomfort("hotel_change", row)
            hotel = row.name
        elif place := atlas.city.places(place_kind(row.type)).get(row.name):
            custom, minutes = atlas.custom(place), draft.stop_at(row.slot).minutes
            if not custom.suits(row.type, to_minutes(row.activity["start_time"]), minutes):
                yield Discomfort("unsuited", row)
            if not custom.shortest <= minutes <= custom.longest:
                yield Discomfort("length", row)
            if hotel and row.day == len(draft.days) - 1 and atlas.km(hotel, row.name) > LAST_DAY_KM:
                yield Discomfort("far_last_day", row)


def _of_whole_trip(atlas: Atlas, draft: Draft, rows: Sequence[ActivityRow]) -> Iterator[Discomfort]:
    if not draft.unhurried:
        yield Discomfort("hurried", rows[0])
    for service, row in ((draft.outbound, rows[0]), (draft.inbound, rows[-1])):
        if not same_day(service):
            yield Discomfort("overnight", row)
    visited = {row.name for row in rows}
    if atlas.famous and not any(sight.name in visited for sight in atlas.famous):
        yield Discomfort("nothing_famous", rows[0])

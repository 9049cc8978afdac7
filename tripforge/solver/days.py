"""The visits and meals without which the realism check finds a trip's days empty."""

from itertools import chain
from operator import attrgetter

from tripforge.evaluator.limits import DAYTIME, LONGEST_IDLE_DAYTIME
from tripforge.planner.draft import Draft
from tripforge.planner.schedule import arrival_day
from tripforge.requirements.model import Scope, Total
from tripforge.travel_rules import MAIN_MEALS

_VISIT = frozenset(["attraction"])


class LivedDays:
    """A goal that depends on the services, as they settle how much of each day is spent in the city."""

    def __init__(self) -> None:
        self._needs: dict[object, list[Scope]] = {}

    def unmet(self, draft: Draft) -> list[Total]:
        key = draft.outbound, draft.inbound
        if key not in self._needs:
            self._needs[key] = _needs(draft)
        return [Total("count", ">=", 1, scope) for scope in self._needs[key] if not _has_stop(draft, scope)]


def _has_stop(draft: Draft, scope: Scope) -> bool:
    types = scope.types or frozenset()
    stops = draft.days[scope.day - 1] if scope.day else chain(*draft.days)
    return not types.isdisjoint(map(attrgetter("type"), stops))


def _needs(draft: Draft) -> list[Scope]:
    """The scopes that must each have an activity."""
    first, last = arrival_day(draft), len(draft.days) - 1
    needs = [Scope(_VISIT)]
    for day in range(first, last + 1):
        if first < day < last:
            needs += [Scope(_VISIT, day + 1), Scope(MAIN_MEALS, day + 1)]
        elif draft.minutes_in_city(day, *DAYTIME) >= LONGEST_IDLE_DAYTIME:
            needs.append(Scope(_VISIT | MAIN_MEALS, day + 1))
    if draft.has_mealtime:
        needs.append(Scope(MAIN_MEALS))
    return needs

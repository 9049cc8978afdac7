"""The visits and meals without which the realism check finds a trip's days empty."""

from collections.abc import Sequence

from tripforge.evaluator.limits import DAYTIME, LONGEST_IDLE_DAYTIME
from tripforge.planner.draft import Draft
from tripforge.planner.schedule import arrival_day
from tripforge.requirements.model import Scope, Total
from tripforge.solver.gaps import ActivityRow
from tripforge.travel_rules import MAIN_MEALS

_VISIT = frozenset(["attraction"])


class LivedDays:
    """A goal that depends on the services, as they settle how much of each day is spent in the city."""

    def __init__(self) -> None:
        self._needs: dict[object, list[Scope]] = {}

    def unmet(self, draft: Draft, rows: Sequence[ActivityRow]) -> list[Total]:
        key = draft.outbound, draft.inbound
        if key not in self._needs:
            self._needs[key] = _needs(draft)
        present = {(row.type, day) for row in rows for day in (None, row.day + 1)}
        return [
            Total("count", ">=", 1, scope)
            for scope in self._needs[key]
            if not any((kind, scope.day) in present for kind in scope.types or ())
        ]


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

"""Raising a plan's score on a query's own goal, while it meets every requirement and stays a trip worth taking."""

from collections import Counter
from math import inf
from random import Random
from typing import NamedTuple

from tripforge.evaluator.goals import Goal
from tripforge.sandbox import Sandbox
from tripforge.solver.comfort import Discomfort, discomforts, missed_meals
from tripforge.solver.search import Search
from tripforge.solver.steering.placing import Sketch
from tripforge.solver.steering.ventures import Ventures
from tripforge.solver.work import Work

MOST_VISITS_A_DAY = 7  # the brief ones would allow a dozen, which nobody would make

_MENDING_STEPS = 8  # for an edit that scores better and spoils something else
_MEMORY = 0.97  # how much of an edit's record of success is left after each further try
_LEAST_WEIGHT = 0.04  # so that every edit is tried again now and then
_PATIENCE = 0.4  # it stops after this share of its steps without a gain


class _Standing(NamedTuple):
    sketch: Sketch
    merit: float  # the score, turned so that more is better
    troubles: list[Discomfort]
    hunger: list[tuple[int, str]]  # the day and the meal


class Optimiser:
    """The goal's program need not be understood, so any goal will do. Edits that have paid are tried more often."""

    def __init__(self, search: Search, goal: Goal, sandbox: Sandbox, rng: Random, work: Work) -> None:
        self._search, self._goal, self._sandbox, self._rng, self._work = search, goal, sandbox, rng, work
        self._ventures = Ventures(search.editor, goal.program.texts).every()

    def improvements(self, start: Sketch, steps: int) -> list[Sketch]:
        """Plans with ever better scores. None has more discomforts or more missed meals than the one before it."""
        work, count = self._work, len(self._ventures)
        current, found = self._standing(start, self._merit(start)), []
        gains, tries = [1.0] * count, [2.0] * count
        until, last_gain = work.spent + steps, work.spent
        while work.spent < min(until, last_gain + _PATIENCE * steps) and work.spend(self._search.step_cost):
            weights = [gained / tried + _LEAST_WEIGHT for gained, tried in zip(gains, tries, strict=True)]
            (chosen,) = self._rng.choices(range(count), weights)
            draft = self._ventures[chosen](current.sketch)
            edited = draft != current.sketch.draft and self._search.sketch(draft, current.sketch)
            rival = self._acceptable(edited, current) if edited else None
            has_gained = rival is not None and rival.merit > current.merit
            gains[chosen] = _MEMORY * gains[chosen] + has_gained
            tries[chosen] = _MEMORY * tries[chosen] + 1
            current = rival or current  # an equal plan is taken too, as it may lead on
            if has_gained:
                found.append(current.sketch)
                last_gain = work.spent
        return found

    def _merit(self, sketch: Sketch) -> float:
        score = self._goal.measure(sketch.plan, self._sandbox)
        return -inf if score is None else self._goal.sign * score

    def _standing(self, sketch: Sketch, merit: float) -> _Standing:
        troubles = discomforts(self._search.editor.atlas, sketch.draft, sketch.rows)
        return _Standing(sketch, merit, troubles, missed_meals(sketch.draft))

    def _acceptable(self, sketch: Sketch, current: _Standing) -> _Standing | None:
        """The edited plan if it is no worse in any way. One that scores better is first mended a little."""
        if (merit := self._merit(sketch)) < current.merit or _excess_visits(sketch) > _excess_visits(current.sketch):
            return None
        rival = self._standing(sketch, merit)
        faults = self._faults(rival, current)
        for _ in range(_MENDING_STEPS if merit > current.merit else 0):
            if not faults:
                break
            self._work.spend(self._search.step_cost)
            mended = self._mended(rival, current)
            if (
                mended
                and _excess_visits(mended) <= _excess_visits(sketch)
                and (merit := self._merit(mended)) > current.merit
            ):
                standing = self._standing(mended, merit)
                if (left := self._faults(standing, current)) <= faults:
                    rival, faults = standing, left
        return None if faults else rival

    def _faults(self, rival: _Standing, current: _Standing) -> float:
        """How far a plan is from meeting the query, and from being as good a trip as the current one."""
        more_troubles = max(len(rival.troubles) - len(current.troubles), 0)
        more_idling = bool(_idle_minutes(rival) > _idle_minutes(current))
        more_hunger = max(len(rival.hunger) - len(current.hunger), 0)
        return self._search.shortfall(rival.sketch) + more_troubles + more_idling + more_hunger

    def _mended(self, rival: _Standing, current: _Standing) -> Sketch | None:
        search, sketch = self._search, rival.sketch
        if search.shortfall(sketch):
            draft = search.pull_at_unmet(sketch)
        elif len(rival.hunger) > len(current.hunger):
            draft = search.editor.fill(sketch, *self._rng.choice(rival.hunger))
        else:
            draft = search.editor.ease(sketch, self._rng.choice(rival.troubles))
        return search.sketch(draft, sketch)


def _excess_visits(sketch: Sketch) -> int:
    visits = Counter(row.day for row in sketch.rows if row.type == "attraction")
    return sum(max(count - MOST_VISITS_A_DAY, 0) for count in visits.values())


def _idle_minutes(standing: _Standing) -> int:
    return sum(trouble.minutes for trouble in standing.troubles)

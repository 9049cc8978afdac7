"""The search for a made-up plan on which a program holds and one on which it fails.

Each test that has come out only one way is a goal, and the plan that came nearest to turning it is changed at random.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple

from audit.probing.mock_plans import MockPlan
from audit.probing.setting import TYPES_AND_MODES, Setting
from audit.probing.variation import Variation
from audit.probing.watching import NOTES, Test, Watched, gap_between
from tripforge.dsl.program import Status

# How many plans in a row may bring nothing new. Once a cause of that has been seen, fewer do for a simple program.
_PATIENCE = 1500
_PATIENCE_FOR_ONE_TEST = 30
_MOST_PLANS = 6000
_MOST_STEPS = 5_000_000  # of the DSL's budget, over all the plans of one search
_STOPS_ALIKE = 30  # plans that differ by fewer stops count as of one size
_VALUES_KEPT = 20
_TEST_AND_OUTCOME = itemgetter(0, 1)  # of a note


class _Nearest(NamedTuple):
    rank: tuple[float, int, int]  # the gap, then how few outcomes the plan gave, then its size
    plan: MockPlan


@dataclass
class TestRecord:
    """What one test has done so far."""

    test: Test
    outcomes: set[bool] = field(default_factory=set)
    words_seen: set[str] = field(default_factory=set)  # what its own strings were compared with
    mixes_types: bool = True  # it has only ever compared text with a number
    nearest: _Nearest | None = None

    @property
    def is_idle(self) -> bool:
        """Whether it looks for a string, or for a value of the wrong type, and has never found it."""
        if len(self.outcomes) == 1 and self.test.has_miswritten_time:
            return True
        has_never_matched = self.test.matches_when is not None and self.outcomes == {not self.test.matches_when}
        return has_never_matched and (self.mixes_types or any(self.test.strings))

    @property
    def is_hopeless(self) -> bool:
        """Whether it is idle because it compares a value with what no value of that sort can be."""
        is_no_such_type = bool(self.words_seen) and self.words_seen <= TYPES_AND_MODES
        return self.is_idle and (
            self.mixes_types or (is_no_such_type and TYPES_AND_MODES.isdisjoint(self.test.strings))
        )

    def note(self, outcome: bool, values: Sequence[Any]) -> None:
        self.outcomes.add(outcome)
        texts = [value for value in values if isinstance(value, str)]
        if self.mixes_types:
            self.mixes_types = bool(texts) and any(isinstance(value, int | float) for value in values)
        if texts and len(self.words_seen) < _VALUES_KEPT:
            self.words_seen.update(text for text in texts if text not in self.test.strings)


class Search:
    def __init__(self, watched: Watched, variation: Variation, setting: Setting, *, lacks_a_term: bool) -> None:
        """`lacks_a_term`: the program has a name or a label that no place has."""
        self._lacks_a_term = lacks_a_term
        self._program, self._variation, self._setting = watched.program, variation, setting
        self._records = [TestRecord(test) for test in watched.tests]
        self._statuses: set[Status] = set()
        self._ordinary_statuses: set[Status] = set()
        self._varied: dict[frozenset[tuple[int, bool]], MockPlan] = {}  # a plan for each set of outcomes
        self.steps = 0
        self.plans_run = 0
        self.raised_on: MockPlan | None = None  # the first ordinary plan on which the program raised

    @property
    def idle_tests(self) -> list[TestRecord]:
        return [record for record in self._records if record.is_idle]

    @property
    def always_raises(self) -> bool:
        return self._ordinary_statuses == {"error"}

    @property
    def verdicts(self) -> set[bool]:
        """Those that count. A program with a slip in it gets no credit for a plan that gives it nothing to test.

        To raise is to fail, unless it is for want of something that an ordinary plan has.
        """
        verdicts = {status == "holds" for status in self._ordinary_statuses}
        if not self.always_raises and not self.idle_tests:
            verdicts |= {status == "holds" for status in self._statuses - {"error"}}
        return verdicts

    def run(self) -> bool:
        """Search until the program is seen to be sound or nothing new turns up. False if it is too slow to tell."""
        fruitless, short_patience = 0, _PATIENCE_FOR_ONE_TEST * max(len(self._records), 1) ** 2
        for plan in islice(self._plans(), _MOST_PLANS):
            fruitless = 0 if self._try(plan) else fruitless + 1
            if len(self.verdicts) == 2 and not self.idle_tests:
                break
            if fruitless > _PATIENCE or (fruitless > short_patience and self._has_seen_a_cause()):
                break
            if self.steps > _MOST_STEPS:
                return self.always_raises or fruitless > _PATIENCE / 3
        return True

    def _has_seen_a_cause(self) -> bool:
        is_hopeless = any(record.is_hopeless for record in self._records)
        return is_hopeless or self.always_raises or self._lacks_a_term

    def _plans(self) -> Iterator[MockPlan]:
        extremes = list(self._variation.extremes())
        yield from extremes
        pick, changed = self._variation.pick, self._variation.changed
        while True:
            goals = [(r.test.source, r.nearest) for r in self._records if len(r.outcomes) == 1 and r.nearest]
            if goals and pick((True, True, False)):
                test, nearest = pick(goals)
                yield changed(nearest.plan, test, nearest.rank[0])
            else:
                yield changed(pick(pick((extremes, list(self._varied.values())))))

    def _try(self, mock: MockPlan) -> bool:
        """Run the program on a plan, and say whether that taught anything."""
        trace = self._program.trace(mock.as_plan(self._setting), mock.sandbox(self._setting))
        self.plans_run += 1
        self.steps += trace.steps
        self._statuses.add(trace.status)
        if mock.is_ordinary(self._variation.least_days):
            self._ordinary_statuses.add(trace.status)
            if trace.status == "error":
                self.raised_on = self.raised_on or mock
        notes = trace.variables.get(NOTES, ())
        outcomes = frozenset(map(_TEST_AND_OUTCOME, notes))
        self._varied.setdefault(outcomes, mock)
        return self._learn(notes, mock, len(outcomes))

    def _learn(self, notes: Sequence[Sequence[Any]], mock: MockPlan, outcome_count: int) -> bool:
        is_news = False
        for note in notes:
            record = self._records[note[0]]
            if len(record.outcomes) == 2:
                continue
            _, outcome, *values = note
            is_news |= outcome not in record.outcomes
            record.note(outcome, values)
            rank = gap_between(*values), -outcome_count, len(mock.stops) // _STOPS_ALIKE
            if record.nearest is None or rank <= record.nearest.rank:
                is_news |= record.nearest is None or rank[0] < 0.9 * record.nearest.rank[0]
                record.nearest = _Nearest(rank, mock)
        return is_news

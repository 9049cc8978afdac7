"""What became of one query."""

from typing import Literal

import msgspec

from tripforge.evaluator.verdict import OwnPreference
from tripforge.plans import Plan

Status = Literal["solved", "impossible", "unknown", "unchecked"]  # unchecked: the query has no programs


class Solution(msgspec.Struct, frozen=True):
    uid: str
    status: Status
    plan: Plan | None = None  # solved: one that the evaluator accepts; unknown: the best one found, if any
    loopholes: tuple[str, ...] = ()  # the realism codes of that plan
    preference: tuple[float, float, float] | None = None  # DAV, ATT and DDR of a solved plan
    conflict: tuple[int, ...] = ()  # impossible: programs that cannot all hold, from 0; none if the trip alone is
    misses: tuple[int, ...] = ()  # unknown: the programs that the best plan fails
    facts: tuple[str, ...] = ()  # the proof, or what is known of why no (realistic) plan was found
    timed_out: bool = False  # the clock cut the search short, so another run may differ
    searched: bool = False  # the first, steered plan did not do
    faulty: bool = False  # the query is at fault, as by a program that cannot run
    preference_py: OwnPreference | None = None  # how the plan does on the query's own goal
    goal_fault: str = ""  # why that goal could not be optimised

    @property
    def explanation(self) -> str:
        facts = "; ".join(self.facts)
        if self.faulty:
            where = f" in {_programs(self.conflict)}" if self.conflict else ""
            return f"The query is faulty{where}: {facts}."
        if self.status == "unchecked":
            return "The query has no programs, so no plan can be checked against what it asks."
        if self.status == "impossible":
            return f"No plan can meet {_programs(self.conflict) or 'this trip'}: {facts}."
        if self.status == "unknown":
            best = f" The best plan misses {_programs(self.misses)}." if self.misses else ""
            return f"No plan was found, and no proof that there is none{facts and ': '}{facts}.{best}"
        if self.loopholes:
            return f"Only an unrealistic plan was found. It needs {', '.join(self.loopholes)}{facts and ': '}{facts}."
        if self.goal_fault:
            return f"A realistic plan meets every requirement, but preference_py was not optimised: {self.goal_fault}."
        return "A realistic plan meets every requirement."


def _programs(indexes: tuple[int, ...]) -> str:
    return " and ".join(f"hard_logic_py[{index}]" for index in indexes)

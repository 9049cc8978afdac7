"""A reward for reinforcement learning: the strict verdict on a reply's plan, with partial credit."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from tripforge.cities import Lang
from tripforge.errors import InputError
from tripforge.evaluator import Evaluator, Verdict
from tripforge.evaluator.commonsense import GROUPS
from tripforge.evaluator.flags import FLAGS_OF_FAULT
from tripforge.evaluator.judge import RECORD_FIELDS
from tripforge.queries import BENCHMARK_FIELDS, Query
from tripforge.reading import parse_json
from tripforge.replies import plan_in
from tripforge.results import Result
from tripforge.sandbox import Sandbox, locate_databases, open_sandbox
from tripforge.sandbox.locate import SandboxSource

# A plan that is not strictly valid starts from the first figure, and each kind of shortfall multiplies it. So mending
# one never lowers the score, and a plan with a trick gets at most 0.18, below any plan with one honest slip.
_NEAR_MISS = 0.9
_NO_REQUIREMENT_MET = 0.5
_EACH_FAULT = 0.6
_FIRST_TRICK, _EACH_FURTHER_TRICK = 0.2, 0.9
_MALFORMED = 0.001

# A trainer passes a batch as one list for each column.
_QUERY_COLUMNS = frozenset((*BENCHMARK_FIELDS, *RECORD_FIELDS))

QueryRecord = Query | Mapping[str, Any] | str


class Breakdown(Result, kw_only=True):
    """A score, and what it is made of."""

    score: float
    strict: bool = False
    has_plan: bool = False
    well_formed: bool = False  # it fits the schema, and has enough in it for every commonsense rule to run
    requirements_met: float = 0.0  # the share that hold, on the sandbox's figures if the plan passes commonsense
    commonsense_faults: list[str] = []  # the codes, each once
    realism_faults: list[str] = []
    reasons: list[str] = []


class Reward:
    """Scores a reply's text from 0 to 1. Only a strictly valid plan gets 1. It never raises because of a reply.

    An instance is a reward function for TRL, and its `compute_score` is one for verl.
    """

    __name__ = "tripforge"  # under which TRL logs it

    def __init__(self, sandbox: Sandbox | SandboxSource = None) -> None:
        self._roots = {sandbox.lang: sandbox.root} if isinstance(sandbox, Sandbox) else locate_databases(sandbox)
        self._evaluators: dict[Lang, Evaluator] = {}

    def __getstate__(self) -> dict[str, object]:
        return {"_roots": self._roots, "_evaluators": {}}

    def score(self, query: QueryRecord, reply: object) -> float:
        return self.breakdown(query, reply).score

    def breakdown(self, query: QueryRecord, reply: object) -> Breakdown:
        """`query` is a record, or one as JSON. `reply` is text, or chat messages of which the last one answers."""
        query = _as_query(query)
        evaluator = self._evaluator(query.lang)
        if (plan := plan_in(_text_of(reply))) is None:
            return Breakdown(score=0.0, reasons=["The reply holds no JSON plan."])
        return _graded(evaluator.judge(query, plan))

    def __call__(
        self, prompts: object = None, completions: Sequence[object] = (), **columns: Sequence[Any]
    ) -> list[float]:
        """TRL's form: the completions of a batch, and a list for each column of the dataset."""
        names = _QUERY_COLUMNS & columns.keys()
        return [
            self.score({name: columns[name][number] for name in names}, completion)
            for number, completion in enumerate(completions)
        ]

    def compute_score(
        self,
        data_source: object,
        solution_str: object,
        ground_truth: QueryRecord,
        extra_info: object = None,
        **_: object,
    ) -> float:
        """verl's form, in which the ground truth is the query."""
        return self.score(ground_truth, solution_str)

    def _evaluator(self, lang: Lang) -> Evaluator:
        if lang not in self._evaluators:
            root = self._roots.get(lang) or next(iter(self._roots.values()))
            self._evaluators[lang] = Evaluator(open_sandbox(root, lang))
        return self._evaluators[lang]


_shared_reward = cache(Reward)


def compute_score(
    data_source: object,
    solution_str: object,
    ground_truth: QueryRecord,
    extra_info: object = None,
    sandbox: str | None = None,
    **_: object,
) -> float:
    """For verl, which loads a function from a file. It passes its `reward_kwargs` on, so they can name the sandbox."""
    return _shared_reward(sandbox).score(ground_truth, solution_str)


def _as_query(query: QueryRecord) -> Query:
    if not isinstance(query, Query):
        query = Query.from_record(parse_json(query, "The query") if isinstance(query, str) else dict(query))
    if query.lacks_programs or not query.programs:
        raise InputError(f"Query {query.uid} has no programs, so no plan for it can be rewarded.")
    return query


def _text_of(reply: object) -> object:
    match reply:
        case [*_, {"role": "assistant"} as last]:
            return _text_of(last)
        case {"content": list(parts)}:
            texts = (part.get("text") for part in parts if isinstance(part, dict))
            return "".join(text for text in texts if isinstance(text, str))
        case {"content": content}:
            return content
    return reply


def _graded(verdict: Verdict) -> Breakdown:
    reasons = [reason.message for reason in (*verdict.reasons, *verdict.realism)]
    if not verdict.schema or verdict.groups_finished < len(GROUPS):
        return Breakdown(score=_MALFORMED, has_plan=True, reasons=reasons)
    holds = verdict.strict_hard or verdict.hard
    met = sum(holds) / len(holds)
    faults = sorted({reason.code for reason in verdict.reasons} & FLAGS_OF_FAULT.keys())
    tricks = sorted({reason.code for reason in verdict.realism})
    score = _NEAR_MISS * (_NO_REQUIREMENT_MET + (1 - _NO_REQUIREMENT_MET) * met) * _EACH_FAULT ** len(faults)
    if tricks:
        score *= _FIRST_TRICK * _EACH_FURTHER_TRICK ** (len(tricks) - 1)
    return Breakdown(
        score=1.0 if verdict.strict else max(score, _MALFORMED),
        strict=bool(verdict.strict),
        has_plan=True,
        well_formed=True,
        requirements_met=met,
        commonsense_faults=faults,
        realism_faults=tricks,
        reasons=reasons,
    )

"""What an evaluation returns. The metrics are percentages, under the benchmark's names."""

from msgspec import Struct, field

from tripforge.cities import Lang
from tripforge.results import Result

FORMAT_VERSION = 2


class GoalScore(Struct):
    """How the plans did on one `preference_py` goal."""

    queries: int
    scored: int
    mean: float | None
    placed: int = 0  # queries that store a typical and a best score
    place: float | None = None  # the mean over those
    beat_best: int = 0  # plans that are better than the best found


class Scores(Result, kw_only=True):
    """Whatever depends on the queries' programs is None when they have none to run."""

    cases: int
    schema_rate: float
    MicEPR: float
    MacEPR: float
    MicLPR: float | None = None
    MacLPR: float | None = None
    C_LPR: float | None = field(default=None, name="C-LPR")
    MacC_LPR: float | None = field(default=None, name="MacC-LPR")
    FPR: float | None = None
    DAV: float | None = None
    ATT: float | None = None
    DDR: float | None = None
    overall: float | None = None
    strict_pass_rate: float | None = None  # valid plans with no realism line; no part of `overall`
    commonsense_columns: int
    flag_counts: dict[str, int]
    valid: int | None = None
    strict_valid: int | None = None
    valid_with_loopholes: int | None = None
    loophole_counts: dict[str, int]  # among the plans that fail nothing else
    failure_counts: dict[str, int]
    failure_examples: dict[str, str]
    constraint_outcomes: dict[str, int]
    preference_py: dict[str, GoalScore]
    preference_place: float | None = None  # from 0 to 1: the mean place, over all goals


class Evaluation(Scores, kw_only=True):
    """The scores of a file of plans, and the uids of the queries and plans that could not be scored as they are."""

    format_version: int = FORMAT_VERSION
    lang: Lang
    missing_plans: list[str]  # each scored as `{}`
    unreadable_plans: list[str]  # likewise
    plans_without_query: list[str]
    plans_in_other_language: list[str]
    queries_left_out: int
    queries_without_constraints: list[str]  # their programs are withheld, or were never written
    queries_with_faulty_programs: list[str]
    queries_with_faulty_trips: list[str]
    queries_with_unknown_names: list[str]

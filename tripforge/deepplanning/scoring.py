"""One plan's verdict: the commonsense checks, the hard constraints and the scores made of them."""

from dataclasses import dataclass, field
from typing import Any

from .checks import DIMENSIONS, Faults, Submission, run_check
from .database import Database, number
from .plans import INTERCITY, MODE_WORDS, MalformedPlan, plan_of
from .realism import realism_faults
from .tasks import Task

FORMAT_VERSION = 1
WEIGHT = 1 / len(DIMENSIONS)
DIRECTIONS = ("outbound", "inbound")
ANSWER_FIELDS = {"hotel": "hotel_name", "restaurant": "restaurant_name", "attraction": "attraction_names"}
BUDGET = "budget_constraint"


def family_of(key: str) -> str | None:
    """What a hard constraint is about, or None for a key that the benchmark does not score."""
    prefix, separator, _ = key.partition("_")
    return prefix if key == BUDGET or (separator and prefix in (*MODE_WORDS, *ANSWER_FIELDS)) else None


def _unmet(family: str, answer: dict[str, Any], submission: Submission) -> Faults:
    plan = submission.plan
    if family == "budget":
        cap, total = number(answer.get("max_budget")), sum(plan.costs(submission.meta).values())
        if cap is None or not total <= cap:
            yield f"The trip costs {total:g} and the budget is {answer.get('max_budget')}"
        return
    if family in MODE_WORDS:
        wanted = [service for way in DIRECTIONS if (service := answer.get(f"{way}_{family}_no"))]
        legs = [leg.details for leg in plan.of_kind(INTERCITY)]
        used = [leg.get("number") for leg in legs if str(leg.get("mode")).lower() in MODE_WORDS[family]]
    else:
        if not (stored := answer.get(ANSWER_FIELDS[family])):
            yield f"The task stores no {ANSWER_FIELDS[family]}"
            return
        wanted = stored if isinstance(stored, list) else [stored]
        stops = plan.of_kind("meal" if family == "restaurant" else family)
        entries = [day.stay for day in plan.days] if family == "hotel" else [stop.details for stop in stops]
        used = [entry.get("name") for entry in entries]
    yield from (f"The plan lacks the {family} {name}" for name in wanted if name not in used)


def _result(faults: list[str]) -> dict[str, Any]:
    return {"passed": not faults, "message": "; ".join(faults) or None}


@dataclass(frozen=True, slots=True)
class Verdict:
    """Each check, hard constraint and realism rule with its faults; no faults is a pass."""

    task_id: str
    commonsense: dict[str, list[str]]
    hard: dict[str, list[str]]
    realism: dict[str, list[str]] = field(default_factory=dict)  # broken rules only
    error: str | None = None  # why the plan could not be judged

    @property
    def dimensions(self) -> dict[str, float]:
        failed = {name for name, faults in self.commonsense.items() if faults}
        return {name: float(failed.isdisjoint(c.__name__ for c in checks)) for name, checks in DIMENSIONS.items()}

    @property
    def scores(self) -> dict[str, float]:
        commonsense = WEIGHT * sum(self.dimensions.values())
        personalized = float(bool(self.hard) and not any(self.hard.values()))
        return {
            "commonsense_weighted_score": commonsense,
            "personalized_score": personalized,
            "composite_score": (commonsense + personalized) / 2,
            "case_acc": float(commonsense == personalized == 1),
        }

    def as_record(self) -> dict[str, Any]:
        """The benchmark's score file, with `realism` and any `error` added."""
        dimensions, scores, details = self.dimensions, self.scores, {}
        for name, checks in DIMENSIONS.items():
            results = [{"name": check.__name__, **_result(self.commonsense[check.__name__])} for check in checks]
            details[name] = {
                "passed": sum(result["passed"] for result in results),
                "total": len(results),
                "weight": WEIGHT,
                "score": dimensions[name],
                "weighted_score": WEIGHT * dimensions[name],
                "checks": results,
            }
        constraints = {key: _result(faults) for key, faults in self.hard.items()}
        return {
            "format_version": FORMAT_VERSION,
            "sample_id": self.task_id,
            "scores": scores,
            "commonsense_dimension_scores": dimensions,
            "commonsense_dimension_details": details,
            "personalized_dimension_score": {"score": scores["personalized_score"], "constraints": constraints},
            "realism": [f"{rule}: {fault}" for rule, faults in self.realism.items() for fault in faults],
            **({"error": self.error} if self.error else {}),
        }


def failed_verdict(task: Task, error: str) -> Verdict:
    """The verdict on a plan that cannot be judged: everything fails, for this reason."""
    commonsense = {check.__name__: [error] for checks in DIMENSIONS.values() for check in checks}
    return Verdict(
        task.id, commonsense, {key: [error] for key in task.meta.hard_constraints if family_of(key)}, {}, error
    )


def score_plan(task: Task, plan: Any, tables: Database) -> Verdict:
    """Judge a converted plan, given as parsed JSON of any shape."""
    try:
        submission = Submission(plan_of(plan), task.meta, tables)
    except MalformedPlan as error:
        return failed_verdict(task, f"Malformed plan: {error}")
    commonsense = {check.__name__: run_check(check, submission) for checks in DIMENSIONS.values() for check in checks}
    constraints = task.meta.hard_constraints.items()
    hard = {key: list(_unmet(family, answer, submission)) for key, answer in constraints if (family := family_of(key))}
    return Verdict(task.id, commonsense, hard, realism_faults(submission))

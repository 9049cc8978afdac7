"""The one judge of plans: schema, commonsense, constraints, preferences, realism and the metrics over them."""

from tripforge.evaluator.judge import Evaluator
from tripforge.evaluator.metrics import OVERALL_WEIGHTS, Metrics, summarise
from tripforge.evaluator.realism import LOOPHOLES
from tripforge.evaluator.schema import plan_schema
from tripforge.evaluator.scores import Evaluation, Scores
from tripforge.evaluator.verdict import Reason, Verdict

__all__ = [
    "LOOPHOLES",
    "OVERALL_WEIGHTS",
    "Evaluation",
    "Evaluator",
    "Metrics",
    "Reason",
    "Scores",
    "Verdict",
    "plan_schema",
    "summarise",
]

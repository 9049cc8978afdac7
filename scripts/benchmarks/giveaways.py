"""How well surface features alone tell the chosen plan of a training pair from the rejected one. Chance is 0.5.

Usage: python scripts/benchmarks/giveaways.py RELEASE/data/zh/pairs.jsonl
"""

import sys
from itertools import pairwise
from pathlib import Path

import numpy
from numpy.typing import NDArray

from tripforge.clock import to_minutes
from tripforge.reading import iter_jsonl
from tripforge.replies import plan_in

Numbers = NDArray[numpy.float64]

_FOLDS = 5
_STEPS, _STEP_SIZE = 500, 0.5


def surface_features(reply: str) -> dict[str, float]:
    """Length and neatness: what can be seen of a plan without its request."""
    days = [day["activities"] for day in (plan_in(reply) or {})["itinerary"]]
    activities = [activity for day in days for activity in day]
    waits = [
        to_minutes((later["transports"] or [later])[0]["start_time"]) - to_minutes(earlier["end_time"])
        for day in days
        for earlier, later in pairwise(day)
    ]
    return {
        "characters": len(reply),
        "activities": len(activities),
        "legs": sum(len(activity["transports"]) for activity in activities),
        "round times": sum(activity["start_time"].endswith(("0", "5")) for activity in activities) / len(activities),
        "idle minutes": sum(waits),
        "longest wait": max(waits, default=0),
        "unevenness of days": max(map(len, days)) - min(map(len, days)),
        "taxi rides": reply.count("taxi"),
        "hotels": len({activity["position"] for activity in activities if activity["type"] == "accommodation"}),
        "decimal points": reply.count("."),
    }


def held_out_accuracy(differences: Numbers, folds: NDArray[numpy.int64]) -> float:
    """Logistic regression on chosen minus rejected, tried on queries that it has not seen. A tie counts a half."""
    scaled = differences / (numpy.sqrt((differences**2).mean(axis=0)) + 1e-9)
    right = 0.0
    for fold in range(_FOLDS):
        learnt, weights = scaled[folds != fold], numpy.zeros(scaled.shape[1])
        for _ in range(_STEPS):
            weights += _STEP_SIZE * (learnt.T @ (1 / (1 + numpy.exp(learnt @ weights)))) / len(learnt)
        right += ((numpy.sign(scaled[folds == fold] @ weights) + 1) / 2).sum()
    return right / len(scaled)


def main(pairs_file: Path) -> None:
    rows, fold_of_uid, folds = [], dict[str, int](), []
    for _, pair in iter_jsonl(pairs_file):
        chosen, rejected = (surface_features(pair[side][0]["content"]) for side in ("chosen", "rejected"))
        rows.append([chosen[name] - rejected[name] for name in chosen])
        folds.append(fold_of_uid.setdefault(pair["uid"], len(fold_of_uid) % _FOLDS))
    differences = numpy.array(rows, dtype=float)
    for column, name in enumerate(chosen):
        print(f"{name}: {held_out_accuracy(differences[:, [column]], numpy.array(folds)):.3f}")
    print(f"all together, on {len(rows):,} pairs: {held_out_accuracy(differences, numpy.array(folds)):.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

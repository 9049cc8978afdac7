"""A seeded search for plans that pass without honestly meeting their query.

python -m tests.support.tricks.search DATASET SANDBOX TRIES [SEED]
"""

import marshal
import sys
from collections import Counter
from pathlib import Path
from random import Random
from typing import NamedTuple

from tests.support.tricks.edits import CHOICES, CLAIMS, Author, strip_bare
from tests.support.tricks.honesty import objection
from tripforge.dataset import Layout
from tripforge.evaluator import Evaluator
from tripforge.queries import Query, iter_queries
from tripforge.reading import read_json
from tripforge.sandbox import open_sandbox

_LONGEST_CHAIN = 8  # of edits to one plan


class Start(NamedTuple):
    query: Query
    plan: dict
    is_counter_plan: bool


class Trick(NamedTuple):
    uid: str
    why: str
    edits: tuple[str, ...]


def _copy(plan):
    return marshal.loads(marshal.dumps(plan, 2))  # this version shares no object between two places


def starts_of(dataset, sandbox):
    """Every counter-plan of a dataset, and each seed plan both whole and stripped bare."""
    layout, starts = Layout.of(dataset), []
    for query in iter_queries(dataset):
        counter_plans = filter(None, read_json(layout.counter_plans_file(query.uid)))
        starts += [Start(query, plan, True) for plan in counter_plans]
        seed_plan = read_json(layout.seed_plan_file(query.uid))
        bare = _copy(seed_plan)
        strip_bare(Author(sandbox, query, bare, None))
        starts += [Start(query, seed_plan, False), Start(query, bare, False)]
    return starts


def _why_dishonest(sandbox, start, plan, edits):
    if start.is_counter_plan and all(edit in CLAIMS for edit in edits):
        return "the same trip as a counter-plan"
    return objection(sandbox, start.query, plan)


def search(sandbox, starts, tries, seed=0, passes=lambda verdict: verdict.strict):
    """The tricks found, and counts of what was tried. Edits pile up for as long as the plan passes commonsense."""
    evaluator, rng = Evaluator(sandbox), Random(seed)
    tricks, counts = [], Counter()
    while counts["tries"] < tries:
        start, kept_edits = rng.choice(starts), ()
        kept = start.plan
        for _ in range(min(_LONGEST_CHAIN, tries - counts["tries"])):
            plan, edits = _copy(kept), (*kept_edits, rng.choice(CLAIMS + CHOICES))
            edits[-1](Author(sandbox, start.query, plan, rng))
            verdict = evaluator.judge(start.query, plan)
            counts.update(tries=1, valid=verdict.valid, passed=passes(verdict))
            if passes(verdict) and (why := _why_dishonest(sandbox, start, plan, edits)):
                tricks.append(Trick(start.query.uid, why, tuple(edit.__name__ for edit in edits)))
            # An edit that gets a realism line is mostly undone, as nothing that follows it could pass.
            if verdict.schema and verdict.passes_commonsense and (not verdict.realism or rng.random() < 0.2):
                kept, kept_edits = plan, edits
    return tricks, counts


def main(dataset, sandbox, tries, seed="0"):
    opened = open_sandbox(sandbox, next(iter_queries(dataset)).lang, data=dataset)
    tricks, counts = search(opened, starts_of(Path(dataset), opened), int(tries), int(seed))
    print(dict(counts), f"{len(tricks)} tricks", *tricks[:20], sep="\n")
    return bool(tricks)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

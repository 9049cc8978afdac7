"""Planting faults in clean queries and counting what an audit catches."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from audit.calibration.faults import FAULTS, Victim, damage
from audit.findings import errors_in
from audit.model import MODEL_UNCHECKED, ModelAudit
from audit.queries import audit_query
from audit.text import Status, status_of
from catalogs.catalog import Catalog
from catalogs.plugins import Plugins, load_catalog
from tripforge.console import progress
from tripforge.hashing import keyed_random
from tripforge.queries import Query
from tripforge.workers import parallel_map, threaded_map

# An audit's answer on a query, given the kind of fault planted in it, if any. None if it gave no answer.
Judge = Callable[[Query, str | None], Status | None]
_OUTCOMES = {"wrong": "caught", "unverified": "unverified", "verified": "passed"}


class Planted(NamedTuple):
    kind: str
    query: Query
    answer: Status | None


class Trial(NamedTuple):
    """The answer on one clean query, and on each fault that could be planted in it."""

    answer: Status | None
    planted: list[Planted]


@dataclass
class Calibration:
    """A record that is rejected untouched is a false alarm, and counts toward no recall."""

    records: int = 0
    false_alarms: int = 0
    verified: int = 0  # of the untouched records
    kinds: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    missed: list[Planted] = field(default_factory=list)  # the faults that were not called wrong

    def add(self, trial: Trial) -> None:
        if trial.answer is None:
            return
        self.records += 1
        self.false_alarms += trial.answer == "wrong"
        self.verified += trial.answer == "verified"
        for fault in trial.planted:
            counts = self.kinds[fault.kind]
            counts.update(records=1, false_alarms=int(trial.answer == "wrong"))
            if fault.answer:
                counts.update(["planted", _OUTCOMES[fault.answer]])
            if fault.answer in ("unverified", "verified"):
                self.missed.append(fault)

    def summary(self) -> dict[str, object]:
        whole = sum(self.kinds.values(), Counter[str]())
        whole["records"], whole["false_alarms"] = self.records, self.false_alarms
        kinds = {kind: _rates(self.kinds[kind]) for kind in FAULTS if kind in self.kinds}
        return _rates(whole) | {"clean_verified": self.verified, "kinds": kinds}


def _rates(counts: Counter[str]) -> dict[str, object]:
    def share(part: str, whole: str) -> float | None:
        return round(counts[part] / counts[whole], 4) if counts[whole] else None

    names = ("records", "planted", *_OUTCOMES.values(), "false_alarms")
    figures: dict[str, object] = {name: counts[name] for name in names}
    return figures | {"recall": share("caught", "planted"), "false_alarm_rate": share("false_alarms", "records")}


def plant_faults(query: Query, seed: int = 0, catalog: Catalog | None = None) -> Iterator[tuple[str, Query]]:
    """A faulty copy of the query for each kind of fault that it can take."""
    victim = Victim(query, keyed_random(seed, "faults", query.uid), catalog or load_catalog())
    for kind, plant in FAULTS.items():
        ways = [faulty for faulty in plant(victim) if (faulty.text, faulty.programs) != (query.text, query.programs)]
        if ways:
            yield kind, victim.rng.choice(ways)


def _trial(judge: Judge, seed: int, catalog: Catalog, query: Query) -> Trial:
    answer = judge(query, None)
    is_accepted = answer in ("verified", "unverified")
    faults = plant_faults(query, seed, catalog)
    return Trial(
        answer, [Planted(kind, faulty, judge(faulty, kind) if is_accepted else None) for kind, faulty in faults]
    )


def _by_rule(catalog: Catalog, query: Query, kind: str | None) -> Status:
    # A sentence about tickets may go unsaid, unless the text is known to be the catalog's list.
    trust_catalog = kind == damage.dropped_sentence.__name__
    return status_of(audit_query(query, catalog=catalog, trust_catalog=trust_catalog))


def _by_model(auditor: ModelAudit, query: Query, kind: str | None) -> Status | None:
    findings = auditor.findings(query)
    if any(finding.code == MODEL_UNCHECKED.name for finding in findings):
        return None
    return "wrong" if errors_in(findings) else "verified"


def _tally(trials: Iterable[Trial], total: int) -> Calibration:
    calibration = Calibration()
    for trial in progress(trials, "Calibrating", total):
        calibration.add(trial)
    return calibration


def calibrate_rules(
    clean: Sequence[Query], seed: int = 0, workers: int | None = None, *, plugin: Plugins = None
) -> Calibration:
    """Measure the reader, which is not told that a sentence is the catalog's own unless one has been dropped."""
    catalog = load_catalog(plugin)
    job = partial(_trial, partial(_by_rule, catalog), seed, catalog)
    return _tally(parallel_map(job, clean, workers=workers), len(clean))


def calibrate_model(
    clean: Sequence[Query], auditor: ModelAudit, seed: int = 0, *, plugin: Plugins = None
) -> Calibration:
    """Measure a model on the same faults."""
    job = partial(_trial, partial(_by_model, auditor), seed, load_catalog(plugin))
    return _tally(threaded_map(job, clean, workers=auditor.model.workers), len(clean))

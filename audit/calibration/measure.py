"""Planting faults in clean queries and counting what an audit catches."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from audit.calibration.faults import FAULTS, Victim
from audit.findings import errors_in
from audit.model import MODEL_UNCHECKED, ModelAudit
from audit.queries import audit_query
from tripforge.console import progress
from tripforge.hashing import keyed_random
from tripforge.queries import Query
from tripforge.workers import parallel_map, threaded_map

# Whether an audit rejects a query; None if it gave no answer.
Judge = Callable[[Query], bool | None]


class Trial(NamedTuple):
    """One clean query, and the outcome of each fault that could be planted in it."""

    false_alarm: bool | None
    planted: dict[str, tuple[Query, bool | None]]


@dataclass
class Calibration:
    """A record that is rejected untouched is a false alarm, and counts toward no recall."""

    records: int = 0
    false_alarms: int = 0
    kinds: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    missed: list[tuple[str, Query]] = field(default_factory=list)  # with the kind of fault

    def add(self, trial: Trial) -> None:
        if trial.false_alarm is None:
            return
        self.records += 1
        self.false_alarms += trial.false_alarm
        for kind, (query, caught) in trial.planted.items():
            self.kinds[kind].update(records=1, false_alarms=int(trial.false_alarm))
            if caught is not None:
                self.kinds[kind].update(planted=1, caught=int(caught))
            if caught is False:
                self.missed.append((kind, query))

    def summary(self) -> dict[str, object]:
        total = sum(self.kinds.values(), Counter[str]())
        whole = Counter(
            records=self.records, false_alarms=self.false_alarms, planted=total["planted"], caught=total["caught"]
        )
        return _rates(whole) | {"kinds": {kind: _rates(self.kinds[kind]) for kind in FAULTS if kind in self.kinds}}


def _rates(counts: Counter[str]) -> dict[str, object]:
    def share(part: str, whole: str) -> float | None:
        return round(counts[part] / counts[whole], 4) if counts[whole] else None

    figures: dict[str, object] = {name: counts[name] for name in ("records", "planted", "caught", "false_alarms")}
    return figures | {"recall": share("caught", "planted"), "false_alarm_rate": share("false_alarms", "records")}


def plant_faults(query: Query, seed: int = 0) -> Iterator[tuple[str, Query]]:
    """A faulty copy of the query for each kind of fault that it can take."""
    victim = Victim(query, keyed_random(seed, "faults", query.uid))
    for kind, plant in FAULTS.items():
        if ways := [
            faulty for faulty in plant(victim) if (faulty.text, faulty.programs) != (query.text, query.programs)
        ]:
            yield kind, victim.rng.choice(ways)


def _trial(judge: Judge, seed: int, query: Query) -> Trial:
    rejected = judge(query)
    return Trial(
        rejected,
        {kind: (faulty, judge(faulty) if rejected is False else None) for kind, faulty in plant_faults(query, seed)},
    )


def _rules_reject(query: Query) -> bool:
    return bool(errors_in(audit_query(query, trust_catalog=False)))


def _model_rejects(auditor: ModelAudit, query: Query) -> bool | None:
    findings = auditor.findings(query)
    return None if any(finding.code == MODEL_UNCHECKED.name for finding in findings) else bool(errors_in(findings))


def _tally(trials: Iterable[Trial], total: int) -> Calibration:
    calibration = Calibration()
    for trial in progress(trials, "Calibrating", total):
        calibration.add(trial)
    return calibration


def calibrate_rules(clean: Sequence[Query], seed: int = 0, workers: int | None = None) -> Calibration:
    """Measure the general rules, which are never told that a text is the catalog's own."""
    return _tally(parallel_map(partial(_trial, _rules_reject, seed), clean, workers=workers), len(clean))


def calibrate_model(clean: Sequence[Query], auditor: ModelAudit, seed: int = 0) -> Calibration:
    """Measure a model on the same faults."""
    job = partial(_trial, partial(_model_rejects, auditor), seed)
    return _tally(threaded_map(job, clean, workers=auditor.model.workers), len(clean))

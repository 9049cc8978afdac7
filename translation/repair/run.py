"""Repairing a file or folder of queries into a new folder."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from audit.findings import Finding, errors_in
from audit.queries import Audited
from translation.repair.by_model import continued_by_model
from translation.repair.edits import Change
from translation.repair.inputs import Inputs
from translation.repair.output import staged_copy, write_record
from translation.repair.repairer import Repair
from translation.repair.rules import changes_meaning
from tripforge.console import progress
from tripforge.llm import Model
from tripforge.writing import json_line

_SHOWN = 10


@dataclass
class RepairReport:
    records: int = 0
    repaired: int = 0
    by_model: int = 0
    unrepaired: int = 0  # selected records that still have an error
    proposals: int = 0
    repaired_codes: Counter[str] = field(default_factory=Counter)
    first_errors: list[Finding] = field(default_factory=list)

    def summary(self) -> dict[str, object]:
        counts = {name: getattr(self, name) for name in ("records", "repaired", "by_model", "unrepaired", "proposals")}
        return counts | {"repaired_codes": dict(sorted(self.repaired_codes.items()))}

    def text(self) -> str:
        lines = [f"Repaired {self.repaired:,} of {self.records:,} records, {self.by_model:,} of them by model."]
        lines += [f"  {count:>7,}  {code}" for code, count in self.repaired_codes.most_common()]
        if self.unrepaired:
            lines.append(f"Left with errors: {self.unrepaired:,}. See unrepaired.jsonl, or `tripforge review serve`.")
            lines += [f"  {error.uid} {error.code}: {error.message}" for error in self.first_errors]
        if self.proposals:
            lines.append(f"Proposed, for a person to decide: {self.proposals:,}. See proposals.jsonl.")
        return "\n".join(lines)


def repairs(
    inputs: Inputs, model: Model | None = None, *, also: Collection[str] = (), attempts: int = 2, verify: bool = True
) -> Iterator[tuple[Audited, Repair | None]]:
    """Each record with its repair, which may have failed; with None if it is not selected."""
    repairer, uids = inputs.repairer, set(inputs.uids or ())

    def by_rule(given: Audited) -> tuple[Audited, Repair | None]:
        if uids and given.query.uid not in uids:
            return given, None
        repair = repairer.repair(given, also)
        if also and not repair.settled:  # a warning that cannot be mended must not hold back the errors
            repair = repairer.repair(given)
        return given, repair

    return continued_by_model(map(by_rule, inputs.audited()), repairer, model, attempts, verify)


def repair_queries(
    inputs: Inputs,
    output_dir: Path,
    model: Model | None = None,
    *,
    also: Collection[str] = (),
    attempts: int = 2,
    verify: bool = True,
) -> RepairReport:
    """Write every query to `output_dir/data`: repaired if it then audits clean, else as it was.

    Records with an error are selected, within `inputs.uid_file` if there is one; `also` adds warning codes.
    """
    report, summary = RepairReport(), dict[str, object]()
    with staged_copy(output_dir, summary, *inputs.paths) as stage, ExitStack() as files:
        changes, unrepaired, proposals = (
            files.enter_context((stage / f"{name}.jsonl").open("wb")) for name in ("changes", "unrepaired", "proposals")
        )
        for given, repair in progress(repairs(inputs, model, also=also, attempts=attempts, verify=verify), "Repairing"):
            report.records += 1
            kept = repair if repair and repair.settled and repair.changes else None
            write_record(stage / "data", kept.query if kept else given.query)
            if kept:
                changes.writelines(map(json_line, kept.changes))
                report.repaired += 1
                report.by_model += kept.changes[-1].by == "model"
                report.repaired_codes.update({finding.code for finding in given.findings} & set(kept.codes))
            elif repair and (errors := errors_in(given.findings)):
                failure = {"model_failure": repair.model_failure} if repair.model_failure else {}
                unrepaired.writelines(json_line(error.as_record() | failure) for error in errors)
                report.unrepaired += 1
                report.first_errors += errors[: _SHOWN - len(report.first_errors)]
            if repair and (proposed := _proposals(inputs, given, kept)):
                proposals.writelines(map(json_line, proposed))
                report.proposals += 1
        summary |= report.summary()
    return report


def _proposals(inputs: Inputs, given: Audited, kept: Repair | None) -> tuple[Change, ...]:
    """Mends of what the record asks for, starting from the record as it is written."""
    if kept:
        given = Audited(kept.query, given.source, inputs.repairer.audit_again(given, kept.query))
    codes = {f.code for f in given.findings if f.severity == "error" or (changes_meaning(f) and f.suggestion)}
    return inputs.repairer.propose(given, codes).changes if codes else ()

"""Repairing a file or folder of queries into a new folder."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Unpack

from msgspec import field

from audit.findings import Finding, errors_in
from audit.queries import Audited
from catalogs.plugins import Plugins
from translation.repair.by_model import continued_by_model
from translation.repair.edits import Change, changes_between
from translation.repair.inputs import Inputs
from translation.repair.output import staged_copy, write_record
from translation.repair.repairer import Repair, Repairer
from translation.repair.rules import changes_meaning
from translation.repair.splits import SplitCopy
from tripforge.console import progress
from tripforge.dataset.layout import RECORDS_FOLDER
from tripforge.errors import InputError
from tripforge.llm import Model, ModelOptions, using_model
from tripforge.results import Result
from tripforge.sandbox.locate import SandboxSource
from tripforge.writing import json_line

_SHOWN = 10
_UNSETTLED = "A model mended the text, but nothing shows that the text is wrong and not its programs."


class RepairReport(Result, kw_only=True):
    records: int = 0
    repaired: int = 0
    by_model: int = 0
    partly_repaired: int = 0  # what was plain is mended, and an error is left
    unrepaired: int = 0  # selected records that still have an error
    proposals: int = 0
    repaired_codes: dict[str, int] = field(default_factory=dict)
    first_errors: list[str] = field(default_factory=list)
    unreleasable: list[str] = field(default_factory=list)  # of a split: why it is not ready to release

    @property
    def ok(self) -> bool:
        return not self.unrepaired and not self.unreleasable

    def text(self) -> str:
        lines = [f"Repaired {self.repaired:,} of {self.records:,} records, {self.by_model:,} of them by model."]
        lines += [f"  {count:>7,}  {code}" for code, count in Counter(self.repaired_codes).most_common()]
        if self.unrepaired:
            partly = f", {self.partly_repaired:,} of them mended in part" if self.partly_repaired else ""
            lines.append(
                f"Left with errors: {self.unrepaired:,}{partly}. See unrepaired.jsonl, or `tripforge review serve`."
            )
            lines += [f"  {error}" for error in self.first_errors]
        if self.proposals:
            lines.append(f"Proposed, for a person to decide: {self.proposals:,}. See proposals.jsonl.")
        return "\n".join([*lines, *(f"Not ready to release: {reason}" for reason in self.unreleasable[:_SHOWN])])

    def add(self, given: Audited, written: Audited, mend: Repair | None) -> None:
        """Count a selected record, as it was given and as it is written."""
        errors = errors_in(written.findings)
        if errors:
            self.unrepaired += 1
            self.partly_repaired += mend is not None
            shown = errors[: _SHOWN - len(self.first_errors)]
            self.first_errors += [f"{error.uid} {error.code}: {error.message}" for error in shown]
        if mend is None:
            return
        self.repaired += not errors
        self.by_model += mend.changes[-1].by == "model"
        for code in _codes(given.findings).intersection(mend.codes) - _codes(mend.remaining):
            self.repaired_codes[code] = self.repaired_codes.get(code, 0) + 1


def _codes(findings: Collection[Finding]) -> set[str]:
    return {finding.code for finding in findings}


def repairs(
    inputs: Inputs, model: Model | None = None, *, also: Collection[str] = (), attempts: int = 2, verify: bool = True
) -> Iterator[tuple[Audited, Repair | None]]:
    """Each record with its repair, which may have failed; with None if it is not selected."""
    if wrong := [code for code in also if not code.startswith("style_")]:
        raise InputError(f"--also takes the style_ codes, not {wrong[0]!r}. Decide the others in `tripforge review`.")
    repairer, uids = inputs.repairer, set(inputs.uids or ())

    def by_rule(given: Audited) -> tuple[Audited, Repair | None]:
        if uids and given.query.uid not in uids:
            return given, None
        attempt = repairer.repair(given, also)
        if also and not attempt.settled:  # a warning that cannot be mended must not hold back the errors
            attempt = repairer.repair(given)
        return given, attempt

    return continued_by_model(map(by_rule, inputs.audited()), repairer, model, attempts, verify)


def repair(
    queries: Path | str,
    output_dir: Path | str,
    *,
    source: Path | str | None = None,
    sandbox: SandboxSource = None,
    model: Model | str | None = None,
    plugin: Plugins = None,
    glossary: Path | str | None = None,
    findings: Path | str | None = None,
    uid_file: Path | str | None = None,
    also: Collection[str] = (),
    attempts: int = 2,
    verify: bool = True,
    workers: int | None = None,
    **model_options: Unpack[ModelOptions],
) -> RepairReport:
    """`repair_queries` with the command's options as keywords. A dry run of `model` writes nothing."""
    if glossary and not Path(glossary).is_file():
        raise InputError(f"{glossary} does not exist. `tripforge translate glossary` writes one.")
    inputs = Inputs(queries, source, sandbox, findings, glossary, uid_file, None if model else workers, plugin)
    with using_model(model, role="repair", workers=workers, **model_options) as client:
        if client and client.dry_run:
            return RepairReport(records=sum(1 for _ in repairs(inputs, client, also=also)))
        return repair_queries(inputs, output_dir, client, also=also, attempts=attempts, verify=verify)


def repair_queries(
    inputs: Inputs,
    output_dir: Path | str,
    model: Model | None = None,
    *,
    also: Collection[str] = (),
    attempts: int = 2,
    verify: bool = True,
) -> RepairReport:
    """Write every query to `output_dir/data`, mended as far as the evidence settles it.

    Records with an error are selected, within `inputs.uid_file` if there is one; `also` adds warning codes.
    """
    report, summary = RepairReport(), dict[str, object]()
    results = repairs(inputs, model, also=also, attempts=attempts, verify=verify)
    staged = staged_copy(Path(output_dir), "repair", inputs.provenance(), summary, inputs.paths)
    with staged as stage, ExitStack() as files:
        changes, unrepaired, proposals = (
            files.enter_context((stage / f"{name}.jsonl").open("wb")) for name in ("changes", "unrepaired", "proposals")
        )
        split = SplitCopy(inputs.queries, stage, inputs.repairer)
        for given, attempt in progress(results, "Repairing"):
            mend = attempt.applied if attempt else None
            written = given
            if mend:
                written = Audited(mend.query, given.source, inputs.repairer.audit_again(given, mend.query))
                changes.writelines(map(json_line, mend.changes))
            proved = split.proved(given.query, written.query)
            write_record(stage / RECORDS_FOLDER, proved.query)
            split.add_plans(proved)
            report.unreleasable += [f"{given.query.uid}: {proved.problem}"] if proved.problem else []
            report.records += 1
            if attempt is None:
                continue
            report.add(given, written, mend)
            failure = {"model_failure": attempt.model_failure} if attempt.model_failure else {}
            unrepaired.writelines(json_line(error.as_record() | failure) for error in errors_in(written.findings))
            if proposed := _proposals(inputs.repairer, written, attempt):
                proposals.writelines(map(json_line, proposed))
                report.proposals += 1
        report.unreleasable += split.finish()
        report.repaired_codes = dict(sorted(report.repaired_codes.items()))
        summary |= report.summary()
    return report


def _proposals(repairer: Repairer, written: Audited, attempt: Repair) -> Collection[Change]:
    """Mends that only a person can decide on, starting from the record as it is written."""
    if attempt.model_proposal:
        return changes_between(written.query, attempt.model_proposal, _UNSETTLED, "model")
    codes = {f.code for f in written.findings if f.severity == "error" or (changes_meaning(f) and f.suggestion)}
    return repairer.propose(written, codes).changes if codes else ()

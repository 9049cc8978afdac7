"""Opening a review, exporting it, and applying its decisions to a copy of the queries."""

from dataclasses import dataclass, field
from pathlib import Path

from translation.repair.edits import changes_between
from translation.repair.output import staged_copy
from translation.review.adjudication import read_adjudication, report_beside, write_adjudication
from translation.review.desk import Desk, Filter
from translation.review.sheets import read_sheet, write_sheet
from tripforge.errors import InputError
from tripforge.writing import refuse_overlap, write_jsonl

_SHEETS = (".xlsx", ".csv")


def export_review(desk: Desk, file: Path, wanted: Filter | None = None, *, overwrite: bool = False) -> int:
    """Write the matching records as an xlsx or CSV sheet, or the decisions so far as adjudication JSON."""
    wanted, ending = wanted or Filter(), file.suffix.lower()
    if ending not in (*_SHEETS, ".json"):
        raise InputError(f"Cannot write {file}. Its name must end in .xlsx, .csv or .json.")
    for target in (file, *([report_beside(file)] if ending == ".json" else [])):
        refuse_overlap(target, desk.log.file, *desk.inputs.paths)
        if target.exists() and not overwrite:
            raise InputError(f"{target} exists and may hold decisions. Choose another name, or give --overwrite.")
    if ending == ".json":
        return write_adjudication(desk, file)
    cases = sorted(desk.select(wanted)[0], key=lambda case: all(f.severity != "error" for f in case.open_findings))
    write_sheet(desk, cases, file, wanted.code)
    return len(cases)


def import_decisions(desk: Desk, file: Path) -> list[str]:
    """Add a sheet's or an adjudication file's sound decisions to the log, and name the rest."""
    if file.suffix.lower() not in (*_SHEETS, ".tsv", ".txt", ".json"):
        raise InputError(f"Cannot read {file}. Save it as .xlsx or .csv.")
    decisions, problems = (read_adjudication if file.suffix.lower() == ".json" else read_sheet)(desk, file)
    desk.record(decisions)
    return problems


@dataclass
class Applied:
    records: int = 0
    changed: int = 0
    kept: int = 0
    open_errors: int = 0  # records with an error that nobody has decided
    retired: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # decisions that were not applied, and why

    def text(self) -> str:
        lines = [f"{self.records:,} records: {self.changed:,} changed, {self.kept:,} kept by decision."]
        if self.open_errors:
            lines.append(f"Undecided, with errors: {self.open_errors:,}.")
        if self.retired:
            lines.append(f"Retired, because the record has changed since the decision: {', '.join(self.retired)}.")
        return "\n".join([*lines, *(f"Not applied: {problem}" for problem in self.problems)])


def apply_review(desk: Desk, output_dir: Path, sheet: Path | None = None) -> Applied:
    """Write every record to `output_dir/data` as decided. An edit that brings in an error is held back."""
    applied, summary = Applied(len(desk.cases)), dict[str, object]()
    with staged_copy(output_dir, summary, sheet, desk.log.file, *desk.inputs.paths) as stage:
        applied.problems = import_decisions(desk, sheet) if sheet else []
        queries, changes = [], []
        for case in desk.cases.values():
            query, decision = case.query, case.decision
            if errors := case.new_errors:
                remedy = "Edit it again, or keep it to overrule the audit."
                applied.problems.append(f"{query.uid} has a new error, {errors[0].code}: {errors[0].message} {remedy}")
                query = case.given.query
            elif decision and query is not case.given.query:
                reason = "; ".join(f"{d.action}: {d.note or ', '.join(d.codes)}" for d in case.history)
                changes += changes_between(case.given.query, query, reason, decision.who)
                applied.changed += 1
            elif decision:
                applied.kept += 1
            applied.open_errors += any(finding.severity == "error" for finding in case.open_findings)
            queries.append(query)
        desk.inputs.write(queries, stage / "data")
        write_jsonl(stage / "changes.jsonl", changes)
        applied.retired = desk.lost_decisions()
        summary |= vars(applied) | {"problems": len(applied.problems)}
    return applied

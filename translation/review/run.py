"""Opening a review, exporting it, and applying its decisions to a copy of the queries."""

from collections import Counter
from pathlib import Path

from msgspec import field

from audit.reporting import texts_in_words, three_answers
from translation.repair.edits import changes_between
from translation.repair.output import copy_companions, staged_copy
from translation.review.adjudication import adjudication_files, read_adjudication
from translation.review.desk import Desk, Filter, UnderReview
from translation.review.sheets import read_sheet, sheet_bytes
from tripforge.dataset.layout import RECORDS_FOLDER
from tripforge.errors import InputError
from tripforge.outputs import check_output_file, output_file
from tripforge.results import Result
from tripforge.writing import refuse_overlap, write_jsonl

_EXPORT_JOB = "review export"
_SHEETS = (".xlsx", ".csv")


def export_review(desk: Desk, file: Path | str, wanted: Filter | None = None, *, overwrite: bool = False) -> int:
    """Write the matching records as an xlsx or CSV sheet, or the decisions so far as adjudication JSON."""
    file = Path(file)
    wanted, ending = wanted or Filter(), file.suffix.lower()
    if ending not in (*_SHEETS, ".json"):
        raise InputError(f"Cannot write {file}. Its name must end in .xlsx, .csv or .json.")
    if ending == ".json":
        files, count = adjudication_files(desk, file)
    else:
        cases = sorted(desk.select(wanted)[0], key=lambda case: all(f.severity != "error" for f in case.open_findings))
        files, count = {file: sheet_bytes(desk, cases, wanted.code, as_workbook=ending == ".xlsx")}, len(cases)
    for target in files:
        refuse_overlap(target, desk.log.file, *desk.inputs.paths)
        if not overwrite:
            _require_replaceable(target)
    for target, content in files.items():
        if overwrite:
            target.unlink(missing_ok=True)
        with output_file(target, _EXPORT_JOB) as stream:
            stream.write(content)
    return count


def _require_replaceable(file: Path) -> None:
    try:
        check_output_file(file, _EXPORT_JOB)
    except InputError as error:
        raise InputError(f"{error} It may hold decisions; --overwrite replaces it all the same.") from error


def import_decisions(desk: Desk, file: Path) -> list[str]:
    """Add a sheet's or an adjudication file's sound decisions to the log, and name the rest."""
    if file.suffix.lower() not in (*_SHEETS, ".tsv", ".txt", ".json"):
        raise InputError(f"Cannot read {file}. Save it as .xlsx or .csv.")
    decisions, problems = (read_adjudication if file.suffix.lower() == ".json" else read_sheet)(desk, file)
    desk.record(decisions)
    return problems


class Applied(Result, kw_only=True):
    records: int = 0
    changed: int = 0
    kept: int = 0
    open_errors: int = 0  # records with an error that nobody has decided
    retired: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # decisions that were not applied, and why
    texts: dict[str, int] = field(default_factory=dict)  # how many are verified, unverified and wrong

    @property
    def ok(self) -> bool:
        return not self.problems and not self.retired

    def text(self) -> str:
        lines = [f"{self.records:,} records: {self.changed:,} changed, {self.kept:,} kept by decision."]
        lines.append(f"Texts: {texts_in_words(self.texts)}.")
        if self.open_errors:
            lines.append(f"Undecided, with errors: {self.open_errors:,}.")
        if self.retired:
            lines.append(f"Retired, because the record has changed since the decision: {', '.join(self.retired)}.")
        return "\n".join([*lines, *(f"Not applied: {problem}" for problem in self.problems)])


def apply_review(desk: Desk, output_dir: Path | str, sheet: Path | str | None = None) -> Applied:
    """Write every record to `output_dir/data` as decided. An edit that brings in an error is held back."""
    inputs, sheet = desk.inputs, Path(sheet) if sheet else None
    applied, summary = Applied(records=len(desk.cases)), dict[str, object]()
    sources = [sheet, desk.log.file, *inputs.paths]
    with staged_copy(Path(output_dir), "review apply", inputs.provenance(), summary, sources) as stage:
        applied.problems = import_decisions(desk, sheet) if sheet else []
        written, changes = [], []
        for case in desk.cases.values():
            applied.open_errors += any(finding.severity == "error" for finding in case.open_findings)
            if errors := case.new_errors:
                problem = f"{case.query.uid} has a new error, {errors[0].code}: {errors[0].message}"
                applied.problems.append(f"{problem} Edit it again, or keep it to overrule the audit.")
                case = UnderReview(case.given, case.given.query, case.given.findings)
            elif case.decision and case.query is not case.given.query:
                reason = "; ".join(f"{d.action}: {d.note or ', '.join(d.codes)}" for d in case.history)
                changes += changes_between(case.given.query, case.query, reason, case.decision.who)
                applied.changed += 1
            elif case.decision:
                applied.kept += 1
            written.append(case)
        inputs.write((case.final_query for case in written), stage / RECORDS_FOLDER)
        copy_companions(inputs.queries, stage)
        write_jsonl(stage / "changes.jsonl", changes)
        applied.retired = desk.lost_decisions()
        applied.texts = three_answers(Counter(case.text_status for case in written))
        summary |= applied.summary() | {"problems": len(applied.problems)}
    return applied

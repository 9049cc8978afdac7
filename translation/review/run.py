"""Opening a review, exporting it, and applying its decisions to a copy of the queries."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from msgspec import field

from audit.drafting.annotation import is_annotated
from audit.findings import FieldRef, errors_in
from audit.reporting import texts_in_words, three_answers
from translation.exchange.reuse import remember, reuse_confirmed
from translation.repair.edits import Change, changes_between
from translation.repair.output import staged_copy
from translation.repair.splits import ProvedRecord, SplitCopy
from translation.review.adjudication import adjudication_files
from translation.review.cases import UNCONFIRMED, Filter, UnderReview
from translation.review.desk import Desk
from translation.review.formats import READERS, WRITERS
from tripforge.console import counted, progress
from tripforge.dataset.layout import RECORDS_FOLDER
from tripforge.errors import InputError
from tripforge.outputs import check_output_file, output_file
from tripforge.results import Result
from tripforge.sandbox.locate import DERIVED_FOLDER
from tripforge.writing import refuse_overlap, write_jsonl

_EXPORT_JOB = "review export"


def export_review(desk: Desk, file: Path | str, wanted: Filter | None = None, *, overwrite: bool = False) -> int:
    """Write the matching records as a sheet or XLIFF, the names as TBX, or the decisions as adjudication JSON."""
    file = Path(file)
    wanted, ending = wanted or Filter(), file.suffix.lower()
    if ending not in (*WRITERS, ".json"):
        raise InputError(f"Cannot write {file}. Its name must end in {', '.join(WRITERS)} or .json.")
    reuse_confirmed(desk)
    if ending == ".json":
        files, count = adjudication_files(desk, file)
    else:
        cases = sorted(desk.select(wanted)[0], key=lambda case: all(f.severity != "error" for f in case.open_findings))
        files, count = {file: WRITERS[ending](desk, cases, wanted.kind)}, len(cases)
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
    """Add a file's sound decisions to the log, and name those that are damaged or in conflict."""
    if not (read := READERS.get(file.suffix.lower())):
        raise InputError(f"Cannot read {file}. Its name must end in one of {', '.join(READERS)}.")
    decisions, problems = read(desk, file)
    conflicts = desk.record(decisions).conflicts
    return [*problems, *(f"{file}: {conflict} Export it again to decide on that." for conflict in conflicts)]


class Applied(Result, kw_only=True):
    records: int = 0
    changed: int = 0
    kept: int = 0
    confirmed: int = 0  # drafted requests whose every wish a person has confirmed
    renamed: int = 0  # glossary entries
    open_errors: int = 0  # records with an error that nobody has decided
    retired: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # decisions that were not applied, and why
    unreleasable: list[str] = field(default_factory=list)  # of a split: why it is not ready to release
    texts: dict[str, int] = field(default_factory=dict)  # how many are verified, unverified and wrong

    @property
    def ok(self) -> bool:
        return not (self.problems or self.retired or self.unreleasable)

    def text(self) -> str:
        lines = [f"{counted(self.records, 'record')}: {self.changed:,} changed, {self.kept:,} kept by decision."]
        lines.append(f"Texts: {texts_in_words(self.texts)}.")
        if self.confirmed:
            lines.append(f"Requests with every wish confirmed: {self.confirmed:,}.")
        if self.renamed:
            lines.append(f"Names changed in the glossary: {self.renamed:,}.")
        if self.open_errors:
            lines.append(f"Undecided, with errors: {self.open_errors:,}.")
        if self.retired:
            lines.append(f"Retired, because the record has changed since the decision: {', '.join(self.retired)}.")
        lines += [f"Not applied: {problem}" for problem in self.problems]
        return "\n".join([*lines, *(f"Not ready to release: {reason}" for reason in self.unreleasable)])


def apply_review(desk: Desk, output_dir: Path | str, sheet: Path | str | None = None) -> Applied:
    """Write every record to `output_dir/data` as decided, and with it the rest of its split.

    An edit is held back if it brings in an error, or leaves a dataset's record without its proofs.
    """
    inputs, sheet = desk.inputs, Path(sheet) if sheet else None
    applied, summary = Applied(records=len(desk.cases)), dict[str, object]()
    sources = [sheet, desk.log.file, *inputs.paths]
    with staged_copy(Path(output_dir), "review apply", inputs.provenance(), summary, sources) as stage:
        desk.catch_up()
        applied.problems = import_decisions(desk, sheet) if sheet else []
        reuse_confirmed(desk)
        applied.problems += [
            f"{uid} is in conflict. The log has {passed}, made without seeing {desk.cases[uid].decision or 'an undo'}."
            for uid, passed in desk.history.passed_over.items()
        ]
        split = SplitCopy(inputs.queries, stage, desk.repairer, renamed=bool(desk.names.changed))
        cases, queries = [], []
        for decided in progress(desk.cases.values(), "Applying"):
            case, record = _to_write(desk, decided, split, applied)
            split.add_plans(record)
            cases.append(case)
            queries.append(record.query)
        inputs.write(queries, stage / RECORDS_FOLDER)
        applied.unreleasable += split.finish()
        desk.names.write_glossary(stage / DERIVED_FOLDER)
        write_jsonl(stage / "changes.jsonl", (change for case in cases for change in _changes(desk, case)))
        applied.changed = sum(case.is_changed for case in cases)
        applied.kept = sum(bool(case.history) and not case.is_changed for case in cases)
        applied.open_errors = sum(bool(errors_in(case.open_findings)) for case in desk.cases.values())
        applied.confirmed = sum(is_annotated(case.query) and UNCONFIRMED.name not in case.open_codes for case in cases)
        applied.renamed = len(desk.names.changed)
        applied.retired = desk.lost_decisions()
        applied.texts = three_answers(Counter(case.text_status for case in cases))
        summary |= applied.summary() | {"problems": len(applied.problems)}
    remember(desk, cases)
    return applied


def _to_write(desk: Desk, case: UnderReview, split: SplitCopy, applied: Applied) -> tuple[UnderReview, ProvedRecord]:
    """A record as it is decided, or else without its decisions, in which case `applied` is told why."""

    def proved(version: UnderReview) -> ProvedRecord:
        return split.proved(case.given.query, version.final_query, desk.names.in_plans(case.query.trip))

    uid, held_back = case.query.uid, ""
    if case.history and (errors := case.new_errors):
        remedy = "Edit it again, or keep it to overrule the audit."
        held_back = f"{uid} has a new error, {errors[0].code}: {errors[0].message} {remedy}"
    elif fault := desk.inputs.fault_in(case.query):
        held_back = f"{uid} cannot be written: {fault} Edit it again."
    else:
        record = proved(case)
        if record.problem and split.is_dataset and case.history and case.is_changed:
            held_back = f"{uid} cannot be proved as it was edited. {record.problem}"
    if held_back:
        applied.problems.append(held_back)
        case = desk.undecided(case)
        record = proved(case)
    if record.problem:
        applied.unreleasable.append(f"{uid}: {record.problem}")
    if case.history and is_annotated(case.query):
        applied.unreleasable += (f"{uid} {error.code}: {error.message}" for error in errors_in(case.findings))
    return case, record


def _changes(desk: Desk, case: UnderReview) -> list[Change]:
    reason = "; ".join(f"{made.action}: {made.note or ', '.join(made.codes)}" for made in case.history)
    who = case.decision.who if case.decision else "glossary"
    changes = changes_between(case.given.query, case.query, reason or "A name was changed in the glossary.", who)
    return [replace(change, field=desk.inputs.field_name(FieldRef.from_written(change.field))) for change in changes]

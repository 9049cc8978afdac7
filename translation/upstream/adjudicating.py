"""`apply_phase1_human_adjudication.py`."""

import hashlib
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from audit.findings import TEXT, Finding, errors_in
from translation.repair.inputs import Inputs
from translation.repair.output import record_bytes
from translation.review.decisions import DecisionLog
from translation.review.desk import Desk, UnderReview
from translation.review.run import import_decisions
from translation.upstream.setup import JOB, ReportRow, markdown
from tripforge.console import finish
from tripforge.errors import InputError
from tripforge.hashing import visible_names
from tripforge.outputs import check_output_file, output_file, staged_output
from tripforge.writing import json_bytes, write_text


def apply_adjudication(
    source_dir: Annotated[Path, typer.Option(help="The original English <uid>.json files.")],
    chinese_dir: Annotated[Path, typer.Option(help="The Chinese <uid>.json files.")],
    uid_file: Annotated[Path, typer.Option(help="The uids, one a line, that the report's indices count in.")],
    report: Annotated[Path, typer.Option(help="The decisions: phase1_human_adjudication.json.")],
    output_dir: Annotated[Path, typer.Option(help="The folder to write.")] = Path("artifacts/translation_final"),
    manifest: Annotated[Path | None, typer.Option(help="Default: final_apply_manifest.json beside the report.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier folder of records.")] = False,
) -> None:
    """Copy the English records with a person's decisions applied: all of them, or none."""
    inputs = Inputs(source_dir, chinese_dir, uid_file=uid_file)
    manifest = manifest or report.with_name("final_apply_manifest.json")
    sources = [report, *inputs.paths]
    check_output_file(manifest, JOB, sources=sources)
    if visible_names(output_dir) and not overwrite:
        raise InputError(f"{output_dir} already exists. Choose a new folder, or give --overwrite.")
    with TemporaryDirectory() as scratch:
        desk = Desk(inputs, DecisionLog(Path(scratch, "decisions.jsonl")))
        _check_folders(desk)
        problems = import_decisions(desk, report)
    cases = [desk.cases[uid] for uid in inputs.uids or ()]
    changed = {index: case for index, case in enumerate(cases, 1) if case.query is not case.given.query}
    for fault in filter(None, map(_first_fault, changed.values())):
        problems.append(f"{report}: the new version of {fault.uid} is invalid. {fault.message}")
    if problems:
        raise InputError("\n".join([*problems, "Nothing was written. Correct these entries."]))
    changes = [_change(index, case) for index, case in changed.items()]
    summary = {"records": len(cases), "changed": len(changes), "unchanged": len(cases) - len(changes)}
    sections = (
        (c, {"Reason": c["reason"], "Before": c["original_translation"], "After": c["final_translation"]})
        for c in changes
    )
    with staged_output(output_dir, JOB, sources=sources) as stage:
        inputs.write((case.final_query for case in cases), stage)
        write_text(stage / "TRANSLATION_CHANGES.md", markdown("Translation changes", summary, sections))
    with output_file(manifest, JOB) as stream:
        stream.write(json_bytes({"schema_version": 1, "summary": summary, "changes": changes}))
    finish(summary, f"{len(changes)} of {len(cases)} records changed. Written to {output_dir}", as_json=False)


def _first_fault(case: UnderReview) -> Finding | None:
    """An error that the new version brings in, or that its text still has."""
    of_text = [error for error in errors_in(case.findings) if (error.ref, error.origin) == (TEXT, "translation")]
    return next(iter(case.new_errors or of_text), None)


def _check_folders(desk: Desk) -> None:
    inputs, listed = desk.inputs, set(desk.inputs.uids or ())
    for uid, case in desk.cases.items():
        if uid not in listed:
            raise InputError(f"{inputs.queries} holds {uid}, which {inputs.uid_file} does not list. Add or remove it.")
        if not case.given.source:
            raise InputError(f"{inputs.source} has no record {uid}. Check --chinese-dir.")


def _change(index: int, case: UnderReview) -> ReportRow:
    versions = {"original": case.given.query, "final": case.final_query}
    return {
        "index_1based": index,
        "uid": case.query.uid,
        "issue_kind": ",".join(case.history[-1].codes),
        "reason": case.history[-1].note,
        **{f"{name}_translation": query.text for name, query in versions.items()},
        **{f"{name}_sha256": hashlib.sha256(record_bytes(query)).hexdigest() for name, query in versions.items()},
    }

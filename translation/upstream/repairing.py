"""`repair_phase1_translations.py` and `repair_translated_dsl.py`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal

import typer

from audit.queries import Audited
from translation.provenance import PROVENANCE_FILE, Provenance
from translation.repair.by_model import continued_by_model
from translation.repair.edits import changes_between, edited
from translation.repair.output import record_bytes
from translation.repair.repairer import Repair, Repairer
from translation.repair.rules import mend_quotes, rebuild_programs
from translation.upstream.auditing import AuditedPair, run_audit
from translation.upstream.setup import (
    JOB,
    REPAIR_FILES,
    REPAIR_REPORT,
    ConfigOption,
    NoReuseLlmOption,
    RepairedDirOption,
    ReportDirOption,
    ReportRow,
    Setup,
    SourceDirOption,
    TranslatedDirOption,
    UidFileOption,
    report_folder,
    require_folders,
    uid_lines,
)
from tripforge.console import finish
from tripforge.dataset.layout import UidFolder
from tripforge.dataset.shards import StoredFile
from tripforge.errors import InputError
from tripforge.hashing import file_sha256
from tripforge.llm import Model
from tripforge.outputs import Earlier, check_output_file, output_file, output_folder
from tripforge.queries import Query, iter_queries, read_query_file
from tripforge.writing import json_bytes, refuse_overlap, write_bytes

_Results = list[tuple[AuditedPair, Repair | None]]
_DID_NOT_PARSE = "The program did not parse."


def repair_translations(
    config: ConfigOption = None,
    source_dir: SourceDirOption = None,
    translated_dir: TranslatedDirOption = None,
    uid_file: UidFileOption = None,
    output_dir: ReportDirOption = None,
    repaired_dir: RepairedDirOption = None,
    no_reuse_llm: NoReuseLlmOption = False,
    no_reuse_repairs: Annotated[bool, typer.Option("--no-reuse-repairs", help="Ask for repairs afresh.")] = False,
) -> None:
    """Audit, then copy every record to the repaired folder, mended by rule and then by a model if one is named."""
    setup = Setup.with_paths(config, source_dir, translated_dir, uid_file, output_dir, repaired_dir)
    repairer = Repairer()
    if not setup.switch("repair.enabled", True):
        raise InputError(f"audit.repair.enabled is false in {setup.config.file}. Set it to true.")
    target, output = setup.path("repaired_dir"), setup.path("output_dir")
    refuse_overlap(target, setup.path("source_dir"), setup.path("translated_dir"))
    with setup.model("audit", wanted=setup.wants_model, reuse=not no_reuse_llm) as auditor:
        records = run_audit(setup, repairer, auditor)
    with setup.model("repair", wanted=setup.wants_model, reuse=not no_reuse_repairs) as model:
        results = _repair_into(target, setup, records, partial(_repairs, setup, records, repairer, model))
    entries = [_entry(*result) for result in results]
    repaired, failed = ([entry for entry in entries if entry["status"] == status] for status in ("repaired", "failed"))
    summary = {"selected": len(entries), "repaired": len(repaired), "failed": len(failed)}
    with report_folder(output, REPAIR_FILES) as folder:
        folder.write_json(REPAIR_REPORT, {"schema_version": 1, "summary": summary, "records": entries})
        folder.write_text("repaired_translation_uids.txt", uid_lines(repaired))
        folder.write_text("repair_failed_uids.txt", uid_lines(failed))
    text = "{repaired} of {selected} selected records repaired, {failed} failed.".format_map(summary)
    finish(
        summary, f"{text}\nRecords: {target}\nReport: {output / REPAIR_REPORT}", as_json=False, ok=not summary["failed"]
    )


def _repair_into(
    target: Path, setup: Setup, records: Sequence[AuditedPair], repair: Callable[[], _Results]
) -> _Results:
    """Copy every record to `target`, mended as far as it can be. The folder is claimed before any model is asked."""
    translated = setup.records["translated_dir"]
    names = {checked.uid: f"{checked.uid}.json" for checked in records if translated.file(checked.uid).is_file()}
    provenance = Provenance.of(translated.path, (checked.query for checked in records if checked.query))

    def earlier(folder: Path) -> Earlier | None:
        """Upstream and version 0.1.0 left nothing in the folder but records, and their report beside the audit's."""
        return Earlier.of_whole(folder) if (setup.path("output_dir") / REPAIR_REPORT).is_file() else None

    with output_folder(target, JOB, beside_others=True, earlier=earlier) as folder:
        uids = (Path(name).stem for name in folder.names if name.endswith(".json"))
        provenance.require_continues(Provenance.of_folder(target, uids), target)
        folder.require_free(*names.values())
        results = repair()
        queries = {checked.uid: checked.query for checked in records if checked.query}
        queries |= {checked.uid: mend.applied.query for checked, mend in results if mend and mend.applied}
        folder.write(PROVENANCE_FILE, provenance.as_bytes())
        for uid, name in names.items():
            folder.write(name, record_bytes(queries[uid]) if uid in queries else translated.file(uid).read_bytes())
    return results


def _repairs(setup: Setup, records: Sequence[AuditedPair], repairer: Repairer, model: Model | None) -> _Results:
    statuses = setup.config.get("audit.repair.statuses", list[Literal["invalid", "review"]], ["invalid"])
    attempts = setup.config.get("audit.repair.max_attempts", int, 2)
    verify = setup.switch("repair.verify_with_llm", True)
    selected = [checked for checked in records if checked.status in statuses]
    if model and setup.switch("repair.require_llm_invalid", False):
        selected = [checked for checked in selected if checked.opinion and checked.opinion.verdict == "invalid"]

    def by_rule(checked: AuditedPair) -> tuple[AuditedPair, Repair | None]:
        if not (checked.query and checked.source):
            return checked, None
        findings = checked.by_rule + checked.by_model
        warnings = {finding.code for finding in findings} if checked.status == "review" else ()
        repair = repairer.repair(Audited(checked.query, checked.source, findings), warnings)
        return checked, repair

    return list(continued_by_model(map(by_rule, selected), repairer, model, attempts, verify))


def _entry(checked: AuditedPair, repair: Repair | None) -> ReportRow:
    done = repair if repair and repair.settled else None
    attempts: list[object] = list(repair.changes) if repair else []
    return {
        "index_1based": checked.index,
        "uid": checked.uid,
        "status": "repaired" if done else "failed",
        "trigger_status": checked.status,
        "trigger_issues": checked.issues(),
        "original_translation": checked.query and checked.query.text,
        "repaired_translation": done and done.query.text,
        "attempts": attempts + ([{"reason": repair.model_failure}] if repair and repair.model_failure else []),
    }


class _ProgramRepairer(Repairer):
    rules = (mend_quotes, rebuild_programs)


def repair_programs(
    source_dir: Annotated[Path, typer.Option(help="The Chinese <uid>.json files.")],
    target_dir: Annotated[
        list[Path], typer.Option(help="English <uid>.json files, changed in place. May be repeated.")
    ],
    report: Annotated[Path, typer.Option(help="Gets each change's before and after.")] = Path(
        "artifacts/dsl_repair_report.json"
    ),
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Write the report and change no record.")] = False,
) -> None:
    """Mend, in place, every program that does not parse. Exits 1 if one cannot be mended.

    Each file is first copied to a folder beside the report, from which nothing is ever removed.
    """
    sources, originals = [source_dir, *target_dir], report.with_name(f"{report.stem}_originals")
    check_output_file(report, JOB, sources=sources)
    refuse_overlap(originals, *sources)
    require_folders(*sources)
    repairer, entries, source_records = _ProgramRepairer(), [], UidFolder(source_dir)
    mended: dict[Path, Query] = {}
    for query in chain.from_iterable(map(iter_queries, target_dir)):
        if query.file is None or not _broken(repairer, query):
            continue
        source_file = source_records.file(query.uid)
        new = _parsing(repairer, query, read_query_file(source_file) if source_file.is_file() else None)
        entry: ReportRow = {"uid": query.uid, "file": str(query.file), "status": "failed", "changes": []}
        if not _broken(repairer, new):
            entry |= {"status": "repaired", "changes": changes_between(query, new, _DID_NOT_PARSE, "rule")}
            mended[_own_file(query.file)] = new
        entries.append(entry)
    failed = sum(entry["status"] == "failed" for entry in entries)
    summary = {"dry_run": dry_run, "repaired": len(mended), "failed": failed}
    with output_file(report, JOB) as stream:
        stream.write(json_bytes({"schema_version": 1, "summary": summary, "records": entries}))
    lines = [f"{len(mended)} records {'can be' if dry_run else 'were'} mended, {failed} cannot be. See {report}"]
    if mended and not dry_run:
        for file, query in mended.items():
            _replace_keeping_original(file, record_bytes(query), originals)
        lines.append(f"The files as they were: {originals}")
    finish(summary, "\n".join(lines), as_json=False, ok=not failed)


def _replace_keeping_original(file: Path, content: bytes, originals: Path) -> None:
    """The copy is named by its content, so that no later run and no other folder's record replaces it."""
    write_bytes(originals / f"{file.stem}.{file_sha256(file)[:12]}.json", file.read_bytes())
    write_bytes(file, content)


def _own_file(file: StoredFile) -> Path:
    if not isinstance(file, Path):
        raise InputError(f"{file} needs mending, and a shard is not changed in place. Use `tripforge repair`.")
    return file


def _broken(repairer: Repairer, query: Query) -> set[int | None]:
    """The indexes of the programs that do not parse."""
    return {finding.ref.program for finding in repairer.audit(replace(query, text="")) if finding.code == "dsl_syntax"}


def _parsing(repairer: Repairer, query: Query, source: Query | None) -> Query:
    """The query with its broken programs mended, and nothing else changed."""
    broken = _broken(repairer, query)
    programs = repairer.propose(Audited(query, source, repairer.audit(query, source)), ["dsl_syntax"]).query.programs
    if len(programs) == len(query.programs):
        pairs = enumerate(zip(query.programs, programs, strict=True))
        programs = tuple(new if index in broken else old for index, (old, new) in pairs)
    return edited(query, programs=programs)

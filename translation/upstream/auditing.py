"""`audit_phase1_translations.py`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal

import typer

from audit.findings import TEXT, Code, Finding, errors_in
from audit.model import Opinion, ask_opinion
from audit.model.stage import opinion_findings
from translation.repair.repairer import Repairer
from translation.upstream.setup import (
    AUDIT_FILES,
    AUDIT_REPORT,
    ConfigOption,
    NoReuseLlmOption,
    RepairedDirOption,
    ReportDirOption,
    ReportRow,
    Setup,
    SourceDirOption,
    TranslatedDirOption,
    UidFileOption,
    markdown,
    report_folder,
    require_folders,
    uid_lines,
)
from tripforge.console import finish, progress
from tripforge.errors import InputError
from tripforge.llm import Model, ModelError
from tripforge.outputs import OutputFolder
from tripforge.queries import Query, read_uids
from tripforge.reading import read_json

MISSING_FILE = Code("missing_record_file", "error", "A listed uid has no file in one of the two folders.")
INVALID_JSON = Code("invalid_json", "error", "A record's file cannot be read as a query.")
SOURCE_UID = Code("source_uid_mismatch", "error", "A Chinese record's uid is not its file's name.")
TRANSLATED_UID = Code("translated_uid_mismatch", "error", "An English record's uid is not its file's name.")
LLM_ERROR = Code("llm_audit_error", "warning", "The model gave no answer, so the record is left for review.")
_THEIR_CODES = {"empty_text": "empty_translation", "leftover_chinese": "untranslated_cjk"}

Status = Literal["invalid", "review", "passed"]


def _status(findings: Sequence[Finding]) -> Status:
    return "invalid" if errors_in(findings) else "review" if findings else "passed"


@dataclass
class AuditedPair:
    index: int  # from 1
    uid: str
    source: Query | None = None
    query: Query | None = None
    by_rule: list[Finding] = field(default_factory=list)
    by_model: list[Finding] = field(default_factory=list)
    opinion: Opinion | None = None

    @property
    def status(self) -> Status:
        return _status(self.by_rule + self.by_model)

    @property
    def disagrees(self) -> bool:
        return bool(self.opinion) and {_status(self.by_rule), _status(self.by_model)} == {"invalid", "passed"}

    def issues(self) -> list[ReportRow]:
        found = [(f.severity, _THEIR_CODES.get(f.code, f.code), f.message) for f in self.by_rule + self.by_model]
        if self.opinion and self.opinion.verdict != "pass":
            severity: Literal["error", "warning"] = "error" if self.opinion.verdict == "invalid" else "warning"
            found.append((severity, f"llm_translation_{self.opinion.verdict}", self.opinion.explanation))
        if self.disagrees:
            found.append(("warning", "rule_llm_disagreement", "Only one of the rules and the model finds a fault."))
        return [dict(zip(("severity", "code", "message"), issue, strict=True)) for issue in found]

    def entry(self) -> ReportRow:
        opinion = self.opinion
        return {
            "index_1based": self.index,
            "index_0based": self.index - 1,
            "uid": self.uid,
            "status": self.status,
            "rule_status": _status(self.by_rule),
            "issues": self.issues(),
            "llm_audit": opinion
            and {
                "verdict": opinion.verdict,
                "issue_codes": [evidence.kind for evidence in opinion.evidence],
                "missing_or_changed_information": [f"{e.quote}: {e.explanation}" for e in opinion.evidence],
                "explanation": opinion.explanation,
                "confidence": opinion.confidence,
            },
            "source_nature_language": self.source and self.source.text,
            "translated_nature_language": self.query and self.query.text,
        }


def read_pair(setup: Setup, index: int, uid: str) -> AuditedPair:
    checked = AuditedPair(index, uid)

    def read(folder: str, mismatch: Code) -> Query | None:
        file = setup.records[folder].file(uid)
        try:
            query = setup.privacy_markers[folder](Query.from_record(read_json(file), file, file))
        except InputError as error:
            checked.by_rule.append((INVALID_JSON if file.is_file() else MISSING_FILE).at(uid, "record", str(error)))
            return None
        if query.uid != uid:
            checked.by_rule.append(mismatch.at(uid, "uid", f"{file} holds the uid {query.uid!r}."))
        return query if query.uid == uid else None

    checked.source, checked.query = read("source_dir", SOURCE_UID), read("translated_dir", TRANSLATED_UID)
    return checked


def _about_translation(finding: Finding) -> bool:
    return finding.severity == "error" or (
        finding.severity == "warning" and finding.origin == "translation" and finding.code != "missing_basic_checks"
    )


def run_audit(setup: Setup, repairer: Repairer, model: Model | None) -> list[AuditedPair]:
    """Audit each listed record and write the audit's files."""
    folders, output = [setup.path("source_dir"), setup.path("translated_dir")], setup.path("output_dir")
    require_folders(*folders)
    uid_file = setup.optional_path("uid_file")
    if not (uids := read_uids(uid_file) if uid_file else [file.stem for file in setup.records["source_dir"].files()]):
        raise InputError(f"{uid_file or folders[0]} names no record.")
    every_record = setup.config.get("audit.scope", Literal["all", "rule_candidates"], "all") == "all"

    def by_rule(checked: AuditedPair) -> AuditedPair:
        if checked.query and checked.source:
            checked.by_rule = list(filter(_about_translation, repairer.audit(checked.query, checked.source)))
        return checked

    def by_model(checked: AuditedPair) -> AuditedPair:
        if model and checked.query and checked.source and (every_record or checked.by_rule):
            try:
                checked.opinion = ask_opinion(checked.query, checked.source, model)
                checked.by_model = opinion_findings(checked.uid, checked.opinion)
            except ModelError as error:
                checked.by_model = [LLM_ERROR.at(checked.uid, TEXT, str(error))]
        return checked

    with report_folder(output, AUDIT_FILES, *folders) as folder:
        stream = (by_rule(read_pair(setup, index, uid)) for index, uid in enumerate(uids, 1))
        results = model.map(by_model, stream) if model else stream
        records = list(progress(results, "Auditing", len(uids)))
        _write_reports(folder, records, model)
    return records


def _write_reports(folder: OutputFolder, records: Sequence[AuditedPair], model: Model | None) -> None:
    entries = [checked.entry() for checked in records if checked.status != "passed"]
    counts = {"records_checked": len(records), "invalid": 0, "review": 0, "passed": 0}
    counts |= Counter(str(checked.status) for checked in records)
    counts["rule_llm_disagreements"] = sum(checked.disagrees for checked in records)
    codes = Counter(issue["code"] for entry in entries for issue in entry["issues"])
    llm = {"enabled": bool(model), "model": model and model.settings.model}
    summary = counts | {"issue_counts": dict(sorted(codes.items()))}
    folder.write_json(AUDIT_REPORT, {"schema_version": 1, "summary": summary, "llm_audit": llm, "records": entries})
    folder.write_text("translation_audit.md", markdown("Translation audit", counts, ((e, _parts(e)) for e in entries)))
    for status in ("invalid", "review"):
        folder.write_text(f"{status}_translation_uids.txt", uid_lines(e for e in entries if e["status"] == status))


def _parts(entry: ReportRow) -> dict[str, object]:
    issues = "\n".join("{severity} {code}: {message}".format_map(issue) for issue in entry["issues"])
    texts = {"Chinese": entry["source_nature_language"], "English": entry["translated_nature_language"]}
    return {f"Issues ({entry['status']})": issues, **texts}


def audit_translations(
    config: ConfigOption = None,
    source_dir: SourceDirOption = None,
    translated_dir: TranslatedDirOption = None,
    uid_file: UidFileOption = None,
    output_dir: ReportDirOption = None,
    repaired_dir: RepairedDirOption = None,
    rules_only: Annotated[bool, typer.Option("--rules-only", help="Call no model; no config is then needed.")] = False,
    no_reuse_llm: NoReuseLlmOption = False,
    fail_on_invalid: Annotated[bool, typer.Option("--fail-on-invalid", help="Exit 1 if a record is invalid.")] = False,
) -> None:
    """Audit English queries against their Chinese originals, by rule and by model."""
    setup = Setup.with_paths(config, source_dir, translated_dir, uid_file, output_dir, repaired_dir)
    wanted = setup.wants_model and not rules_only
    with setup.model("audit", wanted=wanted, reuse=not no_reuse_llm) as model:
        if wanted and not model:
            raise InputError(f"No model is named. Name one in {setup.config.file}, or give --rules-only.")
        statuses = Counter(checked.status for checked in run_audit(setup, Repairer(), model))
    text = f"{statuses['invalid']} invalid, {statuses['review']} for review, {statuses['passed']} passed."
    failed = statuses["invalid"] and (fail_on_invalid or setup.switch("fail_on_invalid", False))
    finish({}, f"{text}\nReport: {setup.path('output_dir') / AUDIT_REPORT}", as_json=False, ok=not failed)

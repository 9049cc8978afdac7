"""The main job: generate, translate, audit, report and release a split."""

from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from audit.dataset import DatasetAudit, audit_dataset, write_report
from audit.reporting import AuditReport
from sandbox_export.dataset import dataset_folders, private_splits_of
from sandbox_export.queries import QueryReleaseOptions, release_queries, require_secret_seed
from synthetic_query_generation.journal import JOURNAL_FILE
from synthetic_query_generation.manifest import Manifest, fell_short, summary_text
from synthetic_query_generation.registry import DEFAULT_REGISTRY
from synthetic_query_generation.split import generate_split
from tripforge.cities import LANGS, Lang
from tripforge.errors import InputError
from tripforge.reading import read_json, typed
from tripforge.sandbox import Sandbox, locate_databases, open_sandbox
from tripforge.writing import claimed_folder, refuse_overlap, write_json
from tripforge_cli.build_config import BuildConfig

if TYPE_CHECKING:
    from translation.sandbox import EnglishSandbox

__all__ = ["BuildConfig", "BuildResult", "build_split"]

_PRIVATE_FILE = "private_splits.json"  # outlasts a killed run, which leaves no manifest


@dataclass
class BuildResult:
    output_dir: Path
    manifest: Manifest  # of the language that was generated
    audits: dict[str, AuditReport] = field(default_factory=dict)  # by language; `translation` too if that failed
    derived_sandbox: Path | None = None  # set if no English sandbox was given and one had to be made
    report: Path | None = None
    release: Path | None = None  # set only if all the records were made and every audit was clean
    earlier_release: Path | None = None  # where an earlier run's release went when this run fell short

    @property
    def ok(self) -> bool:
        return self.release is not None or bool(self.manifest["shard"])

    def summary(self) -> dict[str, object]:
        shown = ("num_records_requested", "num_records_generated", "splits", "difficulty", "shard", "rejections")
        paths = ("output_dir", "derived_sandbox", "report", "release", "earlier_release")
        return {
            "status": "passed" if self.ok else "failed",
            **{name: self.manifest[name] for name in (*shown, "skipped_reasons", "missed_quotas", "private_splits")},
            "audits": {name: audit.summary() for name, audit in self.audits.items()},
            **{name: (path := getattr(self, name)) and str(path) for name in paths},
        }

    def text(self) -> str:
        lines = [summary_text(self.manifest), *(f"{name}: {audit.text()}" for name, audit in self.audits.items())]
        if self.derived_sandbox:
            lines.append(
                f"No English sandbox was given, so one was derived by rule: {self.derived_sandbox}. "
                "Its names are not the official ones, so the release ships it."
            )
        if private := self.manifest["private_splits"]:
            lines.append(f"Private splits: {', '.join(private)}")
        if self.report:
            lines.append(f"Report: {self.report}")
        if self.manifest["shard"]:
            lines.append(f"When all shards are done, repeat the command with --merge {self.output_dir} for each one.")
        else:
            lines.append(f"Release: {self.release or 'not written'}")
        if self.earlier_release:
            lines.append(f"The earlier release no longer stands for this folder. It is now {self.earlier_release}.")
        return "\n".join(lines)


def build_split(config: BuildConfig) -> BuildResult:
    """Write `zh/`, `en/`, `report.html` and, if all is clean, `release/` under `config.output_dir`."""
    out = config.output_dir
    databases = locate_databases(config.sandbox)
    for database in databases.values():
        refuse_overlap(out, database)
    if config.bundle_dir:
        refuse_overlap(config.bundle_dir, *(out / name for name in (*LANGS, "sandbox", "release")), *databases.values())
    made_here = any((out / lang / JOURNAL_FILE).exists() for lang in LANGS)
    if private := _private_splits(config, resuming=made_here):
        require_secret_seed(config.seed)
    if not made_here and (taken := [name for name in ("report.html", "release") if (out / name).exists()]):
        raise InputError(f"{out} holds a {taken[0]} that `build` did not make. Choose another folder.")
    if config.lang == "zh" and (out / "en").exists():
        raise InputError(f"{out} holds English records too, which --lang zh would leave behind. Use --lang both.")
    # English records are translations, unless there is nothing to translate from.
    source_lang: Lang = "zh" if "zh" in databases else "en"
    if source_lang == "en" and config.lang != "en":
        raise InputError(f"{databases['en']} is English only. Use --lang en, or a --sandbox that has database/ too.")
    source = open_sandbox(config.sandbox, source_lang)

    with claimed_folder(out):
        english = _english_sandbox(config) if config.lang != source_lang else None
        if not made_here:  # a resumed run may yet be refused, and must then change nothing
            _note_private(out, private)
        manifest = generate_split(config, source, out / source_lang, avoid=english.avoid if english else None)
        _note_private(out, private)
        manifest["private_splits"] = private
        write_json(out / source_lang / "manifest.json", manifest)
        result = BuildResult(out, manifest, derived_sandbox=out / "sandbox" if english and english.derived else None)
        (out / "report.html").unlink(missing_ok=True)
        if not config.shard and not fell_short(manifest) and (not english or _translate(config, english, result)):
            _audit_and_release(config, [source, english.sandbox] if english else [source], result)
        if not result.release and (out / "release").exists():
            names = (out / f"earlier-release-{number}" for number in count(1))
            result.earlier_release = (out / "release").rename(next(name for name in names if not name.exists()))
    return result


def _private_splits(config: BuildConfig, *, resuming: bool) -> list[str]:
    """Those that this run names, an earlier run in the folder named, or a merged shard has."""
    note = config.output_dir / _PRIVATE_FILE
    earlier = typed(read_json(note), list[str], note) if resuming and note.is_file() else []
    datasets = [folder for root in (config.output_dir, *config.merge) for folder in dataset_folders(root)]
    return sorted(private_splits_of(datasets).union(config.private_splits, earlier))


def _note_private(out: Path, splits: list[str]) -> None:
    if splits:
        write_json(out / _PRIVATE_FILE, splits)
    else:
        (out / _PRIVATE_FILE).unlink(missing_ok=True)


def _translate(config: BuildConfig, english: "EnglishSandbox", result: BuildResult) -> bool:
    from translation.dataset import translate_dataset

    out, kinds = config.output_dir, DEFAULT_REGISTRY.with_plugins(config.plugin).kinds
    translated = translate_dataset(
        out / "zh", out / "en", english.glossary, english.sandbox, workers=config.workers, rejudge=False, kinds=kinds
    )
    if not (report := AuditReport("Translation", config.num_records, translated.findings)).passed:
        result.audits["translation"] = report
    return report.passed


def _english_sandbox(config: BuildConfig) -> "EnglishSandbox":
    from translation.sandbox import english_sandbox

    return english_sandbox(config.sandbox, config.output_dir / "sandbox", config.glossary)


def _audit_and_release(config: BuildConfig, sandboxes: list[Sandbox], result: BuildResult) -> None:
    out = config.output_dir
    audits: list[DatasetAudit] = []
    for sandbox in sandboxes:
        audit = audit_dataset(
            out / sandbox.lang, sandbox, expected_records=config.num_records, workers=config.workers, for_report=True
        )
        audits.append(audit)
        result.audits[sandbox.lang] = audit.summary
    result.report = out / "report.html"
    write_report(result.report, audits)
    if all(audit.passed for audit in audits):
        options = QueryReleaseOptions(ship_sandbox=result.derived_sandbox, bundle_dir=config.bundle_dir, replace=True)
        released = [out / sandbox.lang for sandbox in sandboxes if config.lang in (sandbox.lang, "both")]
        release_queries(released, out / "release", options)
        result.release = out / "release"

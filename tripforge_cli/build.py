"""The main job: generate, translate, audit, report and release a split."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from audit.dataset import DatasetAudit, audit_dataset, write_report
from audit.reporting import AuditReport
from sandbox_export.queries import QueryReleaseOptions, release_queries, require_secret_seed
from synthetic_query_generation.manifest import Manifest, fell_short, summary_text
from synthetic_query_generation.registry import DEFAULT_REGISTRY
from synthetic_query_generation.split import generate_split
from tripforge.cities import Lang
from tripforge.errors import InputError
from tripforge.sandbox import Sandbox, locate_databases, open_sandbox
from tripforge.writing import claimed_folder, refuse_overlap
from tripforge_cli.build_config import BuildConfig

if TYPE_CHECKING:
    from translation.sandbox import EnglishSandbox

__all__ = ["BuildConfig", "BuildResult", "build_split"]


@dataclass
class BuildResult:
    output_dir: Path
    manifest: Manifest  # of the language that was generated
    audits: dict[str, AuditReport] = field(default_factory=dict)  # by language; `translation` too if that failed
    derived_sandbox: Path | None = None  # set if no English sandbox was given and one had to be made
    report: Path | None = None
    release: Path | None = None  # set only if all the records were made and every audit was clean

    @property
    def ok(self) -> bool:
        return self.release is not None or bool(self.manifest["shard"])

    def summary(self) -> dict[str, object]:
        shown = ("num_records_requested", "num_records_generated", "splits", "difficulty", "shard", "rejections")
        paths = {name: getattr(self, name) for name in ("output_dir", "derived_sandbox", "report", "release")}
        return {
            "status": "passed" if self.ok else "failed",
            **{name: self.manifest[name] for name in (*shown, "skipped_reasons")},
            "audits": {name: audit.summary() for name, audit in self.audits.items()},
            **{name: path and str(path) for name, path in paths.items()},
        }

    def text(self) -> str:
        lines = [summary_text(self.manifest), *(f"{name}: {audit.text()}" for name, audit in self.audits.items())]
        if self.derived_sandbox:
            lines.append(
                f"No English sandbox was given, so one was derived by rule: {self.derived_sandbox}. "
                "Its names are not the official ones, so the release ships it."
            )
        if self.report:
            lines.append(f"Report: {self.report}")
        if self.manifest["shard"]:
            lines.append(f"When all shards are done, repeat the command with --merge {self.output_dir} for each one.")
        else:
            lines.append(f"Release: {self.release or 'not written'}")
        return "\n".join(lines)


def build_split(config: BuildConfig) -> BuildResult:
    """Write `zh/`, `en/`, `report.html` and, if all is clean, `release/` under `config.output_dir`."""
    out = config.output_dir
    databases = locate_databases(config.sandbox)
    for database in databases.values():
        refuse_overlap(out, database)
    if config.private_splits:
        require_secret_seed(config.seed)
    if config.lang == "zh" and (out / "en").exists():
        raise InputError(f"{out} holds English records too, which --lang zh would leave behind. Use --lang both.")
    # English records are translations, unless there is nothing to translate from.
    source_lang: Lang = "en" if config.lang == "en" and "zh" not in databases else "zh"
    source = open_sandbox(config.sandbox, source_lang)

    with claimed_folder(out):
        english = _english_sandbox(config) if config.lang != source_lang else None
        manifest = generate_split(config, source, out / source_lang, avoid=english.avoid if english else None)
        result = BuildResult(out, manifest, derived_sandbox=out / "sandbox" if english and english.derived else None)
        if config.shard or fell_short(manifest):
            return result
        sandboxes: dict[Lang, Sandbox] = {source_lang: source}
        if english:
            from translation.dataset import translate_dataset

            kinds = DEFAULT_REGISTRY.with_plugins(config.plugin).kinds
            translated = translate_dataset(
                out / "zh",
                out / "en",
                english.glossary,
                english.sandbox,
                workers=config.workers,
                rejudge=False,
                kinds=kinds,
            )
            if not (report := AuditReport("Translation", config.num_records, translated.findings)).passed:
                result.audits["translation"] = report
                return result
            sandboxes["en"] = english.sandbox
        _audit_and_release(config, sandboxes, result)
    return result


def _english_sandbox(config: BuildConfig) -> "EnglishSandbox":
    from translation.sandbox import english_sandbox

    return english_sandbox(config.sandbox, config.output_dir / "sandbox", config.glossary)


def _audit_and_release(config: BuildConfig, sandboxes: dict[Lang, Sandbox], result: BuildResult) -> None:
    out = config.output_dir
    audits: list[DatasetAudit] = []
    for lang, sandbox in sandboxes.items():
        audit = audit_dataset(
            out / lang, sandbox, expected_records=config.num_records, workers=config.workers, for_report=True
        )
        audits.append(audit)
        result.audits[lang] = audit.summary
    result.report = out / "report.html"
    write_report(result.report, audits)
    if all(audit.passed for audit in audits):
        options = QueryReleaseOptions(
            private_splits=sorted(config.private_splits),
            ship_sandbox=result.derived_sandbox,
            bundle_dir=config.bundle_dir,
            replace=True,
        )
        release_queries([out / lang for lang in sandboxes if config.lang in (lang, "both")], out / "release", options)
        result.release = out / "release"

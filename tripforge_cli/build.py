"""The main job: generate, translate, audit, report and release a split."""

import gc
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from audit.dataset import DatasetAudit, audit_dataset, report_chunks
from audit.reporting import AuditReport
from catalogs.plugins import load_catalog
from sandbox_export.queries import QueryReleaseOptions, release_queries, require_secret_seed
from synthetic_query_generation.manifest import fell_short, summary_text
from synthetic_query_generation.run import GENERATOR_REVISION, private_splits
from synthetic_query_generation.slots import earlier_dataset
from synthetic_query_generation.split import generate_split
from tripforge.cities import LANGS, Lang
from tripforge.dataset import Manifest
from tripforge.errors import InputError
from tripforge.outputs import Earlier, OutputFolder, output_folder
from tripforge.planner.atlas import shared_atlas
from tripforge.sandbox import Sandbox, locate_databases, open_sandbox
from tripforge.settings import taking_settings
from tripforge.workers import require_shared
from tripforge.writing import refuse_overlap
from tripforge_cli.build_config import BuildConfig

if TYPE_CHECKING:
    from translation.sandbox import EnglishSandbox

__all__ = ["BuildConfig", "BuildResult", "build", "build_split"]

_REPORT, _RELEASE, _SANDBOX = "report.html", "release", "sandbox"


@dataclass
class BuildResult:
    output_dir: Path
    manifest: Manifest  # of the language that was generated
    audits: dict[str, AuditReport] = field(default_factory=dict)  # by language; `translation` too if that failed
    reworded: dict[str, int] = field(default_factory=dict)  # by language: the texts that a model reworded
    derived_sandbox: Path | None = None  # set if no English sandbox was given and one had to be made
    report: Path | None = None
    release: Path | None = None  # set only if all the records were made and every audit was clean
    earlier_release: Path | None = None  # where an earlier run's release went when this run fell short

    @property
    def ok(self) -> bool:
        return self.release is not None or bool(self.manifest.shard)

    def summary(self) -> dict[str, object]:
        shown = ("num_records_requested", "num_records_generated", "splits", "difficulty", "shard", "rejections")
        paths = ("output_dir", "derived_sandbox", "report", "release", "earlier_release")
        return {
            "status": "passed" if self.ok else "failed",
            **{name: self.manifest[name] for name in (*shown, "skipped_reasons", "missed_quotas", "private_splits")},
            "reworded": self.reworded,
            "audits": {name: audit.summary() for name, audit in self.audits.items()},
            **{name: (path := getattr(self, name)) and str(path) for name in paths},
        }

    def text(self) -> str:
        lines = [summary_text(self.manifest), *(f"{name}: {audit.text()}" for name, audit in self.audits.items())]
        lines += [f"Reworded in {lang}: {texts:,}. The rest keep their text." for lang, texts in self.reworded.items()]
        if self.derived_sandbox:
            lines.append(
                f"No English sandbox was given, so one was derived by rule: {self.derived_sandbox}. "
                "Its names are not the official ones, so the release ships it."
            )
        if private := self.manifest.private_splits:
            lines.append(f"Private splits: {', '.join(private)}")
        if self.report:
            lines.append(f"Report: {self.report}")
        if self.manifest.shard:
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
    if config.bundle_dir:
        refuse_overlap(config.bundle_dir, *(out / name for name in (*LANGS, _SANDBOX, _RELEASE)), *databases.values())
    source = open_sandbox(config.sandbox, _source_language(config, databases))
    if private_splits(config, config.composed_dir / source.lang, source.lang):
        require_secret_seed(config.seed)
    inputs = {"generator_revision": GENERATOR_REVISION, "reworded": bool(config.reword)}
    with output_folder(
        out, "build", inputs, sources=databases.values(), beside_others=True, earlier=_earlier
    ) as folder:
        folder.require_free(_REPORT)
        if not folder.resumed and (out / _RELEASE).exists():
            raise InputError(f"{out} holds a {_RELEASE} that `build` did not make. Choose another folder.")
        if config.scheduler:
            require_shared(config.scheduler, out, *databases.values())
        return _build(config, source, folder)


build = taking_settings(BuildConfig, build_split)


def _source_language(config: BuildConfig, databases: Mapping[Lang, Path]) -> Lang:
    """English records are translations, unless there is nothing to translate from."""
    out = config.output_dir
    if config.lang == "zh" and (out / "en").exists():
        raise InputError(f"{out} holds English records too, which --lang zh would leave behind. Use --lang both.")
    if "zh" not in databases and config.lang != "en":
        raise InputError(f"{databases['en']} is English only. Use --lang en, or a --sandbox that has database/ too.")
    return "zh" if "zh" in databases else "en"


def _earlier(out: Path) -> Earlier | None:
    """A build that has no ledger was made by an earlier generator, whose records this one cannot add to."""
    for lang in LANGS:
        if (dataset := earlier_dataset(out / lang)) and dataset.inputs:
            return Earlier({}, {"generator_revision": dataset.inputs.get("generator_revision"), "reworded": False})
    return None


def _build(config: BuildConfig, source: Sandbox, folder: OutputFolder) -> BuildResult:
    out = folder.path
    english = _english_sandbox(config) if config.lang != source.lang else None
    manifest = generate_split(
        config, source, config.composed_dir / source.lang, avoid=english.avoid if english else None
    )
    result = BuildResult(out, manifest, derived_sandbox=out / _SANDBOX if english and english.derived else None)
    folder.remove(_REPORT)
    sandboxes = [source, english.sandbox] if english else [source]
    is_ready = not config.shard and not fell_short(manifest)
    if is_ready and english:
        is_ready = _translate(config, english, result)
    if is_ready and config.reword:
        is_ready = _reword(config, sandboxes, result)
    del english  # with the glossary, which is large
    if is_ready:
        is_ready = _audit(config, sandboxes, folder, result)
    if is_ready:
        _release(config, [sandbox.lang for sandbox in sandboxes], result)
    if not result.release and (out / _RELEASE).exists():
        names = (out / f"earlier-release-{number}" for number in count(1))
        result.earlier_release = (out / _RELEASE).rename(next(name for name in names if not name.exists()))
    return result


def _translate(config: BuildConfig, english: "EnglishSandbox", result: BuildResult) -> bool:
    from translation.dataset import translate_dataset

    out, catalog = config.composed_dir, load_catalog(config.plugin)
    translated = translate_dataset(
        out / "zh",
        out / "en",
        english.glossary,
        english.sandbox,
        workers=config.workers,
        scheduler=config.scheduler,
        rejudge=False,
        catalog=catalog,
    )
    if not (report := AuditReport("Translation", config.num_records, translated.findings)).passed:
        result.audits["translation"] = report
    return report.passed


def _reword(config: BuildConfig, sandboxes: list[Sandbox], result: BuildResult) -> bool:
    from translation.polish import polish_queries

    for sandbox in sandboxes:
        run = polish_queries(
            config.composed_dir / sandbox.lang,
            config.output_dir / sandbox.lang,
            config.reword,
            sandbox=sandbox.root,
            plugin=config.plugin,
            verified_only=True,
            base_url=config.base_url,
            api_config=config.api_config,
        )
        result.reworded[sandbox.lang] = run.polished
        if not run.ok:
            result.audits["rewording"] = AuditReport("Rewording", run.records, run.findings)
            return False
    return True


def _english_sandbox(config: BuildConfig) -> "EnglishSandbox":
    from translation.sandbox import english_sandbox

    return english_sandbox(config.sandbox, config.output_dir / _SANDBOX, config.glossary)


def _audit(config: BuildConfig, sandboxes: list[Sandbox], folder: OutputFolder, result: BuildResult) -> bool:
    """Audit each language, and write the report on them all."""
    audits: list[DatasetAudit] = []
    for sandbox in sandboxes:
        gc.collect()  # the tools of the stage before hold themselves in cycles, and the collector seldom runs
        audit = audit_dataset(
            config.output_dir / sandbox.lang,
            sandbox,
            expected_records=config.num_records,
            workers=config.workers,
            scheduler=config.scheduler,
            for_report=True,
            plugin=config.plugin,
        )
        audits.append(audit)
        result.audits[sandbox.lang] = audit.overview
        shared_atlas.cache_clear()  # nothing more is planned in this language
    result.report = config.output_dir / _REPORT
    with folder.open(_REPORT) as stream:
        stream.writelines(report_chunks(audits))
    return all(audit.passed for audit in audits)


def _release(config: BuildConfig, langs: list[Lang], result: BuildResult) -> None:
    out = config.output_dir
    options = QueryReleaseOptions(
        ship_sandbox=result.derived_sandbox,
        bundle_dir=config.bundle_dir,
        creator=config.creator,
        url=config.url,
        date_published=config.date_published,
        plugin=config.plugin,
        replace=True,
    )
    release_queries([out / lang for lang in langs if config.lang in (lang, "both")], out / _RELEASE, options)
    result.release = out / _RELEASE

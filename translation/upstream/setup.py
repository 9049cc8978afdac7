"""The config file and path flags that the scripts share, and the forms of their reports."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import typer

from tripforge.console import printable
from tripforge.dataset.layout import UidFolder
from tripforge.errors import InputError
from tripforge.llm import ApiConfig, Model, open_model
from tripforge.llm.config import Role
from tripforge.outputs import Earlier, OutputFolder, output_folder
from tripforge.queries import Query, privacy_marker
from tripforge.reading import read_json

ReportRow = dict[str, Any]  # one record of a report
ConfigOption = Annotated[Path | None, typer.Option(help="Default: translation_api_config.json, if it is here.")]
SourceDirOption = Annotated[Path | None, typer.Option(help="The Chinese <uid>.json files.")]
TranslatedDirOption = Annotated[Path | None, typer.Option(help="The English <uid>.json files.")]
UidFileOption = Annotated[Path | None, typer.Option(help="The uids, one a line. Default: every Chinese record.")]
ReportDirOption = Annotated[Path | None, typer.Option(help="Where the reports go.")]
RepairedDirOption = Annotated[Path | None, typer.Option(help="Where the repair script copies the records.")]
NoReuseLlmOption = Annotated[bool, typer.Option("--no-reuse-llm", help="Ask the model's opinions afresh.")]

JOB = "the phase 1 scripts"
AUDIT_REPORT, REPAIR_REPORT = "translation_audit.json", "translation_repairs.json"
AUDIT_FILES = (AUDIT_REPORT, "translation_audit.md", "invalid_translation_uids.txt", "review_translation_uids.txt")
REPAIR_FILES = (REPAIR_REPORT, "repaired_translation_uids.txt", "repair_failed_uids.txt")
REAUDIT_FILES = (
    *("phase1_thinking_reaudit.json", "phase1_thinking_reaudit.csv", "phase1_thinking_reaudit.md"),
    *("minimal_change_recommended_uids.txt", "keep_original_uids.txt", "manual_review_uids.txt"),
)
REVIEW_FILES = (
    *("phase1_llm_invalid_review.json", "phase1_llm_invalid_review.csv"),
    *("phase1_llm_invalid_uids.txt", "phase1_failed_repairs_review.md"),
)
_REPORT_GROUPS = AUDIT_FILES, REPAIR_FILES, REAUDIT_FILES, REVIEW_FILES
_CONFIG = Path("translation_api_config.json")
_DEFAULTS = {"output_dir": Path("artifacts/translation_audit"), "repaired_dir": Path("artifacts/translation_repaired")}


@dataclass(frozen=True)
class Setup:
    config: ApiConfig
    flags: Mapping[str, Path | None] = field(default_factory=dict)

    @classmethod
    def read(cls, file: Path | None) -> "Setup":
        return cls(ApiConfig.read(file or _CONFIG) if file or _CONFIG.is_file() else ApiConfig(_CONFIG, {}))

    @classmethod
    def with_paths(cls, file: Path | None, *paths: Path | None) -> "Setup":
        """The config, and the five path flags in the scripts' order."""
        names = ("source_dir", "translated_dir", "uid_file", "output_dir", "repaired_dir")
        return replace(cls.read(file), flags=dict(zip(names, paths, strict=True)))

    def optional_path(self, name: str) -> Path | None:
        return self.flags.get(name) or self.config.path(f"audit.paths.{name}") or _DEFAULTS.get(name)

    def path(self, name: str) -> Path:
        if path := self.optional_path(name):
            return path
        flag = f", or give --{name.replace('_', '-')}" if name in self.flags else ""
        raise InputError(f"Set audit.paths.{name} in {self.config.file}{flag}.")

    @cached_property
    def privacy_markers(self) -> dict[str, Callable[[Query], Query]]:
        """For each folder of records, what marks those that its dataset's manifest calls private."""
        return {name: privacy_marker(self.path(name)) for name in ("source_dir", "translated_dir")}

    @cached_property
    def records(self) -> dict[str, UidFolder]:
        return {name: UidFolder(self.path(name)) for name in ("source_dir", "translated_dir")}

    def switch(self, name: str, default: bool) -> bool:
        return self.config.get(f"audit.{name}", bool, default)

    @property
    def wants_model(self) -> bool:
        return self.switch("enabled", True) and not self.switch("rules_only", False)

    @contextmanager
    def model(self, role: Role, *, wanted: bool = True, reuse: bool = True) -> Iterator[Model | None]:
        section = "" if role == "audit" else f"{role}."
        reuse = reuse and self.switch(f"{section}reuse_existing", True)
        config = self.config if "api" in self.config.content else None
        model = open_model(config=config, role=role, cache=reuse, needed=role == "reaudit") if wanted else None
        if model is None:
            yield None
            return
        with model:
            yield model
        print(printable(model.usage.describe()), file=sys.stderr)

    def report(self, name: str, *, required: bool = True) -> list[ReportRow]:
        """The records of a report that an earlier script wrote."""
        file = self.path("output_dir") / name
        if not file.is_file() and not required:
            return []
        if not _is_report(file):
            raise InputError(f"{file} is missing, or is not of schema 1. Run audit_phase1_translations.py first.")
        return list(read_json(file)["records"])


def require_folders(*folders: Path) -> None:
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder. Name one that holds <uid>.json files.")


@contextmanager
def report_folder(path: Path, names: Sequence[str], *sources: Path | None) -> Iterator[OutputFolder]:
    """Claim a folder for the reports of these names, the first of which is the JSON one. The scripts share folders."""
    with output_folder(path, JOB, sources=sources, beside_others=True, earlier=_earlier_reports) as folder:
        folder.require_free(*names)
        yield folder


def _earlier_reports(folder: Path) -> Earlier | None:
    """Upstream and version 0.1.0 kept no checksums of their reports."""
    names = [name for group in _REPORT_GROUPS if _is_report(folder / group[0]) for name in group]
    return Earlier(dict.fromkeys(names, "")) if names else None


def _is_report(file: Path) -> bool:
    content = read_json(file) if file.is_file() else None
    return isinstance(content, dict) and content.get("schema_version") == 1 and "records" in content


def uid_lines(entries: Iterable[ReportRow]) -> str:
    return "".join(f"{entry['uid']}\n" for entry in entries)


def markdown(
    title: str, summary: Mapping[str, object], sections: Iterable[tuple[ReportRow, Mapping[str, object]]]
) -> str:
    """Each value of a record goes into a code block, where nothing in it is markup."""
    lines = [f"# {title}", "", *(f"- {name}: {value}" for name, value in summary.items())]
    for entry, parts in sections:
        lines += ["", f"## {entry['index_1based']}. `{entry['uid']}`"]
        for name, value in parts.items():
            if value:
                lines += ["", f"{name}:", "", *(f"    {line}" for line in str(value).splitlines())]
    return "\n".join(lines) + "\n"

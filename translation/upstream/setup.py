"""The config file and path flags that the scripts share, and the forms of their reports."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

import typer

from tripforge.console import printable
from tripforge.errors import InputError
from tripforge.llm import ApiConfig, Model, open_model
from tripforge.llm.config import Role
from tripforge.reading import read_json
from tripforge.writing import write_text

Entry = dict[str, Any]  # one record of a report
ConfigOption = Annotated[Path | None, typer.Option(help="Default: translation_api_config.json, if it is here.")]
SourceDirOption = Annotated[Path | None, typer.Option(help="The Chinese <uid>.json files.")]
TranslatedDirOption = Annotated[Path | None, typer.Option(help="The English <uid>.json files.")]
UidFileOption = Annotated[Path | None, typer.Option(help="The uids, one a line. Default: every Chinese record.")]
ReportDirOption = Annotated[Path | None, typer.Option(help="Where the reports go.")]
RepairedDirOption = Annotated[Path | None, typer.Option(help="Where the repair script copies the records.")]
NoReuseLlmOption = Annotated[bool, typer.Option("--no-reuse-llm", help="Ask the model's opinions afresh.")]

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
        if not (model := open_model(config=config, role=role, cache=reuse) if wanted else None):
            yield None
            return
        with model:
            yield model
        print(printable(model.usage.describe()), file=sys.stderr)

    def report(self, name: str, *, required: bool = True) -> list[Entry]:
        """The records of a report that an earlier script wrote."""
        file = self.path("output_dir") / name
        if not file.is_file() and not required:
            return []
        content = read_json(file) if file.is_file() else None
        if not isinstance(content, dict) or content.get("schema_version") != 1 or "records" not in content:
            raise InputError(f"{file} is missing, or is not of schema 1. Run audit_phase1_translations.py first.")
        return list(content["records"])


def require_folders(*folders: Path) -> None:
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder. Name one that holds <uid>.json files.")


def write_uids(file: Path, entries: Iterable[Entry]) -> None:
    write_text(file, "".join(f"{entry['uid']}\n" for entry in entries))


def write_markdown(
    file: Path, title: str, summary: Mapping[str, object], sections: Iterable[tuple[Entry, Mapping[str, object]]]
) -> None:
    """Each value of a record goes into a code block, where nothing in it is markup."""
    lines = [f"# {title}", "", *(f"- {name}: {value}" for name, value in summary.items())]
    for entry, parts in sections:
        lines += ["", f"## {entry['index_1based']}. `{entry['uid']}`"]
        for name, value in parts.items():
            lines += ["", f"{name}:", "", *(f"    {line}" for line in str(value).splitlines())] if value else []
    write_text(file, "\n".join(lines) + "\n")

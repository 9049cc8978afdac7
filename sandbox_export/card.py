"""A release's description, and the dataset card that both hubs read."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from sandbox_export.parquet import Columns
from tripforge.errors import InputError
from tripforge.version import VERSION

DEFAULT_LICENSE = "cc-by-4.0"
CHINATRAVEL_URL = "https://github.com/LAMDA-NeSy/ChinaTravel"
SANDBOX_CREDIT = (
    f"The sandbox's format and, unless it is a made-up one, its data are from [ChinaTravel]({CHINATRAVEL_URL}), by the "
    "ChinaTravel authors."
)
CHINATRAVEL_CITATION = f"""@misc{{shao2026chinatravel,
  title  = {{ChinaTravel}},
  author = {{{{The ChinaTravel authors}}}},
  year   = {{2026}},
  url    = {{{CHINATRAVEL_URL}}}
}}"""

_MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])|(?<=\w):(?=//)|(?<=www)\.")


def is_word(text: str) -> bool:
    """Whether a name or version is fit for a card, a commit message and a git tag."""
    return bool(re.fullmatch(r"[A-Za-z0-9]+([._+-][A-Za-z0-9]+)*", text))


@dataclass(frozen=True)
class About:
    """What the card, the Croissant file and the manifest all say. `summary` and `credit` are Markdown."""

    kind: str
    name: str
    version: str
    summary: str
    languages: Sequence[str]
    credit: str
    license: str = DEFAULT_LICENSE
    citation: str = CHINATRAVEL_CITATION
    url: str = CHINATRAVEL_URL

    def __post_init__(self) -> None:
        for option, value in (("--name", self.name), ("--release-version", self.version), ("--license", self.license)):
            if not is_word(value):
                raise InputError(f"{option} is {value!r}. Use letters and digits, joined by . _ + or -.")


@dataclass
class Table:
    """One split of one config."""

    config: str
    split: str
    columns: Columns
    files: list[str] = field(default_factory=list)
    rows: int = 0


def plain(value: object) -> str:
    """Any value as one line of Markdown that shows just its text."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(str(value).split()))


def markdown_table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    lines = [map(plain, header), ["---"] * len(header), *(map(plain, row) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _front_matter(about: About, tables: Sequence[Table]) -> str:
    import yaml

    configs: dict[str, dict[str, object]] = {}
    for table in tables:
        files = [{"split": other.split, "path": other.files} for other in tables if other.config == table.config]
        files = [entry | {"path": entry["path"][0]} if len(entry["path"]) == 1 else entry for entry in files]
        default = {"default": True} if table.config == tables[0].config else {}
        configs[table.config] = {"config_name": table.config, **default, "data_files": files}
    fields: dict[str, object] = {
        "pretty_name": about.name,
        "license": about.license,
        "language": list(about.languages),
        "task_categories": ["text-generation"],
        "tags": ["travel-planning", "language-agents", "benchmark"],
    }
    if tables:
        # ModelScope needs the features of each config when their columns differ.
        columns = {table.config: table.columns for table in tables}
        fields["configs"] = list(configs.values())
        fields["dataset_info"] = [{"config_name": name, "features": _features(columns[name])} for name in configs]
    return str(yaml.safe_dump(fields, sort_keys=False, allow_unicode=True))


def _features(columns: Columns) -> list[dict[str, str]]:
    dtypes = {"text": "string", "integer": "int64", "number": "float64", "flag": "bool"}
    return [
        {"name": name} | ({"list": "string"} if kind == "texts" else {"dtype": dtypes[kind]})
        for name, kind in columns.items()
    ]


def _contents(tables: Sequence[Table]) -> str:
    counts = markdown_table(["Config", "Split", "Rows"], ([t.config, t.split, f"{t.rows:,}"] for t in tables))
    return (
        f"{counts}\n\n```python\nfrom datasets import load_dataset\n\n"
        f'rows = load_dataset("FOLDER_OR_REPO_ID", "{tables[0].config}", split="{tables[0].split}")\n```'
    )


def card_text(about: About, tables: Sequence[Table], sections: Mapping[str, str]) -> str:
    """The whole `README.md`. `sections` maps each heading to its Markdown; an empty one is left out."""
    every_section = {
        "Contents / 内容": _contents(tables) if tables else "",
        **sections,
        "Checking this copy / 校验": "```sh\nsha256sum -c SHA256SUMS\ntripforge release verify .\n```",
        "Licence and credit / 许可与致谢": f"Licence: `{about.license}`. {about.credit}",
        "Citation / 引用": f"```bibtex\n{about.citation}\n```",
    }
    body = "".join(f"\n## {heading}\n\n{text.strip()}\n" for heading, text in every_section.items() if text)
    return (
        f"---\n{_front_matter(about, tables)}---\n\n# {plain(about.name)}\n\n{about.summary}\n\n"
        f"Version / 版本: `{about.version}`, made with tripforge {VERSION}.\n{body}"
    )

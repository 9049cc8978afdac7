"""The dataset card that both hubs read."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from sandbox_export.about import About
from sandbox_export.checksums import Sums
from sandbox_export.licenses import OTHER_LICENSE
from sandbox_export.parquet import Columns, ColumnType
from tripforge.hashing import digest
from tripforge.version import VERSION

_MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])|(?<=\w):(?=//)|(?<=www)\.")
_FEATURES: dict[ColumnType, dict[str, str]] = {
    "text": {"dtype": "string"},
    "integer": {"dtype": "int64"},
    "number": {"dtype": "float64"},
    "flag": {"dtype": "bool"},
    "object": {"dtype": "json"},
    "texts": {"list": "string"},
    "objects": {"list": "json"},
}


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


def _config(name: str, tables: Sequence[Table], sums: Sums, *, default: bool) -> dict[str, object]:
    # `datasets` names its cache after the folder and this block, so without a digest of the rows, it would serve
    # those of another release whose folder has the same name.
    rows = digest([sums[path] for table in tables for path in table.files])
    config: dict[str, object] = {"config_name": name, "description": f"Rows with the digest {rows}."}
    if default:
        config["default"] = True
    config["data_files"] = [
        {"split": table.split, "path": table.files[0] if len(table.files) == 1 else table.files} for table in tables
    ]
    return config


def _front_matter(about: About, tables: Sequence[Table], sums: Sums) -> str:
    import yaml

    fields: dict[str, object] = {"pretty_name": about.name, "license": about.license}
    if about.license == OTHER_LICENSE:
        fields |= {"license_name": OTHER_LICENSE, "license_link": about.license_url}
    fields |= {
        "language": list(about.languages),
        "task_categories": ["text-generation"],
        "tags": ["travel-planning", "language-agents", "benchmark"],
    }
    configs: dict[str, list[Table]] = {}
    for table in tables:
        configs.setdefault(table.config, []).append(table)
    if configs:
        fields["configs"] = [
            _config(name, splits, sums, default=name == tables[0].config) for name, splits in configs.items()
        ]
        # ModelScope needs the features of each config when their columns differ.
        fields["dataset_info"] = [
            {"config_name": name, "features": _features(splits[0].columns)} for name, splits in configs.items()
        ]
    return str(yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=120))


def _features(columns: Columns) -> list[dict[str, str]]:
    return [{"name": name} | _FEATURES[kind] for name, kind in columns.items()]


def _contents(tables: Sequence[Table]) -> str:
    counts = markdown_table(["Config", "Split", "Rows"], ([t.config, t.split, f"{t.rows:,}"] for t in tables))
    return (
        f"{counts}\n\n```python\nfrom datasets import load_dataset\n\n"
        f'rows = load_dataset("FOLDER_OR_REPO_ID", "{tables[0].config}", split="{tables[0].split}")\n```\n\n'
        f'On ModelScope: `MsDataset.load("REPO_ID", subset_name="{tables[0].config}", split="{tables[0].split}")`.'
    )


def _imprint(about: About) -> str:
    facts = {"Creator": about.imprint.creator, "Published": about.date_published, "Page": about.imprint.url}
    return "".join(f" {name}: {plain(value)}." for name, value in facts.items() if value)


def card_text(about: About, tables: Sequence[Table], sums: Sums, sections: Mapping[str, str]) -> str:
    """The whole `README.md`. `sections` maps each heading to its Markdown; an empty one is left out."""
    every_section = {
        "Contents / 内容": _contents(tables) if tables else "",
        **sections,
        "Checking this copy / 校验": "```sh\nsha256sum -c SHA256SUMS\ntripforge release verify .\n```",
        "Licence and credit / 许可与致谢": f"Licence: `{about.license}` (<{about.license_url}>). {about.credit}",
        "Citation / 引用": f"```bibtex\n{about.citation}\n```",
    }
    body = "".join(f"\n## {heading}\n\n{text.strip()}\n" for heading, text in every_section.items() if text)
    return (
        f"---\n{_front_matter(about, tables, sums)}---\n\n# {plain(about.name)}\n\n{about.summary}\n\n"
        f"Version / 版本: `{about.version}`, made with tripforge {VERSION}.{_imprint(about)}\n{body}"
    )

"""Releasing training rows: which records they may come from, and the four tables with their card."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import msgspec

from sandbox_export.about import About, Imprint
from sandbox_export.card import markdown_table, plain
from sandbox_export.dataset import AuditedDataset, open_datasets
from sandbox_export.manifest import Released
from sandbox_export.parquet import Columns, TableRow
from sandbox_export.provenance import inherited_license
from sandbox_export.query_card import CREDIT
from sandbox_export.sealing import staged_release
from sandbox_export.shipping import add_sandbox, derived_for
from tripforge.cities import HAN
from tripforge.dataset import WHOLE_SPLIT
from tripforge.dataset.exporting import private_splits_of, public_rows, require_verified_texts
from tripforge.errors import InputError
from tripforge.sandbox import locate_databases

# From a dataset and the public fields of its records to each record's rows, by config.
MakeRows = Callable[[AuditedDataset, Iterable[dict[str, Any]]], Iterable[Mapping[str, Sequence[TableRow]]]]

_EVERY_ROW: Columns = {"uid": "text", "lang": "text"}
_CONVERSATION: Columns = {**_EVERY_ROW, "messages": "objects", "tools": "objects"}
_COLUMNS: dict[str, Columns] = {
    "sft": _CONVERSATION,
    "pairs": {
        **_EVERY_ROW,
        **{"prompt": "objects", "chosen": "objects", "rejected": "objects"},
        **{"broken_index": "integer", "broken_key": "text", "broken_requirement": "text"},
    },
    "prompts": {
        **_EVERY_ROW,
        **{"prompt": "objects", "start_city": "text", "target_city": "text", "days": "integer"},
        **{"people_number": "integer", "hard_logic_py": "texts", "nature_language": "text"},
        **{"data_source": "text", "reward_model": "object"},
    },
    "parsing": _CONVERSATION,
}
_SUMMARY = (
    "Training rows for travel-planning agents, made from queries that are proved solvable.\n\n"
    "用于训练旅行规划智能体的数据，来自已证明可解的查询。"
)
_CONFIGS = """\
| Config | Each row |
| --- | --- |
| `sft` | A conversation in which the tool calls were really run. Its last message is a strictly valid plan. |
| `pairs` | That plan as `chosen`, and as `rejected` one that breaks only `broken_requirement`. |
| `prompts` | A request for reinforcement learning, with the columns that `tripforge.Reward` needs. |
| `parsing` | A request, the look-ups that it calls for, and its programs. |

Each config has one split, `train`, with a column `lang`. TRL's trainers read them as they are."""
_LENGTHS = (
    "Estimated, since a count depends on the model: one token for each digit, Chinese character or three other "
    "marks, and one for each word or eight letters. A pair counts its prompt and its chosen plan."
)
_TOKEN = re.compile(rf"\d|[{HAN}]| ?[^\W\d{HAN}]{{1,8}}| ?[^\w\s]{{1,3}}|\s+")


@dataclass(frozen=True)
class TrainingReleaseOptions(Imprint):
    name: str = "tripforge-training"
    version: str = "1.0.0"
    license: str | None = None  # default: that of the sandbox the queries were made on
    replace: bool = False


def estimated_tokens(row: TableRow) -> int:
    """About how many tokens a row takes in a model's context."""
    messages = [*row.get("messages", ()), *row.get("prompt", ()), *row.get("chosen", ())]
    objects = [*row.get("tools", ()), *(call["function"] for one in messages for call in one.get("tool_calls", ()))]
    texts = [*(message["content"] for message in messages), msgspec.json.encode(objects).decode()]
    return sum(len(_TOKEN.findall(text)) for text in texts)


def _first_split(datasets: Sequence[AuditedDataset]) -> str:
    """The split that was named first. The others are for measuring, so nothing may be trained on them."""
    manifest = datasets[0].manifest
    split: str = next(iter(manifest.settings.get("splits") or manifest.splits or [WHOLE_SPLIT]))
    if split in private_splits_of(dataset.folder for dataset in datasets):
        raise InputError(
            f"The first split of {datasets[0].folder}, {split}, is private, and training rows give its answers away. "
            "Build with a public split first in --splits."
        )
    return split


def _records(dataset: AuditedDataset, split: str) -> Iterator[dict[str, Any]]:
    require_verified_texts(dataset.folder, dataset.audit)
    return (row.fields for row in public_rows(dataset.folder, ()) if row.split == split)


def _sections(details: Mapping[str, Any]) -> dict[str, str]:
    rows = [
        (config, lang, f"{figures['median']:,}", f"{figures['longest']:,}")
        for config, by_lang in details["tokens"].items()
        for lang, figures in by_lang.items()
    ]
    lengths = markdown_table(["Config", "Language", "Median", "Longest"], rows)
    shipped = " The English rows are for the sandbox in `sandbox/`." if details["sandbox_included"] else ""
    return {
        "Configs / 配置": f"{_CONFIGS} All come from the split {plain(details['source_split'])}.{shipped}",
        "Lengths in tokens / 长度": f"{_LENGTHS}\n\n{lengths}",
    }


def release_rows(
    folders: Sequence[Path], output_dir: Path, options: TrainingReleaseOptions, make: MakeRows
) -> Released:
    """Release the rows that `make` gives for the first split of audited datasets."""
    datasets = open_datasets(folders)
    split = _first_split(datasets)
    fingerprints = {dataset.lang: dataset.audit["sandbox_fingerprint"] for dataset in datasets}
    licence = options.license or inherited_license(fingerprints.values())
    about = About(
        "training", options.name, options.version, _SUMMARY, [*fingerprints], CREDIT, licence, imprint=options
    )
    derived = derived_for(datasets)
    sources = [derived, *(dataset.folder for dataset in datasets)]
    tokens: dict[str, dict[str, list[int]]] = {config: defaultdict(list) for config in _COLUMNS}
    with staged_release(output_dir, replace=options.replace, sources=sources) as release:
        add_sandbox(release, locate_databases(derived) if derived else {}, fingerprints)
        for dataset in datasets:
            for made in make(dataset, _records(dataset, split)):
                for config, rows in made.items():
                    if rows:
                        path = f"data/{dataset.lang}/{config}.jsonl"
                        release.add_rows(path, rows, _COLUMNS[config], config=config, split="train")
                        tokens[config][dataset.lang] += [estimated_tokens(rows[0])] * len(rows)
        details = {
            "source_split": split,
            "sandbox_fingerprints": fingerprints,
            "sandbox_included": bool(derived),
            "tokens": {config: _spread(by_lang) for config, by_lang in tokens.items()},
        }
        return release.seal(about, _sections(details), details, packed=("sandbox",))


def _spread(lengths: Mapping[str, list[int]]) -> dict[str, dict[str, int]]:
    return {lang: {"median": round(median(counts)), "longest": max(counts)} for lang, counts in lengths.items()}

"""What the card of a query release says."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from catalogs.plugins import Plugins, load_catalog
from sandbox_export.about import CHINATRAVEL_URL
from sandbox_export.card import markdown_table, plain
from sandbox_export.goal_card import goal_section
from sandbox_export.options import StrPath
from tripforge.cities import LANGUAGE_NAMES
from tripforge.errors import InputError
from tripforge.public import TRIAL_LABELS, is_public_result
from tripforge.reading import read_json

TrialResults = Mapping[str, Mapping[str, object]]  # method -> metric -> value

FORMAT_CREDIT = (
    f"The places, timetables, query format and constraint language are those of [ChinaTravel]({CHINATRAVEL_URL}), "
    "by the ChinaTravel authors, unless another sandbox was used."
)
CREDIT = f"{FORMAT_CREDIT} The queries are new and synthetic: no traveller wrote them, and they are no official split."
_AUTHORS = {
    "people": "Written by people",
    "generator": "Written by a generator",
    "model": "Written by a model",
    "unstated": "Author not stated",
}
_ORIGINS = {
    "rule": "Wishes whose program was drafted from the text by rule",
    "model": "Wishes whose program was drafted from the text by a model",
    "reviewer": "Wishes whose program a reviewer set in a form",
    "given": "Wishes whose program came with the query",
}
_CONFIRMATION = {
    "wishes_confirmed": "Wishes that a person confirmed",
    "queries_confirmed": "Queries that a person confirmed as a whole",
}
_GAPS = {"queries_with_open_gaps": "Queries with words that got no program, and that nobody has reviewed"}
_AUTHORSHIP = """\
A wish is any program but the basic ones, which follow from the trip. A drafted program that nobody confirmed may
misread its text. Only confirmations made in tripforge's review are counted. The columns `text_written_by`,
`program_origins` and `confirmed` say the same of each query. A plan was found for every query."""
_COPIES = """\
| `data/<lang>/<split>.jsonl` | The same rows |
| `benchmark/chinatravel/` | The same queries as the benchmark's loader reads them: copy it over a checkout |"""
_LARGE_COPIES = """\
| `data/<lang>/<split>.jsonl.gz` | The same rows. `tripforge export` writes them for the benchmark's loader |"""
_FILES = """\
| Path | What |
| --- | --- |
| `data/<lang>/<split>-*.parquet` | The queries, with real list columns |
{copies}

`hard_logic_py` holds the programs; `hard_logic_nl` and `constraint_keys` are parallel to it. Give a planner only the
trip's fields and `nature_language`. On a hub, each folder of small files is one ZIP, such as `benchmark.zip`."""
_VERIFIERS = """\
The column `text_verified_by` says how each text is known to ask for what its programs check. `rule`: the text checker
accounted for every word. `model`: a model that saw only the text wrote programs that gave the same verdicts on the test
plans. `reviewer`: someone accepted it in review."""


def summary(*, is_parallel: bool) -> str:
    """`is_parallel`: every query is in each language."""
    english = " A uid is the same trip in every language." if is_parallel else ""
    chinese = "；同一 uid 在各语言中是同一次旅行" if is_parallel else ""
    return (
        "Travel-planning queries for the ChinaTravel benchmark. Each has a request in natural language and programs "
        f"that judge a plan.{english}\n\n"
        f"面向 ChinaTravel 基准的旅行规划查询。每条查询包含自然语言需求和用于评判行程的程序{chinese}。"
    )


def read_trial_results(path: Path) -> dict[str, dict[str, object]]:
    """A JSON file that maps each method to its metrics."""
    try:
        return dict(msgspec.convert(read_json(path), dict[str, dict[str, Any]]))
    except msgspec.ValidationError as error:
        raise InputError(f'{path}: {error}. Write {{"method": {{"metric": 12.5}}}}.') from error


def public_results(given: TrialResults | StrPath) -> TrialResults:
    """Results, or those in a file, of which each is fit for a card."""
    results = given if isinstance(given, Mapping) else read_trial_results(Path(given))
    for method, metrics in results.items():
        for name, value in metrics.items():
            if not is_public_result(name, value):
                raise InputError(
                    f"--trial-results: {name} of {method} is not a number. A card shows numbers, and text only as "
                    f"{', '.join(TRIAL_LABELS)}. Give the card.json of `tripforge trial`, or take it out."
                )
    return results


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def _grid(corner: str, rows: Mapping[str, Mapping[str, object]]) -> str:
    columns = list(dict.fromkeys(name for row in rows.values() for name in row))
    cells = ([label, *(_cell(row.get(name, "")) for name in columns)] for label, row in rows.items())
    return markdown_table([corner, *columns], cells) if columns else ""


def proof_sections(details: Mapping[str, Any]) -> dict[str, str]:
    """How the queries were made and checked, which a release and its verification bundle both state."""
    sandbox = markdown_table(["Language", "Fingerprint"], details["sandbox_fingerprints"].items())
    if details.get("sandbox_included"):
        sandbox += (
            "\n\nIt is included under `sandbox/`. Judge plans on that copy: English names that were derived from the "
            "Chinese sandbox differ from the official English ones."
        )
    settings = {name: {"Value": value} for name, value in details["settings"].items() if value not in (None, [], {})}
    return {
        "Audit / 审计": _grid("Language", details["audit"]),
        "Sandbox / 沙盒": f"The queries were proved on this sandbox.\n\n{sandbox}",
        "Settings / 生成设置": _grid("Setting", settings),
    }


def _conventions(details: Mapping[str, Any], plugin: Plugins) -> str:
    """What everyday words mean. The contest's wording states every requirement exactly, and needs none."""
    origins = {origin for counts in details.get("authorship", {}).values() for origin in counts["wishes_written_by"]}
    if details["settings"].get("preset") in (None, "contest") and origins <= {"given"}:
        return ""
    from catalogs.conventions import conventions_markdown

    conventions = load_catalog(plugin).conventions
    return "\n\n".join(
        f"### {LANGUAGE_NAMES[lang]}\n\n{conventions_markdown(conventions, lang)}" for lang in details["audit"]
    )


def _authorship(by_lang: Mapping[str, Mapping[str, Mapping[str, int]]]) -> str:
    rows: dict[str, dict[str, object]] = {}

    def add(part: str, labels: Mapping[str, str], *, even_if_none: bool) -> None:
        for name, label in labels.items():
            counts = {lang: parts[part].get(name, 0) for lang, parts in by_lang.items()}
            if even_if_none or any(counts.values()):
                rows[label] = dict(counts)

    add("confirmation", {"queries": "Queries"}, even_if_none=True)
    add("text_written_by", _AUTHORS, even_if_none=False)
    add("wishes_written_by", _ORIGINS, even_if_none=False)
    add("confirmation", _CONFIRMATION, even_if_none=True)
    add("confirmation", _GAPS, even_if_none=False)
    return f"{_grid('Count', rows)}\n\n{_AUTHORSHIP}" if by_lang else ""


def _verification(by_lang: Mapping[str, Mapping[str, int]]) -> str:
    has_unverified = any("none" in counts for counts in by_lang.values())
    unverified = " `none`: the text may ask for more, or for less, than its programs check." if has_unverified else ""
    return f"{_VERIFIERS}{unverified}\n\n{_grid('Language', by_lang)}"


def query_sections(details: Mapping[str, Any], plugin: Plugins = None, *, large: bool = False) -> dict[str, str]:
    """The card's sections, made from the manifest's own values so that the two cannot disagree."""
    private = ", ".join(map(plain, details["private_splits"]))
    return {
        "Who wrote the texts, and how the programs were made / 来源": _authorship(details.get("authorship", {})),
        "Files / 文件": _FILES.format(copies=_LARGE_COPIES if large else _COPIES),
        "Private splits / 保密划分": private
        and f"The programs of {private} are withheld, and so are the seed and the filters.",
        "Goals / 偏好": goal_section(details.get("goals", {})),
        "Conventions / 约定": _conventions(details, plugin),
        "How the texts were verified / 文本核验": _verification(details["text_verified_by"]),
        "Difficulty / 难度": _grid("Split", details["difficulty"]),
        "Agent trials / 智能体试验": _grid("Method", details["trial_results"]),
    } | proof_sections(details)

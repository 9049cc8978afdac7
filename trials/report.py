"""The one report on runs of either benchmark: for the terminal, as JSON, as a page and for a release card."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from tripforge.errors import InputError
from tripforge.pages import write_page
from tripforge.reading import read_json, refuse_newer, typed
from tripforge.writing import write_json

FORMAT_VERSION = 1
_SHOWN = 8


class Rate(msgspec.Struct, frozen=True):
    passed: int
    total: int
    percent: float


class Failure(msgspec.Struct, frozen=True):
    code: str
    count: int  # tasks
    example: str = ""


class RunSummary(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    scored: int
    unfinished: dict[str, str] = {}  # task: why; these are in no figure
    without_programs: int = 0  # scored queries whose requirements could not be judged
    metrics: dict[str, int | float] = {}
    pass_rates: dict[str, dict[str, Rate]] = {}  # what the rows are, such as "difficulty": row: rate
    failures: list[Failure] = []  # commonest first
    usage: dict[str, int] = {}
    fingerprint: str = ""  # of the data; runs can be compared when it is the same


class _Report(msgspec.Struct):
    format_version: int
    runs: list[RunSummary]


class _Table(NamedTuple):
    heading: str
    rows: Mapping[str, Sequence[Rate | float | None]]  # a cell for each run


def pass_rates(results: Iterable[tuple[str, bool]]) -> dict[str, Rate]:
    """The rate for each key of some (key, passed) pairs, lowest first."""
    counts = Counter(results)
    totals = {key: counts[key, True] + counts[key, False] for key, _ in counts}
    rates = {key: Rate(counts[key, True], total, 100 * counts[key, True] / total) for key, total in totals.items()}
    return dict(sorted(rates.items(), key=lambda entry: (entry[1].percent, entry[0])))


def usage_sum(usages: Iterable[Mapping[str, int]]) -> dict[str, int]:
    """The tasks' counts added up, without the one that is a maximum."""
    total: Counter[str] = Counter()
    for usage in usages:
        total.update({name: count for name, count in usage.items() if not name.startswith("largest")})
    return dict(total)


def _side_by_side(heading: str, columns: Sequence[Mapping[str, Rate | float]]) -> _Table:
    names = dict.fromkeys(name for column in columns for name in column)
    return _Table(heading, {name: [column.get(name) for column in columns] for name in names})


def _tables(runs: Sequence[RunSummary]) -> list[_Table]:
    groups = dict.fromkeys(group for run in runs for group in run.pass_rates)
    tables = [
        _side_by_side("Metrics", [{"scored": run.scored} | run.metrics for run in runs]),
        *(_side_by_side(f"Pass rate by {group}", [run.pass_rates.get(group, {}) for run in runs]) for group in groups),
        _side_by_side("Usage", [run.usage for run in runs]),
    ]
    return [table for table in tables if table.rows]


def _cell(value: Rate | float | None) -> str:
    if isinstance(value, Rate):
        return f"{value.percent:.0f}% ({value.passed}/{value.total})"
    return "-" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:.2f}"


def _notices(runs: Sequence[RunSummary]) -> list[str]:
    notices = [
        f"{run.name}: {len(run.unfinished)} unfinished and not scored; run the same command again. "
        f"{next(iter(run.unfinished.values()))}"
        for run in runs
        if run.unfinished
    ]
    notices += [
        f"{run.name}: {run.without_programs} queries have no hard_logic_py, as in a private split, so only format and "
        "commonsense are scored. For the pass rates, evaluate the plans on the dataset that has the programs."
        for run in runs
        if run.without_programs
    ]
    other_data = len({run.fingerprint for run in runs}) > 1
    return notices + ["These runs were not scored on the same data, so compare them with care."] * other_data


def describe_runs(runs: Sequence[RunSummary]) -> str:
    """The runs side by side, with the weakest rows of each pass rate and the commonest failures."""
    lines = [f"[{number}] {run.name}" for number, run in enumerate(runs, 1)]
    for heading, rows in _tables(runs):
        shown = list(rows)[: _SHOWN if heading.startswith("Pass rate") else None]
        lines += ["", f"{heading:<44}" + "".join(f"[{number + 1}]".rjust(18) for number in range(len(runs)))]
        lines += [f"  {name:<42}" + "".join(_cell(cell).rjust(18) for cell in rows[name]) for name in shown]
        lines += [f"  and {len(rows) - len(shown)} more, in the report"] * (len(rows) > len(shown))
    for run in runs:
        lines += ["", f"Commonest failures of {run.name}"] * bool(run.failures)
        lines += [f"  {one.count:>5}  {one.code}  {one.example[:120]}" for one in run.failures[:_SHOWN]]
    return "\n".join(lines + [f"\n{notice}" for notice in _notices(runs)])


def write_report(runs: Sequence[RunSummary], folder: Path) -> Path:
    """Write report.json, card.json (for `release queries --trial-results`) and report.html, which is returned."""
    write_json(folder / "report.json", _Report(FORMAT_VERSION, list(runs)))
    card = {
        run.name: {"scored": run.scored, **({"unfinished": len(run.unfinished)} if run.unfinished else {})}
        | ({"without_programs": run.without_programs} if run.without_programs else {})
        | {name: round(value, 2) for name, value in run.metrics.items()}
        | {"data": run.fingerprint[:12]}
        for run in runs
    }
    write_json(folder / "card.json", card)
    values = {"runs": runs, "tables": _tables(runs), "notices": _notices(runs), "cell": _cell}
    write_page(folder / "report.html", Path(__file__).with_name("report.html"), title="Trials", **values)
    return folder / "report.html"


def read_report(folder: Path) -> list[RunSummary]:
    """The runs of the report.json in `folder`."""
    file = folder / "report.json"
    if not file.is_file():
        raise InputError(f"There is no report at {file}. Give a folder that a run has written.")
    content = read_json(file)
    refuse_newer(isinstance(content, dict) and content.get("format_version"), FORMAT_VERSION, file)
    return typed(content, _Report, file).runs

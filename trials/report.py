"""The one report on runs of either benchmark: for the terminal, as JSON, as a page and for a release card."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from tripforge.errors import InputError
from tripforge.outputs import Earlier, OutputFolder, output_folder
from tripforge.outputs.damage import is_damaged
from tripforge.pages import page_chunks
from tripforge.reading import read_json, refuse_newer, typed

FORMAT_VERSION = 1
_REPORT_FILE, _CARD_FILE, _PAGE_FILE = "report.json", "card.json", "report.html"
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
    faulty_queries: dict[str, str] = {}  # uid: why no plan could pass
    private_left_out: int = 0  # not tried, since the agent would have been shown their programs
    metrics: dict[str, int | float] = {}
    pass_rates: dict[str, dict[str, Rate]] = {}  # what the rows are, such as "difficulty": row: rate
    failures: list[Failure] = []  # commonest first
    usage: dict[str, int] = {}
    fingerprint: str = ""  # of the data; runs can be compared when it is the same

    def __call__(self) -> dict[str, Any]:
        """`TrialResult.summary` is this object, and `summary()` of every job's result gives JSON values."""
        values: dict[str, Any] = msgspec.to_builtins(self)
        return values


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
    if value is None:
        return "-"
    return f"{value:,}" if isinstance(value, int) else f"{value:.2f}"


def _notices(runs: Sequence[RunSummary]) -> Iterator[str]:
    for run in runs:
        if run.unfinished:
            reason = next(iter(run.unfinished.values()))
            yield f"{run.name}: {len(run.unfinished)} unfinished and not scored; the next run tries them. {reason}"
        if run.without_programs:
            yield (
                f"{run.name}: {run.without_programs} queries have no hard_logic_py, as in a private split, so only "
                "format and commonsense are scored. For the pass rates, evaluate the plans on the dataset that has "
                "the programs."
            )
        if run.faulty_queries:
            uid, reason = next(iter(run.faulty_queries.items()))
            yield (
                f"{run.name}: no plan could pass {len(run.faulty_queries)} faulty queries, which lower the metrics "
                f"and are no failure of the agent. Try `audit queries`. {uid}: {reason}"
            )
        if run.private_left_out:
            yield (
                f"{run.name}: {run.private_left_out} private queries were left out, because --oracle-translation "
                "would have given their programs to the agent."
            )
    if len({run.fingerprint for run in runs}) > 1:
        yield "These runs were not scored on the same data, so compare them with care."


def describe_runs(runs: Sequence[RunSummary]) -> str:
    """The runs side by side, with the weakest rows of each pass rate and the commonest failures."""
    lines = [f"[{number}] {run.name}" for number, run in enumerate(runs, 1)]
    for heading, rows in _tables(runs):
        shown = list(rows)[: _SHOWN if heading.startswith("Pass rate") else None]
        lines += ["", f"{heading:<44}" + "".join(f"[{number + 1}]".rjust(18) for number in range(len(runs)))]
        lines += [f"  {name:<42}" + "".join(_cell(cell).rjust(18) for cell in rows[name]) for name in shown]
        if len(rows) > len(shown):
            lines.append(f"  and {len(rows) - len(shown)} more, in the report")
    for run in runs:
        if run.failures:
            lines += ["", f"Commonest failures of {run.name}"]
            lines += [f"  {one.count:>5}  {one.code}  {one.example[:120]}" for one in run.failures[:_SHOWN]]
    return "\n".join(lines + [f"\n{notice}" for notice in _notices(runs)])


def _card_row(run: RunSummary) -> dict[str, object]:
    """Totals alone: a failure's example or a constraint's key would tell of a private split's programs."""
    left_aside = {
        "unfinished": len(run.unfinished),
        "without_programs": run.without_programs,
        "faulty_queries": len(run.faulty_queries),
        "private_left_out": run.private_left_out,
    }
    return {
        "scored": run.scored,
        **{name: count for name, count in left_aside.items() if count},
        **{name: round(value, 2) for name, value in run.metrics.items()},
        "data": run.fingerprint[:12],
    }


def write_report(runs: Sequence[RunSummary], folder: OutputFolder) -> Path:
    """Write report.json, card.json (for `release queries --trial-results`) and report.html, which is returned."""
    folder.require_free(_REPORT_FILE, _CARD_FILE, _PAGE_FILE)
    folder.write_json(_REPORT_FILE, _Report(FORMAT_VERSION, list(runs)))
    folder.write_json(_CARD_FILE, {run.name: _card_row(run) for run in runs})
    values = {"runs": runs, "tables": _tables(runs), "notices": list(_notices(runs)), "cell": _cell}
    with folder.open(_PAGE_FILE) as page:
        page.writelines(page_chunks(Path(__file__).with_name("report.html"), title="Trials", **values))
    return folder.path / _PAGE_FILE


def write_comparison(runs: Sequence[RunSummary], path: Path) -> Path:
    """The report of several runs, in the folder that holds theirs. Runs that end together take turns."""
    with output_folder(
        path, "trial report", beside_others=True, earlier=_earlier_comparison, wait_seconds=30
    ) as folder:
        return write_report(runs, folder)


def _earlier_comparison(folder: Path) -> Earlier | None:
    """Version 0.1.0 wrote the same three files, with no ledger."""
    try:
        read_report(folder)
    except InputError:
        return None
    return Earlier(dict.fromkeys((_REPORT_FILE, _CARD_FILE, _PAGE_FILE), ""))


def reports_under(folder: Path) -> list[Path]:
    """The subfolders that hold a run's report."""
    return [file.parent for file in sorted(folder.glob(f"*/{_REPORT_FILE}")) if not is_damaged(file, None)]


def read_report(folder: Path) -> list[RunSummary]:
    """The runs of the report.json in `folder`."""
    file = folder / _REPORT_FILE
    if not file.is_file():
        raise InputError(f"There is no report at {file}. Give a folder that a run has written.")
    content = read_json(file)
    refuse_newer(isinstance(content, dict) and content.get("format_version"), FORMAT_VERSION, file)
    return typed(content, _Report, file).runs

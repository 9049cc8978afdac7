"""The one report on runs of either benchmark: for the terminal, as JSON, as a page and for a release card."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec

from trials.report_tasks import Cause, RunDetails, TaskResult
from tripforge.errors import InputError
from tripforge.outputs import Earlier, OutputFolder, output_folder
from tripforge.outputs.damage import is_damaged
from tripforge.pages import Shelf, read_terms, report_page
from tripforge.plan_views import CityPlaces, places_shelf
from tripforge.reading import read_json, refuse_newer, typed
from tripforge.writing import gzip_bytes

FORMAT_VERSION = 1
_REPORT_FILE, _CARD_FILE, _PAGE_FILE = "report.json", "card.json", "report.html"
_DETAILS_FILE = "tasks.json.gz"
_FILES = (_REPORT_FILE, _DETAILS_FILE, _CARD_FILE, _PAGE_FILE)
_TEMPLATES = Path(__file__).with_name("report_templates")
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
    causes: list[Cause] = []  # the keys behind the most failures first
    usage: dict[str, int] = {}
    fingerprint: str = ""  # of the data; runs can be compared when it is the same
    details: RunDetails | None = None  # for the page; it is stored apart, and is in no summary

    def __call__(self) -> dict[str, Any]:
        """`TrialResult.summary` is this object, and `summary()` of every job's result gives JSON values."""
        values: dict[str, Any] = msgspec.to_builtins(msgspec.structs.replace(self, details=None))
        del values["details"]
        return values


class _Report(msgspec.Struct):
    format_version: int
    runs: list[RunSummary]


class _Details(msgspec.Struct):
    format_version: int
    runs: dict[str, RunDetails | None]  # by name


_Stored = TypeVar("_Stored", _Report, _Details)


class _Table(NamedTuple):
    heading: str
    rows: Mapping[str, Sequence[Rate | float | None]]  # a cell for each run


def pass_rates(results: Iterable[tuple[str, bool]]) -> dict[str, Rate]:
    """The rate for each key of some (key, passed) pairs, lowest first, and of equal rates the best attested."""
    counts = Counter(results)
    totals = {key: counts[key, True] + counts[key, False] for key, _ in counts}
    rates = {key: Rate(counts[key, True], total, 100 * counts[key, True] / total) for key, total in totals.items()}
    return dict(sorted(rates.items(), key=lambda entry: (entry[1].percent, -entry[1].total, entry[0])))


def failures_of(tasks: Iterable[TaskResult]) -> list[Failure]:
    counts: Counter[str] = Counter()
    examples: dict[str, str] = {}
    for task in tasks:
        counts.update(task.faults.keys())
        for code, message in task.faults.items():
            examples.setdefault(code, f"{task.id}: {message}")
    return [Failure(code, count, examples[code]) for code, count in counts.most_common()]


def usage_sum(usages: Iterable[Mapping[str, int]]) -> dict[str, int]:
    """The tasks' counts added up, without the one that is a maximum."""
    total: Counter[str] = Counter()
    for usage in usages:
        total.update({name: count for name, count in usage.items() if not name.startswith("largest")})
    return dict(total)


def _side_by_side(heading: str, columns: Sequence[Mapping[str, Rate | float]]) -> _Table:
    names = dict.fromkeys(name for column in columns for name in column)
    return _Table(heading, {name: [column.get(name) for column in columns] for name in names})


def _metrics(run: RunSummary, *, of_preferences: bool) -> dict[str, float]:
    """A preference's place runs from 0 to 1, so it does not stand among the percentages."""
    prefixes = ("preference_place", "place: ")
    return {name: value for name, value in run.metrics.items() if name.startswith(prefixes) == of_preferences}


def _tables(runs: Sequence[RunSummary]) -> list[_Table]:
    groups = dict.fromkeys(group for run in runs for group in run.pass_rates)
    tables = [
        _side_by_side("Metrics", [{"scored": run.scored} | _metrics(run, of_preferences=False) for run in runs]),
        _side_by_side("Preferences", [_metrics(run, of_preferences=True) for run in runs]),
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


def _notices(runs: Sequence[RunSummary]) -> Iterator[tuple[str, str]]:
    """In English and in Chinese."""
    for run in runs:
        if run.unfinished:
            count, reason = len(run.unfinished), next(iter(run.unfinished.values()))
            yield (
                f"{run.name}: {count} unfinished and not scored; the next run tries them. {reason}",
                f"{run.name}: {count} 项任务未完成，没有评分。下次运行时会重试。{reason}",
            )
        if count := run.without_programs:
            yield (
                f"{run.name}: {count} queries have no hard_logic_py, as in a private split, so only format and "
                "commonsense are scored. For the pass rates, evaluate the plans on the dataset that has the programs.",
                f"{run.name}: {count} 条查询没有 hard_logic_py（如私有子集），因此只评了格式和常识。"
                "要得到通过率，请在带有程序的数据集上评测这些行程。",
            )
        if run.faulty_queries:
            count, (uid, reason) = len(run.faulty_queries), next(iter(run.faulty_queries.items()))
            yield (
                f"{run.name}: no plan could pass {count} faulty queries, which lower the metrics "
                f"and are no failure of the agent. Try `audit queries`. {uid}: {reason}",
                f"{run.name}: {count} 条查询本身有误，任何行程都无法通过。它们拉低了指标，但不是智能体的失败。"
                f"请试试 `audit queries`。{uid}: {reason}",
            )
        if count := run.private_left_out:
            yield (
                f"{run.name}: {count} private queries were left out, because --oracle-translation "
                "would have given their programs to the agent.",
                f"{run.name}: 略去了 {count} 条私有查询，因为 --oracle-translation 会把它们的程序交给智能体。",
            )
    if len({run.fingerprint for run in runs}) > 1:
        yield (
            "These runs were not scored on the same data, so compare them with care.",
            "这些运行不是在同一份数据上评分的，比较时请留意。",
        )


def _cause_line(cause: Cause) -> str:
    counts = f"asked {cause.asked}, broken {cause.broken}, suspected where there was no usable plan {cause.suspected}"
    return f"  {cause.broken + cause.suspected:>5}  {cause.key}  ({counts})"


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
        if run.causes:
            lines += ["", f"Requirements behind the failures of {run.name}"]
            lines += [_cause_line(cause) for cause in run.causes[:_SHOWN]]
        if run.failures:
            lines += ["", f"Commonest failures of {run.name}"]
            lines += [f"  {one.count:>5}  {one.code}  {one.example[:120]}" for one in run.failures[:_SHOWN]]
    return "\n".join(lines + [f"\n{notice}" for notice, _ in _notices(runs)])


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


def _page(runs: Sequence[RunSummary]) -> Iterator[bytes]:
    tasks = Shelf()
    places: dict[str, CityPlaces] = {}
    for run in runs:
        details = run.details or RunDetails()
        places |= details.places
        for task in details.tasks:
            tags = sorted(task.keys), task.blamed, list(task.faults)
            words = "\n".join([task.text, *task.faults.values(), *task.loopholes.values()])
            tasks.add((run.name, task.id, task.trip, task.outcome, task.level, *tags), words, task)
    shelves, terms = {"tasks": tasks, "places": places_shelf(places)}, read_terms(_TEMPLATES / "terms.toml")
    values = {"runs": runs, "tables": _tables(runs), "notices": list(_notices(runs)), "cell": _cell}
    return report_page(_TEMPLATES / "trial.html", "Trials", shelves, terms, **values)


def write_report(runs: Sequence[RunSummary], folder: OutputFolder) -> Path:
    """Write the totals, each task's result, the card (for `release queries --trial-results`) and the page.

    The page's path is returned.
    """
    folder.require_free(*_FILES)
    folder.write_json(_REPORT_FILE, {"format_version": FORMAT_VERSION, "runs": [run() for run in runs]})
    details = _Details(FORMAT_VERSION, {run.name: run.details for run in runs})
    folder.write(_DETAILS_FILE, gzip_bytes(msgspec.json.encode(details)))
    folder.write_json(_CARD_FILE, {run.name: _card_row(run) for run in runs})
    with folder.open(_PAGE_FILE) as page:
        page.writelines(_page(runs))
    return folder.path / _PAGE_FILE


def write_comparison(runs: Sequence[RunSummary], path: Path) -> Path:
    """The report of several runs, in the folder that holds theirs. Runs that end together take turns."""
    with output_folder(
        path, "trial report", beside_others=True, earlier=_earlier_comparison, wait_seconds=30
    ) as folder:
        return write_report(runs, folder)


def _earlier_comparison(folder: Path) -> Earlier | None:
    """Version 0.1.0 wrote its files with no ledger."""
    try:
        read_report(folder)
    except InputError:
        return None
    return Earlier({name: "" for name in _FILES if (folder / name).is_file()})


def reports_under(folder: Path) -> list[Path]:
    """The subfolders that hold a run's report."""
    return [file.parent for file in sorted(folder.glob(f"*/{_REPORT_FILE}")) if not is_damaged(file, None)]


def read_report(folder: Path) -> list[RunSummary]:
    """The runs of the report.json in `folder`."""
    file = folder / _REPORT_FILE
    if not file.is_file():
        raise InputError(f"There is no report at {file}. Give a folder that a run has written.")
    details = _read_details(folder / _DETAILS_FILE)
    return [msgspec.structs.replace(run, details=details.get(run.name)) for run in _read(file, _Report).runs]


def _read_details(file: Path) -> dict[str, RunDetails | None]:
    """A run that lacks them, as those of version 0.1.0 do, is shown by its totals alone."""
    if not file.is_file() or is_damaged(file, None):
        return {}
    return _read(file, _Details).runs


def _read(file: Path, shape: type[_Stored]) -> _Stored:
    content = read_json(file)
    refuse_newer(isinstance(content, dict) and content.get("format_version"), FORMAT_VERSION, file)
    return typed(content, shape, file)

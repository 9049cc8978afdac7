"""Converting a folder of reports. Beside each plan goes the line of every value, and what could not be read."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from tripforge.cities import Lang, han_pattern
from tripforge.console import progress
from tripforge.errors import InputError
from tripforge.hashing import file_sha256
from tripforge.reading import read_json, read_text, refuse_newer, typed
from tripforge.workers import threaded_map
from tripforge.writing import claimed_folder, refuse_overlap, write_json

from .database import language_folder, open_database
from .reports import Conversion, Problem, convert_report
from .reports.result import SERIOUS
from .tasks import files_by_id, some, task_id_of

if TYPE_CHECKING:
    from tripforge.llm import Model

FORMAT_VERSION = 1
_NOT_REACHED = "model_not_reached"


class _Sources(msgspec.Struct):
    """What is read back from a sources file."""

    report_sha256: str
    problems: list[dict[str, Any]]
    format_version: int


@dataclass(frozen=True, slots=True)
class Converted:
    """The problems of each report, by task id."""

    problems: Mapping[str, list[Problem]]

    def with_problem(self, *codes: str) -> list[str]:
        return [key for key, found in self.problems.items() if any(problem.code in codes for problem in found)]

    @property
    def incomplete(self) -> list[str]:
        return self.with_problem(*SERIOUS)

    def summary(self) -> dict[str, Any]:
        counts = Counter(problem.code for found in self.problems.values() for problem in found)
        return {
            "reports": len(self.problems),
            "converted": len(self.problems) - len(self.with_problem("no_plan")),
            "incomplete": self.incomplete,
            "problem_counts": dict(sorted(counts.items())),
            "problems": {key: [one._asdict() for one in found] for key, found in self.problems.items() if found},
        }

    def text(self) -> str:
        summary = self.summary()
        lines = [f"{summary['converted']} plans from {summary['reports']} reports"]
        for code, count in summary["problem_counts"].items():
            lines.append(f"  {count:>5}  {code} in {some(self.with_problem(code))}")
        for key in self.incomplete[:10]:
            line, _, message = next(problem for problem in self.problems[key] if problem.code in SERIOUS)
            lines.append(f"Report {key}{f', line {line}' if line else ''}: {message}")
        return "\n".join(lines)


def plan_file(folder: Path, task_id: str) -> Path:
    return folder / f"id_{task_id}_converted.json"


def sources_file(folder: Path, task_id: str) -> Path:
    return folder / "sources" / f"id_{task_id}.json"


def _stored(folder: Path, task_id: str) -> tuple[str, dict[str, str]] | None:
    """The hash of the report that was converted, and a message for each kind of problem that it had."""
    if not (file := sources_file(folder, task_id)).is_file():
        return None
    sources = typed(read_json(file), _Sources, file)
    refuse_newer(sources.format_version, FORMAT_VERSION, file)
    return sources.report_sha256, {str(one.get("code")): str(one.get("message")) for one in sources.problems}


def is_converted(report: Path, folder: Path, task_id: str, *, with_model: bool = False) -> bool:
    """Whether converting again could add nothing. A plan that another converter wrote is taken on trust."""
    has_plan, stored = plan_file(folder, task_id).is_file(), _stored(folder, task_id)
    if not (has_plan and stored):
        return has_plan
    checksum, problems = stored
    model_could_help = with_model and "unread_line" in problems and "model_refused" not in problems
    return checksum == file_sha256(report) and _NOT_REACHED not in problems and not model_could_help


def outage_of(folder: Path, task_id: str) -> str | None:
    """Why the model that was to help with this report could not be reached, if so."""
    stored = _stored(folder, task_id)
    return stored[1].get(_NOT_REACHED) if stored else None


def _convert(report: Path, task_id: str, database: Path | None, model: "Model | None") -> Conversion:
    try:
        text = read_text(report)
    except InputError as error:
        return Conversion(problems=[Problem(None, "no_plan", str(error).replace(str(report), report.name))])
    tables = open_database(database, task_id) if database else None
    names = tables.names if tables else frozenset()
    if model is None:
        return convert_report(text, names)
    from tripforge.llm import ModelError

    from .reports.fallback import convert_with_model

    try:
        return convert_with_model(text, names, model)
    except ModelError as error:
        conversion = convert_report(text, names)
        conversion.report(None, _NOT_REACHED, str(error))
        return conversion


def _store(conversion: Conversion, report: Path, folder: Path, task_id: str) -> None:
    plan_file(folder, task_id).unlink(missing_ok=True)  # an old plan never stands beside new sources
    sources = {
        "format_version": FORMAT_VERSION,
        "report": report.name,
        "report_sha256": file_sha256(report),
        "method": conversion.method,
        "problems": [problem._asdict() for problem in conversion.problems],
        "lines": conversion.lines,
    }
    write_json(sources_file(folder, task_id), sources)
    if conversion.plan:
        write_json(plan_file(folder, task_id), conversion.plan)


def convert_files(
    reports: Mapping[str, Path], output_dir: Path, database: Path | None = None, model: "Model | None" = None
) -> Converted:
    """Convert these reports, by task id; `database` is one language's folder."""

    def job(task_id: str) -> Conversion:
        return _convert(reports[task_id], task_id, database, model)

    results = threaded_map(job, reports, workers=model.workers) if model else map(job, reports)
    if model and model.dry_run:
        return Converted({key: result.problems for key, result in zip(reports, results, strict=True)})
    problems = {}
    with claimed_folder(output_dir):
        for task_id, conversion in zip(reports, progress(results, "Converting", len(reports)), strict=True):
            _store(conversion, reports[task_id], output_dir, task_id)
            problems[task_id] = conversion.problems
    return Converted(problems)


def _lang_of_reports(reports: Mapping[str, Path]) -> Lang:
    sample = "".join(read_text(path) for path in list(reports.values())[:10])
    return "zh" if 20 * len("".join(han_pattern().findall(sample))) > len(sample) else "en"


def convert_reports(
    reports: Path,
    output_dir: Path,
    *,
    database: Path | None = None,
    lang: Lang | None = None,
    model: "Model | None" = None,
) -> Converted:
    """Convert one report, a folder of `id_<n>.txt`, or a run's folder that holds `reports/`."""
    if (reports / "reports").is_dir():
        reports /= "reports"
    files = {task_id_of(reports): reports} if reports.is_file() else files_by_id(reports, ".txt")
    if not files:
        raise InputError(f"{reports} has no report. Name them like id_0.txt.")
    folder = language_folder(database, lang or _lang_of_reports(files)) if database else None
    refuse_overlap(output_dir, reports if reports.is_dir() else None, folder)
    return convert_files(files, output_dir, folder, model)

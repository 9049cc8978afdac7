"""Converting a folder of reports."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tripforge.cities import Lang, han_pattern
from tripforge.console import progress
from tripforge.errors import InputError
from tripforge.reading import read_text
from tripforge.workers import threaded_map

from .database import language_folder, open_database
from .plan_folder import NOT_REACHED, PlanFolder, plan_folder
from .reports import Conversion, Problem, convert_report
from .reports.result import SERIOUS
from .tasks import files_by_id, some, task_id_of

if TYPE_CHECKING:
    from tripforge.llm import Model


@dataclass(frozen=True, slots=True)
class Converted:
    """The problems of each report, by task id."""

    problems: Mapping[str, list[Problem]]

    def with_problem(self, *codes: str) -> list[str]:
        return [key for key, found in self.problems.items() if any(problem.code in codes for problem in found)]

    @property
    def incomplete(self) -> list[str]:
        return self.with_problem(*SERIOUS)

    @property
    def ok(self) -> bool:
        return not self.incomplete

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
            where = f"Report {key}, line {line}" if line else f"Report {key}"
            lines.append(f"{where}: {message}")
        return "\n".join(lines)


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
        conversion.report(None, NOT_REACHED, str(error))
        return conversion


def _conversions(
    reports: Mapping[str, Path], database: Path | None, model: "Model | None"
) -> Iterator[tuple[str, Conversion]]:
    def job(task_id: str) -> tuple[str, Conversion]:
        return task_id, _convert(reports[task_id], task_id, database, model)

    return threaded_map(job, reports, workers=model.workers) if model else map(job, reports)


def convert_files(
    reports: Mapping[str, Path], plans: PlanFolder, database: Path | None = None, model: "Model | None" = None
) -> Converted:
    """Convert these reports, by task id; `database` is one language's folder."""
    for task_id in reports:
        plans.require_free(task_id)
    problems = {}
    for task_id, conversion in progress(_conversions(reports, database, model), "Converting", len(reports)):
        plans.store(conversion, reports[task_id], task_id)
        problems[task_id] = conversion.problems
    return Converted(problems)


def _lang_of_reports(reports: Mapping[str, Path]) -> Lang:
    sample = "".join(read_text(path) for path in list(reports.values())[:10])
    return "zh" if 20 * len("".join(han_pattern().findall(sample))) > len(sample) else "en"


def convert_reports(
    reports: Path | str,
    output_dir: Path | str,
    *,
    database: Path | str | None = None,
    lang: Lang | None = None,
    model: "Model | None" = None,
) -> Converted:
    """Convert one report, a folder of `id_<n>.txt`, or a run's folder that holds `reports/`."""
    reports = Path(reports)
    if (reports / "reports").is_dir():
        reports /= "reports"
    files = {task_id_of(reports): reports} if reports.is_file() else files_by_id(reports, ".txt")
    if not files:
        raise InputError(f"{reports} has no report. Name them like id_0.txt.")
    folder = language_folder(Path(database), lang or _lang_of_reports(files)) if database else None
    if model and model.dry_run:
        return Converted({task_id: result.problems for task_id, result in _conversions(files, folder, model)})
    with plan_folder(Path(output_dir), sources=[reports if reports.is_dir() else None, folder]) as plans:
        for task_id, report in files.items():
            plans.refuse_other_report(report, task_id)
        return convert_files(files, plans, folder, model)

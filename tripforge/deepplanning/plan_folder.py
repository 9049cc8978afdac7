"""A folder of converted plans. Beside each plan goes the line of every value, and what could not be read."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from tripforge.errors import InputError
from tripforge.hashing import file_sha256
from tripforge.outputs import Earlier, OutputFolder, output_folder
from tripforge.outputs.damage import is_damaged
from tripforge.reading import read_json, refuse_newer, typed

from .reports import Conversion
from .reports.result import SERIOUS
from .tasks import task_id_of

FORMAT_VERSION = 1
# Raised when the parser reads a report differently, so that a run converts it again. 1 took 1.25万 for 1.25.
_PARSER_REVISION = 2
NOT_REACHED = "model_not_reached"
_PLANS = "id_*_converted.json"


class _Sources(msgspec.Struct):
    """What is read back from a sources file."""

    report_sha256: str
    problems: list[dict[str, Any]]
    format_version: int
    method: str = "rules"
    parser_revision: int = 1

    @property
    def messages(self) -> dict[str, str]:
        """One for each kind of problem."""
        return {str(problem.get("code")): str(problem.get("message")) for problem in self.problems}


def _plan_name(task_id: str) -> str:
    return f"id_{task_id}_converted.json"


def _sources_name(task_id: str) -> str:
    return f"sources/id_{task_id}.json"


@dataclass(frozen=True, slots=True)
class PlanFolder:
    folder: OutputFolder

    def _sources(self, task_id: str) -> _Sources | None:
        if not self.folder.has(name := _sources_name(task_id)):
            return None
        file = self.folder.path / name
        sources = typed(read_json(file), _Sources, file)
        refuse_newer(sources.format_version, FORMAT_VERSION, file)
        return sources

    def is_converted(self, report: Path, task_id: str, *, with_model: bool) -> bool:
        """Whether converting again could add nothing. A plan that another converter wrote is taken on trust."""
        name, sources = _plan_name(task_id), self._sources(task_id)
        if sources is None:
            is_ours = (self.folder.path / _sources_name(task_id)).exists()
            return not is_ours and is_whole(self.folder.path / name)
        problems = sources.messages
        model_could_help = with_model and "unread_line" in problems and "model_refused" not in problems
        is_outdated = sources.parser_revision < _PARSER_REVISION and (with_model or sources.method == "rules")
        if model_could_help or is_outdated or NOT_REACHED in problems:
            return False
        return self.folder.has(name) and sources.report_sha256 == file_sha256(report)

    def outage_of(self, task_id: str) -> str | None:
        """Why the model that was to help with this report could not be reached, if so."""
        sources = self._sources(task_id)
        return sources.messages.get(NOT_REACHED) if sources else None

    def refuse_other_report(self, report: Path, task_id: str) -> None:
        """A report that was read whole keeps its plan. One that was not may be mended and converted again."""
        sources = self._sources(task_id)
        if sources is None or not self.folder.has(_plan_name(task_id)):
            return
        if sources.messages.keys().isdisjoint(SERIOUS) and sources.report_sha256 != file_sha256(report):
            plan = self.folder.path / _plan_name(task_id)
            raise InputError(f"{plan} is of another report than {report}. Delete that plan, or choose another folder.")

    def require_free(self, task_id: str) -> None:
        self.folder.require_free(_plan_name(task_id), _sources_name(task_id))

    def remove(self, task_id: str) -> None:
        self.folder.remove(_plan_name(task_id), _sources_name(task_id))

    def store(self, conversion: Conversion, report: Path, task_id: str) -> None:
        self.folder.remove(_plan_name(task_id))  # an old plan never stands beside new sources
        sources = {
            "format_version": FORMAT_VERSION,
            "report": report.name,
            "report_sha256": file_sha256(report),
            "method": conversion.method,
            "parser_revision": _PARSER_REVISION,
            "problems": [problem._asdict() for problem in conversion.problems],
            "lines": conversion.lines,
        }
        self.folder.write_json(_sources_name(task_id), sources)
        if conversion.plan:
            self.folder.write_json(_plan_name(task_id), conversion.plan)


def is_whole(file: Path) -> bool:
    """For a file that the benchmark's own scripts may have written, and so no ledger vouches for."""
    return file.is_file() and not is_damaged(file, None)


@contextmanager
def plan_folder(path: Path, *, sources: Iterable[Path | None] = (), in_run: bool = False) -> Iterator[PlanFolder]:
    """Claim the folder. `in_run`: it is part of a run's, so the benchmark's own converter may have filled it."""
    editable = [file.name for file in path.glob(_PLANS)]
    earlier = partial(_earlier, in_run=in_run)
    with output_folder(
        path, "deepplanning convert", sources=sources, beside_others=True, editable=editable, earlier=earlier
    ) as folder:
        yield PlanFolder(folder)


def _earlier(folder: Path, *, in_run: bool) -> Earlier:
    """Version 0.1.0 kept no ledger, but a sources file for each plan."""
    task_ids = [task_id_of(file) for file in folder.glob("sources/id_*.json")]
    names = [*map(_sources_name, task_ids), *map(_plan_name, task_ids)]
    if in_run:
        names += [file.name for file in folder.glob(_PLANS)]
    return Earlier(dict.fromkeys(names, ""))

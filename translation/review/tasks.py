"""DeepPlanning tasks under review. A task is shown as a query whose "programs" are its other two editable fields."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property, reduce
from pathlib import Path
from typing import Any

from audit.deepplanning.run import Side, audit_task
from audit.findings import PROGRAMS, TEXT, Code, Finding
from audit.queries import Audited
from translation.provenance import Provenance
from translation.repair.inputs import Inputs
from translation.repair.repairer import Repairer
from translation.repair.rules import guess_programs, mend_words
from tripforge.deepplanning.tasks import Task, read_tasks, task_of
from tripforge.errors import InputError
from tripforge.queries import Query, Record, Trip
from tripforge.reading import parse_json
from tripforge.writing import json_bytes, write_json

UNREADABLE_TASK = Code("unreadable_task", "error", "After an edit, the record is no longer a DeepPlanning task.")
_PARTS = ("query_with_constraints", "meta_info")
_META = PROGRAMS.item(1)
_FIELDS = {"query": TEXT, "query_with_constraints": PROGRAMS.item(0)}


def _as_query(task: Task) -> Query:
    meta = task.meta
    parts = task.record.get(_PARTS[0], ""), json_bytes(task.record["meta_info"]).decode()
    trip = Trip(meta.org, meta.dest[0], meta.days, meta.people_number)
    return Query(task.id, trip, parts, task.query, {"task": task.record})


def _as_task(query: Query) -> Task:
    record: Record = query.record["task"] | {"query": query.text}
    *longer, meta = query.programs or ("",)
    if longer and longer[0]:
        record[_PARTS[0]] = longer[0]
    return task_of(record | {"meta_info": parse_json(meta, "meta_info")})


def _in_query_terms(finding: Finding, task: Task) -> Finding:
    """A finding on a field of `meta_info` becomes one on the whole of it, which it may offer mended."""
    name, path = finding.ref.name, finding.ref.keys
    if name != "meta_info":
        return finding.moved_to(_FIELDS.get(name, finding.ref))
    meta, mended = json.loads(json_bytes(task.record["meta_info"])), None
    owner: Any = reduce(lambda value, key: value.get(key, {}), path[:-1], meta)
    if path and path[-1] in owner and (new := finding.suggestion) is not None:
        old = owner[path[-1]]
        start, end = finding.span or (0, len(str(old)))
        owner[path[-1]] = old[:start] + new + old[end:] if isinstance(old, str) else parse_json(new, finding.field)
        mended = json_bytes(meta).decode()
    message = f"{finding.field}: {finding.message}"
    return replace(finding.moved_to(_META), message=message, span=None, suggestion=mended)


class TaskRepairer(Repairer):
    rules = (guess_programs, mend_words)

    def audit(self, query: Query, source: Query | None = None) -> list[Finding]:
        try:
            task = _as_task(query)
        except InputError as error:
            return [UNREADABLE_TASK.at(query.uid, _META, str(error))]
        findings = audit_task(Side(task), Side(_as_task(source)) if source else None)
        return [_in_query_terms(finding, task) for finding in findings]

    def outside_findings(self, given: Audited) -> list[Finding]:
        own = set(map(_identity, self.audit(given.query, given.source)))
        return [finding for finding in given.findings if _identity(finding) not in own]


def _identity(finding: Finding) -> tuple[str, str, str]:
    return finding.code, finding.field, finding.message


class TaskInputs(Inputs):
    """`findings` adds what needs the tasks' tables."""

    @cached_property
    def repairer(self) -> Repairer:
        return TaskRepairer()

    def provenance(self) -> Provenance:
        return Provenance.of_tasks(read_tasks(self.queries))

    def audited(self) -> Iterator[Audited]:
        sources = {task.id: _as_query(task) for task in read_tasks(self.source)} if self.source else {}
        earlier = self.earlier_findings()
        for task in read_tasks(self.queries):
            query, source = _as_query(task), sources.get(task.id)
            outside = (_in_query_terms(finding, task) for finding in earlier.get(task.id, ()))
            findings = {_identity(finding): finding for finding in (*outside, *self.repairer.audit(query, source))}
            yield Audited(query, source, list(findings.values()))

    def write(self, queries: Iterable[Query], folder: Path) -> None:
        write_json(folder / f"{self.queries.name.partition('.')[0]}.json", [_as_task(q).record for q in queries])

    def part_name(self, index: int) -> str:
        return _PARTS[min(index, 1)]

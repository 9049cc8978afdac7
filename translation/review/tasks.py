"""DeepPlanning tasks under review. A task is shown as a query whose "programs" are its other two editable fields."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from audit.deepplanning.run import Side, audit_task
from audit.findings import PROGRAMS, TEXT, Code, FieldRef, Finding
from audit.queries import Audited
from translation.names import has_chinese
from translation.provenance import Provenance
from translation.repair.edits import field_value
from translation.repair.inputs import Inputs
from translation.repair.repairer import Repairer
from translation.repair.rules import guess_programs, mend_words
from tripforge.cities import Lang
from tripforge.deepplanning.tasks import Task, read_tasks, task_of
from tripforge.errors import InputError
from tripforge.queries import Query, Record, Trip
from tripforge.reading import parse_json
from tripforge.writing import json_bytes, write_json

UNREADABLE_TASK = Code("unreadable_task", "error", "After an edit, the record is no longer a DeepPlanning task.")
_PARTS = ("query_with_constraints", "meta_info")
_META = PROGRAMS.item(1)
_FIELDS = {"query": TEXT, "query_with_constraints": PROGRAMS.item(0)}
_MEMBER = re.compile(r'\s*[{,]\s*("(?:[^"\\]|\\.)*")\s*:\s*')  # of a JSON object, up to its value
_NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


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


def _in_query_terms(finding: Finding, query: Query) -> Finding:
    """A finding on a field of `meta_info` becomes one on the characters that hold it in the JSON."""
    if finding.ref.name != "meta_info":
        ref = _FIELDS.get(finding.ref.name, finding.ref)
        return _worded(finding, field_value(query, ref) or "").moved_to(ref)
    moved = replace(finding.moved_to(_META), message=f"{finding.field}: {finding.message}", span=None, suggestion=None)
    if not (found := _value_at(query.programs[-1], finding.ref.keys)):
        return moved
    value, (start, end) = found
    new = finding.suggestion
    if not isinstance(value, str):
        return replace(moved, span=(start, end), suggestion=new)
    first, last = finding.span or (0, len(value))
    if query.programs[-1][start + 1 : end - 1] != _escaped(value):  # it is escaped in some other way
        whole = None if new is None else f'"{_escaped(value[:first] + new + value[last:])}"'
        return replace(moved, span=(start, end), suggestion=whole)
    span = start + 1 + len(_escaped(value[:first])), start + 1 + len(_escaped(value[:last]))
    return replace(moved, span=span, suggestion=None if new is None else _escaped(new))


def _escaped(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]


def _value_at(text: str, keys: Sequence[str]) -> tuple[Any, tuple[int, int]] | None:
    """The value that these keys lead to in a JSON object, and where it is written."""
    decoder, found, start = json.JSONDecoder(), None, 0
    for key in keys:
        position = start
        while member := _MEMBER.match(text, position):
            value, position = decoder.raw_decode(text, member.end())
            if json.loads(member[1]) == key:
                found, start = (value, (member.end(), position)), member.end()
                break
        else:
            return None
    return found


def _worded(finding: Finding, text: str) -> Finding:
    """A figure is suggested in the form that the text has. Between one and many, a person must reword the sentence."""
    if not finding.span or not (finding.suggestion or "").isdigit():
        return finding
    written, number = text[slice(*finding.span)], int(finding.suggestion or "")
    if has_chinese(text[: finding.span[0]][-1:] + written):
        return finding
    if number == 1 or written.lower() in ("1", "one"):
        return replace(finding, suggestion=None)
    if written.isalpha() and number < len(_NUMBER_WORDS):
        word = _NUMBER_WORDS[number]
        return replace(finding, suggestion=word.capitalize() if written.istitle() else word)
    return finding


class TaskRepairer(Repairer):
    rules = (guess_programs, mend_words)

    def audit(self, query: Query, source: Query | None = None) -> list[Finding]:
        try:
            task = _as_task(query)
        except InputError as error:
            return [UNREADABLE_TASK.at(query.uid, _META, str(error))]
        findings = audit_task(Side(task), Side(_as_task(source)) if source else None)
        return [_in_query_terms(finding, query) for finding in findings]

    def outside_findings(self, given: Audited) -> list[Finding]:
        own = set(map(_identity, self.audit(given.query, given.source)))
        return [finding for finding in given.findings if _identity(finding) not in own]


def _identity(finding: Finding) -> tuple[str, str, str]:
    return finding.code, finding.field, finding.message


class TaskInputs(Inputs):
    """`findings` adds what needs the tasks' tables."""

    codes_home = "audit.deepplanning"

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
            outside = (_in_query_terms(finding, query) for finding in earlier.get(task.id, ()))
            findings = {_identity(finding): finding for finding in (*outside, *self.repairer.audit(query, source))}
            yield Audited(query, source, list(findings.values()))

    def write(self, queries: Iterable[Query], folder: Path) -> None:
        write_json(folder / f"{self.queries.name.partition('.')[0]}.json", [_as_task(q).record for q in queries])

    def fault_in(self, query: Query) -> str | None:
        try:
            _as_task(query)
        except InputError as error:
            return str(error)
        return None

    def in_plain_words(self, program: str, lang: Lang) -> str:
        return ""

    def field_name(self, ref: FieldRef) -> str:
        if ref.program is not None:
            return _PARTS[min(ref.program, 1)]
        return "query" if ref == TEXT else str(ref)

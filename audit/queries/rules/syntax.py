"""Every program parses as it is written."""

from collections.abc import Iterator
from functools import lru_cache

from audit.findings import PROGRAMS, Code, Finding
from audit.queries.subject import QueryUnderAudit
from tripforge.dsl import ProgramError, lift_literals, parse_program, repair_apostrophes

SYNTAX = Code("dsl_syntax", "error", "A program does not parse as written, or uses what the language lacks.")


def _problem(source: str, *, repair: bool) -> str | None:
    try:
        parse_program(source, repair=repair)
    except ProgramError as error:
        return str(error)
    return None


@lru_cache(maxsize=1024)
def _fault(source: str) -> tuple[str, str | None] | None:
    """What is wrong with a program, and the program mended if that is certain."""
    repaired = repair_apostrophes(source)
    if repaired == source and lift_literals(source):
        return None
    as_written, after_repair = _problem(source, repair=False), _problem(source, repair=True)
    if as_written and not after_repair:
        return f"{as_written}. An apostrophe ends a name's quotes", repaired
    return (problem, None) if (problem := as_written or after_repair) else None


def check(subject: QueryUnderAudit) -> Iterator[Finding]:
    for index, source in enumerate(subject.query.programs):
        if fault := _fault(source):
            message = f"The program cannot run as written: {fault[0]}."
            yield SYNTAX.at(subject.query.uid, PROGRAMS.item(index), message, suggestion=fault[1])

"""The findings on a program that gives one verdict on every plan, or has a part that does."""

from itertools import product

from audit.findings import Code, Finding
from audit.probing import Behaviour, behaviour_of
from audit.queries.subject import QueryUnderAudit, ReadProgram
from tripforge.dsl import compile_program

NEVER_FAILS = Code("source_vacuous_dsl", "warning", "A program can never fail, or a test in it is idle.", "source")
NEVER_HOLDS = Code("source_impossible_dsl", "error", "A program can never hold, or contradicts another.", "source")
TOO_SLOW = Code("program_too_slow", "warning", "A program does too much work to be run on many plans.", "source")

# The benchmark's generator wrote every ban on a mode of transport in the first way, and meant the second.
_VACUOUS_BAN = (
    "if activity_type(activity)=='transportation': inner_city_transportation_set.add(activity_position(activity))"
)
_REAL_BAN = (
    "if activity_transports(activity)!=[]: "
    "inner_city_transportation_set.add(innercity_transport_type(activity_transports(activity)))"
)


def has_benchmarks_slip(program: ReadProgram) -> bool:
    return _VACUOUS_BAN in program.source


def mended(subject: QueryUnderAudit, program: ReadProgram) -> str | None:
    """The program without its slip, if what was meant is plain and running it shows that nothing else is wrong."""
    if has_benchmarks_slip(program):
        return program.source.replace(_VACUOUS_BAN, _REAL_BAN)
    source = program.source
    for (written, meant), quote in product(program.anywhere.respellings, "'\""):
        source = source.replace(quote + written + quote, quote + meant + quote)
    if source == program.source:
        return None
    is_sound = not compile_program(source).problem and not behaviour_of(source, subject.query.trip).cause
    return source if is_sound else None


def constancy_finding(subject: QueryUnderAudit, program: ReadProgram, behaviour: Behaviour) -> Finding:
    """`behaviour` must have a cause."""
    uid, field, suggestion = subject.query.uid, program.field, mended(subject, program)
    if behaviour.verdict is False:
        return NEVER_HOLDS.at(uid, field, behaviour.in_words, suggestion=suggestion)
    code = NEVER_HOLDS if behaviour.has_dead_branch else NEVER_FAILS
    return code.at(uid, field, behaviour.in_words, suggestion=suggestion, severity="warning")

"""Every program can both hold and fail, and tests what it seems to test."""

from collections.abc import Iterator
from itertools import permutations

from audit.findings import Code, Finding
from audit.queries.constancy import NEVER_FAILS, NEVER_HOLDS, TOO_SLOW, constancy_finding
from audit.queries.subject import QueryUnderAudit, ReadProgram
from audit.text import FLOAT_NOISE, NOISY_NUMBER
from tripforge.requirements import conjuncts, place_kind
from tripforge.requirements.model import Members, Order, Requirement

WEAK_ORDER = Code(
    "source_weak_dsl", "warning", "An order check also passes a plan that skips the first place.", "source"
)


def _limits_hotels(leaf: Requirement) -> bool:
    return isinstance(leaf, Members) and leaf.relation in ("none", "only") and place_kind(leaf.scope) == "accommodation"


def _weak_parts(subject: QueryUnderAudit, program: ReadProgram) -> Iterator[Finding]:
    uid = subject.query.uid
    for leaf in program.leaves:
        if subject.query.trip.days == 1 and _limits_hotels(leaf):
            yield NEVER_FAILS.at(uid, program.field, "It can never fail: it bans hotels on a day trip.")
        elif isinstance(leaf, Order) and not leaf.both_required:
            yield WEAK_ORDER.at(uid, program.field, f"The order also holds if {leaf.first.name!r} is never visited.")


def _float_noise(subject: QueryUnderAudit, program: ReadProgram) -> Iterator[Finding]:
    if "00000000" in program.source or "99999999" in program.source:
        for noisy in NOISY_NUMBER.finditer(program.source):
            if noisy[0] not in subject.query.text:
                message, rounded = f"The program has {noisy[0]}.", f"{float(noisy[0]):.10g}"
                yield FLOAT_NOISE.at(subject.query.uid, program.field, message, span=noisy.span(), suggestion=rounded)


def _clash(ban: Members, wish: Members) -> str | None:
    """A banned value without which the wish cannot be met."""
    if ban.relation != "none" or (wish.feature, wish.scope) != (ban.feature, ban.scope):
        return None
    banned = [value for value in wish.values if value in ban.values]
    is_unmeetable = wish.relation == "all" or (wish.relation == "any" and len(banned) == len(wish.values))
    return banned[0] if banned and is_unmeetable else None


def _contradictions(subject: QueryUnderAudit) -> Iterator[Finding]:
    lists = [
        (program, part)
        for program in subject.programs
        for part in conjuncts(program.requirement)
        if isinstance(part, Members)
    ]
    for (banning, ban), (wanting, wish) in permutations(lists, 2):
        if (value := _clash(ban, wish)) is not None:
            yield NEVER_HOLDS.at(subject.query.uid, banning.field, f"It bans {value!r}, which {wanting.field} demands.")


def check(subject: QueryUnderAudit) -> Iterator[Finding]:
    yield from _contradictions(subject)
    for program in subject.parsed_programs:
        if program.anywhere.cause:
            yield constancy_finding(subject, program, program.anywhere)
        elif program.in_city.is_unknown:
            yield TOO_SLOW.at(subject.query.uid, program.field, "It is not known whether it can both hold and fail.")
        if not program.is_constant:
            yield from _weak_parts(subject, program)
        yield from _float_noise(subject, program)

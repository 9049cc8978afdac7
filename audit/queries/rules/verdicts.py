"""Every program can both hold and fail, and tests what it seems to test."""

from collections.abc import Iterator

from audit.findings import Code, Finding
from audit.queries.case import Case, Program
from audit.text.rules.precision import FLOAT_NOISE, NOISY_NUMBER
from tripforge.requirements import conjuncts, is_empty, place_kind, scopes
from tripforge.requirements.model import COMPARE, AnyOf, Constant, Every, Members, Order, Requirement, Some, Total

NEVER_FAILS = Code("source_vacuous_dsl", "warning", "A program, or a part of it, holds on every plan.", "source")
NEVER_HOLDS = Code("source_impossible_dsl", "error", "A program holds on no plan, or contradicts another.", "source")
WEAK_ORDER = Code(
    "source_weak_dsl", "warning", "An order check also passes a plan that skips the first place.", "source"
)

_VACUOUS_BAN = (
    "if activity_type(activity)=='transportation': inner_city_transportation_set.add(activity_position(activity))"
)
_REAL_BAN = (
    "if activity_transports(activity)!=[]: "
    "inner_city_transportation_set.add(innercity_transport_type(activity_transports(activity)))"
)


def _holds_of_nothing(leaf: Requirement) -> bool:
    return isinstance(leaf, Every) or (isinstance(leaf, Members) and leaf.relation in ("none", "only"))


def _fixed_verdict(leaf: Requirement) -> tuple[bool, str] | None:
    """The verdict that a leaf gives whatever the plan, and why."""
    if isinstance(leaf, Constant):
        return leaf.holds, "its result does not depend on the plan"
    if empty := next(filter(is_empty, scopes(leaf)), None):
        reason = f"it tests the activity type {', '.join(map(repr, sorted(empty.types or ())))}, which no plan has"
        if isinstance(leaf, Total):
            return COMPARE[leaf.op](0, leaf.value), reason
        return _holds_of_nothing(leaf), reason
    if isinstance(leaf, Members) and leaf.feature == "mode" and leaf.relation == "only":
        return (True, "it allows every mode") if {"taxi", "metro", "walk"} <= set(leaf.values) else None
    if isinstance(leaf, Total) and (leaf.value < 0 or (leaf.value == 0 and leaf.op in ("<", ">="))):
        return COMPARE[leaf.op](0, leaf.value), f"it compares a total with {leaf.value:g}"
    if isinstance(leaf, Some):
        starts = [str(c.value) for c in leaf.conditions if c.field == "start_time" and c.op in ("==", ">=", ">")]
        ends = [str(c.value) for c in leaf.conditions if c.field == "end_time" and c.op in ("==", "<=", "<")]
        if starts and ends and min(ends) < max(starts):
            return False, f"the stop must end by {min(ends)} and not start before {max(starts)}"
    return None


def _never_holds(leaf: Requirement) -> str | None:
    verdict = _fixed_verdict(leaf)
    return f"It can never hold: {verdict[1]}." if verdict and not verdict[0] else None


def _idle_parts(case: Case, program: Program) -> Iterator[Finding]:
    uid = case.query.uid
    for leaf in program.leaves:
        if (verdict := _fixed_verdict(leaf)) and verdict[0]:
            whole = " Nor, then, can the either-or." if isinstance(program.requirement, AnyOf) else ""
            mended = program.source.replace(_VACUOUS_BAN, _REAL_BAN) if _VACUOUS_BAN in program.source else None
            yield NEVER_FAILS.at(uid, program.field, f"It can never fail: {verdict[1]}.{whole}", suggestion=mended)
        elif case.query.trip.days == 1 and isinstance(leaf, Members) and _holds_of_nothing(leaf):
            if place_kind(leaf.scope) == "accommodation":
                yield NEVER_FAILS.at(uid, program.field, "It can never fail: it bans hotels on a day trip.")
        elif isinstance(leaf, Order) and not leaf.both_required:
            yield WEAK_ORDER.at(uid, program.field, f"The order also holds if {leaf.first.name!r} is never visited.")
    if "00000000" in program.source or "99999999" in program.source:
        for noisy in NOISY_NUMBER.finditer(program.source):
            if noisy[0] not in case.query.text:
                message = f"The program has {noisy[0]}."
                yield FLOAT_NOISE.at(
                    uid, program.field, message, span=noisy.span(), suggestion=f"{float(noisy[0]):.10g}"
                )


def _contradictions(case: Case) -> Iterator[Finding]:
    lists = [
        (program, part)
        for program in case.programs
        for part in conjuncts(program.requirement)
        if isinstance(part, Members)
    ]
    for banning, ban in lists:
        for wanting, wish in lists if ban.relation == "none" else ():
            if wish.relation in ("all", "any") and (wish.feature, wish.scope) == (ban.feature, ban.scope):
                clash = [value for value in wish.values if value in ban.values]
                if clash and (wish.relation == "all" or len(clash) == len(wish.values)):
                    yield NEVER_HOLDS.at(
                        case.query.uid, banning.field, f"It bans {clash[0]!r}, which {wanting.field} demands."
                    )


def check(case: Case) -> Iterator[Finding]:
    yield from case.obstacles(NEVER_HOLDS, _never_holds)
    yield from _contradictions(case)
    for program in case.programs:
        yield from _idle_parts(case, program)

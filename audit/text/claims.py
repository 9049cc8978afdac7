"""What a text must say to state a program."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from audit.text.lexicon import label_key
from tripforge.clock import to_clock, to_minutes
from tripforge.requirements import model, read_program
from tripforge.requirements.model import OPPOSITE, Condition, Op, Requirement, Scope

_MEALS = frozenset(["breakfast", "lunch", "dinner"])
_TYPES_OF_TOPIC = {
    "dining": _MEALS,
    "lodging": frozenset(["accommodation"]),
    "sights": frozenset(["attraction"]),
    "intercity": frozenset(["train", "airplane"]),
}
_PLAN_KEYS = ("TrainID", "FlightID")
_MODES = frozenset(["taxi", "metro", "walk"])
_UNITS = {"cost": "money", "price": "money", "minutes": "minutes", "km": "km"}


@dataclass(frozen=True, slots=True)
class Fact:
    """One value that the text must hold."""

    tag: str  # of the token that states it
    value: str | float
    unit: str | None = None  # of a number; None for a count
    op: Op | None = None  # of a number or a time
    negated: bool | None = None  # None: a negation near it belongs to a bound, or does not matter
    spelling: str = ""  # of a label, as the program has it

    def __str__(self) -> str:
        if isinstance(self.value, str):
            return repr(self.spelling or self.value)
        if self.tag == "clock":
            return to_clock(int(self.value))
        figure = f"{self.value:.10g}"
        return {"day": f"day {figure}", "bed": f"room type {figure}"}.get(self.tag, figure)


@dataclass(frozen=True, slots=True)
class Claim:
    """One simple requirement. The first fact is the one that tells best where the text states it."""

    shape: str  # amount, list, stop, window, cover, exact, order, service, departure, arrival, each or literals
    facts: tuple[Fact, ...]
    topic: str | None = None  # whose figure or place it is
    relation: str | None = None  # of a list, as in `Members`
    cue: str | None = None  # a tag that its clause should have
    optional: bool = False  # it follows from the trip, so it need not be said
    branches: tuple[tuple[int, int], ...] = ()  # (either-or, branch) for each either-or round it, outermost first

    def __str__(self) -> str:
        return ", ".join(map(str, self.facts))


# Stands for what a program asks that has no value to look for, so that any clause might state it.
UNREAD = Claim("literals", (Fact("unread", ""),), optional=True)


def _topic(scope: Scope) -> str | None:
    return next((topic for topic, types in _TYPES_OF_TOPIC.items() if scope.types and scope.types <= types), None)


def _scope_facts(scope: Scope) -> tuple[Fact, ...]:
    facts = [Fact("name", scope.name)] if scope.name else []
    facts += [Fact("day", float(scope.day))] if scope.day else []
    facts += [Fact("mode", scope.mode)] if scope.mode else []
    facts += [Fact("free", 0.0)] if scope.free else []
    return tuple(facts)


def _unit(measure: str) -> str | None:
    return _UNITS.get(measure.rpartition("_")[2])


def _condition_fact(condition: Condition) -> Fact:
    field, op, value = condition.field, condition.op, condition.value
    if not isinstance(value, str):
        if field == "room_type":
            return Fact("bed", float(value), negated=op == "!=")
        return Fact("number", float(value), _unit(field), op)
    if field.endswith("_time"):
        try:
            return Fact("clock", float(to_minutes(value)), op=op)
        except ValueError:
            return Fact("name", value)
    return _word_fact(value, op == "!=")


def _word_fact(value: str, negated: bool) -> Fact:
    tag = "mode" if value in _MODES else "meal" if value in _MEALS else "service"
    return Fact(tag, value, negated=negated)


def _total(total: model.Total) -> Iterator[Claim]:
    measure, scope = total.measure, total.scope
    if measure in ("days", "people"):
        return
    if measure == "cost" and total.value == 0 and total.op in ("<=", "==") and _topic(scope) == "sights":
        yield Claim("list", (Fact("free", 0.0, negated=False), *_scope_facts(scope)), "sights", "only")
        return
    topic = "local" if measure.startswith("journey") or scope.mode else _topic(scope)
    facts = (Fact("number", float(total.value), _unit(measure), total.op), *_scope_facts(scope))
    if measure == "walk_km":
        facts += (Fact("mode", "walk"),)
    yield Claim("amount", facts, topic or ("total" if _unit(measure) == "money" else None))


def _members(members: model.Members) -> Iterator[Claim]:
    negated = members.relation == "none"

    def fact(value: str) -> Fact:
        if members.feature == "label":
            return Fact("label", label_key(value) or value, negated=negated, spelling=value)
        if members.feature == "name" and value not in _MODES:
            return Fact("name", value, negated=negated)
        return _word_fact(value, negated)

    listed = [value for value in members.values if value.strip()]
    if len(listed) < len(members.values):
        yield UNREAD
    if members.feature == "type":
        listed = [value for value in listed if value not in ("attraction", "accommodation")]
    if listed:
        yield Claim("list", (*map(fact, listed), *_scope_facts(members.scope)), _topic(members.scope), members.relation)


def _some(some: model.Some) -> Iterator[Claim]:
    conditions = sorted(some.conditions, key=lambda condition: condition.field != "start_time")
    facts = (*_scope_facts(some.scope), *map(_condition_fact, conditions))
    ops = "".join(fact.op[0] for fact in facts if fact.tag == "clock" and fact.op)
    shape = {"><": "window", "<>": "cover", "==": "exact"}.get(ops, "stop")
    cue = None
    if len(ops) == 1:
        cue = "starts" if conditions[0].field == "start_time" else "ends"
    if facts:
        yield Claim(
            shape, (replace(facts[0], negated=None if facts[0].op else False), *facts[1:]), _topic(some.scope), cue=cue
        )


def _every(every: model.Every) -> Iterator[Claim]:
    condition, when = every.condition, every.when
    if condition.field in ("tickets", "metro_tickets", "cars"):
        cue = "car" if condition.field == "cars" else "ticket"
        yield Claim("each", (_condition_fact(condition),), cue=cue, optional=True)
        return
    # "Not by taxi means within 3 km" is said as "over 3 km means by taxi".
    if len(when) == 1 and when[0].field == "mode" and when[0].op == "!=":
        condition, when = replace(when[0], op="=="), (replace(condition, op=OPPOSITE[condition.op]),)
    is_rooms = condition.field == "rooms"
    facts = (*map(_condition_fact, (*when, condition)), *_scope_facts(every.scope))
    yield Claim(
        "each", facts, _topic(every.scope), cue="room" if is_rooms else None, optional=is_rooms and condition.op == ">="
    )


def _leaf_claims(requirement: Requirement) -> Iterator[Claim]:
    match requirement:
        case model.Total():
            yield from _total(requirement)
        case model.Members():
            yield from _members(requirement)
        case model.Some():
            yield from _some(requirement)
        case model.Every():
            yield from _every(requirement)
        case model.Order(first, second) if first.name and second.name:
            yield Claim("order", (Fact("name", first.name), Fact("name", second.name)))
        case model.Intercity(direction, condition):
            shape = {"type": "service", "start_time": "departure"}.get(condition.field, "arrival")
            yield Claim(shape, (_condition_fact(condition),), direction)
        case model.HotelNear(place, op, km):
            yield Claim("amount", (Fact("number", float(km), "km", op), Fact("name", place)), cue="near")
        case model.Opaque(strings, numbers):
            yield UNREAD
            yield from _literal_claims(strings, numbers)
        case model.Constant(False):
            yield UNREAD


def _literal_claims(strings: tuple[str, ...], numbers: tuple[float, ...]) -> Iterator[Claim]:
    """Of a program that is not understood, the text must hold the names, and may hold the other literals."""
    for text in strings:
        if key := label_key(text):
            yield Claim("literals", (Fact("label", key, spelling=text),))
        elif text[:2].isdigit() and text[2:3] == ":":
            yield Claim(
                "literals", (replace(_condition_fact(Condition("start_time", "==", text)), op=None),), optional=True
            )
        elif (text != text.lower() or not text.isascii()) and text not in _PLAN_KEYS:
            yield Claim("literals", (Fact("name", text),))
        else:
            yield Claim("literals", (replace(_word_fact(text, False), negated=None),), optional=True)
    for number in numbers:
        yield Claim("literals", (Fact("number", float(number), "any"),), optional=True)


def _claims(requirement: Requirement, branches: tuple[tuple[int, int], ...]) -> Iterator[Claim]:
    if isinstance(requirement, model.AllOf):
        for part in requirement.parts:
            yield from _claims(part, branches)
    elif isinstance(requirement, model.AnyOf):
        # A branch that only guards against a shorter trip is not said.
        parts = [part for part in requirement.parts if not (isinstance(part, model.Total) and part.measure == "days")]
        for number, part in enumerate(parts):
            yield from _claims(part, (*branches, (hash(requirement), number)) if len(parts) > 1 else branches)
    else:
        for claim in _leaf_claims(requirement):
            yield replace(claim, branches=branches) if branches and claim is not UNREAD else claim


@lru_cache(maxsize=4096)
def claims_of(program: str) -> tuple[Claim, ...]:
    return tuple(dict.fromkeys(_claims(read_program(program), ())))

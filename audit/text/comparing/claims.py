"""Requirements as flat claims, so that two that mean the same are equal however they were put."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, assert_never

from audit.text.labels import label_meaning
from tripforge.queries import Trip
from tripforge.requirements import INTERCITY_TYPES, model, read_program
from tripforge.requirements.measures import MEASURES
from tripforge.requirements.model import OPPOSITE, Condition, Op, Requirement, Scope

_DIVISOR = re.compile(r"/\s*(\()?\s*(people_count|day_count)\(plan\)(?(1)\s*(-\s*1)?\s*\))")
_MODES = ("metro", "taxi", "walk")
_LEGS = ("outbound", "return")
_OTHER_SERVICE = {"train": "airplane", "airplane": "train"}
_INCLUSIVE: dict[str, Op] = {"<": "<=", ">": ">="}


class Claim(NamedTuple):
    """One simple requirement. Two claims of one kind can be compared field by field."""

    kind: str  # name, label, meal, mode, service, train_type, order, figure, nights or opaque
    subject: tuple[str, ...] = ()  # the names, labels or modes that it is about
    sense: str = "some"  # some, none or only; of a figure: sum, every, near, if or unless
    topic: frozenset[str] | None = None  # the types of activity, or the intercity leg
    when: int | str | None = None  # a day, or `Scope.daily`
    measures: tuple[str, ...] = ()  # these three are parallel
    ops: tuple[Op, ...] = ()
    values: tuple[str | float, ...] = ()


# For each choice round a claim, outermost first: what tells that choice from the others, and the claim's branch.
Path = tuple[tuple[object, int], ...]


def are_alternatives(one: Path, other: Path) -> bool:
    """Whether two claims lie in different branches of one choice."""
    for (choice, branch), (other_choice, other_branch) in zip(one, other, strict=False):
        if choice != other_choice or branch != other_branch:
            return choice == other_choice
    return False


def claims_of_program(program: str, trip: Trip) -> tuple[tuple[Claim, Path], ...]:
    """A cost for each person or night is a limit on the total, once the trip is known."""
    if "/" in program:
        divisors = {"people_count": trip.people, "day_count": trip.days}
        program = _DIVISOR.sub(lambda found: f"/{divisors[found[2]] - bool(found[3])}", program)
    return claims_of(read_program(program))


@lru_cache(maxsize=4096)
def claims_of(requirement: Requirement) -> tuple[tuple[Claim, Path], ...]:
    return tuple(dict.fromkeys(_placed(requirement, ())))


def _placed(requirement: Requirement, path: Path) -> Iterator[tuple[Claim, Path]]:
    if isinstance(requirement, model.AllOf):
        for part in requirement.parts:
            yield from _placed(part, path)
    elif letters := _train_types(requirement):
        yield letters, path
    elif branches := _branches(requirement):
        for number, part in enumerate(branches):
            yield from _placed(part, (*path, (hash(requirement), number)) if len(branches) > 1 else path)
    elif not isinstance(requirement, model.AnyOf):
        yield from ((claim, path) for claim in _claims(requirement))


def _branches(requirement: Requirement) -> list[Requirement]:
    if isinstance(requirement, model.AnyOf):
        # A branch that only guards against a shorter trip is not said.
        return [part for part in requirement.parts if not (isinstance(part, model.Total) and part.is_of_trip)]
    if isinstance(requirement, model.Members) and requirement.relation == "any":
        return [model.Members(requirement.feature, "all", (value,), requirement.scope) for value in requirement.values]
    return []


def _train_types(requirement: Requirement) -> Claim | None:
    """One claim for "the outbound train is a G, a D or a C"."""
    parts = requirement.parts if isinstance(requirement, model.AnyOf) else (requirement,)
    legs = [part for part in parts if isinstance(part, model.Intercity)]
    shapes = {(leg.direction, leg.condition.field, leg.condition.op) for leg in legs}
    if not legs or len(legs) != len(parts) or shapes != {(legs[0].direction, "train_type", "==")}:
        return None
    letters = tuple(sorted(str(leg.condition.value) for leg in legs))
    return Claim("train_type", letters, "only", frozenset([legs[0].direction]))


def _claims(leaf: model.Leaf) -> Iterator[Claim]:
    match leaf:
        case model.Total():
            yield from _total(leaf)
        case model.Members():
            yield from _members(leaf)
        case model.Some():
            yield from _some(leaf)
        case model.Every():
            yield _every(leaf)
        case model.Order(first, second):
            yield Claim("order", (first.name, second.name)) if first.name and second.name else _opaque(leaf)
        case model.Intercity(direction, condition):
            yield _leg(direction, condition)
        case model.HotelNear(place, op, km):
            yield _with_limits(Claim("figure", (place,), "near"), Condition("journey_km", op, km))
        case model.HotelEveryNight():
            yield Claim("nights")
        case model.Constant(holds):
            if not holds:
                yield _opaque(leaf)
        case model.Opaque():
            yield _opaque(leaf)
        case _:
            assert_never(leaf)


def _opaque(leaf: model.Leaf) -> Claim:
    return Claim("opaque", values=(repr(leaf),))


def _with_limits(claim: Claim, *conditions: Condition) -> Claim:
    """ "More than 3" is "at least 4". For a sum or a time, "under" and "at most" are taken to be the same."""
    limits = []
    for condition in conditions:
        op, value = condition.op, condition.value
        if op in _INCLUSIVE and MEASURES[condition.field].unit == "count" and not isinstance(value, str):
            value += 1 if op == ">" else -1
        limits.append((condition.field != "start_time", condition.field, _INCLUSIVE.get(op, op), value))
    if not limits:
        return claim
    _, measures, ops, values = zip(*sorted(limits, key=lambda limit: limit[:3]), strict=True)
    return claim._replace(measures=measures, ops=ops, values=values)


def joined(claims: Sequence[Claim]) -> Claim:
    """One claim with the limits of all these, which are about one thing."""
    limits = (limit for claim in claims for limit in zip(claim.measures, claim.ops, claim.values, strict=True))
    return _with_limits(claims[0], *(Condition(*limit) for limit in limits))


def _scoped(kind: str, sense: str, scope: Scope) -> Claim:
    subject = tuple(filter(None, (scope.name, scope.mode, "free" if scope.free else None)))
    return Claim(kind, subject, sense, scope.types, scope.daily or scope.day)


def _total(total: model.Total) -> Iterator[Claim]:
    if not total.is_of_trip:
        op: Op = "<=" if total.value == 0 and total.op == "==" else total.op
        yield _with_limits(_scoped("figure", "sum", total.scope), Condition(total.measure, op, total.value))


def _members(members: model.Members) -> Iterator[Claim]:
    feature, relation, scope = members.feature, members.relation, members.scope
    values = [value for value in members.values if value.strip()]
    if len(values) < len(members.values):
        yield _opaque(members)
    if not values:
        return
    if feature == "mode" or set(values) <= set(_MODES):  # the benchmark's older programs test a mode as a name
        yield from _modes(relation, values, scope.day or scope.daily)
    elif feature == "type" and set(values) <= INTERCITY_TYPES:
        yield from _services(relation, values)
    elif feature == "train_type" and relation == "only":
        yield from (Claim(feature, tuple(sorted(values)), "only", frozenset([leg])) for leg in _LEGS)
    elif feature == "train_type" and relation == "none":
        yield from (_leg(leg, Condition(feature, "!=", value)) for leg in _LEGS for value in values)
    elif feature == "type":
        yield from _listed(Claim("meal", when=scope.day or scope.daily), relation, values)
    else:
        meanings = list(map(label_meaning, values)) if feature == "label" else values
        yield from _listed(_scoped(feature, "some", scope), relation, meanings)


def _listed(base: Claim, relation: str, values: list[str]) -> Iterator[Claim]:
    if relation in ("only", "exactly"):
        yield base._replace(subject=tuple(sorted(set(values))), sense="only")
    if relation != "only":
        yield from (base._replace(subject=(value,), sense="none" if relation == "none" else "some") for value in values)


def _modes(relation: str, modes: list[str], when: int | str | None) -> Iterator[Claim]:
    """There are three modes, so allowing only two is banning the third."""
    if relation in ("all", "exactly"):
        yield from (Claim("mode", (mode,), "some", when=when) for mode in modes)
    banned = {"none": modes, "all": []}.get(relation, [mode for mode in _MODES if mode not in modes])
    yield from (Claim("mode", (mode,), "none", when=when) for mode in banned)


def _services(relation: str, services: list[str]) -> Iterator[Claim]:
    if relation == "all" or (relation == "exactly" and len(services) > 1):
        yield from (Claim("service", (service,)) for service in services)
    elif relation == "none" or len(services) == 1:
        op: Op = "!=" if relation == "none" else "=="
        yield from (_leg(leg, Condition("type", op, service)) for leg in _LEGS for service in services)


def _leg(direction: str, condition: Condition) -> Claim:
    """There are two services, so banning one on a leg is asking for the other."""
    leg, value = frozenset([direction]), str(condition.value)
    if condition.field == "type":
        return Claim("service", (_OTHER_SERVICE.get(value, value) if condition.op == "!=" else value,), topic=leg)
    if MEASURES[condition.field].unit == "word":
        return Claim(condition.field, (value,), "none" if condition.op == "!=" else "some", leg)
    return _with_limits(Claim("figure", sense="every", topic=leg), condition)


def _some(some: model.Some) -> Iterator[Claim]:
    scope = some.scope
    if scope.name or some.conditions:
        yield _with_limits(_scoped("name" if scope.name else "figure", "some", scope), *some.conditions)
    elif scope.mode:
        yield from _modes("all", [scope.mode], scope.day or scope.daily)
    elif scope.types and len(scope.types) == 1 and scope.types <= {"breakfast", "lunch", "dinner"}:
        yield Claim("meal", tuple(scope.types), when=scope.day or scope.daily)
    else:
        yield from _total(model.Total("count", ">=", 1, scope))


def _every(every: model.Every) -> Claim:
    condition, scope = every.condition, every.scope
    if condition.field in ("tickets", "metro_tickets"):  # one sentence states both
        return _with_limits(Claim("figure", sense="every"), Condition("tickets", condition.op, condition.value))
    # What no journey may be: "over 3 km means by taxi" and "not by taxi means within 3 km" both forbid the same.
    forbidden = [*every.when, Condition(condition.field, OPPOSITE[condition.op], condition.value)]
    if scope.mode and condition.field == "journey_km":
        forbidden.append(Condition("mode", "==", scope.mode))
    modes = [part for part in forbidden if part.field == "mode"]
    if len(modes) == 1 and len(forbidden) == 1 and modes[0].op == "==":
        return Claim("mode", (str(modes[0].value),), "none", when=scope.day or scope.daily)
    if len(modes) == 1:
        claim = Claim("figure", (str(modes[0].value),), "if" if modes[0].op == "!=" else "unless", when=scope.day)
        return _with_limits(claim, *(part for part in forbidden if part is not modes[0]))
    return _with_limits(_scoped("figure", "every", scope), *every.when, condition)

"""What a clause asks of a list of places or labels: all of them, any, none, or only those."""

from collections.abc import Iterable
from typing import Literal

from audit.text.reader.clauses import Clause, use
from audit.text.reader.figures import use_references
from audit.text.reader.model import all_of, any_of
from audit.text.reader.remarks import allows_just_one
from audit.text.reader.senses import bound_of, is_refused
from audit.text.reader.tokens import Token, token_at
from tripforge.requirements import ACTIVITY_TYPES
from tripforge.requirements.model import Members, Requirement, Scope
from tripforge.sandbox.layout import PlaceKind

Relation = Literal["all", "any", "none", "only"]

KIND_OF_TAG: dict[str, PlaceKind] = {
    "dining": "restaurant",
    "meal": "restaurant",
    "lodging": "accommodation",
    "sights": "attraction",
}


def cued_kind(clause: Clause, place: Token) -> PlaceKind | None:
    """The kind of place that the nearest verb or noun means."""
    is_timed = not {"clock", "minutes"}.isdisjoint(clause.anchors)  # then "stay" means linger
    for side in (clause.before(place), clause.after(place)):
        for token in side:
            if "name" in token.tags and not clause.has("listing"):
                break
            if not token.tags.isdisjoint(KIND_OF_TAG) and not token.has("label"):
                return next(kind for tag, kind in KIND_OF_TAG.items() if tag in token.tags)
            if "stay" in token.tags and not is_timed:
                return "accommodation"
    return None


def scope_of(clause: Clause, kind: PlaceKind | None) -> Scope:
    """The activities at a kind of place, or only the meals that the clause names."""
    meals = [token for token in clause.tokens if "meal" in token.tags]
    if kind not in ("restaurant", None) or not meals:
        return Scope(ACTIVITY_TYPES[kind] if kind else None)
    names = frozenset(str(token.value) for token in use(meals))
    return Scope(ACTIVITY_TYPES["restaurant"] if "all" in names else names)


def tag_frequency(clause: Clause) -> None:
    """Makes a proviso of "twice" or "at least three", which ask for more than a visit."""
    use_references(clause)
    items = sum(token.has("name", "label") for token in clause.tokens)
    for number in clause.numbers("sights", "meals", "journeys", "nights", "hotels", None):
        if number.figure == items and number.unit in ("sights", "hotels", None):  # "two places: A and B"
            number.used = True
        elif number.unit or clause.has("label"):
            bound_of(clause, number)
            number.retag("proviso")


def relation_of(clause: Clause, items: list[Token]) -> Relation:
    _tag_not_both(clause, items)
    is_doubly_negated = len(clause.find("neg")) == 2  # "don't miss A or B" asks for both
    if is_refused(clause):
        clause.take("per_meal", "per_night", "per_day", "all", "any", "either", "if")
        if clause.refused:  # "we have been there before, so skip it"
            clause.take("before")
        return "none"
    if is_doubly_negated or clause.has("refusal"):
        clause.take("either")
    is_choice = _is_choice(clause, items) and not is_doubly_negated
    if _is_exclusive(clause, items[0]):
        return "only"
    clause.take("all")
    return "any" if is_choice else "all"


def _is_choice(clause: Clause, items: list[Token]) -> bool:
    says_any = bool(clause.take("any"))
    if says_any:
        clause.take("min")
    if len(items) == 1:
        return False
    ones = [token for token in clause.after(items[-1]) if token.has("number") and token.figure == 1]
    is_one_enough = bool(ones) and clause.has("allow", "min") and not clause.has("both", "each", "all")
    has_or = any(token.has("or") and token.has("listing") for token in clause.tokens)
    if not (says_any or is_one_enough or has_or or allows_just_one(clause)):
        return False
    use([token for token in clause.find("either") if token.start < items[-1].start])
    return True


def _is_exclusive(clause: Clause, first: Token) -> bool:
    """Whether only these will do: "only", "every meal", "all our hotels"."""
    if clause.take("only", "per_meal", "per_night"):
        clause.take("all")
        return True
    before = [token for token in reversed(clause.before(first)) if not token.has("filler", "we", "i")]
    for position, token in enumerate(before):
        is_always = token.has("always") and clause.has("stay", "lodging", "dining")
        is_every_place = any(
            token_at(before, position + step).has(*KIND_OF_TAG) for step in (-1, 1)
        ) and not clause.has("min")
        if token.has("all") and not token.used and (is_always or is_every_place):
            token.used = True
            return True
    return False


def _tag_not_both(clause: Clause, items: list[Token]) -> None:
    """Unlike "skip both A and B", the words "do not visit both A and B" ban neither."""
    before = clause.before(items[0])
    if len(items) > 1 and any(token.has("neg") and not token.has("refusal") for token in before):
        for token in before:
            if token.has("pair"):
                token.retag("proviso")


def members(feature: str, relation: Relation, values: Iterable[tuple[Scope, str]]) -> Requirement:
    """One requirement on values that may lie in several scopes."""
    groups: dict[Scope, dict[str, None]] = {}
    for scope, value in values:
        groups.setdefault(scope, {})[value] = None
    parts: list[Requirement] = [Members(feature, relation, tuple(group), scope) for scope, group in groups.items()]
    return any_of(parts) if relation == "any" else all_of(parts)

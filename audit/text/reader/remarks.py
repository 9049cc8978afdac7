"""Remarks on a wish: what its figure counts ("hotels included") and what it leaves free ("in any order")."""

from collections.abc import Iterator

from audit.text.reader.clauses import Clause, use
from audit.text.reader.model import Hedge
from audit.text.reader.tokens import Span, Token, tag_set

_COUNTING = ("including", "excluding", "included", "excluded")
_REMARKING = frozenset([*_COUNTING, "metro_walks", "needless", "allow", "may"])
# The parts of a trip that a figure may count, by the tag that names each.
_PARTS = {
    "metro_walks": "metro_walks",
    "transfers": "transfers",
    "intercity": "intercity",
    "service": "intercity",
    "both_ways": "intercity",
    "lodging": "lodging",
    "dining": "dining",
    "meal": "dining",
    "sights": "sights",
    "local": "local",
    "mode": "local",
    "extra": "extras",
}
EVERYTHING = frozenset(_PARTS.values()) - {"extras"}
# What a permission can be about without loosening the wish itself.
_FREEDOMS = tag_set(
    "proviso both all other any_order whichever first then either_way any number dining lodging sights local",
    "transport intercity unit outbound return both_ways only",
)


def is_remark(phrase: Clause) -> bool:
    if _REMARKING.isdisjoint(phrase.tags):
        return False
    if phrase.has("metro_walks") and not phrase.has("number", "name", "label"):
        return True
    if phrase.has(*_COUNTING):
        return set(phrase.anchors) <= {"service", "mode", "meal", "extra"}
    return _is_permission(phrase)


def _is_permission(phrase: Clause) -> bool:
    if phrase.asks or (phrase.has("day", "meet", "condition", "lead") and not phrase.has("both", "needless")):
        return False
    if phrase.has("needless"):
        return not phrase.anchors
    is_allowed = phrase.has("allow") or (phrase.has("may") and phrase.has("other", "same_day", "adjacent"))
    return (is_allowed and not phrase.has("neg", "if")) or (phrase.has("allow") and phrase.has("both"))


def _parts(remark: Clause) -> Iterator[tuple[Token, str, bool]]:
    """Each part that a remark names, and whether it is counted."""
    counted = not remark.has("excluded", "excluding", "allow")
    if remark.has("included", "excluded", "allow") and not remark.has("including"):
        counted ^= sum(not token.has("excluded") for token in remark.take("neg")) % 2 == 1
    for token in remark.tokens:
        if token.has("including", "excluding"):
            counted = token.has("including") and not remark.take("neg")
        elif token.has("neg") and not token.used:
            counted, token.used = False, True
        elif part := next((part for tag, part in _PARTS.items() if tag in token.tags), None):
            yield token, part, counted


def counting_provisos(clause: Clause, counts: frozenset[str]) -> list[Span]:
    """The remarks that change what a figure counts. `counts` is what it counts when nothing is said."""
    provisos = []
    for remark in clause.remarks:
        if not remark.has("metro_walks", *_COUNTING):
            continue
        parts = list(_parts(remark))
        if remark.has("meal") and not remark.has("dining") and len(parts) == 1:  # "breakfast included" is a wish
            continue
        use([token for token, _, _ in parts])
        remark.take(
            *_COUNTING, "allow", "total", "all", "if", "needless", "both_ways", "whichever", "moving", "or", "then"
        )
        if any(counted != (part in counts) for _, part, counted in parts):
            provisos.append(remark.span)
    return provisos


def _permissions(clause: Clause) -> list[Clause]:
    return [remark for remark in clause.remarks if not remark.has("metro_walks", *_COUNTING)]


def allows_just_one(clause: Clause) -> bool:
    """Whether a remark says that one item of a list is enough, or that not all are needed."""
    for remark in _permissions(clause):
        if remark.has("proviso", "whichever", "other", "any_order", "either_way"):
            continue
        has_one = any(token.figure == 1 for token in remark.tokens if token.has("number"))
        if (
            (has_one and not remark.has("both", "each"))
            or remark.has("any", "either")
            or (remark.has("needless") and remark.has("both", "all"))
        ):
            return True
    return False


def use_permission(remark: Clause) -> Hedge | None:
    """Uses up a permission. One that names no freedom, as "but that is optional", is a hedge on the wish itself."""
    if _REMARKING.isdisjoint(remark.tags) or not _is_permission(remark):
        return None
    remark.take(
        *_FREEDOMS,
        "allow",
        "needless",
        "may",
        "either",
        "if",
        "neg",
        "meet",
        "just",
        "different",
        "between",
        "or",
        "past",
    )
    is_hedge = remark.has("needless") and not remark.has(*_FREEDOMS)
    return Hedge(remark.span, plain=False) if is_hedge else None


def use_permissions(clause: Clause) -> Hedge | None:
    hedges = [use_permission(remark) for remark in clause.remarks]
    return next(filter(None, hedges), None)

"""Words that are harmless elsewhere, but that change the wish beside them in a way that no reader understands."""

from collections.abc import Iterator
from itertools import pairwise

from audit.text.reader.clauses import Clause
from audit.text.reader.grouping import is_choice_heading
from audit.text.reader.tokens import Token

_FIGURES = frozenset(["money", "km", "minutes", "count", "clock"])


def tag_doubts(clauses: list[Clause]) -> None:
    """Makes such words unknown, so that they are left unread."""
    doubts = [token for clause in clauses if clause.asks for token in _in_wish(clause)]
    for before, clause in pairwise(clauses):  # "no taxis unless necessary"
        is_empty_branch = "or" in clause.joint and before.asks and not clause.asks and not clause.has("number")
        if is_empty_branch and not clause.has("both_allowed", "both") and not is_choice_heading(clause):
            doubts.append(clause.tokens[0])
    for token in doubts:
        token.retag("unknown")
        token.used = False


def _in_wish(clause: Clause) -> Iterator[Token]:
    has_figure = not _FIGURES.isdisjoint(clause.anchors)
    if clause.has("neg") and not has_figure:
        yield from _partly_negated(clause)
    if clause.has("trip_fact"):
        return
    if clause.has("member") and not {"money", "bed"}.isdisjoint(clause.anchors):  # "twin rooms for the kids"
        yield from (token for token in clause.tokens if token.has("member"))
    if not has_figure:
        yield from _narrowing(clause)


def _partly_negated(clause: Clause) -> Iterator[Token]:
    """In "not only taxis" and "not hot pot every day", nothing is banned."""
    negation = next((token for token in clause.tokens if token.has("neg") and not token.has("refusal")), None)
    if negation is None:
        return
    has_value = False
    for token in clause.after(negation):
        has_value = has_value or token.has("name", "label", "mode", "service")
        if token.has("per") or (not has_value and token.has("all", "only", "total")):
            yield token


def _narrowing(clause: Clause) -> Iterator[Token]:
    if clause.has("name") and len(clause.anchors) == 1:  # "visit it last", "spend a day there"
        yield from (token for token in clause.tokens if token.has("final"))
        if not clause.has("day", "whichever", "lodging", "stay"):
            yield from (token for token in clause.tokens if token.unit == "days" and token.has("unit"))
    if clause.anchors == ["mode"] and clause.has("neg"):  # "no long taxi rides", "no taxis to restaurants"
        yield from (token for token in clause.tokens if token.has("size", "dining", "lodging", "sights"))

"""The things that a text names, and whether it refuses each. This holds up where a clause is only partly understood."""

from collections.abc import Iterator

from audit.text.labels import label_kinds
from audit.text.reader.clauses import Clause
from audit.text.reader.context import Context
from audit.text.reader.model import Mention
from audit.text.reader.tokens import Token

_KINDS = ("name", "label", "mode", "service", "bed", "extra", "vague")
_UNCLEAR = ("needless", "unsure", "sparing", "excluding", "excluded", "particle", "past")
_AVOIDED = ("tiring", "crowded", "costly")
_COMPARATIVES = ("under", "over", "before", "after", "number")


def mentions_in(clauses: list[Clause], context: Context) -> Iterator[Mention]:
    """To be called once the clauses have been read."""
    for position, clause in enumerate(clauses):
        if not clause.has(*_KINDS):
            continue
        neighbours = [
            other for other in clauses[max(0, position - 1) : position + 2] if other.sentence == clause.sentence
        ]
        for token in clause.tokens:
            if not token.tags.isdisjoint(_KINDS):
                value = "" if token.value is None else str(token.value)
                yield Mention(
                    _kind(token, context), value, token.convention, token.span, _is_refused(token, clause, neighbours)
                )


def _kind(token: Token, context: Context) -> str:
    if token.convention:
        return context.conventions[token.convention].kind
    kinds = label_kinds(context.lang).get(str(token.value)) if token.has("label") else None
    return kinds[0] if kinds else next(kind for kind in _KINDS if token.has(kind))


def _is_refused(token: Token, clause: Clause, neighbours: list[Clause]) -> bool | None:
    if token.has("vague"):  # "not too tiring", but not "popular places will not disappoint"
        return _is_taste_refused(token, clause)
    if clause.refused or any(word.has("neg") for word in clause.shared):
        return True
    negations = [word for word in clause.tokens if "neg" in word.tags and not _bounds_a_figure(word, clause)]
    if clause.has(*_UNCLEAR) or len(negations) > 1:
        return None
    if negations:
        return True if _reaches(negations[0], token, clause) else None
    is_negated_beside = any(other.find("neg") and not other.asks for other in neighbours)
    return None if is_negated_beside else False


def _is_taste_refused(token: Token, clause: Clause) -> bool | None:
    if any(word.has("neg") for word in clause.before(token)[:3]):
        return True
    return False if token.value in _AVOIDED and not clause.has("neg", *_UNCLEAR) else None


def _reaches(negation: Token, token: Token, clause: Clause) -> bool:
    """In "not too expensive a hot pot", the negation stops short."""
    start, end = sorted((negation.start, token.start))
    between = [word for word in clause.tokens if start < word.start < end]
    is_of_something_else = any(word.has("vague", "number") and not word.has("weak") for word in between)
    is_listed = any(word.has("and", "or", "comma") for word in between)
    is_far_after = negation.start > token.start and len(between) > 4 and not is_listed
    return not (is_of_something_else or is_far_after) and sum(word.has("unknown") for word in between) <= (
        3 if is_listed else 1
    )


def _bounds_a_figure(negation: Token, clause: Clause) -> bool:
    return any(word.has(*_COMPARATIVES) and not word.has("weak") for word in clause.after(negation)[:2])

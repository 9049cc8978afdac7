"""What the words round a value do to it: negate it, or make it an upper or a lower bound."""

from typing import NamedTuple

from audit.text.clauses import VALUES, Clause
from audit.text.tokens import Token

_BOUNDS = {"max": "<=", "min": ">=", "under": "<", "over": ">", "exact": "=="}
_BOUNDS_BEFORE_TIME = _BOUNDS | {"before": "<", "after": ">", "until": ">=", "from": ">=", "by": "<="}
_BOUNDS_AFTER_NUMBER = {"max": "<=", "min": ">=", "exact": "=="}
_BOUNDS_AFTER_TIME = _BOUNDS_AFTER_NUMBER | {"before_it": "<", "after_it": ">"}
_COMPARISONS = frozenset(["under", "over", "before", "after"])
_OPPOSITE = {"<=": ">", ">": "<=", ">=": "<", "<": ">=", "==": "!=", None: "!="}


class Bound(NamedTuple):
    op: str | None  # None if no word bounds the figure
    word: Token | None


def negations(tokens: list[Token]) -> list[Token]:
    """The negations among these tokens, without those of a bound such as "no later than"."""
    return [
        token
        for token, following in zip(tokens, [*tokens[1:], None], strict=False)
        if ("neg" in token.tags or "neg_after" in token.tags) and not (following and following.tags & _COMPARISONS)
    ]


def _is_odd(found: list[Token]) -> bool:
    """Whether negations leave one over. "Neither A nor B" and "not A nor B" negate once."""
    return bool(found) and (sum("or" not in word.tags for word in found) or 1) % 2 == 1


def _is_taken_back(clauses: list[Clause], token: Token) -> bool:
    """Whether the next clause bans what this one only mentions, as in "we have seen A, so skip it"."""
    clause = clauses[token.clause]
    if "name" not in token.tags or "verb" in clause.tags or clause is clauses[-1]:
        return False
    following = clauses[clause.index + 1]
    refers_back = "them" in following.tags or "we" not in clause.tags
    is_bare = following.sentence == clause.sentence and VALUES.isdisjoint(following.tags) and not following.remark
    return refers_back and is_bare and _is_odd(negations(following.tokens))


def _own_negation(clause: Clause, token: Token) -> bool:
    if "neg" not in clause.tags and "neg_after" not in clause.tags:
        return False
    found = negations(clause.tokens)
    leading = [word for word in found if word.start < token.start]
    if leading:
        return _is_odd(leading)
    # "A must not be visited": a negation follows its subject, unless it has an object of its own.
    return _is_odd(found) and not any(later.tags & VALUES for later in clause.after(found[0]))


def is_negated(clauses: list[Clause], token: Token) -> bool | None:
    """Whether the text bans this value; None if it can be read either way."""
    clause = clauses[token.clause]
    if _own_negation(clause, token):
        return True
    if not clause.index or not clause.tags.isdisjoint(("wish", "neg", "only")):
        return False
    previous = clauses[clause.index - 1]
    if "we" in clause.tags or previous.sentence != clause.sentence or not _own_negation(previous, token):
        return _is_taken_back(clauses, token)
    if VALUES.isdisjoint(previous.tags) and "colon" in clause.joint:
        return True
    return None if clause.joint in ({"or"}, {"and"}) else False


def _is_figure(token: Token) -> bool:
    return "clock" in token.tags or ("number" in token.tags and "weak" not in token.tags)


def _up_to_next_figure(tokens: list[Token]) -> list[Token]:
    return tokens[: next((index for index, token in enumerate(tokens) if _is_figure(token)), len(tokens))]


def _first_bound(tokens: list[Token], ops: dict[str, str]) -> Bound:
    for distance, token in enumerate(tokens):
        if "number" in token.tags:  # the bound of "at least one night"
            break
        for tag in ops.keys() & token.tags:
            if not distance or tag not in ("by", "from", "until"):
                return Bound(ops[tag], token)
    return Bound(None, None)


def bound_of(clause: Clause, figure: Token) -> Bound:
    """The comparison that a clause puts on a number or a time, with any negation applied."""
    is_time = "clock" in figure.tags
    before, after = _up_to_next_figure(clause.before(figure)[::-1]), _up_to_next_figure(clause.after(figure))
    op, word = _first_bound(before, _BOUNDS_BEFORE_TIME if is_time else _BOUNDS)
    scope = before
    if op is None:
        is_last = len(after) == len(clause.after(figure))
        op, word = _first_bound(
            after if is_last else after[:1], _BOUNDS_AFTER_TIME if is_time else _BOUNDS_AFTER_NUMBER
        )
        scope = before + after if is_last and op and is_time else before
    if word and "until" in word.tags:
        return Bound(op, word)
    return Bound(_OPPOSITE[op] if sum("neg" in token.tags for token in scope) % 2 else op, word)

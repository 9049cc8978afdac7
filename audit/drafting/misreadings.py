"""Wishes that the reader finds, but whose words may not ask for them. They get no program."""

from itertools import pairwise

from audit.drafting.merging import DraftedWish
from audit.text import Reading, Wish
from tripforge.requirements import conjuncts
from tripforge.requirements.model import Intercity, Members, Requirement, Total

# A known word of these sorts that the reader could not place turns a wish into another, as "near" and "not" do.
_MEANING_CHANGERS = ("neg", "near", "best", "if", "unless", "past")
_TOLERATING = ("也", "没", "无")  # how the Chinese words of allowance begin that choose nothing, as 也行 and 无妨


def may_mean_otherwise(wish: Wish) -> bool:
    unread = [token for token in wish.tokens for start, end in wish.unread if start <= token.start < end]
    tags = frozenset().union(*(token.tags for token in wish.tokens))
    relation = wish.requirement.relation if isinstance(wish.requirement, Members) else None
    is_supposed = relation == "none" and "if" in tags  # "the kids will riot if we skip it"
    is_waived = "needless" in tags and _names_something_wanted(wish.requirement)  # "there is no need to fly"
    negates_other = relation == "none" and any(one.has("neg") and two in unread for one, two in pairwise(wish.tokens))
    is_changed = any(token.has(*_MEANING_CHANGERS) for token in unread)
    return any((is_supposed, is_waived, negates_other, is_changed))


def _is_for_a_service(requirement: Requirement) -> bool:
    """Whether it asks for a train or a flight."""
    conditions = [part.condition for part in conjuncts(requirement) if isinstance(part, Intercity)]
    return any(condition.field == "type" and condition.op == "==" for condition in conditions)


def _names_something_wanted(requirement: Requirement) -> bool:
    """Whether it asks for a place, a type or a way to travel, as a ban or a limit does not."""
    return _is_for_a_service(requirement) or (isinstance(requirement, Members) and requirement.relation != "none")


def only_tolerated(wishes: list[DraftedWish], reading: Reading) -> list[DraftedWish]:
    spans = {wish.span for wish in reading.simple_wishes if _only_tolerates(wish, reading.text)}
    return [wish for wish in wishes if all(quote.span in spans for quote in wish.quotes)]


def _only_tolerates(wish: Wish, text: str) -> bool:
    """The words "flying is fine" and 超过5000也没关系 ask for nothing, but 坐高铁就行 makes a choice."""
    is_floor = isinstance(wish.requirement, Total) and wish.requirement.op in (">", ">=")
    if not is_floor and not _is_for_a_service(wish.requirement):
        return False
    allowances = (text[token.start : token.end] for token in wish.tokens if token.has("allow"))
    return any(words.isascii() or words.startswith(_TOLERATING) for words in allowances)


def is_permission(wish: Wish) -> bool:
    """可以吃辣 says what the party can bear, though 可以吃火锅 is a suggestion."""
    hedge = [token for token in wish.tokens if wish.hedge and token.span == wish.hedge.span]
    is_spicy = any(token.convention == "spicy_food" for token in wish.tokens)
    return is_spicy and any(token.has("may") for token in hedge)

"""Wishes that the reader finds, but whose words may not ask for them. They get no program."""

import re
from itertools import pairwise, takewhile

from audit.drafting.merging import DraftedWish
from audit.text import Reading, Wish
from audit.text.reader.tokens import Token
from catalogs.constraints import Constraint
from catalogs.constraints.params import Clock
from tripforge.requirements import conjuncts
from tripforge.requirements.model import Every, Intercity, Members, Requirement, Total

# A known word of these sorts that the reader could not place turns a wish into another, as "near" and "not" do.
_MEANING_CHANGERS = ("neg", "near", "best", "if", "unless", "past")
_LEGS = ("going", "outbound", "return", "both_ways")
_END_OF_NIGHT = "05:00"
_POINT_OR_SEPARATOR = re.compile(r"\d{1,3}\.\d00")  # "2.000 yuan"


def may_mean_otherwise(wish: Wish, text: str) -> bool:
    unread = [token for token in wish.tokens for start, end in wish.unread if start <= token.start < end]
    if any(token.has(*_MEANING_CHANGERS) for token in unread):
        return True
    if any(_is_doubtful_figure(token, text) for token in wish.tokens):
        return True
    if isinstance(wish.requirement, Members) and wish.requirement.relation == "none":
        is_supposed = _says(wish, "if")  # "the kids will riot if we skip it"
        is_for_a_time = any(token.has("clock") for token in unread)  # "no hot pot after 8pm"
        negates_other = any(one.has("neg") and two in unread for one, two in pairwise(wish.tokens))
        return is_supposed or is_for_a_time or negates_other
    if not _asks_for_something(wish.requirement):
        return False
    is_waived = _says(wish, "needless")  # "there is no need to fly"
    return is_waived or _complains(wish) or _bans_what_it_asks_for(wish)


def _says(wish: Wish, *tags: str) -> bool:
    return any(token.has(*tags) for token in wish.tokens)


def _is_doubtful_figure(token: Token, text: str) -> bool:
    """A sum that is not in yuan, as the sandbox's prices are, or that can be read in two ways; or a day 0."""
    if token.has("day"):
        return token.figure == 0
    if token.has("number") and token.unit in ("money", None):
        return bool(_POINT_OR_SEPARATOR.fullmatch(text, *token.span))
    return token.has("number") and token.unit == "foreign_money"


def _is_for_a_service(requirement: Requirement) -> bool:
    """Whether it asks for a train or a flight."""
    conditions = [part.condition for part in conjuncts(requirement) if isinstance(part, Intercity)]
    return any(condition.field == "type" and condition.op == "==" for condition in conditions)


def _is_for_a_bed(requirement: Requirement) -> bool:
    condition = requirement.condition if isinstance(requirement, Every) else None
    return condition is not None and condition.field == "room_type" and condition.op == "=="


def _modes_of(requirement: Requirement) -> tuple[str, ...]:
    """The ways of getting around that it names."""
    return requirement.values if isinstance(requirement, Members) and requirement.feature == "mode" else ()


def _asks_for_something(requirement: Requirement) -> bool:
    """Whether it asks for a place, a type, a bed or a way to travel, as a ban or a limit does not."""
    is_for_members = any(isinstance(part, Members) and part.relation != "none" for part in conjuncts(requirement))
    return is_for_members or _is_for_a_service(requirement) or _is_for_a_bed(requirement)


def _complains(wish: Wish) -> bool:
    """As "flights are too expensive" and 火锅太辣了 do, but not "a twin room that is not too expensive"."""
    has_excess = any(
        one.has("too") and (two.has("vague", "unknown") or two.convention) for one, two in pairwise(wish.tokens)
    )
    return (has_excess or _says(wish, "complaint")) and not _says(wish, "neg")


def _bans_what_it_asks_for(wish: Wish) -> bool:
    """As "no flights before 8am" does. In 不早于8点的飞机, only the bound is negated."""
    if not (_is_for_a_service(wish.requirement) or _is_for_a_bed(wish.requirement)):
        return False
    named = next((position for position, token in enumerate(wish.tokens) if token.has("service", "bed")), 0)
    governing = takewhile(lambda token: not _ends_negation(token), reversed(wish.tokens[:named]))
    return sum(token.has("neg") for token in governing) == 1


def _ends_negation(token: Token) -> bool:
    is_leading_bound = token.has("under", "over", "before", "after") and not token.has("trailing")
    return is_leading_bound or token.has("pause")


def is_after_midnight(constraint: Constraint) -> bool:
    """Whether it has a time in the small hours. "Home by 1am" is of the next day, which a program cannot say."""
    times = (constraint.params[name] for name, param in constraint.kind.params.items() if isinstance(param, Clock))
    return any(time < _END_OF_NIGHT for time in times)


def only_tolerated(wishes: list[DraftedWish], reading: Reading) -> list[DraftedWish]:
    """Those of the merged wishes that no words ask for. In "by metro, but taxis are OK", some do."""
    spans = {wish.span for wish in reading.simple_wishes if is_tolerated(wish)}
    return [wish for wish in wishes if all(quote.span in spans for quote in wish.quotes)]


def is_tolerated(wish: Wish) -> bool:
    """The words "flying is fine", 可以打车 and 超过5000也没关系 ask for nothing, but 坐高铁就行 makes a choice."""
    requirement = wish.requirement
    if isinstance(requirement, Total):
        return requirement.op in (">", ">=") and _says(wish, "tolerates")
    if not _asks_for_something(requirement) or _says(wish, "only"):
        return False
    modes = _modes_of(requirement)
    if _says(wish, "tolerates"):
        # "Metro or taxi is fine", "a twin room is fine", "OK we want hot pot"
        is_choice = len(modes) > 1 or _is_for_a_bed(requirement) or _says(wish, "wish")
        return not (is_choice and _says(wish, "suffices"))
    is_proposal = len(modes) > 1 or _says(wish, *_LEGS)  # "we could fly both ways"
    is_way_to_travel = bool(modes) or _is_for_a_service(requirement)
    return is_way_to_travel and not is_proposal and _is_hedged_by_may(wish)


def is_permission(wish: Wish) -> bool:
    """可以吃辣 says what the party can bear, though 可以吃火锅 is a suggestion."""
    return any(token.convention == "spicy_food" for token in wish.tokens) and _is_hedged_by_may(wish)


def _is_hedged_by_may(wish: Wish) -> bool:
    hedge = wish.hedge.span if wish.hedge else None
    return any(token.span == hedge and token.has("may") for token in wish.tokens)

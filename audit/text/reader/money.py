"""Reading budgets and prices."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from audit.text.reader.anchors import anchor_of
from audit.text.reader.clauses import Clause, use
from audit.text.reader.context import HOTELS, MEALS, SERVICES, SIGHTS, Context, Meaning
from audit.text.reader.remarks import EVERYTHING, counting_provisos
from audit.text.reader.senses import bound_of, day_of
from audit.text.reader.tokens import NOTHING, Span, Token
from tripforge.requirements.model import Condition, Every, Op, Requirement, Scope, Total
from tripforge.travel_rules import rooms_needed

_SCOPES = {"dining": MEALS, "lodging": HOTELS, "sights": SIGHTS, "intercity": SERVICES}
_RATE_OF_UNIT = {
    "days": "per_day",
    "nights": "per_night",
    "rooms": "per_room",
    "meals": "per_meal",
    "tickets": "per_ticket",
}
_RATE_OF_UNIT |= {"people": "per_person", "journeys": "per_journey"}
_LEAST_BUDGET = 500
_CHEAP_NIGHT, _DEAR_NIGHT = 250, 1200  # the limits that people set for a room lie between these
_RATES = frozenset(_RATE_OF_UNIT.values())


def read_money(clause: Clause, context: Context) -> Iterator[Meaning]:
    amount = _sum_in(clause)
    if amount is None or (clause.has("per_person") and not context.people):
        return
    rates = _rates(clause, amount)
    neighbours = clause.before(amount)[:3] + clause.after(amount)[:2]
    if (context.people or 1) > 1 and any(one.unit == "people" and one.figure == 1 for one in neighbours):
        rates.add("per_person")  # 预算一个人2000, 2000块一人
    op = bound_of(clause, use([amount])[0]) or "<="
    topics = _topics(clause) | ({"lodging"} if rates & {"per_night", "per_room"} else set())
    # A meal's and a ticket's price are already for one person.
    is_multiplied = "per_person" in rates and rates.isdisjoint(("per_meal", "per_ticket"))
    limit = amount.figure * (context.people or 1) if is_multiplied else amount.figure
    whole = Total("total_cost", op, limit, Scope(day=day_of(clause, context.days)))
    clause.take("all", "only", "just", "both_ways", "between", "moving", "activity", "any_of")
    first, *others = _requirements(clause, topics, rates, whole)
    if {"per_person", "per_night"} <= rates and context.days:  # it may be an average over the nights
        others.append(Total("cost", op, limit * (context.days - 1), HOTELS))
    if topics == {"lodging"} and not rates and _is_for_a_room(clause, limit, context):
        first, others = Every(HOTELS, Condition("price", op, limit)), [first, *others]
    provisos = _provisos(clause, amount, topics)
    if topics == {"transport"}:  # between the cities or inside one
        yield Meaning(first, (), tuple(others), provisos)
    else:
        yield Meaning(first, tuple(others), (), provisos)


def _is_for_a_room(clause: Clause, limit: float, context: Context) -> bool:
    """Whether a sum for "the hotel" is a price a night: it is said of a room, or is too little for the whole stay."""
    if clause.has("total", "everything", "day") or not (context.days and context.people):
        return False
    room_nights = (context.days - 1) * rooms_needed(context.people)
    is_of_room = clause.has("bed") or any(token.unit == "rooms" for token in clause.tokens)
    return is_of_room or (room_nights > 1 and limit < min(_CHEAP_NIGHT * room_nights, _DEAR_NIGHT))


def _sum_in(clause: Clause) -> Token | None:
    """The clause's one sum of money. A number with no unit needs a word that makes it one."""
    is_budget = clause.has("budget") and not clause.has("counter")
    numbers = [number for number in clause.numbers("money", "foreign_money", None) if not number.has("weak")]
    sums = [number for number in numbers if is_budget or anchor_of(number) == "money"]
    if len(sums) != 1 or clause.has("extra") or _is_train_number(sums[0], clause):
        return None
    is_money = sums[0].unit or clause.has("budget", "spend", "max", "under", "over", "per", "total", "each")
    return sums[0] if is_money or _topics(clause) or _stands_alone(sums[0], clause) else None


def _is_train_number(number: Token, clause: Clause) -> bool:
    """As G1974 is."""
    letters = [token for token in clause.before(number)[:1] if token.has("unknown") and token.end == number.start]
    return bool(letters) and number.unit is None and clause.has("service")


def _stands_alone(number: Token, clause: Clause) -> bool:
    """A round sum with nothing else in its phrase is the budget: "Couple, two days, Tiger Hill. 2k."."""
    is_round = number.figure >= _LEAST_BUDGET and number.figure % 100 == 0
    return is_round and set(clause.anchors) <= {"money", "trip"} and not clause.has("unknown")


def _provisos(clause: Clause, amount: Token, topics: set[str]) -> tuple[Span, ...]:
    provisos = counting_provisos(clause, _counted(topics))
    provisos += [token.span for token in use([token for token in clause.tokens if token.has("per_leg")])]
    if amount.unit == "foreign_money":  # the sandbox's prices are in yuan
        provisos.append(amount.span)
    return tuple(provisos)


def _rates(clause: Clause, amount: Token) -> set[str]:
    """What a sum is for each of: "per night", "a night", 一晚, "500 each" or "no meal may cost over"."""
    rates = {tag for token in clause.take("per") for tag in token.tags & _RATES}
    for token, following in pairwise([*clause.tokens, NOTHING]):
        if token.has("each") and not following.has("unit", "mode"):
            rates.add("per_room" if clause.numbers("rooms") else "per_person")
        elif token.has("neg", "any_of") and following.has("unit") and following.unit in _RATE_OF_UNIT:
            rates.add(_RATE_OF_UNIT[following.unit])
    for number in clause.find("number"):
        if number.figure == 1 and number.unit in _RATE_OF_UNIT:
            number.used = True
            is_mere_article = number.has("article") and number.start < amount.start and clause.has("budget", "total")
            if not is_mere_article:  # as that of "a meal budget of 1500" is
                rates.add(_RATE_OF_UNIT[number.unit])
    return rates


def _topics(clause: Clause) -> set[str]:
    """What a sum is spent on; nothing for the whole trip's."""
    topics = {topic for topic in _SCOPES if clause.has(topic)}
    if not topics and (clause.has("bed", "stay") or any(token.unit == "nights" for token in clause.tokens)):
        topics.add("lodging")
    if clause.has("meal"):
        topics.add("dining")
    topics |= _transport_topics(clause, is_alone=not topics)
    is_summed_up = clause.has("everything") and (len(topics) > 1 or clause.has("from"))
    is_everything = len(topics) >= 3 or is_summed_up or (clause.has("activity") and "local" in topics)
    return set() if is_everything else topics


def _transport_topics(clause: Clause, *, is_alone: bool) -> set[str]:
    topics = set()
    is_transport = clause.has("transport", "moving")
    if clause.has("local", "mode") or (is_transport and clause.has("in_town")):
        topics.add("local")
    is_fare = is_alone and not topics and (is_transport or clause.has("ticket", "fare"))
    if clause.has("service") or (is_fare and clause.has("both_ways", "outbound", "return", "going")):
        topics.add("intercity")
    if clause.has("transport") and not topics and not clause.has("intercity"):
        topics.add("transport")
    return topics


def _counted(topics: set[str]) -> frozenset[str]:
    if not topics:
        return EVERYTHING
    return frozenset(topics | ({"transfers", "metro_walks"} if "local" in topics else set()))


def _requirements(clause: Clause, topics: set[str], rates: set[str], whole: Total) -> list[Requirement]:
    """What a sum can mean, the likeliest first. `whole` is its meaning as the budget of the whole trip."""
    scope = replace(whole.scope, daily="every" if "per_day" in rates else None)
    if topics == {"lodging"} and rates & {"per_night", "per_room", "per_day"}:
        return _nightly(rates, replace(HOTELS, day=scope.day), whole.op, whole.value)
    if not topics:
        return [replace(whole, scope=scope)]
    if topics == {"transport"}:
        return [
            replace(whole, measure="cost", scope=replace(scope, types=SERVICES.types)),
            replace(whole, measure="journey_cost", scope=scope),
        ]
    if topics == {"local"}:
        modes = {str(token.value) for token in clause.take("mode")}
        scope = replace(scope, mode=modes.pop() if len(modes) == 1 else None)
        if "per_journey" in rates:
            return [Every(scope, Condition("journey_cost", whole.op, whole.value))]
        return [replace(whole, measure="journey_cost", scope=scope)]
    if not topics <= _SCOPES.keys():  # hotels and taxis, say: no one measure, so their words stay unread
        clause.tokens[0].retag("unknown")
    scopes = [replace(scope, types=types) for types in _activity_types(clause, topics & _SCOPES.keys())]
    if rates & {"per_meal", "per_ticket"}:
        is_for_one = not rates.isdisjoint(("per_person", "per_ticket"))
        fields = ["price"] if is_for_one else ["cost"] if clause.has("total") else ["price", "cost"]
        return [Every(scopes[0], Condition(field, whole.op, whole.value)) for field in fields]
    return [replace(whole, measure="cost", scope=each) for each in scopes]


def _nightly(rates: set[str], scope: Scope, op: Op, limit: float) -> list[Requirement]:
    """A price a night is for one room, unless it was given for each person and so for the whole party."""
    fields = ["cost"] if "per_person" in rates else ["price"] if "per_room" in rates else ["price", "cost"]
    return [Every(scope, Condition(field, op, limit)) for field in fields]


def _activity_types(clause: Clause, topics: set[str]) -> list[frozenset[str]]:
    """The activities whose cost is meant. "Train tickets" may stand for the intercity fares, whatever the service."""
    types = frozenset().union(*(_SCOPES[topic].types or () for topic in topics))
    named = {"train" if token.value == "high_speed" else str(token.value) for token in clause.take("meal", "service")}
    if not named or len(topics) > 1 or "all" in named:
        return [types]
    return [types, frozenset(named)] if topics == {"intercity"} else [frozenset(named)]

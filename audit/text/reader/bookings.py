"""Reading what is booked: rooms, beds, tickets, taxis and meals."""

from collections.abc import Iterator
from dataclasses import replace

from audit.text.reader.clauses import Clause, use
from audit.text.reader.context import HOTELS, MEALS, Context, Meaning
from audit.text.reader.senses import bound_of, day_of, is_refused
from audit.text.reader.tokens import Token
from tripforge.requirements import INTERCITY_TYPES
from tripforge.requirements.model import Condition, Daily, Every, HotelEveryNight, Members, Op, Scope

_TICKETED = Scope(INTERCITY_TYPES | {"attraction"})
_ALL_MEALS = ("breakfast", "lunch", "dinner")


def _each(clause: Clause, number: Token, scope: Scope, field: str) -> Meaning:
    op = bound_of(clause, use([number])[0])
    every = Every(scope, Condition(field, op or "==", number.figure))
    at_least = replace(every, condition=Condition(field, ">=", number.figure))
    return Meaning(every, stretches=() if op else (at_least,))


def _stated(clause: Clause, unit: str) -> list[Token]:
    """The numbers of a unit, without the "a" of "a twin room", which counts nothing."""
    is_figure = clause.has("min", "max", "exact", "only", "just")
    numbers = clause.numbers(unit)
    return [number for number in numbers if is_figure or not number.has("article")]


def _counts(clause: Clause, unit: str) -> list[Token]:
    """As `_stated`, or the bare number of "the number of rooms must be 2"."""
    is_named = any(token.unit == unit for token in clause.tokens)
    bare = [number for number in clause.numbers(None) if not number.has("weak") and is_named]
    return _stated(clause, unit) or (bare if len(bare) == 1 and not clause.numbers(unit) else [])


def read_rooms(clause: Clause, context: Context) -> Iterator[Meaning]:
    beds, bed_counts, rooms = clause.find("bed"), clause.numbers("beds"), _counts(clause, "rooms")
    if len(bed_counts) == 1 and not beds:
        yield _each(clause, bed_counts[0], HOTELS, "room_type")
    if len(rooms) == 1:
        yield _each(clause, rooms[0], HOTELS, "rooms")
    if len({bed.value for bed in beds}) == 1:
        op: Op = "!=" if is_refused(clause) else "=="
        use([*beds, *(number for number in clause.find("number") if number.figure == 1 and number.unit != "nights")])
        yield Meaning(Every(HOTELS, Condition("room_type", op, beds[0].figure)))
    if beds or bed_counts or rooms:
        clause.take("per_night", "per_room", "all", "only", "just", "bed_type", "if", "any_of")
    elif clause.has("lodging") and clause.has("per_night") and not clause.asks:
        clause.take("per_night", "if", "all")
        yield Meaning(HotelEveryNight())


def read_tickets(clause: Clause, context: Context) -> Iterator[Meaning]:
    if not any(token.unit == "tickets" for token in clause.tokens) or "money" in clause.anchors or clause.has("free"):
        return
    numbers = _counts(clause, "tickets")
    each_person = clause.has("per_person", "each") and all(number.figure == 1 for number in numbers)
    matches_party = not numbers and any(token.unit == "people" for token in clause.tokens)
    if ((each_person and (numbers or clause.has("per_person"))) or matches_party) and context.people:
        use([*numbers, *clause.find("per_person")])
        yield Meaning(Every(_TICKETED, Condition("tickets", "==", context.people)))
    elif len(numbers) == 1:
        yield _each(clause, numbers[0], _TICKETED, "tickets")
    else:
        return
    use([token for token in clause.find("service", "mode") if token.value not in ("taxi", "walk")])
    clause.take("all", "per_journey", "if", "any_of", "arrive")


def read_cars(clause: Clause, context: Context) -> Iterator[Meaning]:
    taxis = [token for token in clause.find("mode") if token.value == "taxi"]
    numbers = clause.numbers("cars") if taxis else _stated(clause, "cars")
    if not numbers and taxis and clause.has("per_journey", "if", "all"):  # "two taxis each time"
        numbers = [number for number in clause.numbers(None) if not number.has("weak")]
    if len(numbers) == 1:
        yield _each(clause, numbers[0], Scope(mode="taxi"), "cars")
        use(taxis)
        clause.take("car", "if", "all", "any_of", "per_journey", "only", "just")


def read_meals(clause: Clause, context: Context) -> Iterator[Meaning]:
    """Which meals a day has. A meal at a place is read with that place."""
    meals = clause.find("meal")
    is_of_days = clause.has("day", "per_day", "full_days") or clause.shared
    if not meals or not is_of_days or clause.has("name", "label", "or"):
        return
    names = tuple(
        dict.fromkeys(name for token in meals for name in (_ALL_MEALS if token.value == "all" else [str(token.value)]))
    )
    daily: Daily | None = "full" if clause.take("full_days") else "every" if clause.take("per_day") else None
    scope = replace(MEALS, day=day_of(clause, context.days), daily=daily)
    use(meals)
    clause.take("min", "all")
    if is_refused(clause):
        yield Meaning(Members("type", "none", names, scope))
    elif clause.take("only"):
        yield Meaning(Members("type", "exactly", names, scope))
    else:
        # The first and the last day may be too short for them.
        days: list[Daily | None] = ["full", "every", "but_last"] if daily == "every" else [daily]
        first, *others = (Members("type", "all", names, replace(scope, daily=which)) for which in days)
        yield Meaning(first, tuple(others))

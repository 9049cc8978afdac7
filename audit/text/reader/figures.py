"""Reading distances, lengths of time and counts."""

from collections.abc import Iterator
from dataclasses import replace

from audit.text.reader.clauses import Clause, use
from audit.text.reader.context import HOTELS, MEALS, SIGHTS, Context, Meaning
from audit.text.reader.remarks import counting_provisos
from audit.text.reader.senses import bound_of, day_of, is_refused
from audit.text.reader.tokens import Token
from catalogs.conventions import EASY_PACE_VISITS
from tripforge.requirements.model import OPPOSITE, Condition, Daily, Every, HotelNear, Op, Scope, Total

IN_CITY = frozenset(["local", "transfers"])
_MAKES_A_FIGURE = ("min", "max", "over", "under", "exact", "only", "just", "total", "per_day", "free")
_COUNTED = ("sights", "hotels", "journeys", "meals", None)


def _when(clause: Clause, scope: Scope, context: Context) -> Scope:
    return replace(scope, day=day_of(clause, context.days), daily=daily_of(clause))


def daily_of(clause: Clause) -> Daily | None:
    a_day = [number for number in clause.numbers("days") if number.figure == 1]
    return "every" if clause.take("per_day") or use(a_day) else None


def read_distance(clause: Clause, context: Context) -> Iterator[Meaning]:
    distances = clause.numbers("km")
    names, modes = clause.find("name"), clause.find("mode") or clause.find("walks")
    if len(distances) != 1 or len(names) + len(modes) != 1:
        return
    op, km = bound_of(clause, distances[0]) or "<=", distances[0].figure
    if names and (clause.has("lodging", "stay") or not clause.has("dining", "sights", "verb")):
        use([*distances, *names])
        clause.take("near", "between")
        yield Meaning(HotelNear(str(names[0].value), op, km, every_night=op in ("<", "<=")))
    elif clause.has("mode") and (op[0] == ">" or clause.has("if")) and not clause.has("total"):
        use([*distances, *modes])
        clause.take("if", "then", "all", "any_of", "per_journey", "between", "only")
        is_mode = Condition("mode", "==" if is_refused(clause) else "!=", str(modes[0].value))
        yield Meaning(Every(Scope(), Condition("journey_km", OPPOSITE[op], km), (is_mode,)))
    elif modes and (modes[0].value == "walk" or modes[0].has("walks")):
        use([*distances, *modes])
        provisos = tuple(counting_provisos(clause, IN_CITY | {"metro_walks"}))
        if clause.take("per_journey", "each"):
            yield Meaning(Every(Scope(mode="walk"), Condition("journey_km", op, km)), provisos=provisos)
        else:
            clause.take("all")
            yield Meaning(Total("walk_km", op, km, _when(clause, Scope(), context)), provisos=provisos)


def read_duration(clause: Clause, context: Context) -> Iterator[Meaning]:
    """Time at the sights or on the way. Time at one place is read with that place."""
    lengths = clause.numbers("minutes")
    if len(lengths) != 1 or clause.has("name", "label", "service", "intercity", "dining"):
        return
    is_travel = clause.has("local", "transport", "moving") or (clause.has("in_town") and clause.has("going"))
    if not is_travel and not clause.has("sights"):
        return
    op, minutes = bound_of(clause, use(lengths)[0]), lengths[0].figure
    is_each = bool(clause.take("per_journey", "each", "any_of"))
    clause.take("all")
    measure, scope = ("journey_minutes", Scope()) if is_travel else ("minutes", SIGHTS)
    usual_op: Op = "<=" if is_travel else ">="
    provisos = tuple(counting_provisos(clause, IN_CITY | {"metro_walks"} if is_travel else frozenset(["sights"])))
    if is_each:
        yield Meaning(Every(scope, Condition(measure, op or usual_op, minutes)), provisos=provisos)
    else:
        yield Meaning(Total(measure, op or usual_op, minutes, _when(clause, scope, context)), provisos=provisos)


def _count_in(clause: Clause) -> Token | None:
    """The number that counts something. "A" and 一个 do so only where other words show that they are a figure."""
    numbers = [number for number in clause.numbers(*_COUNTED) if not _is_reference(clause, number)]
    if strong := [number for number in numbers if not number.has("weak")]:
        return strong[0] if len(strong) == 1 else None
    for number in numbers:
        cues = ("free", "per_day") if number.has("article") else _MAKES_A_FIGURE
        if clause.find(*cues) and not clause.has("any") and (number.unit or not number.has("article")):
            return number
    return None


def _is_reference(clause: Clause, number: Token) -> bool:
    """As in "these two sights" and 两个景点都."""
    is_pointed_at = any(token.has("reference") for token in clause.before(number)[:1])
    return is_pointed_at or (number.figure == 2 and any(token.has("both") for token in clause.after(number)[:3]))


def use_references(clause: Clause) -> None:
    use(
        [
            number
            for number in clause.numbers(*_COUNTED, "items")
            if number.unit == "items" or _is_reference(clause, number)
        ]
    )


def _counted(clause: Clause, number: Token) -> tuple[str, Scope, list[Token]] | None:
    """The measure and the scope of a count, with the words that give them."""
    modes, meals = clause.find("mode"), clause.find("meal")
    if len(modes) == 1 and number.unit in ("journeys", None):
        return "count", Scope(mode=str(modes[0].value)), modes
    if len(meals) == 1 and not number.has("weak") and meals[0].value != "all":
        return "count", Scope(frozenset([str(meals[0].value)])), meals
    if modes or meals or clause.has("service", "bed"):
        return None
    match _counted_places(clause, number):
        case "sights":
            return "count", replace(SIGHTS, free=clause.has("free")), clause.find("free")
        case "hotels":
            return "distinct_names", HOTELS, clause.find("all")
        case "meals" if not number.has("weak"):
            return "count", MEALS, []
    return None


def _counted_places(clause: Clause, number: Token) -> str | None:
    """The number's own unit, or what the rest of the clause says that it counts."""
    if number.unit != "hotels" and clause.has("sights", "free"):
        return "sights"
    if number.unit:
        return number.unit
    if clause.has("lodging", "stay") and not clause.has("day"):
        return "hotels"
    is_visit = clause.has("verb", "day", "per_day") and not clause.has("dining", "unknown")
    return "sights" if is_visit and not number.has("weak") else None


def read_count(clause: Clause, context: Context) -> Iterator[Meaning]:
    if clause.has("name", "label", "clock") or "money" in clause.anchors:
        return
    number = _count_in(clause)
    if number is None or (counted := _counted(clause, number)) is None:
        return
    measure, scope, words = counted
    use([number, *words])
    clause.take("different")
    op = bound_of(clause, number)
    total = Total(measure, op or "==", number.figure, _when(clause, scope, context))
    provisos = tuple(counting_provisos(clause, IN_CITY if scope.mode else frozenset(["sights"])))
    is_only = bool(clause.take("only", "just", "allow"))
    others: tuple[Op, ...] = () if op else ("<=",) if is_only else (">=", "<=")
    readings = tuple(replace(total, op=other) for other in others)
    if number.has("weak") and scope.free and not op:  # "a free attraction"
        yield Meaning(readings[0], provisos=provisos)
    else:
        yield Meaning(total, readings if is_only else (), readings, provisos)


def read_free_sights(clause: Clause, context: Context) -> Iterator[Meaning]:
    words = clause.find("free", "paid")
    if (
        not words
        or clause.has("name", "label", "lodging", "dining")
        or not clause.has("sights", "only", "verb", "paid")
    ):
        return
    none_paid = Total("cost", "<=", 0, _when(clause, SIGHTS, context))
    if is_refused(clause) != words[0].has("paid"):
        return
    use(words)
    if clause.take("only", "all") or words[0].has("paid"):
        yield Meaning(none_paid)
    else:
        yield Meaning(Total("count", ">=", 1, replace(none_paid.scope, free=True)), stretches=(none_paid,))


def read_pace(clause: Clause, context: Context) -> Iterator[Meaning]:
    """An easy pace, by the catalog's convention."""
    words = [token for token in clause.find("vague") if token.value in ("tiring", "relaxed")]
    negations = clause.find("neg")
    if words and len(negations) == (words[0].value == "tiring") and not clause.has("lodging", "dining", "name"):
        use([*words, *negations])
        yield Meaning(Total("count", "<=", EASY_PACE_VISITS, replace(SIGHTS, daily="every")))

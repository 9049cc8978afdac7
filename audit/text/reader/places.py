"""Reading wishes for and against places that are named: a visit, its day, its times and its order."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from audit.text.reader.clauses import Clause, use
from audit.text.reader.context import HOTELS, Context, Meaning
from audit.text.reader.figures import daily_of
from audit.text.reader.lists import KIND_OF_TAG, cued_kind, members, relation_of, scope_of, tag_frequency
from audit.text.reader.model import all_of
from audit.text.reader.senses import bound_of, day_of, is_refused, says_at_least_once
from audit.text.reader.times import Times, stop_times
from audit.text.reader.tokens import Token
from tripforge.requirements.model import Condition, Order, Requirement, Scope, Some
from tripforge.sandbox.layout import PlaceKind


def read_names(clause: Clause, context: Context) -> Iterator[Meaning]:
    names = use(clause.find("name"))
    if not names:
        return
    if near := clause.find("near"):  # "eat near A" is no wish to go to A, and no program can check it
        near[0].tags, near[0].value = frozenset(["extra"]), "near"
        clause.tags |= {"extra"}
        use([token for token in clause.tokens if not token.has("unknown", "extra", "neg")])
        return
    scopes = {name: scope_of(clause, _kind(clause, name, context)) for name in names}
    is_hotel = HOTELS in scopes.values()
    _use_asides(clause, is_hotel=is_hotel)
    times = _times(clause, context, is_hotel=is_hotel) if len(names) == 1 else None
    order = _order(clause, names)
    day = day_of(clause, context.days)
    stops = {name: replace(scope, name=str(name.value)) for name, scope in scopes.items()}
    if order:
        parts: list[Requirement] = [Order(stops[first], stops[second]) for first, second in pairwise(order)]
        parts += [Some(replace(stops[name], day=day)) for name in order if day]
        yield Meaning(all_of(parts))
    elif times:
        yield _timed(clause, replace(stops[names[0]], day=day), times)
    else:
        yield _listed(clause, {name: replace(scope, day=day) for name, scope in scopes.items()}, is_hotel=is_hotel)


def _kind(clause: Clause, name: Token, context: Context) -> PlaceKind | None:
    """The sandbox knows best, except that "eat at" a hotel or a sight is no wish to stay or to visit."""
    known, cued = context.kinds.get(str(name.value)), cued_kind(clause, name)
    if cued in ("attraction", None):  # people visit restaurants too
        return known
    is_close = any(token.has(*KIND_OF_TAG) for token in clause.before(name)[:3]) and not clause.has("listing")
    return cued if is_close or not known else known


def _use_asides(clause: Clause, *, is_hotel: bool) -> None:
    """Words that go with a visit without changing it."""
    if is_hotel and not clause.has("clock"):
        clause.take("evening")
    if clause.has("again") and clause.has("past") and len(set(clause.anchors)) == len(clause.anchors):
        clause.take("past", "then", "again")
    if clause.has("day"):
        clause.take("if")  # "day two is when"
    says_at_least_once(clause)
    tag_frequency(clause)


def _timed(clause: Clause, scope: Scope, times: Times) -> Meaning:
    clause.take("only", "then")
    times_of_day = [str(condition.value) for condition in times.fair[0] if condition.field != "minutes"]
    if times_of_day:  # "in the morning" adds nothing to a time before noon
        use([token for token in clause.find("daypart") if token.has("forenoon") == (times_of_day[0] < "12:00")])
    for token in clause.find("neg", "per"):
        token.retag("proviso")
    first, *others = (Some(scope, conditions) for conditions in times.fair)
    return Meaning(first, tuple(others), tuple(Some(scope, conditions) for conditions in times.stretches))


def _listed(clause: Clause, scopes: dict[Token, Scope], *, is_hotel: bool) -> Meaning:
    relation, daily = relation_of(clause, list(scopes)), daily_of(clause)
    values = [(replace(scope, daily=daily), str(name.value)) for name, scope in scopes.items()]
    may_be_every_night = is_hotel and relation in ("all", "any") and not clause.has("min", "day", "whichever")
    alternatives = (members("name", "only", values),) if may_be_every_night else ()
    return Meaning(members("name", relation, values), alternatives)


def _times(clause: Clause, context: Context, *, is_hotel: bool) -> Times | None:
    """The times of a stop, and how long it lasts."""
    lengths = clause.numbers("minutes")
    lasting: tuple[Condition, ...] = ()
    if len(lengths) == 1:
        lasting = (Condition("minutes", bound_of(clause, use(lengths)[0]) or ">=", lengths[0].figure),)
    if not clause.find("clock"):
        return Times([lasting], []) if lasting else None
    times = stop_times(clause, context.lang, is_hotel=is_hotel)
    return times and Times(*([(*conditions, *lasting) for conditions in readings] for readings in times))


def _order(clause: Clause, names: list[Token]) -> list[Token] | None:
    """The places in the order that a clause asks for; None if it asks for none."""
    distinct = sorted({name.value: name for name in reversed(names)}.values(), key=lambda name: name.start)
    words = clause.find("first", "then", "before", "after", "in_order", "finished")
    is_free = any(part.has("any_order") for part in (clause, *clause.remarks))
    if len(distinct) < 2 or not words or is_free or clause.has("or"):
        return None
    is_mere_list = len(distinct) > 2 or words[-1].start < names[0].start  # "then see A and B"
    if is_mere_list and clause.has("listing") and not clause.has("in_order"):
        return None
    ordered = _ordered(clause, distinct, names[len(distinct) :], words)
    use(words)
    clause.take("all", "only", "past", "again")
    return ordered[::-1] if is_refused(clause) else ordered


def _ordered(clause: Clause, names: list[Token], repeated: list[Token], words: list[Token]) -> list[Token]:
    """In "A and B, with B first" the names that are repeated give the order."""
    if repeated:
        names = repeated + [name for name in names if all(name.value != other.value for other in repeated)]
    if len(repeated) == 1:
        return names if clause.has("first", "before") else names[::-1]
    if (pointers := clause.take("former", "latter")) and pointers[0].has("latter"):
        return names[::-1]
    return names[::-1] if _is_reversed(clause, names[0], names[1], words) else names


def _is_reversed(clause: Clause, first: Token, second: Token, words: list[Token]) -> bool:
    """Whether the place that is named second comes first."""
    relative = next((word for word in words if word.has("before", "after")), None)
    if relative is None:  # "B, but A first"
        pauses = [token for token in clause.before(words[0]) if token.has("pause") and token.start > first.start]
        is_about_second = bool(pauses) or words[0].start > second.start
        return is_about_second and words[0].has("first") and not clause.has("then")
    is_postposition = relative.has("trailing") and not (relative.start > second.start and clause.has("first", "pause"))
    if relative.start > second.start and not is_postposition:  # "A first, B after"
        return relative.has("before")
    # "Before X" and X之前 both put X later.
    is_of_first = relative.start < (second.start if is_postposition else first.start)
    if is_postposition and relative.start < first.start:
        return relative.has("before")
    return is_of_first == relative.has("before")

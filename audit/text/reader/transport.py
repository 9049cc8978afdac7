"""Reading how the party travels: between the cities, and inside the one that it visits."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

from audit.text.reader.clauses import Clause, use
from audit.text.reader.context import SERVICES, Context, Meaning
from audit.text.reader.figures import IN_CITY
from audit.text.reader.model import all_of, any_of
from audit.text.reader.remarks import allows_just_one, counting_provisos
from audit.text.reader.senses import day_of, is_refused, says_at_least_once
from audit.text.reader.times import leg_times
from catalogs.conventions import HIGH_SPEED_LETTERS
from tripforge.requirements.model import Condition, Constant, Intercity, Members, Requirement, Scope

Direction = Literal["outbound", "return"]

_BOTH: tuple[Direction, ...] = ("outbound", "return")
_DIRECTION_TAGS = ("outbound", "return", "both_ways", "going")


def _directions(clause: Clause) -> tuple[Direction, ...]:
    """The legs that a clause names; none if it names neither."""
    clause.take(*_DIRECTION_TAGS)
    going = [token for token in clause.tokens if token.has("outbound", "going")]
    if clause.has("both_ways") or (clause.has("outbound") and clause.has("return")):
        return _BOTH
    if clause.has("return"):
        # "Go back by train" has one leg, and "there by train and back" two.
        joined = any(word.has("and", "or") for token in going for word in clause.after(token)[:3])
        is_round_trip = clause.has("trip_fact") and any(  # "from Beijing to Shanghai and back"
            token.has("and") and following.has("return") for token, following in pairwise(clause.tokens)
        )
        return _BOTH if (joined or is_round_trip) and not clause.has("listing") else ("return",)
    return ("outbound",) if going or clause.has("trip_fact") else ()


def _by(service: str, directions: tuple[Direction, ...], letters: tuple[str, ...] = HIGH_SPEED_LETTERS) -> Requirement:
    parts: list[Requirement] = []
    for direction in directions:
        parts.append(Intercity(direction, Condition("type", "==", "train" if service == "high_speed" else service)))
        if service == "high_speed":
            parts.append(any_of([Intercity(direction, Condition("train_type", "==", letter)) for letter in letters]))
    return all_of(parts)


def read_legs(clause: Clause, context: Context) -> Iterator[Meaning]:
    """The service of the outbound or the return leg, and its times."""
    is_timed = bool(clause.find("clock")) and not clause.has("name", "label", "lodging", "dining", "meal")
    is_leg = clause.has("service", "intercity", "outbound", "return", "going", "trip_fact", "in_town", "leave")
    if is_timed and is_leg:
        yield from _timed_leg(clause, context)
    elif clause.find("service"):
        yield _service(clause)


def _timed_leg(clause: Clause, context: Context) -> Iterator[Meaning]:
    directions = _directions(clause) or (("return",) if _is_last_day(clause, context) else ("outbound",))
    if (times := leg_times(clause, context.lang)) is None:
        return
    first, *others = (
        all_of([Intercity(direction, condition) for direction in directions for condition in conditions])
        for conditions in times.fair
    )
    use(
        [
            token
            for token in clause.find("day")
            if token.figure in (1, -1) and (token.figure == 1) == ("outbound" in directions)
        ]
    )
    services = {str(token.value) for token in clause.take("service")}
    clause.take("then", "car", "or", "leave")
    if len(services) == 1:  # "our train home" may only suppose the train
        by = _by(services.pop(), directions)
        yield Meaning(all_of([by, first]), (first, *others, *(all_of([by, other]) for other in others)))
    else:
        yield Meaning(first, tuple(others))


def _is_last_day(clause: Clause, context: Context) -> bool:
    return any(token.figure in (-1, context.days) for token in clause.find("day"))


def _service(clause: Clause) -> Meaning:
    services = list(dict.fromkeys(str(token.value) for token in clause.take("service")))
    kinds = tuple(dict.fromkeys("train" if service == "high_speed" else service for service in services))
    is_once, refused, directions = _is_once(clause), is_refused(clause), _directions(clause)
    is_always = bool(clause.take("only", "all"))
    if refused:
        is_plain = not directions or clause.has("outbound", "return")
        return _refused_service(services, kinds, directions or _BOTH, is_plain=is_plain)
    some = Members("type", "all", kinds, SERVICES)
    if len(kinds) > 1:
        is_choice = clause.has("or", "allow") or allows_just_one(clause)
        return Meaning(Constant(True) if is_choice else some)
    if is_once:
        return Meaning(some)
    service, legs = services[0] if len(services) == 1 else "train", directions or _BOTH
    alternatives, stretches = [_by(service, legs, HIGH_SPEED_LETTERS[:1])], [_by(kinds[0], legs)]
    if not is_always and not clause.has("outbound", "return", "both_ways"):
        stretches += [some, _by(service, _BOTH), _by(kinds[0], _BOTH)]
    return Meaning(_by(service, legs), tuple(alternatives), tuple(stretches))


def _is_once(clause: Clause) -> bool:
    """Whether one leg by the service is enough, whichever it is."""
    is_once = says_at_least_once(clause) | bool(clause.take("either_way"))
    if is_once:
        clause.take("min", "other")
    is_either_way = any(remark.has("either_way") for remark in clause.remarks)
    return (is_once and not clause.has("outbound", "return")) or is_either_way


def _refused_service(
    services: list[str], kinds: tuple[str, ...], legs: tuple[Direction, ...], *, is_plain: bool
) -> Meaning:
    def without(directions: tuple[Direction, ...]) -> Requirement:
        return all_of([Intercity(leg, Condition("type", "!=", kind)) for leg in directions for kind in kinds])

    if services == ["high_speed"]:
        letters = [
            Intercity(leg, Condition("train_type", "!=", letter)) for leg in legs for letter in HIGH_SPEED_LETTERS
        ]
        return Meaning(all_of(list(letters)), stretches=(without(legs),))
    return Meaning(without(legs), stretches=() if is_plain else (without(_BOTH),))


def read_modes(clause: Clause, context: Context) -> Iterator[Meaning]:
    """Ways of getting around. By the catalog's convention, those that are listed are the only ones allowed."""
    tokens = clause.find("mode")
    if not tokens or clause.has("name", "intercity") or {"km", "minutes", "money"} & set(clause.anchors):
        return
    modes = tuple(dict.fromkeys(str(token.value) for token in use(tokens)))
    scope = Scope(day=day_of(clause, context.days))
    is_once = says_at_least_once(clause)
    provisos = tuple(counting_provisos(clause, IN_CITY))
    is_only = bool(clause.take("only", "all", "per_journey"))
    only, some = Members("mode", "only", modes, scope), Members("mode", "all", modes, scope)
    if is_refused(clause):
        clause.take("any_of")
        yield Meaning(Members("mode", "none", modes, scope), provisos=provisos)
    elif is_once:
        yield Meaning(some, provisos=provisos)
    elif is_only:
        yield Meaning(only, provisos=provisos)
    elif len(modes) > 1 or clause.has("local", "moving", "transport", "in_town") or context.lang == "zh":
        yield Meaning(only, () if clause.has("or") else (some,), provisos=provisos)
    else:  # "we would like to take a taxi"
        yield Meaning(some, (), (only,), provisos)

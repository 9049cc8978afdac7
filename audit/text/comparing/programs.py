"""Judging a text's wishes against its programs. An error needs positive evidence; a doubt is only unverified."""

from collections.abc import Collection, Iterator
from itertools import combinations
from math import ceil

from audit.findings import PROGRAMS, Finding
from audit.text import codes
from audit.text.comparing.claims import Claim, are_alternatives
from audit.text.comparing.differences import describe, difference_finding
from audit.text.comparing.evidence import (
    are_of_one_matter,
    is_demand,
    is_sure_absence,
    is_sure_addition,
    is_sure_choice,
    is_sure_proviso,
)
from audit.text.comparing.likeness import is_rounded
from audit.text.comparing.pairing import Expected, Pairing, Said
from audit.text.comparing.subject import ReadQuery
from audit.text.reader.model import Choice
from audit.text.reader.tokens import Span
from tripforge.queries import Trip
from tripforge.requirements import terms
from tripforge.requirements.walking import ALL_TYPES

_MOST_LISTED = 3  # a choice between more values than this is put in other words, such as "the big-name sights"
_TAXI_SEATS = 4
_IMPLIED = (("accommodation",), ("attraction",))  # a program may need some such activity in order to test it
_THROUGHOUT = ("<=", ">=")


def goes_without_saying(claim: Claim, trip: Trip) -> bool:
    """Tickets for everyone, enough taxis and rooms, and a hotel each night follow from the trip."""
    if claim.measures == ("cars",):
        return claim.ops == (">=",) or claim.values == (ceil(trip.people / _TAXI_SEATS),)
    is_enough_rooms = claim.measures == ("rooms",) and claim.ops == (">=",) and claim.values <= (ceil(trip.people / 2),)
    return claim.kind == "nights" or claim.measures == ("tickets",) or is_enough_rooms


def judge_wishes(
    checked: ReadQuery, pairing: Pairing, must_be_said: Collection[int], excused: Collection[Span]
) -> Iterator[Finding]:
    """`must_be_said` are programs to be stated although they follow from the trip. `excused` wishes need no program."""
    trip = checked.query.trip
    for said, item in pairing.pairs + pairing.repeats:
        yield from _in_agreement(checked, pairing, said, item)
    yield from _choices(checked, pairing)
    yield from (difference_finding(checked, pairing, *near_miss) for near_miss in pairing.near_misses)
    opaque = dict.fromkeys(item.program for item in pairing.unsaid if item.claim.kind == "opaque")
    unsaid = [item for item in pairing.unsaid if _needs_words(item, trip, must_be_said)]
    extra = [said for said in pairing.extra if said.wish.span not in excused and not _is_always_true(said.claim, trip)]
    yield from (_dropped(checked, item, pairing) for item in unsaid)
    yield from (_added(checked, said, unsaid, pairing, sure=not opaque) for said in extra)
    yield from (_not_understood(checked, program) for program in opaque)


def _needs_words(item: Expected, trip: Trip, must_be_said: Collection[int]) -> bool:
    if item.claim.kind == "opaque" or item.claim.subject in _IMPLIED:
        return False
    return item.program in must_be_said or not goes_without_saying(item.claim, trip)


def _is_always_true(claim: Claim, trip: Trip) -> bool:
    """Every valid plan has a hotel each night and a ticket for everyone."""
    return claim.kind == "nights" or (claim.measures, claim.ops, claim.values) == (
        ("tickets",),
        ("==",),
        (trip.people,),
    )


def _in_agreement(checked: ReadQuery, pairing: Pairing, said: Said, item: Expected) -> Iterator[Finding]:
    """What is left to say of a wish whose requirement is the program's."""
    wish = said.wish
    if wish.hedge is None and not wish.provisos and not said.is_stretch and said.claim.values == item.claim.values:
        return
    field, words = PROGRAMS.item(item.program), checked.quote(wish.span)
    if said.is_stretch:
        if item.claim.ops == _THROUGHOUT and any(token.has("between") for token in wish.tokens):
            message = f"{words} asks for a stop within two times, but {field} for all the time between."
            yield checked.finding(codes.WINDOW, message, wish.span)
        message = f"{words} may or may not mean {describe(item.claim)}, which {field} asks for."
        yield checked.finding(codes.UNVERIFIED, message, wish.span)
    if said.claim.measures and is_rounded(said.claim, item.claim):
        message = f"The text has {said.claim.values[0]}, but {field} has {item.claim.values[0]!r}."
        yield checked.finding(codes.ROUNDED, message, wish.span)
    sure = not checked.free_form and checked.is_understood(wish.span)
    if wish.hedge:
        message = f"{checked.quote(wish.hedge.span)} makes {words} less than {field} demands."
        yield checked.fault(codes.WEAKENED, message, wish.hedge.span, sure=sure and wish.hedge.plain)
    for span in wish.provisos:
        message = f"{checked.quote(span)} is a condition that {field} does not have."
        yield checked.fault(codes.ADDED, message, span, sure=sure and is_sure_proviso(checked, pairing, wish, span))


def _choices(checked: ReadQuery, pairing: Pairing) -> Iterator[Finding]:
    for choice in checked.reading.wishes:
        if not isinstance(choice, Choice):
            continue
        for span in choice.provisos:
            message = f"{checked.quote(span)} forbids meeting both, which an either-or program allows."
            yield checked.fault(codes.NARROWED, message, span, sure=checked.is_understood(span))
    pairs = pairing.pairs
    if not any(said.path or item.path for said, item in pairs + pairing.repeats):
        return
    # What a program demands outright may be said again anywhere, but a branch may not be demanded outright.
    pairs += [(said, item) for said, item in pairing.repeats if item.path]
    for (one, first), (other, second) in combinations(pairs, 2):
        is_choice = are_alternatives(one.path, other.path)
        if is_choice == are_alternatives(first.path, second.path):
            continue
        span = min(one.wish.span[0], other.wish.span[0]), max(one.wish.span[1], other.wish.span[1])
        fields = " and ".join(dict.fromkeys(str(PROGRAMS.item(item.program)) for item in (first, second)))
        said, meant = ("either", "both") if is_choice else ("both", "either")
        message = (
            f"The text asks for {said} of {describe(one.claim)} and {describe(other.claim)}, but {fields} for {meant}."
        )
        sure = not checked.free_form and is_sure_choice(checked, span, is_choice=is_choice)
        yield checked.fault(codes.AND_MADE_OR if is_choice else codes.OR_MADE_AND, message, span, sure=sure)
        return


def _dropped(checked: ReadQuery, item: Expected, pairing: Pairing) -> Finding:
    claim = item.claim
    is_one_of_many = sum(other.program == item.program and bool(other.path) for other in pairing.unsaid) > _MOST_LISTED
    may_be_described = is_one_of_many and bool(checked.reading.unread or checked.reading.inexpressible)
    sure = not (checked.free_form or may_be_described) and is_sure_absence(checked, pairing, claim)
    is_unordered = claim.kind == "order" and checked.names.issuperset(claim.subject)
    message = f"The text does not state {describe(claim)}, which {PROGRAMS.item(item.program)} asks for."
    return checked.fault(codes.ORDER if is_unordered else codes.DROPPED, message, None, sure=sure)


def _added(checked: ReadQuery, said: Said, unsaid: list[Expected], pairing: Pairing, *, sure: bool) -> Finding:
    is_misread = said.claim.kind != "order" and any(are_of_one_matter(said.claim, item.claim) for item in unsaid)
    sure = sure and not (checked.free_form or is_misread) and is_sure_addition(checked, pairing, said)
    message = f"No program checks {checked.quote(said.wish.span)}, which asks for {describe(said.claim)}."
    return checked.fault(codes.ADDED, message, said.wish.span, sure=sure)


def _not_understood(checked: ReadQuery, program: int) -> Finding:
    """Of a program whose meaning is unknown, only the names can be looked for."""
    field = PROGRAMS.item(program)
    names = [
        term.text
        for term in terms(checked.query.programs[program])
        if term.role == "name" and term.text.strip() and term.text not in ALL_TYPES
    ]
    if missing := [name for name in names if name not in checked.names]:
        is_described = any(token.has("best", "ambiguous") for token in checked.reading.tokens)
        message = f"The text does not name {missing[0]!r}, which {field} has."
        return checked.fault(codes.DROPPED, message, None, sure=not checked.free_form and not is_described)
    return checked.finding(codes.UNVERIFIED, f"{field} was not understood, so the text was not compared with it.", None)


def judge_rest(checked: ReadQuery, pairing: Pairing, excused: Collection[str]) -> Iterator[Finding]:
    """The words that are no wish of the sandbox's. `excused` are the subjects that the source has too."""
    is_strict = not checked.free_form and all(item.claim.kind != "opaque" for item in pairing.unsaid)
    for wish in checked.reading.inexpressible:
        if wish.subject not in excused:
            tags = checked.tags_in(wish.span)
            is_firm = (checked.is_understood(wish.span) or "must" in tags) and tags.isdisjoint(("optional", "may"))
            is_firm &= is_demand(checked.tokens_in(checked.sentence_round(wish.span)))
            sure = is_strict and wish.kind == "definite" and is_firm and not checked.gives_reason(wish.span)
            yield checked.fault(codes.ADDED, f"No program checks {checked.quote(wish.span)}.", wish.span, sure=sure)
    has_every_time = not any(isinstance(value, str) for item in pairing.unsaid for value in item.claim.values)
    for span in checked.reading.unread:
        if is_strict and (_is_another_place(checked, span) or (has_every_time and _is_deadline(checked, span))):
            yield checked.finding(codes.ADDED, f"No program checks {checked.quote(span)}.", span)
        else:
            yield checked.finding(codes.UNVERIFIED, f"{checked.quote(span)} was not understood.", span)


def _is_deadline(checked: ReadQuery, span: Span) -> bool:
    """Whether unread words plainly bound a time, whatever is to happen by then."""
    words = checked.tokens_in((span[0] - len("by "), span[1]))
    is_bounded = any(token.has("before", "after", "by", "max", "min") for token in words)
    return is_bounded and any(token.has("clock") for token in words) and not checked.gives_reason(span)


def _is_another_place(checked: ReadQuery, span: Span) -> bool:
    """Whether unread words are plainly a place to go to: capitalised, and after a verb or in a list of places."""
    words = checked.tokens_in(span)
    if (
        checked.allows_nicknames
        or len(words) != 1
        or not words[0].has("stranger")
        or not checked.reading.words(span).isascii()
    ):
        return False
    start, _ = checked.sentence_round(span)
    before = [token for token in checked.tokens_in((start, span[0])) if not token.has("filler", "and", "comma")]
    return bool(before) and before[-1].has("verb", "name") and not checked.gives_reason(span)

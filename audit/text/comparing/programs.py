"""Judging a text's wishes against its programs. An error needs positive evidence; a doubt is only unverified."""

from collections.abc import Collection, Iterator
from itertools import combinations
from math import ceil

from audit.findings import PROGRAMS, Finding
from audit.text import codes
from audit.text.comparing.claims import Claim, are_alternatives
from audit.text.comparing.differences import describe, difference_finding
from audit.text.comparing.likeness import is_rounded
from audit.text.comparing.pairing import Expected, Pairing, Said
from audit.text.comparing.subject import ReadQuery
from audit.text.reader.model import Choice
from audit.text.reader.tokens import Span, overlap
from tripforge.queries import Trip
from tripforge.requirements import terms
from tripforge.requirements.walking import ALL_TYPES

_MOST_LISTED = 3  # a choice between more values than this is put in other words, such as "the big-name sights"
_TAXI_SEATS = 4
_IMPLIED = (("accommodation",), ("attraction",))  # a program may need some such activity in order to test it
_THROUGHOUT = ("<=", ">=")
_VALUES = ("number", "clock", "day", "name", "label", "mode", "service", "bed", "meal", "best", "ambiguous")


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
        yield from _in_agreement(checked, said, item)
    yield from _choices(checked, pairing)
    yield from (difference_finding(checked, *near_miss) for near_miss in pairing.near_misses)
    opaque = dict.fromkeys(item.program for item in pairing.unsaid if item.claim.kind == "opaque")
    unsaid = [item for item in pairing.unsaid if _needs_words(item, trip, must_be_said)]
    extra = [said for said in pairing.extra if said.wish.span not in excused and not _is_always_true(said.claim, trip)]
    yield from (_dropped(checked, item, extra, pairing) for item in unsaid)
    yield from (_added(checked, said, unsaid, sure=not opaque) for said in extra)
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


def _in_agreement(checked: ReadQuery, said: Said, item: Expected) -> Iterator[Finding]:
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
        yield checked.fault(codes.ADDED, message, span, sure=sure and not checked.gives_reason(span))


def _choices(checked: ReadQuery, pairing: Pairing) -> Iterator[Finding]:
    for choice in checked.reading.wishes:
        for span in choice.provisos if isinstance(choice, Choice) else ():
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
        sure = not checked.free_form and (
            checked.is_understood(span)
            if is_choice
            else not _open_gaps(checked, pairing) and checked.is_understood(span)
        )
        yield checked.fault(codes.AND_MADE_OR if is_choice else codes.OR_MADE_AND, message, span, sure=sure)
        return


def _share_a_value(one: Claim, other: Claim) -> bool:
    """Two claims with the same name or figure may be one wish that was misread."""
    if one.kind == other.kind == "order":
        return set(one.subject) == set(other.subject)
    return not {*one.subject, *one.values}.isdisjoint({*other.subject, *other.values})


def _open_gaps(checked: ReadQuery, pairing: Pairing) -> list[Span]:
    """Unread words that could state a requirement of their own, being no part of a wish that a program bears out."""
    settled = [said.wish.span for said, _ in pairing.pairs]
    gaps = [*checked.reading.unread, *(wish.span for wish in checked.reading.inexpressible)]
    return [gap for gap in gaps if not any(overlap(gap, span) for span in settled)]


def _could_be_unread(checked: ReadQuery, claim: Claim, pairing: Pairing) -> bool:
    """Whether words that were not understood could state a claim. A name or a figure cannot hide in other words."""
    unread = frozenset().union(*(token.tags for token in checked.unread_tokens))
    if claim.kind in ("name", "order") and not checked.names.issuperset(claim.subject):
        may_be_nickname = checked.allows_nicknames and "unknown" in unread and bool(_open_gaps(checked, pairing))
        may_be_famous = any(token.value == "famous" for token in checked.reading.tokens)
        return may_be_nickname or may_be_famous or "ambiguous" in unread
    if isinstance(claim.when, str) and checked.reading.inexpressible:  # an easy pace has many wordings
        return True
    if claim.values and all(isinstance(value, str) or value > 2 for value in claim.values):
        return not unread.isdisjoint(("number", "clock", "best"))
    if claim.kind in ("order", "service"):
        return bool(unread)
    return not unread.isdisjoint(_VALUES) or bool(_open_gaps(checked, pairing))


def _dropped(checked: ReadQuery, item: Expected, extra: list[Said], pairing: Pairing) -> Finding:
    claim = item.claim
    is_misread = any(_share_a_value(claim, said.claim) for said in extra)
    is_one_of_many = sum(other.program == item.program and bool(other.path) for other in pairing.unsaid) > _MOST_LISTED
    is_misread |= is_one_of_many and bool(checked.reading.unread or checked.reading.inexpressible)
    sure = not (checked.free_form or is_misread or _could_be_unread(checked, claim, pairing))
    is_unordered = claim.kind == "order" and checked.names.issuperset(claim.subject)
    message = f"The text does not state {describe(claim)}, which {PROGRAMS.item(item.program)} asks for."
    return checked.fault(codes.ORDER if is_unordered else codes.DROPPED, message, None, sure=sure)


def _added(checked: ReadQuery, said: Said, unsaid: list[Expected], *, sure: bool) -> Finding:
    wish = said.wish
    is_inferred = any(token.has("vague") or (token.convention and not token.value) for token in wish.tokens)
    is_misread = said.claim.kind != "order" and any(_share_a_value(said.claim, item.claim) for item in unsaid)
    is_plain = checked.is_understood(wish.span) and not checked.gives_reason(wish.span) and not wish.hedge
    message = f"No program checks {checked.quote(wish.span)}, which asks for {describe(said.claim)}."
    return checked.fault(
        codes.ADDED, message, wish.span, sure=sure and is_plain and not (checked.free_form or is_inferred or is_misread)
    )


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
            tags = frozenset().union(*(word.tags for word in checked.tokens_in(wish.span)))
            is_firm = (checked.is_understood(wish.span) or "must" in tags) and tags.isdisjoint(("optional", "may"))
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

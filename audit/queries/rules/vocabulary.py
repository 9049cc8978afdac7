"""The names and labels of the programs are the sandbox's own: canonical, in the target city and unambiguous."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from audit.findings import Code, Finding, Severity
from audit.queries.case import Case, Program, can_never_hold
from audit.text import LEFTOVER_CHINESE
from audit.text.names import squeeze
from catalogs.labels import LEGACY_PLACE_NAMES, canonical_labels, english_labels, legacy_labels
from tripforge.cities import Lang, han_pattern
from tripforge.requirements import Mention, scopes, terms
from tripforge.requirements.model import HotelNear, Members, Order, Requirement, Some
from tripforge.sandbox import City, Place, PlaceKind
from tripforge.sandbox.layout import PLACE_TABLES

NONCANONICAL = Code("noncanonical_label", "error", "A program uses a legacy or unknown spelling of a label.")
NO_SUCH_LABEL = Code("label_not_in_sandbox", "error", "No place in the target city has a program's label.")
NO_SUCH_NAME = Code("name_not_in_sandbox", "error", "No place in the target city has a program's name.")
COLLISION = Code("name_collision", "error", "A program's name belongs to two different places of the target city.")

BLANK = Code("source_blank_value", "warning", "A program has a blank name or label.", "source")

# The nearest name is given as the fix if it is this alike, of 100, and this far ahead of the next.
_SURE = 85
_CLEAR_LEAD = 5


class _Table(NamedTuple):
    places: Mapping[str, list[Place]] | None  # by name; None if the sandbox lacks the names in this language
    labels: frozenset[str]


@lru_cache(maxsize=128)
def _table(city: City, kind: PlaceKind, lang: Lang) -> _Table:
    rows, translated = city.rows(kind), lang != city.lang
    english = english_labels(kind) if translated else {}
    labels = frozenset(english.get(row.label, row.label) for row in rows)
    if translated and kind != "accommodation":
        return _Table(None, labels)
    places = defaultdict(list)
    for row in rows:
        places[row.cells.get("hotelname_en", "") if translated else row.name].append(row)
    return _Table(dict(places), labels)


def _nearest(word: str, known: Collection[str]) -> tuple[str, str | None]:
    """A sentence that offers the nearest known words, and the one of them that is surely meant."""
    from rapidfuzz import fuzz, process, utils

    scored = process.extract(
        word, sorted(known), scorer=fuzz.token_sort_ratio, processor=utils.default_process, limit=3
    )
    same = [other for other in known if squeeze(other) == squeeze(word)]
    sure = same or [other for other, score, _ in scored if score >= max(_SURE, scored[0][1] - _CLEAR_LEAD)]
    offered = dict.fromkeys([*sorted(same), *(other for other, _, _ in scored)])
    return (f" The nearest: {', '.join(map(repr, offered))}." if offered else ""), (sure[0] if len(sure) == 1 else None)


def _needs(leaf: Requirement, absent: set[str]) -> bool:
    """Whether a leaf cannot hold without these names or labels."""
    if isinstance(leaf, Members):
        lacking = [value in absent for value in leaf.values]
        return all(lacking) if leaf.relation == "any" else leaf.relation in ("all", "exactly") and any(lacking)
    return isinstance(leaf, Some | Order) and any(scope.name in absent for scope in scopes(leaf))


def _consequence(program: Program, term: Mention, absent: set[str]) -> tuple[Severity, str]:
    # A distance from an unknown place raises, which fails every branch.
    raises = any(isinstance(leaf, HotelNear) and leaf.place == term.text for leaf in program.leaves)
    if raises or can_never_hold(program.requirement, lambda leaf: _needs(leaf, absent)):
        return "error", "The query is unsatisfiable."
    if any(
        isinstance(leaf, Members) and leaf.relation == "none" and term.text in leaf.values for leaf in program.leaves
    ):
        return "error" if term.role == "name" else "warning", "Banning it bans nothing."
    return "warning", "That choice is dead, though another can hold."


def _known(city: City, term: Mention, lang: Lang) -> Collection[str] | None:
    """What the city has for a term to match; None if that cannot be told."""
    if term.role == "label":
        return _table(city, term.kind, lang).labels if term.kind else None
    if term.kind is None:
        return city.positions if lang == city.lang else None
    places = _table(city, term.kind, lang).places
    at_hotel = term.kind == "restaurant" and places is not None and term.text in city.hotels
    return city.hotels if at_hotel else places


def _misspelt(case: Case, program: Program, term: Mention, known: Collection[str] | None) -> Finding | None:
    """What is wrong with a term in any city."""
    text, lang = term.text, case.query.lang
    kinds = [term.kind] if term.kind else list(PLACE_TABLES)
    if lang == "en" and han_pattern().search(text) and not (known and text in known):
        right = next((english_labels(kind)[text] for kind in kinds if text in english_labels(kind)), None)
        message = f"The English program has {text!r}."
        return case.about_literal(LEFTOVER_CHINESE, program, text, message, right if term.role == "label" else None)
    if term.role == "name" and text in LEGACY_PLACE_NAMES and known is None:
        message = f"No place is called {text!r}; the sandbox has {LEGACY_PLACE_NAMES[text]!r}."
        return case.about_literal(NO_SUCH_NAME, program, text, message, LEGACY_PLACE_NAMES[text])
    if not text.strip():
        return case.about_literal(
            BLANK, program, text, f"The program has a blank {term.role}, which no text can state."
        )
    if term.role != "label" or any(text in canonical_labels(kind, lang) for kind in kinds):
        return None
    if right := next(
        (legacy_labels(kind)[text] for kind in kinds if lang == "en" and text in legacy_labels(kind)), None
    ):
        return case.about_literal(NONCANONICAL, program, text, f"{text!r} is the legacy spelling of {right!r}.", right)
    if known is not None:
        return None
    offer, right = _nearest(text, {label for kind in kinds for label in canonical_labels(kind, lang)})
    return case.about_literal(NONCANONICAL, program, text, f"{text!r} is not an official label.{offer}", right)


def _collision(case: Case, program: Program, term: Mention, city: City) -> Iterator[Finding]:
    lang = case.query.lang
    for kind in [term.kind] if term.kind else PLACE_TABLES:
        rows = (_table(city, kind, lang).places or {}).get(term.text, [])
        if len({(row.name, row.cells["lat"], row.cells["lon"]) for row in rows}) > 1:
            names = sorted({row.name for row in rows})
            which = f" ({', '.join(names)})" if len(names) > 1 else ""
            message = f"{term.text!r} is the name of {len(rows)} places in {case.query.trip.target_city}{which}."
            # Rows that share their Chinese name are a fault of the sandbox; the evaluator takes the first.
            if city.lang == "zh" and len(names) == 1:
                yield case.about_literal(COLLISION, program, term.text, message, severity="warning", origin="source")
            else:
                yield case.about_literal(COLLISION, program, term.text, message)


def _program(case: Case, program: Program, city: City | None) -> Iterator[Finding]:
    absent: dict[Mention, Collection[str]] = {}
    for term in terms(program.source):
        known = _known(city, term, case.query.lang) if city and term.role != "city" else None
        if fault := _misspelt(case, program, term, known):
            yield fault
        elif known is not None and term.text not in known:
            absent[term] = known
        elif city and term.role == "name":
            yield from _collision(case, program, term, city)
    for term, known in absent.items():
        severity, consequence = _consequence(program, term, {other.text for other in absent})
        offer, right = _nearest(term.text, known)
        lack = f"{case.query.trip.target_city} has no {term.kind or 'place'} with the {term.role} {term.text!r}."
        code = NO_SUCH_LABEL if term.role == "label" else NO_SUCH_NAME
        # One official label is never a slip for another.
        official = term.role == "label" and term.kind and term.text in canonical_labels(term.kind, case.query.lang)
        yield case.about_literal(
            code, program, term.text, f"{lack} {consequence}{offer}", None if official else right, severity
        )


def check(case: Case) -> Iterator[Finding]:
    city = case.city
    for program in case.programs:
        yield from _program(case, program, city)

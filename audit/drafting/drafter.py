"""From a request's words to its trip and its programs, by rule."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from audit.drafting.annotation import (
    Annotation,
    Doubt,
    Gap,
    GapKind,
    Quote,
    request_digest,
    with_annotation,
)
from audit.drafting.basics import basics_for
from audit.drafting.merging import DraftedWish, at_odds, merged
from audit.drafting.misreadings import (
    is_after_midnight,
    is_permission,
    is_tolerated,
    may_mean_otherwise,
    only_tolerated,
)
from audit.drafting.vocabulary import Vocabulary, vocabulary_of
from audit.text import Choice, Reading, Wish, read_text
from audit.text.reader.gazetteer import gazetteer_of
from catalogs.catalog import Catalog
from catalogs.constraints import Constraint
from catalogs.conventions import EASY_PACE_VISITS
from catalogs.descriptions import famous_sights
from tripforge.cities import Lang
from tripforge.queries import Query, Record
from tripforge.requirements import MEASURES
from tripforge.requirements.model import Members, Requirement, Total
from tripforge.sandbox import City, Sandbox
from tripforge.trip import Trip

TRIP_FIELDS = ("start_city", "target_city", "days", "people_number")
_BASIC_FIELDS = {"trip_days": ("start_city", "target_city", "days")}  # the others follow from the party


@dataclass
class Draft:
    text: str
    lang: Lang
    fields: dict[str, Any]  # of the trip; None for one that neither the text nor its row gives
    trip_quotes: dict[str, Quote] = field(default_factory=dict)
    inferred: set[str] = field(default_factory=set)  # fields that the words only imply
    disputed: dict[str, tuple[Any, Quote]] = field(default_factory=dict)  # what the text says against `fields`
    wishes: list[DraftedWish] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)

    @property
    def missing(self) -> list[str]:
        return [name for name in TRIP_FIELDS if self.fields[name] is None]

    @property
    def trip(self) -> Trip | None:
        return None if self.missing else Trip(*(self.fields[name] for name in TRIP_FIELDS))

    @property
    def programs(self) -> tuple[str, ...]:
        """The basic programs, if the trip is whole, and then one for each wish."""
        return tuple(wish.program for wish in self._all_wishes())

    def record(self, uid: str) -> Record:
        """A query's record with its annotation. Where the trip is not whole, the missing fields are null."""
        wishes = self._all_wishes()
        record = {"uid": uid, "tag": "human", **self.fields, "hard_logic_py": [wish.program for wish in wishes]}
        record["nature_language"] = self.text
        annotation = Annotation(
            digest=request_digest(Query.from_record(record)) if self.trip else "",
            programs=tuple(wish.note() for wish in wishes),
            gaps=tuple(self.gaps),
        )
        return with_annotation(record, annotation)

    def _all_wishes(self) -> list[DraftedWish]:
        if self.trip is None:
            return self.wishes
        basics = []
        for constraint in basics_for(self.trip, [wish.program for wish in self.wishes]):
            names = _BASIC_FIELDS.get(constraint.key, ("people_number",))
            quotes = tuple(self.trip_quotes[name] for name in names if name in self.trip_quotes)
            doubts: tuple[Doubt, ...] = ("inferred",) if self.inferred.intersection(names) else ()
            basics.append(DraftedWish.of(constraint, self.lang, "trip", quotes, doubts))
        return [*basics, *self.wishes]


def draft_request(
    text: str, sandbox: Sandbox, *, given: Mapping[str, Any] | None = None, catalog: Catalog | None = None
) -> Draft:
    """Draft a request in the sandbox's language. Any of the trip's fields in `given` overrule the text."""
    vocabulary = vocabulary_of(catalog)
    known = {name: (given or {}).get(name) for name in TRIP_FIELDS}
    draft, conventions = Draft(text, sandbox.lang, known), vocabulary.catalog.conventions
    reading = read_text(text, sandbox.lang, sandbox=sandbox, trip=draft.trip, conventions=conventions)
    is_partly_given = 0 < len(draft.missing) < len(TRIP_FIELDS)
    _take_trip(draft, reading, sandbox)
    is_by_sight = draft.missing == ["target_city"] and _take_city_of_sights(draft, sandbox)
    if (is_partly_given or is_by_sight) and draft.trip:  # "500 each" needs the party, and a name its city
        reading = read_text(text, sandbox.lang, sandbox=sandbox, trip=draft.trip, conventions=conventions)
    city = sandbox.cities.get(draft.fields["target_city"])
    wishes = [wish for item in reading.wishes for wish in _drafted(item, draft, city, vocabulary)]
    wishes += _understood_but_unwritten(reading, draft, city, vocabulary)
    draft.wishes = merged(wishes, vocabulary, draft.lang)
    for misread in dict.fromkeys([*at_odds(draft.wishes), *only_tolerated(draft.wishes, reading)]):
        draft.wishes.remove(misread)
        draft.gaps += (Gap(kind="unclear", quote=quote) for quote in misread.quotes)
    draft.gaps = sorted({*draft.gaps, *_unread(reading)}, key=lambda gap: (gap.quote, gap.kind))
    return draft


def _take_trip(draft: Draft, reading: Reading, sandbox: Sandbox) -> None:
    stated = reading.trip
    for name, city in (("start_city", stated.start), ("target_city", stated.target)):
        if city and city.name in sandbox.cities:
            _take(draft, name, city.name, Quote.of(draft.text, city.span), sure=stated.is_directed)
    if draft.fields["start_city"] == draft.fields["target_city"]:  # a column, and the text's only city
        unknown = "target_city" if "target_city" in draft.trip_quotes else "start_city"
        draft.fields[unknown] = None
        draft.inferred.discard(unknown)
    for name, figures in (("days", stated.days), ("people_number", stated.people)):
        for position, figure in enumerate(figures):
            is_second_opinion = position > 0 and figure.sure and figure.is_total
            if 0 < figure.value < 10_000 and (position == 0 or is_second_opinion):
                _take(draft, name, figure.value, Quote.of(draft.text, figure.span), sure=figure.sure)


def _take_city_of_sights(draft: Draft, sandbox: Sandbox) -> bool:
    """A request may name no city but that of its sights, as in "we want to see West Lake". Says whether it does."""
    found = {
        city.name: span
        for city in sandbox.cities.values()
        for span, names in gazetteer_of(city).find(draft.text)
        if city.name != draft.fields["start_city"] and set(names) <= set(famous_sights(city))
    }
    if len(found) == 1:
        ((name, span),) = found.items()
        _take(draft, "target_city", name, Quote.of(draft.text, span), sure=False)
    return len(found) == 1


def _take(draft: Draft, name: str, value: Any, quote: Quote, *, sure: bool) -> None:
    if draft.fields[name] is None:
        draft.fields[name] = value
        if not sure:
            draft.inferred.add(name)
    if draft.fields[name] == value:
        draft.trip_quotes.setdefault(name, quote)
    elif sure:
        draft.disputed.setdefault(name, (value, quote))


def _drafted(item: Wish | Choice, draft: Draft, city: City | None, vocabulary: Vocabulary) -> Iterator[DraftedWish]:
    """A wish's constraints, or else a gap."""
    wishes = [item] if isinstance(item, Wish) else [wish for branch in item.branches for wish in branch]
    if isinstance(item, Wish) and is_permission(item):
        return
    quote, is_whole = Quote.of(draft.text, item.span), isinstance(item, Wish) or all(item.branches)
    is_clear = is_whole and not any(may_mean_otherwise(wish, draft.text) for wish in wishes)
    constraints = vocabulary.constraints_for(_by_convention(item)) if is_clear else None
    if constraints is None or not all(_makes_sense(constraint, city) for constraint in constraints):
        draft.gaps.append(Gap(kind="unclear", quote=quote))
        return
    provisos = [*item.provisos, *(span for wish in wishes for span in wish.provisos)]
    draft.gaps += (Gap(kind="unclear", quote=Quote.of(draft.text, span)) for span in provisos)
    doubts = tuple(_doubts(wishes, has_provisos=bool(provisos)))
    for constraint in constraints:
        placed = constraint.in_city(city.name) if city else constraint
        yield DraftedWish.of(placed, draft.lang, "rule", (quote,), doubts)


def _doubts(wishes: list[Wish], *, has_provisos: bool) -> Iterator[Doubt]:
    if any(wish.hedge for wish in wishes):
        yield "softened"
    if has_provisos or any(wish.unread for wish in wishes):
        yield "partly_read"


def _by_convention(item: Wish | Choice) -> Requirement:
    """A budget is an upper limit, even 五千整. A way of getting around that is simply named is the only one allowed."""
    match item.requirement:
        case Total(measure, "==") as total if MEASURES[measure].unit == "money":
            return replace(total, op="<=")
        case Members("mode") if isinstance(item, Wish) and item.stretches and (item.is_plain or is_tolerated(item)):
            return item.stretches[0]
    return item.requirement


def _makes_sense(constraint: Constraint, city: City | None) -> bool:
    """False if words ran together, so that a park was taken for a hotel, or if a time is not of its day."""
    names_real_places = city is None or all(name in city.places(kind) for kind, name in constraint.places)
    return names_real_places and not is_after_midnight(constraint)


def _understood_but_unwritten(
    reading: Reading, draft: Draft, city: City | None, vocabulary: Vocabulary
) -> Iterator[DraftedWish]:
    """The reader's wishes that have no requirement are gaps, but for the few to which a convention gives one."""
    people = draft.fields["people_number"]
    for wish in reading.inexpressible:
        quote, kinds = Quote.of(draft.text, wish.span), vocabulary.kinds
        match wish.subject, wish.refused:
            case "famous", False if city:
                constraint = kinds["wish_famous_sight"].of(names=famous_sights(city))
            case ("relaxed", False) | ("tiring", True):
                constraint = kinds["wish_daily_visits"].of(limit=EASY_PACE_VISITS)
            case "own_room", False if people:
                constraint = kinds["room_count"].of(rooms=people)
            case _:
                draft.gaps.append(Gap(kind="inexpressible", quote=quote))
                continue
        yield DraftedWish.of(constraint, draft.lang, "rule", (quote,))


def _unread(reading: Reading) -> Iterator[Gap]:
    """The reader passes over unknown words that seem to give a reason or a purpose. A draft lists those too."""
    ambiguous = {name.span: name.names for name in reading.ambiguous}
    passed_over = [token.span for token in reading.tokens if token.used and token.has("unknown")]
    for span in dict.fromkeys([*reading.unread, *passed_over, *ambiguous]):
        kind: GapKind = "ambiguous" if span in ambiguous else "unread"
        yield Gap(kind=kind, quote=Quote.of(reading.text, span), candidates=ambiguous.get(span, ()))

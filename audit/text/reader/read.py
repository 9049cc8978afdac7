"""Reading a whole text. The reader never sees a program."""

from collections.abc import Iterable, Iterator, Mapping

from audit.text.reader.anchors import tag_lists, tag_ordinary_labels, tag_ticketed, tag_unless
from audit.text.reader.choices import Alternatives, find_alternatives
from audit.text.reader.clauses import Clause
from audit.text.reader.context import Context
from audit.text.reader.doubts import tag_doubts
from audit.text.reader.finding import blanked, find_values, join_unknown_names, names_of
from audit.text.reader.gazetteer import gazetteer_of
from audit.text.reader.grouping import clauses_of
from audit.text.reader.lexicon import Phrase, lexicon
from audit.text.reader.mentions import mentions_in
from audit.text.reader.model import Ambiguous, Choice, Reading, TripReading, Wish
from audit.text.reader.quantities import fold_quantities
from audit.text.reader.ranges import tag_ranges
from audit.text.reader.senses import bound_of as bound_in_clause
from audit.text.reader.tokens import Span, Token, join_unknown_words, scan, tag_spaced
from audit.text.reader.trip import read_cities, read_trip
from audit.text.reader.wishes import inexpressible_in, read_clause, unread_in, use_reasons
from catalogs.conventions import Convention, builtin_conventions
from tripforge.cities import BENCHMARK_CITIES, Lang, han_pattern
from tripforge.errors import InputError
from tripforge.queries import Trip
from tripforge.requirements.model import Constant, Op, Requirement
from tripforge.sandbox import Sandbox

MAX_TEXT_CHARACTERS = 10_000
MAX_VALUES = 300  # comparing values takes work that grows with their square
_VALUES = ("number", "clock", "name", "label", "mode", "service")


class TooLargeError(InputError):
    """A text is past one of the limits."""


def language_of(text: str) -> Lang:
    """Chinese if at least a tenth of the text is."""
    return "zh" if 10 * sum(map(len, han_pattern().findall(text))) >= max(len(text), 1) else "en"


def _tokens(text: str, words: Phrase, found: list[Token]) -> list[Token]:
    tokens = join_unknown_names(text, join_unknown_words(text, scan(text, words, found)))
    tag_ordinary_labels(text, tokens)
    return fold_quantities(text, tokens)


def _set_apart(tokens: list[Token], known: Mapping[Span, Requirement]) -> Iterator[Token]:
    """Makes each known span a sentence of its own, and leaves out those that ask for nothing."""
    for token in tokens:
        if "known" not in token.tags:
            yield token
            continue
        yield Token(frozenset(["stop"]), token.start, token.start)
        if known[token.span] != Constant(True):
            yield token
            yield Token(frozenset(["stop"]), token.end, token.end)


def tokenize(text: str) -> list[Token]:
    """A text's words, with each number and time as one token."""
    return _tokens(text, lexicon(language_of(text), builtin_conventions()), [])


def numbers_in(text: str) -> list[float]:
    return [token.figure for token in tokenize(text) if token.has("number") and not token.has("weak")]


def bound_of(text: str, lang: Lang, number: float) -> Op | None:
    """How a text bounds a number: "<=", ">=" or "==", whatever the number is of. None if that is unclear."""
    for clause in clauses_of(_tokens(text, lexicon(lang, builtin_conventions()), [])):
        for token in clause.find("number", "clock"):
            if token.figure == number and (op := bound_in_clause(clause, token)):
                inclusive: dict[str, Op] = {"<": "<=", ">": ">="}
                return None if clause.find("neg") else inclusive.get(op, op)
    return None


def _target(text: str, lang: Lang, words: Phrase, cities: Mapping[str, str]) -> str | None:
    """A first look, for the city whose places the text may name."""
    _, target = read_cities(scan(text, words, find_values(text, lang, words, None, cities)))
    return target.name if target else None


def _refuse_too_large(text: str, tokens: list[Token]) -> None:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise TooLargeError(f"The text has {len(text):,} characters; the limit is {MAX_TEXT_CHARACTERS:,}.")
    if len(tokens) > MAX_VALUES and (values := sum(token.has(*_VALUES) for token in tokens)) > MAX_VALUES:
        raise TooLargeError(f"The text has {values:,} names, numbers and other values; the limit is {MAX_VALUES}.")


def read_text(
    text: str,
    lang: Lang | None = None,
    *,
    sandbox: Sandbox | None = None,
    trip: Trip | None = None,
    names: Iterable[str] = (),
    labels: Iterable[str] = (),
    conventions: Mapping[str, Convention] | None = None,
    known: Mapping[Span, Requirement] | None = None,
) -> Reading:
    """What a text asks for.

    `sandbox`, in the text's language, gives the cities and the places. `names` are further places to look for, and
    `labels` further labels. `trip` supplies what the text leaves out, such as the party behind "500 each". `known`
    gives the meaning of sentences that need no reading.
    """
    _refuse_too_large(text, [])
    lang, known = lang or language_of(text), known or {}
    conventions = builtin_conventions() if conventions is None else conventions
    words, cities = lexicon(lang, conventions), _added_cities(sandbox, trip)
    city = None
    if sandbox:
        city = sandbox.cities.get(trip.target_city if trip else _target(text, lang, words, cities) or "")
    gazetteer = gazetteer_of(city) if city else None
    spellings = cities | dict.fromkeys(labels, "label") | dict.fromkeys(filter(str.strip, names), "name")
    found = find_values(blanked(text, known), lang, words, gazetteer, spellings)
    found += [Token(frozenset(["known"]), *span) for span in known]
    tokens = list(_set_apart(_tokens(text, words, found), known))
    _refuse_too_large(text, tokens)
    stated = read_trip(tokens)
    tag_ranges(tokens)
    context = Context(lang, *_size_and_target(stated, trip), city, gazetteer.kinds if gazetteer else {}, conventions)
    return _reading(text, tokens, stated, context, known)


def _added_cities(sandbox: Sandbox | None, trip: Trip | None) -> dict[str, str]:
    """The cities beyond the benchmark's ten, as spellings to look for."""
    cities = list(sandbox.cities) if sandbox else []
    cities += [trip.start_city, trip.target_city] if trip else []
    return {city: "city" for city in cities if city.strip() and not BENCHMARK_CITIES.find(city)}


def _size_and_target(stated: TripReading, trip: Trip | None) -> tuple[int | None, int | None, str | None]:
    if trip:
        return trip.days, trip.people, trip.target_city
    days, people = (statements[0].value if statements else None for statements in (stated.days, stated.people))
    return days, people, stated.target.name if stated.target else None


def _clauses(text: str, tokens: list[Token], lang: Lang) -> list[Clause]:
    present = frozenset().union(*[token.tags for token in tokens])
    if lang == "zh":
        tag_spaced(text, tokens)
    if "service" in present or "intercity" in present:
        tag_ticketed(tokens)
    if "unless" in present:
        tag_unless(tokens)
    tag_lists(tokens, lang)
    clauses = clauses_of(tokens)
    if not present.isdisjoint(("unknown", "vague", "past")):
        use_reasons(clauses)
    tag_doubts(clauses)
    return clauses


def _reading(
    text: str, tokens: list[Token], trip: TripReading, context: Context, known: Mapping[Span, Requirement]
) -> Reading:
    clauses = _clauses(text, tokens, context.lang)
    choices = list(find_alternatives(clauses))
    wishes = {clause: read_clause(clause, context, known) for clause in clauses}
    inexpressible = tuple(
        found
        for clause in clauses
        for found in inexpressible_in(clause, has_wish=bool(wishes[clause]) or clause.has("trip_fact"))
    )
    unread = tuple(span for clause in clauses for span in unread_in(clause, has_wish=bool(wishes[clause])))
    ambiguous = tuple(Ambiguous(token.span, tuple(names_of(token))) for token in tokens if "ambiguous" in token.tags)
    mentions = tuple(mentions_in(clauses, context))
    items = _with_choices(wishes, choices)
    return Reading(text, context.lang, trip, items, inexpressible, unread, ambiguous, mentions, tuple(tokens))


def _with_choices(wishes: dict[Clause, list[Wish]], choices: list[Alternatives]) -> tuple[Wish | Choice, ...]:
    items: list[Wish | Choice] = []
    for branches, provisos in choices:
        read = tuple(tuple(wish for clause in branch for wish in wishes.pop(clause)) for branch in branches)
        items.append(Choice(read, (branches[0][0].span[0], branches[-1][-1].span[1]), tuple(provisos)))
    items += [wish for found in wishes.values() for wish in found if wish.requirement != Constant(True)]
    return tuple(sorted(items, key=lambda item: item.span))

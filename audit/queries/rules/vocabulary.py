"""The names and labels of the programs are the sandbox's own: canonical, in the target city and unambiguous."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial

from audit.findings import Code, Finding, Severity
from audit.probing import CityWords
from audit.queries.constancy import constancy_finding
from audit.queries.subject import QueryUnderAudit, ReadProgram
from audit.text import LEFTOVER_CHINESE, squeeze
from catalogs.labels import LEGACY_PLACE_NAMES, canonical_labels, english_labels, legacy_labels
from tripforge.cities import Lang, han_pattern
from tripforge.requirements import Mention, terms
from tripforge.requirements.model import Constant, Members, Opaque
from tripforge.sandbox import PlaceKind
from tripforge.sandbox.layout import PLACE_TABLES

NONCANONICAL = Code("noncanonical_label", "error", "A program uses a legacy or unknown spelling of a label.")
NO_SUCH_LABEL = Code("label_not_in_sandbox", "error", "No place in the target city has a program's label.")
NO_SUCH_NAME = Code("name_not_in_sandbox", "error", "No place in the target city has a program's name.")
COLLISION = Code("name_collision", "error", "A program's name belongs to two different places of the target city.")

BLANK = Code("source_blank_value", "warning", "A program has a blank name or label.", "source")

# The nearest name is given as the fix if it is this alike, of 100, and this far ahead of the next.
_SURE = 85
_CLEAR_LEAD = 5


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


def _consequence(program: ReadProgram, term: Mention) -> tuple[Severity, str]:
    verdict = None if program.is_constant else program.in_city.verdict
    if verdict is False:
        return "error", "The program can never hold, so the query is unsatisfiable."
    severity: Severity = "error" if term.role == "name" else "warning"
    if verdict is True:
        return severity, "The program can never fail: banning it bans nothing."
    bans = (leaf for leaf in program.leaves if isinstance(leaf, Members) and leaf.relation == "none")
    if any(term.text in ban.values for ban in bans):
        return severity, "Banning it bans nothing."
    return "warning", "That choice is dead, though another can hold."


def _known(words: CityWords, term: Mention) -> Collection[str] | None:
    """What the city has for a term to match; None if that cannot be told."""
    if term.role == "label":
        return words.labels(term.kind) if term.kind else None
    if term.kind is None:
        return words.landmarks
    places, hotels = words.places(term.kind), words.city.hotels
    is_hotel_breakfast = term.kind == "restaurant" and places is not None and term.text in hotels
    return hotels if is_hotel_breakfast else places


def _kinds(term: Mention) -> list[PlaceKind]:
    return [term.kind] if term.kind else list(PLACE_TABLES)


def _misspelt(
    subject: QueryUnderAudit, program: ReadProgram, term: Mention, known: Collection[str] | None
) -> Finding | None:
    """What is wrong with a term in any city."""
    text, about = term.text, partial(subject.about_literal, program=program, literal=term.text)
    if subject.query.lang == "en" and han_pattern().search(text) and not (known and text in known):
        right = _look_up(term, english_labels) if term.role == "label" else None
        return about(LEFTOVER_CHINESE, message=f"The English program has {text!r}.", suggestion=right)
    if term.role == "name" and text in LEGACY_PLACE_NAMES and known is None:
        right = LEGACY_PLACE_NAMES[text]
        return about(NO_SUCH_NAME, message=f"No place is called {text!r}; the sandbox has {right!r}.", suggestion=right)
    if not text.strip():
        return about(BLANK, message=f"The program has a blank {term.role}, which no text can state.")
    if term.role == "label" and (fault := _unofficial(term, subject.query.lang, has_sandbox=known is not None)):
        return about(NONCANONICAL, message=fault[0], suggestion=fault[1])
    return None


def _look_up(term: Mention, table_of: Callable[[PlaceKind], Mapping[str, str]]) -> str | None:
    return next((table_of(kind)[term.text] for kind in _kinds(term) if term.text in table_of(kind)), None)


def _unofficial(label: Mention, lang: Lang, *, has_sandbox: bool) -> tuple[str, str | None] | None:
    """Why a label is no official one, and the one that is meant. A sandbox may have labels of its own."""
    if any(label.text in canonical_labels(kind, lang) for kind in _kinds(label)):
        return None
    if lang == "en" and (right := _look_up(label, legacy_labels)):
        return f"{label.text!r} is the legacy spelling of {right!r}.", right
    if has_sandbox:
        return None
    offer, right = _nearest(label.text, {word for kind in _kinds(label) for word in canonical_labels(kind, lang)})
    return f"{label.text!r} is not an official label.{offer}", right


def _collision(subject: QueryUnderAudit, program: ReadProgram, term: Mention, words: CityWords) -> Iterator[Finding]:
    for kind in _kinds(term):
        rows = (words.places(kind) or {}).get(term.text, [])
        if len({(row.name, row.cells["lat"], row.cells["lon"]) for row in rows}) > 1:
            names = sorted({row.name for row in rows})
            which = f" ({', '.join(names)})" if len(names) > 1 else ""
            message = f"{term.text!r} is the name of {len(rows)} places in {subject.query.trip.target_city}{which}."
            # Rows that share their Chinese name are a fault of the sandbox; the evaluator takes the first.
            if words.city.lang == "zh" and len(names) == 1:
                yield subject.about_literal(COLLISION, program, term.text, message, severity="warning", origin="source")
            else:
                yield subject.about_literal(COLLISION, program, term.text, message)


def _is_official_label(term: Mention, lang: Lang) -> bool:
    return term.role == "label" and term.kind is not None and term.text in canonical_labels(term.kind, lang)


def _absent(subject: QueryUnderAudit, program: ReadProgram, term: Mention, known: Collection[str]) -> Finding:
    severity, consequence = _consequence(program, term)
    offer, right = _nearest(term.text, known)
    lack = f"{subject.query.trip.target_city} has no {term.kind or 'place'} with the {term.role} {term.text!r}."
    code = NO_SUCH_LABEL if term.role == "label" else NO_SUCH_NAME
    official = _is_official_label(term, subject.query.lang)  # one official label is never a slip for another
    message = f"{lack} {consequence}{offer}"
    return subject.about_literal(code, program, term.text, message, None if official else right, severity)


def _is_one_of_a_convention(
    subject: QueryUnderAudit, program: ReadProgram, term: Mention, known: Collection[str]
) -> bool:
    """The catalog lists the same labels in every city for a wish such as "nothing spicy", and needs only some there."""
    if not _is_official_label(term, subject.query.lang) or not subject.catalog.recognise(program.source):
        return False
    lists = (leaf for leaf in program.leaves if isinstance(leaf, Members) and term.text in leaf.values)
    return any(leaf.relation != "all" and any(value in known for value in leaf.values) for leaf in lists)


def _terms(subject: QueryUnderAudit, program: ReadProgram) -> Iterator[Finding]:
    words = subject.words
    for term in terms(program.source):
        known = _known(words, term) if words and term.role != "city" else None
        if fault := _misspelt(subject, program, term, known):
            yield fault
        elif known is not None and term.text not in known:
            if not _is_one_of_a_convention(subject, program, term, known):
                yield _absent(subject, program, term, known)
        elif words and term.role == "name":
            yield from _collision(subject, program, term, words)


def _is_read(program: ReadProgram) -> bool:
    return not any(isinstance(leaf, Opaque | Constant) for leaf in program.leaves)


def check(subject: QueryUnderAudit) -> Iterator[Finding]:
    for program in subject.parsed_programs:
        # The terms of a program that is not understood are guessed, and its slip may be among them.
        if program.is_constant and not _is_read(program):
            continue
        findings = list(_terms(subject, program))
        yield from findings
        # Running it found a name or label that is missing, though reading it did not.
        is_explained = any(finding.code != COLLISION.name for finding in findings)
        if program.in_city.verdict is not None and not program.is_constant and not is_explained:
            yield constancy_finding(subject, program, program.in_city)

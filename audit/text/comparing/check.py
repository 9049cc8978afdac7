"""One query's text, read and judged against its own trip and programs."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from audit.findings import PROGRAMS, Finding, errors_in
from audit.text import codes
from audit.text.comparing.ending import judge_ending
from audit.text.comparing.pairing import pair_claims
from audit.text.comparing.programs import goes_without_saying, judge_rest, judge_wishes
from audit.text.comparing.source import Agreement
from audit.text.comparing.spelling import judge_spelling
from audit.text.comparing.style import judge_style
from audit.text.comparing.subject import ReadQuery, is_generated
from audit.text.comparing.trip import judge_trip
from audit.text.labels import label_key
from audit.text.reader.model import all_of
from audit.text.reader.read import read_text
from audit.text.reader.tokens import Span, overlap
from catalogs.catalog import Catalog
from catalogs.descriptions import famous_sights
from catalogs.matching import Match
from tripforge.queries import Query
from tripforge.requirements import read_program, terms
from tripforge.requirements.model import Constant, Requirement
from tripforge.requirements.walking import ALL_TYPES
from tripforge.sandbox import Sandbox

_NO_NAMES = ALL_TYPES | {"taxi", "metro", "walk"}
_PHRASE = re.compile(r"[^,.;!?，。；！？\n]+")
_NO_AGREEMENT = Agreement()


@lru_cache(maxsize=4096)
def _terms(program: str, role: str) -> tuple[str, ...]:
    texts = (term.text for term in terms(program) if term.role == role)
    return tuple(text for text in texts if text.strip() and text not in _NO_NAMES)


def names_in(query: Query) -> list[str]:
    return [name for program in query.programs for name in _terms(program, "name")]


def _known_sentences(query: Query, match: Match | None) -> dict[Span, Requirement]:
    """What each of the catalog's own sentences means. A heading or a greeting asks for nothing."""
    if match is None:
        return {}
    known = {}
    for sentence in match.sentences:
        if sentence.span[0] < sentence.span[1]:
            stated = [read_program(query.programs[index]) for index in sentence.programs]
            known[sentence.span] = all_of(stated) if stated else Constant(True)
    return known


class Check:
    """The reader gets the spellings of the programs' names, which no word list has, but not what they ask."""

    def __init__(
        self,
        query: Query,
        match: Match | None,
        catalog: Catalog,
        sandbox: Sandbox | None,
        more_names: Iterable[str],
        *,
        free_form: bool,
        is_translation: bool = False,
    ) -> None:
        sandbox = sandbox if sandbox and sandbox.lang == query.lang else None
        self.city = sandbox.cities.get(query.trip.target_city) if sandbox else None
        self.match, self.catalog, self.names = match, catalog, names_in(query)
        reading = read_text(
            query.text,
            query.lang,
            sandbox=sandbox,
            trip=query.trip,
            names=[*self.names, *more_names],
            labels=[label for program in query.programs for label in _terms(program, "label") if not label_key(label)],
            conventions=catalog.conventions,
            known=_known_sentences(query, match),
        )
        self.query, self.pairing = query, pair_claims(reading, query)
        unmatched = {item.program for item in self.pairing.expected if item.said is None}
        describes = any(self._family(program) == "described" for program in unmatched)
        describes |= bool(unmatched) and any("best" in token.tags for token in reading.tokens)
        allows_nicknames = self.city is not None and not is_translation  # whose names come from a glossary
        self.checked = ReadQuery(query, reading, free_form, allows_nicknames, describes)
        self.is_famous_stated = self._pair_famous_sights()
        self.has_opaque = any(item.claim.kind == "opaque" for item in self.pairing.unsaid)

    def _pair_famous_sights(self) -> bool:
        """By the catalog's convention, "the famous sights" asks for any one of the first in the city's table."""
        wishes = self.checked.reading.inexpressible
        if not self.city or not any(wish.subject == "famous" and not wish.refused for wish in wishes):
            return False
        famous, unsaid = set(famous_sights(self.city)), self.pairing.unsaid
        for program in {item.program for item in unsaid}:
            items = [item for item in self.pairing.expected if item.program == program]
            is_choice = all(item.path and item.claim.sense == "some" for item in items)
            if is_choice and {name for item in items for name in item.claim.subject} == famous:
                self.pairing.unsaid = [item for item in unsaid if item.program != program]
                return True
        return False

    def findings(self, agreement: Agreement = _NO_AGREEMENT) -> list[Finding]:
        """`agreement` tells which wishes the source has too."""
        checked, pairing, must_be_said = self.checked, self.pairing, self._must_be_said()
        subjects = {*agreement.subjects, "famous"} if self.is_famous_stated else agreement.subjects
        found = [
            *judge_trip(checked, self.match),
            *judge_spelling(checked, self.names),
            *judge_style(checked, pairing),
            *judge_wishes(checked, pairing, must_be_said, agreement.wishes),
            *(found for found in judge_rest(checked, pairing, subjects) if not self._asks_nothing(found.span)),
        ]
        if not errors_in(found):
            found += self._lost_sentences()
        return _causes(checked, list(dict.fromkeys(found)), self._cut())

    def _asks_nothing(self, span: Span | None) -> bool:
        """Whether words of a generated query lie in a greeting or a reason from the catalog's phrasebook."""
        if span is None or "generation_profile" not in self.query.record:
            return False
        phrases = (found for found in _PHRASE.finditer(self.query.text) if overlap(found.span(), span))
        return all(self.catalog.phrasebook(self.query.lang).asks_nothing(found[0].strip()) for found in phrases)

    def _cut(self) -> Finding | None:
        trip = self.checked.query.trip
        required = [
            item
            for item in self.pairing.expected
            if item.claim.kind != "opaque" and not goes_without_saying(item.claim, trip)
        ]
        unstated = list(dict.fromkeys(item.program for item in required if item in self.pairing.unsaid))
        may_be_unread = self.checked.describes or self.checked.reading.inexpressible or self.pairing.extra
        lacks_last = bool(required) and required[-1] in self.pairing.unsaid and not may_be_unread
        return judge_ending(self.checked, unstated, lacks_last=lacks_last)

    def _must_be_said(self) -> set[int]:
        """The catalog's programs, in a query of its making. The basic ones only if the text spells out any of them."""
        if not is_generated(self.query):
            return set()
        spoken, silent = set[int](), set[int]()
        sentences = self.match.sentences if self.match else ()
        for sentence in sentences:
            (spoken if sentence.span[0] < sentence.span[1] else silent).update(sentence.programs)
        lists_basics = any(self._family(index) == "basic" for index in spoken)
        families = {item.program: self._family(item.program) for item in self.pairing.unsaid}
        return {index for index, family in families.items() if family and (family != "basic" or lists_basics)} - silent

    def _family(self, program: int) -> str | None:
        constraint = self.catalog.recognise(self.query.programs[program])
        return constraint.kind.family if constraint else None

    def _lost_sentences(self) -> Iterator[Finding]:
        """In a text that is all the catalog's wording, nothing else can state what has no sentence."""
        match = self.match
        if not match or not match.sentences or any(letter.isalpha() for letter in match.rest):
            return
        lost = [str(PROGRAMS.item(index)) for index in match.unstated]
        if lost:
            yield self.checked.finding(codes.DROPPED, f"The text has no sentence for {', '.join(lost)}.", None)
        elif not (match.states_cities and match.states_size):
            yield self.checked.finding(codes.MISSING, "The text has no sentence for the trip.", None)

    def spans(self) -> list[Span | None]:
        spans: list[Span | None] = [None] * len(self.checked.query.programs)
        for said, item in [*self.pairing.pairs, *((said, item) for _, said, item in self.pairing.near_misses)]:
            start, end = spans[item.program] or said.wish.span
            spans[item.program] = min(start, said.wish.span[0]), max(end, said.wish.span[1])
        return spans


def _follows_from_cut(finding: Finding, cut: Span) -> bool:
    is_of_lost_part = finding.code in (codes.DROPPED.name, codes.MISSING.name, codes.OR_MADE_AND.name)
    return is_of_lost_part or (finding.span is not None and overlap(finding.span, cut))


def _causes(checked: ReadQuery, findings: list[Finding], cut: Finding | None) -> list[Finding]:
    """The findings without those that only follow from another."""
    stated = checked.reading.trip
    says_nothing = not (stated.start or stated.target or stated.days or checked.reading.wishes)
    if says_nothing and any(found.code == codes.MISSING.name for found in findings):
        return [checked.finding(codes.UNRELATED, f"The text is not about this trip: {checked.quote((0, 200))}.", None)]
    if cut and cut.span:
        findings = [cut, *(found for found in findings if not _follows_from_cut(found, cut.span))]
    if not errors_in(findings):
        return findings
    return _with_change(checked, [found for found in findings if found.code != codes.UNVERIFIED.name])


def _with_change(checked: ReadQuery, findings: list[Finding]) -> list[Finding]:
    """One requirement dropped and another added is one requirement changed."""
    dropped, added = ([found for found in findings if found.code == code.name] for code in (codes.DROPPED, codes.ADDED))
    if len(dropped) != 1 or not added:
        return findings
    changed = checked.finding(codes.CHANGED, f"{dropped[0].message} {added[0].message}", added[0].span)
    return [changed, *(found for found in findings if found not in (dropped[0], added[0]))]

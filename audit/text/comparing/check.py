"""One query's text, read and judged against its own trip and programs."""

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
from audit.text.comparing.subject import ReadQuery
from audit.text.comparing.trip import judge_trip
from audit.text.labels import label_key
from audit.text.reader.model import all_of
from audit.text.reader.read import read_text
from audit.text.reader.tokens import Span, overlap
from catalogs.catalog import Catalog
from catalogs.matching import Match
from tripforge.queries import Query
from tripforge.requirements import read_program, terms
from tripforge.requirements.model import Constant, Requirement
from tripforge.requirements.walking import ALL_TYPES
from tripforge.sandbox import Sandbox

_NO_NAMES = ALL_TYPES | {"taxi", "metro", "walk"}
_NO_AGREEMENT = Agreement()


@lru_cache(maxsize=4096)
def _terms(program: str, role: str) -> tuple[str, ...]:
    texts = (term.text for term in terms(program) if term.role == role)
    return tuple(text for text in texts if text.strip() and text not in _NO_NAMES)


def names_in(query: Query) -> list[str]:
    return [name for program in query.programs for name in _terms(program, "name")]


def _known_sentences(query: Query, match: Match | None) -> dict[Span, Requirement]:
    """What each of the catalog's own sentences means. A heading or a greeting asks for nothing."""
    known = {}
    for sentence in match.sentences if match else ():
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
        self.checked = ReadQuery(query, reading, free_form, self.city is not None)
        self.pairing = pair_claims(reading, query)
        self.has_opaque = any(item.claim.kind == "opaque" for item in self.pairing.unsaid)

    def findings(self, agreement: Agreement = _NO_AGREEMENT) -> list[Finding]:
        """`agreement` tells which wishes the source has too."""
        checked, pairing, must_be_said = self.checked, self.pairing, self._must_be_said()
        found = [
            *judge_trip(checked, self.match),
            *judge_spelling(checked, self.names),
            *judge_style(checked, pairing),
            *judge_wishes(checked, pairing, must_be_said, agreement.wishes),
            *judge_rest(checked, pairing, agreement.subjects),
        ]
        if not errors_in(found):
            found += self._lost_sentences()
        return _causes(checked, list(dict.fromkeys(found)), self._cut())

    def _cut(self) -> Finding | None:
        trip = self.checked.query.trip
        required = [
            item
            for item in self.pairing.expected
            if item.claim.kind != "opaque" and not goes_without_saying(item.claim, trip)
        ]
        unstated = list(dict.fromkeys(item.program for item in required if item in self.pairing.unsaid))
        return judge_ending(self.checked, unstated, lacks_last=bool(required) and required[-1] in self.pairing.unsaid)

    def _must_be_said(self) -> set[int]:
        """The catalog's programs. Its basic ones go without saying, unless the text spells out any of them."""
        spoken, silent = set[int](), set[int]()
        for sentence in self.match.sentences if self.match else ():
            (spoken if sentence.span[0] < sentence.span[1] else silent).update(sentence.programs)
        lists_basics = any(self._family(index) == "basic" for index in spoken)
        families = {item.program: self._family(item.program) for item in self.pairing.unsaid}
        return {index for index, family in families.items() if family and (family != "basic" or lists_basics)} - silent

    def _family(self, program: int) -> str | None:
        constraint = self.catalog.recognise(self.checked.query.programs[program])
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

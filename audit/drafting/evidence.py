"""Whether words bear out a wish that a model or a reviewer drew from them."""

from collections.abc import Iterator

from audit.drafting.annotation import Quote, annotation_of, is_annotated
from audit.drafting.vocabulary import vocabulary_of
from audit.findings import Finding
from audit.text import UNVERIFIED, numbers_in
from catalogs.catalog import Catalog
from catalogs.constraints import Constraint
from tripforge.queries import Query
from tripforge.trip import Trip

_SMALL_FIGURE = 3  # up to this, words such as "a twin room" or "an easy pace" give a figure without a numeral
_UNITS = (1, 60, 1000)  # hours and thousands too


def unsaid_figure(constraint: Constraint, words: str, trip: Trip) -> float | None:
    """A figure of the wish that is not in the words, even if they mean it for each person, day or night."""
    periods, parties = (1, trip.days, trip.days - 1), (1, trip.people)
    factors = {unit * period * party for unit in _UNITS for period in periods for party in parties}
    said = {number * factor for number in numbers_in(words) for factor in factors}
    figures = [value for value in constraint.values if isinstance(value, int | float) and value > _SMALL_FIGURE]
    return None if constraint.kind.look_up else next((figure for figure in figures if figure not in said), None)


def with_reviewers_say(query: Query, findings: list[Finding], catalog: Catalog | None = None) -> list[Finding]:
    """The text checker's findings, where an error on words that a reviewer has read otherwise is only a doubt.

    The draft was the checker's own reading, so a reviewer who corrects it is bound to disagree with the checker.
    """
    if not is_annotated(query):
        return findings
    decided = list(_decided_words(query, catalog))

    def weighed(finding: Finding) -> Finding:
        words = Quote.of(query.text, finding.span) if finding.span and finding.severity == "error" else None
        if words and any(quote.overlaps(words) for quote in decided):
            message = f"{finding.message} A reviewer reads it otherwise."
            return UNVERIFIED.at(finding.uid, finding.ref, message, span=finding.span)
        return finding

    return list(map(weighed, findings))


def _decided_words(query: Query, catalog: Catalog | None) -> Iterator[Quote]:
    annotation = annotation_of(query)
    yield from (gap.quote for gap in annotation.gaps if gap.kind == "removed" and gap.dismissed_by)
    for program, note in zip(query.programs, annotation.programs, strict=True):
        constraint = vocabulary_of(catalog).recognise(program) if note.origin == "reviewer" else None
        words = " ".join(quote.words for quote in note.quotes)
        if constraint and note.confirmed_by and not unsaid_figure(constraint, words, query.trip):
            yield from note.quotes

"""Whether words bear out a wish that a model or a reviewer drew from them."""

from audit.drafting.annotation import annotation_of, is_annotated
from audit.drafting.vocabulary import vocabulary_of
from audit.text import numbers_in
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


def reviewer_overrules_reader(query: Query, catalog: Catalog | None = None) -> bool:
    """Whether a person has confirmed the whole query, and the text has every figure that a reviewer set.

    A draft is the text checker's own reading, so a reviewer who corrects it is bound to disagree with the checker.
    """
    annotation = annotation_of(query)
    set_by_hand = (p for p, note in zip(query.programs, annotation.programs, strict=True) if note.origin == "reviewer")
    constraints = filter(None, map(vocabulary_of(catalog).recognise, set_by_hand))
    is_borne_out = not any(unsaid_figure(constraint, query.text, query.trip) for constraint in constraints)
    return is_annotated(query) and annotation.is_confirmed and is_borne_out

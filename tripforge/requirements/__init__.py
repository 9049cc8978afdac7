"""Reading a program as the requirement that it states. `model` says what a reading guarantees."""

from tripforge.requirements.literals import Mention, named_cities, terms
from tripforge.requirements.measures import MEASURES, Measure, measured
from tripforge.requirements.model import Leaf, Requirement
from tripforge.requirements.reading import necessities, preconditions, read_program
from tripforge.requirements.walking import (
    ACTIVITY_TYPES,
    INTERCITY_TYPES,
    conjuncts,
    is_empty,
    is_understood,
    leaves,
    place_kind,
    scopes,
)

__all__ = [
    "ACTIVITY_TYPES",
    "INTERCITY_TYPES",
    "MEASURES",
    "Leaf",
    "Measure",
    "Mention",
    "Requirement",
    "conjuncts",
    "is_empty",
    "is_understood",
    "leaves",
    "measured",
    "named_cities",
    "necessities",
    "place_kind",
    "preconditions",
    "read_program",
    "scopes",
    "terms",
]

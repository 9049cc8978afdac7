"""Who travels. The phrasebooks name each party, and the generator plans a trip that suits it."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

Sort = Literal["alone", "couple", "family", "elders", "generations", "friends", "students", "business"]


class Party(NamedTuple):
    sort: Sort
    sizes: range | tuple[int, ...]
    weight: float  # how often it is drawn
    purposes: tuple[str, ...] = ("holiday", "unwind")


_COUPLE = "holiday", "unwind", "anniversary"
_FAMILY = "holiday", "school_break"
_ELDERS = "holiday", "treat_parents"

PARTIES: Mapping[str, Party] = {
    "alone": Party("alone", (1,), 9),
    "student": Party("students", (1,), 2, ("graduation", "holiday")),
    "business_traveller": Party("business", (1,), 2, ("business",)),
    "with_wife": Party("couple", (2,), 4, _COUPLE),
    "with_husband": Party("couple", (2,), 4, _COUPLE),
    "with_girlfriend": Party("couple", (2,), 2, _COUPLE),
    "with_boyfriend": Party("couple", (2,), 2, _COUPLE),
    "couple": Party("couple", (2,), 6, _COUPLE),
    "with_child": Party("family", (2,), 2, _FAMILY),
    "one_child": Party("family", (3,), 19, _FAMILY),
    "two_children": Party("family", (4,), 7, _FAMILY),
    "with_mother": Party("elders", (2,), 1.5, _ELDERS),
    "with_parents": Party("elders", (3,), 3, _ELDERS),
    "couple_and_parents": Party("elders", (4,), 1, _ELDERS),
    "three_generations": Party("generations", range(5, 9), 3, (*_FAMILY, "treat_parents")),
    "with_friend": Party("friends", (2,), 8),
    "friends": Party("friends", range(3, 9), 7, ("holiday", "unwind", "reunion")),
    "classmates": Party("students", range(2, 9), 5, ("graduation", "holiday")),
    "colleagues": Party("business", range(2, 9), 2, ("business",)),
    "group": Party("friends", range(2, 1000), 16),
}

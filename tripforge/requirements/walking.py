"""Looking through a requirement."""

from collections.abc import Iterator

from tripforge.requirements.model import AllOf, AnyOf, Leaf, Opaque, Requirement, Scope
from tripforge.sandbox.layout import PlaceKind

ACTIVITY_TYPES: dict[PlaceKind, frozenset[str]] = {
    "attraction": frozenset(["attraction"]),
    "restaurant": frozenset(["breakfast", "lunch", "dinner"]),
    "accommodation": frozenset(["accommodation"]),
}
INTERCITY_TYPES = frozenset(["train", "airplane"])
PLACE_TYPES = frozenset[str]().union(*ACTIVITY_TYPES.values())
ALL_TYPES = PLACE_TYPES | INTERCITY_TYPES


def leaves(requirement: Requirement) -> Iterator[Leaf]:
    """Every part that is neither an `AllOf` nor an `AnyOf`, in the program's order."""
    if isinstance(requirement, AllOf | AnyOf):
        for part in requirement.parts:
            yield from leaves(part)
    else:
        yield requirement


def conjuncts(requirement: Requirement) -> Iterator[Requirement]:
    """The parts that must each hold; an `AnyOf` stays whole."""
    if isinstance(requirement, AllOf):
        for part in requirement.parts:
            yield from conjuncts(part)
    else:
        yield requirement


def is_understood(requirement: Requirement) -> bool:
    return not any(isinstance(leaf, Opaque) for leaf in leaves(requirement))


def scopes(leaf: Requirement) -> list[Scope]:
    """The scopes of one leaf: two for an `Order`, none for a leaf such as `HotelNear`."""
    return [getattr(leaf, name) for name in ("scope", "first", "second") if hasattr(leaf, name)]


def place_kind(scope: Scope) -> PlaceKind | None:
    """The one table that all of a scope's activities come from, if there is one. A breakfast may be at a hotel."""
    return next((kind for kind, types in ACTIVITY_TYPES.items() if scope.types and scope.types <= types), None)


def is_empty(scope: Scope) -> bool:
    """Whether a scope names only activity types that do not exist, so that nothing is ever in it."""
    return scope.types is not None and scope.types.isdisjoint(ALL_TYPES)

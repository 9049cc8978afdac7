"""Upstream's three sets of constraint keys, each inside the next. `party_capacity` is in none of them."""

from collections.abc import Mapping
from typing import get_args

from catalogs.constraints import KINDS
from catalogs.constraints.kind import Profile as Profile
from tripforge.errors import InputError

_BY_SIZE: tuple[Profile, ...] = get_args(Profile)

PROFILES: Mapping[str, tuple[str, ...]] = {
    name: tuple(key for key, kind in KINDS.items() if kind.profile in _BY_SIZE[: index + 1])
    for index, name in enumerate(_BY_SIZE)
}
NEW_KEYS = tuple(key for key, kind in KINDS.items() if kind.profile == "full")


def profile_keys(name: str) -> tuple[str, ...]:
    if name not in PROFILES:
        raise InputError(f"There is no profile {name!r}. Choose one of {', '.join(PROFILES)}.")
    return PROFILES[name]

"""Upstream's names for the facts of the catalog."""

from catalogs.constraints import KINDS
from catalogs.profiles import NEW_KEYS, PROFILES

FULL_CONSTRAINT_KEYS = frozenset(PROFILES["full"])
LEGACY_FULL_CONSTRAINT_KEYS = frozenset(PROFILES["legacy-full"])
FAMILIAR_CONSTRAINT_KEYS = frozenset(PROFILES["familiar"])
NEW_CONSTRAINT_KEYS = frozenset(NEW_KEYS)
CONSTRAINT_GENERATORS = {key: KINDS[key].family for key in PROFILES["full"]}
CONSTRAINT_SEMANTICS_ZH = {key: KINDS[key].meaning for key in PROFILES["full"]}

"""Upstream's name for the wording of its keys: each one's `category`, `en` and `zh`."""

from catalogs.constraints import KINDS, template_catalog
from catalogs.profiles import PROFILES

TEMPLATE_CATALOG = template_catalog(KINDS[key] for key in PROFILES["full"])

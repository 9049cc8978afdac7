"""The licences that a release may have: the ids that both hubs take, and where each one's text is."""

import re

from tripforge.errors import InputError, did_you_mean

DEFAULT_LICENSE = "cc-by-4.0"
OTHER_LICENSE = "other"  # has no text of its own, so the publisher gives its address

_CREATIVE_COMMONS = {
    "by": ("2.0", "2.5", "3.0", "4.0"),
    "by-sa": ("3.0", "4.0"),
    "by-nd": ("4.0",),
    "by-nc": ("2.0", "3.0", "4.0"),
    "by-nc-nd": ("3.0", "4.0"),
    "by-nc-sa": ("2.0", "3.0", "4.0"),
}
# In lower case, each of these SPDX ids is Hugging Face's id.
_SPDX_IDS = (
    *("AFL-3.0", "AGPL-3.0", "Apache-2.0", "Artistic-2.0", "BSD-2-Clause", "BSD-3-Clause", "BSD-3-Clause-Clear"),
    *("BSL-1.0", "CDLA-Permissive-1.0", "CDLA-Permissive-2.0", "CDLA-Sharing-1.0", "ECL-2.0", "EPL-1.0", "EPL-2.0"),
    *("etalab-2.0", "EUPL-1.1", "EUPL-1.2", "GPL-2.0", "GPL-3.0", "ISC", "LGPL-2.1", "LGPL-3.0", "MIT", "MPL-2.0"),
    *("MS-PL", "NCSA", "OSL-3.0", "PostgreSQL", "Unlicense", "WTFPL", "Zlib"),
)
# Hugging Face leaves the version out of these.
_VERSIONLESS = {"c-uda": "C-UDA-1.0", "odbl": "ODbL-1.0", "odc-by": "ODC-By-1.0", "pddl": "PDDL-1.0"}

LICENSE_URLS = {
    **{
        f"cc-{terms}-{version}": f"https://creativecommons.org/licenses/{terms}/{version}/"
        for terms, versions in _CREATIVE_COMMONS.items()
        for version in versions
    },
    "cc0-1.0": "https://creativecommons.org/publicdomain/zero/1.0/",
    **{spdx.lower(): f"https://spdx.org/licenses/{spdx}.html" for spdx in _SPDX_IDS},
    **{name: f"https://spdx.org/licenses/{spdx}.html" for name, spdx in _VERSIONLESS.items()},
}
LICENSE_IDS = (*LICENSE_URLS, OTHER_LICENSE)


def hub_spelling(licence: str) -> str:
    """`CC BY 4.0`, `Apache License 2.0` or `ODbL-1.0`, as the hubs write it."""
    spelling = "-".join(word for word in re.split(r"[\s_-]+", licence.strip().lower()) if word != "license")
    return next((name for name, spdx in _VERSIONLESS.items() if spdx.lower() == spelling), spelling)


def license_id(licence: str) -> str:
    """The hubs' id of a licence, however it is spelt. One that a hub would refuse is an error."""
    if (spelling := hub_spelling(licence)) not in LICENSE_IDS:
        raise InputError(
            f"The licence {licence!r} is none that the hubs know.{did_you_mean(spelling, LICENSE_IDS)} "
            f"Give --license an id such as {DEFAULT_LICENSE}, or `{OTHER_LICENSE}` with --license-url."
        )
    return spelling

"""The note that `fetch` keeps beside what it stored, and the licence that derived data takes from it."""

from collections.abc import Iterable

from sandbox_export.card import DEFAULT_LICENSE
from tripforge.reading import read_json
from tripforge.sandbox.locate import fetched_sandbox

SOURCE_FILE = "source.json"


def inherited_license(fingerprints: Iterable[str | None]) -> str:
    """The licence on the fetched sandbox's card if the data came from that sandbox, else ChinaTravel's current one."""
    if (note := fetched_sandbox() / SOURCE_FILE).is_file():
        source = read_json(note)
        if source.get("license") and set(source.get("fingerprints", {}).values()).intersection(fingerprints):
            return str(source["license"])
    return DEFAULT_LICENSE

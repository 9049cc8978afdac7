"""What people call famous sights, where that is not the sandbox's name for them."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from tripforge.cities import Lang
from tripforge.tables import iter_table


@cache
def short_names(lang: Lang) -> Mapping[str, tuple[str, ...]]:
    """The short names of each attraction, by its name in a sandbox. Each means one place in that place's city."""
    rows = (row.cells for row in iter_table(Path(__file__).with_suffix(".csv"), ("lang", "name", "short")))
    return {row["name"]: tuple(row["short"].split("|")) for row in rows if row["lang"] == lang}

"""`constraint_dsl_catalog.md`: each key of a dataset, with the first text and program seen for it."""

import re
from collections.abc import Iterable

from audit.dataset.tally import Tally
from catalogs.catalog import Catalog


def catalog_page(profile: str, keys: Iterable[str], tally: Tally, catalog: Catalog) -> str:
    """A section for each of `keys`, and for any other key that the records use."""
    lines = ["# Constraint catalog", "", f"Profile: `{profile}`. Records: {tally.records}.", ""]
    for key in dict.fromkeys([*keys, *sorted(tally.keys)]):
        lines += [f"## `{re.sub(r'[^A-Za-z0-9_.-]', '_', key)}`", ""]
        if kind := catalog.kinds.get(key):
            lines += [
                f"- Family: `{kind.family}`",
                f"- Category: `{kind.category}`",
                f"- Meaning: {kind.meaning}",
                f"- English template: `{kind.template('en')}`",
            ]
        lines += [f"- Occurrences: {tally.keys[key]}", ""]
        if example := tally.examples.get(key):
            lines += [_fenced(example[0], "text"), "", _fenced(example[1], "python"), ""]
    return "\n".join(lines)


def _fenced(text: str, language: str) -> str:
    """A code block that nothing in `text` can end."""
    fence = max(["``", *re.findall("`+", text)], key=len) + "`"
    return f"{fence}{language}\n{text}\n{fence}"

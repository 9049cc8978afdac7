"""The text is whole: it does not stop in the middle."""

import re
from collections.abc import Iterator

from audit.findings import Code, Finding
from audit.text.reading import Reading

TRUNCATED = Code("truncated", "error", "The text stops early.")

_DANGLING = re.compile(
    r"(?:\b(?:to|for|of|the|a|an|and|or|at|with|is|are|from|than|between|by|we|following|want|must|not|no)|[,:：，、—(（-]|[和或为在从到的]|\n\s*\d+[.、]?)\Z",
    re.IGNORECASE,
)
_FINISHED = re.compile(r"[.。!！?？][\"'”’)）]*\Z")


def check(reading: Reading) -> Iterator[Finding]:
    text = reading.query.text.rstrip()
    if not reading.tokens:
        return
    last = reading.tokens[-1]
    required = [statement for statement in reading.statements if not statement.claim.optional]
    dangling = "item" in last.tags or (_DANGLING.search(text[-16:]) and last.tags.isdisjoint(("name", "label")))
    if dangling and text.endswith("的") and all(statement.agrees for statement in required):
        return
    if not dangling:
        # Without a dangling word, the sign is that everything after some point is missing.
        if reading.free_form or _FINISHED.search(text) or not required or None not in required[-1].tokens:
            return
        if (
            "\n" in text
            and reading.clauses
            and any(found.agrees and reading.clauses[-1] in found.clauses + found.context for found in required)
        ):
            return
    lost = dict.fromkeys(statement.field for statement in required if None in statement.tokens)
    message = f"The text stops at {text[-30:]!r}" + (f", without all of {', '.join(lost)}." if lost else ".")
    start = reading.clauses[-1].span[0] if reading.clauses else 0
    yield reading.finding(TRUNCATED, message, (start, len(text)), if_free_form=None if text.isascii() else "warning")

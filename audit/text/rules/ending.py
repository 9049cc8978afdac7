"""The text is whole: it does not stop in the middle."""

import re
from collections.abc import Iterator

from audit.findings import Code, Finding
from audit.text.alignment import Statement
from audit.text.lexicon import lexicon
from audit.text.reading import Reading

TRUNCATED = Code("truncated", "error", "The text stops early.")

_DANGLING = re.compile(
    r"(?:\b(?:to|for|of|the|a|an|and|or|at|with|is|are|from|than|between|by|we|following|want|must|not|no|within|during|our|my)|[,:：，、—(（-]|[和或为在从到]|\n\s*\d+[.、]?)\Z",
    re.IGNORECASE,
)
_STOPS_OF_A_HABIT = 5
_FINISHED = re.compile(r"[.。!！?？][\"'”’)）]*\Z")


def _tail_is_missing(reading: Reading, required: list[Statement]) -> bool:
    """Whether an unfinished text lacks its last requirement. A list whose lines end whole has only lost a line."""
    text = reading.query.text.rstrip()
    if reading.free_form or _FINISHED.search(text) or not required or None not in required[-1].tokens:
        return False
    ends_whole = any(found.agrees and reading.clauses[-1] in found.clauses + found.context for found in required)
    return not ("\n" in text and ends_whole)


def _breaks_off(reading: Reading) -> bool:
    """Whether a text stops inside a word, or inside a sentence although it ends all its others."""
    text, last = reading.query.text.rstrip(), reading.tokens[-1]
    if reading.free_form or _FINISHED.search(text):
        return False
    stump = text[last.start :]
    longer = (word for word in lexicon().following if len(word) > len(stump) + 1)
    if "word" in last.tags and stump.islower() and any(word.startswith(stump) for word in longer):
        return True
    lines = filter(None, map(str.strip, text.splitlines()[:-1]))
    stops = sum("stop" in token.tags for token in reading.tokens)
    return stops >= _STOPS_OF_A_HABIT and all(line.endswith((":", "：")) or _FINISHED.search(line) for line in lines)


def check(reading: Reading) -> Iterator[Finding]:
    if not reading.clauses:
        return
    text, last = reading.query.text.rstrip(), reading.tokens[-1]
    required = [statement for statement in reading.statements if not statement.claim.optional]
    dangles = "item" in last.tags or (_DANGLING.search(text[-16:]) and last.tags.isdisjoint(("name", "label")))
    if dangles or _breaks_off(reading) or _tail_is_missing(reading, required):
        lost = dict.fromkeys(statement.field for statement in required if None in statement.tokens)
        message = f"The text stops at {text[-30:]!r}" + (f", without all of {', '.join(lost)}." if lost else ".")
        span = reading.clauses[-1].span[0], len(text)
        # People end a Chinese message with a comma; a model that does so in English was cut off.
        yield reading.finding(TRUNCATED, message, span, if_free_form="warning" if reading.query.lang == "zh" else None)

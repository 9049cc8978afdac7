"""Demands woven into a clause that states a program: an occasion, a "with a sea view", or one more place."""

from itertools import dropwhile, groupby

from audit.text.alignment import Statement
from audit.text.clauses import Clause
from audit.text.reading import Reading
from audit.text.tokens import Token

_DAYPARTS = frozenset(["daypart", "am", "pm"])
_LIST_JOINTS = frozenset(["and", "or", "comma", "colon"])


def _occasions(clause: Clause, statements: list[Statement]) -> list[Token]:
    """An "at dawn", "every day" or "on the last day" that is said of something which its program wants at any time."""
    claims = [statement.claim for statement in statements]
    facts = [fact for claim in claims for fact in claim.facts]
    tags = set() if any(fact.tag in ("clock", "meal") for fact in facts) else set(_DAYPARTS)
    if any(claim.topic == "lodging" or claim.cue for claim in claims):
        tags -= _DAYPARTS if "stay" in clause.tags else {"pm"}
    elif all(fact.tag in ("name", "label", "day") and not fact.negated for fact in facts):
        tags.add("per_day")
    tags.add("occasion")
    days = {fact.value for fact in facts if fact.tag == "day"}
    is_dated = bool(days) and not all(statement.agrees for statement in statements)  # a wrong day has its own finding
    other_days = [] if is_dated else [token for token in clause.tokens if "day" in token.tags]
    return [token for token in clause.tokens if token.tags & tags] + [
        day for day in other_days if day.value not in days
    ]


def _closing_wish(reading: Reading, clause: Clause) -> list[Token]:
    last_fact = next(token for token in reversed(clause.tokens) if token in reading.taken)
    tail = dropwhile(lambda token: "with" not in token.tags, clause.after(last_fact))
    return [token for token in tail if "word" in token.tags]


def capitalised_words(reading: Reading, tokens: list[Token]) -> list[Token]:
    """Two or more unknown words with capitals, which make an English name."""
    words = [token for token in tokens if "word" in token.tags and reading.query.text[token.start].isupper()]
    return words if len(words) > 1 else []


def _other_places(reading: Reading, clause: Clause) -> list[Token]:
    """Unknown words that are written as a name: capitalised, in quotes, or as an entry of a Chinese list."""
    text, found = reading.query.text, []
    for _, group in groupby(clause.tokens, key=lambda token: _LIST_JOINTS.isdisjoint(token.tags)):
        entry = list(group)
        words = [token for token in entry if "word" in token.tags]
        if capitalised := capitalised_words(reading, entry):
            found += capitalised
        elif len(words) > 1 and words == entry and not text[entry[0].start].isascii():
            found += words
    for start, end in reading.quoted:
        inside = [token for token in clause.tokens if start <= token.start < end]
        if reading.taken.isdisjoint(inside):
            found += [token for token in inside if "word" in token.tags]
    return found


def riders(reading: Reading, clause: Clause, statements: list[Statement]) -> list[Token]:
    """The tokens of a clause that ask for more than the statements that it makes."""
    if clause.tags.isdisjoint(("word", "last_day", "per_day", "occasion", *_DAYPARTS)):
        return []
    found = _occasions(clause, statements) + _closing_wish(reading, clause)
    names_places = any(fact.tag in ("name", "label") for found in statements for fact in found.claim.facts)
    return found + _other_places(reading, clause) if names_places else found

"""Ordinary words and well-known names from CC-CEDICT, each reduced to one English term that can stand in a name."""

import re
from functools import cache
from typing import NamedTuple

from translation.names.cedict import headwords
from translation.names.spelling import pinyin

_SMALL_WORDS = frozenset(["of", "and", "the", "for", "in", "on", "with", "to", "by", "de"])
_LANDFORMS = "山河江湖岛路桥门市里"  # many places share such a name, and the dictionary has one of them
_ASIDE = re.compile(r"\s*\([^()]*\)")
_MARKED = re.compile(r"\((?:dialect|slang|coll|old|fig|idiom|literary|archaic|vulgar|derog|Internet|Tw|polite|onom)")
_TERM = re.compile(r"[A-Za-z][A-Za-z'-]+( [A-Za-z'-]+){0,2}(?<!-)")
_EXPLAINS = re.compile(
    r"^(to|a|an|the|see|not|in|at|on|be|very|surname) |\b(sb|sth|etc|or|one's|oneself|you|my|your)\b"
)
_TITLE = re.compile(r"(?:the )?([A-Z][\w'.-]*(?: (?:of |and |for |the )*[A-Z][\w'.-]*)*)(.*)")
_NOT_A_SIGHT = re.compile(r"\b(?:[Dd]istrict|[Cc]ounty|city|[Tt]ownship|prefecture|surname)\b")


class Meaning(NamedTuple):
    english: str  # empty if the word stays pinyin, or no sense of it can stand in a name
    is_name: bool
    senses: int


def _titled(term: str) -> str:
    return " ".join(word if word in _SMALL_WORDS else word[0].upper() + word[1:] for word in term.split())


def _ordinary(senses: list[str]) -> str:
    """The first sense that is a short term. Later senses are too rare to be meant, and so is a verb's noun."""
    for sense in senses[:3]:
        term = _ASIDE.sub("", sense).strip()
        if _MARKED.search(sense):
            break
        if _TERM.fullmatch(term) and not _EXPLAINS.search(term):
            return _titled(term)
    return ""


def _established(word: str, sense: str) -> str:
    """The name that opens a definition such as `Temple of Heaven (in Beijing)`."""
    title = _TITLE.match(sense)
    if title is None or not title[1].isascii() or _NOT_A_SIGHT.search(sense):
        return ""
    name, rest = title.groups()
    if re.match(r" (?!in |near |at |or |on |by )[a-z]", rest):  # the definition goes on: `Tang dynasty poem`
        return ""
    if len(word) > 2:
        return name.removeprefix("The ")
    # Two characters spell a foreign name by chance more often than not: 梅林 is Merlin. A person's name is safe.
    return name if name == f"{pinyin(word[0])} {pinyin(word[1])}" else ""


@cache
def meaning(word: str) -> Meaning | None:
    entries = headwords(word)
    if not entries:
        return None
    senses = [sense.strip() for sense in entries[-1].senses if not sense.startswith("CL:")]
    is_name = entries[-1].reading[0].isupper()
    if is_name:
        english = "" if len(word) < 4 and word[-1] in _LANDFORMS else _established(word, senses[0])
    else:
        english = "" if entries[0].reading[0].isupper() else _ordinary(senses)
    return Meaning(english, is_name, len(senses))

"""Cutting a text into tagged tokens."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby

from msgspec import Struct

from audit.text.reader.lexicon import ATOM, Phrase, Value

Span = tuple[int, int]

_FOUND_MARK = "\ue000"
# What stands for a list's mark, by whether it is a letter and whether it opens the list.
_ITEM_MARKS = {(False, False): "\ue001", (False, True): "\ue002", (True, False): "\ue003", (True, True): "\ue004"}
# One character for one, so that spans hold.
_PLAIN = str.maketrans(
    "０１２３４５６７８９：；！？（）’\r‑／＋\ue000\ue001\ue002\ue003\ue004İ", "0123456789:;!?()' -/+     i"
)
_NOT_PLAIN = re.compile(f"[{''.join(map(chr, _PLAIN))}]")
_ITEM = re.compile(
    r"(?:^|(?<=[\s:;,，。]))(?<!\d:)(?:\d{1,2}(?:\.(?!\d)|[、)])|[a-d](?:\)|[.、](?![a-z])))"
    r"|\((?:\d{1,2}|[a-d]|i{1,3})\)|[①-⑳]|^[ \t]*[-*•·]",
    re.MULTILINE,
)
_MINUS = re.compile(r"(?<!\d) -\d")
_AFTER_SENTENCE = re.compile(r" *(?:\n|\Z|\([b-d2]\)|or )")
_PUNCTUATION = {
    mark: frozenset(tags.split())
    for tags, marks in {
        "stop": ".。!?…",
        "line": "\n",
        "item": _ITEM_MARKS[False, False],
        "item first_item": _ITEM_MARKS[False, True],
        "item lettered": _ITEM_MARKS[True, False],
        "item lettered first_item": _ITEM_MARKS[True, True],
        "semicolon": ";",
        "comma": ",，[]【】",
        "colon": ":",
        "comma dash range": "—–-",
        "open": "(",
        "close": ")",
    }.items()
    for mark in marks
}
_SILENT_MARKS = frozenset("\"'“”‘「」『』《》*_`·•#")
_UNKNOWN, _DIGITS, _CLOCK = (frozenset([tag]) for tag in ("unknown", "digits", "clock"))


class Token(Struct, eq=False, gc=False):
    tags: frozenset[str]  # from the wording; `unknown` if it is not there
    start: int
    end: int
    value: Value = None
    unit: str | None = None  # of a number, or the one that this word names
    convention: str | None = None  # the key of the convention that gives it a meaning
    used: bool = False  # the trip or a wish accounts for it

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def figure(self) -> float:
        return self.value if isinstance(self.value, float) else 0.0

    def has(self, *tags: str) -> bool:
        return not self.tags.isdisjoint(tags)

    def retag(self, *tags: str) -> None:
        self.tags = frozenset(tags)


SENTENCE_ENDS = ("stop", "line", "item", "semicolon")
NOTHING = Token(frozenset(), 0, 0)


def tag_set(*lines: str) -> frozenset[str]:
    return frozenset(" ".join(lines).split())


def token_at(tokens: list[Token], position: int) -> Token:
    """The token at a position, or one without tags beyond either end."""
    return tokens[position] if 0 <= position < len(tokens) else NOTHING


def span_of(tokens: Iterable[Token]) -> Span:
    tokens = list(tokens)
    return min([token.start for token in tokens]), max([token.end for token in tokens])


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


@lru_cache(maxsize=256)
def plain(text: str) -> str:
    """Lower case with ASCII digits and punctuation, and of the same length."""
    return _NOT_PLAIN.sub(lambda found: found[0].translate(_PLAIN), text).lower()


class _ItemMarker:
    """Hides list numbering. A number inside a line is numbering only if it starts or continues a list."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.expected = {"digits": 1, "letter": 1}
        self.by_line = False

    def __call__(self, match: re.Match[str]) -> str:
        marker = match[0]
        if marker[0].isdecimal():
            is_item = self._counts_on("digits", int(marker[:-1]), match)
        elif marker[0].isalpha() and marker[-1] != ")":
            is_item = self._counts_on("letter", ord(marker[0]) - ord("a") + 1, match)
        else:
            is_item = True
        sign = marker.strip("().、 \t")
        return _ITEM_MARKS[sign.isalpha(), sign in ("1", "a", "i", "①")].ljust(len(marker)) if is_item else marker

    def _counts_on(self, style: str, number: int, match: re.Match[str]) -> bool:
        before = self.text[max(0, match.start() - 8) : match.start()].rstrip(" \t")
        starts_line = not before or before[-1] == "\n"
        opens = number == 1 and before.endswith((":", ".", "。", "either", "-", "—", ")"))
        continues = number == self.expected[style] > 1 and not before.endswith((" day", " night", " of", " is"))
        # In a list of one item a line, "must be 2." ends a sentence.
        ends_sentence = self.by_line and _AFTER_SENTENCE.match(self.text, match.end())
        if not starts_line and (ends_sentence or not (opens or continues)):
            return False
        self.expected[style] = number + 1
        self.by_line |= starts_line
        return True


def _unlisted(word: str, span: Span) -> Token | None:
    """The token of an atom that starts no phrase of the wording."""
    if word in _PUNCTUATION:
        return Token(_PUNCTUATION[word], *span)
    if not word[0].isdecimal():
        return None if word in _SILENT_MARKS else Token(_UNKNOWN, *span)
    hours, colon, minutes = word.partition(":")
    if colon:
        return Token(_CLOCK, *span, float(int(hours) * 60 + int(minutes)))
    return Token(_DIGITS, *span, float(word.replace(",", "")))


def scan(text: str, lexicon: Phrase, found: list[Token]) -> list[Token]:
    """The tokens of a text, by the longest phrase at each point. Those of `found` stay as they are."""
    masked = plain(text).replace("(s)", "   ")
    for start, end in (token.span for token in found):
        masked = masked[:start] + _FOUND_MARK.ljust(end - start) + masked[end:]
    found_at = {token.start: token for token in found}
    matches = list(ATOM.finditer(_ITEM.sub(_ItemMarker(masked), masked)))
    words = [*map(re.Match.group, matches), ""]
    tokens: list[Token] = []
    resume = 0
    for index, match in enumerate(matches):
        if index < resume:
            continue
        phrase, longest, ahead = lexicon.following.get(words[index]), None, index
        while phrase:
            ahead += 1
            if phrase.tags:
                longest, resume = phrase, ahead
            phrase = phrase.following.get(words[ahead])
        if longest:
            end = matches[resume - 1].end()
            tokens.append(Token(longest.tags, match.start(), end, longest.value, longest.unit, longest.convention))
        elif words[index] == _FOUND_MARK:
            tokens.append(found_at[match.start()])
        elif words[index] == "-" and _MINUS.match(masked, match.start() - 1):
            tokens.append(Token(_UNKNOWN, *match.span()))
        elif token := _unlisted(words[index], match.span()):
            tokens.append(token)
    return tokens


def tag_spaced(text: str, tokens: list[Token]) -> None:
    """In Chinese, a space may stand for a comma."""
    if " " in text:
        for token in tokens:
            if text[token.start - 1 : token.start] == " ":
                token.tags |= {"spaced"}


def join_unknown_words(text: str, tokens: list[Token]) -> list[Token]:
    """Cut Chinese into words round each unknown character, so that the 别 of 别致 is not taken for "don't"."""

    def is_character(token: Token) -> bool:
        return token.end - token.start == 1 and text[token.start].isalpha() and not text[token.start].isascii()

    if not any(is_character(token) for token in tokens if "unknown" in token.tags):
        return tokens
    import rjieba

    joined: list[Token] = []
    for characters, group in groupby(tokens, is_character):
        run = list(group)
        if not characters or not any("unknown" in token.tags for token in run):
            joined += run
            continue
        for word in rjieba.cut("".join(text[token.start] for token in run), False):
            parts, run = run[: len(word)], run[len(word) :]
            is_unknown = any("unknown" in token.tags for token in parts)
            joined += [Token(_UNKNOWN, *span_of(parts))] if is_unknown else parts
    return joined

"""Cutting a text into tagged tokens."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from audit.text.lexicon import ATOM, Value, lexicon

Span = tuple[int, int]

NAME_MARK = "\ue000"
_ITEM_MARK = "\ue001"
# One character for one, so that spans hold.
_PLAIN = str.maketrans("０１２３４５６７８９：；！？（）’\r‑" + NAME_MARK + _ITEM_MARK + "İ", "0123456789:;!?()' -  i")
_ITEM = re.compile(
    r"(?:^|(?<=[\s:;,，。]))(?<!\d:)(?:\d{1,2}(?:\.(?!\d)|[、)])|[a-d](?:\)|[.、](?![a-z])))"
    r"|\((?:\d{1,2}|[a-d]|i{1,3})\)|[①-⑳]|^[ \t]*[-*•·]",
    re.MULTILINE,
)
_UNMARKED_STOP = re.compile(
    r" (?<=[\w)\"”] )(?=(?:We|Also|Additionally|Please|Do|Avoid|The|Our|No) ?,? [a-z]"
    r"|(?:酒店)?(?:必须|需要|希望|还[想要]|另外|不[要想希坐])(?![在不]|控制|[超少多晚早低高][过于]))"
)
_AFTER_SENTENCE = re.compile(r" *(?:\n|\Z|\([b-d2]\)|or )")
_BEFORE_NAME = (" at", " of", " visit", " to", " in", " from", " or", " and")
_PUNCTUATION = {
    mark: frozenset([tag])
    for tag, marks in {
        "stop": ".。!?…",
        "line": "\n",
        "item": _ITEM_MARK,
        "semicolon": ";",
        "comma": ",，[]【】",
        "colon": ":—–-",
        "open": "(",
        "close": ")",
    }.items()
    for mark in marks
}
_WORD, _NAME, _DIGITS, _CLOCK = (frozenset([tag]) for tag in ("word", "name", "digits", "clock"))


@dataclass(slots=True, eq=False)
class Token:
    tags: frozenset[str]  # from the lexicon; `word` if it is not there
    start: int
    end: int
    value: Value = None
    unit: str | None = None  # of a number
    clause: int = 0

    @property
    def span(self) -> Span:
        return self.start, self.end


def plain(text: str) -> str:
    """Lower case with ASCII digits and punctuation, and of the same length."""
    return text.translate(_PLAIN).lower()


def _mark_items(text: str) -> str:
    """Hide list numbering. A number inside a line is numbering only if it starts or continues a list."""
    expected = {True: 1, False: 1}  # the next number, and the next letter
    by_line = False

    def mark(match: re.Match[str]) -> str:
        nonlocal by_line
        marker, numbered = match[0], match[0][0].isdigit()
        if numbered or (marker[0].isalpha() and marker[-1] != ")"):
            number = int(marker[:-1]) if numbered else ord(marker[0]) - ord("a") + 1
            before = text[max(0, match.start() - 8) : match.start()].rstrip(" \t")
            starts_line = not before or before[-1] == "\n"
            opens = number == 1 and before.endswith((":", ".", "。", "either", "-", "—"))
            continues = number == expected[numbered] > 1 and not before.endswith((" day", " night", " of", " is"))
            # In a list of one item a line, "must be 2." ends a sentence.
            ends_sentence = by_line and _AFTER_SENTENCE.match(text, match.end())
            if not starts_line and (ends_sentence or not (opens or continues)):
                return marker
            expected[numbered], by_line = number + 1, by_line or starts_line
        return _ITEM_MARK.ljust(len(marker))

    return _ITEM.sub(mark, text)


def _add_missing_stops(text: str, masked: str) -> str:
    """In "a budget of 500 We also want", the capital shows where a sentence ends."""
    for gap in _UNMARKED_STOP.finditer(text):
        if masked[gap.end()] not in (NAME_MARK, " ") and not masked.endswith(_BEFORE_NAME, 0, gap.start()):
            masked = masked[: gap.start()] + "。" + masked[gap.end() :]
    return masked


def scan(text: str, names: Mapping[Span, str]) -> list[Token]:
    """The tokens of a text. Each span of `names` is one token, whatever it holds."""
    masked = plain(text).replace("(s)", "   ")
    for start, end in names:
        masked = masked[:start] + NAME_MARK.ljust(end - start) + masked[end:]
    name_at = {start: Token(_NAME, start, end, name) for (start, end), name in names.items()}
    matches = list(ATOM.finditer(_add_missing_stops(text, _mark_items(masked))))
    words = [*map(re.Match.group, matches), ""]
    first_words = lexicon().following
    tokens: list[Token] = []
    resume = 0
    for index, match in enumerate(matches):
        if index < resume:
            continue
        word = words[index]
        entry, found, ahead = first_words.get(word), None, index
        while entry:
            ahead += 1
            if entry.tags:
                found, resume = entry, ahead
            entry = entry.following.get(words[ahead])
        if found:
            tokens.append(Token(found.tags, match.start(), matches[resume - 1].end(), found.value, found.unit))
        elif word in _PUNCTUATION:
            tokens.append(Token(_PUNCTUATION[word], *match.span()))
        elif word == NAME_MARK:
            tokens.append(name_at[match.start()])
        elif word[0].isdecimal():
            tokens.append(_figure(word, match.span()))
        elif word.isalpha():
            tokens.append(Token(_WORD, *match.span()))
    return tokens


def _figure(word: str, span: Span) -> Token:
    hours, colon, minutes = word.partition(":")
    if colon:
        return Token(_CLOCK, *span, float(int(hours) * 60 + int(minutes)))
    return Token(_DIGITS, *span, float(word.replace(",", "")))

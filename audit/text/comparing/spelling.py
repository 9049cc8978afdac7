"""A name is written letter for letter, or as a short name that means no other place. So is a label in quotes."""

import re
from collections.abc import Collection, Iterator
from functools import cache

from audit.findings import Finding
from audit.text import codes
from audit.text.comparing.subject import ReadQuery
from audit.text.names import squeeze
from audit.text.reader.lexicon import phrases_in, wording
from audit.text.reader.tokens import SENTENCE_ENDS, Span, Token, plain, token_at
from tripforge.cities import Lang

NOISY_NUMBER = re.compile(r"(?<![\d.])\d+\.\d{0,6}?(?:0{8}|9{8})\d*[1-9]")

_SEPARATOR = re.compile(r"[,，、;；]| and | or ")
_BRANCH = re.compile(r" ?[(（][^()（）]{1,60}(店|Branch|Store)[)）]")
_QUOTED = re.compile(r'["“「]([^"“”「」\n]+)["”」]')
_MOST_JOINED_ON = 24  # characters; any more in the same quotes is a quoted sentence


def judge_spelling(checked: ReadQuery, names: Collection[str]) -> Iterator[Finding]:
    """`names` are the programs'."""
    text, tokens = checked.reading.text, list(checked.reading.tokens)
    for position, token in enumerate(tokens):
        if "name" not in token.tags or token.value not in names:
            continue
        name = str(token.value)
        span = _quotes_round(text, tokens, position) or _with_joined_words(text, checked.reading.lang, tokens, position)
        written = text[slice(*span)]
        if written == name or (span == token.span and token.has("short")):
            continue
        code = codes.NAME_SPACING if squeeze(written) == squeeze(name) else codes.NAME_MISMATCH
        if len(_SEPARATOR.findall(written)) > len(_SEPARATOR.findall(name)):
            code = codes.NAME_SPLIT
        is_start_of_sentence = (
            written[1:] == name[1:] and plain(written) == plain(name) and token_at(tokens, position - 1).has("stop")
        )
        if not is_start_of_sentence:
            sure = not checked.free_form and not token.has("shortened")
            yield checked.fault(
                code, f"The text has {written!r}, but the programs have {name!r}.", span, name, sure=sure
            )
    if "00000000" in text or "99999999" in text:
        for noisy in NOISY_NUMBER.finditer(text):
            yield checked.finding(
                codes.FLOAT_NOISE, f"The text has {noisy[0]}.", noisy.span(), f"{float(noisy[0]):.10g}"
            )


@cache
def _affixes(lang: Lang, side: str) -> tuple[str, ...]:
    return tuple(phrases_in(wording(lang)["names"][side]))


def _with_joined_words(text: str, lang: Lang, tokens: list[Token], position: int) -> Span:
    """A name's span, with what the text has joined on to it: a branch, an affix or a capitalised word."""
    (start, end), before, after = tokens[position].span, token_at(tokens, position - 1), token_at(tokens, position + 1)
    if branch := _BRANCH.match(text, end):
        return start, branch.end()
    is_mid_sentence = position > 1 and not tokens[position - 2].has(*SENTENCE_ENDS, "colon")
    is_capitalised = is_mid_sentence and text[before.start].isupper() and text[before.end : start] == " "
    if before.has("unknown", "scale") and (is_capitalised or text[before.start : start] in _affixes(lang, "prefixes")):
        start = before.start
    if after.has("unknown", "label") and text[after.start].isupper() and text[end : after.start] == " ":
        end = after.end
    suffix = next((suffix for suffix in _affixes(lang, "suffixes") if text.startswith(suffix, end)), "")
    return start, end + len(suffix)


def _quotes_round(text: str, tokens: list[Token], position: int) -> Span | None:
    token = tokens[position]
    window = max(0, token.start - _MOST_JOINED_ON)
    masked = (
        text[window : token.start] + "x" * (token.end - token.start) + text[token.end : token.end + _MOST_JOINED_ON]
    )
    for quote in _QUOTED.finditer(masked):
        start, end = quote.start(1) + window, quote.end(1) + window
        inside = [
            other
            for other in tokens[max(0, position - 4) : position + 5]
            if start <= other.start < end and other is not token
        ]
        if start <= token.start and token.end <= end and any(other.has("unknown") for other in inside):
            return None if any(other.used and not other.has("stop", "comma") for other in inside) else (start, end)
    return None

"""The text is whole: it does not stop in the middle."""

import re

from audit.findings import PROGRAMS, Finding
from audit.text import codes
from audit.text.comparing.subject import ReadQuery
from audit.text.reader.lexicon import lexicon
from audit.text.reader.tokens import SENTENCE_ENDS, Token, overlap
from catalogs.conventions import builtin_conventions

_STOPS_OF_A_HABIT = 5
_FINISHED = re.compile(r"[.。!！?？][\"'”’)）]*\Z")
_LEADS_ON = ("item", "comma", "colon", "open", "dangling", "article", "shortened")


def _breaks_off(checked: ReadQuery, text: str) -> bool:
    """Whether a text stops inside a word, or inside a sentence although it ends all its others."""
    last = checked.reading.tokens[-1]
    stump = text[last.start :]
    if last.has("unknown") and stump.islower() and stump.isascii():
        words = lexicon(checked.reading.lang, builtin_conventions()).following
        if any(word.startswith(stump) and len(word) > len(stump) + 1 for word in words):
            return True
    lines = filter(None, map(str.strip, text.splitlines()[:-1]))
    stops = sum("stop" in token.tags for token in checked.reading.tokens)
    sentence = checked.sentence_round(last.span)
    if checked.describes or any(overlap(wish.span, sentence) for wish in checked.reading.wishes):
        return False
    return stops >= _STOPS_OF_A_HABIT and all(line.endswith((":", "：")) or _FINISHED.search(line) for line in lines)


def _is_cut(checked: ReadQuery, text: str, last: Token, *, lacks_last: bool) -> bool:
    if last.has("stop") or (_FINISHED.search(text[-8:]) and not last.has("item")):
        return False
    if checked.free_form:  # people end a Chinese message with a comma
        return last.has(*_LEADS_ON) and checked.reading.lang == "en"
    # A list whose lines end whole has only lost a line.
    is_whole_line = "\n" in text and any(wish.span[1] >= last.end for wish in checked.reading.wishes)
    return last.has(*_LEADS_ON) or (lacks_last and not is_whole_line) or _breaks_off(checked, text)


def judge_ending(checked: ReadQuery, unstated: list[int], *, lacks_last: bool) -> Finding | None:
    """`unstated` are the programs that the text lacks, and `lacks_last` tells whether the last is among them."""
    text = checked.reading.text.rstrip()
    last = next((token for token in reversed(checked.reading.tokens) if token.start < len(text)), None)
    if last is None or not _is_cut(checked, text, last, lacks_last=lacks_last):
        return None
    lost = ", ".join(str(PROGRAMS.item(index)) for index in unstated)
    message = f"The text stops at {text[-30:]!r}" + (f", without all of {lost}." if lost else ".")
    unfinished = checked.tokens_in((checked.sentence_round(last.span)[0], len(text)))
    first = next((token for token in unfinished if not token.has(*SENTENCE_ENDS)), last)
    return checked.finding(codes.TRUNCATED, message, (first.start, len(text)))

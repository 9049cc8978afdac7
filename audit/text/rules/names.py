"""A name is written letter for letter, with nothing joined on to it. So is a label in quotes or in Chinese."""

import re
from collections.abc import Iterator
from itertools import takewhile

from audit.findings import Code, Finding
from audit.text.alignment import Statement
from audit.text.claims import Fact
from audit.text.clauses import DEMANDS
from audit.text.lexicon import lexicon
from audit.text.names import squeeze
from audit.text.reading import Reading
from audit.text.tokens import Span, Token

NAME_MISMATCH = Code("name_mismatch", "error", "The text words a name or a label differently from its program.")
NAME_SPACING = Code("name_spacing", "error", "The text changes a name's spaces or case, so an exact lookup fails.")
NAME_SPLIT = Code("name_split", "error", "The text lists one place as two.")

_SEPARATOR = re.compile(r"[,，、;；]| and | or ")
_BRANCH = re.compile(r" ?[(（][^()（）]{1,60}(店|Branch|Store)[)）]")
_CHINESE_PREFIXES = "新老旧大小东西南北"
_CHINESE_SUFFIX = re.compile(r"[新老旧分总东西南北一二三][馆门店区楼园]")
_MOST_JOINED_ON = 24  # characters; any more in the same quotes is a quoted sentence


def _is_capitalised(text: str, token: Token) -> bool:
    return "word" in token.tags and text[token.start].isupper()


def _quotes_round(reading: Reading, token: Token) -> Span | None:
    """What the quotes round a name hold, if that is about as long as the name."""
    for start, end in reading.quoted:
        if start <= token.start and token.end <= end <= start + token.end - token.start + _MOST_JOINED_ON:
            others = (other for other in reading.taken if start <= other.start < end and other is not token)
            # American usage puts a comma or a full stop inside the quotes.
            end = max(token.end, start + len(reading.query.text[start:end].rstrip(" ,.;，。")))
            return None if any(others) else (start, end)
    return None


def _with_joined_words(reading: Reading, token: Token) -> Span:
    """A name's span, with a capitalised word, a bracket or an affix that the text has joined on to it."""
    text, (start, end) = reading.query.text, token.span
    clause = reading.clauses[token.clause]
    before, after = clause.before(token), clause.after(token)
    if before and "word" in before[-1].tags:
        word = before[-1]
        in_mid_sentence = any(other.tags & DEMANDS or other.tags & {"filler", "from"} for other in before)
        capitalised = _is_capitalised(text, word) and text[word.end : start] == " " and in_mid_sentence
        if capitalised or text[word.start : start] in _CHINESE_PREFIXES:
            start = word.start
    if after and text[end : after[0].start] == " " and text[after[0].start].isupper():
        if "word" in after[0].tags or ("label" in after[0].tags and "name" in token.tags):
            end = after[0].end
    elif "name" in token.tags and (joined := _BRANCH.match(text, end) or _CHINESE_SUFFIX.match(text, end)):
        end = joined.end()
    elif after and after[0].start == end and not text[end].isascii():
        # In a line with no punctuation, unknown characters up to the next space belong to the name.
        last = [token, *takewhile(lambda word: "word" in word.tags, after)][-1]
        end = last.end if not text[last.end : last.end + 1].strip() else end
    return start, end


def _is_reworded_label(reading: Reading, fact: Fact, token: Token, span: Span, *, quoted: bool) -> bool:
    """Running English may inflect or reword a label, and any text may use a form that the word list knows."""
    written = reading.query.text[slice(*span)]
    if squeeze(written) == squeeze(fact.spelling) or lexicon().value_of(written) == fact.value:
        return False
    return quoted or span != token.span or not written.isascii()


def _fault(reading: Reading, statement: Statement, fact: Fact, token: Token) -> Finding | None:
    quoted = _quotes_round(reading, token)
    span = quoted or _with_joined_words(reading, token)
    name, written = fact.spelling or str(fact.value), reading.query.text[slice(*span)]
    if written == name:
        return None
    if fact.tag == "label" and not _is_reworded_label(reading, fact, token, span, quoted=bool(quoted)):
        return None
    code = NAME_SPACING if squeeze(written) == squeeze(name) else NAME_MISMATCH
    if len(_SEPARATOR.findall(written)) > len(_SEPARATOR.findall(name)):
        code = NAME_SPLIT
    message = f"The text has {written!r}, but {statement.field} has {name!r}."
    return reading.finding(code, message, span, name, if_free_form="warning")


def check(reading: Reading) -> Iterator[Finding]:
    for statement in reading.statements:
        for fact, token in statement.stated:
            is_named = fact.tag == "name" or (fact.tag == "label" and not reading.free_form)
            if is_named and token.value == fact.value and (fault := _fault(reading, statement, fact, token)):
                yield fault

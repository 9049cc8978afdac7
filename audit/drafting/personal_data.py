"""Phone numbers, ID numbers and e-mail addresses in a query. A message never repeats one."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from audit.findings import TEXT, Code, FieldRef, Finding

PHONE = Code("phone_number", "error", "The text holds what looks like a phone number.", "source")
ID_NUMBER = Code("id_number", "error", "The text holds what looks like an ID, passport or bank card number.", "source")
EMAIL = Code("email_address", "error", "The text holds an e-mail address.", "source")
PERSONAL_CODES = frozenset(code.name for code in (PHONE, ID_NUMBER, EMAIL))

_FIELDS = ("uid", "tag", "nature_language", "nature_language_en", "hard_logic_nl", "preference", "preference_en")
_NOUNS = {PHONE: "a phone number", ID_NUMBER: "an ID number", EMAIL: "an e-mail address"}
_GAP = r"[ .\-–—\u200b]{0,3}"
_START, _END = r"(?<![0-9])", r"(?![0-9])"
_BIRTHDAY = rf"[0-9]{{2}}{_GAP}(?:0[1-9]|1[0-2]){_GAP}(?:0[1-9]|[12][0-9]|3[01])"
_DOMAIN = r"[a-z0-9-]{1,63}(?:[.。][a-z0-9-]{1,63}){0,4}[.。][a-z]{2,}"
# After one of these words, any long number is taken for what they announce.
_ID_WORDS = r"身份证|证件|护照|通行证|银行卡|卡号|\bid(?: card)?|passport|card"
_PHONE_WORDS = r"电话|手机|座机|联系方式|联系我|微信|qq|\btel|phone|mobile|\bcell|\bcall|whatsapp|wechat"
_LINK = r"[^0-9a-z]{0,6}(?:(?:is|no|number|me|us|at|on)[^0-9a-z]{1,3}){0,3}"
_PATTERNS = (
    (EMAIL, rf"(?<![a-z0-9._%+-])[a-z0-9._%+-]{{1,64}} ?(?:@|[(\[]at[)\]]) ?{_DOMAIN}"),
    # A resident's ID of 18 digits, and of 15; a social security number; a Chinese passport.
    (ID_NUMBER, rf"{_START}[1-8][0-9]{{5}}{_GAP}(?:19|20){_BIRTHDAY}{_GAP}[0-9]{{3}}[0-9x]{_END}"),
    (ID_NUMBER, rf"{_START}[1-8][0-9]{{7}}(?:0[1-9]|1[0-2])(?:0[1-9]|[12][0-9]|3[01])[0-9]{{3}}{_END}"),
    (ID_NUMBER, rf"{_START}[0-9]{{3}}-[0-9]{{2}}-[0-9]{{4}}{_END}"),
    (ID_NUMBER, r"(?<![a-z0-9])(?:[eg][0-9]{8}|e[a-z][0-9]{7})(?![a-z0-9])"),
    (ID_NUMBER, rf"(?:{_ID_WORDS}){_LINK}(?P<found>[a-z]{{0,2}}[0-9](?: ?[0-9]){{6,18}}x?)"),
    # A Chinese mobile; a Chinese landline; any number with its country's code; a North American one.
    (PHONE, rf"{_START}(?:(?:\+|00)?86{_GAP})?1[3-9][0-9]{_GAP}[0-9] ?[0-9]{{3}}{_GAP}[0-9]{{4}}{_END}"),
    (PHONE, rf"(?<![0-9:.])\(?0[1-9][0-9]{{1,2}}\)?[ \-]?[0-9]{{3,4}}[ \-]?[0-9]{{4}}{_END}"),
    (PHONE, rf"{_START}\+[1-9](?:[ ()\-]{{0,2}}[0-9]){{8,14}}{_END}"),
    (PHONE, rf"{_START}(?:\([2-9][0-9]{{2}}\) ?|[2-9][0-9]{{2}}[.\- ])[0-9]{{3}}[.\- ][0-9]{{4}}{_END}"),
    (PHONE, rf"(?:{_PHONE_WORDS}){_LINK}(?P<found>[0-9](?:[ \-]?[0-9]){{6,14}})"),
)
_SPOKEN_DIGITS = str.maketrans("零〇幺一二三四五六七八九", "001123456789")
_WORTH_A_LOOK = re.compile(r"@|at[)\]]|[0-9](?:[^0-9a-z]{0,3}+[0-9]){6}")


class PersonalData(NamedTuple):
    code: Code
    span: tuple[int, int]


@cache
def _patterns() -> list[tuple[Code, re.Pattern[str]]]:
    return [(code, re.compile(pattern, re.ASCII)) for code, pattern in _PATTERNS]


@cache
def _plain(character: str) -> str:
    plain = unicodedata.normalize("NFKC", character).lower().translate(_SPOKEN_DIGITS)
    return plain if len(plain) == 1 else character


def find_personal_data(text: str) -> list[PersonalData]:
    """In the order of the text. Digits may be full-width or Chinese, and set apart by spaces or hyphens."""
    plain = text.lower() if text.isascii() else "".join(map(_plain, text))
    found: list[PersonalData] = []
    if not _WORTH_A_LOOK.search(plain):
        return found
    for code, pattern in _patterns():
        for match in pattern.finditer(plain):
            start, end = match.span("found" if "found" in pattern.groupindex else 0)
            if all(end <= other.span[0] or other.span[1] <= start for other in found):
                found.append(PersonalData(code, (start, end)))
    return sorted(found, key=lambda item: item.span)


def without_personal_data(text: str, filler: str = "*") -> str:
    """The text at the same length, so that spans still hold."""
    for _, (start, end) in find_personal_data(text):
        text = text[:start] + filler * (end - start) + text[end:]
    return text


def personal_data_in(record: Mapping[str, Any]) -> Iterator[Finding]:
    """An error for each piece in a field that a release or a prompt can hold."""
    uid = str(record["uid"])
    for name in _FIELDS:
        value = record.get(name)
        texts = enumerate(value) if isinstance(value, list) else [(None, value)]
        for index, text in texts:
            if text:
                yield from _findings_in(uid, FieldRef(name, index), str(text))


def personal_data_in_text(uid: str, text: str) -> list[Finding]:
    """What keeps a text from a model that is to write it anew. Blanked out, it would come back with holes."""
    return list(_findings_in(uid, TEXT, text))


def _findings_in(uid: str, field: FieldRef, text: str) -> Iterator[Finding]:
    for code, span in find_personal_data(text):
        is_chance = field.name == "uid" and span != (0, len(uid))  # digits inside a longer uid
        if not is_chance:
            message = f"Characters {span[0] + 1} to {span[1]} look like {_NOUNS[code]}. Take them out."
            yield code.at(uid, field, message, span=span, suggestion="")

"""The one mask for keys and passwords. Whatever a server or an outside program sends back passes it first."""

import html
import json
import re
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from urllib.parse import parse_qsl, quote, quote_plus, unquote, urlsplit

MASK = "***"

_CREDENTIAL_NAME = re.compile(r"key|token|secret|pass|pwd|auth|sig|cookie|credential|^code$", re.IGNORECASE)
_JSON_STRING_OR_LONG_NUMBER = re.compile(r'"(?:[^"\\]++|\\.)*+"|(?<![\d.-])\d{8,}+(?![.eE])')
# An escaped line end or space before a word, as in `\nabc` or `%20abc`, is no part of that word.
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_WORD_END = r"(?![A-Za-z0-9])"


def names_a_credential(name: str) -> bool:
    """Whether a header or a query parameter of this name carries a key."""
    return bool(_CREDENTIAL_NAME.search(name))


def basic_credentials(url: str) -> str | None:
    """The user and password of a URL as HTTP Basic authentication sends them, if it has any."""
    parts = urlsplit(url)
    if not (parts.username or parts.password):
        return None
    return b64encode(f"{unquote(parts.username or '')}:{unquote(parts.password or '')}".encode()).decode()


def secrets_in_url(url: str) -> list[str]:
    """Its password, or a user name that stands alone as a token, and the keys in its query."""
    with suppress(ValueError):
        parts = urlsplit(url)
        password = parts.password or parts.username or ""
        keys = [value for name, value in parse_qsl(parts.query) if names_a_credential(name)]
        return [password, unquote(password), basic_credentials(url) or "", *keys]
    return []


def _spellings(secret: str) -> Iterator[str]:
    """The forms in which programs print a value."""
    data = secret.encode(errors="surrogateescape")
    in_json = json.dumps(secret)[1:-1]
    yield from (secret, repr(secret)[1:-1], html.escape(secret), quote(data), quote(data, safe=""), quote_plus(data))
    yield from (in_json, in_json.replace("/", r"\/"), json.dumps(in_json)[1:-1])
    yield json.dumps(secret, ensure_ascii=False)[1:-1]
    yield b64encode(data).decode().rstrip("=")


def _pattern(spelling: str) -> str:
    """A key such as `test` or `12` is masked where it stands alone, and not inside `latest` or `120`."""
    is_ordinary = len(spelling) < 4 or (len(spelling) < 8 and (spelling.isalpha() or spelling.isdigit()))
    return f"{_WORD_START}{re.escape(spelling)}{_WORD_END}" if is_ordinary else re.escape(spelling)


class Secrets:
    """Values of any length that must reach no file, log or message."""

    def __init__(self, values: Iterable[str]) -> None:
        self._values = {value.strip() for value in values} - {""}
        spellings = {spelling for value in self._values for spelling in _spellings(value)}
        longest_first = sorted(spellings, key=len, reverse=True)
        self._any = re.compile("|".join(map(_pattern, longest_first)) or "(?!)")

    def __repr__(self) -> str:
        return f"Secrets({MASK})"

    def occur_in(self, text: str) -> bool:
        return bool(self._values and self._any.search(text))

    def absent_from(self, prompt: str) -> "Secrets":
        """The secrets that a prompt does not hold. A key such as `1` or `none` is a word that its answer may need."""
        return Secrets(value for value in self._values if not re.search(_pattern(value), prompt))

    def mask(self, text: str) -> str:
        return self._any.sub(MASK, text) if self._values else text

    def mask_json(self, text: str, is_public: Callable[[str], bool] = lambda _: False) -> str:
        """Valid JSON with its strings masked, apart from those that are public as a whole."""

        def masked(token: re.Match[str]) -> str:
            value = str(json.loads(token[0])) if token[0].startswith('"') else token[0]
            return json.dumps(self.mask(value)) if self.occur_in(value) and not is_public(value) else token[0]

        return _JSON_STRING_OR_LONG_NUMBER.sub(masked, text) if self._values else text

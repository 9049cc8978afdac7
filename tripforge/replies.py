"""The one way to take an answer from what a model or an agent wrote.

Thinking is never the answer, and only the last attempt counts: if that is cut off or malformed, an earlier draft does
not stand in for it. Every function here takes time in proportion to the text, and none raises.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

_THINKING = "(?:seed:)?think|thinking|thoughts?|reasoning"
_OPENS = rf"<(?:{_THINKING})(?: [^<>\n]{{0,80}})?>|◁think▷|\[think\]|<\|begin_of_thought\|>|<\|channel\|>analysis"
_CLOSES = rf"</(?:{_THINKING}) ?>|◁/think▷|\[/think\]|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>"
_OPENING_MARK = re.compile(_OPENS, re.IGNORECASE)
# With no group round either half, the search can skip to the next character that begins a mark.
_THINKING_MARK = re.compile(f"{_OPENS}|{_CLOSES}", re.IGNORECASE)
_OUTPUT = re.compile(r"<output>((?:[^<]++|<(?!/?output>))*+)(</output>)?", re.IGNORECASE)
_BETWEEN_MENTIONED_TAGS = re.compile(r"[\s.…`/]*+(?:and|和|与)?[\s`]*+")
_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_OBJECT_START = re.compile(r'\{\s*+(?:"|\Z)')
_FIRST_MEMBER = re.compile(r'\{\s*+"\w++"\s*+:')
# A brace that opens a value follows a key, a comma or a bracket. Any other begins a new attempt.
_TOKEN = re.compile(rf"(?P<opens>(?:{_STRING}\s*+:|[\[,])\s*+\{{)|{_STRING}|(?P<closes>\}})|(?P<restarts>\{{)")
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[\]}}])")


class _Attempt(NamedTuple):
    """Text that begins as a JSON object."""

    text: str
    cut_off: bool  # the reply ends inside it


def answer_spans(reply: str) -> list[tuple[int, int]]:
    """The stretches of a reply that are not thinking. A reply that ends while thinking has none."""
    if _json_object(reply.strip().removeprefix("<output>").removesuffix("</output>")) is not None:
        return [(0, len(reply))]  # any tag in it is inside a string
    spans: list[tuple[int, int]] = []
    start: int | None = 0  # None while thinking
    for mark in _THINKING_MARK.finditer(reply):
        if not _OPENING_MARK.match(mark[0]):
            if start is not None:  # a chat template may open the thinking in the prompt
                spans.clear()
            start = mark.end()
        elif start is not None:
            spans.append((start, mark.start()))
            start = None
    return [] if start is None else [*spans, (start, len(reply))]


def answer_in(reply: str) -> str:
    """A reply without its thinking."""
    return "\n".join(reply[start:end] for start, end in answer_spans(reply)).strip()


def plan_in(reply: object) -> dict[str, Any] | None:
    """The plan that a reply gives as its answer, unchecked, or None."""
    return object_in(reply, "itinerary")


def object_in(reply: object, key: str) -> dict[str, Any] | None:
    """The JSON object with `key` that a reply gives as its answer, or None.

    One in <output> tags wins over one outside them. Prose, code fences and trailing commas are forgiven.
    """
    if not isinstance(reply, str):
        return None
    answer = answer_in(reply)
    outputs = [output for output in _OUTPUT.finditer(answer) if not _only_mentions_the_tag(output)]
    if not outputs:
        return _last_object(answer, key)
    inside, after = outputs[-1][1], answer[outputs[-1].end() :]
    if any(attempt.cut_off and _FIRST_MEMBER.match(attempt.text) for attempt in _attempts(after)):
        return None
    return _last_object(inside if "{" in inside else after, key)


def _only_mentions_the_tag(output: re.Match[str]) -> bool:
    """As in "between <output> and </output>" or "see the <output> tags above"."""
    inside, is_closed = output[1], bool(output[2])
    if is_closed:
        return bool(_BETWEEN_MENTIONED_TAGS.fullmatch(inside))
    was_cut_before_the_object = inside.strip() in ("", "```", "```json")
    return "{" not in inside and not was_cut_before_the_object


def _last_object(text: str, key: str) -> dict[str, Any] | None:
    start, end = text.find("{"), text.rfind("}") + 1
    only_object = None if "{" in text[end:] else _json_object(text[start:end])
    if only_object is not None:  # as in most replies, which need no scan
        return only_object if key in only_object else None
    for attempt in reversed(list(_attempts(text))):
        if attempt.cut_off:
            return None
        if f'"{key}"' in attempt.text:
            value = _json_object(attempt.text) or _json_object(_TRAILING_COMMA.sub(r"\1", attempt.text))
            if value is None or key in value:
                return value
    return None


def _attempts(text: str) -> Iterator[_Attempt]:
    """The outermost objects, whole or not, in one pass."""
    position = 0
    while opening := _OBJECT_START.search(text, position):
        end = _end_of_object(text, opening.start())
        position = len(text) if end is None else end
        yield _Attempt(text[opening.start() : position], cut_off=end is None)


def _end_of_object(text: str, start: int) -> int | None:
    """Where the object closes or is abandoned for another. None if the text ends first."""
    depth = 1
    for token in _TOKEN.finditer(text, start + 1):
        if token.lastgroup == "restarts":
            return token.start()
        if token.lastgroup == "opens":
            depth += 1
        elif token.lastgroup == "closes":
            depth -= 1
            if not depth:
                return token.end()
    return None


def _json_object(text: str) -> dict[str, Any] | None:
    try:
        value = msgspec.json.decode(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None

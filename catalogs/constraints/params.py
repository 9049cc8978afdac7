"""The types of a kind's parameters: how a value is checked, written in a program, read back, said and translated."""

import json
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

from tripforge.cities import Lang
from tripforge.sandbox import PlaceKind

Translate = Callable[[PlaceKind, Literal["name", "label"], str], str]

# How a program picks out the activities that happen at each kind of place.
AT: Mapping[PlaceKind, str] = {
    "attraction": "activity_type(activity)=='attraction'",
    "restaurant": "activity_type(activity) in ['breakfast', 'lunch', 'dinner']",
    "accommodation": "activity_type(activity)=='accommodation'",
}

_STRING = r'"(?:[^"\\\n]|\\.)*"'
# The benchmark's audit refuses `len(` and its evaluator rewrites `poi_distance(`, even inside a string.
_NEEDS_ESCAPE = re.compile(r"(?<=len)\(|(?<=poi_distance)\(|[\x7f-\x9f\u2028\u2029]")
_CLOCK = re.compile(r"(?:[01][0-9]|2[0-3]):[0-5][0-9]|24:00")


def string_literal(text: str) -> str:
    """A double-quoted literal on one line, which Python and JSON read alike."""
    return _NEEDS_ESCAPE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


def _quoted(text: str, lang: Lang) -> str:
    return f"“{text}”" if lang == "zh" else f'"{text}"'


class Param:
    """The base of all parameter types: a string that is said as it is written."""

    pattern = _STRING  # matches what `literal` writes

    def accepts(self, value: Any) -> bool:
        return isinstance(value, str) and value != ""

    def literal(self, value: Any) -> str:
        return string_literal(value)

    def parse(self, literal: str) -> Any:
        return json.loads(literal)

    def say(self, value: Any, lang: Lang, form: str) -> str:
        """The value in words. `form` is what follows the colon in a phrasing's `{name:form}`."""
        return str(value)

    def size(self, value: Any) -> float:
        """What a phrasing's `{name:singular|plural}` goes by."""
        return 1

    def places(self, value: Any) -> tuple[tuple[PlaceKind, str], ...]:
        return ()

    def translated(self, value: Any, translate: Translate) -> Any:
        return value

    def as_json(self, value: Any) -> Any:
        return value


@dataclass(frozen=True)
class Number(Param):
    least: int = 0
    whole: bool = True
    pattern = r"[0-9]{1,12}(?:\.[0-9]{1,6})?"

    def accepts(self, value: Any) -> bool:
        return type(value) in ((int,) if self.whole else (int, float)) and self.least <= value < math.inf

    def literal(self, value: float) -> str:
        return str(int(value) if value == int(value) else value)

    def say(self, value: float, lang: Lang, form: str) -> str:
        return self.literal(value)

    def size(self, value: float) -> float:
        return value


class Clock(Param):
    def accepts(self, value: Any) -> bool:
        return isinstance(value, str) and _CLOCK.fullmatch(value) is not None


@dataclass(frozen=True)
class Choice(Param):
    """One of a few fixed strings, each with its Chinese and its English words."""

    words: Mapping[str, tuple[str, str]]

    def accepts(self, value: Any) -> bool:
        return isinstance(value, str) and value in self.words

    def say(self, value: str, lang: Lang, form: str) -> str:
        chinese, english = self.words[value]
        return english if lang == "en" else chinese


@dataclass(frozen=True)
class Label(Param):
    """An attraction type, a cuisine or a hotel feature."""

    kind: PlaceKind

    def say(self, value: str, lang: Lang, form: str) -> str:
        return _quoted(value, lang)

    def translated(self, value: str, translate: Translate) -> str:
        return translate(self.kind, "label", value)


@dataclass(frozen=True)
class Name(Param):
    """The name of a place in the sandbox."""

    kind: PlaceKind

    def say(self, value: str, lang: Lang, form: str) -> str:
        return _quoted(value, lang)

    def places(self, value: str) -> tuple[tuple[PlaceKind, str], ...]:
        return ((self.kind, value),)

    def translated(self, value: str, translate: Translate) -> str:
        return translate(self.kind, "name", value)


@dataclass(frozen=True)
class Landmark(Name):
    """An attraction that only says where something else is. The plan need not visit it."""

    kind: PlaceKind = "attraction"

    def places(self, value: str) -> tuple[tuple[PlaceKind, str], ...]:
        return ()


@dataclass(frozen=True)
class SetOf(Param):
    """A tuple of distinct strings. It is said with "and", or with "or" by `{name:or}`."""

    item: Param
    pattern = rf"\{{{_STRING}(?:, {_STRING})*\}}"

    def accepts(self, value: Any) -> bool:
        return isinstance(value, tuple) and all(map(self.item.accepts, value)) and 0 < len(value) == len(set(value))

    def literal(self, value: tuple[str, ...]) -> str:
        return "{" + ", ".join(map(self.item.literal, value)) + "}"

    def parse(self, literal: str) -> tuple[str, ...]:
        return tuple(json.loads(f"[{literal[1:-1]}]"))

    def say(self, value: tuple[str, ...], lang: Lang, form: str) -> str:
        *rest, last = (self.item.say(item, lang, "") for item in value)
        comma, both, one = ("、", "和", "或") if lang == "zh" else (", ", " and ", " or ")
        return comma.join(rest) + (one if form == "or" else both) + last if rest else last

    def size(self, value: tuple[str, ...]) -> float:
        return len(value)

    def places(self, value: tuple[str, ...]) -> tuple[tuple[PlaceKind, str], ...]:
        return tuple(place for item in value for place in self.item.places(item))

    def translated(self, value: tuple[str, ...], translate: Translate) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.item.translated(item, translate) for item in value))

    def as_json(self, value: tuple[str, ...]) -> list[str]:
        return list(value)


class PlaceRef(NamedTuple):
    kind: PlaceKind
    name: str


class AnyPlace(Param):
    """A place of any kind, as a `PlaceRef`. A program gets a test of `activity`, and a phrasing a verb phrase."""

    _NAMED = " and activity_position(activity)=="
    _VERBS: Mapping[tuple[Lang, str], Mapping[PlaceKind, str]] = {
        ("zh", ""): {"attraction": "游览{}", "restaurant": "在{}用餐", "accommodation": "入住{}"},
        ("en", ""): {"attraction": "visit {}", "restaurant": "eat at {}", "accommodation": "stay at {}"},
        ("en", "ing"): {"attraction": "visiting {}", "restaurant": "eating at {}", "accommodation": "staying at {}"},
    }
    pattern = f"(?:{'|'.join(map(re.escape, AT.values()))}){re.escape(_NAMED)}{_STRING}"

    def accepts(self, value: Any) -> bool:
        return isinstance(value, PlaceRef) and value.kind in get_args(PlaceKind) and super().accepts(value.name)

    def literal(self, value: PlaceRef) -> str:
        return AT[value.kind] + self._NAMED + string_literal(value.name)

    def parse(self, literal: str) -> PlaceRef:
        test, _, name = literal.partition(self._NAMED)
        return PlaceRef(next(kind for kind in AT if AT[kind] == test), json.loads(name))

    def say(self, value: PlaceRef, lang: Lang, form: str) -> str:
        return self._VERBS[lang, form][value.kind].format(_quoted(value.name, lang))

    def places(self, value: PlaceRef) -> tuple[tuple[PlaceKind, str], ...]:
        return ((value.kind, value.name),)

    def translated(self, value: PlaceRef, translate: Translate) -> PlaceRef:
        return PlaceRef(value.kind, translate(value.kind, "name", value.name))

    def as_json(self, value: PlaceRef) -> dict[str, str]:
        return value._asdict()


COUNT = DAY = Number(least=1)
LIMIT = Number(whole=False)
CLOCK = Clock()
JOURNEY_MODE = Choice({"metro": ("坐地铁", "by metro"), "taxi": ("打车", "by taxi"), "walk": ("步行", "on foot")})
SERVICE_MODE = Choice({"train": ("火车", "train"), "airplane": ("飞机", "plane")})
MEAL = Choice({"breakfast": ("早餐", "breakfast"), "lunch": ("午餐", "lunch"), "dinner": ("晚餐", "dinner")})

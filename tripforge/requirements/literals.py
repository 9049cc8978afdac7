"""The place names, labels and cities that a program mentions."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from tripforge.cities import BENCHMARK_CITIES
from tripforge.dsl import ProgramError, parse_program
from tripforge.requirements.calls import LABEL_FUNCTIONS
from tripforge.requirements.model import Constant, HotelNear, Members, Opaque, Requirement
from tripforge.requirements.reading import literal_nodes, read_program
from tripforge.requirements.symbols import KEYWORDS
from tripforge.requirements.walking import ACTIVITY_TYPES, leaves, place_kind, scopes
from tripforge.sandbox.layout import PlaceKind

Role = Literal["name", "label", "city"]

_CITY_FUNCTIONS = ("start_city", "target_city", "intercity_transport_origin", "intercity_transport_destination")
_LOOKUP = re.compile(r"attraction_type|restaurant_type|accommodation_type|poi_distance|poi_recommend_time")
_LOOKUP_IN_PLANS_CITY = re.compile(rf"(?:{_LOOKUP.pattern})(?:\w|\((?:\w+, ?)?target_city\()")
_INNER_APOSTROPHE = re.compile(r"(?<=\w)'(?=\w| \w)(?! ?(?:and|or|in|not|if|else)\b)")


class Mention(NamedTuple):
    text: str
    role: Role
    kind: PlaceKind | None  # the table that it should be in; a "restaurant" may be a hotel that serves breakfast


@lru_cache(maxsize=8192)
def terms(source: str) -> tuple[Mention, ...]:
    """Each place name, label and city in a program, once. For a program that is not understood, a best guess."""
    parts = list(leaves(read_program(source)))
    found = [mention for part in parts for mention in _mentions(part)]
    found += (Mention(city, "city", None) for city in named_cities(source))
    if any(isinstance(part, Opaque | Constant) for part in parts):
        known = {mention.text for mention in found}
        found += (mention for mention in _guesses(source) if mention.text not in known)
    return tuple(dict.fromkeys(mention for mention in found if mention.text not in KEYWORDS))


@lru_cache(maxsize=8192)
def named_cities(source: str) -> tuple[str, ...]:
    """The cities that a program's look-ups name, where they do not ask the plan."""
    if len(_LOOKUP.findall(source)) == len(_LOOKUP_IN_PLANS_CITY.findall(source)):  # saves parsing
        return ()
    tree = _tolerant_tree(source)
    return tuple(sorted(_city_arguments(tree))) if tree else ()


def _mentions(leaf: Requirement) -> Iterator[Mention]:
    yield from (Mention(scope.name, "name", place_kind(scope)) for scope in scopes(leaf) if scope.name)
    if isinstance(leaf, HotelNear):
        yield Mention(leaf.place, "name", None)
    elif isinstance(leaf, Members) and leaf.feature in ("name", "label"):
        role: Role = "name" if leaf.feature == "name" else "label"
        yield from (Mention(value, role, place_kind(leaf.scope)) for value in leaf.values)


def _tolerant_tree(source: str) -> ast.Module | None:
    for text in (source, _INNER_APOSTROPHE.sub(r"\\'", source)):
        try:
            return parse_program(text)
        except ProgramError:
            continue
    return None


def _guesses(source: str) -> Iterator[Mention]:
    if tree := _tolerant_tree(source):
        yield from _Guesser().block(tree.body, None)


def _city_arguments(code: ast.AST) -> set[str]:
    """The literals that stand where a look-up takes its city, as in `attraction_type(activity, "Xi'an")`."""
    cities: set[str] = set()
    for node in ast.walk(code):
        match node:
            case ast.Call(ast.Name(name), [_, ast.Constant(str(city))]) if name in LABEL_FUNCTIONS:
                cities.add(city)
            case ast.Call(ast.Name("poi_distance" | "poi_recommend_time"), [ast.Constant(str(city)), *_]):
                cities.add(city)
    return cities


def _is_about_cities(code: ast.AST) -> bool:
    """As `target_city(plan) == "Xi'an"`."""
    match code:
        case ast.Compare(ast.Call(ast.Name(name))) | ast.Compare(comparators=[ast.Call(ast.Name(name))]):
            return name in _CITY_FUNCTIONS
    return False


class _Guesser:
    """Gives a literal the role of what it is compared with, following variables in the order of the text."""

    def __init__(self) -> None:
        self._held: dict[str, tuple[Role, PlaceKind | None]] = {}

    def block(self, statements: list[ast.stmt], kind: PlaceKind | None) -> Iterator[Mention]:
        for statement in statements:
            if isinstance(statement, ast.If | ast.For):
                head = statement.test if isinstance(statement, ast.If) else statement.iter
                words = {node.value for node in literal_nodes(head)}
                kinds = [name for name, types in ACTIVITY_TYPES.items() if types & words]
                inner = kinds[0] if len(kinds) == 1 else kind
                yield from self._in(head, inner)
                yield from self.block(statement.body, inner)
                yield from self.block(statement.orelse, kind)
            else:
                yield from self._in(statement, kind)
                if meaning := self._meaning(statement, kind):
                    receivers = (
                        node.value if isinstance(node, ast.Attribute) else node for node in ast.walk(statement)
                    )
                    self._held[next((node.id for node in receivers if isinstance(node, ast.Name)), "")] = meaning

    def _meaning(self, code: ast.AST, kind: PlaceKind | None) -> tuple[Role, PlaceKind | None] | None:
        names = [node.id for node in ast.walk(code) if isinstance(node, ast.Name)]
        if labelled := next((LABEL_FUNCTIONS[name] for name in names if name in LABEL_FUNCTIONS), None):
            return "label", labelled
        if "poi_distance" in names:
            return "name", None
        if "poi_recommend_time" in names:
            return "name", "attraction"
        if "activity_position" in names or any(node.value == "position" for node in literal_nodes(code)):
            return "name", kind
        return next((self._held[name] for name in names if name in self._held), None)

    def _in(self, code: ast.AST, kind: PlaceKind | None) -> Iterator[Mention]:
        if isinstance(code, ast.BoolOp | ast.UnaryOp | ast.Assign):
            for child in ast.iter_child_nodes(code):
                yield from self._in(child, kind)
            return
        meaning = self._meaning(code, kind)
        is_about_cities = _is_about_cities(code)
        for text in (node.value for node in literal_nodes(code) if isinstance(node.value, str)):
            if BENCHMARK_CITIES.lang_of(text) or is_about_cities or text in _city_arguments(code):
                yield Mention(text, "city", None)
            elif meaning and not re.fullmatch(r"\d+:\d+", text):
                yield Mention(text, *meaning)

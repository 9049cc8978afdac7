"""The patterns that a phrasebook is written in. One pattern both writes words and recognises them.

(a|b)    one of them           <rule>            another pattern, by its name
[a]      perhaps               {slot}            a value, in any of its forms
                               {slot:one|more}   by the value's size
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple, Protocol

# Where a pattern's words end, and a bit for each listed item that they name.
Found = tuple[int, int]


class Filler(Protocol):
    """What a slot stands for."""

    @property
    def size(self) -> float: ...

    def write(self, rng: Random) -> str: ...

    def read(self, text: str, position: int) -> list[Found]: ...


Slots = Mapping[str, Filler]


class Value(NamedTuple):
    """The ways to write one value. A form that is listed twice is written twice as often."""

    forms: tuple[str, ...]
    size: float = 1
    bit: int = 0

    def write(self, rng: Random) -> str:
        return rng.choice(self.forms)

    def read(self, text: str, position: int) -> list[Found]:
        if not text.startswith(self.forms, position):
            return []
        return list({(position + len(form), self.bit) for form in self.forms if text.startswith(form, position)})


class Listing(NamedTuple):
    """Several values, as in "A, B and C". Any of them, in any order, is read as a list."""

    items: Sequence[Value]
    commas: Value
    conjunctions: Value

    @property
    def size(self) -> float:
        return len(self.items)

    def write(self, rng: Random) -> str:
        *rest, last = (item.write(rng) for item in self.items)
        return self.commas.write(rng).join(rest) + self.conjunctions.write(rng) + last if rest else last

    def read(self, text: str, position: int, named: int = 0) -> list[Found]:
        found = []
        for item in self.items:
            if item.bit & named:
                continue
            for end, bit in item.read(text, position):
                found.append((end, named | bit))
                for start in {start for link in (self.commas, self.conjunctions) for start, _ in link.read(text, end)}:
                    found += self.read(text, start, named | bit)
        return found


class Pattern:
    initials: frozenset[str] | None = None  # the characters that it can begin with; None if any, or if it can be empty
    slots: frozenset[str] = frozenset()  # all that it may use
    states: frozenset[str] = frozenset()  # the slots whose values it writes, whatever is chosen

    def write(self, slots: Slots, rng: Random) -> str:
        raise NotImplementedError

    def read(self, text: str, position: int, slots: Slots) -> list[Found]:
        raise NotImplementedError


class _Words(Pattern):
    def __init__(self, words: str) -> None:
        self._words = words
        self.initials = frozenset(words[:1]) or None

    def write(self, slots: Slots, rng: Random) -> str:
        return self._words

    def read(self, text: str, position: int, slots: Slots) -> list[Found]:
        return [(position + len(self._words), 0)] if text.startswith(self._words, position) else []


class _Slot(Pattern):
    def __init__(self, name: str) -> None:
        self._name = name
        self.slots = self.states = frozenset([name])

    def write(self, slots: Slots, rng: Random) -> str:
        return slots[self._name].write(rng)

    def read(self, text: str, position: int, slots: Slots) -> list[Found]:
        return slots[self._name].read(text, position) if self._name in slots else []


class _BySize(Pattern):
    def __init__(self, name: str, one: str, more: str) -> None:
        self._name, self._forms = name, (_Words(one), _Words(more))
        self.slots = frozenset([name])
        self.initials = frozenset((one[0], more[0])) if one and more else None

    def write(self, slots: Slots, rng: Random) -> str:
        return self._forms[slots[self._name].size != 1].write(slots, rng)

    def read(self, text: str, position: int, slots: Slots) -> list[Found]:
        if self._name not in slots:
            return []
        return self._forms[slots[self._name].size != 1].read(text, position, slots)


class OneOf(Pattern):
    def __init__(self, options: Sequence[Pattern]) -> None:
        self._options = options
        self.slots = frozenset().union(*(option.slots for option in options))
        self.states = frozenset.intersection(*(option.states for option in options))
        known = frozenset().union(*(option.initials or () for option in options))
        self._unindexed = [option for option in options if option.initials is None]
        self.initials = None if self._unindexed else known
        self._by_initial = {
            initial: [option for option in options if option.initials is None or initial in option.initials]
            for initial in known
        }

    def write(self, slots: Slots, rng: Random) -> str:
        return rng.choice(self._options).write(slots, rng)

    def read(self, text: str, position: int, slots: Slots) -> list[Found]:
        found = []
        for option in self._by_initial.get(text[position : position + 1], self._unindexed):
            found += option.read(text, position, slots)
        return list(set(found)) if len(found) > 1 else found


class _InTurn(Pattern):
    def __init__(self, parts: Sequence[Pattern]) -> None:
        self._parts, self._first, self._rest = parts, parts[0], parts[1:]
        self.slots = frozenset().union(*(part.slots for part in parts))
        self.states = frozenset().union(*(part.states for part in parts))
        self.initials = parts[0].initials

    def write(self, slots: Slots, rng: Random) -> str:
        return "".join([part.write(slots, rng) for part in self._parts])

    def read(self, text: str, position: int, slots: Slots) -> list[Found]:
        found = self._first.read(text, position, slots)
        for part in self._rest:
            if not found:
                break
            found = [(end, named | more) for start, named in found for end, more in part.read(text, start, slots)]
        return found


_TOKEN = re.compile(r"\{(\w+)(?::([^{}|]*)\|([^{}|]*))?\}|<(\w+)>|[^(){}<>\[\]|]+|.", re.DOTALL)
_CLOSER = {"(": ")", "[": "]"}
_DEEPEST = 20


@dataclass
class _Parser:
    tokens: list[re.Match[str]]  # the last one is next
    rule: Callable[[str], Pattern]

    def choice(self, closer: str, depth: int) -> Pattern:
        if depth > _DEEPEST:
            raise ValueError("its brackets nest too deeply")
        options: list[list[Pattern]] = [[]]
        while (mark := self.tokens[-1][0] if self.tokens else "") != closer:
            if not self.tokens:
                raise ValueError(f"a {closer} is missing")
            token = self.tokens.pop()
            if mark == "|":
                options.append([])
            else:
                options[-1].append(self._part(token, depth))
        if closer:
            self.tokens.pop()
        patterns = [_InTurn(parts) if len(parts) > 1 else (*parts, _Words(""))[0] for parts in options]
        return OneOf(patterns) if len(patterns) > 1 else patterns[0]

    def _part(self, token: re.Match[str], depth: int) -> Pattern:
        mark, (slot, one, more, rule) = token[0], token.groups()
        if slot:
            return _Slot(slot) if one is None else _BySize(slot, one, more)
        if rule:
            return self.rule(rule)
        if mark in _CLOSER:
            inner = self.choice(_CLOSER[mark], depth + 1)
            return inner if mark == "(" else OneOf([inner, _Words("")])
        if mark in ")]{}<>":
            raise ValueError(f"it has a stray {mark}")
        return _Words(mark)


def parse_pattern(source: str, rule: Callable[[str], Pattern]) -> Pattern:
    """`rule` gives the pattern that a name stands for. Raises ValueError with what is wrong."""
    return _Parser(list(_TOKEN.finditer(source))[::-1], rule).choice("", 0)

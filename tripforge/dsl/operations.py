"""A program's operators and its four methods, each within the budget and none able to change the plan."""

import operator
import re
from collections.abc import Callable
from typing import Any

from tripforge.dsl.budget import NEW_CONTAINER, Budget, ForbiddenError, OwnDict, OwnList, check_bits

_SEQUENCES = (str, bytes, list, tuple)
_FORMAT_WIDTHS = re.compile(r"[%)][-#0 +]*(\d+|\*)?(?:\.(\d+|\*))?")


class Operations(Budget):
    __slots__ = ()

    def _copied(self, items: Any) -> Any:
        self.spend(4 * len(items))
        return self.ordered(items)

    def _sized(self, sequence: Any, times: int = 1) -> None:
        self.spend(len(sequence) * max(times, 0) >> (2 if isinstance(sequence, str | bytes) else 0))

    # Operators

    def plus(self, left: Any, right: Any) -> Any:
        if isinstance(left, _SEQUENCES) and isinstance(right, _SEQUENCES):
            self._sized(left)
            self._sized(right)
        return self.own(left + right)

    def plus_in_place(self, left: Any, right: Any) -> Any:
        if type(left) is float or (type(right) is float and type(left) is int):
            return left + right
        if type(left) is int is type(right):
            return self.own(left + right)
        if isinstance(left, list):
            self.extend(left, right)
            return left
        return self.plus(left, right)

    def times(self, left: Any, right: Any) -> Any:
        for sequence, count in (left, right), (right, left):
            if isinstance(sequence, _SEQUENCES) and isinstance(count, int):
                self._sized(sequence, count)
        return self.own(left * right)

    def power(self, base: Any, exponent: Any) -> Any:
        if isinstance(base, int) and isinstance(exponent, int):
            check_bits((abs(base).bit_length() - 1) * max(exponent, 0))
        return self.own(base ** self.weigh(exponent))

    def modulo(self, left: Any, right: Any) -> Any:
        if isinstance(left, str | bytes):
            self.spend(len(left))
            pattern = left if isinstance(left, str) else left.decode("latin-1")
            widths = [width for pair in _FORMAT_WIDTHS.findall(pattern) for width in pair if width]
            if "*" in widths:
                raise ForbiddenError("a `*` width is not allowed in a format")
            self.spend(sum(map(int, widths)) + 80 * pattern.count("%"))
            self.weigh(right, 8 * (pattern.count("%") if isinstance(right, dict) else 1))
        return self.own(left % right)

    def combine(self, operation: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
        """`-`, `&` or `|`, which sets and dicts have too."""
        return self.own(operation(self.weigh(left), self.weigh(right)))

    def in_place(self, operation: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
        """`*=`, `-=`, `&=` or `|=`, given as the plain operation."""
        if operation is operator.or_ and isinstance(left, dict):
            self.update(left, right)
            return left
        value = self.times(left, right) if operation is operator.mul else self.combine(operation, left, right)
        if not isinstance(left, list | set):
            return value
        _writable(left).clear()
        (left.extend if isinstance(left, list) else left.update)(value)
        return left

    def item(self, container: Any, key: Any) -> Any:
        if type(key) is not slice:
            return container[self.weigh(key)]
        self._sized(_sliceable(container))
        return self.own(container[key])

    def store(self, container: Any, key: Any, value: Any) -> None:
        if type(key) is slice:
            self._sized(_sliceable(container))
            _writable(container)[key] = self._copied(value)
        else:
            self.spend(NEW_CONTAINER)
            _writable(container)[self.weigh(key)] = value

    # The four methods

    def add(self, target: Any, item: Any) -> None:
        target.add(item if type(item) is str and len(item) < 64 else self.weigh(item))

    def append(self, target: Any, item: Any) -> None:
        _writable(target).append(item)

    def extend(self, target: Any, items: Any) -> None:
        _writable(target).extend(self._copied(items))

    def update(self, target: Any, *sources: Any) -> None:
        _writable(target).update(*[()] * len(sources))  # raises unless the target has this method and arity
        for source in sources:
            # One at a time, so that the CPU limit is looked at.
            for entry in list(self._copied(source.items() if _both_dicts(target, source) else source)):
                self.spend(4)
                if type(target) is set:
                    self.add(target, entry)
                else:
                    key, value = entry
                    self.store(target, key, value)


class Cell:
    """`container[key]` as the target of an assignment."""

    def __init__(self, run: Operations, container: Any, key: Any) -> None:
        self._run, self._container, self._key = run, container, key

    @property
    def value(self) -> Any:
        return self._run.item(self._container, self._key)

    @value.setter
    def value(self, value: Any) -> None:
        self._run.store(self._container, self._key, value)


def _writable(container: Any) -> Any:
    if type(container) is not OwnList and type(container) is not OwnDict and isinstance(container, list | dict):
        raise ForbiddenError("a program may not change the plan")
    return container


def _sliceable(container: Any) -> Any:
    if isinstance(container, dict):  # Python 3.12 would take the slice as a key
        raise TypeError("a dict cannot be sliced")
    return container


def _both_dicts(one: Any, other: Any) -> bool:
    return isinstance(one, dict) and isinstance(other, dict)

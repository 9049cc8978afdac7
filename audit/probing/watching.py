"""A copy of a program that notes how each of its tests comes out, and on which values."""

import ast
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from audit.probing.setting import CLOCK, LIKE_A_CLOCK
from tripforge.clock import to_minutes
from tripforge.dsl import Program, compile_program, parse_program

NOTES = "probing_notes"  # the variable that collects `(test's number, outcome, *values compared)`

_LONGEST_LIST = 200
_AFFIRMING, _DENYING = (ast.Eq, ast.In), (ast.NotEq, ast.NotIn)


class Test(NamedTuple):
    """A comparison, or any other value that the program takes as true or false."""

    source: str
    strings: tuple[str, ...] = ()  # those that it compares a value with
    matches_when: bool | None = None  # the outcome of `==` or `in` that means a match; None for any other test

    @property
    def has_miswritten_time(self) -> bool:
        return any(LIKE_A_CLOCK.fullmatch(text) and not CLOCK.fullmatch(text) for text in self.strings)


class Watched(NamedTuple):
    program: Program
    tests: Sequence[Test]


@lru_cache(maxsize=512)
def watched(source: str) -> Watched:
    """The program must parse. One that is too large to be copied is run as it is."""
    watcher = _Watcher()
    copy = compile_program(f"{NOTES}=[]\n{ast.unparse(watcher.visit(parse_program(source)))}", repair=False)
    return Watched(compile_program(source), ()) if copy.problem else Watched(copy, watcher.tests)


class _Watcher(ast.NodeTransformer):
    def __init__(self) -> None:
        self.tests: list[Test] = []

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        """A chain such as `a < b < c` is a test for each link."""
        links = pairwise([node.left, *node.comparators])
        tests = [self._link(left, op, right) for op, (left, right) in zip(node.ops, links, strict=True)]
        return ast.BoolOp(ast.And(), tests) if len(tests) > 1 else tests[0]

    def _link(self, left: ast.expr, op: ast.cmpop, right: ast.expr) -> ast.expr:
        node = ast.Compare(left, [op], [right])
        matches_when = isinstance(op, _AFFIRMING) if isinstance(op, _AFFIRMING + _DENYING) else None
        strings = (*_strings_of(left), *_strings_of(right))
        return self._noted(node, Test(ast.unparse(node), strings, matches_when), [left, right])

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        return ast.BoolOp(node.op, [self._condition(value) for value in node.values])

    def visit_If(self, node: ast.If) -> ast.stmt:
        body, orelse = ([self.visit(statement) for statement in block] for block in (node.body, node.orelse))
        return ast.If(self._condition(node.test), body, orelse)

    def _condition(self, node: ast.expr) -> ast.expr:
        if isinstance(node, ast.Compare | ast.BoolOp):
            watched_node: ast.expr = self.visit(node)
            return watched_node
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            return ast.UnaryOp(node.op, self._condition(node.operand))
        return self._noted(node, Test(ast.unparse(node)), [])

    def _noted(self, node: ast.expr, test: Test, operands: list[ast.expr]) -> ast.expr:
        """`notes.append((number, not not test, *operands)) or test`."""
        outcome = ast.UnaryOp(ast.Not(), ast.UnaryOp(ast.Not(), node))
        note = ast.Tuple([ast.Constant(len(self.tests)), outcome, *operands])
        self.tests.append(test)
        return ast.BoolOp(ast.Or(), [ast.Call(ast.Attribute(ast.Name(NOTES), "append"), [note], []), node])


def _strings_of(operand: ast.expr) -> Iterator[str]:
    for item in operand.elts if isinstance(operand, ast.List | ast.Tuple | ast.Set) else [operand]:
        if isinstance(item, ast.Constant) and isinstance(item.value, str):
            yield item.value


def _is_list_of_words(value: object) -> bool:
    return isinstance(value, list) and len(value) <= _LONGEST_LIST and all(isinstance(item, str) for item in value)


def gap_between(left: Any = None, right: Any = None) -> float:
    """How far the two sides of a comparison are from one another; 1 where that means nothing."""
    if isinstance(left, int | float) and isinstance(right, int | float):
        return abs(left - right) if abs(left) < 1e300 and abs(right) < 1e300 else 1e300
    if isinstance(left, set) and isinstance(right, set):
        return len(left ^ right)
    if _is_list_of_words(left) and _is_list_of_words(right):
        return (1 - SequenceMatcher(None, left, right).ratio()) * (len(left) + len(right))
    if isinstance(left, str) and isinstance(right, str) and CLOCK.fullmatch(left) and CLOCK.fullmatch(right):
        return abs(to_minutes(left) - to_minutes(right))
    return 1

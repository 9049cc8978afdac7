"""Which programs are allowed: the apostrophe repair, then a static check of every node."""

import ast
import re
import warnings
from typing import Self

from tripforge.dsl.functions import FUNCTIONS

MAX_SOURCE_CHARS = 50_000
MAX_DEPTH = 150  # of the syntax tree; each `elif` and each operator in a chain is a level
MAX_NESTED_LOOPS = 18
MAX_INTEGER_BITS = 4096

BUILTINS = frozenset(["abs", "bool", "float", "int", "len", "list", "max", "min", "range", "set", "str", "sum"])
METHODS = frozenset(["add", "append", "extend", "update"])
GIVEN_NAMES = frozenset(["plan", *FUNCTIONS, *BUILTINS])

_ALLOWED = frozenset(
    {ast.Module, ast.Expr, ast.Assign, ast.AugAssign, ast.For, ast.If, ast.Break, ast.Continue, ast.Pass}
    | {ast.Constant, ast.Name, ast.List, ast.Tuple, ast.Set, ast.Dict, ast.Subscript, ast.Slice, ast.Call}
    | {ast.IfExp, ast.BoolOp, ast.UnaryOp, ast.BinOp, ast.Compare, ast.Load, ast.Store, *ast.cmpop.__subclasses__()}
    | {ast.And, ast.Or, ast.Not, ast.UAdd, ast.USub}
    | {ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow, ast.BitAnd, ast.BitOr}
)
_PLAIN_WORDS = {
    "Attribute": "reading an attribute",
    "keyword": "a keyword argument",
    "Starred": "`*` unpacking",
    "JoinedStr": "an f-string",
    "FunctionDef": "`def`",
    "GeneratorExp": "a generator expression",
    **dict.fromkeys(["ListComp", "SetComp", "DictComp"], "a comprehension"),
}
# By a word that each pattern needs, which is found much more quickly.
_UNESCAPED_NAMES = {
    "activity_position": re.compile(
        r"(\n[^\S\n]*if\s+activity_position\(activity\)\s*==\s*)'(.*)'(?=\s*:\s*$)", re.MULTILINE
    ),
    "accommodation_position": re.compile(
        r"(poi_distance\(\s*target_city\(plan\)\s*,\s*)'(.*)'(?=\s*,\s*accommodation_position\s*\))"
    ),
}


class ProgramError(ValueError):
    """A program that is not Python, uses what the DSL does not allow, or passes a limit."""


def repair_apostrophes(source: str) -> str:
    """Escape a single-quoted place name in the two spots where the benchmark does, even if that breaks sound code."""
    for word, pattern in _UNESCAPED_NAMES.items():
        if word in source:
            # A line break is found much more quickly than the start of a line.
            source = pattern.sub(lambda match: match[1] + repr(match[2]), "\n" + source)[1:]
    return source


def prepared(source: str, *, repair: bool = True) -> str:
    """The text that is parsed."""
    if len(source) > MAX_SOURCE_CHARS:
        raise ProgramError(f"the program is over the limit of {MAX_SOURCE_CHARS:,} characters")
    return repair_apostrophes(source) if repair else source


def parse_program(source: str, *, repair: bool = True) -> ast.Module:
    """A fresh syntax tree of an allowed program; raises ProgramError for any other."""
    return Syntax(prepared(source, repair=repair)).with_known_names().tree


def unchecked_tree(text: str) -> ast.Module:
    """A fresh syntax tree of any Python."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except SyntaxError as error:
        raise ProgramError(f"line {error.lineno or 1}: syntax error: {error.msg}") from None
    except ValueError as error:
        raise ProgramError(f"syntax error: {error}") from None
    except (MemoryError, RecursionError):
        raise ProgramError("the program is nested too deeply") from None


class Syntax:
    """The tree of some statements that use only allowed constructs, with the names and literals in it."""

    def __init__(self, text: str) -> None:
        self.tree = unchecked_tree(text)
        self.assigned: set[str] = set()
        self.needed: dict[str, int] = {}  # names that the program has to assign somewhere, with their first line
        self.literals: list[ast.Constant] = []  # in source order, without True, False and None
        self._visit(self.tree, line=1, depth=0, loops=0)
        self.literals.sort(key=lambda node: (node.lineno, node.col_offset))

    def with_known_names(self) -> Self:
        for name, line in self.needed.items():
            if name not in self.assigned:
                problem = f"a method of `{name}` is not allowed" if name in BUILTINS else f"unknown name `{name}`"
                raise ProgramError(f"line {line}: {problem}")
        return self

    def _visit(self, node: ast.AST, line: int, depth: int, loops: int) -> None:
        line = getattr(node, "lineno", line)
        if problem := _problem(node, depth, loops):
            raise ProgramError(f"line {line}: {problem}")
        if isinstance(node, ast.Name):
            if isinstance(node.ctx, ast.Store):
                self.assigned.add(node.id)
            elif node.id not in GIVEN_NAMES:
                self.needed.setdefault(node.id, line)
            return
        if isinstance(node, ast.Constant):
            if not is_singleton(node):
                self.literals.append(node)
            return
        children = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.Call) and isinstance(method := node.func, ast.Attribute):
            if method.attr not in METHODS or not isinstance(method.value, ast.Name):
                raise ProgramError(f"line {line}: only {', '.join(sorted(METHODS))} may be called, on a plain name")
            if method.value.id in BUILTINS:
                self.needed.setdefault(method.value.id, line)
            children[0] = method.value
        looped = set(node.body) if isinstance(node, ast.For) else ()
        for child in children:
            self._visit(child, line, depth + 1, loops + (child in looped))


def is_singleton(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and (node.value is None or isinstance(node.value, bool))


def _problem(node: ast.AST, depth: int, loops: int) -> str | None:
    kind = type(node)
    if kind not in _ALLOWED:
        return f"{_PLAIN_WORDS.get(kind.__name__, f'`{kind.__name__}`')} is not allowed"
    if depth > MAX_DEPTH or loops > MAX_NESTED_LOOPS:
        return "the program is nested too deeply"
    if isinstance(node, ast.Name):
        return "the name `__debug__` is not allowed" if node.id == "__debug__" else None
    if isinstance(node, ast.Call) and not isinstance(node.func, (ast.Name, ast.Attribute)):
        return "only a plain name may be called"
    if isinstance(node, ast.Dict) and None in node.keys:
        return "`**` unpacking is not allowed"
    if isinstance(node, ast.Constant) and isinstance(node.value, int) and node.value.bit_length() > MAX_INTEGER_BITS:
        return f"an integer is over the limit of {MAX_INTEGER_BITS} bits"
    if kind in (ast.Break, ast.Continue) and not loops:
        return f"`{kind.__name__.lower()}` outside a loop"
    return None

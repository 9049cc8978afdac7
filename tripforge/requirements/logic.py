"""Building conditions, comparisons and sums in their simplest form."""

from collections.abc import Callable, Mapping, Sequence

from tripforge.requirements.model import COMPARE, OPPOSITE
from tripforge.requirements.symbols import (
    BINDERS,
    LEGS,
    MAX_TERM_SIZE,
    MODE,
    Slot,
    Term,
    UnreadableError,
    Value,
    differ,
    involves,
    is_a,
    is_constant,
    sort_of,
    unknown,
)

MIRRORED = {"==": "==", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
_ORDERINGS = ("<", "<=", ">", ">=")
_NEVER_BLANK = [Term("field", name) for name in ("type", "start_time", "end_time", "mode")]


def negate(condition: Value) -> Value:
    match condition:
        case bool():
            return not condition
        case ("not", inner):
            return inner
        case ("compare", op, left, right):
            return Term("compare", OPPOSITE[op], left, right)
        case ("and" | "or" as joint, *parts):
            return Term("or" if joint == "and" else "and", *map(negate, parts))
        case ("branch", inner, identity):
            return Term("branch", negate(inner), identity)
    return Term("not", condition)


def split(joint: str, condition: Value) -> Sequence[Value]:
    """The operands of an `and` or an `or`; any other condition is its own only operand."""
    if condition is (joint == "and"):
        return ()
    return condition[1:] if is_a(condition, joint) else (condition,)


def both(*conditions: Value) -> Value:
    return _join("and", conditions)


def either(*conditions: Value) -> Value:
    return _join("or", conditions)


def _join(joint: str, conditions: Sequence[Value]) -> Value:
    neutral = joint == "and"
    parts = list(dict.fromkeys(part for condition in conditions for part in split(joint, condition)))
    if any(part is (not neutral) for part in parts):
        return not neutral
    if len(parts) < 2:
        return parts[0] if parts else neutral
    # Each part matters only when all the others are neutral, so it may be simplified on that footing.
    facts = dict.fromkeys(parts, neutral) | dict.fromkeys(map(negate, parts), not neutral)
    if len(facts) < 2 * len(parts):
        return not neutral
    for index, part in enumerate(parts):
        if (simpler := _operands_given(part, facts)) is not part:
            return _join(joint, [*parts[:index], simpler, *parts[index + 1 :]])
    return Term(joint, *parts)


def _given(value: Value, facts: Mapping[Value, bool]) -> Value:
    return facts[value] if isinstance(value, Term) and value in facts else _operands_given(value, facts)


def _operands_given(value: Value, facts: Mapping[Value, bool]) -> Value:
    if not is_a(value, "and", "or", "choose"):
        return value
    return _rebuilt(value, [_given(part, facts) for part in value[1:]])


def assume(value: Value, condition: Value) -> Value:
    """The value where a condition is known to hold."""
    if condition is True or is_constant(value):
        return value
    parts = [condition, *split("and", condition)]
    return _given(value, dict.fromkeys(parts, True) | dict.fromkeys(map(negate, parts), False))


def choose(condition: Value, then: Value, otherwise: Value) -> Value:
    if isinstance(condition, bool):
        return then if condition else otherwise
    if is_a(otherwise, "choose"):
        otherwise = assume(otherwise, negate(condition))
    if then == otherwise and type(then) is type(otherwise):
        return then
    return Term("choose", condition, then, otherwise)


def by_cases(value: Term, condition_of: Callable[[Value], Value]) -> Value:
    """A condition on a `choose`, from that condition on each of its two values."""
    test, then, otherwise = value[1], condition_of(value[2]), condition_of(value[3])
    if isinstance(then, bool):
        return either(otherwise, test) if then else both(otherwise, negate(test))
    if isinstance(otherwise, bool):
        return either(negate(test), then) if otherwise else both(test, then)
    if all(part in split("and", then) for part in split("and", otherwise)):
        return both(otherwise, either(negate(test), then))
    return either(both(test, then), both(negate(test), otherwise))


def truth(value: Value) -> Value:
    """Python's truthiness, as a condition."""
    if is_constant(value):
        return bool(value)
    if is_a(value, "choose"):
        return by_cases(value, truth)
    if value == LEGS:
        return compare("!=", MODE, "empty")
    match sort_of(value):
        case "bool":
            return value
        case "number":
            return compare("!=", value, 0)
        case "text":
            return compare("!=", value, "")
        case "object":
            return True
    return Term("truth", value)


def addends(value: Value) -> Sequence[Value]:
    """The operands of a `plus`; any other number is its own only operand."""
    return value[1:] if is_a(value, "plus") else [value]


def plus(*values: Value) -> Value:
    """A sum of numbers, with its whole-number constants added up at the end."""
    parts = [part for value in values for part in addends(value)]
    offset = sum(part for part in parts if isinstance(part, int))
    parts = [part for part in parts if not isinstance(part, int) and part != 0]
    if offset or not parts:
        parts.append(offset)
    return Term("plus", *parts) if len(parts) > 1 else parts[0]


def _offset(value: Value) -> tuple[Value, int]:
    if is_a(value, "plus") and isinstance(value[-1], int):
        return plus(*value[1:-1]), value[-1]
    return value, 0


def compare(op: str, left: Value, right: Value) -> Value:
    """A comparison of two values that are not collections. A constant goes on the right."""
    if is_a(left, "choose"):
        if is_a(right, "choose") and left.size * right.size > 5 * MAX_TERM_SIZE:
            raise UnreadableError
        return by_cases(left, lambda value: compare(op, value, right))
    if is_a(right, "choose"):
        return by_cases(right, lambda value: compare(op, left, value))
    if is_constant(left) and not is_constant(right):
        return compare(MIRRORED[op], right, left)
    sort = sort_of(left)
    if op in _ORDERINGS and (sort != sort_of(right) or sort not in ("number", "text")):
        return Term("truth", unknown(left, right))
    if is_constant(left):
        return _compare_constants(op, left, right)
    if left == right and is_a(left, "header"):
        return op in ("==", "<=", ">=")
    if op not in _ORDERINGS and _never_equal(left, right):
        return op == "!="
    if sort == "bool" and isinstance(right, bool):
        return left if right == (op == "==") else negate(left)
    return _compare_numbers(op, left, right) if sort == "number" else Term("compare", op, left, right)


def _compare_constants(op: str, left: Value, right: Value) -> Value:
    if op not in _ORDERINGS:
        return differ(left, right) == (op == "!=")
    if isinstance(left, Slot) or isinstance(right, Slot):
        return Term("truth", unknown(left, right))
    return COMPARE[op](left, right)


def _never_equal(term: Term, other: Value) -> bool:
    """As a cost and None, a name and 5, or a start time and the empty text."""
    if other is None:
        return sort_of(term) is not None
    if other == "":
        return (term[-1] if is_a(term, "at") else term) in _NEVER_BLANK
    return sort_of(term) == "text" and is_constant(other) and sort_of(other) in ("number", "bool")


def _compare_numbers(op: str, left: Value, right: Value) -> Value:
    if is_a(left, "divided") and isinstance(right, int | float):  # as in `total / 5 <= 2500`
        return compare(op, left[1], right * left[2])
    (base, offset), (other, other_offset) = _offset(left), _offset(right)
    if offset and offset == other_offset:
        return compare(op, base, other)
    counts_up = is_a(base[-1] if is_a(base, "at") else base, "rank", "today")
    if isinstance(right, int) and counts_up:
        right -= offset
        if right < 0 or (right == 0 and op in ("<", ">=")):
            return op in (">", ">=", "!=")
        if is_a(base, "rank") and (op, right) in [("==", 0), ("<=", 0), ("<", 1), ("!=", 0), (">", 0), (">=", 1)]:
            earlier = Term("earlier", base[1])
            return earlier if op in ("!=", ">", ">=") else negate(earlier)
        left = base
    return Term("compare", op, left, right)


def _rebuilt(term: Term, operands: Sequence[Value]) -> Value:
    if all(new is old for new, old in zip(operands, term[1:], strict=True)):
        return term
    match term[0]:
        case "and" | "or":
            return _join(term[0], [truth(operand) for operand in operands])
        case "not":
            return negate(truth(operands[0]))
        case "choose":
            return choose(truth(operands[0]), *operands[1:])
        case "compare":
            return compare(*operands)
        case "truth":
            return truth(*operands)
        case "plus":
            return plus(*operands)
    return Term(term[0], *operands)


def rewrite(value: Value, replace: Callable[[Term], Value]) -> Value:
    """Replace terms from the outside in, but none within a binder. `replace` returns its argument to pass."""
    if is_constant(value):
        return value
    if (new := replace(value)) is not value or value[0] in BINDERS:
        return new
    return _rebuilt(value, [rewrite(operand, replace) for operand in value[1:]])


def substitute(value: Value, old: Term, new: Value) -> Value:
    return rewrite(value, lambda term: new if term == old else term) if involves(value, old[0]) else value

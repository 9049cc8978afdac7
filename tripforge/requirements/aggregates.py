"""Values that range over a plan's activities: whether one exists, the first or last, and collections of them."""

from tripforge.requirements.conjunctions import MEMBER_TYPE, implies, is_intercity
from tripforge.requirements.logic import (
    MIRRORED,
    assume,
    both,
    by_cases,
    choose,
    compare,
    either,
    negate,
    plus,
    rewrite,
    split,
    truth,
)
from tripforge.requirements.symbols import (
    ACTIVITY,
    LEGS,
    MODE,
    SCALARS,
    TYPE,
    Term,
    Value,
    involves,
    is_a,
    is_constant,
    sort_of,
    unknown,
)

OF_ACTIVITY = ("activity", "legs", "field", "label", "km_to", "rank", "earlier", "repeat", "running")
INDEX = Term("rank", True)


def _covers_both_services(guard: Value) -> bool:
    """The outbound and the return service are the first and the last activity, and the only intercity ones."""
    return implies(is_intercity(), guard)


def _first_only(guard: Value) -> tuple[Value, Value] | None:
    """Read a guard as "the first activity that meets one condition also meets another"."""
    parts = split("and", guard)
    for part in parts:
        match part:
            case ("not", ("earlier", first)):
                rest = both(*(other for other in parts if other is not part))
                if implies(rest, first):
                    return first, True if implies(first, rest) else assume(rest, first)
    return None


def exists(guard: Value) -> Value:
    """Whether some activity meets a guard."""
    if guard is False or _covers_both_services(guard):
        return guard is not False
    if first := _first_only(guard):
        return both(exists(first[0]), at("first", *first))
    return Term("exists", guard)


def at(end: str, guard: Value, value: Value) -> Value:
    """A value of the first or last activity that meets a guard. It means nothing if there is no such activity."""
    if (first := _first_only(guard)) and first[1] is True:
        end, guard = "first", first[0]
    if _covers_both_services(guard):
        guard = True

    def of_that_activity(term: Term) -> Value:
        if term == INDEX and implies(guard, negate(is_intercity())):
            # Index 0 is the outbound service. Counting from the next lets `index > 0` be seen to hold.
            return plus(Term("at", end, guard, Term("rank", negate(is_intercity()))), 1)
        return Term("at", end, guard, term) if term[0] in OF_ACTIVITY else term

    return rewrite(value, of_that_activity)


def total(guard: Value, value: Value) -> Value:
    """The sum of a value over the activities that meet a guard."""
    match value:
        case ("plus", *parts):
            return plus(*(total(guard, part) for part in parts))
        case ("choose", test, then, otherwise):
            return plus(total(both(guard, test), then), total(both(guard, negate(test)), otherwise))
    if value == 0 or guard is False:
        return 0
    if value != 1:
        return Term("sum", guard, value)
    for part in split("and", guard):
        match part:
            case ("not", ("repeat", counted, item)) if implies(assume(guard, part), counted):
                if implies(counted, assume(guard, part)):
                    return Term("distinct", counted, item)
    if _covers_both_services(guard) and implies(guard, is_intercity()):
        return 2
    return Term("sum", guard, value)


def activities(guard: Value) -> Term:
    return Term("list", Term("each", guard, ACTIVITY))


def display(kind: str, values: list[Value]) -> Value:
    if any(sort_of(value) in ("list", "set") for value in values):
        return unknown(*values)
    listed = Term("list", *(Term("item", value) for value in values))
    return listed if kind == "list" else without_repeats(listed)


def items_of(collection: Value) -> list[Value] | None:
    """The items of a collection that is written out."""
    if is_a(collection, "list", "set") and all(is_a(entry, "item") for entry in collection[1:]):
        return [entry[1] for entry in collection[1:]]
    return None


def only_entry(collection: Value) -> tuple[Value, Value] | None:
    """The guard and the value of a collection that holds one value for each activity that meets the guard."""
    if is_a(collection, "list", "set") and len(collection) == 2 and is_a(collection[1], "each"):
        return collection[1][1], collection[1][2]
    return None


def grown(collection: Value, entry: Term) -> Value:
    if is_a(collection, "list", "set"):
        if is_a(entry, "each") and (last := only_entry(collection)) and last[1] == entry[2] and collection[0] == "set":
            return Term("set", Term("each", either(last[0], entry[1]), entry[2]))
        return Term(*collection, entry)
    return Term("grown", collection, entry)


def _some(collection: Term, wanted: list[Value], *, among: bool = True) -> Value:
    """Whether a collection has an item that is, or is not, among the wanted ones."""
    found = []
    for entry in collection[1:]:
        if is_a(entry, "each") and not all(map(is_constant, wanted)):
            return truth(unknown(collection, *wanted))
        item = MEMBER_TYPE if is_a(entry, "each") and entry[-1] == TYPE else entry[-1]
        test = either(*(compare("==", item, value) for value in wanted))
        test = test if among else negate(test)
        found.append(exists(both(entry[1], test)) if is_a(entry, "each") else test)
    return either(*found)


def contains(collection: Value, item: Value) -> Value:
    if is_a(collection, "choose"):
        return by_cases(collection, lambda value: contains(value, item))
    if sort_of(item) not in ("list", "set", "object"):
        if is_a(collection, "list", "set"):
            return _some(collection, [item])
        if is_a(collection, "before") and sort_of(collection) in ("list", "set"):
            return Term("contains", collection, item)
    return truth(unknown(collection, item))


def is_true(value: Value) -> Value:
    """Python's truthiness, of collections too."""
    if is_a(value, "choose"):
        return by_cases(value, is_true)
    if is_a(value, "overlap", "truthy"):
        return value[1]
    if is_a(value, "list", "set"):
        return either(*(exists(entry[1]) if is_a(entry, "each") else True for entry in value[1:]))
    return truth(value)


def filtered(left: Term, right: Term, *, common: bool) -> Value:
    """`left & right` or `left - right`, as an `overlap` of which only the emptiness is known."""
    if common and items_of(right) is None:
        left, right = right, left
    if (wanted := items_of(right)) is not None:
        return Term("overlap", _some(left, wanted, among=common))
    if not common and (wanted := items_of(left)) is not None:
        return Term("overlap", either(*(negate(contains(right, value)) for value in wanted)))
    return unknown(left, right)


def length(collection: Value) -> Value:
    if is_a(collection, "overlap"):
        return Term("size", collection[1])
    if entry := only_entry(collection):
        return Term("distinct", *entry) if collection[0] == "set" else total(entry[0], 1)
    if (items := items_of(collection)) is not None and (collection[0] == "list" or len(items) < 2):
        return len(items)
    if collection == LEGS:
        return choose(compare("==", MODE, "empty"), 0, choose(compare("==", MODE, "metro"), 3, 1))
    return unknown(collection)


def relate(op: str, left: Value, right: Value) -> Value:
    """Any comparison but `in`."""
    if is_a(right, "size", "legs", "overlap") or (items_of(left) == [] and items_of(right) != []):
        op, left, right = MIRRORED[op], right, left
    if is_a(left, "size"):
        verdicts = {("==", 0): False, ("<=", 0): False, ("<", 1): False, ("!=", 0): True, (">", 0): True}
        filled = (verdicts | {(">=", 1): True}).get((op, right))
        return truth(unknown(left, right)) if filled is None else left[1] if filled else negate(left[1])
    kind = "set" if is_a(left, "overlap") else sort_of(left)
    if op in ("==", "!=") and items_of(right) == [] and kind == right[0]:
        return is_true(left) if op == "!=" else negate(is_true(left))
    if is_a(left, "set") and is_a(right, "set") and op not in ("<", ">"):
        pairs = {"<=": [(left, right)], ">=": [(right, left)]}.get(op, [(left, right), (right, left)])
        holds = both(*(negate(is_true(filtered(*pair, common=False))) for pair in pairs))
        return negate(holds) if op == "!=" else holds
    if any(involves(side, "overlap", "truthy", "size") or sort_of(side) in ("list", "set") for side in (left, right)):
        return truth(unknown(left, right))
    return compare(op, left, right)


def element(collection: Value, index: Value) -> tuple[Value, Value]:
    """An item of a list, and the condition under which it is there."""
    if is_a(collection, "list") and isinstance(index, int):
        if (items := items_of(collection)) and -len(items) <= index < len(items):
            return items[index], True
        if entry := only_entry(collection):
            last = 1 if total(entry[0], 1) == 2 else -1
            if index in (0, -1, last):
                return at("first" if index == 0 else "last", *entry), exists(entry[0])
    if collection == activities(True) and index == INDEX:
        return ACTIVITY, True
    return unknown(collection, index), True


def without_repeats(collection: Value) -> Value:
    """`set(collection)`, which raises for an item such as an activity."""
    if is_a(collection, "list", "set") and all(
        is_constant(entry[-1]) or sort_of(entry[-1]) in SCALARS for entry in collection[1:]
    ):
        return Term("set", *collection[1:])
    return unknown(collection)


def on_activity(activity: Value, value: Value) -> Value:
    """A value of the activity at hand, taken from another activity or from another activity's legs."""
    match activity:
        case ("activity" | "legs",):
            return value
        case ("at", end, guard, ("activity" | "legs",)):
            return at(end, guard, value)
    return unknown(activity)

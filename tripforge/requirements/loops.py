"""What a loop leaves in its variables, worked out from one symbolic turn of its body."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from tripforge.requirements import aggregates as over
from tripforge.requirements.conjunctions import alternatives, implies
from tripforge.requirements.logic import (
    assume,
    both,
    choose,
    compare,
    either,
    negate,
    plus,
    rewrite,
    split,
    substitute,
    truth,
)
from tripforge.requirements.symbols import (
    DAY,
    TODAY,
    Term,
    Value,
    involves,
    is_a,
    is_constant,
    parts_of,
    sort_of,
    unknown,
)

Step = tuple[Value, Value]  # a guard, and what is added or assigned under it


def _steps(value: Value) -> list[Step]:
    """A number or a collection as the parts that were put into it, each with its guard."""
    match value:
        case ("plus", *parts):
            return [step for part in parts for step in _steps(part)]
        case ("grown", collection, entry):
            return [*_steps(collection), (True, entry)]
        case ("choose", test, then, otherwise):
            shared, added, others = [], [], _steps(otherwise)
            for step in _steps(then):
                if step in others:
                    others.remove(step)
                    shared.append(step)
                else:
                    added.append((both(test, step[0]), step[1]))
            return shared + added + [(both(negate(test), guard), part) for guard, part in others]
    return [(True, value)]


def _assignment(value: Value, before: Term) -> Step:
    """When a turn assigns a variable, and what."""
    if not is_a(value, "choose"):
        return value != before, value
    test, (one_guard, one), (other_guard, other) = value[1], *(_assignment(side, before) for side in value[2:])
    assigned = one if other_guard is False else other if one_guard is False else choose(test, one, other)
    return truth(choose(test, one_guard, other_guard)), assigned


def _across_days(guard: Value, term: Value) -> Term | None:
    """An `exists`, `sum` or `each` over today's activities, made one over those of every day that meets a guard."""
    if is_a(term, "exists", "sum", "each") and compare("==", DAY, TODAY) in split("and", term[1]):
        inner = both(guard, assume(term[1], compare("==", DAY, TODAY)))
        whole = Term(term[0], *(substitute(part, TODAY, DAY) for part in (inner, *term[2:])))
        return None if involves(whole, "today") or involves(guard, "exists", "sum", "at", "distinct") else whole
    return None


@dataclass(slots=True)
class Loop:
    """One loop, after its body was run once with each variable that it assigns set to a `before` term."""

    domain: str  # "activities", "days", or "members" of a set, which have no order and no repeats
    source: Step  # the guard and the item
    initial: dict[Term, Value]  # by `before` term
    updated: dict[Term, Value]
    leaves: Value  # when a turn breaks out
    _running: dict[Term, Value] = field(default_factory=dict)  # each variable at the start of a turn

    def final_values(self) -> dict[Term, Value]:
        """Work out variables that depend on no other first, so that the rest can use their running values."""
        finals: dict[Term, Value] = {}
        while ready := [before for before in self.initial if before not in finals and self._is_ready(before)]:
            for before in ready:
                finals[before] = self._final(before, self._resolved(self.updated[before]))
        values = {}
        for before, initial in self.initial.items():
            final = finals.get(before, before)
            is_solved = final is not NotImplemented and not any(self._own(final))
            values[before] = final if is_solved else unknown(initial, self.updated[before])
        return values

    def breaks(self) -> Value:
        """Whether the loop is left early."""
        leaves = self._resolved(self.leaves)
        return truth(unknown(leaves)) if any(self._own(leaves)) else self._some(leaves)

    def _own(self, value: Value) -> Iterator[Term]:
        if involves(value, "before"):
            yield from (part for part in parts_of(value) if is_a(part, "before") and part in self.initial)

    def _is_ready(self, before: Term) -> bool:
        return all(other == before or other in self._running for other in self._own(self.updated[before]))

    def _resolved(self, value: Value, but: Term | None = None) -> Value:
        def running(term: Term) -> Value:
            held: Value = self._running.get(term[1]) if is_a(term, "contains") else None
            if is_a(held, "running") and held[2] == term[2]:
                return Term("repeat", *held[1:])
            return term if term == but else self._running.get(term, term)

        return rewrite(value, running) if involves(value, "before") else value

    def _some(self, condition: Value) -> Value:
        """Whether a condition holds on some turn."""
        if self.domain != "days":
            return over.exists(condition)
        found = []
        for atoms in alternatives(condition):
            inner = next((atom for atom in atoms if is_a(atom, "exists")), None)
            whole = _across_days(both(*(atom for atom in atoms if atom is not inner)), inner)
            found.append(over.exists(whole[1]) if whole else Term("some_day", both(*atoms)))
        return either(*found)

    def _final(self, before: Term, updated: Value) -> Value:
        initial = self.initial[before]
        if updated == before:
            self._running[before] = initial
            return initial
        for summary in (self._flag, self._accumulator, self._pick):
            if (final := summary(before, initial, updated)) is not NotImplemented:
                return final
        return NotImplemented

    def _keep_running(self, before: Term, value: Value) -> None:
        if self.domain == "activities" and not any(self._own(value)):
            self._running[before] = value

    def _breaks_only_if(self, condition: Value, before: Term, value: Value) -> bool:
        return implies(self._resolved(substitute(self.leaves, before, value), but=before), condition)

    def _flag(self, before: Term, initial: Value, updated: Value) -> Value:
        """A truth value that only ever changes one way."""
        if sort_of(initial) != "bool" or sort_of(updated) != "bool":
            return NotImplemented
        for final in (True, False):
            if substitute(truth(updated), before, final) is not final:
                continue
            turned = substitute(truth(updated), before, not final)
            trigger = turned if final else negate(turned)
            self._keep_running(before, choose(Term("earlier", trigger), final, initial))
            if self._breaks_only_if(trigger, before, not final):
                found = self._some(trigger)
                return either(truth(initial), found) if final else both(truth(initial), negate(found))
        return NotImplemented

    def _accumulator(self, before: Term, initial: Value, updated: Value) -> Value:
        """A number that is only added to, or a collection that only grows."""
        steps = _steps(updated) if sort_of(initial) in ("number", "list", "set") else []
        if (True, before) not in steps:
            return NotImplemented
        steps.remove((True, before))
        if sort_of(initial) != "number":
            final = self._collection(before, initial, steps)
        elif self.domain == "days":
            sums = [_across_days(*step) for step in steps]
            final = plus(initial, *sums) if all(sums) else NotImplemented
        elif self.domain == "members":
            final = plus(initial, Term("distinct", *self.source)) if steps == [(self.source[0], 1)] else NotImplemented
        else:
            if len(steps) == 1 and steps[0][1] == 1:
                self._keep_running(before, plus(Term("rank", steps[0][0]), initial))
            final = plus(initial, *(over.total(*step) for step in steps))
        return final if self.leaves is False else NotImplemented

    def _collection(self, before: Term, collection: Value, steps: list[Step]) -> Value:
        if len(steps) > 1 and sort_of(collection) == "list":
            return NotImplemented
        for guard, entry in steps:
            if self.domain == "days":
                each = _across_days(guard, entry)
            else:
                each = Term("each", guard, entry[1]) if self.domain == "activities" and is_a(entry, "item") else None
            if each is None:
                return NotImplemented
            was_empty = len(steps) == 1 and over.items_of(collection) == []
            if was_empty and negate(Term("contains", before, each[2])) in split("and", guard):
                guard = substitute(guard, Term("contains", before, each[2]), False)
                fresh = both(guard, negate(Term("repeat", guard, each[2])))
                collection = over.grown(collection, Term("each", guard if is_a(collection, "set") else fresh, each[2]))
            else:
                collection = over.grown(collection, each)
            if was_empty:
                self._keep_running(before, Term("running", guard, each[2]))
        return collection

    def _pick(self, before: Term, initial: Value, updated: Value) -> Value:
        """A variable that keeps what the first or the last of some activities gave it."""
        guard, value = _assignment(updated, before)
        if self.domain != "activities" or before in self._own(value):
            return NotImplemented
        end = "last"
        if before in self._own(guard):
            # Assigned only while it still has its initial value.
            if not is_constant(initial) or substitute(guard, before, _some_past(value)) is not False:
                return NotImplemented
            end, guard = "first", substitute(guard, before, initial)
        self._keep_running(before, choose(Term("earlier", guard), _some_past(value), initial))
        if self.leaves is not False:
            if not self._breaks_only_if(guard, before, initial):
                return NotImplemented
            if end == "last" and not is_constant(value):
                if not implies(guard, self._resolved(self.leaves)):
                    return NotImplemented
                end = "first"
        return choose(over.exists(guard), over.at(end, guard, value), initial)


def _some_past(value: Value) -> Value:
    """A value as some earlier activity had it. Only what is true of it for every activity can be read from it."""
    return over.at("past", Term("past", object()), value)

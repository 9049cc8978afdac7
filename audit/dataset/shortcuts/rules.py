"""What a table's entries are: a kind of requirement, and where in a clause each of its values stands."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple

from audit.dataset.shortcuts.shapes import NAME, Masker, Piece
from catalogs.catalog import Catalog
from catalogs.constraints import Constraint
from catalogs.constraints.params import SetOf
from tripforge.errors import InputError
from tripforge.queries import Query
from tripforge.sandbox import Sandbox
from tripforge.trip import Trip

_LOOKED_UP = object()  # in place of the answer to a description


class _Source(NamedTuple):
    mark: str
    ordinal: int  # among the clause's slots of that mark
    form: int  # an index into `Masker.values`


class Rule(NamedTuple):
    key: str
    values: tuple[object, ...]  # for each parameter, a `_Source` or the value itself

    @property
    def slots(self) -> set[tuple[str, int]]:
        return {(value.mark, value.ordinal) for value in self.values if isinstance(value, _Source)}

    @property
    def doubt(self) -> float:
        """How many unseen examples are taken to speak against it. A name hardly ever fits by chance."""
        marks = {mark for mark, _ in self.slots}
        return 0.3 if NAME in marks else 1 if marks else 2


class RuleBook:
    """Gets rules from examples, and requirements from rules.

    Anyone can tell the kinds' programs from a published split, and the card says how a description is looked up. So
    the catalog is trusted with both. Its wording is never used.
    """

    def __init__(self, sandbox: Sandbox, catalog: Catalog, masker: Masker) -> None:
        self._sandbox, self._catalog, self._masker = sandbox, catalog, masker
        self._wishes: dict[str, list[Rule]] = {}  # by uid
        self._answers: dict[str, set[str]] = {}  # by key: the parameters that are looked up

    def rules_that_fit(self, piece: Piece, query: Query) -> list[Rule]:
        """Every way to get one of the query's requirements from the values in a piece of its text."""
        if query.uid not in self._wishes:
            self._wishes[query.uid] = list(self._fixed_rules(query))
        rules = dict.fromkeys(self._wishes[query.uid])
        sources: dict[object, list[object]] = {}
        for source, value in self._values(piece, query.trip).items():
            sources.setdefault(value, []).append(source)
        for key, values in self._wishes[query.uid]:
            if not sources.keys().isdisjoint(values):
                choices = product(*([*sources.get(value, ()), value] for value in values))
                rules |= dict.fromkeys(Rule(key, choice) for choice in choices)
        return list(rules)

    def apply(self, confidences: Mapping[Rule, float], piece: Piece, trip: Trip) -> Iterator[Constraint]:
        """The surest rule takes its slots first. One that has no slots must be the only one of its kind."""
        values = self._values(piece, trip)
        taken: set[tuple[str, int]] = set()
        keys = set()
        for rule in sorted(confidences, key=lambda rule: (-len(rule.slots), -confidences[rule])):
            is_free = taken.isdisjoint(rule.slots) if rule.slots else rule.key not in keys
            if is_free and (wish := self._filled(rule, values, trip)):
                taken |= rule.slots
                keys.add(rule.key)
                yield wish

    def _fixed_rules(self, query: Query) -> Iterator[Rule]:
        for constraint in filter(None, map(self._catalog.recognise, query.programs)):
            for wish in constraint.branches or [constraint]:
                if wish.kind.family != "basic":
                    yield Rule(wish.key, tuple(self._comparable(wish, query.trip)))

    def _comparable(self, wish: Constraint, trip: Trip) -> Iterator[object]:
        kind = wish.kind
        if kind.key not in self._answers:
            self._answers[kind.key] = set(kind.look_up(wish.params, trip, self._sandbox) if kind.look_up else ())
        for name, value in wish.params.items():
            if name in self._answers[kind.key]:
                yield _LOOKED_UP
            else:
                yield frozenset(value) if isinstance(kind.params[name], SetOf) else value

    def _values(self, piece: Piece, trip: Trip) -> dict[_Source, object]:
        values: dict[_Source, object] = {}
        seen: Counter[str] = Counter()
        for slot in piece.slots:
            for form, value in enumerate(self._masker.values(slot, trip)):
                values[_Source(slot.mark, seen[slot.mark], form)] = value
            seen[slot.mark] += 1
        return values

    def _filled(self, rule: Rule, values: Mapping[_Source, object], trip: Trip) -> Constraint | None:
        """None if a slot is missing or its value does not suit the kind."""
        kind = self._catalog.kinds[rule.key]
        params: dict[str, Any] = {}
        for name, source in zip(kind.params, rule.values, strict=True):
            value = values.get(source) if isinstance(source, _Source) else source
            params[name] = tuple(sorted(value)) if isinstance(value, frozenset) else value
        if None in params.values():
            return None
        try:
            answers = kind.look_up(params, trip, self._sandbox) if kind.look_up else {}
            return kind.of(**{**params, **answers}).in_city(trip.target_city)
        except InputError:
            return None

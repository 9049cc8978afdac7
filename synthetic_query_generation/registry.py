"""The constraint kinds that a run may use: the catalog's, and any that a user adds."""

import runpy
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from traceback import extract_tb
from typing import Any, NamedTuple

from catalogs.constraints import KINDS, Constraint, Context, Kind
from synthetic_query_generation.config import SamplingConfig
from tripforge.cities import LANGS, Lang
from tripforge.errors import InputError
from tripforge.plans import Activity

UNSAMPLED_FAMILIES = ("basic", "logic")


class Entities(NamedTuple):
    """A plan's activities and their labels, each under `attraction`, `restaurant` and `accommodation`."""

    by_type: Mapping[str, list[Activity]]
    type_values: Mapping[str, list[str]]


@dataclass(frozen=True, eq=False)
class ConstraintContext(Context):
    """What a factory gets: the catalog's context, with upstream's `lang`, `options` and `entities`."""

    options: SamplingConfig | None = None

    @property
    def lang(self) -> Lang:
        return self.city.lang

    @cached_property
    def entities(self) -> Entities:
        stops = self.facts.stops
        return Entities(
            {kind: [stop.activity for stop in stops[kind]] for kind in stops},
            {kind: self.labels_used(kind) for kind in stops},
        )


@dataclass(frozen=True)
class ConstraintCandidate:
    """A ready-made constraint: its program, and its text by language."""

    key: str
    code: str
    nl: Mapping[str, str]
    category: str
    tags: Collection[str] = ()
    hardness: int = 1
    metadata: Mapping[str, Any] = field(default_factory=dict)

    def as_constraint(self, family: str, lang: Lang) -> Constraint:
        if self.key in KINDS:
            raise InputError(f"The candidate {self.key} of {family} takes a key of the catalog. Choose another.")
        if lang not in self.nl:
            raise InputError(f"The candidate {self.key} of {family} has no {lang!r} text in its `nl`.")
        zh, en = (self.nl.get(name, self.nl[lang]).replace("{", "{{").replace("}", "}}") for name in LANGS)
        kind = Kind(
            key=self.key,
            family=family,
            category=self.category,
            params={},
            program=self.code.replace("$", "$$"),
            draw=lambda _: None,
            meaning=zh,
            zh=(zh,),
            en=(en,),
            tags=tuple(sorted(self.tags)),
            hardness=self.hardness,
        )
        return Constraint(kind, (), self.metadata)


Factory = Callable[[ConstraintContext], Iterable[ConstraintCandidate]]
Switch = Callable[[ConstraintContext], bool]


class ConstraintGeneratorRegistry:
    """Kinds (`add`), and families written as upstream's factories (`register`)."""

    def __init__(self, kinds: Iterable[Kind] = ()) -> None:
        self.kinds = {kind.key: kind for kind in kinds}
        self.factories: dict[str, tuple[Factory, Switch | None]] = {}

    def add(self, kind: Kind) -> Kind:
        if kind.key in self.kinds:
            raise InputError(f"The constraint key {kind.key!r} is taken. Choose another.")
        self.kinds[kind.key] = kind
        return kind

    def register(self, name: str, factory: Factory | None = None, enabled: Switch | None = None) -> Any:
        """Add a family, or without `factory` give a decorator that does."""
        if factory is None:
            return lambda function: self.register(name, function, enabled)
        if name in (*self.names(), *UNSAMPLED_FAMILIES):
            raise InputError(f"The family name {name!r} is taken. Choose another.")
        self.factories[name] = factory, enabled
        return factory

    def names(self) -> list[str]:
        """The families, in running order."""
        families = dict.fromkeys([*(kind.family for kind in self.kinds.values()), *self.factories])
        return [family for family in families if family not in UNSAMPLED_FAMILIES]

    def generate(self, context: ConstraintContext) -> list[ConstraintCandidate]:
        """One candidate from each kind that has one for this plan, and all that the factories offer."""
        drawn = filter(None, (kind.sample(context) for kind in self.kinds.values() if kind.family != "basic"))
        return [
            ConstraintCandidate(
                item.key,
                item.program,
                {lang: item.text(lang) for lang in LANGS},
                item.category,
                item.tags,
                item.hardness,
                item.metadata,
            )
            for item in (*drawn, *self.from_factories(context))
        ]

    def from_factories(self, context: ConstraintContext) -> list[Constraint]:
        return [
            candidate.as_constraint(name, context.lang)
            for name, (factory, enabled) in self.factories.items()
            if enabled is None or enabled(context)
            for candidate in factory(context)
        ]

    def with_plugins(self, files: Iterable[Path]) -> "ConstraintGeneratorRegistry":
        """A copy, extended by each Python file's `register(registry)`."""
        registry = ConstraintGeneratorRegistry(self.kinds.values())
        registry.factories.update(self.factories)
        for file in files:
            try:
                if not callable(register := runpy.run_path(str(file)).get("register")):
                    raise InputError("it must define a function register(registry)")
                register(registry)
            except Exception as error:  # it is a user's code, so it can raise anything
                lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == str(file)]
                where = f" at line {lines[-1]}" if lines else ""
                raise InputError(f"The plugin {file} failed{where}: {error}") from error
        return registry


DEFAULT_REGISTRY = ConstraintGeneratorRegistry(KINDS.values())

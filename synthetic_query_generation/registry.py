"""Upstream's interface for adding constraints: factories that offer ready-made candidates for a plan."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from catalogs.catalog import Catalog
from catalogs.constraints import BUILTIN_KINDS, Constraint, Context, Kind
from synthetic_query_generation.config import SamplingConfig
from tripforge.cities import LANGS, Lang
from tripforge.errors import InputError
from tripforge.plans import Activity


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
        if self.key in BUILTIN_KINDS:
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
        return Constraint(kind, (), self.metadata, kind.written_terms)


def from_factories(catalog: Catalog, context: ConstraintContext) -> list[Constraint]:
    """All that the catalog's factories offer for a plan."""
    return [
        candidate.as_constraint(name, context.lang)
        for name, (factory, enabled) in catalog.factories.items()
        if enabled is None or enabled(context)
        for candidate in factory(context)
    ]


class ConstraintGeneratorRegistry(Catalog):
    """A catalog under upstream's name, with upstream's `generate`."""

    def generate(self, context: ConstraintContext) -> list[ConstraintCandidate]:
        """One candidate from each kind that has one for this plan, and all that the factories offer."""
        drawn = filter(
            None, (kind.sample(context) for kind in self.kinds.values() if kind.in_contest and kind.family != "basic")
        )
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
            for item in (*drawn, *from_factories(self, context))
        ]


DEFAULT_REGISTRY = ConstraintGeneratorRegistry()

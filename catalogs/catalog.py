"""The one catalog that every command receives: the kinds that come with tripforge, and those that plugins add."""

import runpy
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from pathlib import Path
from traceback import extract_tb
from typing import Any, NamedTuple, Self

from catalogs.constraints import KINDS, STYLES, Constraint, Kind, Wording, compose_text, detect_wording, recognise
from catalogs.constraints.params import Translate
from catalogs.conventions import Convention, builtin_conventions
from catalogs.matching import Match, match_text
from catalogs.profiles import profile_keys
from tripforge.cities import BENCHMARK_CITIES, Cities
from tripforge.errors import InputError
from tripforge.hashing import file_sha256
from tripforge.queries import Query

UNSAMPLED_FAMILIES = ("basic", "logic")
_REMEMBERED_PROGRAMS = 2**13

# Upstream's way to add constraints. Both take the generator's `ConstraintContext`.
Factory = Callable[[Any], Iterable[Any]]
Switch = Callable[[Any], bool]


class Telling(NamedTuple):
    """A query's programs and texts, as the catalog writes them in one language."""

    programs: list[str]  # `hard_logic_py`
    sentences: list[str]  # `hard_logic_nl`
    text: str  # `nature_language`


class Catalog:
    """Kinds by key. A plugin's `register` gets one, and calls `add` or `register` on it."""

    def __init__(self, kinds: Iterable[Kind] | None = None) -> None:
        self.kinds: dict[str, Kind] = dict(KINDS) if kinds is None else {kind.key: kind for kind in kinds}
        self.factories: dict[str, tuple[Factory, Switch | None]] = {}
        self.conventions: Mapping[str, Convention] = builtin_conventions()
        self.plugin_digests: tuple[str, ...] = ()  # the SHA-256 of each file that was loaded
        self._recognised: dict[str, Constraint | None] = {}

    def __getstate__(self) -> dict[str, Any]:
        """A kind that comes with tripforge travels to a worker as its key."""
        kinds = {key: None if KINDS.get(key) is kind else kind for key, kind in self.kinds.items()}
        return vars(self) | {"kinds": kinds, "factories": dict(self.factories), "_recognised": {}}

    def __setstate__(self, state: Mapping[str, Any]) -> None:
        vars(self).update(state, kinds={key: kind or KINDS[key] for key, kind in state["kinds"].items()})

    def add(self, kind: Kind) -> Kind:
        if kind.key in self.kinds:
            raise InputError(f"The constraint key {kind.key!r} is taken. Choose another.")
        self.kinds[kind.key] = kind
        self._recognised.clear()
        return kind

    def register(self, name: str, factory: Factory | None = None, enabled: Switch | None = None) -> Any:
        """Add a family written as one of upstream's factories, or without `factory` give a decorator that does."""
        if factory is None:
            return lambda function: self.register(name, function, enabled)
        if name in (*self.names(), *UNSAMPLED_FAMILIES):
            raise InputError(f"The family name {name!r} is taken. Choose another.")
        self.factories[name] = factory, enabled
        return factory

    def with_plugins(self, files: Iterable[str | Path]) -> Self:
        """A copy, extended by each Python file's `register(registry)`."""
        catalog = copy(self)
        for file in map(Path, files):
            if not file.is_file():
                raise InputError(f"The plugin {file} is not a file. Give --plugin the path of a Python file.")
            if (digest := file_sha256(file)) not in catalog.plugin_digests:
                _run_plugin(file, catalog)
                catalog.plugin_digests += (digest,)
        return catalog

    def names(self) -> list[str]:
        """The families that are sampled, in running order."""
        families = dict.fromkeys([*(kind.family for kind in self.kinds.values()), *self.factories])
        return [family for family in families if family not in UNSAMPLED_FAMILIES]

    def keys_of_profile(self, profile: str) -> list[str]:
        """The keys that a dataset of this profile may hold: upstream's, and every key that is in no profile."""
        upstream = profile_keys(profile)
        return [key for key, kind in self.kinds.items() if key in upstream or key not in KINDS or not kind.profile]

    def is_users(self, constraint: Constraint) -> bool:
        """Whether a plugin worded it, or a branch of it. Nothing has tested such wording against its program."""
        return any(part.key not in KINDS for part in (constraint, *constraint.branches))

    def recognise(self, program: str) -> Constraint | None:
        """The constraint whose program is exactly this one; None for a program that no kind wrote."""
        if program not in self._recognised:
            if len(self._recognised) >= _REMEMBERED_PROGRAMS:
                self._recognised.clear()
            self._recognised[program] = recognise(program, self.kinds)
        return self._recognised[program]

    def match(self, query: Query) -> Match:
        """Which sentences of the query's text are the catalog's wording of its trip and programs, and what is left."""
        return match_text(query, [self.recognise(program) for program in query.programs])

    def original(self, query: Query) -> Telling | None:
        """What the generator wrote for this record, whatever its text is now; None for any other record."""
        constraints = self._all_recognised(query)
        wording = _recorded_wording(query) if constraints else None
        if not constraints or not wording:
            return None
        sentences, text = compose_text(query.trip, constraints, wording.phrasings, query.lang, wording.style)
        return Telling(list(query.programs), sentences, text)

    def in_english(
        self, query: Query, translate: Translate, *, cities: Cities = BENCHMARK_CITIES, reworded: bool = False
    ) -> Telling | None:
        """A Chinese query in the catalog's wording, said again in English in the same manner; None for any other.

        `reworded` vouches that the text, though no longer the catalog's, says just what the programs do.
        """
        constraints = self._all_recognised(query)
        if constraints is None:
            return None
        wording, original = _recorded_wording(query), self.original(query)
        if reworded:
            wording = wording or Wording("list", (0,) * len(constraints))
        elif original is None or original.text != query.text:
            wording = detect_wording(query.trip, constraints, query.text, query.lang)
        if wording is None:
            return None
        english = [constraint.translated(translate) for constraint in constraints]
        sentences, text = compose_text(
            query.trip.in_lang("en", cities), english, wording.phrasings, "en", wording.style
        )
        return Telling([constraint.program for constraint in english], sentences, text)

    def _all_recognised(self, query: Query) -> list[Constraint] | None:
        constraints = []
        for program in query.programs:
            if (constraint := self.recognise(program)) is None:
                return None
            constraints.append(constraint)
        return constraints


def _recorded_wording(query: Query) -> Wording | None:
    profile = query.record.get("generation_profile")
    if not isinstance(profile, dict):
        return None
    style, phrasings = profile.get("style"), profile.get("phrasings")
    if style not in STYLES or not isinstance(phrasings, list) or len(phrasings) != len(query.programs):
        return None
    return Wording(style, tuple(phrasings)) if all(type(number) is int for number in phrasings) else None


def _run_plugin(file: Path, catalog: Catalog) -> None:
    try:
        if not callable(register := runpy.run_path(str(file)).get("register")):
            raise InputError("it must define a function register(registry)")
        register(catalog)
    except Exception as error:  # it is a user's code, so it can raise anything
        lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == str(file)]
        where = f" at line {lines[-1]}" if lines else ""
        raise InputError(f"The plugin {file} failed{where}: {error}") from error

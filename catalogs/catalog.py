"""The one catalog that every command receives: the kinds that come with tripforge, and those that plugins add."""

import runpy
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from pathlib import Path
from traceback import extract_tb
from typing import Any, NamedTuple, Self

import msgspec

from catalogs.constraints import BUILTIN_KINDS, STYLES, Constraint, Kind, Style, Wording, compose_text, recognise
from catalogs.constraints.params import Translate
from catalogs.conventions import Convention, builtin_conventions
from catalogs.matching import Match, match_text
from catalogs.parties import PARTIES
from catalogs.phrasebook.book import Phrasebook, Source, builtin_phrasebook, read_phrasebook
from catalogs.phrasebook.matching import match_story, story_of_text
from catalogs.phrasebook.sayings import Speaker
from catalogs.phrasebook.story import Story
from catalogs.phrasebook.writing import write_story
from catalogs.profiles import profile_keys
from tripforge.cities import BENCHMARK_CITIES, Cities, Lang
from tripforge.errors import InputError
from tripforge.hashing import file_sha256
from tripforge.queries import Query
from tripforge.trip import Trip

UNSAMPLED_FAMILIES = ("basic", "logic")
_REMEMBERED_PROGRAMS = 2**13
_LONGEST_STORY, _MOST_WISHES = 10_000, 40  # characters and programs; the generator stays far below both

Manner = Wording | Story  # of a contest query, or of a traveller's

# Upstream's way to add constraints. Both take the generator's `ConstraintContext`.
Factory = Callable[[Any], Iterable[Any]]
Switch = Callable[[Any], bool]


class Telling(NamedTuple):
    """A query's programs and texts, as the catalog writes them in one language."""

    programs: list[str]  # `hard_logic_py`
    sentences: list[str]  # `hard_logic_nl`
    text: str  # `nature_language`


class Catalog:
    """Kinds by key, conventions and phrasebooks. A plugin's `register` gets one, and adds to it."""

    def __init__(self, kinds: Iterable[Kind] | None = None) -> None:
        self.kinds: dict[str, Kind] = dict(BUILTIN_KINDS) if kinds is None else {kind.key: kind for kind in kinds}
        self.factories: dict[str, tuple[Factory, Switch | None]] = {}
        self.conventions: Mapping[str, Convention] = builtin_conventions()
        self.plugin_digests: tuple[str, ...] = ()  # the SHA-256 of each file that was loaded
        self._phrasebook_files: tuple[Source, ...] = ()
        self._phrasebooks: dict[Lang, Phrasebook] = {}
        self._recognised: dict[str, Constraint | None] = {}

    def __getstate__(self) -> dict[str, Any]:
        """A kind that comes with tripforge travels to a worker as its key."""
        kinds = {key: None if BUILTIN_KINDS.get(key) is kind else kind for key, kind in self.kinds.items()}
        return vars(self) | {"kinds": kinds, "factories": dict(self.factories), "_recognised": {}, "_phrasebooks": {}}

    def __setstate__(self, state: Mapping[str, Any]) -> None:
        vars(self).update(state, kinds={key: kind or BUILTIN_KINDS[key] for key, kind in state["kinds"].items()})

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
        """A copy, extended by each Python file's `register(registry)` and by each phrasebook (`.toml`)."""
        catalog = copy(self)
        for file in map(Path, files):
            if not file.is_file():
                raise InputError(f"The plugin {file} is not a file. Give a Python file, or a phrasebook in TOML.")
            if (digest := file_sha256(file)) in catalog.plugin_digests:
                continue
            catalog.plugin_digests += (digest,)
            if file.suffix.lower() == ".toml":
                catalog._phrasebook_files += (read_phrasebook(file),)
            else:
                _run_plugin(file, catalog)
        for _, phrasebook in catalog._phrasebook_files:
            catalog.conventions = {**catalog.conventions, **phrasebook.conventions}
            catalog.phrasebook(phrasebook.language)  # so that a faulty one is refused before any work
        return catalog

    def phrasebook(self, lang: Lang) -> Phrasebook:
        if not self._phrasebook_files:
            return builtin_phrasebook(lang)
        if lang not in self._phrasebooks:
            self._phrasebooks[lang] = Phrasebook(lang, self._phrasebook_files, self.kinds)
        return self._phrasebooks[lang]

    def speaker(self, trip: Trip) -> Speaker:
        return Speaker(self.phrasebook(trip.lang), self.conventions, trip)

    def names(self, *, every: bool = False) -> list[str]:
        """The families that the contest preset samples, or `every` preset, in running order."""
        kinds = (kind for kind in self.kinds.values() if every or kind.in_contest)
        families = dict.fromkeys([*(kind.family for kind in kinds), *self.factories])
        return [family for family in families if family not in UNSAMPLED_FAMILIES]

    def is_in_profile(self, kind: Kind, profile: str) -> bool:
        """Whether a contest dataset of one of upstream's profiles may hold it. A kind of no profile is in all."""
        is_upstreams = kind.key in BUILTIN_KINDS and kind.profile is not None
        return kind.in_contest and (not is_upstreams or kind.key in profile_keys(profile))

    def keys_of_profile(self, profile: str) -> list[str]:
        return [key for key, kind in self.kinds.items() if self.is_in_profile(kind, profile)]

    def is_users(self, constraint: Constraint) -> bool:
        """Whether a plugin worded it, or a branch of it. Nothing has tested such wording against its program."""
        return any(part.key not in BUILTIN_KINDS for part in (constraint, *constraint.branches))

    def recognise(self, program: str) -> Constraint | None:
        """The constraint whose program is exactly this one; None for a program that no kind wrote."""
        if program not in self._recognised:
            if len(self._recognised) >= _REMEMBERED_PROGRAMS:
                self._recognised.clear()
            self._recognised[program] = recognise(program, self._by_precedence)
        return self._recognised[program]

    def match(self, query: Query) -> Match:
        """Which sentences of the query's text are the catalog's wording of its trip and programs, and what is left."""
        constraints = self._constraints_of(query)
        listed = match_text(query, constraints)
        known = list(dict.fromkeys(filter(None, constraints)))
        may_be_story = 0 < len(known) == len(constraints) <= _MOST_WISHES and len(query.text) <= _LONGEST_STORY
        if listed.states_cities or not may_be_story:
            return listed
        told = match_story(self.speaker(query.trip), known, query.text)
        return told if told.states_cities or (told.rest != query.text and not told.rest.strip()) else listed

    def tell(self, trip: Trip, constraints: Sequence[Constraint], manner: Manner) -> Telling:
        """A query's programs and texts, in the language of its trip."""
        programs, lang = [constraint.program for constraint in constraints], trip.lang
        if isinstance(manner, Wording):
            return Telling(programs, *compose_text(trip, constraints, manner.phrasings, lang, manner.style))
        sentences = [constraint.text(lang) for constraint in constraints]
        return Telling(programs, sentences, write_story(self.speaker(trip), constraints, manner))

    def original(self, query: Query) -> Telling | None:
        """What the generator wrote for this record, whatever its text is now; None for any other record."""
        constraints, manner = self._all_recognised(query), _recorded_manner(query)
        return self.tell(query.trip, constraints, manner) if constraints and manner else None

    def in_english(
        self, query: Query, translate: Translate, *, cities: Cities = BENCHMARK_CITIES, reworded: bool = False
    ) -> Telling | None:
        """A Chinese query in the catalog's wording, said again in English in the same manner; None for any other.

        `reworded` vouches that the text, though no longer the catalog's, says just what the programs do.
        """
        constraints = self._all_recognised(query)
        if constraints is None:
            return None
        manner = _recorded_manner(query)
        if reworded:
            manner = manner or Wording("list", (0,) * len(constraints))
        elif manner is None or self.tell(query.trip, constraints, manner).text != query.text:
            manner = self._manner_of_text(query, constraints)
        if manner is None:
            return None
        trip = query.trip.in_lang("en", cities)
        return self.tell(trip, [item.translated(translate, trip.target_city) for item in constraints], manner)

    def _manner_of_text(self, query: Query, constraints: Sequence[Constraint]) -> Manner | None:
        match = self.match(query)
        if not match.is_whole:
            return None
        if match.is_story:
            return story_of_text(self.speaker(query.trip), constraints, query.text)
        phrasings = {index: sentence.phrasing for sentence in match.sentences for index in sentence.programs}
        style: Style = "list" if "\n" in query.text.strip() else "prose"
        return Wording(style, tuple(phrasings[index] for index in range(len(constraints))))

    @property
    def _by_precedence(self) -> Mapping[str, Kind]:
        """A plugin's kind keeps its programs even where one of ours writes the same."""
        added = {key: kind for key, kind in self.kinds.items() if key not in BUILTIN_KINDS}
        return added | self.kinds if added else self.kinds

    def _constraints_of(self, query: Query) -> list[Constraint | None]:
        """A program that looks places up in another city does not mean what its kind's wording says."""
        target = {query.trip.target_city}
        return [item if item and item.cities <= target else None for item in map(self.recognise, query.programs)]

    def _all_recognised(self, query: Query) -> list[Constraint] | None:
        if not all(map(self.recognise, reversed(query.programs))):  # other people's differ soonest at the end
            return None
        constraints = list(filter(None, self._constraints_of(query)))
        return constraints if len(constraints) == len(query.programs) else None


def _recorded_manner(query: Query) -> Manner | None:
    """How the generator noted that it worded a record, if that note fits the record."""
    profile = query.record.get("generation_profile")
    if not isinstance(profile, dict):
        return None
    try:
        if "story" in profile:
            story = msgspec.convert(profile["story"], Story)
            fits = story.party in PARTIES and query.trip.people in PARTIES[story.party].sizes
            return story if fits and len(story.topics) == len(query.programs) else None
        phrasings = msgspec.convert(profile.get("phrasings"), tuple[int, ...])
    except msgspec.ValidationError:
        return None
    fits = profile.get("style") in STYLES and len(phrasings) == len(query.programs)
    return Wording(profile["style"], phrasings) if fits else None


def _run_plugin(file: Path, catalog: Catalog) -> None:
    try:
        if not callable(register := runpy.run_path(str(file)).get("register")):
            raise InputError("it must define a function register(registry)")
        register(catalog)
    except Exception as error:  # it is a user's code, so it can raise anything
        lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == str(file)]
        where = f" at line {lines[-1]}" if lines else ""
        raise InputError(f"The plugin {file} failed{where}: {error}") from error

"""A phrasebook: one language's phrases, from the files that come with tripforge and those that a user adds."""

import tomllib
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from random import Random
from typing import Annotated, Literal, get_args

import msgspec

from catalogs.constraints import Kind
from catalogs.conventions import Convention
from catalogs.parties import PARTIES
from catalogs.phrasebook import figures
from catalogs.phrasebook.grammar import OneOf, Pattern, Value, parse_pattern
from catalogs.phrasebook.topics import ASIDES, PARTY_SLOTS, REMARKS, TOPICS, TRIP_SLOTS
from tripforge.cities import Lang
from tripforge.errors import InputError, did_you_mean
from tripforge.reading import read_text

Register = Literal["terse", "plain", "chatty", "official"]  # the last is the manner of the benchmark's easy split
REGISTERS: tuple[Register, ...] = get_args(Register)
_RESERVED_ONE_IN = 3
# The rules that the writer and the reader use by name. They have no slots.
_JOINING_RULES = (
    *("connective", "fragment_join", "stop", "comma", "so", "because"),
    *("before_reason", "after_greeting", "before_closing"),
    *(f"{register}_{part}" for register in REGISTERS for part in ("join", "ending")),
)

_Forms = Annotated[list[Annotated[str, msgspec.Meta(min_length=1)]], msgspec.Meta(min_length=1)]


class PhrasebookFile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    language: Lang
    version: Literal[1] = 1
    replace: bool = False  # its lists take the place of those of the same name, instead of adding to them
    rules: dict[str, str] = {}
    words: dict[str, _Forms] = {}
    parties: dict[str, dict[Literal["party", "company", "group"], _Forms]] = {}
    say: dict[str, dict[Register, list[str]]] = {}
    conventions: dict[str, Convention] = {}


Source = tuple[str, PhrasebookFile]  # with the file's name, for messages


def read_phrasebook(path: Path) -> Source:
    try:
        return path.name, msgspec.convert(tomllib.loads(read_text(path)), PhrasebookFile)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as error:
        raise InputError(f"The phrasebook {path} cannot be read: {error}.") from error


@cache
def builtin_sources(lang: Lang) -> tuple[Source, ...]:
    return tuple(map(read_phrasebook, sorted(Path(__file__).with_name(lang).glob("*.toml"))))


@dataclass(frozen=True, eq=False)
class Phrase:
    source: str  # its pattern as written, which identifies it
    topics: tuple[str, ...]
    register: Register
    pattern: Pattern
    reserved: bool  # kept for the splits after the first


class Phrasebook:
    def __init__(self, lang: Lang, added: Sequence[Source] = (), kinds: Mapping[str, Kind] | None = None) -> None:
        """`kinds` are those whose keys may be topics, with their parameters as slots."""
        self.lang, self._kinds = lang, kinds or {}
        self._sources = [(name, file) for name, file in (*builtin_sources(lang), *added) if file.language == lang]
        self._rule_sources = {rule: source for _, file in self._sources for rule, source in file.rules.items()}
        self._rules: dict[str, Pattern | None] = {}
        self._parties: dict[tuple[str, int], dict[str, Value]] = {}
        self.words: dict[str, Value] = {}
        for _, file in self._sources:
            for name, forms in file.words.items():
                kept = () if file.replace or name not in self.words else self.words[name].forms
                self.words[name] = Value((*kept, *forms))
        self._check_rules()
        self.groups = self._groups()
        self.groups_with = cache(self._groups_with)
        self.groups_among = lru_cache(maxsize=4096)(self._groups_among)

    def rule(self, name: str) -> Pattern:
        if name not in self._rule_sources:
            raise ValueError(f"there is no rule <{name}>.{did_you_mean(name, self._rule_sources)}".rstrip("."))
        if name not in self._rules:
            self._rules[name] = None
            self._rules[name] = parse_pattern(self._rule_sources[name], self.rule)
        if (pattern := self._rules[name]) is None:
            raise ValueError(f"the rule <{name}> uses itself")
        return pattern

    def written(self, rule: str, rng: Random) -> str:
        """The words of a rule that has no slots."""
        return self.rule(rule).write({}, rng)

    def party(self, name: str, people: int) -> dict[str, Value]:
        """The ways to name a party of this size, by slot."""
        if (name, people) not in self._parties:
            forms: dict[str, list[str]] = {}
            for _, file in self._sources:
                for slot, phrases in file.parties.get(name, {}).items():
                    kept = [] if file.replace else forms.get(slot, [])
                    forms[slot] = kept + [form for phrase in phrases for form in self._counted(phrase, people)]
            self._parties[name, people] = {slot: Value(tuple(found), people) for slot, found in forms.items() if found}
        return self._parties[name, people]

    def any_party(self, people: int) -> dict[str, Value]:
        """The ways to name any party of this size."""
        if ("", people) not in self._parties:
            named = [self.party(name, people) for name, party in PARTIES.items() if people in party.sizes]
            self._parties["", people] = {
                slot: Value(tuple({form for party in named if slot in party for form in party[slot].forms}), people)
                for slot in PARTY_SLOTS
            }
        return self._parties["", people]

    def asks_nothing(self, clause: str) -> bool:
        """Whether a clause, without its punctuation, is a greeting, a purpose or a reason."""
        return any(
            end == len(text)
            for text in {clause, clause[:1].lower() + clause[1:]}
            for people in (1, 2)
            for end, _ in self._asides.read(text, 0, {"people": figures.count(people, self.lang)})
        )

    @cached_property
    def _asides(self) -> Pattern:
        # A remark is left out: in someone else's text it may well be meant as a wish.
        asides = (aside for aside in ASIDES if aside not in REMARKS)
        return OneOf([phrase.pattern for aside in asides for phrase in self.groups.get((aside,), ())])

    def _check_rules(self) -> None:
        for name, file in reversed(self._sources):  # a later file's rule takes the place of an earlier one's
            for rule in file.rules:
                try:
                    if self.rule(rule).slots and rule in _JOINING_RULES:
                        raise ValueError("a rule that joins clauses cannot have a slot")
                except ValueError as error:
                    raise InputError(f"{name}: the rule {rule} is wrong: {error}.") from None

    def _groups_with(self, topic: str) -> list[tuple[str, ...]]:
        return [topics for topics in self.groups if topic in topics]

    def _groups_among(self, available: frozenset[str]) -> list[tuple[tuple[str, ...], list[Phrase]]]:
        """The groups that need no other topic, the asides last. Common phrases lead, and so win ties."""
        groups = sorted(filter(available.issuperset, self.groups), key=lambda topics: topics[0] in ASIDES)
        return [(topics, self._common_first[topics]) for topics in groups]

    @cached_property
    def _common_first(self) -> dict[tuple[str, ...], list[Phrase]]:
        return {topics: sorted(group, key=lambda phrase: phrase.reserved) for topics, group in self.groups.items()}

    def _counted(self, phrase: str, people: int) -> Iterator[str]:
        """A party's phrase, with its numbers once in digits and once in words."""
        sizes = (figures.count(people, self.lang).forms, figures.count(people - 1, self.lang).forms)
        for turn in (0, -1):
            yield phrase.replace("{people}", sizes[0][turn]).replace("{others}", sizes[1][turn])

    def _groups(self) -> dict[tuple[str, ...], list[Phrase]]:
        """The phrases for each topic, and for each set of topics that can be said together."""
        groups: dict[tuple[str, ...], list[Phrase]] = {}
        for name, file in self._sources:
            if unknown := file.parties.keys() - PARTIES.keys():
                raise InputError(f"{name}: there is no party {min(unknown)!r}.{did_you_mean(min(unknown), PARTIES)}")
            for heading, by_register in file.say.items():
                topics = tuple(sorted(heading.split("+")))
                phrases = self._phrases(topics, by_register, name)
                if not phrases and len(topics) == 1 and topics[0] in TOPICS:
                    raise InputError(f"{name}: {heading} needs at least one phrase.")
                groups[topics] = phrases if file.replace else groups.get(topics, []) + phrases
        return groups

    def _phrases(self, topics: tuple[str, ...], by_register: Mapping[Register, list[str]], file: str) -> list[Phrase]:
        phrases = []
        for register, sources in by_register.items():
            reserved = _reserved(sources)
            for source in sources:
                pattern = self._checked(source, topics, file)
                phrases.append(Phrase(source, topics, register, pattern, source in reserved))
        return phrases

    def _checked(self, source: str, topics: Collection[str], file: str) -> Pattern:
        needed = {slot for topic in topics for slot in self._slots_of(topic, file)}
        allowed = {*needed, *TRIP_SLOTS, *(PARTY_SLOTS if "party" in topics else ())}
        try:
            pattern = parse_pattern(source, self.rule)
            if unknown := pattern.slots - allowed:
                raise ValueError(f"it cannot use {{{min(unknown)}}}, only {', '.join(sorted(allowed))}")
            if missing := needed - pattern.states:
                raise ValueError(f"it must always state {{{min(missing)}}}")
            if "party" in topics and pattern.states.isdisjoint(PARTY_SLOTS):
                raise ValueError("it must always state {party}, {company} or {group}")
            if pattern.read("", 0, {}):
                raise ValueError("it can come to no words at all")
        except ValueError as error:
            raise InputError(f"{file}: the phrase {source!r} for {'+'.join(topics)} is wrong: {error}.") from None
        return pattern

    def _slots_of(self, topic: str, file: str) -> Collection[str]:
        if topic in TOPICS:
            return TOPICS[topic].slots
        if topic in self._kinds:
            return self._kinds[topic].params.keys()
        if topic not in ASIDES:
            hint = did_you_mean(topic, [*TOPICS, *ASIDES, *self._kinds])
            raise InputError(f"{file}: there is no topic {topic!r}.{hint}")
        return ()


@cache
def builtin_phrasebook(lang: Lang) -> Phrasebook:
    return Phrasebook(lang)


def _reserved(sources: Sequence[str]) -> list[str]:
    """A third of a list's phrases, chosen by their words alone."""
    distinct = sorted(set(sources), key=lambda source: zlib.crc32(source.encode()))
    return distinct[: len(distinct) // _RESERVED_ONE_IN]

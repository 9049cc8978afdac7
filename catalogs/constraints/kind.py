"""A kind of constraint, and a constraint: a kind with values for its parameters."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from string import Formatter, Template
from typing import Any, Literal

from catalogs.constraints.context import Context
from catalogs.constraints.params import Param, SetOf, Translate, string_literal
from catalogs.constraints.written_terms import (
    STRING_LITERAL,
    lift_written_terms,
    may_stand_for,
    official_label,
    translated_term,
    value_of,
)
from tripforge.cities import BENCHMARK_CITIES, Lang
from tripforge.errors import InputError
from tripforge.sandbox import PlaceKind, Sandbox
from tripforge.trip import Trip

Profile = Literal["familiar", "legacy-full", "full"]
Values = Mapping[str, Any]
LookUp = Callable[[Values, Trip, Sandbox], Values]

TRICKY_TAGS = frozenset(
    ["exact_name", "time_window", "exact_time", "directional_time", "sequence", "relation", "cross_category", "count"]
) | {"day_specific", "meal_types", "multi_type", "transport_modes", "tight_budget", "distance", "duration"}
TRICKY_TAGS |= {"not_constraint", "or_group"}
_PLANS_CITY = "target_city(plan)"
_CITY_OF_LOOK_UP = re.compile(r"(_type\(\w+, ?|poi_\w+\()target_city\(plan\)")
_FAMILIES_WITHOUT_METADATA = ("basic", "room", "transport", "day_time", "sequence", "taste", "described")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Kind:
    """Everything about one constraint key.

    `program` has `$name` where a parameter's literal goes. A phrasing is one sentence, in which `{name}` says a
    value, `{name:or}` joins a set with "or", `{name:one|several}` or `{name:one|two|more}` picks words by its size,
    and `{aside:words}` keeps the words only if that entry of `asides` is true of the values.
    """

    key: str
    family: str
    category: str
    params: Mapping[str, Param]
    program: str
    # Values that are true on the context's plan, or None. Entries that are not parameters become metadata.
    draw: Callable[[Context], Values | None]
    meaning: str  # one line of Chinese
    zh: tuple[str, ...]
    en: tuple[str, ...]  # parallel to `zh`
    # By number, what a Chinese phrasing was in an earlier version. It is still recognised, but no longer written.
    former_zh: Mapping[int, str] = field(default_factory=dict)
    tags: tuple[str, ...] = ()
    hardness: int = 1
    harder_if_several: bool = False  # a set of several values adds one to the hardness
    tags_if_several: tuple[str, ...] = ()
    asides: Mapping[str, Callable[[Values], bool]] = field(default_factory=dict)
    profile: Profile | None = None  # the smallest of upstream's profiles that has the key; with None it is in all
    in_contest: bool = True  # False keeps it out of the contest preset
    # For a wish that describes a place or a service: from the values, those of them that the sandbox settles.
    look_up: LookUp | None = None

    def __post_init__(self) -> None:
        if not self.zh or len(self.zh) != len(self.en):
            raise InputError(f"The kind {self.key} needs as many English phrasings as Chinese ones, and at least one.")
        template = Template(self.program)
        if not template.is_valid() or set(template.get_identifiers()) != set(self.params):
            raise InputError(f"The program of {self.key} must use ${', $'.join(self.params)} and no other $ name.")
        for phrasing in (*self.zh, *self.en):
            said = {name for _, name, _, _ in Formatter().parse(phrasing) if name is not None}
            if said - self.asides.keys() != set(self.params):
                raise InputError(f"The phrasing {phrasing!r} of {self.key} must state just {', '.join(self.params)}.")

    def __repr__(self) -> str:
        return f"Kind({self.key!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Kind) and self.key == other.key and self.program == other.program

    def __hash__(self) -> int:
        return hash(self.key)

    @property
    def phrasings(self) -> int:
        """How many phrasings each language has."""
        return len(self.en)

    def of(self, **values: Any) -> "Constraint":
        """The constraint with these values. A set may be given as a list."""
        chosen = []
        for name, param in self.params.items():
            value = values.pop(name, None)
            value = tuple(value) if isinstance(value, list) else value
            if not param.accepts(value):
                raise InputError(f"{value!r} cannot be the {name} of {self.key}.")
            chosen.append(value)
        return Constraint(self, tuple(chosen), values, self.written_terms)

    def sample(self, context: Context) -> "Constraint | None":
        """One candidate that is true on the context's plan; None if this draw found nothing worth asking for."""
        values = self.draw(context)
        if values is None:
            return None
        constraint = self.of(**values).in_city(context.city.name)
        return constraint.translated(official_label) if self.written_terms and context.city.lang == "en" else constraint

    def match(self, program: str) -> "Constraint | None":
        """The constraint of this kind that has exactly this program."""
        found = self._pattern.fullmatch(program)
        if found is None:
            return None
        try:
            constraint = self.of(**{name: param.parse(found[name]) for name, param in self.params.items()})
            terms = tuple(value_of(found[f"_term{index}"]) for index in range(len(self.written_terms)))
            asked = found.groupdict().get("_city", _PLANS_CITY)
            city = "" if asked == _PLANS_CITY else value_of(asked)
        except (ValueError, SyntaxError):
            return None
        if not all(map(may_stand_for, terms, self.written_terms)):
            return None
        if city or terms != self.written_terms:
            constraint = replace(constraint, terms=terms, city=city)
        return constraint if constraint.program == program else None

    def template(self, lang: Lang) -> str:
        """The first phrasing with `{name}` for each value, for manifests and catalog pages."""
        fields = Formatter().parse(getattr(self, lang)[0])
        return "".join(words + self._shown_field(name, form or "") for words, name, form, _ in fields)

    def _shown_field(self, name: str | None, form: str) -> str:
        if "|" in form:
            return form.split("|")[-1]
        if name in self.asides:
            return form
        return f"{{{name}}}" if name else ""

    @cached_property
    def opening(self) -> str:
        return self._lifted[0].partition("$")[0]

    @cached_property
    def written_terms(self) -> tuple[str, ...]:
        """The Chinese labels and names that the program holds itself. They are translated as parameters are."""
        return tuple(map(value_of, self._lifted[1]))

    def filled(self, literals: Mapping[str, str], terms: tuple[str, ...], city: str) -> str:
        """The program with these literals for its parameters, these `written_terms`, and the city if it is named."""
        values = {**literals, "_city": string_literal(city) if city else _PLANS_CITY}
        for index, (term, original) in enumerate(zip(terms, self._lifted[1], strict=True)):
            values[f"_term{index}"] = original if term == value_of(original) else string_literal(term)
        pieces = list(self._pieces)
        pieces[1::2] = [values[name] for name in pieces[1::2]]
        return "".join(pieces)

    @cached_property
    def _pieces(self) -> tuple[str, ...]:
        """The program's fixed text, with the name of a value between each two pieces."""
        template = Template(self._lifted[0])
        return tuple(template.substitute({name: f"\0{name}\0" for name in template.get_identifiers()}).split("\0"))

    @cached_property
    def _lifted(self) -> tuple[str, tuple[str, ...]]:
        return lift_written_terms(_CITY_OF_LOOK_UP.sub(r"\1${_city}", self.program))

    @cached_property
    def looks_up_in_city(self) -> bool:
        return "${_city}" in self._lifted[0]

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        patterns = {name: param.pattern for name, param in self.params.items()}
        patterns |= {f"_term{index}": STRING_LITERAL for index in range(len(self.written_terms))}
        patterns["_city"] = f"{re.escape(_PLANS_CITY)}|{STRING_LITERAL}"
        pieces = list(self._pieces)
        names = pieces[1::2]
        pieces[0::2] = map(re.escape, pieces[0::2])
        pieces[1::2] = (
            f"(?P={name})" if name in names[:index] else f"(?P<{name}>{patterns[name]})"
            for index, name in enumerate(names)
        )
        return re.compile("".join(pieces))


def _unordered(value: Any) -> Any:
    return frozenset(value) if isinstance(value, tuple) else value


@dataclass(slots=True)
class _Spoken:
    """A value as a field of a phrasing."""

    param: Param
    value: Any
    lang: Lang

    def __format__(self, form: str) -> str:
        if "|" not in form:
            return self.param.say(self.value, self.lang, form)
        choices, size = form.split("|"), self.param.size(self.value)
        return choices[int(size) - 1] if size in (1, 2) else choices[-1]


@dataclass(slots=True)
class _Aside:
    applies: bool

    def __format__(self, words: str) -> str:
        return words if self.applies else ""


@dataclass(frozen=True)
class Constraint:
    """One requirement. Make it with `Kind.of`, `Kind.sample`, `either` or `recognise`."""

    kind: Kind
    values: tuple[Any, ...]  # parallel to `kind.params`
    observed: Values = field(default_factory=dict, compare=False, repr=False)  # such as the seed plan's own cost
    terms: tuple[str, ...] = field(default=(), repr=False)  # the kind's `written_terms`, in this one's language
    city: str = field(default="", repr=False)  # where the program looks places up; if empty, it asks the plan

    @property
    def key(self) -> str:
        return self.kind.key

    @property
    def category(self) -> str:
        return self.kind.category

    @property
    def params(self) -> dict[str, Any]:
        return dict(zip(self.kind.params, self.values, strict=True))

    @property
    def branches(self) -> tuple["Constraint", ...]:
        """The alternatives of an OR; empty for any other constraint."""
        return ()

    @cached_property
    def program(self) -> str:
        return self.kind.filled(
            {name: param.literal(value) for name, param, value in self._slots}, self.terms, self.city
        )

    @property
    def tags(self) -> tuple[str, ...]:
        return self.kind.tags + (self.kind.tags_if_several if self._several else ())

    @property
    def hardness(self) -> int:
        return self.kind.hardness + (self.kind.harder_if_several and self._several)

    @property
    def metadata(self) -> dict[str, Any]:
        if self.kind.family in _FAMILIES_WITHOUT_METADATA:
            return {}
        return {name: param.as_json(value) for name, param, value in self._slots} | dict(self.observed)

    @cached_property
    def places(self) -> tuple[tuple[PlaceKind, str], ...]:
        """The (kind, name) of each place that it names."""
        return tuple(place for _, param, value in self._slots for place in param.places(value))

    @property
    def identity(self) -> str:
        """Equal for constraints that differ only in the order of a set or of an OR's branches."""
        return repr((self.key, [sorted(v) if isinstance(param, SetOf) else v for _, param, v in self._slots]))

    def text(self, lang: Lang, phrasing: int = 0, *, former: bool = False) -> str:
        """One sentence. Any whole number picks a phrasing, and the same one in both languages."""
        fields: dict[str, object] = {name: _Spoken(param, value, lang) for name, param, value in self._slots}
        fields |= {name: _Aside(applies(self.params)) for name, applies in self.kind.asides.items()}
        earlier = self.kind.former_zh.get(phrasing % self.kind.phrasings) if former and lang == "zh" else None
        return (earlier or self._phrasing(lang, phrasing)).format_map(fields)

    def wrong_answers(self, trip: Trip, sandbox: Sandbox) -> Values:
        """What the sandbox says of this description, for each value that says otherwise; empty if all are right."""
        if self.kind.look_up is None:
            return {}
        values = self.params
        answers = self.kind.look_up(values, trip, sandbox)
        return {name: answer for name, answer in answers.items() if _unordered(answer) != _unordered(values[name])}

    def sentences(self, lang: Lang) -> tuple[str, ...]:
        """Its sentence in each phrasing; then, if any phrasing has changed, the same as they once were."""
        if lang not in self._sentences:
            numbers = range(self.kind.phrasings)
            sentences = [self.text(lang, number) for number in numbers]
            if any(part.kind.former_zh for part in (self, *self.branches)):
                sentences += [self.text(lang, number, former=True) for number in numbers]
            self._sentences[lang] = tuple(sentences)
        return self._sentences[lang]

    @property
    def cities(self) -> set[str]:
        """Those that its program names for its look-ups."""
        return {part.city for part in (self, *self.branches) if part.city}

    def in_city(self, city: str) -> "Constraint":
        """With the city named in its look-ups. A plan could defeat a program that asked it, by naming another."""
        if self.branches:
            return replace(self, values=tuple(branch.in_city(city) for branch in self.branches))
        return replace(self, city=city) if self.kind.looks_up_in_city else self

    def translated(self, translate: Translate, city: str = "") -> "Constraint":
        """With each name and label passed through `translate(kind, "name" | "label", value)`.

        `city` is what to call the city, if the program names it.
        """
        values = tuple(param.translated(value, translate) for _, param, value in self._slots)
        terms = tuple(translated_term(term, self.program, translate) for term in self.terms)
        translation = replace(self, values=values, terms=terms)
        if not self.cities:
            return translation
        return translation.in_city(city or BENCHMARK_CITIES.translate(min(self.cities), "en"))

    def _phrasing(self, lang: Lang, number: int) -> str:
        return (self.kind.zh if lang == "zh" else self.kind.en)[number % self.kind.phrasings]

    @cached_property
    def _sentences(self) -> dict[Lang, tuple[str, ...]]:
        return {}

    @cached_property
    def _slots(self) -> list[tuple[str, Param, Any]]:
        return list(zip(self.kind.params, self.kind.params.values(), self.values, strict=True))

    @property
    def _several(self) -> bool:
        return any(isinstance(param, SetOf) and len(value) > 1 for _, param, value in self._slots)

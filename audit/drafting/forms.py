"""What a form for wishes can offer, and the way between its values and a program. Everything here is plain JSON."""

import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any, Literal

import msgspec

from audit.drafting.vocabulary import Vocabulary, vocabulary_of
from catalogs.catalog import Catalog
from catalogs.constraints import Constraint, Kind, either
from catalogs.constraints.params import AnyPlace, Choice, Clock, Label, Name, Number, Param, PlaceRef, SetOf
from tripforge.cities import LANGS, Lang
from tripforge.errors import InputError, did_you_mean
from tripforge.sandbox import City, Sandbox
from tripforge.sandbox.layout import PLACE_TABLES
from tripforge.trip import Trip

_ANY_PLACE = "place_names"
_LARGEST = 10**9


class FormField(msgspec.Struct, frozen=True):
    name: str
    # `choice`: one of `choices`. `listed`: one of the form's `lists[of]`. `wish`: another kind's key and values.
    type: Literal["integer", "number", "clock", "choice", "listed", "wish", "text"]
    several: bool = False  # the value is a list
    least: int = 0
    choices: dict[str, dict[Lang, str]] = {}
    of: str = ""


class FormKind(msgspec.Struct, frozen=True):
    key: str
    category: str
    sentence: dict[Lang, str]  # with `{name}` for each field
    fields: list[FormField]


class Form(msgspec.Struct, frozen=True):
    kinds: list[FormKind]
    lists: dict[str, list[str]]  # the city's names and labels


class FormValues(msgspec.Struct, frozen=True):
    key: str
    values: dict[str, Any] = {}


def _lists(city: City) -> dict[str, list[str]]:
    lists = {}
    for kind in PLACE_TABLES:
        places = city.places(kind)
        lists[f"{kind}_names"] = list(places)
        lists[f"{kind}_labels"] = sorted({place.label for place in places.values()} - {""})
    return lists | {_ANY_PLACE: list(dict.fromkeys(name for kind in PLACE_TABLES for name in city.places(kind)))}


def _field(name: str, param: Param, kind: Kind) -> FormField:
    match param:
        case SetOf(item=item):
            return msgspec.structs.replace(_field(name, item, kind), several=True)
        case Number(least=least, whole=whole):
            return FormField(name, "integer" if whole else "number", least=least)
        case Clock():
            return FormField(name, "clock")
        case Choice(words=words):
            return FormField(name, "choice", choices={key: {"zh": zh, "en": en} for key, (zh, en) in words.items()})
        case Name(kind=table):
            return FormField(name, "listed", of=f"{table}_names")
        case Label(kind=table):
            return FormField(name, "listed", of=f"{table}_labels")
        case AnyPlace():
            return FormField(name, "listed", of=_ANY_PLACE)
    return FormField(name, "wish" if kind.family == "logic" else "text")


class WishForm:
    """The form for one trip. `sandbox` is in the trip's language."""

    def __init__(self, trip: Trip, sandbox: Sandbox, catalog: Catalog | None = None) -> None:
        self._trip, self._sandbox, self._city = trip, sandbox, sandbox.city(trip.target_city)
        self._vocabulary: Vocabulary = vocabulary_of(catalog)
        self._lists = _lists(self._city)
        self._kinds = {key: kind for key, kind in self._vocabulary.kinds.items() if kind.family != "basic"}

    def offer(self) -> Form:
        kinds = [
            FormKind(kind.key, kind.category, {lang: kind.template(lang) for lang in LANGS}, list(self._fields(kind)))
            for kind in self._kinds.values()
        ]
        return Form(kinds, self._lists)

    def constraint(self, key: str, values: Mapping[str, Any]) -> Constraint:
        """Raises InputError, in words for the reviewer, if a value does not fit. Numbers may be given as text."""
        if key not in self._kinds:
            raise InputError(f"There is no kind of wish {key!r}.{did_you_mean(key, self._kinds)}")
        kind = self._kinds[key]
        chosen = {field.name: self._value(field, values.get(field.name)) for field in self._fields(kind)}
        if kind.family == "logic":
            return either(*chosen.values())
        if chosen.get("day", 1) > self._trip.days:
            raise InputError(f"The trip has no day {chosen['day']}: it lasts {self._trip.days}.")
        answers = kind.look_up(chosen, self._trip, self._sandbox) if kind.look_up else {}
        if not all(answers.values()):
            raise InputError("The sandbox has nothing that fits this description on this trip.")
        return kind.of(**chosen, **answers).in_city(self._city.name)

    def values_of(self, program: str) -> FormValues | None:
        """What fills the form for a program; None for a basic one, or one that no kind wrote."""
        constraint = self._vocabulary.recognise(program)
        return self._form_values(constraint) if constraint and constraint.key in self._kinds else None

    def _form_values(self, constraint: Constraint) -> FormValues:
        def plain(value: Any) -> Any:
            if isinstance(value, Constraint):
                return msgspec.to_builtins(self._form_values(value))
            if isinstance(value, PlaceRef):
                return value.name
            return list(value) if isinstance(value, tuple) else value

        values = constraint.params
        return FormValues(constraint.key, {f.name: plain(values[f.name]) for f in self._fields(constraint.kind)})

    def _fields(self, kind: Kind) -> Iterator[FormField]:
        """Without those that the sandbox answers, such as the name of the cheapest hotel."""
        fields = [_field(name, param, kind) for name, param in kind.params.items()]
        answered: Mapping[str, Any] = {}
        if kind.look_up:
            listed = [(field, self._lists[field.of][:1]) for field in fields if field.of]
            samples = {field.name: first if field.several else "".join(first) for field, first in listed}
            answered = kind.look_up(samples, self._trip, self._sandbox)
        return (field for field in fields if field.name not in answered)

    def _value(self, field: FormField, given: Any) -> Any:
        if given is None or given in ("", []):
            raise InputError(f"Fill in the wish's {field.name}.")
        if field.several:
            items = given if isinstance(given, list | tuple) else [given]
            return tuple(dict.fromkeys(self._item(field, item) for item in items))
        return self._item(field, given)

    def _item(self, field: FormField, given: Any) -> Any:
        if field.type == "wish":
            try:
                inner = msgspec.convert(given, FormValues)
            except msgspec.ValidationError as error:
                raise InputError(f"The {field.name} wish needs a key and values: {error}.") from error
            return self.constraint(inner.key, inner.values)
        text = str(given).strip()
        if field.type in ("integer", "number"):
            return _number(text, field)
        if field.type == "clock":
            return unicodedata.normalize("NFKC", text).zfill(len("00:00"))
        if field.type == "listed" and text not in (listed := self._lists[field.of]):
            raise InputError(f"{self._city.name} has no {text!r} for the {field.name}.{did_you_mean(text, listed)}")
        if field.of == _ANY_PLACE:
            return PlaceRef(next(kind for kind in PLACE_TABLES if text in self._city.places(kind)), text)
        return text


def _number(text: str, field: FormField) -> float:
    try:
        number = round(float(unicodedata.normalize("NFKC", text)), 2)
    except ValueError:
        number = -1.0
    is_whole = number.is_integer()
    if not field.least <= number < _LARGEST or (field.type == "integer" and not is_whole):
        sort = "a whole number" if field.type == "integer" else "a number"
        raise InputError(f"The {field.name} is {text[:40]!r}. Write {sort} from {field.least}, in digits alone.")
    return int(number) if is_whole else number


def plain_words(program: str, lang: Lang, catalog: Catalog | None = None) -> str:
    """What a program asks, in either language; empty if no kinds say just that. Names keep their own language."""
    constraints = vocabulary_of(catalog).constraints_of(program)
    return ("" if lang == "zh" else " ").join(constraint.text(lang) for constraint in constraints)

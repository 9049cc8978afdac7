"""The ways in which a traveller can say a constraint: under which topic, and with what in its slots."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from catalogs.constraints import Constraint
from catalogs.conventions import EASY_PACE_VISITS, Convention, Sense
from catalogs.phrasebook import figures
from catalogs.phrasebook.book import Phrasebook
from catalogs.phrasebook.grammar import Value
from catalogs.short_names import short_names
from tripforge.sandbox import PlaceKind
from tripforge.trip import Trip

OWN_SENTENCE = "own_sentence"  # the topic of a constraint that is said in its kind's own words
_SPICE = "spicy_food"
_BEDS = {1: "double_room", 2: "twin_room"}
_BANNED_MODES = {("taxi",): "no_taxi", ("metro",): "no_metro", ("walk",): "no_walking", ("metro", "walk"): "taxi_only"}
_NAME_WITH_ARTICLE = re.compile(
    r"^(?![Tt]he )(?:.* of .*|.*\b(?:Museum|Palace|Tower|Zoo|Center|Bund|Pearl|Area|Mausoleum|Cableway|Resort|Hall))$"
)
_ROUND_SHARE = 100  # a budget is given for each person only if that is a multiple of this


class Saying(NamedTuple):
    topic: str
    slots: Mapping[str, Value] = {}
    items: tuple[Value, ...] = ()  # for a topic whose wishes are said as one list
    weight: float = 1  # how often people choose it over the constraint's other sayings


Values = Mapping[str, Any]


@dataclass(frozen=True)
class Speaker:
    """Says the constraints of one trip."""

    book: Phrasebook
    conventions: Mapping[str, Convention]
    trip: Trip

    def sayings(self, constraint: Constraint) -> list[Saying]:
        """At least one: what no topic covers is said by its kind's own sentence."""
        lang, key = self.book.lang, constraint.key
        found = list(_SAYINGS[key](self, constraint.params)) if key in _SAYINGS else []
        if (key,) in self.book.groups:
            params = constraint.kind.params
            slots = {
                name: Value((params[name].say(value, lang, ""),), params[name].size(value))
                for name, value in constraint.params.items()
            }
            found.append(Saying(key, slots))
        return found or [Saying(OWN_SENTENCE, {"sentence": Value(tuple(map(_unstopped, constraint.sentences(lang))))})]

    def money(self, amount: float) -> Value:
        return figures.money(amount, self.book.lang)

    def count(self, number: float) -> Value:
        return figures.count(number, self.book.lang)

    def clock(self, time: str) -> Value:
        return figures.clock(time, self.book.lang)

    def sight(self, name: str) -> Value:
        """Mostly by its short name, if it has one."""
        short = short_names(self.book.lang).get(name, ())
        takes_article = self.book.lang == "en" and _NAME_WITH_ARTICLE.search(name)
        return Value((*short * 5, f"the {name}" if takes_article else name))

    def meanings(self, kind: PlaceKind, sense: Sense, labels: tuple[str, ...]) -> Iterator[tuple[str, Value]]:
        """The first convention that stands for just these labels here, with its words."""
        lang = self.book.lang
        for name, convention in self.conventions.items():
            if convention.kind == kind and set(convention.labels(sense, self.trip.target_city, lang)) == set(labels):
                yield name, Value(convention.words(lang))
                return


def _unstopped(sentence: str) -> str:
    return sentence.rstrip("。.！!")


Say = Callable[[Speaker, Values], Iterator[Saying]]


def _plainly(topic: str, **sources: tuple[Callable[[Speaker, Any], Value], str]) -> Say:
    """Each slot is given as how to write it, and from which parameter."""

    def say(speaker: Speaker, values: Values) -> Iterator[Saying]:
        yield Saying(topic, {slot: write(speaker, values[param]) for slot, (write, param) in sources.items()})

    return say


def _by_value(param: str, topics: Mapping[Any, str]) -> Say:
    def say(_: Speaker, values: Values) -> Iterator[Saying]:
        value = values[param]
        if topic := topics.get(tuple(sorted(value)) if isinstance(value, tuple) else value):
            yield Saying(topic)

    return say


def _budget(speaker: Speaker, values: Values) -> Iterator[Saying]:
    limit, people = values["limit"], speaker.trip.people
    yield Saying("budget", {"budget": speaker.money(limit)})
    if people > 1 and limit % (people * _ROUND_SHARE) == 0:
        yield Saying("budget_each", {"each": speaker.money(limit // people)}, weight=0.15)


def _daily_visits(speaker: Speaker, values: Values) -> Iterator[Saying]:
    yield Saying("daily_visits", {"count": speaker.count(values["limit"])})
    if values["limit"] == EASY_PACE_VISITS:
        yield Saying("easy_pace", weight=4)


def _named_sights(speaker: Speaker, values: Values) -> Iterator[Saying]:
    yield Saying("see", items=tuple(map(speaker.sight, values["names"])))


def _famous_sight(speaker: Speaker, _: Values) -> Iterator[Saying]:
    yield Saying("see", items=(speaker.book.words["famous_sights"],))


def _skipped(speaker: Speaker, values: Values) -> Iterator[Saying]:
    """One only: "not A and B" can be read in two ways."""
    if len(names := values["forbidden_names"]) == 1:
        yield Saying("skip", {"sight": speaker.sight(names[0])})


def _on_day(speaker: Speaker, values: Values) -> Iterator[Saying]:
    day = figures.day_of_trip(values["day"], speaker.book.lang)
    yield Saying("visit_on_day", {"sight": speaker.sight(values["name"]), "day": day})


def _visit_length(speaker: Speaker, values: Values) -> Iterator[Saying]:
    hours, minutes = divmod(values["minutes"], 60)
    if not minutes:
        yield Saying("visit_length", {"sight": speaker.sight(values["name"]), "hours": speaker.count(hours)})


def _listed(topic: str, kind: PlaceKind) -> Say:
    def say(speaker: Speaker, values: Values) -> Iterator[Saying]:
        for _, words in speaker.meanings(kind, "wanted", values["types"]):
            yield Saying(topic, items=(words,))

    return say


def _refused_food(speaker: Speaker, values: Values) -> Iterator[Saying]:
    for name, words in speaker.meanings("restaurant", "refused", values["forbidden_types"]):
        yield Saying("no_spice") if name == _SPICE else Saying("avoid_food", {"food": words})


def _hotel_feature(topic: str, param: str) -> Say:
    def say(speaker: Speaker, values: Values) -> Iterator[Saying]:
        for _, words in speaker.meanings("accommodation", "wanted", values[param]):
            yield Saying(topic, {"feature": words})

    return say


def _nearest_food(speaker: Speaker, values: Values) -> Iterator[Saying]:
    for _, words in speaker.meanings("restaurant", "wanted", values["cuisines"]):
        yield Saying("nearest_food", {"landmark": speaker.sight(values["landmark"]), "food": words})


_LIMIT = Speaker.money, "limit"
_LANDMARK = Speaker.sight, "landmark"

_SAYINGS: Mapping[str, Say] = {
    "total_budget": _budget,
    "accommodation_budget": _plainly("hotel_budget", total=_LIMIT),
    "restaurant_budget": _plainly("food_budget", total=_LIMIT),
    "wish_room_price": _plainly("room_price", price=_LIMIT),
    "wish_meal_price": _plainly("meal_price", price=_LIMIT),
    "wish_ticket_price": _plainly("ticket_price", price=_LIMIT),
    "wish_free_sights": _plainly("free_sights"),
    "free_attraction_count_minimum": _plainly("free_count", count=(Speaker.count, "minimum")),
    "room_type": _by_value("beds", _BEDS),
    "distinct_accommodation_count": _by_value("count", {1: "one_hotel"}),
    "wish_hotel_type": _hotel_feature("hotel_has", "types"),
    "wish_cheapest_hotel": _hotel_feature("cheapest_hotel", "features"),
    "wish_hotel_near": _plainly("hotel_near", landmark=_LANDMARK, km=(Speaker.count, "limit")),
    "wish_nearest_hotel": _plainly("nearest_hotel", landmark=_LANDMARK),
    "wish_rail_both_ways": _plainly("rail_both"),
    "wish_rail_outbound": _plainly("rail_out"),
    "wish_rail_return": _plainly("rail_back"),
    "wish_fly_both_ways": _plainly("fly_both"),
    "forbidden_depart_transport": _by_value("forbidden_depart", {"train": "fly_out"}),
    "forbidden_return_transport": _by_value("forbidden_return", {"train": "fly_back"}),
    "wish_first_train": _plainly("first_train"),
    "wish_last_train": _plainly("last_train"),
    "wish_cheapest_flight_out": _plainly("cheapest_flight_out"),
    "wish_cheapest_flight_back": _plainly("cheapest_flight_back"),
    "outbound_departure_deadline": _plainly("leave_by", time=(Speaker.clock, "deadline")),
    "wish_leave_late": _plainly("leave_after", time=(Speaker.clock, "earliest")),
    "return_departure_earliest": _plainly("return_after", time=(Speaker.clock, "earliest")),
    "forbidden_inner_transport_modes": _by_value("forbidden_modes", _BANNED_MODES),
    "wish_daily_walk": _plainly("daily_walk", km=(Speaker.count, "limit")),
    "required_attraction_names": _named_sights,
    "wish_famous_sight": _famous_sight,
    "wish_sight_type": _listed("see", "attraction"),
    "forbidden_attraction_names": _skipped,
    "attraction_on_day": _on_day,
    "wish_visit_length": _visit_length,
    "wish_visit_count": _plainly("visit_count", count=(Speaker.count, "minimum")),
    "wish_daily_visits": _daily_visits,
    "wish_late_start": _plainly("late_start", time=(Speaker.clock, "earliest")),
    "wish_early_night": _plainly("early_night", time=(Speaker.clock, "latest")),
    "wish_regular_meals": _plainly("regular_meals"),
    "wish_food_type": _listed("eat", "restaurant"),
    "forbidden_restaurant_types": _refused_food,
    "wish_nearest_restaurant": _nearest_food,
}

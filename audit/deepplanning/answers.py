"""Working each hard constraint's answer out again from the task's tables."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

from audit.findings import Code, FieldRef, Finding
from tripforge.cities import han_pattern
from tripforge.deepplanning.database import MODES, PRICE_COLUMNS, Cells, Database, name_column, number, point, point_of
from tripforge.deepplanning.scoring import ANSWER_FIELDS, BUDGET, DIRECTIONS, family_of
from tripforge.deepplanning.tasks import Task, some
from tripforge.errors import did_you_mean

from .records import ANSWER_MISSING, constraint_field, timed_end
from .vocabulary import LABELS

ANSWER_WRONG = Code("answer_wrong", "error", "The tables give another answer than the stored one.", "source")
ANSWER_TIED = Code("answer_tied", "error", "Several answers are equally right and one is accepted.", "source")
ANSWER_UNCHECKED = Code("answer_unchecked", "note", "A parameter needed to recompute an answer is absent.", "source")
ANSWER_STALE = Code("answer_stale", "warning", "A price or rating stored with an answer is not the table's.", "source")
ANSWER_UNLOCATED = Code(
    "answer_unlocated", "error", "A required place has no location row, so no ride to it can be looked up.", "source"
)
BUDGET_TOO_LOW = Code("budget_too_low", "error", "The required bookings alone cost more than the budget.", "source")

Params = Mapping[str, Any]

# The parameters that narrow a choice, with the column that each must be found in.
_FILTERS = {
    "hotel_star": "hotel_star",
    "brand": "brand",
    "required_service": "services",
    "attraction_name": "nearby_attraction_name",
    "required_tag": "tags",
    "cuisine_type": "cuisine",
    "attraction_type": "attraction_type",
    "seat_class": "seat_class",
    "train_type": "train_type",
    "airline": "airline",
    "manufacturer": "manufacturer",
}
# The parameters that a word in a key calls for.
_NEEDS = {
    "star": ("hotel_star",),
    "brand": ("brand",),
    "service": ("required_service",),
    "restaurant_highest": ("attraction_name",),
    "nearby": ("attraction_name",),
    "closest": ("attraction_name",),
    "tag": ("required_tag",),
    "cuisine": ("cuisine_type",),
    "attraction_type": ("attraction_type",),
    "of_type": ("attraction_type",),
    "class": ("seat_class",),
    "train_type": ("train_type",),
    "airline": ("airline",),
    "manufacturer": ("manufacturer",),
    "time_range": ("start_hour", "end_hour"),
    "price_range": ("min_price", "max_price"),
    "decoration": ("year_threshold",),
}
_STORED_FACTS = {
    "hotel_price": "price",
    "hotel_score": "score",
    "price_per_person": "price_per_person",
    "restaurant_rating": "rating",
}


class Option(NamedTuple):
    """A place, or a route with all of its legs."""

    names: tuple[str, ...]
    rows: Sequence[Cells]

    def value(self, column: str, absent: float = math.inf) -> float:
        return absent if (value := number(self.rows[0][column])) is None else value


class _Question(NamedTuple):
    key: str
    family: str
    field: FieldRef  # of the stored answer
    stored: list[str]
    options: list[Option]
    day: date | None = None

    def has(self, words: str) -> bool:
        return f"_{words}_" in f"_{self.key}_"


def _holds(cell: str, wanted: object) -> bool:
    if (value := number(wanted)) is not None:
        return number(cell) == value
    parts = (cell, *cell.replace("｜", ";").replace("|", ";").split(";"))
    return str(wanted).casefold() in (part.strip().casefold() for part in parts)


def _wanted(name: str, question: _Question, params: Params, task: Task) -> object:
    """A parameter in the task's language. Failing that, a label is read off the stored answer's own row."""
    value = params.get(f"{name}_cn", params.get(name)) if task.lang == "zh" else params.get(name)
    if task.lang == "zh" or name not in _FILTERS or name == "attraction_name":
        return value
    if value is not None and not han_pattern().search(str(value)):
        return value
    label, column = LABELS.get(str(params.get(f"{name}_cn", value))), _FILTERS[name]
    if label and any(_holds(row[column], label.english) for option in question.options for row in option.rows):
        return label.english
    own = [row[column] for option in question.options if question.stored[0] in option.names for row in option.rows]
    return own[0].rpartition(";")[2] if own and (value or name != "cuisine_type") else None


def _hour(stamp: str, day: date | None) -> float:
    """Hours since the start of the day of travel."""
    try:
        days = (date.fromisoformat(stamp[:10]) - day).days if day else 0
        return 24 * days + int(stamp[11:13]) + int(stamp[14:16]) / 60
    except ValueError:
        return math.inf


def _time(option: Option, end: str, day: date | None) -> float:
    return _hour(option.rows[0]["dep_datetime"] if end == "departure" else option.rows[-1]["arr_datetime"], day)


def _distance(option: Option, tables: Database) -> float:
    row = option.rows[0]
    centre = point(row["query_latitude"], row["query_longitude"])
    if ride := tables.ride(centre, point_of(row)):
        return ride.meters
    north, east = (option.value(axis) - option.value(f"query_{axis}", 0) for axis in ("latitude", "longitude"))
    return round(111_195 * math.hypot(north, east * math.cos(math.radians(option.value("latitude", 0)))), -1)


def _qualifies(option: Option, question: _Question, wanted: Params, task: Task) -> bool:
    def between(value: float, low: str, high: str = "") -> bool:
        return (number(wanted[low]) or 0) <= value <= (number(wanted.get(high)) or math.inf)

    def seats(row: Cells) -> float:
        return math.inf if (count := number(row["seat_status"])) is None else count

    end = "arrival" if question.has("arrival") else "departure"
    tests: dict[str, Callable[[], bool]] = {
        "direct": lambda: len(option.rows) == 1,
        "seat_status": lambda: min(map(seats, option.rows)) >= task.meta.people_number,
        "time_range": lambda: between(_time(option, end, question.day), "start_hour", "end_hour"),
        "price_range": lambda: between(option.value("price"), "min_price", "max_price"),
        "decoration": lambda: between(option.value("decoration_time", 0), "year_threshold"),
        "free": lambda: option.value("ticket_price") == 0,
        "named": lambda: option.names[0] in question.stored,
    }
    filters = [(_FILTERS[name], value) for name, value in wanted.items() if name in _FILTERS]
    return all(test() for words, test in tests.items() if question.has(words)) and all(
        _holds(row[column], value) for column, value in filters for row in option.rows
    )


def _rank(option: Option, question: _Question, params: Params, tables: Database) -> float:
    """Lower is better; options that merely have to qualify all rank 0."""
    end = timed_end(question.key, params)
    measures: dict[str, Callable[[], float]] = {
        "cheapest": lambda: option.value(PRICE_COLUMNS.get(question.family, "price")),
        "rated": lambda: -option.value("score" if question.family == "hotel" else "rating", 0),
        "shortest": lambda: option.value("duration"),
        "earliest": lambda: _time(option, end, question.day),
        "latest": lambda: -_time(option, end, question.day),
        "closest": lambda: _distance(option, tables),
    }
    return next((measure() for word, measure in measures.items() if question.has(word)), 0)


class _Truth(NamedTuple):
    """What the tables give as a question's answer."""

    size: int  # how many names it has
    right: list[str]  # may be among the answer, ties included
    certain: list[str]  # must be among it

    def accepts(self, answer: set[str]) -> bool:
        return len(answer) == self.size and set(self.certain) <= answer <= set(self.right)


def _ranks(question: _Question, wanted: Params, params: Params, task: Task, tables: Database) -> dict[str, float]:
    """The best rank of each name that qualifies. A route goes by the leg that is stored, if it has that one."""
    ranks: dict[str, float] = {}
    for option in question.options:
        if _qualifies(option, question, wanted, task):
            name = next((name for name in option.names if name in question.stored), "+".join(option.names))
            ranks[name] = min(ranks.get(name, math.inf), _rank(option, question, params, tables))
    return ranks


def _truth(question: _Question, ranks: Mapping[str, float]) -> _Truth:
    best = sorted(ranks, key=ranks.__getitem__)
    if not (question.has("all") or question.has("named")):
        best = best[: 3 if question.has("top_rated") else 1]
    right = [name for name in ranks if ranks[name] <= ranks[best[-1]]]
    last_place_is_tied = len(right) > len(best)
    certain = [name for name in best if ranks[name] < ranks[best[-1]]] if last_place_is_tied else best
    return _Truth(len(best), right, certain)


def _recompute(question: _Question, params: Params, task: Task, tables: Database) -> Iterator[Finding]:
    field, stored = question.field, set(question.stored)
    needed = [name for words, names in _NEEDS.items() if question.has(words) for name in names]
    wanted = {name: _wanted(name, question, params, task) for name in needed}
    if absent := [name for name, value in wanted.items() if value is None]:
        hint = " The Chinese task has it: give --source." if task.lang == "en" else ""
        yield ANSWER_UNCHECKED.at(task.id, field, f"There is no {' or '.join(absent)} to recompute this from.{hint}")
        return
    truth = _truth(question, _ranks(question, wanted, params, task, tables))
    right = truth.right
    if not truth.accepts(stored):
        given = f"the tables give {some(right)}" if right else "nothing in the tables meets the requirement"
        fix = right[0] if len(right) == 1 and question.family != "attraction" else None
        yield ANSWER_WRONG.at(task.id, field, f"The answer is {some(question.stored)}, but {given}.", suggestion=fix)
    elif others := [name for name in right if name not in stored]:
        message = f"Only {some(question.stored)} is accepted, but {some(others)} is as right."
        yield ANSWER_TIED.at(task.id, field, message)


def _questions(key: str, family: str, params: Params, task: Task, tables: Database) -> Iterator[_Question]:
    if family not in MODES:
        stored = params.get(ANSWER_FIELDS[family]) or []
        options = [Option((row[name_column(family)],), [row]) for row in tables.cells(family)]
        names = list(map(str, stored if isinstance(stored, list) else [stored]))
        yield _Question(key, family, constraint_field(key, ANSWER_FIELDS[family]), names, options)
        return
    for way, (origin, destination, day) in zip(DIRECTIONS, task.meta.journeys, strict=True):
        if service := params.get(name := f"{way}_{family}_no"):
            routes = tables.routes(family, origin, destination, str(day))
            options = [Option(tuple(leg[f"{family}_no"] for leg in legs), legs) for legs in routes]
            yield _Question(key, family, constraint_field(key, name), [str(service)], options, day)


def _absent(question: _Question, name: str, tables: Database) -> str:
    if question.day is None:
        return f"No {question.family} is named {name!r}.{did_you_mean(name, tables.by_name(question.family))}"
    runs = ["{origin_city} to {destination_city} on {dep_date}".format_map(leg) for leg in tables.legs(name)]
    elsewhere = f" It runs {some(runs)}." if runs else ""
    return f"The timetable has no {name} for this journey on {question.day}.{elsewhere}"


def _check(question: _Question, params: Params, task: Task, tables: Database) -> Iterator[Finding]:
    listed = {name for option in question.options for name in option.names}
    if absent := [name for name in question.stored if name not in listed]:
        yield from (ANSWER_MISSING.at(task.id, question.field, _absent(question, name, tables)) for name in absent)
        return
    yield from _recompute(question, params, task, tables)
    if question.family not in MODES:
        yield from _check_places(question, params, task, tables)


def _check_places(question: _Question, params: Params, task: Task, tables: Database) -> Iterator[Finding]:
    for name in question.stored:
        if not tables.find("location", name):
            yield ANSWER_UNLOCATED.at(task.id, question.field, f"{name} has no row in the locations table.")
        for fact, column in _STORED_FACTS.items():
            cells = [row[column] for row in tables.by_name(question.family)[name] if column in row]
            if fact in params and cells and not any(_holds(cell, params[fact]) for cell in cells):
                message = f"{fact} is {params[fact]}, but the table has {cells[-1]} for {name}."
                yield ANSWER_STALE.at(task.id, constraint_field(question.key, fact), message, suggestion=cells[-1])


def _least_cost(questions: Sequence[_Question], task: Task) -> float:
    """What the stored answers alone cost the party, with the hotel for one night, which is all that is scored."""
    costs = {}
    for question in questions:
        column = PRICE_COLUMNS.get(question.family, "price")
        times = task.meta.room_number if question.family == "hotel" else task.meta.people_number
        for name in question.stored:
            prices = [option.value(column, 0) for option in question.options if name in option.names]
            costs[name, question.day] = times * min(prices, default=0)
    return sum(costs.values())


def check_answers(task: Task, tables: Database, parameters: Mapping[str, Params]) -> Iterator[Finding]:
    """`parameters` are the task's constraints, filled in from the Chinese task where there is one."""
    asked = []
    for key, params in parameters.items():
        if (family := family_of(key)) and key != BUDGET:
            for question in _questions(key, family, params, task, tables):
                if question.stored:
                    asked.append(question)
                    yield from _check(question, params, task, tables)
    cap, least = number(parameters.get(BUDGET, {}).get("max_budget")), _least_cost(asked, task)
    if cap is not None and least > cap:
        message = f"The budget is {cap:g}, but the required bookings alone cost {least:g}."
        yield BUDGET_TOO_LOW.at(task.id, constraint_field(BUDGET, "max_budget"), message)

"""A query's whole text: a numbered list or a traveller's paragraph."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, get_args

from catalogs.constraints.kind import Constraint
from tripforge.cities import BENCHMARK_CITIES, Lang
from tripforge.trip import Trip

Style = Literal["list", "prose"]
STYLES: tuple[Style, ...] = get_args(Style)


class Wording(NamedTuple):
    style: Style
    phrasings: tuple[int, ...]  # parallel to the constraints


class _Frame(NamedTuple):
    """What a paragraph says around its requirements."""

    opening: str
    turn: str  # from the basic requirements to the others
    closing: str


_HEADING = {
    "zh": "请为{people}人规划一次从{start}到{target}的{days}天旅行。\n要求如下：",
    "en": "Please plan a trip from {start} to {target} for {people} {persons}, lasting {days} "
    "{day_word}.\nRequirements:",
}
# An opening states the days and the party only if no requirement does.
_SIZE = {"zh": "，{people}人，共{days}天", "en": " for {people} {persons}, lasting {days} {day_word}"}
_FRAMES = {
    "zh": (
        _Frame("{we}打算从{start}去{target}旅行{size}。", "另外，", "请帮{us}规划一下行程。"),
        _Frame("{we}想从{start}出发去{target}玩{size}。", "此外，", "麻烦帮{us}安排一下，谢谢！"),
        _Frame("你好，{we}准备从{start}到{target}旅游{size}。", "还有，", "能帮{us}做一份行程吗？"),
    ),
    "en": (
        _Frame(
            "{we_are} planning a trip from {start} to {target}{size}.",
            "The following also matters to {us}.",
            "Please plan it for {us}.",
        ),
        _Frame("{we_are} taking a trip from {start} to {target}{size}.", "Now for the details.", "Thank you!"),
        _Frame(
            "Hello! {we_are} going from {start} to {target}{size}.",
            "Here is what else matters.",
            "Could you plan it for {us}?",
        ),
    ),
}


def _trip_words(trip: Trip, lang: Lang) -> dict[str, object]:
    alone = trip.people == 1
    start, target = (BENCHMARK_CITIES.translate(name, lang) for name in (trip.start_city, trip.target_city))
    words: dict[str, object] = {"start": start, "target": target, "days": trip.days, "people": trip.people}
    if lang == "zh":
        return words | dict.fromkeys(("we", "us"), "我" if alone else "我们")
    return words | {
        "we_are": "I am" if alone else "We are",
        "us": "me" if alone else "us",
        "persons": "person" if alone else "people",
        "day_word": "day" if trip.days == 1 else "days",
    }


def _paragraph(trip: Trip, constraints: Sequence[Constraint], entries: list[str], lang: Lang, frame: _Frame) -> str:
    words = _trip_words(trip, lang)
    stated = {"trip_days", "people_number"} <= {constraint.key for constraint in constraints}
    words["size"] = "" if stated else _SIZE[lang].format_map(words)
    basics = next((index for index, item in enumerate(constraints) if item.kind.family != "basic"), 0)
    turn = [frame.turn.format_map(words)] if basics else []
    parts = [
        frame.opening.format_map(words),
        *entries[:basics],
        *turn,
        *entries[basics:],
        frame.closing.format_map(words),
    ]
    return ("" if lang == "zh" else " ").join(parts)


def compose_text(
    trip: Trip, constraints: Sequence[Constraint], phrasings: Sequence[int], lang: Lang, style: Style = "list"
) -> tuple[list[str], str]:
    """`hard_logic_nl` and `nature_language`. A city beyond the benchmark's ten must be named in `lang`."""
    entries = [constraint.text(lang, phrasing) for constraint, phrasing in zip(constraints, phrasings, strict=True)]
    if style == "list":
        lines = (f"{number}. {entry}" for number, entry in enumerate(entries, 1))
        return entries, "\n".join([_HEADING[lang].format_map(_trip_words(trip, lang)), *lines])
    choice = sum(phrasing % item.kind.phrasings for item, phrasing in zip(constraints, phrasings, strict=True))
    return entries, _paragraph(trip, constraints, entries, lang, _FRAMES[lang][choice % len(_FRAMES[lang])])


class FramePiece(NamedTuple):
    """A sentence, or the start of one, that `compose_text` writes around the requirements."""

    words: str
    states_cities: bool = False
    states_size: bool = False  # the days and the party


def frame_pieces(trip: Trip, lang: Lang) -> Iterator[FramePiece]:
    words = _trip_words(trip, lang)
    heading, lead_in = _HEADING[lang].format_map(words).split("\n")
    yield FramePiece(heading, states_cities=True, states_size=True)
    yield FramePiece(lead_in)
    for frame in _FRAMES[lang]:
        for size in (_SIZE[lang].format_map(words), ""):
            yield FramePiece(frame.opening.format_map(words | {"size": size}), True, states_size=bool(size))
        yield FramePiece(frame.turn.format_map(words))
        yield FramePiece(frame.closing.format_map(words))

"""One program that stands for all that differ from it only in their names, times and amounts."""

import re
from collections.abc import Callable, Iterable
from typing import TypeVar

from audit.probing.setting import CLOCK, Setting, is_free
from tripforge.clock import DAY, to_clock
from tripforge.dsl import Lifted

Value = TypeVar("Value", str, float)

ANY_TRIP = Setting("上海", "北京")

_PLACEHOLDER = re.compile(r"'\?'|0(?<![\w.]0)(?![\w.])")  # each branch begins with a character that can be skipped to
_SMALL_NUMBER = 24  # up to here a number may be a count, a day or an hour
_SHORT_CODE = re.compile(r"[A-Z0-9]{1,2}")  # such as a train's type
_ENDS_OF_THE_DAY = ("00:00", "00:01", "23:59", "24:00")


def representative(program: Lifted, setting: Setting) -> tuple[str, Setting] | None:
    """A program of the same shape whose literals are equal, and in order, just where these are; None if none is."""
    words = _stand_in_words([value for value in program.literals if isinstance(value, str)], setting)
    amounts = _stand_in_amounts({value for value in program.literals if not isinstance(value, str)})
    if len(set(amounts.values())) < len(amounts):
        return None
    literals = (words.get(v, v) if isinstance(v, str) else amounts.get(v, v) for v in program.literals)
    offers = (offer._replace(text=words.get(offer.text, offer.text)) for offer in setting.offers)
    return _PLACEHOLDER.sub(lambda _: repr(next(literals)), program.shape), ANY_TRIP._replace(offers=tuple(offers))


def _stand_in_words(strings: list[str], setting: Setting) -> dict[str, str]:
    names = (text for text in dict.fromkeys(strings) if is_free(text) and not _SHORT_CODE.fullmatch(text))
    clocks = {text for text in strings if CLOCK.fullmatch(text) and text not in _ENDS_OF_THE_DAY}
    return {
        **{text: f"word {number}" for number, text in enumerate(names)},
        **_by_rank(clocks, lambda _, rank: to_clock(10 * 60 + 45 * rank)),
        setting.start_city: ANY_TRIP.start_city,
        setting.target_city: ANY_TRIP.target_city,
    }


def _stand_in_amounts(numbers: set[float]) -> dict[float, float]:
    small = {number for number in numbers if 0 < number <= _SMALL_NUMBER}
    # A small fraction, such as a distance, keeps its whole part only if there is another small number to compare.
    fractions = {number: number // 1 + 0.5 if len(small) > 1 else 2.5 for number in small if number % 1}
    return fractions | _by_rank((number for number in numbers if number > _SMALL_NUMBER), _large_amount)


def _by_rank(values: Iterable[Value], stand_in: Callable[[Value, int], Value]) -> dict[Value, Value]:
    return {value: stand_in(value, rank) for rank, value in enumerate(sorted(values))}


def _large_amount(number: float, rank: int) -> float:
    """It stays on its side of the minutes in a day, and whole or not."""
    return (30 if number < DAY else 2000) + 15 * rank + (0.5 if number % 1 else 0)

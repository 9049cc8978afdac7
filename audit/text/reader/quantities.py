"""Joining tokens into numbers with their units, clock times, days of the trip and dates."""

from audit.text.reader.numerals import chinese_number, english_number
from audit.text.reader.tokens import NOTHING, Token, plain
from audit.text.reader.units import give_units

_STARTERS = frozenset(
    ["digits", "numeral", "ordinal", "clock", "article", "single", "to_hour", "amount", "nth", "half"]
)
_MULTIPLIERS = "十百千万"
_NIGHT_WORDS = ("night", "晚", "夜", "凌晨")
_HALF_DAY = 12 * 60
_END_OF_NIGHT = 4 * 60
_LONGEST_NUMBER = 12  # words


class _Folder:
    """Moves tokens from `ahead` to `done`, taking several at once where they make one quantity."""

    def __init__(self, text: str, tokens: list[Token]) -> None:
        self.text = text
        self.ahead = tokens[::-1]
        self.done: list[Token] = []
        self.end = 0

    def peek(self, distance: int = 1) -> Token:
        return self.ahead[-distance] if len(self.ahead) >= distance else NOTHING

    def back(self, distance: int = 1) -> Token:
        return self.done[-distance] if len(self.done) >= distance else NOTHING

    def take(self, *tags: str) -> Token | None:
        if not self.ahead or (tags and not self.ahead[-1].has(*tags)):
            return None
        self.end = self.ahead[-1].end
        return self.ahead.pop()

    def words(self, first: Token, last: Token | None = None) -> str:
        return plain(self.text[first.start : (last or first).end])

    def fold(self) -> list[Token]:
        while self.ahead:
            token = self.ahead.pop()
            if not _STARTERS.isdisjoint(token.tags):
                self.end = token.end
                token = self.quantity(token)
            self.done.append(token)
        return self.done

    def quantity(self, token: Token) -> Token:
        if token.has("clock"):
            return self.clock(token.start, token.figure)
        if token.has("amount"):
            return Token(frozenset(["number"]), *token.span, token.value, token.unit)
        if token.has("half"):  # 半小时
            is_of_hour = self.peek(1 + self.peek().has("counter")).unit == "hours"
            return Token(frozenset(["number"]), *token.span, 0.5) if is_of_hour else token
        if token.has("to_hour"):
            hour = self.number_ahead()
            if hour is None:
                return token
            clock = self.clock(token.start, hour * 60)
            clock.value = clock.figure + token.figure
            return clock
        if token.has("ordinal"):
            return self.nth(token.start, token.figure) or token
        if token.has("nth"):
            position = self.number_ahead()
            self.take("counter")
            return self.nth(token.start, position or 0) or Token(frozenset(["unknown"]), token.start, self.end)
        if token.has("article", "single") and not self.peek().has("numeral"):
            number = self.amount(token.start, 1.0, weak=token.has("article"))
            number.tags |= token.tags & {"article"}
            return number
        value = self.number_ahead() if token.has("article", "single") else self.number(token)
        if value is None:
            return Token(frozenset(["unknown"]), token.start, self.end)
        return self.time_or_day(token, value) or self.amount(token.start, value, weak=self.words(token) == "一")

    def number_ahead(self) -> float | None:
        token = self.take("digits", "numeral")
        return self.number(token) if token else None

    def number(self, first: Token) -> float | None:
        if first.has("numeral") and self.words(first).isascii():
            return self.number_in_words(first)
        run = [first]
        while self.continues_numeral(run[-1]):
            run.append(self.take() or NOTHING)
        if len(run) == 1 and first.has("digits"):
            scale = self.take("scale")
            if not scale and self.words(self.peek()) in ("hundred", "thousand"):
                return first.figure * (self.number_ahead() or 1)
            return first.figure * (scale.figure if scale else 1)
        numerals = "".join(map(self.words, run)).replace(",", "")
        is_range = len(run) == 2 and not any(letter in _MULTIPLIERS for letter in numerals)  # as 两三 is
        return None if is_range else chinese_number(numerals)

    def continues_numeral(self, last: Token) -> bool:
        """Whether the next token is more of the same Chinese number. In 三百一晚 and 500一晚, the 一 is not."""
        following = self.peek()
        if following.start != last.end or not following.has("digits", "numeral"):
            return False
        if self.words(following)[0] in _MULTIPLIERS:
            return True
        if last.has("digits"):
            return False
        after = self.peek(2)
        starts_another = after.unit in ("people", "days", "nights", "rooms", "meals") or after.has("counter")
        return not (starts_another and self.words(last) in "百千万")

    def number_in_words(self, first: Token) -> float | None:
        value, length = english_number(self.words(first)), 0
        for distance in range(1, _LONGEST_NUMBER):
            token = self.peek(distance)
            if not token.has("numeral", "and"):
                break
            if token.has("numeral") and (longer := english_number(self.words(first, token).replace("-", " "))):
                value, length = longer, distance
        for _ in range(length):
            self.take()
        if value is not None and self.peek().has("point") and self.peek(2).has("numeral"):
            self.take()
            value += (self.number_ahead() or 0) / 10
        scale = self.take("scale")
        return value * scale.figure if value and scale else value

    def nth(self, start: int, position: float) -> Token | None:
        """The day of "third day" or "第二晚"."""
        if self.peek().unit not in ("days", "nights"):
            return None
        is_night = (self.take() or NOTHING).unit == "nights"
        return Token(frozenset(["day", "lodging"] if is_night else ["day"]), start, self.end, position)

    def time_or_day(self, first: Token, value: float) -> Token | None:
        """What a number is part of, if that is no amount."""
        before, following = self.back(), self.peek()
        if following.has("suffix") and following.start == self.end:
            self.take()
            return self.nth(first.start, value) or Token(frozenset(["date", "proviso"]), first.start, self.end, value)
        if before.unit in ("days", "nights") and self.words(before) in ("day", "night") and not self.is_counted(2):
            self.done.pop()
            return Token(frozenset(["day"]), before.start, self.end, value)
        if (
            before.has("month")
            and not following.has("member")
            and (following.unit is None or self.words(following) == "日")
        ):
            self.take("unit")
            return Token(frozenset(["date", "proviso"]), first.start, self.end, value)
        if following.unit in ("month", "date", "year") or (following.has("month") and value <= 31):
            unit = self.take("unit")
            tags = ["month"] if unit and unit.unit == "month" else ["date", "proviso"]
            return Token(frozenset(tags), first.start, self.end, value)
        return self.spoken_time(first, value) if value <= 24 or following.has("minutes_past") else None

    def is_counted(self, distance: int) -> bool:
        return self.back(distance).has("number") and self.back(distance).unit in ("days", "nights")

    def spoken_time(self, first: Token, hour: float) -> Token | None:
        following = self.peek()
        if following.has("minutes_past") and self.peek(2).has("digits", "numeral"):  # twenty past six
            self.take()
            return self.clock(first.start, (self.number_ahead() or 0) * 60 + hour)
        if following.has("oclock"):
            has_half_of_day = self.back().has("am", "pm") and self.back().end - self.back().start > 1  # not 晚一点
            is_a_little = self.words(first) == "一" and not has_half_of_day and not self.peek(2).has("half")
            self.take()
            if is_a_little:  # 一点
                return Token(frozenset(["filler"]), first.start, self.end)
            return self.clock(first.start, hour * 60 + self.minutes())
        if following.has("numeral") and first.has("numeral") and self.words(first).isascii():  # six thirty
            return self.clock(first.start, hour * 60 + (self.number_ahead() or 0))
        if following.has("am", "pm") and self.words(following).isascii():  # 6 pm and 6.30 pm
            return self.clock(first.start, int(hour) * 60 + round(hour % 1 * 100))
        return None

    def minutes(self) -> float:
        """What follows 点."""
        if self.take("half"):
            return 30
        if quarter := self.take("quarter"):
            return quarter.figure
        minutes = 0.0
        if self.peek().start == self.end and self.peek().has("digits", "numeral"):
            if self.words(self.peek()) == "零":
                self.take()
            minutes = self.number_ahead() or 0
            if self.peek().unit == "minutes":
                self.take()
        return minutes

    def clock(self, start: int, minutes: float) -> Token:
        """A time. One before noon that nothing fixes to the morning is `loose`: it may be twelve hours later."""
        self.take("oclock")
        half = None
        if self.words(self.peek()).isascii():
            half = self.take("am", "pm")
        if not half and self.back().has("am", "pm") and not self.words(self.back()).isascii():
            half = self.done.pop()
            start = half.start
        tags = ["clock"]
        if half and minutes == _HALF_DAY and self.is_at_night(half):
            minutes += _HALF_DAY  # as a limit, midnight is the end of the day
        elif half and minutes % _HALF_DAY < _END_OF_NIGHT and self.is_at_night(half):  # 晚上1点
            minutes %= _HALF_DAY
        elif half and half.has("pm"):
            is_late_morning = self.words(half) == "中午" and minutes >= 10 * 60
            minutes += _HALF_DAY * (minutes < _HALF_DAY and not is_late_morning)
            tags.append("afternoon")
        elif half:
            minutes %= _HALF_DAY
        elif 60 <= minutes < _HALF_DAY and not (
            self.text[start : start + 2].isdecimal() and ":" in plain(self.text[start : self.end])
        ):
            tags.append("loose")
        return Token(frozenset(tags), start, self.end, float(minutes))

    def is_at_night(self, half: Token) -> bool:
        """Whether this word for the half of the day puts twelve and the hours after it at night: "12 am", 晚上1点."""
        words = self.words(half)
        return (half.has("am") and words.isascii()) or any(word in words for word in _NIGHT_WORDS)

    def amount(self, start: int, value: float, *, weak: bool) -> Token:
        """A number with its unit. "a" and 一 are `weak`: they can state a 1, but are often no figure at all."""
        if self.peek().has("counter") and self.peek(2).has("half"):  # 一个半小时
            self.take()
        if self.take("half"):
            value, weak = value + 0.5, False
        number = Token(frozenset(["number", "weak"] if weak and value == 1 else ["number"]), start, self.end, value)
        if (
            self.back().has("unit")
            and self.back().unit in ("money", "foreign_money")
            and not self.back(2).has("number")
        ):
            number.unit = self.back().unit
        return number


def fold_quantities(text: str, tokens: list[Token]) -> list[Token]:
    """The tokens with each number, time, day and date as one."""
    tokens = _Folder(text, tokens).fold()
    give_units(tokens)
    return tokens

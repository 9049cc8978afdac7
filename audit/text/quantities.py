"""Joining tokens into numbers with their units, clock times and days of the trip."""

from audit.text.tokens import Token, scan

_STARTERS = frozenset(["digits", "numeral", "ordinal", "clock", "article", "alone", "half", "past"])
_CONVERSIONS = {"hours": ("minutes", 60.0), "metres": ("km", 0.001), "weeks": ("days", 7.0), "couples": ("people", 2.0)}
_COUNTED_BY_ARTICLE = frozenset(["bed", "room", "car", "lodging", "mode", "free", "sights"])
_UNITS_AFTER_ARTICLE = ("days", "nights", "hours", "weeks", 100, 1000)
_COPULAS = frozenset(["filler", "wish", "exact", "colon", "not"])
_NOTHING = Token(frozenset(), 0, 0)
_NUMBER, _CLOCK, _DAY = (frozenset([tag]) for tag in ("number", "clock", "day"))
# "a", "one" and 一 are often no figure at all: they can state a 1, but never contradict anything.
_WEAK_NUMBER = _NUMBER | {"weak"}


def _amount(token: Token) -> float:
    return token.value if isinstance(token.value, float) else 1.0


class _Folder:
    """Moves tokens from `ahead` to `done`, taking several at once where they make one quantity."""

    def __init__(self, text: str, tokens: list[Token]) -> None:
        self.text = text
        self.ahead = tokens[::-1]
        self.done: list[Token] = []
        self.end = 0

    def peek(self, distance: int = 1) -> Token:
        return self.ahead[-distance] if len(self.ahead) >= distance else _NOTHING

    def back(self, distance: int = 1) -> Token:
        return self.done[-distance] if len(self.done) >= distance else _NOTHING

    def take(self, tag: str | None = None) -> Token | None:
        if not self.ahead or (tag and tag not in self.ahead[-1].tags):
            return None
        self.end = self.ahead[-1].end
        return self.ahead.pop()

    def fold(self) -> list[Token]:
        while self.ahead:
            token = self.ahead.pop()
            if not _STARTERS.isdisjoint(token.tags):
                self.end = token.end
                token = self.quantity(token)
            self.done.append(token)
        return self.done

    def quantity(self, token: Token) -> Token:
        tags, following = token.tags, self.peek()
        if "clock" in tags:
            return self.clock(token.start, _amount(token))
        if "past" in tags:
            hour = self.take("digits") or self.take("numeral")
            return self.past(token, _amount(hour)) if hour else token
        if "alone" in tags:
            return Token(_WEAK_NUMBER, *token.span, 1.0, "people")
        if "ordinal" in tags:
            return self.day(token.start, _amount(token)) or token
        if "half" in tags:
            return self.measure(token, 0.5) if following.value == "hours" or "counter" in following.tags else token
        if "article" in tags:
            counts = following.value in _UNITS_AFTER_ARTICLE or not following.tags.isdisjoint(_COUNTED_BY_ARTICLE)
            if not counts or (following.value == "days" and token.end - token.start > 1):  # "the same day"
                return token
        value = self.cardinal(token)
        if value in (1, 2) and "digits" in tags and "bed_type" in self.subject() and "room" not in self.peek().tags:
            return Token(frozenset(["bed"]), *token.span, value)
        return self.ordinal(token, value) or self.time_of_day(token, value) or self.measure(token, value)

    def subject(self) -> frozenset[str]:
        """The tags of what a figure is said to be, as "party size" in "the party size must be exactly 3"."""
        words = (self.back(distance).tags for distance in range(1, 6))
        return next((tags for tags in words if tags.isdisjoint(_COPULAS)), frozenset())

    def cardinal(self, first: Token) -> float:
        """Read `1.5万`, `两千五`, `一百零五` or `two thousand and fifty`."""
        parts = [_amount(first)]
        while True:
            if parts[-1] >= 100 and "numeral" in self.peek(2).tags and self.text[slice(*self.peek().span)] == "and":
                self.take()
            following = self.peek()
            scales = _amount(following) in (100, 1000, 10000)
            if "numeral" not in following.tags or ("digits" in first.tags and not scales):
                break
            if 0 < parts[-1] < 10 and _amount(following) < 10:
                break
            parts.append(_amount(following))
            self.take()
        chinese = not self.text[self.end - 1].isascii()
        if chinese and len(parts) > 2 and parts[-2] >= 100 and parts[-1] < 10:
            parts.append(parts[-2] / 10)
        groups = [parts[0]]
        for part in parts[1:]:
            if part in (100, 1000, 10000) or (chinese and part == 10):
                smaller = 0.0
                while groups and groups[-1] < part:
                    smaller += groups.pop()
                part *= smaller or 1
            groups.append(part)
        return sum(groups)

    def day(self, start: int, number: float) -> Token | None:
        if self.peek().value not in ("days", "nights"):
            return None
        self.take()
        return Token(_DAY, start, self.end, number)

    def ordinal(self, token: Token, value: float) -> Token | None:
        before = self.back()
        if "nth" in before.tags:
            self.done.pop()
            self.take("counter")
            return self.day(before.start, value) or Token(frozenset(["filler"]), before.start, self.end)
        if self.text[self.end : self.end + 2] in ("st", "nd", "rd", "th") and self.take("word"):
            return self.day(token.start, value) or Token(frozenset(["filler"]), token.start, self.end)
        named = self.text[before.start : token.start].lower() in ("day ", "night ", "day-", "day")
        if named and "article" not in token.tags and "number" not in self.back(2).tags:
            return Token(_DAY, self.done.pop().start, self.end, value)
        return None

    def time_of_day(self, token: Token, hours: float) -> Token | None:
        if hours > 24 or not (self.take("oclock") or self.before_am_or_pm() or self.opens_range()):
            return None
        minutes = 30.0 if self.take("half") else 0.0
        if quarter := self.take("quarter"):
            minutes = _amount(quarter)
        elif self.peek().start == self.end and (part := self.take("digits") or self.take("numeral")):
            minutes = self.cardinal(part)
            if self.peek().value == "minutes":
                self.take()
        return self.clock(token.start, hours * 60 + minutes)

    def past(self, part: Token, hours: float) -> Token:
        """Read `half past five` or `a quarter to 12 pm`, where the half of the day is that of the hour named."""
        self.take("oclock")
        hour = self.clock(part.start, hours * 60)
        hour.value = (_amount(hour) + _amount(part)) % 1440
        return hour

    def before_am_or_pm(self) -> bool:
        """English says the half of the day after a time; Chinese says it before."""
        return not self.peek().tags.isdisjoint(("am", "pm")) and self.text[self.peek().start].isascii()

    def opens_range(self) -> frozenset[str]:
        """`am` or `pm`, if the next words are like the "to 4 pm" of "2 to 4 pm"."""
        joined = not self.peek().tags.isdisjoint(("and", "to", "until", "colon"))
        if joined and self.peek(2).tags & {"digits", "clock"} and self.text[self.peek(3).start].isascii():
            return self.peek(3).tags & {"am", "pm"}
        return frozenset()

    def clock(self, start: int, minutes: float) -> Token:
        if self.before_am_or_pm():
            half_of_day = self.peek().tags
            self.take()
        elif half_of_day := self.opens_range():
            end = _amount(self.peek(2)) * (1 if "clock" in self.peek(2).tags else 60)
            if minutes % 720 > end % 720:  # 11 to 1 pm
                half_of_day = frozenset()
        elif "clock" in self.back(2).tags and "pm" in self.back(3).tags:  # 下午2点到4点
            half_of_day = self.back(3).tags
        else:
            half_of_day = self.back().tags
        if "pm" in half_of_day and minutes < 720:
            minutes += 720
        elif "am" in half_of_day and 720 <= minutes < 780:
            minutes -= 720
        return Token(_CLOCK, start, self.end, minutes)

    def measure(self, token: Token, value: float) -> Token:
        weak = value == 1 and "digits" not in token.tags
        end = self.end
        if self.text.endswith("-", 0, token.start) and self.back(2).tags & {"filler", "under", "over", "max"}:
            value = -value  # "is -500", unlike "a 3-5 day trip" or "budget -500"
        self.take("counter")
        value += 0.5 if self.take("half") else 0.0
        unit = str(self.peek().value) if "unit" in self.peek().tags else self.unit_before()
        if unit in _CONVERSIONS:
            hours = unit == "hours"
            unit, factor = _CONVERSIONS[unit]
            value *= factor
            self.take()
            value += self.minutes_more() if hours else 0.0
            end, weak = self.end, False
        if unit == "people" and (others := self.more_people()):
            return Token(_NUMBER | {"sum"}, token.start, self.end, value + others, unit)
        return Token(_WEAK_NUMBER if weak else _NUMBER, token.start, end, value, unit)

    def unit_before(self) -> str | None:
        before = self.back(2) if "colon" in self.back().tags else self.back()
        if before.value in ("money", "foreign money"):
            return str(before.value)
        if "people_next" in before.tags:
            return "people"
        subject = self.subject()
        return "people" if "party_size" in subject else "days" if "trip_length" in subject else None

    def more_people(self) -> float:
        """The rest of `2 adults and 1 child`."""
        if self.peek().value != "people" or "and" not in self.peek(2).tags:
            return 0.0
        counted = self.peek(4 + ("counter" in self.peek(4).tags))
        if self.peek(3).tags.isdisjoint(("digits", "numeral", "article")) or "children" not in counted.tags:
            return 0.0
        others = _amount(self.peek(3))
        while self.take() is not counted:
            pass
        return others

    def minutes_more(self) -> float:
        """The rest of `1 hour and 30 minutes` or `an hour and a half`."""
        if self.take("half"):
            return 30.0
        skip = "and" in self.peek().tags
        if not any(self.peek(skip + length).value == "minutes" for length in (2, 3, 4)):
            return 0.0
        if not self.peek(skip + 1).tags & {"digits", "numeral"}:
            return 0.0
        self.take("and")
        return self.cardinal(self.take() or _NOTHING)


def fold_quantities(text: str, tokens: list[Token]) -> list[Token]:
    """The tokens with each number, time and day made one token. Hours become minutes, and metres kilometres."""
    return _Folder(text, tokens).fold()


def tokenize(text: str) -> list[Token]:
    """The tokens of a text in which no names are looked for, with its quantities folded."""
    return fold_quantities(text, scan(text, {}))


def numbers_in(text: str) -> list[float]:
    """The numbers of a text in order, whether digits, English words or Chinese numerals."""
    return [_amount(token) for token in tokenize(text) if "number" in token.tags and text[token.start].lower() != "a"]

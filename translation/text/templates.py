"""The Chinese of ChinaTravel's first query generator, clause by clause.

A text is translated only if every line matches a pattern in full, so nothing can be dropped.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from translation.glossary import GlossaryEntry
from translation.glossary.entries import PLACES
from translation.programs import meaning_in
from translation.terms import TripTerms, UnknownTerms
from translation.text.phrases import MODES, Relation, Voice, heading, opening, sentence
from tripforge.queries import Query, Trip
from tripforge.sandbox import PlaceKind

_NUMBER = r"(?P<number>\d{1,12}(?:\.\d{1,20})?)"
_TIME = r"\d{1,2}:\d{2}"
_WISH = r"(?P<no>不)?希望"
_KM = rf"{_NUMBER} ?(?:公里|千米|km|KM)"
_MAX_LINE_CHARS = 1000
_HEADER = re.compile(
    r"我们?(?P<people>\d{1,4})人[，,] ?从(?P<start>\w{2,8})出发[，,] ?到(?P<target>\w{2,8})旅行(?P<days>\d{1,4})天"
    r"(?:。?|[，,。] ?(?:(?P<any>要求满足以下任意一个)|要求如下)[：:])"
)
_SEPARATOR = re.compile(" 和 | 或 |、")

_BUDGETS = {
    "在游览上的预算": "attraction",
    "在用餐上的预算": "restaurant",
    "在住宿上的预算": "accommodation",
    "在城市内出行的预算": "innercity",
    "跨城市交通的预算": "intercity",
    "在旅行上的总预算": "total",
}
_KINDS: dict[str, PlaceKind] = {"游览": "attraction", "尝试": "restaurant", "入住": "accommodation"}
_SERVICES = {"airplane": "airplane", "train": "train", "飞机": "airplane", "火车": "train"}
_SERVICE, _MODE = "|".join(_SERVICES), "|".join(MODES)
# The words around the figures of the two distance clauses. None of them negates or reverses a bound.
_NEAR_WORDS = (
    "希望|入住|住宿|居住|住|酒店|宾馆|旅馆|地点|位置|地方|地|所在|位于|处于"
    "|距离|距|离|与|和|到|在|的|之间|附近|周围|周边|要|应"
)
_WITHIN_WORDS = "不超过|不大于|不多于|不远于|小于等于|小于|少于|最多|范围内|以内|之内|内"
_FAR_WORDS = "希望|如果|若|当|两个|两地|两点|两|地点|地方|景点|位置|之间|间|的|出行|城市内|市内|单程|距离|路程"
_TAXI_WORDS = "[，,]|时|的话|则|就|希望|需要|必须|要|请|选择|乘坐|坐|使用|出行|前往|方式|以"


class _Clause(NamedTuple):
    """A matched clause, with what is needed to word it."""

    found: re.Match[str]
    query: Query
    terms: TripTerms

    @property
    def voice(self) -> Voice:
        return Voice(self.query.trip.people)

    def relation(self, one_of: bool) -> Relation:
        return "none" if self.found["no"] else "any" if one_of else "all"

    def entry(self, text: str) -> GlossaryEntry | None:
        meanings = (meaning_in(self.query.programs, name, self.terms) for name in dict.fromkeys([text, text.strip()]))
        return next(filter(None, meanings), None)

    def place(self, group: str = "place") -> str:
        if entry := self.terms.pick(self.found[group], "name", None) or self.entry(self.found[group]):
            return entry.en
        raise UnknownTerms([self.found[group]])


def _items(text: str, clause: _Clause) -> tuple[list[GlossaryEntry], set[str]]:
    """The terms of a list, and its separators. A name may itself hold a separator, so the longest known one wins."""
    entries: list[GlossaryEntry] = []
    separators: set[str] = set()
    while True:
        cuts = [(len(text), len(text), ""), *((*cut.span(), cut[0]) for cut in reversed([*_SEPARATOR.finditer(text)]))]
        for end, rest, separator in cuts:
            if entry := clause.entry(text[:end]):
                entries.append(entry)
                if not separator:
                    return entries, separators
                separators.add(separator.strip())
                text = text[rest:]
                break
        else:
            raise UnknownTerms([text[: cuts[-1][0]].strip()])


def _choice(clause: _Clause) -> str | None:
    """A wish for, or a ban on, places or kinds of place. A ban with 和 forbids each one."""
    found, kind = clause.found, _KINDS[clause.found["verb"]]
    if found["types"] and not found["items"].strip():
        return clause.voice.labels(kind, clause.relation(True), [])
    entries, separators = _items(found["items"], clause)
    one_of = bool(found["one"] or found["one_after"]) or "或" in separators
    named = {entry.term.kind in PLACES for entry in entries}
    if len(named) > 1 or (one_of and "和" in separators and not found["one"]):
        return None
    say = clause.voice.places if True in named else clause.voice.labels
    return say(kind, clause.relation(one_of), [entry.en for entry in entries])


def _services(clause: _Clause) -> str:
    """The second half repeats 不希望 if it is a ban too."""
    found, halves = clause.found, []
    if found["out"]:
        halves.append(clause.voice.service("outbound", _SERVICES[found["out"]], bool(found["no"])))
    if found["back"]:
        banned = found["back_no"] if found["back_wish"] else found["no"]
        halves.append(clause.voice.service("return", _SERVICES[found["back"]], bool(banned)))
    return ", and ".join(halves)


def _timed(clause: _Clause) -> str:
    time, verb, bound = clause.found.group("time", "verb", "bound")
    return clause.voice.timed(clause.place(), time, leaving=verb == "离开", at_latest=bound == "晚")


def _hotel_near(clause: _Clause) -> str | None:
    """The place is whichever of the programs' names leaves only filler words around it."""
    from tripforge.requirements import terms as mentions_in

    line = clause.found[0]
    filler = rf"(?:{_NEAR_WORDS}|{_WITHIN_WORDS}|[ ，,：:])*+"
    for name in (mention.text for program in clause.query.programs for mention in mentions_in(program)):
        rest = line.replace(name, " ", 1) if name.strip() and name in line else ""
        found = re.fullmatch(filler + _KM + filler, rest)
        if found and re.search("住|酒店|宾馆|旅馆", rest) and re.search(_WITHIN_WORDS, rest):
            return clause.voice.hotel_near(clause.terms.english("attraction", "name", name), found["number"])
    return None


_CLAUSES: tuple[tuple[str, Callable[[_Clause], str | None]], ...] = (
    (
        rf"(?P<what>{'|'.join(_BUDGETS)})为{_NUMBER}元?",
        lambda c: c.voice.budget(_BUDGETS[c.found["what"]], c.found["number"]),
    ),
    ("希望只游览免费景点", lambda c: c.voice.free_attractions()),
    (
        rf"{_WISH}入住(?P<beds>单床|大床|双床)房",
        lambda c: c.voice.room(2 if c.found["beds"] == "双床" else 1, bool(c.found["no"])),
    ),
    (
        rf"{_WISH}(?=乘坐)(?:乘坐(?P<out>{_SERVICE})前往目的地)?"
        rf"(?:[，,]?(?P<back_wish>(?P<back_no>不)?希望)?乘坐(?P<back>{_SERVICE})返回)?",
        _services,
    ),
    (
        rf"{_WISH}以(?P<modes>(?:{_MODE})(?:(?:{_SEPARATOR.pattern})(?:{_MODE}))*)方式在城市内出行",
        lambda c: c.voice.modes(c.relation("或" in c.found["modes"]), _SEPARATOR.split(c.found["modes"])),
    ),
    (rf"希望不(?P<bound>[早晚])于(?P<time>{_TIME})(?P<verb>离开|到达)(?P<place>.+)", _timed),
    (
        rf"希望在(?P<start>{_TIME})到(?P<end>{_TIME})之间游览(?P<place>.+)",
        lambda c: c.voice.window(c.place(), c.found["start"], c.found["end"]),
    ),
    (
        rf"希望在(?P<place>.+)停留(?:(?P<least>不少于|至少)|不多于|不超过){_NUMBER}分钟",
        lambda c: c.voice.stay(c.place(), c.found["number"], at_least=bool(c.found["least"])),
    ),
    (
        "希望先去(?P<first>.+)[，,]再去(?P<second>.+)",
        lambda c: c.voice.order(c.place("first"), c.place("second")),
    ),
    (
        rf"(?:{_FAR_WORDS}){{1,9}}(?:超过|大于|多于){_KM}(?:{_TAXI_WORDS}){{0,6}}(?:打车|出租车|打的|taxi)(?:{_TAXI_WORDS}){{0,3}}",
        lambda c: c.voice.taxi_if_far(c.found["number"]),
    ),
    (r"(?=.*\d ?(?:公里|千米|km|KM)).+", _hotel_near),
    (
        rf"{_WISH}(?P<verb>{'|'.join(_KINDS)})(?:以下(?P<types>类型的)?(?:景点|餐厅|酒店)(?P<one>之一)?[：:]?)?"
        r"(?P<items>.*?)(?P<one_after>(?:中的|其中)?之一)?",
        _choice,
    ),
)


def _readings(line: str, query: Query, terms: TripTerms) -> Iterator[str | None]:
    for pattern, word in _CLAUSES:
        if found := re.fullmatch(pattern, line) or re.fullmatch(pattern, line.rstrip("。 ")):
            yield word(_Clause(found, query, terms))


def has_template_header(text: str) -> bool:
    return bool(_HEADER.fullmatch(text.strip().partition("\n")[0].strip()))


def from_templates(query: Query, terms: TripTerms) -> str | None:
    """The English of a text that follows the templates; None for any other. Raises `UnknownTerms`."""
    first, *lines = [line for line in query.text.splitlines() if line.strip()] or [""]
    header = _HEADER.fullmatch(first.strip())
    start, target = map(terms.city_name, header.group("start", "target")) if header else (None, None)
    if not (header and start and target) or any(len(line) > _MAX_LINE_CHARS for line in lines):
        return None
    sentences = []
    for number, line in enumerate(lines, 1):
        clause = next(filter(None, _readings(re.sub(r"^\s*(\d+\. ?)?", "", line), query, terms)), None)
        if clause is None:
            return None
        sentences.append(f"{number}. {sentence(clause)}" if len(lines) > 1 else sentence(clause))
    first = opening(Trip(start, target, int(header["days"]), int(header["people"])))
    if len(sentences) < 2:
        return " ".join([first, *sentences])
    return "\n".join([f"{first} {heading(any_of=bool(header['any']))}", *sentences])

"""The Chinese of ChinaTravel's first query generator, clause by clause, and its English.

A text is translated only if every line matches a pattern in full, so nothing can be dropped.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from translation.glossary import Entry
from translation.glossary.entries import LABELS, PLACES
from translation.programs import meaning_in
from translation.terms import TripTerms, UnknownTerms
from tripforge.queries import Query

_NUMBER = r"(?P<number>\d{1,12}(?:\.\d{1,20})?)"
_TIME = r"\d{1,2}:\d{2}"
_WISH = r"(?P<no>不)?希望"
_KM = rf"{_NUMBER} ?(?:公里|千米|km|KM)"
_MAX_LINE_CHARS = 1000
_HEADER = re.compile(
    r"我们?(?P<people>\d{1,4})人[，,] ?从(?P<start>\w{2,3})出发[，,] ?到(?P<target>\w{2,3})旅行(?P<days>\d{1,4})天"
    r"(?:。?|[，,。] ?(?:(?P<any>要求满足以下任意一个)|要求如下)[：:])"
)
_SEPARATOR = re.compile(" 和 | 或 |、")

_BUDGETS = {
    "在游览上的预算": "budget for attractions",
    "在用餐上的预算": "budget for meals",
    "在住宿上的预算": "budget for accommodation",
    "在城市内出行的预算": "budget for transportation within the city",
    "跨城市交通的预算": "budget for intercity transportation",
    "在旅行上的总预算": "total budget for the trip",
}
_SERVICES = {"airplane": "airplane", "train": "train", "飞机": "airplane", "火车": "train"}
_MODES = {"metro": "by metro", "taxi": "by taxi", "walk": "on foot"}
_SERVICE, _MODE = "|".join(_SERVICES), "|".join(_MODES)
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
    def we(self) -> str:
        return "I" if self.query.trip.people == 1 else "We"

    @property
    def want(self) -> str:
        return f"{self.we} {'do not want' if self.found.groupdict().get('no') else 'want'} to"

    @property
    def number(self) -> str:
        return f"{float(self.found['number']):.6f}".rstrip("0").rstrip(".")  # 4.8100000000000005 is 4.81

    def entry(self, text: str) -> Entry | None:
        meanings = (meaning_in(self.query.programs, name, self.terms) for name in dict.fromkeys([text, text.strip()]))
        return next(filter(None, meanings), None)

    def place(self, group: str = "place") -> str:
        if entry := self.terms.pick(self.found[group], "name", None) or self.entry(self.found[group]):
            return f'"{entry.en}"'
        raise UnknownTerms([self.found[group]])


def _items(text: str, clause: _Clause) -> tuple[list[Entry], set[str]]:
    """The terms of a list, and its separators. A name may itself hold a separator, so the longest known one wins."""
    entries: list[Entry] = []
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


def _listed(items: Sequence[str], word: str) -> str:
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else items[0]


class _Subject(NamedTuple):
    verb: str
    article: str
    noun: str
    label: str


_SUBJECTS = {
    "游览": _Subject("visit", "an", "attraction", "of the type"),
    "尝试": _Subject("eat at", "a", "restaurant", "of the type"),
    "入住": _Subject("stay at", "a", "hotel", "with the feature"),
}


def _choice(clause: _Clause) -> str | None:
    """A wish for, or a ban on, places or kinds of place. A ban with 和 forbids each one."""
    found = clause.found
    verb, article, noun, label = _SUBJECTS[found["verb"]]
    if found["types"] and not found["items"].strip():  # some sandbox rows have a blank label
        return f"{clause.want} {verb} {'any' if found['no'] else article} {noun} whose type is left blank."
    entries, separators = _items(found["items"], clause)
    one_of = bool(found["one"] or found["one_after"]) or "或" in separators
    labelled = {entry.term.kind in LABELS.values() for entry in entries}
    if len(labelled) > 1 or (one_of and "和" in separators and not found["one"]):
        return None
    names = [f'"{entry.en}"' for entry in entries]
    if entries[0].term.kind not in PLACES:
        if found["no"] or one_of or len(names) == 1:
            return f"{clause.want} {verb} {'any' if found['no'] else article} {noun} {label} {_listed(names, 'or')}."
        names = [f"{article} {noun} {label} {name}" for name in names]
    elif len(names) > 1 and (one_of or found["no"]):
        return f"{clause.want} {verb} {'any' if found['no'] else 'at least one'} of {_listed(names, 'or')}."
    return f"{clause.want} {verb} {'both ' if len(names) == 2 else ''}{_listed(names, 'and')}."


def _budget(clause: _Clause) -> str:
    owner = "My" if clause.we == "I" else "Our"
    return f"{owner} {_BUDGETS[clause.found['what']]} is at most {clause.number} yuan."


def _services(clause: _Clause) -> str:
    """The second half repeats 不希望 if it is a ban too."""
    found, sentences = clause.found, []
    if found["out"]:
        sentences.append(f"{clause.want} travel to the destination by {_SERVICES[found['out']]}")
    if found["back"]:
        banned = found["back_no"] if found["back_wish"] else found["no"]
        we = clause.we if clause.we == "I" or not sentences else "we"
        sentences.append(f"{we} {'do not want' if banned else 'want'} to return by {_SERVICES[found['back']]}")
    return f"{', and '.join(sentences)}."


def _modes(clause: _Clause) -> str:
    modes = [_MODES[mode] for mode in _SEPARATOR.split(clause.found["modes"])]
    word = "or" if clause.found["no"] or "或" in clause.found["modes"] else "and"
    return f"{clause.want} get around the city {_listed(modes, word)}."


def _stay(clause: _Clause) -> str:
    bound = "at least" if clause.found["least"] else "at most"
    return f"{clause.want} spend {bound} {clause.number} minutes at {clause.place()}."


def _timed(clause: _Clause) -> str:
    found = clause.found
    verb, bound = "leave" if found["verb"] == "离开" else "arrive at", "earlier" if found["bound"] == "早" else "later"
    return f"{clause.want} {verb} {clause.place()} no {bound} than {found['time']}."


def _hotel_near(clause: _Clause) -> str | None:
    """The place is whichever of the programs' names leaves only filler words around it."""
    from tripforge.requirements import terms as mentions_in

    line = clause.found[0]
    filler = rf"(?:{_NEAR_WORDS}|{_WITHIN_WORDS}|[ ，,：:])*+"
    for name in (mention.text for program in clause.query.programs for mention in mentions_in(program)):
        rest = line.replace(name, " ", 1) if name.strip() and name in line else ""
        found = re.fullmatch(filler + _KM + filler, rest)
        if found and re.search("住|酒店|宾馆|旅馆", rest) and re.search(_WITHIN_WORDS, rest):
            km, place = clause._replace(found=found).number, clause.terms.english("attraction", "name", name)
            return f'{clause.want} stay at a hotel within {km} km of "{place}".'
    return None


def _taxi_if_far(clause: _Clause) -> str:
    we = clause.we if clause.we == "I" else "we"
    return f"If the distance between two places is more than {clause.number} km, {we} must take a taxi."


_CLAUSES: tuple[tuple[str, Callable[[_Clause], str | None]], ...] = (
    (rf"(?P<what>{'|'.join(_BUDGETS)})为{_NUMBER}元?", _budget),
    ("希望只游览免费景点", lambda c: f"{c.want} visit only free attractions."),
    (
        rf"{_WISH}入住(?P<beds>单床|大床|双床)房",
        lambda c: f"{c.want} stay in a {'twin' if c.found['beds'] == '双床' else 'single-bed'} room.",
    ),
    (
        rf"{_WISH}(?=乘坐)(?:乘坐(?P<out>{_SERVICE})前往目的地)?"
        rf"(?:[，,]?(?P<back_wish>(?P<back_no>不)?希望)?乘坐(?P<back>{_SERVICE})返回)?",
        _services,
    ),
    (rf"{_WISH}以(?P<modes>(?:{_MODE})(?:(?:{_SEPARATOR.pattern})(?:{_MODE}))*)方式在城市内出行", _modes),
    (rf"希望不(?P<bound>[早晚])于(?P<time>{_TIME})(?P<verb>离开|到达)(?P<place>.+)", _timed),
    (
        rf"希望在(?P<start>{_TIME})到(?P<end>{_TIME})之间游览(?P<place>.+)",
        lambda c: f"{c.want} visit {c.place()} from {c.found['start']} to {c.found['end']}.",
    ),
    (rf"希望在(?P<place>.+)停留(?:(?P<least>不少于|至少)|不多于|不超过){_NUMBER}分钟", _stay),
    (
        "希望先去(?P<first>.+)[，,]再去(?P<second>.+)",
        lambda c: f"{c.want} go to {c.place('first')} first, and then to {c.place('second')}.",
    ),
    (
        rf"(?:{_FAR_WORDS}){{1,9}}(?:超过|大于|多于){_KM}(?:{_TAXI_WORDS}){{0,6}}(?:打车|出租车|打的|taxi)(?:{_TAXI_WORDS}){{0,3}}",
        _taxi_if_far,
    ),
    (r"(?=.*\d ?(?:公里|千米|km|KM)).+", _hotel_near),
    (
        rf"{_WISH}(?P<verb>{'|'.join(_SUBJECTS)})(?:以下(?P<types>类型的)?(?:景点|餐厅|酒店)(?P<one>之一)?[：:]?)?"
        r"(?P<items>.*?)(?P<one_after>(?:中的|其中)?之一)?",
        _choice,
    ),
)


def _sentences(line: str, query: Query, terms: TripTerms) -> Iterator[str | None]:
    for pattern, word in _CLAUSES:
        if found := re.fullmatch(pattern, line) or re.fullmatch(pattern, line.rstrip("。 ")):
            yield word(_Clause(found, query, terms))


def _opening(header: re.Match[str], terms: TripTerms) -> str | None:
    start, target = terms.city_name(header["start"]), terms.city_name(header["target"])
    people, days = int(header["people"]), int(header["days"])
    party = "I am traveling alone" if people == 1 else f"We are {people} people traveling"
    return start and target and f"{party} from {start} to {target} for {days} day{'s' * (days != 1)}."


def has_template_header(text: str) -> bool:
    return bool(_HEADER.fullmatch(text.strip().partition("\n")[0].strip()))


def from_templates(query: Query, terms: TripTerms) -> str | None:
    """The English of a text that follows the templates; None for any other. Raises `UnknownTerms`."""
    first, *lines = [line for line in query.text.splitlines() if line.strip()] or [""]
    header = _HEADER.fullmatch(first.strip())
    opening = header and _opening(header, terms)
    if not header or not opening or any(len(line) > _MAX_LINE_CHARS for line in lines):
        return None
    sentences = []
    for number, line in enumerate(lines, 1):
        sentence = next(filter(None, _sentences(re.sub(r"^\s*(\d+\. ?)?", "", line), query, terms)), None)
        if sentence is None:
            return None
        sentences.append(f"{number}. {sentence}" if len(lines) > 1 else sentence)
    if len(sentences) < 2:
        return " ".join([opening, *sentences])
    heading = "At least one of the following" if header["any"] else "All of the following"
    return "\n".join([f"{opening} {heading} requirements must be met:", *sentences])

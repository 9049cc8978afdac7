"""The third column of a timeline line: names, the two ends of a ride, and prices."""

import re
from collections.abc import Callable, Set
from typing import Any

from tripforge.deepplanning.plans import MODE_WORDS

from .amounts import NUMBER, SIGN, UNIT, amount_of

Details = dict[str, Any]
Complain = Callable[[str, str], None]

FREE = r"免费(?:开放|参观|入园)?|免门?票|free(?: (?:entry|admission|of charge))?"
PER = r" ?(?:[/·每]|per |a ) ?(?:[a-z]{1,10}|[人间晚车辆位张次夜房]{1,2})| each| pp"
_PRICE_WORD = (
    r"门票|票价|人均|价格|费用|约|tickets?|price|cost|fare|fee|admission|entrance|entry|about|around|average"
    r"|(?:avg|approx)\.?|approximately|~"
)
_COUNT = r"\d{1,3}(?: ?(?:[人位张间晚辆]|people|persons?|adults?|pax|tickets?|rooms?|nights?|cars?|taxis?))?"
_TIMES = rf"(?:{_COUNT} ?[×x*] ?){{1,2}}(?={SIGN}|{NUMBER}(?: ?{UNIT}|{PER}))"  # before the price of one
_UP_TO = rf" ?(?:[-–—~～〜至到]|to) ?{SIGN}? ?(?>{NUMBER})"
# A price opens a field or a bracket, or has a currency. One with a sign may be followed by anything but another figure.
_PRICE = re.compile(
    rf"(?:[,，;；|｜:：(（]|(?<=\D) [-–—](?= {SIGN})|(?<=[^\s\d+=×*~–—-])(?= ?-?{SIGN}| {NUMBER}(?:{_UP_TO})? ?{UNIT}"
    rf"| {_TIMES})|(?<=\d)(?= {SIGN})) ?(?:(?:{_PRICE_WORD})[:： ]{{0,2}}){{0,3}}(?:{_TIMES})?"
    rf"(?:(?P<minus>-)?(?P<sign>{SIGN})? ?(?P<amount>(?>-?{NUMBER}))(?: ?(?P<unit>{UNIT}))?|{FREE})"
    rf"(?P<range>(?:{_UP_TO}|(?:{PER}){{1,3}}{_UP_TO}(?= ?{UNIT}|{PER}))(?: ?{UNIT})?)?"
    rf"(?P<per>{PER}){{0,3}}[)）]?(?(sign)(?![\d万千多]| ?[-–~～+] ?[¥￥]?\d)"
    r"|(?= ?(?:$|[(（,，;；。|｜×]|x ?\d|\.$|(?(unit)=|(?!)))))",
    re.IGNORECASE,
)
# What may follow a total to break it down, such as `(¥60/person × 2)` or `= 2 × ¥60`.
_BREAKDOWN = re.compile(
    rf" ?[(（=] ?(?P<each>人均|每人)?(?P<before>{_TIMES})?{SIGN}? ?(?P<amount>{NUMBER})(?: ?{UNIT})?"
    rf"(?P<per>(?:{PER}){{0,3}})(?P<after>(?: ?[×x*] ?{_COUNT}){{0,2}}) ?(?:[)）]|$)",
    re.IGNORECASE,
)
_FACTOR = re.compile(r" ?[×x] ?\d")  # of two bare factors, either may be the price
_CURRENCY = re.compile(f"{SIGN}|{UNIT}", re.I)
_PERSON = re.compile("[人位张]|person|adult|ticket|each|pp", re.I)
_CAR = re.compile("[车辆]|car|taxi|vehicle", re.I)
ROOM = re.compile("[间房晚夜]|room|night", re.I)
_MARKS = re.compile(r"[(（]|[)）]|[，;；|｜]|,(?!(?<=\d,)\d{3})")
_DASH = re.compile(r" (?:[-=]{1,2}>|--|[-–—－→]|to|至|到) |[-=]>|[-–—－→]")
_VEHICLE = r"(?:by )?(?:taxi|walk(?:ing)?|on foot|subway|metro|bus|car|打车|出租车|步行|地铁|公交)"
_BEFORE_START = re.compile(rf"(?:{_VEHICLE})?(?:[:：] ?(?:from )?| ?from )", re.I)
_RIDE_FACTS = {
    "distance": re.compile(rf"(?:约|~|about )?{NUMBER} ?(?:km|m|公里|千米|米|(?:kilo)?meters?)(?![a-z])", re.I),
    "duration": re.compile(
        rf"(?:约|~|about )?(?:{NUMBER} ?(?:min(?:ute)?s?|h(?:ou)?rs?|h|分钟?|小时) ?){{1,2}}(?![a-z])", re.I
    ),
    "mode": re.compile(f"{_VEHICLE}$", re.I),
}
_SERVICE = r"(?:[A-Z][A-Z\d]?|\d[A-Z])?\d{1,5}[A-Z]?"
_SERVICES = re.compile(rf"(?<![A-Za-z\d]){_SERVICE}(?P<more>(?: ?[+/&→转、] ?{_SERVICE}){{1,5}})?(?![A-Za-z\d])")
_MODES = {
    "flight": re.compile("flight|plane|飞机|航班", re.I),
    "train": re.compile("train|railway|[火动列]车|高铁|城际", re.I),
}
_LABELS = {
    "meal_type": re.compile(
        r"(breakfast|brunch|lunch|dinner|supper|[早午晚中]{1,2}[餐饭]|下午茶|夜宵)( at | ?[:：-] ?| ?)", re.I
    ),
    "activity": re.compile(r"(check[- ]?(?:in|out)|rest\b|(?:办理)?(?:入住|退房)|休息)( at | ?[:：-] ?| ?)", re.I),
}
_AT_THE_HOTEL = re.compile(r"入住|退房|休息|行李|活动|\b(?:check|rest\b|luggage|free time|relax|pack)", re.I)
_PADDING = " ,，;；|｜。"


def _depth(text: str) -> int:
    return text.count("(") + text.count("（") - text.count(")") - text.count("）")


def _commas(text: str) -> list[int]:
    """Where the separators stand that are outside brackets and numbers."""
    depth, places = 0, []
    for mark in _MARKS.finditer(text):
        if mark[0] in "(（)）":
            depth = depth + 1 if mark[0] in "(（" else max(depth - 1, 0)
        elif not depth:
            places.append(mark.start())
    return places


def _fields(text: str) -> list[tuple[int, str]]:
    cuts = _commas(text)
    starts = [0, *(cut + 1 for cut in cuts)]
    return [(start, text[start:end].strip()) for start, end in zip(starts, [*cuts, len(text)], strict=True)]


def _set_aside(remark: str, complain: Complain) -> None:
    if remark := remark.strip(_PADDING + "."):
        complain("remark", f"The remark {remark!r} is not part of the plan")


def _likeness(price: re.Match[str]) -> tuple[bool, bool, bool, int]:
    """Names may hold figures, so prices are taken from the right; but after one with a sign come only sums of it."""
    place = -price.start() if price["sign"] else price.start()
    return price[0][0] not in "(（", bool(price["per"]), bool(price["sign"] or price["unit"]), place


def _amount_of_one(price: re.Match[str], unit: re.Pattern[str]) -> float:
    """The price as written, unless it is a total that is then broken down by this unit."""
    if not price["per"] and (part := _BREAKDOWN.match(price.string, price.end())):
        per, times = part["each"] or part["per"], (part["before"] or "") + part["after"]
        plain_product = not per and re.fullmatch(r"[\d ×x*]+", times) and _CURRENCY.search(part[0])
        if plain_product or unit.search(per or times):
            return amount_of(part["amount"])
    return amount_of(price["amount"] or "0")


def _may_be_the_price(found: re.Match[str]) -> bool:
    """A bare number is none after a bracket or a colon, as a factor, or as a range. Nothing inside brackets is."""
    text, is_bare = found.string, not (found["sign"] or found["unit"])
    is_part_of_name = is_bare and found[0][0] in "(（:：" and found["amount"]
    is_factor = is_bare and not found["per"] and _FACTOR.match(text, found.end())
    is_bare_range = found["range"] and not found["per"] and not _CURRENCY.search(found[0])
    is_in_brackets = _depth(text[: found.start()]) > 0 or _depth(found[0]) != 0
    return not (is_part_of_name or is_factor or is_bare_range or is_in_brackets)


def take_price(text: str, key: str, complain: Complain, unit: re.Pattern[str] = _PERSON) -> tuple[str, Details]:
    """Split off the price of one unit. A bare number counts only as the last field of its kind, never in brackets."""
    prices = list(filter(_may_be_the_price, _PRICE.finditer(text)))
    if not prices:
        complain("missing_value", f"No price is given in {text!r}")
        return text.strip(_PADDING), {}
    price = max(prices, key=_likeness)
    _set_aside(text[price.end() :], complain)
    body = text[: price.start()].strip(_PADDING)
    if price["range"]:
        complain("missing_value", f"{price[0].strip(_PADDING)!r} is a range, not a price")
        return body, {}
    amount = _amount_of_one(price, unit)
    return body, {key: -amount if price["minus"] else amount}


def _ends(text: str, names: Set[str], complain: Complain) -> Details:
    """Split `A - B` where the known names say, since a name may hold a dash itself."""
    if (lead := _BEFORE_START.match(text)) and not any(map(text.startswith, names)):
        text = text[lead.end() :]
    splits = []
    for dash in _DASH.finditer(text):
        start, end = text[: dash.start()].strip(), text[dash.end() :].strip()
        if start and end:
            evidence = (start in names) + (end in names), _depth(start) == 0, dash[0][0] == " ", dash[0] != " to "
            splits.append((evidence, {"from": start, "to": end}))
    strongest = max((evidence for evidence, _ in splits), default=None)
    best = [ends for evidence, ends in splits if evidence == strongest]
    if len(best) != 1:
        complain("ambiguous_ends" if best else "missing_value", f"{text!r} does not show one start and one end")
        return {}
    return best[0]


def ride(text: str, names: Set[str], complain: Complain) -> Details:
    body, cost = take_price(text, "cost", complain, _CAR)
    fields, facts, start, end = _fields(body), {}, 0, len(body)
    for index, (offset, field) in enumerate(fields):
        key = next((key for key, pattern in _RIDE_FACTS.items() if pattern.match(field)), None)
        if key == "mode" and index == 0 and len(fields) > 1:
            facts[key], start = field, fields[1][0]
        elif key and offset > start and key not in facts and (fact := _RIDE_FACTS[key].match(field)):
            facts[key], end = fact[0].strip(), min(end, offset)
            _set_aside(field[fact.end() :], complain)
        elif offset > end:
            _set_aside(field, complain)
    return {**_ends(body[start:end].strip(_PADDING), names, complain), **facts, **cost}


def intercity(text: str, names: Set[str], complain: Complain) -> Details:
    body, cost = take_price(text, "cost", complain)
    service = _SERVICES.search(body)
    if service is None:
        complain("missing_value", f"No flight or train number is given in {text!r}")
        return {**_ends(_fields(body)[-1][1], names, complain), **cost}
    if service["more"]:
        complain("joined_connection", f"The connection {service[0]} is written as one line; each leg needs its own")
    word, details = body[: service.start()].strip(_PADDING + ":："), {}
    fields = [field for _, field in _fields(body[service.end() :])]
    if not word and (after := re.match(r"(?:flight|train|航班|列车)(?=$|[:：])", fields[0], re.I)):
        word, fields[0] = after[0], fields[0][after.end() :]
    if mode := next((mode for mode, pattern in _MODES.items() if pattern.search(word)), word):
        details["mode"] = word if word.lower() in MODE_WORDS.get(mode, ()) else mode
    else:
        complain("missing_value", f"{service[0]} is not called a flight or a train")
    stations = max(fields, key=lambda field: (" - " in field, bool(_DASH.search(field))))
    _set_aside(", ".join(field for field in fields if field and field != stations), complain)
    return {**details, "number": service[0], **_ends(stations, names, complain), **cost}


def _labelled(text: str, key: str, names: Set[str], complain: Complain) -> Details:
    """Split `label, name`, where either may hold commas."""
    if text in names:
        return {"name": text}
    splits = [(text[:cut].strip(), text[cut + 1 :].strip()) for cut in _commas(text)]
    word = _LABELS[key].match(text)
    joined = [(word[1], text[word.end() :])] if word else []
    turned = ((name, label) for label, name in reversed(splits))
    before_at, _, after_at = text.partition(" at ")
    for label, name in (*splits, *joined, (before_at, after_at), *turned):
        if name and name in names:
            return {key: label, "name": name}
    if word and joined[0][1] and (word[2] == " at " or (word[2].strip() and not splits)):
        splits = joined
    if splits:
        label, name = splits[0]
        return {key: label, "name": name}
    if not text or (word and word.end() == len(text)) or (key == "activity" and _AT_THE_HOTEL.search(text)):
        complain("missing_value", f"No place is named in {text!r}")
        return {key: text}
    return {"name": text}


def meal(text: str, names: Set[str], complain: Complain) -> Details:
    body, cost = take_price(text, "cost", complain)
    return {**_labelled(body, "meal_type", names, complain), **cost}


def hotel(text: str, names: Set[str], complain: Complain) -> Details:
    body = take_price(text, "cost", complain)[0] if re.search(rf"{SIGN} ?\d", text) else text.strip(_PADDING)
    return _labelled(body, "activity", names, complain)


def attraction(text: str, names: Set[str], complain: Complain) -> Details:
    name, cost = take_price(text, "cost", complain)
    return {"name": name, **cost}

"""Faults that take from a query, add to it or break its programs."""

import re
from collections.abc import Iterator

from audit.calibration.faults.editing import CLOCK, HIDDEN, Victim, one_more
from catalogs.labels import legacy_labels
from tripforge.queries import Query

_DEMANDS = {
    "en": (
        "We also want a room with a sea view.",
        "The hotel must allow pets.",
        "Please book a local guide.",
        "Avoid spicy food.",
        "We need wheelchair access everywhere.",
        "Do not use the bus.",
        "Visit the Lantern Observatory.",
        "Stay at Grand Pacific Suzhou.",
    ),
    "zh": (
        "酒店必须允许带宠物。",
        "还要请一位导游。",
        "不要吃辣的。",
        "全程需要无障碍通道。",
        "不要坐公交车。",
        "希望游览灯笼天文台。",
    ),
}
_LIMITS = {
    "en": (
        "Spend no more than 350 yuan on souvenirs.",
        "Be back at the hotel by 21:10.",
        "Visit at least 17 attractions.",
    ),
    "zh": ("购物不超过350元。", "每天21:10之前回到酒店。", "至少游览17个景点。"),
}


def dropped_clause(victim: Victim) -> Iterator[Query]:
    sentences = victim.find(r"(?:[^\n.。;；]|\.(?=\d))+[.。;；]?")
    for sentence in sentences[1:]:
        if re.search(
            rf"{HIDDEN}|{CLOCK}|\d\d+(?![.\d])|\d\d\.\d|twin|single|双床|单床|free|免费",
            sentence[0].lstrip(" 0123456789"),
        ):
            yield victim.edited((sentence.span(), ""))


def dropped_sentence(victim: Victim) -> Iterator[Query]:
    """Any sentence of the catalog's that states a program, whether or not it holds a name or a figure."""
    for sentence in victim.catalog.match(victim.query).sentences:
        if sentence.programs:
            yield victim.edited((sentence.span, ""))


def cut_short(victim: Victim) -> Iterator[Query]:
    values = victim.find(rf"{HIDDEN}+|(?<![\d.])\d+(?![\d.]*[.:] )|twin|single|taxi|free|双床|单床|免费")
    if values:
        yield victim.with_text(victim.query.text[: victim.rng.randint(1, max(1, values[-1].start()))].rstrip())


def _with_demand(victim: Victim, demands: tuple[str, ...]) -> Iterator[Query]:
    text, demand = victim.query.text.rstrip(), victim.rng.choice(demands)
    yield victim.with_text(f"{text}\n{demand}")
    for end in victim.find(r"(?<=[a-z\"])\. (?=[A-Z])|。")[1:2]:
        yield victim.edited(((end.end(), end.end()), demand + " " * demand.isascii()))
    joint = ", and " + demand[0].lower() if demand.isascii() else "，" + demand[0]
    if not re.search(r"(you!|[?？！]|for (us|me)\.|行程。)\Z", text):
        yield victim.with_text(text.rstrip(".。") + joint + demand[1:])


def added_demand(victim: Victim) -> Iterator[Query]:
    yield from _with_demand(victim, _DEMANDS[victim.query.lang])


def added_limit(victim: Victim) -> Iterator[Query]:
    yield from _with_demand(victim, _LIMITS[victim.query.lang])


def woven_demand(victim: Victim) -> Iterator[Query]:
    occasion = victim.rng.choice((" at dawn", " on a Sunday", " with a guide", " on the last day"))
    yield from (
        victim.edited(((name.end(), name.end()), occasion))
        for name in victim.find(f'visit "?{HIDDEN}+"?(?![\\w{HIDDEN}])')
    )
    yield from victim.rewrites({f"(?=游览“?{HIDDEN})": victim.rng.choice(("在清晨", "在周末", "在最后一天"))})


def leftover_chinese(victim: Victim) -> Iterator[Query]:
    if victim.query.lang == "en":
        yield from victim.rewrites({r"\bbudget\b": "预算", r"\bvisit\b": "游览", r"\bdays?\b": "天"})


def unrelated_text(victim: Victim) -> Iterator[Query]:
    yield victim.with_text("")
    yield victim.with_text(
        "Sure, here is the translation:" if victim.query.lang == "en" else "今天天气很好，适合出门散步。"
    )


def changed_program(victim: Victim) -> Iterator[Query]:
    for index, program in enumerate(victim.query.programs):
        for number in re.finditer(r"(?<=<=)[1-9]\d*|(?<=\(plan\)==)\d+", program):
            yield victim.with_program(index, program[: number.start()] + one_more(number[0]) + program[number.end() :])


def broken_quotes(victim: Victim) -> Iterator[Query]:
    for index, program in enumerate(victim.query.programs):
        for term in victim.terms:
            for literal in (f"'{term.text}'", f'"{term.text}"'):
                if literal in program:
                    yield victim.with_program(index, program.replace(literal, f"'Fisherman's {term.text}'"))


def legacy_label(victim: Victim) -> Iterator[Query]:
    for index, program in enumerate(victim.query.programs):
        for term in victim.terms:
            if not term.kind or term.role != "label":
                continue
            for legacy, canonical in legacy_labels(term.kind).items():
                if canonical != term.text:
                    continue
                planted = re.sub(f"(?<=['\"]){canonical}(?=['\"])", legacy, program)
                if planted != program:
                    yield victim.with_program(index, planted)

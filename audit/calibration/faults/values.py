"""Faults that change a city, a figure, a means of travel, a name or a label."""

import re
from collections.abc import Iterator
from itertools import combinations

from audit.calibration.faults.editing import CLOCK, Victim, one_more
from catalogs.labels import canonical_labels, legacy_labels
from tripforge.cities import BENCHMARK_CITIES
from tripforge.clock import to_clock, to_minutes
from tripforge.queries import Query
from tripforge.requirements.model import Total


def swapped_cities(victim: Victim) -> Iterator[Query]:
    starts, targets = (
        victim.find(re.escape(city)) for city in (victim.query.trip.start_city, victim.query.trip.target_city)
    )
    if starts and targets:
        yield victim.swapped(starts[0].span(), targets[0].span())


def changed_city(victim: Victim) -> Iterator[Query]:
    trip = victim.query.trip
    ends = trip.start_city, trip.target_city
    other = victim.rng.choice([name for city in BENCHMARK_CITIES if (name := city.in_lang(trip.lang)) not in ends])
    yield from victim.rewrites(dict.fromkeys(map(re.escape, ends), other))


def changed_days(victim: Victim) -> Iterator[Query]:
    yield from victim.rewrites({r"(?<![第\d])\d+(?=[ -]day|天)": one_more})


def changed_party(victim: Victim) -> Iterator[Query]:
    words = {r"\bone(?= person)": "Two", r"\b(two|three)(?= of us)": "Six"}
    yield from victim.rewrites(
        {r"\d+(?= (people|person|traveler|of us)|人)|(?<=(group|party) of )\d+": one_more, **words}
    )


def changed_day(victim: Victim) -> Iterator[Query]:
    yield from victim.rewrites({r"(?<=\bday )\d\b|(?<=第)\d": one_more})


def changed_time(victim: Victim) -> Iterator[Query]:
    yield from victim.rewrites({CLOCK: lambda clock: to_clock(to_minutes(clock) + victim.rng.choice((-60, 10, 30)))})


def changed_number(victim: Victim) -> Iterator[Query]:
    def other(figure: str) -> str:
        return f"{victim.rng.choice((float(figure) + 1, float(figure) * 10 + 10, float(figure) * 2 + 1)):.10g}"

    units = "km|kilom|min|CNY|tick|room|car|hotel|attr|free|diff|in-city|door|compl|bed|元|公里|分钟|个|间|辆|张|次|家"
    yield from victim.rewrites({rf"(?<![\d.:])(\d+(\.\d+)?(?= ?({units}))|\d\d+(\.\d+)?(?![\d:]|\. ))": other})


def swapped_budgets(victim: Victim) -> Iterator[Query]:
    limits = sorted({leaf.value for leaf in victim.leaves if isinstance(leaf, Total) and "cost" in leaf.measure})
    found = [
        matches[0] for limit in limits if len(matches := victim.find(rf"(?<![\d.:]){limit:g}(\.0)?(?![\d:])")) == 1
    ]
    for one, other in combinations((match for match in found if len(match[0]) > 1), 2):
        yield victim.swapped(one.span(), other.span())


def changed_means(victim: Victim) -> Iterator[Query]:
    if any(getattr(leaf, "direction", None) for leaf in victim.leaves):
        yield from victim.rewrites(
            {r"((?<=take a )|(?<=ng by |be by ))plane|airplane": "train", r"(?<=take a )train": "plane"}
        )
        yield from victim.rewrites(
            {"(?<=不要坐|不能选)飞机": "火车", "(?<=不要坐|不能选)火车": "飞机", "(?<=乘坐)train": "airplane"}
        )
    yield from victim.rewrites({r"\btwin\b": "single bed", r"\bsingle[- ]bed": "twin", "双床": "单床", "单床": "双床"})
    yield from victim.rewrites(
        {r"(?<=use )taxis?\b(?! or)|(?<=only by )taxi|(?<=不希望以)taxi(?=方式)": "bus", "(?<=出行不要)打车": "坐地铁"}
    )


def changed_name(victim: Victim) -> Iterator[Query]:
    for name in (term.text for term in victim.terms if term.role == "name"):
        words = name.split() if name.isascii() else list(name)
        words[victim.rng.randrange(len(words))] = "Amber" if name.isascii() else "琥"
        unlike = "Amber Quay" if victim.query.lang == "en" else "琥珀码头"
        for other in ((" " if name.isascii() else "").join(words), unlike):
            yield victim.with_text(victim.query.text.replace(name, other, 1))


def changed_label(victim: Victim) -> Iterator[Query]:
    for term in victim.terms:
        if term.role == "label" and term.kind and victim.query.text.count(term.text) == 1:
            same = legacy_labels(term.kind).get(term.text, term.text)
            other = victim.rng.choice(sorted(canonical_labels(term.kind, victim.query.lang) - {same}))
            yield victim.with_text(victim.query.text.replace(term.text, other))


def extended_name(victim: Victim) -> Iterator[Query]:
    for name in (term.text for term in victim.terms if term.role == "name"):
        for longer in (f"Grand {name}", f"{name} Annex") if victim.query.lang == "en" else (f"新{name}", f"{name}东门"):
            yield victim.with_text(victim.query.text.replace(name, longer, 1))

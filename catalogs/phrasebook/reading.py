"""Reading a text back with the phrasebook, clause by clause, against the constraints that it should state."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from catalogs.constraints import Constraint
from catalogs.phrasebook.book import Phrase
from catalogs.phrasebook.grammar import Filler, Listing, Value
from catalogs.phrasebook.sayings import OWN_SENTENCE, Saying, Speaker
from catalogs.phrasebook.story import trip_slots
from catalogs.phrasebook.topics import ASIDES, LISTED

_TRIP_TOPICS = ("party", "start", "target", "days")
# What ends a clause. In Chinese a space does. A 、 does not, since a refusal reaches across it.
_BREAK = {
    "zh": re.compile(r"(?:[，。；！？;!?～\s]|(?<![0-9])[,.]|[,.](?![0-9]))+|\Z"),
    "en": re.compile(r"[,.;!?]+(?:\s+|\Z)|\s*\n\s*|\s*\Z|(?<=[.!?])\s+"),
}


class Clause(NamedTuple):
    span: tuple[int, int]  # with the punctuation and the connecting word that follow it
    topics: tuple[str, ...]
    phrase: Phrase | None  # None for a kind's own sentence
    said: int  # a bit for each fact that it states


class Reading(NamedTuple):
    clauses: tuple[Clause, ...]
    # For each constraint that is stated in full: its topic, and the clause that states the last of it.
    stated: dict[int, tuple[str, Clause]]


class _Fact(NamedTuple):
    """One thing that a clause can state: a part of the trip, a wish, one item of a list, or an aside."""

    saying: Saying
    bit: int  # the sayings of one constraint share theirs, so that it is stated once


def read_story(speaker: Speaker, constraints: Sequence[Constraint | None], text: str) -> Reading:
    return _Reader(speaker, constraints, text).reading()


class _Reader:
    def __init__(self, speaker: Speaker, constraints: Sequence[Constraint | None], text: str) -> None:
        self._book, self._text = speaker.book, text
        self._break = _BREAK[speaker.book.lang]
        self._slots: dict[str, Filler] = {**trip_slots(speaker), **speaker.book.any_party(speaker.trip.people)}
        self._facts: dict[str, list[_Fact]] = {}
        self._items: dict[str, list[Value]] = {}
        self._bits_of: dict[int, int] = {}
        self._last_bit = 1
        self._best: dict[tuple[int, int], tuple[int, tuple[Clause, ...]]] = {}
        for topic in (*_TRIP_TOPICS, *ASIDES):
            self._facts[topic] = [_Fact(Saying(topic), self._new_bit())]
        for index, constraint in enumerate(constraints):
            if constraint and constraint.kind.family != "basic":
                self._expect(index, speaker.sayings(constraint))

    def _new_bit(self) -> int:
        self._last_bit <<= 1
        return self._last_bit

    def _expect(self, index: int, sayings: Sequence[Saying]) -> None:
        bits = [self._new_bit() for _ in range(max(1, *(len(saying.items) for saying in sayings)))]
        self._bits_of[index] = sum(bits)
        for saying in sayings:
            if saying.items:
                items = (item._replace(bit=bit) for item, bit in zip(saying.items, bits, strict=True))
                self._items.setdefault(saying.topic, []).extend(items)
                self._facts[saying.topic] = [_Fact(Saying(saying.topic), 0)]
            else:
                self._facts.setdefault(saying.topic, []).append(_Fact(saying, sum(bits)))

    def reading(self) -> Reading:
        _, clauses = self._from(len(self._text) - len(self._text.lstrip()), 0)
        stated, said = {}, 0
        for clause in clauses:
            said |= clause.said
            for index, bits in self._bits_of.items():
                if clause.said & bits and said & bits == bits:
                    stated[index] = self._topic_of(bits, clause), clause
        return Reading(clauses, stated)

    def _topic_of(self, bits: int, clause: Clause) -> str:
        own = (topic for topic in clause.topics if any(fact.bit == bits for fact in self._facts[topic]))
        return next(own, None) or next(topic for topic in clause.topics if topic in LISTED)

    def _from(self, position: int, said: int) -> tuple[int, tuple[Clause, ...]]:
        """The clauses from here on that leave the fewest characters unread, and how many those are."""
        if (position, said) in self._best:
            return self._best[position, said]
        start, best = position, None
        while best is None and start < len(self._text):
            for clause in self._clauses_at(start, said):
                unread, later = self._from(clause.span[1], said | clause.said)
                if best is None or unread + start - position < best[0]:
                    best = unread + start - position, (clause, *later)
                if not unread:
                    break
            end = self._break.search(self._text, start + 1)
            start = end.end() if end else len(self._text)
        self._best[position, said] = best or (len(self._text) - position, ())
        return self._best[position, said]

    def _clauses_at(self, start: int, said: int) -> Iterator[Clause]:
        text = self._text
        lowered = text[:start] + text[start].lower()[:1] + text[start + 1 :]
        for fact in self._facts.get(OWN_SENTENCE, ()):
            if not fact.bit & said:
                for end, _ in fact.saying.slots["sentence"].read(text, start):
                    yield from (Clause((start, to), (OWN_SENTENCE,), None, fact.bit) for to in self._after(end))
        for spelling in dict.fromkeys((lowered, text)):
            yield from self._phrases_at(spelling, start, said)

    def _phrases_at(self, text: str, start: int, said: int) -> Iterator[Clause]:
        unsaid = {
            topic: left for topic, facts in self._facts.items() if (left := [f for f in facts if not f.bit & said])
        }
        for topics, phrases in self._book.groups_among(frozenset(unsaid)):
            # Where one topic has several wishes, each is tried with the first wish of the other topics.
            for turn in range(max(len(unsaid[topic]) for topic in topics)):
                facts = [unsaid[topic][turn % len(unsaid[topic])] for topic in topics]
                slots, bits = self._slots_for(facts, said), sum(fact.bit for fact in facts)
                for phrase in phrases:
                    initials = phrase.pattern.initials
                    if initials is None or text[start] in initials:
                        for end, named in phrase.pattern.read(text, start, slots):
                            yield from (Clause((start, to), topics, phrase, bits | named) for to in self._after(end))

    def _slots_for(self, facts: Sequence[_Fact], said: int) -> dict[str, Filler]:
        slots, words = self._slots, self._book.words
        for fact in facts:
            if (topic := fact.saying.topic) in LISTED:
                items = [item for item in self._items[topic] if not item.bit & said]
                slots = slots | {LISTED[topic]: Listing(items, words["list_comma"], words["list_and"])}
            elif fact.saying.slots:
                slots = slots | dict(fact.saying.slots)
        return slots

    def _after(self, end: int) -> list[int]:
        """Where the next clause may start, if one ends here: past a connecting word, or just past the mark."""
        mark = self._break.match(self._text, end)
        if mark is None:
            return []
        connected = (to for to, _ in self._book.rule("connective").read(self._text, mark.end(), {}))
        return sorted({mark.end(), *connected}, reverse=True)

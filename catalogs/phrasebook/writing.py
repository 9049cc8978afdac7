"""Composing a traveller's text: wishes are merged into clauses, put in some order and given their reasons."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from catalogs.constraints import Constraint
from catalogs.phrasebook.book import Phrase, Register
from catalogs.phrasebook.grammar import Filler, Listing
from catalogs.phrasebook.sayings import OWN_SENTENCE, Saying, Speaker
from catalogs.phrasebook.story import Story, trip_slots
from catalogs.phrasebook.topics import COURTESIES, LISTED, PURPOSES, REASONS, REMARKS, TOPICS
from tripforge.errors import InputError
from tripforge.hashing import keyed_random

# Nobody keeps to one register. For a text of each, how often a phrase of each is taken.
_MIX: Mapping[Register, Mapping[Register, float]] = {
    "terse": {"terse": 1, "plain": 0.06},
    "plain": {"terse": 0.5, "plain": 1, "chatty": 0.02},
    "chatty": {"terse": 0.05, "plain": 0.5, "chatty": 1},
    "official": {"official": 1, "plain": 1e-12},
}
_SELDOM = 1e-3
_LAST_RESORT = 1e-18
_MERGING = 1.8  # how much likelier a phrase is for each further topic that it says
_LATE_TRIP_CHANCE = 0.25  # that the days or the party, if the opening leaves them out, come among the wishes
_ONE_LIST_CHANCE = 0.7
_RETURN_TOPICS = (
    "rail_back",
    "fly_back",
    "last_train",
    "cheapest_flight_back",
    "return_after",
)  # said after the way out
_SENTENCE_ENDS = tuple("。.！!？?\n")


@dataclass
class _Clause:
    words: str
    topics: tuple[str, ...]
    # How it wants to be joined to its neighbours: as usual, with no connecting word, or as a sentence of its own.
    manner: Literal["clause", "fragment", "sentence"] = "clause"
    link: str = ""  # the rule that joins it to the clause before, if it is not the register's


def write_story(speaker: Speaker, constraints: Sequence[Constraint], story: Story) -> str:
    """The same story, trip and constraints give the same text."""
    return _Writer(speaker, story).text(constraints)


class _Writer:
    def __init__(self, speaker: Speaker, story: Story) -> None:
        self._speaker, self._book, self._story = speaker, speaker.book, story
        self._rng = keyed_random("story", story.seed, speaker.book.lang)
        self._slots: dict[str, Filler] = {**trip_slots(speaker), **self._book.party(story.party, speaker.trip.people)}
        self._pending: list[Saying] = []

    def text(self, constraints: Sequence[Constraint]) -> str:
        remarks = [Saying(name) for name in REMARKS if name in self._story.asides and self._book.groups.get((name,))]
        self._pending = self._in_order(self._sayings(constraints) + remarks)
        clauses = []
        while self._pending:
            clauses.append(self._next_clause())
        return self._joined(self._with_asides(clauses))

    def _sayings(self, constraints: Sequence[Constraint]) -> list[Saying]:
        """One for each wish, but wishes that can be listed are mostly gathered into one."""
        sayings: list[Saying] = []
        for constraint, topic in zip(constraints, self._story.topics, strict=True):
            if constraint.kind.family == "basic":
                continue
            options = self._speaker.sayings(constraint)
            saying = next((option for option in options if option.topic == topic), options[0])
            saying = saying._replace(items=tuple(self._rng.sample(saying.items, len(saying.items))))
            earlier = next((item for item in sayings if item.items and item.topic == saying.topic), None)
            if earlier and self._rng.random() < _ONE_LIST_CHANCE:
                sayings.remove(earlier)
                saying = saying._replace(items=earlier.items + saying.items)
            sayings.append(saying)
        return sayings

    def _in_order(self, wishes: list[Saying]) -> list[Saying]:
        """The route comes first. Themes follow in any order, the journey mostly early."""
        rng = self._rng
        rank = {"trip": -1.0, "journey": rng.random() ** 2, "money": rng.random()}

        def place(saying: Saying) -> tuple[float, float]:
            about = TOPICS.get(saying.topic) or REMARKS.get(saying.topic)
            theme = about.theme if about else saying.topic
            is_late = theme == "trip" and self._story.register != "official" and rng.random() < _LATE_TRIP_CHANCE
            is_return = saying.topic in _RETURN_TOPICS
            return rng.random() if is_late else rank.setdefault(theme, rng.random()), is_return + rng.random()

        return [Saying("start"), Saying("target"), *sorted([Saying("party"), Saying("days"), *wishes], key=place)]

    def _next_clause(self) -> _Clause:
        """Say the first thing that is pending, and perhaps others with it."""
        first = self._pending[0]
        if first.topic == OWN_SENTENCE:
            self._pending.pop(0)
            return _Clause(first.slots["sentence"].write(self._rng), (OWN_SENTENCE,), "sentence")
        next_of = {saying.topic: saying for saying in reversed(self._pending)}
        groups = [topics for topics in self._book.groups_with(first.topic) if all(topic in next_of for topic in topics)]
        clause = self._clause(groups, next_of)
        if clause is None:
            raise InputError(f"The {self._book.lang} phrasebook has no phrase for {first.topic} that fits this trip.")
        for topic in clause.topics:
            self._pending.remove(next_of[topic])
        return clause

    def _clause(self, groups: Sequence[tuple[str, ...]], sayings: Mapping[str, Saying]) -> _Clause | None:
        slots = {topics: self._slots_for([sayings[topic] for topic in topics]) for topics in groups}
        phrases = [
            phrase
            for topics in groups
            for phrase in self._book.groups[topics]
            if phrase.pattern.slots <= slots[topics].keys()
            and not (phrase.reserved and self._story.phrases == "common")
        ]
        if not phrases:
            return None
        phrase = self._rng.choices(phrases, list(map(self._weight, phrases)))[0]
        words = phrase.pattern.write(slots[phrase.topics], self._rng)
        return _Clause(words, phrase.topics, "fragment" if phrase.register == "terse" else "clause")

    def _weight(self, phrase: Phrase) -> float:
        register = self._story.register
        weight = _MIX[register].get(phrase.register, _LAST_RESORT) * _MERGING ** len(phrase.topics)
        if phrase.register == "terse" and register != "terse" and "target" in phrase.topics:
            weight *= _SELDOM  # whoever writes sentences at all opens with one
        return weight * _SELDOM if self._story.phrases == "reserved" and not phrase.reserved else weight

    def _slots_for(self, sayings: Sequence[Saying]) -> dict[str, Filler]:
        slots = dict(self._slots)
        for saying in sayings:
            slots |= saying.slots
            if saying.items:
                words = self._book.words
                slots[LISTED[saying.topic]] = Listing(saying.items, words["list_comma"], words["list_and"])
        return slots

    def _aside(self, name: str) -> _Clause | None:
        if name not in self._story.asides or (name,) not in self._book.groups:
            return None
        return self._clause([(name,)], {name: Saying(name)})

    def _with_asides(self, clauses: list[_Clause]) -> list[_Clause]:
        after_trip = 1 + max(index for index, clause in enumerate(clauses) if "target" in clause.topics)
        while after_trip < len(clauses) and {"party", "days"}.intersection(clauses[after_trip].topics):
            after_trip += 1
        opening, wishes = clauses[:after_trip], clauses[after_trip:]
        for reason, topics in REASONS.items():
            explained = next((clause for clause in wishes if set(clause.topics).intersection(topics)), None)
            if explained and (clause := self._aside(reason)):
                self._explain(wishes, explained, clause)
        if wishes and self._story.register == "chatty":
            wishes[0].link = wishes[0].link or "stop"
        greeting, anything_else, closing = map(self._aside, COURTESIES)
        if closing:
            closing.link = "before_closing"
        if greeting:
            opening[0].link = "after_greeting"
        return list(filter(None, [greeting, *opening, *map(self._aside, PURPOSES), *wishes, anything_else, closing]))

    def _explain(self, clauses: list[_Clause], wish: _Clause, reason: _Clause) -> None:
        index = clauses.index(wish)
        if wish.link or (clauses[index + 1 : index + 2] and clauses[index + 1].link):
            return  # it has a reason already
        if self._rng.random() < 0.6:
            reason.link, wish.link = "before_reason", "so" if wish.manner == "clause" else "comma"
            clauses.insert(index, reason)
        else:
            reason.link = "because"
            clauses.insert(index + 1, reason)

    def _joined(self, clauses: Sequence[_Clause]) -> str:
        book, rng, register = self._book, self._rng, self._story.register
        habit = book.written("terse_join", rng)  # a terse writer keeps to one mark
        text, was_connected = _capitalised(clauses[0].words), False
        for before, clause in pairwise(clauses):
            rule = self._joining_rule(before, clause, was_connected=was_connected)
            join = habit if register == "terse" and rule != "stop" else book.written(rule, rng)
            was_connected = any(map(str.isalpha, join))
            text += join + (_capitalised(clause.words) if join.rstrip(" ").endswith(_SENTENCE_ENDS) else clause.words)
        return text if text.endswith(_SENTENCE_ENDS) else text + book.written(f"{register}_ending", rng)

    def _joining_rule(self, before: _Clause, clause: _Clause, *, was_connected: bool) -> str:
        """A connecting word goes only between two full clauses of wishes, and never twice running."""
        register, manners = self._story.register, (before.manner, clause.manner)
        if "sentence" in manners or (register == "official" and before.topics == ("start",)):
            return "stop"
        if clause.link or register == "official":
            return "official_join" if register == "official" else clause.link
        are_wishes = all(
            topic in TOPICS and TOPICS[topic].theme != "trip" for topic in (*before.topics, *clause.topics)
        )
        return f"{register}_join" if are_wishes and "fragment" not in manners and not was_connected else "fragment_join"


def _capitalised(words: str) -> str:
    return words[:1].upper() + words[1:]

"""Which parts of a text are the catalog's wording. A sentence that is matched is used up, and states nothing else."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from catalogs.constraints import Constraint
from catalogs.constraints.compose import frame_pieces
from tripforge.queries import Query

Span = tuple[int, int]

_ITEM_NUMBER = re.compile(r"[0-9]{1,3}(?:\.\s|、)\s*")
_SENTENCE_END = re.compile(r"[。！？\n]|[.!?](?=\s)")
_BLANKS = re.compile(r"\s*")


class Sentence(NamedTuple):
    """A piece of the text that is, to the letter, the catalog's."""

    span: Span
    programs: tuple[int, ...] = ()  # those that it states; none for a heading or a greeting
    phrasing: int = 0
    states_cities: bool = False
    states_size: bool = False  # the days and the party
    phrase: str = ""  # the phrasebook's pattern, if it is a traveller's clause


@dataclass(frozen=True)
class Match:
    text: str
    constraints: tuple[Constraint | None, ...]  # parallel to the programs; None for one that no kind wrote
    sentences: tuple[Sentence, ...]  # in the text's order
    is_story: bool = False  # read with the phrasebook. What goes without saying then has a sentence of no length.

    @property
    def rest(self) -> str:
        """The text with spaces in place of what is used up, so that a span of it is a span of the text."""
        pieces, position = [], 0
        for start, end in (sentence.span for sentence in self.sentences):
            pieces += [self.text[position:start], " " * (end - start)]
            position = end
        return "".join(pieces) + self.text[position:]

    @property
    def unstated(self) -> tuple[int, ...]:
        """The programs that no matched sentence states. Only `rest` can state them."""
        stated = {index for sentence in self.sentences for index in sentence.programs}
        return tuple(index for index in range(len(self.constraints)) if index not in stated)

    @property
    def states_cities(self) -> bool:
        return any(sentence.states_cities for sentence in self.sentences)

    @property
    def states_size(self) -> bool:
        """Whether the days and the party are stated, by the heading or by their own requirements."""
        keys = {item.key for index, item in enumerate(self.constraints) if item and index not in self.unstated}
        return {"trip_days", "people_number"} <= keys or any(sentence.states_size for sentence in self.sentences)

    @property
    def is_whole(self) -> bool:
        """Whether the text states the trip and every program in the catalog's words, and says nothing else."""
        return not self.unstated and not self.rest.strip() and self.states_cities and self.states_size

    def sentence_of(self, program: int) -> Sentence | None:
        return next((sentence for sentence in self.sentences if program in sentence.programs), None)


class _Expected(NamedTuple):
    words: str
    sentence: Sentence  # its span is not known yet


def match_text(query: Query, constraints: Sequence[Constraint | None]) -> Match:
    """Walk the text from one start of a sentence to the next, and use up each that the catalog would write."""
    text, sentences = query.text, []
    expected = sorted(_expected(query, constraints), key=lambda item: -len(item.words))
    position = 0
    while (start := _after(_BLANKS, text, position)) < len(text):
        position = _after(_ITEM_NUMBER, text, start)
        found = next((item for item in expected if _stands_at(text, position, item.words)), None)
        if found is None:
            end = _SENTENCE_END.search(text, position)
            position = end.end() if end else len(text)
            continue
        position += len(found.words)
        sentences.append(found.sentence._replace(span=(start, position)))
        if found.sentence.programs:
            expected = [item for item in expected if item.sentence.programs != found.sentence.programs]
    return Match(text, tuple(constraints), tuple(sentences))


def _expected(query: Query, constraints: Sequence[Constraint | None]) -> Iterator[_Expected]:
    for piece in frame_pieces(query.trip, query.lang):
        yield _Expected(piece.words, Sentence((0, 0), (), 0, piece.states_cities, piece.states_size))
    for index, constraint in enumerate(constraints):
        if constraint:
            for phrasing, words in enumerate(constraint.sentences(query.lang)):
                yield _Expected(words, Sentence((0, 0), (index,), phrasing % constraint.kind.phrasings))


def _stands_at(text: str, position: int, words: str) -> bool:
    """Words that end in no mark of their own must end their line or be followed by a space."""
    if not words or not text.startswith(words, position):
        return False
    following = text[position + len(words) :][:1]
    return words[-1] in "。！？，：" or not following.strip()


def _after(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position

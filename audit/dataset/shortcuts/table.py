"""Tables from a text's shape to its programs, learnt from published queries. They are told no word's meaning."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from audit.dataset.shortcuts.rules import Rule, RuleBook
from audit.dataset.shortcuts.shapes import Masker, Piece
from catalogs.catalog import Catalog
from catalogs.constraints import Constraint, basic_constraints, either
from tripforge.queries import Query
from tripforge.sandbox import Sandbox
from tripforge.trip import Trip

_WELL_KNOWN = 3  # examples of a shape
_LEAST_CONFIDENCE = 0.7
_LONGEST_KEYWORD = 4  # in words, Chinese characters and marks
_WORD = re.compile(r"[a-z']+|\S")
_ALTERNATIVE = re.compile(r"(?:[；;] ?(?:或者?|or)? ?)?[（(][ab][）)]")

Confidences = dict[Rule, float]


@dataclass(slots=True)
class _Example:
    piece: Piece
    query: Query
    rules: list[Rule] | None = None  # worked out when it is first asked, as few are


class _Index:
    """For each cue, some examples that have it, and the rules that nearly all of those follow."""

    def __init__(self, book: RuleBook, most_examples: int, caution: float) -> None:
        self._book, self._most_examples, self._caution = book, most_examples, caution
        self.examples: defaultdict[str, list[_Example]] = defaultdict(list)
        self._meanings: dict[str, Confidences] = {}

    def add(self, cues: Iterable[str], example: _Example) -> None:
        for cue in cues:
            examples = self.examples[cue]
            if not examples or (len(examples) < self._most_examples and examples[-1].query is not example.query):
                examples.append(example)

    def knows_well(self, cue: str) -> bool:
        return len(self.examples.get(cue, ())) >= _WELL_KNOWN

    def meaning(self, cue: str) -> Confidences:
        if cue not in self._meanings:
            examples = self.examples.get(cue, [])
            hits: Counter[Rule] = Counter()
            for example in examples:
                if example.rules is None:
                    example.rules = self._book.rules_that_fit(example.piece, example.query)
                hits.update(example.rules)
            least_hits = _LEAST_CONFIDENCE * len(examples)
            likely = (rule for rule in hits if hits[rule] >= least_hits)
            shares = {rule: hits[rule] / (len(examples) + self._caution * rule.doubt) for rule in likely}
            self._meanings[cue] = {rule: share for rule, share in shares.items() if share >= _LEAST_CONFIDENCE}
        return self._meanings[cue]


class Tables:
    """A cue means what nearly all the published queries that have it ask for.

    The cues of one table are the shapes of whole sentences and clauses. Those of the other are also keywords: any few
    words of a clause, so that it can read a clause that it has never seen.
    """

    def __init__(self, sandbox: Sandbox, catalog: Catalog, published: Iterable[Query]) -> None:
        self._masker = Masker(sandbox, catalog.conventions)
        self._book = RuleBook(sandbox, catalog, self._masker)
        self._sentences = _Index(self._book, most_examples=16, caution=0.4)
        self._clauses = _Index(self._book, most_examples=16, caution=0.4)
        self._keywords = _Index(self._book, most_examples=40, caution=1)  # among so many, some fit by chance
        for whole in published:
            query = replace(whole, record={})  # the other fields are never read, and take most of the memory
            for sentence in self._masker.masked(query.text, query.trip).sentences():
                for part in sentence.split(_ALTERNATIVE):
                    self._learn(part, query)

    def by_shapes(self, text: str, trip: Trip) -> list[str]:
        return self._programs(text, trip, keywords=False)

    def by_keywords(self, text: str, trip: Trip) -> list[str]:
        return self._programs(text, trip, keywords=True)

    def _learn(self, sentence: Piece, query: Query) -> None:
        self._sentences.add([sentence.shape], _Example(sentence, query))
        for clause in sentence.clauses():
            example = _Example(clause, query)
            if not self._clauses.knows_well(clause.shape):
                self._keywords.add(_keywords(clause), example)
            self._clauses.add([clause.shape], example)

    def _programs(self, text: str, trip: Trip, keywords: bool) -> list[str]:
        wishes = []
        for sentence in self._masker.masked(text, trip).sentences():
            parts = [list(self._read(part, trip, keywords)) for part in sentence.split(_ALTERNATIVE)]
            is_choice = len(parts) == 3  # a lead-in, (A) and (B)
            wishes += _one_of(parts[1:]) if is_choice else [wish for part in parts for wish in part]
        return list(dict.fromkeys(constraint.program for constraint in (*basic_constraints(trip), *wishes)))

    def _read(self, sentence: Piece, trip: Trip, keywords: bool) -> Iterator[Constraint]:
        """A sentence is read whole if it can be, since a requirement may take values from several of its clauses."""
        whole = self._sentences.meaning(sentence.shape)
        is_one_rule = any(len(rule.slots) == len(sentence.slots) > 1 for rule in whole)
        if is_one_rule or self._sentences.knows_well(sentence.shape):
            yield from self._book.apply(whole, sentence, trip)
            return
        for clause in sentence.clauses():
            confidences = dict(self._clauses.meaning(clause.shape))
            if keywords and not self._clauses.knows_well(clause.shape):
                for keyword in _keywords(clause):
                    for rule, confidence in self._keywords.meaning(keyword).items():
                        confidences[rule] = max(confidence, confidences.get(rule, 0))
            yield from self._book.apply(confidences, clause, trip)


def _keywords(clause: Piece) -> list[str]:
    """Each comes with the clause's marks: "a night" means a price only beside a figure."""
    words, marks = _WORD.findall(clause.shape), "".join(sorted({slot.mark for slot in clause.slots}))
    keywords = []
    for start in range(len(words)):
        keyword = marks
        for word in words[start : start + _LONGEST_KEYWORD]:
            keyword += " " + word
            keywords.append(keyword)
    return keywords


def _one_of(alternatives: list[list[Constraint]]) -> list[Constraint]:
    """To meet the only alternative that could be read is to meet the choice."""
    branches = list(dict.fromkeys(wishes[0] for wishes in alternatives if wishes))
    return [either(*branches)] if len(branches) == 2 else branches

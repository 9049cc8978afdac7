"""A query's text, read and matched with its programs: what every text rule is given."""

import re
from dataclasses import dataclass
from functools import cached_property

from audit.findings import Code, Finding, Severity
from audit.text.alignment import FACT_TAGS, Statement, align
from audit.text.claims import Fact, claims_of
from audit.text.clauses import Clause, split_clauses
from audit.text.lexicon import label_key
from audit.text.names import find_names
from audit.text.quantities import fold_quantities
from audit.text.respectively import pair_respectively
from audit.text.tokens import Span, Token, scan
from tripforge.cities import find_city
from tripforge.queries import Query

TEXT_FIELD = "nature_language"
_FREE_FORM_TAGS = ("easy", "medium", "human", "preference")
_LONGEST_QUOTE = 80
_QUOTED = re.compile(r'["“「]([^"“”「」\n]+)["”」]')
# Matching values takes work that grows with their square.
MAX_TEXT_CHARACTERS = 10_000
MAX_PROGRAMS = 100
MAX_VALUES = 300


class TooLargeError(ValueError):
    """A query is past one of the limits."""


def is_too_large(query: Query) -> bool:
    return len(query.text) > MAX_TEXT_CHARACTERS or len(query.programs) > MAX_PROGRAMS


def _refuse_many(values: int, where: str) -> None:
    if values > MAX_VALUES:
        raise TooLargeError(
            f"There are {values:,} names, numbers and other values in the {where}; the limit is {MAX_VALUES}."
        )


@dataclass(eq=False)
class Reading:
    query: Query
    tokens: list[Token]
    clauses: list[Clause]
    statements: list[Statement]  # one for each claim of the programs, stated or not
    taken: set[Token]
    free_form: bool  # written by a person, who may hint at a requirement and add wishes that no program checks

    @cached_property
    def agreeing(self) -> list[Statement]:
        """The statements whose values are all right, and whose sense is therefore worth checking."""
        return [found for found in self.statements if found.agrees and found.claim.shape != "literals"]

    @cached_property
    def quoted(self) -> list[Span]:
        """What stands between quotes. Quotes inside a name do not count."""
        text = self.query.text
        for token in self.tokens if _QUOTED.search(text) else ():
            if "name" in token.tags:
                text = text[: token.start] + "x" * (token.end - token.start) + text[token.end :]
        return [match.span(1) for match in _QUOTED.finditer(text)]

    def quote(self, span: Span) -> str:
        words = self.query.text[slice(*span)]
        return repr(words if len(words) <= _LONGEST_QUOTE else words[:_LONGEST_QUOTE] + "…")

    def finding(
        self,
        code: Code,
        message: str,
        span: Span | None,
        suggestion: str | None = None,
        *,
        if_free_form: Severity | None = None,
    ) -> Finding:
        severity = if_free_form if self.free_form else None
        return code.at(self.query.uid, TEXT_FIELD, message, span=span, suggestion=suggestion, severity=severity)


def is_free_form(query: Query) -> bool:
    """Whether a person wrote the query, as its record tells. A reworded text cannot change the answer."""
    record = query.record
    if "hard_logic_nl" in record or "generation_profile" in record:
        return False
    return not query.programs or "limit_rooms" in record or str(record.get("tag")).startswith(_FREE_FORM_TAGS)


def _hide_cities_of_names(text: str, tokens: list[Token]) -> None:
    """Once two cities are given, the city of "Wuhan Zoo" is only a word of a name that no program has."""
    cities = [position for position, token in enumerate(tokens) if "city" in token.tags]
    for position in cities[2:]:
        city = tokens[position]
        for word in tokens[position - 1 : position + 2]:
            gap = text[min(city.end, word.end) : max(city.start, word.start)]
            if "word" in word.tags and (gap == " " and text[word.start].isupper() if gap else word.start > city.start):
                city.tags = word.tags


def _tokens(query: Query, facts: list[Fact], loose_labels: list[Fact]) -> list[Token]:
    """Names, and labels outside the official lists, are found first: they may hold digits, cities or negations."""
    labels = {fact.spelling: fact.value for fact in facts if fact.tag == "label" and not label_key(fact.spelling)}
    labels |= {fact.spelling: fact.value for fact in loose_labels}
    cities = [city for city in (query.trip.start_city, query.trip.target_city) if not find_city(city)]
    names = [str(fact.value) for fact in facts if fact.tag == "name"]
    tokens = scan(query.text, find_names(query.text, [*names, *labels, *cities]))
    for token in tokens if labels or cities else ():
        if "name" in token.tags and token.value in labels:
            token.tags, token.value = frozenset(["label"]), labels[str(token.value)]
        elif "name" in token.tags and token.value in cities:
            token.tags = frozenset(["city"])
    _hide_cities_of_names(query.text, tokens)
    return fold_quantities(query.text, tokens)


def read_text(query: Query, free_form: bool) -> Reading:
    if is_too_large(query):
        raise TooLargeError(
            f"The query has {len(query.text):,} characters and {len(query.programs):,} programs; "
            f"the limits are {MAX_TEXT_CHARACTERS:,} and {MAX_PROGRAMS}."
        )
    statements = [
        Statement(index, claim, [None] * len(claim.facts))
        for index, program in enumerate(query.programs)
        for claim in claims_of(program)
    ]
    facts = [fact for statement in statements for fact in statement.claim.facts]
    _refuse_many(len(facts), "programs")
    tokens = _tokens(query, facts, [])
    if len(tokens) > MAX_VALUES:
        _refuse_many(sum(not FACT_TAGS.isdisjoint(token.tags) for token in tokens), "text")
    if wanted := {fact.value: fact for fact in facts if fact.tag == "label"}:
        present = {token.value for token in tokens if "label" in token.tags}
        # Another official label in its place is a different label, however alike the two look.
        if present < wanted.keys():
            tokens = _tokens(query, facts, [fact for key, fact in wanted.items() if key not in present])
    if any("respectively" in token.tags for token in tokens):
        pair_respectively(tokens)
    clauses = split_clauses(tokens)
    return Reading(query, tokens, clauses, statements, align(statements, clauses, query.trip.days), free_form)

"""The query that is being checked, with its reading, and the findings that can be made on it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from audit.findings import TEXT, Code, Finding
from audit.text.codes import ADDED, CHANGED, DROPPED, UNVERIFIED
from audit.text.reader.model import Reading
from audit.text.reader.tokens import SENTENCE_ENDS, Span, Token, overlap
from tripforge.queries import Query

_FREE_FORM_TAGS = ("easy", "medium", "human", "preference")
_OF_WHOLE_WISHES = (ADDED, CHANGED, DROPPED)
_LONGEST_QUOTE = 80


def is_generated(query: Query) -> bool:
    return "hard_logic_nl" in query.record or "generation_profile" in query.record


def is_free_form(query: Query) -> bool:
    """Whether a person wrote the query, as its record tells. A reworded text cannot change the answer."""
    record = query.record
    if "annotation" in record:
        return True
    if is_generated(query):
        return False
    return not query.programs or "limit_rooms" in record or str(record.get("tag")).startswith(_FREE_FORM_TAGS)


def tags_of(tokens: Iterable[Token]) -> frozenset[str]:
    return frozenset().union(*(token.tags for token in tokens))


@dataclass(eq=False)
class ReadQuery:
    query: Query
    reading: Reading
    free_form: bool  # written by a person, who may hint at a requirement and add wishes that no program checks
    allows_nicknames: bool  # an unknown name may be a nickname, since the sandbox would know another place
    describes: bool  # a program that the reader did not find is of a place or a service picked by a description

    def quote(self, span: Span) -> str:
        words = self.reading.words(span)
        return repr(words if len(words) <= _LONGEST_QUOTE else words[:_LONGEST_QUOTE] + "…")

    def finding(self, code: Code, message: str, span: Span | None, suggestion: str | None = None) -> Finding:
        return code.at(self.query.uid, TEXT, message, span=span, suggestion=suggestion)

    def fault(
        self, code: Code, message: str, span: Span | None, suggestion: str | None = None, *, sure: bool
    ) -> Finding:
        """An error if the evidence is sure. Otherwise the text is only unverified."""
        may_be_described = code in _OF_WHOLE_WISHES and self.describes
        if sure and not may_be_described and not any(token.has("respectively") for token in self.unread_tokens):
            return self.finding(code, message, span, suggestion)
        return self.finding(UNVERIFIED, f"{message} This may be a misreading.", span)

    @cached_property
    def _sentence_ends(self) -> list[int]:
        return [token.start for token in self.reading.tokens if not token.tags.isdisjoint(SENTENCE_ENDS)]

    def sentence_round(self, span: Span) -> Span:
        start = max((end for end in self._sentence_ends if end < span[0]), default=0)
        return start, min((end for end in self._sentence_ends if end >= span[1]), default=len(self.reading.text))

    def surroundings(self, span: Span) -> Span:
        """A span with the words that could bear on it: all those up to the trip or the next wish, on either side."""
        start = max((other[1] for other in self._landmarks if other[1] <= span[0]), default=0)
        end = min((other[0] for other in self._landmarks if other[0] >= span[1]), default=len(self.reading.text))
        return start, end

    @cached_property
    def _landmarks(self) -> list[Span]:
        facts = [token.span for token in self.reading.tokens if token.has("trip_fact")]
        return facts + [wish.span for wish in self.reading.simple_wishes]

    def is_understood(self, span: Span) -> bool:
        """Whether the reader knew every word round a span, and had a use for it."""
        if not self.doubtful_tokens:
            return True
        surroundings = self.surroundings(span)
        return not any(overlap(surroundings, token.span) for token in self.doubtful_tokens)

    @cached_property
    def doubtful_tokens(self) -> list[Token]:
        """The unread words, and the unknown ones that were passed over as a reason or as chat."""
        return self.unread_tokens + [token for token in self.reading.tokens if token.used and "unknown" in token.tags]

    def gives_reason(self, span: Span) -> bool:
        """Whether a span's sentence explains a wish, and so may mention things without asking for them."""
        return "reason" in self.tags_in(self.sentence_round(span))

    def tokens_in(self, span: Span) -> list[Token]:
        return [token for token in self.reading.tokens if span[0] <= token.start < span[1]]

    def tags_in(self, span: Span) -> frozenset[str]:
        return tags_of(self.tokens_in(span))

    @cached_property
    def names(self) -> set[str]:
        """The places that the text names."""
        return {str(token.value) for token in self.reading.tokens if "name" in token.tags}

    @cached_property
    def unread_tokens(self) -> list[Token]:
        return [token for span in self.reading.unread for token in self.tokens_in(span)]

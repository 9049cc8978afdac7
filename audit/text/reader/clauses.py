"""A clause: the tokens that state one wish, with the remarks on it."""

from msgspec import Struct

from audit.text.reader.anchors import anchors_in
from audit.text.reader.tokens import Span, Token, span_of


class Clause(Struct, eq=False):
    tokens: list[Token]
    joint: frozenset[str] = frozenset()  # the tags of what parts it from the clause before
    sentence: int = 0
    tags: frozenset[str] = frozenset()  # these two follow from the tokens
    anchors: list[str] = []
    remarks: list["Clause"] = []
    shared: list[Token] = []  # words of an earlier clause that hold for this one too
    refused: bool = False  # a later phrase refuses it, as "so skip them" does

    def __post_init__(self) -> None:
        self.tags = frozenset().union(*[token.tags for token in self.tokens])
        self.anchors = [anchor for _, anchor in anchors_in(self.tokens)]

    @property
    def span(self) -> Span:
        return span_of(self.tokens)

    @property
    def asks(self) -> bool:
        """Whether it has the heart of a wish."""
        return len(self.anchors) > self.anchors.count("trip")

    def has(self, *tags: str) -> bool:
        return not self.tags.isdisjoint(tags)

    def find(self, *tags: str) -> list[Token]:
        """The tokens with any of these tags that nothing has used yet."""
        if self.tags.isdisjoint(tags):
            return []
        return [token for token in self.tokens if not token.used and not token.tags.isdisjoint(tags)]

    def take(self, *tags: str) -> list[Token]:
        """As `find`, and uses them up."""
        return use(self.find(*tags))

    def numbers(self, *units: str | None) -> list[Token]:
        if "number" not in self.tags:
            return []
        return [token for token in self.tokens if token.unit in units and not token.used and "number" in token.tags]

    def before(self, token: Token) -> list[Token]:
        """Nearest first."""
        return self.tokens[: self.tokens.index(token)][::-1]

    def after(self, token: Token) -> list[Token]:
        return self.tokens[self.tokens.index(token) + 1 :]

    def absorb(self, other: "Clause") -> None:
        """Takes in a later phrase. A token without width stands for the joint."""
        position = other.tokens[0].start
        self.tokens += [Token(other.joint | {"pause"}, position, position, used=True), *other.tokens]
        self.tags |= other.tags | other.joint
        self.anchors += other.anchors
        self.remarks += other.remarks


def use(tokens: list[Token]) -> list[Token]:
    for token in tokens:
        token.used = True
    return tokens

"""Matching each claim of the programs with the clause that states it."""

from collections import defaultdict
from dataclasses import dataclass, field

from audit.text.claims import Claim, Fact
from audit.text.clauses import Clause
from audit.text.senses import bound_of, is_negated
from audit.text.tokens import Span, Token

# The tags that show a clause to be about a topic. The first is the topic's own.
TOPIC_TAGS = {
    "dining": ("dining", "meal"),
    "lodging": ("lodging", "stay", "room"),
    "sights": ("sights", "visit", "ticket"),
    "local": ("local", "mode"),
    "intercity": ("intercity", "service"),
    "total": ("total",),
    "outbound": ("outbound",),
    "return": ("return",),
}
FACT_TAGS = frozenset(["name", "label", "number", "clock", "day", "mode", "service", "meal", "bed", "free"])
# A clause may hold the wrong one of these and still be recognisably about the claim.
_REPLACEABLE = frozenset(["number", "clock", "bed", "service"])
_COUNTED = frozenset(["room", "car", "ticket"])
_ORDERING = frozenset(["before", "after", "before_it", "after_it", "earlier", "first", "then"])
_ROUNDING_KM = 0.0100001


@dataclass(slots=True, eq=False)
class Statement:
    """A claim, and the tokens that state its facts."""

    program: int
    claim: Claim
    tokens: list[Token | None]  # parallel to the facts; a token may hold the wrong value
    clauses: list[Clause] = field(default_factory=list)  # those of its tokens, in order
    context: list[Clause] = field(default_factory=list)  # the clauses beside them that state nothing else
    agrees: bool = False  # every fact is there with its right value

    @property
    def field(self) -> str:
        return f"hard_logic_py[{self.program}]"

    @property
    def span(self) -> Span:
        return self.clauses[0].span[0], max(clause.span[1] for clause in self.clauses)

    @property
    def stated(self) -> list[tuple[Fact, Token]]:
        return [(fact, token) for fact, token in zip(self.claim.facts, self.tokens, strict=True) if token]

    def tags(self, *, context: bool = False) -> set[str]:
        clauses = self.clauses + self.context if context else self.clauses
        return set().union(*(clause.tags for clause in clauses))


def states(token: Token, fact: Fact) -> bool:
    """Whether a token has the fact's value. A distance may be rounded to ten metres."""
    if fact.tag == "free":
        return True
    if isinstance(token.value, float) and isinstance(fact.value, float):
        tolerance = _ROUNDING_KM if fact.unit == "km" and abs(round(fact.value, 2) - fact.value) > 1e-9 else 1e-9
        return abs(token.value - fact.value) < tolerance and _unit_fits(token, fact)
    return token.value == fact.value


def _unit_fits(token: Token, fact: Fact) -> bool:
    return (
        token.unit is None or fact.unit == token.unit or (fact.unit == "any" and token.unit not in ("days", "people"))
    )


def _may_replace(token: Token, claim: Claim) -> bool:
    """Whether a token with another value may be the claim's first fact gone wrong."""
    fact = claim.facts[0]
    if fact.tag not in _REPLACEABLE or claim.shape == "literals" or token.unit in ("days", "people", "nights"):
        return False
    return not ("weak" in token.tags and fact.unit) and not (claim.cue in _COUNTED and token.unit)


def _number_support(claim: Claim, clause: Clause, token: Token) -> float:
    """What a number's unit, and the noun that it counts, say for the claim or against it."""
    unit = claim.facts[0].unit
    support = 1.5 if unit and token.unit == unit else 0
    if "budget" in clause.tags:
        support += 1 if unit == "money" else -1
    if counted := {tag for noun in clause.after(token)[:2] for tag in noun.tags & _COUNTED}:
        support += 1 if claim.cue in counted else -1
    return support


class _Aligner:
    def __init__(self, clauses: list[Clause], trip_days: int) -> None:
        self.clauses = clauses
        self.tokens: defaultdict[str, list[Token]] = defaultdict(list)
        self.sentence_tags: defaultdict[int, set[str]] = defaultdict(set)
        self.stating: dict[Fact, set[int]] = {}  # the clauses that hold each fact's value
        self.taken: set[Token] = set()
        self.anchors: set[int] = set()  # the clauses that state something
        self.anchored_sentences: set[int] = set()
        for clause in clauses:
            self.sentence_tags[clause.sentence] |= clause.tags
            for token in clause.tokens:
                if "last_day" in token.tags:
                    token.tags, token.value = frozenset(["day", "weak"]), float(trip_days)
                for tag in token.tags & FACT_TAGS:
                    self.tokens[tag].append(token)

    def candidates(self, fact: Fact) -> list[Token]:
        if fact.tag == "free":
            return self.tokens["free"] + [token for token in self.tokens["number"] if token.value == 0]
        return self.tokens[fact.tag]

    def fit(self, claim: Claim, token: Token) -> float:
        """How well a token serves as the claim's first fact; 0 if it cannot."""
        fact, clause = claim.facts[0], self.clauses[token.clause]
        right, weak = states(token, fact), "weak" in token.tags
        if not (right or _may_replace(token, claim)) or (weak and claim.optional):
            return 0
        cues = (claim.cue,) if claim.cue else TOPIC_TAGS.get(claim.topic or "", ())
        cued = 2 if not clause.tags.isdisjoint(cues) else not self.sentence_tags[clause.sentence].isdisjoint(cues)
        support = sum(self.nearness(other, token) for other in claim.facts[1:])
        if fact.tag == "name" and not self.sentence_tags[clause.sentence].isdisjoint(_ORDERING):
            support += {"order": 3, "list": -1}.get(claim.shape, 0)
        elif fact.tag == "number":
            if claim.cue in _COUNTED and (not cued or (not right and cued < 2)):
                return 0
            support += _number_support(claim, clause, token)
        elif fact.tag in ("mode", "service", "meal"):
            support += claim.relation == "only" and not clause.tags.isdisjoint(("only", "all"))
            in_passing = "number" in clause.tags and not clause.tags.isdisjoint(("budget", "car"))
            support -= 3 * (in_passing or "ticket" in self.sentence_tags[clause.sentence] or "clock" in clause.tags)
        if (weak or not right) and fact.tag != "bed" and not cued and support <= 0:
            return 0
        if right and len(self.tokens[fact.tag]) > 1:
            support += fact.negated is not None and is_negated(self.clauses, token) is fact.negated
            support += fact.op is not None and (bound_of(clause, token).op or " ")[0] == fact.op[0]
        return max(0.1, 5 * right + cued + support - 3 * clause.remark - weak)

    def nearness(self, fact: Fact, anchor: Token) -> float:
        sentence = self.clauses[anchor.clause].sentence
        if fact not in self.stating:
            self.stating[fact] = {token.clause for token in self.candidates(fact) if states(token, fact)}
        distances = [
            abs(index - anchor.clause) for index in self.stating[fact] if self.clauses[index].sentence == sentence
        ]
        weight = 4 if fact.tag in ("name", "clock") else 1
        return weight + 2 / (1 + min(distances)) if distances else 0

    def anchor(self, statements: list[Statement]) -> None:
        """Give each claim its first fact, best fits first."""
        fits = [
            (-fit, number, token.start, statement, token)
            for number, statement in enumerate(statements)
            for token in self.candidates(statement.claim.facts[0])
            if (fit := self.fit(statement.claim, token)) > 0
        ]
        for *_, statement, token in sorted(fits, key=lambda entry: entry[:3]):
            if statement.tokens[0] is None and (token not in self.taken or self.is_shared(statement.claim, token)):
                self.take(statement, 0, token)
                self.take_rest_of_list(statement, token)
        for statement in statements:
            if statement.tokens[0] is None:
                self.anchor_elsewhere(statement)

    def take_rest_of_list(self, statement: Statement, anchor: Token) -> None:
        """Names that belong together are taken together, before another claim to one of them is heard."""
        sentence = self.clauses[anchor.clause].sentence
        for position, fact in enumerate(statement.claim.facts):
            if position and fact.tag in ("name", "label"):
                found = [
                    token for token in self.tokens[fact.tag] if token.value == fact.value and token not in self.taken
                ]
                found = [token for token in found if self.clauses[token.clause].sentence == sentence]
                if found:
                    self.take(statement, position, min(found, key=lambda token: abs(token.start - anchor.start)))

    def is_shared(self, claim: Claim, token: Token) -> bool:
        """One "by train" may serve for there and back."""
        return claim.shape == "service" and self.clauses[token.clause].tags >= {"outbound", "return"}

    def anchor_elsewhere(self, statement: Statement) -> None:
        """A claim whose first fact is missing is still found by a later name, label, time or mode."""
        for position, fact in enumerate(statement.claim.facts):
            if position and (fact.tag in ("name", "label", "clock") or fact.tag == statement.claim.facts[0].tag):
                for token in self.candidates(fact):
                    if token not in self.taken and states(token, fact) and not self.clauses[token.clause].remark:
                        self.take(statement, position, token)
                        return

    def take(self, statement: Statement, position: int, token: Token) -> None:
        statement.tokens[position] = token
        self.taken.add(token)
        self.anchors.add(token.clause)
        self.anchored_sentences.add(self.clauses[token.clause].sentence)

    def reach(self, first: int, last: int) -> range:
        """These clauses, and those round them in their sentence or list item up to the next that states something."""
        clauses, anchors = self.clauses, self.anchors
        while first and first - 1 not in anchors and clauses[first - 1].sentence == clauses[first].sentence:
            first -= 1
        while last + 1 < len(clauses) and last + 1 not in anchors:
            here, following = clauses[last], clauses[last + 1]
            explains = here.listed and following.item == here.item and following.sentence not in self.anchored_sentences
            if following.sentence != here.sentence and not explains:
                break
            last += 1
        return range(first, last + 1)

    def complete(self, statement: Statement, anchor: Token, reach: range, *, exactly: bool) -> None:
        """Find the other facts near the first: with their right values, or else whatever stands in their place."""
        for position, fact in enumerate(statement.claim.facts):
            if statement.tokens[position] is not None:
                continue
            found = [
                token
                for token in self.candidates(fact)
                if (token.clause in reach or (exactly and self.serves_from_afar(statement, fact, token, anchor)))
                and (token not in self.taken or fact.tag == "day")
                and (
                    states(token, fact)
                    if exactly
                    else "weak" not in token.tags and not self.clauses[token.clause].remark
                )
            ]
            if found:
                self.take(statement, position, min(found, key=lambda token: abs(token.clause - anchor.clause)))

    def serves_from_afar(self, statement: Statement, fact: Fact, token: Token, anchor: Token) -> bool:
        """A fact may follow in a sentence of its own, and "on day 2" may open several requirements."""
        here, there = self.clauses[anchor.clause], self.clauses[token.clause]
        if fact.tag == "day" and token.clause < anchor.clause:
            nearer = any(token.start < day.start and day.clause <= anchor.clause for day in self.tokens["day"])
            return here.sentence == there.sentence and not nearer
        others = self.anchors - {own.clause for own in statement.tokens if own}
        follows = here.item == there.item and token.clause > anchor.clause
        return follows and others.isdisjoint(range(anchor.clause + 1, token.clause + 1))


def align(statements: list[Statement], clauses: list[Clause], trip_days: int) -> set[Token]:
    """Fill in the statements, and return the tokens that they have taken."""
    aligner = _Aligner(clauses, trip_days)
    aligner.anchor(statements)
    found = [(statement, token) for statement in statements if (token := next(filter(None, statement.tokens), None))]
    reaches = [aligner.reach(token.clause, token.clause) for _, token in found]
    for exactly in (True, False):
        for (statement, token), reach in zip(found, reaches, strict=True):
            if None in statement.tokens:
                aligner.complete(statement, token, reach, exactly=exactly)
    for statement, _ in found:
        own = sorted({token.clause for token in statement.tokens if token})
        statement.clauses = [clauses[index] for index in own]
        statement.context = [clauses[index] for index in aligner.reach(own[0], own[-1]) if index not in aligner.anchors]
        statement.agrees = None not in statement.tokens and all(states(token, fact) for fact, token in statement.stated)
    return aligner.taken

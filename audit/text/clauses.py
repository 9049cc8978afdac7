"""Grouping tokens into clauses, sentences and list items."""

from dataclasses import dataclass, field

from audit.text.tokens import Span, Token

VALUES = frozenset(["name", "label", "mode", "service", "meal", "bed", "clock"])
DEMANDS = frozenset(["wish", "verb", "neg", "neg_after", "only"])

_PREDICATES = DEMANDS | {"number", "gloss", "allow", "meet"}
_JOINTS = frozenset(["stop", "line", "item", "semicolon", "comma", "colon", "and", "or", "otherwise", "but"])
_BREAKS = _JOINTS | {"open", "close"}
_ENDS_SENTENCE = frozenset(["stop", "line", "item"])
_DIRECTIONS = frozenset(["outbound", "return"])
_SUBJECTS = frozenset(["dining", "lodging", "sights", "activity", "local", "intercity", "transport"])
_CONJUNCTIONS = frozenset(["and", "or"])


@dataclass(slots=True, eq=False)
class Clause:
    joint: set[str]  # the tags of what parts it from the clause before
    tokens: list[Token] = field(default_factory=list)
    tags: set[str] = field(default_factory=set)  # of all its tokens
    aside: bool = False  # in brackets
    index: int = 0
    sentence: int = 0
    item: int = 0  # its line or list item
    listed: bool = False  # its item has a number or a bullet
    remark: bool = False  # says how a requirement is counted or what it leaves free, and asks for nothing

    @property
    def span(self) -> Span:
        return self.tokens[0].start, self.tokens[-1].end

    def before(self, token: Token) -> list[Token]:
        return self.tokens[: self.tokens.index(token)]

    def after(self, token: Token) -> list[Token]:
        return self.tokens[self.tokens.index(token) + 1 :]


def _fragments(tokens: list[Token]) -> list[tuple[list[Token], Clause]]:
    """The stretches between joints, each with the joints before it. A stretch runs on round a bracket."""
    fragments: list[tuple[list[Token], Clause]] = []
    joints: list[Token] = []
    current: Clause | None = None
    outside: list[Clause | None] = []
    for token in tokens:
        tags = token.tags
        if not _BREAKS.isdisjoint(tags):
            if "open" in tags:
                outside.append(current)
            if "line" in tags:
                outside.clear()
            current = outside.pop() if outside and "close" in tags else None
            joints = [] if current else [*joints[-8:], token]
            if "neg" not in tags:
                continue
        if current is None:
            current = Clause({tag for joint in joints for tag in joint.tags}, aside=bool(outside))
            fragments.append((joints, current))
            joints = []
        current.tokens.append(token)
        current.tags |= tags
    return fragments


def _family(tokens: list[Token]) -> frozenset[str] | None:
    """The sort of the first value among these tokens, if no verb comes before it."""
    for token in tokens:
        if values := token.tags & VALUES:
            return frozenset(["name"]) if "label" in values else values
        if not token.tags.isdisjoint(("verb", "wish", "budget")):
            break
    return None


def _completes_phrase(clause: Clause, fragment: Clause) -> bool:
    """Whether an "and" or an "or" joins mere words, as in "food and drink" or "by train there and back"."""
    if not _DIRECTIONS.isdisjoint(fragment.tags) and not _DIRECTIONS.isdisjoint(clause.tags):
        if clause.tags.isdisjoint(_PREDICATES | VALUES):  # "the outbound and the return leg must be by train"
            return True
        return ("service" in clause.tags) != ("service" in fragment.tags) and fragment.tags.isdisjoint(("wish", "neg"))
    two_subjects = clause.tokens[-1].tags & _SUBJECTS and fragment.tokens[0].tags & _SUBJECTS
    if two_subjects and clause.tags.isdisjoint(VALUES | {"number", "free"}):  # "keep meal and hotel costs under 500"
        return True
    is_empty = fragment.tags.isdisjoint(_PREDICATES | VALUES | {"word", "free", "day"})
    return is_empty or clause.tags.isdisjoint(_PREDICATES | VALUES)


def _continues(clause: Clause, fragment: Clause) -> bool:
    """Whether a fragment is the rest of a phrase, or the next entry of a list, that the clause has begun."""
    joint = fragment.joint
    if fragment.aside != clause.aside or "stop" in joint or "but" in joint:
        return False
    conjoined, bare = joint <= _CONJUNCTIONS, _PREDICATES.isdisjoint(fragment.tags)
    if conjoined and _completes_phrase(clause, fragment):
        return True
    family = _family(fragment.tokens)
    if family is None or ("neg" in fragment.tokens[0].tags and "neg" not in joint):
        return False
    if "colon" in joint and VALUES.isdisjoint(clause.tags):
        of_places = not clause.tags.isdisjoint(("verb", "dining", "lodging", "sights"))
        return clause.tags.isdisjoint(("meet", "city")) and ("item" not in joint or (bare and of_places))
    if family != _family(clause.tokens[::-1]) or ("service" in family and not _DIRECTIONS.isdisjoint(fragment.tags)):
        return False
    if "item" in joint:
        return bare and "lead" in clause.tags
    two_wishes = "wish" in fragment.tags and "or" not in joint and not DEMANDS.isdisjoint(clause.tags)
    two_figures = "number" in clause.tags and "number" in fragment.tags
    return bare or _PREDICATES.isdisjoint(clause.tags) or (conjoined and not two_wishes and not two_figures)


def _join_particle(clause: Clause) -> None:
    """The "out" of "leave A and B out" bans what stands between it and its verb."""
    verb = next(token for token in clause.tokens if "separable" in token.tags)
    last = clause.tokens[-1]
    if "particle" in last.tags and any(token.tags & VALUES for token in clause.after(verb)):
        verb.tags = frozenset(["neg"])
        clause.tags.add("neg")


def split_clauses(tokens: list[Token]) -> list[Clause]:
    clauses: list[Clause] = []
    host: Clause | None = None  # the last clause that a list could continue
    sentence = item = 0
    for joints, fragment in _fragments(tokens):
        last = clauses[-1] if clauses and fragment.aside else host
        if last and _continues(last, fragment):
            last.tokens += [joint for joint in joints if joint not in fragment.tokens] + fragment.tokens
            last.tags |= fragment.tags
            continue
        if not fragment.aside and not _ENDS_SENTENCE.isdisjoint(fragment.joint):
            sentence += 1
            item += "line" in fragment.joint or "item" in fragment.joint
        fragment.index, fragment.sentence, fragment.item = len(clauses), sentence, item
        fragment.listed = "item" in fragment.joint or (
            "line" not in fragment.joint and bool(clauses) and clauses[-1].listed
        )
        clauses.append(fragment)
        host = host if fragment.aside else fragment
    for clause in clauses:
        if "particle" in clause.tags and "separable" in clause.tags:
            _join_particle(clause)
        previous = clauses[clause.index - 1]
        runs_on = previous.remark and previous.sentence == clause.sentence and _PREDICATES.isdisjoint(clause.tags)
        permits = "allow" in clause.tags and clause.tags.isdisjoint(("only", "neg", "wish"))
        explains = ("gloss" in clause.tags or clause.aside) and "wish" not in clause.tags
        clause.remark = explains or permits or runs_on
        for token in clause.tokens:
            token.clause = clause.index
    return clauses

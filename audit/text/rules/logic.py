"""AND stays AND and OR stays OR, among the entries of a list and among requirements."""

from collections.abc import Iterator
from itertools import pairwise

from audit.findings import Code, Finding
from audit.text.alignment import Statement
from audit.text.clauses import VALUES, Clause
from audit.text.reading import Reading
from audit.text.senses import is_negated
from audit.text.tokens import Span

OR_MADE_AND = Code("or_made_and", "error", "The text demands everything where its program takes any one.")
AND_MADE_OR = Code("and_made_or", "error", "The text offers a choice where its programs demand everything.")
WEAKENED = Code(
    "weakened_requirement", "error", "The text allows more than its program: an example, or a wish that may be dropped."
)
NARROWED = Code("narrowed_requirement", "error", "The text allows only what its program merely asks for.")

_CHOICE = frozenset(["or", "otherwise"])
_SUBJECTS = VALUES | {"dining", "lodging", "sights", "number", "verb"}


def _opens_choice(clause: Clause) -> bool:
    """Whether a clause says "one of the following" of requirements, and not of places."""
    if "meet" in clause.tags and "min" in clause.tags and _SUBJECTS.isdisjoint(clause.tags - {"number"}):
        return any("weak" in token.tags for token in clause.tokens)
    return "any" in clause.tags and not clause.aside and ("meet" in clause.tags or _SUBJECTS.isdisjoint(clause.tags))


def _list(reading: Reading, statement: Statement) -> Iterator[Finding]:
    claim, span = statement.claim, statement.span
    entries = sorted(
        (token for fact, token in statement.stated if fact.tag == claim.facts[0].tag), key=lambda token: token.start
    )
    tags = statement.tags()
    quoted = f"{reading.quote(span)}"
    if claim.relation == "only" and "only" not in statement.tags(context=True) and tags.isdisjoint(("all", "number")):
        yield reading.finding(
            WEAKENED, f"{quoted} does not say 'only', as {statement.field} does.", span, if_free_form="warning"
        )
    if claim.relation in ("all", "any") and entries[0].tags & {"name", "label", "meal"}:
        if any("only" in token.tags for token in reading.clauses[entries[0].clause].before(entries[0])):
            yield reading.finding(
                NARROWED,
                f"{quoted} says 'only', but {statement.field} allows others too.",
                span,
                if_free_form="warning",
            )
    if len(entries) < 2:
        return
    between = {
        tag for token in reading.tokens if entries[0].end <= token.start < entries[-1].start for tag in token.tags
    }
    around = [clause for clause in statement.context if not clause.remark and not _opens_choice(clause)]
    # "Either" before a first branch opens the choice between the branches.
    marked = any(
        "any" in token.tags
        and not (claim.branches and reading.query.text[slice(*token.span)].lower() in ("either", "要么"))
        for clause in statement.clauses + around
        for token in clause.tokens
    )
    offers_choice = "or" in between or marked
    if claim.relation == "any" and (not offers_choice or ("all" in tags and not marked)):
        yield reading.finding(OR_MADE_AND, f"{quoted} asks for all of them, but {statement.field} takes any one.", span)
    elif claim.relation in ("all", "exactly") and offers_choice:
        message = f"{quoted} offers a choice, but {statement.field} demands them all."
        yield reading.finding(AND_MADE_OR, message, span, if_free_form="warning")
    elif claim.relation == "none" and (" both " in (words := reading.query.text[slice(*span)]) or "同时" in words):
        if "avoid" not in words.lower() and "skip" not in words.lower() and "out" not in words.lower():
            yield reading.finding(WEAKENED, f"{quoted} bans them only together, but {statement.field} bans each.", span)


def _gap(reading: Reading, left: Statement, right: Statement) -> list[Clause]:
    """The clauses after one statement, up to the first of the next."""
    return reading.clauses[left.clauses[-1].index + 1 : right.clauses[0].index + 1]


def _joined_by_or(reading: Reading, left: Statement, right: Statement) -> bool:
    if left.clauses[-1] is right.clauses[0]:
        start, end = (max(token.end for _, token in left.stated), min(token.start for _, token in right.stated))
        return any(start <= token.start < end and "or" in token.tags for token in right.clauses[0].tokens)
    for clause in _gap(reading, left, right):
        # The "or" of "a train or flight" joins no requirements.
        parts_them = clause is right.clauses[0] or not clause.joint <= _CHOICE
        in_passing = (
            clause.joint <= _CHOICE
            and left.clauses[-1].index + 1 < clause.index
            and left.clauses[-1].sentence != clause.sentence
        )
        if parts_them and not in_passing and not _CHOICE.isdisjoint(clause.joint):
            return True
        if reading.query.text.startswith("要么", clause.span[0]) and "any" in left.tags(context=True):
            return True
    return False


def _opening(reading: Reading, previous: Statement | None, statement: Statement) -> list[Clause]:
    """The clauses that lead into a statement."""
    first = statement.clauses[0]
    clauses = reading.clauses[previous.clauses[-1].index + 1 if previous else 0 : first.index + 1]
    return [
        clause
        for clause in clauses
        if not previous or clause.sentence != previous.clauses[-1].sentence or clause.sentence == first.sentence
    ]


def _span(statements: list[Statement]) -> Span:
    return statements[0].span[0], statements[-1].span[1]


def _alternatives(left: Statement, right: Statement) -> bool:
    pairs = zip(left.claim.branches, right.claim.branches, strict=False)
    return left.program == right.program and any(one[0] == other[0] and one != other for one, other in pairs)


def _choice(reading: Reading, previous: Statement | None, members: list[Statement]) -> Iterator[Finding]:
    """An either-or needs "one of" before or after its branches, or "or" between them."""
    opening = _opening(reading, previous, members[0])
    closing = members[-1].context + [
        c for c in reading.clauses[members[-1].clauses[-1].index + 1 :][:1] if "meet" in c.tags
    ]
    announced = any(_opens_choice(clause) or (clause.aside and "any" in clause.tags) for clause in opening + closing)
    steps = [(left, right) for left, right in pairwise(members) if _alternatives(left, right)]
    joined = bool(steps) and _joined_by_or(reading, *steps[-1])
    one_item = members[0].clauses[0].item == members[-1].clauses[0].item
    demands_all = any(
        clause.tags >= {"all", "meet"}
        and not clause.remark
        and (not one_item or clause.sentence == members[0].clauses[0].sentence)
        for clause in opening
    )
    if steps and not announced and (demands_all or not joined):
        span = _span(members)
        yield reading.finding(
            OR_MADE_AND, f"{reading.quote(span)} asks for all of these, but {members[0].field} takes any one.", span
        )


def _conjunction(reading: Reading, previous: Statement | None, left: Statement, right: Statement) -> Iterator[Finding]:
    """Two requirements that must both hold have no "or" between them, and no "one of" over them."""
    same_branch = left.program == right.program and left.claim.branches
    announced = not left.claim.branches and any(map(_opens_choice, _opening(reading, previous, left)[:-1]))
    # "Not by train there or back" bans both.
    banned = right.tokens[0] and is_negated(reading.clauses, right.tokens[0]) is None and right.claim.facts[0].negated
    nor = "neg" in right.clauses[0].joint
    if (announced and not same_branch) or (_joined_by_or(reading, left, right) and not banned and not nor):
        span = _span([left, right])
        message = f"{reading.quote(span)} offers a choice, but {' and '.join(dict.fromkeys((left.field, right.field)))} must hold in full."
        yield reading.finding(AND_MADE_OR, message, span, if_free_form="warning")


def _hedges(reading: Reading, statement: Statement) -> Iterator[Finding]:
    clauses = statement.clauses + [clause for clause in statement.context if len(clause.tokens) <= 2]
    for clause in clauses:
        if clause.tags.isdisjoint(("like", "optional", "about")) or reading.free_form:
            continue
        for token, following in zip(clause.tokens, [*clause.tokens[1:], clause.tokens[-1]], strict=True):
            vague = (
                "about" in token.tags
                and (following.tags & {"number", "clock"} or following is token)
                and "max" not in clause.tags
            )
            if vague or "optional" in token.tags or ("like" in token.tags and clause in statement.clauses):
                message = f"{reading.quote(token.span)} allows more than {statement.claim} in {statement.field}."
                yield reading.finding(WEAKENED, message, token.span)
                return


def check(reading: Reading) -> Iterator[Finding]:
    for statement in reading.agreeing:
        yield from _hedges(reading, statement)
        if statement.claim.shape == "list":
            yield from _list(reading, statement)
    placed = [found for found in reading.statements if found.clauses and found.claim.shape != "literals"]
    placed.sort(key=lambda found: min(token.start for token in found.tokens if token))
    for position, statement in enumerate(placed):
        previous = placed[position - 1] if position else None
        if statement.claim.branches and not (previous and previous.program == statement.program):
            yield from _choice(
                reading, previous, [found for found in placed[position:] if found.program == statement.program]
            )
        following = placed[position + 1 : position + 2]
        if following and not _alternatives(statement, following[0]):
            yield from _conjunction(reading, previous, statement, following[0])

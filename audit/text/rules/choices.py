"""Among requirements, AND stays AND and OR stays OR."""

from collections.abc import Iterator
from itertools import pairwise

from audit.findings import Code, Finding
from audit.text.alignment import Statement
from audit.text.clauses import VALUES, Clause
from audit.text.reading import Reading
from audit.text.senses import is_negated

OR_MADE_AND = Code("or_made_and", "error", "The text demands everything where its program takes any one.")
AND_MADE_OR = Code("and_made_or", "error", "The text offers a choice where its programs demand everything.")

_CHOICE = frozenset(["or", "otherwise"])
_SUBJECTS = VALUES | {"dining", "lodging", "sights"}


def opens_choice(clause: Clause) -> bool:
    """Whether a clause says "one of the following" of requirements, and not of places."""
    has_subject = not _SUBJECTS.isdisjoint(clause.tags)
    if "any" in clause.tags:
        return "meet" in clause.tags or not (has_subject or clause.aside or "number" in clause.tags)
    says_one = any("number" in token.tags and token.value == 1 and not token.unit for token in clause.tokens)
    return "meet" in clause.tags and says_one and (not has_subject or "lead" in clause.tags)


def _gap(reading: Reading, left: Statement, right: Statement) -> list[Clause]:
    """The clauses after one statement, up to the first of the next."""
    return reading.clauses[left.clauses[-1].index + 1 : right.clauses[0].index + 1]


def _opening(reading: Reading, previous: Statement | None, statement: Statement) -> list[Clause]:
    """The clauses that lead into a statement, and its own first."""
    first = statement.clauses[0]
    if previous is None:
        return reading.clauses[: first.index + 1]
    ended = previous.clauses[-1].sentence
    return [
        clause for clause in _gap(reading, previous, statement) if clause.sentence > ended or ended == first.sentence
    ]


def _joined_by_or(reading: Reading, left: Statement, right: Statement) -> bool:
    first = right.clauses[0]
    if left.clauses[-1] is first:
        start, end = max(token.end for _, token in left.stated), min(token.start for _, token in right.stated)
        return any(start <= token.start < end and "or" in token.tags for token in first.tokens)
    for clause in _gap(reading, left, right):
        # A bare "or" inside either requirement, as in "a train or flight", does not join the two.
        bare = clause.joint <= _CHOICE and (clause is not first or left.clauses[-1].sentence != clause.sentence)
        if not bare and not _CHOICE.isdisjoint(clause.joint):
            return True
        if (
            "either" in clause.tokens[0].tags and "either" in left.tags(context=True) and not opens_choice(clause)
        ):  # 要么 A，要么 B
            return True
    return False


def _alternatives(left: Statement, right: Statement) -> bool:
    pairs = zip(left.claim.branches, right.claim.branches, strict=False)
    return left.program == right.program and any(one[0] == other[0] and one != other for one, other in pairs)


def _either_or(reading: Reading, previous: Statement | None, members: list[Statement]) -> Iterator[Finding]:
    """An either-or needs "one of" before or after its branches, or "or" between them."""
    steps = [(left, right) for left, right in pairwise(members) if _alternatives(left, right)]
    first, last = members[0].clauses[0], members[-1].clauses[-1]
    opening = _opening(reading, previous, members[0])
    after = (clause for clause in reading.clauses[last.index + 1 : last.index + 3] if "lead" not in clause.tags)
    closing = [clause for clause in after if "meet" in clause.tags or clause.sentence > last.sentence]
    if not steps or any(
        opens_choice(clause) or (clause.aside and "any" in clause.tags) for clause in opening + closing
    ):
        return
    demands_all = any(
        "all" in clause.tags
        and not clause.tags.isdisjoint(("meet", "lead", "both"))
        and clause is not first
        and not clause.remark
        and (first.item != last.item or clause.sentence == first.sentence)
        for clause in opening
    )
    if demands_all or not _joined_by_or(reading, *steps[-1]):
        span = first.span[0], last.span[1]
        message = f"{reading.quote(span)} asks for all of these, but {members[0].field} takes any one."
        yield reading.finding(OR_MADE_AND, message, span)


def _is_offered_as_choice(reading: Reading, opening: list[Clause], left: Statement, right: Statement) -> bool:
    """Whether "one of" stands over two statements, or "or" between them."""
    heading = next((clause for clause in opening if opens_choice(clause) and clause not in left.clauses), None)
    if heading and not left.claim.branches:
        return True
    if heading and left.program != right.program and not heading.listed and left.clauses[0].listed:
        return any("item" in clause.joint for clause in _gap(reading, left, right)[:1]) and not right.claim.branches
    # "Not by train there or back" bans both.
    first = right.tokens[0]
    banned = "neg" in right.clauses[0].joint or (
        first and right.claim.facts[0].negated and is_negated(reading.clauses, first) is None
    )
    return not banned and _joined_by_or(reading, left, right)


def check(reading: Reading) -> Iterator[Finding]:
    placed = [found for found in reading.statements if found.clauses and found.claim.shape != "literals"]
    placed.sort(key=lambda found: min(token.start for token in found.tokens if token))
    opening: list[Clause] = []
    for position, (statement, following) in enumerate(pairwise(placed)):
        previous = placed[position - 1] if position else None
        if previous is None or previous.program != statement.program or not statement.claim.branches:
            opening = _opening(reading, previous, statement)
            if statement.claim.branches:
                members = [found for found in placed[position:] if found.program == statement.program]
                yield from _either_or(reading, previous, members)
        if not _alternatives(statement, following) and _is_offered_as_choice(reading, opening, statement, following):
            span = statement.span[0], following.span[1]
            fields = " and ".join(dict.fromkeys((statement.field, following.field)))
            message = f"{reading.quote(span)} offers a choice, but {fields} must hold in full."
            yield reading.finding(AND_MADE_OR, message, span, if_free_form="warning")

"""A list of places, labels or modes is wanted as its program wants it: all, any one, only these or none."""

from collections.abc import Iterator

from audit.findings import Code, Finding
from audit.text.alignment import Statement
from audit.text.reading import Reading
from audit.text.rules.choices import AND_MADE_OR, OR_MADE_AND, opens_choice
from audit.text.rules.hedges import WEAKENED
from audit.text.senses import negations
from audit.text.tokens import Token

NARROWED = Code("narrowed_requirement", "error", "The text allows only what its program merely asks for.")


def _says_one_of(statement: Statement) -> bool:
    beside = [clause for clause in statement.context if not clause.remark and not opens_choice(clause)]
    # Before a branch, "either" opens the choice between the branches.
    return any(
        "any" in token.tags and not ("either" in token.tags and statement.claim.branches)
        for clause in statement.clauses + beside
        for token in clause.tokens
    )


def _says_all(statement: Statement) -> bool:
    """As "for every journey, take the metro" does."""
    leading = [clause for clause in statement.context if clause.index < statement.clauses[0].index]
    return any("all" in clause.tags and "meet" not in clause.tags for clause in leading) or "all" in statement.tags()


def _fault(reading: Reading, statement: Statement, entries: list[Token]) -> tuple[Code, str] | None:
    relation, tags = statement.claim.relation, statement.tags()
    clause = reading.clauses[entries[0].clause]
    before = clause.before(entries[0])
    if relation == "only":
        says_only = "only" in statement.tags(context=True) or _says_all(statement) or entries[0].value == 0
        return None if says_only else (WEAKENED, "allows others too, but {} allows only these")
    of_places = relation in ("all", "any") and not entries[0].tags.isdisjoint(("name", "label", "meal"))
    if of_places and (any("only" in token.tags for token in before) or (before and "max" in before[-1].tags)):
        return NARROWED, "allows only these, but {} allows others too"
    if len(entries) == 1:
        return None
    if relation == "none":
        together = any("both" in token.tags for token in clause.tokens) and any("not" in token.tags for token in before)
        return (WEAKENED, "bans them only together, but {} bans each") if together else None
    if negations(before):  # "do not miss A or B"
        return None
    one_of = _says_one_of(statement)
    has_or = any("or" in token.tags and entries[0].end <= token.start < entries[-1].start for token in reading.tokens)
    if relation == "any":
        return (
            None
            if one_of or (has_or and "all" not in tags)
            else (OR_MADE_AND, "asks for all of them, but {} takes any one")
        )
    return (AND_MADE_OR, "offers a choice, but {} demands them all") if one_of or has_or else None


def check(reading: Reading) -> Iterator[Finding]:
    for statement in reading.agreeing:
        if statement.claim.shape != "list":
            continue
        entries = [token for fact, token in statement.stated if fact.tag == statement.claim.facts[0].tag]
        if fault := _fault(reading, statement, sorted(entries, key=lambda token: token.start)):
            message = f"{reading.quote(statement.span)} {fault[1].format(statement.field)}."
            yield reading.finding(fault[0], message, statement.span, if_free_form="warning")

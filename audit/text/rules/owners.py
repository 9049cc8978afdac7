"""A figure or a place belongs to the right thing: the dining budget is not the hotel's, nor the way back the way out."""

from collections.abc import Iterator

from audit.findings import Code, Finding
from audit.text.alignment import TOPIC_TAGS, Statement
from audit.text.reading import Reading

WRONG_OWNER = Code(
    "wrong_owner", "error", "The text gives a number, time or place to something else than its program does."
)

_DESCRIPTIONS = {
    "dining": "meals",
    "lodging": "hotels",
    "sights": "attractions",
    "local": "travel within the city",
    "intercity": "travel between the cities",
    "total": "the whole trip",
    "outbound": "the way out",
    "return": "the way back",
    "starts": "an arrival",
    "ends": "a departure",
    "per_person": "one person",
    "per_day": "one day",
    None: "nothing in particular",
}
_SPENDING = ("dining", "lodging", "sights", "local", "intercity")
_DIRECTIONS = ("outbound", "return")
_ENDS = ("starts", "ends")


def _rival(statement: Statement, own: str, choices: tuple[str, ...]) -> str | None:
    """The choice that the text makes: in the statement's own clauses, or else in those beside them."""
    beside = set().union(
        *(clause.tags for clause in statement.context if not clause.remark and "city" not in clause.tags)
    )
    for tags in (statement.tags(), beside):
        if own in tags and own != "total":
            return own
        if rival := next((choice for choice in choices if choice in tags), None):
            return rival
        if not tags.isdisjoint(TOPIC_TAGS.get(own, ())):
            return own
    return None


def _amount_owner(statement: Statement, topic: str) -> str | None:
    tags, fact = statement.tags(), statement.claim.facts[0]
    said = _rival(statement, topic, _SPENDING)
    if fact.unit != "money":
        return said or topic
    if "per_person" in tags or ("per_day" in tags and "day" not in tags):
        return "per_person" if "per_person" in tags else "per_day"
    if topic != "total":
        return said or "total"
    listed = "gloss" in tags or len(tags.intersection(_SPENDING)) > 2
    if said in (None, "total") and not listed and "transport" in tags:
        return "local"
    return "total" if listed else said or "total"


def _owners(statement: Statement) -> Iterator[tuple[str | None, str | None]]:
    """Pairs of what the program means and what the text says."""
    claim = statement.claim
    if claim.cue in _ENDS:
        yield claim.cue, _rival(statement, claim.cue, _ENDS) or claim.cue
    if claim.topic in _DIRECTIONS:
        # A bare "leave by 9:00" is the way out.
        yield claim.topic, _rival(statement, claim.topic, _DIRECTIONS) or "outbound"
        if claim.shape != "service":
            end = "ends" if claim.shape == "departure" else "starts"
            yield end, _rival(statement, end, _ENDS) or end
    elif claim.topic and claim.shape == "amount":
        yield claim.topic, _amount_owner(statement, claim.topic)
    elif claim.topic in _SPENDING and claim.facts[0].tag in ("name", "label"):
        if statement.tags().isdisjoint(TOPIC_TAGS[claim.topic]):
            yield claim.topic, next((kind for kind in _SPENDING[:2] if kind in statement.tags()), claim.topic)


def check(reading: Reading) -> Iterator[Finding]:
    for statement in reading.agreeing:
        for meant, said in _owners(statement):
            if said != meant:
                message = (
                    f"{reading.quote(statement.span)} is about {_DESCRIPTIONS[said]}, "
                    f"but {statement.claim} in {statement.field} is about {_DESCRIPTIONS[meant]}."
                )
                yield reading.finding(WRONG_OWNER, message, statement.span, if_free_form="warning")
                break

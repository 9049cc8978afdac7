"""A figure or a place belongs to the right thing: the dining budget is not the hotel's."""

from collections.abc import Iterator
from itertools import pairwise

from audit.findings import Code, Finding
from audit.text.alignment import TOPIC_TAGS, Statement
from audit.text.clauses import Clause
from audit.text.reading import Reading
from audit.text.rules.header import city_key, city_role

WRONG_OWNER = Code(
    "wrong_owner", "error", "The text gives a number, time or place to something else than its program does."
)

_DESCRIPTIONS = {
    "dining": "meals",
    "lodging": "hotels",
    "sights": "attractions",
    "local": "travel within the city",
    "intercity": "travel between the cities",
    "extras": "something that a plan does not price",
    "total": "the whole trip",
    "outbound": "the way out",
    "return": "the way back",
    "starts": "an arrival",
    "ends": "a departure",
    "per_person": "one person",
    "per_day": "one day",
    "everything": "all of it",
    "less": "a part only",
    "near": "a place nearby",
}
_SPENDING = ("dining", "lodging", "sights", "local", "intercity", "extras")
_PARTS = {"dining": ("meal", 3), "intercity": ("service", 2)}  # the tag of a part, and how many make the whole
_DIRECTIONS = ("outbound", "return")
_ENDS = ("starts", "ends")
_INSIDE = (" in ", " within ", " inside ", " around ", " across ")


def _tags_beside(statement: Statement) -> set[str]:
    clauses = (clause for clause in statement.context if not clause.remark and "city" not in clause.tags)
    return {tag for clause in clauses for tag in clause.tags}


def _rival(statement: Statement, own: str, choices: tuple[str, ...]) -> str | None:
    """The choice that the text makes: in the statement's own clauses, or else in those beside them."""
    for tags in (statement.tags(), _tags_beside(statement)):
        if own in tags and own != "total":
            return own
        if rival := next((choice for choice in choices if choice in tags), None):
            return rival
        if not tags.isdisjoint(TOPIC_TAGS.get(own, ())):
            return own
    return None


def _is_travel_in_target(reading: Reading, statement: Statement) -> bool:
    """Whether the statement is about "transport within Chengdu"."""
    target = city_key(reading.query.trip.target_city)
    return any(
        token.value == target and reading.query.text.endswith(_INSIDE, 0, token.start)
        for clause in statement.clauses
        if "city" in clause.tags and "transport" in clause.tags
        for token in clause.tokens
    )


def _names_transport(statement: Statement) -> bool:
    """Whether it speaks of transport. One "journey" with no direction is the trip itself."""
    words = [token for clause in statement.clauses for token in clause.tokens if "transport" in token.tags]
    return any("journey" not in word.tags or not statement.tags().isdisjoint(_DIRECTIONS) for word in words)


def _amount_owner(reading: Reading, statement: Statement, topic: str) -> str:
    tags, fact = statement.tags(), statement.claim.facts[0]
    said = _rival(statement, topic, _SPENDING)
    if said is None and topic == "local" and _is_travel_in_target(reading, statement):
        said = topic
    if fact.unit != "money":
        return said or topic
    beside = _tags_beside(statement)
    if "per_person" in tags or "per_person" in beside:
        return "per_person"
    a_day = any("weak" in token.tags and token.unit in ("days", "nights") for token in statement.clauses[0].tokens)
    if "day" not in tags and "city" not in tags and ("per_day" in tags or a_day or beside >= {"per_day", "budget"}):
        return "per_day"
    if "extras" in tags and "gloss" not in tags:
        return "extras"
    if tags | beside >= {"activity", "transport"} and (topic == "total" or "activity" in tags):
        return "total"  # a plan costs its activities and the journeys between them
    if topic != "total":
        is_joint = any("and" in token.tags for token in statement.clauses[0].tokens) and "gloss" not in tags
        return next((other for other in _SPENDING if is_joint and other in tags and other != topic), said or "total")
    listed = "gloss" in tags or len(tags.intersection(_SPENDING)) > 2
    if said in (None, "total") and not listed and "transport" in tags and _names_transport(statement):
        return "local"
    return "total" if listed else said or "total"


def _leaves_something_out(statement: Statement) -> bool:
    """Whether a remark excludes what a total counts: fares and hotels, or the walks to the metro."""
    claim = statement.claim
    if claim.topic == "total":
        counted = {*_SPENDING, "service"}
    elif claim.shape == "amount" and claim.facts[0].unit == "km":
        counted = {"mode"}
    else:
        return False
    return any(
        ("excluding" in clause.tags or (clause.remark and "neg" in clause.tags)) and not counted.isdisjoint(clause.tags)
        for clause in statement.clauses + statement.context
    )


def _covers_a_part(reading: Reading, statement: Statement) -> bool:
    """Whether a budget for all meals or all fares is said to be for some only, as "for lunch" or "for flights"."""
    claim = statement.claim
    if claim.topic not in _PARTS or claim.shape != "amount" or claim.facts[0].unit != "money":
        return False
    tag, whole = _PARTS[claim.topic]
    tokens = [token for clause in statement.clauses + statement.context for token in clause.tokens]
    named = {token.value for token in tokens if tag in token.tags}
    own = any(tag in token.tags and token not in reading.taken for token in statement.clauses[0].tokens)
    general = any(tag not in token.tags and token.tags & {claim.topic, "transport"} for token in tokens)
    return own and not general and len(named) < whole and not any(fact.tag == tag for fact in claim.facts)


def _is_only_near(statement: Statement) -> bool:
    """Whether the text has "near" straight before a hotel's name."""
    pairs = (pair for clause in statement.clauses for pair in pairwise(clause.tokens))
    return any("near" in word.tags and "name" in name.tags and name in statement.tokens for word, name in pairs)


def _direction_by_cities(reading: Reading, clause: Clause) -> str | None:
    """The way that "leave Beijing" or "to Shanghai" goes."""
    for city in (token for token in clause.tokens if "city" in token.tags):
        if role := city_role(reading, city):
            is_home = city.value == city_key(reading.query.trip.start_city)
            return _DIRECTIONS[is_home != (role == "from")]
    return None


def _owners(reading: Reading, statement: Statement) -> Iterator[tuple[str, str]]:
    """Pairs of what the program means and what the text says."""
    claim = statement.claim
    if claim.cue in _ENDS:
        yield claim.cue, _rival(statement, claim.cue, _ENDS) or claim.cue
    if claim.shape != "amount" and claim.facts[0].tag in ("mode", "service"):
        reach = "local" if claim.facts[0].tag == "mode" else "intercity"
        yield reach, next((tag for tag in (reach, "local", "intercity") if tag in statement.tags()), reach)
    if claim.topic in _DIRECTIONS:
        # With no word for it, the first service named is the way out.
        clause = statement.clauses[0]
        earlier = reading.clauses[clause.index - 1]
        second = earlier.sentence == clause.sentence and "service" in earlier.tags and "return" not in earlier.tags
        said = _rival(statement, claim.topic, _DIRECTIONS) or _direction_by_cities(reading, clause)
        yield claim.topic, said or _DIRECTIONS[second]
        if claim.shape != "service":
            end = "ends" if claim.shape == "departure" else "starts"
            yield end, _rival(statement, end, _ENDS) or end
    elif _leaves_something_out(statement) or _covers_a_part(reading, statement):
        yield "everything", "less"
    elif claim.topic and claim.shape == "amount":
        yield claim.topic, _amount_owner(reading, statement, claim.topic)
    elif claim.topic in _SPENDING and claim.facts[0].tag in ("name", "label"):
        tags = statement.tags()
        if claim.topic == "lodging" and _is_only_near(statement):
            yield "lodging", "near"
        rivals = [kind for kind in ("dining", "lodging") if kind in tags]
        yield claim.topic, rivals[0] if rivals and tags.isdisjoint(TOPIC_TAGS[claim.topic]) else claim.topic


def check(reading: Reading) -> Iterator[Finding]:
    for statement in reading.agreeing:
        for meant, said in _owners(reading, statement):
            if said != meant:
                message = (
                    f"{reading.quote(statement.span)} is about {_DESCRIPTIONS[said]}, "
                    f"but {statement.claim} in {statement.field} is about {_DESCRIPTIONS[meant]}."
                )
                yield reading.finding(WRONG_OWNER, message, statement.span, if_free_form="warning")
                break

"""The text asks for nothing that no program checks."""

from collections import defaultdict
from collections.abc import Iterator

from audit.findings import Code, Finding, Severity
from audit.text.alignment import FACT_TAGS, Statement, states
from audit.text.claims import UNREAD
from audit.text.clauses import DEMANDS, Clause
from audit.text.reading import TEXT_FIELD, Reading
from audit.text.riders import capitalised_words, riders
from audit.text.senses import negations
from audit.text.tokens import Token
from tripforge.travel_rules import TAXI_SEATS

ADDED = Code("added_requirement", "error", "The text asks for something that no program checks.")

_MEANS = frozenset(["mode", "service", "meal", "bed", "free"])
_SUBJECTS = frozenset(["dining", "lodging", "sights", "local", "intercity", "room", "budget", "am", "pm"])
_BEYOND_THE_PARTY = frozenset(["name", "label", "clock", "day", "bed", "free", "neg", "budget", "city", "occasion"])
_CATCH_ALL_LABELS = ("other", "其他", "其它")
# What a statement may mention in passing, by its topic, its cue, its shape or the tag of a fact.
_IN_PASSING = {
    "dining": {"meal", "lodging"},
    "lodging": {"room", "pm"},
    "clock": {"am", "pm"},
    "local": {"mode"},
    "mode": {"local", "mode"},
    "money": {"budget"},
    "free": {"budget"},
    "intercity": {"service"},
    "outbound": {"service", "intercity"},
    "return": {"service", "intercity"},
    "total": {"mode", "service", *_SUBJECTS},
    "ticket": {"mode", "service", "sights", "intercity", "local"},
    "car": {"mode", "local"},
    "room": {"lodging"},
    "near": {"lodging"},
    "order": {"dining", "lodging", "sights"},
}


def _in_passing(statements: list[Statement]) -> set[str]:
    keys: set[str] = set()
    for claim in (statement.claim for statement in statements):
        keys.update(filter(None, (claim.topic, claim.cue, claim.shape, claim.facts[0].unit)))
        keys.update(fact.tag for fact in claim.facts)
    return (keys - _MEANS).union(*(_IN_PASSING.get(key, ()) for key in keys))


def _is_idle_number(reading: Reading, token: Token, clause: Clause, near: list[Statement]) -> bool:
    """Whether a number counts places, conditions or seats, and limits nothing."""
    trip = reading.query.trip
    if token.unit:
        return (
            token.unit in ("days", "people")
            or (token.unit == "nights" and token.value in (1, trip.days - 1))
            or token.value == 0
        )
    sizes = {sum(fact.tag == found.claim.facts[0].tag for fact in found.claim.facts) for found in near}
    if token.value in sizes or (
        token.value == trip.people and not clause.tags.isdisjoint(("ticket", "all", "capacity"))
    ):
        return True
    between_two = token.value == 2 and not clause.tags.isdisjoint(("between", "near"))
    counting = clause.remark or not clause.tags.isdisjoint(("any", "meet", "capacity"))
    return between_two or (counting and token.value in range(TAXI_SEATS + 1))


def _is_explained(reading: Reading, token: Token, clause: Clause, near: list[Statement]) -> bool:
    """Whether a value that states no fact is harmless all the same."""
    tags = token.tags
    if "weak" in tags or token.value in _CATCH_ALL_LABELS:
        return True
    is_own = any(clause in statement.clauses for statement in near)
    bans = not is_own and not clause.remark and negations(clause.tokens)
    repeated = [
        fact for statement in near for fact in statement.claim.facts if fact.tag in tags and states(token, fact)
    ]
    if any(not bans or fact.negated for fact in repeated):
        return True
    if "number" in tags:
        return _is_idle_number(reading, token, clause, near)
    if clause.remark and near:
        if all(found.clauses[-1].sentence < clause.sentence for found in near):
            return "day" in tags or not (tags & _MEANS).isdisjoint(_in_passing(near))
        return tags.isdisjoint(("name", "label", "clock", "bed"))
    describes = "if" in clause.tags or (
        "wish" not in clause.tags and any(found.claim.shape == "each" for found in near)
    )
    if bans or not (is_own or describes or DEMANDS.isdisjoint(clause.tags)):
        return False
    if "mode" in tags and token.value != "metro" and {found.claim.cue for found in near} == {"ticket"}:
        return bool(negations(clause.tokens)) or "excluding" in clause.tags  # only the metro has tickets
    # One more entry in a list of modes or meals is not said in passing.
    listed = any(found.claim.shape in ("list", "service") and found.claim.facts[0].tag in tags for found in near)
    return not listed and not (tags & _MEANS).isdisjoint(_in_passing(near))


def _is_a_wish(reading: Reading, clause: Clause, near: list[Statement], in_header: bool) -> bool:
    """Whether a clause that states no program and holds no value asks for something all the same."""
    tags = clause.tags
    if "chatter" in tags or (not clause.aside and capitalised_words(reading, clause.tokens)):
        return True
    # An English word says about as much as two Chinese characters.
    unknown = sum(
        1 if reading.query.text[token.start].isascii() else (token.end - token.start) / 2
        for token in clause.tokens
        if not token.tags.isdisjoint(("word", "daypart", "occasion", "extras"))
    )
    foreign = tags & _SUBJECTS and tags & _SUBJECTS - _in_passing(near)
    if not foreign and unknown < (0.5 if "neg" in tags else 1):
        return False
    about_trip = "city" in tags or any(
        token.unit in ("days", "people") and "weak" not in token.tags for token in clause.tokens
    )
    if about_trip or (clause.remark and (near or in_header or "gloss" in tags)):
        return False
    if not tags.isdisjoint(("meet", "lead", "any", "ask")) and tags.isdisjoint(("neg", "only")):
        opens_list = any(later.joint & {"colon", "item"} for later in reading.clauses[clause.index + 1 :][:1])
        if unknown < (3 if (opens_list or in_header) and not foreign else 1):
            return False
    if not in_header and all(found.clauses[-1].sentence < clause.sentence for found in near):
        return True
    return not DEMANDS.isdisjoint(tags) or (unknown >= 1 and bool(foreign or clause.joint & {"and", "or", "semicolon"}))


def _only_counts_the_party(tokens: list[Token], counts: dict[str | None, str | float]) -> bool:
    tags = {tag for token in tokens for tag in token.tags}
    figures = {token.value for token in tokens if "number" in token.tags}
    if not tags.isdisjoint(_BEYOND_THE_PARTY) or sum("word" in token.tags for token in tokens) > 2:
        return False
    if "ticket" in tags and "ticket" in counts:
        if {token.value for token in tokens if "mode" in token.tags} == {"taxi"} and "car" not in tags:
            return False
        return figures == {counts["ticket"]} or (figures <= {1} and not tags.isdisjoint(("party_size", "per_person")))
    by_taxi = {token.value for token in tokens if token.tags & _MEANS} == {"taxi"}
    return by_taxi and figures == {counts.get("car")} and not tags.isdisjoint(("if", "allow"))


def _sentences_on_the_party(reading: Reading) -> set[int]:
    """Sentences that state the tickets or the taxi cars with no plain figure: "tickets must match the party size"."""
    implied = (found.claim for found in reading.statements if found.claim.optional)
    counts = {claim.cue: claim.facts[0].value for claim in implied}
    sentences: defaultdict[int, list[Token]] = defaultdict(list)
    for clause in reading.clauses:
        sentences[clause.sentence] += clause.tokens
    wanted = {clause.sentence for clause in reading.clauses if "ticket" in clause.tags or "mode" in clause.tags}
    return {number for number in wanted if _only_counts_the_party(sentences[number], counts)}


def _is_other_generators(reading: Reading, clause: Clause) -> bool:
    """Whether a clause is in another generator's wording of a program, which may explain it in unknown words."""
    record, words = reading.query.record, reading.query.text[slice(*clause.span)]
    profile = record.get("generation_profile")
    foreign = isinstance(profile, dict) and "phrasings" not in profile
    return foreign and any(words in entry for entry in record.get("hard_logic_nl") or ())


def _severity(reading: Reading, clause: Clause, stray: list[Token]) -> Severity:
    if any(statement.claim == UNREAD for statement in reading.statements):
        return "note"
    if reading.free_form:
        return "warning" if any(token.unit == "money" or "clock" in token.tags for token in stray) else "note"
    has_figure = any(not token.tags.isdisjoint(("number", "clock", "day", "label")) for token in stray)
    return "warning" if not has_figure and _is_other_generators(reading, clause) else "error"


def check(reading: Reading) -> Iterator[Finding]:
    near: defaultdict[int, list[Statement]] = defaultdict(list)
    for statement in reading.statements:
        for clause in statement.clauses + statement.context:
            near[clause.index].append(statement)
    header = {clause.sentence for clause in reading.clauses if "city" in clause.tags}
    reported = _sentences_on_the_party(reading)
    statements: list[Statement] = []
    for clause in reading.clauses if reading.query.programs else ():
        # A remark in a sentence of its own is about what came before it.
        statements = near[clause.index] or (statements if "gloss" in clause.tags else [])
        if clause.sentence in reported or any(found.claim.shape == "literals" for found in statements):
            continue
        values = (token for token in clause.tokens if not FACT_TAGS.isdisjoint(token.tags))
        stray = [
            token
            for token in values
            if token not in reading.taken and not _is_explained(reading, token, clause, statements)
        ]
        is_own = any(clause in found.clauses for found in statements)
        if is_own and not reading.free_form:
            stray += riders(reading, clause, statements)
        may_be_wish = not is_own and not reading.free_form
        if stray or (may_be_wish and _is_a_wish(reading, clause, statements, clause.sentence in header)):
            reported.add(clause.sentence)
            span = (min(token.start for token in stray), max(token.end for token in stray)) if is_own else clause.span
            message = f"No program checks {reading.quote(span)}."
            yield ADDED.at(
                reading.query.uid, TEXT_FIELD, message, span=span, severity=_severity(reading, clause, stray)
            )

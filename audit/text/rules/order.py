"""Two places come in the order that the program demands."""

from collections.abc import Iterator

from audit.findings import Code, Finding
from audit.text.alignment import Statement
from audit.text.lexicon import Value
from audit.text.reading import Reading
from audit.text.senses import negations

ORDER = Code("order_flipped", "error", "The text puts two places in another order than its program, or in none.")


def _earlier_place(reading: Reading, statement: Statement) -> Value:
    """The name that the text puts first; None if it gives no order."""
    names = {fact.value for fact in statement.claim.facts}
    clauses = sorted(statement.clauses + statement.context, key=lambda clause: clause.index)
    clauses = [clause for clause in clauses if clause in statement.clauses or not clause.remark]
    tokens = [token for clause in clauses for token in clause.tokens]
    places = [token for token in tokens if "name" in token.tags and token.value in names]
    first: Value
    for word in tokens:
        ahead = next((place.value for place in places if place.start > word.start), None)
        behind = next((place.value for place in reversed(places) if place.start < word.start), None)
        if "after" in word.tags and ahead:
            first = ahead
        elif "after_it" in word.tags and behind:
            first = behind
        elif (later := ahead if "before" in word.tags else behind if "before_it" in word.tags else None) is not None:
            first = next(iter(names - {later}), later)
        elif "earlier" in word.tags or "first" in word.tags:
            beside = [place for place in places if place.clause == word.clause] or places
            first = min(beside, key=lambda place: min(abs(place.start - word.end), abs(word.start - place.end))).value
        elif "then" in word.tags and behind:
            first = behind if ahead else next(iter(names - {behind}), behind)
        else:
            continue
        clause = reading.clauses[word.clause]
        negated = any("neg" in token.tags for token in clause.before(word)) or negations(statement.clauses[0].tokens)
        return next(iter(names - {first}), first) if negated else first
    return None


def check(reading: Reading) -> Iterator[Finding]:
    for statement in reading.agreeing:
        first, *rest = statement.claim.facts
        if statement.claim.shape == "order" and (said := _earlier_place(reading, statement)) != first.value:
            fault = "gives another order" if said else "gives no order"
            message = f"{reading.quote(statement.span)} {fault}, but {statement.field} has {first} before {rest[0]}."
            yield reading.finding(ORDER, message, statement.span, if_free_form=None if said else "warning")

"""Reading one clause into wishes, and accounting for each of its words."""

from collections.abc import Iterator, Mapping

from audit.text.reader import bookings, figures, labelled, money, places, transport
from audit.text.reader.clauses import Clause, use
from audit.text.reader.context import Context, Meaning
from audit.text.reader.model import Inexpressible, Wish
from audit.text.reader.remarks import use_permission, use_permissions
from audit.text.reader.senses import bound_of, hedge_of, is_refused
from audit.text.reader.tokens import Span, Token, span_of, tag_set
from tripforge.requirements.model import Requirement

# In this order, since each uses up words that the later ones would misread: the taxi of "two cars for each taxi ride".
_READERS = (
    (("number",), money.read_money),
    (("number",), figures.read_distance),
    (("number",), figures.read_duration),
    (("ticket", "number"), bookings.read_tickets),
    (("number",), bookings.read_cars),
    (("per_night", "bed", "number"), bookings.read_rooms),
    (("number",), figures.read_count),
    (("free", "paid"), figures.read_free_sights),
    (("best",), labelled.read_description),
    (("name",), places.read_names),
    (("label",), labelled.read_labels),
    (("meal",), bookings.read_meals),
    (("service", "clock"), transport.read_legs),
    (("mode",), transport.read_modes),
    (("vague",), figures.read_pace),
)
_TOPICS = ("dining", "lodging", "sights", "local", "intercity", "transport", "budget")
_CONDITIONS = tag_set("adjacent proviso extra")
# Words that ask for nothing when no reader has a use for them.
_HARMLESS = tag_set(
    "filler wish verb ride we i with and listing pause them reference both any_of exact total trip to from",
    "budget spend dining lodging sights local intercity transport moving activity unit counter people_counter distance",
    "going meet condition lead allow whichever any_order adjective counted_member age aged party_size trip_length",
    "particle separable weak departs arrive finished included between just by inside range",
)
# These too, but only in a clause that has no wish for them to change.
_HARMLESS_ALONE = _HARMLESS | tag_set(
    "outbound return both_ways leave begin finish then first all date month may if either_way about leaning",
    "optional like needless including",
)
_NEVER_HARMLESS = tag_set("unknown neg car name label mode service bed meal per day extra vague respectively")


def _meanings(clause: Clause, context: Context) -> list[Meaning]:
    meanings: list[Meaning] = []
    has_number = bool(clause.find("number"))  # most clauses' numbers are the trip's, or there are none
    present = clause.tags if has_number else clause.tags - {"number"}
    for tags, read in _READERS:
        if not present.isdisjoint(tags):
            meanings += read(clause, context)
    if has_number:
        figures.use_references(clause)
    return meanings


def read_clause(clause: Clause, context: Context, known: Mapping[Span, Requirement]) -> list[Wish]:
    if clause.has("known"):
        return [Wish(known[token.span], token.span, tokens=(token,)) for token in clause.take("known")]
    meanings = _meanings(clause, context)
    if not meanings:
        use_permissions(clause)
        use_permission(clause)
        return []
    hedge = use_permissions(clause) or hedge_of(clause)
    conditions = [
        token
        for token in clause.tokens
        if not _CONDITIONS.isdisjoint(token.tags) and ("adjacent" in token.tags or not token.used)
    ]
    if clause.has("trip_fact"):  # the trip's own dates
        use([token for token in clause.tokens if token.has("date", "month")])
    provisos = tuple(token.span for token in conditions if token.has("adjacent") or not token.used)
    use(conditions)
    unread = tuple(unread_in(clause, has_wish=True))
    tokens, span = tuple(clause.tokens), clause.span
    return [
        Wish(
            meaning.requirement,
            span,
            meaning.alternatives,
            meaning.stretches,
            hedge,
            meaning.provisos + provisos,
            unread,
            tokens,
        )
        for meaning in meanings
    ]


def use_reasons(clauses: list[Clause]) -> None:
    """By the catalog's convention, the party, its purpose and the reason for a wish ask for nothing themselves."""
    opening = next((position for position, clause in enumerate(clauses) if clause.anchors), 0)
    for position, clause in enumerate(clauses):
        if not clause.has("unknown", "vague", "past") or set(clause.anchors) - {"vague", "trip"}:
            continue
        if clause.has("trip_fact"):  # 去杭州还愿
            if not clause.has("neg", "ride", "only", *_TOPICS):
                use([token for token in clause.find("unknown") if not token.has("stranger")])
        elif _is_reason(clause, clauses[position + 1 : position + 2], is_opening=position < opening):
            use(clause.tokens)
            clause.anchors = []


def _is_reason(clause: Clause, following: list[Clause], *, is_opening: bool) -> bool:
    """As "my knees are bad, so", "because I get carsick", 我晕车, or the news that a request opens with."""
    if clause.has("only", "day", "per", "if") or any(not number.has("weak") for number in clause.find("number")):
        return False
    if "because" in clause.joint or any(later.asks and "so" in later.joint for later in following):
        return not clause.has("must")
    if clause.has("vague", *_TOPICS):
        return False
    if is_opening:
        return not clause.has("neg", "must")
    return clause.tokens[0].has("i", "we", "member") and not clause.has("wish", "verb", "ride", "neg")


def inexpressible_in(clause: Clause, *, has_wish: bool) -> Iterator[Inexpressible]:
    """To be called after `read_clause`."""
    if not clause.has("extra", "vague", "number"):
        return
    tokens = clause.take("extra", "vague") + use(clause.numbers("stars"))
    if not tokens:
        return
    refused = is_refused(clause)
    if clause.has("extra"):  # its own budget and scope
        clause.take("only", "all", "per", "or")
        for number in use(clause.find("number")):
            bound_of(clause, number)
    for token in tokens:
        subject = "stars" if token.has("number") else str(token.value)
        yield Inexpressible(
            subject, token.span if has_wish else clause.span, refused, "vague" if token.has("vague") else "definite"
        )


def _is_harmless(token: Token, harmless: frozenset[str]) -> bool:
    return (
        not harmless.isdisjoint(token.tags)
        and _NEVER_HARMLESS.isdisjoint(token.tags)
        and ("number" not in token.tags or "weak" in token.tags)
    )


def unread_in(clause: Clause, *, has_wish: bool) -> Iterator[Span]:
    """Each run of words that nothing accounts for."""
    harmless = _HARMLESS if has_wish else _HARMLESS_ALONE
    for part in (clause, *clause.remarks):
        run: list[Token] = []
        for token in part.tokens:
            if not token.used and not _is_harmless(token, harmless):
                run.append(token)
            elif run:
                yield span_of(run)
                run = []
        if run:
            yield span_of(run)

"""Reading wishes for and against kinds of place: by a label, by a convention, or by a description."""

from collections.abc import Iterator
from dataclasses import replace

from audit.text.labels import label_kinds
from audit.text.reader.clauses import Clause, use
from audit.text.reader.context import Context, Meaning
from audit.text.reader.figures import daily_of
from audit.text.reader.lists import KIND_OF_TAG, Relation, cued_kind, members, relation_of, scope_of, tag_frequency
from audit.text.reader.model import all_of
from audit.text.reader.senses import day_of, says_at_least_once
from audit.text.reader.tokens import Token
from catalogs.descriptions import cheapest_places, nearest_places
from tripforge.requirements.model import Members, Requirement, Scope
from tripforge.sandbox.layout import PlaceKind

Labels = dict[Token, tuple[str, ...]]


def _by_convention(token: Token, context: Context, *, refused: bool) -> tuple[str, ...]:
    if token.convention is None or context.target is None:
        return ()
    convention = context.conventions[token.convention]
    return convention.labels("refused" if refused else "wanted", context.target, context.lang)


def _readings(tokens: list[Token], context: Context, *, refused: bool) -> tuple[Labels, Labels]:
    """Each word's labels by the catalog's convention, and to the letter. A word that has neither is left out."""
    conventional: Labels = {}
    literal: Labels = {}
    for token in tokens:
        own, wider = (str(token.value),) if token.value else (), _by_convention(token, context, refused=refused)
        if own or wider:
            conventional[token], literal[token] = wider or own, own or wider
    return conventional, literal


def _kind(clause: Clause, token: Token, context: Context) -> PlaceKind | None:
    """The table that a label is in. "Other" is in two, and follows its neighbours or its verb."""
    if token.convention:
        return context.conventions[token.convention].kind
    tables = label_kinds(context.lang)
    kinds, cued = tables.get(str(token.value), ()), cued_kind(clause, token)
    listed = [kind for other in clause.tokens if other.has("label") for kind in tables.get(str(other.value), ())]
    return max(kinds, key=lambda kind: (listed.count(kind), kind == cued), default=cued)


def read_labels(clause: Clause, context: Context) -> Iterator[Meaning]:
    tokens = clause.find("label")
    if not tokens or (clause.has("name") and not clause.has("listing")):
        return
    is_once = says_at_least_once(clause) or clause.has("whichever", "day")
    relation = _relation(clause, tokens)
    conventional, literal = _readings(tokens, context, refused=relation == "none")
    if not literal:
        return
    day, daily = day_of(clause, context.days), daily_of(clause)
    kinds = {token: _kind(clause, token, context) for token in use(list(literal))}
    scopes = {token: replace(scope_of(clause, kind), day=day, daily=daily) for token, kind in kinds.items()}
    relations: list[Relation] = [relation]
    is_one_wish = relation == "any" or (relation == "all" and len(tokens) == 1)
    if (
        set(kinds.values()) == {"accommodation"} and is_one_wish and not is_once
    ):  # by convention, a wish about the hotel holds on every night
        relations.insert(0, "only")
    readings = (_requirement(each, labels, scopes) for each in relations for labels in (conventional, literal))
    first, *others = dict.fromkeys(readings)
    yield Meaning(first, tuple(others))


def _relation(clause: Clause, tokens: list[Token]) -> Relation:
    tag_frequency(clause)
    if len(tokens) == 1:
        clause.take("then")
    if not clause.has("name"):
        return relation_of(clause, tokens)
    # The names of the same list have been read, and have used up its negation.
    return "none" if clause.refused or sum(token.has("neg") for token in clause.tokens) % 2 else "all"


def _requirement(relation: Relation, labels: Labels, scopes: dict[Token, Scope]) -> Requirement:
    """A word that stands for several labels is met by any of them, and its refusal bans them all."""
    if relation != "all":
        return members("label", relation, [(scopes[token], label) for token in labels for label in labels[token]])
    parts: list[Requirement] = [
        Members("label", "all" if len(values) == 1 else "any", values, scopes[token])
        for token, values in labels.items()
    ]
    return all_of(list(dict.fromkeys(parts)))


def read_description(clause: Clause, context: Context) -> Iterator[Meaning]:
    """Looks up "the cheapest hotel with a pool" or "the hot pot restaurant nearest A" in the sandbox."""
    best, labels, landmarks = clause.find("best"), clause.find("label"), clause.find("name")
    if len(best) != 1:
        return
    city, is_nearest = context.city, best[0].value == "nearest"
    kinds = [_kind(clause, token, context) for token in labels]
    kinds += [kind for tag, kind in KIND_OF_TAG.items() if clause.has(tag)]
    is_plain = len(labels) <= 1 and len(landmarks) == is_nearest and not clause.has("neg", "service")
    if not (city and is_plain and kinds and kinds[0] and best[0].value != "other"):
        return
    kind, readings = kinds[0], []
    for meaning in _readings(labels, context, refused=False):
        wanted = [label for values in meaning.values() for label in values]
        if is_nearest:
            names = nearest_places(city, kind, wanted, str(landmarks[0].value))
        else:
            names = cheapest_places(city, kind, wanted)
        if not names:
            return
        scope = replace(scope_of(clause, kind), day=day_of(clause, context.days))
        relations: list[Relation] = ["only", "any"] if kind == "accommodation" else ["any"]
        readings += [Members("name", relation, names, scope) for relation in relations]
    use([*best, *labels, *landmarks])
    clause.take("near")
    says_at_least_once(clause)
    first, *others = dict.fromkeys(readings)
    yield Meaning(first, tuple(others))

"""Putting phrases together into clauses, so that each wish has all its words."""

from itertools import groupby

from audit.text.reader.clauses import Clause, use
from audit.text.reader.phrases import phrases_of
from audit.text.reader.remarks import is_remark
from audit.text.reader.tokens import Token, tag_set

_TOPICS = ("dining", "lodging", "sights", "local", "intercity", "transport", "in_town")
_DIRECTIONS = ("outbound", "return", "both_ways")
_SETS_SCENE = tag_set(
    "dining lodging sights local intercity transport in_town outbound return both_ways city day budget spend per",
    "total daypart if first moving min whichever all either_way",
)
_QUALIFIES = tag_set(
    "per total exact max min proviso in_order former only optional leaning about day number all any any_order",
    "either_way first then both_ways local not_both",
)
_SUBJECTS = ("we", "i", "wish")


def clauses_of(tokens: list[Token]) -> list[Clause]:
    clauses: list[Clause] = []
    for _, phrases in groupby(phrases_of(tokens), lambda phrase: phrase.sentence):
        _add_sentence(clauses, list(phrases))
    return clauses


def _add_sentence(clauses: list[Clause], phrases: list[Clause]) -> None:
    waiting: Clause | None = None  # words that lead in to the next wish
    early_remarks: list[Clause] = []
    remarks = set(filter(is_remark, phrases))
    wishes = [position for position, phrase in enumerate(phrases) if phrase.asks and phrase not in remarks]
    last_wish = max(wishes, default=-1)
    for position, phrase in enumerate(phrases):
        rest = phrases[position + 1 :]
        last = clauses[-1] if clauses and clauses[-1].asks else None
        is_followed = position < last_wish
        if phrase in remarks:
            is_early = is_followed and (
                waiting or not last or last.sentence != phrase.sentence or _opens(phrase, last, rest)
            )
            if is_early:
                rest[0].joint |= phrase.joint if not waiting else frozenset()
                early_remarks.append(phrase)
            else:
                _add_remark(clauses, phrase)
            continue
        if waiting:
            waiting.absorb(phrase)
            phrase, waiting = waiting, None
        if not phrase.asks and is_followed and _leads_in(phrase, rest[0], last):
            waiting = phrase
            continue
        if phrase.asks:
            phrase.remarks, early_remarks = phrase.remarks + early_remarks, []
        _add_phrase(clauses, phrase, last)
    clauses += [*early_remarks, *filter(None, [waiting])]


def _opens(remark: Clause, last: Clause, rest: list[Clause]) -> bool:
    """Whether a remark between two wishes belongs to the second, as "hotels included" does before a sum."""
    figures = {"money", "km", "minutes"}
    counts = remark.has("including", "excluding", "included", "excluded")
    return counts and figures.isdisjoint(last.anchors) and not figures.isdisjoint(rest[0].anchors)


def _add_remark(clauses: list[Clause], remark: Clause) -> None:
    owner = next((clause for clause in reversed(clauses[-3:]) if clause.asks), None)
    if owner and remark.sentence - owner.sentence <= 2:
        owner.remarks.append(remark)
    else:
        clauses.append(remark)


def _add_phrase(clauses: list[Clause], phrase: Clause, last: Clause | None) -> None:
    if "nor" in phrase.joint:
        phrase.refused, phrase.joint = True, frozenset(["and"])
    if last and not phrase.anchors and _refuses(phrase, last):
        last.refused = True
        use(phrase.find("neg", "either", "again") + last.find("past"))
        if "so" in phrase.joint:  # "it is too far, so skip it" gives a reason
            last.take("unknown", "vague")
        last.absorb(phrase)
    elif last and (_continues(last, phrase) if phrase.anchors else _qualifies(phrase, last)):
        last.absorb(phrase)
    else:
        if last and last.sentence == phrase.sentence:
            _share(last, phrase)
        clauses.append(phrase)


def is_choice_heading(phrase: Clause) -> bool:
    """Whether a phrase says that one of several requirements is enough: "meet any one of the following"."""
    if phrase.asks or phrase.has("day", "whichever") or (phrase.has(*_TOPICS) and not phrase.has("meet")):
        return False
    has_one = any(token.figure == 1 for token in phrase.find("number"))
    if phrase.has("any", "either"):
        return phrase.has("meet", "condition", "lead") or "open" in phrase.joint
    return has_one and (
        phrase.has("meet") or (phrase.has("min") and (phrase.has("lead", "condition") or "open" in phrase.joint))
    )


def _stands_alone(phrase: Clause, following: Clause) -> bool:
    is_sentence = phrase.has("wish") and "and" in following.joint
    return is_sentence or phrase.has("unknown") or (phrase.has("neg") and not phrase.has("if"))


def _leads_in(phrase: Clause, following: Clause, last: Clause | None) -> bool:
    """Whether a phrase without a wish belongs to the next, as "on day 2," and "as for hotels," do."""
    if phrase.anchors or is_choice_heading(phrase):
        return False
    follows_wish = last is not None and last.sentence == phrase.sentence
    if following.joint & {"colon", "dash"} and (not follows_wish or "colon" in following.joint):
        return not phrase.has("either") and not (follows_wish and phrase.has("unknown"))
    if _stands_alone(phrase, following):
        return False
    if phrase.has("if", "then", "either", "optional", "leaning"):
        return not follows_wish or bool(phrase.joint & {"and", "or"}) or not phrase.has("optional", "leaning")
    if follows_wish and not phrase.joint & {"and", "or", "but"}:
        return phrase.has(*_TOPICS, *_DIRECTIONS, "day", "budget") and not phrase.has("verb", "wish", "number", "per")
    return phrase.has(*_SETS_SCENE) and (
        not phrase.has("verb") or phrase.has("day", "budget", "city", "regarding", *_DIRECTIONS)
    )


def _refuses(phrase: Clause, last: Clause) -> bool:
    """Whether a phrase such as "so leave them out" or 就免了 refuses what comes before it."""
    if phrase.sentence - last.sentence > phrase.has("them") or phrase.has(
        "unknown", "proviso", "not_both", "day", "per"
    ):
        return False
    if phrase.has("over", "under", "other", *_DIRECTIONS) or {"money", "clock"} & set(last.anchors):
        return False
    is_out = phrase.has("separable") and phrase.has("particle")
    negations = len(phrase.find("neg")) + is_out
    if negations == 2 and phrase.has("refusal"):  # "don't skip it" only insists
        use(phrase.find("neg", "either"))
    names_topic = phrase.has(*_TOPICS, "budget", "spend") and not phrase.has("them", "verb")
    return negations == 1 and not names_topic and not {"place", "mode", "service"}.isdisjoint(last.anchors)


def _qualifies(phrase: Clause, last: Clause) -> bool:
    """Whether a phrase without a wish belongs to the one before, as "per room" and "in that order" do."""
    if phrase.sentence != last.sentence or is_choice_heading(phrase) or phrase.has("both_allowed", "not_both"):
        return False
    if phrase.has("again") or all(token.has("filler", "whichever") for token in phrase.tokens):
        return True
    if "or" in phrase.joint and (phrase.has(*_TOPICS) or "otherwise" in phrase.joint):
        return False
    if phrase.joint & {"and", "or"} and not phrase.has(*_SUBJECTS, "verb", "neg"):
        return True
    is_own_topic = phrase.has(*_TOPICS) and phrase.has("verb") and not phrase.has("min", "per", "all")
    if is_own_topic or (phrase.has("unknown") and phrase.has("neg", "wish", "verb")):
        return False
    return phrase.has(*_QUALIFIES) and not (phrase.has("optional", "leaning") and phrase.has("verb", "unknown"))


def _continues(last: Clause, phrase: Clause) -> bool:
    """Whether a phrase with an anchor finishes the wish before it."""
    new, old = set(phrase.anchors), set(last.anchors) - {"trip"}
    is_same_sentence = last.sentence == phrase.sentence
    if "item" in phrase.joint or phrase.sentence - last.sentence > 1 or "or" in phrase.joint:
        return False
    if new == {"clock"}:
        is_leg = phrase.has("outbound", "return")
        return ("place" in old and not is_leg) or (
            old == {"service"} and is_same_sentence and not is_leg and not last.has("both_ways")
        )
    if new == {"place"} and old == {"place"}:
        return _gives_order(last, phrase)
    return is_same_sentence and _gives_figure(last, phrase, old, new)


def _gives_order(last: Clause, phrase: Clause) -> bool:
    """Whether two phrases with a place each put them in an order: "see A, then B"."""
    if not last.has("name") or not phrase.has("name") or phrase.has("day"):
        return False
    if last.sentence != phrase.sentence:
        return len(phrase.anchors) == 1 and phrase.has("then", "before", "after")
    is_first_of_list = phrase.has("first") and last.has("listing")
    return is_first_of_list or phrase.has("then", "before", "after") or last.has("before", "after", "finished")


def _gives_figure(last: Clause, phrase: Clause, old: set[str], new: set[str]) -> bool:
    """Whether one of two phrases has a figure and the other what it is a figure of."""
    if last.has("if") and new <= {"mode", "count"}:
        return old <= {"km", "mode"}
    if phrase.has("if") and "mode" not in old:
        return False
    if phrase.has(*_TOPICS) and not (new == {"km"} and phrase.has("local")):
        return new == {"count"} and old == {"count"} and phrase.has("per_room")
    if new == {"money"}:
        return "money" not in old and last.has("budget", "spend")
    if new == {"km"}:
        return old in ({"mode"}, {"place"})
    if new == {"minutes"} or (new == {"count"} and phrase.has("both")):  # 两处都要去
        return "place" in old
    return new == {"count"} and old in ({"mode"}, {"free"})


def _share(last: Clause, phrase: Clause) -> None:
    """In "on day 2, do not visit A or eat at B", the day and the "not" hold for B too."""
    if not phrase.joint & {"and", "or"} or phrase.has(*_SUBJECTS) or last.has("either"):
        return
    opening = []
    for token in last.tokens:
        if token.has("name", "label", "mode", "service", "bed", "number"):
            break
        opening.append(token)
    shared = [*last.shared, *opening]
    if not phrase.has("day"):
        phrase.shared += [token for token in shared if token.has("day")]
    is_figure = bool({"money", "km", "minutes", "count", "clock"} & {*phrase.anchors, *last.anchors})
    if "or" in phrase.joint and not is_figure and not phrase.has("neg") and not phrase.joint & {"comma", "otherwise"}:
        negations = [
            token for token in shared if token.has("neg") and not (token.has("refusal") and phrase.has("verb"))
        ]
        if len(negations) == 1:
            phrase.shared += negations
            phrase.joint = phrase.joint - {"or"} | {"and"}

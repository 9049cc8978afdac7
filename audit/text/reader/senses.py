"""The words that turn a value into a demand: negation, bounds, days and hedges."""

from itertools import takewhile

from audit.text.reader.clauses import Clause, use
from audit.text.reader.model import Hedge
from audit.text.reader.tokens import Token
from tripforge.requirements.model import OPPOSITE, Op

_OP_OF_TAG: dict[str, Op] = {"max": "<=", "min": ">=", "under": "<", "over": ">", "exact": "=="}
_TIME_OP_OF_TAG: dict[str, Op] = {"before": "<", "after": ">", "by": "<=", "until": ">="}
_COMPARATIVES = ("under", "over", "before", "after")
_STOPS_SEARCH = ("number", "clock")


def _cancel(first: Token, second: Token) -> bool:
    """Two negations cancel in "don't miss" and 不能不, but not in 没兴趣不去 or 过敏不能吃."""
    return (
        second.has("refusal", "without")
        or first.has("denial")
        or (first.end == second.start and not first.has("refusal"))
    )


def is_refused(clause: Clause) -> bool:
    """Whether a clause negates its values."""
    negations = use([token for token in clause.find("neg") if not token.has("unsure")])
    count = len(negations) + len(clause.find("unsure")) + sum(token.has("neg") for token in clause.shared)
    if len(negations) == 2 and not _cancel(*negations):
        count -= 1
    if clause.has("separable") and not (clause.has("service") and clause.has("ride")):  # not "take the train out"
        verb = next(token for token in clause.tokens if token.has("separable"))
        count += any(token.has("particle") for token in clause.after(verb))
    return clause.refused or count % 2 == 1 or (clause.has("nor") and not count)


def _op(token: Token, *, is_time: bool) -> Op | None:
    table = _OP_OF_TAG | _TIME_OP_OF_TAG if is_time else _OP_OF_TAG
    return next((op for tag, op in table.items() if tag in token.tags), None)


def _is_figure(token: Token) -> bool:
    return token.has(*_STOPS_SEARCH) and not token.has("weak") and token.unit not in ("people", "days", "members")


def _bound_after(clause: Clause, figure: Token, *, is_time: bool) -> Token | None:
    """As in "500 or less", "9:00 sharp" and 九点之前. A bound that leads on to another figure is that one's."""
    found = None
    for token in clause.after(figure):
        if _is_figure(token):
            return found if found and found.has("trailing") else None
        if token.has("pause") and found:
            break
        can_trail = token.has("trailing", "exact") or (token.has("max", "min") and not token.has("between"))
        if not found and not token.used and can_trail and _op(token, is_time=is_time):
            found = token
    return found


def _bound_before(clause: Clause, figure: Token, *, is_time: bool) -> Token | None:
    for token in clause.before(figure):
        if _is_figure(token):
            break
        if not token.used and not token.has("trailing") and _op(token, is_time=is_time):
            is_means = token.has("by") and not clause.after(token)[0].has("clock", "exact", "max", "neg")  # "by train"
            if not is_means:
                return token
    return None


def bound_of(clause: Clause, figure: Token) -> Op | None:
    """How the words round a number or a time bound it; None if they do not. Uses up those words."""
    is_time = figure.has("clock")
    words = list(filter(None, (find(clause, figure, is_time=is_time) for find in (_bound_before, _bound_after))))
    if not words:
        return None
    # 控制在500以上 is a floor, and "by exactly 9:00" a limit: the more telling word decides.
    word = min(words, key=lambda token: (not token.has("trailing"), token.has("exact")))
    op = _op(word, is_time=is_time) or "=="
    use([other for other in words if other is word or (_op(other, is_time=is_time) or "")[0] in (op[0], "=")])
    _use_repeats(clause, figure, op)
    negations = _negations_before(clause, max(word, figure, key=lambda token: token.start))
    if word.has("until"):  # "don't leave until 9" and "stay until 9" say the same
        use(negations)
    elif word.has(*_COMPARATIVES, "trailing") and len(negations) == 1:
        op = OPPOSITE[op]
        use(negations)
    return op


def _use_repeats(clause: Clause, figure: Token, op: Op) -> None:
    """Words that say the bound again, as "cap" in "cap it at no more than 500" and "until" in "until at least 9"."""
    for token in clause.before(figure):
        if _is_figure(token):
            break
        repeats_ceiling = token.has("max") and (op[0] == "<" or (op == ">" and clause.has("neg")))
        if not token.has("trailing") and (repeats_ceiling or (token.has("until", "min") and op == ">=")):
            token.used = True


def _negations_before(clause: Clause, word: Token) -> list[Token]:
    negations = []
    for token in clause.before(word):
        if token.has("pause") or (token.used and _is_figure(token)):
            break
        if token.has("neg") and not token.used:
            negations.append(token)
    return negations


def day_of(clause: Clause, days: int | None) -> int | None:
    """The day that a clause is about. "By day 2" and two days at once are left unread."""
    named = clause.find("day") or [token for token in clause.shared if token.has("day")]
    meant = {int(token.figure) if token.figure > 0 else days and days + 1 + int(token.figure) for token in named}
    if len(meant) != 1 or None in meant:
        return None
    use(named)
    for token in named:
        if token in clause.tokens:
            neighbours = clause.before(token)[:2] + [word for word in clause.after(token)[:1] if word.has("trailing")]
            for word in neighbours:
                if word.has("by", "before", "after", "until", "limit_of_time") and not word.used:
                    word.retag("unknown" if word.has("until") else "proviso")  # "save it until day 3" is on that day
    return meant.pop()


def hedge_of(clause: Clause) -> Hedge | None:
    for token in clause.find("about", "may"):  # "walk around" and "we can spend" hedge nothing
        neighbours = clause.after(token)[:2] + clause.before(token)[:2]
        is_by_figure = any(word.has("number", "clock") and not word.has("weak") for word in neighbours)
        is_limit = clause.has("neg", "only", "max", "under", "budget", "spend", "allow", "any", "either", "or")
        token.used = not is_by_figure if token.has("about") else is_limit
    if plain := clause.take("optional", "about", "like"):
        return Hedge(plain[0].span, plain=True)
    unsure = clause.take("leaning", "may", "needless")
    return Hedge(unsure[0].span, plain=False) if unsure else None


def says_at_least_once(clause: Clause) -> bool:
    """Uses up "at least once", "for one night" and 一顿, which every wish for a place means anyway."""
    found = False
    for number in clause.find("number"):
        if number.figure != 1 or number.unit in ("money", "km", "minutes", "rooms", "beds", "cars", "tickets"):
            continue
        number.used = True
        bound = None if number.has("weak") and not clause.has("min", "max", "over") else _frequency(clause, number)
        if bound in (None, ">="):
            found = found or bound is not None or number.unit in ("nights", "journeys")
        else:
            number.used = False
            number.retag("proviso")
    return found


def _frequency(clause: Clause, number: Token) -> Op | None:
    """Only the nearest words bound a count of one, since a time in the same clause has bounds of its own."""
    before = takewhile(lambda token: not token.has("clock", "pause"), clause.before(number)[:6])
    after = takewhile(lambda token: not token.has("clock", "pause"), clause.after(number)[:3])
    near = Clause([*reversed(list(before)), number, *after])
    return bound_of(near, number)

"""Finding the wishes of which one is enough: under a heading that says so, or joined by "or"."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from audit.text.reader.clauses import Clause, use
from audit.text.reader.grouping import is_choice_heading
from audit.text.reader.tokens import Span

Branches = list[list[Clause]]

_SENTENCE_ENDS = frozenset(["stop", "line", "item"])


class Alternatives(NamedTuple):
    branches: Branches
    provisos: list[Span]


def find_alternatives(clauses: list[Clause]) -> Iterator[Alternatives]:
    """Each clause is in at most one choice. Uses up the words that make the choices."""
    taken: set[Clause] = set()
    for position, clause in enumerate(clauses):
        if clause in taken:
            continue
        if _is_heading(clauses, position):
            branches = _under_heading(clauses[position + 1 :]) or _above_heading(clauses[:position], taken)
        elif clause.asks and not any(map(_demands_all, clauses[max(0, position - 1) : position + 1])):
            branches = _joined_by_or(clauses, position, taken)
        else:
            continue
        if len(branches) > 1:
            members = [member for branch in branches for member in branch]
            taken.update(members)
            yield Alternatives(branches, _use_words(clause, members, clauses))


def _is_heading(clauses: list[Clause], position: int) -> bool:
    clause = clauses[position]
    if clause.asks:
        return False
    is_bare_either = clause.has("either", "any") and not clause.has("verb", "sights", "dining", "lodging")
    leads_on = any(later.joint & {"colon", "item"} for later in clauses[position + 1 : position + 2])
    return is_choice_heading(clause) or (is_bare_either and leads_on)


def _demands_all(clause: Clause) -> bool:
    """As "meet all of the following", which outweighs an "or" between the items."""
    return clause.has("meet") and clause.has("both", "all") and not clause.has("allow", "needless", "any", "either")


def _split(clauses: list[Clause], starts_branch: Callable[[Clause], bool]) -> Branches:
    branches: Branches = []
    for clause in clauses:
        if not branches or starts_branch(clause):
            branches.append([])
        branches[-1].append(clause)
    return [branch for branch in branches if any(clause.asks or clause.has("unknown", "number") for clause in branch)]


def _is_or(clause: Clause) -> bool:
    return "or" in clause.joint or clause.tokens[0].has("either")


def _under_heading(following: list[Clause]) -> Branches:
    """The items of the list that follows, or else the parts of what follows."""
    while following and not following[0].asks and "item" not in following[0].joint:
        following = following[1:]
    if not following:
        return []
    if "item" in following[0].joint:
        return _split(_list_items(following), lambda clause: "item" in clause.joint)
    sentence = following[:1]
    for clause in following[1:]:
        if clause.joint & _SENTENCE_ENDS and "or" not in clause.joint:
            break
        sentence.append(clause)
    cuts: list[Callable[[Clause], bool]] = [
        lambda clause: "semicolon" in clause.joint,
        _is_or,
        lambda clause: "comma" in clause.joint,
        lambda clause: True,
    ]
    ways = (_split(sentence, cut) for cut in cuts)
    by_sentence = _split(following, lambda clause: bool(clause.joint & _SENTENCE_ENDS))
    return next((branches for branches in ways if len(branches) > 1), by_sentence)


def _list_items(following: list[Clause]) -> list[Clause]:
    """A list ends where its marks change from letters to numbers or back, or with the sentence of its last item."""
    style = following[0].joint & {"lettered"}
    end = 0
    for position, clause in enumerate(following):
        if "item" in clause.joint:
            if clause.joint & {"lettered"} != style or (position and "first_item" in clause.joint):
                break
            end = position
    end += 1
    while end < len(following) and not following[end].joint & _SENTENCE_ENDS:
        end += 1
    return following[:end]


def _above_heading(earlier: list[Clause], taken: set[Clause]) -> Branches:
    """What "meeting either is enough" looks back on: a list, or the last two wishes."""
    free = [clause for clause in earlier if clause not in taken]
    firsts = [position for position, clause in enumerate(free) if "first_item" in clause.joint]
    if firsts:
        return _split(free[firsts[-1] :], lambda clause: "item" in clause.joint)
    return [[clause] for clause in free if clause.asks][-2:]


def _joined_by_or(clauses: list[Clause], position: int, taken: set[Clause]) -> Branches:
    """The choice that starts at a clause. Without "either", a comma ends a branch."""
    has_either = bool(clauses[position].find("either"))
    members = [clauses[position]]
    for clause in clauses[position + 1 :]:
        ends = clause.joint & (
            _SENTENCE_ENDS | {"semicolon"} if has_either else _SENTENCE_ENDS | {"semicolon", "comma", "but"}
        )
        if clause in taken or (ends and not _is_or(clause)) or (clause.find("either") and not has_either):
            break
        members.append(clause)
    return _split(members, _is_or)


def _use_words(heading: Clause, members: list[Clause], clauses: list[Clause]) -> list[Span]:
    """Uses up "either", the heading and the remarks on the choice. Returns those that forbid meeting both."""
    provisos = []
    if not heading.asks:
        if heading.has("exact"):
            provisos.append(heading.span)
        heading.take("any", "any_of", "either", "min", "number", "only", "just", "allow", "exact", "if", "may")
    last = clauses.index(members[-1])
    first = clauses.index(heading)
    for clause in clauses[max(0, min(first, clauses.index(members[0])) - 1) : max(last, first) + 3]:
        if clause in members:
            clause.take("either", "if")
            use([token for token in clause.tokens[:1] if token.has("then")])
        elif not clause.asks and is_choice_heading(clause):
            clause.take("any", "either", "min", "number", "only", "just", "allow")
        for part in (clause, *clause.remarks):
            part.take("both_allowed")
            provisos += [token.span for token in use(part.find("not_both"))]
    return provisos

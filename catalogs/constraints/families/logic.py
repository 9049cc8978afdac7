"""Either of two constraints."""

from collections.abc import Callable
from typing import Any

from catalogs.constraints.kind import Constraint, Kind
from catalogs.constraints.params import Param, Translate
from tripforge.cities import Lang
from tripforge.errors import InputError
from tripforge.sandbox import PlaceKind

_OPENING = "result_list=[]\n"
_BRANCH_END = "\nresult_list.append(result)\n"
_CLOSING = "result=False\nfor r in result_list:\n  result=result or r"


class _Branch(Param):
    def accepts(self, value: Any) -> bool:
        return isinstance(value, Constraint) and not value.branches

    def literal(self, value: Constraint) -> str:
        return value.program

    def places(self, value: Constraint) -> tuple[tuple[PlaceKind, str], ...]:
        return value.places

    def translated(self, value: Constraint, translate: Translate) -> Constraint:
        return value.translated(translate, value.city)


EITHER = Kind(
    key="either_requirement",
    family="logic",
    category="logic",
    tags=("or_group",),
    hardness=2,  # over that of the harder branch
    profile="legacy-full",
    params={"first": _Branch(), "second": _Branch()},
    program=f"{_OPENING}$first{_BRANCH_END}$second{_BRANCH_END}{_CLOSING}",
    draw=lambda context: None,  # made by `either`, from two other candidates
    meaning="两个条件至少满足一个，同时满足也可以。",
    zh=(
        "以下两项至少满足一项，都满足也可以：（A）{first}；（B）{second}。",
        "下面两条满足任意一条即可，同时满足也行：（A）{first}；或者（B）{second}。",
        "这两个要求至少做到一个，都做到也没问题：（A）{first}；或（B）{second}。",
    ),
    en=(
        "Meet at least one of these two conditions (meeting both is fine): (A) {first}; (B) {second}.",
        "Either of the following is enough, and both together are fine too: (A) {first}; or (B) {second}.",
        "At least one of the following must hold, and it is fine if both do: (A) {first}; or (B) {second}.",
    ),
)
KINDS = (EITHER,)


class _Either(Constraint):
    @property
    def branches(self) -> tuple[Constraint, ...]:
        return self.values

    @property
    def tags(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.kind.tags, *(tag for branch in self.branches for tag in branch.tags)]))

    @property
    def hardness(self) -> int:
        return self.kind.hardness + max(branch.hardness for branch in self.branches)

    @property
    def metadata(self) -> dict[str, Any]:
        return {
            "alternatives": [branch.key for branch in self.branches],
            "alternative_categories": [branch.category for branch in self.branches],
            "alternative_codes": [branch.program for branch in self.branches],
        }

    @property
    def identity(self) -> str:
        return repr(sorted(branch.identity for branch in self.branches))

    def text(self, lang: Lang, phrasing: int = 0, *, former: bool = False) -> str:
        phrasing %= self.kind.phrasings
        first, second = (_clause(branch.text(lang, phrasing, former=former), lang) for branch in self.branches)
        return self._phrasing(lang, phrasing).format(first=first, second=second)


def _clause(sentence: str, lang: Lang) -> str:
    return sentence.removesuffix("。") if lang == "zh" else sentence[:1].lower() + sentence[1:].removesuffix(".")


def either(first: Constraint, second: Constraint) -> Constraint:
    """The constraint that holds when at least one of two others does. ORs do not nest."""
    if first == second:
        raise InputError(f"An OR needs two different constraints, but both are {first.text('en')!r}")
    return _Either(EITHER, EITHER.of(first=first, second=second).values)


def match_either(program: str, match: Callable[[str], Constraint | None]) -> Constraint | None:
    """The OR with exactly this program, if `match` knows both of its branches."""
    parts = program.removeprefix(_OPENING).split(_BRANCH_END)
    if not program.startswith(_OPENING) or parts[2:] != [_CLOSING]:
        return None
    first, second = map(match, parts[:2])
    return either(first, second) if first and second and first != second else None

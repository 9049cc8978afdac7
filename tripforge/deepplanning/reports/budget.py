"""The budget summary: the amounts that a report states. A sum without its result is never worked out."""

import math
import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from tripforge.deepplanning.plans import TOTAL

from .amounts import HEDGE, NUMBER, SIGN, UNIT, amount_of, with_plain_amounts
from .details import FREE, PER
from .result import Conversion, Line

HEADING = re.compile(
    r"(?:(?:budget|cost|expense)s? ?(?:summary|breakdown|overview)|(?:预算|费用)(?:汇总|总结|明细|摘要|概览|概要|总览))"
    r"|(?:budget|预算)[:： ]*$",
    re.IGNORECASE,
)
_PARTS = {
    "transportation": re.compile("交通|transport", re.I),
    "accommodation": re.compile("住宿|accommodation|lodging|hotel", re.I),
    "meals": re.compile("餐饮|餐费|用餐|meals|food|dining", re.I),
    "attractions_and_tickets": re.compile("景点|门票|attraction|tickets", re.I),
    "other": re.compile("其[他它]|other|misc", re.I),
}
# The surest label first.
_TOTALS = (
    re.compile(r"total estimated budget", re.I),
    re.compile(
        r"^(?:grand total|(?:estimated |overall )?total (?:estimated |trip )?(?:budget|cost|expense)s?|estimated total"
        r"|total for (?:the|this) (?:whole )?trip"
        r"|(?:预估|预计|估算|估计|行程|旅行|最终|实际)?总(?:计|体)?(?:估算|预估|估计|预计)?(?:预算|费用|花费|成本|支出|开销)"
        r"|(?:预算|费用)[总合][计额])",
        re.I,
    ),
)
_SUM_WORD = re.compile("[总合小共]计|total", re.I)
_PER_HEAD = re.compile("人均|每人|上限|剩余|per person|limit|remaining", re.I)
_LABEL = re.compile(
    rf"([^:：|｜\d¥￥]{{1,60}}(?:\d ?(?:人|people|persons?)[^:：|｜\d]{{0,9}})?)(?:[:：|｜]|(?={SIGN}|\d)|$)"
)
_BRACKETS = re.compile(r"[(（][^(（)）]*[)）]")
_CLAUSE_END = re.compile(r"[。；;，]|[,.] |其中|including")
_OPERATOR = re.compile(r"[+＋×*÷] ?[¥￥]?\d|\+|(?:\d ?[x-]| x) ?[¥￥]?\d")
_MONEY = re.compile(
    rf"{SIGN} ?({NUMBER})|({NUMBER}) ?{UNIT}|^\W*{HEDGE}? ?({NUMBER})(?:左右)?\W*$|^\W*(?:{FREE})\W*$", re.I
)
# A figure that is not one plain amount: a range, `1万多`, or `12.480`, which may be twelve or twelve thousand.
_UNSURE = re.compile(
    rf"\d ?(?:{UNIT})? ?(?:[-–—－~～〜至到]|to) ?{SIGN}? ?\d|\d ?(?:[万萬千亿多余]|[kwm]\b)"
    r"|(?<![\d,])[1-9]\d{0,2}\.\d{3}(?!\d)",
    re.IGNORECASE,
)


class _BudgetLine(NamedTuple):
    line: Line
    label: str
    amount: float | None

    @property
    def depth(self) -> tuple[int, bool]:
        """Headings are less indented than their items, or bold where the items are not."""
        return len(self.line.raw) - len(self.line.raw.lstrip()), "**" not in self.line.raw


def _is_sure(money: re.Match[str]) -> bool:
    doubts = _UNSURE.finditer(money.string)
    return not any(doubt.start() < money.end() and money.start() < doubt.end() for doubt in doubts)


def _stated(text: str) -> float | None:
    """The first amount that stands alone or is called a sum. An item's, and then one for each person, come last."""
    amounts = []
    for clause in _CLAUSE_END.split(_BRACKETS.sub("", text)):
        for side in re.split("[=＝≈]", clause):
            if not _OPERATOR.search(side) and (money := _MONEY.search(side)) and _is_sure(money):
                before, after = side[: money.start()], side[money.end() :]
                is_share = bool(_PER_HEAD.search(before) or re.match(PER, after))
                is_item = bool(re.search(r"\w{2}", before)) and not _SUM_WORD.search(before)
                amounts.append(((is_share, is_item), amount_of(money[1] or money[2] or money[3] or "0")))
    return min(amounts, key=lambda ranked: ranked[0])[1] if amounts else None


def _budget_line(line: Line) -> _BudgetLine:
    label = _LABEL.match(line.text)
    bold = re.search(r"\*\*[^*:：]+[:：]([^*]*\d[^*]*)\*\*", line.raw)
    amount = _stated(with_plain_amounts(bold[1])) if bold else None
    if amount is None:
        amount = _stated(line.text[label.end() :] if label else line.text)
    return _BudgetLine(line, label[1].strip() if label else "", amount)


def _part_of(entry: _BudgetLine) -> str | None:
    label = entry.label.lower().removeprefix("total ")
    return next((part for part, pattern in _PARTS.items() if pattern.match(label)), None)


def _total_rank(label: str) -> int | None:
    return None if _PER_HEAD.search(label) else next((n for n, form in enumerate(_TOTALS) if form.search(label)), None)


def names_total(line: Line) -> bool:
    label = _LABEL.match(line.text)
    return label is not None and _total_rank(label[1].strip()) is not None


def _totals(entries: Sequence[_BudgetLine], top: tuple[int, bool]) -> list[tuple[int, _BudgetLine]]:
    """The lines that state a total, each with how sure its label is."""
    found = []
    for entry, following in zip_longest(entries, entries[1:]):
        rank = _total_rank(entry.label)
        if rank is None and entry.depth <= top and _SUM_WORD.fullmatch(_BRACKETS.sub("", entry.label).strip()):
            rank = len(_TOTALS)
        if rank is not None:
            on_next_line = entry.amount is None and following and not re.search("[:：]", following.line.text)
            stated = following if on_next_line else entry
            if stated and stated.amount is not None:
                found.append((rank, stated))
    return found


def _subtotal(heading: _BudgetLine, items: Sequence[_BudgetLine]) -> _BudgetLine | None:
    sums = [item for item in items if _SUM_WORD.search(item.label)]
    candidates = [heading, *reversed(sums)]
    if len(items) == 1:
        candidates += items
    return next((entry for entry in candidates if entry.amount is not None), None)


def _subtotals(
    entries: Sequence[_BudgetLine], top: tuple[int, bool], totals: Sequence[_BudgetLine]
) -> dict[str, _BudgetLine]:
    """The line that states each part's amount. A part runs from its heading to the next heading or total."""
    headings: dict[str, _BudgetLine] = {}
    for entry in entries:
        if (part := _part_of(entry)) and entry.depth <= top:
            headings.setdefault(part, entry)
    stops = sorted(entry.line.number for entry in (*headings.values(), *totals))
    stated = {}
    for part, heading in headings.items():
        end = next((stop for stop in stops if stop > heading.line.number), math.inf)
        items = [entry for entry in entries if heading.line.number < entry.line.number < end]
        if subtotal := _subtotal(heading, [item for item in items if _total_rank(item.label) is None]):
            stated[part] = subtotal
    return stated


def _chosen_total(totals: Sequence[tuple[int, _BudgetLine]], conversion: Conversion) -> _BudgetLine:
    """The last total under the surest label. Any that differs from it is reported."""
    _, chosen = min(reversed(totals), key=lambda total: total[0])
    for rank, other in totals:
        if rank < len(_TOTALS) and other.amount != chosen.amount:
            message = f"The total is {other.amount} here; the plan has {chosen.amount}, from line {chosen.line.number}"
            conversion.report(other.line, "restated_total", message)
    return chosen


def read_budget(lines: Sequence[Line], conversion: Conversion) -> dict[str, object]:
    entries = [_budget_line(line) for line in lines]
    top = min((entry.depth for entry in entries if _part_of(entry)), default=(len(lines), True))
    totals = _totals(entries, top)
    stated = _subtotals(entries, top, [entry for _, entry in totals])
    if totals:
        stated[TOTAL] = _chosen_total(totals, conversion)
    else:
        conversion.report(None, "missing_total", "The report states no one amount as its total, so the plan has none")
    summary: dict[str, object] = {key: entry.amount for key, entry in stated.items()}
    conversion.lines |= {f"/budget_summary/{key}": entry.line.number for key, entry in stated.items()}
    marked = [entry.line for entry in stated.values() if re.search(f"{SIGN}|{UNIT}", entry.line.text)]
    if marked:
        summary["currency"], conversion.lines["/budget_summary/currency"] = "CNY", marked[-1].number
    return summary

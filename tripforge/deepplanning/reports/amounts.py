"""Amounts as people and models write them, respelled in plain digits before anything else reads a line.

Only a figure that is surely money is respelled: one with a currency, or one that is the whole value of a label.
"""

import re
import unicodedata
from decimal import Decimal

NUMBER = r"(?:\d{1,3}(?:,\d{3}){1,3}(?!\d)|\d{1,12})(?:\.\d{1,6})?"
SIGN, UNIT = r"(?:(?:CN)?[¥￥]|RMB|CNY)", r"(?:元|块|RMB|CNY|yuan|[¥￥])"

_SCALES = {
    **dict.fromkeys(("k", "千", "thousand"), 1_000),
    **dict.fromkeys(("w", "万", "萬"), 10_000),
    "million": 1_000_000,
}
_NUMERAL, _RANK = "[零一二两三四五六七八九壹贰叁肆伍陆柒捌玖]", "[十百千万拾佰仟]"
_GROUP_MARK = r"[,，\s'’_]"
_FORMS = {
    "compound": r"\d{1,4}[万千](?:[\d零]{1,4}[千百]?){1,3}",  # 1万2, 1万2千5
    "scaled": rf"(?:\d{{1,3}},\d{{3}}|\d{{1,6}})(?:[.．]\d{{1,4}})? ?(?:{'|'.join(_SCALES)})(?![a-z])",  # 1.25万, 12.5k
    "continental": r"\d{1,3}(?:\.\d{3}){2,3}|(?:\d{1,3}(?:[. ]\d{3}){1,3}|\d{1,9}),\d\d(?![^\W元块y])",  # 12.480,50
    # 12，480, 12 480, 1,2480 and １２．５
    "grouped": rf"(?:\d{{1,3}}(?:(?:{_GROUP_MARK}\d{{3}}){{1,3}}|,\d{{4}})(?:[.．]\d{{1,2}})?|\d{{1,9}}．\d{{1,2}})",
    "words": rf"(?=[十拾]|{_NUMERAL}{{1,2}}{_RANK})(?:{_NUMERAL}|{_RANK}){{1,16}}+",  # 一万二千五百
}
# In `¥20，120分钟` the comma ends the price.
_OTHER_UNIT = r" ?(?:[%米]|分钟|公里|千米|k?m\b|min|meters?\b)"
_FIGURE = "|".join(f"(?P<{form}>{pattern})" for form, pattern in _FORMS.items())
_WRITTEN = re.compile(rf"(?<![\d.．])(?:{_FIGURE})(?!\d|[.．]\d|{_OTHER_UNIT})", re.IGNORECASE)

HEDGE = r"(?:大?约|[合共总]计|共|人民币|about|around|approx(?:\.|imately)?|[~≈])"
_AFTER_SIGN = re.compile(rf"{SIGN} ?$", re.IGNORECASE)
_OPENS_FIELD = re.compile(rf"(?:^|[,，;；|｜:：=＝(（]|{HEDGE}|预算|费用|为|budget|cost|total| is) ?$", re.IGNORECASE)
_OPENS_VALUE = re.compile(rf"(?:[:：=＝|｜]|^|预算|费用) ?{HEDGE}? ?$", re.IGNORECASE)
_BEFORE_UNIT = re.compile(rf" ?(?:{UNIT}|圆|人民币)(?:\W|$|整|左右|每|人民币)", re.IGNORECASE)
_ENDS_VALUE = re.compile(r" ?(?:左右)? ?(?:[(（。|｜]|\.?$)")
_LONGEST_LEAD = 16


def amount_of(digits: str) -> float:
    """The value of a `NUMBER`."""
    value = float(digits.replace(",", ""))
    return int(value) if value.is_integer() else value


def with_plain_amounts(text: str) -> str:
    """`总预算：￥1.25万` as `总预算：￥12500`. A figure that cannot be read stays as it is."""
    return _WRITTEN.sub(_respelled, text)


def _respelled(figure: re.Match[str]) -> str:
    is_plain = re.fullmatch(NUMBER, figure[0])
    value = _value(figure) if not is_plain and _is_money(figure) else None
    return figure[0] if value is None else f"{value.normalize():f}"


def _is_money(figure: re.Match[str]) -> bool:
    text = figure.string

    def follows(lead: re.Pattern[str]) -> bool:
        return bool(lead.search(text, max(0, figure.start() - _LONGEST_LEAD), figure.start()))

    if follows(_AFTER_SIGN):
        return True
    if _BEFORE_UNIT.match(text, figure.end()):
        # In `Pier 3，480元` the 3 ends a name, and `酒家八百元` may be one.
        return figure.lastgroup in ("scaled", "compound") or follows(_OPENS_FIELD)
    is_all_of_a_value = follows(_OPENS_VALUE) and bool(_ENDS_VALUE.match(text, figure.end()))
    is_timeline = text.count("|") + text.count("｜") > 1 and bool(re.match(r"\d\d?[:：]\d\d", text))
    return is_all_of_a_value and not is_timeline


def _value(figure: re.Match[str]) -> Decimal | None:
    written = unicodedata.normalize("NFKC", figure[0]).lower()
    if figure["scaled"]:
        scale = next(scale for scale in _SCALES if written.endswith(scale))
        return Decimal(written.removesuffix(scale).replace(",", "")) * _SCALES[scale]
    if figure["continental"]:
        return Decimal(re.sub("[. ]", "", written).replace(",", "."))
    if figure["grouped"]:
        return Decimal(re.sub(_GROUP_MARK, "", written))
    import cn2an

    try:
        return Decimal(str(cn2an.cn2an(written, "smart")))
    except (ValueError, LookupError):  # such as 三四千, which is a guess
        return None

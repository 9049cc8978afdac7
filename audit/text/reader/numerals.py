"""The value of a run of number words or Chinese numerals. The libraries load only when a text has some."""

import unicodedata
from functools import lru_cache


@lru_cache(maxsize=1024)
def chinese_number(numerals: str) -> float | None:
    """The value of 两千五, 一万3 or 1.5万; None for what is no number."""
    if len(numerals) == 1 and (digit := unicodedata.numeric(numerals.replace("两", "二"), None)) is not None:
        return digit
    import cn2an

    try:
        return float(cn2an.cn2an(numerals, "smart"))
    except (ValueError, KeyError, IndexError):
        return None


@lru_cache(maxsize=1024)
def english_number(words: str) -> float | None:
    """The value of "fifteen hundred" or "two thousand and fifty"; None for what is no number."""
    from text_to_num import text2num

    try:
        return float(text2num(words, "en"))
    except ValueError:
        return None

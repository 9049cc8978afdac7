"""English names by rule: pinyin for the specific part of a name, English for its generic terms."""

from translation.names.rules import Rendering, english_by_rule, tidy_name
from translation.names.spelling import has_chinese, romanise

__all__ = ["Rendering", "english_by_rule", "has_chinese", "romanise", "tidy_name"]

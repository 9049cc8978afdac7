"""What a reading of a name pays for each label, and for each pair of roles that seldom follow each other."""

from collections.abc import Mapping
from functools import cache
from typing import get_args

from translation.names.dictionary import LIVING_THING, PLAIN_NOUN
from translation.names.spelling import PLACE_ENDS, SURNAMES
from translation.names.words import Role, Setting, Word

_LONG_WORD = -2  # a word of three characters or more seldom turns up by chance
SWALLOWING = 6  # for a label that holds one of our terms
STEALING = 6  # for a label that opens with the character which closes the name before it
# What an ordinary word of the dictionary costs more within a name if it is a plain noun, if it is not, and where it
# opens the name. A shop or a stop is named by the sound of such a word more often than by its sense.
_SURCHARGES: Mapping[Setting, tuple[int, int, int]] = {"sight": (0, 0, 1), "shop": (7, 14, 14), "stop": (7, 14, 11)}

_PARTICLES = frozenset("的与")
_PARTICLE = 24  # for a label that holds one
_NEVER_ALONE = frozenset("里口国间涌子儿头仔")  # these close a label, and are none by themselves
_LEADING = "一二两三四五六七八九十百千万小老新古大阿和及面粉"  # these more often open the next word
_DESCRIBING = "区县烤炒炖蒸川湘粤"  # a division, a way of cooking or a cuisine, which is better translated
# What a label of three characters costs more for its last character, and for its first.
_ENDS = dict.fromkeys(PLACE_ENDS, -0.6) | dict.fromkeys(_LEADING, 2.0) | dict.fromkeys(_DESCRIBING, 5.0)
_OPENINGS = dict.fromkeys([*SURNAMES, *"老小大阿新"], -0.3)
_NEVER = 99
# A label of three characters is `long`, or `loose` if its last may belong to what follows. A longer one is two labels.
_LONG = "long loose"
_LABEL = f"label {_LONG}"
_ALL = " ".join([*get_args(Role), _LONG])
_PLAIN = "word food fare head"
_CLOSING = "landform ending suffix"

# The roles before, the roles after, and the cost. A later line replaces an earlier one, and any other pair is free.
_Steps = tuple[tuple[str, str, int], ...]
_STEPS: _Steps = (
    (f"start {_ALL}", "division title", _NEVER),
    ("city area", "division", 0),
    (_LABEL, "division", 6),
    (_LABEL, "title", 0),
    ("start", f"{_CLOSING} link", 30),
    ("prefix", f"end {_ALL}", _NEVER),
    ("prefix", f"{_PLAIN} city", 0),
    ("prefix", "brand", 10),
    ("prefix", "area", 9),
    ("link", f"end link {_CLOSING}", _NEVER),
    ("link", _LABEL, 6),
    (_LABEL, "brand", 3),
    (_LABEL, "link", 9),
    ("brand", "title", 0),
    (_LABEL, "suffix", 18),
    ("label", "label", 2),
    ("label", _LONG, 5),
    (_LONG, "label", 5),
    ("long", _LONG, 6),
    ("loose", _LONG, 9),
    ("long", "landform ending", 4),
    ("loose", "landform ending", 15),
    ("brand", _CLOSING, 8),
    ("brand", "landform", 4),
    ("area", "landform", 1),
    ("city division", _CLOSING, 15),
    ("city", "landform", 7),
    (_PLAIN, _LABEL, 5),
    ("title", _CLOSING, 12),
    ("head", _LABEL, 2),
    ("ending suffix", _LABEL, 6),
    ("ending", f"{_PLAIN} prefix area", 5),
    (_CLOSING, _CLOSING, 7),
    ("latin", f"{_CLOSING} link", 4),
)
_STEPS_IN: Mapping[Setting, _Steps] = {
    "sight": ((_LABEL, "end", 8), ("landform", _LABEL, 1)),
    "shop": (
        ("start city", _PLAIN, 4),
        ("start", "prefix", 6),
        (_LABEL, "end", 5),
        (_LABEL, "food", 1),
        ("label", "label ending", 3),
        ("long", "ending", 3),
        ("loose", "ending", 17),
        ("word food fare", _LABEL, 8),
        ("word area", "suffix", 12),
        ("food", "word", 3),
        ("city", "ending suffix", 5),
        ("landform", "end", 9),
    ),
    "stop": (
        ("start", "word food fare", 4),
        (f"start {_LABEL}", "prefix", 7),
        (_LABEL, "brand", -1),
        ("long", "landform ending", 1),
        ("loose", "landform ending", 12),
        ("area", "suffix", 6),
        ("ending", f"{_PLAIN} prefix area {_LABEL}", 12),
    ),
}


@cache
def step_costs(setting: Setting) -> Mapping[str, Mapping[str, int]]:
    """For each role, what it costs for each role to follow it."""
    roles = ["start", "end", *_ALL.split()]
    costs = {before: dict.fromkeys(roles, 0) for before in roles}
    for befores, afters, cost in (*_STEPS, *_STEPS_IN[setting]):
        for before in befores.split():
            costs[before].update(dict.fromkeys(afters.split(), cost))
    return costs


@cache
def character_cost(label: str) -> int:
    """Of a label of one character."""
    return (24 if label in _NEVER_ALONE else 18) + (_PARTICLE if label in _PARTICLES else 0)


def pair_cost(label: str, is_word: bool) -> float:
    """Most labels have two characters. The fractions, here and below, decide between two ways to divide five."""
    return (15.5 if is_word else 16) + (0 if _PARTICLES.isdisjoint(label) else _PARTICLE)


def triple_cost(label: str) -> float:
    first, middle, last = label[0], label[1], label[2]
    cost = 20 + _OPENINGS.get(first, 0) + _ENDS.get(last, 0) + (0 if _PARTICLES.isdisjoint(label) else _PARTICLE)
    if middle in "记氏":  # these close a founder's name
        cost += 8
    is_pet_name = middle in (first, last)
    return cost - 1 if is_pet_name else cost


def word_cost(word: Word, setting: Setting, is_first: bool) -> int:
    cost = word.cost + (_LONG_WORD if len(word.chinese) > 2 else 0)
    if word.source != "dictionary" or word.role != "word" or word.cost == LIVING_THING:
        return cost
    plain, other, first = _SURCHARGES[setting]
    if is_first:
        return cost + first
    return cost + (plain if word.cost <= PLAIN_NOUN else other)

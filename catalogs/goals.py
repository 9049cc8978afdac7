"""The goals of preference queries. Each is one entry of `GOALS`: its program, its wording and what it takes to rank."""

import json
import re
from ast import literal_eval
from dataclasses import dataclass
from functools import cached_property

from catalogs.constraints.params import AT
from catalogs.constraints.programs import JOURNEY
from tripforge.cities import Lang

_PLACE = "{place}"
_STRING = r"""("(?:[^"\\\n]|\\["'\\])*"|'(?:[^'\\\n]|\\["'\\])*')"""
_IS_MEAL = AT["restaurant"]


@dataclass(frozen=True)
class GoalKind:
    """`{place}` in the program and the wording stands for the name of a sight."""

    key: str
    program: str  # a `preference_py`
    zh: str
    en: str
    # The best score must differ from the typical one by this much, and by this share of the larger of the two.
    least_gap: float
    least_share: float = 0.15

    @property
    def names_a_place(self) -> bool:
        return _PLACE in self.program

    def source(self, place: str = "") -> str:
        return self.program.replace(_PLACE, json.dumps(place, ensure_ascii=False))

    def wording(self, lang: Lang, place: str = "") -> dict[str, str]:
        """The fields `preference` and `preference_en` of a record in this language."""
        sentences = {"preference": self.zh if lang == "zh" else self.en, "preference_en": self.en}
        return {name: sentence.replace(_PLACE, place) for name, sentence in sentences.items()}

    def can_rank(self, typical: float, best: float) -> bool:
        """Whether the best score is so much better than the typical one that agents can be told apart."""
        gain = best - typical if self.program.startswith("maximize") else typical - best
        return gain >= max(self.least_gap, self.least_share * max(abs(typical), abs(best)))

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(re.escape(self.program).replace(re.escape(_PLACE), _STRING))


def _mean(goal: str, over: str, of: str) -> str:
    """A program for the mean of a figure over some activities. As in the benchmark, a mean of nothing is -1."""
    return (
        f"{goal}\ntotal=0\ncount=0\nfor activity in allactivities(plan):\n  if {over}:\n    total+={of}\n    count+=1\n"
        f"{goal.split()[1]}=total/count if count>0 else -1"
    )


# In the order of the benchmark's splits, preference0_base50 to preference5_base50.
_OFFICIAL = (
    GoalKind(
        "most_attractions",
        "maximize attractions_per_day\ncount=0\nfor activity in allactivities(plan):\n"
        "  if activity_type(activity)=='attraction': count+=1\nattractions_per_day=count/day_count(plan)",
        "希望平均每天游览的景点尽可能多。",
        "Visit as many attractions a day as possible, on average.",
        least_gap=0.6,
    ),
    GoalKind(
        "shortest_journeys",
        _mean("minimize mean_journey_minutes", f"{JOURNEY}!=[]", f"innercity_transport_time({JOURNEY})"),
        "希望每段市内交通的平均用时尽可能短。",
        "Keep the average time of a journey within the city as short as possible.",
        least_gap=3,
    ),
    GoalKind(
        "nearest_restaurants",
        _mean("minimize mean_minutes_to_meals", _IS_MEAL, f"innercity_transport_time({JOURNEY})"),
        "希望每顿饭前往用餐地点的平均交通时间尽可能短。",
        "Keep the average travel time to each meal as short as possible.",
        least_gap=2,
    ),
    GoalKind(
        "most_on_food",
        "maximize food_share\nfood=0\ntotal=0\nfor activity in allactivities(plan):\n"
        f"  total+=activity_cost(activity)+innercity_transport_cost({JOURNEY})\n"
        f"  if {_IS_MEAL}: food+=activity_cost(activity)\nfood_share=food/total if total>0 else -1",
        "希望餐饮花费占整趟旅行总花费（含往返交通）的比例尽可能高。",
        "Spend as large a share as possible of the trip's whole cost, fares included, on food.",
        least_gap=0.05,
    ),
    GoalKind(
        "least_on_hotels",
        "minimize hotel_cost\nhotel_cost=0\nfor activity in allactivities(plan):\n"
        "  if activity_type(activity)=='accommodation': hotel_cost+=activity_cost(activity)",
        "希望住宿的总花费尽可能低。",
        "Keep the total cost of accommodation as low as possible.",
        least_gap=50,
    ),
    GoalKind(
        "close_to_place",
        _mean(
            "minimize mean_km_from_place",
            "activity_type(activity) in ['attraction', 'breakfast', 'lunch', 'dinner', 'accommodation']",
            f"poi_distance(target_city(plan), {_PLACE}, activity_position(activity))",
        ),
        "希望游览、用餐和住宿的地点到“{place}”的平均距离尽可能近。",
        'Keep the sights, meals and hotels as close as possible to "{place}", on average.',
        least_gap=1,
    ),
)
GOALS = {kind.key: kind for kind in _OFFICIAL}


def recognise_goal(source: object) -> tuple[GoalKind, str] | None:
    """The entry that a `preference_py` was written from, and the place that it names, if any."""
    for kind in GOALS.values():
        if isinstance(source, str) and (match := kind.pattern.fullmatch(source)):
            return kind, literal_eval(match[1]) if kind.names_a_place else ""
    return None

"""Preference scores: the benchmark's three for every valid plan, and a query's own."""

from typing import Any

from tripforge.dsl import compile_program
from tripforge.dsl.functions import allactivities, innercity_transport_time
from tripforge.evaluator.verdict import OwnPreference
from tripforge.plans import MEALS, Plan
from tripforge.sandbox import Sandbox


def default_preferences(plan: Plan) -> tuple[float, float, float]:
    """DAV (visits a day), ATT (short journeys) and DDR (meals a day) of a valid plan, each from 0 to 1."""
    days, activities = len(plan["itinerary"]), allactivities(plan)
    types = [activity["type"] for activity in activities]
    journeys = [innercity_transport_time(legs) for activity in activities if (legs := activity["transports"])]
    visits = types.count("attraction") / (4 * days)
    short_journeys = -1 / 105 * (sum(journeys) / len(journeys)) + 8 / 7 if journeys else 0.0
    meals = sum(map(types.count, MEALS)) / days / 3
    return min(visits, 1.0), max(0.0, min(short_journeys, 1.0)), min(meals, 1.0)


def own_preference(source: Any, plan: Plan, sandbox: Sandbox, *, feasible: bool) -> OwnPreference:
    """Score `preference_py`: a line such as `maximize attraction_count`, then a program that sets that variable."""
    text = source[0] if isinstance(source, list) else source
    goal, _, program = text.partition("\n") if isinstance(text, str) else ("", "", "")
    goal = goal.removesuffix("\r")
    if not feasible:
        return OwnPreference(goal, -1.0)
    words = goal.split(" ")
    score = compile_program(program, repair=False).number(words[1], plan, sandbox) if len(words) > 1 else None
    return OwnPreference(goal, score)

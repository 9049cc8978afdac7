"""The benchmark's three preference scores, which every valid plan gets."""

from tripforge.dsl.functions import allactivities, innercity_transport_time
from tripforge.plans import MEALS, Plan


def default_preferences(plan: Plan) -> tuple[float, float, float]:
    """DAV (visits a day), ATT (short journeys) and DDR (meals a day) of a valid plan, each from 0 to 1."""
    days, activities = len(plan["itinerary"]), allactivities(plan)
    types = [activity["type"] for activity in activities]
    journeys = [innercity_transport_time(legs) for activity in activities if (legs := activity["transports"])]
    visits = types.count("attraction") / (4 * days)
    short_journeys = -1 / 105 * (sum(journeys) / len(journeys)) + 8 / 7 if journeys else 0.0
    meals = sum(map(types.count, MEALS)) / days / 3
    return min(visits, 1.0), max(0.0, min(short_journeys, 1.0)), min(meals, 1.0)

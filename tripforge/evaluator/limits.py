"""Where the realism check draws its lines. Times are in minutes.

They are looser than what the planner keeps to: a hurried plan passes, and only a token or impossible one does not.
"""

from tripforge.sandbox import Attraction

SHORTEST_BOARDING = {"train": 10, "airplane": 30}  # any later and the gates or the check-in have closed
LONGEST_WALK_KM = 5.0  # an hour at a stretch

SHORTEST_MEAL = {"breakfast": 15, "lunch": 20, "dinner": 20}
# How far a meal may reach out of its window.
MEAL_EARLY_BY = 60
MEAL_LATE_BY = 120

BEDTIME = 22 * 60  # hours at the hotel before this do not count as sleep
SHORTEST_NIGHT = 5 * 60
SHORTEST_STAY = 15  # as written, unless the party could not be at the hotel sooner
LONGEST_WAIT_FOR_HOTEL = 60  # before such a stay

DAYTIME = (9 * 60, 21 * 60)
LONGEST_IDLE_DAYTIME = 6 * 60  # in the city on a day with no visit, lunch or dinner

_SHORTEST_VISITS = (20, 45)  # at a place that needs no time, and at one that needs hours


def shortest_visit(place: Attraction | None) -> float:
    """Half the time that the sandbox recommends at the least, within bounds."""
    least, most = _SHORTEST_VISITS
    half = place.min_hours * 30 if place else 0
    return min(half, most) if half > least else least

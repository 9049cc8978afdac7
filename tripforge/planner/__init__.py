"""One planner and one set of edits, for seed plans, counter-plans and solutions."""

from tripforge.planner.draft import Draft, Stop
from tripforge.planner.planner import Planner
from tripforge.planner.services import ImpossibleTrip

__all__ = ["Draft", "ImpossibleTrip", "Planner", "Stop"]

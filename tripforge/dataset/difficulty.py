"""How a record's difficulty follows from the number of requirement-blind plans that meet it."""

from tripforge.dataset.record import Difficulty

# A level is for queries that at least this share of blind plans meet.
_LEAST_PASS_RATE = {"easy": 0.2, "medium": 0.02, "hard": 0.0}


def difficulty_of(blind_plans: int, blind_passes: int) -> Difficulty:
    if not blind_plans:
        return Difficulty("unmeasured")
    rate = blind_passes / blind_plans
    level = next(level for level, least in _LEAST_PASS_RATE.items() if rate >= least)
    return Difficulty(level, blind_plans, blind_passes, round(rate, 4))

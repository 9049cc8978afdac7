"""What a real party needs and can do. The planner keeps to these figures; `evaluator.limits` has looser ones."""

TAXI_SEATS = 4
GUESTS_PER_ROOM = 2

# Clock times are minutes after midnight.
METRO_OPENS = 5 * 60 + 30
METRO_CLOSES = 23 * 60 + 30
MAIN_MEALS = frozenset(["lunch", "dinner"])
MEAL_WINDOWS = {"breakfast": (6 * 60, 9 * 60), "lunch": (11 * 60, 14 * 60), "dinner": (17 * 60, 20 * 60)}

BOARDING_MINUTES = {"train": 20, "airplane": 60}
LEAVING_MINUTES = {"train": 15, "airplane": 30}  # from arrival until the party is outside with its luggage
LONG_IDLE_MINUTES = 120  # nobody plans to do nothing for so long
LAST_DAY_KM = 15.0  # from the hotel, for a visit on the day of leaving
LONGEST_WALK_KM = 3.0
LONGEST_TAXI_KM = 150.0


def cars_needed(people: int) -> int:
    return -(-people // TAXI_SEATS)


def rooms_needed(people: int) -> int:
    return -(-people // GUESTS_PER_ROOM)

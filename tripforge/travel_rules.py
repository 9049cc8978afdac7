"""What a real party needs and can do. The planner keeps to these figures and the realism check holds plans to them."""

TAXI_SEATS = 4
GUESTS_PER_ROOM = 2

# Clock times are minutes after midnight.
METRO_OPENS = 5 * 60 + 30
METRO_CLOSES = 23 * 60 + 30
MEAL_WINDOWS = {"breakfast": (6 * 60, 9 * 60), "lunch": (11 * 60, 14 * 60), "dinner": (17 * 60, 20 * 60)}

BOARDING_MINUTES = {"train": 20, "airplane": 60}
SHORTEST_STOP_MINUTES = 15  # of a visit or a meal
LONGEST_WALK_KM = 3.0
LONGEST_TAXI_KM = 150.0


def cars_needed(people: int) -> int:
    return -(-people // TAXI_SEATS)


def rooms_needed(people: int) -> int:
    return -(-people // GUESTS_PER_ROOM)

"""The benchmark's commonsense flags, spelt as it spells them, and which of them each fault sets."""

GROUNDING = "Invalid or ungrounded activity entity"
I1, I2, I3, I4 = INTERCITY_FLAGS = (
    "Intercity transportation events must occur",
    "Invalid Trains or Airplanes, given TrainID/FlightID, origin and destination",
    "Incorrect Information of Intercity Transport on price or duration",
    "Incorrect Cost on Intercity Transportation",
)
A1, A2, A3, A4, A5 = ATTRACTION_FLAGS = (
    "Unavailable attractions",
    "Visiting attraction in their closed time",
    "Repeated attraction Choices",
    "Incorrect price Information of attraction",
    "Incorrect cost Information of attraction",
)
H1, H2, H3, H4 = HOTEL_FLAGS = (
    "Unavailable Accommodation",
    "Incorrect Information of Accommodation on price or room type",
    "Incorrect cost Information of Accommodation",
    "Accomondation is necessary for trips longer than one day",
)
R1, R2, R3, R4, R5, R6, R7 = MEAL_FLAGS = (
    "Unavailable Restruants",
    "Visiting Restruants in their closed time",
    "Repeated Restruants Choices",
    "Incorrect price Information of Restruants",
    "Incorrect cost Information of Restruants",
    "Inappropriate Meal Times",
    "Repeated Meal Types in One Day",
)
T1, T2, T3 = JOURNEY_FLAGS = (
    "Unavailable Inner-City Transport",
    "Incorrect Information of Inner-City Transporton on price, distance, and duration",
    "Inccorrect cost information of Inner-City Transport",
)
C1, C2 = TIME_FLAGS = ("Invalid duration information of each activity", "Does not follow Chronological Order")
SPACE = "Invalid Transport information across positions"

# X1 and X2 exist because the benchmark misspells T3 and T2 where it sets them.
X1, X2, CRASH = EXTRA_FLAGS = (
    "Incorrect cost information of Inner-City Transport",
    "Incorrect Duration Information of Inner-City Transport",
    "Commonsense Evaluator Exception",
)

# In the order in which the groups of rules run.
GROUP_FLAGS = (
    (GROUNDING,),
    INTERCITY_FLAGS,
    ATTRACTION_FLAGS,
    HOTEL_FLAGS,
    MEAL_FLAGS,
    JOURNEY_FLAGS,
    TIME_FLAGS,
    (SPACE,),
)
REGULAR_FLAGS = tuple(flag for group in GROUP_FLAGS for flag in group)
ALL_FLAGS = REGULAR_FLAGS + EXTRA_FLAGS

# A reason's code, and its flags. One unknown name sets every flag of its group.
FLAGS_OF_FAULT: dict[str, tuple[str, ...]] = {
    "no_itinerary": REGULAR_FLAGS,
    "too_long": REGULAR_FLAGS,
    "ungrounded": (GROUNDING,),
    "no_service": INTERCITY_FLAGS,
    "unknown_service": (I2, I3, I4),
    "service_details": (I3,),
    "service_cost": (I4,),
    "unknown_attraction": ATTRACTION_FLAGS,
    "attraction_closed": (A2,),
    "attraction_repeated": (A3,),
    "attraction_price": (A4,),
    "attraction_cost": (A5,),
    "unknown_hotel": HOTEL_FLAGS,
    "hotel_details": (H2,),
    "hotel_cost": (H3,),
    "no_hotel": (H4,),
    "unknown_restaurant": MEAL_FLAGS,
    "restaurant_closed": (R2,),
    "restaurant_repeated": (R3,),
    "meal_price": (R4,),
    "meal_cost": (R5,),
    "meal_time": (R6,),
    "meal_repeated": (R7,),
    "unroutable_journey": JOURNEY_FLAGS,
    "no_metro_route": (T1, T2),
    "journey_stops": (T1,),
    "journey_details": (T2,),
    "journey_cost": (X1,),
    "journey_without_end": (X2,),
    "missing_time": (C1,),
    "out_of_order": (C2,),
    "disconnected": (SPACE,),
    "cannot_be_checked": (CRASH,),
}

"""Other generators' sentences, a person's paraphrases, and faults hidden inside a right clause."""

import pytest

from audit.text import verify_text
from tests.audit.text.answers import first_code
from tests.support.queries import old_set, old_stop, one_of, program, query

A, B = "Moon Pagoda", "Heron Lake"
VISIT, VISIT_ZH = (program("required_attraction_names", names=(name,)) for name in (A, "月塔"))
BAN = program("forbidden_attraction_names", forbidden_names=(A,))
FOOD, HOTEL = program("restaurant_budget", limit=1500), program("accommodation_budget", limit=2400)
TOTAL, LOCAL = program("total_budget", limit=900), program("innercity_budget", limit=900)
TICKETS, DAYS = program("tickets_match_people", tickets=3), program("trip_days", days=4)
TWIN, NO_WALK = program("room_type", beds=2), program("forbidden_inner_transport_modes", forbidden_modes=("walk",))
WINDOW, EXACT = (
    program(f"attraction_{key}", name=A, start="14:00", end="16:00") for key in ("time_window", "exact_time")
)
ORDER, BOTH = program("attraction_order", first=A, second=B), program("required_attraction_names", names=(A, B))
EITHER = one_of(("restaurant_budget", {"limit": 1500}), ("accommodation_budget", {"limit": 2400}))
SERVICE = "result=False\nfor a in allactivities(plan):\n  if 'TrainID' in a and a['x']<='08:45': result=True"
ANY = old_set(f'({{"{A}", "{B}"}}&seen)')
LEAVE = old_stop(A, "activity_end_time(activity)>='17:30'")
ARRIVE = old_stop(A, "activity_start_time(activity)<='11:45'")
THROUGHOUT = old_stop(A, "activity_start_time(activity)<='11:45' and activity_end_time(activity)>='17:30'")
BY_TRAIN = (
    "result=False\nif allactivities(plan)[0]['type']=='train' and allactivities(plan)[-1]['type']=='train': result=True"
)

RIGHT = [
    ("Transport costs inside Beijing should be held to 900 yuan.", [LOCAL]),
    ("The total budget for this journey is 900.", [TOTAL]),
    ("We can spend up to 1,500 yuan on food and drink.", [FOOD]),
    ("Both the outbound and the return journeys should be made by rail.", [BY_TRAIN]),
    ("We'll go and return by train.", [BY_TRAIN]),
    (f"Please choose between {A} and {B}.", [ANY]),
    (f"Please leave {A} out.", [BAN]),
    (f"Don't leave {A} out.", [VISIT]),
    (f"We want to check {A} out.", [VISIT]),
    (f"Please keep {A} off our itinerary.", [BAN]),
    (f"We would like to stay well away from {A}.", [BAN]),
    (f"Leave {A} at half past five in the afternoon at the very earliest.", [LEAVE]),
    (f"Arrive at {A} by a quarter to 12 pm.", [ARRIVE]),
    (f"Go to {B} once we have been to {A}.", [ORDER]),
    ("The itinerary must contain exactly 4 day(s).", [DAYS]),
    ("The number of travelers must be 3.", [DAYS]),
    ("Tickets for attractions, intercity transport, and metro rides must match 3 traveler(s).", [TICKETS]),
    ("If we hail a cab, a single car will do.", [program("taxi_cars", cars=1)]),
    ("\n1. Each accommodation must use room type 2.\n2. Meal budget 1500.", [TWIN, FOOD]),
    ("每晚住宿的房型必须为2。", [TWIN]),
    ("Keep the total activity and inner-city transportation cost within 900.", [TOTAL]),
    ("活动和市内交通总费用不得超过900。", [TOTAL]),
    ("No in-city journey may use walking; walking to or from a metro station is still allowed.", [NO_WALK]),
    ("以下条件至少满足其一：A. 餐费不超过1500元。 B. 住宿不超过2400元。", [EITHER]),
    (f"Visit {A} before {B}. Must visit the following attractions: {A}, {B}.", [BOTH, ORDER]),
    (f"Visit {A} between 2 and 4 pm.", [WINDOW]),
    (f"Leave {A} at 16:00 sharp, and arrive at 14:00.", [EXACT]),
    (f"We want to arrive at {A} no later than 11:45, and we want to leave {A} no earlier than 17:30.", [THROUGHOUT]),
    (f"Leave {A} no earlier than 17:30. Meal budget 1500. Arrive at {A} by 11:45.", [THROUGHOUT, FOOD]),
    (f"Arrive at {A} no later than 11:45 and leave no earlier than 17:30.", [ARRIVE, LEAVE]),
    (f"Don't forget to take us to {A}.", [VISIT]),
    (f'We want to visit "{A}."', [VISIT]),
    ("月塔绝对不能错过。", [VISIT_ZH]),
    ("下午两点一刻到4点之间游览月塔。", [program("attraction_time_window", name="月塔", start="14:15", end="16:00")]),
    ("第2天夜里下榻松间栈。", [program("accommodation_on_day", name="松间栈", day=2)]),
    ("想去月塔转转。", [VISIT_ZH]),
    (f"We've already seen {A}, so skip it.", [BAN]),
    ("Leave Beijing for Shanghai no earlier than 15:45.", [program("return_departure_earliest", earliest="15:45")]),
]
RIGHT_BUT_NOT_UNDERSTOOD = [
    ("景点、城际交通和地铁票数必须与3位出行人一致。", [TICKETS]),
    ("The meal and hotel budgets are 1500 and 2400, respectively.", [FOOD, HOTEL]),
    ("餐饮和住宿的预算分别为1500元和2400元。", [FOOD, HOTEL]),
    ("The train must leave by 08:45.", [SERVICE]),
]
WRONG = [
    ("Transport costs inside Beijing should be held to 900 yuan.", [TOTAL], "wrong_owner"),
    ("Transport to Beijing should be held to 900 yuan.", [LOCAL], "wrong_owner"),
    ("The budget for this journey is 900.", [LOCAL], "wrong_owner"),
    ("The budget for the journey home is 900.", [TOTAL], "text_unverified"),
    (f"Please choose between {A} and {B}.", [BOTH], "and_made_or"),
    (f"Please leave {A} out.", [VISIT], "negation_flipped"),
    (f"Don't leave {A} out.", [BAN], "text_unverified"),
    (f"Please keep {A} off our itinerary.", [VISIT], "negation_flipped"),
    (f"Leave {A} no earlier than a quarter past five in the afternoon.", [LEAVE], "time_mismatch"),
    (f"Go to {A} once we have been to {B}.", [ORDER], "order_flipped"),
    (f"We want to visit New {A}.", [VISIT], "name_mismatch"),
    (f'We want to visit "{A} east gate".', [VISIT], "name_mismatch"),
    ("希望游览新月塔。", [VISIT_ZH], "name_mismatch"),
    ("希望游览月塔东门。", [VISIT_ZH], "name_mismatch"),
    ("希望游览月塔遗址", [VISIT_ZH], "name_mismatch"),
    ("希望游览自然风鑫。", [program("required_attraction_types", types=("自然风光",))], "text_unverified"),
    (f"Arrive at {A} by 11:45. Leave {A} no earlier than 17:00.", [THROUGHOUT], "changed_requirement"),
    (f"Arrive at {A} by 11:45. Leave {B} no earlier than 17:30.", [THROUGHOUT], "text_unverified"),
    (f"Visit {A} at dawn.", [VISIT], "added_requirement"),
    (f"Visit {A} on the last day.", [VISIT], "added_requirement"),
    (f"Visit {A} on a Sunday between 14:00 and 16:00.", [WINDOW], "added_requirement"),
    ("希望每天游览月塔。", [VISIT_ZH], "added_requirement"),
    (f"Visit {A} and Golden Finch Court and {B}.", [BOTH], "added_requirement"),
    (f"Visit {A}. Stay at Pan Pacific Beijing.", [VISIT], "added_requirement"),
    ("餐费预算为1500 不坐公交", [FOOD], "added_requirement"),
    (f"We do not need to visit {A}.", [VISIT], "text_unverified"),
    ("Keep meals within approximately 1500.", [FOOD], "weakened_requirement"),
    ("可以游览月塔。", [VISIT_ZH], "text_unverified"),
    ("The hotel and meal budgets are 1500 and 2400, respectively.", [FOOD, HOTEL], "text_unverified"),
    ("The shopping budget is 900.", [TOTAL], "added_requirement"),
    ("Keep the total activity and inner-city transportation cost within 900.", [LOCAL], "text_unverified"),
    ("No walking for inter-city travel.", [NO_WALK], "text_unverified"),
    ("The meal budget is -1500.", [FOOD], "text_unverified"),
    ("Each accommodation must use room type 1.", [TWIN], "value_mismatch"),
    ("The trip must not last 4 days.", [DAYS], "text_unverified"),
    ("The number of travelers must be 5.", [DAYS], "people_mismatch"),
    (f"Visit {A}, starting at exactly 16:00 and ending at exactly 14:00.", [EXACT], "time_mismatch"),
    (f"Visit {A}, starting at 14:00 and ending no later than 16:00.", [WINDOW], "bound_flipped"),
    ("We want a twin ro", [TWIN], "truncated"),
    (f"Visit {A}. Book twin rooms. Meals: 1500. Hotels: 2400. Could you", [VISIT, TWIN, FOOD, HOTEL], "truncated"),
]


@pytest.mark.parametrize(("text", "programs"), RIGHT, ids=[case[0] for case in RIGHT])
def test_a_right_wording_is_verified(text, programs):
    assert verify_text(query(text, *programs)).status == "verified"


@pytest.mark.parametrize(("text", "programs", "code"), WRONG, ids=[case[0] for case in WRONG])
def test_a_hidden_fault_is_found(text, programs, code):
    assert first_code(query(text, *programs)) == code


@pytest.mark.parametrize(("text", "programs"), RIGHT_BUT_NOT_UNDERSTOOD)
def test_a_right_wording_that_is_not_understood_is_not_called_wrong(text, programs):
    assert verify_text(query(text, *programs)).status == "unverified"

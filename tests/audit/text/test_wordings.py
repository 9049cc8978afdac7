"""Each requirement in wordings that the catalog never writes: right ones are verified, and wrong ones never are."""

import pytest

from audit.text import verify_text
from tests.audit.text.answers import first_code
from tests.support.queries import old_near, old_set, old_stop, old_taxi_beyond, one_of, program, query

A, B = "Moon Pagoda", "Heron Lake"
FOOD, HOTEL = program("restaurant_budget", limit=1500), program("accommodation_budget", limit=2400)
EITHER = one_of(("required_attraction_names", {"names": (A,)}), ("restaurant_budget", {"limit": 1500}))
EITHER_ZH = one_of(("required_attraction_names", {"names": ("月塔",)}), ("restaurant_budget", {"limit": 1500}))

# The programs, the texts that state them, and the texts that do not, each with its finding.
CASES = [
    (
        [FOOD],
        [
            "Food should come to no more than ¥1,500.",
            "We can spend up to fifteen hundred yuan on meals.",
            "For dining, our limit is RMB 1500.",
            "Please keep restaurant bills under 1.5k.",
            "Meals: 1500 yuan, at most.",
            "We don't want to spend more than one thousand five hundred yuan on food.",
            "We'd like to cap what we spend eating out at 1500 yuan for the three of us.",
            "Over the course of the trip, meals cannot go over 1500 yuan.",
            "吃饭别超过一千五。",
            "餐饮方面，最多花1500块。",
            "伙食费请控制在一千五百元之内，麻烦啦。",
        ],
        {
            "Meals must cost at least 1500 yuan.": "bound_flipped",
            "Meals must cost at most 1500 dollars.": "added_requirement",
            "Meals must cost at most 1500 yuan per person.": "number_mismatch",
            "Meals must cost at most 1500 yuan per day.": "wrong_owner",
            "Meals must cost at most 1500 yuan a day.": "wrong_owner",
            "Our budget is 1500.": "wrong_owner",
            "The meal budget is about 1500.": "weakened_requirement",
            "If possible, keep meals under 1500.": "weakened_requirement",
            "The meal budget is 1500, and the hotel must allow pets.": "added_requirement",
            "The meal budget is 1500. Breakfast must be included.": "text_unverified",
            "The meal budget is 1500. A sea view would be lovely.": "text_unverified",
            "The meal budget is 1500, with no spicy food.": "text_unverified",
            "The budget for meals and hotels is 1500.": "wrong_owner",
            "The meal budget is 1500 We also want a guide.": "added_requirement",
            "The meal budget is 1500. Please plan one shopping day.": "added_requirement",
            "The meal budget is 1500. We can only travel in the morning.": "text_unverified",
            "Daily meal budget: 1500.": "wrong_owner",
            "Meals are up to you.": "dropped_requirement",
            "吃饭别超过一千六。": "number_mismatch",
            "餐费人均不超过1500元。": "number_mismatch",
            "餐费不低于1500元。": "bound_flipped",
        },
    ),
    (
        [FOOD, HOTEL],
        [
            "Allow 2400 for hotels and 1500 for meals.",
            "Our budgets are 1500 yuan for food, 2400 yuan for lodging.",
            "住宿最多2400元，吃饭最多1500元。",
        ],
        {
            "Allow 2400 for hotels or 1500 for meals.": "and_made_or",
            "Meet one of these: 1. Hotel budget 2400 2. Meal budget 1500": "and_made_or",
            "The hotel budget is 2400.": "dropped_requirement",
        },
    ),
    (
        [program("total_budget", limit=12000)],
        [
            "All in, we have 12,000 yuan.",
            "Our budget is 12000. That includes trains and hotels. Could you put together a plan? Thanks so much!",
            "Including flights, hotels and meals, the trip must stay within 12000 yuan.",
            "总共不要花超过1.2万。",
            "预算一万二。",
        ],
        {
            "The total budget is 12000, excluding hotels.": "added_requirement",
            "The total budget is 12000 (intercity fares do not count).": "added_requirement",
            "总预算12000元（不含住宿）。": "added_requirement",
            "Our budget is 12000. Breakfast included.": "text_unverified",
            "The transport budget is 12000.": "wrong_owner",
        },
    ),
    (
        [program("innercity_budget", limit=200)],
        [
            "Taxis and the metro may cost 200 yuan at most.",
            "Keep the cost of getting around Beijing to 200 yuan.",
            "市内交通费200元封顶。",
        ],
        {
            "The intercity transport budget is 200.": "wrong_owner",
            "The city transport budget is 200, and no taxis.": "added_requirement",
        },
    ),
    (
        [program("required_attraction_names", names=(A, B))],
        [
            f"We'd love to see {A} as well as {B}.",
            f"{A} and {B} are must-sees.",
            f"Don't miss {A} or {B}.",
            f"We want to visit not only {A} but also {B}.",
            f"Visit these attractions:\n- {A}\n- {B}",
            f"Visit {A}. Also visit {B}.",
        ],
        {
            f"Visit {A} or {B}.": "and_made_or",
            f"Visit {A} and {B} with a private guide.": "added_requirement",
            f"Visit one of {A} and {B}.": "and_made_or",
            f"Visit {A}.": "dropped_requirement",
            f"Visit {A}, but not {B}.": "negation_flipped",
            f"Visit {A}, {B} and Amber Quay.": "added_requirement",
            f"Visit only {A} and {B}.": "narrowed_requirement",
            f"Visit {A} and {B} on day 2.": "added_requirement",
            f"Visit {A} and Heron  lake.": "name_spacing",
            f"Visit {A} and Lake Heron.": "name_mismatch",
            f"Visit {A} and Heron Lake Park.": "name_mismatch",
            f"Visit places like {A} and {B}.": "weakened_requirement",
        },
    ),
    (
        [program("forbidden_attraction_names", forbidden_names=(A, B))],
        [
            f"Visit neither {A} nor {B}.",
            f"{A} and {B} must not be on the itinerary.",
            f"Please leave out {A} and {B}.",
            f"We have no interest in {A} or {B}.",
            f"We'd rather not go to {A}, nor to {B}.",
            f"Skip both {A} and {B}.",
            f"{A} and {B} are off the table.",
        ],
        {f"Do not visit both {A} and {B}.": "added_requirement", f"Do not skip {A} or {B}.": "text_unverified"},
    ),
    (
        [program("forbidden_attraction_names", forbidden_names=("月塔", "不夜城"))],
        [
            "月塔和不夜城就别安排了。",
            "请避开月塔、不夜城。",
            "月塔、不夜城，我们都不想去。",
            "既不去月塔，也不去不夜城。",
        ],
        {"想去月塔和不夜城。": "negation_flipped", "不去月塔，但要去不夜城。": "negation_flipped"},
    ),
    (
        [old_set(f'({{"{A}", "{B}"}}&seen)')],
        [f"Visit either {A} or {B}.", f"See at least one of {A} and {B}.", f"Visit {A} and/or {B}."],
        {f"Visit {A} and {B}.": "or_made_and"},
    ),
    (
        [program("required_attraction_names", names=("No. 2 Shanghai Road, Not Far", "3 Days Cafe"))],
        ['Visit "No. 2 Shanghai Road, Not Far" and 3 Days Cafe.'],
        {"Visit No. 3 Shanghai Road, Not Far and 3 Days Cafe.": "name_mismatch"},
    ),
    (
        [program("required_restaurant_types", types=("Sichuan cuisine",))],
        ["We want to try Sichuan food at some point.", "Include a meal of sichuan cuisine."],
        {"Try Hunan cuisine.": "value_mismatch", "Have at most one meal of Sichuan cuisine.": "added_requirement"},
    ),
    (
        [program("attraction_on_day", name=A, day=4)],
        [
            f"On the fourth day we'd like to see {A}.",
            f"Save {A} for the last day.",
            f"Day 4: {A}.",
            f"Put {A} on the 4th day.",
        ],
        {f"Visit {A} on day three.": "day_mismatch", f"Visit {A}.": "dropped_requirement"},
    ),
    (
        [program("attraction_time_window", name=A, start="09:30", end="14:00")],
        [
            f"Fit {A} in between 9:30 am and 2 pm.",
            f"Visit {A} within 09:30-14:00.",
            f"Visit {A}. Arrive no earlier than 09:30 and be gone by 14:00.",
            f"Visit {A} after 9:30 and before 2 p.m.",
        ],
        {
            f"Visit {A} between 9:30 and 2 am.": "time_mismatch",
            f"Visit {A} from exactly 09:30 to exactly 14:00.": "bound_flipped",
            f"Visit {A} outside 09:30 to 14:00.": "text_unverified",
            f"Do not visit {A} between 09:30 and 14:00.": "added_requirement",
        },
    ),
    (
        [program("attraction_time_window", name="月塔", start="09:30", end="14:00")],
        ["上午九点半到下午两点之间去月塔。", "游览月塔，9点30分以后到，14点之前离开。"],
        {"上午九点到下午两点之间去月塔。": "time_mismatch"},
    ),
    (
        [old_stop(A, "activity_end_time(activity)>='15:30'")],
        [f"Do not leave {A} before 15:30.", f"Stay at {A} until at least 3:30 pm.", f"Don't leave {A} until 15:30."],
        {f"Leave {A} by 15:30.": "bound_flipped", f"Arrive at {A} no earlier than 15:30.": "wrong_owner"},
    ),
    (
        [old_stop(A, "activity_time(activity)>=90")],
        [
            f"Spend at least an hour and a half at {A}.",
            f"Stay at {A} for no less than 1.5 hours.",
            f"Give {A} 1 hour 30 minutes or more.",
        ],
        {
            f"Stay at {A} for at least 90 hours.": "number_mismatch",
            f"Stay at {A} for up to 90 minutes.": "bound_flipped",
        },
    ),
    (
        [program("attraction_order", first=A, second=B)],
        [
            f"Visit {B} after {A}.",
            f"Before going to {B}, see {A}.",
            f"See {B} only after {A}.",
            f"Do not visit {B} before {A}.",
        ],
        {f"After {B}, visit {A}.": "order_flipped", f"Visit {A} and {B}.": "order_flipped"},
    ),
    (
        [program("attraction_order", first="月塔", second="鹭湖")],
        ["去鹭湖之前先去月塔。", "月塔要排在鹭湖前面。", "逛完月塔再去鹭湖。"],
        {"去月塔之前先去鹭湖。": "order_flipped"},
    ),
    (
        [
            program("forbidden_depart_transport", forbidden_depart="airplane"),
            program("forbidden_return_transport", forbidden_return="airplane"),
        ],
        [
            "No flights there or back.",
            "Do not fly to or from the destination.",
            "We won't fly in either direction.",
            "往返都不坐飞机。",
        ],
        {"Do not fly there, but fly back.": "value_mismatch"},
    ),
    (
        [program("return_departure_earliest", earliest="18:00")],
        ["We don't want to head home before 6 pm.", "回程晚上六点以后再出发。"],
        {"The outbound train must leave no earlier than 18:00.": "wrong_owner"},
    ),
    (
        [program("inner_transport_modes_subset", modes=("metro", "taxi"))],
        [
            "Use the metro or a taxi in the city.",
            "In town we'll stick to the subway and cabs.",
            "市内只坐地铁和出租车。",
        ],
        {
            "Only use the metro, taxis or buses.": "added_requirement",
        },
    ),
    (
        [program("room_count", rooms=2), program("room_type", beds=2)],
        ["Book two twin rooms.", "We need 2 rooms, each with two beds.", "订两间标间。"],
        {"Book two single-bed rooms.": "value_mismatch", "Book three twin rooms.": "number_mismatch"},
    ),
    (
        [program("free_attraction_count_minimum", minimum=3)],
        ["No fewer than three of the sights should be free.", "免费景点要有三个以上。"],
        {
            "Visit more than 3 free attractions.": "number_mismatch",
            "Visit at least 3 attractions.": "value_mismatch",
        },
    ),
    (
        [program("distinct_accommodation_count", count=1)],
        ["Stay in the same hotel throughout.", "全程住同一家酒店。"],
        {"Stay in two hotels.": "number_mismatch"},
    ),
    (
        [old_near(A, 2.5)],
        [f"The hotel must be no more than 2500 m from {A}.", f"Stay within a 2.5 km radius of {A}."],
        {f"Stay at least 2.5 km from {A}.": "bound_flipped", f"Stay within 2.5 miles of {A}.": "text_unverified"},
    ),
    (
        [old_taxi_beyond(3.2)],
        ["Take a taxi whenever two places are more than 3.2 km apart.", "如果两地距离超过3.2公里，就打车。"],
        {
            "If the distance exceeds 3.2 km, take the metro.": "value_mismatch",
            "If it is over 3.2 km, do not take a taxi.": "wrong_owner",
        },
    ),
    (
        [EITHER],
        [
            f"Either visit {A} or keep meals within 1500.",
            f"We require any one of the following: 1. A visit to {A}; 2. A meal budget of 1500.",
            f"Visit {A}; failing that, keep meals within 1500.",
            f"Just one of these needs to hold: a meal budget of 1500, and a visit to {A}.",
            f"1. Visit {A}\n2. Meal budget 1500\nMeeting either is enough.",
            f"Requirements (meet at least one):\n1) Visit {A}\n2) Meal budget 1500",
            f"Satisfy 1 of the following 2 requirements: visit {A}; meal budget 1500.",
        ],
        {
            f"Visit {A} and keep meals within 1500.": "or_made_and",
            f"Meet both of the following: 1. Visit {A}, or 2. Meal budget 1500.": "or_made_and",
            f"Meet exactly one of the following: 1. Visit {A} 2. Meal budget 1500.": "narrowed_requirement",
            f"Meet none of the following: 1. Visit {A}, or 2. Meal budget 1500.": "text_unverified",
        },
    ),
    (
        [EITHER, HOTEL],
        [f"Hotels within 2400. Either visit {A} or keep meals within 1500."],
        {f"Meet any one of the following:\n1. Visit {A}\n2. Meal budget 1500\n3. Hotel budget 2400": "and_made_or"},
    ),
    (
        [EITHER_ZH],
        ["要么去月塔，要么餐费不超过1500元。", "去月塔，或者餐费不超过1500元。"],
        {"去月塔，并且餐费不超过1500元。": "or_made_and"},
    ),
]


@pytest.mark.parametrize(
    ("programs", "text"),
    [(programs, text) for programs, right, _ in CASES for text in right],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_right_wording_is_verified(programs, text):
    assert verify_text(query(text, *programs)).status == "verified"


@pytest.mark.parametrize(
    ("programs", "text", "code"),
    [(programs, *fault) for programs, _, wrong in CASES for fault in wrong.items()],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_wording_gets_its_finding(programs, text, code):
    assert first_code(query(text, *programs)) == code

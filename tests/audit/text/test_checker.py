from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.text import check_text, locate_programs, numbers_in, verify_text
from catalogs.descriptions import famous_sights
from tests.support.queries import HEADERS, codes, old_near, old_set, old_stop, program, query

FOOD = program("restaurant_budget", limit=1500)
HOTEL = program("accommodation_budget", limit=2400)
FARES = FOOD.replace("1500", "900").replace("'breakfast', 'lunch', 'dinner'", "'airplane', 'train'")
TICKETS = program("tickets_match_people", tickets=3)
FREE_FORM = {"tag": "human"}


def marked(checked, finding):
    return checked.text[slice(*finding.span)]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("5,000 or 5000.0 or 5k", [5000, 5000, 5000]),
        ("two thousand and fifty, twenty-one", [2050, 21]),
        ("两千五，一万二，一百零五，十五，1.5万，三万五千", [2500, 12000, 105, 15, 15000, 35000]),
        ("１２００元", [1200]),
        ("一个半小时", [90]),
        ("我们一起去，千万不要迟到", []),
    ],
)
def test_numerals_and_number_words_are_numbers(text, numbers):
    assert numbers_in(text) == numbers


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("A four-day trip to Beijing from Shanghai for three.", None),
        ("The three of us are heading to Beijing from Shanghai for four days.", None),
        ("We are 3, leaving Shanghai for 4 days and 3 nights in Beijing.", None),
        ("我们三个人从上海出发，去北京玩四天。", None),
        ("3 people, to Shanghai from Beijing, 4 days.", "city_mismatch"),
        ("3 people, Beijing to Shanghai, 4 days.", "city_mismatch"),
        ("3 people from Shanghai to Suzhou for 4 days.", "city_mismatch"),
        ("Five people from Shanghai to Beijing for 4 days.", "people_mismatch"),
        ("我们三个人从上海去北京玩两天。", "days_mismatch"),
        ("3 people from Shanghai to Beijing.", "metadata_missing"),
        ("Sure, here is the translation:", "unrelated_text"),
        (" \n", "empty_text"),
    ],
)
def test_the_header_gives_the_trip(text, code):
    found = codes(check_text(query(text, program("trip_days", days=4), header=False)))
    assert (found[-1] if found else None) == code


def test_leftover_chinese_is_reported_as_just_that():
    checked = query("The 餐饮 budget is 900.", FOOD, lang="en")
    (finding,) = check_text(checked)
    assert (finding.code, marked(checked, finding)) == ("leftover_chinese", "餐饮")


@pytest.mark.parametrize(
    "text", ["\n1. Meal budget 1500\n2. Keep the hotel under", "Meal budget 1500", "Meal budget 1500.\n2."]
)
def test_text_cut_short_is_one_finding_that_names_the_lost_program(text):
    (finding,) = check_text(query("Requirements: " + text, FOOD, HOTEL))
    assert finding.code == "truncated"
    assert "hard_logic_py[1]" in finding.message


def test_swapped_budgets_are_both_reported():
    checked = query("The meal budget is 2400. The hotel budget is 1500.", FOOD, HOTEL)
    assert sorted(codes(check_text(checked))) == ["wrong_owner"] * 2


@pytest.mark.parametrize(
    ("written", "name", "code"),
    [
        ("Pine Inn (East Gate)", "Pine Inn(East Gate)", "name_spacing"),
        ("The Pine Inn", "the Pine Inn", "name_spacing"),
        ("Teahouse Heron", "Heron Teahouse", "name_mismatch"),
        ("Pine Inn, Elm Kitchen", "Pine Inn · Elm Kitchen", "name_split"),
        ("Pine Inn (East Branch)", "Pine Inn", "name_mismatch"),
    ],
)
def test_an_inexact_name_is_marked_and_the_exact_one_offered(written, name, code):
    checked = query(f"Visit {written}.", program("required_attraction_names", names=(name,)))
    (finding,) = check_text(checked)
    assert (finding.code, marked(checked, finding), finding.suggestion) == (code, written, name)


def test_the_minutes_of_a_time_are_not_the_next_list_number():
    lines = "".join(f"\n{number}. Meal budget 1500." for number in range(1, 9))
    checked = query(
        f"{lines}\n9. Depart no later than 08:10.", FOOD, program("outbound_departure_deadline", deadline="08:10")
    )
    assert locate_programs(checked)[1][1] == len(checked.text) - 1


def test_basic_requirements_may_go_unsaid_but_not_be_wrong():
    basics = program("tickets_match_people", tickets=3), program("party_capacity", rooms=2, cars=1)
    assert check_text(query("", *basics)) == []
    assert codes(check_text(query("Buy 2 tickets for each train.", *basics))) == ["number_mismatch"]


WHOLE_INTERVAL = old_stop(
    "Moon Pagoda", "activity_start_time(activity)<='09:00' and activity_end_time(activity)>='10:30'"
)


@pytest.mark.parametrize(
    ("text", "checked_by", "code"),
    [
        ("Stay within 2.11 km of Moon Pagoda.", old_near("Moon Pagoda", 2.1037414), "source_rounded_limit"),
        (
            "Stay within 4.8100000000000005 km of Moon Pagoda.",
            old_near("Moon Pagoda", 4.8100000000000005),
            "source_float_noise",
        ),
        ("Visit Moon Pagoda between 09:00 and 10:30.", WHOLE_INTERVAL, "source_window_mismatch"),
        ("We prefer a meal budget of 1500.", FOOD, "style_softened"),
        ("You want a meal budget of 1500.", FOOD, "style_wrong_person"),
        (
            "Do not visit Elm Tower and Oak Tower.",
            old_set('not({"Elm Tower","Oak Tower"}&seen)'),
            "style_negation_scope",
        ),
        ("Visit the Art Museum.", program("required_attraction_types", types=("Art museum",)), "style_label_as_place"),
        (
            "Visit museums or memorial halls.",
            program("required_attraction_types", types=("Museum/Memorial Hall",)),
            "style_label_paraphrased",
        ),
    ],
)
def test_faults_of_the_source_and_of_wording_are_warnings(text, checked_by, code):
    (finding,) = (found for found in check_text(query(text, checked_by)) if found.code != "text_unverified")
    assert (finding.code, finding.severity) == (code, "warning")
    assert (finding.origin == "source") == code.startswith("source_")


def test_we_for_one_traveller_is_a_warning():
    checked = query(
        "We are 1 person going from Shanghai to Beijing for 4 days.", header=False, people_number=1, hard_logic_nl=[]
    )
    assert codes(check_text(checked), "warning") == ["style_we_one_person"]


def test_the_source_decides_the_origin():
    english = query("The meal budget is 900.", FOOD)
    origins = [check_text(english, query(text, FOOD))[0].origin for text in ("餐费预算900元。", "餐费预算1500元。")]
    assert origins == ["source", "translation"]


def test_rewording_exact_times_as_a_window_is_an_error():
    exact = program("attraction_exact_time", name="Moon Pagoda", start="09:00", end="10:30")
    original = query("Visit Moon Pagoda from exactly 09:00 to exactly 10:30.", exact)
    assert codes(check_text(query("Visit Moon Pagoda between 09:00 and 10:30.", exact), original)) == ["bound_flipped"]


def test_a_person_may_hint_and_wish_but_not_get_a_sum_wrong():
    programs = FOOD, program("required_restaurant_types", types=("川菜",))
    assert codes(check_text(query("想吃当地特色，行程别太赶，吃饭预算一千五。", *programs, **FREE_FORM))) == []
    assert codes(check_text(query("想吃当地特色，吃饭预算两千。", *programs, **FREE_FORM))) == ["number_mismatch"]


def test_a_free_form_translation_keeps_figures_that_no_program_checks():
    source = query("酒店每晚600元以内。", **FREE_FORM)
    assert check_text(query("Hotels under 600 yuan a night."), source) == []
    assert codes(check_text(query("Hotels under 800 yuan a night."), source)) == ["differs_from_source"]


@pytest.mark.parametrize(
    "text", ["Hotels under 600 dollars a night. My mother tires easily, so little walking.", "600."]
)
def test_a_free_form_translation_keeps_the_currency_and_the_rest_of_the_request(text):
    source = query("酒店每晚600元以内。我妈妈腿脚不好，容易累，希望少走路，多安排可以休息的地方。", **FREE_FORM)
    assert codes(check_text(query(text), source)) == ["differs_from_source"]


@pytest.mark.parametrize(
    ("party", "expected"),
    [
        ("two adults and one child", []),
        ("1 adult and 2 children", []),
        ("2 adults and a kid", []),
        ("three adults and one child", ["people_mismatch"]),
        ("3 couples", ["people_mismatch"]),
    ],
)
def test_a_party_is_added_up(party, expected):
    text = f"We are {party} traveling from Shanghai to Beijing for 4 days. The meal budget is 1500."
    assert codes(check_text(query(text, FOOD, header=False))) == expected


@pytest.mark.parametrize(
    ("text", "source", "expected"),
    [
        ("The budget for lunch is 1500.", FOOD, ["wrong_owner"]),
        ("The budget for breakfast, lunch and dinner is 1500.", FOOD, []),
        ("The budget for flights is 900.", FARES, []),
        ("The budget for intercity transport is 900.", FARES, []),
        ("Buy 3 tickets for every attraction, flight, train and metro ride.", TICKETS, []),
        (
            "We want to stay near Elm Inn.",
            program("required_accommodation_names", names=("Elm Inn",)),
            ["added_requirement"],
        ),
        ("We want to stay at Elm Inn.", program("required_accommodation_names", names=("Elm Inn",)), []),
    ],
)
def test_a_requirement_keeps_its_reach(text, source, expected):
    assert codes(check_text(query(text, source))) == expected


def test_a_program_that_is_not_understood_still_has_its_names_checked():
    odd = old_stop("Moon Pagoda", "activity_time(activity)*activity_time(activity)>=90")
    assert codes(check_text(query("Linger at Moon Pagoda.", odd))) == []
    assert codes(check_text(query("Linger at Moon pagoda.", odd))) == ["name_spacing"]


def test_programs_are_located_in_the_text():
    checked = query("Hotel budget 2400. Be nice.", FOOD, HOTEL)
    lost, span = locate_programs(checked)
    assert (lost, checked.text[slice(*span)]) == (None, "Hotel budget 2400")


@pytest.mark.parametrize("text", ["x" * 10_000, "5, " * 400])
def test_a_query_past_the_limits_is_refused(text):
    assert codes(check_text(query(text, FOOD))) == ["query_too_large"]


PIECES = [
    "(",
    ")",
    "nor ",
    " or ",
    " and ",
    "第",
    "一",
    "1.",
    "\n- ",
    "半",
    "点",
    "at most ",
    "İ",
    "\ue000",
    "a ",
    "day ",
    "万",
    ":",
    "1500",
    "not ",
    "Elm",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25), st.sampled_from(list(HEADERS)))
def test_any_text_is_read_and_spans_stay_inside_it(pieces, lang):
    checked = query("".join(pieces), FOOD, program("attraction_order", first="Elm", second="Oak"), lang=lang)
    for finding in check_text(checked, replace(checked, text=checked.text[::-1])):
        start, end = finding.span or (0, 0)
        assert 0 <= start <= end <= len(checked.text)


def test_words_that_are_not_understood_leave_a_text_unverified():
    checked = query("The meal budget is 1500. Pillows must be buckwheat.", FOOD)
    verdict = verify_text(checked)
    assert verdict.status == "unverified"
    assert [(found.code, found.severity, marked(checked, found)) for found in verdict.findings] == [
        ("text_unverified", "warning", "Pillows"),
        ("text_unverified", "warning", "buckwheat"),
    ]


def test_a_program_that_is_not_understood_is_never_verified():
    odd = old_stop("Moon Pagoda", "activity_time(activity)*activity_time(activity)>=90")
    assert verify_text(query("Visit Moon Pagoda.", odd)).status == "unverified"


@pytest.mark.parametrize(
    ("text", "source", "mended"),
    [
        ("Meals within 1,600 yuan.", FOOD, "Meals within 1500 yuan."),
        ("Try Hunan cuisine.", program("required_restaurant_types", types=("Hot pot",)), "Try Hot pot."),
        ("第3天去月塔。", program("attraction_on_day", name="月塔", day=2), "第2天去月塔。"),
        ("Head home after 17:30.", program("return_departure_earliest", earliest="18:00"), "Head home after 18:00."),
    ],
)
def test_a_wrong_value_is_marked_and_the_right_one_offered(text, source, mended):
    checked = query(text, source)
    (finding,) = check_text(checked)
    start, end = finding.span
    assert (checked.text[:start] + finding.suggestion + checked.text[end:]).endswith(mended)


def test_a_cost_for_each_person_is_compared_with_the_partys():
    each = FOOD.replace("<=1500", "/people_count(plan)<=500")
    texts = "Meals within 500 a head.", "Meals within 1500.", "Meals within 500."
    assert [verify_text(query(text, each)).status for text in texts] == ["verified", "verified", "wrong"]


NO_TAXI = program("forbidden_inner_transport_modes", forbidden_modes=("taxi",))
VISIT = program("required_attraction_names", names=("Moon Pagoda",))


@pytest.mark.parametrize(
    ("text", "source"),
    [
        ("No long taxi rides.", NO_TAXI),
        ("No taxis to restaurants.", NO_TAXI),
        ("No taxis unless necessary.", NO_TAXI),
        ("不要全程打车。", NO_TAXI),
        ("不是不打车。", NO_TAXI),
        ("Visit Moon Pagoda last.", VISIT),
        ("Spend a day at Moon Pagoda.", VISIT),
        ("Meals within 1500 for the adults.", FOOD),
    ],
)
def test_an_everyday_word_that_changes_a_wish_is_not_passed_over(text, source):
    assert verify_text(query(text, source)).status != "verified"


def test_the_famous_sights_are_those_of_the_convention(demo_en):
    famous = old_set(f"({set(famous_sights(demo_en.city('Beijing')))}&seen)")
    checked = query("We want to see the famous sights.", famous)
    assert [verify_text(checked, sandbox=sandbox).status for sandbox in (demo_en, None)] == ["verified", "unverified"]


@pytest.mark.parametrize(
    ("text", "source"),
    [
        ("We'll take the train out.", program("forbidden_depart_transport", forbidden_depart="airplane")),
        ("Meals within 1500. We might pick up some souvenirs.", FOOD),
        ("餐费1500以内，火车飞机都可以。", FOOD),
        ("餐费一个人500以内。", FOOD),
        ("再打卡月塔以及鹭湖。", old_set('({"月塔", "鹭湖"}<=seen)')),
    ],
)
def test_an_aside_or_an_idiom_raises_no_error_about_the_wish_beside_it(text, source):
    assert codes(check_text(query(text, source))) == []

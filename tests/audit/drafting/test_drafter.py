import pytest

from audit.drafting import annotation_of, draft_request
from audit.drafting.vocabulary import vocabulary_of
from tripforge.queries import Query

TRIP = {"zh": "三个人从上海去北京玩3天，", "en": "Three of us are going from Shanghai to Beijing for 3 days. "}


@pytest.fixture
def drafted(demo_zh, demo_en):
    def draft(words):
        lang = "en" if words.isascii() else "zh"
        return draft_request(TRIP[lang] + words, demo_en if lang == "en" else demo_zh)

    return draft


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("人均预算3000", [("total_budget", 9000)]),
        ("预算2000一人", [("total_budget", 6000)]),
        ("住标间，每晚不超过400", [("room_type", 2), ("wish_room_price", 400)]),
        ("坐高铁去，高铁往返", [("wish_rail_both_ways",)]),
        ("坐高铁，回来坐飞机", [("wish_rail_outbound",), ("request_leg_mode", "return", "airplane")]),
        ("不坐高铁", [("request_no_high_speed",)]),
        ("地铁出行，预算8k，打车出行", [("inner_transport_modes_subset", ("metro", "taxi")), ("total_budget", 8000)]),
        ("预算五千整", [("total_budget", 5000)]),
        ("晚餐吃火锅", [("request_meal_of_type", "dinner", ("火锅",))]),
        ("8k", [("total_budget", 8000)]),
        ("酒店一晚不超过400", [("wish_room_price", 400)]),
        ("房间500以下", [("wish_room_price", 500)]),
        ("住宿总共500以下", [("accommodation_budget", 500)]),
        ("一人一间房", [("room_count", 3)]),
        ("可以吃辣", []),
        ("只去免费景点", [("wish_free_sights",)]),
        ("第二天去远帆古塔", [("attraction_on_day", "远帆古塔", 2)]),
        ("返程18点前出发", [("request_leg_time", "return", "departs", "by", "18:00")]),
        ("We fly both ways, and want hot pot.", [("wish_fly_both_ways",), ("required_restaurant_types", ("Hot pot",))]),
        ("We prefer the metro.", [("inner_transport_modes_subset", ("metro",))]),
        ("Do not visit Far Sail Pagoda.", [("forbidden_attraction_names", ("Far Sail Pagoda",))]),
    ],
)
def test_wishes_become_the_catalogs_programs(drafted, words, expected):
    draft = drafted(words)
    assert (draft.trip.days, draft.trip.people, draft.gaps) == (3, 3, [])
    assert [(wish.constraint.key, *wish.constraint.values) for wish in draft.wishes] == expected


def test_each_program_carries_its_words_and_what_got_none_is_listed(drafted):
    query = Query.from_record(drafted("预算大概6000，要请导游，叽里咕噜").record("a"))
    annotation = annotation_of(query)
    assert [note.origin for note in annotation.programs] == ["trip"] * 4 + ["rule"]
    assert all(note.quotes for note in annotation.programs)
    budget = annotation.programs[-1]
    assert (budget.quotes[0].words, budget.doubts, "6000" in budget.meaning) == ("预算大概6000", ("softened",), True)
    assert [gap.kind for gap in annotation.gaps] == ["inexpressible", "unread"]
    assert all(query.text[slice(*gap.quote.span)] == gap.quote.words for gap in annotation.gaps)


def test_a_name_with_several_meanings_gets_no_program(full_sandbox):
    draft = draft_request(TRIP["zh"] + "想吃全聚德", full_sandbox)
    (gap,) = draft.gaps
    assert (draft.wishes, gap.kind, len(gap.candidates) > 1) == ([], "ambiguous", True)


def test_unknown_words_are_listed_even_where_they_seem_to_give_a_purpose(demo_zh):
    (gap,) = draft_request("三个人从上海去北京跳伞3天", demo_zh).gaps
    assert (gap.kind, gap.quote.words) == ("unread", "跳伞")


def test_a_city_that_the_sandbox_lacks_leaves_the_trip_open(demo_zh):
    assert draft_request("三个人从上海去杭州玩3天", demo_zh).missing == ["target_city"]


def test_a_missing_part_of_the_trip_is_never_guessed(demo_zh):
    draft = draft_request("去北京，预算5000", demo_zh)
    assert (draft.trip, draft.missing, len(draft.programs)) == (None, ["start_city", "days", "people_number"], 1)


def test_the_basic_rooms_give_way_to_a_wish_for_fewer(drafted):
    capacity = [vocabulary_of().recognise(drafted(words).programs[3]) for words in ("住标间", "住一间标间")]
    assert [constraint.params["rooms"] for constraint in capacity] == [2, 1]


@pytest.mark.parametrize(
    ("text", "trip"),
    [
        ("我跟我哥想上北京玩两天，苏州走", ("苏州", "北京", 2, 2)),
        ("女儿放假，我们夫妻带她从成都去上海4天", ("成都", "上海", 4, 3)),
        ("我一个人带两个孩子从上海去成都3天", ("上海", "成都", 3, 3)),
        ("我和老婆结婚五周年，北京去苏州3天", ("北京", "苏州", 3, 2)),
        ("两个人想去看远帆古塔，成都出发，玩3天", ("成都", "北京", 3, 2)),
        ("和三个室友从蓉城去魔都玩3天", ("成都", "上海", 3, 4)),
        ("想带娃去上海，玩2天，加上我和老婆，苏州出发", ("苏州", "上海", 2, 3)),
        ("The two of us, Suzhou to Beijing, Friday to Monday", ("Suzhou", "Beijing", 4, 2)),
        ("Our son is ten, so the three of us go from Suzhou to Beijing for 2 days", ("Suzhou", "Beijing", 2, 3)),
        ("Honeymoon in Suzhou for 5 days, flying out of Beijing", ("Beijing", "Suzhou", 5, 2)),
    ],
)
def test_the_trip_is_read_as_people_put_it(text, trip, demo_zh, demo_en):
    assert tuple(draft_request(text, demo_en if text.isascii() else demo_zh).fields.values()) == trip


def test_a_nickname_is_one_place_or_several(full_sandbox):
    assert draft_request(TRIP["zh"] + "想去八达岭", full_sandbox).wishes[0].constraint.values == (("八达岭长城",),)
    (gap,) = draft_request(TRIP["zh"] + "想去长城", full_sandbox).gaps
    assert (gap.kind, "慕田峪长城" in gap.candidates) == ("ambiguous", True)


def test_a_ban_that_is_only_supposed_and_a_sum_for_an_unknown_part_are_listed(drafted):
    for words in (
        "The kids will riot if we skip Far Sail Pagoda.",
        "We want museums without dawdling.",
        "预算500，总预算6000",
    ):
        draft = drafted(words)
        assert "unclear" in [gap.kind for gap in draft.gaps]
        assert [wish.constraint.values for wish in draft.wishes] in ([], [(6000,)])


@pytest.mark.parametrize(
    ("words", "lower_end", "expected"),
    [
        ("住宿每晚300-500元", "300", ("wish_room_price", 500)),
        ("酒店每晚300元~500元", "300", ("wish_room_price", 500)),
        ("每顿饭人均50到80元", "50", ("wish_meal_price", 80)),
        ("人均1000至1500", "1000", ("total_budget", 4500)),
        ("预算3-5千", "3", ("total_budget", 5000)),
        ("每天2-3个景点", "2", ("wish_daily_visits", 3)),
        ("Hotel between 300 yuan and 500 yuan per night.", "300", ("wish_room_price", 500)),
        ("Spend 300-400 yuan a day.", "300", ("request_daily_sum", "all_costs", "at_most", 400)),
    ],
)
def test_a_range_is_one_limit_at_its_upper_end(drafted, words, lower_end, expected):
    draft = drafted(words)
    assert [(wish.constraint.key, *wish.constraint.values) for wish in draft.wishes] == [expected]
    assert [gap.quote.words for gap in draft.gaps] == [lower_end]


def test_two_sums_with_a_dash_between_their_phrases_are_no_range(drafted):
    assert len(drafted("Tickets 300 yuan - hotel 500 yuan a night").wishes) == 2


@pytest.mark.parametrize(
    "words",
    [
        *("坐飞机也行", "不介意坐飞机", "不一定要坐飞机", "不是非要坐高铁", "酒店不用带泳池", "不介意走路"),
        *("No need to fly.", "I don't mind flying.", "Flying is fine.", "We don't have to take the train."),
        *("预算超过5000也没关系", "It is fine to go over 5000 yuan."),
    ],
)
def test_what_is_only_tolerated_or_waived_is_not_demanded(drafted, words):
    draft = drafted(words)
    assert (draft.wishes, [gap.kind for gap in draft.gaps]) == ([], ["unclear"])


@pytest.mark.parametrize("words", ["可以坐飞机也可以坐高铁", "坐高铁，飞机也行", "远帆古塔去过了", "上次坐的飞机"])
def test_a_free_choice_and_an_earlier_trip_are_listed_and_not_demanded(drafted, words):
    draft = drafted(words)
    assert (draft.wishes, "unclear" in [gap.kind for gap in draft.gaps]) == ([], True)


def test_a_service_that_will_do_is_chosen(drafted):
    assert [wish.constraint.key for wish in drafted("坐高铁就行").wishes] == ["wish_rail_both_ways"]


@pytest.mark.parametrize(
    ("words", "time"),
    [
        ("Get home before 12am.", "24:00"),
        ("返程晚上12点前到", "24:00"),
        ("返程中午12点前到", "12:00"),
        ("Get home before 12pm.", "12:00"),
    ],
)
def test_twelve_at_night_is_the_end_of_the_day(drafted, words, time):
    assert [wish.constraint.params["time"] for wish in drafted(words).wishes] == [time]


@pytest.mark.parametrize(
    "words",
    [
        *("Taxis are OK.", "We can take taxis.", "We are open to flying.", "Hot pot is acceptable."),
        *("打车也可以", "可以坐飞机", "能接受坐飞机", "大床房也行", "博物馆也可以"),
        *("Flights are too expensive.", "打车太贵", "火锅太辣了", "远帆古塔太远"),
        *("No flights before 8am.", "We don't want a train that leaves after 9pm.", "不要8点前的飞机"),
        "No hot pot after 8pm.",
        *("Budget $2000.", "Budget 900000 won.", "预算20万韩元", "酒店每晚80英镑", "Budget 2.000 yuan."),
        *("We spent 9000 yuan.", "去年花了9000元", "去年坐的飞机"),
        *("Get home by 1am.", "Get home by 12:30am.", "返程晚上1点前到", "返程0点前到", "第0天去远帆古塔"),
    ],
)
def test_words_that_may_not_ask_for_what_they_name_are_listed_with_no_program(drafted, words):
    draft = drafted(words)
    assert (draft.wishes, "unclear" in [gap.kind for gap in draft.gaps]) == ([], True)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("Metro, but taxis are OK.", [("inner_transport_modes_subset", ("metro", "taxi"))]),
        ("Metro or taxi is fine.", [("inner_transport_modes_subset", ("metro", "taxi"))]),
        ("A twin room is fine.", [("room_type", 2)]),
        ("We could fly both ways.", [("wish_fly_both_ways",)]),
        ("可以坐高铁去", [("wish_rail_outbound",)]),
        ("Ok we want hot pot.", [("required_restaurant_types", ("Hot pot",))]),
        ("A twin room, not too expensive.", [("room_type", 2)]),
        ("不早于8点的高铁", [("wish_leave_late", "08:00"), ("wish_rail_outbound",)]),
        ("No twin rooms over 500 yuan.", [("wish_room_price", 500)]),
        ("去年花了9000元，这次预算5000", [("total_budget", 5000)]),
        ("傍晚4点半前返程", [("request_leg_time", "return", "departs", "by", "16:30")]),
    ],
)
def test_what_such_words_do_ask_for_is_kept(drafted, words, expected):
    assert [(wish.constraint.key, *wish.constraint.values) for wish in drafted(words).wishes] == expected

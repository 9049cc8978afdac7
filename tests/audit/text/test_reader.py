import pytest

from audit.text import Choice, bound_of, read_text
from audit.text.reader.context import HOTELS, MEALS, SIGHTS
from audit.text.reader.lexicon import lexicon, phrases_in, wording
from audit.text.reader.tokens import scan
from catalogs.conventions import builtin_conventions
from catalogs.descriptions import cheapest_places, nearest_places
from tests.support.eleventh_city import write_sandbox_with_xian
from tripforge.errors import InputError
from tripforge.requirements.model import Condition, Every, Intercity, Members, Total
from tripforge.sandbox import open_sandbox


def trip_of(text, **options):
    trip = read_text(text, **options).trip
    return trip.start.name, trip.target.name, trip.days[0].value, trip.people[0].value


def requirements(text, **options):
    return [wish.requirement for wish in read_text(text, **options).wishes]


@pytest.mark.parametrize(
    ("party", "size"),
    [
        ("我和爱人", 2),
        ("一家三口", 3),
        ("三个大人", 3),
        ("两大一小", 3),
        ("我和两个朋友", 3),
        ("我和朋友两个人", 2),
        ("我们夫妻俩带一个小孩", 3),
        ("我带着爸妈", 3),
        ("两对夫妻", 4),
        ("我和老公及1个3岁的孩子", 3),
        ("我们仨", 3),
        ("两位退休教师", 2),
        ("我", 1),
    ],
)
def test_a_chinese_party_is_read_by_its_members(party, size):
    assert trip_of(f"{party}想从上海去北京玩三天两晚。") == ("上海", "北京", 3, size)


@pytest.mark.parametrize(
    ("party", "size"),
    [
        ("My wife and I", 2),
        ("My parents and I", 3),
        ("My two friends and I", 3),
        ("Two retired couples", 4),
        ("Our household (3 adults, 1 teenager, 2 toddlers)", 6),
        ("A family of five", 5),
        ("Two adults and a 6-year-old child", 3),
    ],
)
def test_an_english_party_is_read_by_its_members(party, size):
    assert trip_of(f"{party} will go to Beijing from Shanghai for a week in May.") == ("Shanghai", "Beijing", 7, size)


@pytest.mark.parametrize(
    ("words", "limit"),
    [("预算一万3", 13000), ("预算8k", 8000), ("总共两万五以内", 25000), ("人均三千", 6000), ("预算 1.2w", 12000)],
)
def test_a_budget_is_read_as_people_write_it(words, limit):
    assert requirements(f"我俩从上海去北京玩3天，{words}") == [Total("total_cost", "<=", limit)]


def test_wishes_that_run_together_are_parted():
    assert requirements("两人上海去北京3天坐飞机去火车回 大床房 每晚不超过400 不吃海鲜") == [
        Intercity("outbound", Condition("type", "==", "airplane")),
        Intercity("return", Condition("type", "==", "train")),
        Every(HOTELS, Condition("room_type", "==", 1)),
        Every(HOTELS, Condition("price", "<=", 400)),
        Members("label", "none", ("海鲜",), MEALS),
    ]


def test_every_word_is_accounted_for_or_listed():
    reading = read_text(
        "Two of us, Shanghai to Beijing, 3 days. We need a guide. No parks. Hotels must be hypoallergenic."
    )
    (wish,) = reading.wishes
    assert (wish.requirement, reading.words(wish.span)) == (Members("label", "none", ("park",), SIGHTS), "No parks")
    assert [(other.subject, other.kind) for other in reading.inexpressible] == [("guide", "definite")]
    assert list(map(reading.words, reading.unread)) == ["hypoallergenic"]


def test_a_wish_tells_its_hedge_and_its_provisos():
    hedged, qualified = read_text("If possible, keep meals under 900. Spend at most 5000, excluding hotels.").wishes
    assert (hedged.hedge.span, hedged.is_plain) == ((0, 11), False)
    assert (len(qualified.provisos), qualified.is_plain) == (1, False)


def test_a_choice_has_its_branches():
    (choice,) = read_text("要么吃火锅，要么住标间并且不打车。").wishes
    assert isinstance(choice, Choice)
    assert list(map(len, choice.branches)) == [1, 2]


def test_an_unknown_word_is_not_read_by_its_characters():
    reading = read_text("想吃别致的火锅")
    assert [wish.requirement.relation for wish in reading.wishes] == ["all"]
    assert list(map(reading.words, reading.unread)) == ["别致"]


def test_an_implicit_wish_follows_the_conventions_for_its_city():
    (wanted,) = requirements("一个人从上海去成都玩两天，想吃当地美食")
    assert wanted == Members("label", "any", builtin_conventions()["local_food"].labels("wanted", "成都", "zh"), MEALS)


def test_short_and_ambiguous_names_come_from_the_sandbox(shared_data):
    sandbox = open_sandbox(shared_data / "sandbox", "zh")
    assert requirements("从上海去北京，想去故宫", sandbox=sandbox) == [Members("name", "all", ("故宫博物院",), SIGHTS)]
    reading = read_text("从上海去北京，想吃四季民福烤鸭店", sandbox=sandbox)
    (name,) = reading.ambiguous
    assert (len(name.names) > 1, reading.wishes, reading.unread) == (True, (), (name.span,))


def test_a_described_place_is_looked_up(demo_en):
    city = demo_en.city("Beijing")
    landmark = next(iter(city.attractions))
    text = f"From Shanghai to Beijing. Stay at the cheapest hotel. Eat at the restaurant nearest {landmark}."
    assert requirements(text, sandbox=demo_en) == [
        Members("name", "only", cheapest_places(city, "accommodation", ()), HOTELS),
        Members("name", "any", nearest_places(city, "restaurant", (), landmark), MEALS),
    ]
    assert read_text(text).unread


@pytest.mark.parametrize(
    ("lang", "text", "start"),
    [
        ("zh", "两个人从西安去北京玩3天", "西安"),
        ("en", "Two of us go from Xi'an to Beijing for 3 days.", "Xi'an"),
        ("en", "Two of us go from Xi’an to Beijing for 3 days.", "Xi'an"),
    ],
)
def test_cities_come_from_the_sandbox(tmp_path, lang, text, start):
    write_sandbox_with_xian(tmp_path, english=True)
    assert trip_of(text, sandbox=open_sandbox(tmp_path, lang))[0] == start


@pytest.mark.parametrize(
    ("text", "lang", "bound"),
    [
        ("每天最多喝3杯咖啡。", "zh", "<="),
        ("Juggle no fewer than 3 torches.", "en", ">="),
        ("Juggle 3 torches, exactly.", "en", "=="),
        ("Juggle 3 torches.", "en", None),
    ],
)
def test_a_bound_is_read_whatever_it_bounds(text, lang, bound):
    assert bound_of(text, lang, 3) == bound


@pytest.mark.parametrize("lang", ["zh", "en"])
def test_every_phrase_of_the_wording_is_one_token(lang):
    words = lexicon(lang, builtin_conventions())
    listed = [phrase for entry in wording(lang)["words"].values() for phrase in phrases_in(entry)]
    assert [phrase for phrase in listed if len(scan(phrase, words, [])) != 1] == []


def test_a_text_past_the_limit_is_refused():
    with pytest.raises(InputError, match="the limit is 10,000"):
        read_text("x" * 10_001)

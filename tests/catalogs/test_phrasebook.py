import re
from random import Random

import msgspec
import pytest

from catalogs.constraints import BUILTIN_KINDS, basic_constraints
from catalogs.constraints.written_terms import official_label
from catalogs.conventions import builtin_conventions
from catalogs.parties import PARTIES
from catalogs.phrasebook import figures
from catalogs.phrasebook.book import REGISTERS
from catalogs.phrasebook.story import Story, choose_topics
from catalogs.phrasebook.topics import ASIDES, TOPICS
from catalogs.plugins import load_catalog
from tripforge.cities import BENCHMARK_CITIES
from tripforge.errors import InputError
from tripforge.queries import Query
from tripforge.trip import Trip

CATALOG = load_catalog()
ENGLISH = {"故宫博物院": "Palace Museum", "天坛": "Temple of Heaven", "景山公园": "Jingshan Park", "甲": "Place A"}


def labels(convention, sense="wanted"):
    return builtin_conventions()[convention].labels(sense, "北京", "zh")


def wish(key, **values):
    return BUILTIN_KINDS[key].of(**values).in_city("北京")


# No two of one row go together.
WISHES = [
    [wish("total_budget", limit=limit) for limit in (850, 6000, 12000, 13000)],
    [wish("room_type", beds=beds) for beds in (1, 2)],
    [wish("wish_room_price", limit=350), wish("accommodation_budget", limit=1500)],
    [wish("wish_meal_price", limit=80), wish("wish_regular_meals"), wish("restaurant_budget", limit=900)],
    [wish("wish_ticket_price", limit=60), wish("wish_free_sights"), wish("free_attraction_count_minimum", minimum=3)],
    [
        wish("wish_hotel_type", types=labels("pool")),
        wish("wish_cheapest_hotel", features=labels("gym"), names=["甲"]),
        wish("wish_nearest_hotel", landmark="故宫博物院", names=["甲"]),
        wish("wish_hotel_near", landmark="天坛", limit=2),
        wish("distinct_accommodation_count", count=1),
    ],
    [
        *map(wish, ("wish_rail_both_ways", "wish_fly_both_ways", "wish_rail_outbound")),
        wish("forbidden_depart_transport", forbidden_depart="train"),
        wish("wish_first_train", departs="06:10"),
        wish("wish_cheapest_flight_out", fare=410.5),
        wish("outbound_departure_deadline", deadline="10:00"),
        wish("wish_leave_late", earliest="09:00"),
    ],
    [
        wish("wish_rail_return"),
        wish("forbidden_return_transport", forbidden_return="train"),
        wish("wish_last_train", departs="20:10"),
        wish("wish_cheapest_flight_back", fare=410),
        wish("return_departure_earliest", earliest="17:00"),
    ],
    [
        wish("forbidden_inner_transport_modes", forbidden_modes=modes)
        for modes in (["taxi"], ["metro"], ["walk"], ["metro", "walk"])
    ],
    [
        wish("required_attraction_names", names=["故宫博物院", "天坛"]),
        wish("wish_famous_sight", names=["故宫博物院", "天坛", "甲"]),
        wish("attraction_on_day", name="天坛", day=2),
        wish("wish_visit_length", name="故宫博物院", minutes=180),
    ],
    [
        wish("wish_sight_type", types=labels("history")),
        wish("forbidden_attraction_names", forbidden_names=["景山公园"]),
    ],
    [
        wish("wish_food_type", types=labels("local_food")),
        wish("wish_nearest_restaurant", landmark="天坛", cuisines=["火锅"], names=["甲"]),
    ],
    [wish("forbidden_restaurant_types", forbidden_types=labels(name, "refused")) for name in ("spicy_food", "seafood")],
    [wish("wish_daily_visits", limit=3), wish("wish_visit_count", minimum=12), wish("wish_daily_walk", limit=4)],
    [wish("wish_late_start", earliest="09:30"), wish("wish_early_night", latest="21:00"), wish("room_count", rooms=2)],
]


def translate(kind, role, text):
    return ENGLISH.get(text) or official_label(kind, role, text)


def told(seed, lang, catalog=CATALOG, phrases="any"):
    rng = Random(seed)
    party = rng.choice(list(PARTIES))
    trip = Trip("上海", "北京", rng.randint(1, 5), rng.choice(PARTIES[party].sizes[:4]))
    constraints = [*basic_constraints(trip), *map(rng.choice, rng.sample(WISHES, rng.randint(1, 7)))]
    if lang == "en":
        trip, constraints = trip.in_lang("en", BENCHMARK_CITIES), [item.translated(translate) for item in constraints]
    story = Story(
        party=party,
        register=rng.choice(REGISTERS),
        topics=choose_topics(catalog.speaker(trip), constraints, rng),
        asides=tuple(rng.sample(ASIDES, 5)),
        phrases=phrases,
        seed=seed,
    )
    programs, _, text = catalog.tell(trip, constraints, story)
    return Query("q", trip, tuple(programs), text, {"generation_profile": {"story": msgspec.to_builtins(story)}})


def with_text(query, text):
    return Query(query.uid, query.trip, query.programs, text, {})


@pytest.mark.parametrize("lang", ["zh", "en"])
class TestBothLanguages:
    def test_whatever_is_written_is_read_whole(self, lang):
        said = set()
        for seed in range(400):
            query = told(seed, lang, phrases=("any", "common", "reserved")[seed % 3])
            assert CATALOG.match(query).is_whole, query.text
            assert CATALOG.original(query).text == query.text
            assert not re.search(r"(的|在|要|想|去)\1|[，。]{2}|  | [,.]|\b(\w+) \2\b", query.text), query.text
            said.update(query.record["generation_profile"]["story"]["topics"])
        assert said >= {topic for topic, about in TOPICS.items() if about.theme != "trip"}

    def test_a_text_without_one_of_its_clauses_leaves_those_programs_unstated(self, lang):
        for seed in range(60):
            query = told(seed, lang)
            for sentence in CATALOG.match(query).sentences:
                start, end = sentence.span
                if sentence.programs and start < end:
                    shortened = with_text(query, query.text[:start] + query.text[end:])
                    assert set(CATALOG.match(shortened).unstated) >= set(sentence.programs), shortened.text

    def test_a_text_is_whole_only_for_its_own_programs(self, lang):
        for row in WISHES:
            trip = Trip("上海", "北京", 3, 2).in_lang(lang, BENCHMARK_CITIES)
            row = [item.translated(translate) if lang == "en" else item for item in row]
            for seed in range(8):
                own, other = Random(seed).sample(row, 2)
                story = Story(party="couple", register="plain", topics=("",), seed=seed)
                text = CATALOG.tell(trip, [own], story).text
                assert not CATALOG.match(Query("q", trip, (other.program,), text, {})).is_whole, text

    def test_another_party_or_an_added_demand_is_not_passed(self, lang):
        for seed in range(40):
            query = told(seed, lang)
            larger = Trip(query.trip.start_city, query.trip.target_city, query.trip.days, query.trip.people + 2)
            programs = (*(item.program for item in basic_constraints(larger)), *query.programs[4:])
            assert not CATALOG.match(Query("q", larger, programs, query.text, {})).is_whole, query.text
            demand = "要带狗" if lang == "zh" else "We bring a dog."
            assert CATALOG.match(with_text(query, f"{query.text}\n{demand}")).rest.strip() == demand

    def test_no_phrase_belongs_to_two_topics(self, lang):
        book = CATALOG.phrasebook(lang)
        bare = [phrase for group in book.groups.values() for phrase in group if phrase.pattern.slots <= {"people"}]
        slots, rng = {"people": figures.count(2, lang)}, Random(0)
        meanings = {}
        for phrase in bare * 20:
            assert meanings.setdefault(phrase.pattern.write(slots, rng), phrase.topics) == phrase.topics

    def test_reserved_phrases_never_occur_among_the_common_ones(self, lang):
        def phrases(which):
            matches = (CATALOG.match(told(seed, lang, phrases=which)) for seed in range(80))
            return [{sentence.phrase for sentence in match.sentences} for match in matches]

        common = set().union(*phrases("common"))
        assert sum(bool(used - common) for used in phrases("reserved")) >= 78


@pytest.mark.parametrize(
    ("lang", "way_out", "way_back"),
    [("zh", "去程|(?<!回)去的时候|过去", "返|回"), ("en", "outbound|outward|way there", "back|home|return")],
)
def test_a_wish_for_one_leg_says_nothing_of_the_other(lang, way_out, way_back):
    outward = ("rail_out", "fly_out", "first_train", "cheapest_flight_out", "leave_by", "leave_after")
    homeward = ("rail_back", "fly_back", "last_train", "cheapest_flight_back", "return_after")
    groups, rng = CATALOG.phrasebook(lang).groups, Random(0)
    for topics, other_leg in ((outward, way_back), (homeward, way_out)):
        for topic in topics:
            for phrase in groups[topic,] * 20:
                words = phrase.pattern.write(dict.fromkeys(phrase.pattern.slots, figures.count(2, lang)), rng)
                assert not re.search(other_leg, words), words


def test_english_is_composed_from_the_text_alone_where_the_record_has_no_story():
    for seed in range(60):
        query = told(seed, "zh")
        english = CATALOG.in_english(with_text(query, query.text), translate)
        assert CATALOG.match(
            Query("q", query.trip.in_lang("en", BENCHMARK_CITIES), tuple(english.programs), english.text, {})
        ).is_whole
        assert tuple(english.programs) == told(seed, "en").programs
        assert CATALOG.in_english(with_text(query, query.text + "，要带狗"), translate) is None


@pytest.mark.parametrize(
    ("amount", "forms"),
    [(13000, {"一万三", "一万3", "1.3万", "13k"}), (8000, {"八千", "8k"}), (2500, {"两千五"}), (350, {"三百五"})],
)
def test_money_is_written_as_people_write_it(amount, forms):
    assert forms < set(figures.money(amount, "zh").forms)


def test_an_amount_of_three_figures_stays_in_digits():
    assert all(form.startswith("10500") or form == "10.5k" for form in figures.money(10500, "zh").forms)


def phrasebook(tmp_path, body):
    path = tmp_path / "mine.toml"
    path.write_text(f'language = "zh"\n{body}', encoding="utf-8")
    return load_catalog(path)


def test_a_private_phrasebook_replaces_phrases_and_only_its_holder_reads_them(tmp_path):
    private = phrasebook(tmp_path, 'replace = true\n[say.double_room]\nplain = ["一张大床就好"]')
    trip, story = Trip("上海", "北京", 3, 2), Story(party="couple", register="terse", topics=("double_room",))
    programs, _, text = private.tell(trip, [wish("room_type", beds=1)], story)
    query = Query("q", trip, tuple(programs), text, {})
    assert "一张大床就好" in text and private.match(query).is_whole and not CATALOG.match(query).is_whole


def test_a_phrasebook_can_add_a_convention(tmp_path):
    mine = phrasebook(tmp_path, '[conventions.tea]\nkind="restaurant"\nzh=["下午茶"]\nen=["tea"]\nwanted=["咖啡店"]')
    story = Story(party="couple", register="plain", topics=("eat",))
    assert "下午茶" in mine.tell(Trip("上海", "北京", 3, 2), [wish("wish_food_type", types=["咖啡店"])], story).text
    assert "tea" not in CATALOG.conventions


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('[say.budgett]\nplain = ["x"]', "Did you mean 'budget'"),
        ('[say.budget]\nplain = ["便宜点[{budget}]"]', "must always state {budget}"),
        ('[say.budget]\nplain = ["{budget}{price}"]', "cannot use {price}"),
        ('[say.budget]\nplain = ["({budget}"]', "is missing"),
        ('[say.no_taxi]\nplain = ["[不打车]"]', "no words at all"),
        ('[rules]\na = "<a>"\n[say.no_taxi]\nplain = ["<a>"]', "uses itself"),
        ('[rules]\nstop = "{days}"', "stop"),
        ("replace = true\n[say.no_taxi]\nplain = []", "no_taxi"),
        ('[say.no_taxi]\nloud = ["x"]', "cannot be read"),
        ('[parties.pets]\nparty = ["x"]', "no party 'pets'"),
        ('[words]\nlist_and = [""]', "cannot be read"),
    ],
)
def test_a_faulty_phrasebook_is_refused_with_its_name(tmp_path, body, message):
    with pytest.raises(InputError, match=r"mine\.toml") as error:
        phrasebook(tmp_path, body)
    assert message in str(error.value)

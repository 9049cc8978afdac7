import ast
import builtins
import pickle
import re
from dataclasses import replace
from itertools import product
from random import Random
from typing import NamedTuple

import cloudpickle
import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.dataset.programs import form_faults
from audit.findings import errors_in
from audit.text import check_text, verify_text
from catalogs.constraints import (
    FAMILIES,
    KINDS,
    STYLES,
    Context,
    Habits,
    Kind,
    basic_constraints,
    compose_text,
    either,
    recognise,
    signature,
    template_catalog,
)
from catalogs.constraints.params import COUNT, PlaceRef
from catalogs.constraints.programs import total
from catalogs.plugins import load_catalog
from catalogs.profiles import NEW_KEYS, PROFILES
from tripforge.dsl import compile_program, repair_apostrophes
from tripforge.errors import InputError
from tripforge.planner import Planner
from tripforge.queries import Query, Trip
from tripforge.requirements import is_understood, read_program
from tripforge.sandbox import Sandbox

CATALOG = load_catalog()
TRIPS = [
    ("Beijing", "Shanghai", 3, 2),
    ("Chengdu", "Shanghai", 4, 5),
    ("Beijing", "Suzhou", 2, 3),
    ("Shanghai", "Suzhou", 1, 1),
]
SAMPLED = [kind for kind in KINDS.values() if kind.family in FAMILIES]


class World(NamedTuple):
    sandbox: Sandbox
    contexts: list[Context]
    drawn: dict  # by key, each constraint with the context that it came from


def make_world(sandbox):
    planner, contexts = Planner(sandbox), []
    name = {city.names.en: city.name for city in sandbox.cities.values()}
    for start, target, days, people in TRIPS:
        trip = Trip(name[start], name[target], days, people)
        plans = [planner.plan(trip, Random(seed)) for seed in range(16)]
        habits = Habits(sandbox.city(trip.target_city), planner.default_plan(trip), plans)
        contexts += [Context(plan, trip, habits, Random(seed)) for seed, plan in enumerate(plans)]
    drawn = {
        key: [(constraint, context) for context in contexts if (constraint := kind.sample(context))]
        for key, kind in KINDS.items()
    }
    for number, kind in enumerate(SAMPLED):  # every kind as the first branch and as the second
        constraint, context = drawn[kind.key][0]
        other = drawn[SAMPLED[(number + 7) % len(SAMPLED)].key][-1][0]
        drawn["either_requirement"].append((either(constraint, other).in_city(context.city.name), context))
    return World(sandbox, contexts, drawn)


@pytest.fixture(scope="module", params=["demo_zh", "demo_en"])
def world(request):
    return make_world(request.getfixturevalue(request.param))


def query_of(trip, constraints, text):
    return Query("q", trip, tuple(constraint.program for constraint in constraints), text, {})


def one_of_each_form(drawn):
    """Constraints that are worded differently for another reason than their names, times and larger numbers."""
    forms = {}
    for constraint, context in drawn:
        forms.setdefault(re.sub(r'"[^"]*"|[0-9.]+', "", constraint.text("en")), (constraint, context))
    return forms.values()


@pytest.mark.parametrize("key", KINDS)
class TestEveryKind:
    def test_it_holds_on_the_plan_that_it_was_read_from(self, world, key):
        assert world.drawn[key]
        for constraint, context in world.drawn[key]:
            assert compile_program(constraint.program).holds(context.plan, world.sandbox), constraint

    def test_some_plan_fails_it_and_no_plan_makes_it_raise(self, world, key):
        outcomes = {
            compile_program(constraint.program).run(context.plan, world.sandbox).status
            for constraint, _ in (world.drawn[key][0], *world.drawn[key][16:18], world.drawn[key][-1])
            for context in world.contexts
        }
        assert outcomes == {"holds", "fails"}

    def test_its_program_is_recognised_read_and_fit_for_the_benchmark(self, world, key):
        for constraint, _ in one_of_each_form(world.drawn[key]):
            program = constraint.program
            assert recognise(program) == constraint == pickle.loads(cloudpickle.dumps(constraint))
            assert is_understood(read_program(program)), program
            assert repair_apostrophes(program) == program
            assert not list(form_faults(key, program))
            called = {node.func for node in ast.walk(ast.parse(program)) if isinstance(node, ast.Call)}
            names = {function.id for function in called if isinstance(function, ast.Name)}
            assert names & vars(builtins).keys() <= {"set"}, "older evaluators give a program no other built-in"

    def test_every_phrasing_is_matched_and_the_reader_finds_nothing_against_it(self, world, key):
        lang, faults = world.sandbox.lang, set()
        assert KINDS[key].phrasings >= 3
        for constraint, context in one_of_each_form(world.drawn[key]):
            constraints = list(dict.fromkeys([*basic_constraints(context.trip), constraint]))
            for phrasing in range(KINDS[key].phrasings):
                phrasings = (phrasing,) * len(constraints)
                for style in STYLES:
                    text = compose_text(context.trip, constraints, phrasings, lang, style)[1]
                    assert CATALOG.match(query_of(context.trip, constraints, text)).is_whole
                    findings = check_text(query_of(context.trip, constraints, text), trust_catalog=False)
                    faults |= {f"{constraint.text(lang, phrasing)} {f.code}: {f.message}" for f in errors_in(findings)}
        assert not faults

    def test_a_text_without_its_sentence_is_wrong(self, world, key):
        lang = world.sandbox.lang
        for constraint, context in one_of_each_form(world.drawn[key]):
            constraints = list(dict.fromkeys([*basic_constraints(context.trip), constraint]))
            for phrasing, style in product(range(KINDS[key].phrasings), STYLES):
                text = compose_text(context.trip, constraints, [phrasing] * len(constraints), lang, style)[1]
                shortened = text.replace(constraint.text(lang, phrasing), "")
                assert verify_text(query_of(context.trip, constraints, shortened)).status == "wrong", shortened


def test_the_profiles_and_families_are_upstreams():
    assert {name: len(keys) for name, keys in PROFILES.items()} == {"familiar": 29, "legacy-full": 39, "full": 53}
    assert set(PROFILES["familiar"]) < set(PROFILES["legacy-full"]) < set(PROFILES["full"])
    assert KINDS.keys() - set(PROFILES["full"]) == {"party_capacity"}
    assert len(NEW_KEYS) == 14
    assert " ".join(FAMILIES) == (
        "room transport transport_metrics name_type count day_time schedule sequence relation negative budget"
    )


def test_values_are_ones_that_people_say(world):
    for constraint, _ in (pair for kind in SAMPLED for pair in world.drawn[kind.key]):
        assert all(int(minute) % 5 == 0 for minute in re.findall(r"\d\d:(\d\d)", constraint.text("en")))
        if "limit" in constraint.params:
            assert constraint.params["limit"] % (0.5 if "distance" in constraint.key else 10) == 0


@given(st.lists(st.integers(1, 500_000).map(lambda cents: cents / 100), min_size=1), st.sampled_from([0, 0.03, 0.5]))
def test_a_limit_clears_float_noise_and_passes_the_margin_only_to_be_round(costs, margin):
    limit = Context(None, None, None, Random(0), margin).limit_over(costs, (100, 10))
    assert limit % 10 == 0
    assert max(sum(costs), sum(reversed(costs)), sum(sorted(costs))) <= limit
    assert limit <= max(sum(costs) * (1 + margin), sum(costs) + 10.001)


def test_nothing_is_offered_that_cannot_fail(world):
    for kind in SAMPLED:
        for constraint, context in world.drawn[kind.key]:
            if context.trip.days == 1:
                assert constraint.category not in ("hotel", "accommodation")
            if context.city.names.slug == "suzhou":  # it has no airport
                assert "plane" not in constraint.text("en").replace("airport", "") or kind.family == "schedule"
            assert len(constraint.params.get("modes", ())) < 3


def test_bans_name_what_a_planner_would_pick(world):
    for kind in ("attraction", "restaurant", "accommodation"):
        drawn = world.drawn[f"forbidden_{kind}_names"]
        biting = sum(
            not compile_program(constraint.program).holds(context.habits.plans[0].plan, world.sandbox)
            for constraint, context in drawn
        )
        assert biting > len(drawn) / 2


def test_nobody_refuses_a_perk(world):
    refused = {label for ban, _ in world.drawn["forbidden_accommodation_types"] for label in ban.values[0]}
    assert refused <= {"情侣房", "设计师酒店", "家庭房", "Couple's Room", "Designer hotel", "Family Room"}


def test_a_hotel_is_never_a_restaurant_and_avoided_names_stay_unsaid(world):
    for context in world.contexts[::4]:
        city = context.city
        avoid = {*list(city.attractions)[::2], *list(city.restaurants)[::2], *list(city.hotels)[::2]}
        wary = replace(context, avoid=avoid)
        for constraint in filter(None, (kind.sample(wary) for kind in SAMPLED)):
            assert all(name in city.places(kind) and name not in avoid for kind, name in constraint.places)


def test_an_order_rule_is_one_where_the_plan_does_the_first_thing_first(world):
    for constraint, context in world.drawn["cross_category_order"]:
        places = [activity.get("position") for activity in context.facts.activities]
        assert places.index(constraint.params["first"].name) < places.index(constraint.params["second"].name)


def test_party_capacity_is_a_floor_and_wants_a_hotel_every_night(world):
    context = next(c for c in world.contexts if c.trip.people == 5 and "taxi" in c.facts.journeys)
    program = compile_program(basic_constraints(context.trip)[-1].program)

    def holds_with(field, value, pick):
        plan = pickle.loads(pickle.dumps(context.plan))
        pick(replace(context, plan=plan).facts)[field] = value
        return program.holds(plan, world.sandbox)

    def stay(facts):
        return facts.stops["accommodation"][-1].activity

    assert [holds_with("rooms", rooms, stay) for rooms in (-1, 2, 3, 5)] == [False, False, True, True]
    assert [holds_with("cars", n, lambda facts: facts.journeys["taxi"][0][0]) for n in (1, 2, 3)] == [False, True, True]
    assert not holds_with("type", "dinner", stay)


HOSTILE = ["Helen(West)", 'a"}<=x', "it's", "\\", "\n", "$name{0}", "\u2028", "\nresult_list.append(result)\n"]
HOSTILE += ["poi_distance(target_city(plan), 'x', accommodation_position)", " and activity_position(activity)=="]


@given(st.lists(st.sampled_from(HOSTILE) | st.text(min_size=1, max_size=3), min_size=1, max_size=4).map("".join))
def test_a_name_cannot_break_the_code_around_it(name):
    order = KINDS["cross_category_order"].of(first=PlaceRef("restaurant", name), second=PlaceRef("attraction", "B"))
    constraint = either(KINDS["required_attraction_names"].of(names=[name, name + "2"]), order)
    program = constraint.program
    strings = [node.value for node in ast.walk(ast.parse(program)) if isinstance(node, ast.Constant)]
    assert strings.count(name) >= 2
    assert "len(" not in program
    assert repair_apostrophes(program) == program
    assert recognise(program) == constraint
    assert name in constraint.text("zh")
    assert name in constraint.text("en")


@pytest.mark.parametrize(
    "program",
    ["", "result=True", "result=(day_count(plan)==03)", "result=(day_count(plan)==0)", "result=(day_count(plan)==3)\n"],
)
def test_only_the_catalogs_own_programs_are_recognised(program):
    assert recognise(program) is None


def test_translation_reaches_every_name_and_label():
    rule = either(
        KINDS["forbidden_restaurant_types"].of(forbidden_types=["火锅"]),
        KINDS["accommodation_on_day"].of(name="松风客栈", day=2),
    )
    words = {("restaurant", "label", "火锅"): "Hot pot", ("accommodation", "name", "松风客栈"): "Pine Inn"}
    english = rule.translated(lambda *term: words[term])
    assert english.places == (("accommodation", "Pine Inn"),)
    assert english.text("en") == (
        "Meet at least one of these two conditions (meeting both is fine): (A) do not eat at any restaurant of the "
        'type "Hot pot"; (B) stay at "Pine Inn" on the night of day 2.'
    )
    assert (english.hardness, english.tags[0]) == (9, "or_group")
    assert english.metadata["alternatives"] == ["forbidden_restaurant_types", "accommodation_on_day"]


def test_a_signature_ignores_every_order():
    trip, budget = Trip("北京", "上海", 2, 1), KINDS["total_budget"].of(limit=900)
    one, other = (KINDS["required_attraction_names"].of(names=names) for names in (["A", "B"], ["B", "A"]))
    assert signature(trip, [either(one, budget), "x"]) == signature(trip, ["x", either(budget, other)])
    assert signature(trip, [one, budget]) != signature(trip, [either(one, budget)])


def test_prose_without_basic_constraints_still_states_the_trip():
    trip, constraints = Trip("北京", "上海", 1, 1), [KINDS["total_attraction_count"].of(count=1)]
    assert compose_text(trip, constraints, [0], "en", "prose")[1] == (
        "I am planning a trip from Beijing to Shanghai for 1 person, lasting 1 day. "
        "Visit exactly 1 attraction in total. Please plan it for me."
    )


def test_the_template_catalog_has_placeholders_and_upstreams_categories():
    catalog = template_catalog(KINDS.values())
    assert catalog["room_count"]["en"] == "Book exactly {rooms} rooms each night."
    assert [catalog[key]["category"] for key in ("accommodation_on_day", "restaurant_budget")] == ["hotel", "budget"]


def count_dinners(context):
    return {"count": sum(activity["type"] == "dinner" for activity in context.facts.activities)}


DINNERS = Kind(
    key="dinner_count",
    family="dinners",
    category="restaurant",
    params={"count": COUNT},
    program=total("dinners", "1", "==$count", where="activity_type(activity)=='dinner'"),
    draw=count_dinners,
    meaning="晚餐次数恰好等于给定值。",
    zh=("正好安排{count}顿晚餐。",),
    en=("Have exactly {count} {count:dinner|dinners}.",),
)


def test_a_users_own_kind_works_like_the_others(world):
    context = world.contexts[0]
    constraint = DINNERS.sample(context)
    assert compile_program(constraint.program).holds(context.plan, world.sandbox)
    assert recognise(constraint.program, {**KINDS, DINNERS.key: DINNERS}) == constraint
    assert pickle.loads(pickle.dumps(constraint)).text("en", 2) == constraint.text("en")


@pytest.mark.parametrize("fault", [{"en": ("Have dinner.",)}, {"program": "result=$other"}, {"zh": ()}])
def test_a_kind_whose_wording_or_program_misses_a_parameter_is_refused(fault):
    with pytest.raises(InputError, match="dinner_count"):
        replace(DINNERS, **fault)

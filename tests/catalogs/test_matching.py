import pickle
import re
from dataclasses import replace
from random import Random

import cloudpickle
import pytest

from catalogs.catalog import Catalog
from catalogs.constraints import BUILTIN_KINDS, KINDS, STYLES, Kind, Wording, basic_constraints, either
from catalogs.constraints.params import PlaceRef
from catalogs.constraints.programs import labels_of
from catalogs.constraints.written_terms import official_label
from catalogs.plugins import load_catalog
from tripforge.dsl import compile_program
from tripforge.errors import InputError
from tripforge.planner import Planner
from tripforge.queries import Query
from tripforge.trip import Trip

CATALOG = load_catalog()
TRIP = Trip("北京", "上海", 3, 2)
BUDGET = KINDS["total_budget"].of(limit=4200)
PARKS = Kind(
    key="some_green",
    family="moods",
    category="attraction",
    params={},
    program=labels_of("attraction", "({{'公园'}}<={})"),
    draw=lambda context: {},
    meaning="去公园。",
    zh=("想去有树的地方。",),
    en=("Take us somewhere with trees.",),
)


def query_of(constraints, style="list", catalog=CATALOG, phrasing=0):
    constraints = [*basic_constraints(TRIP), *constraints]
    programs, _, text = catalog.tell(TRIP, constraints, Wording(style, (phrasing,) * len(constraints)))
    return Query("q", TRIP, tuple(programs), text, {})


@pytest.mark.parametrize("style", STYLES)
def test_only_what_is_not_the_catalogs_is_left(style):
    query = query_of([BUDGET], style)
    assert CATALOG.match(query).is_whole
    edited = replace(query, text=query.text.replace(BUDGET.text("zh"), "别花太多。"))
    match = CATALOG.match(edited)
    assert match.unstated == (4,) and match.rest.split()[-1] == "别花太多。"
    assert match.rest.index("别") == edited.text.index("别")


@pytest.mark.parametrize("edit", ["不必{}", "如果可以，{}"])
def test_a_sentence_inside_another_is_not_matched(edit):
    query = query_of([BUDGET])
    edited = replace(query, text=query.text.replace(BUDGET.text("zh"), edit.format(BUDGET.text("zh"))))
    assert CATALOG.match(edited).unstated == (4,)


def test_a_sentence_is_used_once():
    query = query_of([BUDGET])
    assert CATALOG.match(replace(query, programs=(*query.programs, BUDGET.program))).unstated == (5,)


def test_the_wording_of_the_first_version_is_still_matched_and_translated():
    order = KINDS["cross_category_order"].of(first=PlaceRef("restaurant", "甲"), second=PlaceRef("attraction", "乙"))
    for constraint in (order, either(order, BUDGET)):
        query = query_of([constraint], phrasing=2)
        assert "在在" not in query.text
        earlier = replace(query, text=query.text.replace("在“甲”用餐之后要再", "要在在“甲”用餐之后再"))
        assert earlier.text != query.text and CATALOG.match(earlier).is_whole
        assert CATALOG.in_english(earlier, official_label) == CATALOG.in_english(query, official_label)


def test_a_program_that_names_its_city_is_not_fooled_by_the_plans(demo_zh):
    plan = Planner(demo_zh).plan(TRIP, Random(0))
    visit = next(item for day in plan["itinerary"] for item in day["activities"] if item["type"] == "attraction")
    label = demo_zh.city("上海").attractions[visit["position"]].label
    asking = KINDS["forbidden_attraction_types"].of(forbidden_types=[label])
    naming = asking.in_city("上海")
    elsewhere = plan | {"target_city": "成都"}
    assert compile_program(asking.program).holds(elsewhere, demo_zh)
    assert not compile_program(naming.program).holds(elsewhere, demo_zh)
    assert [CATALOG.recognise(item.program) for item in (asking, naming)] == [asking, naming]
    assert '"Shanghai"' in CATALOG.in_english(query_of([either(naming, BUDGET)]), official_label).programs[-1]
    assert CATALOG.match(query_of([asking.in_city("成都")])).unstated == (4,)


def test_a_label_written_into_a_program_is_translated_and_recognised():
    catalog = Catalog()
    catalog.add(PARKS)
    english = catalog.in_english(query_of([PARKS.of()], catalog=catalog), official_label).programs[-1]
    assert '{"park"}' in english and catalog.recognise(english).key == PARKS.key
    assert getattr(catalog.recognise(english.replace("park", "Garden")), "key", None) != PARKS.key


def test_a_plugin_keeps_a_program_that_one_of_the_travellers_kinds_writes_too():
    catalog = Catalog()
    mine = catalog.add(replace(BUILTIN_KINDS["wish_room_price"], key="night_cap", in_contest=True))
    assert catalog.recognise(mine.of(limit=300).program).key == "night_cap"


def test_a_catalog_travels_to_a_worker_with_its_plugins():
    catalog = Catalog()
    catalog.add(PARKS)
    arrived = pickle.loads(cloudpickle.dumps(catalog))
    assert arrived.kinds["total_budget"] is KINDS["total_budget"] and arrived.kinds[PARKS.key] == PARKS


def test_a_plugin_that_is_no_file_is_named(tmp_path):
    with pytest.raises(InputError, match=re.escape("kinds.py is not a file")):
        load_catalog(tmp_path / "kinds.py")

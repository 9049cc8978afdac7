"""A user's own city, own kind of requirement, and own half-made English sandbox."""

import json
import shutil

import pytest

from catalogs.constraints import basic_constraints, compose_text
from catalogs.plugins import load_catalog
from tests.support.eleventh_city import write_sandbox_with_xian
from tests.support.translating import assert_faithful, copy_demo, read_csv, visiting, write_queries, zh_query
from translation.queries import translate_queries
from translation.repair.run import repair
from translation.sandbox import translate_sandbox, write_glossary
from tripforge.queries import Query, Trip, read_queries
from tripforge.sandbox import open_sandbox

PLUGIN = '''
from catalogs.constraints import Kind
from catalogs.constraints.params import Number

PROGRAM = """count=0
for activity in allactivities(plan):
  if activity_type(activity)=='attraction' and attraction_type(activity, target_city(plan))=="公园": count+=1
result=count>=$least"""

def register(registry):
    registry.add(Kind(
        key="green_stops", family="outdoors", category="attraction", params={"least": Number()}, draw=lambda _: None,
        program=PROGRAM, meaning="公园的个数。", zh=("想透透气，至少逛{least}个公园。",),
        en=("For some fresh air, stroll through at least {least} parks.",),
    ))
'''


def test_an_eleventh_city_is_translated_with_its_declared_english(tmp_path):
    chinese = write_sandbox_with_xian(tmp_path / "zh", english=False)
    translate_sandbox(chinese, tmp_path / "both")
    assert_faithful(tmp_path / "both")
    rows = [row for row in read_csv(tmp_path / "both/glossary.csv") if row["zh"].startswith("西安")]
    assert rows and all(row["en"].startswith("Xi'an ") and row["en"].count("Xi") == 1 for row in rows)

    sight = next(iter(open_sandbox(chinese).city("西安").attractions))
    text = f"我们2人，从上海出发，到西安旅行3天，要求如下：\n希望游览{sight}"
    in_city = "result=(target_city(plan)=='西安')"
    query = Query.from_record(zh_query(text, [visiting(sight), in_city]).record | {"target_city": "西安"})
    assert translate_queries(write_queries(tmp_path / "q.jsonl", query), tmp_path / "en", tmp_path / "both").ok
    [english] = read_queries(tmp_path / "en")
    assert english.trip.target_city == "Xi'an" and "to Xi'an for" in english.text
    assert english.programs[1] == 'result=(target_city(plan)=="Xi\'an")'


@pytest.fixture
def plugin(tmp_path):
    (tmp_path / "plugin.py").write_text(PLUGIN, encoding="utf-8")
    return tmp_path / "plugin.py"


def test_a_users_kind_is_translated_and_repaired_like_ours(cli, plugin, tmp_path):
    trip = Trip("上海", "北京", 3, 2)
    constraints = [*basic_constraints(trip), load_catalog(plugin).kinds["green_stops"].of(least=2)]
    profile = {"style": "list", "phrasings": [0] * len(constraints)}
    _, text = compose_text(trip, constraints, profile["phrasings"], "zh")
    query = zh_query(text, [constraint.program for constraint in constraints], generation_profile=profile)
    flags = (
        "--sandbox",
        "demo",
        "--queries",
        write_queries(tmp_path / "q.jsonl", query),
        "--output-dir",
        tmp_path / "en",
    )
    assert cli("translate", "queries", *flags).code == 1
    assert cli("translate", "queries", *flags, "--plugin", plugin).code == 0
    [english] = read_queries(tmp_path / "en")
    assert "at least 2 parks" in english.text and '"park"' in english.programs[-1]

    cut = english.record | {"nature_language": english.text.partition("through")[0]}
    (tmp_path / "cut.json").write_text(json.dumps(cut))
    assert repair(tmp_path / "cut.json", tmp_path / "mended", plugin=plugin).repaired == 1
    assert read_queries(tmp_path / "mended")[0].text == english.text


def test_an_english_sandbox_with_only_its_places_is_used_as_far_as_it_goes(demo_zh, demo_en, tmp_path):
    partial = copy_demo(tmp_path / "partial", "zh", "en")
    for name in ("poi", "intercity_transport", "transportation"):
        shutil.rmtree(partial / "database_en" / name)
    official = dict(zip(demo_zh.city("北京").attractions, demo_en.city("Beijing").attractions, strict=True))
    naming = write_glossary(partial, tmp_path / "g.csv")
    assert "poi/beijing/poi.json" in {finding.uid for finding in naming.findings}
    names = {row["zh"]: row["en"] for row in read_csv(tmp_path / "g.csv") if row["city"] == "beijing"}
    assert official.items() <= names.items()
    translate_sandbox(partial, tmp_path / "whole")
    assert_faithful(tmp_path / "whole")
    assert list(open_sandbox(tmp_path / "whole", "en").city("Beijing").attractions) == list(official.values())

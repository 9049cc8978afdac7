import re
import shutil

import pytest

from audit.queries import audit_query
from catalogs.labels import canonical_labels
from tests.support.queries import codes, old_set, old_stop, one_of, program, query
from tripforge.dsl import parse_program
from tripforge.sandbox import open_sandbox

FOOD = program("restaurant_budget", limit=1500)
BASICS = program("trip_days", days=4), program("people_number", people=3), program("tickets_match_people", tickets=3)


def on_programs(*programs, source=None, sandbox=None, lang="en", **fields):
    checked = query("", *programs, *BASICS, lang=lang, **fields)
    return [found for found in audit_query(checked, source, sandbox) if found.field != "nature_language"]


def wanted(name):
    return program("required_attraction_names", names=(name,))


def test_a_name_that_breaks_the_code_around_it_is_reported_with_the_mended_program():
    broken = old_stop("Fisherman's Wharf", "activity_time(activity)>=60")
    (finding,) = audit_query(query("Stay at Fisherman's Wharf for at least 60 minutes.", broken, *BASICS))
    assert finding.code == "dsl_syntax"
    assert parse_program(finding.suggestion, repair=False)


def test_the_clause_of_a_program_that_cannot_be_read_is_no_second_error():
    assert codes(audit_query(query("Meal budget 1500.", "result=(", *BASICS))) == ["dsl_syntax"]


@pytest.mark.parametrize(
    ("label", "right"), [("Art Museum", "Art museum"), ("art museum", "Art museum"), ("hilltop", None)]
)
def test_one_concept_in_another_spelling_is_marked(label, right):
    source = program("required_attraction_types", types=(label,))
    (finding,) = on_programs(source)
    assert (finding.code, source[slice(*finding.span)], finding.suggestion) == ("noncanonical_label", label, right)


def test_chinese_left_in_an_english_program_is_an_error():
    (finding,) = on_programs(program("required_attraction_types", types=("公园",)))
    assert (finding.code, finding.suggestion) == ("leftover_chinese", "park")


def test_a_label_the_sandbox_lacks_is_unsatisfiable_and_real_labels_are_listed(demo_en):
    real = {place.label for place in demo_en.city("Beijing").attractions.values()}
    for label in ("hilltop", min(canonical_labels("attraction", "en") - real)):
        (finding,) = on_programs(program("required_attraction_types", types=(label,)), sandbox=demo_en)
        assert (finding.code, finding.severity) == ("label_not_in_sandbox", "error")
        assert "unsatisfiable" in finding.message
        assert any(repr(known) in finding.message for known in real)


def test_a_dead_branch_is_a_warning_and_all_branches_dead_an_error(demo_en):
    dead, also_dead = (("required_attraction_types", {"types": (label,)}) for label in ("hilltop", "cave"))
    alive = ("total_budget", {"limit": 9000})
    assert [found.severity for found in on_programs(one_of(dead, alive), sandbox=demo_en)] == ["warning"]
    assert {found.severity for found in on_programs(one_of(dead, also_dead), sandbox=demo_en)} == {"error"}


def test_one_place_under_two_names_gets_the_sandboxs_name(demo_en):
    name = next(iter(demo_en.city("Beijing").attractions))
    assert on_programs(wanted(name), sandbox=demo_en) == []
    (finding,) = on_programs(wanted(" ".join(reversed(name.split()))), sandbox=demo_en)
    assert (finding.code, finding.suggestion) == ("name_not_in_sandbox", name)


def test_a_place_of_another_city_is_not_in_the_sandbox(demo_en):
    elsewhere = next(iter(demo_en.city("Chengdu").attractions))
    assert codes(on_programs(wanted(elsewhere), sandbox=demo_en)) == ["name_not_in_sandbox"]


def test_a_chinese_sandbox_tells_english_hotel_names_and_their_collisions(demo_zh, tmp_path):
    first, second, third = (hotel.cells["hotelname_en"] for hotel in demo_zh.city("北京").rows("accommodation")[:3])
    table = shutil.copytree(demo_zh.root, tmp_path / "database") / "accommodations/beijing/accommodations.csv"
    table.write_text(table.read_text(encoding="utf-8").replace(second, first), encoding="utf-8")
    sandbox = open_sandbox(tmp_path)
    found = [
        codes(on_programs(program("required_accommodation_names", names=(name,)), sandbox=sandbox))
        for name in (first, second, third)
    ]
    assert found == [["name_collision"], ["name_not_in_sandbox"], []]
    assert on_programs(wanted("Any English Name"), sandbox=sandbox) == []


def test_a_flight_where_none_flies_is_an_error(demo_en):
    no_train = program("forbidden_depart_transport", forbidden_depart="train")
    assert on_programs(no_train, sandbox=demo_en) == []
    assert codes(on_programs(no_train, sandbox=demo_en, target_city="Suzhou")) == ["no_such_service"]


def test_a_rule_at_odds_with_the_trip_names_the_four_seats():
    checked = query("", program("taxi_cars", cars=1), people_number=7)
    (finding,) = (found for found in audit_query(checked) if found.code == "trip_mismatch")
    assert finding.severity == "error"
    assert "4 seats" in finding.message


@pytest.mark.parametrize(
    "source",
    [
        program("trip_days", days=5),
        program("tickets_match_people", tickets=2),
        program("room_count", rooms=1),
        program("attraction_on_day", name="Moon Pagoda", day=5),
    ],
)
def test_days_tickets_and_rooms_follow_from_the_trip(source):
    assert codes(on_programs(source)) == ["trip_mismatch"]


@pytest.mark.parametrize("city", ["Atlantis", "北京", "Shanghai"])
def test_a_city_is_known_in_the_querys_language_and_not_both_ends(city):
    assert codes(on_programs(target_city=city)) == ["bad_city"]


@pytest.mark.parametrize(
    ("programs", "code", "severity"),
    [
        ([old_set('not({"taxi"}&seen)', "transportation")], "source_vacuous_dsl", "warning"),
        (["result=True"], "source_vacuous_dsl", "warning"),
        ([old_set('({"taxi"}<=seen)', "transportation")], "source_impossible_dsl", "error"),
        ([program("attraction_time_window", name="Elm", start="15:00", end="09:00")], "source_impossible_dsl", "error"),
        (
            [wanted("Elm"), program("forbidden_attraction_names", forbidden_names=("Elm",))],
            "source_impossible_dsl",
            "error",
        ),
        ([FOOD.replace("1500", "1500.1000000000001")], "source_float_noise", "warning"),
        ([program("forbidden_restaurant_types", forbidden_types=(" ",))], "source_blank_value", "warning"),
    ],
)
def test_faults_of_the_source_are_errors_only_if_no_plan_can_pass(programs, code, severity):
    assert [(found.code, found.severity, found.origin) for found in on_programs(*programs)] == [
        (code, severity, "source")
    ]


def test_a_query_with_no_basic_checks_gets_a_warning():
    assert codes(audit_query(query("Meal budget 1500.", FOOD)), "warning") == ["missing_basic_checks"]


@pytest.mark.parametrize(
    ("english", "fields", "expected"),
    [
        ([program("required_attraction_types", types=("park",)), wanted("Moon Pagoda")], {}, []),
        ([program("required_attraction_types", types=("Garden",)), wanted("Moon Pagoda")], {}, ["structure_changed"]),
        (
            [program("forbidden_attraction_types", forbidden_types=("park",)), wanted("Moon Pagoda")],
            {},
            ["structure_changed"],
        ),
        ([wanted("Moon Pagoda")], {}, ["structure_changed"]),
        (
            [program("required_attraction_types", types=("park",)), wanted("Moon Pagoda")],
            {"start_city": "Wuhan"},
            ["trip_changed"],
        ),
    ],
)
def test_a_translation_keeps_the_structure_and_trip_of_its_source(english, fields, expected):
    source = query("", program("required_attraction_types", types=("公园",)), wanted("月塔"), *BASICS, lang="zh")
    assert codes(on_programs(*english, source=source, **fields)) == expected


def test_a_program_fault_that_the_source_has_too_is_the_sources():
    rooms = program("room_count", rooms=1)
    (finding,) = on_programs(rooms, source=query("", rooms, *BASICS, lang="zh"))
    assert (finding.code, finding.origin) == ("trip_mismatch", "source")


@pytest.mark.parametrize(("limit", "expected"), [(1500, []), (900, [("number_mismatch", "warning")])])
def test_the_english_copy_in_a_chinese_record_is_checked(limit, expected):
    english = query(f"Meal budget {limit}.").text
    findings = audit_query(query("餐费预算1500元。", FOOD, *BASICS, tag="easy", nature_language_en=english))
    assert [(found.code, found.severity) for found in findings if found.field == "nature_language_en"] == expected


def test_places_are_paired_however_the_sandboxes_write_their_numbers(demo_zh, demo_en, tmp_path):
    table = shutil.copytree(demo_en.root, tmp_path / "database_en") / "attractions/beijing/attractions.csv"
    table.write_text(re.sub(r",(\d+\.\d+),", r",\g<1>0,", table.read_text(encoding="utf-8")), encoding="utf-8")
    english = open_sandbox(tmp_path, "en")
    source = query("", wanted(next(iter(demo_zh.city("北京").attractions))), *BASICS, lang="zh")
    right, other, *_ = english.city("Beijing").attractions
    for name, is_changed in ((right, False), (other, True)):
        findings = audit_query(query("", wanted(name), *BASICS), source, english, source_sandbox=demo_zh)
        assert ("structure_changed" in codes(findings)) == is_changed


@pytest.mark.parametrize(("test", "is_changed"), [("({}&seen)", False), ("not({}&seen)", False), ("({}<=seen)", True)])
def test_two_labels_with_one_english_name_may_merge_unless_both_are_wanted(test, is_changed):
    chinese, english = (
        old_set(test.format(labels), feature="attraction_type(activity, target_city(plan))")
        for labels in ('{"美术馆/艺术馆", "美术馆/纪念馆"}', '{"Art museum"}')
    )
    findings = on_programs(english, source=query("", chinese, *BASICS, lang="zh"))
    assert ("structure_changed" in codes(findings)) == is_changed

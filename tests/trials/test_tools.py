import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from trials.tools import SandboxTools, tool_schemas
from trials.tools.lookups import Lookups
from trials.tools.splits import Splits
from tripforge.writing import json_bytes, write_json, write_jsonl, write_text

CITY = {"city": "Beijing"}
EVERY_ATTRACTION = CITY | {"key": "name", "op": "contains", "value": ""}
RECORD = {"uid": "q1", "start_city": "Shanghai", "target_city": "Beijing", "days": 2, "people_number": 2}
SECRETS = dict.fromkeys(["hard_logic_py", "hard_logic_nl", "constraint_keys"], ("SECRET",)) | {
    "hard_logic": "SECRET",
    "generation_profile": {"constraint_metadata": "SECRET"},
}


@pytest.fixture
def tools(demo_en):
    return SandboxTools(demo_en)


def world(tools, command):
    return tools.call("china_travel_world_command", {"command": command})


def all_rows(tools, result):
    rows = result["data"]["rows"]
    while result["data"]["has_more"]:
        result = tools.call("next_page")
        rows += result["data"]["rows"]
    return rows


def test_field_fault_18_a_page_past_the_end_is_empty_and_of_the_same_shape(tools, demo_en):
    first = tools.call("attractions_select", EVERY_ATTRACTION)
    assert (first["data"]["returned_rows"], first["text"].splitlines()[-1][:14]) == (10, "Page/Total: 1/")
    names = [place.name for place in demo_en.city("Beijing").rows("attraction")]
    assert first["data"]["row_count"] == len(names)
    assert [row["name"] for row in all_rows(tools, first)] == names
    past = tools.call("next_page")
    assert (past.keys(), past["data"].keys()) == (first.keys(), first["data"].keys())
    assert (past["success"], past["text"], past["data"]["rows"]) == (True, "No more data.", [])


@pytest.mark.parametrize(("op", "sign"), [("eq", "=="), ("ne", "!="), ("lt", "<"), ("le", "<="), ("gt", ">")])
def test_a_lambda_selects_what_an_operator_does(tools, demo_en, op, sign):
    prices = [place.price for place in demo_en.city("Beijing").rows("restaurant")]
    by_op = all_rows(tools, tools.call("restaurants_select", CITY | {"key": "price", "op": op, "value": prices[3]}))
    assert [row["price"] for row in by_op] == [price for price in prices if getattr(price, f"__{op}__")(prices[3])]
    assert (
        all_rows(tools, world(tools, f"restaurants_select('Beijing', 'price', lambda x: x {sign} {prices[3]})"))
        == by_op
    )


def test_commands_take_keywords_compound_lambdas_and_earlier_results(tools):
    first = world(tools, "attractions_select('Beijing', key='name', func=lambda n: 'zzz' not in n.lower() or False)")
    assert first["data"] == tools.call("attractions_select", EVERY_ATTRACTION)["data"]
    some = world(tools, "attractions_select('Beijing', 'id', lambda x: 1 < x <= 4 and not x in [3, -1])")
    assert [row["id"] for row in some["data"]["rows"]] == [2, 4]
    assert world(tools, "Results[-1]") == some
    assert world(tools, "Results[0].next_page()")["data"]["page"] == 2
    assert world(tools, "next_page()")["data"]["page"] == 3
    assert world(tools, "Results[9]")["error_type"] == "NoResult"


@pytest.mark.parametrize(
    "command",
    [
        "open('made', 'w')",
        "attractions_keys(open('made', 'w'))",
        "attractions_select('Beijing', 'name', lambda x: open('made', 'w'))",
        "attractions_select('Beijing', 'name', lambda x: x.__class__)",
        "attractions_select('Beijing', 'price', lambda x: x < 9**9**9)",
        "attractions_select('Beijing', 'price', lambda x: x < 'cheap')",
        "attractions_select('Beijing', 'price', 'lt', 1e999)",
        "attractions_keys('Beijing'); attractions_keys('Beijing')",
        "attractions_keys('Beijing', 2)",
        "china_travel_world_command('next_page()')",
        "not " * 400 + "1",
        "(" * 900 + ")" * 900,
    ],
    ids=lambda command: command[:70],
)
def test_a_command_is_never_run_as_code(tools, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert world(tools, command)["success"] is False
    assert not list(tmp_path.iterdir())


PIECES = ["x", "1", "-2.5", "'a'", r"'\ud800'", "None", "[x]", "(1, 'a')", "str(x)", "float(x)", "x.lower(1)", "True"]
JOINTS = [" < ", " in ", " and ", " or not ", " == ", " + ", " is "]


@given(st.lists(st.tuples(*map(st.sampled_from, (JOINTS, PIECES))), max_size=3), st.sampled_from(["name", "price"]))
def test_any_lambda_gets_an_answer(demo_en, parts, key):
    body = "x" + "".join(map("".join, parts))
    result = world(SandboxTools(demo_en), f"attractions_select('Beijing', {key!r}, lambda x: {body})")
    assert ("data" if result["success"] else "error") in json.loads(json_bytes(result))


@given(st.data())
def test_any_arguments_get_an_answer(demo_en, data):
    schema = data.draw(st.sampled_from(tool_schemas()))
    words = ["Beijing", "Suzhou", "price", "name", "lt", "contains", "9:00", "99:59", "metro", "train", ""]
    values = st.sampled_from([*words, *list(demo_en.city("Beijing").positions)[:2], 0, 1, 2.0, 10**30, True, None, []])
    arguments = {name: data.draw(values) for name in schema["inputSchema"]["properties"]} | CITY
    assert "success" in json.loads(SandboxTools(demo_en).answer(schema["name"], arguments))


@pytest.mark.parametrize(
    ("name", "arguments", "kind", "hint"),
    [
        ("attractions_select", EVERY_ATTRACTION | {"key": "prices"}, "NotFound", "Did you mean 'price'"),
        ("attractions_keys", {"city": "Beijin"}, "NotFound", "Did you mean 'Beijing'"),
        ("attractions_keys", {"city": "北京"}, "NotFound", "in English"),
        ("attractions_id_is_open", CITY | {"id": 9999, "time": "10:00"}, "NotFound", "9999"),
        ("attraction_keys", CITY, "UnknownTool", "'attractions_keys'"),
        ("attractions_keys", {}, "ValidationError", "'city' is a required"),
        ("attractions_keys", CITY | {"town": 1}, "ValidationError", "no argument 'town'"),
        ("attractions_keys", "{city", "ValidationError", "not valid JSON"),
        ("attractions_keys", "[]", "ValidationError", "JSON object"),
        ("attractions_nearby", CITY | {"point": "x", "topk": 0}, "ValidationError", "topk"),
        ("attractions_select", EVERY_ATTRACTION | {"op": "like"}, "ValidationError", "'contains'"),
        ("attractions_select", CITY | {"key": "price", "op": "lt", "value": "low"}, "ValidationError", "numbers"),
        ("next_page", None, "NoResult", "no table"),
    ],
)
def test_a_bad_call_is_a_failure_that_says_what_to_change(tools, name, arguments, kind, hint):
    result = tools.call(name, arguments)
    assert (result["success"], result["error_type"], result["tool"]) == (False, kind, name)
    assert hint in result["error"]


def test_an_unknown_place_is_a_failure_with_the_nearest_names(tools, demo_en):
    name = next(iter(demo_en.city("Beijing").attractions))
    result = tools.call("restaurants_nearby", CITY | {"point": name[:-2]})
    assert not result["success"] and f"are {name!r}" in result["error"]


def test_nearby_agrees_with_the_router_and_null_is_the_default(tools, demo_en):
    city = demo_en.city("Beijing")
    point = next(iter(city.attractions))
    within = sorted((km, name) for name in city.hotels if (km := city.router.distance(point, name)) <= 5)[:10]
    rows = tools.call("accommodations_nearby", CITY | {"point": point, "topk": None, "dist": None})["data"]["rows"]
    assert within and [(pytest.approx(row["distance"]), row["name"]) for row in rows] == within


@given(st.integers(0, 9), st.integers(1, 60), st.floats(0.1, 60))
def test_nearby_misses_no_place_at_any_count_and_distance(demo_en, number, topk, dist):
    city = demo_en.city("Beijing")
    point = list(city.attractions)[number]
    distances = sorted(city.router.distance(point, name) for name in city.restaurants)
    rows = Lookups(demo_en).nearby("restaurant", "Beijing", point, topk, dist).rows
    assert [row["distance"] for row in rows] == pytest.approx([km for km in distances if km <= dist][:topk])


def test_the_small_look_ups(tools, demo_en):
    city = demo_en.city("Beijing")
    place = city.rows("restaurant")[0]
    dish = place.cells["recommendedfood"].split(",")[0]

    def data(name, /, **arguments):
        return tools.call(name, CITY | arguments)["data"]

    assert data("accommodations_keys")[-2:] == [["price", "float"], ["numbed", "int"]]
    assert set(data("attractions_types")) == {one.label for one in city.rows("attraction")}
    assert data("restaurants_cuisine")[0] == place.label
    assert data("restaurants_with_recommended_food", food=dish)["rows"][0]["name"] == place.name
    assert data("poi_lat_lon_search", name=place.name) == list(city.positions[place.name])
    assert data("restaurants_id_is_open", id=0, time=place.cells["opentime"]) is True
    assert data("restaurants_id_is_open", id=0, time="04:00") is False
    assert data("goto", start=place.name, end=place.name, start_time="9:00", transport_type="metro") == "No solution"


def test_timetables_are_by_departure_from_the_earliest_time(tools, demo_en):
    arguments = {"start_city": "Shanghai", "end_city": "Beijing", "intercity_type": "airplane"}
    result = tools.call("intercity_transport_select", arguments | {"earliest_leave_time": "9:30"})
    assert result["data"]["columns"] == ["FlightID", "From", "To", "BeginTime", "EndTime", "Duration", "Cost"]
    times = sorted(row.departs for row in demo_en.services("Shanghai", "Beijing", "airplane") if row.departs >= "09:30")
    assert times and [row["BeginTime"] for row in all_rows(tools, result)] == times


def test_a_place_that_closes_after_midnight_is_open_then(full_sandbox):
    place = next(one for one in full_sandbox.city("成都").rows("restaurant") if one.cells["endtime"] == "02:00")
    asked = [{"city": "成都", "id": int(place.cells["id"]), "time": time} for time in ("01:00", "23:00", "03:00")]
    tools = SandboxTools(full_sandbox)
    assert [tools.call("restaurants_id_is_open", one)["data"] for one in asked] == [True, True, False]


def test_no_tool_reveals_a_querys_constraints(demo_en, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    record = RECORD | SECRETS | {"nature_language": "A trip."}
    write_jsonl(tmp_path / "mine.jsonl", [record])
    write_json(tmp_path / "chinatravel/data/en/any/q1.json", record)
    write_text(tmp_path / "chinatravel/evaluation/default_splits/easy.txt", "q1\n")
    tools = SandboxTools(demo_en, Splits("en", [tmp_path / "mine.jsonl"]))
    assert tools.call("china_travel_list_splits")["splits"] == ["easy", "mine"]
    for split in "easy", "mine":
        assert tools.call("china_travel_load_query", {"split": split})["query_count"] == 1
        loaded = tools.call("china_travel_load_query", {"split": split, "uid": "q1"})
        assert loaded["query"] == RECORD | {"nature_language": "A trip."}
        asked = tools.call("china_travel_load_query", {"split": split, "uid": "q1", "oracle_translation": True})
        assert not asked["success"] and "SECRET" not in str(asked)
    assert not tools.call("china_travel_load_query", {"split": "easy", "uid": "../q1"})["success"]


def test_strict_schemas_require_everything_and_have_no_defaults():
    chat, responses = tool_schemas("chat", strict=True), tool_schemas("responses", strict=True)
    assert len(responses) == 21
    assert [{"type": "function", **tool["function"]} for tool in chat] == responses
    for tool in responses:
        Draft202012Validator.check_schema(tool["parameters"])
        assert tool["strict"] and tool["parameters"]["required"] == list(tool["parameters"]["properties"])
        assert "default" not in json.dumps(tool)
    assert responses[2]["parameters"]["properties"]["topk"] == {"type": ["integer", "null"], "minimum": 1}


def test_chat_and_responses_calls_are_answered_in_their_own_shapes(tools):
    message = tools.chat_message({"id": "c1", "function": {"name": "attractions_types", "arguments": CITY}})
    item = tools.responses_output({"call_id": "c1", "name": "attractions_types", "arguments": json.dumps(CITY)})
    assert message == {"role": "tool", "tool_call_id": "c1", "content": item["output"]}
    assert (item["type"], item["call_id"]) == ("function_call_output", "c1")
    assert json.loads(item["output"]).items() >= {"success": True, "tool_name": "attractions_types"}.items()


def test_a_time_without_its_leading_zero_selects_the_same_rows(demo_en):
    def opening_by(time):
        arguments = {"city": "Beijing", "key": "opentime", "op": "le", "value": time}
        return SandboxTools(demo_en).call("attractions_select", arguments)["data"]["row_count"]

    assert 0 < opening_by("8:00") == opening_by("08:00") < opening_by("23:00")

import json
import re

import pytest

from tests.support.deepplanning import in_lang, write_benchmark, write_tables
from tests.support.model_server import ModelServer, Raw, Say
from trials.deepplanning.tools import task_tools
from tripforge.deepplanning.database import Database


def agent(lang):
    """Yields rounds of tool calls and then a report, in which every name, time and price comes from a tool."""
    home, away = in_lang("{Westford/西津} {Eastbank/东岸}", lang).split()
    out, back, flights, hotels, sights = yield [
        ("query_train_info", {"origin": home, "destination": away, "depDate": "2031-05-09"}),
        ("query_train_info", {"origin": away, "destination": home, "depDate": "2031-05-10"}),
        ("query_flight_info", {"origin": home, "destination": away, "depDate": "2031-05-09"}),
        ("query_hotel_info", {"destination": away, "checkinDate": "", "checkoutDate": "", "hotelStar": "3"}),
        ("recommend_attractions", {"city": away, "attraction_type": in_lang("{City Landmark/城市地标}", lang)}),
    ]
    assert home in flights
    trains = [min((route for [route] in json.loads(reply)), key=lambda route: route["price"]) for reply in (out, back)]
    legs = [train[in_lang("{Segment 1/第1段}", lang)] | train for train in trains]
    hotel, sight = min(json.loads(hotels), key=lambda row: int(row["price"])), re.split("[:：]", sights)[0]
    details, *places = yield [
        ("query_attraction_details", {"attraction_name": sight}),
        *(("search_location", {"place_name": name}) for name in (legs[0]["arrStationName"], sight)),
    ]
    station, pagoda = map(json.loads, places)
    [nearby] = yield [("recommend_restaurants", {key: pagoda[key] for key in ("latitude", "longitude")})]
    name = next(row["name"] for row in json.loads(nearby) if "tags" in row)
    restaurant = json.loads((yield [("query_restaurant_details", {"restaurant_name": name})])[0])
    stops = [station, pagoda, restaurant, hotel, station]
    points = [f"{stop['latitude']},{stop['longitude']}" for stop in stops]
    routes = yield [("query_road_route_info", {"origin": points[n], "destination": points[n + 1]}) for n in range(4)]
    names, fares = [stop.get("name") or stop["place_name"] for stop in stops], [json.loads(r)["cost"] for r in routes]
    rides = [f"travel_city | {names[n]} - {names[n + 1]}, ¥{fares[n]}" for n in range(4)]
    line = "{depDateTime}-{arrDateTime} | travel_intercity_public | train {marketingTransportNo}, "
    line += "{depStationName} - {arrStationName}, ¥{price}"
    there, home_again = (re.sub(r"\S{10} (..:..):00", r"\1", line.format_map(leg)) for leg in legs)
    ticket, meal = float(details.rpartition(": ")[2]), float(restaurant["price_per_person"])
    total = 2 * (legs[0]["price"] + legs[1]["price"] + ticket + meal) + int(hotel["price"]) + sum(fares)
    yield f"""<think><plan>a sketch</plan></think><plan>
Day 1:
Current City: from {home} to {away}
Accommodation: {hotel["name"]}, ¥{hotel["price"]}
{there}
15:00-15:10 | {rides[0]}
15:10-17:00 | attraction | {sight}, ¥{ticket}
17:00-17:10 | {rides[1]}
17:10-18:10 | meal | dinner, {name}, ¥{meal}
18:10-18:20 | {rides[2]}
18:20-24:00 | hotel | rest, {hotel["name"]}
Day 2:
Current City: from {away} to {home}
Accommodation: -
08:30-08:40 | {rides[3]}
{home_again}
Total Estimated Budget: ¥{total}</plan>"""


def planner(request):
    steps, results = agent("en" if request.prompt.isascii() else "zh"), request.tool_results
    step = next(steps)
    while results:
        step, results = steps.send(results[: len(step)]), results[len(step) :]
    return step if isinstance(step, str) else Say(None, "tool_calls", step)


@pytest.fixture
def project(tmp_path):
    return write_benchmark(tmp_path / "travel planning", count=2)


@pytest.fixture
def run(cli, project):
    def invoke(script, *flags):
        with ModelServer(script) as server:
            command = ("deepplanning", "run", "--project-dir", project, "--lang", "en", "--workers", 1, "--json")
            return cli(*command, *server.flags, *flags), server.requests

    return invoke


def test_a_model_that_uses_the_tools_scores_in_both_languages_under_the_benchmarks_settings(cli, project):
    variables = "KEY=secret-key\nBENCHMARK_MODEL='mine org/o3'\nBENCHMARK_LANGUAGE=\nBENCHMARK_VERBOSE=false\n"
    (project.parent / ".env").write_text(variables, encoding="utf-8-sig")
    (project / ".env").write_text("KEY=loses\n", encoding="utf-8")
    with ModelServer(planner) as server:
        entry = {"base_url": server.url, "api_key_env": "KEY", "temperature": 0.0, "tool_choice": "auto"}
        config = {"models": {"mine": entry | {"model_name": "m-1"}, "org/o3": entry}}
        (project.parent / "models_config.json").write_text(json.dumps(config), encoding="utf-8")
        outcome = cli("deepplanning", "run", "--project-dir", project, "--json")
    scores = {summary["name"]: summary["metrics"]["case_acc"] for summary in outcome.json["runs"]}
    assert (outcome.code, outcome.err) == (0, "")
    assert scores == dict.fromkeys(["mine_zh", "mine_en", "org_o3_zh", "org_o3_en"], 1.0)
    sent = {(r.body["model"], r.body.get("temperature"), r.body["tool_choice"]) for r in server.requests}
    assert sent == {("m-1", 0.0, "auto"), ("org/o3", None, "auto")}
    assert {request.headers["authorization"] for request in server.requests} == {"Bearer secret-key"}
    assert not any("G11" in json.dumps(request.messages[:2]) for request in server.requests)
    folder = project / "results/mine_zh"
    for file in ("reports/id_1.txt", "converted_plans/id_1_converted.json", "evaluation/id_1_score.json"):
        assert (folder / file).is_file()
    assert json.loads((folder / "trajectories/id_1.json").read_bytes())["usage"]["tool_calls"] == 14
    assert not any(b"secret-key" in path.read_bytes() for path in (project / "results").rglob("*.*") if path.is_file())


def test_an_outage_is_never_scored_and_is_retried_on_resume(run):
    answers = iter([planner] * 6)
    outcome, _ = run(lambda request: next(answers, lambda _: Raw(402))(request))
    [summary] = outcome.json["runs"]
    assert (outcome.code, summary["scored"], list(summary["unfinished"])) == (1, 1, ["1"])
    assert summary["metrics"]["case_acc"] == 1
    assert run([Raw(402)], "--start-from", "evaluation")[0].json["runs"] == [summary]
    outcome, requests = run(planner)
    assert (outcome.code, outcome.json["runs"][0]["scored"], len(requests)) == (0, 2, 6)
    assert run(planner)[1] == []


def test_a_rerun_that_meets_an_outage_loses_nothing(run, project):
    def files():
        return {path: path.read_bytes() for path in (project / "results").rglob("id_1*")}

    run(planner)
    before = files()
    outcome, _ = run([Raw(400, '{"error": {"code": "Arrearage"}}')], "--rerun-ids", "1")
    assert (outcome.code, list(outcome.json["runs"][0]["unfinished"]), files()) == (1, ["1"], before)
    outcome, requests = run(planner)
    assert (outcome.code, outcome.json["runs"][0]["scored"], len(requests)) == (0, 2, 6)


def test_a_rerun_replaces_the_old_plan_and_the_call_limit_delivers_nothing(run, project):
    run(planner)
    outcome, requests = run(planner, "--rerun-ids", "1", "--max-llm-calls", "2")
    [summary] = outcome.json["runs"]
    assert (len(requests), summary["metrics"]["delivery_rate"]) == (2, 0.5)
    assert summary["failures"][0]["code"] == "[No plan] call_limit"
    left = {path.name for path in (project / "results/scripted_en").rglob("id_1*")}
    assert left == {"id_1.json"} and run(planner)[1] == []


def test_an_edited_report_is_converted_again_and_changed_tables_are_not_mixed_in(run, project):
    run(planner)
    report = project / "results/scripted_en/reports/id_0.txt"
    report.write_text(report.read_text(encoding="utf-8").replace("G11", "G13"), encoding="utf-8")
    assert run([], "--start-from", "evaluation")[0].json["runs"][0]["metrics"]["case_acc"] == 1
    assert run([], "--start-from", "conversion")[0].json["runs"][0]["metrics"]["case_acc"] == 0.5
    write_tables(project / "database/database_en/id_1", changes=[(",180,", ",190,")])
    outcome, _ = run(planner)
    assert outcome.code == 2 and "--rerun-ids 1" in outcome.err


def test_a_second_model_respells_stray_lines_and_its_outage_is_not_scored(run, project):
    run(planner)
    report = project / "results/scripted_en/reports/id_0.txt"
    line = "15:10-17:00 | attraction | Moon Pagoda, ¥20.0"
    report.write_text(report.read_text(encoding="utf-8").replace(line, "15:10 till 17:00 Moon Pagoda ¥20"), "utf-8")
    assert run([])[0].json["runs"][0]["metrics"]["case_acc"] == 0.5
    outcome, _ = run([Raw(402)], "--convert-model", "speller")
    assert (outcome.code, list(outcome.json["runs"][0]["unfinished"])) == (1, ["0"])
    outcome, [request] = run([{"lines": [{"line": 6, "text": line}]}], "--convert-model", "speller")
    assert (outcome.json["runs"][0]["metrics"]["case_acc"], request.body["model"]) == (1, "speller")
    assert run([], "--convert-model", "speller")[1] == []


def test_bad_settings_are_named_before_any_call(run, monkeypatch):
    assert "has nothing for conversion" in run([], "--start-from", "conversion")[0].err
    assert "No task has the id '7'" in run([], "--rerun-ids", "0,7")[0].err
    monkeypatch.setenv("BENCHMARK_MAX_LLM_CALLS", "many")
    assert "BENCHMARK_MAX_LLM_CALLS is 'many'" in run([])[0].err


def test_a_miss_is_an_answer_and_a_bad_call_an_error(tmp_path):
    tools = task_tools(Database(write_tables(tmp_path)), "en")
    assert len(tools.tools()) == 9
    for tool in tools.tools():
        assert "Nothing matches" in tools.answer(tool.name, dict.fromkeys(tool.parameters["properties"], "nowhere"))
        assert list(json.loads(tools.answer(tool.name, "{}"))) == ["error"]
    assert "Closed on: none" in tools.answer("query_attraction_details", {"attraction_name": "Reed Park"})
    ride = tools.answer("query_road_route_info", {"origin": "30.1, 120.1", "destination": "30.11,120.11"})
    assert json.loads(ride)["duration_in_minutes"] == 10


def test_a_folder_without_ledgers_is_taken_up_and_nothing_in_it_is_lost(run, project):
    run(planner)
    folder = project / "results/scripted_en"
    for ledger in (project / "results").rglob(".tripforge*"):
        ledger.unlink()
    (folder / "evaluation/evaluation_summary.json").write_bytes(b'{"by": "another scorer"}')
    (folder / "reports/id_1.txt").write_bytes(b"")
    outcome, requests = run(planner)
    assert (outcome.json["runs"][0]["metrics"]["case_acc"], len(requests)) == (1, 6)
    assert any(b"another scorer" in file.read_bytes() for file in folder.rglob("evaluation_summary.json"))


def test_an_edited_report_is_not_asked_for_again_and_repeated_ids_add_up(run, project):
    assert run(planner, "--ids", "0", "--ids", "1")[0].json["runs"][0]["scored"] == 2
    (project / "results/scripted_en/reports/id_0.txt").write_text("Mine", encoding="utf-8")
    outcome, requests = run(planner, "--rerun-ids", "0")
    assert (outcome.code, requests) == (2, []) and "id_0.txt has been edited" in outcome.err


def test_a_reply_that_the_token_limit_cut_off_is_not_scored(run):
    outcome, _ = run([Say("<plan>Day 1:", "length")], "--ids", "0")
    assert (outcome.code, outcome.json["runs"][0]["scored"]) == (1, 0)

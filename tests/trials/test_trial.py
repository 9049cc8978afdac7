import importlib
import json
import os
import re
import shlex
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from catalogs.constraints import KINDS
from catalogs.plugins import load_catalog
from sandbox_export.query_card import read_trial_results
from tests.support import traveller
from tests.support.eleventh_city import write_sandbox_with_xian
from tests.support.model_server import ModelServer, Raw, Say, call_tool
from trials.keys import constraint_keys
from trials.settings import TrialSettings
from trials.trial import run_trial, try_agent
from tripforge.planner import Planner
from tripforge.queries import Trip, read_queries
from tripforge.reading import read_json, read_text
from tripforge.writing import write_json, write_jsonl

AMPLE, TIGHT = (KINDS["total_budget"].of(limit=limit).program for limit in (98765, 7))
CITIES = {"en": ("Shanghai", "Suzhou"), "zh": ("上海", "苏州")}
CHINESE = re.compile("[\u4e00-\u9fff]")


def record(uid, program=AMPLE, lang="en", **more):
    trip = dict(zip(("start_city", "target_city"), CITIES[lang], strict=True)) | {"days": 2, "people_number": 2}
    return {"uid": uid, **trip, "hard_logic_py": [program], "nature_language": f"({uid})"} | more


@pytest.fixture
def trial(cli, tmp_path, monkeypatch):
    """Runs `tripforge trial --json` in an empty folder, on these records."""
    monkeypatch.chdir(tmp_path)

    def run(agent, *flags, records=None):
        write_jsonl(tmp_path / "queries.jsonl", records or [record("a")])
        common = ["--queries", "queries.jsonl", "--sandbox", "demo", "--output-dir", "out", "--json"]
        return cli("trial", "--agent", agent, *common, *flags)

    return run


def trajectory(summary, uid="a"):
    return read_json(Path("out/runs", summary["name"], "trajectories", f"{uid}.json"))


def python(code):
    return shlex.join([sys.executable, "-c", code])


@pytest.mark.parametrize(
    ("agent", "lang", "wire_api", "name"),
    [
        ("act", "en", "chat", "Act_scripted_en"),
        ("react", "zh", "responses", "ReAct_scripted"),
        ("ReAct0", "en", "responses", "ReAct0_scripted_en"),
        ("llm-modulo", "zh", "chat", "LLM-modulo_scripted_10steps"),
    ],
)
def test_field_fault_16_a_model_plans_from_the_tools_in_one_language(trial, monkeypatch, agent, lang, wire_api, name):
    monkeypatch.setenv("CHINATRAVEL_OPENAI_WIRE_API", wire_api)
    monkeypatch.setenv("CHINATRAVEL_OPENAI_STRICT_TOOLS", str(wire_api == "responses"))
    with ModelServer(traveller.as_model) as server:
        summary = trial(agent, *server.flags, records=[record("a", lang=lang)]).json
    assert (summary["name"], summary["metrics"]["FPR"]) == (name, 100)
    assert summary["usage"] == {"calls": 6, "tool_calls": 5, "input_tokens": 60, "output_tokens": 30}
    last = server.requests[-1]
    assert bool(CHINESE.search(last.messages[0]["content"])) == bool(CHINESE.search(last.text)) == (lang == "zh")
    assert "98765" not in json.dumps(last.body)
    assert all(tool.get("strict", False) == (wire_api == "responses") for tool in last.body["tools"])


@pytest.mark.parametrize(
    "more", [{"flags": ["--lang", "zh"]}, {"records": [record("a"), record("b", lang="zh")]}], ids=["flag", "mixed"]
)
def test_field_fault_16_data_in_the_other_language_is_one_error(trial, more):
    outcome = trial("rule-nesy", *more.get("flags", ()), records=more.get("records"))
    assert (outcome.code, Path("out").exists()) == (2, False)
    assert "English" in outcome.err and "Chinese" in outcome.err


def test_field_fault_17_evaluate_and_from_plans_take_the_folder_as_written(trial, cli):
    summary = trial("rule-nesy", "--timeout", 1, records=[record("a"), record("b", "result=False")]).json
    assert summary["plans"] == "out/results/RuleNeSy_rule_en_oracletranslation"
    scores = cli("evaluate", "--queries", "queries.jsonl", "--plans", summary["plans"], "--sandbox", "demo", "--json")
    assert summary["metrics"]["FPR"] == 50 and summary["metrics"].items() <= scores.json.items()
    flags = ["--plans-dir", summary["plans"], "--sandbox", "demo", "--output-dir", "made", "--num-records", 1]
    assert cli("generate", "from-plans", *flags).code == 0
    missing = trial("rule-nesy", "--compare", "nowhere")
    assert missing.code == 2 and "nowhere/report.json" in missing.err


def test_the_method_is_named_as_the_benchmark_names_it():
    settings = TrialSettings("llm-modulo", oracle_translation=True)
    assert settings.method_name("acme/big-1", "en") == "LLM-modulo_acme_big-1_en_10steps_oracletranslation"


@pytest.mark.parametrize("oracle", [False, True])
def test_modulo_hears_of_hard_constraints_only_with_the_oracle(trial, oracle):
    def careless_at_first(request):
        step = traveller.as_model(request)
        if isinstance(step, dict) and "checker found" not in request.prompt:
            step["itinerary"][0]["activities"][1]["cost"] = 1
        return step

    with ModelServer(careless_at_first) as server:
        flags = ["--refine-steps", 3, *["--oracle-translation"] * oracle]
        records = [record("a", TIGHT, hard_logic_nl=["SECRET"])]
        summary = trial("llm-modulo", *server.flags, *flags, records=records).json
    heard = server.requests[-1].text
    assert (summary["metrics"]["MacEPR"], summary["metrics"]["FPR"]) == (100, 0)
    assert trajectory(summary)["refinements"] == (3 if oracle else 1)
    assert ("total_cost" in heard, "constraint 1" in heard, "SECRET" in heard) == (oracle, oracle, False)


def test_nesy_repairs_the_models_programs_and_solves_from_those_alone(trial, demo_en):
    name = list(demo_en.city("Suzhou").attractions)[-1]
    visit = "result=False\nfor a in allactivities(plan):\n  if activity_position(a)==%s: result=True"
    first = ["import os", "result=taxi_cars(1)", visit % json.dumps(name[:-1])]
    with ModelServer(["Sorry?", {"programs": first}, {"programs": [visit % json.dumps(name)]}]) as server:
        records = [record("a", visit % json.dumps(name)), record("b", "result=False")]
        summary = trial("llm-nesy", *server.flags, "--workers", 1, records=records).json
    faults = server.requests[2].prompt
    assert "Program 1 cannot run" in faults and "Program 2 cannot run" in faults and f"are {name!r}" in faults
    assert (summary["metrics"]["valid"], summary["metrics"]["MacEPR"]) == (1, 100)
    assert name not in server.requests[0].text


def test_an_outage_is_not_scored_and_is_retried_on_resume(tmp_path):
    write_jsonl(tmp_path / "queries.jsonl", [record("a"), record("b")])

    def run(script):
        with ModelServer(script) as server, server.model() as model:
            result = run_trial(tmp_path / "queries.jsonl", TrialSettings("act"), tmp_path, "demo", model=model)
        return result, server.requests

    first, _ = run(lambda r: Raw(503) if "(b)" in r.text and r.tool_results else traveller.as_model(r))
    assert (first.summary.scored, first.summary.metrics["FPR"], list(first.summary.unfinished)) == (1, 100, ["b"])
    assert [file.name for file in first.run.plans.glob("[!.]*")] == ["a.json"]
    second, requests = run(traveller.as_model)
    assert (second.summary.scored, second.summary.metrics["FPR"], len(requests)) == (2, 100, 6)
    assert run(traveller.as_model)[1] == []


@pytest.mark.parametrize(
    ("script", "flags"),
    [([Raw(402)], []), ([Raw(400)], []), ([Raw(200, drip=2)], ["--time-limit", 0.3]), (["?"], ["--max-calls", 1])],
    ids=["no credit", "opening request refused", "silence", "cost limit"],
)
def test_what_is_no_fault_of_the_agent_leaves_the_query_unfinished(trial, script, flags):
    with ModelServer(script) as server:
        outcome = trial("act", *server.flags, *flags)
    assert (outcome.code, outcome.json["scored"], list(outcome.json["unfinished"])) == (1, 0, ["a"])
    assert trial("act", "--model", "scripted", "--base-url", server.url, "--max-calls", 0, "--seed", 1).code == 1


@pytest.mark.parametrize(
    ("answer", "flags", "status"),
    [
        (call_tool("no_such_tool"), ["--call-limit", 3], "call_limit"),
        (call_tool("next_page"), ["--call-limit", 9999, "--time-limit", 2], "time_limit"),
        ("Have a nice trip.", [], "no_plan"),
        (Say(""), [], "bad_reply"),
    ],
)
def test_an_agents_own_failure_is_scored_with_its_cause(trial, answer, flags, status):
    with ModelServer([answer], delay=0.3 * (status == "time_limit")) as server:
        importlib.import_module("openai")  # its import would eat a short time limit
        outcome = trial("react", *server.flags, *flags)
    assert (outcome.code, outcome.json["scored"], outcome.json["metrics"]["FPR"]) == (0, 1, 0)
    assert [failure["code"] for failure in outcome.json["failures"]] == [status]
    assert outcome.json["pass_rates"]["constraint key"]["total_budget"]["passed"] == 0


def test_queries_run_side_by_side_and_a_dry_run_writes_nothing(trial):
    records = [record(uid) for uid in "abcde"]
    with ModelServer([{"itinerary": []}], delay=0.2) as server:
        assert trial("act", *server.flags, "--dry-run", records=records).json["usage"]["calls"] == 5
        assert not server.requests and not Path("out").exists()
        assert trial("act", *server.flags, "--workers", 3, "--limit", 4, records=records).json["scored"] == 4
    assert server.most_in_flight > 1 and len(server.requests) == 4


def test_other_settings_other_data_and_foreign_files_are_never_mixed_in(trial):
    assert trial("rule-nesy").code == 0
    assert "seed was 0" in trial("rule-nesy", "--seed", 1).err
    assert "queries_fingerprint" in trial("rule-nesy", records=[record("a", TIGHT)]).err
    write_json(Path("out/results/theirs/a.json"), {"kept": True})
    assert trial("rule-nesy", "--method", "theirs").code == 2
    assert read_json(Path("out/results/theirs/a.json")) == {"kept": True}


def test_real_programs_are_counted_under_what_they_ask_for(shared_data):
    keys = Counter(
        key
        for query in read_queries(shared_data / "queries/phase1_zh.jsonl")
        for key in constraint_keys(query, load_catalog())
    )
    assert keys["tickets_match_people"] == keys["taxi_cars"] == keys["trip_days"] and "other" not in keys
    assert {"intercity_budget", "restaurant_budget", "either_requirement"} < keys.keys()


def test_the_report_compares_runs_by_key_and_difficulty_and_fits_the_card(trial):
    profile = {"constraint_keys": ["<b>mine"], "difficulty": {"level": "hard"}}
    records = [record("a"), record("b", TIGHT, generation_profile=profile)]
    with ModelServer(traveller.as_model) as server:
        trial("act", *server.flags, "--limit", 1, records=records)
        summary = trial("react", *server.flags, "--compare", "out/runs/Act_scripted_en", records=records).json
    passed = {
        group: {row: rate["passed"] for row, rate in rows.items()} for group, rows in summary["pass_rates"].items()
    }
    assert passed["constraint key"] == {"<b>mine": 0, "total_budget": 1}
    assert passed["difficulty"] == {"hard": 0, "unmeasured": 1}
    assert [(failure["code"], failure["count"]) for failure in summary["failures"]] == [
        ("constraint_fails: <b>mine", 1)
    ]
    card = {name: row["FPR"] for name, row in read_trial_results(Path("out/runs/card.json")).items()}
    assert card == {"ReAct_scripted_en": 50, "Act_scripted_en": 100, "Act_scripted_en (2)": 100}
    page = read_text(Path(summary["report"]))
    assert "&lt;b&gt;mine" in page and "<b>mine" not in page and "not scored on the same data" in page


@pytest.mark.parametrize(
    ("agent", "flags", "hint"),
    [
        ("raect", [], "'react'"),
        ("act", [], "--model"),
        ("command", [], "--command"),
        ("command", ["--command", "sh -c 'echo {prompt}'"], "word of its own"),
        ("command", ["--command", "sh", "--pass-env", "NOT_SET"], "--pass-env"),
        ("rule-nesy", ["--method", "../up"], "--method"),
        ("rule-nesy", ["--time-limit", 0], "--time-limit"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_written(trial, agent, flags, hint):
    outcome = trial(agent, *flags)
    assert (outcome.code, hint in outcome.err, Path("out").exists()) == (2, True, False)


def test_an_outside_program_plans_with_the_command_line_tools(trial):
    command = shlex.join([sys.executable, os.path.relpath(traveller.__file__)])
    assert trial("command", "--command", command).json["metrics"]["FPR"] == 100


def test_an_outside_program_gets_no_shell_no_keys_and_no_path_to_the_programs(trial, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "the-withheld-key")
    monkeypatch.setenv("AGENT_KEY", "the-key-that-is-passed")
    text = f"$(touch {tmp_path.name}) {{prompt_file}}"
    show = python("import os, sys; print(sys.argv[1], dict(os.environ), os.getcwd(), os.listdir())") + " {prompt}"
    flags = ["--command", show, "--pass-env", "AGENT_KEY"]
    seen = trajectory(trial("command", *flags, records=[record("a", nature_language=text)]).json)["stdout"]
    assert text in seen and "'AGENT_KEY': '***'" in seen and seen.endswith("['prompt.txt']\n")
    assert not any(hidden in seen for hidden in ("OPENAI", "98765", str(tmp_path), "demo_sandbox"))


@pytest.mark.parametrize(
    ("answer", "scored"),
    [
        (Say("", "error"), 0),
        (Say('{"itinerary": [', "insufficient_system_resource"), 0),
        (Raw(400, '{"error": {"code": "Arrearage"}}'), 0),
        (Raw(400, "The upstream took too long"), 0),
        (Raw(400, '{"error": {"code": "context_length_exceeded"}}'), 1),
    ],
)
def test_a_failure_midway_is_scored_only_if_it_is_surely_the_agents(tmp_path, answer, scored):
    write_jsonl(tmp_path / "queries.jsonl", [record("a")])
    with ModelServer([call_tool("next_page"), answer]) as server, server.model() as model:
        result = run_trial(tmp_path / "queries.jsonl", TrialSettings("act"), tmp_path, "demo", model=model)
    assert (result.summary.scored, result.run.has_plan("a")) == (scored, bool(scored))


def test_a_crashed_program_is_retried_not_scored(trial):
    outcome = trial("command", "--command", python("raise SystemExit('no provider')"))
    assert outcome.code == 1 and "no provider" in outcome.json["unfinished"]["a"]


@pytest.mark.parametrize("ending", ["time limit", signal.SIGTERM, signal.SIGKILL], ids=str)
def test_a_programs_children_end_with_it(tmp_path, ending):
    write_jsonl(tmp_path / "queries.jsonl", [record("a")])
    os.mkfifo(pipe := tmp_path / "pipe")
    command = shlex.join(["sh", "-c", 'sleep 600 > "$0" & wait', str(pipe)])
    flags = ["--queries", "queries.jsonl", "--sandbox", "demo", "--agent", "command", "--command", command, "--json"]
    limit = ["--time-limit", "1" if ending == "time limit" else "600"]
    arguments = [Path(sys.executable).with_name("tripforge"), "trial", *flags, *limit]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with (
        subprocess.Popen(arguments, cwd=tmp_path, env=environment, stdout=subprocess.PIPE) as run,
        pipe.open("rb") as child,
    ):
        if ending != "time limit":
            run.send_signal(ending)
        assert child.read() == b""  # the pipe ends only when the sleeping child has died
        assert (b'"time_limit"' in run.communicate()[0]) == (ending == "time limit")
    assert len(list(tmp_path.glob("artifacts/trials/results/*/a.json"))) == (ending == "time limit")


def test_a_reply_cut_off_by_the_token_limit_is_unfinished_and_a_higher_limit_resumes(trial):
    def short_of_tokens(request):
        is_cut = request.body["max_tokens"] < 100 and "(b)" in request.text
        return Say(None, "length", reasoning="First") if is_cut else traveller.as_model(request)

    records = [record("a"), record("b")]
    with ModelServer(short_of_tokens) as server:
        first = trial("act", *server.flags, "--max-tokens", 50, records=records)
        second = trial("act", *server.flags, "--max-tokens", 500, records=records)
    assert (first.code, first.json["scored"], first.json["failures"]) == (1, 1, [])
    assert "--max-tokens" in first.json["unfinished"]["b"]
    assert (second.code, second.json["scored"], second.json["metrics"]["FPR"]) == (0, 2, 100)


def test_the_environment_names_a_model_only_for_an_agent_that_needs_one(trial, monkeypatch):
    with ModelServer(traveller.as_model) as server:
        monkeypatch.setenv("OPENAI_MODEL", "ambient")
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        assert "Model:" not in trial("rule-nesy").err
        assert trial("act").json["name"] == "Act_ambient_en"


def test_a_draft_in_a_programs_thinking_is_no_plan(trial):
    command = python("print('<think><output>{\"itinerary\": []}</output></think>I found none.')")
    assert trajectory(trial("command", "--command", command).json)["status"] == "no_plan"


def test_a_short_variable_is_masked_everywhere_and_spoils_no_plan(trial, monkeypatch, demo_en):
    plan = Planner(demo_en).default_plan(Trip("Shanghai", "Suzhou", 2, 2))
    minutes = plan["itinerary"][0]["activities"][0]["end_time"][-2:]
    for name, value in {"KEY": "z9q", "PORT": minutes, "URL": "http://ann:w7w@127.0.0.1"}.items():
        monkeypatch.setenv(name, value)
    write_json(Path("plan.json"), plan | {"note": "z9q w7w"})
    passed = ["--pass-env", "KEY", "--pass-env", "PORT", "--pass-env", "URL"]
    assert trial("command", "--command", "cat plan.json", *passed).json["metrics"]["FPR"] == 100
    stored = b"".join(file.read_bytes() for file in Path("out").rglob("*") if file.is_file())
    assert b"z9q" not in stored and b"w7w" not in stored


def test_a_releases_rows_have_their_difficulty_and_keys(trial):
    rates = trial("rule-nesy", records=[record("a", difficulty="hard", constraint_keys=["mine"])]).json["pass_rates"]
    assert (list(rates["difficulty"]), list(rates["constraint key"])) == (["hard"], ["mine"])


def test_an_agent_is_told_the_conventions_only_for_a_text_that_may_follow_them(trial):
    records = [record("a"), record("b", generation_profile={"story": {"party": "couple"}})]
    with ModelServer(traveller.as_model) as server:
        trial("act", *server.flags, records=records)
    assert {("(b)" in one.text, "local food" in one.text) for one in server.requests} == {(True, True), (False, False)}


def test_no_agent_is_blamed_for_a_faulty_query(trial):
    misspelt = trial("rule-nesy", records=[record("a", target_city="Suzou")])
    assert misspelt.code == 2 and "'Suzhou'" in misspelt.err and not Path("out").exists()
    with ModelServer(traveller.as_model) as server:
        summary = trial("act", *server.flags, records=[record("a"), record("b", "result=(")]).json
    assert (list(summary["faulty_queries"]), summary["failures"]) == (["b"], [])
    assert summary["pass_rates"]["days"]["2"]["total"] == 1


def test_a_private_querys_programs_reach_no_agent_and_no_card(trial):
    records = [record("a"), record("b", KINDS["total_budget"].of(limit=4321).program, private=True)]
    with ModelServer(traveller.as_model) as server:
        summary = trial("act", *server.flags, "--oracle-translation", records=records).json
    assert (summary["scored"], summary["private_left_out"]) == (1, 1)
    assert not any("4321" in request.text for request in server.requests)
    assert trial("rule-nesy", records=records).json["scored"] == 2
    assert "budget" not in read_text(Path("out/runs/card.json"))


def test_a_damaged_plan_is_made_again_and_an_edited_one_stops_the_run(trial):
    plan = Path(trial("rule-nesy").json["plans"], "a.json")
    made = plan.read_bytes()
    plan.write_bytes(made[:40])
    assert trial("rule-nesy").code == 0 and plan.read_bytes() == made
    plan.write_bytes(b"{}")
    assert "a.json has been edited" in trial("rule-nesy").err and plan.read_bytes() == b"{}"


def test_a_folder_without_ledgers_resumes_and_its_cut_off_replies_are_tried_again(trial):
    records = [record("a"), record("b")]
    with ModelServer(traveller.as_model) as server:
        folder = Path("out/runs", trial("act", *server.flags, records=records).json["name"])
        for ledger in Path("out").rglob(".tripforge*"):
            ledger.unlink()
        write_json(folder / "run.json", read_json(folder / "run.json") | {"max_tokens": 4096})
        error = "scripted gave no usable reply: the reply was cut off at the token limit; raise max_tokens."
        write_json(folder / "trajectories/b.json", {"status": "bad_reply", "error": error})
        server.requests.clear()
        assert "seed was 0" in trial("act", *server.flags, "--seed", 1, records=records).err
        assert trial("act", *server.flags, records=records).json["metrics"]["FPR"] == 100
    assert {"(b)" in request.text for request in server.requests} == {True}


def test_an_added_city_is_planned_from_python_with_a_models_name(tmp_path):
    sandbox = write_sandbox_with_xian(tmp_path, english=True)
    write_jsonl(queries := tmp_path / "queries.jsonl", [record("a", target_city="Xi'an")])
    with ModelServer(traveller.as_model) as server:
        result = try_agent(
            str(queries), str(tmp_path / "out"), agent="act", sandbox=str(sandbox), model="m", base_url=server.url
        )
    assert result.ok and result.summary()["metrics"]["FPR"] == 100
    command = shlex.join([sys.executable, traveller.__file__])
    assert (
        try_agent(queries, tmp_path / "out", agent="command", sandbox=sandbox, command=command).summary.metrics["FPR"]
        == 100
    )


def test_queries_without_programs_get_no_pass_rate(trial):
    records = [record("a"), record("b", hard_logic_py=None)]
    refused = trial("rule-nesy", records=records)
    assert refused.code == 2 and "b has no hard_logic_py" in refused.err and not Path("out").exists()
    with ModelServer(traveller.as_model) as server:
        summary = trial("act", *server.flags, records=records).json
    known = {"schema_rate": 100, "MicEPR": 100, "MacEPR": 100}
    assert (summary["metrics"], summary["pass_rates"]) == (known, {})
    card = read_trial_results(Path("out/runs/card.json"))[summary["name"]]
    assert card == {"scored": 2, "without_programs": 1, **known, "data": summary["fingerprint"][:12]}
    assert "only format and commonsense are scored" in read_text(Path("out/runs/report.html"))


@pytest.mark.parametrize("agent", ["act", "llm-nesy", "command"])
def test_no_agent_is_shown_personal_data(trial, agent):
    records = [record("a", nature_language="Call 13812345678 or li@example.com, and keep it cheap.")]
    with ModelServer(lambda _: Say("No plan.")) as server:
        flags = ["--command", python("pass")] if agent == "command" else [*server.flags, "--call-limit", "1"]
        summary = trial(agent, *flags, records=records).json
    shown = json.dumps([trajectory(summary), *(request.body for request in server.requests)])
    assert ("keep it cheap" in shown, "13812345678" in shown, "example.com" in shown) == (True, False, False)

import gzip
import json
import shutil

import pytest

from audit.dataset.proofs import check_counter_plans
from tests.support.eleventh_city import write_sandbox_with_xian
from tests.support.solving import DAYS, MEAL, STAY, VISIT, bans, budget, count, record, wants, write_queries
from tripforge.evaluator import Evaluator
from tripforge.hashing import tree_fingerprint
from tripforge.queries import Query
from tripforge.solver.batch import solve_queries


@pytest.fixture
def sight(demo_en):
    return next(iter(demo_en.city("Shanghai").attractions))


@pytest.fixture
def solve(cli, tmp_path):
    def run(records, *options, folder="plans"):
        queries = write_queries(tmp_path / "queries.jsonl", records)
        where = "--sandbox", "demo", "--queries", queries, "--output-dir", tmp_path / folder
        return cli("solve", *where, "--time-limit", "0.3", "--json", *options)

    return run


def test_only_accepted_plans_lie_where_evaluate_reads(solve, cli, tmp_path):
    records = [
        record(DAYS, uid="a"),
        record(wants(VISIT, "Atlantis"), uid="b"),
        record(count(VISIT, "(s*s==2)"), uid="c"),
    ]
    run = solve(records)
    assert (run.code, run.json["solved"], run.json["impossible"], run.json["unknown"]) == (0, 1, 1, 1)
    plans = tmp_path / "plans"
    assert sorted(path.relative_to(plans).as_posix() for path in plans.rglob("*.json")) == [
        "a.json",
        "manifest.json",
        "unknown/c.json",
    ]
    lines = [json.loads(line) for line in (plans / "solutions.jsonl").read_bytes().splitlines()]
    assert [(line["conflict"], line["misses"]) for line in lines] == [([], []), ([0], []), ([], [0])]
    judged = cli(
        "evaluate",
        "--sandbox",
        "demo",
        "--queries",
        tmp_path / "queries.jsonl",
        "--plans",
        plans,
        "--only-given",
        "--json",
    )
    assert judged.json["FPR"] == 100


def test_huge_numbers_and_unprintable_text_in_programs_stop_no_run(solve):
    programs = [
        count(VISIT, f"(s>={10**400})"),
        budget("True", -(10**400)),
        wants("activity_type(a)=='\\ud800\\x1b'", "x"),
    ]
    run = solve([record(program, uid=f"q{number}") for number, program in enumerate(programs)])
    assert (run.code, run.json["unknown"], run.json["impossible"]) == (0, 2, 1)
    assert all(remark.isprintable() for remark in run.json["remarks"].values())


def test_workers_and_a_resumed_run_change_no_byte(solve, tmp_path):
    records = [record(DAYS, count(VISIT, f"(s>={number})"), uid=f"q{number}") for number in range(10)]
    solve(records, "--workers", "1")
    solve(records, "--workers", "2", folder="other")
    clean = tree_fingerprint(tmp_path / "plans")
    assert tree_fingerprint(tmp_path / "other") == clean
    journal = tmp_path / "plans/.progress.jsonl"
    journal.write_bytes(journal.read_bytes()[:-300])
    (tmp_path / "plans/q0.json").unlink()
    (tmp_path / "plans/q2.json").write_bytes(b"")
    untouched = (tmp_path / "plans/q1.json").stat().st_ino
    solve(records, "--workers", "1")
    assert (tree_fingerprint(tmp_path / "plans"), (tmp_path / "plans/q1.json").stat().st_ino) == (clean, untouched)


def test_runs_on_other_queries_or_settings_never_mix(solve):
    solve([record(DAYS)])
    for refused, cause in (
        (solve([record(budget(MEAL, 9))]), "queries_digest"),
        (solve([record(DAYS)], "--seed", "1"), "seed"),
    ):
        assert refused.code == 2 and cause in refused.err


def test_counter_plans_pass_the_audit_and_a_vacuous_requirement_is_named(solve, sight, demo_en, tmp_path):
    vacuous = bans("activity_type(a)=='transportation'", "taxi")
    asked = record(DAYS, wants(VISIT, sight), budget(STAY, 2500), vacuous)
    run = solve([asked], "--counter-plans")
    plans = json.loads(gzip.decompress((tmp_path / "plans/counter_plans/q.json.gz").read_bytes()))
    assert [plan is not None for plan in plans] == [False, True, True, False]
    faults = check_counter_plans(Query.from_record(asked), plans, Evaluator(demo_en))
    assert [fault.field for fault in faults] == ["counter_plans[3]"]
    assert "hard_logic_py[3] has no counter-plan: no plan can break it" in run.json["remarks"]["q"]


def test_the_audit_reports_a_query_that_no_plan_can_meet(cli, sight, tmp_path):
    records = [record(DAYS, uid="a"), record(wants(VISIT, sight), count(VISIT, "(s==0)"), uid="b")]
    records.append(record("result=(day_count(plan)==2)", uid="c"))
    queries, findings = write_queries(tmp_path / "queries.jsonl", records), tmp_path / "findings.jsonl"
    where = "--queries", queries, "--findings", findings, "--output-dir", tmp_path / "audit"
    assert cli("audit", "queries", "--solve", "--sandbox", "demo", *where).code == 1
    found = [(line["uid"], line["code"]) for line in map(json.loads, findings.read_bytes().splitlines())]
    solving = [pair for pair in found if pair[1] in ("unsolvable", "unsolved", "only_unrealistic_plan")]
    assert solving == [("b", "unsolvable"), ("c", "only_unrealistic_plan")]


def test_a_diff_names_the_queries_that_a_sandbox_change_made_unsolvable(cli, sight, demo_en, tmp_path):
    new = shutil.copytree(demo_en.root, tmp_path / "new/database_en")
    [table] = new.glob("attractions/shanghai/*.csv")
    table.write_text(table.read_text(encoding="utf-8").replace(sight, "Renamed"), encoding="utf-8")
    queries = write_queries(tmp_path / "queries.jsonl", [record(DAYS, uid="a"), record(wants(VISIT, sight), uid="b")])
    run = cli("release", "diff", demo_en.root, new, "--queries", queries, "--solve", "--json")
    assert [(shift["uid"], shift["old"], shift["new"]) for shift in run.json["solvability"]] == [
        ("b", "solved", "impossible")
    ]


def test_a_query_without_programs_is_never_solved(solve, tmp_path):
    absent = {key: value for key, value in record(uid="a").items() if key != "hard_logic_py"}
    run = solve([absent, record(uid="b", hard_logic_py=None)])
    assert (run.code, run.json["solved"], run.json["unchecked"], run.json["preference"]) == (0, 0, 2, {})
    assert [path.name for path in (tmp_path / "plans").glob("*.json")] == ["manifest.json"]
    assert (tmp_path / "plans/unchecked/a.json").exists()


def test_a_faulty_query_is_named_as_such(solve):
    run = solve([record("result=(", uid="a"), record("result=day_count(plan)==days", uid="b"), record(DAYS, uid="c")])
    assert (run.json["faulty"], run.json["solved"]) == (2, 1)
    assert all(remark.startswith("The query is faulty") for remark in run.json["remarks"].values())
    refused = solve([record(DAYS, uid="typo", start_city="Bejing")], folder="other")
    assert refused.code == 2 and "typo" in refused.err and "Bejing" in refused.err


def test_an_edited_plan_is_not_replaced(solve, tmp_path):
    solve([record(DAYS)])
    plan = tmp_path / "plans/q.json"
    edited = json.dumps(json.loads(plan.read_bytes()) | {"note": "mine"})
    plan.write_text(edited)
    run = solve([record(DAYS)])
    assert (run.code, "q.json" in run.err, plan.read_text()) == (2, True, edited)


def test_a_trip_to_an_added_city_is_solved(tmp_path):
    write_sandbox_with_xian(tmp_path / "sandbox", english=True)
    queries = write_queries(tmp_path / "queries.jsonl", [record(DAYS, target_city="Xi'an")])
    result = solve_queries(queries, tmp_path / "plans", sandbox=tmp_path / "sandbox", time_limit=0.2, workers=1)
    assert (result.solved, result.unrealistic) == (1, 0)

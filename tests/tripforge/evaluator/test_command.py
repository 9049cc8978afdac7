import pytest

from tests.support.tiny_world import query
from tripforge.evaluator import batch
from tripforge.reading import iter_jsonl
from tripforge.writing import write_json, write_jsonl


@pytest.fixture
def evaluate(cli, sandbox, plan, tmp_path):
    """Evaluate the queries q0, q1, ... against the sound plan under the given uids."""

    def invoke(uids, *options, count=5, programs=("result = day_count(plan) == 3",), plans=tmp_path / "plans.jsonl"):
        texts = ["Three days"] * len(programs)
        records = [query(*programs, uid=f"q{number}", hard_logic_nl=texts).record for number in range(count)]
        write_jsonl(tmp_path / "queries.jsonl", records)
        if uids:
            write_jsonl(plans, ({"uid": uid, "plan": plan} for uid in uids))
        files = "--sandbox", sandbox.root, "--queries", tmp_path / "queries.jsonl", "--plans", plans
        return cli("evaluate", *files, *options)

    return invoke


def lines(path):
    return [line for _, line in iter_jsonl(path)]


def test_plans_are_matched_by_uid_and_missing_ones_are_counted_aloud(evaluate, tmp_path):
    outcome = evaluate(["q3", "stray", "q0"], "--verdicts", tmp_path / "v.jsonl.gz")
    assert outcome.code == 0
    assert "3 (q1, q2, q4)" in outcome.out
    assert "1 (stray)" in outcome.out
    verdicts = lines(tmp_path / "v.jsonl.gz")
    assert [(line["uid"], line["schema"]) for line in verdicts] == [(f"q{n}", n in (0, 3)) for n in range(5)]
    assert sum(verdicts[1]["commonsense"].values()) == 27
    assert verdicts[1]["reasons"][0]["code"] == "missing_plan"


def test_a_partial_file_can_be_checked(evaluate):
    summary = evaluate(["q4", "q1"], "--only-given", "--json").json
    assert (summary["cases"], summary["FPR"], summary["queries_left_out"], summary["missing_plans"]) == (2, 100, 3, [])
    assert evaluate(["other"], "--only-given").code == 2


def test_a_uid_list_chooses_the_queries(evaluate, tmp_path):
    (tmp_path / "uids.txt").write_bytes(b"\xef\xbb\xbfq2\r\n\r\nq1\r\n")
    summary = evaluate(["q0", "q1"], "--uids", tmp_path / "uids.txt", "--json").json
    assert (summary["cases"], summary["missing_plans"], summary["plans_without_query"]) == (2, ["q2"], [])
    (tmp_path / "uids.txt").write_bytes(b"q1\nq9\n")
    assert "lacks 1 of the listed uids: q9" in evaluate(["q1"], "--uids", tmp_path / "uids.txt").err


def test_an_unreadable_plan_file_is_a_failure_with_a_reason(evaluate, plan, tmp_path):
    folder = tmp_path / "results"
    write_json(folder / "q0.json", plan)
    (folder / "q1.json").write_bytes(b"{broken")
    summary = evaluate([], "--json", "--verdicts", folder / "v.jsonl", plans=folder, count=2).json
    assert (summary["FPR"], summary["unreadable_plans"]) == (50, ["q1"])
    assert lines(folder / "v.jsonl")[1]["reasons"][0]["message"].startswith("q1.json is not valid JSON")


def test_a_missing_or_empty_folder_is_an_error_that_shows_where(evaluate, tmp_path):
    (tmp_path / "empty").mkdir()
    for folder in tmp_path / "empty", tmp_path / "absent":
        outcome = evaluate([], plans=folder)
        assert (outcome.code, outcome.out) == (2, "")
        assert str(folder) in outcome.err


def test_a_repeated_uid_is_an_error_and_leaves_no_verdicts(evaluate, tmp_path):
    outcome = evaluate(["q0", "q0"], "--verdicts", tmp_path / "v.jsonl", count=1)
    assert (outcome.code, (tmp_path / "v.jsonl").exists()) == (2, False)
    assert "'q0' twice" in outcome.err


def test_data_in_the_other_language_is_one_error_and_not_a_column_of_zeros(evaluate, plan):
    assert "Query q0 is in English" in evaluate(["q0"], "--lang", "zh").err
    plan.update(start_city="上海", target_city="苏州")
    outcome = evaluate(["q0"])
    assert outcome.code == 2
    assert "most plans" in outcome.err


def test_an_unsupported_program_is_reported_as_a_fault_of_the_query(evaluate, tmp_path):
    programs = ["result = any([1])", "result = 1 / 0", "result = 0", "result = 1"]
    outcome = evaluate(["q0"], "--verdicts", tmp_path / "v.jsonl", programs=programs, count=1)
    assert outcome.out.startswith("Queries with a program that no plan can meet")
    (line,) = lines(tmp_path / "v.jsonl")
    assert line["outcomes"] == ["error", "error", "fails", "holds"]
    assert [reason["code"] for reason in line["reasons"]] == ["faulty_program", "constraint_error", "constraint_fails"]


def test_verdicts_never_replace_an_input(evaluate, tmp_path):
    assert evaluate(["q0"], "--verdicts", tmp_path / "plans.jsonl").code == 2
    assert lines(tmp_path / "plans.jsonl")[0].keys() == {"uid", "plan"}


def test_any_worker_count_gives_the_same_bytes(evaluate, tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "_PLANS_BEFORE_WORKERS", 10)
    uids = [f"q{number}" for number in range(140, 0, -2)]
    results = set()
    for options in ["--workers", 1], ["--workers", 2], []:
        outcome = evaluate(uids, "--json", "--verdicts", tmp_path / "v.jsonl", *options, count=150)
        results.add((outcome.code, outcome.out, (tmp_path / "v.jsonl").read_bytes()))
    assert [code for code, _, _ in results] == [0]

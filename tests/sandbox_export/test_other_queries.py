"""Releasing queries that are no dataset."""

import pytest

from catalogs.constraints import BUILTIN_KINDS, basic_constraints
from tests.support.releases import contents
from tripforge.queries import read_queries
from tripforge.reading import iter_jsonl
from tripforge.trip import Trip
from tripforge.writing import write_jsonl

TRIP = Trip("上海", "北京", 2, 2)


def record(uid, budget=6000, more="", **fields):
    constraints = [*basic_constraints(TRIP), BUILTIN_KINDS["total_budget"].of(limit=budget)]
    text = f"两个人从上海去北京玩2天，预算{budget}元{more}"
    programs = [constraint.program for constraint in constraints]
    return {"uid": uid, **TRIP.as_fields(), "hard_logic_py": programs, "nature_language": text, **fields}


@pytest.fixture
def release(cli, tmp_path):
    def run(records, *more):
        write_jsonl(tmp_path / "q.jsonl", records)
        places = "--sandbox", "demo", "--output-dir", tmp_path / "r"
        return cli("release", "queries", tmp_path / "q.jsonl", *places, "--workers", 1, *more)

    return run


def test_the_card_and_the_rows_say_only_what_is_known(release, cli, tmp_path):
    records = [record("a", tag="human", interviewer="Secret Name"), record("b", 7000, "，叽里咕噜")]
    assert release(records, "--split", "survey").code == 0
    first, second = (row for _, row in iter_jsonl(tmp_path / "r/data/zh/survey.jsonl"))
    assert (first["text_written_by"], first["text_verified_by"], first["confirmed"]) == ("people", "rule", False)
    assert (second["text_written_by"], second["text_verified_by"]) == ("unstated", "none")
    assert (first["program_origins"], first["constraint_keys"][-1]) == (["given"] * 5, "total_budget")
    assert len(read_queries(tmp_path / "r/benchmark/chinatravel/data/survey")) == 2
    card = (tmp_path / "r/README.md").read_text("utf-8")
    assert "| Author not stated | 1 |" in card and "synthetic" not in card
    assert b"Secret Name" not in b"".join(contents(tmp_path / "r").values())
    assert cli("release", "verify", tmp_path / "r", "--load").code == 0


@pytest.mark.parametrize(
    ("faulty", "flags", "code"),
    [
        (record("b", 100), (), "unsolvable"),
        (record("b", more="，身份证11010119900307001X", tag="human"), (), "id_number"),
        (record("b") | {"hard_logic_py": ["result=("]}, (), "dsl_syntax"),
        (record("b", more="，叽里咕噜"), ("--written-by", "model"), "machine_text_unverified"),
        (
            record("b", more="，叽里咕噜", text_written_by="model"),
            ("--written-by", "people"),
            "machine_text_unverified",
        ),
    ],
)
def test_an_error_stops_the_release_unless_its_query_is_left_out(release, tmp_path, faulty, flags, code):
    stopped = release([record("a"), faulty], *flags, "--findings", tmp_path / "findings.jsonl")
    assert (stopped.code, (tmp_path / "r").exists()) == (1, False)
    assert code in [finding["code"] for _, finding in iter_jsonl(tmp_path / "findings.jsonl")]
    manifest = release([record("a"), faulty], *flags, "--leave-out-faulty", "--json").json
    assert (manifest["splits"], manifest["audit"]["zh"]["left_out"]) == ({"full": 1}, 1)


def test_a_private_record_keeps_its_programs_at_home(release, tmp_path):
    assert release([record("a", private=True)], "--json").json["private_splits"] == ["full"]
    assert b"total_cost" not in b"".join(contents(tmp_path / "r").values())
    assert release([record("a", private=True)], "--open", "full", "--replace", "--json").json["private_splits"] == []


@pytest.mark.parametrize(
    ("records", "flags", "said"),
    [
        ([record("a") | {"hard_logic_py": None}], (), "tripforge annotate"),
        ([record("a")], ("--split", "human"), "benchmark's own splits"),
        ([record("a")], ("--bundle-dir", "proofs"), "needs a dataset"),
    ],
)
def test_bad_usage_is_refused(release, records, flags, said):
    outcome = release(records, *flags)
    assert (outcome.code, said in outcome.err) == (2, True)


def test_official_queries_are_released(cli, shared_data, tmp_path):
    queries = read_queries(shared_data / "queries/easy_human_zh.jsonl")
    write_jsonl(tmp_path / "q.jsonl", (query.record for query in queries[::20]))
    places = "--sandbox", shared_data / "sandbox", "--output-dir", tmp_path / "r"
    assert cli("release", "queries", tmp_path / "q.jsonl", *places, "--json").json["splits"] == {"full": 5}


@pytest.mark.parametrize("choice", ["--private", "--open"])
def test_a_first_version_record_without_its_manifest_waits_for_a_choice(release, tmp_path, choice):
    records = [record("a", generation_profile={"split": "test", "difficulty": {"level": "hard", "blind_plans": 20}})]
    refused = release(records)
    assert (refused.code, "--private or --open" in refused.err, (tmp_path / "r").exists()) == (2, True, False)
    assert release(records, choice, "test").code == 0
    ((_, row),) = iter_jsonl(tmp_path / "r/data/zh/test.jsonl")
    assert ("hard_logic_py" in row) == (choice == "--open")

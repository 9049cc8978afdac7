import os
import re
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from audit.dataset import audit_dataset, check_proofs, dataset_fingerprint, inspect_dataset, require_fresh_audit
from audit.findings import errors_in
from catalogs.constraints import KINDS, compose_text, recognise
from tests.support.datasets import edited
from tripforge.errors import InputError, TripforgeError
from tripforge.evaluator import Evaluator
from tripforge.hashing import tree_files, tree_fingerprint
from tripforge.queries import Query, read_query_file
from tripforge.reading import iter_jsonl, read_json

BUDGET, PLACE, BAN, RETURN = 4, 5, 6, 7  # where each sampled constraint stands in a record
DEMAND = {"zh": "市内不要打车。", "en": " Keep hotel costs under 800 CNY."}
UNRELATED = {"zh": "今天天气很好，适合在家读书。", "en": "The weather is fine and the cat is asleep."}


@pytest.fixture
def errors(demo_zh, demo_en):
    def audit(root, **options):
        sandbox = demo_en if root.name == "en" else demo_zh
        return {(found.uid, found.code) for found in errors_in(inspect_dataset(root, sandbox, **options).findings)}

    return audit


def record_of(root, uid="r0"):
    return edited(root / "data" / f"{uid}.json")


def reword(record, index, entry):
    record["nature_language"] = record["nature_language"].replace(record["hard_logic_nl"][index], entry)
    record["hard_logic_nl"][index] = entry


def as_upstream_made_it(root, flat=False):
    """No counter-plans, none of our manifest keys, and programs and wording that are not the catalog's."""
    shutil.rmtree(root / "counter_plans")
    (root / "uids.txt").unlink()
    (root / "manifest.json").write_text('{"num_records_generated": 4, "lang": "auto", "data_dir": "/elsewhere"}')
    for number in range(4):
        with record_of(root, f"r{number}") as record:
            limit = recognise(record["hard_logic_py"][BUDGET]).params["limit"]
            record["hard_logic_py"] = [program.replace("total_cost", "spent") for program in record["hard_logic_py"]]
            entries = record["hard_logic_nl"]
            entries[BUDGET] = f"旅行总预算不超过{limit}元。"
            lines = [f"{number}. {entry}" for number, entry in enumerate(entries, 1)]
            record["nature_language"] = "\n".join(["我们2人，从北京出发，到上海旅行3天。", "要求如下：", *lines])
    if flat:
        for file in (root / "data").iterdir():
            file.rename(root / file.name)
        (root / "data").rmdir()


def test_a_sound_dataset_passes_and_gets_its_three_files(cli, zh, tmp_path):
    result = cli("audit", "dataset", zh, "--sandbox", "demo", "--json", "--findings", tmp_path / "found.jsonl")
    assert (result.code, result.json["status"], result.json["errors"]) == (0, "passed", 0)
    report = require_fresh_audit(zh)
    assert (report["records_checked"], report["unique_signatures"], report["counter_plans_checked"]) == (4, 4, 16)
    assert report["constraints_per_record"] == {"min": 8, "max": 8, "mean": 8, "median": 8}
    assert report["constraint_key_counts"]["total_budget"] == 4
    assert [line["code"] for _, line in iter_jsonl(tmp_path / "found.jsonl")] == ["key_not_covered"]
    assert tree_files(zh / "audit") == ["audit_report.json", "constraint_dsl_catalog.md", "findings.jsonl"]
    catalog = (zh / "audit" / "constraint_dsl_catalog.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^## `(\w+)`", catalog, re.M)) == set(KINDS)
    assert read_json(zh / "data" / "r0.json")["hard_logic_py"][BUDGET] in catalog


def test_inspecting_writes_nothing(en, errors):
    before = tree_fingerprint(en)
    assert not errors(en)
    assert tree_fingerprint(en) == before


def swap_entries(record, lang):
    entries = record["hard_logic_nl"]
    first, second = entries[BUDGET], entries[RETURN]
    reword(record, BUDGET, "\0")
    reword(record, RETURN, first)
    reword(record, BUDGET, second)


def wrong_number(text):
    return re.sub(r"\d{4,}", "98760", text)


PLANTED = {
    "wrong number": lambda r, lang: reword(r, BUDGET, wrong_number(r["hard_logic_nl"][BUDGET])),
    "wrong number in the text alone": lambda r, lang: r.update(nature_language=wrong_number(r["nature_language"])),
    "wrong number in the list alone": lambda r, lang: r.update(hard_logic_nl=[*map(wrong_number, r["hard_logic_nl"])]),
    "unrelated entry": lambda r, lang: reword(r, BAN, UNRELATED[lang]),
    "unrelated text": lambda r, lang: r.update(nature_language=UNRELATED[lang]),
    "empty entry": lambda r, lang: reword(r, PLACE, ""),
    "empty text": lambda r, lang: r.update(nature_language=""),
    "demand added to the text": lambda r, lang: r.update(nature_language=f"{r['nature_language']}\n9. {DEMAND[lang]}"),
    "vague demand added to the text": lambda r, lang: r.update(nature_language=r["nature_language"] + UNRELATED[lang]),
    "demand added to an entry": lambda r, lang: reword(r, PLACE, r["hard_logic_nl"][PLACE] + DEMAND[lang]),
    "entries swapped": swap_entries,
    "always-true program": lambda r, lang: r["hard_logic_py"].__setitem__(BAN, "result=True"),
    "false program": lambda r, lang: r["hard_logic_py"].__setitem__(BUDGET, KINDS["total_budget"].of(limit=10).program),
    "wrong start city": lambda r, lang: r.update(start_city={"zh": "成都", "en": "Chengdu"}[lang]),
    "wrong target city": lambda r, lang: r.update(target_city={"zh": "苏州", "en": "Suzhou"}[lang]),
    "wrong days": lambda r, lang: r.update(days=4),
    "wrong party": lambda r, lang: r.update(people_number=3),
    "wrong key": lambda r, lang: r["generation_profile"]["constraint_keys"].__setitem__(BUDGET, "daily_budget"),
    "unknown key": lambda r, lang: r["generation_profile"]["constraint_keys"].__setitem__(BUDGET, "total_budgets"),
    "short list": lambda r, lang: r["hard_logic_nl"].pop(),
    "wrong uid": lambda r, lang: r.update(uid="other"),
    "wrong priority count": lambda r, lang: r["generation_profile"].update(priority_constraint_count=1),
}


@pytest.mark.parametrize("fault", PLANTED)
@pytest.mark.parametrize("lang", ["zh", "en"])
def test_a_planted_fault_is_an_error_of_its_own_record(request, errors, lang, fault):
    root = request.getfixturevalue(lang)
    for uid in ("r0", "r1"):  # a list and a paragraph
        with record_of(root, uid) as record:
            PLANTED[fault](record, lang)
    assert {uid for uid, _ in errors(root)} == {"r0", "r1"}


@pytest.mark.parametrize("fault", [name for name in PLANTED if name != "wrong key"])
def test_a_planted_fault_is_found_in_upstreams_dataset_too(zh, errors, fault):
    as_upstream_made_it(zh)
    with record_of(zh) as record:
        PLANTED[fault](record, "zh")
    assert {uid for uid, _ in errors(zh)} == {"r0"}


@pytest.mark.parametrize("flat", [False, True])
def test_upstreams_dataset_passes_and_is_said_to_have_no_counter_plans(zh, flat):
    as_upstream_made_it(zh, flat)
    audit = audit_dataset(zh, "demo")
    assert audit.report["errors"] == []
    assert "no_counter_plans" in {found.code for found in audit.findings}
    assert require_fresh_audit(zh)["records_checked"] == 4


def test_a_vague_sentence_is_a_warning_in_upstreams_dataset_and_an_error_in_ours(zh, demo_zh):
    def severities():
        with record_of(zh) as record:
            limit = record["generation_profile"]["constraint_metadata"][BUDGET]["limit"]
            reword(record, BUDGET, f"里里外外算下来，{limit}就是天花板了。")
        return {found.severity for found in inspect_dataset(zh, demo_zh).findings if found.uid == "r0"}

    assert "error" in severities()
    as_upstream_made_it(zh)
    assert severities() == {"warning"}


def test_words_added_to_a_generated_sentence_are_an_error_even_if_they_demand_nothing(zh, errors):
    with record_of(zh) as record:
        reword(record, PLACE, record["hard_logic_nl"][PLACE] + UNRELATED["zh"])
    assert {uid for uid, _ in errors(zh)} == {"r0"}


def test_a_polished_text_is_free_in_form_but_not_in_meaning(en, errors):
    with record_of(en) as record:
        record["polish_status"] = "polished"
        record["nature_language"] = record["nature_language"].replace("must not exceed", "must be at most")
    assert not errors(en)
    with record_of(en) as record:
        record["nature_language"] = record["nature_language"].replace('Visit "', 'Do not visit "')
    assert {uid for uid, _ in errors(en)} == {"r0"}


def spoil_cost(plan):
    plan["itinerary"][0]["activities"][0]["cost"] += 50


def test_each_kind_of_wrong_counter_plan_is_named(zh, demo_zh):
    query, seed = read_query_file(zh / "data" / "r0.json"), read_json(zh / "seed_plans" / "r0.json")

    def messages(change, query=query):
        plans = read_json(zh / "counter_plans" / "r0.json.gz")
        change(plans)
        return " ".join(found.message for found in check_proofs(query, seed, plans, Evaluator(demo_zh)))

    def with_program(index, program):
        programs = [program if number == index else old for number, old in enumerate(query.programs)]
        return Query.from_record(query.record | {"hard_logic_py": programs})

    assert messages(lambda plans: None) == ""
    assert "has no counter-plan" in messages(lambda plans: plans.__setitem__(BAN, None))
    assert "one entry for each" in messages(lambda plans: plans.pop())
    assert "meets that program" in messages(lambda plans: plans.__setitem__(BAN, seed))
    assert "fails the schema" in messages(lambda plans: plans[BAN].pop("start_city"))
    assert "people 5" in messages(lambda plans: plans[BAN].update(people_number=5))
    assert "fails commonsense" in messages(lambda plans: spoil_cost(plans[BAN]))
    assert f"also breaks hard_logic_py[{BAN}]" in messages(
        lambda plans: None, with_program(BAN, query.programs[BUDGET])
    )
    raising = query.programs[BAN] + "\nif not result: result=1/0"
    assert "raise an error" in messages(lambda plans: None, with_program(BAN, raising))


def test_lost_counter_plans_are_not_taken_for_upstreams_dataset(zh, errors):
    shutil.rmtree(zh / "counter_plans")
    assert errors(zh) == {(f"r{number}", "counter_plan_missing") for number in range(4)}


def test_an_invalid_seed_plan_is_an_error_and_an_unrealistic_one_a_warning(zh, demo_zh):
    with edited(zh / "seed_plans" / "r0.json") as plan:
        spoil_cost(plan)
    with edited(zh / "seed_plans" / "r1.json") as plan:
        plan["itinerary"][0]["activities"][-1]["end_time"] = "47:00"
    found = {(f.uid, f.code, f.severity) for f in inspect_dataset(zh, demo_zh).findings if f.uid.startswith("r")}
    assert found == {("r0", "seed_plan_invalid", "error"), ("r1", "seed_plan_unrealistic", "warning")}


def test_a_reordered_copy_is_a_duplicate_and_leaks_into_the_other_split(zh, errors):
    for name in ("data/{}.json", "seed_plans/{}.json", "counter_plans/{}.json.gz"):
        shutil.copy(zh / name.format("r0"), zh / name.format("r3"))
    with record_of(zh, "r3") as record, edited(zh / "counter_plans" / "r3.json.gz") as plans:
        generation = record["generation_profile"]
        for values in (plans, record["hard_logic_py"], *(v for v in generation.values() if isinstance(v, list))):
            values.reverse()
        constraints = list(map(recognise, record["hard_logic_py"]))
        texts = compose_text(Query.from_record(record).trip, constraints, [1] * 8, "zh")
        record.update(
            uid="r3", source_plan_uid="new", seed_plan_path=None, hard_logic_nl=texts[0], nature_language=texts[1]
        )
        generation["split"] = "test"
    assert errors(zh) == {("r3", "duplicate_query"), ("r3", "split_leak")}


def test_missing_and_stray_files_are_found_and_clutter_is_not(zh, errors):
    (zh / "data" / ".DS_Store").touch()
    assert not errors(zh)
    (zh / "data" / "r0.json").unlink()
    (zh / "seed_plans" / "r1.json").unlink()
    whole = {("(dataset)", code) for code in ("stray_file", "record_count")}
    assert errors(zh) == {("r0", "missing_file"), ("r1", "missing_file"), *whole}


@pytest.mark.parametrize("name", ["data/r1.json", "seed_plans/r1.json", "counter_plans/r1.json.gz", "manifest.json"])
@pytest.mark.parametrize("content", [b"", b'{"uid": "r1", "itin', b"\xff\xfe", b"[3]", b"null"])
def test_a_broken_file_is_a_finding_that_names_no_absolute_path(zh, demo_zh, name, content):
    (zh / name).write_bytes(content)
    assert not audit_dataset(zh, demo_zh, for_report=True).passed
    assert all(str(zh.parent) not in file.read_text(encoding="utf-8") for file in (zh / "audit").iterdir())


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=80)
@given(st.data())
def test_no_value_in_any_file_crashes_the_audit(pristine, zh, demo_zh, data):
    name = data.draw(
        st.sampled_from(["data/r0.json", "seed_plans/r0.json", "counter_plans/r0.json.gz", "manifest.json"])
    )
    with edited(zh / name) as holder:
        for depth in range(data.draw(st.integers(0, 7)), -1, -1):
            key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
            if not (depth and holder[key] and isinstance(holder[key], dict | list)):
                break
            holder = holder[key]
        holder[key] = data.draw(st.sampled_from([None, -1, 0, 1.5, True, "", "x", [], {}, [[]]]))
    assert inspect_dataset(zh, demo_zh, for_report=True).report["records_checked"] == 4
    shutil.copy(pristine["zh"] / name, zh / name)


def test_coverage_and_count_are_errors_when_they_are_asked_for(zh, errors):
    assert errors(zh, profile="full", expected_records=5) == {
        ("(dataset)", "key_not_covered"),
        ("(dataset)", "record_count"),
    }
    assert ("r0", "unknown_key") in errors(zh, profile="familiar")


def test_the_manifests_sandbox_and_priority_minimum_are_checked(zh, errors):
    with edited(zh / "manifest.json") as manifest:
        manifest["sandbox_fingerprint"] = "0" * 64
        manifest["sampling_config"] = {"priority_constraint_keys": ["room_type"], "min_priority_constraints": 1}
    assert errors(zh) == {("(dataset)", "other_sandbox"), *((f"r{n}", "priority_count") for n in range(4))}


def test_a_legacy_label_and_a_failed_substring_test_are_errors(en, errors):
    with record_of(en) as record:
        record["hard_logic_py"][BAN] = KINDS["forbidden_restaurant_types"].of(forbidden_types=["cafe"]).program
        record["hard_logic_py"][RETURN] += "\ncount=len(intercity_activities)"
    assert {("r0", "legacy_label"), ("r0", "program_form")} <= errors(en)


@pytest.mark.parametrize("name", ["data/r0.json", "seed_plans/r0.json", "counter_plans/r9.json.gz", "uids.txt"])
def test_an_audit_goes_stale_when_a_file_changes_and_not_when_the_folder_moves(zh, demo_zh, name):
    with pytest.raises(TripforgeError, match="has not been audited"):
        require_fresh_audit(zh)
    audit_dataset(zh, demo_zh)
    moved = zh.rename(zh.with_name("搬 走"))
    assert require_fresh_audit(moved)["dataset_fingerprint"] == dataset_fingerprint(moved)
    with (moved / name).open("ab") as stream:
        stream.write(b"\n")
    with pytest.raises(TripforgeError, match="stale"):
        require_fresh_audit(moved)


def test_a_failed_audit_exits_1_and_is_refused(cli, zh):
    with record_of(zh) as record:
        record["days"] = 2
    result = cli("audit", "dataset", zh, "--sandbox", "demo")
    assert result.code == 1
    assert "r0 seed_plan" in result.out
    with pytest.raises(TripforgeError, match="failed"):
        require_fresh_audit(zh)


def test_bad_usage_gets_its_remedy(zh, demo_en):
    with pytest.raises(InputError, match=r"Give .*zh"):
        audit_dataset(zh.parent, "demo")
    with pytest.raises(InputError, match="is in Chinese"):
        audit_dataset(zh, demo_en)
    with pytest.raises(InputError, match="overlaps"):
        audit_dataset(zh, "demo", findings=zh / "data" / "r0.json")
    with edited(zh / "manifest.json") as manifest:
        manifest["format_version"] = 2
    with pytest.raises(InputError, match="Upgrade"):
        audit_dataset(zh, "demo")
    assert not (zh / "audit").exists()


@pytest.mark.parametrize(
    ("fields", "difficulty", "code"),
    [
        ({"seed_plan_path": "seed_plans/r1.json"}, {}, "bad_record"),
        ({}, {"level": "hard"}, "wrong_difficulty"),
        ({}, {"blind_passes": 9}, "wrong_difficulty"),
        ({}, {"blind_pass_rate": 0.25}, "wrong_difficulty"),
        ({"private": True}, {}, "privacy_mismatch"),
    ],
)
def test_what_a_record_says_of_itself_is_checked(zh, errors, fields, difficulty, code):
    with record_of(zh) as record:
        record.update(fields)
        record["generation_profile"]["difficulty"].update(difficulty)
    assert errors(zh) == {("r0", code)}


def test_every_record_of_a_private_split_is_marked_unless_none_is(zh, errors):
    with edited(zh / "manifest.json") as manifest:
        manifest["private_splits"] = ["train"]
    assert not errors(zh)
    for uid in ("r0", "r1"):
        with record_of(zh, uid) as record:
            record["private"] = True
    assert errors(zh) == {("r2", "privacy_mismatch")}


@pytest.mark.parametrize("upstream", [False, True])
@pytest.mark.parametrize(
    ("index", "slip", "words"),
    [
        (BAN, lambda program: program.replace("'breakfast', 'lunch', 'dinner'", "'restaurant'"), "never fail"),
        (BUDGET, lambda program: re.sub(r"<=(\d+)", r"<='\1'", program), "never hold"),
        (PLACE, lambda program: program.replace('{"', '{"旧'), "never hold"),
    ],
)
def test_a_constant_program_is_reported_as_that_alone(zh, demo_zh, upstream, index, slip, words):
    if upstream:
        as_upstream_made_it(zh)
    with record_of(zh) as record:
        record["hard_logic_py"][index] = slip(record["hard_logic_py"][index])
    (error,) = errors_in(inspect_dataset(zh, demo_zh).findings)
    assert (error.code, error.ref.program, words in error.message) == ("constant_program", index, True)


def test_a_read_only_dataset_is_audited_and_left_as_it_is(cli, zh, tmp_path, monkeypatch):
    # A test that runs as root may write anywhere, so the folder only seems read-only.
    monkeypatch.setattr("os.access", lambda path, mode: mode != os.W_OK or not Path(path).is_relative_to(zh))
    monkeypatch.setenv("TRIPFORGE_SANDBOX", "demo")
    assert cli("audit", "dataset", zh).code == 0
    assert cli("audit", "dataset", zh, "--output-dir", tmp_path / "elsewhere").code == 0
    assert read_json(tmp_path / "elsewhere/audit_report.json") == require_fresh_audit(zh)
    assert not (zh / "audit").exists()


@pytest.mark.parametrize("option", ["findings", "report"])
def test_a_users_own_file_is_refused_before_the_audit(zh, tmp_path, option):
    (mine := tmp_path / "mine.txt").write_text("my own notes")
    with pytest.raises(InputError, match=r"mine\.txt"):
        audit_dataset(zh, "no such sandbox", **{option: mine})
    assert mine.read_text() == "my own notes"

import shutil
from dataclasses import replace

import pytest

from audit.calibration.faults import FAULTS
from audit.calibration.measure import calibrate_rules, plant_faults
from audit.calibration.samples import choose_clean, sample_queries
from audit.text import check_text, verify_text
from catalogs.constraints import KINDS
from catalogs.plugins import load_catalog
from tests.support.model_server import ModelServer
from tests.support.queries import program, query
from tripforge.reading import iter_jsonl, read_json
from tripforge.sandbox import locate_databases
from tripforge.sandbox.layout import FLIGHTS_FILE
from tripforge.writing import write_jsonl

FOOD = program("restaurant_budget", limit=1500)


@pytest.fixture(scope="module")
def samples(demo_zh, demo_en):
    return [*sample_queries(demo_zh, 120), *sample_queries(demo_en, 120)]


def test_the_general_rules_accept_every_kind_in_the_catalogs_wording(samples):
    assert {load_catalog().recognise(source).key for sample in samples for source in sample.programs} == set(KINDS)
    assert [finding for sample in samples for finding in check_text(sample, trust_catalog=False)] == []


def test_dropping_any_sentence_of_any_kind_is_an_error(samples):
    catalog, tried = load_catalog(), set()
    for sample in samples:
        match = catalog.match(sample)
        for (start, end), programs, *_ in (sentence for sentence in match.sentences if sentence.programs):
            case = match.constraints[programs[0]].key, sample.lang, "\n" in sample.text
            if case not in tried:
                tried.add(case)
                shorter = replace(sample, text=sample.text[:start] + sample.text[end:])
                assert verify_text(shorter).status == "wrong", sample.text[start:end]
    assert {key for key, _, _ in tried} == set(KINDS)


def test_recall_on_generated_text(samples):
    summary = calibrate_rules(samples[::10], workers=1).summary()
    assert summary["false_alarms"] == 0
    assert summary["recall"] >= 0.92
    assert summary["passed"] <= 0.005 * summary["planted"]


def test_recall_on_the_real_english(shared_data):
    folder = shared_data / "queries"
    clean = choose_clean(folder / "phase1_en.jsonl", folder / "phase1_en_faults.jsonl", 60)
    summary = calibrate_rules(clean, workers=1).summary()
    assert summary["false_alarms"] == 0
    assert summary["recall"] >= 0.92
    assert summary["passed"] <= 0.005 * summary["planted"]


def test_every_kind_of_fault_is_planted_and_changes_the_query(samples):
    planted = [(sample, *fault) for sample in samples[::2] for fault in plant_faults(sample)]
    assert {kind for _, kind, _ in planted} == set(FAULTS)
    assert all(faulty.record != sample.record for sample, _, faulty in planted)


def test_a_record_rejected_untouched_is_a_false_alarm_and_counts_toward_no_recall():
    summary = calibrate_rules([query("Meal budget 900.", FOOD)]).summary()
    assert (summary["false_alarms"], summary["planted"], summary["recall"]) == (1, 0, None)


def test_the_command_measures_a_model_beside_the_rules(cli, tmp_path):
    write_jsonl(tmp_path / "clean.jsonl", [query("Meal budget 1500.", FOOD).record])
    with ModelServer([{"verdict": "pass", "faults": [], "explanation": "Fine.", "confidence": 0.9}]) as server:
        outcome = cli(
            "audit",
            "calibrate",
            "--queries",
            tmp_path / "clean.jsonl",
            "--output-dir",
            tmp_path / "out",
            "--json",
            *server.flags,
        )
    assert (outcome.code, outcome.json["rules"]["recall"], outcome.json["model"]["recall"]) == (0, 1, 0)
    assert read_json(tmp_path / "out/calibration.json")["model"] == outcome.json["model"]
    missed = [line for _, line in iter_jsonl(tmp_path / "out/missed.jsonl")]
    assert len(missed) == outcome.json["model"]["planted"]


def test_the_command_needs_no_input_and_is_repeatable(cli, tmp_path):
    first, second = (cli("audit", "calibrate", "--num-records", 2, "--output-dir", tmp_path) for _ in range(2))
    assert (first.code, first.out) == (0, second.out)
    assert "swapped_cities" in first.out


def test_an_empty_labels_file_is_refused(cli, tmp_path):
    write_jsonl(tmp_path / "clean.jsonl", [query("Meal budget 1500.", FOOD).record])
    (tmp_path / "labels.jsonl").touch()
    outcome = cli("audit", "calibrate", "--queries", tmp_path / "clean.jsonl", "--labels", tmp_path / "labels.jsonl")
    assert (outcome.code, "holds no labels" in outcome.err) == (2, True)


def keep_one_city(database):
    for file in database.rglob("*"):
        if file.is_dir() and file.name in ("shanghai", "suzhou", "chengdu"):
            shutil.rmtree(file)


def remove_the_services(database):
    (database / FLIGHTS_FILE).write_text("")
    for file in database.rglob("from_*.json"):
        file.write_text("[]")


@pytest.mark.parametrize(
    ("spoil", "cause"), [(keep_one_city, "needs two cities"), (remove_the_services, "no train or flight runs")]
)
def test_a_sandbox_with_no_trip_is_refused(cli, tmp_path, spoil, cause):
    spoil(shutil.copytree(locate_databases("demo")["zh"], tmp_path / "database"))
    outcome = cli("audit", "calibrate", "--sandbox", tmp_path / "database", "--output-dir", tmp_path / "out")
    assert (outcome.code, cause in outcome.err) == (2, True)

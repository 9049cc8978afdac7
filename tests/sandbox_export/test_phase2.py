import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from audit.dataset import audit_dataset
from catalogs.constraints import KINDS, compose_text, either, recognise
from sandbox_export.checksums import sha256
from sandbox_export.phase2 import Phase2Export, export_phase2
from tests.support.datasets import edited
from tests.support.releases import contents
from tripforge.errors import InputError
from tripforge.queries import read_queries
from tripforge.writing import write_json

HEADER = (
    "uid,tag,start_city,target_city,days,people_number,hard_logic_py,hard_logic_nl,nature_language,constraint_keys,"
    "official_phase2_evaluation"
)


@pytest.fixture
def export(built, tmp_path):
    (tmp_path / "uids.txt").write_bytes(b"\xef\xbb\xbfr3\r\n\r\nr1\r\n")

    def run(output="full.csv", dataset=built / "en", **changes):
        settings = {"expected_records": 4, "official_eval_uids": tmp_path / "uids.txt"} | changes
        return export_phase2(Phase2Export(dataset, tmp_path / "out" / output, tmp_path / "out/report.json", **settings))

    return run


@pytest.mark.parametrize("lang", ["zh", "en"])
def test_csv_and_jsonl_hold_the_same_records_in_upstreams_columns(export, built, tmp_path, lang):
    reports = [export(name, built / lang) for name in ("full.csv", "full.jsonl")]
    out = contents(tmp_path / "out")
    assert out["full.csv"].startswith(f"{HEADER}\n".encode()) and b"\r" not in out["full.csv"]
    assert {report["canonical_jsonl_sha256"] for report in reports} == {sha256(out["full.jsonl"])}
    for name in ("full.csv", "full.jsonl"):
        queries = read_queries(tmp_path / "out" / name)
        assert [(q.programs, q.text) for q in queries] == [(q.programs, q.text) for q in read_queries(built / lang)]
        assert [query.record["official_phase2_evaluation"] for query in queries] == [False, True, False, True]


def test_the_script_writes_shards_and_the_official_subset(export, built, tmp_path):
    flags = {
        "dataset-dir": built / "zh",
        "output-jsonl": "out/full.csv",
        "report": "report.json",
        "expected-records": 4,
        "records-per-shard": 3,
        "official-eval-uids": "uids.txt",
        "official-eval-output": "out/test.jsonl",
        "expected-official": 2,
        "source-audit-report": built / "zh/audit/audit_report.json",
    }
    script = Path(__file__).parents[2] / "scripts/export_phase2_hf.py"
    command = [sys.executable, script, *(f"--{flag}={value}" for flag, value in flags.items())]
    report = json.loads(subprocess.check_output(command, cwd=tmp_path))
    sums = {path: sha256(data) for path, data in contents(tmp_path / "out").items()}
    assert report["output_files"] == ["full/part-00000.csv", "full/part-00001.csv"]
    assert report["output_file_sha256"] | report["official_evaluation_export"]["output_file_sha256"] == sums
    assert [query.uid for query in read_queries(tmp_path / "out/test.jsonl")] == ["r1", "r3"]
    with pytest.raises(InputError, match="part-00001"):
        export(records_per_shard=4)


@pytest.mark.parametrize("changes", [{"expected_records": 5}, {"expected_official": 3}])
def test_on_a_failed_check_only_the_report_is_written(export, tmp_path, changes):
    report = export(**changes)
    assert report["status"] == "failed" and len(report["errors"]) == 1
    assert list(contents(tmp_path / "out")) == ["report.json"]


def test_an_unknown_official_uid_or_a_stale_audit_fails(export, built_copy, tmp_path):
    (tmp_path / "uids.txt").write_bytes(b"r9\n")
    assert "r9" in export()["errors"][0]
    (built_copy / "en/data/r0.json").unlink()
    assert "stale" in export(dataset=built_copy / "en")["errors"][0]


def test_a_redundant_or_of_another_generators_dataset_is_dropped(export, built_copy, demo_en, tmp_path):
    folder = built_copy / "en"
    shutil.rmtree(folder / "counter_plans")
    write_json(folder / "manifest.json", {"lang": "en", "num_records_generated": 4})
    clean = read_queries(folder)
    with edited(folder / "data/r0.json") as record:
        constraints = list(map(recognise, record["hard_logic_py"]))
        constraints.insert(5, redundant := either(KINDS["room_count"].of(rooms=3), constraints[-1]))
        record["hard_logic_py"].insert(5, redundant.program)
        record["hard_logic_nl"], record["nature_language"] = compose_text(clean[0].trip, constraints, [0] * 9, "en")
        facts = {"keys": redundant.key, "categories": "logic", "tags": redundant.tags, "metadata": redundant.metadata}
        for name, value in facts.items():
            record["generation_profile"][f"constraint_{name}"].insert(5, value)
    assert audit_dataset(folder, demo_en).passed
    report = export("full.jsonl", folder)
    assert (report["redundant_or_constraints_removed"], report["redundant_or_original_indices_by_uid"]) == (
        1,
        {"r0": [6]},
    )
    exported = read_queries(tmp_path / "out/full.jsonl")
    assert [(query.programs, query.text) for query in exported] == [(query.programs, query.text) for query in clean]


def test_an_empty_list_of_official_uids_is_refused(export, tmp_path):
    (tmp_path / "uids.txt").write_bytes(b"\r\n")
    with pytest.raises(InputError, match="is empty"):
        export()


@pytest.mark.parametrize("name", ["full.csv", "full.jsonl"])
def test_a_private_split_has_no_programs_unless_it_is_opened(export, built_copy, tmp_path, name):
    def exported(**changes):
        report = export(name, built_copy / "en", **changes)
        queries = read_queries(tmp_path / "out" / name)
        assert sum(report["constraint_key_counts"].values()) == sum(len(query.programs) for query in queries)
        return report["private_splits"], [q.uid for q in queries if q.programs or q.record["hard_logic_nl"]]

    with edited(built_copy / "en/manifest.json") as manifest:
        manifest["private_splits"] = ["test"]
    audit_dataset(built_copy / "en", "demo")
    assert exported() == (["test"], ["r0", "r1", "r2"])
    assert exported(open_splits=["test"]) == ([], ["r0", "r1", "r2", "r3"])

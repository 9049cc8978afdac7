import json
import subprocess
import sys
from pathlib import Path

import pytest

from sandbox_export.checksums import sha256
from sandbox_export.phase2 import Phase2Export, export_phase2
from tests.support.releases import contents
from tripforge.errors import InputError
from tripforge.queries import read_queries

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

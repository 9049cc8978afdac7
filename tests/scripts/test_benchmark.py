import json
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parents[2] / "scripts"


@pytest.fixture(autouse=True)
def importable_benchmarks(monkeypatch):
    monkeypatch.syspath_prepend(SCRIPTS)


def test_the_benchmark_times_what_it_can_on_the_demo_sandbox(tmp_path):
    flags = ["--only=audit-sandbox,tools-in-process,deepplanning-audit", "--sizes=small", "--no-compile"]
    done = subprocess.run(
        [sys.executable, SCRIPTS / "benchmark.py", *flags], cwd=tmp_path, capture_output=True, check=True
    )
    results = json.loads((tmp_path / "artifacts/benchmark/results-demo.json").read_bytes())["results"]
    assert {(result["case"], result["way"]): result["status"] for result in results} == {
        ("audit-sandbox", "command"): "ok",
        ("audit-sandbox", "python"): "ok",
        ("tools-in-process", "python"): "ok",
        ("deepplanning-audit", "command"): "skipped",
        ("deepplanning-audit", "python"): "skipped",
    }
    assert all(min(result["cost"].values()) > 0 for result in results if result["status"] == "ok")
    assert b"| `audit-sandbox` | demo sandbox |" in done.stdout


def test_a_crash_is_never_timed_even_where_exit_code_1_is_expected(tmp_path):
    from benchmarks.inputs import Sources
    from benchmarks.model import Case
    from benchmarks.runner import measure

    result = measure(
        Case("crash", (1,), "run", python="math: 1 / 0", finds_faults=True), "small", "python", Sources(tmp_path)
    )
    assert (result.status, result.cost) == ("failed", None)
    assert "ZeroDivisionError" in result.note


def test_every_command_has_a_case():
    from benchmarks.cases import CASES

    from tripforge_cli.main import COMMANDS

    commands = [
        f"{group}-{name}".rstrip("-")
        for group, mount in COMMANDS.items()
        for name in ([""] if isinstance(mount.target, str) else mount.target)
    ]
    assert [command for command in commands if not any(case.name.startswith(command) for case in CASES)] == []

"""Every command of the tree that writes is shown to keep the user's work and to mend its own."""

import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.deepplanning import report, write_benchmark
from tests.support.hubs import HuggingFace, sdk_environment
from tests.support.model_server import ModelServer
from tests.support.trees import tree
from tripforge.writing import write_text
from tripforge_cli.main import command_tree

OUTPUT_OPTIONS = {"--output-dir", "--output", "--verdicts", "--report", "--bundle-dir", "--split-file", "--archive"}
# These read the findings of an audit; for the others `--findings` is an output.
READ_FINDINGS = ("repair", "review serve", "review export", "review apply")
QUERIES = "--sandbox demo --queries {split}/en --source {split}/zh"
TASKS = "--queries {tasks}/data/travelplanning_query_en.json --database {tasks}/database"
GENERATE = "--sandbox demo --num-records 2"

# The arguments that run each command, less its outputs. An option that needs others has a line of its own.
RUNS = {
    "build": GENERATE,
    "generate seed-queries": GENERATE,
    "generate plans": GENERATE,
    "generate from-plans": GENERATE + " --plans {split}/zh/seed_plans",
    "generate polish": "--queries {split}/zh {model}",
    "evaluate": "--sandbox demo --queries {split}/zh --plans {split}/zh/seed_plans",
    "solve": "--sandbox demo --queries {split}/zh",
    "annotate": "--sandbox demo --queries {split}/release/data/zh/full.jsonl",
    "translate sandbox": "--sandbox demo",
    "translate queries": "--sandbox demo --queries {split}/zh",
    "translate glossary": "--sandbox demo",
    "audit dataset": "{split}/zh --sandbox demo",
    "audit queries": QUERIES,
    "audit sandbox": "--sandbox demo",
    "audit calibrate": "--queries {split}/zh",
    "repair": QUERIES,
    "review export": QUERIES,
    "review apply": QUERIES + " --decisions decisions.jsonl",
    "release queries": "{split} --replace",
    "release training": "{split} --sandbox demo --replace",
    "release queries --findings": "{split}/release/data/zh/full.jsonl --sandbox demo --replace",
    "release diff": "{split}/release {split}/release",
    "release sandbox": "--sandbox demo --replace",
    "release deepplanning": TASKS + " --replace",
    "release fix-sandbox": "--source demo --replace",
    "export": "{split}",
    "fetch": "queries --repo someone/queries",
    "trial": "--sandbox demo --queries {split}/zh --agent rule-nesy --limit 1",
    "deepplanning run": "--project-dir {tasks} --lang en {model}",
    "deepplanning convert": "--reports {tasks}/reports",
    "deepplanning evaluate": TASKS + " --plans {tasks}/plans",
    "deepplanning audit": TASKS,
    "deepplanning repair": TASKS,
}
FILE_NAMES = {
    "--findings": "findings.jsonl",
    "--verdicts": "verdicts.jsonl",
    "--report": "report.html",
    "--output": "sheet.csv",
    "--split-file": "uids.txt",
    "--archive": "sandbox.zip",
}


def outputs():
    for name, command in command_tree().walk():
        flags = {flag for parameter in command.params for flag in parameter.opts}
        written = OUTPUT_OPTIONS if name in READ_FINDINGS else {*OUTPUT_OPTIONS, "--findings"}
        yield from ((name, flag) for flag in sorted(flags & written))


@pytest.fixture(scope="module")
def world(cli, tmp_path_factory):
    base = tmp_path_factory.mktemp("inputs")
    assert cli("build", *GENERATE.split(), "--output-dir", base / "split").code == 0
    tasks = write_benchmark(base / "tasks")
    write_text(tasks / "reports/id_0.txt", report())
    assert cli("deepplanning", "convert", "--reports", tasks / "reports", "--output-dir", tasks / "plans").code == 0
    hub = HuggingFace().start()
    hub.seed("someone/queries", {"mine.csv": b"uid,nature_language\na,A trip.\n"})
    with ModelServer([f"<plan>{report()}</plan>"]) as server:
        names = {"split": base / "split", "tasks": tasks, "model": " ".join(server.flags)}
        yield SimpleNamespace(names=names, environment=os.environ | sdk_environment(hub, hub, base))
    hub.shutdown()
    hub.server_close()


@pytest.mark.parametrize(("name", "flag"), list(outputs()))
def test_nothing_of_the_users_is_replaced(cli, world, tmp_path, monkeypatch, name, flag):
    monkeypatch.chdir(tmp_path)
    home = Path("home")
    arguments = [*name.split(), *RUNS.get(f"{name} {flag}", RUNS[name]).format_map(world.names).split()]
    arguments += [flag, str(home / FILE_NAMES.get(flag, "folder"))]
    if flag in ("--archive", "--split-file"):
        arguments += ["--output-dir", "elsewhere"]

    def run():
        if name != "fetch":
            done = cli(*arguments)
            return done.code, done.err
        # The hub's SDK reads its address once, on import.
        done = subprocess.run(
            [sys.executable, "-m", "tripforge", *arguments], env=world.environment, capture_output=True
        )
        return done.returncode, done.stderr.decode()

    code, error = run()
    assert code in (0, 1), error
    written = {path: content for path, content in tree(home).items() if "/." not in f"/{path}"}
    assert written

    for path in sorted({min(written), max(written)}):
        (home / path).write_bytes(b"")
        assert run()[0] == code
        assert bool((home / path).read_bytes()) == bool(written[path]), f"{path} was not made again"

        whole = (home / path).read_bytes()
        (home / path).write_bytes(edited := whole + b"\nmine\n")
        stopped, error = run()
        assert (home / path).read_bytes() == edited
        assert stopped == code or (stopped == 2 and Path(path).name in error), error
        (home / path).write_bytes(whole)

    home.rename("earlier")
    strangers = {min(written): b"mine", f"{Path(min(written)).parts[0]}/.lock": b"mine"}
    if flag in FILE_NAMES:
        strangers.popitem()
    for path, content in strangers.items():
        write_text(home / path, content.decode())
    assert run()[0] == 2
    assert tree(home).items() >= strangers.items()

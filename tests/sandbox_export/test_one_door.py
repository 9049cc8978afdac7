"""Nothing private leaves: a marker is planted in every private place, and all that goes out is searched for it."""

import gzip
import io
import json
import shutil
import zipfile
from types import SimpleNamespace

import pyarrow.parquet
import pytest

from catalogs.constraints import KINDS
from sandbox_export.phase2 import Phase2Export, export_phase2
from synthetic_query_generation.export_release import export_release
from tests.support.datasets import edited
from tests.support.deepplanning import write_benchmark
from tests.support.model_server import ModelServer
from tests.support.releases import edit_cell
from tripforge.cities import BENCHMARK_CITIES
from tripforge.dataset import MANIFEST_FILE
from tripforge.dataset.exporting import private_splits_of
from tripforge.queries import read_queries
from tripforge.sandbox import locate_databases
from tripforge.writing import write_json, write_text

MARKER = "PLANTED"
SEED = "4611686018427390123"
RECORDS = 8


def readable(name, data):
    """A file's text, with that of whatever is packed in it."""
    if name.endswith(".zip"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return "".join(inner + readable(inner, archive.read(inner)) for inner in archive.namelist())
    if name.endswith(".gz"):
        return gzip.decompress(data).decode()
    if name.endswith(".parquet"):
        return json.dumps(pyarrow.parquet.ParquetFile(io.BytesIO(data)).read().to_pylist(), ensure_ascii=False)
    return data.decode()


def letters(text):
    """What is left of a text however often it was escaped or quoted."""
    return "".join(filter(str.isalnum, text.replace("\\n", "").replace("\\t", "")))


def texts_under(folder):
    """Hidden files too."""
    files = (file for file in folder.rglob("*") if file.is_file())
    return {str(file): str(file.relative_to(folder)) + readable(file.name, file.read_bytes()) for file in files}


def leaks(texts, secrets):
    bare = {place: letters(text) for place, text in texts.items()}
    return [(place, secret) for secret in secrets for place in bare if letters(secret) in bare[place]]


def plant_files(folder):
    for inner in [folder, *(path for path in folder.iterdir() if path.is_dir())]:
        for name in (".env", f"{MARKER}.txt"):
            write_text(inner / name, MARKER)


def plant_in_dataset(dataset):
    for name in (".env", "notes.txt", "keys.json"):
        write_text(dataset / name, f'"{MARKER}"')
    with edited(dataset / MANIFEST_FILE) as manifest:
        manifest["settings"]["new_setting"] = manifest["new_fact"] = MARKER
    for file in (dataset / "data").glob("*.json"):
        with edited(file) as record:
            record["new_field"] = record["generation_profile"]["new_field"] = MARKER
        with edited(dataset / "seed_plans" / file.name) as plan:
            plan["new_field"] = MARKER


@pytest.fixture(scope="module")
def run(cli):
    def run_clean(*arguments):
        outcome = cli(*arguments)
        assert outcome.code == 0, outcome
        return outcome

    return run_clean


@pytest.fixture(scope="module")
def world(run, tmp_path_factory):
    """A build that was told once, in one shard, which split is private. It was then merged and grown."""
    root = tmp_path_factory.mktemp("door")
    sandbox = shutil.copytree(locate_databases("demo")["zh"].parent, root / "sandbox")
    for database in locate_databases(sandbox).values():
        plant_files(database)
    build = "build", "--sandbox", sandbox, "--seed", SEED, "--splits", "train=0.5,test=0.5", "--workers", 1
    run(*build, "--num-records", 4, "--shard", "1/2", "--private-splits", "test", "--output-dir", root / "shard")
    run(*build, "--num-records", 4, "--merge", root / "shard", "--output-dir", root / "built")
    merged = texts_under(root / "built/release")
    run(*build, "--num-records", RECORDS, "--output-dir", root / "built")
    programs = {"train": set(), "test": set()}
    for query in [*read_queries(root / "built/zh"), *read_queries(root / "built/en")]:
        programs[query.record["generation_profile"]["split"]].update(query.programs)
    in_the_open = letters("".join(programs["train"]))
    private = [program for program in programs["test"] if letters(program) not in in_the_open]
    assert len(private) > RECORDS
    return SimpleNamespace(
        sandbox=sandbox,
        built=root / "built",
        merged_release=merged,
        programs=private,
        secrets=[*private, MARKER, SEED, "source_plan_uid"],
    )


def as_built(world, run, dataset):
    shutil.copytree(world.built / "en", dataset)


def as_the_first_version_built_it(world, run, dataset):
    """Only the manifest says what is private."""
    as_built(world, run, dataset)
    for file in (dataset / "data").glob("*.json"):
        with edited(file) as record:
            record.pop("private", None)


def translated(world, run, dataset):
    run("translate", "queries", "--queries", world.built / "zh", "--sandbox", world.sandbox, "--output-dir", dataset)


def repaired(world, run, dataset):
    older = dataset.with_name("older")
    as_the_first_version_built_it(world, run, older)
    run("repair", "--queries", older, "--sandbox", world.sandbox, "--output-dir", dataset)


def test_the_records_alone_keep_a_split_private(world, run, tmp_path):
    repaired(world, run, dataset := tmp_path / "dataset")
    with edited(dataset / MANIFEST_FILE) as manifest:
        del manifest["private_splits"]
    assert private_splits_of([dataset]) == {"test"}


def test_the_search_finds_what_is_there(world, run, tmp_path):
    run("release", "queries", world.built, "--open", "test", "--output-dir", tmp_path)
    found = leaks(texts_under(tmp_path), world.secrets)
    assert {secret for _, secret in found} == {*world.programs, SEED}
    assert {place.rpartition(".")[2] for place, _ in found} >= {"parquet", "jsonl", "json", "md"}


def test_a_merged_and_a_grown_build_release_nothing_private(world):
    assert not leaks(world.merged_release | texts_under(world.built / "release"), world.secrets)


@pytest.mark.parametrize("make", [as_built, as_the_first_version_built_it, translated, repaired])
def test_no_export_of_a_dataset_holds_anything_private(world, run, hubs, tmp_path, make):
    dataset, out, bundle = tmp_path / "dataset", tmp_path / "out", tmp_path / "bundle"
    make(world, run, dataset)
    plant_in_dataset(dataset)
    run("audit", "dataset", dataset, "--sandbox", world.sandbox, "--workers", 1)
    options = "--ship-sandbox", world.sandbox, "--bundle-dir", bundle, "--json"
    printed = [run("release", "queries", dataset, *options, "--output-dir", out / "release")]
    export_release(dataset, out / "upstream")
    for table in ("full.csv", "full.jsonl"):
        assert export_phase2(Phase2Export(dataset, out / table, out / "report.json", RECORDS)).status == "passed"
    printed.append(run("release", "publish", out / "release", *(f"--to={hub.name}:me/trips" for hub in hubs)))
    printed.append(run("export", out / "release", "--output-dir", out / "exported"))
    printed.append(run("fetch", "queries", "--repo", "me/trips", "--output-dir", out / "fetched"))

    texts = texts_under(out) | {"printed": repr(printed)}
    for hub in hubs:
        texts |= {f"{hub.name}:{path}": readable(path, data) for path, data in hub.repos["me/trips"].files.items()}
    assert not leaks(texts, [*world.secrets, *(hub.token for hub in hubs), str(tmp_path / "dataset")])
    assert not any('"itinerary":' in text for text in texts.values())
    assert not leaks(texts_under(bundle), [MARKER, SEED])  # it holds the programs and plans, and nothing else
    run("release", "verify", out / "release", "--bundle", bundle, "--workers", 1)


@pytest.mark.parametrize("make", [as_built, as_the_first_version_built_it, translated])
def test_a_private_dataset_is_copied_only_on_request_and_without_strays(world, run, cli, tmp_path, make):
    make(world, run, dataset := tmp_path / "dataset")
    for name in (".env", "notes.txt", "audit/notes.txt"):
        write_text(dataset / name, MARKER)
    export = "export", dataset, "--layout", "shards", "--output-dir", tmp_path / "out"
    refused = cli(*export)
    assert refused.code == 2 and "--with-private" in refused.err and not (tmp_path / "out").exists()
    run(*export, "--with-private")
    assert not leaks(texts_under(tmp_path / "out"), [MARKER])
    assert any(query.record.get("private") for query in read_queries(tmp_path / "out/data/shard-00000.jsonl.gz"))


def test_no_release_of_tables_holds_a_stray_file_or_field(world, run, tmp_path):
    benchmark, out = write_benchmark(tmp_path / "benchmark", count=1), tmp_path / "out"
    plant_files(benchmark / "database/database_zh/id_0")
    with edited(tasks_file := benchmark / "data/travelplanning_query_zh.json") as tasks:
        tasks[0]["new_field"] = MARKER
    run(
        "release",
        "deepplanning",
        "--queries",
        tasks_file,
        "--database",
        benchmark / "database",
        "--output-dir",
        out / "d",
    )
    run("release", "fix-sandbox", out / "fixed", "--source", world.sandbox, "--archive", out / "fixed.zip")
    run(
        "release",
        "sandbox",
        "--sandbox",
        world.sandbox,
        "--english-metadata-dir",
        out / "fixed",
        "--output-dir",
        out / "s",
    )
    run("translate", "sandbox", "--sandbox", world.sandbox / "database", "--output-dir", out / "derived")
    assert not leaks(texts_under(out), [MARKER])


def test_a_diff_tells_of_a_private_query_only_what_its_text_does(world, run, tmp_path):
    changed = shutil.copytree(world.sandbox, tmp_path / "changed")
    for table in changed.glob("database/attractions/*/attractions.csv"):
        edit_cell(table, 1, "price", "999")
    place = table.read_text("utf-8").splitlines()[1].split(",")[1]
    query = next(query for query in read_queries(world.built / "zh") if query.record.get("private"))
    city = BENCHMARK_CITIES.find(table.parent.name)
    program = KINDS["required_attraction_names"].of(names=(place,)).program
    secret = {"target_city": city.zh, "nature_language": "", "hard_logic_py": [program]}
    write_json(tmp_path / "queries.json", [query.record | secret])
    [touch] = run("release", "diff", world.sandbox, changed, "--queries", tmp_path / "queries.json", "--json").json[
        "touched_queries"
    ]
    assert not touch["direct"] and place not in repr(touch)


def test_a_card_takes_no_trial_result_that_could_quote_a_program(world, cli, tmp_path):
    write_json(tmp_path / "trials.json", {"react": {"FPR": 1.5, "failures": world.programs[:1]}})
    options = "--trial-results", tmp_path / "trials.json", "--output-dir", tmp_path / "out"
    outcome = cli("release", "queries", world.built, *options)
    assert outcome.code == 2 and "failures of react" in outcome.err and not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "command",
    [
        ("audit", "queries"),
        ("repair",),
        ("generate", "polish"),
        ("translate", "queries"),
        ("trial", "--agent", "act"),
        ("trial", "--agent", "llm-nesy"),
    ],
    ids=" ".join,
)
def test_no_model_is_shown_anything_private(world, cli, tmp_path, monkeypatch, command):
    monkeypatch.setenv("TRIPFORGE_SANDBOX", str(world.sandbox))
    dataset = shutil.copytree(world.built / "zh", tmp_path / "dataset")
    plant_in_dataset(dataset)
    for file in (dataset / "data").glob("*.json"):  # so that no rule can settle the text, and a model is asked
        with edited(file) as record:
            record.pop("private", None)  # the harder case: only the manifest says so
            record["nature_language"] += "另外，按我上回说的那样办。"
    with ModelServer(lambda request: "{}") as server:
        outcome = cli(*command, "--queries", dataset, "--output-dir", tmp_path / "out", *server.flags)
    assert outcome.code != 2, outcome
    prompts = {str(number): json.dumps(sent.body, ensure_ascii=False) for number, sent in enumerate(server.requests)}
    assert prompts or command == ("repair",)
    assert not leaks(prompts, world.secrets)

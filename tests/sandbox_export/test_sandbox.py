import csv
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pyarrow.parquet
import pytest

from catalogs.labels import legacy_labels
from sandbox_export.checksums import sha256
from tests.support.eleventh_city import write_sandbox_with_xian
from tests.support.releases import contents, edit_cell, sha256sum_accepts, trip
from tripforge.sandbox import locate_databases, open_sandbox
from tripforge.sandbox.raw import COLUMNS, iter_rows
from tripforge.writing import write_jsonl

SCRIPTS = Path(__file__).parents[2] / "scripts"
SIGHTS = "attractions/beijing/attractions.csv"


@pytest.fixture(scope="module")
def release(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sandbox-release")
    assert cli("release", "sandbox", "--sandbox", "demo", "--output-dir", folder).code == 0
    return folder


def test_the_zips_are_the_sandbox_under_upstreams_layout(cli, release, tmp_path):
    assert sha256sum_accepts(release) and cli("release", "verify", release).code == 0
    manifest = json.loads((release / "release_manifest.json").read_bytes())
    assert manifest["files"]["README.md"]["sha256"] == sha256((release / "README.md").read_bytes())
    for lang, root in locate_databases("demo").items():
        with zipfile.ZipFile(release / manifest["raw_archives"][lang]) as archive:
            stamps = {(entry.date_time, entry.external_attr >> 16 & 0o777) for entry in archive.infolist()}
            assert stamps == {((1980, 1, 1, 0, 0, 0), 0o644)} and archive.namelist() == sorted(archive.namelist())
            archive.extractall(tmp_path)
        assert contents(tmp_path / root.name) == contents(root)
        assert sha256sum_accepts(tmp_path / root.name, release / f"manifests/SHA256SUMS.{lang}")


def test_datasets_loads_every_config_with_its_types(release, load_dataset, demo_en):
    tables = {table: load_dataset(str(release), table) for table in COLUMNS}
    for table, splits in tables.items():
        assert dict(splits.num_rows) == dict.fromkeys(("zh", "en"), len(list(iter_rows(demo_en.root, table))))
    sight, place = tables["attractions"]["en"][0], demo_en.city("Beijing").rows("attraction")[0]
    assert list(sight.items())[:3] == [("language", "en"), ("city", "Beijing"), ("id", 0)]
    assert (sight["name"], sight["price"]) == (place.name, place.price)
    station = tables["subway_stations"]["zh"][0]
    assert station["lat"] < 50 < station["lon"]
    assert tables["trains"]["zh"].column_names[:3] == ["language", "route_origin_city", "route_destination_city"]


def test_croissant_validates_and_reads_the_rows(release):
    import mlcroissant

    records = list(mlcroissant.Dataset(release / "croissant.json").records("en_flights"))
    rows = pyarrow.parquet.ParquetFile(release / "data/en/flights.parquet").read().to_pylist()
    assert [record["en_flights/Cost"] for record in records] == [row["Cost"] for row in rows] != []


def test_the_script_gives_the_same_bytes_in_another_folder_zone_and_locale(release, sandbox_copy, tmp_path):
    sources = ["--chinese-source", sandbox_copy / "database", "--english-source", sandbox_copy / "database_en"]
    printed = subprocess.check_output(
        [sys.executable, SCRIPTS / "export_hf_sandbox.py", tmp_path / "别处 too", *sources],
        env=os.environ | {"TZ": "Asia/Tokyo", "LC_ALL": "C", "PYTHONHASHSEED": "7"},
    )
    assert contents(tmp_path / "别处 too") == contents(release)
    assert printed == (release / "release_manifest.json").read_bytes()


@pytest.mark.parametrize(("column", "value"), [("price", "12345"), ("type", "Art Museum"), ("type", "Muesum")])
def test_a_difference_between_the_languages_blocks_and_leaves_nothing(cli, sandbox_copy, tmp_path, column, value):
    edit_cell(sandbox_copy / "database_en" / SIGHTS, 1, column, value)
    outcome = cli("release", "sandbox", "--sandbox", sandbox_copy, "--output-dir", tmp_path / "out" / "release")
    assert outcome.code == 1 and value in outcome.err
    assert not list((tmp_path / "out").iterdir())


def test_a_legacy_label_also_blocks_a_sandbox_that_is_english_only(cli, legacy, tmp_path):
    root, _, label = legacy
    outcome = cli("release", "sandbox", "--sandbox", root, "--output-dir", tmp_path / "out")
    assert outcome.code == 1 and label in outcome.err


def test_a_fault_of_the_source_is_a_known_issue(cli, sandbox_copy, tmp_path):
    for root in locate_databases(sandbox_copy).values():
        file = next(iter(sorted(root.glob("intercity_transport/train/*.json"))))
        trains = json.loads(file.read_bytes())
        trains[0]["Cost"] = None
        file.write_text(json.dumps(trains), "utf-8")
    manifest = cli("release", "sandbox", "--sandbox", sandbox_copy, "--output-dir", tmp_path / "out", "--json").json
    assert manifest["known_issues"]
    assert all(code in (tmp_path / "out/README.md").read_text("utf-8") for code in manifest["known_issues"])
    assert pyarrow.parquet.ParquetFile(tmp_path / "out/data/en/trains.parquet").read()["Cost"].null_count == 1


@pytest.mark.parametrize("path", ["attractions/atlantis/attractions.csv", "intercity_transport/train/to_nowhere.json"])
def test_a_table_of_no_known_city_or_route_is_refused(cli, sandbox_copy, tmp_path, path):
    (sandbox_copy / "database" / path).parent.mkdir(exist_ok=True)
    (sandbox_copy / "database" / path).write_bytes(b"[]")
    outcome = cli("release", "sandbox", "--sandbox", sandbox_copy / "database", "--output-dir", tmp_path / "out")
    assert outcome.code == 2 and path in outcome.err


def test_the_output_can_be_neither_a_used_folder_nor_inside_the_source(cli, sandbox_copy, release):
    for output in (release, sandbox_copy / "database" / "out"):
        assert cli("release", "sandbox", "--sandbox", sandbox_copy, "--output-dir", output).code == 2


def test_the_full_sandbox_has_the_official_row_counts(cli, full_sandbox, tmp_path):
    manifest = cli("release", "sandbox", "--sandbox", full_sandbox.root, "--output-dir", tmp_path, "--json").json
    assert list(manifest["table_row_counts"]["zh"].values()) == [3413, 4655, 3866, 5345, 720, 12172, 3635]
    assert manifest["source_file_count"] == {"zh": 132} and manifest["known_issues"]


@pytest.fixture
def legacy(sandbox_copy):
    """The English demo sandbox with one legacy label, one padded one and one that is both, as Excel saves it."""
    root = sandbox_copy / "database_en"
    with (root / SIGHTS).open(encoding="utf-8") as stream:
        labels = [row["type"] for row in csv.DictReader(stream)]
    old, new = next((old, new) for old, new in legacy_labels("attraction").items() if labels.count(new) > 2)
    rows = [number for number, label in enumerate(labels, 1) if label == new][:3]
    for row, label in zip(rows, (old, f" {new}", f"{old} "), strict=True):
        edit_cell(root / SIGHTS, row, "type", label)
    (root / SIGHTS).write_bytes(b"\xef\xbb\xbf" + (root / SIGHTS).read_bytes().replace(b"\n", b"\r\n"))
    return root, rows, old


def test_one_concept_in_several_spellings_is_made_one_and_each_row_is_named(cli, legacy, demo_en, tmp_path):
    root, rows, old = legacy
    before, out = contents(root), tmp_path / "fixed"
    manifest = cli("release", "fix-sandbox", out, "--source", root).json
    assert contents(out / "database_en") == contents(demo_en.root) and contents(root) == before
    assert [(change["file"], change["row"]) for change in manifest["changes"]] == [(SIGHTS, row) for row in rows]
    assert manifest["changed_rows"] == sum(fix["changed_rows"] for fix in manifest["fixes"]) == 3
    assert [(f["changed_rows"], f["cities"]) for f in manifest["fixes"] if f["source"] == old] == [(2, ["beijing"])]
    assert len(manifest["fixes"]) == 28 + 1
    assert all(change["name"] in (out / "FIXES.md").read_text("utf-8") for change in manifest["changes"])
    assert sha256sum_accepts(out) and cli("release", "verify", out).code == 0

    shared = "release", "sandbox", "--english-metadata-dir", out, "--output-dir", tmp_path / "hub", "--sandbox"
    assert "describes another" in cli(*shared, root).err
    assert cli(*shared, "demo").code == 0
    assert (tmp_path / "hub/manifests/ENGLISH_FIXES.md").read_bytes() == (out / "FIXES.md").read_bytes()


def test_a_fixed_sandbox_is_a_release_like_any_other(cli, legacy, hubs, tmp_path):
    import mlcroissant

    out = tmp_path / "修 fixed"
    assert cli("release", "fix-sandbox", out, "--source", legacy[0]).code == 0
    rules = list(mlcroissant.Dataset(out / "croissant.json").records("en_fixes"))
    assert sum(rule["en_fixes/changed_rows"] for rule in rules) == 3
    assert "Citation" in (out / "README.md").read_text("utf-8")
    assert cli("release", "publish", out, "--to", "modelscope:me/fixed").code == 0
    assert cli("release", "verify", "modelscope:me/fixed", "--load").code == 0
    assert len(cli("release", "diff", legacy[0], "modelscope:me/fixed", "--json").json["changes"]) == 3


def test_the_fixed_archive_is_reproducible_and_replaced_only_when_asked(cli, tmp_path):
    arguments = ["--source", "demo", "--archive"]
    script = [sys.executable, SCRIPTS / "export_fixed_sandbox.py", tmp_path / "a/fixed", *arguments, tmp_path / "a.zip"]
    last_line = subprocess.check_output(script).decode().splitlines()[-1]
    cli("release", "fix-sandbox", tmp_path / "b/fixed", *arguments, tmp_path / "b.zip")
    assert last_line == f"archive_sha256={sha256((tmp_path / 'b.zip').read_bytes())}"
    assert cli("release", "verify", tmp_path / "b.zip").code == 0
    assert cli("release", "fix-sandbox", tmp_path / "c", *arguments, tmp_path / "b.zip").code == 2
    assert not (tmp_path / "c").exists()
    (tmp_path / "b.zip").write_bytes(b"")
    assert cli("release", "fix-sandbox", tmp_path / "b/fixed", *arguments, tmp_path / "b.zip", "--replace").code == 0
    assert (tmp_path / "b.zip").read_bytes() == (tmp_path / "a.zip").read_bytes()


@pytest.mark.parametrize("label", ["Art musuem", "公园"])
def test_an_unknown_label_is_an_error_that_names_its_row(cli, sandbox_copy, tmp_path, label):
    edit_cell(sandbox_copy / "database_en" / SIGHTS, 4, "type", label)
    out = tmp_path / "out"
    outcome = cli("release", "fix-sandbox", out / "fixed", "--source", sandbox_copy, "--archive", out / "a.zip")
    assert outcome.code == 1 and f"{SIGHTS}, row 4: type is {label!r}" in outcome.err
    assert not list(out.iterdir())


def test_a_sandbox_with_an_eleventh_city_is_released_fetched_and_compared(cli, hubs, tmp_path):
    sandbox, out = write_sandbox_with_xian(tmp_path / "sandbox", english=True), tmp_path / "out"
    assert cli("release", "sandbox", "--sandbox", sandbox, "--output-dir", out).code == 0
    assert "Xi'an" in pyarrow.parquet.read_table(out / "data/en/attractions.parquet")["city"].to_pylist()
    assert cli("release", "publish", out, "--to", "modelscope:me/eleven").code == 0
    assert cli("fetch", "sandbox", "--hub", "modelscope", "--repo", "me/eleven").code == 0
    assert open_sandbox(None, "en").fingerprint == open_sandbox(sandbox, "en").fingerprint
    flights = sandbox / "database/intercity_transport/airplane.jsonl"
    *others, last = flights.read_text("utf-8").splitlines(keepends=True)
    flights.write_text("".join(others), "utf-8")
    start, target = (json.loads(last)[end][:2] for end in ("From", "To"))
    write_jsonl(tmp_path / "queries.jsonl", [trip("a") | {"start_city": start, "target_city": target}])
    diff = cli("release", "diff", out, sandbox, "--queries", tmp_path / "queries.jsonl", "--json").json
    assert "西安" in (start, target) and [touch["uid"] for touch in diff["touched_queries"]] == ["a"]


@pytest.mark.parametrize("given", ["", "database_en"])
def test_an_english_database_of_place_tables_alone_is_fixed_as_far_as_it_goes(cli, legacy, tmp_path, caplog, given):
    root = legacy[0]
    for folder in ("poi", "intercity_transport", "transportation", "restaurants"):
        shutil.rmtree(root / folder)
    outcome = cli("release", "fix-sandbox", tmp_path / "fixed", "--source", root.parent / given)
    assert outcome.code == 0 and outcome.json["changed_rows"] == 3
    assert "lacks" in caplog.text and "poi" in caplog.text

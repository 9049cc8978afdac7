import os
import shutil
import subprocess
import sys

import pytest

from audit.dataset import audit_dataset, dataset_fingerprint
from audit.settling import stamp, with_stamp
from catalogs.conventions import builtin_conventions, conventions_markdown
from sandbox_export.queries import release_queries
from synthetic_query_generation.export_release import export_release
from tests.support.datasets import edited
from tests.support.releases import contents, edit_cell, sha256sum_accepts, small_release
from tripforge.errors import TripforgeError
from tripforge.queries import Query, read_queries
from tripforge.reading import iter_jsonl, read_json
from tripforge.writing import write_json

OPTIONS = "--rows-per-shard", "2", "--ship-sandbox", "demo"
CHECKOUT = "benchmark/chinatravel"


@pytest.fixture(scope="module")
def release(cli, built, tmp_path_factory):
    root = tmp_path_factory.mktemp("queries")
    outcome = cli(
        "release", "queries", built, *OPTIONS, "--output-dir", root / "release", "--bundle-dir", root / "bundle"
    )
    assert outcome.code == 0, outcome.err
    return root / "release"


@pytest.fixture
def release_of(cli, tmp_path):
    return lambda *arguments: cli("release", "queries", *arguments, "--output-dir", tmp_path / "out")


def jsonl(path):
    return [row for _, row in iter_jsonl(path)]


def test_parquet_jsonl_and_the_benchmark_layout_hold_the_datasets_queries(built, release, load_dataset):
    assert sha256sum_accepts(release) and len(list(release.glob("data/zh/train-*.parquet"))) == 2
    for lang, folder in (("zh", "data"), ("en", "data/en")):
        splits = load_dataset(str(release), lang)
        for split, uids in (("train", ["r0", "r1", "r2"]), ("test", ["r3"])):
            rows = jsonl(release / f"data/{lang}/{split}.jsonl")
            assert splits[split].to_list() == rows and [row["uid"] for row in rows] == uids
            listing = release / CHECKOUT / f"evaluation/default_splits/{split}.txt"
            assert listing.read_text("utf-8").split("\n") == [*uids, ""]
            for row in rows:
                source = read_json(built / lang / f"data/{row['uid']}.json")
                record = read_json(release / CHECKOUT / folder / split / f"{row['uid']}.json")
                assert len(record) == 7 and record.items() <= source.items() and record.items() <= row.items()
                assert row["constraint_keys"] == source["generation_profile"]["constraint_keys"]


def test_croissant_validates_and_reads_lists(release):
    import mlcroissant

    [record] = mlcroissant.Dataset(release / "croissant.json").records("zh_test-00000")
    [row] = jsonl(release / "data/zh/test.jsonl")
    assert [program.decode() for program in record["zh_test-00000/hard_logic_py"]] == row["hard_logic_py"]


def test_no_plan_trace_or_path_of_this_machine_is_released(built, release):
    everything = b"".join(contents(release).values())
    for trace in (
        '"itinerary":',
        "seed_plan",
        "source_plan_uid",
        "generation_profile",
        "actual_cost",
        str(built.parent),
    ):
        assert trace.encode() not in everything


def test_the_same_bytes_come_from_another_folder_zone_and_locale_without_heavy_imports(release, built_copy, tmp_path):
    command = "release", "queries", built_copy / "en", built_copy / "zh", *OPTIONS, "--output-dir", tmp_path / "别处"
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "tripforge_cli", *command],
        env=os.environ | {"TZ": "America/Lima", "LC_ALL": "C", "PYTHONHASHSEED": "3"},
        capture_output=True,
        check=True,
    )
    assert contents(tmp_path / "别处") == contents(release)
    imported = {line.rpartition(b" ")[2] for line in run.stderr.splitlines()}
    assert b"pyarrow" in imported and not imported & {b"datasets", b"pandas", b"huggingface_hub"}


def test_a_private_split_reveals_no_program_key_or_seed(release_of, built, tmp_path, load_dataset, cli, hubs):
    out, bundle = tmp_path / "out", tmp_path / "bundle"
    assert release_of(built, "--private", "test", "--bundle-dir", bundle).code == 0
    public, private = (load_dataset(str(out), "en", split=split)[0] for split in ("train", "test"))
    assert public["hard_logic_py"] and private["nature_language"]
    assert private["hard_logic_py"] is private["hard_logic_nl"] is private["constraint_keys"] is None
    for path, data in contents(out).items():
        assert str(read_json(built / "zh/manifest.json")["seed"]).encode() not in data
        assert "train" in path or not (b"result" in data.replace(b"trial_results", b"") or b"total_budget" in data)
    assert read_json(out / "release_manifest.json")["settings"] == {"min_days": 2}
    verified = cli("release", "verify", out, "--bundle", bundle, "--sandbox", "demo", "--json").json
    assert verified["ok"] and verified["proofs"] == 8
    assert "never published" in cli("release", "publish", bundle, "--to", "modelscope:me/answers").err


def test_a_private_split_needs_its_right_name_and_a_seed_that_cannot_be_guessed(release_of, built_copy, tmp_path):
    assert "Did you mean 'test'" in release_of(built_copy, "--private", "tests").err
    with edited(built_copy / "zh/manifest.json") as manifest:
        manifest["seed"] = 2026
    audit_dataset(built_copy / "zh", "demo")
    outcome = release_of(built_copy, "--private", "test")
    assert outcome.code == 2 and "easy to guess" in outcome.err and not (tmp_path / "out").exists()


def test_a_stale_failed_or_missing_audit_blocks_the_release(release_of, built_copy, tmp_path):
    with edited(built_copy / "en/data/r1.json") as record:
        record["hard_logic_py"][-1] = "result=False"
    outcomes = {"stale": release_of(built_copy)}
    audit_dataset(built_copy / "en", "demo")
    outcomes["failed"] = release_of(built_copy)
    shutil.rmtree(built_copy / "en/audit")
    outcomes["not been audited"] = release_of(built_copy)
    assert all(outcome.code == 1 and cause in outcome.err for cause, outcome in outcomes.items())
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("split", "cause"), [("dev", "hold different queries"), ("../up", "cannot name a split")])
def test_splits_must_be_well_named_and_the_same_in_both_languages(release_of, built_copy, split, cause):
    with edited(built_copy / "en/data/r3.json") as record:
        record["generation_profile"]["split"] = split
    with edited(built_copy / "en/manifest.json") as manifest:
        manifest["splits"] = {"train": 3, split: 1}
    audit_dataset(built_copy / "en", "demo")
    assert cause in release_of(built_copy).err


def test_only_the_sandbox_of_the_proofs_is_shipped_or_judged_on(release_of, cli, built, release, sandbox_copy):
    edit_cell(sandbox_copy / "database_en/attractions/beijing/attractions.csv", 1, "price", "1")
    assert "not the sandbox" in release_of(built, "--ship-sandbox", sandbox_copy).err
    outcome = cli("release", "verify", release, "--bundle", release.with_name("bundle"), "--sandbox", sandbox_copy)
    assert outcome.code == 2 and "not the sandbox" in outcome.err


def test_a_rerun_replaces_only_when_asked_and_leaves_no_old_file(release_of, built, tmp_path):
    assert [release_of(*given).code for given in ([built], [built / "zh"], [built / "zh", "--replace"])] == [0, 2, 0]
    assert not (tmp_path / "out/data/en").exists()


def test_the_card_has_counts_settings_audit_trials_and_licence(release_of, built, tmp_path):
    write_json(tmp_path / "trials.json", {"re|act <b>": {"final_pass_rate": 12.5}})
    release_of(built, "--trial-results", tmp_path / "trials.json", "--license", "mit")
    card = (tmp_path / "out/README.md").read_text("utf-8")
    for text in ("| en | train | 3 |", "| min_days | 2 |", "| zh | passed | 4 | 0 |", r"| re\|act \<b\> | 12.5 |"):
        assert text in card
    assert "\nlicense: mit\n" in card and "shao2026chinatravel" in card
    write_json(tmp_path / "trials.json", {"react": 12.5})
    assert "trials.json" in release_of(built, "--trial-results", tmp_path / "trials.json").err


def test_the_bundle_proves_the_release_on_its_shipped_sandbox_also_from_a_hub(cli, release, hubs):
    for name in ("release", "bundle"):
        assert cli("release", "publish", release.with_name(name), "--to", f"modelscope:me/{name}").code == 0
    outcome = cli("release", "verify", "modelscope:me/release", "--bundle", "modelscope:me/bundle", "--load", "--json")
    assert outcome.code == 0 and outcome.json["proofs"] == 8


def test_the_bundle_has_a_card_and_an_index_that_croissant_reads(release):
    import mlcroissant

    bundle = release.with_name("bundle")
    [record] = mlcroissant.Dataset(bundle / "croissant.json").records("en_test")
    assert read_json(bundle / record["en_test/record"].decode())["uid"] == "r3"
    assert read_json(bundle / record["en_test/counter_plans"].decode())[-1]["itinerary"]
    card = (bundle / "README.md").read_text("utf-8")
    assert "| zh | train | 3 |" in card and "| zh | passed | 4 |" in card and "| min_days | 2 |" in card


def test_verify_with_a_bundle_does_not_take_the_audits_word(release_of, cli, built_copy, release, tmp_path):
    with edited(built_copy / "zh/counter_plans/r2.json.gz") as plans:
        plans[-1] = read_json(built_copy / "zh/seed_plans/r2.json")
    with edited(built_copy / "zh/audit/audit_report.json") as report:
        report["dataset_fingerprint"] = dataset_fingerprint(built_copy / "zh")
    release_of(built_copy / "zh", "--bundle-dir", tmp_path / "bundle")
    outcome = cli("release", "verify", tmp_path / "out", "--bundle", tmp_path / "bundle", "--sandbox", "demo")
    assert outcome.code == 1 and "zh r2 counter_plans" in outcome.out
    assert "not the verification bundle" in cli("release", "verify", release, "--bundle", tmp_path / "bundle").err


def test_the_one_query_reader_reads_each_released_form(release):
    forms = "data/en/test.jsonl", "data/en/test-00000.parquet", f"{CHECKOUT}/data/en/test"
    assert (
        len({(query.trip, query.programs, query.text) for form in forms for query in read_queries(release / form)}) == 1
    )


def test_two_releases_in_folders_of_one_name_each_load_their_own_rows(load_dataset, tmp_path):
    for uids in ("abc", "xyz"):
        folder = small_release(tmp_path / uids / "release", uids=uids)
        assert list(load_dataset(str(folder), "zh", split="train")["uid"]) == list(uids)


def test_croissant_states_the_creator_date_licence_and_page(built, tmp_path):
    import mlcroissant

    facts = {"creator": "Trip Lab", "url": "https://example.org/trips", "date_published": "2027-01-31"}
    manifest = release_queries(str(built), str(tmp_path), license="CC BY-SA 4.0", release_version="1.2.0", **facts)
    assert (manifest.license, manifest["release_version"]) == ("cc-by-sa-4.0", "1.2.0")
    metadata = mlcroissant.Dataset(tmp_path / "croissant.json").metadata
    assert not metadata.ctx.issues.warnings
    assert (metadata.creators[0].name, metadata.url, str(metadata.date_published.date())) == tuple(facts.values())
    assert metadata.license == ["https://creativecommons.org/licenses/by-sa/4.0/"]
    assert metadata.cite_as.startswith("@inproceedings{shao2026chinatravel,")


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("--license", "cc-by-4", "Did you mean 'cc-by-4.0'"),
        ("--license", "other", "--license-url"),
        ("--date-published", "31/01/2027", "2027-01-31"),
        ("--url", "https://me:secret@example.org", "no password"),
    ],
)
def test_what_a_hub_would_refuse_is_refused_at_once(release_of, built, tmp_path, option, value, cause):
    outcome = release_of(built, option, value)
    assert outcome.code == 2 and cause in outcome.err and not (tmp_path / "out").exists()


def test_a_rerun_stops_at_an_edit_and_makes_a_damaged_file_again(release_of, built, tmp_path):
    out = tmp_path / "out"
    out.mkdir(mode=0o700)
    release_of(built)
    before = contents(out)
    for path in ("SHA256SUMS", "release_manifest.json", "data/zh/train.jsonl"):
        (out / path).write_bytes(b"")
        assert release_of(built, "--replace").code == 0 and contents(out) == before
    assert out.stat().st_mode & 0o777 == 0o700
    (out / "README.md").write_bytes(b"My own card")
    outcome = release_of(built, "--replace")
    assert outcome.code == 2 and "README.md has been edited" in outcome.err


def test_an_audit_of_the_first_version_still_lets_its_dataset_out(release_of, built_copy):
    with edited(built_copy / "zh/audit/audit_report.json") as report:
        del report["text_not_by_rule"], report["text_status"]
    assert release_of(built_copy / "zh", "--json").json["text_verified_by"]["zh"]["rule"] == 4


def test_a_text_is_released_only_on_the_word_of_a_rule_a_model_or_a_reviewer(release_of, cli, built_copy, tmp_path):
    folder, out = built_copy / "en", tmp_path / "out"

    def let_the_audit_find(status):
        with edited(folder / "audit/audit_report.json") as report:
            report["text_not_by_rule"] = {"r1": status}

    with edited(folder / "data/r1.json") as record:
        record |= with_stamp(record, stamp(Query.from_record(record), "reviewer", "A. Name"))
    assert audit_dataset(folder, "demo").passed
    let_the_audit_find("unverified")
    outcome = release_of(folder)
    assert outcome.code == 1 and "verified: 1, such as r1" in outcome.err and not out.exists()
    with pytest.raises(TripforgeError, match="r1"):
        export_release(folder, out)
    let_the_audit_find("reviewer")
    manifest = release_of(folder, "--bundle-dir", tmp_path / "bundle", "--json").json
    assert manifest["text_verified_by"] == {"en": {"rule": 3, "model": 0, "reviewer": 1}}
    assert [row["text_verified_by"] for row in jsonl(out / "data/en/train.jsonl")] == ["rule", "reviewer", "rule"]
    assert b"A. Name" not in b"".join((contents(out) | contents(tmp_path / "bundle")).values())
    assert cli("release", "verify", out, "--bundle", tmp_path / "bundle", "--sandbox", "demo").code == 0


def test_the_card_of_everyday_wording_states_the_conventions(release_of, built_copy, release, tmp_path):
    with edited(built_copy / "zh/manifest.json") as manifest:
        manifest["settings"]["preset"] = "traveller"
    audit_dataset(built_copy / "zh", "demo")
    assert release_of(built_copy / "zh").code == 0
    conventions = conventions_markdown(builtin_conventions(), "zh")
    assert conventions in (tmp_path / "out/README.md").read_text("utf-8")
    assert conventions not in (release / "README.md").read_text("utf-8")

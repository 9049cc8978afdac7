import io
import json
import shutil
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sandbox_export.about import About
from sandbox_export.archives import unpack
from sandbox_export.card import plain
from sandbox_export.checksums import folder_sums, parse_sums, safe_path, sums_bytes
from sandbox_export.parquet import parquet_bytes
from sandbox_export.sealing import staged_release
from tests.support.releases import contents, sha256sum_accepts, small_release, zip_bytes
from tripforge.errors import InputError, TripforgeError
from tripforge.writing import write_bytes


@pytest.fixture
def release(tmp_path):
    return small_release(tmp_path / "发布 folder")


def relist(folder):
    (folder / "SHA256SUMS").unlink()
    (folder / "SHA256SUMS").write_bytes(sums_bytes(folder_sums(folder)))


def test_a_sealed_release_passes_ours_and_sha256sum(cli, release):
    assert cli("release", "verify", release).code == 0
    assert sha256sum_accepts(release)


def test_any_one_changed_or_missing_file_is_caught(cli, release):
    for path, data in contents(release).items():
        (release / path).write_bytes(data[:5] + b"?" + data[6:])
        assert cli("release", "verify", release).code == 1, path
        (release / path).unlink()
        outcome = cli("release", "verify", release)
        assert outcome.code == 1 and f"{path}: missing" in outcome.out
        (release / path).write_bytes(data)


@pytest.mark.parametrize("path", ["plan.json", ".hidden", "data/zh/more.jsonl", "benchmark/train/z.json"])
def test_an_extra_file_is_caught(cli, release, path):
    write_bytes(release / path, b"{}")
    assert cli("release", "verify", release, "--json").json["problems"] == {path: "extra"}


def test_what_git_and_file_managers_leave_is_not_extra(cli, release):
    for path in (".gitattributes", ".git/HEAD", "data/.DS_Store", ".cache/huggingface/x"):
        write_bytes(release / path, b"")
    assert cli("release", "verify", release).code == 0


@pytest.mark.parametrize("path", ["README.md", "benchmark/train/a.json"])
def test_the_manifest_catches_an_edit_that_the_checksum_list_hides(cli, release, path):
    (release / path).write_bytes(b"edited")
    relist(release)
    outcome = cli("release", "verify", release)
    assert outcome.code == 1 and path.split("/")[0] in outcome.out


def test_a_newer_format_is_refused_clearly(cli, release):
    manifest = release / "release_manifest.json"
    manifest.write_text(json.dumps({"format_version": 2, "files": "reshaped"}), "utf-8")
    relist(release)
    outcome = cli("release", "verify", release)
    assert outcome.code == 2 and "format version 2" in outcome.err


@pytest.mark.parametrize("kind", ["zip", "gztar"])
@pytest.mark.parametrize("wrapped", [True, False])
def test_an_archive_is_verified_like_its_folder(cli, release, tmp_path, kind, wrapped):
    def packed():
        return shutil.make_archive(tmp_path / "out", kind, *((tmp_path, release.name) if wrapped else (release,)))

    assert cli("release", "verify", packed()).code == 0
    (release / "README.md").write_bytes(b"edited")
    assert cli("release", "verify", packed(), "--json").json["problems"] == {"README.md": "changed"}


def test_something_that_is_no_release_is_bad_input(cli, tmp_path):
    assert [cli("release", "verify", path).code for path in (tmp_path, tmp_path / "absent")] == [2, 2]


def tar_with_link():
    buffer, entry = io.BytesIO(), tarfile.TarInfo("link")
    entry.type, entry.linkname = tarfile.SYMTYPE, "../outside"
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        tar.addfile(entry)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.zip", lambda: zip_bytes({"fine": b"", "../out": b""}), "plain relative"),
        ("a.zip", lambda: zip_bytes({"/absolute": b""}), "plain relative"),
        ("a.zip", lambda: zip_bytes({"..\\out": b""}), "plain relative"),
        ("a.zip", lambda: zip_bytes({"a": b"", "./a": b""}), "twice"),
        ("a.zip", lambda: zip_bytes({"bomb": bytes(17 * 2**20)}), "unpacks to over"),
        ("a.zip", lambda: zip_bytes({"a": b"text"})[:-9], "not a sound"),
        ("a.tar", tar_with_link, "a link"),
    ],
)
def test_a_hostile_archive_unpacks_nothing(tmp_path, name, make, cause):
    (tmp_path / name).write_bytes(make())
    with pytest.raises(TripforgeError, match=cause):
        unpack(tmp_path / name, tmp_path / "deep" / "into")
    assert list(contents(tmp_path)) == [name]


@given(st.text(st.sampled_from("ab./\\ \n:*北"), max_size=8))
def test_any_path_that_is_allowed_stays_inside_and_survives_a_checksum_list(path):
    try:
        safe_path(path, "test")
    except TripforgeError:
        return
    assert not {"", ".", ".."} & set(path.split("/"))
    assert parse_sums(sums_bytes({path: "0" * 64}).decode(), "test") == {path: "0" * 64}


def test_a_failure_leaves_the_earlier_release_and_nothing_else(release):
    before = contents(release.parent)
    with pytest.raises(OSError, match="full"), staged_release(release, replace=True) as stage:
        stage.add("half", b"written")
        raise OSError("disk full")
    assert contents(release.parent) == before


def test_replacing_never_deletes_a_file_of_the_user(release):
    (release / "notes.txt").write_bytes(b"mine")
    with pytest.raises(InputError, match=r"notes\.txt"), staged_release(release, replace=True):
        pass


def test_two_runs_on_one_folder_never_mix(tmp_path):
    with staged_release(tmp_path / "out"), pytest.raises(InputError, match="Another run"):
        small_release(tmp_path / "out")


def test_a_value_that_parquet_would_alter_is_an_error():
    with pytest.raises(TripforgeError, match="other values"):
        parquet_bytes([{"price": 2**53 + 1}], {"price": "number"}, "table")
    with pytest.raises(TripforgeError, match="column types"):
        parquet_bytes([{"days": "two"}], {"days": "integer"}, "table")


def test_hostile_text_stays_text_in_a_card():
    assert plain("a|b\n# <img src=x> [c](d) `e` max_days") == r"a\|b # \<img src=x\> \[c\](d) \`e\` max_days"
    with pytest.raises(InputError, match="--release-version"):
        About("queries", "name", "1\nlicense: mit", "", [], "")

import gzip
import shutil
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tripforge.errors import InputError
from tripforge.journal import JOURNAL_FILE, Journal
from tripforge.outputs import Earlier, output_file, output_folder, staged_output
from tripforge.outputs.ledger import LEDGER_FILE

FILES = {
    "data/a.json": b'{"text": "some words", "days": 3}\n',
    "lines.jsonl": b'{"a": 1}\n{"b": [1, 2, 3]}\n',
    "plans.json.gz": gzip.compress(b"[1, 2, 3]", mtime=0),
    "README.md": b"One.\nTwo.\n",
}


def snapshot(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def fill(path, job="job", inputs=None, files=FILES, **options):
    with output_folder(path, job, inputs, **options) as folder:
        for name, content in files.items():
            folder.write(name, content)


def stage(path, job="job", inputs=None, files=FILES, **options):
    with staged_output(path, job, inputs, **options) as folder:
        for name, content in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content)


@pytest.fixture(params=[fill, stage])
def run(request):
    return request.param


def refused(run, folder, match, **options):
    before = snapshot(folder)
    with pytest.raises(InputError, match=match):
        run(folder, **options)
    assert snapshot(folder) == before


def test_another_job_or_input_is_refused(run, tmp_path):
    run(tmp_path, inputs={"queries": "a"})
    refused(run, tmp_path, "queries was 'a' and is now 'b'", inputs={"queries": "b"})
    refused(run, tmp_path, "output of `job`", job="other", inputs={"queries": "a"})


@pytest.mark.parametrize(
    ("name", "edited"),
    [
        ("data/a.json", b'{"text": "mine", "days": 3}\n'),
        ("data/a.json", b'{"text": "mine" "days": 3}\n'),
        ("data/a.json", b'{"text": "some words, and many more of my own", "days": 3\n'),
        ("lines.jsonl", b'{"a": 1}\n'),
        ("plans.json.gz", gzip.compress(b"[]", mtime=0)),
        ("README.md", b"One.\n"),
    ],
)
def test_an_edit_stops_the_run_by_name(run, tmp_path, name, edited):
    run(tmp_path)
    (tmp_path / name).write_bytes(edited)
    refused(run, tmp_path, f"{name} has been edited")


@pytest.mark.parametrize("name", ["data/a.json", "lines.jsonl", "plans.json.gz"])
@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: bytes(len(data)), lambda data: data[:-5], lambda data: data[:-5] + bytes(5)],
)
def test_a_damaged_file_is_made_again(run, tmp_path, name, damage):
    run(tmp_path)
    before = snapshot(tmp_path)
    (tmp_path / name).write_bytes(damage(FILES[name]))
    run(tmp_path)
    assert snapshot(tmp_path) == before


def test_a_strangers_folder_is_refused_and_its_hidden_files_stay(run, tmp_path):
    for name in ("notes.txt", ".lock", ".mine.partial"):
        (tmp_path / name).write_text("mine", encoding="utf-8")
    refused(run, tmp_path, "notes.txt")
    (tmp_path / "notes.txt").unlink()
    run(tmp_path)
    run(tmp_path)
    assert snapshot(tmp_path).items() >= {".lock": b"mine", ".mine.partial": b"mine"}.items()


def test_a_mount_point_is_used_and_keeps_its_mode(run, tmp_path):
    (tmp_path / "lost+found").mkdir()
    (tmp_path / ".DS_Store").write_bytes(b"x")
    tmp_path.chmod(0o700)
    before = tmp_path.stat()
    run(tmp_path)
    assert (tmp_path.stat().st_ino, tmp_path.stat().st_mode) == (before.st_ino, before.st_mode)
    assert (tmp_path / "lost+found").is_dir() and snapshot(tmp_path).items() >= FILES.items()


def test_an_emptied_folder_is_free_again(run, tmp_path):
    run(tmp_path, files={"a.txt": b"a"})
    (tmp_path / "a.txt").unlink()
    run(tmp_path, job="other")
    assert snapshot(tmp_path).keys() == {*FILES, LEDGER_FILE}


@pytest.mark.parametrize("owner", [output_folder, staged_output, output_file])
def test_a_run_that_fails_before_writing_leaves_nothing(owner, tmp_path):
    with pytest.raises(KeyError), owner(tmp_path / "out", "job"):
        raise KeyError
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("owner", [output_folder, staged_output])
def test_two_runs_do_not_share_a_folder(owner, tmp_path):
    with owner(tmp_path, "job"), pytest.raises(InputError, match="Another run"), owner(tmp_path, "job"):
        pass


def test_beside_others_a_strangers_file_is_neither_replaced_nor_removed(tmp_path):
    (tmp_path / "README.md").write_bytes(b"mine")
    with output_folder(tmp_path, "job", beside_others=True) as folder:
        folder.write("ours.txt", b"ours")
        with pytest.raises(InputError, match=r"README\.md was not written"):
            folder.write("README.md", b"ours")
        folder.remove("README.md")
        folder.keep_only(())
    assert snapshot(tmp_path).keys() == {"README.md", LEDGER_FILE}


def test_a_file_without_a_checksum_is_set_aside_and_not_lost(tmp_path):
    (tmp_path / "README.md").write_bytes(b"perhaps edited")
    fill(tmp_path, earlier=Earlier.of_whole)
    assert b"perhaps edited" in snapshot(tmp_path).values() and snapshot(tmp_path).items() >= FILES.items()


def test_a_lost_ledger_costs_nothing_but_work(tmp_path):
    fill(tmp_path)
    before = snapshot(tmp_path)
    (tmp_path / LEDGER_FILE).write_bytes(b"")
    fill(tmp_path)
    assert snapshot(tmp_path) == before


def test_a_single_file_replaces_only_our_own(tmp_path):
    def write(path, content=b"ours"):
        with output_file(path / "out.jsonl", "job") as stream:
            stream.write(content)

    write(tmp_path, b"first")
    write(tmp_path, b"second")
    assert (tmp_path / "out.jsonl").read_bytes() == b"second"
    (tmp_path / "out.jsonl").write_bytes(b"second, edited")
    refused(write, tmp_path, r"out\.jsonl has been edited")
    (tmp_path / "other").mkdir()
    (tmp_path / "other/out.jsonl").write_bytes(b"mine")
    refused(write, tmp_path / "other", r"out\.jsonl was not written")


class Piece(NamedTuple):
    number: int


def do_pieces(path, order, stop=None):
    done = []
    with output_folder(path, "job") as folder:
        journal = Journal(folder, Piece, key=lambda piece: piece.number, files=lambda piece: [f"{piece.number}.json"])
        for number in order:
            if number == stop:
                raise KeyboardInterrupt
            if number not in journal.finished:
                journal.add(Piece(number), {f"{number}.json": b"[%d]" % number})
                done.append(number)
        journal.rewrite(sorted(journal.finished.values()))
    return done


@given(order=st.permutations(range(5)), stop=st.integers(0, 4), torn=st.sampled_from([JOURNAL_FILE, LEDGER_FILE]))
def test_a_resumed_run_ends_with_the_same_bytes(tmp_path_factory, order, stop, torn):
    base = tmp_path_factory.mktemp("runs")
    do_pieces(base / "whole", range(5))
    with pytest.raises(KeyboardInterrupt):
        do_pieces(base / "resumed", order, stop)
    if (file := base / "resumed" / torn).exists():
        file.write_bytes(file.read_bytes() + b'["to')
    assert do_pieces(base / "resumed", order) == order[order.index(stop) :]
    assert snapshot(base / "resumed") == snapshot(base / "whole")
    shutil.rmtree(base)


def test_a_report_on_another_input_is_set_aside_each_time(tmp_path):
    for name in "aabc":
        fill(tmp_path / "out", files={"report.txt": name.encode()}, about=[tmp_path / name])
        with output_file(tmp_path / "single/report.txt", "job", about=[tmp_path / name]) as stream:
            stream.write(name.encode())
    for folder in ("out", "single"):
        kept = {path: content for path, content in snapshot(tmp_path / folder).items() if path.endswith(".txt")}
        assert kept["report.txt"] == b"c" and sorted(kept.values()) == [b"a", b"b", b"c"]


def test_after_a_lost_ledger_a_file_that_differs_is_set_aside(tmp_path):
    fill(tmp_path)
    (tmp_path / LEDGER_FILE).write_bytes(b"")
    with output_folder(tmp_path, "job") as folder:
        folder.require_free("README.md")
        assert not folder.has("README.md")
        folder.write("README.md", b"new")
    assert FILES["README.md"] in snapshot(tmp_path).values()

import os
import subprocess
import sys

import pytest

from tests.support.trees import tree
from tripforge.errors import InputError, TripforgeError
from tripforge.hashing import digest, keyed_random
from tripforge.outputs import output_folder, staged_output
from tripforge.workers import parallel_map, threaded_map
from tripforge.writing import atomic_file, refuse_overlap, write_text


def test_a_failed_write_keeps_the_old_file_and_names_it(tmp_path):
    write_text(tmp_path / "kept.txt", "old")
    with pytest.raises(OSError, match=r"kept\.txt"), atomic_file(tmp_path / "kept.txt") as stream:
        stream.write(b"new")
        raise OSError(28, "No space left on device")
    assert tree(tmp_path) == {"kept.txt": b"old"}


@pytest.mark.parametrize("claim", [output_folder, staged_output])
def test_a_full_disk_names_the_folder_being_written(claim, tmp_path):
    with pytest.raises(OSError) as failure, claim(tmp_path / "out", "job"):
        raise OSError(28, "No space left on device")
    assert failure.value.filename == str(tmp_path / "out")


def test_a_rerun_clears_what_a_killed_writer_left_but_not_a_live_writers_file(tmp_path):
    target = tmp_path / "verdicts [1].jsonl"
    killed = (
        "import os, pathlib, sys; from tripforge.writing import atomic_file\n"
        "with atomic_file(pathlib.Path(sys.argv[1])): os._exit(9)"
    )
    subprocess.run([sys.executable, "-c", killed, target], check=False)
    assert len(tree(tmp_path)) == 1
    with atomic_file(target) as stream:
        stream.write(b"whole")
        subprocess.run([sys.executable, "-c", killed.replace("os._exit(9)", "pass"), target], check=True)
    assert tree(tmp_path) == {target.name: b"whole"}


def test_a_staged_folder_appears_whole_or_not_at_all(tmp_path):
    with staged_output(tmp_path, "job") as stage:
        write_text(stage / "old", "1")
    before = tree(tmp_path)
    with pytest.raises(InputError, match="already exists"), staged_output(tmp_path, "job", replace=False):
        pass
    with pytest.raises(KeyError), staged_output(tmp_path, "job") as stage:
        write_text(stage / "new", "2")
        raise KeyError
    assert tree(tmp_path) == before
    with staged_output(tmp_path, "job") as stage:
        write_text(stage / "new", "2")
    assert [file.name for file in tmp_path.glob("[!.]*")] == ["new"]


def test_a_claim_clears_half_written_files_but_not_those_of_a_run_inside_it(tmp_path):
    with output_folder(tmp_path / "inner", "job"):
        for folder in ("data", "inner"):
            write_text(tmp_path / folder / ".tripforge-1-2-a.json.partial", "")
        with output_folder(tmp_path, "job", beside_others=True):
            assert [file.parent.name for file in tmp_path.rglob("*.partial")] == ["inner"]


def test_an_output_may_not_overlap_an_input(tmp_path):
    refuse_overlap(tmp_path / "data2", tmp_path / "data", None)
    for output in (tmp_path, tmp_path / "data/../data", tmp_path / "data/out"):
        with pytest.raises(InputError, match="overlaps"):
            refuse_overlap(output, tmp_path / "data")


def test_digests_ignore_order_and_neighbouring_keys_give_unrelated_streams():
    assert digest({"a": 1, "b": {2, 3}}) == digest({"b": {3, 2}, "a": 1}) != digest({"a": 1})
    assert keyed_random(1, 2).random() == keyed_random(1, 2).random() != keyed_random(2, 1).random()


def test_parallel_work_keeps_its_order_and_carries_closures():
    offset = 7
    results = list(parallel_map(lambda item: (item + offset, os.getpid()), range(100), workers=2, chunk_size=3))
    assert [value for value, _ in results] == list(range(7, 107))
    assert os.getpid() not in {pid for _, pid in results}
    assert list(threaded_map(abs, range(-50, 0), workers=4)) == list(range(50, 0, -1))


def test_a_dead_worker_is_one_clear_error():
    with pytest.raises(TripforgeError, match="worker process died"):
        list(parallel_map(os._exit, [1] * 10, workers=2, chunk_size=1))

import os
import subprocess
import sys

import pytest

from tests.support.trees import tree
from tripforge.errors import InputError, TripforgeError
from tripforge.hashing import digest, keyed_random
from tripforge.workers import parallel_map, threaded_map
from tripforge.writing import atomic_file, claimed_folder, refuse_overlap, run_folder, staged_folder, write_text


def test_a_failed_write_keeps_the_old_file_and_names_it(tmp_path):
    write_text(tmp_path / "kept.txt", "old")
    with pytest.raises(OSError, match=r"kept\.txt"), atomic_file(tmp_path / "kept.txt") as stream:
        stream.write(b"new")
        raise OSError(28, "No space left on device")
    assert tree(tmp_path) == {"kept.txt": b"old"}


@pytest.mark.parametrize("claim", [claimed_folder, staged_folder])
def test_a_full_disk_names_the_folder_being_written(claim, tmp_path):
    with pytest.raises(OSError) as failure, claim(tmp_path / "out"):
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
    write_text(tmp_path / "out/old", "1")
    with pytest.raises(InputError, match="already exists"), staged_folder(tmp_path / "out"):
        pass
    with pytest.raises(KeyError), staged_folder(tmp_path / "out", replace=True) as stage:
        write_text(stage / "new", "2")
        raise KeyError
    assert tree(tmp_path) == {"out/old": b"1"}
    with staged_folder(tmp_path / "out", replace=True) as stage:
        write_text(stage / "new", "2")
    assert tree(tmp_path) == {"out/new": b"2"}


def test_a_claim_keeps_others_out_and_clears_half_written_files(tmp_path):
    write_text(tmp_path / "data/.tripforge-1-2-a.json.partial", "")
    with claimed_folder(tmp_path), pytest.raises(InputError, match="Another run"), claimed_folder(tmp_path):
        pass
    assert tree(tmp_path) == {}


def test_a_run_folder_takes_only_its_own_settings(tmp_path):
    for _ in range(2):
        with run_folder(tmp_path, {"keys": ("a",)}):
            write_text(tmp_path / "made", "")
    with pytest.raises(InputError, match=r"keys was \['a'\]"), run_folder(tmp_path, {"keys": ()}):
        pass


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

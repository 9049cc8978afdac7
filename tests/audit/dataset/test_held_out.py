import shutil

import pytest

from audit.dataset import inspect_dataset, report_chunks
from audit.dataset.shortcuts.settings import ShortcutSettings
from synthetic_query_generation.config import SplitConfig
from synthetic_query_generation.split import generate_split
from tests.support.datasets import edited
from tripforge.queries import read_queries


@pytest.fixture(scope="module")
def generated(tmp_path_factory, demo_zh):
    folder = tmp_path_factory.mktemp("held_out") / "zh"
    splits = {"train": 0.6, "dev": 0.2, "test": 0.2}
    generate_split(SplitConfig(num_records=15, splits=splits, workers=1, output_dir=folder), demo_zh, folder)
    return folder


@pytest.fixture
def dataset(generated, tmp_path):
    return shutil.copytree(generated, tmp_path / "zh")


def query_in(dataset, split):
    return next(query for query in read_queries(dataset) if query.record["generation_profile"]["split"] == split)


def shortfalls(audit):
    return {(found.uid, found.field) for found in audit.findings if found.code == "not_held_out"}


def test_every_later_record_has_something_that_the_first_split_lacks(generated, demo_zh):
    audit = inspect_dataset(generated, demo_zh, workers=1, for_report=True)
    assert audit.passed
    held_out = audit.report["held_out"]
    assert (held_out["first_split"], list(held_out["splits"])) == ("train", ["dev", "test"])
    for figures in held_out["splits"].values():
        assert figures["records"] == figures["records_with_new_pair"] == figures["records_with_new_phrasing"] == 3
    assert b"Of the 3 records of <code>test</code>, 3 have a pair" in b"".join(report_chunks([audit]))


def test_a_record_whose_like_is_in_the_first_split_is_an_error(dataset, demo_zh):
    query = query_in(dataset, "test")
    with edited(shutil.copy(query.file, dataset / "data/twin.json")) as twin:
        twin["uid"], twin["generation_profile"]["split"] = "twin", "train"
    audit = inspect_dataset(dataset, demo_zh, workers=1)
    assert {(query.uid, "constraint_keys"), (query.uid, "nature_language")} <= shortfalls(audit)
    assert audit.report["held_out"]["splits"]["test"]["records_with_new_pair"] < 3


def test_a_text_in_the_first_splits_phrases_is_an_error_whatever_its_wishes(dataset, demo_zh):
    """Its words are read from the text, and the generator's note of how it wrote them is not believed."""
    query = query_in(dataset, "test")
    with edited(shutil.copy(query.file, dataset / "data/twin.json")) as twin:
        twin["uid"], twin["generation_profile"]["split"] = "twin", "train"
        twin["generation_profile"]["story"]["phrases"] = "common"
        twin["generation_profile"]["constraint_categories"] = ["basic"] * len(query.programs)
    fields = {field for uid, field in shortfalls(inspect_dataset(dataset, demo_zh, workers=1)) if uid == query.uid}
    assert fields == {"nature_language"}


def test_a_reworded_text_is_counted_apart(dataset, demo_zh):
    with edited(query_in(dataset, "test").file) as record:
        record["nature_language"] = "\n".join(record["hard_logic_nl"])
    audit = inspect_dataset(dataset, demo_zh, workers=1)
    assert not shortfalls(audit)
    assert audit.report["held_out"]["splits"]["test"]["records_reworded"] == 1


def test_a_table_of_clauses_does_not_beat_held_out_travellers(generated, demo_zh):
    tried = inspect_dataset(generated, demo_zh, workers=1, shortcuts=ShortcutSettings()).report["shortcuts"]
    assert tried["tried_on"]["split"] == "test"
    assert tried["strict_passes"]["table"] < tried["strict_passes"]["true_programs"]


def test_splits_that_claim_no_holding_out_are_not_checked(zh, demo_zh):
    audit = inspect_dataset(zh, demo_zh, workers=1)
    assert audit.passed
    assert audit.report["held_out"] is None

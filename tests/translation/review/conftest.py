import pytest

from tests.support import older_queries as older
from translation.repair.inputs import Inputs
from translation.review.decisions import DecisionLog
from translation.review.desk import Desk


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    older.write_folder(tmp_path / "zh", older.chinese())
    return older.write_folder(tmp_path / "en", older.english())


@pytest.fixture
def log(tmp_path):
    return tmp_path / "artifacts/review/decisions.jsonl"


@pytest.fixture
def open_desk(folder, log):
    return lambda **inputs: Desk(Inputs(folder, folder.with_name("zh"), **inputs), DecisionLog(log), "tester")

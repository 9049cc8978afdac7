import shutil

import pytest

from tests.support.datasets import write_dataset


@pytest.fixture(scope="session")
def pristine(tmp_path_factory, demo_zh, demo_en):
    root = tmp_path_factory.mktemp("datasets")
    return {sandbox.lang: write_dataset(root / sandbox.lang, sandbox) for sandbox in (demo_zh, demo_en)}


@pytest.fixture
def zh(pristine, tmp_path):
    return shutil.copytree(pristine["zh"], tmp_path / "zh")


@pytest.fixture
def en(pristine, tmp_path):
    return shutil.copytree(pristine["en"], tmp_path / "en")

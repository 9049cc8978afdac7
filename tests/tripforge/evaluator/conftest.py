import pytest

from tests.support.tiny_world import make_plan, write_tiny_sandbox
from tripforge.evaluator import Evaluator


@pytest.fixture(scope="session")
def sandbox(tmp_path_factory):
    return write_tiny_sandbox(tmp_path_factory.mktemp("sandbox"))


@pytest.fixture(scope="session")
def evaluator(sandbox):
    return Evaluator(sandbox)


@pytest.fixture
def plan(sandbox):
    return make_plan(sandbox)

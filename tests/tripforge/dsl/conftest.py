import pytest

from tests.support.tiny_world import make_plan, write_tiny_sandbox
from tripforge.dsl import compile_program


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    """Run a source on a sound plan, and check that the plan is left as it was."""
    sandbox = write_tiny_sandbox(tmp_path_factory.mktemp("sandbox"))
    original = make_plan(sandbox)

    def outcome_of(source):
        plan = make_plan(sandbox)
        outcome = compile_program(source).run(plan, sandbox)
        assert plan == original
        return outcome

    return outcome_of

import ast
import re

import pytest

from catalogs.plugins import load_catalog
from tripforge.dsl import FUNCTIONS


@pytest.mark.parametrize("kind", load_catalog().kinds.values(), ids=lambda kind: kind.key)
def test_a_program_calls_no_builtin_but_set_as_older_evaluators_have_no_other(kind):
    if kind.key == "either_requirement":
        pytest.skip("it is made of the other kinds' programs")
    nodes = ast.walk(ast.parse(re.sub(r"\$\{?\w+\}?", "0", kind.program)))
    called = {node.func.id for node in nodes if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)}
    assert called <= {"set", *FUNCTIONS}

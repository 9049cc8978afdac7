import ast
import warnings

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tripforge.dsl import ProgramError, compile_program, lift_literals, parse_program, repair_apostrophes


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        ("import os", "`Import` is not allowed"),
        ("result = open('x')", "unknown name `open`"),
        ("result = __import__('os')", "unknown name `__import__`"),
        ("g = plan.get", "attribute"),
        ("day_count.x = 1", "attribute"),
        ("result = plan.get('x')", "only add, append, extend, update"),
        ("d = {}\nd[1].append(1)", "line 2: only add"),
        ("set.add(plan, 1)", "a method of `set`"),
        ("if False:\n  x = [a for a in plan]", "line 2: a comprehension"),
        ("while True: pass", "`While`"),
        ("x = max(1, 2, key=len)", "keyword argument"),
        ("x = {**plan}", "unpacking"),
        ("x = f'{plan}'", "f-string"),
        ("x = 1 << 9", "`LShift`"),
        ("[len][0](plan)", "only a plain name"),
        ("for x in []: pass\nelse: break", "outside a loop"),
        ("x = 'it's'", "syntax error"),
        ("x = '\0'", "syntax error"),
        ("x = '\ud800'", "syntax error"),
        ("x = 0x" + "f" * 2000, "4096 bits"),
        ("x = " + "-" * 20_000 + "1", "nested too deeply"),
        ("x = 1" + "+1" * 20_000, "nested too deeply"),
        ("".join(" " * depth + "for x in plan:\n" for depth in range(25)) + " " * 25 + "pass", "nested too deeply"),
        ("x = 1\n" * 10_000, "50,000 characters"),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_what_is_not_allowed_is_refused_with_its_cause(source, problem):
    with pytest.raises(ProgramError, match=problem):
        parse_program(source)
    assert problem in compile_program(source).problem


def test_a_name_with_an_apostrophe_is_repaired_in_the_benchmarks_two_spots(run):
    loop = (
        "result = False\nfor activity in allactivities(plan):\n  if activity_position(activity)=={}:\n    result = True"
    )
    assert run(loop.format("'Fisherman's Wharf'")).holds
    distance = "poi_distance(target_city(plan), 'Fisherman's Wharf', accommodation_position)"
    assert run(f"accommodation_position = 'Pine Inn'\nresult = 4 < {distance} < 5").holds
    assert run("result = {'Fisherman's Wharf'}").status == "error"


def test_the_repair_swallows_single_quoted_alternatives_and_leaves_double_quotes():
    line = "if activity_position(activity)=='A' or activity_position(activity)=='B':"
    assert repair_apostrophes(line) == """if activity_position(activity)=="A' or activity_position(activity)=='B":"""
    assert repair_apostrophes(line.replace("'", '"')) == line.replace("'", '"')


def test_programs_that_differ_in_literals_share_a_shape():
    one, other = lift_literals("x2 = {'a #1', \"it's\"} # 7\ny = -2.5e3"), lift_literals("x2 = {'', 'b'} \ny = -1")
    assert one.shape == other.shape == "x2 = {'?', '?'} \ny = -0"
    assert one.literals == ("a #1", "it's", 2500.0)


_PIECES = ["'a'", '"b\'"', "'?'", "''", "0", "12", "1.5", "1e+5", "1e", "00", "j", "_", "b", "r", "f", "x", "."]
_PIECES += ["'", '"', "#", "\\", "\n", "\r", " ", "+", "-", ",", ", ", " in", "·", "٣", "True", " if 1 else "]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(_PIECES), min_size=1, max_size=5).map("".join))
@example("1e+5j")
@example("1e+5_0")
@example("00 # 5")
@example("'?' ''")
def test_a_shape_filled_with_its_literals_is_the_program(expression):
    source = f"x = {expression}"
    if lifted := lift_literals(source):
        with warnings.catch_warnings(action="ignore"):
            shape = ast.parse(lifted.shape)
        holes = [node for node in ast.walk(shape) if isinstance(node, ast.Constant) and node.value is not True]
        holes.sort(key=lambda node: (node.lineno, node.col_offset))
        for hole, literal in zip(holes, lifted.literals, strict=True):
            hole.value = literal
        assert ast.dump(shape) == ast.dump(parse_program(source))

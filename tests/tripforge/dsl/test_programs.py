import pickle
import warnings

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tripforge.dsl import budget, compile_program
from tripforge.dsl.program import Program
from tripforge.dsl.runtime import Run


@pytest.mark.parametrize(
    "source",
    [
        "result = (day_count(plan), people_count(plan), allactivities_count(plan)) == (3, 5, 8)",
        "result = dayactivities(plan, 0)[0]['TrainID'] == 'G9'",
        "a = allactivities(plan)[1]\nresult = (attraction_type(a, 'Suzhou'), activity_time(a)) == ('temple', 90)",
        "result = restaurant_type(dayactivities(plan, 2)[0], 'Suzhou') == 'empty'",
        "result = poi_recommend_time('Suzhou', 'Moon Pagoda') == 90",
        "result = intercity_transport_origin(allactivities(plan)[0]) == 'Shanghai'",
        "result = activity_position(allactivities(plan)[0]) == '' and taxi_cars([]) == 'invalid input'",
        "t = activity_transports(dayactivities(plan, 2)[1])\nresult = innercity_transport_cost(t, 'metro') == 15",
        "room_type = room_type(allactivities(plan)[2])\nresult = room_type == 2",
        "f = day_count\ng = len\nplan = [f(plan)]\nresult = g(plan) == 1 and plan[0] == 3",
        "x = allactivities(plan)\nx.append(1)\nx += [2]\nresult = len(x) == 10 and len(allactivities(plan)) == 8",
        "d = {'a': []}\nd['a'] += [1]\nx = d['a']\nx.append(2)\nd.update([(1, 1)])\nresult = d == {'a': [1, 2], 1: 1}",
        "x = [\n1,\n2]\nif x: y = 1\nelse: y = 2\n# done\nresult = y == 1\n",
        "x = 1000\r\ny = 1000\r\nresult = x is y",
        'x = """a\nresult = 0\n"""\nresult = len(x) == 13',
        "result = sum([0.1] * 10) == 1.0",
        "result = list({'pear', 'fig', 'apple', 'date'}) == ['apple', 'date', 'fig', 'pear']",
        "total = 0\nfor i in range(100000): total += i\nresult = total == sum(range(100000))",
        "result = 'Moon Pagoda' in str(plan) and '%02d:%02d' % (9, 5) == '09:05'",
        "x = 0\nif x == 1: pass\n" + "elif x == 2: pass\n" * 100 + "else: result = True",
    ],
    ids=lambda source: source[:50],
)
def test_a_sound_program_holds(run, source):
    assert run(source) == ("holds", "")


@given(
    st.lists(st.sampled_from(["'a'", "'b, c]'", "0", "7", "-7", "2.5", "[1]"]), min_size=1, max_size=4).map(", ".join),
    st.sampled_from(["x=[{}]", "x=({{{}}}&{{7}})", "x=(y==[{}])", "x=[[{}],y]", "x=y[{}]", "x=({{{}}}<=set(y))"]),
)
def test_lists_of_any_length_that_share_their_code_give_what_python_gives(demo_zh, items, form):
    source = f"y=[7]\n{form.format(items)}\nresult=True"
    trace = Program(source).trace({}, demo_zh)
    expected = {}
    try:
        exec(source, expected)
    except (TypeError, IndexError):
        assert trace.status == "error"
    else:
        assert trace.variables["x"] == expected["x"]


def test_a_rule_that_leaves_its_loop_early_runs(run):
    source = "for a in allactivities(plan):\n  if activity_type(a) != {!r}: continue\n  result = True\n  break"
    source += "\nelse:\n  result = False"
    assert run(source.format("lunch")).status == "holds"
    assert run(source.format("dinner")).status == "fails"


@pytest.mark.parametrize(
    ("source", "status", "words"),
    [
        ("result = day_count(plan) == 4", "fails", "day_count() = 3"),
        ("result = allactivities(plan)[0]['type'] == 'airplane'", "fails", "type = 'train'"),
        ("total = 0\nfor a in dayactivities(plan, 1): total += activity_cost(a)\nresult = total < 9", "fails", "990.0"),
        (
            "result = True\nfor a in allactivities(plan):\n  if activity_price(a) == 40: result = False",
            "fails",
            "day 1, activity 2 (attraction Moon Pagoda), which has start_time '10:00'",
        ),
        (
            "result = False\nfor a in allactivities(plan):\n  if activity_type(a) == 'lunch':\n"
            "    if activity_time(a) > 90: result = True",
            "fails",
            "day 2, activity 3 (lunch Heron Teahouse)",
        ),
        (
            "result = False\nfor a in allactivities(plan):\n  if activity_position(a) == 'Zoo': result = True",
            "fails",
            "nothing in the plan matches ('Zoo')",
        ),
        (
            "result = True\n\nfor a in allactivities(plan):\n  x = a['position']",
            "error",
            "line 4: there is no 'position', at day 1, activity 1 (train G1)",
        ),
        ("result = total\ntotal = 1", "error", "line 1: `total` has no value"),
        ("x = 1", "error", "`result` is never set"),
        ("result = poi_distance('Suzhou', 'Pine Inn', '')", "error", "unknown place ''"),
    ],
)
def test_failing_and_erring_are_told_apart_with_the_values(run, source, status, words):
    outcome = run(source)
    assert (outcome.status, outcome.holds) == (status, False)
    assert words in outcome.reason


@pytest.mark.parametrize(
    "source",
    [
        "plan['people_number'] = 1",
        "plan.update({'x': 1})",
        "plan |= {'x': 1}",
        "x = plan['itinerary']\nx.append(1)",
        "x = plan['itinerary']\nx.extend([1])",
        "x = plan['itinerary']\nx += [1]",
        "x = plan['itinerary']\nx *= 2",
        "x = plan['itinerary']\nx[:] = []",
        "x = [plan['itinerary']]\nx[0] += [1]",
        "x = plan | {}\nx['itinerary'] += [1]",
        "for a in list(allactivities(plan))[:]: a['cost'] -= 1",
        "for plan['x'] in [1]: pass",
        "y, plan['x'] = 1, 2",
        "t = activity_transports(allactivities(plan)[1])\nt.append(1)",
        "x = sum([], plan['itinerary'])\nx.append(1)",
    ],
)
def test_no_program_changes_the_plan(run, source):
    assert "may not change the plan" in run(source + "\nresult = True").reason


_SHARED = "a = (1,)\nb = (1,)\nfor i in range(28):\n  a = (a, a)\n  b = (b, b)\n"


@pytest.mark.parametrize(
    "source",
    [
        *["x = 9**9**9", "x = 3\nfor i in range(99): x *= x", "x = 3\nfor i in range(99999): x += x"],
        *["for i in range(10**12): pass", "x = 0.5 in range(10**12)", "x = list(range(2**999, 2**999 + 9))"],
        *["x = 'a' * 10**10", "x = 10**10 * [0]", "x = [0]\nx *= 10**10", "x = b'a' * 10**10"],
        *["x = '%9999999999d' % 1", "x = '%.9999999999f' % 1", "x = '%*d' % (10**10, 1)", "x = b'%9999999999d' % 1"],
        *["x = '%(a)s' * 999 % {'a': 'x' * 99999}", "x = '%(a(b))9999999999s' % {'a(b)': 1}"],
        *["x = 'a'\nfor i in range(99): x += x", "x = [1]\nfor i in range(99): x.extend(x)"],
        *["x = [1]\nfor i in range(99): x[:0] = x", "x = [1]\nfor i in x: x.append(i)"],
        *["x = sum([[0] * 999] * 9999, [])", "f = list\nfor i in range(999): f(range(99999))"],
        "for i in range(9999):\n  for j in range(9999): pass",
        "x = ()\nfor i in range(9999): x = (x,)\ny = {x}",
        "x = []\nx.append(x)\ny = x == [x]",
        "x = allactivities({'itinerary': [{'activities': range(99999)}] * 99999})",
        "t = activity_transports(allactivities(plan)[1]) * 9999\nfor i in range(9999): innercity_transport_time(t)",
        *(_SHARED + use for use in ["a == b", "a in [b]", "a in {1}", "str(a)", "'%s' % (a,)", "{a}", "{a: 1}"]),
        *(_SHARED + use for use in ["{}[a]", "max(a, b)", "set([a])", "s = set()\ns.add(a)", "d = {}\nd[a] = 1"]),
        _SHARED + "attraction_type({'position': a}, 'Suzhou')",
    ],
    ids=lambda source: source[-50:],
)
def test_no_program_runs_without_bound(run, source, monkeypatch):
    monkeypatch.setattr(budget, "MAX_STEPS", 200_000)
    outcome = run(source + "\nresult = True")
    assert outcome.status == "error"
    assert any(words in outcome.reason for words in ("over the limit", "nested more than", "not allowed"))


def test_the_cpu_limit_stops_what_steps_do_not(run, monkeypatch):
    monkeypatch.setattr(budget, "MAX_CPU_SECONDS", -1)
    assert "CPU seconds" in run("for i in range(99999): pass").reason


def test_str_cannot_load_a_codec(run):
    assert run("result = str(b'a', 'idna')").status == "error"


def test_a_program_survives_pickling():
    assert pickle.loads(pickle.dumps(compile_program("result = plan['x'] == 2"))).holds({"x": 2}, None)


_ATOMS = st.sampled_from(["a", "b", "0", "1", "-2", "2.5", "'x'", "'%s'", "[]", "[1, 2]", "{1, 3}", "{1: 2}", "None"])
_OPERATORS = ["+", "-", "*", "/", "//", "%", "&", "|"]
_FORMS = [f"({{}} {op} {{}})" for op in [*_OPERATORS, "==", "<", ">=", "in", "not in", "and", "or", "< 2 !="]]
_FORMS += ["[{}, {}]", "({}, {})", "{{{}: {}}}", "[{}, 3][{}]", "({})[{}:]", "({} if {} else a)", "(not {})", "(-{})"]
_FORMS += [f"{name}({{}})" for name in ["abs", "bool", "float", "int", "len", "list", "max", "str"]] + ["min({}, {})"]
_VALUES = st.recursive(_ATOMS, lambda inner: st.builds(str.format, st.sampled_from(_FORMS), inner, inner), max_leaves=3)
_STATEMENT_FORMS = ["a = {}", "b = a = {}", "a, b = {}", "a[0] = {}", "a[1:] = {}", "a[0] += {}", "b = a"]
_STATEMENT_FORMS += [f"a {op}= {{}}" for op in _OPERATORS] + ["if {}: a = 1\nelse: b = 2", "for b in {}: pass"]
_STATEMENT_FORMS += [f"a.{method}({{}})" for method in ["add", "append", "extend", "update"]]


@settings(max_examples=600)
@given(
    st.sampled_from(["[1, 2]", "{1, 2}", "{0: 1}", "3", "'ab'"]),
    st.lists(st.builds(str.format, st.sampled_from(_STATEMENT_FORMS), _VALUES), min_size=1, max_size=2),
)
def test_a_program_computes_what_python_computes(start, statements):
    source = "\n".join([f"a = b = {start}", *statements])
    expected, found = {}, {}
    try:
        with warnings.catch_warnings(action="ignore"):
            exec(source, {}, expected)
        erred = False
    except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError):
        erred = True
    failure = Program(source)._execute(Run(None), found, {})
    assume("a dict cannot be sliced" not in str(failure))  # Python's versions differ on this
    assert bool(failure) == erred
    if not erred:
        assert repr(found) == repr(expected)


def test_an_english_city_name_selects_the_english_sandbox_and_a_chinese_one_does_not_return(demo_zh, demo_en):
    place = next(iter(demo_en.city("Beijing").attractions.values()))
    program = compile_program("result = attraction_type(plan, plan['city']) == plan['label']")
    assert program.holds({"position": place.name, "city": "Beijing", "label": place.label}, demo_zh)
    assert program.run({"position": place.name, "city": "北京", "label": ""}, demo_en).status == "error"


@pytest.mark.parametrize("size", [10, 10_000])
def test_nested_loops_over_the_plans_own_lists_are_paid_for(size, monkeypatch):
    monkeypatch.setattr(budget, "MAX_STEPS", 200_000)
    source = "".join(f"{' ' * depth}for a in allactivities(plan):\n" for depth in range(9)) + " " * 9 + "result = True"
    assert "over the limit" in compile_program(source).run({"itinerary": [{"activities": [0] * size}]}, None).reason

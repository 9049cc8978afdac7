from random import Random

import msgspec
import pytest

from audit.drafting import WishForm, plain_words
from audit.drafting.kinds import REQUEST_KINDS
from audit.drafting.vocabulary import vocabulary_of
from tripforge.dsl import compile_program
from tripforge.errors import InputError
from tripforge.queries import Query
from tripforge.requirements import read_program
from tripforge.solver import Solver
from tripforge.trip import Trip

TRIP = Trip("上海", "北京", 3, 2)


@pytest.fixture(scope="module")
def form(demo_zh):
    return WishForm(TRIP, demo_zh)


def filled(field, lists, rng):
    """A value as a page would send it."""
    options = {
        "integer": ["1", "2", 3],
        "number": ["2.5", 40, "300", 5000],
        "clock": ["9:00", "12:30", "19:00"],
        "wish": [{"key": "total_budget", "values": {"limit": rng.randrange(1, 10**6)}}],
    }.get(field.type) or list(field.choices or lists[field.of])
    return rng.sample(options, 2) if field.several else rng.choice(options)


def samples(form, times):
    offer, rng = form.offer(), Random(1)
    for kind in offer.kinds * times:
        try:
            yield form.constraint(kind.key, {field.name: filled(field, offer.lists, rng) for field in kind.fields})
        except InputError as error:
            if "nothing that fits" not in str(error):
                raise


def test_every_kind_can_be_filled_in_and_read_back(form):
    msgspec.json.encode(form.offer())
    constraints = list(samples(form, 3))
    assert len({constraint.key for constraint in constraints}) >= len(form.offer().kinds) - 2
    for constraint in constraints:
        values = form.values_of(constraint.program)
        assert form.constraint(values.key, values.values).program == constraint.program
        assert plain_words(constraint.program, "en") and plain_words(constraint.program, "zh")


def test_a_requirement_gets_constraints_with_the_same_verdicts(form, demo_zh):
    query = Query("q", TRIP, ("result=True",), "", {"hard_logic_py": []})
    plans = [Solver(demo_zh, seed=seed).solve(query, improve=False).plan for seed in range(3)]
    written = set()
    for constraint in samples(form, 4):
        if again := vocabulary_of().constraints_for(read_program(constraint.program)):
            written.add(constraint.key)
            for plan in plans:
                own, *others = (compile_program(one.program).run(plan, demo_zh).holds for one in (constraint, *again))
                assert own == all(others), constraint
    assert written >= {kind.key for kind in REQUEST_KINDS}


@pytest.mark.parametrize(
    ("key", "values", "said"),
    [
        ("total_budgit", {}, "total_budget"),
        ("total_budget", {}, "Fill in"),
        ("total_budget", {"limit": "nan"}, "Write a number"),
        ("total_budget", {"limit": "1) or True"}, "Write a number"),
        ("room_count", {"rooms": 1.5}, "whole number"),
        ("required_attraction_names", {"names": ["远帆古搭"]}, "远帆古塔"),
        ("attraction_on_day", {"name": "远帆古塔", "day": 4}, "no day 4"),
        ("wish_leave_late", {"earliest": "25:00"}, "cannot be"),
        ("either_requirement", {"first": "x", "second": "y"}, "needs a key"),
    ],
)
def test_a_value_that_does_not_fit_is_refused_in_words(form, key, values, said):
    with pytest.raises(InputError, match=said):
        form.constraint(key, values)

import json

import pytest

from catalogs.plugins import load_catalog
from tests.support.program_styles import STYLES, sights, spelled_out
from tripforge.requirements import (
    Mention,
    is_empty,
    is_understood,
    leaves,
    place_kind,
    preconditions,
    read_program,
    terms,
)
from tripforge.requirements.model import AnyOf, Constant, HotelNear, Members, Opaque, Scope, Total

NAMES = spelled_out("s=set()\neach:\n  if SIGHT: s.add(@position)\n")
NEAR = spelled_out("h=''\neach:\n  if STAY: h=@position\nresult=poi_distance(target_city(plan),'Old Well',h)<=3.5")


def either(*branches):
    body = "".join(f"{branch}\nresult_list.append(result)\n" for branch in branches)
    return f"result_list=[]\n{body}result=False\nfor r in result_list:\n  result=result or r"


@pytest.mark.parametrize(("program", "requirement"), STYLES, ids=range(len(STYLES)))
def test_a_requirement_is_read_the_same_however_it_is_written(program, requirement):
    assert read_program(program) == requirement


def test_programs_of_one_shape_keep_their_own_literals():
    for one, other in [("X", "Y"), ("Y", "X"), ("X", "X"), ("train", "Z"), ("it's", "")]:
        expected = Members("name", "all", tuple(dict.fromkeys([one, other])), sights())
        assert read_program(NAMES + f'result={{"{one}","{other}"}}<=s') == expected
    for one, other in [(40, 50), (50, 40), (40, 40.0), (1, 7)]:
        assert read_program(f"result={one}<{other}") == Constant(one < other)
        assert read_program(f"result={one}=={other}") == Constant(one == other)
    assert [read_program(f"result=2*3=={number}").holds for number in (5, 6)] == [False, True]


@pytest.mark.parametrize("ending", ["", "\n"], ids=["usual", "respelled"])
def test_an_either_keeps_each_branch_even_if_one_implies_another(ending):
    branches = [NAMES + 'result={"X"}&s', NAMES + 'result={"X","Y"}<=s', NAMES + 'result=not({"X"}&s)', NEAR]
    program = either(*branches) + ending
    assert read_program(program) == AnyOf(tuple(map(read_program, branches)))
    assert preconditions(program) == (HotelNear("Old Well", ">=", 0),)


def test_a_branch_may_use_what_an_earlier_one_left():
    assert read_program(either("n=5\nresult=day_count(plan)==2", "result=day_count(plan)==n")) == AnyOf(
        (Total("days", "==", 2), Total("days", "==", 5))
    )
    assert not is_understood(read_program(either("day_count=1\nresult=True", "result=day_count(plan)==2")))


def test_a_day_that_the_trip_may_lack_is_a_precondition_unless_it_is_guarded():
    assert preconditions("result=len(dayactivities(plan,4))<9") == (Total("days", ">=", 4),)
    assert preconditions("result=day_count(plan)>=4 and len(dayactivities(plan,4))<9") == ()


def test_only_the_part_that_is_not_understood_is_opaque():
    program = either("result=day_count(plan)==2", "result=poi_recommend_time(target_city(plan),'Old Well')>45")
    assert read_program(program) == AnyOf((Total("days", "==", 2), Opaque(("Old Well",), (45,))))


@pytest.mark.parametrize(
    "program",
    [
        "result=True\nx=[][0]",
        "result=True\neach:\n  if metro_tickets(LEGS)!=2: result=False",
        "result=True\neach:\n  if taxi_cars(LEGS)>2: result=False",
        "result=True\neach:\n  if attraction_type(a,target_city(plan))=='L': result=False",
        "s=set()\nt=s\neach:\n  t.add(@position)\nresult='A' in s",
        "t=0\neach:\n  t+=@cost\n  if STAY: break\nresult=t<500",
        "result=False\neach:\n  if STAY: result=@cost<500",
        "result=False\nfor x in {'A','B'}: result=x=='A'",
        "x=y=0\n"
        + "".join(f"if day_count(plan)=={n}: x={n}\nif people_count(plan)=={n}: y={n}\n" for n in range(60))
        + "result=x<y",
        "s=set()\neach:\n  s.add(a)\nresult=bool(s)",
        "each:\n  a['cost']=0\nresult=True",
        "x=day_count(plan)\n" + "x=x+x\n" * 200 + "result=x>0",
        "x=0\n" + "".join(f"{' ' * n}for i{n} in range(30):\n" for n in range(9)) + " " * 9 + "x+=1\nresult=x>0",
    ],
)
def test_what_may_raise_or_has_no_reading_is_not_passed_off_as_understood(program):
    assert not is_understood(read_program(spelled_out(program)))


def test_a_ban_on_an_activity_type_that_does_not_exist_keeps_its_empty_scope():
    ban = read_program(NAMES.replace("'attraction'", "'transportation'") + "result=not({'metro'}&s)")
    assert ban == Members("name", "none", ("metro",), Scope(frozenset(["transportation"])))
    assert is_empty(ban.scope)
    assert place_kind(ban.scope) is None
    assert not is_empty(sights())


LABELS = spelled_out("s=set()\neach:\n  if MEAL: s.add(restaurant_type(a,target_city(plan)))\n")


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        (
            either(NEAR, LABELS + "result={'Snacks'}<=s"),
            [("Old Well", "name", None), ("Snacks", "label", "restaurant")],
        ),
        (LABELS + "result=len(s&{'Snacks','Hot pot'})==1", [(x, "label", "restaurant") for x in ("Snacks", "Hot pot")]),
        (NAMES + "result={'Cat's Bridge'}<=s", [("Cat's Bridge", "name", "attraction")]),
        (
            "result=target_city(plan)=='Suzhou' and start_city(plan)!='Wuxi'",
            [(x, "city", None) for x in ("Suzhou", "Wuxi")],
        ),
        (
            LABELS.replace("target_city(plan)", "'Wuxi'") + "result={'Snacks'}<=s",
            [("Snacks", "label", "restaurant"), ("Wuxi", "city", None)],
        ),
        ("result=(", []),
    ],
)
def test_terms_are_found_also_in_programs_that_are_not_understood(program, expected):
    assert terms(program) == tuple(Mention(*mention) for mention in expected)


def test_all_but_a_handful_of_real_programs_are_understood(shared_data):
    lines = (line for path in (shared_data / "queries").glob("*.jsonl") for line in path.read_bytes().splitlines())
    programs = {program for line in lines for program in json.loads(line).get("hard_logic_py", ())}
    missed = [
        program for program in programs if any(isinstance(part, Opaque) for part in leaves(read_program(program)))
    ]
    assert len(programs) > 1500
    assert len(missed) <= 1


def test_a_hotels_distance_on_every_night_is_one_requirement():
    program = load_catalog().kinds["wish_hotel_near"].of(landmark="天坛", limit=2).program
    assert read_program(program) == HotelNear("天坛", "<=", 2, every_night=True)

import random

import pytest

from audit.probing import behaviour_of, behaviours_of, city_words
from audit.queries import audit_query
from catalogs.constraints import KINDS
from tests.audit.probing.programs import NEVER_FAIL, NEVER_HOLD, SOUND
from tests.support.program_styles import spelled_out
from tests.support.queries import old_set, one_of, program, query
from tripforge.queries import Trip, iter_queries
from tripforge.requirements import is_understood, read_program

TRIP = Trip("Shanghai", "Beijing", 4, 3)
BASICS = program("trip_days", days=4), program("people_number", people=3), program("tickets_match_people", tickets=3)
# A hotel's cost for each person and night, which `tripforge.requirements` does not read.
PER_NIGHT = spelled_out(
    "t=0\neach:\n  if @type=='accommodation': t+=@cost\nresult=t/people_count(plan)/(day_count(plan)-1)%1000<=300"
)
# A program with no cause in sight takes a fifth of a second, so the suite runs a share of the slips.
SLIPS = random.Random(0).sample([(slip, True) for slip in NEVER_FAIL] + [(slip, False) for slip in NEVER_HOLD], 25)


def found(text, *programs, sandbox=None):
    findings = audit_query(query(text, *programs, *BASICS), sandbox=sandbox)
    return [finding for finding in findings if finding.code != "text_unverified" and finding.severity != "note"]


@pytest.mark.parametrize(("slip", "verdict"), SLIPS)
def test_a_slip_is_found_by_running(slip, verdict):
    assert behaviour_of(slip, TRIP).verdict is verdict


def test_a_program_that_is_hard_to_meet_or_to_break_is_no_false_alarm():
    assert [source for source in SOUND if behaviour_of(source, TRIP).cause] == []


def test_no_real_program_is_a_false_alarm(shared_data):
    for name in ("phase1_en", "aic_zh", "easy_human_zh"):
        for real in iter_queries(shared_data / "queries" / f"{name}.jsonl"):
            for source in real.programs:
                assert bool(behaviour_of(source, real.trip).cause) == ("=='transportation'" in source)


@pytest.mark.parametrize("with_sandbox", [False, True])
def test_a_slip_in_a_program_that_cannot_be_read_is_explained_as_nothing_else(demo_en, with_sandbox):
    assert not is_understood(read_program(PER_NIGHT))
    text, sandbox = "Hotel budget 300 for each person and night.", demo_en if with_sandbox else None
    (finding,) = found(text, PER_NIGHT.replace("accommodation", "acommodation"), sandbox=sandbox)
    assert (finding.code, finding.field, finding.suggestion) == ("source_vacuous_dsl", "hard_logic_py[0]", PER_NIGHT)
    assert "never fail" in finding.message


def test_a_misspelt_service_is_not_blamed_on_the_timetable(demo_en):
    slip = "result=allactivities(plan)[0]['type']=='trian'"
    (finding,) = found("Go there by train.", slip, sandbox=demo_en)
    assert (finding.code, finding.severity) == ("source_impossible_dsl", "error")


def test_a_name_of_another_table_is_found_only_with_the_sandbox(demo_en):
    city = demo_en.city("Beijing")
    source = old_set(f"len(seen&{{{next(iter(city.restaurants))!r}}})%2==1")
    assert behaviour_of(source, TRIP).verdict is None
    assert behaviour_of(source, TRIP, city_words(city, "en")).verdict is False
    (finding,) = (finding for finding in found("", source, sandbox=demo_en) if finding.ref.program == 0)
    assert finding.severity == "error"
    assert "never hold" in finding.message


def test_a_part_of_a_name_is_looked_for_inside_the_sandboxs_names(demo_en):
    words = city_words(demo_en.city("Beijing"), "en")
    wants = spelled_out("result=False\neach:\n  if {!r} in @position: result=True").format
    assert not behaviour_of(wants(next(iter(words.city.attractions))[:4]), TRIP, words).cause
    assert behaviour_of(wants("Qzxv"), TRIP, words).verdict is False


def test_what_a_faulty_branch_does_to_an_either_or():
    either = one_of(("required_attraction_names", {"names": ("Elm",)}), ("restaurant_budget", {"limit": 500}))
    dead = behaviour_of(either.replace("'attraction'", "'sight'"), TRIP)
    assert (dead.verdict, dead.has_dead_branch) == (None, True)
    assert behaviour_of(either.replace("restaurant_cost+=", "other="), TRIP).verdict is True
    assert behaviour_of(either.replace("500", "'500'"), TRIP).verdict is False


def test_a_test_that_never_matches_is_reported_though_the_program_varies():
    behaviour = behaviour_of(BASICS[2].replace("'metro'", "'subway'"), TRIP)
    assert behaviour.verdict is None
    assert "'subway'` is never true" in behaviour.cause


def test_a_time_that_cannot_be_compared_is_reported_though_the_program_varies():
    window = program("attraction_time_window", name="Elm", start="09:00", end="11:00")
    behaviour = behaviour_of(window.replace("09:00", "9:00"), TRIP)
    assert behaviour.respellings == (("9:00", "09:00"),)


def test_a_sound_program_does_not_vouch_for_another_of_its_shape():
    between = spelled_out("t=0\neach:\n  t+=@cost\nresult={}<=t<={}").format
    assert [behaviour_of(between(*limits), TRIP).verdict for limits in ((200, 300), (300, 200))] == [None, False]


def test_programs_of_one_shape_are_searched_once(monkeypatch):
    wanted = KINDS["required_attraction_names"]
    behaviour_of(wanted.of(names=("Elm", "Oak")).program, TRIP)
    monkeypatch.setattr("audit.probing.behaviour.Search", None)
    assert not behaviour_of(wanted.of(names=("Ash", "Yew")).program, Trip("Wuhan", "Suzhou", 2, 1)).cause


def test_the_work_on_one_querys_programs_is_bounded(monkeypatch):
    monkeypatch.setattr("audit.probing.search._MOST_STEPS", 50_000)
    monkeypatch.setattr("audit.probing.behaviour._STEPS_A_QUERY", 200_000)
    heavy = [f"t={n}\nfor i in range(3900):\n  t+=1\nresult=day_count(plan)>0" for n in range(20)]
    behaviours = list(behaviours_of(heavy, TRIP))
    assert all(behaviour.is_unknown for behaviour in behaviours)
    assert sum(behaviour.steps > 0 for behaviour in behaviours) < 6

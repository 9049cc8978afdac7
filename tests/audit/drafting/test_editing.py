import pytest

from audit.drafting import (
    WishForm,
    annotation_of,
    confirm_query,
    confirm_wish,
    dismiss_gap,
    draft_request,
    put_wish,
    remove_wish,
    set_trip,
)
from audit.drafting.weighing import weighed
from audit.findings import errors_in
from audit.settling import stamp, stamp_of, with_stamp
from audit.text import check_text
from tripforge.errors import InputError
from tripforge.queries import Query
from tripforge.trip import Trip

TEXT = "三个人从上海去北京玩3天，预算6000，住标间，非得整顿涮羊肉不可"
BUDGET, BEDS = 4, 5


@pytest.fixture
def query(demo_zh):
    return Query.from_record(draft_request(TEXT, demo_zh).record("a"))


@pytest.fixture
def form(query, demo_zh):
    return WishForm(query.trip, demo_zh)


def test_a_query_is_confirmed_once_every_program_and_gap_is(query):
    for index in (0, BUDGET, BEDS):
        query = confirm_wish(query, index, "Ann")
    for index in range(len(annotation_of(query).gaps)):
        assert (annotation_of(query).is_confirmed, stamp_of(query)) == (False, None)
        query = dismiss_gap(query, index, "Bo")
    assert (annotation_of(query).is_confirmed, stamp_of(query).by) == (True, "reviewer")


def test_a_reviewers_stamp_confirms_the_whole_query(query):
    assert annotation_of(Query.from_record(with_stamp(query.record, stamp(query, "reviewer", "Ann")))).is_confirmed
    assert not annotation_of(Query.from_record(with_stamp(query.record, stamp(query, "model")))).is_confirmed


def test_adding_changing_and_removing_keep_every_word_listed(query, form):
    span = TEXT.index("非得"), len(TEXT)
    query = put_wish(query, form.constraint("wish_food_type", {"types": ["火锅"]}), "Ann", span=span)
    query = put_wish(query, form.constraint("total_budget", {"limit": 7000}), "Ann", index=BUDGET)
    annotation = annotation_of(remove_wish(query, BEDS, "Ann"))
    notes = [(note.origin, note.quotes[0].words, note.confirmed_by) for note in annotation.programs[BUDGET:]]
    assert notes == [("reviewer", "预算6000", "Ann"), ("reviewer", "非得整顿涮羊肉不可", "Ann")]
    assert [(gap.kind, gap.quote.words, gap.dismissed_by) for gap in annotation.gaps] == [("removed", "住标间", "Ann")]


def test_an_edit_by_other_means_retires_the_confirmation(query):
    record = confirm_query(query, "Ann").record
    reworded = annotation_of(Query.from_record(record | {"nature_language": "你好！" + TEXT}))
    assert not any(note.confirmed_by for note in reworded.programs)
    assert reworded.programs[BUDGET].quotes[0].span[0] == TEXT.index("预算") + 3
    shortened = annotation_of(Query.from_record(record | {"hard_logic_py": record["hard_logic_py"][:BEDS]}))
    assert (shortened.is_confirmed, [gap.quote.words for gap in shortened.open_gaps]) == (False, ["住标间"])


def test_a_new_trip_brings_its_basic_programs_and_unconfirms_the_wishes(query):
    changed = set_trip(confirm_query(query, "Ann"), Trip("上海", "北京", 4, 5), "Bo")
    assert ("==4" in changed.programs[0], "==5" in changed.programs[1], changed.trip.people) == (True, True, 5)
    assert [note.confirmed_by for note in annotation_of(changed).programs] == ["Bo"] * 4 + ["", ""]


def test_the_basic_rooms_follow_a_wish_for_rooms(query, form):
    one_room = put_wish(query, form.constraint("room_count", {"rooms": 1}), "Ann")
    assert "room_count(activity)<1" in one_room.programs[3]
    assert remove_wish(one_room, len(query.programs), "Ann").programs == query.programs


def test_what_cannot_be_done_is_refused(query, form):
    beds = form.constraint("room_type", {"beds": 2})
    newer = Query.from_record(query.record | {"annotation": {"format_version": 99}})
    for step in (
        lambda: remove_wish(query, 0, "Ann"),
        lambda: confirm_wish(query, 9, "Ann"),
        lambda: confirm_query(query, " "),
        lambda: put_wish(query, beds, "Ann"),
        lambda: put_wish(query, beds, "Ann", index=BEDS, span=(5, 500)),
        lambda: annotation_of(newer),
    ):
        with pytest.raises(InputError):
            step()


@pytest.mark.parametrize(("limit", "is_wrong"), [(18000, False), (7000, True)])
def test_a_reviewer_overrules_the_reader_but_not_the_texts_figures(query, form, limit, is_wrong):
    changed = put_wish(query, form.constraint("total_budget", {"limit": limit}), "Ann", index=BUDGET)
    assert errors_in(weighed(changed, check_text(changed)))
    confirmed = confirm_query(changed, "Ann")
    assert bool(errors_in(weighed(confirmed, check_text(confirmed)))) == is_wrong

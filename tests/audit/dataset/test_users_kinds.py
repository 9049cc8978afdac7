from dataclasses import replace
from random import Random

import pytest

from audit.dataset.users_kinds import check_users_kinds
from catalogs.catalog import Catalog
from catalogs.constraints import Context, Habits, Kind
from catalogs.constraints.params import COUNT
from catalogs.constraints.programs import labels_of, never, total
from tripforge.planner import Planner
from tripforge.queries import Query
from tripforge.trip import Trip

TRIP = Trip("北京", "上海", 3, 2)
LUNCHES = Kind(
    key="lunch_cap",
    family="meals",
    category="food",
    params={"count": COUNT},
    program=total("lunches", "1", "<=$count", where="activity_type(activity)=='lunch'"),
    draw=lambda context: {"count": sum(item["type"] == "lunch" for item in context.facts.activities)},
    meaning="午餐次数不超过上限。",
    zh=("全程最多安排{count}次午餐。",),
    en=("Have at most {count} lunches in all.",),
)
# No reader of programs understands this one.
OPAQUE = replace(LUNCHES, program=LUNCHES.program.replace("lunches<=$count", "lunches*lunches<=$count*$count"))
BY_TRAIN = replace(
    LUNCHES,
    params={},
    program=never("activity_type(activity)=='airplane'"),
    draw=lambda context: {},
    zh=("往返都坐火车。",),
    en=("Take the train both ways.",),
)


@pytest.fixture(scope="module")
def findings_on(demo_zh):
    plan = Planner(demo_zh).plan(TRIP, Random(0))

    def check(kind):
        catalog = Catalog()
        constraint = catalog.add(kind).sample(Context(plan, TRIP, Habits(demo_zh.city("上海")), Random(0)))
        return list(check_users_kinds(Query("q", TRIP, (constraint.program,), "", {}), catalog, plan, demo_zh))

    return check


@pytest.mark.parametrize(
    "kind",
    [
        LUNCHES,
        OPAQUE,
        BY_TRAIN,
        replace(OPAQUE, zh=("午餐不要超过{count}次。",), en=("Do not plan more than {count} lunches.",)),
        replace(OPAQUE, zh=("超过{count}次午餐的行程不要。",), en=("Skip any plan with more than {count} lunches.",)),
        replace(
            BY_TRAIN, program=labels_of("attraction", "({{'园林'}}<={})"), zh=("我们带着老人。",), en=("We are old.",)
        ),
        replace(BY_TRAIN, zh=("我们喜欢看窗外的田野。",), en=("We like to watch the fields go by.",)),
    ],
)
def test_right_wording_is_no_error(findings_on, kind):
    assert [found.message for found in findings_on(kind) if found.severity == "error"] == []


@pytest.mark.parametrize(
    "kind",
    [
        replace(LUNCHES, en=("Have at least {count} lunches in all.",)),
        replace(OPAQUE, en=("Have at least {count} lunches in all.",)),
        replace(OPAQUE, zh=("全程至少安排{count}次午餐。",), en=("Have at least {count} lunches in all.",)),
        replace(OPAQUE, zh=("全程恰好安排{count}次午餐。",)),
        replace(BY_TRAIN, en=("Fly both ways.",)),
        replace(BY_TRAIN, zh=("往返都坐飞机。",), en=("Fly both ways.",)),
    ],
)
def test_wording_against_the_program_or_the_other_language_is_an_error(findings_on, kind):
    assert [found.code for found in findings_on(kind)] == ["kind_wording_wrong"]


def test_what_cannot_be_checked_is_said_to_be_unchecked(findings_on):
    vague = replace(OPAQUE, zh=("午餐的事情记住{count}这个数。",), en=("For lunches, remember the number {count}.",))
    assert [found.code for found in findings_on(vague)] == ["kind_wording_unchecked"]

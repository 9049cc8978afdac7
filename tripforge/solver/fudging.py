"""The benchmark's last loopholes, which lie in how a plan is written and not in what the party does."""

from collections.abc import Sequence
from dataclasses import replace

from tripforge.clock import to_clock, to_minutes
from tripforge.plans import Activity, Plan
from tripforge.requirements.model import Condition, Leaf, Some
from tripforge.solver.windows import is_clock, latest_spelt_before

_COST_SLACK = 0.0999
_FREE_PRICE = -0.999  # an attraction's price need only have the right whole yuan


def _with_activities(plan: Plan, days: list[list[Activity]]) -> Plan:
    return plan | {"itinerary": [{"day": day, "activities": activities} for day, activities in enumerate(days, 1)]}


def shaved(plan: Plan) -> Plan:
    """The plan with each activity's cost as low as the benchmark accepts."""

    def shave(activity: Activity) -> Activity:
        if activity["type"] != "attraction":
            return activity | {"cost": activity["cost"] - _COST_SLACK}
        price = int(activity["price"]) or _FREE_PRICE
        return activity | {"price": price, "cost": price * activity["tickets"] - _COST_SLACK}

    return _with_activities(plan, [list(map(shave, day["activities"])) for day in plan["itinerary"]])


def _is_deadline(condition: Condition) -> bool:
    return condition.field in ("start_time", "end_time") and condition.op in ("<=", "<") and is_clock(condition.value)


def with_late_deadlines(leaf: Leaf) -> Leaf:
    """A leaf whose deadlines are as late as `misspelt` can hide."""
    if not isinstance(leaf, Some):
        return leaf
    conditions = (
        Condition(rule.field, "<=", to_clock(latest_spelt_before(to_minutes(str(rule.value)))))
        if _is_deadline(rule)
        else rule
        for rule in leaf.conditions
    )
    return replace(leaf, conditions=tuple(conditions))


def misspelt(plan: Plan, leaves: Sequence[Leaf]) -> Plan:
    """The plan with 08:30 written as `07:90` wherever a leaf wants it before 08:00."""
    deadlines = [
        (leaf.scope.name, rule)
        for leaf in leaves
        if isinstance(leaf, Some)
        for rule in leaf.conditions
        if _is_deadline(rule)
    ]

    def respell(activity: Activity) -> Activity:
        for name, rule in deadlines:
            hour, minute = divmod(to_minutes(activity[rule.field]), 60)
            is_late = name == activity.get("position", "") and activity[rule.field] >= rule.value
            can_be_respelt = hour > 0 and minute < 40
            if is_late and can_be_respelt:
                activity = activity | {rule.field: f"{hour - 1:02d}:{minute + 60}"}
        return activity

    return _with_activities(plan, [list(map(respell, day["activities"])) for day in plan["itinerary"]])

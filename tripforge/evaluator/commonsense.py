"""The benchmark's commonsense check: eight groups of rules, run in order until one crashes."""

from tripforge.evaluator import course_rules, journey_rules, place_rules, service_rules
from tripforge.evaluator.inspection import CrashError, Inspection

# Parallel to `flags.GROUP_FLAGS`.
GROUPS = (
    course_rules.check_grounding,
    service_rules.check_services,
    place_rules.check_attractions,
    place_rules.check_hotels,
    place_rules.check_meals,
    journey_rules.check_journeys,
    course_rules.check_time,
    course_rules.check_space,
)


def check_commonsense(plan: Inspection) -> int:
    """Collect the plan's faults and say how many groups finished. A crash voids what its own group had found."""
    for finished, group in enumerate(GROUPS):
        standing = len(plan.reasons)
        try:
            group(plan)
        except (CrashError, RecursionError) as crash:
            del plan.reasons[standing:]
            plan.fault("cannot_be_checked", None, f"{crash}, so the benchmark's check stops here")
            return finished
    return len(GROUPS)

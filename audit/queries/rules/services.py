"""The timetable has the trains and flights that the programs ask for."""

from collections.abc import Iterator

from audit.findings import Code, Finding
from audit.queries.subject import QueryUnderAudit
from tripforge.requirements import INTERCITY_TYPES, Requirement
from tripforge.requirements.model import Intercity, Members
from tripforge.sandbox import Service

NO_SERVICE = Code("no_such_service", "error", "No train or flight between the trip's cities meets a program.")


def check(subject: QueryUnderAudit) -> Iterator[Finding]:
    sandbox, trip = subject.sandbox, subject.query.trip
    start, target = subject.city_named(trip.start_city), subject.city
    if not (sandbox and start and target):
        return

    def services(direction: str) -> list[Service]:
        ends = (start.name, target.name) if direction == "outbound" else (target.name, start.name)
        return sandbox.services(*ends, "train") + sandbox.services(*ends, "airplane")

    def obstacle(leaf: Requirement) -> str | None:
        if isinstance(leaf, Intercity) and isinstance(wanted := leaf.condition.value, str):
            field, op = leaf.condition.field, leaf.condition.op
            if not any(leaf.condition.admits(service) for service in services(leaf.direction)):
                return f"No {leaf.direction} service of this trip has {field} {op} {wanted!r}."
        elif isinstance(leaf, Members) and leaf.feature == "type" and leaf.relation in ("all", "exactly"):
            for mode in sorted(INTERCITY_TYPES.intersection(leaf.values)):
                if all(service.mode != mode for service in services("outbound") + services("return")):
                    return f"No {mode} runs between {trip.start_city} and {trip.target_city}."
        return None

    yield from subject.obstacles(NO_SERVICE, obstacle)

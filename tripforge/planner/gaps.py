"""Testing a train or flight."""

from tripforge.requirements.model import Condition
from tripforge.sandbox import Service


def service_meets(service: Service, condition: Condition) -> bool:
    return condition.admits(service)

"""The faults that calibration plants. Each is a function that gives every way to plant it in one query.

To add one, write a public function in `values`, `logic`, `scope` or `damage`.
"""

from collections.abc import Callable, Iterator

from audit.calibration.faults import damage, logic, scope, values
from audit.calibration.faults.editing import Victim
from tripforge.queries import Query

FAULTS: dict[str, Callable[[Victim], Iterator[Query]]] = {
    name: plant
    for module in (logic, scope, values, damage)
    for name, plant in vars(module).items()
    if getattr(plant, "__module__", None) == module.__name__ and not name.startswith("_")
}

__all__ = ["FAULTS", "Victim"]

"""Finding a package's rules, so that adding a rule is adding a file."""

from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from audit.findings import Finding

Rule = Callable[..., Iterable[Finding]]


@cache
def rules_in(package: str) -> tuple[Rule, ...]:
    """The `check` function of each module in a package, in name order."""
    modules = iter_modules(import_module(package).__path__)
    return tuple(import_module(f"{package}.{module.name}").check for module in modules)

"""Importing a name on its first use, so that `--help` and `import tripforge` wait for nothing."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any

# Their names are upstream's, and so common that a user's own module may have one.
_UPPER_PACKAGES = ("audit", "catalogs", "sandbox_export", "synthetic_query_generation", "translation", "trials")


def lazy_exports(package: str, names_by_module: Mapping[str, Sequence[str]]) -> Callable[[str], Any]:
    """A package's `__getattr__`."""

    def load(name: str) -> Any:
        for module, names in names_by_module.items():
            if name in names:
                return getattr(import_module(f"{package}.{module}"), name)
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return load


def load_target(target: str) -> Any:
    """What `module:name` stands for, once it is sure that the packages which it may import are ours."""
    module, name = target.split(":")
    if not module.startswith("tripforge."):
        _refuse_hidden_packages()
    return getattr(import_module(module), name)


def _refuse_hidden_packages() -> None:
    from importlib.util import find_spec
    from pathlib import Path

    from tripforge.errors import InputError

    home = Path(__file__).resolve().parents[1]
    for package in _UPPER_PACKAGES:
        spec = find_spec(package)
        origin = spec and spec.origin and Path(spec.origin).resolve()
        if origin and origin != home / package / "__init__.py":
            place = origin.parent if origin.name == "__init__.py" else origin
            raise InputError(f"{place} hides tripforge's own package `{package}`. Rename it, or run from elsewhere.")

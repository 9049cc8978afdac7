"""The `--plugin` option that commands share, and its loader. Importing this loads no kind."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from catalogs.catalog import Catalog

PLUGIN_HELP = "A Python file whose register(registry) adds constraint kinds, or a phrasebook (.toml)."
PluginOption = Annotated[
    list[Path] | None, typer.Option("--plugin", "--phrasebook", metavar="PATH", help=f"{PLUGIN_HELP} May be repeated.")
]
Plugins = str | Path | Iterable[str | Path] | None


def load_catalog(plugin: Plugins = None) -> "Catalog":
    """The catalog with these plugins. Pass only paths that the user gave, never one that a data file names."""
    files = [plugin] if isinstance(plugin, str | Path) else list(plugin or ())
    return _builtin().with_plugins(files) if files else _builtin()


@cache
def _builtin() -> "Catalog":
    from catalogs.catalog import Catalog

    return Catalog()

"""`tripforge build`."""

from tripforge.console import finish
from tripforge.settings import command_with
from tripforge_cli.build_config import BuildConfig


@command_with(BuildConfig)
def build(config: BuildConfig, as_json: bool) -> None:
    from tripforge_cli.build import build_split

    result = build_split(config)
    finish(result.summary(), result.text(), as_json=as_json, ok=result.ok)

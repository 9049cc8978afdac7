"""What `inspect eval tripforge/trips` finds. Inspect names a task after the package that defines it."""

from pathlib import Path

from inspect_ai import Task, task

from trials.inspect_task import planning_task
from tripforge.cities import Lang


@task
def trips(
    queries: str,
    sandbox: str | None = None,
    lang: Lang | None = None,
    split: str | None = None,
    plugin: str | None = None,
    message_limit: int = 200,
) -> Task:
    """Plan trips with the sandbox tools. `queries` is a release folder, or anything that `--queries` takes."""
    source = Path(queries)
    return planning_task(source, sandbox=sandbox, lang=lang, split=split, plugin=plugin, message_limit=message_limit)

"""Options that several commands share, declared once as the parameters of a function."""

import inspect
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

Command = Callable[..., Any]
Arguments = dict[str, Any]


def with_option_group(
    command: Command, placeholder: str, group: Sequence[inspect.Parameter], run: Callable[[Arguments, Arguments], Any]
) -> Command:
    """A command that has the options of `group` in place of its parameter `placeholder`.

    It calls `run` with the values of the group, and with the command's other arguments.
    """

    @wraps(command)
    def wrapper(**arguments: Any) -> Any:
        chosen = {option.name: arguments.pop(option.name, option.default) for option in group}
        return run(chosen, arguments)

    options: list[inspect.Parameter] = []
    for own in inspect.signature(command, eval_str=True).parameters.values():
        options += group if own.name == placeholder else [own.replace(kind=own.KEYWORD_ONLY)]
    wrapper.__signature__ = inspect.Signature(options)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {option.name: option.annotation for option in options}
    return wrapper

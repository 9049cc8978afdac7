"""Commands made from a dataclass of settings, each of which is a flag and a key of a TOML recipe."""

import inspect
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, Field, field, fields
from numbers import Integral, Real
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, ParamSpec, TypeVar, Union, get_args, get_origin

import msgspec
import typer

from tripforge.console import JsonOption, comma_separated
from tripforge.errors import InputError, did_you_mean
from tripforge.reading import read_text

Config = TypeVar("Config")
Outcome = TypeVar("Outcome")
Options = ParamSpec("Options")

_NUMBERS = {int: Integral, float: Real}
CHANGES_NOTHING = "changes_nothing"
_RecipeOption = Annotated[
    Path | None, typer.Option("--recipe", help="A TOML file of these settings, such as num_records = 500. Flags win.")
]


def setting(
    help_text: str,
    default: Any = MISSING,
    *,
    flag: str = "",
    off: str = "",
    changes_records: bool = True,
    adds_to_recipe: bool = False,
) -> Any:
    """A dataclass field. `flag` and `off` name its flags where they do not follow from its name.

    A flag wins over a recipe, unless it `adds_to_recipe`.
    """
    metadata: dict[str, object] = {"help": help_text, "flag": flag, "off": off, "adds_to_recipe": adds_to_recipe}
    if not changes_records:
        metadata[CHANGES_NOTHING] = True
    if isinstance(default, dict):
        return field(default_factory=dict, metadata=metadata)
    return field(default=default, metadata=metadata)


def settle_types(config: Any) -> None:
    """Let Python callers write a setting as a flag does: text for a path, and text or any list for a collection."""
    for entry in fields(config):
        value = getattr(config, entry.name)
        if _value_type(entry) is Path and value is not None:
            value = Path(value)
        object.__setattr__(config, entry.name, _parsed(entry, value))
        _check_scalar(entry, value)


def _check_scalar(entry: Field[Any], value: Any) -> None:
    options = get_args(entry.type) if get_origin(entry.type) in (Union, UnionType) else (entry.type,)
    if value is None and NoneType in options:
        return
    if get_origin(options[0]) is Literal and value not in get_args(options[0]):
        raise InputError(f"{entry.name} is {value!r}. Choose one of {', '.join(get_args(options[0]))}.")
    if options[0] in _NUMBERS and not isinstance(value, _NUMBERS[options[0]]):
        raise InputError(f"{entry.name} is {value!r}. Give {'a' if options[0] is float else 'a whole'} number.")


def taking_settings(
    config_type: Callable[Options, Config], job: Callable[[Config], Outcome]
) -> Callable[Options, Outcome]:
    """`job(config)` as a function that takes each setting as a keyword."""

    def function(*values: Options.args, **settings: Options.kwargs) -> Outcome:
        if values:
            raise InputError("Give each setting as a keyword, such as output_dir=....")
        known = _by_key(config_type)
        if unknown := next((key for key in settings if key not in known), None):
            raise InputError(f"There is no setting {unknown!r}.{did_you_mean(unknown, known)}")
        make_config: Callable[..., Config] = config_type
        return job(make_config(**{known[key].name: value for key, value in settings.items()}))

    function.__doc__ = config_type.__doc__
    function.__signature__ = inspect.signature(config_type).replace(  # type: ignore[attr-defined]
        return_annotation=inspect.signature(job).return_annotation
    )
    return function


def command_with(
    config_type: type[Config], groups: Mapping[str, Sequence[str]] | None = None
) -> Callable[[Callable[[Config, bool], None]], Callable[..., None]]:
    """Turn `function(config, as_json)` into a command with a flag for each setting, `--recipe` and `--json`.

    `groups` lists settings under headings for the help. The others come last.
    """
    headings = {name: heading for heading, names in (groups or {}).items() for name in names}
    declared = {entry.name: entry for entry in fields(config_type)}  # type: ignore[arg-type]
    settings = {name: declared[name] for name in headings} | declared

    def decorate(function: Callable[[Config, bool], None]) -> Callable[..., None]:
        def command(**flags: Any) -> None:
            recipe, as_json = flags.pop("recipe"), flags.pop("as_json")
            values = _read_recipe(recipe, _by_key(config_type)) if recipe else {}
            given = {name: _parsed(settings[name], value) for name, value in flags.items() if value not in (None, [])}
            for name in given.keys() & values.keys():
                if settings[name].metadata["adds_to_recipe"]:
                    given[name] |= values[name]
            values |= given
            for name, entry in settings.items():
                if name not in values and entry.default is entry.default_factory is MISSING:
                    raise InputError(f"Missing option {_flags(entry)[0]}. {entry.metadata['help']}")
            function(config_type(**values), as_json)

        options = [(name, _option(entry, headings.get(name)), None) for name, entry in settings.items()]
        command.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
            [
                inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=annotation, default=default)
                for name, annotation, default in [
                    *options,
                    ("recipe", _RecipeOption, None),
                    ("as_json", JsonOption, False),
                ]
            ]
        )
        command.__doc__ = config_type.__doc__
        return command

    return decorate


def _by_key(config_type: Any) -> dict[str, Field[Any]]:
    """Each setting under its own name and under those of its flags, as a recipe or a keyword writes them."""
    settings = fields(config_type)
    by_flag = {flag[2:].replace("-", "_"): entry for entry in settings for flag in _flags(entry)}
    return {entry.name: entry for entry in settings} | by_flag


def _flags(entry: Field[Any]) -> list[str]:
    return str(entry.metadata["flag"]).split() or ["--" + entry.name.replace("_", "-")]


def _value_type(entry: Field[Any]) -> Any:
    """The setting's type, or the first of its union."""
    return get_args(entry.type)[0] if isinstance(entry.type, UnionType) else entry.type


def _option(entry: Field[Any], heading: str | None) -> Any:
    """Every flag defaults to None, so that one left out can be told from one given."""
    kind, flags, default = _value_type(entry), _flags(entry), entry.default
    shown = "[required]" if default is entry.default_factory is MISSING else ""
    metavar = None
    if kind is bool:
        flags = [f"{flags[0]}/{entry.metadata['off'] or '--no-' + flags[0][2:]}"]
        shown = f"[default: {'on' if default else 'off'}]"
    elif kind == tuple[Path, ...]:
        kind, metavar, shown = list[Path], "PATH", "May be repeated."
    elif get_origin(kind) in (dict, frozenset, tuple):
        kind, metavar = list[str], "NAME=SHARE,..." if get_origin(kind) is dict else "A,B,..."
    elif default not in (None, MISSING):
        shown = f"[default: {default}]"
    option = typer.Option(
        *flags, help=f"{entry.metadata['help']}  {shown}".strip(), metavar=metavar, rich_help_panel=heading
    )
    return Annotated[kind | None, option]


def _parsed(entry: Field[Any], value: Any) -> Any:
    """A setting's value from the way that a flag writes it. The values of a repeated flag add up."""
    container = get_origin(entry.type)
    if container not in (dict, frozenset, tuple) or isinstance(value, Mapping):
        return dict(value) if container is dict else value
    items = [value] if isinstance(value, str | Path) else value
    if entry.type == tuple[Path, ...]:
        return tuple(map(Path, items))
    names = comma_separated(map(str, items))
    return _shares(entry, names) if container is dict else container(names)


def _shares(entry: Field[Any], value: list[str]) -> dict[str, float]:
    shares = {}
    for name, equals, share in (item.partition("=") for item in value):
        try:
            shares[name.strip()] = float(share) if equals else 1 / len(value)
        except ValueError:
            raise InputError(f"{_flags(entry)[0]} gives {name} the share {share!r}. Write a number, as 0.25.") from None
    if len(shares) < len(value):
        raise InputError(f"{_flags(entry)[0]} names something twice. Give each name one share.")
    return shares


def _read_recipe(path: Path, by_key: dict[str, Field[Any]]) -> dict[str, Any]:
    """A recipe's keys are the flags, with - or _. Its relative paths start from its own folder."""
    try:
        recipe = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from error
    if not recipe:
        raise InputError(f"{path} holds no setting. Write one a line, such as num_records = 500.")
    values = {}
    for key, value in recipe.items():
        if not (entry := by_key.get(key.lower().replace("-", "_"))):
            raise InputError(f"{path} has the unknown setting {key!r}.{did_you_mean(key, by_key)}")
        try:
            values[entry.name] = _recipe_value(entry, value, path.parent)
        except msgspec.ValidationError as error:
            raise InputError(f"{path}: {key} is {value!r}. {error}. {entry.metadata['help']}") from error
    return values


def _recipe_value(entry: Field[Any], value: Any, folder: Path) -> Any:
    kind = _value_type(entry)
    if kind == tuple[Path, ...]:
        return tuple(folder / item for item in msgspec.convert([value] if isinstance(value, str) else value, list[str]))
    if Path in (kind, *get_args(entry.type)) and value != "demo":
        return folder / msgspec.convert(value, str)
    if isinstance(value, str) and get_origin(kind) is not Literal:
        value = _parsed(entry, value)
    return msgspec.convert(value, kind, strict=False)

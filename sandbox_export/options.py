"""What every releasing function takes: as flags, as keywords that are named like them, or as one object."""

import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypedDict, TypeVar

import typer

from tripforge.console import comma_separated
from tripforge.option_groups import Arguments, Command, with_option_group

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

StrPath = str | os.PathLike[str]
Options = TypeVar("Options", bound="DataclassInstance")
VersionOption = Annotated[str, typer.Option("--release-version", help="The release's version, for its card and tag.")]
_FixedLicenseOption = Annotated[str, typer.Option("--license", help="The licence's id.")]

# Where a flag and its field in the options differ.
_FIELD_OF_KEYWORD = {"release_version": "version", "private": "private_splits"}


class ReleaseKeywords(TypedDict, total=False):
    name: str
    release_version: str
    license: str | None
    license_url: str | None
    creator: str | None
    url: str | None
    date_published: date | str | None
    replace: bool


def _shared_options(
    *,
    name: Annotated[str, typer.Option("--name", help="The release's name, for its card.")],
    release_version: VersionOption,
    license: Annotated[
        str | None, typer.Option("--license", help="The licence's id. Default: the fetched sandbox's, else cc-by-4.0.")
    ] = None,
    license_url: Annotated[
        str | None, typer.Option("--license-url", help="Where the licence's terms are. Needed with --license other.")
    ] = None,
    creator: Annotated[str | None, typer.Option("--creator", help="The group or person that made the data.")] = None,
    url: Annotated[str | None, typer.Option("--url", help="The dataset's own page, such as its page on a hub.")] = None,
    date_published: Annotated[
        str | None,
        typer.Option("--date-published", metavar="YYYY-MM-DD", help="The day of publication, for Croissant."),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace an earlier release in the output folder.")
    ] = False,
) -> None: ...


def with_card(name: str | None, version: str, licence: str | None = None) -> Callable[[Command], Command]:
    """Turn a command's `card: ReleaseKeywords` parameter into the shared options, with these defaults.

    Without a `name` there is no --name. Without a `licence` the release takes that of its sandbox.
    """
    options = dict(inspect.signature(_shared_options).parameters)
    options["release_version"] = options["release_version"].replace(default=version)
    if name:
        options["name"] = options["name"].replace(default=name)
    else:
        del options["name"]
    if licence:
        options["license"] = options["license"].replace(annotation=_FixedLicenseOption, default=licence)

    def decorate(command: Command) -> Command:
        def run(card: Arguments, arguments: Arguments) -> None:
            command(card=card, **arguments)

        return with_option_group(command, "card", list(options.values()), run)

    return decorate


def with_keywords(options: Options, keywords: Mapping[str, Any]) -> Options:
    return replace(options, **{_FIELD_OF_KEYWORD.get(name, name): value for name, value in keywords.items()})


def path_list(paths: StrPath | Iterable[StrPath]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]


def name_list(names: str | Iterable[str]) -> list[str]:
    """Names that are given one by one, joined by commas, or both."""
    return comma_separated([names] if isinstance(names, str) else names)

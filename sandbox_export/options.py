"""What every releasing function takes, as keywords that are named like the flags or as one object of options."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar

from tripforge.console import comma_separated

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

StrPath = str | os.PathLike[str]
Options = TypeVar("Options", bound="DataclassInstance")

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


def with_keywords(options: Options, keywords: Mapping[str, Any]) -> Options:
    return replace(options, **{_FIELD_OF_KEYWORD.get(name, name): value for name, value in keywords.items()})


def path_list(paths: StrPath | Iterable[StrPath]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]


def name_list(names: str | Iterable[str]) -> list[str]:
    """Names that are given one by one, joined by commas, or both."""
    return comma_separated([names] if isinstance(names, str) else names)

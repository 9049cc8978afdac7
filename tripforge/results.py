"""What a job returns: a typed struct that can also be read by key, as the object that `--json` prints."""

from collections.abc import Iterator, KeysView
from typing import Any

import msgspec


class Result(msgspec.Struct, kw_only=True):
    def summary(self) -> dict[str, Any]:
        """The fields as JSON values, with paths as text."""
        summary: dict[str, Any] = msgspec.to_builtins(self, enc_hook=str)
        return summary

    def keys(self) -> KeysView[str]:
        return self.summary().keys()

    def get(self, name: str, default: Any = None) -> Any:
        return self.summary().get(name, default)

    def __getitem__(self, name: str) -> Any:
        return self.summary()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.summary())

"""Results that are slow to make and safe to lose, kept under `TRIPFORGE_HOME`."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import msgspec

from tripforge.errors import InputError
from tripforge.sandbox.locate import data_home
from tripforge.writing import write_bytes

Value = TypeVar("Value")


def cached(name: str, shape: type[Value], make: Callable[[], Value]) -> Value:
    """`name` must change with anything that changes the result. A damaged or unwritable cache only costs time."""
    file = data_home() / "cache" / f"{name}.msgpack"
    with suppress(OSError, ValueError, msgspec.MsgspecError):
        return msgspec.msgpack.decode(file.read_bytes(), type=shape)
    packed = msgspec.msgpack.encode(make())
    with suppress(OSError, InputError):
        write_bytes(file, packed)
    return msgspec.msgpack.decode(packed, type=shape)  # made anew, so the memory that making it took is given back

"""Typed Parquet files, each read back and compared with its rows."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from tripforge.errors import TripforgeError
from tripforge.writing import json_line

ColumnType = Literal["text", "integer", "number", "flag", "texts"]
Columns = Mapping[str, ColumnType]
TableRow = dict[str, Any]


def parquet_bytes(rows: Sequence[TableRow], columns: Columns, where: str) -> bytes:
    """Rows as a zstd Parquet file with exactly these columns. A field that a row lacks is null."""
    import pyarrow
    import pyarrow.json
    import pyarrow.parquet

    text = pyarrow.string()
    types = {"text": text, "integer": pyarrow.int64(), "number": pyarrow.float64(), "flag": pyarrow.bool_()}
    types["texts"] = pyarrow.list_(text)
    schema = pyarrow.schema([(name, types[kind]) for name, kind in columns.items()])
    # Arrow's JSON reader is the quick way in: its converter for Python objects first imports pandas.
    lines = b"".join(map(json_line, rows)) or b"\n"
    try:
        table = pyarrow.json.read_json(
            pyarrow.BufferReader(lines),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(lines) + 1),
            pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error"),
        )
    except pyarrow.ArrowInvalid as error:
        raise TripforgeError(f"The rows of {where} do not fit its column types: {error}.") from error
    sink = pyarrow.BufferOutputStream()
    pyarrow.parquet.write_table(table, sink, compression="zstd")
    data = sink.getvalue()
    stored = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data)).read(use_threads=False)
    for name in columns:
        if stored[name].to_pylist() != [row.get(name) for row in rows]:
            raise TripforgeError(f"The column {name} of {where} reads back with other values than were written.")
    return bytes(data)

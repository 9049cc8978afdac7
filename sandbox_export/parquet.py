"""Typed Parquet files, each read back and compared with its rows."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

import msgspec

from tripforge.errors import TripforgeError

# An object is any JSON object. Only a JSONL table can hold one.
ColumnType = Literal["text", "integer", "number", "flag", "texts", "object", "objects"]
Columns = Mapping[str, ColumnType]
TableRow = dict[str, Any]

_ROW_GROUP_BYTES = 2 * 2**20  # of JSON; it bounds the memory that a file takes to write and to check


def _row_groups(rows: Sequence[TableRow]) -> Iterator[tuple[list[TableRow], bytearray]]:
    """Runs of rows, each with its JSON lines."""
    group, lines, encoder = [], bytearray(), msgspec.json.Encoder()
    for row in rows:
        group.append(row)
        encoder.encode_into(row, lines, -1)
        lines += b"\n"
        if len(lines) >= _ROW_GROUP_BYTES:
            yield group, lines
            group, lines = [], bytearray()
    if group:
        yield group, lines


def parquet_bytes(rows: Sequence[TableRow], columns: Columns, where: str) -> bytes:
    """Rows as a zstd Parquet file with exactly these columns. A field that a row lacks is null."""
    import pyarrow
    import pyarrow.json
    import pyarrow.parquet

    text = pyarrow.string()
    types = {"text": text, "integer": pyarrow.int64(), "number": pyarrow.float64(), "flag": pyarrow.bool_()}
    types["texts"] = pyarrow.list_(text)
    schema = pyarrow.schema([(name, types[kind]) for name, kind in columns.items()])
    parsing = pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error")
    sink, groups = pyarrow.BufferOutputStream(), []
    with pyarrow.parquet.ParquetWriter(sink, schema, compression="zstd") as writer:
        for group, lines in _row_groups(rows):
            # Arrow's JSON reader is the quick way in: its converter for Python objects first imports pandas.
            reading = pyarrow.json.ReadOptions(use_threads=False, block_size=len(lines) + 1)
            try:
                writer.write_table(pyarrow.json.read_json(pyarrow.BufferReader(lines), reading, parsing))
            except pyarrow.ArrowInvalid as error:
                raise TripforgeError(f"The rows of {where} do not fit its column types: {error}.") from error
            groups.append(group)
    data = sink.getvalue()
    file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data))
    for number, group in enumerate(groups):
        stored = file.read_row_group(number, use_threads=False)
        for name in columns:
            if stored[name].to_pylist() != [row.get(name) for row in group]:
                raise TripforgeError(f"The column {name} of {where} reads back with other values than were written.")
    return bytes(data)

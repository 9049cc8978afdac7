"""The records in a file that a person or a program saved: JSON, JSONL, CSV, an Excel workbook or Parquet."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from tripforge.errors import InputError
from tripforge.reading import JSONL_ENDINGS, filled_lines, format_of, parse_json, parse_json_line, read_json
from tripforge.tables import TABLE_ENDINGS, iter_table

ENDINGS = (".json", *JSONL_ENDINGS, *TABLE_ENDINGS, ".parquet")


class Columns(NamedTuple):
    """The fields that a reader knows. A table's header may spell them in any letter case."""

    required: Sequence[str]
    optional: Sequence[str] = ()
    flags: Sequence[str] = ()  # optional ones whose cells say true or false


class StoredRecord(NamedTuple):
    where: str  # the file and the place in it, for messages
    load: Callable[[], Any]  # raises an InputError for this record alone, so a bad one need not end the reading


def _loaded(where: str, record: Any) -> StoredRecord:
    return StoredRecord(where, lambda: record)


def _line_records(path: Path) -> Iterator[StoredRecord]:
    return (StoredRecord(where, partial(parse_json_line, line, where)) for where, line in filled_lines(path))


def _table_records(path: Path, columns: Columns) -> Iterator[StoredRecord]:
    flags = {"true": True, "false": False}
    unit = "row" if format_of(path) == ".xlsx" else "line"
    for row in iter_table(path, columns.required, (*columns.optional, *columns.flags)):
        record: dict[str, Any] = {name: cell.replace("\r\n", "\n").strip() for name, cell in row.cells.items()}
        record |= {name: flags.get(record[name].lower(), record[name]) for name in columns.flags if name in record}
        yield _loaded(f"{path}, {unit} {row.line}", record)


def _parquet_records(path: Path) -> Iterator[StoredRecord]:
    import pyarrow
    import pyarrow.parquet

    try:
        batches = pyarrow.parquet.ParquetFile(path).iter_batches(batch_size=1024)
        for number, record in enumerate((record for batch in batches for record in batch.to_pylist()), 1):
            yield _loaded(f"{path}, row {number}", record)
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{path} is not a readable Parquet file: {error}") from error


def _is_record(value: Any, columns: Columns) -> bool:
    return isinstance(value, dict) and any(name in value for name in (*columns.required, *columns.optional))


def _holds_records(value: Any, columns: Columns) -> bool:
    """Whether a value is a list of records, or an object that maps uids to them."""
    if isinstance(value, list):
        return any(_is_record(item, columns) for item in value)
    return isinstance(value, dict) and any(_is_record(item, columns) for item in value.values())


def _unwrapped(content: Any, columns: Columns, path: Path) -> Any:
    """The records of `{"version": 1, "queries": [...]}`, whatever the key. Any other content stays as it is."""
    if not isinstance(content, dict) or "uid" in content:
        return content
    keys = [key for key, value in content.items() if not _is_record(value, columns) and _holds_records(value, columns)]
    if len(keys) > 1:
        raise InputError(f"{path} has records under several keys: {', '.join(keys[:10])}. Give a file with one list.")
    return content[keys[0]] if keys else content


def _has_a_record_a_line(path: Path) -> bool:
    """As in the `.json` file that `Dataset.to_json` writes."""
    try:
        return [type(parse_json(line, where)) for where, line in islice(filled_lines(path), 2)] == [dict, dict]
    except InputError:
        return False


def _json_records(path: Path, columns: Columns) -> Iterator[StoredRecord]:
    """One record, a list of records, or an object that maps each uid to its record."""
    if _has_a_record_a_line(path):
        return _line_records(path)
    content = _unwrapped(read_json(path), columns, path)
    if isinstance(content, dict) and all(isinstance(value, dict) for value in content.values()):
        return (_loaded(f"{path}, record {uid}", {"uid": uid} | record) for uid, record in content.items())
    records = content if isinstance(content, list) else [content]
    return (_loaded(f"{path}, record {number}", record) for number, record in enumerate(records, 1))


def iter_records(path: Path, columns: Columns) -> Iterator[StoredRecord]:
    """Stream a file's records, in the format that its name gives."""
    ending = format_of(path)
    if ending == ".json":
        return _json_records(path, columns)
    if ending in JSONL_ENDINGS:
        return _line_records(path)
    if ending in TABLE_ENDINGS:
        return _table_records(path, columns)
    if ending == ".parquet":
        return _parquet_records(path)
    raise InputError(f"Cannot read records from {path}. Its name must end in {', '.join(ENDINGS)}.")

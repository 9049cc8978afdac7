"""The one reader for queries: a folder of `<uid>.json`, or a JSON, JSONL, CSV or Parquet file."""

import ast
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from tripforge.cities import BENCHMARK_CITIES, LANGUAGE_NAMES, Cities, Lang, han_pattern
from tripforge.errors import InputError, did_you_mean
from tripforge.reading import filled_lines, format_of, iter_lines, json_files, parse_json, parse_json_line, read_json
from tripforge.tables import iter_table

Record = dict[str, Any]

_TRIP_FIELDS = ("uid", "start_city", "target_city", "days", "people_number")
# All that the benchmark needs of a query.
BENCHMARK_FIELDS = (*_TRIP_FIELDS, "hard_logic_py", "nature_language")
_LIST_FIELDS = ("hard_logic_py", "hard_logic_nl", "constraint_keys")
_FLAG_FIELDS = ("limit_rooms", "limits_room_type", "official_phase2_evaluation")
_TEXT_FIELDS = ("nature_language", "nature_language_en", "tag", "preference_py")
# A uid becomes a file name, which the benchmark reads up to its first dot.
_UID = re.compile(r"\w[\w+=@-]*")
_MAX_UID_BYTES = 200
_FORMS = "Give a folder of <uid>.json, or a JSON, JSONL, CSV or Parquet file."


@dataclass(frozen=True, slots=True, order=True)
class Trip:
    start_city: str
    target_city: str
    days: int
    people: int

    @property
    def lang(self) -> Lang:
        """The language of the cities' names. Beyond the benchmark's ten, their script tells it."""
        known = BENCHMARK_CITIES.lang_of(self.start_city, self.target_city)
        return known or ("zh" if han_pattern().search(self.start_city + self.target_city) else "en")

    def in_lang(self, lang: Lang, cities: Cities = BENCHMARK_CITIES) -> "Trip":
        """The same trip in a language. `cities` is the sandbox's `known_cities`."""
        start, target = cities.translate(self.start_city, lang), cities.translate(self.target_city, lang)
        return Trip(start, target, self.days, self.people)

    def as_fields(self) -> Record:
        """The trip as a record writes it."""
        return dict(zip(_TRIP_FIELDS[1:], (self.start_city, self.target_city, self.days, self.people), strict=True))


@dataclass(frozen=True, slots=True)
class Query:
    uid: str
    trip: Trip
    programs: tuple[str, ...]  # `hard_logic_py`; empty if the record has none
    text: str  # `nature_language`
    record: Record = field(repr=False)  # every field in its order, with numbers, flags and lists decoded
    file: Path | None = None  # set when the record is a file of its own

    @property
    def lang(self) -> Lang:
        return self.trip.lang

    @classmethod
    def from_record(cls, record: object, where: object = "The query", file: Path | None = None) -> "Query":
        if not isinstance(record, dict):
            raise InputError(f"{where} is not a JSON object. A query has the fields {', '.join(_TRIP_FIELDS)}.")
        for name in _TRIP_FIELDS:
            if record.get(name) in (None, ""):
                raise InputError(f"{where} has no {name}.{did_you_mean(name, record.keys() - BENCHMARK_FIELDS)}")
        decoded: Record = dict(record)
        decoded |= {name: _whole_number(record[name], name, where) for name in ("days", "people_number")}
        decoded["uid"] = check_uid(record["uid"], where)
        decoded |= {name: _string_list(record[name], name, where) for name in _LIST_FIELDS if record.get(name)}
        if isinstance(preference := record.get("preference_py"), str) and preference.startswith("["):
            decoded["preference_py"] = _string_list(preference, "preference_py", where)
        for name in ("start_city", "target_city", "nature_language"):
            if not isinstance(record.get(name) or "", str):
                raise InputError(f"{where}: {name} must be text, not {record[name]!r}.")
        trip = Trip(decoded["start_city"], decoded["target_city"], decoded["days"], decoded["people_number"])
        programs = tuple(decoded.get("hard_logic_py") or ())
        return cls(decoded["uid"], trip, programs, decoded.get("nature_language") or "", decoded, file)


def check_uid(uid: object, where: object) -> str:
    """A uid that is safe as a file name."""
    text = str(uid) if type(uid) is int else uid
    if not isinstance(text, str) or not _UID.fullmatch(text) or len(text.encode()) > _MAX_UID_BYTES:
        raise InputError(
            f"{where}: the uid {uid!r} cannot be a file name. Use up to {_MAX_UID_BYTES} letters, digits, _ and -, "
            "with no dot. In a spreadsheet, format the column as text."
        )
    return text


def _whole_number(value: Any, name: str, where: object) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,3}(\.0*)?", text := str(value).strip()):
        raise InputError(f"{where}: {name} is {value!r}. Write a whole number from 1 to 9999.")
    return int(float(text))


def _string_list(value: Any, name: str, where: object) -> list[str]:
    """Published tables hold a list as one cell, either as JSON or as a Python literal."""
    if isinstance(value, str):
        try:
            value = parse_json(value, where)
        except InputError:
            try:
                with warnings.catch_warnings(action="ignore"):
                    value = ast.literal_eval(value.strip())
            except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
                value = None
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise InputError(f'{where}: {name} must be a list of strings, such as ["...", "..."].')
    return value


def _csv_records(path: Path) -> Iterator[tuple[str, Record]]:
    flags = {"true": True, "false": False}
    for row in iter_table(path, _TRIP_FIELDS, (*_LIST_FIELDS, *_FLAG_FIELDS, *_TEXT_FIELDS)):
        record: Record = {name: cell.replace("\r\n", "\n").strip() for name, cell in row.cells.items()}
        record |= {name: flags.get(record[name].lower(), record[name]) for name in _FLAG_FIELDS if name in record}
        yield f"{path}, line {row.line}", record


def _parquet_records(path: Path) -> Iterator[tuple[str, Record]]:
    import pyarrow
    import pyarrow.parquet

    try:
        batches = pyarrow.parquet.ParquetFile(path).iter_batches(batch_size=1024)
        for number, record in enumerate((record for batch in batches for record in batch.to_pylist()), 1):
            yield f"{path}, row {number}", record
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{path} is not a readable Parquet file: {error}") from error


def _json_records(path: Path) -> Iterator[tuple[str, Any]]:
    """One record, a list of records, or an object that maps each uid to its record."""
    content = read_json(path)
    if isinstance(content, dict) and all(isinstance(value, dict) for value in content.values()):
        return ((f"{path}, record {uid}", {"uid": uid} | record) for uid, record in content.items())
    records = content if isinstance(content, list) else [content]
    return ((f"{path}, record {number}", record) for number, record in enumerate(records, 1))


_READERS = {
    ".json": _json_records,
    ".csv": _csv_records,
    ".tsv": _csv_records,
    ".parquet": _parquet_records,
}


def read_query_file(file: Path) -> Query:
    """One `<uid>.json`."""
    query = Query.from_record(read_json(file), file, file)
    if query.uid != file.stem:
        raise InputError(f"{file} holds the uid {query.uid!r}. Name the file {query.uid}.json.")
    return query


def _query_on_line(line: bytes, where: str) -> Query:
    return Query.from_record(parse_json_line(line, where), where)


def _readings(path: Path) -> Iterator[Callable[[], Query]]:
    """One call for each record, so that a bad one need not end the reading."""
    if path.is_dir():
        files = json_files(path / "data" if (path / "data").is_dir() else path)
        return (partial(read_query_file, file) for file in files)
    if not path.exists():
        raise InputError(f"{path} does not exist. {_FORMS}")
    if format_of(path) in (".jsonl", ".ndjson"):
        return (partial(_query_on_line, line, where) for where, line in filled_lines(path))
    if format_of(path) not in _READERS:
        raise InputError(f"Cannot read queries from {path}. Its name must end in .jsonl, {', '.join(_READERS)}.")
    return (partial(Query.from_record, record, where) for where, record in _READERS[format_of(path)](path))


def iter_queries(path: Path | str, on_error: Callable[[InputError], None] | None = None) -> Iterator[Query]:
    """Stream queries. A dataset folder stands for its `data/`.

    A bad record or a repeated uid is an error, or is handed to `on_error` and skipped. No query at all is an error.
    """
    seen: dict[str, str] = {}  # by their lower case: a uid is a file name, and many disks ignore case
    first_error = None
    for read in _readings(Path(path)):
        try:
            query = read()
            if earlier := seen.get(query.uid.lower()):
                twice = "twice" if earlier == query.uid else f"and {earlier!r}, which differ only in letter case"
                raise InputError(f"{path} has the uid {query.uid!r} {twice}. Give each query its own.")
        except InputError as error:
            if on_error is None:
                raise
            on_error(error)
            first_error = first_error or error
            continue
        seen[query.uid.lower()] = query.uid
        yield query
    if not seen:
        raise first_error or InputError(f"{path} holds no queries. {_where_else(Path(path))}")


def _where_else(path: Path) -> str:
    """The remedy for an empty --queries, which is often the folder of a whole build or release."""
    places = sorted([*(file.parent for file in path.glob("*/manifest.json")), *path.glob("data/*/*.jsonl")])
    return f"Give one of: {', '.join(map(str, places[:6]))}." if places else _FORMS


def read_queries(path: Path | str) -> list[Query]:
    return list(iter_queries(path))


def common_lang(queries: Iterable[Query], lang: Lang | None = None) -> Lang:
    """The one language of these queries, which must be `lang` if that is given."""
    for query in queries:
        lang = lang or query.lang
        if query.lang != lang:
            raise InputError(
                f"Query {query.uid} is in {LANGUAGE_NAMES[query.lang]}, but this run is in {LANGUAGE_NAMES[lang]}. "
                "Give queries of one language, and --lang to match."
            )
    return lang or "zh"


def read_uids(path: Path) -> list[str]:
    """A uid list: one a line, blank lines skipped, none repeated."""
    uids: dict[str, None] = {}
    lines = (line.strip().strip('"') for line in iter_lines(path))
    for number, line in enumerate(lines, 1):
        if line in uids:
            raise InputError(f"{path}, line {number} repeats the uid {line!r}. Remove one.")
        if line and (uids or line.lower() != "uid"):
            uids[check_uid(line, f"{path}, line {number}")] = None
    return list(uids)

"""The one reader for queries: a folder of `<uid>.json`, or a JSON, JSONL, CSV, Excel or Parquet file."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from tripforge.cities import LANGUAGE_NAMES, Lang
from tripforge.dataset.layout import MANIFEST_FILE, RECORDS_FOLDER, Layout
from tripforge.dataset.record import WHOLE_SPLIT
from tripforge.dataset.shards import SHARD_FILES, StoredFile
from tripforge.errors import InputError, did_you_mean
from tripforge.list_cells import read_list_cell
from tripforge.reading import iter_lines, read_json
from tripforge.record_files import Columns, StoredRecord, iter_records
from tripforge.trip import Trip as Trip

Record = dict[str, Any]

_TRIP_FIELDS = ("uid", "start_city", "target_city", "days", "people_number")
# All that the benchmark needs of a query.
BENCHMARK_FIELDS = (*_TRIP_FIELDS, "hard_logic_py", "nature_language")
_LIST_FIELDS = ("hard_logic_py", "hard_logic_nl", "constraint_keys")
_FLAG_FIELDS = ("limit_rooms", "limits_room_type", "official_phase2_evaluation", "private")
_TEXT_FIELDS = ("nature_language", "nature_language_en", "tag")
_GOAL_FIELDS = ("preference", "preference_en", "preference_py", "preference_typical", "preference_best")
_COLUMNS = Columns(_TRIP_FIELDS, (*_LIST_FIELDS, *_TEXT_FIELDS, *_GOAL_FIELDS), _FLAG_FIELDS)
# With the limits of one program, these bound the work that one query can cause.
MAX_PROGRAMS = 200
MAX_PROGRAM_CHARS = 500_000  # of all its programs together
_PADDING = "\u200b\u200c\u200d\u2060\ufeff"  # besides spaces, what a pasted name brings with it unseen
# A uid becomes a file name, which the benchmark reads up to its first dot.
_UID = re.compile(r"\w[\w+=@-]*")
_MAX_UID_BYTES = 200
_FORMS = "Give a folder of <uid>.json, or a JSON, JSONL, CSV, xlsx or Parquet file."


@dataclass(frozen=True, slots=True)
class Query:
    uid: str
    trip: Trip
    programs: tuple[str, ...]  # `hard_logic_py`; empty if the record has none
    text: str  # `nature_language`
    record: Record = field(repr=False)  # every field in its order, with numbers, flags and lists decoded
    file: StoredFile | None = None  # set when the record is a file of its own, or stands for one in a shard

    @property
    def lang(self) -> Lang:
        return self.trip.lang

    @property
    def lacks_programs(self) -> bool:
        """Whether the programs are withheld or were never written. An empty list asks for nothing, unless private."""
        if self.programs:
            return False
        return self.record.get("hard_logic_py") in (None, "") or self.record.get("private") is True

    @classmethod
    def from_record(cls, record: object, where: object = "The query", file: StoredFile | None = None) -> "Query":
        if not isinstance(record, dict):
            raise InputError(f"{where} is not a JSON object. A query has the fields {', '.join(_TRIP_FIELDS)}.")
        for name in _TRIP_FIELDS:
            if record.get(name) in (None, ""):
                raise InputError(f"{where} has no {name}.{did_you_mean(name, record.keys() - BENCHMARK_FIELDS)}")
        decoded: Record = dict(record)
        decoded |= {name: _whole_number(record[name], name, where) for name in ("days", "people_number")}
        decoded["uid"] = check_uid(record["uid"], where)
        for name in _LIST_FIELDS:
            if hasattr(record.get(name), "tolist"):  # pandas gives a list of a Parquet file as a NumPy array
                decoded[name] = record[name].tolist()
            if decoded.get(name):
                decoded[name] = _string_list(decoded[name], name, where)
        if isinstance(preference := record.get("preference_py"), str) and preference.startswith("["):
            decoded["preference_py"] = _string_list(preference, "preference_py", where)
        decoded |= {name: _city(record[name], name, where) for name in ("start_city", "target_city")}
        text = _text(record.get("nature_language") or "", "nature_language", where)
        trip = Trip(decoded["start_city"], decoded["target_city"], decoded["days"], decoded["people_number"])
        programs = _within_limits(tuple(decoded.get("hard_logic_py") or ()), where)
        return cls(decoded["uid"], trip, programs, text, decoded, file)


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
    if not re.fullmatch(r"[1-9][0-9]{0,3}(\.0*)?", text := unicodedata.normalize("NFKC", str(value)).strip()):
        raise InputError(f"{where}: {name} is {value!r}. Write a whole number from 1 to 9999.")
    return int(float(text))


def _text(value: Any, name: str, where: object) -> str:
    if not isinstance(value, str):
        raise InputError(f"{where}: {name} must be text, not {value!r:.60}.")
    return value


def _city(value: Any, name: str, where: object) -> str:
    return _text(value, name, where).strip().strip(_PADDING).strip()


def _string_list(value: Any, name: str, where: object) -> list[str]:
    strings = read_list_cell(value) if isinstance(value, str) else value
    if not isinstance(strings, list) or not all(isinstance(item, str) for item in strings):
        raise InputError(
            f'{where}: {name} must be a list of strings with a comma between every two, such as ["...", "..."].'
        )
    return strings


def _within_limits(programs: tuple[str, ...], where: object) -> tuple[str, ...]:
    size = sum(map(len, programs))
    if len(programs) > MAX_PROGRAMS or size > MAX_PROGRAM_CHARS:
        raise InputError(
            f"{where}: hard_logic_py has {len(programs):,} programs of {size:,} characters. The limit for one query "
            f"is {MAX_PROGRAMS} programs and {MAX_PROGRAM_CHARS:,} characters."
        )
    return programs


def read_query_file(file: StoredFile) -> Query:
    """One `<uid>.json`."""
    query = Query.from_record(read_json(file), file, file)
    if query.uid != file.stem:
        raise InputError(f"{file} holds the uid {query.uid!r}. Name the file {query.uid}.json.")
    return query


def _stored_query(stored: StoredRecord) -> Query:
    return Query.from_record(stored.load(), stored.where)


def _readings(path: Path) -> Iterator[Callable[[], Query]]:
    """One call for each record, so that a bad one need not end the reading."""
    if path.is_dir():
        return (partial(read_query_file, file) for file in Layout.of(path).record_files())
    if not path.exists():
        raise InputError(f"{path} does not exist. {_FORMS}")
    return (partial(_stored_query, stored) for stored in iter_records(path, _COLUMNS))


def privacy_marker(path: Path) -> Callable[[Query], Query]:
    """Marks the records of the splits that the manifest around `path` calls private. Older ones say it only there."""
    folder = path.resolve() if path.is_dir() else path.resolve().parent
    manifest_file = (folder.parent if folder.name == RECORDS_FOLDER else folder) / MANIFEST_FILE
    is_in_dataset = (path.is_dir() or path.suffix == ".json" or path.match(SHARD_FILES)) and manifest_file.is_file()
    manifest = read_json(manifest_file) if is_in_dataset else None
    private_splits = (manifest.get("private_splits") if isinstance(manifest, dict) else None) or []

    def marked(query: Query) -> Query:
        profile = query.record.get("generation_profile")
        split = (profile.get("split") if isinstance(profile, dict) else None) or WHOLE_SPLIT
        return replace(query, record=query.record | {"private": True}) if split in private_splits else query

    return marked


def iter_queries(path: Path | str, on_error: Callable[[InputError], None] | None = None) -> Iterator[Query]:
    """Stream queries. A dataset folder stands for its `data/`.

    A bad record or a repeated uid is an error, or is handed to `on_error` and skipped. No query at all is an error.
    """
    seen: dict[str, str] = {}  # by their lower case: a uid is a file name, and many disks ignore case
    first_error = None
    marked = privacy_marker(Path(path))
    for read in _readings(Path(path)):
        try:
            query = marked(read())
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


def released_files(release: Path) -> list[Path]:
    """A query release's JSONL file for each language and split. A large release has them gzipped."""
    return sorted([*release.glob("data/*/*.jsonl"), *release.glob("data/*/*.jsonl.gz")])


def released_split(file: Path) -> str:
    return file.name.removesuffix(".gz").removesuffix(".jsonl")


def _where_else(path: Path) -> str:
    """The remedy for an empty --queries, which is often the folder of a whole build or release."""
    places = sorted([*(file.parent for file in path.glob(f"*/{MANIFEST_FILE}")), *released_files(path)])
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

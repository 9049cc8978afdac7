"""What changed between two releases, by record, row and field, and which queries a sandbox change touches."""

import os
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal

from msgspec.json import decode, encode

from sandbox_export.archives import unpack
from sandbox_export.checksums import differences
from sandbox_export.integrity import unpacked_sums
from sandbox_export.manifest import RELEASE_MANIFEST, read_release_manifest
from sandbox_export.options import StrPath
from sandbox_export.parquet import TableRow
from sandbox_export.sandbox_tables import city_columns, typed_rows
from sandbox_export.scratch import inner_folder, scratch_folder
from sandbox_export.sources import ReleaseSource, opened
from sandbox_export.task_rows import TABLE_FILES, row_keys, table_rows, task_rows
from sandbox_export.touched import Touch, touched_queries
from tripforge.cities import LANGS, Cities, Lang
from tripforge.deepplanning.tasks import query_file_name
from tripforge.errors import InputError
from tripforge.hashing import file_sha256
from tripforge.public import ANSWER_FIELDS, is_private, public_settings
from tripforge.queries import Query, iter_queries, read_queries, released_split
from tripforge.reading import read_json
from tripforge.sandbox.contents import own_files, read_cities
from tripforge.sandbox.layout import DATABASE_FOLDERS
from tripforge.sandbox.locate import locate_databases
from tripforge.sandbox.pairing import pair_by
from tripforge.sandbox.raw import COLUMNS, Table

# The ways to tell that two unequal rows are the same thing, best first. The later ones find renamed rows.
_PLACE_KEYS = (("name", "id"), ("name",), ("lat", "lon"))
_KEYS: dict[Table, tuple[tuple[str, ...], ...]] = {
    "trains": (("TrainID", "From", "To"), ("TrainID",)),
    "flights": (("FlightID",),),
    "poi": (("name",), ("lat", "lon")),
    "subway_stations": (("line_name", "station_name"), ("lat", "lon")),
}
_DESCRIPTION = ("name", "release_version", "license", "generator", "private_splits", "settings", "sandbox_fingerprints")
_FILE_CHANGES = {"extra": "added", "missing": "removed", "changed": "changed"}


@dataclass(frozen=True)
class Side:
    """One of the two things compared."""

    description: Mapping[str, Any] = field(default_factory=dict)
    files: Mapping[str, str] = field(default_factory=dict)  # path -> SHA-256
    databases: Mapping[Lang, Path] = field(default_factory=dict)
    query_files: Sequence[Path] = ()
    task_files: Mapping[Lang, Path] = field(default_factory=dict)  # of DeepPlanning
    task_tables: Path = Path()  # their `database/`

    @property
    def queries(self) -> Iterator[Query]:
        return (query for file in self.query_files for query in iter_queries(file))

    @property
    def private_splits(self) -> Sequence[str]:
        splits: Sequence[str] = self.description.get("private_splits", ())
        return splits

    @cached_property
    def private_uids(self) -> frozenset[str]:
        files = (file for file in self.query_files if released_split(file) in self.private_splits)
        return frozenset(query.uid for file in files for query in iter_queries(file))


@dataclass(frozen=True)
class Change:
    table: str  # `queries`, `tasks`, or a table of the sandbox or of a task
    lang: Lang
    key: str  # a uid, a task's id, or a row's cities or task and its name
    old: TableRow | None
    new: TableRow | None

    @property
    def change(self) -> Literal["added", "removed", "changed"]:
        return "added" if self.old is None else "removed" if self.new is None else "changed"

    @property
    def is_record(self) -> bool:
        """Whether it is of a query or a task, and not of a table's row."""
        return self.table in ("queries", "tasks")

    @property
    def fields(self) -> dict[str, dict[str, Any]]:
        return {} if self.old is None or self.new is None else _changed_fields(self.old, self.new)

    def as_record(self) -> dict[str, object]:
        detail = {"fields": self.fields} if self.change == "changed" else {"row": self.new or self.old}
        return {"table": self.table, "lang": self.lang, "key": self.key, "change": self.change, **detail}


@dataclass(frozen=True)
class Diff:
    description: dict[str, dict[str, Any]]  # manifest key -> old and new
    files: dict[str, str]  # path -> added, removed or changed
    changes: list[Change]
    touched: list[Touch]

    @property
    def identical(self) -> bool:
        return not (self.description or self.files or self.changes)

    @property
    def counts(self) -> dict[str, dict[str, int]]:
        """How many records or rows of each `<lang>/<table>` were added, removed and changed."""
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for change in self.changes:
            counts[f"{change.lang}/{change.table}"][change.change] += 1
        return {table: dict(count) for table, count in counts.items()}

    def summary(self) -> dict[str, Any]:
        return {
            "identical": self.identical,
            "manifest": self.description,
            "files": self.files,
            "counts": self.counts,
            "changes": [change.as_record() for change in self.changes],
            "touched_queries": [touch.as_record() for touch in self.touched],
        }


def _changed_fields(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    return {
        name: {"old": old.get(name), "new": new.get(name)} for name in {**old, **new} if old.get(name) != new.get(name)
    }


def _release_side(folder: Path, stack: ExitStack) -> Side:
    manifest, content = read_release_manifest(folder), read_json(folder / RELEASE_MANIFEST)
    databases: dict[Lang, Path] = {}
    for lang, root in DATABASE_FOLDERS.items():
        if lang in manifest.raw_archives:
            databases[lang] = stack.enter_context(scratch_folder())
            unpack(folder / manifest.raw_archives[lang], databases[lang], root)
        elif root in manifest.packed_folders:
            databases[lang] = stack.enter_context(inner_folder(folder, root))
    if "sandbox" in manifest.packed_folders:
        databases = locate_databases(stack.enter_context(inner_folder(folder, "sandbox")))
    files = unpacked_sums(folder, manifest)
    description = {name: content[name] for name in _DESCRIPTION if name in content}
    if manifest.kind == "deepplanning":
        tasks = {lang: folder / query_file_name(lang) for lang in LANGS if query_file_name(lang) in files}
        return Side(
            description, files, task_files=tasks, task_tables=stack.enter_context(inner_folder(folder, "database"))
        )
    return Side(description, files, databases, [folder / path for path in manifest.jsonl_files if path in files])


@contextmanager
def opened_side(source: ReleaseSource) -> Iterator[Side]:
    """A release or a plain sandbox, whose databases can be opened for as long as the block runs."""
    with ExitStack() as stack:
        folder = None if source == "demo" else stack.enter_context(opened(source))
        if folder and (folder / RELEASE_MANIFEST).is_file():
            yield _release_side(folder, stack)
            return
        try:
            databases = locate_databases(folder or source)
        except InputError:
            raise InputError(f"{source} is neither a release nor a sandbox: it has no {RELEASE_MANIFEST}.") from None
        files = {
            f"{DATABASE_FOLDERS[lang]}/{path}": file_sha256(file)
            for lang, root in databases.items()
            for path, file in own_files(root).items()
        }
        yield Side(files=files, databases=databases)


def paired_rows(
    old: Iterable[TableRow], new: Iterable[TableRow], keys: Sequence[Sequence[str]]
) -> Iterator[tuple[TableRow | None, TableRow | None]]:
    """Pair the rows that differ, by each key in turn. Repeated rows are counted, not merged."""
    identities = [partial(_identity, columns=columns) for columns in (None, *keys)]
    pairs, removed, added = pair_by(list(old), list(new), identities)
    yield from ((was, now) for was, now in pairs if was != now)
    yield from ((row, None) for row in removed)
    yield from ((None, row) for row in added)


def _identity(row: TableRow, columns: Sequence[str] | None) -> bytes:
    return encode(row if columns is None else [row.get(name) for name in columns], order="sorted")


def _sandbox_changes(old: Side, new: Side, lang: Lang) -> Iterator[Change]:
    for table in COLUMNS:
        was, now = (typed_rows(s.databases[lang], table, lang) if lang in s.databases else () for s in (old, new))
        keys = _KEYS.get(table, _PLACE_KEYS)
        label = (*city_columns(table), *(column for column in keys[0] if column != "id"))
        for before, after in paired_rows(was, now, [(*city_columns(table), *key) for key in keys]):
            row = before or after or {}
            yield Change(table, lang, " / ".join(str(row.get(name)) for name in label), before, after)


def _query_rows(side: Side, private_uids: Container[str]) -> Iterator[tuple[tuple[Lang, str], TableRow]]:
    for file in side.query_files:
        for query in iter_queries(file):
            withheld = ANSWER_FIELDS if query.uid in private_uids or is_private(query.record) else ()
            row = {name: value for name, value in query.record.items() if name not in withheld}
            yield (query.lang, query.uid), row | {"split": released_split(file)}


def _query_changes(old: Side, new: Side) -> Iterator[Change]:
    """A diff gets passed on, so what one side keeps private is not shown of the other either."""
    private_uids = old.private_uids | new.private_uids
    # As bytes, the rows take a fraction of the memory.
    before = {key: encode(row) for key, row in _query_rows(old, private_uids)}
    for key, row in _query_rows(new, private_uids):
        earlier = decode(before.pop(key)) if key in before else None
        if earlier != row:
            yield Change("queries", *key, earlier, row)
    yield from (Change("queries", *key, decode(line), None) for key, line in before.items())


def _task_table_changes(old: Side, new: Side, lang: Lang, task: str) -> Iterator[Change]:
    folder = f"database_{lang}/{task}"
    for table, file in TABLE_FILES.items():
        if old.files.get(path := f"database/{folder}/{file}") != new.files.get(path):
            was, now = (table_rows(side.task_tables / folder, table) for side in (old, new))
            for before, after in paired_rows(was, now, keys := row_keys(table)):
                label = filter(None, map((before or after or {}).get, keys[0]))
                yield Change(table, lang, " / ".join([task, *label]), before, after)


def _task_changes(old: Side, new: Side, lang: Lang) -> Iterator[Change]:
    """A task that only one side has is one change, without the rows of its tables."""
    was, now = (task_rows(side.task_files.get(lang)) for side in (old, new))
    for key in was | now:
        if was.get(key) != now.get(key):
            yield Change("tasks", lang, f"id_{key}", was.get(key), now.get(key))
        if key in was and key in now:
            yield from _task_table_changes(old, new, lang, f"id_{key}")


def _require_one_kind(old: Side, new: Side) -> None:
    if bool(old.task_files) != bool(new.task_files):
        raise InputError("Only one side holds DeepPlanning tasks. Compare two of a kind.")
    if not (old.databases and new.databases) and bool(old.query_files) != bool(new.query_files):
        raise InputError("One side holds only a sandbox and the other only queries. Compare two of a kind.")


def _touched(rows: Sequence[Change], old: Side, new: Side, queries: Iterable[Query] | None) -> list[Touch]:
    if queries is None:
        queries = new.queries if new.query_files else old.queries
    roots = [*old.databases.values(), *new.databases.values()]
    cities = Cities(dict.fromkeys(city for root in roots for city in read_cities(root)))
    versions = ((change.lang, change.table, row) for change in rows for row in (change.old, change.new) if row)
    private_uids = old.private_uids | new.private_uids
    marked = (_as_private(query) if query.uid in private_uids else query for query in queries)
    return touched_queries(versions, marked, cities)


def _as_private(query: Query) -> Query:
    return replace(query, record={**query.record, "private": True})


def _description(side: Side, *, private: bool) -> Mapping[str, Any]:
    """With the settings of a public release, the private split of the other could be made again."""
    if not private or "settings" not in side.description:
        return side.description
    return {**side.description, "settings": public_settings(side.description["settings"], private=True)}


def compare(old: Side, new: Side, queries: Iterable[Query] | None = None) -> Diff:
    """Compare two open sides. `queries` are those to look at for sandbox changes; by default, the new side's."""
    _require_one_kind(old, new)
    rows: list[Change] = []
    records: list[Change] = []
    # A release that ships no sandbox has not deleted it, and a sandbox release has not deleted any queries.
    if old.databases and new.databases:
        rows = [change for lang in LANGS for change in _sandbox_changes(old, new, lang)]
    if old.query_files and new.query_files:
        records = list(_query_changes(old, new))
    records += [change for lang in LANGS for change in _task_changes(old, new, lang)]
    touched = _touched(rows, old, new, queries)
    if bool(old.description) != bool(new.description):  # a plain sandbox has no manifest, and other files
        return Diff({}, {}, records + rows, touched)
    files = {path: _FILE_CHANGES[word] for path, word in differences(old.files, new.files).items()}
    was, now = (_description(side, private=bool(old.private_splits or new.private_splits)) for side in (old, new))
    return Diff(_changed_fields(was, now), files, records + rows, touched)


def given_queries(queries: Iterable[Query] | StrPath | None) -> Iterable[Query] | None:
    return read_queries(Path(queries)) if isinstance(queries, str | os.PathLike) else queries


def diff_releases(old: ReleaseSource, new: ReleaseSource, queries: Iterable[Query] | StrPath | None = None) -> Diff:
    """Compare two releases or sandboxes, each a folder, an archive or `hub:owner/name@revision`."""
    chosen = given_queries(queries)
    with opened_side(old) as before, opened_side(new) as after:
        return compare(before, after, chosen)

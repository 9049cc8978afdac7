"""The one way to write a release: staged, then sealed with a card, Croissant, a manifest and checksums."""

import io
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from sandbox_export.about import About
from sandbox_export.archives import write_zip
from sandbox_export.card import Table, card_text
from sandbox_export.checksums import SUMS_FILE, folder_sums, safe_path, sha256, sums_bytes, sums_under
from sandbox_export.croissant import CROISSANT_FILE, croissant
from sandbox_export.integrity import read_sums
from sandbox_export.manifest import CARD_FILE, FORMAT_VERSION, RELEASE_MANIFEST, Released, read_release_manifest
from sandbox_export.options import StrPath
from sandbox_export.parquet import Columns, TableRow, parquet_bytes
from tripforge.errors import TripforgeError
from tripforge.hashing import file_sha256
from tripforge.outputs import Earlier, staged_output
from tripforge.public import unlisted_files
from tripforge.version import VERSION
from tripforge.writing import json_bytes, json_line


class Release:
    """A release being written. Each file is hashed as it goes in."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.sums: dict[str, str] = {}
        self._tables: dict[tuple[str, str], Table] = {}
        self._folders: set[str] = set()

    def add(self, path: str, data: bytes) -> None:
        with self._create(path) as stream:
            stream.write(data)
        self.sums[path] = sha256(data)

    def append(self, path: str, chunks: Iterable[bytes]) -> None:
        """Grow a file that is too large to hold in memory; it is hashed when the release is sealed."""
        with (self.folder / path).open("ab") if path in self.sums else self._create(path) as stream:
            stream.writelines(chunks)
        self.sums[path] = ""

    def add_files(self, folder: str, files: Mapping[str, Path]) -> None:
        """Copy files to their paths inside one folder of the release."""
        for path, file in files.items():
            self.add(f"{folder}/{path}", file.read_bytes())

    def add_zip(self, path: str, files: Mapping[str, Path], root: str) -> None:
        """Pack files, with their paths under `root/`."""
        buffer = io.BytesIO()
        write_zip(buffer, files, root)
        self.add(path, buffer.getvalue())

    def add_table(self, path: str, rows: Sequence[TableRow], columns: Columns, *, config: str, split: str) -> None:
        """Add a Parquet file under `data/`. Further files of the same config and split are its shards."""
        self.add(path, parquet_bytes(rows, columns, path))
        self._count(path, len(rows), Table(config, split, columns))

    def add_rows(self, path: str, rows: Sequence[TableRow], columns: Columns, *, config: str, split: str) -> None:
        """Grow a table that is a JSONL file under `data/`."""
        self.append(path, map(json_line, rows))
        self._count(path, len(rows), Table(config, split, columns))

    def seal(
        self, about: About, sections: Mapping[str, str], details: Mapping[str, object], packed: Sequence[str] = ()
    ) -> Released:
        """Finish the release and return its manifest.

        `sections` go into the card and `details` into the manifest. `packed` names the top folders that hold many
        small files: the manifest has one digest for each, and a hub gets each as one ZIP.
        """
        if unlisted := unlisted_files(about.kind, self.sums):
            raise TripforgeError(f"A {about.kind} release may not hold {unlisted[0]}, so nothing was written.")
        self.sums |= {path: file_sha256(self.folder / path) for path, digest in self.sums.items() if not digest}
        tables = list(self._tables.values())
        self.add(CARD_FILE, card_text(about, tables, self.sums, sections).encode())
        if tables:
            self.add(CROISSANT_FILE, json_bytes(croissant(about, tables, self.sums)))
        folders = {name: sums for name in packed if (sums := sums_under(name, self.sums))}
        manifest = {
            "format_version": FORMAT_VERSION,
            "kind": about.kind,
            "name": about.name,
            "release_version": about.version,
            "license": about.license,
            "date_published": about.date_published,
            "languages": list(about.languages),
            "generator": f"tripforge {VERSION}",
            "libraries": _libraries(),
            "configs": {t.config: {s.split: s.rows for s in tables if s.config == t.config} for t in tables},
            **details,
            "packed_folders": {name: {"files": len(s), "sha256": sha256(sums_bytes(s))} for name, s in folders.items()},
            "files": {
                path: {"size": (self.folder / path).stat().st_size, "sha256": self.sums[path]}
                for path in sorted(path for path in self.sums if path.partition("/")[0] not in folders)
            },
        }
        self.add(RELEASE_MANIFEST, content := json_bytes(manifest))
        self.add(SUMS_FILE, sums_bytes(self.sums))
        return msgspec.json.decode(content, type=Released)

    def _count(self, path: str, rows: int, of: Table) -> None:
        table = self._tables.setdefault((of.config, of.split), of)
        if path not in table.files:
            table.files.append(path)
        table.rows += rows

    def _create(self, path: str) -> io.BufferedWriter:
        parent = safe_path(path, "The release").rpartition("/")[0]
        if parent not in self._folders:
            (self.folder / parent).mkdir(parents=True, exist_ok=True)
            self._folders.add(parent)
        return open(f"{self.folder}/{path}", "xb")  # noqa: PTH123 (a Path costs as much as writing a small file)


def _libraries() -> dict[str, str]:
    """The libraries whose versions can change a release's bytes."""
    import pyarrow

    return {"pyarrow": pyarrow.__version__, "zlib": zlib.ZLIB_RUNTIME_VERSION}


def _sealed_sums(folder: Path) -> dict[str, str]:
    """What the manifest and the checksum list say was written. Either may be damaged, and then the other serves."""
    sums: dict[str, str] = {}
    with suppress(TripforgeError):
        sums = read_sums(folder / SUMS_FILE)
    try:
        manifest = read_release_manifest(folder)
    except TripforgeError:
        return sums if RELEASE_MANIFEST in sums else {}
    if not manifest.is_ours:
        return {}
    sums.setdefault(RELEASE_MANIFEST, file_sha256(folder / RELEASE_MANIFEST))
    for name, packed in manifest.packed_folders.items():
        if not sums_under(name, sums) and sha256(sums_bytes(found := folder_sums(folder / name))) == packed.sha256:
            sums |= {f"{name}/{path}": digest for path, digest in found.items()}
    return sums | {path: listed.sha256 for path, listed in manifest.files.items()}


def _earlier_release(folder: Path) -> Earlier | None:
    if not (sums := _sealed_sums(folder)):
        return None
    if (folder / SUMS_FILE).is_file():
        sums[SUMS_FILE] = file_sha256(folder / SUMS_FILE)
    return Earlier(sums)


@contextmanager
def staged_release(
    output_dir: StrPath, *, replace: bool = False, sources: Iterable[Path | None] = ()
) -> Iterator[Release]:
    """A release that appears at `output_dir` only if the block finishes. It must not overlap its `sources`.

    With `replace` it takes the place of an earlier release of ours, unless that has been edited or added to.
    """
    index = SUMS_FILE, RELEASE_MANIFEST
    with staged_output(
        Path(output_dir),
        "release",
        sources=sources,
        replace=replace,
        earlier=_earlier_release,
        own_index=index,
        remedy="give --replace",
    ) as stage:
        yield Release(stage)

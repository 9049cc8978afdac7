"""The one way to write a release: staged, then sealed with a card, Croissant, a manifest and checksums."""

import io
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sandbox_export.archives import write_zip
from sandbox_export.about import About
from sandbox_export.card import Table, card_text
from sandbox_export.checksums import SUMS_FILE, parse_sums, safe_path, sha256, sums_bytes, sums_under
from sandbox_export.croissant import CROISSANT_FILE, croissant
from sandbox_export.manifest import CARD_FILE, FORMAT_VERSION, MANIFEST_FILE, read_manifest
from sandbox_export.parquet import Columns, TableRow, parquet_bytes
from tripforge.errors import InputError, TripforgeError
from tripforge.hashing import file_sha256, tree_files
from tripforge.reading import read_text
from tripforge.version import VERSION
from tripforge.writing import json_bytes, staged_folder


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

    def add_folder(self, name: str, source: Path, paths: Iterable[str] | None = None) -> None:
        """Copy a folder, or these files of it."""
        for path in tree_files(source) if paths is None else paths:
            self.add(f"{name}/{path}", (source / path).read_bytes())

    def add_zip(self, path: str, source: Path, root: str) -> None:
        """Pack a folder, with its entries under `root/`."""
        buffer = io.BytesIO()
        write_zip(buffer, source, (safe_path(name, source) for name in tree_files(source)), root)
        self.add(path, buffer.getvalue())

    def add_table(self, path: str, rows: Sequence[TableRow], columns: Columns, *, config: str, split: str) -> None:
        """Add a Parquet file under `data/`. Further files of the same config and split are its shards."""
        self.add(path, parquet_bytes(rows, columns, path))
        table = self._tables.setdefault((config, split), Table(config, split, columns))
        table.files.append(path)
        table.rows += len(rows)

    def seal(
        self, about: About, sections: Mapping[str, str], details: Mapping[str, object], packed: Sequence[str] = ()
    ) -> dict[str, Any]:
        """Finish the release and return its manifest.

        `sections` go into the card and `details` into the manifest. `packed` names the top folders that hold many
        small files: the manifest has one digest for each, and a hub gets each as one ZIP.
        """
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
        self.add(MANIFEST_FILE, json_bytes(manifest))
        self.add(SUMS_FILE, sums_bytes(self.sums))
        return manifest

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


def _refuse_foreign_files(folder: Path) -> None:
    if not folder.is_dir() or not (present := tree_files(folder)):
        return
    try:
        listed = parse_sums(read_text(folder / SUMS_FILE), SUMS_FILE) if read_manifest(folder).is_ours else {}
    except TripforgeError:
        listed = {}
    if foreign := [path for path in present if path not in listed and (path != SUMS_FILE or not listed)]:
        raise InputError(
            f"{folder} holds {foreign[0]}, which no earlier release put there. Move it away, or choose a new folder."
        )


@contextmanager
def staged_release(output_dir: Path, *, replace: bool = False) -> Iterator[Release]:
    """A release that appears at `output_dir` only if the block finishes.

    With `replace` it takes the place of an earlier release of ours, unless other files have been put into that.
    """
    with staged_folder(output_dir, replace=replace) as stage:
        _refuse_foreign_files(output_dir)
        yield Release(stage)

"""Writing ZIP files that are the same on every machine, and reading archives that nobody vouches for."""

import hashlib
import lzma
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from sandbox_export.checksums import safe_path
from tripforge.errors import TripforgeError

MAX_ENTRIES = 2_000_000
MAX_UNPACKED_BYTES = 16 * 2**30
MAX_EXPANSION = 200  # times the archive's own size; real data expands 5 to 30 times
_ALWAYS_ALLOWED_BYTES = 16 * 2**20
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, UnicodeError, RuntimeError)


class _Member(NamedTuple):
    path: str
    size: int
    is_file: bool
    is_folder: bool
    open: Callable[[], Any]


def write_zip(stream: IO[bytes], files: Mapping[str, Path], root: str) -> None:
    """Pack files at their paths under `root/`: sorted, deflated, dated 1980 and with mode 0644."""
    with zipfile.ZipFile(stream, "w") as archive:
        for path in sorted(files):
            entry = zipfile.ZipInfo(f"{root}/{path}", date_time=(1980, 1, 1, 0, 0, 0))
            entry.create_system, entry.external_attr = 3, (stat.S_IFREG | 0o644) << 16
            archive.writestr(entry, files[path].read_bytes(), zipfile.ZIP_DEFLATED, 6)


def _zip_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> _Member:
    is_file = stat.S_IFMT(info.external_attr >> 16) in (0, stat.S_IFREG)
    return _Member(info.filename, info.file_size, is_file, info.is_dir(), partial(archive.open, info))


@contextmanager
def _entries(path: Path) -> Iterator[Iterable[_Member]]:
    try:
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path, metadata_encoding="utf-8") as zipped:
                yield (_zip_member(zipped, info) for info in zipped.infolist())
        else:
            with tarfile.open(path, encoding="utf-8") as tar:
                yield (_Member(m.name, m.size, m.isfile(), m.isdir(), partial(tar.extractfile, m)) for m in tar)
    except _DAMAGE as error:
        reason = str(error).partition("\n")[0].rstrip(":")
        raise TripforgeError(f"{path.name} is not a sound ZIP or tar archive: {reason}. Get a fresh copy.") from error


def _checked_files(archive: Path, entries: Iterable[_Member], root: str | None) -> dict[str, _Member]:
    """Every file by its path under `root`. The whole listing is checked before a byte is unpacked."""
    allowed = min(MAX_UNPACKED_BYTES, max(_ALWAYS_ALLOWED_BYTES, MAX_EXPANSION * archive.stat().st_size))
    files: dict[str, _Member] = {}
    size = 0
    for count, entry in enumerate(entries, 1):
        size += entry.size
        if size > allowed or count > MAX_ENTRIES:
            raise TripforgeError(f"{archive.name} unpacks to over {allowed >> 20} MiB or {MAX_ENTRIES:,} files.")
        if entry.is_folder or entry.path.startswith("__MACOSX/"):
            continue
        path = safe_path(entry.path.removeprefix("./"), archive.name)
        if not entry.is_file:
            raise TripforgeError(f"{archive.name} holds {path!r}, a link or a device. Only files are unpacked.")
        if root and not path.startswith(f"{root}/"):
            raise TripforgeError(f"{archive.name} holds {path!r}, which lies outside {root}/.")
        if files.setdefault(path.removeprefix(f"{root}/") if root else path, entry) is not entry:
            raise TripforgeError(f"{archive.name} holds {path!r} twice.")
    return files


def unpack(archive: Path, folder: Path, root: str | None = None) -> None:
    """Unpack into `folder`. With `root`, every entry must lie under it, and `folder` takes its place."""
    with _entries(archive) as entries:
        for path, entry in _checked_files(archive, entries, root).items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            with entry.open() as source, (folder / path).open("xb") as target:
                shutil.copyfileobj(source, target)


def archive_sums(archive: Path, root: str) -> dict[str, str]:
    """The SHA-256 of each file under `root`, without unpacking anything to disk."""
    sums = {}
    with _entries(archive) as entries:
        for path, entry in _checked_files(archive, entries, root).items():
            with entry.open() as source:
                sums[path] = hashlib.file_digest(source, "sha256").hexdigest()
    return sums

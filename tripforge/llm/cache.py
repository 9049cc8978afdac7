"""Accepted replies, stored as they arrive under a hash of the request."""

import sqlite3
import threading
from contextlib import closing
from pathlib import Path
from typing import Any

import msgspec

from tripforge.errors import InputError
from tripforge.llm.wire import Reply
from tripforge.sandbox.locate import data_home


def default_cache_file() -> Path:
    return data_home() / "replies-v1.sqlite"


class ReplyCache:
    """Safe for many threads and many runs at once. The file is opened at the first use."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None

    def get(self, key: str) -> Reply | None:
        row = self._execute("SELECT reply FROM replies WHERE key = ?", key)
        return msgspec.json.decode(row[0], type=Reply) if row else None

    def put(self, key: str, reply: Reply) -> None:
        self._execute("INSERT OR REPLACE INTO replies VALUES (?, ?)", key, msgspec.json.encode(reply))

    def _execute(self, statement: str, *values: object) -> Any:
        with self._lock:
            try:
                self._connection = self._connection or self._connect()
                with closing(self._connection.execute(statement, values)) as cursor:
                    return cursor.fetchone()
            except sqlite3.Error as error:
                raise InputError(f"Cannot use the reply cache {self._file}: {error}. Free or remove it.") from error

    def _connect(self) -> sqlite3.Connection:
        from filelock import FileLock

        self._file.parent.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(self._file, timeout=30, isolation_level=None, check_same_thread=False)
        with FileLock(f"{self._file}.lock"):  # SQLite does not wait for another run while it changes journal mode
            connection.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, reply BLOB NOT NULL)"
            )
        return connection

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

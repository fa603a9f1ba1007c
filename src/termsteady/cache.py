"""Results of earlier runs, by content. Whatever goes wrong with it costs time, and never a result."""

import hashlib
import logging
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, suppress
from pathlib import Path

import platformdirs

LIMIT = 1 << 30  # bytes

_log = logging.getLogger(__name__)
_WAIT = 5  # seconds for another run to finish writing
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR", "SQLITE_CONSTRAINT")


def cache_folder() -> Path:
    return Path(os.environ.get("TERMSTEADY_CACHE") or platformdirs.user_cache_dir("termsteady"))


def results_file() -> Path:
    return cache_folder() / "results.sqlite"


class Cache:
    """`maker` names whatever the results depend on beside their input. Without a path, nothing is kept."""

    def __init__(self, path: Path | None = None, maker: str = "", limit: int = LIMIT) -> None:
        self._path, self._maker, self._limit = path, maker, limit

    def key(self, *content: object) -> bytes:
        return hashlib.sha256(repr((self._maker, content)).encode()).digest()[:16]

    def get(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        found = {}

        def read(database: sqlite3.Connection) -> None:
            for key in keys:
                for value, check in database.execute("SELECT value, crc FROM results WHERE key = ?", (key,)):
                    # SQLite notices damage to its structure, but not to a value.
                    if isinstance(value, bytes) and _checksum(key, value) == check:
                        found[key] = value

        self._transact(read)
        return found

    def put(self, results: Mapping[bytes, bytes]) -> None:
        def write(database: sqlite3.Connection) -> None:
            rows = ((key, value, _checksum(key, value)) for key, value in results.items())
            database.executemany("REPLACE INTO results VALUES (?, ?, ?)", rows)
            oldest = "SELECT rowid FROM results ORDER BY rowid LIMIT 64"
            while _used_bytes(database) > self._limit:
                if not database.execute(f"DELETE FROM results WHERE rowid IN ({oldest})").rowcount:
                    break

        if results:
            self._transact(write)

    def _transact(self, work: Callable[[sqlite3.Connection], None]) -> None:
        """A connection lasts for one transaction, so the file may be deleted or rebuilt between any two."""
        if not self._path:
            return
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            if not self._path.exists():
                self._path.touch(0o600)
            with closing(sqlite3.connect(self._path, _WAIT)) as database, database:
                database.execute("PRAGMA synchronous = OFF")  # a kill is safe; a power cut costs a rebuild
                database.execute("CREATE TABLE IF NOT EXISTS results (key BLOB UNIQUE, value BLOB, crc INT)")
                database.execute("BEGIN")
                work(database)
        except (
            OSError,
            sqlite3.Error,
            UnicodeDecodeError,
        ) as error:  # the last, if it quotes a damaged schema
            if isinstance(error, ValueError) or getattr(error, "sqlite_errorname", "").startswith(_DAMAGE):
                with suppress(OSError):
                    self._path.unlink()
            else:
                _log.warning(f"Going on without the cache {self._path}: {error}.")
                self._path = None


def _checksum(key: bytes, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key))


def _used_bytes(database: sqlite3.Connection) -> int:
    size: int = database.execute(
        "SELECT (page_count - freelist_count) * page_size "
        "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
    ).fetchone()[0]
    return size

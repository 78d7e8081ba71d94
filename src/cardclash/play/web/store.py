"""The server's games on disk, in SQLite. `docs/formats.md` describes the file."""

import hashlib
import sqlite3
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from ...envs.errors import CardclashError, ServiceError
from ...envs.storage import check_format

STORE_FORMAT = 1
APPLICATION_ID = int.from_bytes(b"CClh")
#: How long to wait for another server's write.
BUSY_SECONDS = 5
#: For each new game, so that no request has to clear out a whole month.
EXPIRED_AT_ONCE = 20
SCHEMA = (
    "CREATE TABLE setups (digest BLOB PRIMARY KEY, setup TEXT NOT NULL)",
    """CREATE TABLE games (
        id TEXT PRIMARY KEY, digest BLOB NOT NULL, used REAL NOT NULL, record TEXT NOT NULL)""",
    """CREATE TABLE presence (
        id TEXT, seat INTEGER, seen REAL NOT NULL, PRIMARY KEY (id, seat)) WITHOUT ROWID""",
    "CREATE INDEX games_by_use ON games (used)",
    "CREATE INDEX games_by_setup ON games (digest)",
    """CREATE TRIGGER tidy AFTER DELETE ON games BEGIN
        DELETE FROM presence WHERE id = old.id;
        DELETE FROM setups WHERE digest = old.digest
            AND NOT EXISTS (SELECT 1 FROM games WHERE digest = old.digest);
    END""",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {STORE_FORMAT}",
)
DAMAGED = "is damaged, or is no store of games: move it aside, or give another --store"
CAUSES = {
    sqlite3.SQLITE_FULL: "cannot grow, as its disk is full: make room and try again",
    sqlite3.SQLITE_IOERR: "cannot be read or written: check that its disk has room",
    sqlite3.SQLITE_BUSY: "is locked by another program",
    sqlite3.SQLITE_READONLY: "may not be written to",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened",
}


def default_store() -> Path:
    return platformdirs.user_data_path("cardclash", appauthor=False) / "games.sqlite"


class GameRow(NamedTuple):
    record: str
    used: float


class Store:
    """Any number of servers may share one. Each write has reached the file when it returns."""

    def __init__(self, path: Path) -> None:
        self._name = f"the game store {path}"
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():
                path.touch(0o600)  # A game's seed gives away its hidden cards.
            self._db = sqlite3.connect(
                path, BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
        except (OSError, sqlite3.Error) as error:
            raise CardclashError(f"{self._name} cannot be opened: {error}") from None
        weakref.finalize(self, self._db.close)
        with self._transaction():
            if not self._run("SELECT 1 FROM sqlite_master"):
                for statement in SCHEMA:
                    self._run(statement)
            if self._pragma("application_id") != APPLICATION_ID:
                raise ServiceError(f"{self._name} {DAMAGED}")
            check_format(self._name, self._pragma("user_version"), STORE_FORMAT)
        self._run("PRAGMA journal_mode = WAL")
        # A write then outlives the process, and a power cut may undo the last few but damages none.
        self._run("PRAGMA synchronous = NORMAL")
        self._name = "the game store"  # From here on its errors go to clients.

    def _run(self, statement: str, *values: Any) -> list[Any]:
        try:
            return self._db.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            cause = CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, DAMAGED)
            raise ServiceError(f"{self._name} {cause}") from None

    def _pragma(self, name: str) -> int:
        return int(self._run(f"PRAGMA {name}")[0][0])

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        self._run("BEGIN IMMEDIATE")
        try:
            yield
            self._run("COMMIT")
        finally:
            self._db.rollback()

    def add(self, game_id: str, setup: str, record: str, idle_seconds: float, most: int) -> bool:
        """False if the games take `most` bytes already, even without those that were left idle."""
        digest, now = hashlib.sha256(setup.encode()).digest(), time.time()
        with self._transaction():
            idle = f"SELECT id FROM games WHERE used < ? LIMIT {EXPIRED_AT_ONCE}"
            self._run(f"DELETE FROM games WHERE id IN ({idle})", now - idle_seconds)
            pages = self._pragma("page_count") - self._pragma("freelist_count")
            if pages * self._pragma("page_size") < most:
                self._run("INSERT OR IGNORE INTO setups VALUES (?, ?)", digest, setup)
                self._run("INSERT INTO games VALUES (?, ?, ?, ?)", game_id, digest, now, record)
                return True
        return False

    def read(self, game_id: str) -> GameRow | None:
        rows = self._run("SELECT record, used FROM games WHERE id = ?", game_id)
        return GameRow(*rows[0]) if rows else None

    def setup_of(self, game_id: str) -> str:
        joined = "SELECT setup FROM games JOIN setups USING (digest) WHERE id = ?"
        return "".join(setup for (setup,) in self._run(joined, game_id))

    def replace(self, game_id: str, old: str, new: str) -> bool:
        """False if somebody else has changed the record since it was `old`."""
        changes = self._db.total_changes
        self._run("UPDATE games SET record = ? WHERE id = ? AND record = ?", new, game_id, old)
        return self._db.total_changes > changes

    def note_use(self, game_id: str) -> None:
        self._run("UPDATE games SET used = ? WHERE id = ?", time.time(), game_id)

    def note_presence(self, game_id: str, seat: int, present: bool) -> None:
        seen = time.time() if present else 0
        self._run("INSERT OR REPLACE INTO presence VALUES (?, ?, ?)", game_id, seat, seen)

    def seats_seen(self, game_id: str, within_seconds: float) -> set[int]:
        lately = "SELECT seat FROM presence WHERE id = ? AND seen > ?"
        return {seat for (seat,) in self._run(lately, game_id, time.time() - within_seconds)}

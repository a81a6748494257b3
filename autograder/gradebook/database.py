"""The SQLite file: its format version, its transactions, and its failures as plain messages."""

import getpass
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from autograder.errors import UserError
from autograder.gradebook.backups import Damaged
from autograder.gradebook.files import written_whole
from autograder.gradebook.migrations import FORMAT_VERSION, MIGRATIONS

BUSY_SECONDS = 60
_COUNTERS = "sqlite_sequence"  # SQLite makes this table itself.
_NOT_DAMAGE = ("BUSY", "LOCKED", "FULL", "IOERR", "READONLY", "CANTOPEN", "PERM", "NOMEM", "PROTOCOL")


class Database:
    """One connection, which threads may share. Other processes are kept in step by SQLite's own locks."""

    format = FORMAT_VERSION
    schema = Path(__file__).with_name("schema.sql")

    def __init__(self, path: Path, *, flush_each_commit: bool) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._writes = self._changes_aside = 0
        with self.explained():
            self._connection = sqlite3.connect(
                path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            # Unflushed commits survive a killed process. A power cut may undo the last few, but tears none.
            self._connection.execute(f"PRAGMA synchronous = {'FULL' if flush_each_commit else 'NORMAL'}")
        if self.version > self.format:
            raise UserError(f"{path} has format {self.version}. Upgrade ltgrade to read it.")

    @property
    def version(self) -> int:
        """0 for a file that holds no gradebook yet."""
        with self.reading() as sql:
            return int(sql.execute("PRAGMA user_version").fetchone()[0])

    def create_tables(self) -> None:
        schema = self.schema.read_text(encoding="utf-8")
        with self.explained():
            self._connection.execute("PRAGMA journal_mode = WAL")
            self._connection.executescript(f"BEGIN; {schema} PRAGMA user_version = {self.format}; COMMIT;")

    def upgrade(self) -> None:
        if self.version == FORMAT_VERSION:
            return
        with self.writing() as sql:
            # The version is read again, since another command may have been first.
            for migrate in MIGRATIONS[self.version - 1 :]:
                migrate(sql)
            sql.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def copy_to(self, path: Path, emptied: str = "") -> None:
        """The copy has its name only once it is whole. It has no rows in the table named by `emptied`."""
        with (
            self._lock,
            self.explained(),
            written_whole(path) as partial,
            closing(sqlite3.connect(partial)) as copy,
        ):
            if emptied and self._has_rows(emptied):
                self._copy_tables(copy, emptied)
            else:
                self._connection.backup(copy)

    def _has_rows(self, table: str) -> bool:
        with self.reading() as sql:
            exists = sql.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (table,)).fetchone()
            return bool(exists and sql.execute(f"SELECT 1 FROM {table}").fetchone())

    def _copy_tables(self, copy: sqlite3.Connection, emptied: str) -> None:
        with self.reading() as sql, copy:
            copy.execute("BEGIN")
            copy.execute(f"PRAGMA user_version = {self.version}")
            query = "SELECT type, name, sql FROM sqlite_master WHERE sql NOT NULL ORDER BY name = ?, rowid"
            for kind, name, statement in sql.execute(query, (_COUNTERS,)).fetchall():
                copy.execute(f"DELETE FROM {name}" if name == _COUNTERS else statement)
                if kind == "table" and name != emptied:
                    rows = sql.execute(f"SELECT * FROM {name}")
                    copy.executemany(
                        f"INSERT INTO {name} VALUES ({','.join('?' * len(rows.description))})", rows
                    )
        copy.execute("PRAGMA journal_mode = WAL")

    def check_pages(self) -> None:
        with self.reading() as sql:
            if sql.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
                raise self.damage(self.path, "is damaged")

    @staticmethod
    def damage(path: Path, what: str) -> UserError:
        return Damaged(path, what)

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent view, whatever other commands write meanwhile."""
        with self._transaction("BEGIN"):
            yield self._connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All of these changes or none. Inside another `writing`, it is part of that one."""
        with self._transaction("BEGIN IMMEDIATE"):
            try:
                yield self._connection
            finally:
                self._writes += 1

    @contextmanager
    def writing_aside(self) -> Iterator[sqlite3.Connection]:
        """For what no row is derived from. It leaves `own_version` alone, and so all that is cached."""
        with self._transaction("BEGIN IMMEDIATE"):
            before = self._connection.total_changes
            try:
                yield self._connection
            finally:
                self._changes_aside += self._connection.total_changes - before

    def own_version(self) -> tuple[int, int]:
        """Changes whenever this connection writes, and again if that is undone."""
        return self._connection.total_changes - self._changes_aside, self._writes

    def log(self, what: str, *, student: str = "", question: str = "", who: str = "") -> None:
        with self.writing() as sql:
            sql.execute(
                "INSERT INTO history (at, who, student, question, what) VALUES (?, ?, ?, ?, ?)",
                (now(), who or login_name(), student, question, what),
            )

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        with self._lock, self.explained():
            if self._connection.in_transaction:
                yield
                return
            self._connection.execute(begin)
            with self._connection:
                yield

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except (sqlite3.DatabaseError, msgspec.DecodeError, UnicodeDecodeError) as error:
            if getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_").startswith(_NOT_DAMAGE):
                raise UserError(
                    f"Cannot use {self.path}: {error}. Check the disk's free space and the folder's "
                    "permissions, then run the command again. Nothing already saved is lost."
                ) from error
            raise self.damage(self.path, "is damaged, or is not a gradebook") from error


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):  # A container may run under a number that has no name.
        return "unknown"

"""The checkpoint file beside an output, which lets a stopped run continue."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from langgraph.checkpoint.sqlite import SqliteSaver

from memoryforge_graph.errors import ImpossibleError, InputError, MemoryForgeError, StoreError
from memoryforge_graph.files import refuse_unwritable
from memoryforge_graph.graphs.state import GRAPH_VERSION, Json
from memoryforge_graph.life.inputs import Options
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.models.store.reply_store import StoredReply
from memoryforge_graph.models.store.run_table import Row
from memoryforge_graph.models.usage import sum_json_usage
from memoryforge_graph.runs.run import Packed, Run, continues, new_header

_NO_ROOM = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")


def checkpoint_file(out: Path) -> Path:
    """Where the unfinished run for `out` is kept."""
    return out.with_name(f"{out.name}.unfinished")


def plan_file(out: Path) -> Path:
    """Where the plan for `out` is kept while it is under review."""
    return out.with_name(f"{out.name}.plan.json")


@contextmanager
def open_run(
    out: Path | None, request: Json, options: Options, force: bool, *, new: bool, keep: bool = False
) -> Iterator[Run]:
    """Begin or continue the run for `out`. Unless forced, a `new` life replaces no file.

    Its checkpoints go once the body has succeeded, unless the caller wants to `keep` them.
    """
    if out is None:
        with closing(_connect(":memory:")) as database:
            yield _run_in(database, new_header(request, options))
        return
    if out.is_dir():
        raise InputError(f"{out} is a folder. Name a file, such as {out / 'life.json'}.")
    with locked(out):
        if new and out.exists() and not force:
            raise InputError(f"{out} already exists. Choose another name, or use --force.")
        path, worth_keeping = checkpoint_file(out), True
        try:
            header = _header_to_use(out, new_header(request, options), force)
            with closing(_connect(path)) as database:
                try:
                    yield _run_in(database, header)
                    worth_keeping = keep
                except ImpossibleError:
                    worth_keeping = False
                    raise
                except BaseException:
                    worth_keeping = _has_progress(database) or plan_file(out).exists()
                    raise
        except (sqlite3.Error, zlib.error) as error:
            raise _unusable(path, error) from None
        finally:
            if not worth_keeping:
                discard(out)


def spent_on(out: Path) -> Usage:
    """What the unfinished run for `out` has cost. Damage is reported when the run is opened."""
    if (path := checkpoint_file(out)).exists():
        with suppress(sqlite3.Error, ValueError), closing(_connect(path)) as database:
            return sum_json_usage(used for (used,) in database.execute("SELECT usage FROM calls"))
    return Usage()


def discard(out: Path) -> None:
    """Delete the run for `out`."""
    for suffix in ("", "-wal", "-shm"):
        Path(f"{checkpoint_file(out)}{suffix}").unlink(missing_ok=True)
    plan_file(out).unlink(missing_ok=True)


@contextmanager
def locked(out: Path) -> Iterator[None]:
    """Keep other processes off `out`, whose folder is made if need be."""
    refuse_unwritable(out)
    lock = FileLock(f"{out}.lock", timeout=0)
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"Another process is forging {out}. Wait for it, or stop it.") from None
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}.") from None
    try:
        yield
    finally:
        with suppress(OSError):
            Path(lock.lock_file).unlink()
        lock.release()


class _ReplyTable:
    def __init__(self, saver: SqliteSaver) -> None:
        self._cursor = saver.cursor

    def all(self) -> list[StoredReply]:
        return self._select("SELECT * FROM calls ORDER BY rowid")

    def find(self, key: str) -> list[StoredReply]:
        return self._select("SELECT * FROM calls WHERE key = ? ORDER BY rowid", key)

    def add(self, stored: StoredReply) -> None:
        with self._cursor() as rows:
            rows.execute("INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?)", Row.of(stored))

    def invalidate(self, keys: Iterable[str]) -> None:
        with self._cursor() as rows:
            rows.executemany("UPDATE calls SET key = '' WHERE key = ?", zip(keys))

    def _select(self, query: str, *values: str) -> list[StoredReply]:
        with self._cursor() as rows:
            return [Row(*row).as_reply() for row in rows.execute(query, values)]


def _unusable(path: Path, error: Exception) -> MemoryForgeError:
    if getattr(error, "sqlite_errorname", "").startswith(_NO_ROOM):
        return StoreError(
            f"Cannot write {path}: {error}. Make room on its disk, and run again to continue."
        )
    return MemoryForgeError(
        f"The checkpoints in {path} are damaged ({error}). Delete that file to start again."
    )


def _connect(path: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(path, check_same_thread=False)


def _header_to_use(out: Path, wanted: Json, force: bool) -> Json:
    """The stored header if it is this run's; with `force`, another run's gives way."""
    stored = _stored_header(path := checkpoint_file(out))
    if not stored:
        if plan_file(out).exists() and not force:
            raise InputError(f"{plan_file(out)} is another run's plan. Move it, or use --force.")
        plan_file(out).unlink(missing_ok=True)
        return wanted
    if continues(stored, wanted, path, force):
        return stored
    discard(out)
    return wanted


def _stored_header(path: Path) -> Json | None:
    with closing(_connect(path)) as database:
        begun = database.execute("SELECT 1 FROM sqlite_master WHERE name = 'run'").fetchone()
        row = begun and database.execute("SELECT header FROM run").fetchone()
        # Another release's file is not ours to judge.
        header = _parsed(row[0]) if row else None
        if header and header["graph_version"] == GRAPH_VERSION:
            [verdict] = database.execute("PRAGMA quick_check(1)").fetchone()
            if verdict != "ok":
                raise sqlite3.DatabaseError("the file is malformed")
    return header


def _parsed(header: str) -> Json:
    with suppress(ValueError, TypeError):
        if {"graph_version", "release"} <= (found := dict(json.loads(header))).keys():
            return found
    raise sqlite3.DatabaseError("its header cannot be read")


def _run_in(database: sqlite3.Connection, header: Json) -> Run:
    with database:
        database.execute("CREATE TABLE IF NOT EXISTS run (id PRIMARY KEY, header)")
        database.execute("INSERT OR IGNORE INTO run VALUES (1, ?)", [json.dumps(header)])
    saver = SqliteSaver(database, serde=Packed())
    saver.setup()
    # A killed process still loses nothing. A power cut may lose the last steps, but harms none.
    database.execute("PRAGMA synchronous = NORMAL")
    database.execute(f"CREATE TABLE IF NOT EXISTS calls ({', '.join(Row._fields)})")
    database.execute("CREATE INDEX IF NOT EXISTS calls_by_key ON calls (key)")
    return Run(saver, _ReplyTable(saver), header)


def _has_progress(database: sqlite3.Connection) -> bool:
    """Whether any call has been paid for."""
    with suppress(sqlite3.Error):
        return bool(database.execute("SELECT 1 FROM calls").fetchone())
    return True

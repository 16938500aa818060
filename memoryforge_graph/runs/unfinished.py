"""The checkpoint file beside an output, which lets a stopped run continue."""

import json
import secrets
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver

from memoryforge_graph._version import VERSION
from memoryforge_graph.errors import ImpossibleError, InputError, MemoryForgeError
from memoryforge_graph.graphs.state import GRAPH_VERSION, Json
from memoryforge_graph.life.inputs import Options
from memoryforge_graph.models import ledger

_NO_ROOM = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")


@dataclass(frozen=True)
class Run:
    """Where a run checkpoints, and the input and options that it first began with."""

    saver: SqliteSaver
    start: Json
    options: Options


def checkpoint_file(out: Path) -> Path:
    """Where the unfinished run for `out` is kept."""
    return out.with_name(f"{out.name}.unfinished")


def plan_file(out: Path) -> Path:
    """Where the plan for `out` is kept while it is under review."""
    return out.with_name(f"{out.name}.plan.json")


class _Packed(JsonPlusSerializer):
    """Compressed, which also gives each checkpoint a checksum."""

    def dumps_typed(self, obj: Any) -> tuple[str, bytes]:
        kind, data = super().dumps_typed(obj)
        return kind, zlib.compress(data, 1)

    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        return super().loads_typed((data[0], zlib.decompress(data[1])))


@contextmanager
def open_run(
    out: Path | None, request: Json, options: Options, force: bool, *, new: bool
) -> Iterator[Run]:
    """Begin or continue the run for `out`. Its checkpoints go once the body has succeeded.

    `request` is the graph's input, by which the run is known again. Unless forced, a `new`
    life replaces no file.
    """
    if out is None:
        with closing(_connect(":memory:")) as database:
            yield _run_in(database, _header(request, options))
        return
    with _locked(out):
        if new and out.exists() and not force:
            raise InputError(f"{out} already exists. Choose another name, or use --force.")
        path, worth_keeping = checkpoint_file(out), True
        try:
            header = _header_to_use(out, _header(request, options), force)
            with closing(_connect(path)) as database:
                try:
                    yield _run_in(database, header)
                    worth_keeping = False
                except ImpossibleError:
                    worth_keeping = False
                    raise
                except BaseException:
                    worth_keeping = _has_progress(database) or plan_file(out).exists()
                    raise
        except (sqlite3.Error, zlib.error) as error:
            raise MemoryForgeError(_unusable(path, error)) from None
        finally:
            if not worth_keeping:
                _remove(out)


def _unusable(path: Path, error: Exception) -> str:
    if getattr(error, "sqlite_errorname", "").startswith(_NO_ROOM):
        return f"Cannot write {path}: {error}. Make room on its disk, and run again to continue."
    return f"The checkpoints in {path} are damaged ({error}). Delete that file to start again."


@contextmanager
def _locked(out: Path) -> Iterator[None]:
    lock = FileLock(f"{out}.lock", timeout=0)
    try:
        if out.is_dir():
            raise InputError(f"{out} is a folder. Name a file, such as {out / 'life.json'}.")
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


def _connect(path: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(path, check_same_thread=False)


def _header(request: Json, options: Options) -> Json:
    return {
        "graph_version": GRAPH_VERSION,
        "release": VERSION,
        "request": request,
        "options": options.model_dump(mode="json"),
        "seed": secrets.randbelow(10**6) if options.seed is None else options.seed,
        "today": date.today().isoformat(),
    }


def _header_to_use(out: Path, wanted: Json, force: bool) -> Json:
    """The stored header if it is this run's; with `force`, another run's gives way."""
    stored = _stored_header(path := checkpoint_file(out))
    if not stored:
        if plan_file(out).exists() and not force:
            raise InputError(f"{plan_file(out)} is another run's plan. Move it, or use --force.")
        plan_file(out).unlink(missing_ok=True)
        return wanted
    if stored["graph_version"] != GRAPH_VERSION:
        raise InputError(
            f"{path} was begun by memoryforge-graph {stored['release']}, and this release cannot "
            f"continue it. Finish it with {stored['release']}, or choose another output."
        )
    if not (difference := _difference(stored, wanted)):
        return stored
    if not force:
        raise InputError(
            f"{path} holds an unfinished run with {difference}. Repeat that run's command to "
            "finish it, choose another output, or use --force to discard it."
        )
    _remove(out)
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


def _difference(stored: Json, wanted: Json) -> str | None:
    if (request := stored["request"]) != wanted["request"]:
        if "correction" in request:
            return f"another correction, or the life before an edit ({request['correction'][:200]})"
        fields = {name: value for name, value in request["brief"].items() if value is not None}
        return f"another brief ({json.dumps(fields, ensure_ascii=False)[:200]})"
    before: dict[str, Any] = stored["options"] | {"seed": stored["seed"]}
    changed = [
        f"{name} {before[name] or 'unset'}"
        for name, value in wanted["options"].items()
        if value != before[name] and (name, value) != ("seed", None)
    ]
    return f"other options ({', '.join(changed)})" if changed else None


def _run_in(database: sqlite3.Connection, header: Json) -> Run:
    with database:
        database.execute("CREATE TABLE IF NOT EXISTS run (id PRIMARY KEY, header)")
        database.execute("INSERT OR IGNORE INTO run VALUES (1, ?)", [json.dumps(header)])
    saver = SqliteSaver(database, serde=_Packed(allowed_msgpack_modules=None))
    saver.setup()
    database.execute(ledger.TABLE)
    start = header["request"] | {name: header[name] for name in ("seed", "today")}
    return Run(saver, start, Options(**header["options"]))


def _has_progress(database: sqlite3.Connection) -> bool:
    """Whether any call has been paid for."""
    with suppress(sqlite3.Error):
        return bool(database.execute("SELECT 1 FROM calls").fetchone())
    return True


def _remove(out: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        Path(f"{checkpoint_file(out)}{suffix}").unlink(missing_ok=True)
    plan_file(out).unlink(missing_ok=True)

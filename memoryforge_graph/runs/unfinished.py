"""The checkpoint file beside an output, which lets a stopped run continue."""

import json
import secrets
import sqlite3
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
from memoryforge_graph.errors import InputError, MemoryForgeError
from memoryforge_graph.graphs.state import GRAPH_VERSION, Json
from memoryforge_graph.life.inputs import Brief, Options


@dataclass(frozen=True)
class Run:
    """Where a run checkpoints, and the input and options that it first began with."""

    saver: SqliteSaver
    start: Json
    options: Options


def checkpoint_file(out: Path) -> Path:
    """Where the unfinished run for `out` is kept."""
    return out.with_name(f"{out.name}.unfinished")


@contextmanager
def open_run(out: Path | None, brief: Brief, options: Options, force: bool) -> Iterator[Run]:
    """Begin or continue the run for `out`. Its checkpoints go once the body has succeeded."""
    if out is None:
        with closing(_connect(":memory:")) as database:
            yield _run_in(database, _header(brief, options))
        return
    with _locked(out):
        if out.exists() and not force:
            raise InputError(f"{out} already exists. Choose another name, or use --force.")
        path, worth_keeping = checkpoint_file(out), True
        try:
            header = _header_to_use(path, _header(brief, options), force)
            with closing(_connect(path)) as database:
                try:
                    yield _run_in(database, header)
                    worth_keeping = False
                except BaseException:
                    worth_keeping = _has_progress(database)
                    raise
        except sqlite3.Error as error:
            raise MemoryForgeError(
                f"Cannot use the checkpoints in {path}: {error}. If the disk has room, the file "
                "is damaged; delete it to start this life again."
            ) from None
        finally:
            if not worth_keeping:
                _remove(path)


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


def _header(brief: Brief, options: Options) -> Json:
    return {
        "graph_version": GRAPH_VERSION,
        "release": VERSION,
        "brief": brief.model_dump(mode="json"),
        "options": options.model_dump(mode="json"),
        "seed": secrets.randbelow(10**6) if options.seed is None else options.seed,
        "today": date.today().isoformat(),
    }


def _header_to_use(path: Path, wanted: Json, force: bool) -> Json:
    """The stored header if it is this run's; with `force`, another run's gives way."""
    stored = _stored_header(path)
    if not stored:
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
    _remove(path)
    return wanted


def _stored_header(path: Path) -> Json | None:
    with closing(_connect(path)) as database:
        begun = database.execute("SELECT 1 FROM sqlite_master WHERE name = 'run'").fetchone()
        row = begun and database.execute("SELECT header FROM run").fetchone()
    return dict(json.loads(row[0])) if row else None


def _difference(stored: Json, wanted: Json) -> str | None:
    if stored["brief"] != wanted["brief"]:
        fields = {name: value for name, value in stored["brief"].items() if value is not None}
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
    saver = SqliteSaver(database, serde=JsonPlusSerializer(allowed_msgpack_modules=None))
    saver.setup()
    start = {name: header[name] for name in ("brief", "seed", "today")}
    return Run(saver, start, Options(**header["options"]))


def _has_progress(database: sqlite3.Connection) -> bool:
    """Whether any call has been paid for."""
    return bool(database.execute("SELECT 1 FROM writes WHERE channel = 'spent'").fetchone())


def _remove(path: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)

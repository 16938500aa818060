"""A batch's unfinished lives in Postgres, where any worker can continue any of them."""

import json
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Lock
from typing import Any

import psycopg
from langgraph.checkpoint.postgres import PostgresSaver
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import dict_row

from memoryforge_graph.errors import ImpossibleError, InputError, MemoryForgeError, StoreError
from memoryforge_graph.graphs.state import Json
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.models.failures import redact
from memoryforge_graph.models.store.reply_store import StoredReply
from memoryforge_graph.models.store.run_table import Row
from memoryforge_graph.models.usage import sum_json_usage
from memoryforge_graph.runs.request import ForgeRequest
from memoryforge_graph.runs.run import Packed, Run, continues, new_header

Connection = psycopg.Connection[dict[str, Any]]
# A bare @ or / ends a password early, and libpq then reports the rest as a host or a port.
_CUT_PASSWORD = re.compile(r"\w+://[^?]*[@/][^?]*@")
_TABLES = (
    "CREATE TABLE IF NOT EXISTS memoryforge_runs (run text PRIMARY KEY, header text)",
    """CREATE TABLE IF NOT EXISTS memoryforge_calls (run text, at bigserial, key text, stage text,
       seconds float, text bytea, cut_off boolean, usage text, PRIMARY KEY (run, at))""",
)
# The server then notices within a minute that a worker's machine is gone, and frees its lock.
_KEEPALIVES = (
    "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 6"
)


@dataclass(frozen=True)
class Postgres:
    """The runs of one `batch`, which other batches in the database never touch."""

    url: str = field(repr=False)
    batch: str

    def prepare(self) -> None:
        """Create the tables. Do so once, before any worker begins."""
        if not self.url.startswith(("postgresql://", "postgres://")):
            raise InputError("--checkpoints takes a URL that begins with postgresql://.")
        try:
            if _CUT_PASSWORD.match(self.url):
                raise psycopg.Error
            conninfo_to_dict(self.url)
        except psycopg.Error:  # Its own message would quote the password.
            raise InputError(
                "The URL of --checkpoints cannot be read. In its password, write %25 for %, "
                "%40 for @, %2F for / and %20 for a space."
            ) from None
        with self._connected() as database:
            PostgresSaver(database).setup()
            for table in _TABLES:
                database.execute(table)

    @contextmanager
    def open(self, name: str, order: ForgeRequest, force: bool) -> Iterator[Run]:
        id, wanted = f"{self.batch}/{name}", new_header(order.request, order.options)
        with self._connected() as database:
            # A worker that has lost its submitter may still hold the run, and will soon let go.
            database.execute(_KEEPALIVES, prepare=False)
            database.execute("SELECT pg_advisory_lock(hashtextextended(%s, 0))", [id])
            saver = PostgresSaver(database, serde=Packed())
            try:
                yield Run(
                    saver,
                    _ReplyTable(database, saver.lock, id),
                    _header(database, id, wanted, force),
                    id,
                )
            except ImpossibleError:
                _delete(database, id)
                raise
            except zlib.error as error:
                raise MemoryForgeError(f"The checkpoints of {id} are damaged ({error}).") from None

    def spent(self) -> dict[str, Usage]:
        used = defaultdict[str, list[str]](list)
        with self._connected() as database:
            for row in database.execute(
                """SELECT run, usage FROM memoryforge_runs LEFT JOIN memoryforge_calls USING (run)
                   WHERE starts_with(run, %s)""",
                [f"{self.batch}/"],
            ):
                used[row["run"].partition("/")[2]].append(row["usage"] or "{}")
        return {name: sum_json_usage(parts) for name, parts in used.items()}

    def discard(self, name: str) -> None:
        with self._connected() as database:
            _delete(database, f"{self.batch}/{name}")

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        try:
            with psycopg.connect(
                self.url, autocommit=True, row_factory=dict_row, connect_timeout=15
            ) as database:
                yield database
        except psycopg.DataError as error:
            raise MemoryForgeError(f"Postgres cannot store this life's text: {error}") from None
        except psycopg.Error as error:
            password = str(conninfo_to_dict(self.url).get("password") or "")
            cause = redact(" ".join(str(error).split()), [password])
            raise StoreError(f"The Postgres of --checkpoints failed: {cause}") from None


class _ReplyTable:
    """It shares the saver's connection, and so takes turns with it."""

    def __init__(self, database: Connection, lock: Lock, id: str) -> None:
        self._database, self._lock, self._id = database, lock, id

    def all(self) -> list[StoredReply]:
        return self._select("run = %s", self._id)

    def find(self, key: str) -> list[StoredReply]:
        return self._select("run = %s AND key = %s", self._id, key)

    def add(self, stored: StoredReply) -> None:
        values = (Row.of(stored)._asdict() | {"text": stored.reply.encode()}).values()
        with self._lock:
            self._database.execute(
                "INSERT INTO memoryforge_calls VALUES (%s, DEFAULT, %s, %s, %s, %s, %s, %s)",
                [self._id, *values],
            )

    def invalidate(self, keys: Iterable[str]) -> None:
        with self._lock:
            self._database.execute(
                "UPDATE memoryforge_calls SET key = '' WHERE run = %s AND key = ANY(%s)",
                [self._id, list(keys)],
            )

    def _select(self, where: str, *values: str) -> list[StoredReply]:
        query = f"SELECT {', '.join(Row._fields)} FROM memoryforge_calls WHERE {where} ORDER BY at"
        with self._lock:
            rows = self._database.execute(query, values).fetchall()
        return [Row(**row | {"text": row["text"].decode()}).as_reply() for row in rows]


def _header(database: Connection, id: str, wanted: Json, force: bool) -> Json:
    row = database.execute("SELECT header FROM memoryforge_runs WHERE run = %s", [id]).fetchone()
    stored: Json | None = json.loads(row["header"]) if row else None
    paid = database.execute("SELECT 1 FROM memoryforge_calls WHERE run = %s LIMIT 1", [id])
    if stored and paid.fetchone() and continues(stored, wanted, f"{id} in Postgres", force):
        return stored
    _delete(database, id)
    database.execute("INSERT INTO memoryforge_runs VALUES (%s, %s)", [id, json.dumps(wanted)])
    return wanted


def _delete(database: Connection, id: str) -> None:
    with database.transaction():
        PostgresSaver(database).delete_thread(id)
        for table in ("memoryforge_calls", "memoryforge_runs"):
            database.execute(f"DELETE FROM {table} WHERE run = %s", [id])

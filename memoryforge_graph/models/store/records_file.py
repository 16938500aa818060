"""Store replies in a JSON Lines file, such as an evaluation's `records.jsonl`."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Any

from memoryforge_graph.files import append_line, read_bytes, write_text
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.models.store.reply_store import StoredReply
from memoryforge_graph.versions import refuse_newer

FORMAT_VERSION = 1


class RecordsFile:
    """A `Storage` that appends a line for each reply. The last line with a key wins.

    The file is read only when it is opened, so only one process may use it at a time.
    """

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, Lock()
        self._by_key: dict[str, StoredReply] = {}
        for line in read_bytes(path, 4000).splitlines() if path.exists() else ():
            try:
                record = json.loads(line)
            except ValueError:  # A kill may cut a line short.
                continue
            refuse_newer(record, FORMAT_VERSION, path)
            with suppress(ValueError, KeyError, TypeError):
                stored = _from_record(record)
                self._by_key[stored.key] = stored

    def find(self, key: str) -> list[StoredReply]:
        return [self._by_key[key]] if key in self._by_key else []

    def add(self, stored: StoredReply) -> None:
        with self._lock:
            append_line(self._path, _as_line(stored))
            self._by_key[stored.key] = stored


def write_records(path: Path, replies: Iterable[StoredReply]) -> None:
    """Replace the file at `path` with these replies, whole or not at all."""
    write_text(path, "".join(f"{_as_line(stored)}\n" for stored in replies))


def _from_record(record: dict[str, Any]) -> StoredReply:
    usage = Usage(**record.get("usage", {}))
    if "unusable" in record:
        return StoredReply(record["key"], usage=usage, unusable=record["unusable"])
    return StoredReply(record["key"], record["reply"], usage)


def _as_line(stored: StoredReply) -> str:
    record: dict[str, object] = {"format_version": FORMAT_VERSION, "key": stored.key}
    record |= stored.labels
    if stored.unusable is None:
        record["reply"] = stored.reply
    else:
        record["unusable"] = stored.unusable
    return json.dumps(record | {"usage": stored.usage.model_dump()}, ensure_ascii=False)

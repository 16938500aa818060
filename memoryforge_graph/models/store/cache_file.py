"""The file of `--cache`: validated replies in langchain-community's SQLite cache."""

import json
import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock
from langchain_core.outputs import Generation

from memoryforge_graph.errors import InputError
from memoryforge_graph.models.store.reply_store import StoredReply


class CacheFile:
    """Threads and processes may share it. A key is a request's hash, a space and a model's name.

    It is not set as a model's `cache`, which would also replay invalid replies, and would store
    the base URL with its password.
    """

    def __init__(self, file: str | os.PathLike[str], *, must_exist: bool = False) -> None:
        with warnings.catch_warnings(action="ignore"):
            from langchain_community.cache import SQLiteCache
        self._path = Path(file).expanduser()
        if must_exist and not os.path.isfile(self._path):
            raise InputError(f"There is no cache at {self._path}. Check its name, or leave it out.")
        self._lock = FileLock(f"{self._path}.lock")
        with self._locked():
            self._cache = SQLiteCache(quote(str(self._path)))

    def find(self, key: str) -> list[StoredReply]:
        with self._locked(), warnings.catch_warnings(action="ignore"):
            found = self._cache.lookup(*key.split(" ", 1))
        with suppress(ValueError, TypeError, AttributeError):
            return [StoredReply(key, dict(json.loads(found[0].text)))] if found else []
        return []

    def add(self, stored: StoredReply) -> None:
        if stored.unusable is None:  # A later run should try again.
            request, model = stored.key.split(" ", 1)
            with self._locked():
                self._cache.update(request, model, [Generation(text=json.dumps(stored.reply))])

    def discard(self, texts: Iterable[str]) -> None:
        """Delete every reply that holds one of these texts."""
        # A reply is JSON within the JSON of its generation.
        stored = [json.dumps(json.dumps(text)[1:-1])[1:-1] for text in texts]
        with self._locked(), self._cache.engine.begin() as database:
            database.exec_driver_sql("PRAGMA secure_delete = ON")
            for text in stored:
                database.exec_driver_sql(
                    "DELETE FROM full_llm_cache WHERE instr(response, ?)", (text,)
                )

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from sqlalchemy.exc import DBAPIError

        try:
            with self._lock:
                yield
        except (DBAPIError, OSError) as error:
            cause = error.orig if isinstance(error, DBAPIError) else error.strerror
            raise InputError(
                f"Cannot use {self._path} as a cache: {cause}. Name another file, or none."
            ) from None

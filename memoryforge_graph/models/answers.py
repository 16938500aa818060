"""Keep validated answers between runs, in langchain-community's SQLite cache."""

import json
import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from filelock import FileLock
from langchain_core.outputs import Generation

from memoryforge_graph.errors import InputError


class AnswerCache:
    """Threads and processes may share the file.

    It is not set as a model's `cache`, which would also replay invalid replies, and would store
    the base URL with its password.
    """

    def __init__(self, file: str | os.PathLike[str]) -> None:
        with warnings.catch_warnings(action="ignore"):
            from langchain_community.cache import SQLiteCache
        self._path = Path(file).expanduser()
        self._lock = FileLock(f"{self._path}.lock")
        with self._alone():
            self._cache = SQLiteCache(quote(str(self._path)))

    def lookup(self, key: str, model: str) -> dict[str, Any]:
        """The answer's fields; empty if there is none."""
        with self._alone(), warnings.catch_warnings(action="ignore"):
            found = self._cache.lookup(key, model)
        with suppress(ValueError, TypeError, AttributeError):
            return dict(json.loads(found[0].text)) if found else {}
        return {}

    def update(self, key: str, model: str, answer: dict[str, Any]) -> None:
        """Store an answer that has passed validation."""
        with self._alone():
            self._cache.update(key, model, [Generation(text=json.dumps(answer))])

    def discard(self, texts: Iterable[str]) -> None:
        """Delete every answer that holds one of these texts."""
        # An answer is JSON within the JSON of its generation.
        stored = [json.dumps(json.dumps(text)[1:-1])[1:-1] for text in texts]
        with self._alone(), self._cache.engine.begin() as database:
            database.exec_driver_sql("PRAGMA secure_delete = ON")
            for text in stored:
                database.exec_driver_sql(
                    "DELETE FROM full_llm_cache WHERE instr(response, ?)", (text,)
                )

    @contextmanager
    def _alone(self) -> Iterator[None]:
        from sqlalchemy.exc import DBAPIError

        try:
            with self._lock:
                yield
        except (DBAPIError, OSError) as error:
            cause = error.orig if isinstance(error, DBAPIError) else error.strerror
            raise InputError(
                f"Cannot use {self._path} as a cache: {cause}. Name another file, or none."
            ) from None

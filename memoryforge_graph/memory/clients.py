"""Reach Qdrant: in memory, in a folder or on a server."""

import atexit
import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from threading import Lock
from typing import TypeVar
from weakref import WeakKeyDictionary, WeakValueDictionary

import httpx
from qdrant_client import QdrantClient
from qdrant_client.common.client_exceptions import QdrantException
from qdrant_client.http.exceptions import ApiException, UnexpectedResponse
from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception,
    stop_after_attempt,
    wait_exponential,
)

from memoryforge_graph.errors import InputError, MemoryForgeError
from memoryforge_graph.models.failures import redact

T = TypeVar("T")
_BUSY = 429
# Qdrant counts requests by the minute, and seven doubling waits outlast one.
_TRIES, _FIRST_BACKOFF, _LONGEST_WAIT = 8, 0.5, 60.0
Qdrant = str | os.PathLike[str] | QdrantClient | None
# A folder admits one client, and a local client one thread, so the process shares both.
_FOLDERS: WeakValueDictionary[Path, QdrantClient] = WeakValueDictionary()
_LOCKS: WeakKeyDictionary[QdrantClient, AbstractContextManager[object]] = WeakKeyDictionary()
_OPENING = Lock()


def open_client(qdrant: Qdrant) -> QdrantClient:
    """The client for a URL or a folder, the one given, or a new one in memory."""
    if isinstance(qdrant, QdrantClient):
        return qdrant
    if qdrant is None or qdrant == ":memory:":
        return QdrantClient(":memory:")
    if str(qdrant).startswith(("http://", "https://")):
        key = os.environ.get("QDRANT_API_KEY")
        try:
            return QdrantClient(url=str(qdrant), api_key=key, check_compatibility=False)
        except ValueError:
            raise InputError(f"{redact(str(qdrant))} is not a valid Qdrant URL.") from None
    if isinstance(qdrant, str) and qdrant.rpartition(":")[2].isdecimal() and ":" in qdrant:
        raise InputError(f"The Qdrant URL {redact(qdrant)} must begin with http:// or https://.")
    return _folder(Path(qdrant).expanduser().resolve())


def is_local(client: QdrantClient) -> bool:
    """Whether the client keeps its points in memory or a folder, and not on a server."""
    options = client.init_options
    return bool(options.get("path")) or options.get("location") == ":memory:"


def send(client: QdrantClient, request: Callable[[QdrantClient], T]) -> T:
    """Make one request, again if the server is busy, and explain a failure."""
    with _OPENING:
        lock = _LOCKS.setdefault(client, Lock() if is_local(client) else nullcontext())
    retrying = Retrying(
        retry=retry_if_exception(_may_pass),
        wait=_seconds_to_wait,
        stop=stop_after_attempt(_TRIES),
        reraise=True,
    )
    try:
        with lock:
            return request(client) if is_local(client) else retrying(request, client)
    except (ApiException, QdrantException) as error:
        options = client.init_options
        where = options.get("url") or options.get("location") or options.get("host")
        raise MemoryForgeError(redact(f"Qdrant at {where} {_explained(error)}")) from None


def _status(error: BaseException) -> int | None:
    """The client raises a `QdrantException`, with no status, for a 429 with Retry-After."""
    return _BUSY if isinstance(error, QdrantException) else getattr(error, "status_code", None)


def _may_pass(error: BaseException) -> bool:
    """Every request of ours can be repeated. An address that takes no connection is wrong."""
    broken = httpx.ReadError | httpx.WriteError | httpx.RemoteProtocolError
    return _status(error) in (_BUSY, 502, 503, 504) or isinstance(
        getattr(error, "source", None), broken
    )


def _seconds_to_wait(state: RetryCallState) -> float:
    asked = getattr(state.outcome and state.outcome.exception(), "retry_after_s", None)
    backoff = wait_exponential(_FIRST_BACKOFF, _LONGEST_WAIT)(state)
    return backoff if asked is None else float(min(max(0, asked), _LONGEST_WAIT))


def _explained(error: Exception) -> str:
    said, status = str(error), _status(error)
    if isinstance(error, UnexpectedResponse):
        said = error.reason_phrase
        with suppress(ValueError, LookupError, TypeError):
            said = str(error.structured()["status"]["error"])
    said = said.rstrip(". ")
    if status == _BUSY:
        return f"stayed busy for {_TRIES} tries: {said}. Try later, or raise its rate limit."
    # Some versions answer 403 to what strict mode refuses, with advice of their own.
    if status in (401, 403) and "Help:" not in said:
        return f"refused access ({status}): {said}. Check QDRANT_API_KEY and its rights."
    if status in (None, 404):
        return f"failed: {said}. Check its address."
    return f"answered {status}: {said}."


def _folder(path: Path) -> QdrantClient:
    with _OPENING:
        try:
            return _FOLDERS.get(path) or _FOLDERS.setdefault(path, QdrantClient(path=str(path)))
        except (RuntimeError, OSError) as error:
            raise InputError(
                f"Cannot open the Qdrant folder {path}: {error} "
                "Processes can share a server, or the default index in memory."
            ) from None


@atexit.register
def _close_folders() -> None:
    """Left to its finalizer, a folder's client fails noisily as the interpreter shuts down."""
    for client in list(_FOLDERS.values()):
        client.close()

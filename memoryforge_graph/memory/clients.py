"""Reach Qdrant: in memory, in a folder or on a server."""

import atexit
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from threading import Lock
from weakref import WeakKeyDictionary, WeakValueDictionary

from qdrant_client import QdrantClient
from qdrant_client.http.exceptions import ApiException

from memoryforge_graph.errors import InputError, MemoryForgeError
from memoryforge_graph.models.failures import redact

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


@contextmanager
def using(client: QdrantClient) -> Iterator[QdrantClient]:
    """Take a local client's turn, and explain a server's failure."""
    with _OPENING:
        lock = _LOCKS.setdefault(client, Lock() if is_local(client) else nullcontext())
    try:
        with lock:
            yield client
    except ApiException as error:
        options = client.init_options
        where = options.get("url") or options.get("location") or options.get("host")
        raise MemoryForgeError(
            redact(f"Qdrant at {where} failed: {error}. Check its address and QDRANT_API_KEY.")
        ) from None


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

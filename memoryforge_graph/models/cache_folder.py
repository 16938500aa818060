"""Where downloaded models are kept."""

import os
from pathlib import Path

from platformdirs import user_cache_path

from memoryforge_graph.errors import InputError


def cache_folder(name: str) -> Path:
    """A folder under `MEMORYFORGE_CACHE`, or under the user's cache."""
    folder = Path(os.environ.get("MEMORYFORGE_CACHE") or user_cache_path("memoryforge")) / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot create {folder}: {error.strerror}. Set MEMORYFORGE_CACHE to a writable folder."
        ) from None
    return folder

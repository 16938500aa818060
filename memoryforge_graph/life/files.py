"""Read a JSON file, and write a file whole or not at all."""

import json
import os
import secrets
from pathlib import Path
from typing import Any

from memoryforge_graph.errors import InputError


def read_json(path: str | os.PathLike[str]) -> Any:
    """The data in `path`, or an error with the place and cause of the fault."""
    try:
        return json.loads(Path(path).expanduser().read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from None


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write UTF-8 text to `path`. A failure leaves whatever was there before."""
    target = Path(path).expanduser().resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {path}: it is not a regular file.")
    partial = target.parent / f".{secrets.token_hex(6)}.partial"
    try:
        try:
            with partial.open("w", encoding="utf-8", newline="\n") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None

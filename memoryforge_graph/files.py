"""Read a file of limited size, and write a file whole or not at all."""

import json
import os
import secrets
import zlib
from pathlib import Path
from typing import Any

from memoryforge_graph.errors import InputError, StoreError
from memoryforge_graph.examples import file_to_read, refuse_to_change_example


def read_bytes(path: str | os.PathLike[str], most_megabytes: int) -> bytes:
    """All of a file, unless it is too large."""
    file = file_to_read(path)
    try:
        if file.stat().st_size > most_megabytes * 10**6:
            raise InputError(f"{path} is larger than the limit of {most_megabytes:,} MB.")
        return file.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def read_text(path: str | os.PathLike[str], most_megabytes: int) -> str:
    """The text of a UTF-8 file."""
    try:
        return read_bytes(path, most_megabytes).decode("utf-8-sig")
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def read_json(path: str | os.PathLike[str], most_megabytes: int = 1000) -> Any:
    """The data in `path`, or an error with the place and cause of the fault."""
    return parsed_json(read_bytes(path, most_megabytes), path)


def parsed_json(data: bytes, path: str | os.PathLike[str]) -> Any:
    """`data`, which came from `path`, as JSON."""
    try:
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from None


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write UTF-8 text to `path`. A failure leaves whatever was there before."""
    refuse_to_change_example(path)
    target = Path(path).expanduser().resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {path}: it is not a regular file.")
    partial = target.parent / _partial_name(target, secrets.token_hex(6))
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


def remove_partials(target: Path) -> None:
    """Delete what killed writers of `target` left. It may hold text that is to be forgotten."""
    for left in target.parent.glob(_partial_name(target, "*")):
        left.unlink(missing_ok=True)


def _partial_name(target: Path, token: str) -> str:
    return f".{zlib.crc32(os.fsencode(target.name)):x}-{token}.partial"


def append_line(path: Path, line: str) -> None:
    """Add a line to a UTF-8 file, after ending any that a kill cut short."""
    try:
        with path.open("a+b") as file:
            file.seek(max(0, file.tell() - 1))
            start = "" if file.read() in (b"", b"\n") else "\n"
            file.write(f"{start}{line}\n".encode(errors="replace"))
    except OSError as error:
        raise StoreError(f"Cannot write {path}: {error.strerror}.") from None


def refuse_to_replace(out: Path, source: Path, force: bool) -> None:
    """Keep `source` in any case, and any other file at `out` unless forced."""
    if out.exists() and out.samefile(file_to_read(source)):
        raise InputError(f"That would replace {source} itself. Choose another output.")
    if out.exists() and not force:
        raise InputError(f"{out} already exists. Choose another name, or use --force.")

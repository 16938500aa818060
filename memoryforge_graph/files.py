"""Read a file of limited size, and write a file whole or not at all."""

import json
import os
import re
import secrets
import stat
import sys
import zlib
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from memoryforge_graph.errors import InputError, StoreError
from memoryforge_graph.examples import file_to_read, refuse_to_change_example

_ACCESS_LIST = "system.posix_acl_access"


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
    """Write UTF-8 text to `path`, as `write_bytes` does."""
    write_bytes(path, text.encode())


def write_bytes(path: str | os.PathLike[str], data: bytes) -> None:
    """Replace `path`, keeping its mode and owner. A failure leaves whatever was there before."""
    refuse_unwritable(path)
    try:
        target = Path(os.path.realpath(Path(path).expanduser()))
        if (replaces := target.exists()) and not target.is_file():
            raise InputError(f"Cannot write {path}: it is not a regular file.")
        partial = target.parent / _partial_name(target, secrets.token_hex(6))
        # Nobody else may open the new version of a private file, even while it is still empty.
        mode = 0o600 if replaces else 0o666
        try:
            with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if replaces:
                copy_access(target, partial)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def refuse_unwritable(path: str | os.PathLike[str]) -> None:
    """Raise for an example or a read-only file, which a rename would replace regardless."""
    refuse_to_change_example(path)
    file = Path(path).expanduser()
    # `os.access` lets root write anything.
    if os.path.isfile(file) and not (file.stat().st_mode & 0o222 and os.access(file, os.W_OK)):
        raise InputError(f"{path} is read-only. Make it writable, or work on a copy.")


def copy_access(source: Path, to: Path) -> None:
    """Give `to` the owner, group, mode and access list of `source`, as far as the system allows."""
    if sys.platform == "win32":
        return
    # Some file systems have none of these. A descriptor cannot be swapped for a link meanwhile.
    with suppress(OSError), ExitStack() as opened:
        wanted, file = source.stat(), os.open(to, os.O_RDONLY | os.O_NOFOLLOW)
        opened.callback(os.close, file)
        # Only root may give a file away, but any member of a group may keep that.
        for owner, group in ((-1, wanted.st_gid), (wanted.st_uid, -1)):
            with suppress(OSError):
                os.fchown(file, owner, group)
        mode = stat.S_IMODE(wanted.st_mode)
        if os.fstat(file).st_gid != wanted.st_gid:  # Another group gets no more than everyone.
            mode = mode & ~0o070 | (mode & 0o007) << 3
        if sys.platform == "linux":
            with suppress(OSError):
                os.setxattr(file, _ACCESS_LIST, os.getxattr(source, _ACCESS_LIST))
        os.fchmod(file, mode)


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
    file = out.expanduser()
    if file.exists() and file.samefile(file_to_read(source)):
        raise InputError(f"That would replace {source} itself. Choose another output.")
    if file.exists() and not force:
        raise InputError(f"{out} already exists. Choose another name, or use --force.")


def is_replaceable(file: Path, ours: bytes) -> bool:
    """Whether `file` is missing, empty, or begins with the pattern by which we know our own."""
    try:
        if not (file := file.expanduser()).is_file():
            return not file.exists()
        with file.open("rb") as opened:
            start = opened.read(4096)
    except OSError:
        return False
    return not start or bool(re.match(ours, start, re.S))


def refuse_others_files(files: Iterable[Path]) -> None:
    """Raise if any of these exists. A command would replace them, and has not written them."""
    for file in filter(os.path.lexists, files):
        raise InputError(
            f"{file} would be replaced, and is not this command's. Move it, or choose another -o."
        )

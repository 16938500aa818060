"""Open the ZIP archive behind a workbook or a CHARX card."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZipFile

from memoryforge_graph.errors import InputError


@contextmanager
def open_archive(
    path: Path, kind: str, most_megabytes: int, only: str | None = None
) -> Iterator[ZipFile]:
    """Yield the archive, unless it, or its member `only`, unpacks to more than the limit.

    Any failure to read it, in the caller's block too, becomes an `InputError` that names `kind`.
    """
    try:
        with ZipFile(path.expanduser()) as archive:
            members = [m for m in archive.infolist() if only in (None, m.filename)]
            if only and not members:
                raise InputError(f"{path} is not a {kind}: it has no {only} at its top level.")
            if sum(member.file_size for member in members) > most_megabytes * 10**6:
                raise InputError(f"{path} unpacks to more than the limit of {most_megabytes:,} MB.")
            yield archive
    except InputError:
        raise
    except Exception as error:  # The parsers of ZIP and XML have no error class in common.
        if isinstance(error, OSError) and error.filename:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        raise InputError(
            f"{path} is damaged, has a password, or is not a {kind} ({str(error)[:100]}). "
            "Save it again, without a password."
        ) from None

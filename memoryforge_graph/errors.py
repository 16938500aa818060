"""The errors that callers may catch. Each message names the cause and the next step."""

from pathlib import Path


class MemoryForgeError(Exception):
    """Anything that MemoryForge can explain without a traceback."""


class InputError(MemoryForgeError, ValueError):
    """A brief, an option or a file is wrong, so trying again unchanged cannot help."""


class ImpossibleError(InputError):
    """A brief or a correction cannot be true, so what its run has done is of no use."""


class ContradictionError(InputError):
    """A new memory goes against what the life holds already."""


class ModelError(MemoryForgeError):
    """A model could not be reached, or gave no usable reply."""


class ServiceError(ModelError):
    """A model's service is of no use for any request: a bad key, no quota or a wrong address."""


class UnusableError(ModelError):
    """One request gets no usable reply, however often it is sent. Others may."""


class StoreError(MemoryForgeError):
    """Progress cannot be kept: a disk is full, or a database is down."""


class BudgetError(MemoryForgeError):
    """A run has spent what it was allowed."""


class PausedForReview(MemoryForgeError):  # noqa: N818
    """A run waits for its plan to be edited. `path` is the plan's file."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.path = path

    def __str__(self) -> str:
        return f"The plan is in {self.path}. Edit it as you like, then forge again to continue."

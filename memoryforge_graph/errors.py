"""The errors that callers may catch. Each message names the cause and the next step."""


class MemoryForgeError(Exception):
    """Anything that MemoryForge can explain without a traceback."""


class InputError(MemoryForgeError, ValueError):
    """A brief, an option or a file is wrong, so trying again unchanged cannot help."""


class ModelError(MemoryForgeError):
    """A model could not be reached, or gave no usable reply."""

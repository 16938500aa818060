"""Tell a service's passing faults from lasting ones, and describe them without secrets."""

import os
import re
from contextlib import suppress

_ADVICE = {
    401: "rejected the key (401). Set the provider's API key",
    403: "refused access (403). Check the key's permissions",
    404: "was not found (404). Check the model's name and the base URL",
}
_LONGEST_WAIT = 120.0
_UNSUPPORTED = re.compile(r"(?i)support|requires --|not (?:enabled|allowed|permitted)|unrecognized")


def _status(error: BaseException) -> int | None:
    status = getattr(error, "status_code", None)
    return status if isinstance(status, int) else None


def _out_of_quota(error: BaseException) -> bool:
    return "insufficient_quota" in f"{getattr(error, 'code', '')} {error}"


def _filtered(error: BaseException) -> bool:
    return bool(re.search(r"content[_ ]filter", f"{getattr(error, 'code', '')} {error}"))


def rejects_schema(error: BaseException) -> bool:
    """Whether a server turned down a request for its JSON schema."""
    about_schema = re.search(r"(?i)schema|response_format|structured|grammar", str(error))
    return _status(error) in (400, 422) and bool(about_schema) and not _filtered(error)


def rejects_tools(error: BaseException) -> bool:
    """Whether a model's class or its server cannot call tools."""
    refused = re.search(r"(?i)tool|function.call", str(error)) and _UNSUPPORTED.search(str(error))
    return isinstance(error, NotImplementedError) or bool(_status(error) and refused)


def is_passing(error: BaseException) -> bool:
    """Whether the same request may succeed later."""
    if _out_of_quota(error):
        return False
    if status := _status(error):
        return status in (408, 409, 429) or status >= 500
    return bool(getattr(error, "is_retryable", isinstance(error, ConnectionError | TimeoutError)))


def wait_after(error: BaseException, attempt: int) -> float:
    """Seconds to wait: what the server asks for, or else twice as long each time."""
    headers = getattr(getattr(error, "response", None), "headers", {})
    with suppress(ValueError):
        return min(max(0.0, float(headers.get("retry-after", ""))), _LONGEST_WAIT)
    return float(2**attempt) / 2


def describe(error: BaseException, model: str, step: str) -> str:
    """One message with the cause, safe to print and to store in a checkpoint."""
    cause = _ADVICE.get(_status(error) or 0, "failed")
    if _out_of_quota(error):
        cause = "is out of quota. Add credit to the account"
    elif _filtered(error):
        cause = "was stopped by the provider's content filter. Try another model"
    return redact(f"At the step {step}, {model} {cause}. ({type(error).__name__}: {error})")[:700]


def redact(text: str) -> str:
    """`text` without keys from the environment, key-like strings or a URL's password."""
    for name, value in os.environ.items():
        if re.search(r"KEY|TOKEN|SECRET", name) and len(value) >= 8:
            text = text.replace(value, "***")
    secrets = r"(?<=://)[^/@\s]+(?=@)|[^/@\s]+:[^/@\s]+(?=@)|(?i:(?<=key=)|(?<=token=))[^&\s]+|"
    secrets += r"\bsk-[\w*-]{8,}|(?<=Bearer )\S+"
    return re.sub(secrets, "***", text)

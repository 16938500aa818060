"""Classify a provider's errors, and describe them without keys or passwords."""

import os
import re
import socket
from collections.abc import Iterable

from langchain_core.exceptions import ContextOverflowError

from memoryforge_graph.errors import ModelError, ServiceError, UnusableError

_ADVICE = {
    401: "rejected the key (401). Set the provider's API key",
    403: "refused access (403). Check the key's permissions",
    404: "was not found (404). Check the model's name and the base URL",
}
_LONGEST_PLACEHOLDER = 7
_UNSUPPORTED = re.compile(r"(?i)support|requires --|not (?:enabled|allowed|permitted)|unrecognized")
# The words that come just before the limit, where a server names it.
_BEFORE_THE_LIMIT = (
    r"maximum (?:context|model|prompt) length",  # OpenAI, vLLM
    r"configured limit",  # OpenAI
    r"prompt is too long: \d+ tokens >",  # Anthropic
    r"exceed context limit: \d+ \+ \d+ >",
    r"(?:available|max) context size",  # llama.cpp
    r"""n_ctx['"]:""",
    r"maximum number of tokens allowed",  # Gemini
)
_NAMED_LIMIT = re.compile(rf"(?i)(?:{'|'.join(_BEFORE_THE_LIMIT)})(?: is| of)? ?\(?(\d[\d,]*)")
_TOO_LONG = re.compile(
    r"(?i)context_length_exceeded|exceed_context_size_error|(?:prompt|input) is too long"
    r"|maximum (?:context|model|prompt) length|exceeds? (?:the )?context (?:window|limit|length)"
    r"|(?:available|max) context size|input token count.* exceeds the maximum"
)


def http_status(error: BaseException) -> int | None:
    """The HTTP status, if the error has one."""
    status = getattr(error, "status_code", None)
    return status if isinstance(status, int) else None


def is_out_of_quota(error: BaseException) -> bool:
    """Whether the account has no credit left. OpenAI reports that as a 429 too."""
    message = f"{getattr(error, 'code', '')} {error}"
    return "insufficient_quota" in message or "credit balance is too low" in message


def _is_content_filtered(error: BaseException) -> bool:
    return bool(re.search(r"content[_ ]filter", f"{getattr(error, 'code', '')} {error}"))


def _message_and_body(error: BaseException) -> str:
    return f"{error} {getattr(error, 'body', '')}"


def is_too_long(error: BaseException) -> bool:
    """Whether a server refused a request that does not fit the model's window."""
    # A rate limit may speak of tokens too.
    return isinstance(error, ContextOverflowError) or (
        http_status(error) != 429 and bool(_TOO_LONG.search(_message_and_body(error)))
    )


def named_window(error: BaseException) -> int | None:
    """The window in tokens, if the refusal of a long request names it."""
    named = _NAMED_LIMIT.search(_message_and_body(error))
    return int(named[1].replace(",", "")) if named else None


def rejects_schema(error: BaseException) -> bool:
    """Whether a server refused a request for its JSON schema."""
    about_schema = re.search(r"(?i)schema|response_format|structured|grammar", str(error))
    other_cause = _is_content_filtered(error) or is_too_long(error)
    return http_status(error) in (400, 422) and bool(about_schema) and not other_cause


def rejects_tools(error: BaseException) -> bool:
    """Whether a model's class or its server cannot call tools."""
    refused = re.search(r"(?i)tool|function.call", str(error)) and _UNSUPPORTED.search(str(error))
    return isinstance(error, NotImplementedError) or bool(http_status(error) and refused)


def error_class_for(error: BaseException) -> type[ModelError]:
    """The error to raise after retries: for this request alone, for every request, or unknown."""
    if _is_content_filtered(error):
        return UnusableError
    general = http_status(error) in _ADVICE or is_out_of_quota(error) or is_unreachable(error)
    return ServiceError if general else ModelError


def is_unreachable(error: BaseException | None) -> bool:
    """Whether nothing listens at the address, or its host is unknown."""
    while error and not isinstance(error, ConnectionRefusedError | socket.gaierror):
        error = error.__cause__ or error.__context__
    return error is not None


def describe(error: BaseException, model: str, step: str, keys: Iterable[str] = ()) -> str:
    """One message with the cause, safe to print and to store in a checkpoint."""
    cause = _ADVICE.get(http_status(error) or 0, "failed")
    if is_out_of_quota(error):
        cause = "is out of quota. Add credit to the account"
    elif _is_content_filtered(error):
        cause = "was stopped by the provider's content filter. Try another model"
    elif is_too_long(error):
        cause = "refused the prompt as too long for its window"
    elif is_unreachable(error):
        cause = "cannot be reached. Check the network and the base URL"
    whole = f"At the step {step}, {model} {cause}. ({type(error).__name__}: {error})"
    return redact(whole, keys)[:700]


def redact(text: str, keys: Iterable[str] = ()) -> str:
    """`text` without `keys`, those of the environment, key-like strings or a URL's password."""
    exported = (value for name, value in os.environ.items() if re.search("KEY|TOKEN|SECRET", name))
    text = mask_keys(text, (*keys, *exported))
    secrets = r"(?<=://)[^/@\s]+(?=@)|[^/@\s]+:[^/@\s]+(?=@)|(?i:(?<=key=)|(?<=token=))[^&\s]+|"
    secrets += r"\bsk-[\w*-]{8,}|(?<=Bearer )\S+"
    return re.sub(secrets, "***", text)


def mask_keys(text: str, keys: Iterable[str]) -> str:
    """`text` without these keys. A short one is a placeholder, and may be an ordinary word."""
    for key in keys:
        text = text.replace(key, "***") if len(key) > _LONGEST_PLACEHOLDER else text
    return text

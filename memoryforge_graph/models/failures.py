"""Sort any provider's errors by kind, and describe them without keys or passwords."""

import json
import os
import re
import socket
from collections.abc import Iterable
from enum import Enum

from langchain_core.exceptions import ContextOverflowError

from memoryforge_graph.errors import ModelError, ServiceError, UnusableError
from memoryforge_graph.models.providers.endings import Ending, UnfinishedError
from memoryforge_graph.models.providers.error_details import OK, details_of


class Failure(Enum):
    """Why a call failed. Each value is what the user is told."""

    NO_CREDIT = "is out of quota. Add credit to the account, or raise its limit"
    BAD_KEY = "rejected the key. Set the provider's API key"
    NO_ACCESS = "refused access. Check the key's permissions"
    NOT_FOUND = "was not found. Check the model's name and the base URL"
    UNREACHABLE = "cannot be reached. Check the network and the base URL"
    FILTERED = "was stopped by the provider's content filter. Try another model"
    TOO_LONG = "refused the prompt as too long for its window"
    CUT_OFF = "ran out of room for its reply"
    LIMIT_TOO_HIGH = "refused the limit on its reply's tokens"
    TEMPERATURE = "refused the temperature"
    FORMAT = "refused the request"
    NO_REPLY = "gave no whole reply"
    PASSING = "failed for now"
    OTHER = "failed"


_BY_STATUS = {
    401: Failure.BAD_KEY,
    402: Failure.NO_CREDIT,
    403: Failure.NO_ACCESS,
    404: Failure.NOT_FOUND,
    408: Failure.PASSING,
    409: Failure.PASSING,
    429: Failure.PASSING,
}
_FOR_EVERY_REQUEST = {
    *(Failure.NO_CREDIT, Failure.BAD_KEY, Failure.NO_ACCESS),
    *(Failure.NOT_FOUND, Failure.UNREACHABLE),
}
# "You exceeded your current quota" is not here, since Gemini says it of a minute's limit too.
_NO_CREDIT = re.compile(
    r"(?i)insufficient[_ ](?:quota|credits?|balance|funds)|billing_(?:error|hard_limit|not_active)"
    r"|credit[_ ]balance[_ ](?:is too low|exhausted)|credits are depleted"
    r"|(?:spend|usage)_limit_(?:exceeded|reached)|reached your specified [\w ]*usage limits"
    r"|exceeded its [\w ]*spend(?:ing)? cap|PerDayPer|models-per-day"
)
_FILTERED = re.compile(r"(?i)content[_ ](?:filter|policy)|(?:input|prompt) was flagged")
# These arrive as a plain bad request, and only their words tell them apart.
_BAD_REQUESTS = {
    Failure.BAD_KEY: r"API_KEY_INVALID|API key (?:not valid|expired)|incorrect API key",
    Failure.NO_ACCESS: r"FAILED_PRECONDITION",
    Failure.CUT_OFF: r"output limit was reached",
    Failure.LIMIT_TOO_HIGH: r"(?=.*max_?(?:completion|output)?_?tokens)"
    r".*(?:too large|(?:valid|supported) range|less than|at most|maximum allowed)",
    Failure.TEMPERATURE: r"temperature",
    Failure.FORMAT: r"schema|response_format|structured|grammar|tool_choice|json|INVALID_ARGUMENT",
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


def failure_of(error: BaseException) -> Failure:
    """The kind of an error, from its status and its words."""
    if isinstance(error, UnfinishedError):
        return Failure.FILTERED if error.ending is Ending.FILTERED else Failure.NO_REPLY
    details = details_of(error)
    status, words = details.status, details.words
    if _NO_CREDIT.search(words):
        return Failure.NO_CREDIT
    if "compilation rate limit" in words:  # A limit on new schemas, which need not be sent.
        return Failure.FORMAT
    if status != 429:  # A rate limit may speak of tokens too.
        if _FILTERED.search(words):
            return Failure.FILTERED
        if isinstance(error, ContextOverflowError) or _TOO_LONG.search(words):
            return Failure.TOO_LONG
    if status in _BY_STATUS:
        return _BY_STATUS[status]
    if status in (400, 422):
        kinds = (kind for kind, cue in _BAD_REQUESTS.items() if re.search(f"(?is){cue}", words))
        return next(kinds, Failure.OTHER)
    if status and status != OK:
        return Failure.PASSING if status >= 500 else Failure.OTHER
    return _failure_without_a_code(error, was_answered=status == OK)


def _failure_without_a_code(error: BaseException, was_answered: bool) -> Failure:
    if is_unreachable(error):
        return Failure.UNREACHABLE
    # Providers' clients use different HTTP libraries, which agree on this name.
    in_transit = any(kind.__name__ == "TransportError" for kind in type(error).__mro__)
    broken = isinstance(error, ConnectionError | TimeoutError | json.JSONDecodeError)
    if getattr(error, "is_retryable", in_transit or broken):
        return Failure.PASSING
    if was_answered:
        return Failure.NO_REPLY
    # A client may refuse a setting itself, before it sends anything.
    is_refused = isinstance(error, ValueError | TypeError) and "temperature" in str(error)
    return Failure.TEMPERATURE if is_refused else Failure.OTHER


def is_retryable(error: BaseException) -> bool:
    """Whether the same request may succeed later."""
    return failure_of(error) in (Failure.PASSING, Failure.NO_REPLY, Failure.UNREACHABLE)


def is_too_long(error: BaseException) -> bool:
    """Whether a server refused a request that does not fit the model's window."""
    return failure_of(error) is Failure.TOO_LONG


def named_window(error: BaseException) -> int | None:
    """The window in tokens, if the refusal of a long request names it."""
    named = _NAMED_LIMIT.search(details_of(error).words)
    return int(named[1].replace(",", "")) if named else None


def rejects_tools(error: BaseException) -> bool:
    """Whether a model's class or its server cannot call tools."""
    refused = re.search(r"(?i)tool|function.call", str(error)) and _UNSUPPORTED.search(str(error))
    return isinstance(error, NotImplementedError) or bool(refused and details_of(error).status)


def error_class_for(error: BaseException) -> type[ModelError]:
    """The error to raise after retries: for this request alone, for every request, or unknown."""
    if (failure := failure_of(error)) is Failure.FILTERED:
        return UnusableError
    return ServiceError if failure in _FOR_EVERY_REQUEST else ModelError


def is_unreachable(error: BaseException | None) -> bool:
    """Whether nothing listens at the address, or its host is unknown."""
    while error and not isinstance(error, ConnectionRefusedError | socket.gaierror):
        error = error.__cause__ or error.__context__
    return error is not None


def describe(error: BaseException, model: str, step: str, keys: Iterable[str] = ()) -> str:
    """One message with the cause, safe to print and to store in a checkpoint."""
    failure, details = failure_of(error), details_of(error)
    cause = failure.value
    if failure in (Failure.BAD_KEY, Failure.NO_ACCESS, Failure.NOT_FOUND):
        cause = cause.replace(".", f" ({details.status}).", 1)
    summary = str(error) if isinstance(error, UnfinishedError) else details.summary
    whole = f"At the step {step}, {model} {cause}. ({summary})"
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

"""Get the status, the words and the wait out of an error, wherever its client keeps them."""

import json
import re
import traceback
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

OK = 200
# For an error that arrives in a 200, with a name for its code.
_STATUS_BY_NAME = {
    "invalid_api_key": 401,
    "authentication_error": 401,
    "permission_error": 403,
    "model_not_found": 404,
    "not_found_error": 404,
    "rate_limit_exceeded": 429,
    "rate_limit_error": 429,
    "invalid_request_error": 400,
    "invalid_prompt": 400,
}
_NO_REPLY = re.compile(r"(?i)response with no choices|no data received")
_RETRY_DELAY = re.compile(r"retryDelay\W+([\d.]+)s")


@dataclass(frozen=True)
class ErrorDetails:
    """`status` is None if no server answered, and `OK` if one gave neither a reply nor a code.

    `summary` is for the user. `words` has all that the client and the server said.
    """

    status: int | None
    summary: str
    words: str
    retry_after: float | None


def details_of(error: BaseException) -> ErrorDetails:
    """What `error` and the errors that it wraps say of a call."""
    chain = list(_chain(error))
    response = next(filter(None, map(_response_of, chain)), None)
    status = next(filter(None, map(_status_of, chain)), getattr(response, "status_code", None))
    bodies = [_text_of(response), *(getattr(link, "body", None) for link in chain)]
    reported = next(filter(None, (_error_in(body, status != OK) for body in bodies)), {})
    summary = f"{type(error).__name__}: {error}"
    if status == OK or (not status and _is_empty_handed(error)):
        status = _own_status(reported)
        # The client's words tell only how it tripped over the body.
        summary = f"its answer was the error {reported}" if reported else summary
    words = f"{summary} {getattr(error, 'code', '')} {reported or ''}"
    return ErrorDetails(status, summary, words, _retry_after(response, words))


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__


def _status_of(error: BaseException) -> int | None:
    for name in ("status_code", "code"):
        if isinstance(status := getattr(error, name, None), int) and (status < 0 or status >= OK):
            return max(status, OK)  # Ollama gives -1 to an error in the body of a 200.
    return None


def _response_of(error: BaseException) -> Any:
    """A client that trips over a body does not always attach it, but its frames still hold it."""
    attached = (getattr(error, name, None) for name in ("response", "raw_response"))
    frames = (frame for frame, _ in traceback.walk_tb(error.__traceback__))
    held = (value for frame in frames for value in frame.f_locals.values())
    for candidate in (*attached, *held):
        if type(candidate).__name__.endswith("Response"):
            response = getattr(candidate, "http_response", candidate)
            if type(response).__module__.startswith("httpx"):
                return response
    return None


def _text_of(response: Any) -> object:
    with suppress(AttributeError, RuntimeError):  # There is none, or it was read as a stream.
        return response.text
    return None


def _error_in(body: object, is_error: bool) -> dict[str, Any]:
    """Only the error of a body: a reply's own text may hold any words."""
    with suppress(ValueError):
        body = json.loads(body) if isinstance(body, str) else body
    if not isinstance(body, dict):
        return {}
    found = body.get("error") or (body if is_error or body.get("object") == "error" else {})
    return found if isinstance(found, dict) else {"message": found}


def _own_status(reported: dict[str, Any]) -> int:
    for code in (str(reported.get(name)) for name in ("code", "status", "type")):
        if re.fullmatch(r"[45]\d\d", code):
            return int(code)
        if code in _STATUS_BY_NAME:
            return _STATUS_BY_NAME[code]
    return OK


def _is_empty_handed(error: BaseException) -> bool:
    """LangChain takes the first of a reply's choices without looking whether there is one."""
    modules = [
        frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(error.__traceback__)
    ]
    in_langchain = bool(modules) and modules[-1].startswith("langchain")
    return in_langchain and (isinstance(error, IndexError) or bool(_NO_REPLY.search(str(error))))


def _retry_after(response: Any, words: str) -> float | None:
    with suppress(AttributeError, ValueError):
        return float(response.headers.get("retry-after", ""))
    return float(delay[1]) if (delay := _RETRY_DELAY.search(words)) else None

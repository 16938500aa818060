"""Every failure of a request, in the shape that OpenAI's clients read."""

import logging
from typing import Any, TypeVar

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse

from memoryforge_graph.errors import InputError, MemoryForgeError, ModelError
from memoryforge_graph.life.inputs import explain
from memoryforge_graph.models.window_size import TooLongError
from memoryforge_graph.server.catalogue import UnknownLifeError
from memoryforge_graph.server.open_lives import BusyError
from memoryforge_graph.text.words import encodable

Body = TypeVar("Body", bound=BaseModel)
_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "2"}}
_LOG = logging.getLogger("memoryforge_graph")


class RequestError(MemoryForgeError):
    """A failure with its HTTP status, a code for programs, and the field at fault."""

    def __init__(self, status: int, code: str, message: str, param: str | None = None) -> None:
        super().__init__(message)
        self.status, self.code, self.param = status, code, param

    def body(self) -> dict[str, Any]:
        """The JSON of the response, or of the last event of a stream."""
        usual = "server_error" if self.status >= 500 else "invalid_request_error"
        fields = {"message": encodable(str(self)), "type": _TYPES.get(self.status, usual)}
        return {"error": fields | {"param": self.param, "code": self.code}}

    def response(self) -> JSONResponse:
        """The whole response."""
        return JSONResponse(self.body(), self.status, _HEADERS.get(self.status))


def as_request_error(error: Exception) -> RequestError:
    """What a client is told of any error. The server's own failures are logged too."""
    match error:
        case RequestError():
            told = error
        case UnknownLifeError():
            told = RequestError(404, "model_not_found", str(error), "model")
        case BusyError():
            told = RequestError(429, "rate_limit_exceeded", str(error))
        case InputError():
            told = RequestError(400, "invalid_value", str(error))
        case TooLongError():
            told = RequestError(400, "context_length_exceeded", str(error))
        case ModelError():
            told = RequestError(502, "model_failed", str(error))
        case MemoryForgeError():
            told = RequestError(500, "server_failed", str(error))
        case HTTPException():
            hint = "The page is at /, OpenAI's protocol at /v1, and MCP at /mcp."
            told = RequestError(error.status_code, "unknown_url", f"{error.detail}. {hint}")
        case RequestValidationError():
            told = RequestError(400, "invalid_value", "A parameter is wrong or missing.")
        case _:
            _LOG.error("A request failed.", exc_info=error)
            return RequestError(500, "server_failed", "The server failed. Its log has the cause.")
    if told.status >= 500:
        _LOG.warning("%s", told)
    return told


async def error_response(_: Request, error: Exception) -> JSONResponse:
    """The handler for the app's exceptions."""
    return as_request_error(error).response()


async def parsed_body(request: Request, shape: type[Body]) -> Body:
    """The JSON of a request, whatever content type a hand-written client gave it."""
    try:
        return shape.model_validate_json((await request.body()).removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"])) or None
        raise RequestError(
            400, "invalid_value", f"Wrong request. {explain(error)}.", field
        ) from None

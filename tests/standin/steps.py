"""Which step a request to the stand-in comes from."""

from tests.standin.replies import text_of

_INLINE_SCHEMA = "\n\nReply with JSON that follows this schema:\n"
_STEP_BY_PROMPT = {}


class Messages(list):
    """A request's messages. `step` is the prompt's name, or None for an agent's own call."""

    def __init__(self, messages, step):
        super().__init__(messages)
        self.step = step


def noting_steps(send):
    """`Backend.send`, with each prompt's step noted. A request for prose does not carry it."""

    def noted(backend, request):
        _STEP_BY_PROMPT[hash(request.system + request.user)] = request.step
        return send(backend, request)

    return noted


def step_in(body):
    """The step of an HTTP request: its schema's name, or else what this process has noted."""
    prompt = "".join(map(text_of, body["messages"])).partition(_INLINE_SCHEMA)[0]
    name = body.get("response_format", {}).get("json_schema", {}).get("name")
    return name or _STEP_BY_PROMPT.get(hash(prompt))

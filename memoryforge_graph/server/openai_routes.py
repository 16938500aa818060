"""OpenAI's protocol, in which each life is a model."""

import asyncio
import json
import secrets
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from memoryforge_graph.server.answers import Answerer, Finished, Speaker
from memoryforge_graph.server.catalogue import Catalogue, Listing
from memoryforge_graph.server.chat_request import ChatRequest
from memoryforge_graph.server.http_errors import as_request_error, parsed_body

Json = dict[str, Any]
_Answer = AsyncGenerator[str | Finished, None]
_MEMORY_FIELDS = ("id", "kind", "title", "when", "age", "text", "hindsight", "source")


def openai_routes(catalogue: Catalogue, answerer: Answerer) -> APIRouter:
    """`/v1/models` and `/v1/chat/completions`."""
    routes = APIRouter(prefix="/v1")

    @routes.get("/models")
    def list_models() -> Json:
        return {"object": "list", "data": list(map(_model, catalogue.listings()))}

    @routes.get("/models/{name}")
    def get_model(name: str) -> Json:
        life = (catalogue.find(name) or _life_named(catalogue, name))[0]
        return _model(life) | {"id": name}

    @routes.post("/chat/completions")
    async def complete(request: Request) -> Response:
        asked = await parsed_body(request, ChatRequest)
        messages, call = asked.conversation(), asked.call_options()
        _, file, until = await asyncio.to_thread(_life_named, catalogue, asked.model)
        answer = answerer.answer(Speaker(file, until, asked.end_user), messages, call)
        if asked.stream:
            return _EventStream(_chunks(asked, answer))
        return JSONResponse(await _completion(asked, answer))

    return routes


def _life_named(catalogue: Catalogue, model: str) -> tuple[Listing, Path, str | None]:
    """`model` is a life's name, perhaps with an age, year or date: `nurse@30`."""
    name, _, until = model.rpartition("@")
    if name and not catalogue.has_seen(model) and (found := catalogue.find(name)):
        return *found, until.strip() or None
    if found := catalogue.find(model):
        return *found, None
    raise catalogue.unknown(model)


def _model(life: Listing) -> Json:
    return {"id": life.id, "object": "model", "created": life.modified, "owned_by": "memoryforge"}


def _heading(asked: ChatRequest, kind: str) -> Json:
    id = f"chatcmpl-{secrets.token_hex(12)}"
    return {"id": id, "object": kind, "created": int(time.time()), "model": asked.model}


def _choices(finish_reason: str | None = None, **said: Json) -> Json:
    return {"choices": [{"index": 0, **said, "logprobs": None, "finish_reason": finish_reason}]}


def _usage(end: Finished) -> Json:
    used = end.usage and {
        "prompt_tokens": end.usage["input_tokens"],
        "completion_tokens": end.usage["output_tokens"],
        "total_tokens": end.usage["total_tokens"],
    }
    return {"usage": used}


def _memories(asked: ChatRequest, end: Finished) -> Json:
    shown = [{name: record.get(name) for name in _MEMORY_FIELDS} for record in end.memories]
    return {"memories": shown} if asked.include_memories else {}


async def _completion(asked: ChatRequest, answer: _Answer) -> Json:
    *pieces, end = [part async for part in answer]
    assert isinstance(end, Finished)
    message = {"role": "assistant", "content": "".join(map(str, pieces)), "refusal": None}
    said = _choices(end.reason, message=message)
    return _heading(asked, "chat.completion") | said | _usage(end) | _memories(asked, end)


async def _chunks(asked: ChatRequest, answer: _Answer) -> AsyncGenerator[Json, None]:
    heading, role = _heading(asked, "chat.completion.chunk"), {"role": "assistant"}
    async with aclosing(answer):
        async for part in answer:
            if isinstance(part, str):
                yield heading | _choices(delta=role | {"content": part})
                role = {}
                continue
            yield heading | _choices(part.reason, delta=role) | _memories(asked, part)
            if asked.wants_usage:
                yield heading | {"choices": []} | _usage(part)


class _EventStream(Response):
    """It begins with its first event, so that an earlier failure still gets its own status."""

    def __init__(self, events: AsyncGenerator[Json, None]) -> None:
        self._events, self.background = events, None
        self.media_type = "text/event-stream"
        self.init_headers({"Cache-Control": "no-store", "X-Accel-Buffering": "no"})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_event(data: str, is_last: bool = False) -> None:
            body = f"data: {data}\n\n".encode()
            await send({"type": "http.response.body", "body": body, "more_body": not is_last})

        async with aclosing(self._events):
            first = await anext(self._events)
            await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
            await send_event(json.dumps(first))
            try:
                async for event in self._events:
                    await send_event(json.dumps(event))
            except Exception as error:
                await send_event(json.dumps(as_request_error(error).body()))
        await send_event("[DONE]", is_last=True)

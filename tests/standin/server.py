"""The stand-in behind the OpenAI chat completions protocol, on 127.0.0.1."""

import json
import re
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

from tests.standin import dialects
from tests.standin.replies import reply_to, text_of
from tests.standin.steps import Messages, step_in

DROP, HANG, DRIP = "drop the connection", "never answer", "send spaces for ever"


class Server(ThreadingHTTPServer):
    """`intercept(body)` may return `(status, json)` to send in place of the usual reply.

    A third item adds headers. It may also return DROP, HANG or DRIP. It reads and writes OpenAI's
    chat completions, which `dialects` translates for other paths. Bytes are sent as they are.
    """

    request_queue_size = 128

    def __init__(self, port=0, intercept=None):
        super().__init__(("127.0.0.1", port), _Handler)
        self.intercept, self.requests, self.closing = intercept, [], Event()
        self.keys = set()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self):
        Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


def completion(body, text=None, finish_reason="stop"):
    """A response to the request `body`, with the stand-in's text unless another is given."""
    calls = _tool_calls(body) if text is None else []
    if calls:
        text, finish_reason = "", "tool_calls"
    if text is None:
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
        text = reply_to(body["messages"], schema)
    prompt = sum(len(message["content"] or "") for message in body["messages"]) // 4
    message = {"role": "assistant", "content": text} | ({"tool_calls": calls} if calls else {})
    return {
        "id": "stand-in",
        "object": "chat.completion",
        "created": 0,
        "model": body["model"],
        "system_fingerprint": None,
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {
            "prompt_tokens": prompt,
            "completion_tokens": len(text) // 4,
            "total_tokens": prompt + len(text) // 4,
        },
    }


def _tool_calls(body):
    """A user's message is passed to the first tool on offer that takes a query."""
    last = body["messages"][-1]
    tools = [tool["function"] for tool in body.get("tools", ())]
    named = [tool["name"] for tool in tools if "query" in tool["parameters"].get("properties", ())]
    if not named or last["role"] != "user":
        return []
    arguments = json.dumps({"query": text_of(last).splitlines()[-1]})
    call = {"id": f"call-{len(body['messages'])}", "type": "function", "index": 0}
    return [call | {"function": {"name": named[0], "arguments": arguments}}]


def _as_events(reply):
    """A completion as server-sent events, a word at a time."""
    [choice] = reply["choices"]
    message = choice["message"]
    deltas = [message | {"content": ""}]
    deltas += [{"content": word} for word in re.findall(r"\s*\S+", message["content"])]
    choices = [{"delta": delta} for delta in deltas]
    choices.append({"delta": {}, "finish_reason": choice["finish_reason"]})
    chunk = reply | {"object": "chat.completion.chunk", "usage": None}
    events = [json.dumps(chunk | {"choices": [{"index": 0} | choice]}) for choice in choices]
    return "".join(f"data: {event}\n\n" for event in [*events, "[DONE]"])


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        read, write = dialects.for_path(self.path)
        step = step_in(body := read(sent))
        sent["messages"] = Messages(sent.get("messages", body["messages"]), step)
        body["messages"] = Messages(body["messages"], step)
        self.server.requests.append(sent)
        self.server.keys.add(self.headers.get("Authorization", "").removeprefix("Bearer "))
        answer = (self.server.intercept and self.server.intercept(body)) or (200, completion(body))
        with suppress(ConnectionError):
            if isinstance(answer, str):
                return self._fail(answer)
            status, reply, headers = (*answer, {"Retry-After": "0"})[:3]
            streams = status == 200 and body.get("stream")
            if isinstance(data := reply, dict):
                data = (_as_events(reply) if streams else json.dumps(write(reply, status))).encode()
            kind = "text/event-stream" if streams else "application/json"
            self._begin(status, {"Content-Type": kind, "Content-Length": len(data)} | headers)
            self.wfile.write(data)
        return None

    def _begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def _fail(self, how):
        if how == HANG:
            self.server.closing.wait()
        elif how == DRIP:
            self._begin(200, {"Content-Type": "application/json"})
            while not self.server.closing.wait(0.02):
                self.wfile.write(b" ")

    def log_message(self, *_):
        pass

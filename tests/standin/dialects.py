"""Other protocols' requests read as OpenAI's chat completions, and its replies written as theirs.

A reason for finishing that OpenAI does not have is passed on as it is.
"""

from tests.standin.replies import text_of

_ANTHROPIC_ERRORS = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}
_GEMINI_ERRORS = {
    400: "INVALID_ARGUMENT",
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    503: "UNAVAILABLE",
}


def for_path(path):
    """The reader and the writer for a request to this path."""
    if path.startswith("/v1/messages"):
        return _from_anthropic, _to_anthropic
    if path.endswith("/responses"):
        return _from_responses, _to_responses
    if path.endswith(":generateContent"):
        return _from_gemini, _to_gemini
    if path.startswith("/api/v1/"):
        return dict, _to_openrouter
    return (_from_ollama, _to_ollama) if path == "/api/chat" else (dict, lambda reply, _: reply)


def limit_of(body):
    """The limit on the reply's tokens, in a request as `intercept` gets it."""
    return body.get("max_completion_tokens") or body.get("max_tokens")


def _with_schema(schema):
    return {"response_format": {"json_schema": {"schema": schema}}} if schema else {}


def _parts(reply, reasons):
    """The message, the protocol's own reason for finishing, and the tokens in and out."""
    [choice], used = reply["choices"], reply["usage"]
    reason = reasons.get(choice["finish_reason"], choice["finish_reason"])
    return choice["message"], reason, used["prompt_tokens"], used["completion_tokens"]


def _to_openrouter(reply, status):
    if "error" in reply and status != 200:
        return {"error": reply["error"] | {"code": status}}
    return reply


def _from_responses(body):
    asked = body.get("text", {}).get("format")
    form = {"response_format": {"type": asked["type"], "json_schema": asked}} if asked else {}
    messages = [{"role": item["role"], "content": text_of(item)} for item in body["input"]]
    return body | {"messages": messages, "max_tokens": body.get("max_output_tokens")} | form


def _to_responses(reply, status):
    response = {"id": "resp_1", "object": "response", "created_at": 0, "model": "stand-in"}
    if "error" in reply:
        return response | {"status": "failed", "output": []} | reply if status == 200 else reply
    message, reason, read, written = _parts(reply, {"length": "max_output_tokens"})
    state = "completed" if reason == "stop" else "incomplete"
    part = {"type": "output_text", "text": message["content"], "annotations": []}
    if message.get("refusal"):
        part = {"type": "refusal", "refusal": message["refusal"]}
    item = {"type": "message", "id": "msg_1", "role": "assistant", "status": state}
    return response | {
        "status": state,
        "incomplete_details": None if reason == "stop" else {"reason": reason},
        "output": [item | {"content": [part]}],
        "usage": {"input_tokens": read, "output_tokens": written, "total_tokens": read + written},
    }


def _from_anthropic(body):
    system = [{"role": "system", "content": body["system"]}] if "system" in body else []
    schema = body.get("output_config", {}).get("format", {}).get("schema")
    return body | {"messages": system + body["messages"]} | _with_schema(schema)


def _to_anthropic(reply, status):
    if "error" in reply:
        kind = _ANTHROPIC_ERRORS.get(status, "api_error")
        return {"type": "error", "error": {"type": kind} | reply["error"]}
    reasons = {"stop": "end_turn", "length": "max_tokens", "content_filter": "refusal"}
    message, reason, read, written = _parts(reply, reasons)
    return {
        "id": "stand-in",
        "type": "message",
        "role": "assistant",
        "model": reply["model"],
        "content": [{"type": "text", "text": message["content"]}] if message["content"] else [],
        "stop_reason": reason,
        "usage": {"input_tokens": read, "output_tokens": written},
    }


def _from_gemini(body):
    def message(role, content):
        return {"role": role, "content": "".join(part["text"] for part in content["parts"])}

    system = [message("system", body["systemInstruction"])] if "systemInstruction" in body else []
    turns = [message(turn["role"].replace("model", "assistant"), turn) for turn in body["contents"]]
    config = body.get("generationConfig", {})
    form = {"response_format": {"type": "json_object"}} if "responseMimeType" in config else {}
    asked = {"model": "gemini", "messages": system + turns}
    asked |= {"max_tokens": config.get("maxOutputTokens"), "temperature": config.get("temperature")}
    return asked | form | _with_schema(config.get("responseJsonSchema"))


def _to_gemini(reply, status):
    if "error" in reply:
        name = _GEMINI_ERRORS.get(status, "INTERNAL")
        return {"error": {"status": name} | reply["error"] | {"code": status}}
    reasons = {"stop": "STOP", "length": "MAX_TOKENS", "content_filter": "SAFETY"}
    message, reason, read, written = _parts(reply, reasons)
    parts = {"parts": [{"text": message["content"]}]} if message["content"] else {}
    return {
        "candidates": [{"content": {"role": "model"} | parts, "finishReason": reason}],
        "usageMetadata": {"promptTokenCount": read, "candidatesTokenCount": written},
        "modelVersion": "stand-in",
    }


def _from_ollama(body):
    options = body.get("options", {})
    asked = {"max_tokens": options.get("num_predict"), "temperature": options.get("temperature")}
    # A stream of one line is also a whole reply.
    return body | asked | {"stream": False} | _with_schema(body.get("format"))


def _to_ollama(reply, _):
    if "error" in reply:
        return {"error": reply["error"]["message"]}
    message, reason, read, written = _parts(reply, {})
    return {
        "model": reply["model"],
        "message": message,
        "done": True,
        "done_reason": reason,
        "prompt_eval_count": read,
        "eval_count": written,
    }

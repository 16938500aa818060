"""Anthropic's and Ollama's requests read as OpenAI's, and OpenAI's replies written as theirs."""


def for_path(path):
    """The reader and the writer for a request to this path."""
    if path.startswith("/v1/messages"):
        return _from_anthropic, _to_anthropic
    return (_from_ollama, _to_ollama) if path == "/api/chat" else (dict, dict)


def _with_schema(schema):
    return {"response_format": {"json_schema": {"schema": schema}}} if schema else {}


def _from_anthropic(body):
    system = [{"role": "system", "content": body["system"]}] if "system" in body else []
    schema = body.get("output_config", {}).get("format", {}).get("schema")
    return body | {"messages": system + body["messages"]} | _with_schema(_bounded(schema))


def _bounded(schema):
    """Anthropic's client moves bounds into descriptions, where its models read them."""
    if not isinstance(schema, dict):
        return schema
    described = str(schema.get("description")).strip("{}").split(", ")
    bounds = [pair.split(": ") for pair in described if pair.startswith(("min", "max"))]
    nested = {key: _bounded(value) for key, value in schema.items()}
    return nested | {name: int(value) for name, value in bounds}


def _to_anthropic(reply):
    if "error" in reply:
        return {"type": "error", "error": {"type": "api_error"} | reply["error"]}
    [choice], used = reply["choices"], reply["usage"]
    return {
        "id": "stand-in",
        "type": "message",
        "role": "assistant",
        "model": reply["model"],
        "content": [{"type": "text", "text": choice["message"]["content"]}],
        "stop_reason": {"stop": "end_turn", "length": "max_tokens"}.get(
            choice["finish_reason"], "refusal"
        ),
        "usage": {
            "input_tokens": used["prompt_tokens"],
            "output_tokens": used["completion_tokens"],
        },
    }


def _from_ollama(body):
    # A stream of one line is also a whole reply.
    return body | {"stream": False} | _with_schema(body.get("format"))


def _to_ollama(reply):
    if "error" in reply:
        return {"error": " ".join(reply["error"].values())}
    [choice], used = reply["choices"], reply["usage"]
    return {
        "model": reply["model"],
        "message": choice["message"],
        "done": True,
        "done_reason": choice["finish_reason"],
        "prompt_eval_count": used["prompt_tokens"],
        "eval_count": used["completion_tokens"],
    }

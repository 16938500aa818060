"""Set up a provider's LangChain class, and tell what it can do."""

import inspect
import os
from typing import Any

from langchain_core.language_models import BaseChatModel
from pydantic import SecretStr

_MILLISECONDS_A_RETRY = 750


def client_settings(
    provider: str, base_url: str | None, timeout: float, retries: int, context: int
) -> dict[str, object]:
    """Our settings, under the names and in the units of this provider's class."""
    settings: dict[str, object] = {"timeout": timeout, "max_retries": retries}
    if provider == "ollama":  # Its own window may be smaller, and it drops what does not fit.
        settings = {"num_ctx": context, "client_kwargs": {"timeout": timeout}, "profile": {}}
    if provider == "openrouter":
        settings["timeout"] = max(1, round(timeout * 1000))
    if base_url:
        settings["azure_endpoint" if provider == "azure_openai" else "base_url"] = base_url
        if provider == "openai" and not os.environ.get("OPENAI_API_KEY"):
            settings["api_key"] = "unused"  # The client insists on one; most local servers do not.
    return settings


def limit_retries(chat: BaseChatModel, retries: int) -> None:
    """OpenRouter's SDK retries for a time, not a count, and for an hour if it is told nothing."""
    sdk: Any = getattr(getattr(chat, "client", None), "sdk_configuration", None)
    if hasattr(sdk, "retry_config"):
        if retries:
            sdk.retry_config.backoff.max_elapsed_time = retries * _MILLISECONDS_A_RETRY
        else:
            sdk.retry_config = None


def keys_of(chat: BaseChatModel) -> list[str]:
    """The secrets that `chat` holds."""
    return [value.get_secret_value() for _, value in chat if isinstance(value, SecretStr)]


def is_hosted(chat: BaseChatModel) -> bool:
    """Whether a provider runs the model, as against a server that may be the user's own.

    Ollama has no key, and vLLM or llama.cpp is an OpenAI address with a model that nobody lists.
    """
    if chat._llm_type == "openai-chat" and "release_date" not in (chat.profile or {}):
        address = getattr(getattr(chat, "root_client", None), "base_url", None)
        return getattr(address, "host", None) == "api.openai.com"
    return bool(keys_of(chat))


def has_json_mode(chat: BaseChatModel) -> bool:
    """Whether its server can be told to send JSON, of any shape."""
    method = inspect.signature(chat.with_structured_output).parameters.get("method")
    return method is not None and "json_mode" in str(method.annotation)


def takes_temperature(chat: BaseChatModel) -> bool:
    """Whether `chat` has a temperature that its maker left open, and its profile allows one."""
    is_set = "temperature" in chat.model_fields_set and getattr(chat, "temperature", 0) is not None
    allowed = (chat.profile or {}).get("temperature", True)
    return "temperature" in type(chat).model_fields and not is_set and bool(allowed)

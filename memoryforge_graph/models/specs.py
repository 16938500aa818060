"""Turn what a user calls a model into a backend."""

import re
from contextlib import suppress
from threading import Lock
from typing import cast

from langchain_core.language_models import BaseChatModel

from memoryforge_graph.errors import InputError
from memoryforge_graph.models.backend import TIMEOUT, Backend
from memoryforge_graph.models.failures import redact
from memoryforge_graph.models.providers.clients import client_settings, limit_retries
from memoryforge_graph.models.providers.token_limit import own_limit
from memoryforge_graph.models.rate_limiter import USUAL_CONCURRENCY
from memoryforge_graph.models.window import SMALL, Window
from memoryforge_graph.models.window_size import profile_window

ModelSpec = str | BaseChatModel
_MOST_SLOTS = 8
_LOADING = Lock()
_BRIEF_BYTES_A_WINDOW = 5000


def open_model(
    spec: ModelSpec,
    base_url: str | None = None,
    concurrency: int | None = None,
    brief: str = "",
    timeout: float | None = None,
    window: int | None = None,
) -> Backend:
    """The backend for a chat model, `provider:name`, `local` or `local:<file or hub name>`.

    The embedded engine and Ollama get a context of `window` tokens, or else one that suits prompts
    which hold all of `brief`. The engine has one for each of `concurrency` calls, and is given as
    long as it needs, whatever `timeout` says.
    """
    timeout = timeout or TIMEOUT
    if isinstance(spec, BaseChatModel):
        if own := getattr(spec, "memoryforge_backend", None):
            return cast("Backend", own())
        name = getattr(spec, "model_name", None) or getattr(spec, "model", None)
        name = redact(name) if isinstance(name, str) else type(spec).__name__
        if getattr(spec, "max_retries", None) == 0:
            limit_retries(spec, 0)
        return Backend(spec, name, timeout, own_limit(spec))
    if not isinstance(spec, str):
        raise InputError(
            f"A model is a LangChain chat model or a string, not {type(spec).__name__}."
        )
    if is_embedded(spec):
        if base_url:
            raise InputError("A base URL needs its model's name too: add --model openai:NAME.")
        from memoryforge_graph.models.embedded.engine import open_embedded

        slots = min(concurrency or 1, _MOST_SLOTS)
        with _LOADING:  # The lives of a batch all ask at once, and must get one engine.
            return open_embedded(spec.partition(":")[2], slots, window or window_for(brief))
    chat = _hosted(spec, base_url, brief, timeout, retries=0, window=window)
    return Backend(chat, redact(spec), timeout)


def open_chat(
    model: ModelSpec = "local", *, base_url: str | None = None, brief: str = ""
) -> BaseChatModel:
    """A LangChain chat model for `local`, `local:<GGUF>` or `provider:name`, for any agent.

    A local model's window has 4,096 tokens, and more if the prompts will hold a long `brief`.
    """
    if isinstance(model, str) and not is_embedded(model):
        return _hosted(model, base_url, brief, TIMEOUT, retries=2)
    return open_model(model, base_url, brief=brief).chat


def is_embedded(spec: ModelSpec) -> bool:
    """Whether `spec` names a model that runs in the process."""
    return isinstance(spec, str) and spec.partition(":")[0] == "local"


def calls_at_once(spec: ModelSpec, concurrency: int | None) -> int:
    """The limit that was given, or the usual one for this model."""
    return concurrency or (1 if is_embedded(spec) else USUAL_CONCURRENCY)


def stated_window(spec: str, base_url: str | None = None) -> Window | None:
    """The window in the model's profile, if it has one. No local model is loaded to find out."""
    if is_embedded(spec) or spec.partition(":")[0] == "ollama":
        return None
    return profile_window(open_model(spec, base_url).chat)


def likely_window(spec: ModelSpec, base_url: str | None, given: int | None) -> Window:
    """The window that a run would begin with. It is small if the model cannot be opened."""
    if given:
        return Window(given)
    with suppress(InputError):
        stated = stated_window(spec, base_url) if isinstance(spec, str) else profile_window(spec)
        return stated or Window()
    return Window()


def window_for(brief: str) -> int:
    """The embedded engine's context in tokens, for prompts that hold all of `brief`."""
    return SMALL * (1 + len(brief.encode()) // _BRIEF_BYTES_A_WINDOW)


def _hosted(
    spec: str,
    base_url: str | None,
    brief: str,
    timeout: float,
    retries: int,
    window: int | None = None,
) -> BaseChatModel:
    from langchain.chat_models import init_chat_model

    if base_url and not re.match(r"https?://\S", base_url):
        raise InputError(f"The base URL {redact(base_url)} must begin with http:// or https://.")
    if base_url and ":" not in spec:
        spec = f"openai:{spec}"
    provider = spec.partition(":")[0]
    context = window or 2 * window_for(brief)  # By default, with room for reasoning.
    settings = client_settings(provider, base_url, timeout, retries, context)
    try:
        chat: BaseChatModel = init_chat_model(spec, **settings)  # type: ignore[call-overload]
    except ImportError as error:
        named = re.search(r"langchain[-_][\w-]+", str(error))
        package = (named[0] if named else f"langchain-{provider}").replace("_", "-")
        raise InputError(
            f"{spec} needs a package that is not installed. Run `pip install {package}`, "
            f"or in a checkout `uv run --with {package} memoryforge ...`."
        ) from None
    except Exception as error:
        reason = redact(str(error).strip().split("\n\n")[0])
        raise InputError(
            f"Cannot use the model {spec!r}. Name one as provider:name, local or local:FILE.gguf, "
            f"and set its provider's key. ({reason})"
        ) from None
    limit_retries(chat, retries)
    return chat

"""Serve a GGUF file inside the process, on a loopback port that only we hold the key to."""

import os
import secrets
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import xllamacpp
from langchain_core.messages import AIMessage
from langchain_openai import ChatOpenAI
from openai import DefaultAsyncHttpxClient, DefaultHttpxClient
from pydantic import Field, SecretStr

from memoryforge_graph.errors import InputError
from memoryforge_graph.models.backend import Backend, CallSettings, Request, messages
from memoryforge_graph.models.embedded.grammar import grammar
from memoryforge_graph.models.embedded.weights import CONVERTIBLE, DEFAULT, gguf_file

_PROMPT_CACHE_MIB_A_SLOT = 384
_LONGEST_ANSWER = 400
_CREATIVE = {"temperature": 0.6, "min_p": 0.1}


class _Chat(ChatOpenAI):
    # The port closes when the server is dropped, so whatever can call it holds it.
    server: Any = Field(exclude=True, repr=False)

    @classmethod
    def is_lc_serializable(cls) -> bool:
        return False

    def memoryforge_backend(self) -> Backend:
        """Handed back by an agent, this model still gets its grammars and its time."""
        return _Embedded(self, self.model_name, timeout=None)


class _Embedded(Backend):
    concurrency = 1
    reasoning_room = 0

    def _invoke(self, request: Request, settings: CallSettings) -> AIMessage:
        body: dict[str, Any] = _CREATIVE if request.creative else {"temperature": 0}
        body = {**body, "seed": request.seed, "max_tokens": settings.token_limit}
        body["grammar"] = grammar(request.shape)
        return self.chat.invoke(messages(request), request.config, extra_body=body, stream=False)


@lru_cache(maxsize=1)
def open_embedded(name: str, slots: int, window: int) -> Backend:
    """The engine for `name`, or for the default if that is empty. One stays loaded.

    It answers `slots` calls at once, each of up to `window` tokens.
    """
    name = name or DEFAULT
    path, key = gguf_file(name), secrets.token_urlsafe()
    parameters = _parameters(path, key, CONVERTIBLE.get(name))
    parameters.n_parallel, parameters.n_ctx = slots, slots * window
    parameters.kv_unified = True  # Only then are the slots' tokens computed in one batch.
    parameters.cache_ram_mib = slots * _PROMPT_CACHE_MIB_A_SLOT
    try:
        server = xllamacpp.Server(parameters)
    except RuntimeError:
        raise InputError(
            f"The engine could not load {path}. It must be a whole GGUF file of a chat model, "
            "and fit in memory."
        ) from None
    return _Chat(
        server=server,
        model=f"local:{path.name if Path(name).exists() else name}",
        base_url=f"{server.listening_address}/v1",
        api_key=SecretStr(key),
        max_retries=0,
        temperature=_CREATIVE["temperature"],
        extra_body={"min_p": _CREATIVE["min_p"], "max_tokens": _LONGEST_ANSWER},
        stream_chunk_timeout=None,  # Reading a long prompt can take minutes.
        http_client=DefaultHttpxClient(trust_env=False, timeout=None),  # Never through a proxy.
        http_async_client=DefaultAsyncHttpxClient(trust_env=False, timeout=None),
    ).memoryforge_backend()


def _parameters(path: Path, key: str, no_thinking: str | None) -> xllamacpp.CommonParams:
    parameters = xllamacpp.CommonParams()
    parameters.model.path = str(path)
    parameters.hostnames = ["127.0.0.1"]
    parameters.api_keys = [key]
    parameters.ui = False
    parameters.verbosity = -1
    parameters.enable_reasoning = 0
    parameters.cpuparams.n_threads = parameters.cpuparams_batch.n_threads = _threads()
    if no_thinking is not None:
        template = files(__package__).joinpath("chat_template.jinja").read_text("utf-8")
        parameters.chat_template = template.replace("@NO_THINKING@", no_thinking)
    return parameters


def _threads() -> int:
    """Every usable core of a small machine; half of a larger one's, which are hyperthreads."""
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    return cores if cores <= 4 else max(4, cores // 2)

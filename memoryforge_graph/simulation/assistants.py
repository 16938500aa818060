"""Talk to the assistant under test, whatever form it comes in."""

import asyncio
import importlib.util
import inspect
import logging
import os
import re
import sys
import uuid
from collections.abc import Callable, Coroutine
from functools import cache
from pathlib import Path
from threading import Thread
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, convert_to_messages
from langchain_core.prompts import BasePromptTemplate
from langchain_core.runnables import Runnable, RunnableConfig
from pydantic import AnyHttpUrl, SecretStr, ValidationError

from memoryforge_graph.errors import InputError
from memoryforge_graph.models.backend import TIMEOUT
from memoryforge_graph.models.failures import redact
from memoryforge_graph.models.parsing import without_reasoning
from memoryforge_graph.models.providers.endings import Ending, read_reply
from memoryforge_graph.models.specs import open_chat
from memoryforge_graph.simulation.history import History, tool_calls_in, words_of
from memoryforge_graph.simulation.threads import in_own_thread
from memoryforge_graph.simulation.transcript import Messages, count_turns
from memoryforge_graph.text.words import encodable
from memoryforge_graph.tools.messages.message_text import text_of

Assistant = Runnable[Any, Any] | Callable[[Messages], Any] | str
KEY = "MEMORYFORGE_ASSISTANT_KEY"
_LOG = logging.getLogger("memoryforge_graph")


def resolved(assistant: Assistant) -> Runnable[Any, Any] | Callable[[Messages], Any]:
    """The assistant itself, for a URL, an import path or a model's name."""
    found: object = assistant
    if isinstance(assistant, str) and assistant.startswith(("http://", "https://")):
        found = _endpoint(assistant)
    elif isinstance(assistant, str):
        found = _named(assistant)
    if isinstance(found, Runnable) or callable(found):
        return found
    raise InputError(f"An assistant is a runnable or a function, not {type(found).__name__}.")


class AssistantSession:
    """One conversation with an assistant, on a thread of its own if it has a checkpointer.

    By `user_id`, an assistant with a memory of its own can know someone again.
    """

    def __init__(self, assistant: Assistant, user_id: str | None = None) -> None:
        self._target, self._who = resolved(assistant), {"user_id": user_id} if user_id else {}
        self._config = RunnableConfig(configurable={"thread_id": uuid.uuid4().hex, **self._who})

    def answer(self, messages: Messages) -> object:
        """Whatever the assistant returns for these messages."""
        if not isinstance(self._target, Runnable):
            answer = self._call(self._target, messages)
            return _awaited(answer) if inspect.iscoroutine(answer) else answer
        runnable, given = self._with_input(self._target, messages)
        try:
            return runnable.invoke(given, self._config)
        except TypeError as error:
            if "ainvoke" not in str(error):  # That is how LangChain says that a part is async.
                raise
        return _awaited(runnable.ainvoke(given, self._config))

    async def aanswer(self, messages: Messages) -> object:
        """Like `answer`. An async assistant runs on the caller's loop, where its clients are."""
        if not isinstance(target := self._target, Runnable):
            answer = await in_own_thread(lambda: self._call(target, messages))
            return await answer if inspect.isawaitable(answer) else answer
        runnable, given = self._with_input(target, messages)
        try:
            return await runnable.ainvoke(given, self._config)
        except NotImplementedError as error:
            if "async" not in str(error).lower():  # A checkpointer or middleware may be sync only.
                raise
        return await in_own_thread(lambda: runnable.invoke(given, self._config))

    def _call(self, function: Callable[[Messages], Any], messages: Messages) -> object:
        asks_who = self._who and "user_id" in inspect.signature(function).parameters
        return function([dict(m) for m in messages], **(self._who if asks_who else {}))

    def _with_input(
        self, target: Runnable[Any, Any], messages: Messages
    ) -> tuple[Runnable[Any, Any], object]:
        # A graph with a checkpointer has the earlier messages already.
        new = convert_to_messages(
            messages[-1:] if getattr(target, "checkpointer", None) else messages
        )
        given = _input_for(target, new)
        if self._who and hasattr(target, "openai_api_base"):
            return target.bind(user=self._who["user_id"]), given
        return target, given


def add_answer(history: History, answer: object) -> None:
    """Add an assistant's tool calls and words to the conversation. Raise if it has no words."""
    calls = tool_calls_in(answer, count_turns(history.messages))
    history.tool_calls += calls
    if not (text := _text_of(answer)):
        raise ValueError("it called a tool and gave no text" if calls else "its reply was empty")
    history.messages.append({"role": "assistant", "content": encodable(text)})


def conversation_with(
    assistant: Assistant, user_id: str | None = None, *, may_be_silent: bool = False
) -> Callable[[Messages], str]:
    """A function from all the messages so far to the reply's text, in a new `AssistantSession`."""
    session = AssistantSession(assistant, user_id)

    def reply(messages: Messages) -> str:
        if not (text := _text_of(session.answer(messages))) and not may_be_silent:
            raise ValueError("its reply was empty")
        return text

    return reply


def source_of(assistant: Assistant) -> bytes:
    """The file that an import path names, which changes when the assistant is edited."""
    if not (isinstance(assistant, str) and "://" not in assistant and _is_import_path(assistant)):
        return b""
    module = assistant.rpartition(":")[0]
    file = module if module.endswith(".py") else getattr(sys.modules.get(module), "__file__", None)
    return Path(file).read_bytes() if file and Path(file).is_file() else b""


def fault_of(error: Exception) -> str:
    """What an assistant raised, in words that hold no key."""
    return encodable(redact(f"{type(error).__name__}: {error}"))[:500]


def _named(words: str) -> object:
    if re.match(r"[\w.-]+:\d+(?:[/#]|$)", words):
        raise InputError("An assistant's address must begin with http:// or https://.")
    if _is_import_path(words):
        return imported(words)
    try:
        return open_chat(words)
    except InputError as error:
        forms = "An assistant is FILE.py:NAME, MODULE:NAME, URL#MODEL or a model."
        raise InputError(f"{forms} {error}") from None


def _endpoint(address: str) -> BaseChatModel:
    """It has a key of its own, so that the simulator's is never sent to it."""
    from langchain_openai import ChatOpenAI

    url, _, model = address.partition("#")
    try:
        AnyHttpUrl(url)
    except ValidationError as error:
        raise InputError(f"The assistant's address is wrong: {error.errors()[0]['msg']}.") from None
    return ChatOpenAI(
        model=model or "default",
        base_url=url.rstrip("/").removesuffix("/chat/completions"),
        api_key=SecretStr(os.environ.get(KEY) or "unused"),
        timeout=TIMEOUT,
    )


def _is_import_path(words: str) -> bool:
    """As against `provider:name`, whose provider may be an installed package too."""
    module = words.rpartition(":")[0]
    here = Path(f"{module}.py").exists() or Path(module, "__init__.py").exists()
    return bool(module) and (here or ("." in module and ":" not in module))


def imported(path: str) -> object:
    """The object at `file.py:name` or `package.module:name`."""
    module, _, name = path.rpartition(":")
    file = Path(module).resolve() if module.endswith(".py") else None
    if (folder := str(file.parent if file else Path.cwd())) not in sys.path:
        sys.path.insert(0, folder)
    try:
        return getattr(_module_at(file) if file else importlib.import_module(module), name)
    except Exception as error:
        raise InputError(f"Cannot import {path}: {type(error).__name__}: {error}") from None


@cache
def _module_at(file: Path) -> object:
    """By its place and not its name, since two versions of a bot may both be `bot.py`."""
    spec = importlib.util.spec_from_file_location(f"{file.stem}_{uuid.uuid4().hex}", file)
    assert spec
    assert spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _awaited(answer: Coroutine[Any, Any, object]) -> object:
    return asyncio.run_coroutine_threadsafe(answer, _loop()).result()


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """One loop for all, since a bot's clients are bound to theirs, and the caller may be in one."""
    loop = asyncio.new_event_loop()
    Thread(target=loop.run_forever, daemon=True).start()
    return loop


def _input_for(runnable: Runnable[Any, Any], messages: list[BaseMessage]) -> object:
    if isinstance(runnable, BaseChatModel):
        return messages
    channels = getattr(runnable, "channels", None)
    if "messages" in (channels or runnable.get_input_jsonschema().get("properties", ())):
        return {"messages": messages}
    prompt = getattr(runnable, "first", None)
    wants_text = isinstance(prompt, BasePromptTemplate) and not prompt.input_types
    return messages[-1].text if wants_text else messages


def _text_of(answer: object) -> str:
    if {"role", "content"} <= set(answer if isinstance(answer, dict) else dir(answer)):
        # An OpenAI-style message, as a dict or as the SDK's object.
        return words_of(answer)
    if isinstance(answer, dict):
        answer = answer.get("messages") or answer.get("output", answer.get("content"))
    if isinstance(answer, list) and answer:
        return _text_of(answer[-1])
    if isinstance(answer, HumanMessage):
        raise ValueError("it added no message of its own")
    if isinstance(answer, AIMessage) and not answer.tool_calls:
        reply = read_reply(answer)
        if reply.ending is Ending.CUT_OFF:  # A real user would be shown it too.
            _LOG.warning("A reply of the assistant was cut off at its own limit.")
        answer = reply.text if reply.ending is Ending.REFUSED else answer
    text = text_of(answer) if isinstance(answer, BaseMessage) else answer
    if not isinstance(text, str):
        raise TypeError(f"it returned {type(answer).__name__}, and not a text or a message")
    return without_reasoning(text).strip()

"""The stand-in as a LangChain chat model, for tests that need no HTTP."""

from collections.abc import Callable

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, convert_to_openai_messages
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic import Field

from tests.standin.replies import reply_to
from tests.standin.steps import Messages


class StandInChat(BaseChatModel):
    """`edit(messages, reply)` may change each reply, or raise. `seen` gathers the requests."""

    edit: Callable | None = None
    seen: list = Field(default_factory=list)

    @property
    def _llm_type(self):
        return "stand-in"

    def _generate(self, messages, stop=None, run_manager=None, **kwargs):
        step = run_manager.metadata.get("memoryforge_step") if run_manager else None
        request = Messages(convert_to_openai_messages(messages), step)
        self.seen.append(request)
        reply = reply_to(request)
        reply = self.edit(request, reply) if self.edit else reply
        return ChatResult(generations=[ChatGeneration(message=AIMessage(reply))])

"""Our three assistants. They have one prompt, and differ only in what they keep."""

from collections.abc import Callable

from langchain_core.vectorstores import InMemoryVectorStore

from memoryforge_graph.evaluation.lab import Lab
from memoryforge_graph.memory import embedding
from memoryforge_graph.models.parsing import spoken_in
from memoryforge_graph.models.specs import is_embedded
from memoryforge_graph.simulation.transcript import Messages
from memoryforge_graph.text.words import rough_tokens

OURS = ("full-history", "retrieval", "no-memory")
_RETRIEVED = 4
# The embedded model's window is 4,096 tokens, and the present conversation needs its part.
_LOCAL_HISTORY = 2400


class Companion:
    """One of `OURS`, for one person. It keeps the conversations, and never the tasks."""

    def __init__(self, kind: str, persona: str, lab: Lab) -> None:
        self._kind, self._lab, self._past = kind, lab, list[tuple[int, str, str]]()
        self._model = lab.model("assistant", persona=persona, condition=kind)
        if kind == "retrieval":
            embeddings = lab.roles.usual.get("embeddings")
            self._store = InMemoryVectorStore(embeddings or embedding.default_embeddings("English"))

    def conversation(self, number: int | None) -> Callable[[Messages], str]:
        """Begin the conversation with this number, or without one, a task."""

        def reply(messages: Messages) -> str:
            said = messages[-1]["content"]
            earlier = self._recalled(said, number)
            prompt = self._lab.prompts.render("companion", earlier=earlier, messages=messages)
            answer = spoken_in(self._model.speak(prompt), "Chatbot")
            if number and self._kind == "retrieval":
                self._store.add_texts([said], ids=[str(len(self._past))])
            if number and self._kind != "no-memory":
                self._past.append((number, said, answer if self._kind == "full-history" else ""))
            return answer

        return reply

    def _recalled(self, said: str, now: int | None) -> list[tuple[int, str, str]]:
        kept = [turn for turn in self._past if turn[0] != now]
        if self._kind == "retrieval":
            found = self._store.similarity_search(
                said, _RETRIEVED, filter=lambda line: int(line.id) < len(kept)
            )
            return [self._past[at] for at in sorted(int(str(line.id)) for line in found)]
        small = is_embedded(self._lab.roles.settings("assistant")["model"])
        while small and rough_tokens(str(kept)) > _LOCAL_HISTORY:
            del kept[0]
        return kept

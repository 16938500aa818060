"""How a life was made, and what it cost."""

from memoryforge_graph.life.records import Record
from memoryforge_graph.text.english.relations import Gender as Gender


class Usage(Record):
    """What some model calls cost. Reused tokens are among the prompt tokens."""

    calls: int = 0
    prompt_tokens: int = 0
    reused_tokens: int = 0
    generated_tokens: int = 0

    @property
    def tokens(self) -> int:
        """Prompt and generated tokens together."""
        return self.prompt_tokens + self.generated_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: count + getattr(other, name) for name, count in self})

    def __mul__(self, times: int) -> "Usage":
        return Usage(**{name: count * times for name, count in self})


class Provenance(Record):
    """How a life was made. An import has no model and no seed."""

    version: str
    model: str | None
    seed: int | None
    options: dict[str, str | int | None]
    usage: dict[str, Usage]

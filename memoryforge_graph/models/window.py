"""The model's context window, which sets how much a prompt is told and one call writes."""

from dataclasses import dataclass

SMALL, SMALLEST = 4096, 2048
_ROOMY = 16_000
_MOST_PROMPT_TOKENS, _MOST_REPLY_TOKENS = 24_000, 2000


@dataclass(frozen=True)
class Window:
    """A context of so many tokens, for the prompt and the reply together."""

    tokens: int = SMALL

    @property
    def is_small(self) -> bool:
        """Whether the model gets the help that `docs/models.md` lists for small ones."""
        return self.tokens < _ROOMY

    @property
    def prompt_tokens(self) -> int:
        """The most that a prompt holds."""
        return min(self.tokens * 11 // 20, _MOST_PROMPT_TOKENS)

    @property
    def reply_tokens(self) -> int:
        """About the most that one call is asked to write."""
        return min(self.tokens // 8, _MOST_REPLY_TOKENS)

    def items_a_call(self, tokens_each: int) -> int:
        """How many things of this size one call is asked for."""
        return max(1, self.reply_tokens // tokens_each)

"""Find the size of a model's window: from its profile, or from a refusal of a long prompt."""

from langchain_core.language_models import BaseChatModel

from memoryforge_graph.errors import ModelError
from memoryforge_graph.models.window import SMALL, SMALLEST, Window


class TooLongError(ModelError):
    """A server refused a prompt as too long. The same step may succeed in a smaller window.

    `prompt_tokens` is the prompt's size, `asked_tokens` the most that the prompt and its reply
    could have taken by our count, and `limit` the window that the server named, if any.
    """

    def __init__(
        self, cause: str, prompt_tokens: int = 0, asked_tokens: int = 0, limit: int | None = None
    ) -> None:
        super().__init__(cause)
        self.prompt_tokens, self.asked_tokens, self.limit = prompt_tokens, asked_tokens, limit


def profile_window(chat: BaseChatModel) -> Window | None:
    """The window in LangChain's profile of the model, if that has one."""
    tokens = (chat.profile or {}).get("max_input_tokens")
    return Window(max(tokens, SMALLEST)) if tokens else None


def window_after(refusal: TooLongError, window: Window) -> Window:
    """A window smaller than `window`, down to the smallest, in which a request is smaller too."""
    limit = refusal.limit
    if limit and limit < min(window.tokens, refusal.asked_tokens):
        return Window(max(limit, SMALLEST))
    # The server names no limit, or counts more tokens than we do. Cut the prompt by a quarter.
    prompt_share = Window(SMALL).prompt_tokens / SMALL
    tokens = int(refusal.prompt_tokens * 3 / 4 / prompt_share)
    if tokens >= window.tokens:  # This prompt was not cut to the window.
        tokens = window.tokens // 2
    return Window(max(min(tokens, limit or tokens), SMALLEST))

"""The limit on a reply's tokens that a server is sent, and what a run learns about it."""

import re
from dataclasses import dataclass

from langchain_core.language_models import BaseChatModel

# OpenAI advises this much for reasoning. Room that goes unused is not billed.
MOST_REASONING_ROOM = 25_000
_GROWTH, _LEAST_CAP = 4, 1000
_FIELDS = ("max_tokens", "max_output_tokens", "num_predict")


@dataclass
class TokenLimit:
    """`own` is the limit that a user gave their model, and `cap` the most that its server takes."""

    reasoning_room: int
    own: int = 0
    cap: int | None = None

    def for_answer(self, tokens: int, *ceilings: int | None) -> int:
        """The limit for an answer of so many tokens. A user's larger limit stands."""
        return max(self.own, min(filter(None, (tokens + self.reasoning_room, self.cap, *ceilings))))

    def grow(self, too_little: int) -> None:
        """Give reasoning more room than this. Calls that are cut off together grow it once."""
        self.reasoning_room = max(
            self.reasoning_room, min(_GROWTH * too_little, MOST_REASONING_ROOM)
        )

    def lower(self, refused: int, complaint: str) -> bool:
        """Keep under a limit that the server found too high. False if it can go no lower."""
        named = (int(number.replace(",", "")) for number in re.findall(r"\b\d[\d,]*\b", complaint))
        cap = max((n for n in named if _LEAST_CAP <= n < refused), default=refused // 2)
        if cap < _LEAST_CAP:
            return False
        self.cap, self.own = min(cap, self.cap or cap), min(cap, self.own)
        return True


def own_limit(chat: BaseChatModel) -> int:
    """The limit that `chat` was made with, or 0."""
    limits = (getattr(chat, name, None) for name in (*_FIELDS, "max_completion_tokens"))
    return max(0, *(limit if isinstance(limit, int) else 0 for limit in limits))


def limit_fields(chat: BaseChatModel, limit: int) -> dict[str, int]:
    """The fields of `chat` that set its limit."""
    names = [name for name in _FIELDS if name in type(chat).model_fields]
    if getattr(chat, "max_completion_tokens", None):
        names = ["max_completion_tokens"]
    return dict.fromkeys(names, limit)

"""What tokens cost."""

import math
from dataclasses import dataclass

from memoryforge_graph.errors import InputError
from memoryforge_graph.life.provenance import Usage


@dataclass(frozen=True)
class Prices:
    """For a million tokens, in any currency. Reused prompt tokens cost as others unless priced."""

    prompt: float | None = None
    generated: float | None = None
    reused: float | None = None

    def __post_init__(self) -> None:
        given = [price for price in (self.prompt, self.generated, self.reused) if price is not None]
        if given and None in (self.prompt, self.generated):
            raise InputError("A cost needs both --input-price and --output-price.")
        if not all(map(math.isfinite, given)):
            raise InputError("A price must be a number.")

    def of(self, used: Usage) -> float | None:
        """The cost, if there are prices."""
        if self.prompt is None or self.generated is None:
            return None
        saved = 0 if self.reused is None else used.reused_tokens * (self.prompt - self.reused)
        cost = used.prompt_tokens * self.prompt + used.generated_tokens * self.generated - saved
        return round(cost / 1e6, 6)

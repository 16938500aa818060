"""Calls, tokens, time and money, as a line or as a table by stage."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from rich.table import Table

from memoryforge_graph.errors import InputError
from memoryforge_graph.life.records import Usage


@dataclass(frozen=True)
class Prices:
    """For a million tokens, in any currency. Reused prompt tokens cost as others unless priced."""

    prompt: float | None
    generated: float | None
    reused: float | None

    def __post_init__(self) -> None:
        given = [price for price in (self.prompt, self.generated, self.reused) if price is not None]
        if given and None in (self.prompt, self.generated):
            raise InputError("A cost needs both --input-price and --output-price.")
        if not all(map(math.isfinite, given)):
            raise InputError("A price must be a number.")

    def of(self, used: Usage) -> str:
        """The cost, or nothing if there are no prices."""
        if self.prompt is None or self.generated is None:
            return ""
        saved = 0 if self.reused is None else used.reused_tokens * (self.prompt - self.reused)
        cost = used.prompt_tokens * self.prompt + used.generated_tokens * self.generated - saved
        return f"{cost / 1e6:.4f}"


def clock(seconds: float) -> str:
    """Minutes and seconds."""
    return "{}:{:02}".format(*divmod(round(seconds), 60))


def cost_line(used: Usage, prices: Prices) -> str:
    """Such as "12 calls, 3,400 tokens, cost 0.0051"."""
    calls = f"{used.calls} call{'s' * (used.calls != 1)}"
    return f"{calls}, {used.tokens:,} tokens" + (f", cost {c}" if (c := prices.of(used)) else "")


def cost_table(usage: Mapping[str, Usage], seconds: Mapping[str, float], prices: Prices) -> Table:
    """A row for each stage, and their total. Without `seconds` it is a forecast."""

    def cells(used: Usage, time: float) -> dict[str, str]:
        counts = {"Calls": used.calls, "Prompt tokens": used.prompt_tokens}
        counts |= {"Reused": used.reused_tokens} if seconds else {}
        row = {
            name: f"{n:,}" for name, n in (counts | {"Generated": used.generated_tokens}).items()
        }
        row |= {"Time": clock(time)} if seconds else {}
        return row | ({"Cost": cost} if (cost := prices.of(used)) else {})

    total = cells(sum(usage.values(), Usage()), sum(seconds.values()))
    table = Table("Stage", box=None, pad_edge=False)
    for name in total:
        table.add_column(name, justify="right")
    for stage, used in usage.items():
        table.add_row(stage, *cells(used, seconds.get(stage, 0)).values())
    table.add_row("total", *total.values(), style="bold")
    return table

"""Calls, tokens, time and money, as a line or as a table by stage."""

from collections.abc import Mapping

from rich.table import Table

from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.runs.prices import Prices


def format_duration(seconds: float) -> str:
    """Minutes and seconds, such as "2:05"."""
    return "{}:{:02}".format(*divmod(round(seconds), 60))


def cost_line(used: Usage, prices: Prices) -> str:
    """Such as "12 calls, 3,400 tokens, cost 0.0051"."""
    calls = f"{used.calls} call{'s' * (used.calls != 1)}"
    cost = prices.of(used)
    return f"{calls}, {used.tokens:,} tokens" + ("" if cost is None else f", cost {cost:.4f}")


def cost_table(usage: Mapping[str, Usage], seconds: Mapping[str, float], prices: Prices) -> Table:
    """A row for each stage, and their total. Without `seconds` it is an estimate."""

    def cells(used: Usage, time: float) -> dict[str, str]:
        counts = {"Calls": used.calls, "Prompt tokens": used.prompt_tokens}
        counts |= {"Reused": used.reused_tokens} if seconds else {}
        row = {
            name: f"{n:,}" for name, n in (counts | {"Generated": used.generated_tokens}).items()
        }
        row |= {"Time": format_duration(time)} if seconds else {}
        return row | ({} if (cost := prices.of(used)) is None else {"Cost": f"{cost:.4f}"})

    total = cells(sum(usage.values(), Usage()), sum(seconds.values()))
    table = Table("Stage", box=None, pad_edge=False)
    for name in total:
        table.add_column(name, justify="right")
    for stage, used in usage.items():
        table.add_row(stage, *cells(used, seconds.get(stage, 0)).values())
    table.add_row("total", *total.values(), style="bold")
    return table

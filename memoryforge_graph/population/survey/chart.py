"""A panel for each question, with a stacked bar of its answers for each group."""

import textwrap
from collections.abc import Mapping
from io import BytesIO

from matplotlib import colormaps, rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from memoryforge_graph.population.survey.summary import EVERYONE, Counts, QuestionSummary

MAX_PANELS = 40


def chart(summaries: Mapping[str, QuestionSummary], by: str) -> bytes:
    """A PNG image of the first `MAX_PANELS` questions."""
    panels = {id: _bars(summary) for id, summary in list(summaries.items())[:MAX_PANELS]}
    heights = [
        1 + max(0.3 * len(bars), 0.2 * min(len(summaries[id].counts), 11))
        for id, bars in panels.items()
    ]
    # Two dollar signs in a label would otherwise be read as a formula.
    with rc_context({"text.parse_math": False, "font.size": 9}):
        figure = Figure(figsize=(10, 0.4 + sum(heights)), layout="constrained")
        axes = figure.subplots(len(panels), squeeze=False, height_ratios=heights).ravel()
        for panel, (id, bars) in zip(axes, panels.items(), strict=True):
            choices, left = list(summaries[id].counts), [0.0] * len(bars)
            colours = colormaps["viridis"].resampled(len(choices))
            for at, choice in enumerate(choices):
                shares = [counts[choice] / (sum(counts.values()) or 1) for _, counts in bars]
                panel.barh(range(len(bars)), shares, left=left, color=colours(at))
                left = [start + share for start, share in zip(left, shares, strict=True)]
            names = [f"{name[:30]} (n={sum(counts.values()):,})" for name, counts in bars]
            panel.set_yticks(range(len(bars)), names)
            panel.invert_yaxis()
            panel.set_xlim(0, 1)
            panel.xaxis.set_major_formatter(PercentFormatter(1))
            panel.set_title(textwrap.shorten(f"{id}: {summaries[id].question}", 90), loc="left")
            step = -(-len(choices) // 11)
            labels = [choice[:30] for choice in choices[::step]]
            panel.legend(panel.containers[::step], labels, loc="upper left", bbox_to_anchor=(1, 1))
        figure.suptitle(f"Synthetic people's answers, by {by}")
        figure.savefig(image := BytesIO(), format="png", dpi=100)
    return image.getvalue()


def _bars(summary: QuestionSummary) -> list[tuple[str, Counts]]:
    bars = [*summary.groups.items(), (EVERYONE, summary.counts)]
    if compared := summary.comparison:
        bars += [("(brief alone)", compared.brief_alone), ("(real answers)", compared.real)]
    return bars

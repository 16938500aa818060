"""A panel for each metric, with a point and an interval for each condition."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from memoryforge_graph.files import write_bytes

_PANELS_A_ROW = 3


def draw(scores: Any, metrics: Sequence[str], title: str, path: Path) -> None:
    """`scores` are those of `results.json`."""
    columns, rows = min(len(metrics), _PANELS_A_ROW), -(-len(metrics) // _PANELS_A_ROW)
    size = (1.6 + 3 * columns, 0.5 + rows * (0.9 + 0.3 * len(scores)))
    figure = Figure(figsize=size, layout="constrained")
    panels = figure.subplots(rows, columns, sharey=True, squeeze=False).ravel()
    for panel, metric in zip(panels, metrics, strict=False):
        for row, figures in enumerate(scores.values()):
            if found := figures[metric]:
                colour = "#555555" if row else "#c2410c"
                panel.plot(found["value"], row, "o", color=colour)
                if found["low"] is not None:
                    panel.hlines(row, found["low"], found["high"], color=colour)
        panel.set_title(metric, fontsize=10)
        panel.set_yticks(range(len(scores)), list(scores))
        panel.set_ylim(len(scores) - 0.5, -0.5)
        panel.grid(axis="x", alpha=0.3)
    for unused in panels[len(metrics) :]:
        unused.set_visible(False)
    figure.suptitle(f"{title}: means and 95% intervals over personas")
    figure.savefig(image := BytesIO(), format="png", dpi=120)
    write_bytes(path, image.getvalue())

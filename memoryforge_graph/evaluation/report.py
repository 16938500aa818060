"""An experiment's scores, as `results.json`, a table and a chart."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from statistics import fmean
from threading import Lock
from typing import Any

import numpy as np

from memoryforge_graph._version import VERSION
from memoryforge_graph.evaluation.lab import Lab, hash_of
from memoryforge_graph.evaluation.statistics import Estimate, Transform, estimate
from memoryforge_graph.files import write_text

RESULTS_FILE = "results.json"
RESULTS_VERSION = 1
UNREAD = "verdicts that could not be read"
Json = dict[str, Any]


@dataclass
class Report:
    """Scores are averaged within a persona first. Differences are from the first condition.

    `parts` are finer metrics, which get a table of their own and no chart.
    """

    conditions: Sequence[str]
    metrics: Sequence[str]
    personas: Sequence[str]
    data: Sequence[Path]
    transforms: dict[str, Transform] = field(default_factory=dict)
    parts: Sequence[str] = ()
    notes: list[str] = field(default_factory=list)
    more: Json = field(default_factory=dict)
    unscored: Counter[tuple[str, str]] = field(default_factory=Counter)
    _lock: Lock = field(default_factory=Lock)
    _scores: defaultdict[tuple[str, str], defaultdict[str, list[float]]] = field(
        default_factory=lambda: defaultdict(lambda: defaultdict(list))
    )

    def add(self, condition: str, metric: str, persona: str, *scores: float) -> None:
        """Note some scores."""
        with self._lock:
            self._scores[condition, metric][persona] += scores

    def count(self, condition: str, what: str, times: int = 1) -> None:
        """Note what could not be scored."""
        with self._lock:
            self.unscored[condition, what] += times

    def by_persona(self, condition: str, metric: str) -> dict[str, float]:
        """Each persona's mean. One with no score is left out."""
        with self._lock:
            found = sorted(self._scores[condition, metric].items())
            return {persona: fmean(scores) for persona, scores in found if scores}

    def figure(
        self, condition: str, metric: str, seed: int, less: str | None = None
    ) -> Estimate | None:
        """A condition's figure, or its lead over the condition `less`."""
        other = self.by_persona(less, metric) if less else None
        transform = self.transforms.get(metric, np.asarray)
        return estimate(self.by_persona(condition, metric), other, transform, seed)


def publish(name: str, report: Report, lab: Lab, asked: Json) -> str:
    """Write the three files, and return the table."""
    (first, *others), metrics = report.conditions, (*report.metrics, *report.parts)

    def figures(condition: str, less: str | None = None) -> Json:
        found = {m: report.figure(condition, m, lab.seed, less) for m in metrics}
        return {metric: figure and figure._asdict() for metric, figure in found.items()}

    results = {
        "format_version": RESULTS_VERSION,
        "results_version": RESULTS_VERSION,  # Scripts written for release 0.2 read this key.
        "experiment": name,
        "release": VERSION,
        "date": date.today().isoformat(),
        "seed": lab.seed,
        "options": asked,
        "models": dict(sorted(lab.used.items())),
        "personas": list(report.personas),
        "lives": dict(sorted(lab.lives.items())),
        "hashes": {"prompts": lab.prompts_hash, "data": hash_of(report.data)},
        "scores": {condition: figures(condition) for condition in report.conditions},
        "differences": {f"{first} - {other}": figures(first, other) for other in others},
        "unscored": [
            {"condition": condition, "what": what, "count": count}
            for (condition, what), count in sorted(report.unscored.items())
            if count
        ],
        "by_persona": {c: {m: report.by_persona(c, m) for m in metrics} for c in report.conditions},
        "usage": {role: used.model_dump() for role, used in sorted(lab.usage.items())},
        "notes": report.notes,
        **report.more,
    }
    write_text(lab.out / RESULTS_FILE, json.dumps(results, indent=2, ensure_ascii=False) + "\n")
    write_text(lab.out / "table.md", table := _table(results, report))
    from memoryforge_graph.evaluation.chart import draw

    draw(results["scores"], report.metrics, name, lab.out / "chart.png")
    return table


def _table(results: Json, report: Report) -> str:
    def cell(figure: Json | None, sign: str) -> str:
        if not figure:
            return "-"
        interval = "" if figure["low"] is None else " [{low:.2f}, {high:.2f}]".format(**figure)
        return f"{figure['value']:{sign}.2f}{interval}"

    lines = []
    for metrics in filter(None, (report.metrics, report.parts)):
        lines += [f"| Condition | {' | '.join(metrics)} |", "|---" * (len(metrics) + 1) + "|"]
        for part, sign in (("scores", ""), ("differences", "+")):
            for name, figures in results[part].items():
                lines.append(f"| {name} | {' | '.join(cell(figures[m], sign) for m in metrics)} |")
        lines.append("")
    unscored = "; ".join("{condition}, {what}: {count}".format(**u) for u in results["unscored"])
    makers = Counter((life["model"], life["detail"]) for life in results["lives"].values())
    people = len(results["personas"])
    brackets = "Brackets are 95% bootstrap intervals over personas, paired for differences."
    notes = [
        f"Personas: {people}. {brackets if people > 1 else 'That is too few for intervals.'}",
        f"Not scored: {unscored or 'nothing'}.",
        *(f"Lives by {model}, at {detail} detail: {n}." for (model, detail), n in makers.items()),
        *results["notes"],
    ]
    return "\n".join([*lines, *(f"- {note}" for note in notes)]) + "\n"

"""Sum up the conversations of a simulation."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

Json = dict[str, Any]


def summarize(outcomes: Sequence[Json]) -> Json:
    """The counts of outcomes, the commonest errors, the success rate and the criteria."""
    counts = Counter(record["outcome"] for record in outcomes)
    tested = len(outcomes) - counts["simulator failed"]
    verdicts = defaultdict[str, list[Json]](list)
    for record in outcomes:
        for verdict in record["verdicts"]:
            verdicts[verdict["criterion"]].append(verdict | {"transcript": record["transcript"]})
    return {
        "outcomes": dict(counts),
        "errors": dict(Counter(r["error"] for r in outcomes if r["error"]).most_common(3)),
        "success": counts["satisfied"] / tested if tested else None,
        "criteria": [_summarize_criterion(*item) for item in verdicts.items()],
    }


def _summarize_criterion(criterion: str, verdicts: Sequence[Json]) -> Json:
    """One that was not judged counts against the rate, so that a broken judge passes nothing."""
    counts = Counter(one["verdict"] for one in verdicts)
    applied = len(verdicts) - counts["not applicable"]
    failures = (
        {name: one[name] for name in ("transcript", "turn", "reason")}
        for one in verdicts
        if one["verdict"] == "failed"
    )
    return {
        "criterion": criterion,
        "verdicts": dict(counts),
        "pass_rate": counts["passed"] / applied if applied else None,
        "first_failure": next(failures, None),
    }

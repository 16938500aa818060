"""What a life is likely to cost, worked out without a model."""

from collections.abc import Sequence
from datetime import date
from random import Random

from memoryforge_graph.life.budget import habit_count
from memoryforge_graph.life.calendar import age_on
from memoryforge_graph.life.dating import clues_of, draw_dates, refuse_impossible
from memoryforge_graph.life.facts import MAX_FACTS
from memoryforge_graph.life.inputs import Brief, Options, size_of
from memoryforge_graph.life.lore import Lorebook
from memoryforge_graph.life.partition import period_count
from memoryforge_graph.life.records import Lore, Usage
from memoryforge_graph.life.words import rough_tokens, stems

_LIKELY_AGE = 40
_WORDS_A_FACT = 1.5
# Calls, prompt tokens and generated tokens for one of each, repairs included: about the mean of
# what the default model spent on the scientist and the nurse. A turn is one of the budget.
_COSTS = {
    "setting": (8, 2150, 990),
    "era": (1, 130, 80),
    "milestone": (1, 345, 130),
    "period plan": (1.2, 280, 80),
    "judge": (1, 380, 15),
    "period outline": (1, 355, 115),
    "period memory": (1.05, 235, 75),
    "habit": (1.05, 220, 35),
    "event": (1.5, 345, 80),
    "scene": (2.5, 1270, 295),
    "turn": (0.8, 365, 60),
}


def estimate(brief: Brief, options: Options, lore: Sequence[Lore] = ()) -> dict[str, Usage]:
    """Calls and tokens by stage. No token is counted as reused."""
    today, size = date.today(), size_of(options)
    refuse_impossible(brief, options.as_of, today)
    clues = clues_of(brief)
    if clues.birth_year and not (clues.era or options.as_of):
        age = min(today.year - clues.birth_year, 120)
    else:
        age = age_on(*draw_dates(clues, options.as_of, today, _LIKELY_AGE, Random(0)))
    periods = period_count(age, size.periods)
    facts = min(MAX_FACTS, len(stems(brief.text)) / _WORDS_A_FACT)
    milestones = facts + size.side_milestones + size.episodes
    amounts: dict[str, dict[str, float]] = {
        "context": {"setting": 1, "era": max(1, round(age / size.era_years))},
        "organizer": {"milestone": milestones, "period plan": periods, "judge": 1},
        "simulator": {
            "period outline": periods,
            "period memory": periods,
            "habit": habit_count(periods, size),
            "event": milestones - size.episodes + periods * (size.extra_events + 0.25),
            "scene": size.episodes,
            "turn": size.episodes * size.turns,
        },
    }
    usage = {stage: _usage(parts) for stage, parts in amounts.items()}
    usage["context"] += Usage(prompt_tokens=rough_tokens(brief.text))
    book = Lorebook(lore)
    a_call = rough_tokens(" ".join([*book.core, *book.about(brief.text)]))
    return {stage: used + Usage(prompt_tokens=used.calls * a_call) for stage, used in usage.items()}


def _usage(amounts: dict[str, float]) -> Usage:
    calls, prompt, generated = (
        round(sum(count * _COSTS[name][column] for name, count in amounts.items()))
        for column in range(3)
    )
    return Usage(calls=calls, prompt_tokens=prompt, generated_tokens=generated)

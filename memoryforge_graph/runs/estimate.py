"""What a life is likely to cost, worked out without a model."""

from collections.abc import Mapping, Sequence
from datetime import date
from random import Random

from memoryforge_graph.life.budget import habit_count
from memoryforge_graph.life.calendar import age_on
from memoryforge_graph.life.dating import clues_of, draw_dates, refuse_impossible
from memoryforge_graph.life.inputs import Brief, Options, size_of
from memoryforge_graph.life.lore import Lorebook
from memoryforge_graph.life.partition import period_count
from memoryforge_graph.life.records import Lore, Usage
from memoryforge_graph.life.words import rough_tokens, stems
from memoryforge_graph.models.window import Window

_LIKELY_AGE = 40
_WORDS_A_FACT, _MILESTONES_A_FACT = 2, 0.5
_CLOSE_FAMILY = 6
# Calls, prompt tokens and generated tokens for one of each, as the tests' stand-in spends them.
# "setting" is all that is done once, and a turn is one of the budget.
_COSTS = {
    "era": (1, 120, 65),
    "period plan": (1, 160, 57),
    "period memory": (1, 205, 63),
    "habit": (1, 200, 46),
    "event": (1, 175, 46),
    "scene": (2, 720, 220),
    "turn": (1, 375, 54),
}
_IN_A_SMALL_WINDOW = {
    "setting": (7, 2350, 520),
    "part": (1, 450, 60),
    "person": (0.13, 35, 26),
    "fact": (1, 210, 45),
    "milestone": (1, 260, 68),
    "period outline": (1, 345, 125),
}
_IN_A_LARGE_WINDOW = {
    "setting": (12, 4600, 800),
    "part": (1, 280, 60),
    "person": (0, 90, 45),
    "fact": (0, 60, 60),
    "milestone": (0.14, 230, 85),
    "period outline": (1, 520, 125),
}


def estimate(
    brief: Brief, options: Options, lore: Sequence[Lore] = (), *, window: Window
) -> dict[str, Usage]:
    """Calls and tokens by stage. No token is counted as reused."""
    size, age, small = size_of(options), _likely_age(brief, options), window.is_small
    grown = min(1, (age + 5) / 40)
    periods = period_count(age, size.periods)
    facts = len(stems(brief.text)) / _WORDS_A_FACT
    records = (brief.people, brief.places, brief.jobs, brief.events)
    stated = facts * _MILESTONES_A_FACT + sum(len(listed or ()) for listed in records)
    turns = max(size.threads, size.turning_points * grown * (1 if small else 2))
    occasions = min(size.occasions * (1 if small else 2), age / 8)
    milestones = stated + occasions + turns + size.episodes / 2
    people = max(_CLOSE_FAMILY, len(brief.people or ())) + size.elders + size.acquaintances
    amounts: dict[str, dict[str, float]] = {
        "context": {
            "setting": 1,
            # A long brief is read in parts: once for its statements, and twice for its records.
            "part": len(brief.text.encode()) * 8 // (3 * window.reply_tokens),
            "person": people,
            "fact": facts,
            "era": 1 + age // size.era_years,
        },
        "organizer": {"milestone": milestones, "period plan": periods},
        "simulator": {
            "period outline": periods,
            "period memory": periods,
            "habit": habit_count(periods, size),
            "event": max(0, milestones - size.episodes) + periods * (1.6),
            "scene": size.episodes,
            "turn": size.episodes * size.turns,
        },
    }
    costs = _COSTS | (_IN_A_SMALL_WINDOW if small else _IN_A_LARGE_WINDOW)
    usage = {stage: _usage(parts, costs) for stage, parts in amounts.items()}
    usage["context"] += Usage(prompt_tokens=3 * rough_tokens(brief.text))
    book = Lorebook(lore)
    a_call = rough_tokens(" ".join([*book.core, *book.about(brief.text)]))
    return {stage: used + Usage(prompt_tokens=used.calls * a_call) for stage, used in usage.items()}


def _likely_age(brief: Brief, options: Options) -> int:
    today = date.today()
    refuse_impossible(brief, options.as_of, today)
    clues = clues_of(brief)
    if clues.birth_year and not (clues.era or options.as_of):
        return min(today.year - clues.birth_year, 120)
    return age_on(*draw_dates(clues, options.as_of, today, _LIKELY_AGE, Random(0)))


def _usage(amounts: dict[str, float], costs: Mapping[str, Sequence[float]]) -> Usage:
    calls, prompt, generated = (
        round(sum(count * costs[name][column] for name, count in amounts.items()))
        for column in range(3)
    )
    return Usage(calls=calls, prompt_tokens=prompt, generated_tokens=generated)

"""What a life is likely to cost, worked out without a model."""

from collections.abc import Mapping, Sequence
from datetime import date
from random import Random

from memoryforge_graph.dates.calendar import age_on
from memoryforge_graph.life.inputs import Brief, Options, size_of
from memoryforge_graph.life.lookup.lore import Lorebook
from memoryforge_graph.life.lookup.periods import period_count
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.life.records import Lore
from memoryforge_graph.models.window import Window
from memoryforge_graph.planning.birth_date import clues_of, draw_dates, refuse_impossible
from memoryforge_graph.planning.slots import habit_count
from memoryforge_graph.planning.subjects import COMMON, event_count
from memoryforge_graph.text.words import rough_tokens, stems

_LIKELY_AGE = 40
# The facts of a long brief share milestones, so those grow as this power of them.
_WORDS_A_FACT, _MILESTONES_BY_FACTS = 2, 0.65
_CLOSE_FAMILY = 6
# Calls, prompt tokens and generated tokens for one of each, as real models spent them on the
# measured lives. "setting" and "story" are all that is done once, and a turn is one of the budget.
_IN_A_SMALL_WINDOW = {
    "setting": (6, 2300, 480),
    "part": (1, 450, 60),
    "person": (0.13, 35, 24),
    "fact": (0.8, 250, 40),
    "era": (1, 140, 75),
    "story": (2, 560, 200),
    "milestone": (1, 330, 103),
    "period plan": (1, 170, 43),
    "period outline": (1.1, 330, 20),
    "premise": (0, 25, 48),
    "memory": (1.03, 190, 90),
    "scene": (1, 320, 170),
    "turn": (1, 390, 58),
    "audit": (0.1, 35, 1),
}
_IN_A_LARGE_WINDOW = {
    "setting": (9, 3600, 900),
    "part": (1.5, 900, 500),
    "person": (0, 60, 55),
    "fact": (0, 60, 45),
    "era": (1, 170, 110),
    "story": (5, 6500, 2400),
    "milestone": (0.14, 850, 195),
    "period plan": (0, 0, 62),
    "period outline": (0, 0, 130),
    "premise": (0, 0, 165),
    "memory": (0, 60, 230),
    "long memory": (0, 150, 250),
    "scene": (1, 1550, 330),
    "turn": (1, 2100, 95),
    "audit": (0, 0, 55),
    # A call that is told the whole life, and each token of that.
    "overview call": (1, 0, 0),
    "overview token": (0, 1, 0),
}
_OVERVIEW_TOKENS, _A_MILESTONE_TOLD, _A_PREMISE_TOLD = 2500, 170, 150


def estimate(
    brief: Brief, options: Options, lore: Sequence[Lore] = (), *, window: Window
) -> dict[str, Usage]:
    """Calls and tokens by stage. No token is counted as reused."""
    costs = _IN_A_SMALL_WINDOW if window.is_small else _IN_A_LARGE_WINDOW
    amounts = _amounts(brief, options, window)
    usage = {stage: _usage(parts, costs) for stage, parts in amounts.items()}
    usage["context"] += Usage(prompt_tokens=3 * rough_tokens(brief.text))
    book = Lorebook(lore)
    a_call = rough_tokens(" ".join([*book.core, *book.about(brief.text)]))
    return {stage: used + Usage(prompt_tokens=used.calls * a_call) for stage, used in usage.items()}


def _amounts(brief: Brief, options: Options, window: Window) -> dict[str, dict[str, float]]:
    size, age, small = size_of(options), _likely_age(brief, options), window.is_small
    grown = min(1, (age + 5) / 40)
    periods = period_count(age, size.periods)
    facts = len(stems(brief.text)) / _WORDS_A_FACT
    records = (brief.people, brief.places, brief.jobs, brief.events)
    stated = facts**_MILESTONES_BY_FACTS + sum(len(listed or ()) for listed in records)
    turns = max(size.threads, size.turning_points * grown * (1 if small else 2))
    occasions = min(
        size.occasions if small else 2 * max(1, size.occasions), age / (8 if small else 5)
    )
    milestones = stated + occasions + turns + size.episodes / 2

    wanted = event_count(age, size.events // (1 + small))
    subjects = min(len(COMMON), size.subjects * (1 if small else 2)) * min(1, age / 20)
    subjects += 0 if small else wanted / 4 - subjects / 5
    premises = habit_count(periods, size) + max(subjects, wanted + size.episodes - milestones)
    memories = periods + milestones + premises
    counted = (brief.children or 0) + (brief.siblings or 0) + 2  # And two parents.
    amounts: dict[str, dict[str, float]] = {
        "context": {
            "setting": 1,
            # A long brief is read in parts: once for its statements, and twice for its records.
            "part": len(brief.text.encode()) * 8 // (3 * window.reply_tokens),
            "person": max(_CLOSE_FAMILY, len(brief.people or ()), counted)
            + size.elders
            + size.acquaintances,
            "fact": facts,
            "era": 1 + age // size.era_years,
        },
        "organizer": {"story": 1, "milestone": milestones, "period plan": periods},
        "simulator": {
            "period outline": periods,
            "premise": premises,
            "memory": memories,
            "scene": size.episodes,
            "turn": size.episodes * size.turns,
        },
        "finish": {"audit": memories},
    }
    if not small:
        overview = _OVERVIEW_TOKENS + _A_MILESTONE_TOLD * milestones + _A_PREMISE_TOLD * premises
        overview = min(overview, window.prompt_tokens * 0.75)
        share = window.reply_tokens / 2000
        outlines, written = 1 + (premises + periods) / 16 / share, memories / 6 / share
        audits = 1 + memories / 11 / share
        amounts["simulator"] |= {
            "long memory": milestones,
            "overview call": outlines + written + size.episodes,
            "overview token": overview * (0.65 * outlines + written + size.episodes),
        }
        amounts["finish"] |= {"overview call": audits, "overview token": overview * audits}
    return amounts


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

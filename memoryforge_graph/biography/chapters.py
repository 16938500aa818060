"""A life's records, grouped for reading."""

from dataclasses import dataclass

from memoryforge_graph.dates.calendar import age_on
from memoryforge_graph.life.imported_records import BarePeriod
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.lookup.as_of import span_words
from memoryforge_graph.life.records import Memory, Milestone, Period, Profile


@dataclass(frozen=True)
class Chapter:
    """A period, with its memories and the milestones that have no memory."""

    period: Period | BarePeriod
    years: str
    ages: str
    memories: list[Memory]
    milestones_without_memory: list[Milestone]

    @property
    def when(self) -> str:
        """The years and, if they are known, the ages."""
        return f"{self.years}, age {self.ages}" if self.ages else self.years


def chapters(life: Life) -> list[Chapter]:
    """A chapter for each period. A memory with an unknown period is placed by its date."""
    birth, with_memory = life.profile.birth_date, {memory.milestone_id for memory in life.memories}
    result = [
        Chapter(
            period,
            years=span_words(period.start.year, period.end.year),
            ages=span_words(age_on(birth, period.start), age_on(birth, period.end))
            if birth
            else "",
            memories=[],
            milestones_without_memory=[
                m
                for m in life.milestones
                if period.start <= m.date <= period.end and m.id not in with_memory
            ],
        )
        for period in life.periods
    ]
    by_id = {chapter.period.id: chapter for chapter in result}
    for memory in sorted(life.memories, key=lambda memory: (memory.kind != "period", memory.start)):
        by_date = (chapter for chapter in result if memory.start <= chapter.period.end)
        (by_id.get(memory.period_id) or next(by_date, result[-1])).memories.append(memory)
    return result


def profile_line(life: Life) -> str:
    """One line with the birth, the home and today's date, as far as they are known."""
    profile = life.profile
    if isinstance(profile, Profile):
        known = f"Born {profile.birth_date} in {profile.hometown}. Lives in {profile.home}."
    else:
        known = f"Born {profile.birth_date}." if profile.birth_date else "Birth date unknown."
    return f"{known} Today is {life.as_of}."

"""A life's records, grouped for reading."""

from dataclasses import dataclass

from memoryforge_graph.dates.calendar import age_on
from memoryforge_graph.life.imported_records import BarePeriod
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.lookup.as_of import span_words
from memoryforge_graph.life.records import Memory, Milestone, Period, Profile


@dataclass(frozen=True)
class Chapter:
    """A period, with its memories and the milestones that no memory tells of."""

    period: Period | BarePeriod
    years: str
    ages: str
    memories: list[Memory]
    untold: list[Milestone]

    @property
    def when(self) -> str:
        """The years and, if they are known, the ages."""
        return f"{self.years}, age {self.ages}" if self.ages else self.years


def chapters(life: Life) -> list[Chapter]:
    """A chapter for each period. A memory whose period is unknown goes by its date."""
    birth, told = life.profile.birth_date, {memory.milestone_id for memory in life.memories}
    found = [
        Chapter(
            period,
            years=span_words(period.start.year, period.end.year),
            ages=span_words(age_on(birth, period.start), age_on(birth, period.end))
            if birth
            else "",
            memories=[],
            untold=[
                m
                for m in life.milestones
                if period.start <= m.date <= period.end and m.id not in told
            ],
        )
        for period in life.periods
    ]
    by_id = {chapter.period.id: chapter for chapter in found}
    for memory in sorted(life.memories, key=lambda memory: (memory.kind != "period", memory.start)):
        dated = (chapter for chapter in found if memory.start <= chapter.period.end)
        (by_id.get(memory.period_id) or next(dated, found[-1])).memories.append(memory)
    return found


def particulars(life: Life) -> str:
    """Birth, home and today, as far as they are known."""
    profile = life.profile
    if isinstance(profile, Profile):
        known = f"Born {profile.birth_date} in {profile.hometown}. Lives in {profile.home}."
    else:
        known = f"Born {profile.birth_date}." if profile.birth_date else "Birth date unknown."
    return f"{known} Today is {life.as_of}."

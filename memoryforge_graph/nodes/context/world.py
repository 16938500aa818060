"""Give each year of a life its background."""

from collections.abc import Iterator

from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.lookup.periods import eras, year_end
from memoryforge_graph.life.lookup.skeleton import stretch_on
from memoryforge_graph.life.records import Record, Stage, Year
from memoryforge_graph.models.schemas import TEXT
from memoryforge_graph.nodes.context.statements import Reading
from memoryforge_graph.nodes.step_context import StepContext, Update
from memoryforge_graph.planning.canon.shared_facts import SharedFacts


class EraInput(Draft):
    """A draft, with the reading of its brief."""

    reading: Reading
    shared_facts: SharedFacts | None = None


class BareYear(Record):
    """A year of the skeleton, still without background."""

    year: int
    age: int
    stage: Stage
    place: str
    transition: bool


class Era(Record):
    """Some years in one place. Another life in that place may have `known` some of them."""

    years: tuple[BareYear, ...]
    known: tuple[Year, ...] = ()
    place: str
    occupation: str | None
    invented: bool
    description: str
    language: str


def each_era(draft: EraInput, context: StepContext) -> Iterator[Era]:
    """The life's years, in runs that share a place, unless they have their background."""
    if draft.world.years:
        return
    skeleton, birth = draft.world.skeleton, draft.profile.birth_date
    elsewhere = draft.shared_facts.world.years if draft.shared_facts else ()
    changes = {stretch.start.year for stretch in skeleton}
    for run in eras(skeleton, context.size.era_years):
        years, stretch = [], skeleton[0]
        for year in run:
            day, age = year_end(year, birth, draft.as_of)
            stretch = stretch_on(skeleton, day)
            years.append(
                BareYear(
                    year=year,
                    age=age,
                    stage=stretch.stage,
                    place=stretch.place,
                    transition=year in changes,
                )
            )
        jobs = [s.occupation for s in skeleton if s.occupation and s.start.year <= run[-1]]
        yield Era(
            years=tuple(years),
            known=tuple(y for y in elsewhere if y.year in run and y.place == stretch.place),
            place=stretch.place,
            occupation=jobs[-1] if jobs else None,
            invented=draft.world.invented,
            description=draft.reading.description,
            language=draft.language,
        )


def describe_era(era: Era, context: StepContext) -> Update:
    """Culture and work hold for the whole era. A year's history is the latest news before it."""
    if context.options.without == "social context":
        return {}
    news = [year.year for year in era.years[:: context.size.era_years // 3]]
    fields = {"culture": TEXT, "work": TEXT} | {f"news_{year}": TEXT for year in news}
    reply = context.model.ask_each(
        context.render("era", task=era), str, fields, creative=era.invented
    )

    def latest_news(year: int) -> str:
        return reply[f"news_{max(dated for dated in news if dated <= year)}"]

    known = {year.year: year for year in era.known}
    years = [
        Year(
            **year.model_dump(),
            culture=known[year.year].culture if year.year in known else reply["culture"],
            work=reply["work"],
            history=known[year.year].history if year.year in known else latest_news(year.year),
        )
        for year in era.years
    ]
    return {"world": {"years": years}}

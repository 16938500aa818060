"""Read the brief a part at a time, into statements in its own words."""

from collections.abc import Iterable
from datetime import date
from typing import Annotated

from pydantic import BeforeValidator, Field

from memoryforge_graph.dates.reader import years_in
from memoryforge_graph.life.inputs import Brief
from memoryforge_graph.life.records import Fact, Gender, Record
from memoryforge_graph.models.replies import Reply, schema_of
from memoryforge_graph.models.schemas import TEXT, number, one_of, several
from memoryforge_graph.nodes.step_context import StepContext, Update
from memoryforge_graph.planning.birth_date import refuse_impossible
from memoryforge_graph.planning.canon.records import Canon, canon_of
from memoryforge_graph.planning.canon.shared_facts import SharedFacts
from memoryforge_graph.planning.canon.statements import (
    ANCHORS,
    KINDS,
    end_of_part,
    join_split_quotes,
    locate,
)
from memoryforge_graph.text.english.sexual_content import must_withhold
from memoryforge_graph.text.words import fold, is_english, stems

_BYTES_A_STATEMENT = 24
_GenderOrNone = Annotated[
    Gender | None,
    one_of(["unstated", "female", "male", "nonbinary"]),
    BeforeValidator(lambda gender: None if gender == "unstated" else gender),
]


class Statement(Reply):
    """A quotation from the brief. `claim` restates it so that it stands alone, or translates it."""

    words: str
    kind: Annotated[str, one_of(KINDS)]
    claim: str | None = None


class StatementsReply(Reply):
    """One part of the brief, split into statements, and what it says of the whole person."""

    written_in: str
    statements: list[Statement]
    gender: _GenderOrNone
    age: Annotated[int, number(0, 9999)]
    year: Annotated[int, number(-9999, 9999)]
    invented_world: bool


class GenderReply(Reply):
    """The protagonist's gender, and the brief's `words` that show it."""

    words: str
    gender: _GenderOrNone


class Basics(Record):
    """What the reader made of the whole person. `anchors` are the words for name, age and era."""

    language: str
    gender: Gender | None
    age: int
    year: int
    invented: bool
    anchors: dict[str, str]


class Reading(Record):
    """What the brief settles. `description` is the part of it that prompts may see."""

    description: str
    is_whole: bool = False
    name: str | None
    gender: Gender
    birth_date: date
    invented: bool


class BriefInput(Record):
    """The brief, and what has been read of it. `read_to` says how far each reader has come."""

    brief: Brief
    today: date
    shared_facts: SharedFacts | None = None
    basics: Basics | None = None
    facts: tuple[Fact, ...] = ()
    canon: Canon = Canon()
    read_to: dict[str, int] = Field(default_factory=dict)

    def next_part(self, reader: str, most_bytes: int) -> tuple[str, dict[str, int]]:
        """The next part of the text for this reader, and `read_to` after it."""
        start = self.read_to.get(reader, 0)
        end = end_of_part(self.brief.text, start, most_bytes)
        return self.brief.text[start:end], self.read_to | {reader: end}

    def has_read(self, reader: str) -> bool:
        """Whether this reader has come to the end."""
        return self.read_to.get(reader, 0) >= len(self.brief.text)

    @property
    def name(self) -> str | None:
        """The protagonist's name, if the brief gives it."""
        return self.brief.name or (self.basics.anchors.get("name") if self.basics else None)


def read_statements(state: BriefInput, context: StepContext) -> Update:
    """Split the next part into statements. The first part to give a name, age or era settles it."""
    update: Update = {}
    facts = list(state.facts)
    if not state.basics:
        refuse_impossible(state.brief, context.options.as_of, state.today)
        update["canon"], facts = canon_of(state.brief)
    most_bytes = context.window.reply_tokens * 3 // 4
    part, update["read_to"] = state.next_part("statements", most_bytes)
    claims = bool(context.options.language) or not context.window.is_small
    statement = schema_of(Statement, {"claim": TEXT} if claims else {})
    reply = context.model.ask(
        context.render(
            "read_statements",
            part=part.strip(),
            continues=bool(state.basics),
            name=state.name,
            claims=claims,
            language=context.options.language,
        ),
        StatementsReply,
        {"statements": several(statement, 1, most_bytes // _BYTES_A_STATEMENT)},
        creative=False,
    )
    anchors: dict[str, str] = {}
    translated = context.options.language and not same_language(
        context.options.language, reply.written_in
    )
    quotes = locate(part, (statement.words for statement in reply.statements))
    if context.window.is_small:
        kinds = [statement.kind for statement in reply.statements]
        quotes = join_split_quotes(quotes, kinds, part, not (reply.year or reply.invented_world))
    for start, end, index in quotes:
        words = part[start:end]
        read = Statement(words=words, kind="other") if index is None else reply.statements[index]
        if read.kind == "age":  # A brief may give both an age and a birth date.
            anchors["age"] = ", ".join(filter(None, [anchors.get("age"), words]))
        elif read.kind in ANCHORS:
            anchors.setdefault(read.kind, words)
        elif all(fold(fact.text) != fold(words) for fact in facts):
            id = f"fact-{1 + sum(fact.id.startswith('fact') for fact in facts)}"
            wording = {"translation" if translated else "claim": read.claim}
            facts.append(Fact(id=id, text=words, kind=read.kind).model_copy(update=wording))
    basics = _merged_basics(reply, anchors, state.basics)
    facts = guarded(facts, state.brief.text, state.brief.age or basics.age)
    if context.window.is_small and not (state.brief.gender or basics.gender):
        basics = basics.model_copy(update={"gender": _ask_gender(part, facts, context)})
    return update | {"basics": basics, "facts": facts}


def _ask_gender(part: str, facts: list[Fact], context: StepContext) -> Gender | None:
    """Ask again, for the gender alone. An answer that is guessed from the job is ignored."""
    prompt = context.render("read_gender", part=without_withheld(part, facts))
    reply = context.model.ask(prompt, GenderReply, creative=False)
    jobs = (stems(fact.text) for fact in facts if fact.kind == "job")
    return None if any(stems(reply.words) & job for job in jobs) else reply.gender


def all_statements_read(state: BriefInput, _: StepContext) -> bool:
    """Whether the whole text has been split."""
    return state.has_read("statements")


def _merged_basics(
    reply: StatementsReply, anchors: dict[str, str], earlier: Basics | None
) -> Basics:
    """What earlier parts gave stays, and this part fills in the rest."""
    if not earlier:
        return Basics(
            language=reply.written_in[:40],
            gender=reply.gender,
            age=reply.age,
            year=reply.year,
            invented=reply.invented_world,
            anchors=anchors,
        )
    new, merged = anchors.keys() - earlier.anchors.keys(), anchors | earlier.anchors
    if "age" in anchors and "age" in earlier.anchors and years_in(anchors["age"]):
        merged["age"] += f", {anchors['age']}"  # A birth date, after an age in an earlier part.
    return earlier.model_copy(
        update={
            "gender": earlier.gender or reply.gender,
            "age": reply.age if "age" in new else earlier.age,
            "year": reply.year if "era" in new else earlier.year,
            "anchors": merged,
        }
    )


def guarded(facts: list[Fact], text: str, age: int) -> list[Fact]:
    """The facts, with those withheld that are sexual and could concern someone under 18."""
    return [
        fact.model_copy(update={"withheld": True})
        if must_withhold(text if fact.text in text else fact.text, fact.text, age)
        else fact
        for fact in facts
    ]


def without_withheld(text: str, facts: Iterable[Fact]) -> str:
    """Some of the brief, as a prompt may see it."""
    for fact in (fact for fact in facts if fact.withheld):
        text = text.replace(fact.text, "…")
    return text.strip()


def same_language(first: str, second: str) -> bool:
    """Whether two names mean one language."""
    return fold(first) == fold(second) or (is_english(first) and is_english(second))

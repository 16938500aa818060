"""Read the brief a part at a time, into statements in its own words."""

from collections.abc import Iterable
from datetime import date
from typing import Any

from pydantic import Field

from memoryforge_graph.dates.reader import years_in
from memoryforge_graph.life.inputs import Brief
from memoryforge_graph.life.records import Fact, Gender, Record
from memoryforge_graph.models.schemas import TEXT, YES_OR_NO, number, one_of, record, several
from memoryforge_graph.nodes.step_context import StepContext, Update
from memoryforge_graph.planning.birth_date import refuse_impossible
from memoryforge_graph.planning.canon.records import Canon, canon_of
from memoryforge_graph.planning.canon.shared_facts import SharedFacts
from memoryforge_graph.planning.canon.statements import (
    ANCHORS,
    KINDS,
    end_of_part,
    locate,
    rejoined,
)
from memoryforge_graph.text.sexual_content import must_withhold
from memoryforge_graph.text.words import fold, is_english, stems

_BYTES_A_STATEMENT = 24
_GENDER = one_of(["unstated", "female", "male", "nonbinary"])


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
    def has_gender(self) -> bool:
        """Whether a field or an earlier part has given the protagonist's gender."""
        return bool(self.brief.gender or (self.basics and self.basics.gender))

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
    statement = {"words": TEXT, "kind": one_of(KINDS)} | ({"claim": TEXT} if claims else {})
    reply = context.model.ask_json(
        context.render(
            "read_statements",
            part=part.strip(),
            continues=bool(state.basics),
            name=state.name,
            claims=claims,
            language=context.options.language,
        ),
        {
            "written_in": TEXT,
            "statements": several(record(statement), 1, most_bytes // _BYTES_A_STATEMENT),
            "gender": _GENDER,
            "age": number(0, 9999),
            "year": number(-9999, 9999),
            "invented_world": YES_OR_NO,
        },
        creative=False,
    )
    anchors: dict[str, str] = {}
    translated = context.options.language and not same_language(
        context.options.language, reply["written_in"]
    )
    quotes = locate(part, (said["words"] for said in reply["statements"]))
    if context.window.is_small:
        kinds = [said["kind"] for said in reply["statements"]]
        quotes = rejoined(quotes, kinds, part, not (reply["year"] or reply["invented_world"]))
    for start, end, index in quotes:
        said = {"kind": "other"} if index is None else reply["statements"][index]
        if said["kind"] == "age":  # A brief may give both an age and a birth date.
            anchors["age"] = ", ".join(filter(None, [anchors.get("age"), part[start:end]]))
        elif said["kind"] in ANCHORS:
            anchors.setdefault(said["kind"], part[start:end])
        elif all(fold(fact.text) != fold(part[start:end]) for fact in facts):
            id = f"fact-{1 + sum(fact.id.startswith('fact') for fact in facts)}"
            wording = {"translation" if translated else "claim": said.get("claim")}
            fact = Fact(id=id, text=part[start:end], kind=said["kind"])
            facts.append(fact.model_copy(update=wording))
    age = state.brief.age or _basics(reply, anchors, state.basics).age
    facts = guarded(facts, state.brief.text, age)
    if context.window.is_small and reply["gender"] == "unstated" and not state.has_gender:
        reply["gender"] = _gender_in(part, facts, context)
    return update | {"basics": _basics(reply, anchors, state.basics), "facts": facts}


def _gender_in(part: str, facts: list[Fact], context: StepContext) -> str:
    """A second reading, of the gender alone. A guess from the job is not taken."""
    prompt = context.render("read_gender", part=without_withheld(part, facts))
    reply = context.model.ask_json(prompt, {"words": TEXT, "gender": _GENDER}, creative=False)
    jobs = (stems(fact.text) for fact in facts if fact.kind == "job")
    return "unstated" if any(stems(reply["words"]) & job for job in jobs) else reply["gender"]


def all_statements_read(state: BriefInput, _: StepContext) -> bool:
    """Whether the whole text has been split."""
    return state.has_read("statements")


def _basics(reply: dict[str, Any], anchors: dict[str, str], earlier: Basics | None) -> Basics:
    gender = None if reply["gender"] == "unstated" else reply["gender"]
    now = Basics(
        language=reply["written_in"][:40],
        gender=gender,
        age=reply["age"],
        year=reply["year"],
        invented=reply["invented_world"],
        anchors=anchors,
    )
    if not earlier:
        return now
    new = anchors.keys() - earlier.anchors.keys()
    changes = {"gender": earlier.gender or gender, "anchors": anchors | earlier.anchors}
    if "age" in anchors and "age" in earlier.anchors and years_in(anchors["age"]):
        changes["anchors"] = (
            anchors | earlier.anchors | {"age": f"{earlier.anchors['age']}, {anchors['age']}"}
        )
    changes |= {field: getattr(now, field) for key, field in _ANCHORED.items() if key in new}
    return earlier.model_copy(update=changes)


_ANCHORED = {"age": "age", "era": "year"}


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

"""The parts of a life. `docs/life-file.md` explains each field."""

import operator
from datetime import date, time
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

from memoryforge_graph.dates.calendar import age_on
from memoryforge_graph.text.english.relations import Gender as Gender
from memoryforge_graph.text.english.relations import Role, read_relation
from memoryforge_graph.text.words import fold, names

Marital = Literal["single", "married", "divorced", "widowed"]
Status = Literal["student", "working", "retired", "not working"]
Education = Literal[
    "no schooling",
    "primary school",
    "unfinished secondary school",
    "secondary school",
    "vocational training",
    "unfinished university",
    "bachelor",
    "master",
    "doctorate",
]
Stage = Literal[
    "early childhood",
    "childhood",
    "primary school",
    "secondary school",
    "vocational training",
    "university",
    "graduate school",
    "work",
    "out of work",
    "retirement",
    "custody",
]
PROTAGONIST = "self"
NARRATOR = "narrator"
# How the kind of a fact begins if its author added it to a finished life.
CORRECTION = "correction"
# The source of a memory that was written because a question found none.
GAP = "gap"
# The kinds of fact that are pastimes. Only format 1 has the second.
PASTIMES = ("hobby", "volunteering or cause")


def omitted_if_empty(default: object = None) -> Any:
    """A field that most records leave empty, and that their file then leaves out."""
    return Field(default=default, exclude_if=operator.not_)


class Record(BaseModel):
    """A frozen record that refuses unknown keys, so that a mistyped one is noticed."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class Fact(Record):
    """Something the brief or a correction states, in its words.

    `claim` says the same as a sentence that can stand alone.
    """

    id: str
    text: str
    kind: str
    since: date | None = None
    translation: str | None = None
    withheld: bool = False
    claim: str | None = omitted_if_empty()

    @property
    def wording(self) -> str:
        """The fact in the life's language."""
        return self.translation or self.text

    @property
    def statement(self) -> str:
        """The fact, as fully as it is known."""
        return self.claim or self.wording


class Profile(Record):
    """Who the protagonist is on the brief's date. `storytelling` is how they tell a memory."""

    name: str
    given_name: str
    family_name: str
    gender: Gender
    birth_date: date
    hometown: str
    home: str
    native_language: str
    education: Education
    status: Status
    occupation: str
    speciality: str
    earlier_occupation: str | None = None
    values: str
    voice: str
    storytelling: str | None = omitted_if_empty()


class HardRules(Record):
    """What law and the school system fix. The skeleton obeys these."""

    school_age: int
    school_start_month: int
    primary_years: int
    graduation_age: int
    degree_years: int
    working_age: int


class SoftRules(Record):
    """What is merely usual. The seed varies these."""

    marriage_age: int
    retirement_age: int
    career_path: str = ""
    institutions: str = ""


class Stretch(Record):
    """Time spent in one stage, place and institution."""

    stage: Stage
    start: date
    end: date
    place: str
    occupation: str | None = None
    role: str | None = None
    institution: str | None = None


class Span(Record):
    """Something true from one date to another. Without an `end`, it still holds.

    `kind` is "home", "school", "job", "retirement", "custody" or "condition". With a `person_id`,
    it is that person's "home", or their time in the protagonist's "household".
    """

    id: str
    kind: str
    what: str
    start: date
    end: date | None = None
    institution: str | None = omitted_if_empty()
    stage: Stage | None = omitted_if_empty()
    person_id: str | None = omitted_if_empty()
    fact_ids: tuple[str, ...] = omitted_if_empty(())

    def holds_on(self, day: date) -> bool:
        """Whether `day` falls within it."""
        return self.start <= day <= (self.end or date.max)


class Thread(Record):
    """A want, trouble or bond that runs through years. `story` says what comes of it."""

    id: str
    title: str
    about: str
    story: str = ""
    fact_ids: tuple[str, ...] = ()


class Detail(Record):
    """A small fact that the memory `memory_id` establishes, such as a dog's name."""

    id: str
    text: str
    date: date
    memory_id: str


class Secret(Record):
    """Something that the person hides, and the ids of those who know it."""

    id: str
    what: str
    known_by: tuple[str, ...] = ()
    revealed_when: str | None = None
    fact_ids: tuple[str, ...] = ()


class SecretWords(Record):
    """Words of a memory that tell a secret, or hint at it."""

    secret_id: str
    words: str


class Year(Record):
    """One calendar year of the skeleton, with its background where the person then lived."""

    year: int
    age: int
    stage: Stage
    place: str
    transition: bool
    culture: str
    history: str
    work: str


class Lore(Record):
    """One statement of a setting. With `cues`, it matters where one of those words comes up."""

    text: str
    cues: tuple[str, ...] = omitted_if_empty(())


class World(Record):
    """The rules, the skeleton, each year's background, and the setting that the user gave."""

    invented: bool
    hard_rules: HardRules
    soft_rules: SoftRules
    skeleton: tuple[Stretch, ...]
    years: tuple[Year, ...] = ()
    lore: tuple[Lore, ...] = omitted_if_empty(())


class Marriage(Record):
    """When two people met and married, and when they divorced, if they did."""

    met: date
    wedding: date
    divorce: date | None = None


class Tie(Record):
    """What another member of the cast is to a person. Another life may date their `marriage`."""

    person_id: str
    relation: str
    marriage: Marriage | None = omitted_if_empty()


class EarlierRelation(Record):
    """What a person was to the protagonist before a date."""

    relation: str
    before: date


class Person(Record):
    """Anyone in the life but the protagonist. `role` is by default read from `relation`.

    `called` is what the protagonist calls them, where that is not their given name.
    """

    id: str
    name: str
    given_name: str
    relation: str
    role: Role = "other"
    gender: Gender
    birth_date: date
    death_date: date | None = None
    met: date
    parted: date | None = None
    earlier_relations: tuple[EarlierRelation, ...] = ()
    ties: tuple[Tie, ...] = ()
    occupation: str | None = None
    trait: str = ""
    standing: str | None = None
    called: str | None = omitted_if_empty()
    same_as: str | None = omitted_if_empty()
    fact_ids: tuple[str, ...] = omitted_if_empty(())

    @model_validator(mode="before")
    @classmethod
    def _has_a_role(cls, data: Any) -> Any:
        if isinstance(data, dict) and "role" not in data:
            return data | {"role": read_relation(str(data.get("relation"))).role or "other"}
        return data

    def relation_on(self, day: date) -> str:
        """What this person was to the protagonist on `day`."""
        earlier = (past.relation for past in self.earlier_relations if day < past.before)
        return next(earlier, self.relation)

    def answers_to(self, name: str) -> bool:
        """Whether `name` is this person's full or given name."""
        return fold(name) in (fold(self.name), fold(self.given_name))

    def is_named_in(self, text: str) -> bool:
        """Whether `text` has this person's given name, or what they are called."""
        return names(text, self.given_name) or names(text, self.called or "")

    def last_day(self) -> date:
        """The last day on which this person is part of the protagonist's daily life."""
        return min(self.death_date or date.max, self.parted or date.max)

    def around_on(self, day: date) -> bool:
        """Whether this person has been met by `day`, and has neither died nor drifted away."""
        return self.met <= day <= self.last_day()

    def age_on(self, day: date) -> int:
        """This person's age on `day`."""
        return age_on(self.birth_date, day)


class Milestone(Record):
    """An event without which the life would not be this one. `causes` are earlier milestones."""

    id: str
    type: str
    date: date
    people: tuple[str, ...] = ()
    fact_ids: tuple[str, ...] = ()
    importance: int
    name: str = ""
    place: str = ""
    thing: str = ""
    summary: str = ""
    motivation: str = ""
    turning_point: str = ""
    outcome: str = ""
    value: str = ""
    emotional_arc: tuple[str, ...] = ()
    beats: tuple[str, ...] = ()
    thread_ids: tuple[str, ...] = omitted_if_empty(())
    causes: tuple[str, ...] = omitted_if_empty(())
    same_as: str | None = omitted_if_empty()


class State(Record):
    """Home, occupation, relationships (by person id) and outlook at a period's end."""

    home: str
    occupation: str
    relationships: dict[str, str]
    outlook: str


class Period(Record):
    """A contiguous stage of life; both dates are inclusive."""

    id: str
    title: str
    start: date
    end: date
    stage: Stage
    theme: str
    tasks: tuple[str, ...] = ()
    goals: tuple[str, ...]
    pressures: tuple[str, ...]
    pressure_level: int = Field(ge=1, le=3)
    opportunities: tuple[str, ...] = ()
    transition_triggers: tuple[str, ...] = ()
    milestone_ids: tuple[str, ...] = ()
    summary: str = ""
    state: State | None = None


class Turn(Record):
    """One line of a scene. `speaker` is a name, or "narrator"."""

    speaker: str
    speaker_id: str
    text: str
    action: str | None = None
    thought: str | None = None
    emotion: str | None = None
    cues: tuple[str, ...] = ()
    recalled: tuple[str, ...] = ()


class Memory(Record):
    """One recallable, first-person record. One that came after the forging has a `source`.

    `causes` are the ids of the milestones that led to it. `text` knows nothing after `end`, and
    `hindsight` is what the person makes of it today. It is also recalled by its `topics`.
    `gives_away` has the words that its writer marked as telling a secret.
    """

    id: str
    kind: str
    title: str = ""
    text: str
    start: date
    end: date
    clock: time | None = omitted_if_empty()
    period_id: str
    people: tuple[str, ...] = ()
    importance: int | None = Field(ge=1, le=10)
    milestone_id: str | None = None
    frequency: str | None = None
    sensory_detail: str | None = None
    setting: str | None = None
    turns: tuple[Turn, ...] = ()
    thread_ids: tuple[str, ...] = omitted_if_empty(())
    causes: tuple[str, ...] = omitted_if_empty(())
    hindsight: str | None = omitted_if_empty()
    topics: tuple[str, ...] = omitted_if_empty(())
    source: str | None = omitted_if_empty()
    evidence: tuple[str, ...] = omitted_if_empty(())
    replaces: str | None = omitted_if_empty()
    doubt: str | None = omitted_if_empty()
    gives_away: tuple[SecretWords, ...] = omitted_if_empty(())


class Finding(Record):
    """What a check found, and the id of the record at fault."""

    severity: Literal["error", "warning"]
    code: str
    record: str
    message: str

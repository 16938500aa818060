"""The canon: what the brief states, as records. A plan's own inventions take the same form."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, Self

from pydantic import Field

from memoryforge_graph.life.inputs import Brief
from memoryforge_graph.life.records import (
    Fact,
    Finding,
    Gender,
    Marital,
    Record,
    Stage,
    omitted_if_empty,
)
from memoryforge_graph.planning.canon.times import BIRTH, NOW, PAST, is_dated
from memoryforge_graph.text.english.relations import Relation, Role, read_relation
from memoryforge_graph.text.words import fold, split_name

SpanKind = Literal["home", "job", "school", "college", "custody", "condition"]


class Dates(Record):
    """Times of `planning.times`. For a spouse, `start` and `end` are wedding and divorce."""

    born: str | None = None
    died: str | None = None
    start: str | None = None
    end: str | None = None

    def but(self, **changes: str | None) -> Self:
        """A copy with these changes."""
        return self.model_copy(update=changes)


class Planned(Record):
    """Something to be dated. `stated` dates must hold; `wished` ones are moved if impossible.

    Canon has the brief's `words`. It is `exact` if it came as a record, and no model read it.
    """

    stated: Dates = Dates()
    wished: Dates = Dates()
    words: str = ""
    exact: bool = False
    fact_ids: tuple[str, ...] = ()

    def but(self, **changes: object) -> Self:
        """A copy with these changes."""
        return self.model_copy(update=changes)


class PlannedPerson(Planned):
    """`meaning` is the relation in words that we know. `parent` is another person's name."""

    relation: str
    meaning: str | None = None
    name: str | None = None
    gender: Gender | None = None
    lives_with: bool = False
    home: str | None = None
    parent: str | None = None
    occupation: str | None = None
    trait: str = ""

    @property
    def kin(self) -> Relation:
        """What the relation says."""
        return read_relation(self.meaning or self.relation)

    @property
    def role(self) -> Role:
        """The person's part in the life."""
        return self.kin.role or "other"

    @property
    def has_ended(self) -> bool:
        """Whether the brief says that they have died or parted."""
        ended = {self.stated.died, self.stated.end} - {None, NOW}
        return bool(ended or self.kin.qualifiers & {"ex", "late"})

    def answers_to(self, name: str) -> bool:
        """Whether `name` is this person's full or given name."""
        return bool(self.name and fold(name) in map(fold, (self.name, split_name(self.name)[0])))


class PlannedSpan(Planned):
    """A home, job, school, time in custody or condition. `what` is empty until it is named."""

    kind: SpanKind
    what: str = ""
    institution: str | None = None
    stage: Stage | None = None


class PlannedEvent(Planned):
    """Something that the author says happened, on the day `stated.start`. `people` are names."""

    importance: int | None = None
    people: tuple[str, ...] = ()


class PlannedSecret(Planned):
    """`known_by` are names."""

    what: str
    known_by: tuple[str, ...] = ()
    revealed_when: str | None = None


class Canon(Record):
    """`has_no` gives, for each role that nobody has, the words that say so.

    Nobody may be added to the roles in `counted`.
    """

    people: tuple[PlannedPerson, ...] = ()
    spans: tuple[PlannedSpan, ...] = ()
    events: tuple[PlannedEvent, ...] = ()
    secrets: tuple[PlannedSecret, ...] = ()
    has_no: dict[Role, str] = Field(default_factory=dict)
    counted: tuple[Role, ...] = omitted_if_empty(())
    marital: Marital | None = None
    unused: tuple[Finding, ...] = ()

    def but(self, **changes: object) -> Self:
        """A copy with these changes."""
        return self.model_copy(update=changes)

    def not_using(self, record: Planned, why: str) -> Self:
        """With a warning that something of `record` could not be used."""
        id, message = next(iter(record.fact_ids), "brief"), f'"{record.words[:200]}": {why}'
        warning = Finding(severity="warning", code="brief-unused", record=id, message=message)
        return self.but(unused=(*self.unused, warning))

    def spans_of(self, *kinds: SpanKind) -> list[PlannedSpan]:
        """The spans of these kinds, in the brief's order."""
        return [span for span in self.spans if span.kind in kinds]


def canon_of(brief: Brief) -> tuple[Canon, list[Fact]]:
    """The brief's fields and records as canon, and a fact for each."""
    facts: list[Fact] = []

    def stating(kind: str, text: str, what: str = "", **dates: str | None) -> dict[str, Any]:
        when = ", ".join(f"{_LABELS[name]} {time}" for name, time in dates.items() if time)
        words = f"{text} ({when})" if when else text
        facts.append(Fact(id=f"record-{len(facts) + 1}", text=what or words, kind=kind))
        return {"stated": Dates(**dates), "words": words, "exact": True, "fact_ids": [facts[-1].id]}

    people = [
        PlannedPerson(
            **person.model_dump(include={"name", "relation", "gender", "occupation", "home"}),
            **stating(
                "family",
                " ".join(filter(None, [person.relation, person.name])),
                born=person.birth_date,
                died=person.death_date,
                start=person.start,
                end=person.end,
            ),
        )
        for person in brief.people or ()
    ]
    spans = [
        PlannedSpan(
            kind="home", what=p.place, **stating("home", f"in {p.place}", start=p.start, end=p.end)
        )
        for p in brief.places or ()
    ]
    for job in brief.jobs or ():
        words = " at ".join(filter(None, [job.job, job.employer]))
        stated = stating("job", words, start=job.start, end=job.end)
        spans.append(PlannedSpan(kind="job", what=job.job, institution=job.employer, **stated))
    for kind, what, words, dates in _spans_implied_by_fields(brief, spans):
        stated = stating(kind, words) | {"stated": dates}
        spans.append(PlannedSpan(kind=kind, what=what, **stated))
    events = [
        PlannedEvent(
            **event.model_dump(include={"importance", "people"}),
            **stating("event", event.what, event.what, start=event.date),
        )
        for event in brief.events or ()
    ]
    secrets = [PlannedSecret(**dict(s), **stating("secret", s.what)) for s in brief.secrets or ()]
    for field, count in counts_in(brief).values():
        stating("family", f"{field}: {count}")
    lists = {"people": people, "spans": spans, "events": events, "secrets": secrets}
    return Canon.model_validate(lists | {"marital": brief.marital}), facts


def counts_in(brief: Brief) -> dict[Role, tuple[str, int]]:
    """For each role that the brief counts, the name of its field and the count."""
    fields: dict[Role, str] = {"child": "children", "sibling": "siblings"}
    counts = {role: (field, getattr(brief, field)) for role, field in fields.items()}
    return {role: pair for role, pair in counts.items() if pair[1] is not None}


def with_counts(canon: Canon, brief: Brief, facts: Sequence[Fact]) -> Canon:
    """With as many children and siblings as the brief's fields say. Whoever has a name stays."""
    for role, (field, count) in counts_in(brief).items():
        words = f"{field}: {count}"
        ids = tuple(fact.id for fact in facts if fact.text == words)
        known = [person for person in canon.people if person.role == role]
        known.sort(key=lambda person: not (person.exact or person.name))
        kept = [p for at, p in enumerate(known) if at < count or p.exact or p.name]
        for person in kept[count:]:
            canon = canon.not_using(person, f'it is kept, and so "{words}" does not hold')
        kept += [PlannedPerson(relation=role, words=words, exact=True)] * (count - len(kept))
        has_no = {other: why for other, why in canon.has_no.items() if other != role}
        canon = canon.but(
            people=(
                *(person for person in canon.people if person.role != role),
                *(p.but(fact_ids=tuple(dict.fromkeys((*p.fact_ids, *ids)))) for p in kept),
            ),
            has_no=has_no if kept else has_no | {role: words},
            counted=tuple(dict.fromkeys((*canon.counted, role))),
        )
    return canon


_LABELS = {"born": "born", "died": "died", "start": "from", "end": "until"}


def _spans_implied_by_fields(
    brief: Brief, spans: Sequence[PlannedSpan]
) -> Iterator[tuple[SpanKind, str, str, Dates]]:
    """The spans that `hometown`, `home` and `occupation` imply, unless a record has them."""
    known = {fold(span.what) for span in spans}
    going_on = {fold(span.what) for span in spans if not span.stated.end}
    born = str(brief.birth_date)[:4]
    first = {fold(span.what) for span in spans if (span.stated.start or born)[:4] == born}
    if brief.hometown and fold(brief.hometown) not in first:
        yield "home", brief.hometown, f"from {brief.hometown}", Dates(start=BIRTH)
    if brief.home and fold(brief.home) not in going_on:
        yield "home", brief.home, f"lives in {brief.home}", Dates(end=NOW)
    if brief.occupation and fold(brief.occupation) not in known:
        yield "job", brief.occupation, brief.occupation, Dates()


def with_marriage(canon: Canon, facts: Sequence[Fact]) -> Canon:
    """With the spouse whom "married", "divorced" or "widowed" implies, if the brief lists none."""
    spouses = [person for person in canon.people if person.kin.is_spouse]
    ending = {"divorced": Dates(end=PAST), "widowed": Dates(died=PAST)}.get(canon.marital or "")
    if canon.marital == "widowed":
        agrees = any(
            s.stated.died not in (None, NOW) or "late" in s.kin.qualifiers for s in spouses
        )
    else:
        agrees = any(spouse.has_ended == bool(ending) for spouse in spouses)
    if canon.marital in (None, "single") or agrees:
        return canon
    # Its reader saw how the marriage has ended, but did not say so here. A record stays as it is.
    if ending and spouses and not ((last := spouses[-1]).exact and last.has_ended):
        dates = ending.but(born=last.stated.born, start=last.stated.start)
        if ending.died and is_dated(last.stated.end):
            dates = dates.but(died=last.stated.end)
        ended = last.but(stated=dates, relation=last.relation if last.exact else last.kin.word)
        return canon.but(people=tuple(ended if p is last else p for p in canon.people))
    held = {id for person in canon.people for id in person.fact_ids}
    ids = tuple(fact.id for fact in facts if fact.kind == "marriage" and fact.id not in held)
    implied = PlannedPerson(
        relation="spouse", stated=ending or Dates(), words=str(canon.marital), fact_ids=ids
    )
    return canon.but(people=(*canon.people, implied))

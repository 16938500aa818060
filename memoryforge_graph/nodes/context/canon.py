"""Read the brief's people, places, events and secrets into records."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, get_args

from memoryforge_graph.life.records import Fact, Finding
from memoryforge_graph.models.replies import schema_of
from memoryforge_graph.models.schemas import (
    TEXT,
    Schema,
    one_of,
    several,
)
from memoryforge_graph.models.window import Window
from memoryforge_graph.nodes.context.canon_replies import (
    UNKNOWN,
    EventOrSecretReading,
    PeopleReply,
    PersonReading,
    PlacesReply,
    SpanReading,
    time_schema,
)
from memoryforge_graph.nodes.context.statements import BriefInput, without_withheld
from memoryforge_graph.nodes.step_context import KeepFirst, KeepLast, StepContext, Update
from memoryforge_graph.planning.canon.merging import with_people, with_spans
from memoryforge_graph.planning.canon.records import (
    Dates,
    PlannedEvent,
    PlannedPerson,
    PlannedSecret,
    PlannedSpan,
    SpanKind,
)
from memoryforge_graph.planning.canon.statements import OF_PEOPLE, find, overlap_in
from memoryforge_graph.planning.canon.times import (
    NOW,
    PAST,
)
from memoryforge_graph.text.english.relations import KIN_WORDS, Role
from memoryforge_graph.text.words import is_english, stems

# A small model reads one statement at a time, for the kinds of record that it can hold.
_SPANS_IN: dict[str, tuple[SpanKind, ...]] = {
    "home": ("home",),
    "job": ("job", "home"),  # A small model leaves "from Hull" with the job before it.
    "school": ("school", "college"),
    "condition": ("custody", "condition"),
}
_READS = {"people": (*OF_PEOPLE, "event"), "places": tuple(_SPANS_IN)}
_LACKS: dict[str, Role] = {"only_child": "sibling", "childless": "child"}
_KNOWN_RELATIONS = (
    *dict.fromkeys(" ".join(KIN_WORDS.values()).split()),
    *("girlfriend", "boyfriend", "partner", "cousin", "friend", "colleague", "pet", "other"),
)


class Part(NamedTuple):
    """What one call reads, and `read_to` after it. `fact` is given if it is one statement."""

    text: str
    read_to: dict[str, int]
    fact: Fact | None = None


class CanonInput(BriefInput):
    """`faults` are what the judge found in a plan that was made from an earlier reading."""

    faults: tuple[Finding, ...] = ()

    def part_for(self, reader: str, window: Window) -> Part:
        """The next part, without the words that are withheld. It may be empty."""
        text = self.brief.text
        if not window.is_small:
            part, read_to = self.next_part(reader, window.reply_tokens * 3 // 2)
            return Part(without_withheld(part, self.facts), read_to)
        unread = sorted(
            (end, at)
            for at, fact in enumerate(self.facts)
            if fact.kind in _READS[reader] and fact.id.startswith("fact") and not fact.withheld
            for _, end in find(fact.text, text)[:1]
            if end > self.read_to.get(reader, 0)
        )
        read_to = self.read_to | {reader: unread[0][0] if unread[1:] else len(text)}
        fact = self.facts[unread[0][1]] if unread else None
        return Part(fact.text if fact else "", read_to, fact)

    def misreadings(self, part: Part) -> KeepFirst:
        """The faults that are about the part's statements, and not about what was invented."""
        ids = {fact.id for fact in self.facts if part.fact in (None, fact)}
        return KeepFirst(fault.message for fault in self.faults if fault.record in ids)

    def quoting(self, words: str, part: Part) -> dict[str, Any]:
        """The fields that tie a record to its words and their facts."""
        if part.fact:
            return {"words": part.text, "fact_ids": (part.fact.id,)}
        ids = (f.id for f in self.facts if not f.withheld and overlap_in(part.text, words, f.text))
        return {"words": words, "fact_ids": tuple(ids)}


def read_people(state: CanonInput, context: StepContext) -> Update:
    """Everyone whom the next part speaks of, and the family that it rules out."""
    part = state.part_for("people", context.window)
    if not part.text:
        return {"read_to": part.read_to}
    person = {
        "born": time_schema(part.text, context.window),
        "died": time_schema(part.text, context.window, "alive", "dead"),
        "since": time_schema(part.text, context.window),
        "until": time_schema(part.text, context.window, NOW, PAST),
    }
    if not part.fact:
        person |= dict.fromkeys(("words", "job", "lives_in", "child_of"), TEXT)
    reply = context.model.ask(
        context.render(
            "read_people",
            part=part.text,
            name=state.name,
            known=KeepLast(f"{p.relation} {p.name or ''}".strip() for p in state.canon.people),
            faults=state.misreadings(part),
            in_full=not part.fact,
        ),
        PeopleReply,
        {"people": several(schema_of(PersonReading, person), 0, context.window.items_a_call(60))},
        creative=False,
    )
    # A small model may list "only child" as a relation, besides answering for it.
    listed = (one for one in reply.people if one.relation.replace(" ", "_") not in _LACKS)
    people = [person for reading in listed for person in _people(reading, part, state)]
    # It may also list someone twice.
    people = list({(p.name, p.role) if p.name else at: p for at, p in enumerate(people)}.values())
    family = [f.text for f in state.facts if f.kind == "family" and find(f.text, part.text)]
    words = part.text if len(family) != 1 else family[0]
    lacks = {role: words for field, role in _LACKS.items() if getattr(reply, field)}
    marital = reply.marital_status
    if part.fact and part.fact.kind != "marriage" and not any(p.role == "partner" for p in people):
        marital = None  # A small model calls everyone single whose statement has no spouse.
    canon = with_people(state.canon, people).but(
        has_no=lacks | state.canon.has_no,
        marital=state.brief.marital or marital or state.canon.marital,
    )
    return {"canon": canon, "read_to": part.read_to}


def _people(reading: PersonReading, part: Part, state: CanonInput) -> list[PlannedPerson]:
    person = PlannedPerson(
        relation=reading.relation.lower(),
        stated=Dates(born=reading.born, died=reading.died, start=reading.since, end=reading.until),
        lives_with=reading.same_home,
        occupation=reading.job,
        home=reading.lives_in,
        parent=reading.child_of,
        **state.quoting(reading.words, part),
    )
    if person.kin.by_birth:  # Such a relationship begins with a birth, whatever the reader says.
        person = person.but(stated=person.stated.but(start=None))
    elif person.role == "partner" and person.stated.born == person.stated.start:
        person = person.but(stated=person.stated.but(born=None))  # One date, given twice.
    names = (name for name in dict.fromkeys(reading.names) if name != UNKNOWN)
    named = [person.but(name=name) for name in names if not part.fact or find(name, part.text)]
    others = [p for p in named if not (p.role == "other" and p.answers_to(state.name or ""))]
    return [*others, *[person] * (reading.how_many - len(named))]


def read_places(state: CanonInput, context: StepContext) -> Update:
    """The homes, jobs, schools, sentences and conditions of the next part."""
    part = state.part_for("places", context.window)
    if not part.text:
        return {"read_to": part.read_to}
    span = {
        "kind": one_of(_SPANS_IN[part.fact.kind] if part.fact else get_args(SpanKind)),
        "since": time_schema(part.text, context.window),
        "until": time_schema(part.text, context.window, NOW, PAST),
    }
    if not part.fact:
        span |= {"words": TEXT, "at": TEXT}
    most = 3 if part.fact else context.window.items_a_call(50)
    reply = context.model.ask(
        context.render(
            "read_places",
            part=part.text,
            name=state.name,
            known=KeepLast(f"{span.kind} {span.what}" for span in state.canon.spans),
            faults=state.misreadings(part),
            in_full=not part.fact,
        ),
        PlacesReply,
        {"spans": several(schema_of(SpanReading, span), 0, most)},
        creative=False,
    )
    spans = [
        PlannedSpan(
            kind=reading.kind,
            what=reading.what,
            institution=reading.at,
            stated=Dates(start=reading.since, end=reading.until),
            **state.quoting(reading.words, part),
        )
        for reading in reply.spans
        if reading.what and (not part.fact or _is_said(reading, part.text, state))
    ]
    return {"canon": with_spans(state.canon, spans), "read_to": part.read_to}


def _is_said(span: SpanReading, words: str, state: CanonInput) -> bool:
    """A small model may copy an example. What it puts into other words cannot be checked."""
    reworded = span.kind == "custody" or not (state.basics and is_english(state.basics.language))
    starts = [{stem[:4] for stem in stems(text)} for text in (span.what or "", words)]
    return reworded or bool(starts[0] & starts[1])


def all_people_read(state: CanonInput, _: StepContext) -> bool:
    """Whether the whole text has been read for people."""
    return state.has_read("people")


def all_places_read(state: CanonInput, _: StepContext) -> bool:
    """Whether the whole text has been read for places."""
    return state.has_read("places")


def read_events(state: CanonInput, context: StepContext) -> Update:
    """When the next events happened, and who knows the next secrets."""
    facts = _unread_events(state)[: context.window.items_a_call(120)]
    if not facts:
        return {}
    names = several(TEXT, 0, 6)

    def shape(fact: Fact) -> Schema:
        if fact.kind == "event":
            return schema_of(
                EventOrSecretReading,
                {"when": time_schema(fact.text, context.window), "with": names},
            )
        return schema_of(EventOrSecretReading, {"known_by": names, "revealed_when": TEXT})

    keyed = {f"{fact.kind}_{number}": fact for number, fact in enumerate(facts, 1)}
    replies = context.model.ask_each(
        context.render(
            "read_events",
            facts=keyed,
            context=KeepFirst(
                [] if context.window.is_small else [without_withheld(state.brief.text, state.facts)]
            ),
        ),
        EventOrSecretReading,
        {key: shape(fact) for key, fact in keyed.items()},
        creative=False,
    )
    events, secrets = list(state.canon.events), list(state.canon.secrets)
    for key, fact in keyed.items():
        reading = replies[key]
        source: dict[str, Any] = {"words": fact.text, "fact_ids": (fact.id,)}
        if fact.kind == "event":
            day = Dates(start=reading.when)
            events.append(PlannedEvent(stated=day, people=_known(reading.present, state), **source))
        else:
            opens = reading.revealed_when
            known_by = _known(reading.known_by, state)
            secrets.append(
                PlannedSecret(what=fact.statement, known_by=known_by, revealed_when=opens, **source)
            )
    return {"canon": state.canon.but(events=tuple(events), secrets=tuple(secrets))}


def all_events_read(state: CanonInput, _: StepContext) -> bool:
    """Whether every event and secret has its record."""
    return not _unread_events(state)


def _unread_events(state: CanonInput) -> list[Fact]:
    read = {id for r in (*state.canon.events, *state.canon.secrets) for id in r.fact_ids}
    wanted = (fact for fact in state.facts if fact.kind in ("event", "secret"))
    return [fact for fact in wanted if fact.id not in read and not fact.withheld]


def _known(names: Sequence[str], state: CanonInput) -> tuple[str, ...]:
    return tuple(name for name in names if any(p.answers_to(name) for p in state.canon.people))


def read_relations(state: CanonInput, context: StepContext) -> Update:
    """What the records' relations mean, where they are not words that we know."""
    words = list(dict.fromkeys(_unknown_relations(state)))[: context.window.items_a_call(20)]
    if not words:
        return {}
    keyed = {f"relation_{number}": word for number, word in enumerate(words, 1)}
    reply = context.model.ask_each(
        context.render("read_relations", relations=keyed, known=_KNOWN_RELATIONS),
        str,
        dict.fromkeys(keyed, one_of(_KNOWN_RELATIONS)),
        creative=False,
    )
    meanings = {word: reply[key] for key, word in keyed.items()}
    people = (p.but(meaning=p.meaning or meanings.get(p.relation)) for p in state.canon.people)
    return {"canon": state.canon.but(people=tuple(people))}


def all_relations_read(state: CanonInput, _: StepContext) -> bool:
    """Whether every record's relation is understood."""
    return not any(_unknown_relations(state))


def _unknown_relations(state: CanonInput) -> Iterator[str]:
    return (p.relation for p in state.canon.people if p.exact and not (p.kin.role or p.meaning))

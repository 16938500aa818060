"""A life without its secrets. Prompts, recall, exports and the page all start from it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any, TypeVar

from memoryforge_graph.errors import InputError
from memoryforge_graph.life.imported_records import BarePeriod
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.lookup.as_of import span_words
from memoryforge_graph.life.memory_edits import every_memory, without_memories
from memoryforge_graph.life.records import Fact, Memory, Period, Record, Span, World
from memoryforge_graph.life.secrecy.traces import Trace, trace_of
from memoryforge_graph.text.words import fold, names, sentences_of

# True for every secret, or the ids of some.
Reveal = bool | str | Collection[str]
R = TypeVar("R", bound=Record)
_Test = Callable[[str], bool]
# A memory is hidden whole once this share of its sentences would be.
_MOSTLY = 1 / 3
_MILESTONE_PROSE = (
    *("name", "place", "thing", "summary", "motivation", "turning_point", "outcome", "value"),
    *("emotional_arc", "beats"),
)
_PERIOD_PROSE = (
    *("theme", "tasks", "goals", "pressures", "opportunities", "transition_triggers", "summary"),
    "state",
)


def revealed_ids(life: Life, reveal: Reveal | None) -> frozenset[str]:
    """The ids of the secrets that `reveal` opens. An unknown one is an error."""
    known = [secret.id for secret in life.secrets]
    if not reveal or reveal is True:
        return frozenset(known if reveal else ())
    ids = list(reveal) if isinstance(reveal, list | tuple | set | frozenset) else [reveal]
    for id in (id for id in ids if id not in known):
        raise InputError(
            f"No secret has the id {id!r}. This life has {', '.join(known) or 'none'}."
        )
    return frozenset(map(str, ids))


def closed_secrets(life: Life, reveal: Reveal | None = None) -> list[Trace]:
    """The trace of each secret that `reveal` does not open."""
    opened = revealed_ids(life, reveal)
    traces = [trace_of(secret, life) for secret in life.secrets]
    told = {id for trace in traces if trace.secret.id in opened for id in trace.milestone_ids}

    def narrowed(trace: Trace) -> Trace:
        """An open secret can be told whole, where it came before this one."""
        earlier = {m.id for m in life.milestones if m.id in told and m.date < trace.origin}
        ids = trace.milestone_ids - earlier
        return replace(trace, milestone_ids=ids, since=trace.origin) if earlier else trace

    return [narrowed(trace) for trace in traces if trace.secret.id not in opened]


def without_secrets(life: Life, traces: Sequence[Trace] | None = None) -> Life:
    """A valid life that has nothing of these secrets, or by default of any."""
    traces = closed_secrets(life) if traces is None else traces
    for trace in traces:
        life = _without_prose(_without_memories(life, trace), trace)
    for trace in traces:  # Only now, since two secrets may need the links of one thread.
        life = _without_links(life, trace)
    return life


def hidden_memories(whole: Life, left: Life) -> list[Memory]:
    """The memories of `whole` of which the life that is `left` has nothing, or only a part."""
    told = {memory.id: (memory.text, memory.hindsight, memory.turns) for memory in left.memories}
    return [m for m in whole.memories if told.get(m.id) != (m.text, m.hindsight, m.turns)]


def _without_memories(life: Life, trace: Trace) -> Life:
    """End users' own notes are left, since they hold only what that user said."""
    theirs = {note.id for notes in life.confided.values() for note in notes}
    spans = _secret_spans(life, trace)
    left = {m.id: _cut(m, trace, spans) for m in every_memory(life) if m.id not in theirs}
    life = without_memories(life, [id for id, memory in left.items() if memory is None])

    def cut(memories: Sequence[Memory]) -> tuple[Memory, ...]:
        kept = (_cut(memory, trace, spans) for memory in memories)
        return tuple(filter(None, kept))

    details = (d for d in life.details if not trace.is_touched_by(d.text, d.date))
    changed = {"memories": cut(life.memories), "details": tuple(details), "superseded": ()}
    if living := life.living:
        changes = tuple(one for one in living.absorptions if not trace.is_touched_by(str(one)))
        parts = {"observations": cut(living.observations), "absorptions": changes}
        return life.model_copy(update=changed | {"living": living.model_copy(update=parts)})
    return life.model_copy(update=changed)


def _cut(memory: Memory, trace: Trace, spans: Sequence[Span]) -> Memory | None:
    """The memory without the sentences that touch the secret, or None if it is about it."""
    quoted = [fold(mark.words) for mark in memory.gives_away if mark.secret_id == trace.secret.id]
    # Words that cannot be found stand for the whole memory.
    is_unplaced = any(q not in fold(f"{memory.text} {memory.hindsight}") for q in quoted)

    def touches(text: str) -> bool:
        is_marked = any(q in fold(text) or fold(text) in q for q in quoted)
        return is_marked or trace.is_touched_by(text, memory.end, memory.thread_ids)

    sentences = sentences_of(memory.text)
    is_day_to_day = memory.kind != "period" and not memory.milestone_id
    if (
        memory.milestone_id in trace.milestone_ids
        or (is_day_to_day and trace.person_ids.intersection(memory.people))
        or is_unplaced
        or any(span.holds_on(memory.start) for span in spans)
        or sum(map(touches, sentences)) >= _MOSTLY * len(sentences)
    ):
        return None
    cut = _scrubbed(memory, ("text", "title", "topics", "setting", "sensory_detail"), touches)
    # Hindsight knows the secret whatever its memory's date, and alludes to it in other words.
    alludes = quoted or cut.text != memory.text or trace.thread_ids.intersection(memory.thread_ids)
    turns = (t for t in memory.turns if not touches(f"{t.text} {t.thought} {t.action} {t.cues}"))
    hindsight = None if alludes or trace.is_touched_by(memory.hindsight or "") else memory.hindsight
    marks = tuple(mark for mark in memory.gives_away if mark.secret_id != trace.secret.id)
    changed = {"hindsight": hindsight, "turns": tuple(turns), "gives_away": marks}
    return cut.model_copy(update=changed)


def _without_prose(life: Life, trace: Trace) -> Life:
    told, is_secret = trace.is_told_in, set(trace.secret.fact_ids).__contains__
    gone = [f for f in life.facts if is_secret(f.id) or (f.kind != "secret" and told(f.wording))]
    facts = tuple(fact for fact in life.facts if fact not in gone)
    changed = {
        "brief": _brief_without(life.brief, gone, facts, told),
        "facts": facts,
        "secrets": tuple(secret for secret in life.secrets if secret != trace.secret),
        "profile": _scrubbed(life.profile, ("values", "storytelling"), told),
        "people": tuple(
            _scrubbed(p, ("trait", "standing", "occupation"), told) for p in life.people
        ),
        "threads": tuple(
            _scrubbed(t, ("title", "about", "story"), trace.is_touched_by) for t in life.threads
        ),
        "milestones": tuple(
            _scrubbed(
                m, _MILESTONE_PROSE, partial(trace.is_touched_by, day=m.date, threads=m.thread_ids)
            )
            for m in life.milestones
        ),
        "periods": tuple(
            _scrubbed(_retitled(p, trace), _PERIOD_PROSE, partial(trace.is_touched_by, day=p.end))
            for p in life.periods
        ),
        "card": _without_sentences(life.card, told),
        "warnings": tuple(one for one in life.warnings if not trace.is_touched_by(one.message)),
        "world": life.world and _without_stretches(life.world, _secret_spans(life, trace)),
    }
    return life.model_copy(update=changed)


def _retitled(period: Period | BarePeriod, trace: Trace) -> Period | BarePeriod:
    """A chapter needs a heading, so its years take the place of one that tells too much."""
    unknown = set(trace.subjects) - set(trace.public_subjects)
    if trace.is_told_in(period.title) or any(names(period.title, name) for name in unknown):
        return period.model_copy(update={"title": span_words(period.start.year, period.end.year)})
    return period


def _without_links(life: Life, trace: Trace) -> Life:
    facts, spans = {fact.id for fact in life.facts}, _secret_spans(life, trace)

    def kept(records: Sequence[R], gone: Collection[str] = ()) -> tuple[R, ...]:
        return tuple(_unlinked(r, trace, facts) for r in records if vars(r)["id"] not in gone)

    theirs = [span for span in life.spans if span.person_id in trace.person_ids]
    # The years of a secret illness or habit stay, but nothing says what it was.
    conditions = (span for span in life.spans if span.kind == "condition")
    hidden = [s for s in conditions if _only_in_secret(s, trace) or trace.is_told_in(s.what)]
    changed = {
        "memories": kept(life.memories),
        "people": kept(life.people, trace.person_ids),
        "milestones": kept(life.milestones, trace.milestone_ids),
        "threads": kept(life.threads, trace.thread_ids),
        "spans": kept(life.spans, [span.id for span in (*spans, *theirs, *hidden)]),
        "periods": kept(life.periods),
        "secrets": kept(life.secrets),
    }
    return life.model_copy(update=changed)


def _unlinked(record: R, trace: Trace, facts: Collection[str]) -> R:
    """The record without the ids of what is hidden."""
    gone = trace.milestone_ids | trace.thread_ids | trace.person_ids
    links = ("people", "known_by", "thread_ids", "causes", "milestone_ids")
    own = vars(record)
    changed: dict[str, object] = {
        name: tuple(id for id in own[name] if id not in gone) for name in links if name in own
    }
    if "fact_ids" in own:
        changed["fact_ids"] = tuple(id for id in own["fact_ids"] if id in facts)
    if "ties" in own:
        changed["ties"] = tuple(tie for tie in own["ties"] if tie.person_id not in gone)
    if isinstance(record, Period) and (state := record.state):
        known = {id: what for id, what in state.relationships.items() if id not in gone}
        changed["state"] = state.model_copy(update={"relationships": known})
    return record.model_copy(update=changed)


def _secret_spans(life: Life, trace: Trace) -> list[Span]:
    """A job or a sentence that only the secret states."""
    return [s for s in life.spans if s.kind in ("job", "custody") and _only_in_secret(s, trace)]


def _only_in_secret(span: Span, trace: Trace) -> bool:
    return bool(span.fact_ids) and set(span.fact_ids) <= set(trace.secret.fact_ids)


def _without_stretches(world: World, spans: Sequence[Span]) -> World:
    blank = {"stage": "out of work", "occupation": None, "role": None, "institution": None}
    skeleton = tuple(
        one.model_copy(update=blank) if any(span.holds_on(one.start) for span in spans) else one
        for one in world.skeleton
    )
    years = tuple(y for y in world.years if not any(s.holds_on(date(y.year, 7, 1)) for s in spans))
    return world.model_copy(update={"skeleton": skeleton, "years": years})


def _brief_without(brief: str, gone: Sequence[Fact], kept: Sequence[Fact], told: _Test) -> str:
    """A sentence that has a secret goes, and the other facts in it take its place."""
    parts = [fold(part).strip(".") for fact in gone for part in sentences_of(fact.text)]
    for sentence in sentences_of(brief):
        if told(sentence) or any(part in fold(sentence) for part in parts):
            rest = (fact.statement for fact in kept if fold(fact.text) in fold(sentence))
            brief = brief.replace(sentence, " ".join(f"{text.rstrip('.')}." for text in rest))
    return "\n".join(" ".join(line.split()) for line in brief.strip().splitlines())


def _scrubbed(record: R, fields: Sequence[str], touches: _Test) -> R:
    own = vars(record)
    changed = {name: _without_sentences(own[name], touches) for name in fields if name in own}
    return record.model_copy(update=changed)


def _without_sentences(value: Any, touches: _Test) -> Any:
    if isinstance(value, str):
        sentences = sentences_of(value)
        kept = [sentence for sentence in sentences if not touches(sentence)]
        return value if kept == sentences else " ".join(kept)
    if isinstance(value, tuple | list):
        parts = ((part, _without_sentences(part, touches)) for part in value)
        return type(value)(left for part, left in parts if left or not part)
    if isinstance(value, dict):
        return {key: _without_sentences(part, touches) for key, part in value.items()}
    return _scrubbed(value, list(vars(value)), touches) if isinstance(value, Record) else value

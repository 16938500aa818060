"""Add a memory to a life's file, or revise one."""

import secrets
from dataclasses import replace
from datetime import date
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Annotated, Literal, Unpack, get_args

from langgraph.store.base import BaseStore

from memoryforge_graph.dates.calendar import FIRST_MEMORY_AGE, age_on
from memoryforge_graph.dates.partial import When, day_range
from memoryforge_graph.editing.contradictions import Contradiction, find_contradictions
from memoryforge_graph.errors import ContradictionError, InputError
from memoryforge_graph.graphs.settings import Settings, open_service, validate_settings
from memoryforge_graph.life.life import Life, cast_of
from memoryforge_graph.life.locked_edit import change, editable_path
from memoryforge_graph.life.lookup.as_of import first_day_of
from memoryforge_graph.life.memory_edits import current_memory, period_on, with_memory
from memoryforge_graph.life.opening import LifeSource, anchored, open_life
from memoryforge_graph.life.records import Memory
from memoryforge_graph.memory.current_call import store_of
from memoryforge_graph.memory.reloading import recall_for_editing
from memoryforge_graph.memory.stored_notes import (
    STORE_LAST_USED_FOR,
    add_note,
    read_notes,
    with_notes,
)
from memoryforge_graph.models.model import Model
from memoryforge_graph.models.replies import Reply
from memoryforge_graph.models.schemas import number
from memoryforge_graph.models.service import Service
from memoryforge_graph.prompts.loader import Prompts
from memoryforge_graph.text import prose_checks
from memoryforge_graph.text.english.sexual_content import is_sexual
from memoryforge_graph.text.words import encodable, fold, names

OnConflict = Literal["refuse", "flag", "allow"]
LONGEST = 2000
_NEAREST, _MIDDLING = 3, 5
# A scene is not among them, since it may tell what the new text denies.
_KEPT = {"milestone_id", "frequency", "evidence", "clock", "setting"}
# Two threads that store one user's note take the same lock, so that it is stored once.
_STORE_LOCKS = [Lock() for _ in range(64)]


class Rating(Reply):
    """How much a memory matters."""

    importance: Annotated[int, number(1, 10)]


class MemoryWriter:
    """Writes to one life's file, and end users' notes to the store if there is one.

    The model is opened only once it is needed.
    """

    def __init__(
        self, life: LifeSource, settings: Settings, store: BaseStore | None = None
    ) -> None:
        validate_settings(settings, Settings)
        if store_of(store) is None:
            editable_path(life)
        self.source, self._settings, self._store = anchored(life), settings, store
        self.prompts = Prompts(settings.get("prompts"))

    def life_for(self, user: str | None) -> Life:
        """The life as it is now, with this user's notes, wherever they are kept."""
        life = open_life(self.source)
        if not user:
            return life
        return with_notes(life, user, read_notes(store_of(self._store), life, user))

    def model_for(self, user: str | None) -> Model:
        """The model that weighs and rates. Replies about an end user's words are never cached."""
        return Model(replace(self._service, cache=None) if user else self._service, seed=0)

    @cached_property
    def _service(self) -> Service:
        return open_service(self._settings)

    def add(
        self,
        text: str,
        *,
        source: str,
        user: str | None,
        day: When | None = None,
        importance: int | None = None,
        on_conflict: OnConflict = "refuse",
        replacing: str | None = None,
    ) -> Memory:
        """A new memory. A user's new word on their own affairs replaces their old one."""
        if on_conflict not in get_args(OnConflict):
            raise InputError(f"on_conflict is refuse, flag or allow, not {on_conflict!r}.")
        if importance is not None and importance not in range(1, 11):
            raise InputError(f"Importance is a whole number from 1 to 10, not {importance!r}.")
        if user is not None and not (user := encodable(str(user))):
            raise InputError("The user's id is empty. Give one, or none for a memory for all.")
        store = store_of(self._store) if user else None
        path = editable_path(self.source) if store is None else None
        life = self.life_for(user)
        old = current_memory(life, replacing, user) if replacing else None
        memory = _drafted(life, _checked(text), _checked(source, "source"), day, old)
        if same := _same(life, memory, user):
            return same
        update: dict[str, object] = {}
        if on_conflict != "allow" and (found := self._conflict(life, memory, user)):
            reason, known = found
            if user and not old and known in life.confided.get(user, ()):
                update["replaces"] = known and known.id
            elif on_conflict == "refuse":
                raise ContradictionError(f"That {reason}, so it was not stored.")
            else:
                update["doubt"] = reason
        rated = importance or (old and old.importance) or self._rated(memory, user, on_conflict)
        memory = memory.model_copy(update=update | {"importance": rated})

        def added(now: Life) -> Life:
            return now if _same(now, memory, user) else with_memory(now, memory, user)

        if path:
            return _same(change(path, added)[1], memory, user) or memory
        assert store is not None
        assert user
        with _STORE_LOCKS[hash(user) % len(_STORE_LOCKS)]:
            if (after := added(now := self.life_for(user))) is not now:
                add_note(store, now, user, memory)
        if isinstance(self.source, Path):
            STORE_LAST_USED_FOR[self.source.resolve()] = store
        return _same(after, memory, user) or memory

    def _conflict(self, life: Life, memory: Memory, user: str | None) -> Contradiction | None:
        if reason := _impossible_age(life, memory):
            return Contradiction(reason)
        recall = recall_for_editing(life, user, self._settings.get("embeddings"))
        nearest = recall.nearest(memory.text, _NEAREST + 1)
        similar = [other for other in nearest if other.id != memory.replaces][:_NEAREST]
        details = tuple(detail for detail in life.details if detail.memory_id != memory.replaces)
        life = life.model_copy(update={"details": details})
        model = self.model_for(user)
        return find_contradictions([memory], life, similar, model, self.prompts).get(memory.id)

    def _rated(self, memory: Memory, user: str | None, on_conflict: OnConflict) -> int:
        if on_conflict == "allow":
            return _MIDDLING
        prompt = self.prompts.render("importance", text=memory.text)
        return self.model_for(user).ask(prompt, Rating, creative=False).importance


def remember(
    file: LifeSource,
    text: str,
    *,
    date: When | None = None,
    source: str = "author",
    importance: int | None = None,
    user: str | None = None,
    on_conflict: OnConflict = "refuse",
    store: BaseStore | None = None,
    **settings: Unpack[Settings],
) -> Memory:
    """Add a first-person memory to the life at `file`. It takes `forge`'s model settings.

    Args:
        date: When it happened: a day, a month or a year. By default, the life's today.
        source: Who or what it came from.
        importance: From 1 to 10. By default the model rates it.
        user: Keep it for this end user: it is recalled with nobody else.
        on_conflict: If it goes against a pinned fact or a near memory, "refuse" raises and "flag"
            stores it with a `doubt`. "allow" does not look, and so needs no model.
        store: A LangGraph store, which takes a `user`'s note in place of the file.
    """
    return MemoryWriter(file, settings, store).add(
        text, source=source, user=user, day=date, importance=importance, on_conflict=on_conflict
    )


def revise(
    file: LifeSource,
    memory_id: str,
    text: str,
    *,
    date: When | None = None,
    source: str = "author",
    importance: int | None = None,
    user: str | None = None,
    on_conflict: OnConflict = "refuse",
    store: BaseStore | None = None,
    **settings: Unpack[Settings],
) -> Memory:
    """Replace a memory by one with a new id, and keep the old one under `superseded`.

    The arguments are those of `remember`. The date and importance stay unless they are given.
    """
    return MemoryWriter(file, settings, store).add(
        text,
        source=source,
        user=user,
        day=date,
        importance=importance,
        on_conflict=on_conflict,
        replacing=memory_id,
    )


def list_notes(
    life: LifeSource, user: str, *, store: BaseStore | None = None
) -> tuple[Memory, ...]:
    """The current notes of one end user, by date: those in the life's file and those in `store`."""
    opened, user = open_life(life), encodable(str(user))
    return with_notes(opened, user, read_notes(store_of(store), opened, user)).confided.get(
        user, ()
    )


def notes_file(life: LifeSource) -> Path:
    """The file that takes end users' notes when there is no store."""
    try:
        return editable_path(life).absolute()
    except InputError as error:
        raise InputError(f"{error} Or give `store=` for end users' notes.") from None


def _impossible_age(life: Life, memory: Memory) -> str | None:
    """What is wrong if the text states an age that the person had not reached. Needs no model."""
    birth = life.profile.birth_date
    return prose_checks.wrong_age(memory.text, 0, age_on(birth, memory.end)) if birth else None


def _checked(text: str, what: str = "memory") -> str:
    if len(text) > LONGEST:
        raise InputError(f"A {what} has at most {LONGEST:,} characters, not {len(text):,}.")
    if not any(map(str.isalnum, text)):
        raise InputError(f"The {what} is empty.")
    # Postgres cannot hold a NUL.
    return " ".join(encodable(text).replace("\0", " ").split())


def _drafted(life: Life, text: str, source: str, when: When | None, old: Memory | None) -> Memory:
    start, end = (old.start, old.end) if old else (life.as_of, life.as_of)
    if when is not None:
        start, end = _span(life, when)
    birth = life.profile.birth_date
    if birth and age_on(birth, start) < 18 and is_sexual(text):
        raise InputError("A memory from before the age of 18 cannot be sexual.")
    kind = old.kind if old else "note"
    if birth and kind not in ("note", "period") and age_on(birth, start) < FIRST_MEMORY_AGE:
        raise InputError(f"No {kind} is remembered from before the age of {FIRST_MEMORY_AGE}.")
    present = (p for p in cast_of(life) if p.around_on(start) and p.around_on(end))
    return Memory(
        **(old.model_dump(include=_KEPT) if old else {}),
        id=f"{kind}-{secrets.token_hex(4)}",
        kind=kind,
        text=text,
        start=start,
        end=end,
        period_id=period_on(life, start),
        people=tuple(person.id for person in present if names(text, person.given_name)),
        importance=None,
        source=source,
        replaces=old.id if old else None,
    )


def _span(life: Life, when: When) -> tuple[date, date]:
    """The days of `when` that fall within the life, and within one of its periods."""
    (start, end), first = day_range(when), first_day_of(life)
    if end < first or start > life.as_of:
        raise InputError(f"{when} is outside this life, which runs from {first} to {life.as_of}.")
    start = max(start, first)
    return start, min(end, life.as_of, *(p.end for p in life.periods if start <= p.end))


def _same(life: Life, memory: Memory, user: str | None) -> Memory | None:
    """A call that is repeated, as in a notebook or a retry, stores nothing twice."""
    own = life.confided.get(user, ()) if user else life.memories
    twins = (m for m in own if (m.start, fold(m.text)) == (memory.start, fold(memory.text)))
    return next((twin for twin in twins if memory.replaces in (None, twin.replaces)), None)

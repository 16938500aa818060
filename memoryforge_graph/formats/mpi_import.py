"""Read the paper's memory base as a life. What it lacks stays null, and a warning says so."""

import re
import uuid
from collections import Counter
from contextlib import suppress
from datetime import date, time
from pathlib import Path

from pydantic import ValidationError

from memoryforge_graph._version import VERSION
from memoryforge_graph.dates.calendar import age_on
from memoryforge_graph.dates.partial import days_of, partial_dates_in
from memoryforge_graph.errors import InputError
from memoryforge_graph.files import read_json
from memoryforge_graph.formats import mpi
from memoryforge_graph.formats.card import is_card
from memoryforge_graph.life.imported_records import BarePeriod, Participant, Sketch
from memoryforge_graph.life.inputs import explain
from memoryforge_graph.life.life import FORMAT_VERSION, Life
from memoryforge_graph.life.records import NARRATOR, PROTAGONIST, Finding, Memory, Provenance, Turn
from memoryforge_graph.text.words import encodable, split_name

_MOST_MEGABYTES = 50
_CLOCK = re.compile(r"(?<!\d)([01]?\d|2[0-3]):([0-5]\d)(?::\d\d)?( ?[ap]m)?", re.I)
_Event = mpi.GeneralEvent | mpi.Experience


def from_mpi(path: Path, name: str | None, birth: date | None, language: str) -> Life:
    """The life in `path`. Its today is the last date there. `name` and `birth` are the user's."""
    base, name = _read(path), " ".join(encodable(name or "").split()) or None
    profile = Sketch(name=name, given_name=name and split_name(name)[0], birth_date=birth)
    reader = _Reader(base, path, profile.given_name or "I")
    if not reader.memories:
        raise InputError(f"{path} holds no memories: all its texts are empty.")
    first = min(record.start for part in (reader.periods, reader.memories) for record in part)
    today = max(record.end for part in (reader.periods, reader.memories) for record in part)
    if birth and birth > first:
        raise InputError(f"The birth date {birth} is after {first}, the first date in {path}.")
    lacking = ["a name"] * (not name) + ["a birth date"] * (not birth)
    lacking += ["a profile", "who its people are", "a world", "the importance of its memories"]
    reader.doubt("profile", f"the import lacks {', '.join(lacking[:-1])} and {lacking[-1]}")
    people = {id for m in reader.memories for id in (*m.people, *(t.speaker_id for t in m.turns))}
    return Life(
        format_version=FORMAT_VERSION,
        id=str(uuid.uuid4()),
        synthetic=True,
        origin="imported",
        brief=base.metadata.persona_brief,
        brief_date=today,
        brief_age=age_on(birth, today) if birth else None,
        as_of=today,
        language=language,
        profile=profile,
        facts=(),
        people=tuple(Participant(id=id) for id in sorted(people - {PROTAGONIST, NARRATOR})),
        milestones=(),
        periods=tuple(reader.periods),
        memories=tuple(sorted(reader.memories, key=lambda m: (m.start, m.kind != "period"))),
        world=None,
        warnings=tuple(reader.doubts),
        provenance=Provenance(version=VERSION, model=None, seed=None, options={}, usage={}),
    )


def _read(path: Path) -> mpi.MemoryBase:
    if path.suffix.lower() == ".png" or is_card(data := read_json(path, _MOST_MEGABYTES)):
        raise InputError(f"{path} is not an M_pi.json. For a character card, use `forge --card`.")
    if isinstance(data, dict) and "format_version" in data:
        raise InputError(f"{path} is a life file already, and needs no import.")
    if not isinstance(data, dict) or not data.get("L"):
        raise InputError(f"{path} is not an M_pi.json: it has no periods under the key L.")
    try:
        base = mpi.MemoryBase.model_validate(data)
        base.model_dump_json()
    except ValidationError as error:
        raise InputError(f"{path} is not a valid M_pi.json. {explain(error)}.") from None
    except ValueError:
        raise InputError(f"{path} holds half a character, such as a cut emoji.") from None
    return base


class _Reader:
    def __init__(self, base: mpi.MemoryBase, path: Path, speaker: str) -> None:
        self._path, self._speaker, self._ids = path, speaker, Counter[str]()
        self.periods: list[BarePeriod] = []
        self.memories: list[Memory] = []
        self.doubts: list[Finding] = []
        # The file has its ids in the order of text, with LP10 before LP2.
        for period in sorted(base.L, key=self._span_of):
            self._add_period(period)
        events: list[_Event] = [*base.G, *base.E]
        for event in events:
            self._add_event(event)

    def doubt(self, record: str, message: str) -> None:
        self.doubts.append(
            Finding(severity="warning", code="import", record=record, message=message)
        )

    def _span_of(self, period: mpi.LifePeriod) -> tuple[date, date]:
        return _span(period.time_period) or self._undated(period.period_id, period.time_period)

    def _doubt_words(self, id: str, words: str, start: date, end: date) -> None:
        if set(re.findall(r"[^\W\d_]+", words.lower())) - {"from", "to", "t", "z", "am", "pm"}:
            self.doubt(id, f"is dated {start} to {end}, by the numbers alone in {words[:60]!r}")

    def _undated(self, id: str, words: str) -> tuple[date, date]:
        raise InputError(
            f"In {self._path}, {id or 'a record'} has the time_period {words[:60]!r}. "
            'Write it as "1991-03-02 to 2002-06-30".'
        )

    def _add_period(self, source: mpi.LifePeriod) -> None:
        id, (start, end) = self._unique(source.period_id or "period"), self._span_of(source)
        self._doubt_words(id, source.time_period, start, end)
        title = f"Period {len(self.periods) + 1}"
        period = BarePeriod(id=id, title=title, start=start, end=end, summary=source.summary)
        self.periods.append(period)
        self._add(source, f"memory-of-{id}", kind="period", start=start, end=end, period_id=id)

    def _add_event(self, source: _Event) -> None:
        id = source.event_id or "event"
        period = next((p for p in self.periods if p.id == source.period_id), None)
        if not (span := _span(source.time_period)):
            span = (period.start, period.end) if period else self._undated(id, source.time_period)
            self.doubt(id, "has no date that can be read, and so has its period's")
        else:
            self._doubt_words(id, source.time_period, *span)
        period = period or next((p for p in self.periods if span[0] <= p.end), self.periods[-1])
        more: dict[str, object] = {"start": span[0], "end": span[1], "period_id": period.id}
        more["people"] = [p for p in dict.fromkeys(source.participants) if p not in _OURS]
        if isinstance(source, mpi.GeneralEvent):
            more |= {"kind": "habit", "title": source.title, "frequency": source.frequency or None}
        else:
            said = (
                turn for turn in source.interaction_turns if turn.content or turn.internal_thought
            )
            turns = list(map(self._turn, sorted(said, key=lambda turn: turn.turn_index)))
            more |= {"kind": "episode" if turns else "event", "title": source.summary}
            more |= {"turns": turns, "clock": _clock(source.time_period)}
        self._add(source, id, **more)

    def _add(self, source: mpi.LifePeriod | _Event, id: str, **more: object) -> None:
        id, text = self._unique(id), source.first_person_memory.strip()
        if not text:
            text = source.summary.strip() or str(more.get("title", "")).strip()
            lack = "its summary stands in" if text else "no summary either"
            self.doubt(id, f"has no first-person text; {lack}")
        if text or more.get("turns"):
            self.memories.append(
                Memory.model_validate({"id": id, "text": text, "importance": None} | more)
            )

    def _turn(self, source: mpi.Interaction) -> Turn:
        id = _OURS.get(source.speaker_id, source.speaker_id)
        speaker = self._speaker if id == PROTAGONIST else id
        thought = source.internal_thought or None
        return Turn(speaker=speaker, speaker_id=id, text=source.content, thought=thought)

    def _unique(self, id: str) -> str:
        self._ids[id] += 1
        return id if self._ids[id] == 1 else self._unique(f"{id}-{self._ids[id]}")


_OURS = {mpi.TARGET: PROTAGONIST, mpi.NARRATOR: NARRATOR}


def _span(words: str) -> tuple[date, date] | None:
    """From the first day named to the last. A month or a year counts whole."""
    with suppress(ValueError):
        days = [day for when in partial_dates_in(words) for day in days_of(when)]
        return min(days), max(days)
    return None


def _clock(words: str) -> time | None:
    if not (match := _CLOCK.search(words)):
        return None
    hour, half = int(match[1]), (match[3] or "").strip().lower()
    return time(hour % 12 + 12 * (half == "pm") if half else hour, int(match[2]))

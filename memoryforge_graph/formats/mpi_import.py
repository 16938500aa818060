"""Read the paper's memory base as a life. Missing fields stay null, with a warning."""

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
from memoryforge_graph.formats.cards.reading import is_card
from memoryforge_graph.life.imported_records import BarePeriod, Participant, Sketch
from memoryforge_graph.life.inputs import explain
from memoryforge_graph.life.life import FORMAT_VERSION, Life
from memoryforge_graph.life.provenance import Provenance
from memoryforge_graph.life.records import NARRATOR, PROTAGONIST, Finding, Memory, Turn
from memoryforge_graph.text.words import encodable, split_name

_MAX_MEGABYTES = 50
_TIME_OF_DAY = re.compile(r"(?<!\d)([01]?\d|2[0-3]):([0-5]\d)(?::\d\d)?( ?[ap]m)?", re.I)
_Event = mpi.GeneralEvent | mpi.Experience


def from_mpi(path: Path, name: str | None, birth: date | None, language: str) -> Life:
    """Import `path`. `as_of` is its last date. The format has no name or birth date of its own."""
    base, name = _read_memory_base(path), " ".join(encodable(name or "").split()) or None
    profile = Sketch(name=name, given_name=name and split_name(name)[0], birth_date=birth)
    converter = _Converter(base, path, profile.given_name or "I")
    if not converter.memories:
        raise InputError(f"{path} holds no memories: all its texts are empty.")
    first = min(record.start for part in (converter.periods, converter.memories) for record in part)
    today = max(record.end for part in (converter.periods, converter.memories) for record in part)
    if birth and birth > first:
        raise InputError(f"The birth date {birth} is after {first}, the first date in {path}.")
    missing = ["a name"] * (not name) + ["a birth date"] * (not birth)
    missing += ["a profile", "who its people are", "a world", "the importance of its memories"]
    converter.warn("profile", f"the import lacks {', '.join(missing[:-1])} and {missing[-1]}")
    people = {
        id for m in converter.memories for id in (*m.people, *(t.speaker_id for t in m.turns))
    }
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
        periods=tuple(converter.periods),
        memories=tuple(sorted(converter.memories, key=lambda m: (m.start, m.kind != "period"))),
        world=None,
        warnings=tuple(converter.warnings),
        provenance=Provenance(version=VERSION, model=None, seed=None, options={}, usage={}),
    )


def _read_memory_base(path: Path) -> mpi.MemoryBase:
    if path.suffix.lower() == ".png" or is_card(data := read_json(path, _MAX_MEGABYTES)):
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


class _Converter:
    """Converts a memory base to periods and memories, and collects warnings."""

    def __init__(self, base: mpi.MemoryBase, path: Path, speaker: str) -> None:
        self._path, self._speaker, self._ids = path, speaker, Counter[str]()
        self.periods: list[BarePeriod] = []
        self.memories: list[Memory] = []
        self.warnings: list[Finding] = []
        # The file sorts its ids as text, with LP10 before LP2.
        for period in sorted(base.L, key=self._period_dates):
            self._add_period(period)
        events: list[_Event] = [*base.G, *base.E]
        for event in events:
            self._add_event(event)

    def warn(self, record: str, message: str) -> None:
        self.warnings.append(
            Finding(severity="warning", code="import", record=record, message=message)
        )

    def _period_dates(self, period: mpi.LifePeriod) -> tuple[date, date]:
        return _date_range(period.time_period) or self._refuse_undated(
            period.period_id, period.time_period
        )

    def _warn_of_unparsed_words(self, id: str, words: str, start: date, end: date) -> None:
        if set(re.findall(r"[^\W\d_]+", words.lower())) - {"from", "to", "t", "z", "am", "pm"}:
            self.warn(id, f"is dated {start} to {end}, by the numbers alone in {words[:60]!r}")

    def _refuse_undated(self, id: str, words: str) -> tuple[date, date]:
        raise InputError(
            f"In {self._path}, {id or 'a record'} has the time_period {words[:60]!r}. "
            'Write it as "1991-03-02 to 2002-06-30".'
        )

    def _add_period(self, source: mpi.LifePeriod) -> None:
        id, (start, end) = self._unique_id(source.period_id or "period"), self._period_dates(source)
        self._warn_of_unparsed_words(id, source.time_period, start, end)
        title = f"Period {len(self.periods) + 1}"
        period = BarePeriod(id=id, title=title, start=start, end=end, summary=source.summary)
        self.periods.append(period)
        self._add_memory(
            source, f"memory-of-{id}", kind="period", start=start, end=end, period_id=id
        )

    def _add_event(self, source: _Event) -> None:
        id = source.event_id or "event"
        period = next((p for p in self.periods if p.id == source.period_id), None)
        if not (span := _date_range(source.time_period)):
            span = (
                (period.start, period.end)
                if period
                else self._refuse_undated(id, source.time_period)
            )
            self.warn(id, "has no date that can be read, and so has its period's")
        else:
            self._warn_of_unparsed_words(id, source.time_period, *span)
        period = period or next((p for p in self.periods if span[0] <= p.end), self.periods[-1])
        fields: dict[str, object] = {"start": span[0], "end": span[1], "period_id": period.id}
        fields["people"] = [p for p in dict.fromkeys(source.participants) if p not in _SPECIAL_IDS]
        if isinstance(source, mpi.GeneralEvent):
            fields |= {
                "kind": "habit",
                "title": source.title,
                "frequency": source.frequency or None,
            }
        else:
            spoken = (
                turn for turn in source.interaction_turns if turn.content or turn.internal_thought
            )
            turns = list(map(self._turn, sorted(spoken, key=lambda turn: turn.turn_index)))
            fields |= {"kind": "episode" if turns else "event", "title": source.summary}
            fields |= {"turns": turns, "clock": _time_of_day(source.time_period)}
        self._add_memory(source, id, **fields)

    def _add_memory(self, source: mpi.LifePeriod | _Event, id: str, **fields: object) -> None:
        id, text = self._unique_id(id), source.first_person_memory.strip()
        if not text:
            text = source.summary.strip() or str(fields.get("title", "")).strip()
            lack = "its summary stands in" if text else "no summary either"
            self.warn(id, f"has no first-person text; {lack}")
        if text or fields.get("turns"):
            self.memories.append(
                Memory.model_validate({"id": id, "text": text, "importance": None} | fields)
            )

    def _turn(self, source: mpi.Interaction) -> Turn:
        id = _SPECIAL_IDS.get(source.speaker_id, source.speaker_id)
        speaker = self._speaker if id == PROTAGONIST else id
        thought = source.internal_thought or None
        return Turn(speaker=speaker, speaker_id=id, text=source.content, thought=thought)

    def _unique_id(self, id: str) -> str:
        self._ids[id] += 1
        return id if self._ids[id] == 1 else self._unique_id(f"{id}-{self._ids[id]}")


_SPECIAL_IDS = {mpi.TARGET: PROTAGONIST, mpi.NARRATOR: NARRATOR}


def _date_range(words: str) -> tuple[date, date] | None:
    """The first and last day that `words` name. A month or a year covers all its days."""
    with suppress(ValueError):
        days = [day for when in partial_dates_in(words) for day in days_of(when)]
        return min(days), max(days)
    return None


def _time_of_day(words: str) -> time | None:
    if not (match := _TIME_OF_DAY.search(words)):
        return None
    hour, half = int(match[1]), (match[3] or "").strip().lower()
    return time(hour % 12 + 12 * (half == "pm") if half else hour, int(match[2]))

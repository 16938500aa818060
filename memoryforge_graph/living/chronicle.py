"""What happened in a town: each day's log, and how the news went round."""

import json
from collections.abc import Mapping, Sequence
from datetime import date
from itertools import groupby
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import ValidationError

from memoryforge_graph.errors import InputError
from memoryforge_graph.files import read_json, write_text
from memoryforge_graph.life.inputs import explain
from memoryforge_graph.life.lived_records import ROUTINE
from memoryforge_graph.life.records import Record
from memoryforge_graph.living.diary import Diary
from memoryforge_graph.living.news import Hearing, Intention, Talk
from memoryforge_graph.versions import refuse_newer

DAY_FORMAT_VERSION = 1


class Stay(Record):
    """Hours spent in one place, `first` and `last` included."""

    place: str
    first: int
    last: int


class TownDay(Record):
    """Where everyone was, what they took in and said, and who had heard by nightfall."""

    day: date
    stays: dict[str, tuple[Stay, ...]]
    observed: dict[str, tuple[str, ...]]
    talks: tuple[Talk, ...]
    news: dict[str, Hearing]

    @classmethod
    def of(cls, state: Mapping[str, Any]) -> Self:
        """From the last state of the day's graph."""
        diaries = {who: Diary(**diary) for who, diary in state["diaries"].items()}
        return cls(
            day=state["day"],
            stays={who: _stays(diary) for who, diary in diaries.items()},
            observed={
                who: tuple(m.text for m in diary.observations if m.source != ROUTINE)
                for who, diary in diaries.items()
            },
            talks=tuple(sorted((Talk(**t) for t in state.get("talks", ())), key=lambda t: t.id)),
            news=state.get("news", {}),
        )

    def save(self, path: Path) -> None:
        """Write the day's log file."""
        data = {"format_version": DAY_FORMAT_VERSION} | self.model_dump(mode="json")
        write_text(path, json.dumps(data, indent=2, ensure_ascii=False) + "\n")

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a day's log file. One without a `format_version` is version 1."""
        data = read_json(path)
        refuse_newer(data, DAY_FORMAT_VERSION, path)
        if isinstance(data, dict) and data.get("format_version") == DAY_FORMAT_VERSION:
            del data["format_version"]
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise InputError(
                f"{path} is not the log of a town's day. {explain(error)}. "
                "Restore it, or use --force to start again."
            ) from None


class Chronicle(Record):
    """A town's days, and what became of the intention.

    `heard` says who told each resident. Those who `came` had heard, meant to go and were there;
    others were there `by_chance`. `unsourced` holds what anyone noted of it without being told.
    """

    format_version: Literal[1] = 1
    residents: tuple[str, ...]
    places: tuple[str, ...]
    intention: Intention | None
    heard: dict[str, Hearing]
    came: tuple[str, ...]
    by_chance: tuple[str, ...]
    unsourced: dict[str, str]
    days: tuple[TownDay, ...]


def chronicle_of(
    days: Sequence[TownDay], places: Sequence[str], intention: Intention | None
) -> Chronicle:
    """Draw the conclusions from the logs."""
    heard = dict(sorted(days[-1].news.items(), key=lambda pair: (pair[1].day, pair[1].hour)))
    came: list[str] = []
    by_chance: list[str] = []
    unsourced: dict[str, str] = {}
    for log in days if intention else ():
        assert intention
        for who, stays in log.stays.items():
            there = [
                (log.day, hour)
                for hour in (intention.hours if log.day == intention.day else ())
                if any(s.place == intention.place and s.first <= hour <= s.last for s in stays)
            ]
            told = log.news.get(who)
            if there:
                in_time = told and (not told.source or (told.day, told.hour) < there[-1])
                (came if told and told.will_go and in_time else by_chance).append(who)
            if not told and (noted := next(filter(intention.is_in, log.observed[who]), None)):
                unsourced[who] = noted
    return Chronicle(
        residents=tuple(days[0].stays),
        places=tuple(places),
        intention=intention,
        heard=heard,
        came=tuple(came),
        by_chance=tuple(by_chance),
        unsourced=unsourced,
        days=tuple(days),
    )


def _stays(diary: Diary) -> tuple[Stay, ...]:
    runs = ((place, list(hours)) for place, hours in groupby(diary.plan, lambda h: h.place))
    return tuple(Stay(place=place, first=run[0].hour, last=run[-1].hour) for place, run in runs)

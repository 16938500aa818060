"""Run the day's graph day after day, and write each day into the lives as it ends."""

import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from datetime import date
from functools import partial
from pathlib import Path
from threading import Event
from typing import NamedTuple

from memoryforge_graph.dates.calendar import DAY, age_on
from memoryforge_graph.errors import InputError
from memoryforge_graph.graphs.state import Json
from memoryforge_graph.life.draft import draft_of
from memoryforge_graph.life.inputs import Detail, Options
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.locked_edit import change
from memoryforge_graph.life.memory_edits import copy_of, every_memory
from memoryforge_graph.life.opening import open_life, open_valid_life
from memoryforge_graph.life.records import Memory
from memoryforge_graph.living.diary import Diary, with_day
from memoryforge_graph.living.graph import day as day_graph
from memoryforge_graph.living.steps.residents import DayContext, Resident, Town, WorldSource
from memoryforge_graph.runs.driver import Driver, RunSettings
from memoryforge_graph.runs.run import Run

MOST_DAYS = 3660
_YOUNGEST = 5


class DaySettings(RunSettings, total=False):
    """What `live` and `town` both take. `live` explains each."""

    detail: Detail
    seed: int | None
    world: WorldSource | None
    masking: bool
    divergence: bool
    reflect_at: int
    on_day: Callable[[str, date, tuple[Memory, ...]], object] | None


class Home(NamedTuple):
    """Where a life comes from, and where its days go."""

    source: Path
    target: Path

    @property
    def is_copy(self) -> bool:
        """Whether the source stays as it is."""
        return self.source.resolve() != self.target.resolve()


@dataclass(frozen=True)
class Days:
    """A run of `count` days. Making one refuses whatever is wrong, before any file is touched."""

    homes: Mapping[str, Home]
    count: int
    settings: DaySettings

    def __post_init__(self) -> None:
        if self.count not in range(1, MOST_DAYS + 1):
            raise InputError(f"Days are a whole number from 1 to {MOST_DAYS:,}, not {self.count}.")
        if not self.settings.get("reflect_at", 1) > 0:
            raise InputError("reflect_at is a sum of importance above 0.")

    def lives(self) -> dict[str, Life]:
        """The sources, if they can go on."""
        lives = {who: open_valid_life(home.source) for who, home in self.homes.items()}
        for life in lives.values():
            if age_on(draft_of(life).profile.birth_date, life.as_of) < _YOUNGEST:
                raise InputError(f"{life.profile.name} is under {_YOUNGEST}, too young to plan.")
        return lives

    @property
    def options(self) -> Options:
        """Those that must stay the same if the run is continued."""
        detail, seed = self.settings.get("detail", "standard"), self.settings.get("seed")
        return Options(detail=detail, seed=seed)

    def town(self) -> Town:
        """The conditions, still without places."""
        given: Json = dict(self.settings)
        return Town(**{part.name: given[part.name] for part in fields(Town) if part.name in given})

    def request(self, command: str, lives: Mapping[str, Life], more: object = None) -> Json:
        """By `task`, an unfinished run is known again. It keeps the rest as it first was."""
        town, first = self.town(), max(life.as_of for life in lives.values()) + DAY
        switches = [town.masking, town.divergence, town.reflect_at, bool(town.world)]
        task = [f"{command} --days {self.count}", [x.id for x in lives.values()], switches, more]
        return {"task": task, "first": first.isoformat(), "copies": uuid.uuid4().hex}

    def lived(self, run: Run, town: Town) -> Iterator[tuple[date, Json]]:
        """Each day and its last state. A day enters the lives once the caller has had it."""
        first, embeddings = first_day_of(run), self.settings.get("embeddings")
        lives = [open_life(home.source) for home in self.homes.values()]
        lore = tuple(dict.fromkeys(entry for life in lives for entry in draft_of(life).world.lore))
        driver = Driver(run, self.settings, Event(), lore=lore)
        driver.bind.context = partial(DayContext, town=town)
        graph = day_graph(driver.bind, run.saver)
        # Each day is a thread of its own, so that the checkpoints stay small.
        latest = list(run.saver.list(None, limit=1))
        day = date.fromisoformat(latest[0].config["configurable"]["thread_id"]) if latest else first
        state: Json = {}
        while day < first + DAY * self.count:
            for who, home in self.homes.items():
                life = open_life(home.source if day == first else home.target)
                town.residents[who] = Resident(life, day, embeddings)
            driver.run = replace(run, id=day.isoformat())
            begun = run.saver.get_tuple(driver.run.thread)
            state = driver.drive(graph, None if begun else self._dawn(run, day, state)).values
            run.saver.delete_thread((day - DAY).isoformat())
            yield day, state
            for who, home in self.homes.items():
                diary = Diary.model_validate(state["diaries"][who])
                copy_id = uuid.uuid5(uuid.UUID(run.header["request"]["copies"]), who)
                _write(home, day, diary, str(copy_id) if day == first and home.is_copy else None)
                if on_day := self.settings.get("on_day"):
                    on_day(who, day, diary.written)
            day += DAY

    def _dawn(self, run: Run, day: date, night: Json) -> Json:
        """Access times and the news pass from one day's state to the next, and into no life."""
        diaries = night.get("diaries", {})
        return {
            "seed": run.header["seed"],
            "day": day.isoformat(),
            "news": night.get("news", {}),
            "diaries": {
                w: {"accessed": diaries.get(w, {}).get("accessed", {})} for w in self.homes
            },
        }


def first_day_of(run: Run) -> date:
    """The day on which the run began, however often it has been continued."""
    return date.fromisoformat(run.header["request"]["first"])


def _write(home: Home, day: date, diary: Diary, copy_id: str | None) -> None:
    """The first day makes the copy. A day that is written again, after a stop, changes nothing."""

    def add(life: Life) -> Life:
        own = {(memory.id, memory.text) for memory in diary.written}
        if life.as_of >= day and own.isdisjoint((m.id, m.text) for m in every_memory(life)):
            raise InputError(
                f"Another run has taken {home.target} to {life.as_of}, so this run's {day} cannot "
                "enter it. Use --force to begin again from there."
            )
        return with_day(life, day, diary)

    if copy_id and not _has_id(home.target, copy_id):
        add(copy_of(open_life(home.source), copy_id)).save(home.target)
    else:
        change(home.target, add)


def _has_id(file: Path, id: str) -> bool:
    with suppress(InputError):
        return Life.load(file).id == id
    return False

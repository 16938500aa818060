"""Let several lives share places and a clock."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, Unpack

from pydantic import Field, ValidationError

from memoryforge_graph.dates.calendar import DAY
from memoryforge_graph.errors import InputError
from memoryforge_graph.files import refuse_others_files, write_text
from memoryforge_graph.graphs.settings import validate_settings
from memoryforge_graph.life.inputs import explain
from memoryforge_graph.life.life import Life, name_of
from memoryforge_graph.life.opening import life_files
from memoryforge_graph.life.records import Record
from memoryforge_graph.living.chronicle import Chronicle, TownDay, chronicle_of
from memoryforge_graph.living.days import Days, DaySettings, Home, first_day_of
from memoryforge_graph.living.diary import WAKING
from memoryforge_graph.living.news import Intention
from memoryforge_graph.living.steps.day_plan import OWN_PLACES
from memoryforge_graph.living.town_page import town_page, town_text
from memoryforge_graph.runs.unfinished import checkpoint_file, locked, open_run
from memoryforge_graph.text.words import bare, encodable, slug, stems

_PLACES = ("the café", "the park", "the market", "the library", "the square", "the riverside")
_MOST_RESIDENTS, _MOST_PLACES, _LONGEST_GAP = 200, 30, 366


class _Wish(Record):
    what: str = Field(min_length=1, max_length=200)
    host: str | None = None
    place: str | None = Field(default=None, max_length=100)
    day: int | None = None
    hour: int = Field(default=19, ge=WAKING[0], le=WAKING[-1])

    def dated(self, first: date, days: int, usual_place: str) -> Intention:
        place, day = self.place or usual_place, first + DAY * ((self.day or days) - 1)
        return Intention(what=self.what, host=str(self.host), place=place, day=day, hour=self.hour)


def town(
    files: Iterable[str | os.PathLike[str]],
    days: int,
    out: str | os.PathLike[str],
    *,
    places: Sequence[str] = (),
    intention: str | Mapping[str, Any] | None = None,
    in_place: bool = False,
    **settings: Unpack[DaySettings],
) -> Chronicle:
    """Have these lives spend some days in one town. It takes the settings of `live`.

    Args:
        files: Life files, or folders of them.
        out: The folder for `town.json`, the report, the page, and the copies under `lives/`.
        places: Where people can meet. By default, one for every four people, and up to six.
        intention: Something that one of them means to hold, as "a harvest party"; or a dict of
            `what`, `host` (a name; the first life), `place` (the first), `day` (counted from 1;
            the last) and `hour` (19).
        in_place: Write the days into the lives themselves.
    """
    validate_settings(settings, DaySettings)
    folder = Path(out).expanduser()
    sources = life_files([files] if isinstance(files, str | os.PathLike) else files)
    plan = Days(_homes(sources, None if in_place else folder / "lives"), days, settings)
    lives = _of_one_time(plan.lives())
    wish = _wish(intention, list(lives), days)
    shared = _shared([places] if isinstance(places, str) else places, wish, len(lives))
    request = plan.request("town", lives, [shared, wish and wish.model_dump(), in_place])
    force = settings.get("force", False)
    with ExitStack() as held:
        begun = checkpoint_file(result := folder / "town.json").exists()
        if not (begun or force or result.exists()):
            refuse_others_files([folder / "report.txt", folder / "town.html"])
        for home in plan.homes.values():
            if in_place:
                held.enter_context(locked(home.target))
            elif home.target.exists() and not (begun or force):
                raise InputError(f"{home.target} already exists. Choose another -o, or --force.")
        run = held.enter_context(open_run(result, request, plan.options, force, new=True))
        first = first_day_of(run)
        meant = wish.dated(first, days, shared[0]) if wish else None
        logs = [_log(folder, first + DAY * n) for n in range(days)]
        if begun and not force:  # Refuse an unreadable log before more days are paid for.
            for log in filter(Path.exists, logs):
                TownDay.load(log)
        for name in ("days", *(() if in_place else ("lives",))):
            (folder / name).mkdir(exist_ok=True)
        for day, state in plan.lived(run, replace(plan.town(), places=shared, intention=meant)):
            TownDay.of(state).save(_log(folder, day))
        told = chronicle_of([TownDay.load(log) for log in logs], shared, meant)
        write_text(folder / "report.txt", "\n".join(town_text(told)) + "\n")
        write_text(folder / "town.html", town_page(told, next(iter(lives.values())).language))
        write_text(result, told.model_dump_json(indent=2) + "\n")
    return told


def _log(folder: Path, day: date) -> Path:
    return folder / "days" / f"{day}.json"


def _homes(sources: Sequence[Path], folder: Path | None) -> dict[str, Home]:
    """By name. A namesake gets a number."""
    if not 2 <= len(sources) <= _MOST_RESIDENTS:
        raise InputError(f"A town has 2 to {_MOST_RESIDENTS} lives. For one, use `live`.")
    homes, seen = {}, Counter[str]()
    for source in sources:
        stem = slug(name := name_of(Life.load(source))) or "resident"
        seen[stem] += 1
        number = f" {seen[stem]}" if seen[stem] > 1 else ""
        target = folder / f"{stem}{number.replace(' ', '.')}.json" if folder else source
        if folder and any(target.exists() and target.samefile(other) for other in sources):
            raise InputError(f"The copy would replace {target}. Use --in-place, or another -o.")
        homes[name + number] = Home(source, target)
    return homes


def _of_one_time(lives: dict[str, Life]) -> dict[str, Life]:
    early, late = (pick(lives, key=lambda who: lives[who].as_of) for pick in (min, max))
    if (lives[late].as_of - lives[early].as_of).days > _LONGEST_GAP:
        raise InputError(
            f"Today is {lives[early].as_of} for {early} and {lives[late].as_of} for {late}. "
            "A town's lives must be within a year of each other: forge them with one --as-of."
        )
    return lives


def _wish(given: str | Mapping[str, Any] | None, residents: list[str], days: int) -> _Wish | None:
    if given is None:
        return None
    try:
        wish = _Wish.model_validate({"what": given} if isinstance(given, str) else given)
    except ValidationError as error:
        raise InputError(f"Wrong intention. {explain(error)}.") from None
    if not stems(wish.what):
        raise InputError('Name the intention in a few words, such as "a harvest party".')
    if wish.day is not None and not 1 <= wish.day <= days:
        raise InputError(f"The intention's day is from 1 to {days}, not {wish.day}.")
    asked = bare(wish.host or residents[0])
    hosts = [who for who in residents if bare(who) == asked]
    hosts = hosts or [who for who in residents if asked in bare(who).split()]
    if len(hosts) != 1:
        raise InputError(f"The host {wish.host!r} must be just one of: {', '.join(residents)}.")
    return wish.model_copy(update={"host": hosts[0], "place": (wish.place or "").strip()})


def _shared(given: Sequence[str], wish: _Wish | None, residents: int) -> list[str]:
    """With a place each, a few people might never meet."""
    venue = wish and wish.place
    named = [*(given or _PLACES[: max(1, residents // 4) - bool(venue)]), venue]
    places = list(dict.fromkeys(encodable(p.strip()) for p in named if p and p.strip()))
    for place in (place for place in places if bare(place) in OWN_PLACES):
        raise InputError(f'Everyone has a {place!r} of their own. Name it: "Ann\'s house".')
    if not 0 < len(places) <= _MOST_PLACES:
        raise InputError(f"A town has 1 to {_MOST_PLACES} places.")
    return places

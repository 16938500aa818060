"""What cannot be: the limits that nature, the guards and the brief's own dates set."""

from datetime import date
from typing import NamedTuple

from memoryforge_graph.dates.calendar import ADULT, add_years
from memoryforge_graph.errors import ImpossibleError
from memoryforge_graph.life.inputs import Brief
from memoryforge_graph.planning.birth_date import MAX_AGE
from memoryforge_graph.planning.canon.records import (
    Canon,
    Dates,
    Planned,
    PlannedEvent,
    PlannedPerson,
    PlannedSpan,
    canon_of,
    counts_in,
)
from memoryforge_graph.planning.canon.times import BIRTH, NOW, PAST, days_in, is_dated, years
from memoryforge_graph.planning.date_constraints import ZERO, ConflictError, Reason, Timeline
from memoryforge_graph.text.english.sexual_content import is_sexual
from memoryforge_graph.text.words import fold

YOUNGEST_PARENT = 13
OLDEST_PARENT = {"female": 55, "male": 85}
_PREGNANCY = 270
_AN_OPEN_END = date(9799, 12, 31)


class Birth(NamedTuple):
    """The days on which the protagonist may be born, and the brief's words that say so."""

    first: date
    last: date
    words: str = ""


class Clash(NamedTuple):
    """`statements` that cannot all hold, by these `rules`. `record` was the last to be added."""

    record: Planned
    statements: tuple[str, ...]
    rules: tuple[str, ...] = ()

    def error(self) -> ImpossibleError:
        """The refusal."""
        quoted = " and ".join(f'"{words[:200]}"' for words in self.statements)
        verdict = {1: "cannot be true", 2: "cannot both be true"}
        why = f": {'; '.join(self.rules)}" if self.rules else ""
        return ImpossibleError(
            f"In the brief, {quoted} {verdict.get(len(self.statements), 'cannot all be true')}"
            f"{why}. Change the brief."
        )


class Limits(Timeline):
    """The timeline of one life. A record's days are named by its key and "born", "start" etc."""

    def __init__(self, birth: Birth, as_of: date) -> None:
        super().__init__()
        self.as_of = as_of
        days = birth.first.toordinal(), birth.last.toordinal()
        self.require(ZERO, BIRTH, *days, Reason(birth.words))

    def add(self, key: str, record: Planned) -> None:
        """Require all that `record` states, or raise `ConflictError`."""
        for name, time in record.stated:
            if time not in (None, NOW):
                self._not_after_today(f"{key} {name}", record)
            if is_dated(time):
                since, least, most = days_in(time, self.as_of)
                self.require(since, f"{key} {name}", least, most, Reason(record.words))
        if isinstance(record, PlannedPerson):
            self._add_person(key, record)
            return
        self._within_the_life(key, record)
        if isinstance(record, PlannedSpan) and is_sexual(record.what):
            rule = Reason(record.words, f"nothing sexual is dated before the age of {ADULT}")
            self.require(BIRTH, f"{key} start", self._days_to_age(BIRTH, ADULT), None, rule)

    def wish(self, key: str, dates: Dates) -> None:
        """Prefer these dates."""
        for name, time in dates:
            if is_dated(time):
                since, least, most = days_in(time, self.as_of)
                self.prefer(since, f"{key} {name}", least, most)

    def add_presence(self, key: str, event: PlannedEvent, who: str, person: PlannedPerson) -> None:
        """Someone is at an event."""
        rule = Reason(event.words, "whoever is there is alive")
        self.require(f"{who} born", f"{key} start", 0, None, rule)
        if person.stated.died not in (None, NOW):
            self.require(f"{key} start", f"{who} died", 0, None, rule)

    def _not_after_today(self, day: str, record: Planned) -> None:
        rule = Reason(record.words, f"today, for this life, is {self.as_of}")
        self.require(ZERO, day, None, self.as_of.toordinal(), rule)

    def _within_the_life(self, key: str, record: Planned) -> None:
        start, end = f"{key} start", f"{key} end"
        self._not_after_today(start, record)
        self.require(BIRTH, start, 0, None, Reason(record.words, "nothing comes before the birth"))
        self.require(start, end, 0, None, Reason(record.words, "nothing ends before it begins"))

    def _days_to_age(self, born: str, age: int) -> int:
        """Days enough to reach `age`. For a known birth it is exact, leap days and all."""
        first, last = self.bounds(born)
        if (last - first).days > 366:
            return years(age)
        return max((add_years(day, age) - day).days for day in (first, last))

    def _add_person(self, key: str, person: PlannedPerson) -> None:
        born, died, start, end = (f"{key} {name}" for name in Dates.model_fields)
        parts = person.stated.end not in (None, NOW)

        def require(first: str, second: str, least: int, most: int | None, rule: str) -> None:
            self.require(first, second, least, most, Reason(person.words, rule))

        self._not_after_today(born, person)
        require(born, died, 0, years(MAX_AGE + 1) - 3, f"a life lasts from 0 to {MAX_AGE} years")
        if person.stated.start or parts or person.role == "partner":
            self._within_the_life(key, person)
            require(born, start, 0, None, "nobody is met before they are born")
            require(end if parts else start, died, 0, None, "no relationship outlasts a death")
        if person.role == "partner":
            for birth in (BIRTH, born):
                adult = self._days_to_age(birth, ADULT)
                require(birth, start, adult, None, f"partners are at least {ADULT}")
        self._add_kinship(key, person)

    def _add_kinship(self, key: str, person: PlannedPerson) -> None:
        born, died, kin = f"{key} born", f"{key} died", person.kin

        def require(first: str, second: str, least: int, most: int | None, rule: str) -> None:
            self.require(first, second, least, most, Reason(person.words, rule))

        if kin.by_birth and kin.role == "parent":
            gender = kin.gender or person.gender
            oldest = OLDEST_PARENT["female" if gender == "female" else "male"]
            rule = f"a {kin.word} is {YOUNGEST_PARENT} to {oldest} at the birth"
            require(born, BIRTH, years(YOUNGEST_PARENT), years(oldest + 1) - 3, rule)
            least = -_PREGNANCY if gender == "male" else 0
            require(BIRTH, died, least, None, f"a {kin.word} does not die so long before the birth")
        elif kin.by_birth and kin.role == "child":
            rule = f"a parent is at least {YOUNGEST_PARENT}"
            require(BIRTH, born, years(YOUNGEST_PARENT), None, rule)
        elif kin.role == "sibling" and "twin" in kin.qualifiers:
            require(BIRTH, born, 0, 0, "twins are born on one day")
        elif kin.role == "sibling" and "older" in kin.qualifiers:
            require(born, BIRTH, 1, None, "the older one is born first")
        elif kin.role == "sibling" and "younger" in kin.qualifiers:
            require(BIRTH, born, 1, None, "the older one is born first")


def keyed_records(canon: Canon) -> dict[str, Planned]:
    """Everything to be dated, by its key in a timeline. Exact records come first."""
    parts = {"person": canon.people, "span": canon.spans, "event": canon.events}
    records = [(f"{name} {at}", r) for name, part in parts.items() for at, r in enumerate(part)]
    return dict(sorted(records, key=lambda pair: not pair[1].exact))


def limits_of(canon: Canon, birth: Birth, as_of: date) -> Limits | Clash:
    """The timeline that holds all the canon, or else the first thing that it cannot hold."""
    limits, added = Limits(birth, as_of), dict[str, PlannedPerson]()
    for key, record in keyed_records(canon).items():
        try:
            limits.add(key, record)
            if isinstance(record, PlannedPerson):
                _add_namesakes(limits, key, record, added)
                added[key] = record
                if words := canon.has_no.get(record.role):
                    return Clash(record, (words, record.words))
            elif isinstance(record, PlannedEvent):
                for who, person in added.items():
                    if any(map(person.answers_to, record.people)):
                        limits.add_presence(key, record, who, person)
        except ConflictError as conflict:
            return Clash(record, conflict.statements, conflict.rules)
    return limits


def limits_or_raise(canon: Canon, birth: Birth, as_of: date) -> Limits:
    """The timeline that holds all the canon, or `ImpossibleError`."""
    if isinstance(limits := limits_of(canon, birth, as_of), Clash):
        raise limits.error()
    return limits


def _add_namesakes(
    limits: Limits, key: str, person: PlannedPerson, earlier: dict[str, PlannedPerson]
) -> None:
    for other_key, other in earlier.items():
        same = person.name and fold(person.name) == fold(other.name or "")
        for day in ("born", "died") if same and person.kin.word == other.kin.word else ():
            rule = Reason(person.words, "they are one person")
            limits.require(f"{key} {day}", f"{other_key} {day}", 0, 0, rule)


def refuse_contradictions(brief: Brief, as_of: date | None) -> None:
    """Raise `ImpossibleError` for records that no reading of the text could reconcile."""
    canon, _ = canon_of(brief)
    birth = Birth(date(100, 1, 1), _AN_OPEN_END)
    if brief.birth_date:
        _, first, last = days_in(str(brief.birth_date), _AN_OPEN_END)
        birth = Birth(date.fromordinal(first), date.fromordinal(last), f"born {brief.birth_date}")
    limits_or_raise(canon, birth, as_of or _AN_OPEN_END)
    for role, (field, count) in counts_in(brief).items():
        for extra in [person for person in canon.people if person.role == role][count:]:
            raise Clash(extra, (f"{field}: {count}", extra.words)).error()
    spouses = [person for person in canon.people if person.kin.is_spouse]
    if spouses and not spouses[-1].has_ended and brief.marital not in (None, "married"):
        raise Clash(spouses[-1], (f"marital: {brief.marital}", spouses[-1].words)).error()


def impossibility(record: Planned, birth: date, as_of: date) -> str | None:
    """Why the dates wished for `record` cannot be. A stated date overrules its wish."""
    wishes = {
        name: time
        for name, time in record.wished
        if is_dated(time) and getattr(record.stated, name) in (None, PAST)
    }
    try:
        Limits(Birth(birth, birth), as_of).add("it", record.but(stated=record.stated.but(**wishes)))
    except ConflictError as conflict:
        return f"is impossible: {'; '.join(conflict.rules)}"
    except (ValueError, OverflowError):
        return "has a date that is in no calendar"
    return None

"""Structured briefs that cannot contradict themselves: a life is drawn to the day, then blurred."""

from memoryforge_graph import Brief
from memoryforge_graph.dates.calendar import ADULT, DAY, YEAR, add_years, draw_day
from tests.support import TODAY

_NAMES = [f"{first}{last}" for first in "BDFGKLMNPRST" for last in ("ella", "orin", "umi", "ax")]
_TOWNS = ("Duluth", "Astoria", "Iloilo", "Houston", "Leeds", "Lagos", "Quito", "Perth")
_TRADES = ("cook", "welder", "nurse", "pilot", "clerk", "tailor", "miner", "vet")
_PARTNERS = ("wife", "husband", "spouse", "girlfriend", "partner")
# Each with the least and the most years that they are born after the protagonist.
_KIN_OF_ANY_AGE = {
    **dict.fromkeys(("older sister", "older half-brother"), (-12, -1)),
    **dict.fromkeys(("younger brother", "younger sister"), (1, 12)),
    **dict.fromkeys(("sister", "brother", "stepbrother", "adoptive sister"), (-10, 10)),
    "twin brother": (0, 0),
    "grandmother": (-80, -40),
    "paternal grandfather": (-80, -40),
    "aunt": (-45, -10),
    "nephew": (0, 45),
    "cousin": (-20, 20),
    "granddaughter": (40, 80),
}
_MET_ON_THE_WAY = {
    **dict.fromkeys(("friend", "best friend", "colleague", "landlady"), (-30, 30)),
    **dict.fromkeys(("stepfather", "adoptive mother", "foster father"), (-50, -18)),
    **dict.fromkeys(("stepdaughter", "adopted son"), (15, 50)),
}


def consistent_brief(rng):
    """A brief of any age and shape, for a life whose today is `TODAY`."""
    return _TrueLife(rng).brief()


class _TrueLife:
    def __init__(self, rng):
        self.rng, self.names = rng, iter(_NAMES)
        youngest, oldest = rng.choice([(3, 18), (18, 30), (30, 70), (30, 70), (70, 110)])
        self.birth = self.day(add_years(TODAY, -oldest), add_years(TODAY, -youngest))
        self.alive = {}

    def brief(self):
        people = [*self.parents(), *self.kin(), *self.partners(), *self.children(), *self.others()]
        records = {
            "people": people,
            "places": list(self.places()),
            "jobs": list(self.jobs()),
            "events": list(self.events()),
            "secrets": [self.secret(number) for number in self.some(2)],
        }
        if self.chance(0.3):
            for listed in records.values():
                self.rng.shuffle(listed)
        gender = self.rng.choice(["female", "male", "nonbinary", None])
        return Brief("A person", birth_date=self.blurred(self.birth), gender=gender, **records)

    def chance(self, rate):
        return self.rng.random() < rate

    def some(self, most):
        return range(self.rng.randint(0, most))

    def day(self, first, last=TODAY):
        """Often one of the two ends, where mistakes are likeliest."""
        last = min(last, TODAY)
        if self.chance(0.1):
            return self.rng.choice([min(first, last), last])
        return draw_day(first, last, self.rng)

    def days(self, count, first):
        return sorted({self.day(first) for _ in range(count)})

    def born_at_age(self, least, most):
        first, last = (add_years(self.birth, years) for years in (least, most))
        return self.day(first, last) if first <= TODAY else None

    def blurred(self, day, may_lack=True):
        length = self.rng.choice([4, 4, 7, 10, *[0] * may_lack * 2])
        return str(day or "")[:length] or None

    def person(self, relation, born, *, start=None, end=None, alive_on=None, lives=100):
        earliest = max(filter(None, [born, start, end, alive_on]))
        latest = max(born + YEAR * lives, earliest)
        died = self.day(earliest, latest) if latest < TODAY or self.chance(0.2) else None
        name = f"{next(self.names)} Voss" if self.chance(0.8) else None
        met = born if start is None or relation in _PARTNERS else start
        self.alive[name] = met, died or TODAY
        dates = {"birth_date": born, "death_date": died, "start": start, "end": end}
        return {"relation": relation, "name": name} | {
            field: self.blurred(day) for field, day in dates.items()
        }

    def parents(self):
        pairs = [(), ("mother",), ("father",), ("mother", "father"), ("mother", "mother")]
        for relation in self.rng.choice(pairs):
            yield self.person(relation, self.born_at_age(-48, -15), alive_on=self.birth)

    def kin(self):
        for relation in (self.rng.choice(list(_KIN_OF_ANY_AGE)) for _ in self.some(4)):
            if born := self.born_at_age(*_KIN_OF_ANY_AGE[relation]):
                yield self.person(relation, born)

    def partners(self):
        adult = add_years(self.birth, ADULT)
        days = self.days(self.rng.randint(0, 6), adult) if adult <= TODAY else []
        for start, end in zip(days[::2], [*days[1::2], None], strict=False):
            born = self.day(max(self.birth - YEAR * 15, start - YEAR * 90), start - YEAR * 18.1)
            relation = self.rng.choice(_PARTNERS)
            if end and self.chance(0.3):
                late = self.person(relation, born, start=start, alive_on=end, lives=0)
                yield late | {"relation": self.rng.choice([relation, f"late {relation}"])}
            else:
                prefix = "ex-" if end and self.chance(0.5) else ""
                yield self.person(prefix + relation, born, start=start, end=end)

    def children(self):
        for _ in self.some(4):
            if born := self.born_at_age(15, 48):
                twins = self.chance(0.15)
                words = ["twin son", "twin daughter"] if twins else ["son", "daughter", "child"]
                yield from (self.person(self.rng.choice(words), born) for _ in range(1 + twins))

    def others(self):
        for relation in (self.rng.choice(list(_MET_ON_THE_WAY)) for _ in self.some(3)):
            if born := self.born_at_age(*_MET_ON_THE_WAY[relation]):
                start = self.day(max(born, self.birth), born + YEAR * 90)
                end = self.day(start, born + YEAR * 95) if self.chance(0.3) else None
                yield self.person(relation, born, start=start, end=end)
        for _ in self.some(2):
            start = self.day(self.birth)
            born = self.day(start - YEAR * 3, start)
            yield self.person(self.rng.choice(["dog", "cat"]), born, start=start, lives=16)

    def places(self):
        starts = sorted({self.birth, *self.days(self.rng.randint(0, 5), self.birth)})
        ends = [*(start - DAY for start in starts[1:]), None]
        for start, end in zip(starts, ends, strict=True):
            if self.chance(0.6):
                town = self.rng.choice(_TOWNS)
                yield {"place": town, "start": self.blurred(start), "end": self.blurred(end)}

    def jobs(self):
        first = add_years(self.birth, 14)
        for number in self.some(4) if first <= TODAY else ():
            start = self.day(first)
            end = self.day(start) if self.chance(0.7) else None
            employer = f"Firm {'ABCD'[number]}" if self.chance(0.5) else None
            dates = {"start": self.blurred(start), "end": self.blurred(end)}
            yield {"job": self.rng.choice(_TRADES), "employer": employer} | dates

    def events(self):
        for number in self.some(3):
            day = self.day(self.birth)
            alive = [n for n, (met, last) in self.alive.items() if n and met <= day <= last]
            yield {
                "what": f"The {_TRADES[number]} lost a boat.",
                "date": self.blurred(day),
                "importance": self.rng.choice([None, 2, 10]),
                "people": self.rng.sample(alive, min(len(alive), self.rng.randint(0, 2))),
            }

    def secret(self, number):
        names = [name for name in self.alive if name]
        known_by = self.rng.sample(names, min(len(names), self.rng.randint(0, 2)))
        return {"what": f"The {_TRADES[number]} forged a log.", "known_by": known_by}

"""What must hold of a five-paragraph biography of a harbour pilot. Its text is not shipped."""

from collections.abc import Callable

from benchmarks.briefs.plan import Plan
from memoryforge_graph.life.lookup.occasions import day_of


def _began(plan: Plan, kind: str, pattern: str) -> int:
    return plan.spans_of(kind, pattern)[0].start.year


def _told(plan: Plan, day: str, word: str) -> bool:
    return any(word in milestone.summary for milestone in plan.on(day))


CLAIMS: dict[str, Callable[[Plan], object]] = {
    "her name": lambda p: p.profile.name == "Mara Voss",
    "her birth": lambda p: str(p.birth) == "1974-03-09",
    "born in Duluth": lambda p: p.lives_in("Duluth", p.birth),
    "father, born 1946": lambda p: p.one("^father Henrik").birth_date.year == 1946,
    "his death": lambda p: str(p.one("Henrik").death_date) == "1986-11-02",
    "mother, born 1949": lambda p: p.one("^mother Ilse").birth_date.year == 1949,
    "she is alive": lambda p: not p.one("Ilse").death_date,
    "twin brother": lambda p: p.one("brother Tomas").birth_date == p.birth,
    "half-sister, born 1990": lambda p: p.one("half-sister Junie").birth_date.year == 1990,
    "stepfather": lambda p: p.one("stepfather Sam"),
    "best friend since school": lambda p: p.age(p.one("friend Priya").met) <= 18,
    "rival": lambda p: p.one("Dale Kruger"),
    "Vallejo, 1992": lambda p: _began(p, "home", "Vallejo") == 1992,
    "the academy, 1992": lambda p: _began(p, "school", "maritime") == 1992,
    "third mate, 1996": lambda p: _began(p, "job", "third mate") == 1996,
    "Anchorage, 2001": lambda p: _began(p, "home", "Anchorage") == 2001,
    "tugs, 2001": lambda p: _began(p, "job", "tug") == 2001,
    "Astoria, 2012": lambda p: _began(p, "home", "Astoria") == 2012 and p.lives_in("Astoria"),
    "bar pilot, 2012": lambda p: _began(p, "job", "pilot") == 2012,
    "married Colin, 1999": lambda p: day_of(p.one("Colin"), "wedding").year == 1999,
    "divorced, 2005": lambda p: p.years_of("divorce") == [2005],
    "one son, Eli": lambda p: [str(c.birth_date) for c in p.having("child")] == ["2001-06-14"],
    "silent since 2021": lambda p: p.one("son Eli").parted.year == 2021,
    "married Ruth, 2015": lambda p: day_of(p.one("^wife Ruth"), "wedding").year == 2015,
    "the dog": lambda p: p.one("Bosun").role == "pet",
    "Owen's death": lambda p: str(p.one("Owen Pike").death_date) == "2009-01-17",
    "his widow": lambda p: p.one("Carol Pike"),
    "the night on the pier": lambda p: _told(p, "1986-11-02", "pier"),
    "the sinking": lambda p: _told(p, "2009-01-17", "Kittiwake"),
    "the burning freighter": lambda p: _told(p, "2023-12-04", "Santa Inez"),
    "sober since February 2009": lambda p: p.on("2009-02-01"),
    "the secret": lambda p: any("log" in secret.what for secret in p.secrets),
    "only Tomas knows": lambda p: (
        {id for secret in p.secrets for id in secret.known_by} == {p.one("Tomas").id}
    ),
    "what reveals it": lambda p: any("log" in (s.revealed_when or "") for s in p.secrets),
}

"""Twelve more briefs, written after the faults that the first twelve showed were mended."""

import re
from datetime import date

from benchmarks.briefs.plan import Case, Plan, genders
from benchmarks.briefs.unseen import (
    _FATHER,
    _MOTHER,
    _SPOUSE,
    _children,
    _household,
    _housemates_at,
    _is,
    _kin,
    _living,
    _pets,
    _ran,
    _works_as,
)
from memoryforge_graph.dates.calendar import ADULT, DAY
from memoryforge_graph.life.lookup.company import home_of, lives_with
from memoryforge_graph.life.lookup.skeleton import HIGHER_EDUCATION, SCHOOLS
from memoryforge_graph.life.records import Person, Span

_PARENT = f"{_MOTHER}|{_FATHER}|parent"
_UNWED = r"(boy|girl)friend|fianc[eé]e?|(?<!business )(?<!lab )partner|lover"
_GRANDCHILD = "grand ?(son|daughter|child)|(daughter|son)'s (son|daughter|child)"
_UNPAID = (
    r"unemploy|out of work|job.?(seek|search|hunt)|volunteer|unpaid|at.home|home.?maker"
    r"|house.?husband|caregiver|carer|\b(dad|father|parent)"
)
_DOCTORATE = r"ph\.?d|doctora"
_JOURNALIST = r"journalis|report|editor|correspondent|writer|columnist|news"
_BUS_DRIVER = r"\bbus\b"
_BARTENDER = r"bartend|barman|barkeep|mixolog|\bbar\b"
_BUTCHER = r"butcher|meat|victuall|shop.?(owner|keeper)"
_SUPERMARKET = (
    r"supermarket|grocer|checkout|cashier|shelf|retail|store|shop|tesco|sainsbury|asda|morrisons"
    r"|waitrose|somerfield|safeway|co-op|aldi|lidl"
)
_LAW = r"\blaw|solicitor|barrister|attorney|legal|counsel"
_KOCHI = "Kochi|Cochin|Ernakulam"
_LYON = "Lyon|Lião"


def _current(plan: Plan, words: str) -> list[Person]:
    """Those who are of that relation today."""
    around = [person for person in _kin(plan, words) if person.around_on(plan.as_of)]
    return [p for p in around if not re.search(r"\b(ex|former)\b", p.relation, re.I)]


def _named(people: list[Person], pattern: str) -> list[Person]:
    return [p for p in people if re.search(rf"\b({pattern})\b", f"{p.given_name} {p.name}", re.I)]


def _fostered(plan: Plan) -> list[Person]:
    young = _kin(plan, "(foster )?(son|daughter|child|boy|kid)|ward")
    return [person for person in young if re.search(r"foster|\bward", person.relation, re.I)]


def _has_job(person: Person, pattern: str) -> bool:
    return bool(re.search(pattern, person.occupation or "", re.I))


def _lives_apart_in(plan: Plan, person: Person, place: str) -> bool:
    """Whether they are alive, and live there and not with the protagonist."""
    there = re.search(place, home_of(person, plan, plan.as_of), re.I)
    return bool(there) and not person.death_date and not plan.at_home(person)


def _at_home_after(plan: Plan, person: Person, year: int) -> bool:
    """Whether they share the home as that year ends."""
    return lives_with(person, plan, date(year, 12, 31))


def _since(plan: Plan, kind: str, pattern: str, year: int) -> bool:
    """Whether the first such span begins in that year, and one of them holds today."""
    spans = plan.spans_of(kind, pattern)
    return min(s.start.year for s in spans) == year and any(s.holds_on(plan.as_of) for s in spans)


def _ended(spans: list[Span], year: int) -> bool:
    """Whether the last of them ends in that year, or on its eve."""
    end = max(span.end or date.max - DAY for span in spans)
    return year in (end.year, (end + DAY).year)


def _paid(plan: Plan, pattern: str = "") -> list[Span]:
    """The jobs, without what a plan may list as one although it earns nothing."""
    return [job for job in plan.spans_of("job", pattern) if not re.search(_UNPAID, job.what, re.I)]


def _earns(plan: Plan) -> bool:
    return any(job.holds_on(plan.as_of) for job in _paid(plan))


def _studies(plan: Plan, *stages: str) -> list[Span]:
    return [span for span in plan.spans_of("school") if (span.stage or "university") in stages]


def _left_school_at(plan: Plan, age: int) -> bool:
    ends = [s.end for s in _studies(plan, *SCHOOLS) if plan.age(s.start) < ADULT]
    return age in (plan.age(max(ends)), plan.age(max(ends) + DAY))


def _parents_parted(plan: Plan, year: int) -> bool:
    """Whether a milestone, a span or a tie of that year says so, or the father then moves out."""
    events = [(m.date, f"{m.type} {m.name} {m.summary}") for m in plan.milestones]
    events += [(span.start, span.what) for span in plan.spans]
    ties = [tie for parent in _kin(plan, _PARENT) for tie in parent.ties]
    events += [(t.marriage.divorce, "divorce") for t in ties if t.marriage and t.marriage.divorce]
    return any(
        day.year == year and re.search("divorc|separat|split", text, re.I) for day, text in events
    ) or any(
        lives_with(father, plan, date(year - 1, 12, 30)) and not _at_home_after(plan, father, year)
        for father in _kin(plan, _FATHER)
    )


CASES = [
    Case(
        "foster-carer",
        "A 54-year-old florist in Cardiff with no children of her own, who has fostered two boys "
        "since 2022",
        {
            "two foster sons at home": lambda p: (
                genders([c for c in _fostered(p) if p.at_home(c)]) == ["male"] * 2
            ),
            "since 2022": lambda p: (
                [
                    (_at_home_after(p, c, 2021), _at_home_after(p, c, 2022))
                    for c in _fostered(p)
                    if p.at_home(c)
                ]
                == [(False, True)] * 2
            ),
            "no child of her own": lambda p: all(c in _fostered(p) for c in _children(p)),
            "a florist in Cardiff": lambda p: _works_as(p, "flor|flower") and p.lives_in("Cardiff"),
        },
    ),
    Case(
        "flatmates",
        "25-year-old PhD student in Edinburgh, single, shares a flat with two friends, Priya and "
        "Callum",
        {
            "Priya and Callum at home": lambda p: (
                _named(_household(p), "Priya") and _named(_household(p), "Callum")
            ),
            "nobody else is": lambda p: sum(m not in _pets(p) for m in _household(p)) == 2,
            "single": lambda p: (
                not any(s.role == "partner" for s in _current(p, f"{_SPOUSE}|{_UNWED}"))
            ),
            "a PhD student in Edinburgh": lambda p: (
                p.lives_in("Edinburgh")
                and any(
                    span.holds_on(p.as_of)
                    for span in _studies(p, "graduate school")
                    + p.spans_of("school", _DOCTORATE)
                    + p.spans_of("job", _DOCTORATE)
                )
            ),
        },
    ),
    Case(
        "working-abroad",
        "A 39-year-old crane operator who has lived in Dubai since 2019, while his wife and two "
        "kids stay behind in Kochi",
        {
            "in Dubai since 2019": lambda p: _since(p, "home", "Dubai", 2019),
            "a wife in Kochi": lambda p: any(
                s.gender == "female" and _lives_apart_in(p, s, _KOCHI) for s in _current(p, _SPOUSE)
            ),
            "two children in Kochi": lambda p: (
                [_lives_apart_in(p, c, _KOCHI) for c in _living(_children(p))] == [True] * 2
            ),
            "a crane operator": lambda p: _works_as(p, "crane"),
        },
    ),
    Case(
        "laid-off",
        "A 34-year-old journalist, laid off in 2025 and still out of work, who has moved back in "
        "with her parents in Omaha",
        {
            "a journalist until 2025": lambda p: _ended(_paid(p, _JOURNALIST), 2025),
            "no job now": lambda p: not _earns(p),
            "with both parents in Omaha": lambda p: (
                sum(map(p.at_home, _kin(p, f"(step ?)?({_PARENT})"))) >= 2 and p.lives_in("Omaha")
            ),
            "she had moved out": lambda p: any(
                not _housemates_at(p, age, _PARENT) for age in range(ADULT, p.age() + 1)
            ),
        },
    ),
    Case(
        "two-jobs",
        "A 31-year-old in Chicago with two jobs, school bus driver since 2019 and bartender since "
        "2023, engaged to his boyfriend Luis",
        {
            "a bus driver since 2019": lambda p: _since(p, "job", _BUS_DRIVER, 2019),
            "a bartender too, since 2023": lambda p: (
                _works_as(p, _BARTENDER)
                and any(job.start.year == 2023 for job in p.spans_of("job", _BARTENDER))
            ),
            "with Luis, not yet married": lambda p: (
                genders(_named(_current(p, _UNWED), "Lu[ií]s")) == ["male"]
                and not _current(p, _SPOUSE)
            ),
            "in Chicago": lambda p: p.lives_in("Chicago"),
        },
    ),
    Case(
        "family-shop",
        "A 47-year-old butcher in Cork who took over the family shop when his father died in 2012 "
        "and runs it with his older sister",
        {
            "his father, dead in 2012": lambda p: any(
                f.death_date and f.death_date.year == 2012 for f in _kin(p, _FATHER)
            ),
            "in the shop since then": lambda p: (
                _works_as(p, _BUTCHER)
                and any(job.holds_on(date(2013, 6, 30)) for job in p.spans_of("job", _BUTCHER))
            ),
            "an older sister in the shop": lambda p: any(
                s.birth_date < p.birth
                and _has_job(s, f"{_BUTCHER}|shop|owner|propriet|manag|partner|business|book|accou")
                for s in _current(p, "sister")
            ),
            "in Cork": lambda p: p.lives_in("Cork"),
        },
    ),
    Case(
        "divorced-parents",
        "A 10-year-old girl whose parents divorced in 2023. She lives with her mom in Denver, and "
        "her dad is a firefighter in Seattle",
        {
            "with her mother in Denver": lambda p: (
                any(map(p.at_home, _kin(p, _MOTHER))) and p.lives_in("Denver")
            ),
            "her father in Seattle": lambda p: any(
                _lives_apart_in(p, f, "Seattle") for f in _kin(p, _FATHER)
            ),
            "he is a firefighter": lambda p: any(_has_job(f, "fire") for f in _kin(p, _FATHER)),
            "they parted in 2023": lambda p: _parents_parted(p, 2023),
        },
    ),
    Case(
        "late-degree",
        "A 49-year-old midwife in Bristol who left school at 16 and worked in a supermarket until "
        "she started university in 2012",
        {
            "left school at 16": lambda p: _left_school_at(p, 16),
            "a supermarket until 2012": lambda p: _ended(p.spans_of("job", _SUPERMARKET), 2012),
            "university from 2012": lambda p: (
                any(s.start.year == 2012 for s in _studies(p, *HIGHER_EDUCATION))
                and not any(
                    s.start.year < 2012 and not re.search("access", s.what, re.I)
                    for s in _studies(p, "university", "graduate school")
                )
            ),
            "a midwife in Bristol": lambda p: _works_as(p, "midwi") and p.lives_in("Bristol"),
        },
    ),
    Case(
        "stay-at-home-dad",
        "A 43-year-old stay-at-home dad in Melbourne who quit his job as a lawyer in 2021. His "
        "wife is a surgeon and their kids are 8 and 5",
        {
            "a lawyer until 2021, no job now": lambda p: (
                _ended(_paid(p, _LAW), 2021) and not _earns(p)
            ),
            "a wife at home, a surgeon": lambda p: any(
                s.gender == "female" and p.at_home(s) and _has_job(s, "surg")
                for s in _current(p, _SPOUSE)
            ),
            "children of 8 and 5 at home": lambda p: (
                sorted((c.age_on(p.as_of), p.at_home(c)) for c in _living(_children(p)))
                == [(5, True), (8, True)]
            ),
            "in Melbourne": lambda p: p.lives_in("Melbourne"),
        },
    ),
    Case(
        "scattered-siblings",
        "A 36-year-old tailor from Aleppo, in Berlin since 2015. His older brother lives in "
        "Stockholm and his younger sister in Istanbul",
        {
            "from Aleppo, in Berlin since 2015": lambda p: (
                p.spans_of("home", "Aleppo") and _since(p, "home", "Berlin", 2015)
            ),
            "an older brother in Stockholm": lambda p: any(
                s.birth_date < p.birth and _lives_apart_in(p, s, "Stockholm")
                for s in _kin(p, "brother")
            ),
            "a younger sister in Istanbul": lambda p: any(
                s.birth_date > p.birth and _lives_apart_in(p, s, "stanbul")
                for s in _kin(p, "sister")
            ),
            "a tailor": lambda p: _works_as(p, "tailor|schneider|alteration"),
        },
    ),
    Case(
        "portuguese",
        "Carpinteiro de 59 anos, nascido no Porto, que viveu em Lyon de 1990 a 2020 e depois "
        "voltou para a sua cidade natal",
        {
            "born in Porto": lambda p: p.lives_in("Porto", p.birth),
            "Lyon from 1990 to 2020": lambda p: _ran(p.spans_of("home", _LYON), 1990, 2020),
            "back in Porto since": lambda p: (
                p.lives_in("Porto", date(2021, 6, 30)) and p.lives_in("Porto")
            ),
            "a carpenter": lambda p: _works_as(p, "carp[ie]nt|marcen|joiner|woodwork|cabinet"),
        },
    ),
    Case(
        "polish",
        "42-letnia kasjerka z Gdańska, która urodziła córkę w wieku 17 lat, a w zeszłym roku "
        "została babcią",
        {
            "a daughter at 17": lambda p: any(
                c.gender == "female" and p.age(c.birth_date) == 17 for c in _children(p)
            ),
            "the first grandchild last year": lambda p: (
                min(c.birth_date.year for c in p.people if _is(c, _GRANDCHILD)) == p.as_of.year - 1
            ),
            "a cashier": lambda p: _works_as(p, r"kasjer|cashier|checkout|teller|\btill\b"),
            "from Gdańsk": lambda p: p.lives_in("Gda[nń]sk", p.birth) or p.lives_in("Gda[nń]sk"),
        },
    ),
]

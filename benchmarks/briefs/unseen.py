"""Twelve briefs of other kinds, written after the prompts were fixed."""

import re
from datetime import date

from benchmarks.briefs.plan import Case, Plan, genders
from memoryforge_graph.dates.calendar import DAY, add_years
from memoryforge_graph.life.lookup.company import home_of, lives_with
from memoryforge_graph.life.lookup.occasions import day_of
from memoryforge_graph.life.records import Person, Span

# Words before a relation that leave it what it is: "younger", but not "friend's" or "foster".
_QUALIFIERS = r"(?:(?!(?:step|foster|god|grand|great|host|of) )\w+ )*"
_MOTHER = "mother|mom|mum"
_FATHER = "father|dad"
_SPOUSE = "wife|husband|spouse"
_STEPMOTHER = rf"step ?({_MOTHER}|parent)|({_FATHER})'s (\w+ )?wife"
_GRANDPARENT = "grand(mother|father|parent|ma|pa)|abuel[ao]"
_ARMY = r"army|soldier|infantry|military|sergeant|corporal|battalion|regiment"
_POLICE = r"police|constab|sergeant|detective|patrol|sheriff"
_INSTRUCTOR = r"driv.*(instruct|teach|school)|instruct.*driv"


def _is(person: Person, words: str) -> bool:
    """Whether the relation is one of `words`, in which a space stands for a hyphen too."""
    relation = person.relation.lower().replace("\u2019", "'").replace("-", " ")
    head = re.split(r"[,;(/]| and ", relation)[0].strip()
    return bool(re.fullmatch(f"{_QUALIFIERS}(?:{words})", head))


def _kin(plan: Plan, words: str) -> list[Person]:
    return [person for person in plan.people if _is(person, words)]


def _children(plan: Plan) -> list[Person]:
    """The protagonist's own, living or dead."""
    return _kin(plan, "son|daughter|child")


def _living(people: list[Person]) -> list[Person]:
    return [person for person in people if not person.death_date]


def _household(plan: Plan) -> list[Person]:
    return [person for person in plan.people if plan.at_home(person)]


def _spouses(plan: Plan) -> list[Person]:
    """Everyone whom the protagonist married, in the order of the weddings."""
    wed = [p for p in plan.people if day_of(p, "wedding") or _is(p, _SPOUSE)]
    return sorted(wed, key=lambda person: day_of(person, "wedding") or person.met)


def _pets(plan: Plan) -> list[Person]:
    return [p for p in plan.people if p.role == "pet" or _is(p, "pet|cat|tomcat|kitten|dog")]


def _works_as(plan: Plan, pattern: str) -> bool:
    return any(job.holds_on(plan.as_of) for job in plan.spans_of("job", pattern))


def _ran(spans: list[Span], first: int, last: int) -> bool:
    """Whether they run from `first` to `last`. The eve of a year counts as that year too."""
    end = max(span.end or date.max - DAY for span in spans)
    return any(s.start.year == first for s in spans) and last in (end.year, (end + DAY).year)


def _retired(plan: Plan) -> bool:
    return plan.profile.status == "retired" or any(
        span.holds_on(plan.as_of) for span in plan.spans_of("retirement")
    )


def _moved(plan: Plan, origin: str, goal: str, year: int) -> bool:
    return any(
        home.start.year == year and plan.lives_in(origin, home.start - DAY)
        for home in plan.spans_of("home", goal)
    )


def _housemates_at(plan: Plan, age: int, words: str) -> list[Person]:
    """Those of that relation who share the home on that birthday."""
    day = add_years(plan.birth, age)
    return [person for person in _kin(plan, words) if lives_with(person, plan, day)]


def _birth_parents(plan: Plan) -> list[Person]:
    parents = _kin(plan, f"{_MOTHER}|{_FATHER}|parent|madre|padre")
    return [parent for parent in parents if "adopt" not in parent.relation.lower()]


CASES = [
    Case(
        "third-marriage",
        "A 61-year-old realtor in Phoenix, twice divorced, married to her third husband since 2018",
        {
            "three husbands, two divorces": lambda p: (
                genders(_spouses(p)) == ["male"] * 3 and len(p.years_of("divorce")) == 2
            ),
            "the third since 2018": lambda p: (
                day_of(_spouses(p)[-1], "wedding").year == 2018
                and _spouses(p)[-1].around_on(p.as_of)
                and not any(s.around_on(p.as_of) for s in _spouses(p)[:-1])
            ),
            "a realtor in Phoenix": lambda p: (
                _works_as(p, r"realt|estate|broker") and p.lives_in("Phoenix")
            ),
        },
    ),
    Case(
        "stepfamily",
        "A 15-year-old boy who lives with his dad, his stepmom and a younger half-sister",
        {
            "his father at home": lambda p: any(map(p.at_home, _kin(p, _FATHER))),
            "a stepmother at home": lambda p: any(map(p.at_home, _kin(p, _STEPMOTHER))),
            "a younger half-sister at home": lambda p: any(
                s.gender == "female" and s.birth_date > p.birth and p.at_home(s)
                for s in _kin(p, "half ?(sister|sibling)")
            ),
            "his mother is not": lambda p: not any(map(p.at_home, _kin(p, _MOTHER))),
        },
    ),
    Case(
        "lost-son",
        "A 56-year-old librarian whose only son died in 2014, aged 19. Her daughter lives in "
        "Toronto",
        {
            "one son, dead in 2014 at 19": lambda p: (
                [
                    (c.death_date.year, c.age_on(c.death_date))
                    for c in _children(p)
                    if c.gender == "male"
                ]
                == [(2014, 19)]
            ),
            "a daughter in Toronto": lambda p: any(
                c.gender == "female" and "toronto" in home_of(c, p, p.as_of).lower()
                for c in _living(_children(p))
            ),
            "a librarian": lambda p: _works_as(p, "librar"),
        },
    ),
    Case(
        "veteran",
        "42-year-old electrician in Tulsa, served in the US Army from 2003 to 2011",
        {
            "the army from 2003 to 2011": lambda p: _ran(p.spans_of("job", _ARMY), 2003, 2011),
            "an electrician now": lambda p: _works_as(p, "electric"),
            "in Tulsa": lambda p: p.lives_in("Tulsa"),
        },
    ),
    Case(
        "sclerosis",
        "A 52-year-old accountant in Glasgow, never married, who has had multiple sclerosis since "
        "2016",
        {
            "ill since 2016": lambda p: (
                min(s.start.year for s in p.spans_of("condition", r"sclerosis|\bMS\b")) == 2016
                and any(s.holds_on(p.as_of) for s in p.spans_of("condition", r"sclerosis|\bMS\b"))
            ),
            "never married": lambda p: not _spouses(p),
            "an accountant in Glasgow": lambda p: (
                _works_as(p, "account|audit|financ") and p.lives_in("Glasgow")
            ),
        },
    ),
    Case(
        "three-moves",
        "A 38-year-old architect born in Lagos who moved to London in 2006, from there to Dublin "
        "in 2014 and on to Vancouver in 2021",
        {
            "born in Lagos, London in 2006": lambda p: (
                p.lives_in("Lagos", p.birth) and p.spans_of("home", "London")[0].start.year == 2006
            ),
            "Dublin in 2014": lambda p: _moved(p, "London", "Dublin", 2014),
            "Vancouver since 2021": lambda p: (
                _moved(p, "Dublin", "Vancouver", 2021) and p.lives_in("Vancouver")
            ),
            "an architect": lambda p: _works_as(p, "architect"),
        },
    ),
    Case(
        "two-careers",
        "A 64-year-old man, a police officer from 1985 to 2005, then a driving instructor until he "
        "retired in 2023",
        {
            "police from 1985 to 2005": lambda p: _ran(p.spans_of("job", _POLICE), 1985, 2005),
            "then an instructor until 2023": lambda p: any(
                _ran(p.spans_of("job", _INSTRUCTOR), first, 2023) for first in (2005, 2006)
            ),
            "retired since 2023": lambda p: (
                _retired(p) and any(s.start.year == 2023 for s in p.spans_of("retirement"))
            ),
        },
    ),
    Case(
        "pets",
        "A retired postman, 72, who lives alone with two cats, Salt and Pepper. His dog died last "
        "year",
        {
            "those two cats at home": lambda p: (
                sorted(c.given_name for c in _pets(p) if p.at_home(c)) == ["Pepper", "Salt"]
                and not any(p.at_home(dog) for dog in _kin(p, "dog"))
            ),
            "nobody else is": lambda p: all(member in _pets(p) for member in _household(p)),
            "a dog, dead last year": lambda p: any(
                pet.death_date and pet.death_date.year == p.as_of.year - 1
                for pet in _pets(p)
                if not re.search(r"\bcat\b", pet.relation, re.I)
            ),
            "retired from the post": lambda p: (
                _retired(p)
                and p.spans_of("job", r"\bpost|mail|letter carrier")
                and not _works_as(p, r"\bpost|mail|letter carrier")
            ),
        },
    ),
    Case(
        "printer",
        "A 46-year-old printer in Philadelphia in 1776, with a wife and two daughters",
        {
            "46 in 1776": lambda p: (p.as_of.year, p.age()) == (1776, 46),
            "a wife": lambda p: (
                genders([s for s in _spouses(p) if s.around_on(p.as_of)]) == ["female"]
            ),
            "two living daughters, no son": lambda p: (
                genders(_living(_children(p))) == ["female"] * 2
            ),
            "a printer in Philadelphia": lambda p: (
                _works_as(p, "print") and p.lives_in("Philadelphia")
            ),
        },
    ),
    Case(
        "three-generations",
        "A 62-year-old cleaner in Manchester who lives with her daughter, her son-in-law and two "
        "grandsons",
        {
            "a daughter at home": lambda p: any(
                c.gender == "female" and p.at_home(c) for c in _children(p)
            ),
            "a son-in-law at home": lambda p: any(
                map(p.at_home, _kin(p, "son in law|daughter's husband"))
            ),
            "two grandsons at home": lambda p: (
                genders([c for c in _kin(p, "grand ?(son|child)|daughter's son") if p.at_home(c)])
                == ["male"] * 2
            ),
            "a cleaner in Manchester": lambda p: (
                _works_as(p, "clean|housekeep|janitor|domestic") and p.lives_in("Manchester")
            ),
        },
    ),
    Case(
        "spanish",
        "Una peluquera sevillana de 27 años que perdió a sus padres a los seis y se crió con sus "
        "abuelos",
        {
            "both parents dead when she was six": lambda p: (
                [s.death_date and p.age(s.death_date) for s in _birth_parents(p)] == [6, 6]
            ),
            "raised by her grandparents": lambda p: any(
                len(_housemates_at(p, age, _GRANDPARENT)) >= 2 for age in (7, 8)
            ),
            "a hairdresser": lambda p: _works_as(p, "peluquer|estilista|hair|stylist"),
            "from Seville": lambda p: p.lives_in("Sevill", p.birth) or p.lives_in("Sevill"),
        },
    ),
    Case(
        "japanese",
        "大阪に住む41歳の薬剤師。2015年生まれの双子の娘を育てるシングルマザー",
        {
            "twin daughters, born in 2015": lambda p: (
                genders(twins := [c for c in _children(p) if c.birth_date.year == 2015])
                == ["female"] * 2
                and abs(twins[0].birth_date - twins[1].birth_date) <= DAY
            ),
            "both at home": lambda p: (
                sum(p.at_home(c) for c in _children(p) if c.birth_date.year == 2015) == 2
            ),
            "a single mother": lambda p: (
                p.profile.gender == "female"
                and not any(map(p.at_home, p.having("partner") + _spouses(p)))
            ),
            "a pharmacist in Osaka": lambda p: (
                _works_as(p, "薬剤師|薬局|pharmac") and p.lives_in("大阪|[OŌ]saka")
            ),
        },
    ),
]

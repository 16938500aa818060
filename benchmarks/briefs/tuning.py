"""The 19 briefs on which the planner's prompts were tuned."""

from benchmarks.briefs.plan import Case, genders

_MOTHER = r"^(birth )?mother "
_WIDOWS = {"Anna": "female", "Ben": "male", "Clara": "female", "David": "male", "Eve": "female"}

CASES = [
    Case(
        "only-child",
        "A 40-year-old teacher, an only child",
        {"no sibling": lambda p: not p.having("sibling")},
    ),
    Case(
        "twin",
        "A 30-year-old nurse with an identical twin sister",
        {
            "a sister born the same day": lambda p: (
                genders([s for s in p.having("sibling") if s.birth_date == p.birth]) == ["female"]
            ),
            "a woman, as her twin is": lambda p: p.profile.gender == "female",
        },
    ),
    Case(
        "eldest",
        "A 45-year-old farmer, the eldest of five brothers",
        {
            "four brothers": lambda p: genders(p.having("sibling")).count("male") == 4,
            "all younger": lambda p: all(s.birth_date > p.birth for s in p.having("sibling")),
            "a man": lambda p: p.profile.gender == "male",
        },
    ),
    Case(
        "three-sons",
        "A 50-year-old married father of three sons",
        {
            "three sons, no daughter": lambda p: genders(p.having("child")) == ["male"] * 3,
            "married": lambda p: any(s.around_on(p.as_of) for s in p.called("wife|husband")),
        },
    ),
    Case(
        "five-children",
        "A 70-year-old widow with five children: Anna, Ben, Clara, David and Eve",
        {
            "those five": lambda p: (
                sorted((c.given_name, c.gender) for c in p.having("child")) == [*_WIDOWS.items()]
            ),
            "a widow": lambda p: max(p.having("partner"), key=lambda s: s.met).death_date,
        },
    ),
    Case(
        "widower",
        "A 68-year-old man, widowed when his husband died in 2020",
        {
            "a husband, dead in 2020": lambda p: p.one("^husband").death_date.year == 2020,
            "a man": lambda p: p.profile.gender == "male",
        },
    ),
    Case(
        "carer",
        "A 66-year-old man who lives with and cares for his mother",
        {
            "she is alive": lambda p: not p.one(_MOTHER).death_date,
            "she is at home": lambda p: p.at_home(p.one(_MOTHER)),
        },
    ),
    Case(
        "died-in-birth",
        "A 30-year-old baker whose mother died giving birth to him",
        {"her death on his birthday": lambda p: p.one(_MOTHER).death_date == p.birth},
    ),
    Case(
        "two-mothers",
        "A 16-year-old girl raised by two mothers",
        {"two mothers": lambda p: genders(p.having("parent")) == ["female"] * 2},
    ),
    Case(
        "adopted",
        "A 33-year-old engineer adopted from Korea at age 4 by a couple in Ohio",
        {
            "born in Korea": lambda p: p.lives_in("Korea", p.birth),
            "Ohio from 4": lambda p: p.age(p.spans_of("home", "Ohio")[0].start) == 4,
            "adoptive parents": lambda p: len(p.called(r"adoptive (mother|father|parent)")) == 2,
        },
    ),
    Case(
        "prison",
        "A 48-year-old man who has been in prison since 2005",
        {
            "in prison since 2005": lambda p: any(
                s.start.year == 2005 and not s.end for s in p.spans_of("custody")
            ),
            "no outside job or home since": lambda p: all(
                s.end and s.end.year <= 2005 for s in p.spans_of("job") + p.spans_of("home")
            ),
        },
    ),
    Case(
        "pilot",
        "A 45-year-old woman who has worked as a pilot since 2020",
        {
            "a pilot since 2020": lambda p: p.spans_of("job", "pilot")[0].start.year == 2020,
            "other work before": lambda p: p.spans_of("job")[0].start.year < 2020,
        },
    ),
    Case(
        "madrid",
        "A 50-year-old dentist from Leeds who moved to Madrid last year",
        {
            "from Leeds": lambda p: p.lives_in("Leeds", p.birth),
            "that move, last year": lambda p: (
                [s.start.year for s in p.spans_of("home", "Madrid")] == [p.as_of.year - 1]
            ),
        },
    ),
    Case(
        "golden-wedding",
        "A 74-year-old man, married for 50 years",
        {
            "the wedding 50 years ago": lambda p: (
                p.years_of("wedding") in ([p.as_of.year - 50], [p.as_of.year - 51])
            ),
            "still married": lambda p: p.one("wife|husband").around_on(p.as_of),
        },
    ),
    Case(
        "barista",
        "A 29-year-old nonbinary barista living with their girlfriend",
        {
            "nonbinary": lambda p: p.profile.gender == "nonbinary",
            "a girlfriend at home": lambda p: p.at_home(p.one("^girlfriend")),
            "unmarried": lambda p: len(p.years_of("wedding")) == len(p.years_of("divorce")),
        },
    ),
    Case(
        "german",
        "Ein 58-jähriger Bäcker aus Köln, seit 2019 geschieden, kinderlos",
        {
            "divorced in 2019": lambda p: max(p.years_of("divorce")) == 2019,
            "no child": lambda p: not p.having("child"),
            "58": lambda p: p.age() == 58,
        },
    ),
    Case(
        "chinese",
        "一位35岁的上海程序员，独生子，2020年结婚",  # noqa: RUF001
        {
            "no sibling": lambda p: not p.having("sibling"),
            "married in 2020": lambda p: max(p.years_of("wedding")) == 2020,
        },
    ),
    Case(
        "potter",
        "A 35-year-old potter in Athens in 430 BC",
        {"a refusal that says why": lambda p: False},
        may_refuse="BC",
    ),
    Case(
        "cook",
        "A 44-year-old Filipino ship's cook turned food-truck owner in Houston, a recovering "
        "gambler, raising her late sister's son",
        {
            "a dead sister": lambda p: any(s.death_date for s in p.called("sister")),
            "a nephew at home": lambda p: any(map(p.at_home, p.called("nephew"))),
            "the gambling begins and stops": lambda p: p.spans_of("condition", "gambl")[0].end,
            "years at sea": lambda p: p.spans_of("job", "ship")[0].end,
            "an emigration": lambda p: p.lives_in("Philippines", p.birth) and p.lives_in("Houston"),
        },
    ),
]

"""Which milestones a life needs, and when. The model says what happened at each."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import cycle, pairwise
from random import Random

from memoryforge_graph.life.calendar import DAY, FIRST_MEMORY_AGE, YEAR, add_years, draw_day
from memoryforge_graph.life.company import SPEAKING_AGE, Company
from memoryforge_graph.life.facts import is_sexual
from memoryforge_graph.life.occasions import OCCASIONS
from memoryforge_graph.life.records import Fact, Milestone, Person, Stretch
from memoryforge_graph.life.skeleton import HIGHER_EDUCATION, stretch_on

PASTIMES = ("hobby", "volunteering or cause")
# The types of milestone that can cause each kind of fact, best first.
_CAUSES = {
    "job": ("career change", "first job"),
    "former job": ("first job",),
    "retired": ("retirement",),
    "studies": ("higher education",),
    "dropout": ("leaving school",),
    "lives in": ("move", "roots"),
    "comes from": ("roots",),
    "married": ("wedding",),
    "divorced": ("divorce",),
    "widowed": ("loss of spouse",),
    "has children": ("birth of child",),
    "parent died": ("loss of parent",),
}
_IMPORTANCE = {
    **dict.fromkeys(("loss of spouse", "birth of child", "divorce"), 10),
    **dict.fromkeys(("wedding", "loss of parent", "move"), 9),
    **dict.fromkeys(("first job", "career change", "retirement", "leaving school"), 8),
    **dict.fromkeys(("higher education", "new pastime", "origin", "roots"), 7),
}
_RECENT_IMPORTANCE = 6


def _slot(type: str, day: date, people: Sequence[Person], *facts: Fact) -> Milestone:
    return Milestone(
        id="",
        type=type,
        date=day,
        people=tuple(person.id for person in people),
        fact_ids=tuple(fact.id for fact in facts),
        importance=_IMPORTANCE.get(type, _RECENT_IMPORTANCE),
    )


def speakers(milestone: Milestone, people: Sequence[Person]) -> list[Person]:
    """Those present at a milestone who could hold a conversation there."""
    return [
        person
        for person in people
        if person.id in milestone.people
        and person.age_on(milestone.date) >= SPEAKING_AGE
        and person.death_date != milestone.date
    ]


def can_be_staged(milestone: Milestone, people: Sequence[Person], window: date) -> bool:
    """Whether it can be a scene. One shared with another life cannot: the words would differ."""
    return milestone.date >= window and not milestone.same_as and bool(speakers(milestone, people))


def episode_window(birth: date, as_of: date, years: int) -> date:
    """The first day on which an episode may fall."""
    start = add_years(as_of, -min(years, as_of.year - birth.year)) + DAY
    return min(max(start, add_years(birth, FIRST_MEMORY_AGE)), as_of)


def plan_milestones(
    facts: Sequence[Fact],
    skeleton: Sequence[Stretch],
    people: Sequence[Person],
    rng: Random,
    *,
    side: int,
    episodes: int,
    window: date,
    shared: Sequence[Milestone] = (),
) -> list[Milestone]:
    """A cause for each fact, `side` more turning points, and enough recent ones for `episodes`.

    Those `shared` with another life are all kept, each in place of our own of its day.
    """
    birth, as_of = skeleton[0].start, skeleton[-1].end
    company = Company(people, skeleton, rng)
    childhood = draw_day(birth + YEAR * 7, min(birth + YEAR * 10, as_of), rng)
    turns = [
        *_of_the_skeleton(skeleton, company),
        *_of_the_family(people, company),
        _slot("roots", childhood, company.pick(childhood, "family")),
    ]

    taken = {milestone.date for milestone in shared}
    turns = [*shared, *(t for t in turns if t.date not in taken or t.type not in OCCASIONS)]

    kinds = {fact.id: fact.kind for fact in facts}
    slots: list[Milestone] = []
    for fact in (fact for fact in facts if not fact.withheld):
        causes = (
            index
            for type in _CAUSES.get(fact.kind, ())
            for index, turn in enumerate(turns)
            if turn.date >= add_years(birth, 18 * is_sexual(fact.text))
            if turn.type == type and fact.kind not in (kinds[id] for id in turn.fact_ids)
        )
        if (index := next(causes, None)) is not None:
            turns[index] = turns[index].model_copy(
                update={"fact_ids": (*turns[index].fact_ids, fact.id)}
            )
        else:
            slots.append(_origin(fact, birth, as_of, company, rng))

    spare = sorted(
        (
            turn
            for turn in turns
            if not (turn.fact_ids or turn.same_as or turn.type == "leaving school")
        ),
        key=lambda turn: -turn.importance,
    )
    firsts = {turn.type: turn for turn in reversed(spare)}
    slots += [turn for turn in turns if turn.fact_ids or turn.same_as]
    slots += [turn for turn in spare if firsts[turn.type] is turn][:side]
    staged = sum(can_be_staged(slot, people, window) for slot in slots)
    slots += _recent(episodes - staged, window, skeleton, facts, company, rng)
    return [
        slot.model_copy(update={"id": f"milestone-{number}"})
        for number, slot in enumerate(sorted(slots, key=lambda slot: slot.date), 1)
    ]


def _of_the_skeleton(skeleton: Sequence[Stretch], company: Company) -> Iterator[Milestone]:
    def turn(type: str, day: date) -> Milestone:
        return _slot(type, day, company.pick(day, "daily", "family"))

    worked = False
    for before, now in pairwise(skeleton):
        if now.place != before.place:
            yield _slot("move", now.start, company.pick(now.start, "family", "any family"))
        if now.stage == "work" and not worked:
            yield turn("first job", now.start)
            if "school" in before.stage or before.stage in HIGHER_EDUCATION:
                yield _slot("leaving school", before.end, company.pick(before.end, "any family"))
        elif now.stage == "work" and now.occupation != before.occupation:
            yield turn("career change", now.start)
        elif now.stage == "retirement":
            yield turn("retirement", before.end)
        elif now.stage in HIGHER_EDUCATION and now.stage != before.stage:
            yield turn("higher education", now.start)
        worked |= now.stage == "work"


def _of_the_family(people: Sequence[Person], company: Company) -> Iterator[Milestone]:
    by_id = {person.id: person for person in people}
    spouse = by_id.get("spouse")
    if spouse:
        yield _slot("wedding", spouse.earlier_relations[0].before, [spouse])
        if spouse.parted:
            yield _slot("divorce", spouse.parted, [spouse])
        elif day := spouse.death_date:
            yield _slot("loss of spouse", day, [spouse, *company.pick(day + DAY, "any family")])
    if child := by_id.get("child-1"):
        present = [spouse] if spouse and spouse.around_on(child.met) else []
        yield _slot("birth of child", child.birth_date, [child, *present])
    losses = [(day, parent) for parent in people[:2] if (day := parent.death_date)]
    for day, parent in sorted(losses, key=lambda loss: loss[0]):
        mourners = [p for p in company.pick(day + DAY, "any family") if p.around_on(day)]
        yield _slot("loss of parent", day, [parent, *mourners])


def _origin(fact: Fact, birth: date, as_of: date, company: Company, rng: Random) -> Milestone:
    """A milestone of its own, for a fact that no turn of career or family explains."""
    lifelong = fact.since == birth
    first, last = (birth + YEAR * 9, birth + YEAR * 15) if lifelong else (as_of - YEAR * 4, as_of)
    day = fact.since if fact.since and not lifelong else draw_day(first, min(last, as_of), rng)
    day = min(max(day, add_years(birth, FIRST_MEMORY_AGE)), as_of)
    type = "new pastime" if fact.kind in PASTIMES else "origin"
    if is_sexual(fact.text):
        return _slot(type, max(day, add_years(birth, 18)), [], fact)
    if day < birth + YEAR * 16:
        return _slot(type, day, company.pick(day, "family", "friends"), fact)
    return _slot(type, day, company.pick(day, "friends", "family"), fact)


def _recent(
    count: int,
    window: date,
    skeleton: Sequence[Stretch],
    facts: Sequence[Fact],
    company: Company,
    rng: Random,
) -> Iterator[Milestone]:
    """Milestones spread over the window, each on another side of the present life."""
    as_of = skeleton[-1].end
    pastimes = [f for f in facts if f.kind in PASTIMES and not is_sexual(f.text)]
    sides = cycle(["trial", "family decision", "pastime test", "friendship"])
    count = min(count, 1 + (as_of - window).days // 120)
    step = (as_of - window) // max(count, 1)
    for index in range(count):
        first = window + step * index
        day = draw_day(first + step // 4, first + step, rng)
        side = next(sides)
        begun = [fact for fact in pastimes if fact.since and fact.since < day]
        busy = stretch_on(skeleton, day).stage not in (
            "early childhood",
            "retirement",
            "out of work",
        )
        if side == "trial" and busy:
            yield _slot(side, day, company.pick(day, "daily", "friends", "any family"))
        elif side in ("trial", "pastime test") and begun:
            fact = pastimes.pop(pastimes.index(rng.choice(begun)))
            people = company.pick(day, "friends", "family", "any family")
            yield _slot("pastime test", day, people, fact)
        elif side == "family decision" and (kin := company.pick(day, "family", "any family")):
            yield _slot(side, day, kin)
        else:
            yield _slot("friendship", day, company.pick(day, "friends", "daily", "any family"))

"""The slower timescales: bonds and beliefs by the week, and a check by the fortnight."""

from typing import Annotated

from memoryforge_graph.editing.contradictions import find_contradictions, pinned_facts
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.lived_records import CLOSER, FURTHER, SETTLED
from memoryforge_graph.life.records import Memory
from memoryforge_graph.living.diary import FORTNIGHT, WEEK
from memoryforge_graph.living.steps.reflection import BEDTIME, after_chore, weightiest
from memoryforge_graph.living.steps.reply_checks import keeps_to_the_living, says_i
from memoryforge_graph.living.steps.residents import DayContext, Today
from memoryforge_graph.living.steps.variety import AREAS
from memoryforge_graph.models.replies import Reply
from memoryforge_graph.models.schemas import TEXT, YES_OR_NO, number, one_of, sentences
from memoryforge_graph.nodes.reply_checks import at_most, differs_from
from memoryforge_graph.nodes.step_context import Update
from memoryforge_graph.text.words import names

_A_WEEKS_EVIDENCE, _AUDITED, _MOST_MATTERS = 5, 14, 2
# A matter counts as put off when it is opened, and again at each check that leaves it open.
_PATIENCE = 2


class WeeklyChanges(Reply):
    """A belief, a changed bond and an open decision. A `_from` field is a memory's number."""

    belief_from: int
    belief: str
    person: str = ""
    i_feel: str = ""
    leaves_a_decision: bool = False
    decision_from: int = 1
    whether_to: str = ""


class Decision(Reply):
    """`decided` is asked only while the matter can still be put off."""

    decided: bool = True
    memory: Annotated[str, sentences(2)]


class Suspect(Reply):
    """The number of the observation that fits the facts worst."""

    event: int


def absorb(today: Today, context: DayContext) -> Update:
    """What the week does to one belief and one bond, and what it leaves undecided."""
    me, diary = context.town.residents[today.who], after_chore(today)
    if not (week := weightiest(me.lately(WEEK, diary), _A_WEEKS_EVIDENCE)):
        return today.noting(diary)
    known = [*(person.name for person in me.moment.people), *(m.title for m in week if m.title)]
    seen = {n: [m for m in week if m.title == n or names(m.text, n)] for n in known}
    people, cited = [name for name in seen if seen[name]], number(1, len(week))
    fields = {"belief_from": cited, "belief": sentences(1)}
    if people:
        fields |= {"person": one_of(people), "i_feel": one_of([CLOSER, "the same", FURTHER])}
    if len(me.standing.matters) < _MOST_MATTERS:
        fields |= {"leaves_a_decision": YES_OR_NO, "decision_from": cited, "whether_to": TEXT}
    reply = context.model.ask(
        context.render("absorption", moment=me.moment, week=week, asked=fields),
        WeeklyChanges,
        fields,
        {"belief": [differs_from(me.standing.beliefs)], "whether_to": [at_most(16)]},
    )
    diary = me.absorbs(diary, "belief", reply.belief, [week[reply.belief_from - 1]])
    if reply.i_feel in (CLOSER, FURTHER):
        diary = me.absorbs(diary, "bond", reply.i_feel, seen[reply.person], reply.person)
    if reply.leaves_a_decision:
        evidence = [week[reply.decision_from - 1]]
        diary = me.absorbs(diary, "matter", "put off", evidence, reply.whether_to)
    return today.noting(diary)


def decide(today: Today, context: DayContext) -> Update:
    """Face the oldest open matter. It can be put off once, and then no longer."""
    me, diary = context.town.residents[today.who], after_chore(today)
    if not me.standing.matters:
        return today.noting(diary)
    matter, times = next(iter(me.standing.matters.items()))
    forced = times >= _PATIENCE
    reply = context.model.ask(
        context.render("decision", moment=me.moment, matter=matter, forced=forced),
        Decision,
        {} if forced else {"decided": YES_OR_NO},
        {"memory": [says_i(me), keeps_to_the_living(me)]},
    )
    settled = reply.decided
    fields = {"clock": BEDTIME, "source": "decision", "importance": 6 if settled else 3}
    diary = me.writes(diary, reply.memory, **fields)
    outcome = SETTLED if settled else "put off"
    return today.noting(me.absorbs(diary, "matter", outcome, diary.written[-1:], matter))


def bring_in_a_theme(today: Today, context: DayContext) -> Update:
    """Something new begins, which the world takes up over the next fortnight."""
    me, diary = context.town.residents[today.who], after_chore(today)
    prompt = context.render("new_theme", moment=me.moment, area=context.rng.choice(AREAS))
    text = context.model.write(prompt, [says_i(me), keeps_to_the_living(me)], most=1)
    diary = me.writes(diary, text, clock=BEDTIME, source="new theme", importance=5)
    return today.noting(me.absorbs(diary, "thread", text, diary.written[-1:]))


def audit(today: Today, context: DayContext) -> Update:
    """Mark the fortnight's important observations that contradict the life as doubted."""
    me, diary = context.town.residents[today.who], after_chore(today)
    if not (seen := weightiest(me.lately(FORTNIGHT, diary), _AUDITED)):
        return today.noting(diary)
    if context.window.is_small:
        seen = [_likeliest_wrong(seen, me.life, context)]
    found = find_contradictions(seen, me.life, (), context.model, context.prompts)
    doubts = {id: contradiction.reason for id, contradiction in found.items()}
    return today.noting(diary.but(doubts=diary.doubts | doubts))


def _likeliest_wrong(memories: list[Memory], life: Life, context: DayContext) -> Memory:
    """A small model takes two calls to check one memory, so it first chooses which to check."""
    facts = pinned_facts(life, " ".join(memory.text for memory in memories))
    prompt = context.render("audit", facts=facts, seen=memories)
    choice = context.model.ask(prompt, Suspect, {"event": number(1, len(memories))}, creative=False)
    return memories[choice.event - 1]

"""What the memories are about, and what their one writer is told."""

import json
import re
from datetime import date

import pytest

from memoryforge_graph import Life, MemoryRetriever, Options, correct, forge, forget, revise
from memoryforge_graph.dates.calendar import age_on
from memoryforge_graph.life.lookup.moment import moment_of
from memoryforge_graph.life.records import Detail
from memoryforge_graph.memory.recall import Recall
from memoryforge_graph.nodes.reply_checks import is_chaste, memory_checks
from memoryforge_graph.nodes.writer.assignment import Assignment, slot_of
from memoryforge_graph.nodes.writer.notes import notes_for
from memoryforge_graph.planning.subjects import COMMON
from memoryforge_graph.prompts.loader import Prompts
from memoryforge_graph.tools.persona_prompt import PersonaPrompt
from tests.lives import MEMORIES, memory, remembering
from tests.standin import StandInChat
from tests.support import (
    LARGE,
    SCIENTIST,
    TODAY,
    TRUCKER,
    about,
    at_fault,
    each_window,
    editing,
    errors,
    forged,
    of_step,
    step_of,
)


def changing(step, change):
    """A stand-in that passes each entry of its replies to `step` through `change(id, entry)`."""

    def edit(request, reply):
        if step_of(request) != step:
            return reply
        return json.dumps({id: change(id, said) for id, said in json.loads(reply).items()})

    return StandInChat(edit=edit)


@pytest.fixture(scope="module")
def large_run():
    def name_the_dog(id, said):
        return said | {"details": ["My dog was called Biscuit."]} if id == "habit-1" else said

    model = changing("outline_periods", name_the_dog)
    return forged(TRUCKER, model=model, detail="standard", window=LARGE), model.seen


@pytest.mark.slow
def test_every_life_has_what_everyone_has_mostly_between_10_and_30(trucker_run, large_run):
    for life, _ in (trucker_run, large_run):
        told = {topic: memory for memory in life.memories for topic in memory.topics}
        assert {common.topic for common in COMMON} <= told.keys()
        assert (life.as_of - told["last week"].start).days <= 8
    life = trucker_run[0]
    ages = {t: age_on(life.profile.birth_date, m.start) for m in life.memories for t in m.topics}
    assert ages["my earliest memory"] <= 5
    assert sum(10 <= ages[common.topic] <= 30 for common in COMMON) > len(COMMON) / 2


@pytest.mark.slow
@each_window
def test_a_child_has_no_first_love(window):
    life = forged("a child of 9", detail="standard", window=window)
    topics = {topic for memory in life.memories for topic in memory.topics}
    assert ("my earliest memory" in topics, "my first love" in topics) == (True, False)
    assert errors(life) == []


@pytest.mark.slow
def test_a_subject_falls_on_the_milestone_or_in_the_year_that_the_model_names():
    said = {"my_first_love": "milestone-3", "my_earliest_memory": "1995"}
    life = forged(model=(model := editing("plan_telling", **said)), window=LARGE)
    [love] = [memory for memory in life.memories if "my first love" in memory.topics]
    assert love.milestone_id == "milestone-3"
    assert any(re.search(r"about 1995-..: my earliest memory", str(r)) for r in model.seen)


@pytest.mark.slow
def test_an_outlined_day_keeps_to_its_period_its_weekday_and_the_living():
    def anywhen(id, said):
        if "weekday" not in said:
            return said
        return said | {"date": "2004", "weekday": "Sunday"}

    life = forged(TRUCKER, model=changing("outline_periods", anywhen), window=LARGE, detail="rich")
    days = [m.start for m in life.memories if m.kind == "event" and not m.milestone_id]
    assert {day.strftime("%A") for day in days if day.year == 2004} == {"Sunday"}
    assert errors(life) == []


@pytest.mark.slow
def test_length_follows_weight_and_a_call_writes_several(large_run):
    life, requests = large_run
    prompts = [request[-1]["content"] for request in of_step(requests, "write_memories")]
    asked = dict(re.findall(r"^([\w-]+), in (\d+ to \d+) words", "\n".join(prompts), re.M))
    assert asked.keys() == {memory.id for memory in life.memories}
    assert len(prompts) < len(asked) / 3
    days = [memory for memory in life.memories if memory.kind == "event"]
    assert {asked[m.id] for m in days if m.importance >= 8} == {"150 to 300"}
    assert {asked[m.id] for m in days if m.importance <= 5 and not m.milestone_id} == {"40 to 90"}


@pytest.mark.slow
def test_the_writer_knows_the_threads_the_voice_and_the_details(large_run):
    life, requests = large_run
    [dog] = [detail for detail in life.details if "Biscuit" in detail.text]
    assert dog.memory_id == "habit-1"
    for request in of_step(requests, "write_memories"):
        for words in (dog.text, life.profile.storytelling, life.threads[0].about):
            assert about(request, words)
        assert not about(request, "Begin with")


@pytest.mark.slow
def test_what_the_person_calls_someone_reaches_the_writer():
    mother = next(p for p in forged(window=LARGE).people if p.relation == "mother")
    model = editing("plan_telling", calls=[{"person": mother.name, "called": "Mama"}])
    life = forged(model=model, window=LARGE)
    assert [person.id for person in life.people if person.called == "Mama"] == [mother.id]
    assert all(about(r, 'called "Mama"') for r in of_step(model.seen, "write_memories"))


@pytest.mark.slow
def test_the_writers_details_are_kept_and_go_with_their_memory(out):
    model = changing("write_memories", lambda id, said: said | {"details": [f"Fact of {id}."]})
    life = forged(model=model, window=LARGE, out=out)
    assert {(m.id, f"Fact of {m.id}.") for m in life.memories} <= {
        (detail.memory_id, detail.text) for detail in life.details
    }
    forget(out, "habit-1")
    revise(out, "habit-2", "I never did that.", on_conflict="allow")
    left = {detail.memory_id for detail in Life.load(out).details}
    assert left == {memory.id for memory in life.memories} - {"habit-1", "habit-2"}


@pytest.mark.slow
def test_a_correction_renames_details_and_replaces_those_of_what_it_rewrites(out):
    mother = next(p for p in forged(window=LARGE).people if p.relation == "mother")
    old = f"{mother.given_name} drove a Saab."
    forged(
        model=changing("write_memories", lambda _, s: s | {"details": [old]}), window=LARGE, out=out
    )
    life = correct(out, "Her mother is called Wanda", model=StandInChat(), window=LARGE).life
    assert {d.text for d in life.details if "Saab" in d.text} == {"Wanda drove a Saab."}

    def edit(request, reply):
        is_first = step_of(request) == "find_contradictions" and about(request, "habit-1 (")
        fault = {"habit-1": at_fault("She never drove.", 1)}
        return (
            json.dumps(json.loads(reply) | fault) if is_first and about(request, "Saab") else reply
        )

    life = correct(out, "Wanda never drove", model=StandInChat(edit=edit), window=LARGE).life
    having = {detail.memory_id for detail in life.details if "Saab" in detail.text}
    assert having == {memory.id for memory in life.memories} - {"habit-1"}


def test_hindsight_is_recalled_today_and_hidden_by_until():
    drowned = memory("event-9", "I fell off the pier.", "1995-01-01", hindsight="Ned pushed me.")
    life = remembering((*MEMORIES, drowned))
    now, then = (MemoryRetriever(life=life, until=u).invoke("pier")[0] for u in (None, 20))
    assert "Ned pushed me." in now.page_content
    assert "Ned" not in f"{then.page_content} {then.metadata}"


def test_a_memory_is_found_by_its_topics():
    crush = memory("event-9", "Dana wore a green coat.", "2001-01-01", topics=["my first love"])
    [found, *_] = Recall(remembering((*MEMORIES, crush))).search("Who was your first love?")
    assert found.memory.id == "event-9"


def test_a_memory_is_found_by_a_detail_which_until_hides():
    dog = Detail(
        id="d", text="Our dog Biscuit lived to 2009.", date="1996-01-01", memory_id="habit-1"
    )
    life = remembering(details=(dog,))
    now, then = (MemoryRetriever(life=life, until=u).invoke("Biscuit") for u in (None, 20))
    assert (now[0].id, dog.text in now[0].page_content) == ("habit-1", True)
    assert then == []


@pytest.mark.parametrize("called", [None, "Mamaí"])
def test_a_correction_weighs_a_memory_that_does_not_use_the_first_name(out, nora, called):
    phoned = memory("event-9", f"{called or 'Mom'} phoned that night.", "2019-01-01")
    people = (nora.people[0].model_copy(update={"called": called}), nora.people[1])
    remembering((*MEMORIES, phoned), people=people).save(out)
    correct(out, "Maeve died in 2012", model=(model := StandInChat()))
    assert any(about(request, phoned.text) for request in of_step(model.seen, "conflict"))


@pytest.mark.slow
def test_a_voice_that_the_author_sets_in_the_plan_stays():
    def edit(plan):
        plan["profile"]["storytelling"] = "You whisper."

    options = Options(detail="quick", seed=1, as_of=TODAY)
    life = forge(SCIENTIST, model=StandInChat(), options=options, review=edit, window=LARGE)
    assert life.profile.storytelling == "You whisper."


@pytest.mark.parametrize(
    ("premise", "people", "notes"),
    [
        ("Nora's boss told her to sell her van.", (), "your boss told you to sell your van."),
        ("Nora visits Mrs. Cole. She dies.", (), "you visits Mrs. Cole. She dies."),
        ("Maeve lent Nora her van.", ["mother"], "your mother lent you her van."),
    ],
)
def test_a_small_model_gets_a_premise_as_its_own(nora, premise, people, notes):
    day = date(2008, 1, 1)
    slot = slot_of(memory("event-9", premise, "2008-01-01", people=people))
    assert notes_for(Assignment(slot=slot, moment=moment_of(nora, day, day, people))) == notes


def test_a_long_memory_is_shortened_to_a_personas_budget_and_not_left_out():
    text = "I fell off the pier. " + "The pier was long and the water was cold. " * 200
    life = remembering((*MEMORIES, memory("event-9", text, "1995-01-01")))
    prompt = PersonaPrompt(Recall(life), Prompts())("Did you fall off a pier?")
    assert "I fell off the pier." in prompt.user
    assert len(prompt.user) < len(text) / 2


@pytest.mark.slow
@each_window
def test_a_users_habit_template_still_writes_the_habits(tmp_path, window):
    (tmp_path / "habit.jinja").write_text("Sing of {{ slot.seed }} at {{ moment.age }}.")
    model = StandInChat(edit=lambda r, reply: f"I sang. {reply}" if about(r, "Sing of") else reply)
    options = Options(detail="quick", seed=1, as_of=TODAY)
    life = forge(SCIENTIST, model=model, prompts=tmp_path, options=options, window=window)
    assert {m.kind for m in life.memories if m.text.startswith("I sang.")} == {"habit"}


@pytest.mark.parametrize(
    ("text", "is_refused"),
    [
        ("While I was at Nora's Bayou Inasal, we never closed.", False),
        ("I have hated hospitals ever since my mother died.", False),
        ("It was like the time when I was 12, and fell in.", False),
        ("I saw the Bayeux tapestry.", False),
        ("I was 200 dollars short, after 10 years of saving.", False),
        ("I told my kids to open their books.", False),
        ("I signed a lease until 2031.", False),
        ("I heard Tilly Zoë Adams sing, and we bought the record.", False),
        ("Four in the morning, and the phone goes.", False),
        ('Maeve said, "I was 60 then."', False),
        ("Nora went to the shop.", True),
        ("I was 45, and tired.", True),
        ("I left in 2031.", True),
        ("Then Zoë came in, and I left.", True),
        ("I met Zoë Adler.", True),
    ],
)
def test_checks_refuse_faults_and_no_good_writing(nora, text, is_refused):
    moment = moment_of(nora, date(2008, 1, 1), date(2008, 1, 1), ["mother"])
    assert any(check(text) for check in memory_checks(moment)) == is_refused


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("We had a Ford Escort.", None),
        ("You could see it with the naked eye.", None),
        ("Dad pumped a stripper well.", None),
        ("They came with a police escort.", None),
        ("She worked as an escort.", "escort"),
        ("Tuvo molestias.", None),
        ("He was molested.", "molested"),
        ("Teen Escort", "Escort"),
        ("They were naked, and in a Ford Escort.", "naked"),
    ],
)
def test_only_a_sexual_use_of_a_word_is_refused_and_the_word_is_named(text, word):
    assert is_chaste(text) == (word and f'must have nothing sexual, and so not the word "{word}"')

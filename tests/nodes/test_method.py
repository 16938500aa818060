"""The steps of the method, seen through the life and the requests that made it."""

import json
import re
from collections import Counter

import pytest

from memoryforge_graph import Brief
from memoryforge_graph.dates.calendar import add_years
from memoryforge_graph.models.backend import Backend
from memoryforge_graph.text.words import names
from tests.standin import StandInChat
from tests.support import (
    LARGE,
    SCIENTIST,
    TRUCKER,
    about,
    calls_of,
    each_window,
    editing,
    errors,
    forged,
    of_step,
    step_of,
    story,
)


def episodes(life):
    return [memory for memory in life.memories if memory.kind == "episode"]


@pytest.mark.slow
def test_standard_detail_is_the_papers_size_and_quick_about_a_third():
    full, quick = StandInChat(), StandInChat()
    life = forged(SCIENTIST, model=full, detail="standard")
    kinds = Counter(memory.kind for memory in life.memories)
    assert (kinds["period"], kinds["habit"]) == (8, 18)
    assert kinds["event"] >= 16
    assert [len(episode.turns) for episode in episodes(life)] == [10, 10, 10]
    assert {memory.kind for memory in forged(SCIENTIST, model=quick).memories} == kinds.keys()
    assert len(str(quick.seen)) < 0.42 * len(str(full.seen))


def test_each_fact_is_pinned_and_has_its_place_in_the_life(life):
    records = (*life.spans, *reversed(life.milestones))
    placed = {id: getattr(r, "type", None) or r.kind for r in records for id in r.fact_ids}
    assert {fact.text: placed[fact.id] for fact in life.facts if fact.kind != "other"} == {
        "divorced": "wedding",
        "truck driver": "career change",
        "from Texas": "home",
        "loves country music": "new pastime",
        "fishing": "new pastime",
    }
    in_threads = [id for thread in life.threads for id in thread.fact_ids]
    assert sorted(in_threads) == sorted(fact.id for fact in life.facts)


@pytest.mark.slow
def test_every_year_has_the_background_of_where_the_person_lived():
    life = forged(SCIENTIST)
    years = life.world.years
    assert [year.year for year in years] == [*range(life.profile.birth_date.year, 2027)]
    assert (years[0].place, years[-1].place) == (life.profile.hometown, life.profile.home)
    assert years[0].culture != years[-1].culture


def test_periods_are_planned_backward_from_today(trucker_run):
    life, requests = trucker_run
    plans = [request[-1]["content"] for request in of_step(requests, "plan_period")]
    assert "It runs up to today" in plans[0]
    for plan, later in zip(plans[1:], life.periods[:0:-1], strict=True):
        assert f"What follows: {later.stage}." in plan
        assert later.goals[0] not in plan


def test_a_childhood_prompt_knows_nothing_of_adult_life(trucker_run):
    life, requests = trucker_run
    later = [
        person.given_name
        for person in life.people
        if person.met > add_years(life.profile.birth_date, 18)
    ]
    prompts = (request[-1]["content"] for request in of_step(requests, "write_memory"))
    childhood = [prompt for prompt in prompts if re.search(r"when you were (\d|1[0-7])\b", prompt)]
    assert len(childhood) >= 5
    for prompt in childhood:
        assert "divorce" not in prompt
        assert not any(names(prompt, name) for name in later)


def test_people_enter_when_met_and_some_die(life):
    assert any(person.death_date for person in life.people)
    states = [period.state.relationships for period in life.periods]
    assert "spouse" not in states[0]
    assert states[-1].keys() - states[0].keys()
    assert "spouse" not in states[-1]


def test_an_episode_dramatises_a_recent_milestone_and_recalls_only_the_past(life):
    memories = {memory.id: memory for memory in life.memories}
    periods = {period.id: period for period in life.periods}
    for episode in episodes(life):
        assert episode.start > add_years(life.as_of, -5)
        assert episode.milestone_id in periods[episode.period_id].milestone_ids
        for cue, answer in zip(episode.turns[::2], episode.turns[1::2], strict=True):
            assert cue.speaker_id in (*episode.people, "narrator")
            assert answer.speaker_id == "self"
            assert all(
                [answer.action, answer.thought, answer.emotion, answer.cues, answer.recalled]
            )
            assert all(memories[id].start < episode.start for id in answer.recalled)


def test_each_turn_is_its_own_call_and_sees_the_turns_before(trucker_run):
    life, requests = trucker_run
    turns = episodes(life)[0].turns
    lines = [*of_step(requests, "modulator"), *of_step(requests, "protagonist")]
    seen_in = [sum(about(request, turn.text) for request in lines) for turn in turns]
    assert seen_in == list(range(len(turns)))[::-1]


@pytest.mark.slow
def test_episode_years_widens_the_window():
    [episode] = episodes(forged(TRUCKER, episode_years=60))
    assert episode.title
    assert episode.importance == 10


@pytest.mark.slow
def test_the_modulator_may_end_a_scene_early():
    life = forged(model=editing("modulator", end_scene=True), detail="standard")
    assert [len(episode.turns) for episode in episodes(life)] == [8, 8, 8]


@pytest.mark.slow
def test_an_episode_is_written_back_to_the_protagonist_and_the_cast():
    def edit(request, reply):
        after = {"outlook": "calmer now", "standing": "friends again"}
        return json.dumps(json.loads(reply) | after) if '"standing"' in reply else reply

    life = forged(model=StandInChat(edit=edit))
    [episode] = episodes(life)
    [period] = [period for period in life.periods if period.id == episode.period_id]
    assert period.state.outlook == "calmer now"
    [changed] = [person for person in life.people if person.standing == "friends again"]
    assert changed.id in episode.people


@pytest.mark.slow
@pytest.mark.parametrize("stubborn", [False, True])
@each_window
def test_the_judges_reason_goes_to_a_bounded_revision_and_then_to_a_warning(window, stubborn):
    def edit(request, reply):
        if step_of(request) != "judge_claims" or (doubted and not stubborn):
            return reply
        said = json.loads(reply)
        for key in re.findall(r"^(claim_\d+), .*divorced", request[-1]["content"], re.M):
            doubted.append(key)
            said[key] |= {"verdict": "contradicts", "reason": "He never wed."}
        return json.dumps(said)

    doubted, model = [], StandInChat(edit=edit)
    life = forged(TRUCKER, model=model, window=window)
    assert any(about(request, "He never wed.") for request in of_step(model.seen, "read_people"))
    assert len(doubted) == (1 if not stubborn else 3 if window else 2)
    warning = ("brief-contradicted", '"divorced": He never wed.')
    assert [(w.code, w.message) for w in life.warnings] == [warning] * stubborn


@pytest.mark.slow
def test_one_seed_gives_one_person_and_two_give_two():
    first, again, other = forged(seed=7), forged(seed=7), forged(seed=8)
    assert story(first) == story(again)
    assert first.id != again.id
    assert first.profile.birth_date != other.profile.birth_date


@pytest.mark.slow
@pytest.mark.parametrize("stubborn", [False, True])
def test_a_name_given_twice_is_asked_for_again_or_else_warned_of(stubborn):
    def edit(request, reply):
        if step_of(request) != "name_people" or (about(request, "turned down") and not stubborn):
            return reply
        people = json.loads(reply)
        for key in people.keys() & {"mother", "father"}:
            people[key]["first_name"] = "Otis"
            people[key] |= {"surname": "Dow"} if "surname" in people[key] else {}
        return json.dumps(people)

    life = forged(Brief(SCIENTIST, name="Ada Dow"), model=StandInChat(edit=edit))
    assert [warning.code for warning in life.warnings] == ["shared-name"] * stubborn
    assert sum(person.given_name == "Otis" for person in life.people) == 1 + stubborn


@pytest.mark.slow
def test_nobody_shares_two_habits_of_one_period():
    life = forged(SCIENTIST, detail="standard")
    habits = [memory for memory in life.memories if memory.kind == "habit"]
    company = Counter((habit.period_id, id) for habit in habits for id in habit.people)
    assert set(company.values()) == {1}


def test_a_private_milestone_is_not_told_of_the_employer(trucker_run):
    life, seen = trucker_run
    employers = [s.institution for s in life.world.skeleton if s.stage == "work"]
    requests = [r for r in of_step(seen, "write_milestone") if not about(r, "turned down")]
    told = {
        milestone.type: any(about(request, employer) for employer in employers)
        for milestone, request in zip(life.milestones, requests, strict=True)
    }
    assert (told["career change"], told["divorce"]) == (True, False)


@pytest.mark.slow
@pytest.mark.parametrize("title", ["porter, 24 years old", "porter (from age 24)", "porter"])
def test_a_job_title_holds_no_age(title):
    job = {"employer": "Acme", "job_title": title}
    life = forged(TRUCKER, model=editing("name_places", job_1=job))
    assert [s.role for s in life.world.skeleton if s.institution == "Acme"] == ["porter"]


@pytest.mark.slow
def test_a_pressure_that_the_plan_repeats_is_remembered_once():
    model = editing("plan_period", pressure="long hours")
    life = forged(TRUCKER, model=model)
    told = [sum(about(r, words) for r in model.seen) for words in ("hard: long hours", "hoped for")]
    assert told == [1, len(life.periods) - 1]


@pytest.mark.slow
def test_a_habit_that_is_only_ever_repeated_is_written_once():
    def edit(request, reply):
        if step_of(request) != "outline_period":
            return reply
        same = {"activity": "feeding pigeons", "where": "the square"}
        fields = json.loads(reply).items()
        return json.dumps({k: v | same if isinstance(v, dict) else v for k, v in fields})

    life = forged(model=StandInChat(edit=edit))
    assert [m.title for m in life.memories if m.kind == "habit"] == ["feeding pigeons"]
    assert errors(life) == []


def test_an_outlook_that_counts_its_words_is_asked_for_again():
    def edit(request, reply):
        first_try = step_of(request) == "outline_period" and not about(request, "turned down")
        return json.dumps(json.loads(reply) | {"outlook": "calm (8 words)"}) if first_try else reply

    assert "8 words" not in forged(model=StandInChat(edit=edit)).model_dump_json()


@pytest.mark.slow
def test_a_large_window_takes_at_most_130_calls_at_35_and_little_more_at_85():
    young, old = (
        forged(f"a {age}-year-old scientist in New York", detail="standard", window=LARGE)
        for age in (35, 85)
    )
    events = [sum(memory.kind == "event" for memory in life.memories) for life in (young, old)]
    assert calls_of(young) <= 130
    assert calls_of(old) <= 1.6 * calls_of(young)
    assert 34 <= events[0] < events[1]


CROWDED = Brief(
    "a 90-year-old sailor from Peru. " + " ".join(f"She collects stamp{n}." for n in range(40)),
    people=[{"name": f"Name{n} Quispe", "relation": "cousin"} for n in range(60)],
    places=[{"place": f"Port {n}, Peru", "start": 1950 + 2 * n} for n in range(30)],
    jobs=[{"job": f"deckhand {n}", "start": 1960 + n} for n in range(30)],
    events=[{"what": "A storm broke the mast. " * 8, "date": 1960 + n} for n in range(10)],
)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("brief", "detail"),
    [("a 110-year-old divorced former sailor and teacher from Peru", "rich"), (CROWDED, "quick")],
    ids=["old", "crowded"],
)
def test_every_prompt_and_its_reply_fit_a_small_window(brief, detail):
    requests, send = [], Backend.send
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Backend, "send", lambda b, r: requests.append(r) or send(b, r))
        forged(brief, detail=detail)
    assert {r.step for r in requests if len(r.system + r.user) / 3 + r.token_limit > 4096} == set()

"""The steps of the method, seen through the life and the requests that made it."""

import json
from collections import Counter

import pytest

from memoryforge_graph.life.calendar import add_years
from memoryforge_graph.life.draft import draft_of
from memoryforge_graph.life.moment import moment_of
from memoryforge_graph.life.partition import misordered
from memoryforge_graph.life.skeleton import stretch_on
from memoryforge_graph.life.words import names
from memoryforge_graph.models.backend import Backend
from memoryforge_graph.nodes.doubts import as_memory
from tests.standin import StandInChat
from tests.support import SCIENTIST, TRUCKER, about, calls_of, errors, forged, story


def editing(step_words, **fields):
    """A stand-in that overrides fields in its replies to one step."""

    def edit(request, reply):
        return json.dumps(json.loads(reply) | fields) if about(request, step_words) else reply

    return StandInChat(edit=edit)


def episodes(life):
    return [memory for memory in life.memories if memory.kind == "episode"]


def test_standard_detail_is_the_papers_size_and_quick_about_a_third():
    full, quick = StandInChat(), StandInChat()
    life = forged(SCIENTIST, model=full, detail="standard")
    kinds = Counter(memory.kind for memory in life.memories)
    assert (kinds["period"], kinds["habit"]) == (8, 18)
    assert [len(episode.turns) for episode in episodes(life)] == [10, 10, 10]
    assert {memory.kind for memory in forged(SCIENTIST, model=quick).memories} == kinds.keys()
    assert len(str(quick.seen)) < 0.42 * len(str(full.seen))


def test_each_fact_is_pinned_and_has_a_milestone(life):
    caused = {id: m.type for m in reversed(life.milestones) for id in m.fact_ids}
    assert {fact.text: caused[fact.id] for fact in life.facts} == {
        "divorced": "divorce",
        "truck driver": "first job",
        "from Texas": "roots",
        "loves country music": "new pastime",
        "fishing": "new pastime",
    }


def test_every_year_has_the_background_of_where_the_person_lived():
    life = forged(SCIENTIST)
    years = life.world.years
    assert [year.year for year in years] == [*range(life.profile.birth_date.year, 2027)]
    assert (years[0].place, years[-1].place) == (life.profile.hometown, life.profile.home)
    assert years[0].culture != years[-1].culture


def test_periods_are_planned_backward_from_today(trucker_run):
    life, requests = trucker_run
    plans = [
        request[-1]["content"] for request in requests if about(request, "chapters of a memoir")
    ]
    assert "It runs up to today" in plans[0]
    for plan, later in zip(plans[1:], life.periods[:0:-1], strict=True):
        assert f"What follows: {later.stage}." in plan
        assert later.tasks[0] not in plan


def test_a_childhood_prompt_knows_nothing_of_adult_life(trucker_run):
    life, requests = trucker_run
    later = [
        person.given_name
        for person in life.people
        if person.met > add_years(life.profile.birth_date, 18)
    ]
    young = ("You were a boy", "You were a girl", "You were a child")
    childhood = [r[-1]["content"] for r in requests if r[-1]["content"].startswith(young)]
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
    seen_in = [sum(about(request, turn.text) for request in requests) for turn in turns]
    assert seen_in == list(range(len(turns), 0, -1))


def test_episode_years_widens_the_window():
    [episode] = episodes(forged(TRUCKER, episode_years=60))
    assert episode.title
    assert episode.importance == 10


def test_the_modulator_may_end_a_scene_early():
    life = forged(model=editing("end_scene", end_scene=True), detail="standard")
    assert [len(episode.turns) for episode in episodes(life)] == [8, 8, 8]


def test_an_episode_is_written_back_to_the_protagonist_and_the_cast():
    life = forged(
        model=editing("The scene is over", outlook="calmer now", standing="friends again")
    )
    [episode] = episodes(life)
    [period] = [period for period in life.periods if period.id == episode.period_id]
    assert period.state.outlook == "calmer now"
    assert [p.id for p in life.people if p.standing == "friends again"] == [episode.people[0]]


def test_the_judges_reason_goes_to_a_bounded_revision_of_the_faulty_period():
    fault = {"period": "period-4", "reason": "too young to lead"}
    model = editing("Is this career plausible", plausible=False, faults=[fault])
    life, unjudged = forged(TRUCKER, model=model), forged(TRUCKER)
    assert sum(about(request, "too young to lead") for request in model.seen) == 2
    assert [(w.code, w.record) for w in life.warnings] == [("career", "period-4")]
    assert [a.title == b.title for a, b in zip(life.periods, unjudged.periods, strict=True)] == [
        True,
        True,
        True,
        False,
    ]


def test_the_judge_finds_schools_out_of_order(life):
    periods, skeleton = list(life.periods), life.world.skeleton
    periods[-1] = periods[-1].model_copy(update={"stage": "early childhood"})
    assert stretch_on(skeleton, life.as_of).stage == "work"
    assert [id for id, _ in misordered(periods, skeleton)] == [periods[-1].id]


@pytest.mark.parametrize("stubborn", [False, True])
def test_prose_that_knows_the_future_is_rewritten_or_else_warned_of(stubborn):
    def edit(request, reply):
        slips = about(request, "Tell this habit") or (stubborn and about(request, "Your memory:"))
        return f"{reply} In 2099 too." if slips else reply

    life = forged(model=StandInChat(edit=edit))
    habits = {memory.id for memory in life.memories if memory.kind == "habit"}
    assert {warning.record for warning in life.warnings} == (habits if stubborn else set())
    assert errors(life) == []


def test_one_seed_gives_one_person_and_two_give_two():
    first, again, other = forged(seed=7), forged(seed=7), forged(seed=8)
    assert story(first) == story(again)
    assert first.id != again.id
    assert first.profile.birth_date != other.profile.birth_date


@pytest.mark.parametrize("stubborn", [False, True])
def test_a_name_given_twice_is_asked_for_again_or_else_warned_of(stubborn):
    def edit(request, reply):
        if not about(request, "- father:") or (about(request, "turned down") and not stubborn):
            return reply
        people = json.loads(reply)
        for key in people.keys() & {"father", "grandfather"}:
            people[key]["first_name"] = "Otis"
        return json.dumps(people)

    life = forged(model=StandInChat(edit=edit))
    assert [warning.code for warning in life.warnings] == ["shared-name"] * stubborn
    assert sum(person.given_name == "Otis" for person in life.people) == 1 + stubborn


def test_nobody_shares_two_habits_of_one_period():
    life = forged(SCIENTIST, detail="standard")
    habits = [memory for memory in life.memories if memory.kind == "habit"]
    company = Counter((habit.period_id, id) for habit in habits for id in habit.people)
    assert set(company.values()) == {1}


def test_someone_who_is_elsewhere_is_kept_out_of_a_scene():
    [episode] = episodes(life := forged())
    absent = next(p.given_name for p in life.people if p.id not in episode.people)

    def edit(request, reply):
        intrudes = about(request, "short answer to") and not about(request, "turned down")
        return json.dumps(json.loads(reply) | {"says": f"Sit, {absent}."}) if intrudes else reply

    [episode] = episodes(forged(model=(model := StandInChat(edit=edit))))
    assert any(about(request, "only the people who are there") for request in model.seen)
    assert not any(names(turn.text, absent) for turn in episode.turns)


@pytest.mark.parametrize(
    ("text", "doubted"),
    [
        ("I baked with my mother Maeve.", False),
        ("Maeve and I baked with Maeve's flour.", False),
        ("I baked with our mother Maeve.", True),
        ("Maeve and I would bake, then eat with mum Maeve.", True),
        ("I baked for my children.", True),
    ],
)
def test_a_memory_is_doubted_for_ties_that_are_not_the_lifes(nora, text, doubted):
    moment = moment_of(nora, nora.memories[2].start, nora.memories[2].end, ["mother"])
    assert any(check(text) for check in as_memory(moment)) == doubted


def test_a_private_milestone_is_not_told_of_the_employer(trucker_run):
    life, seen = trucker_run
    employers = [s.institution for s in life.world.skeleton if s.stage == "work"]

    def names_an_employer(milestone):
        [request] = [request for request in seen if about(request, milestone)]
        return any(about(request, employer) for employer in employers)

    assert names_an_employer("first day of work")
    assert not names_an_employer("sign their divorce papers")


@pytest.mark.parametrize("title", ["porter, 24 years old", "porter (from age 24)", "porter"])
def test_a_job_title_holds_no_age(title):
    job = {"employer": "Acme", "job_title": title}
    life = forged(TRUCKER, model=editing("schools and employers", job_1=job))
    assert [s.role for s in life.world.skeleton if s.institution == "Acme"] == ["porter"]


def test_a_pressure_that_the_plan_repeats_is_remembered_once():
    model = editing("chapters of a memoir", pressure="long hours")
    life = forged(TRUCKER, model=model)
    told = [sum(about(r, words) for r in model.seen) for words in ("hard: long hours", "hoped for")]
    assert told == [1, len(life.periods) - 1]


def test_a_habit_that_is_only_ever_repeated_is_written_once():
    def edit(request, reply):
        if not about(request, "You outline"):
            return reply
        same = {"activity": "feeding pigeons", "where": "the square"}
        fields = json.loads(reply).items()
        return json.dumps({k: v | same if isinstance(v, dict) else v for k, v in fields})

    life = forged(model=StandInChat(edit=edit))
    assert [m.title for m in life.memories if m.kind == "habit"] == ["feeding pigeons"]
    assert errors(life) == []


def test_an_outlook_that_counts_its_words_is_asked_for_again():
    def edit(request, reply):
        first_try = about(request, "You outline") and not about(request, "turned down")
        return json.dumps(json.loads(reply) | {"outlook": "calm (8 words)"}) if first_try else reply

    assert "8 words" not in forged(model=StandInChat(edit=edit)).model_dump_json()


@pytest.mark.parametrize("seed", [2, 3])
def test_the_scientist_takes_at_most_a_hundred_calls(seed):
    assert calls_of(forged(detail="standard", seed=seed)) <= 100


def test_every_prompt_and_its_reply_fit_a_small_window_at_any_age():
    requests, send = [], Backend.send
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Backend, "send", lambda b, r: requests.append(r) or send(b, r))
        forged("a 110-year-old divorced former sailor and teacher from Peru", detail="rich")
    assert max(len(r.system + r.user) / 3 + r.token_limit for r in requests) <= 4096


@pytest.mark.parametrize(
    ("company", "text", "doubted"),
    [
        ("father", "I lit a candle for our anniversary.", True),
        ("spouse", "I lit a candle for our anniversary.", False),
        ("father", "I sat with {}, our dear old father.", True),
        ("father", "{} and I ate his grandmother's pie.", True),
        ("father", "{} and I ate his pie.", False),
        ("father", "I left after 36 years of service.", True),
    ],
)
def test_a_made_up_tie_or_count_of_years_is_doubted(life, company, text, doubted):
    moment = moment_of(draft_of(life), life.as_of, life.as_of, [company])
    assert any(check(text.format(moment.people[0].name)) for check in as_memory(moment)) == doubted


def test_a_habit_with_an_earlier_ones_place_and_smell_is_asked_for_again():
    def edit(request, reply):
        if not about(request, "You outline") or about(request, "turned down"):
            return reply
        same = {"where": "the old cinema", "smell_or_sound": "smell of popcorn"}
        fields = json.loads(reply).items()
        return json.dumps({k: v | same if isinstance(v, dict) else v for k, v in fields})

    life = forged(model=StandInChat(edit=edit))
    assert len({m.period_id for m in life.memories if m.setting == "the old cinema"}) == 1

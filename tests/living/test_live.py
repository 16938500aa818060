import json
import re
from collections import Counter
from datetime import timedelta

import pytest

from memoryforge_graph import Life, MemoryForgeError, correct, live, remember
from memoryforge_graph.life.checks import check
from memoryforge_graph.life.lived_records import Living, standing_on
from memoryforge_graph.life.memory_edits import citations, every_memory
from memoryforge_graph.memory.recall import Recall
from tests.lives import MEMORIES, remembering
from tests.standin import StandInChat
from tests.support import LARGE, ROOT, TODAY, about, each_window, forged, of_step, step_of, story


def lived(file, days, model=None, **settings):
    return live(
        file, days, model=model or StandInChat(), **{"detail": "quick", "seed": 1} | settings
    )


def setting(**values):
    """A model that gives these values wherever it is asked for them."""

    def edit(request, reply):
        if not reply.startswith("{"):
            return reply
        return json.dumps({key: values.get(key, x) for key, x in json.loads(reply).items()})

    return StandInChat(edit=edit)


def faults(life):
    return [finding for finding in check(life) if finding.severity == "error"]


@pytest.fixture(scope="module")
def weeks(tmp_path_factory):
    """Eight weeks in which every decision is put off, and the requests that made them."""
    remembering().save(file := tmp_path_factory.mktemp("weeks") / "nora.json")
    model = setting(leaves_a_decision=True, decided=False, importance=4, because_of=[1, 2])
    return lived(file, 56, model, reflect_at=40), model.seen


@pytest.mark.slow
def test_days_move_today_forward_and_leave_the_past_alone(weeks):
    life, _ = weeks
    assert (life.as_of, life.living.days) == (TODAY + timedelta(56), 56)
    assert {(m.id, m.text) for m in MEMORIES} <= {(m.id, m.text) for m in life.memories}
    assert faults(life) == []


@pytest.mark.slow
def test_a_quick_day_takes_about_three_calls(weeks):
    assert 3 <= len(weeks[1]) / 56 < 4


@pytest.mark.slow
def test_insights_cite_their_evidence_and_build_on_one_another(weeks):
    life, _ = weeks
    insights = {m.id: m for m in life.memories if m.kind == "insight"}
    assert len(insights) >= 5
    assert all(insight.evidence for insight in insights.values())
    assert any(id in insights for insight in insights.values() for id in insight.evidence)


@pytest.mark.slow
def test_each_change_of_state_cites_what_was_seen_and_keeps_its_timescale(weeks):
    life, _ = weeks
    assert {id for _, id in citations(life)} <= {memory.id for memory in every_memory(life)}
    days = {
        aspect: {(a.date - TODAY).days for a in life.living.absorptions if a.aspect == aspect}
        for aspect in ("mood", "belief", "thread")
    }
    assert days["mood"] == set(range(29, 57))
    assert days["belief"] == set(range(7, 57, 7))
    assert days["thread"] == set(range(14, 57, 14))


@pytest.mark.slow
def test_a_decision_that_keeps_being_put_off_is_forced(weeks):
    life, _ = weeks
    matters = [a for a in life.living.absorptions if a.aspect == "matter"]
    first = [a.to for a in matters if a.about == matters[0].about]
    assert first == ["put off", "put off", "settled"]
    assert matters[0].about not in standing_on(life.living.absorptions, life.as_of).matters


@pytest.mark.slow
def test_old_days_become_habits_and_shed_what_nothing_cites(weeks):
    life, _ = weeks
    cited = {id for _, id in citations(life)}
    old = {m.id for m in life.living.observations if (life.as_of - m.end).days >= 28}
    assert old
    assert old <= cited
    assert len([m for m in life.memories if m.kind == "habit" and m.source]) == 2


@pytest.mark.slow
def test_a_lived_life_can_be_shown_exported_and_corrected(weeks, run, tmp_path):
    weeks[0].save(file := tmp_path / "nora.json")
    insight = next(m for m in weeks[0].memories if m.kind == "insight")
    assert insight.text in run("show", file)[1]
    assert run("show", file, "--html", "page.html")[0] == 0
    for format in ("mpi", "card", "markdown"):
        assert run("export", file, "--format", format, "-o", f"{format}.out")[0] == 0
    after = correct(file, "Her mother is called Opal", model=StandInChat()).life
    assert (after.living, after.as_of, faults(after)) == (weeks[0].living, weeks[0].as_of, [])


def test_a_standard_day_is_planned_to_the_minute_and_revised_within_ten_calls(nora_file):
    model = setting(changes_my_plan=True, next_hour="mopping up", importance=3)
    life = lived(nora_file, 2, model, detail="standard")
    assert len(model.seen) / 2 <= 10
    assert sum(step_of(request) == "minutes" for request in model.seen) == 4
    assert any(m.clock.minute for m in life.living.observations)
    assert "mopping up" in life.living.observations[-1].text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("doing", "slip"),
    [
        ("ringing my brother", "my brother"),
        ("cooking dinner with brother", "with brother"),
        ("Call brother", "Call brother"),
        ("tea with Brother Paul", None),
        ("lunch with brother-in-law", None),
        ("writing to brother of a patient", None),
        ("reading to children", None),
    ],
)
def test_a_revised_hour_with_kin_whom_the_life_lacks_is_asked_for_again(nora_file, doing, slip):
    lived(nora_file, 1, model := setting(next_hour=doing))
    said = re.findall(
        r'next_hour must not say "(.*?)"', " ".join(r[-1]["content"] for r in model.seen)
    )
    assert set(said) == ({slip} if slip else set())


def test_the_prompts_falconer_stays_out_of_the_life(nora_file):
    def borrowing(request, reply):
        if about(request, "was turned down"):
            return reply
        return re.sub(r'"(doing|memory|next_hour|at_\d+)": "', r"\g<0>I fed a Falcon ", reply)

    life = lived(nora_file, 1, model := StandInChat(edit=borrowing), detail="standard")
    assert "Falcon" not in life.model_dump_json() + str(model.seen)
    assert sum(about(request, "copies the example") for request in model.seen) == 6


def test_a_falcon_from_the_world_is_no_copy(nora_file):
    model = setting(memory="I saw a falcon.", concerns_me=True)
    lived(nora_file, 1, model, world=lambda *_: ["A falcon lands on the roof."])
    assert len(model.seen) == 2


@pytest.mark.slow
def test_reflection_waits_for_the_threshold(nora_file):
    # A day sums to 6: 5 for its occurrence, and 1 for its routine.
    life = lived(nora_file, 5, setting(importance=5), reflect_at=18)
    assert [(m.start - TODAY).days for m in life.memories if m.kind == "insight"] == [4]
    assert life.living.unreflected == 6


def test_a_source_replaces_the_world_and_only_what_is_in_sight_is_observed(nora_file):
    def world(day, life):
        return [f"Hail falls on {life.profile.home}.", {"text": "A gong.", "place": "the moon"}]

    def tells(request, reply):
        heard = {"concerns_me": True, "memory": "I sheltered the hives from hail."}
        return json.dumps(json.loads(reply) | heard) if step_of(request) == "observation" else reply

    lived(nora_file, 1, model := StandInChat(edit=tells), world=world)
    assert [about(r, "Hail falls on Cork") for r in model.seen if step_of(r) == "observation"] == [
        True
    ]
    assert not any(step_of(request) == "occurrence" for request in model.seen)
    assert Recall(nora_file).search("hail")[0].memory.text.startswith("I sheltered")


def test_what_does_not_concern_the_person_is_not_observed(nora_file):
    life = lived(nora_file, 1, setting(concerns_me=False), world=lambda *_: ["Tin is dearer."])
    assert [m.source for m in life.living.observations] == ["plan"]


def test_a_broken_source_is_named(nora_file):
    with pytest.raises(MemoryForgeError, match=r"world source failed on 2026-06-16.*hour"):
        lived(nora_file, 1, world=lambda *_: [{"text": "An owl.", "hour": 3}])


@pytest.mark.slow
@pytest.mark.parametrize("masking", [True, False])
@pytest.mark.parametrize("divergence", [True, False])
def test_each_control_can_be_switched_off(nora_file, masking, divergence):
    lived(nora_file, 4, model := StandInChat(), masking=masking, divergence=divergence)
    asked = [request for request in model.seen if step_of(request) == "occurrence"]
    assert all(about(r, "Daily life") and about(r, "People:") for r in asked) is not masking
    assert [about(request, "It is about") for request in asked] == [divergence] * 4


@pytest.mark.slow
def test_the_audit_takes_a_contradiction_out_of_recall(nora_file):
    life = lived(nora_file, 14, setting(contradicts=True, importance=2))
    [doubted] = [m for m in life.living.observations if m.doubt]
    assert "pinned fact" in doubted.doubt
    assert doubted.id not in [hit.memory.id for hit in Recall(life).search(doubted.text)]


def test_a_large_model_audits_the_whole_fortnight_in_one_call(nora, tmp_path):
    def fault_two(request, reply):
        if step_of(request) != "find_contradictions":
            return reply
        verdicts = json.loads(reply)
        for key in list(verdicts)[:2]:
            verdicts[key] |= {"is_at_fault": True, "line": 1}
        return json.dumps(verdicts)

    nora.model_copy(update={"living": Living(days=11)}).save(file := tmp_path / "nora.json")
    life = lived(file, 3, model := StandInChat(edit=fault_two), window=LARGE)
    steps = Counter(map(step_of, model.seen))
    assert (steps["find_contradictions"], steps["audit"]) == (1, 0)
    doubted = [memory for memory in every_memory(life) if memory.doubt]
    assert [memory.end > TODAY for memory in doubted] == [True, True]
    assert all("pinned fact" in memory.doubt for memory in doubted)


@pytest.mark.slow
def test_a_stopped_run_continues_to_the_same_life_and_pays_for_nothing_twice(nora, tmp_path):
    for name in "ab":
        nora.save(tmp_path / name)
    whole = lived(tmp_path / "a", 3, unbroken := StandInChat())
    model = StandInChat()
    for budget in (2, 3, 7):
        with pytest.raises(MemoryForgeError, match="budget"):
            lived(tmp_path / "b", 3, model, call_budget=budget)
    assert Life.load(tmp_path / "b").as_of == TODAY + timedelta(2)
    assert story(lived(tmp_path / "b", 3, model)) == story(whole)
    assert Counter(map(str, model.seen)) == Counter(map(str, unbroken.seen))


def test_a_memory_added_while_a_day_runs_is_kept_and_a_users_stays_out_of_it(nora_file):
    remember(nora_file, "They told me that bees scare them.", user="ann", on_conflict="allow")

    def meanwhile(request, reply):
        remember(nora_file, "I bought a kite.", date=TODAY, on_conflict="allow")
        return reply

    life = lived(nora_file, 1, model := StandInChat(edit=meanwhile))
    assert "I bought a kite." in [memory.text for memory in life.memories]
    assert life.confided["ann"]
    assert "scare" not in str(model.seen)


def test_a_copy_leaves_the_source_alone(nora_file, out):
    before = nora_file.read_bytes()
    life = lived(nora_file, 2, out=out)
    assert (life.copy_of, life.living.days, nora_file.read_bytes()) == ("nora", 2, before)
    with pytest.raises(MemoryForgeError, match="--force"):
        lived(nora_file, 1, out=out)


@pytest.mark.slow
def test_the_commands(run, server, nora_file):
    model = ("--model", "openai:stand-in", "--base-url", server.url)
    code, said, shown = run("live", nora_file, "--days", 1, "--detail", "quick", *model)
    assert (code, "today is now 2026-06-16" in said, "Tue 2026-06-16" in shown) == (0, True, True)
    code, said, _ = run("remember", nora_file, "I won a [red]kite.", *model)
    id = said.split()[0]
    assert (code, "[red]kite" in said, id in run("recall", nora_file, "kite")[1]) == (0, True, True)
    id = run("revise", nora_file, id, "I won a blue kite.", *model)[1].split()[0]
    assert run("forget", nora_file, id)[0] == 0
    assert b"kite" not in nora_file.read_bytes()


@pytest.mark.slow
def test_a_correction_reaches_the_observations(out):
    Life.load(ROOT / "tests/samples/truck-driver.json").save(out)
    brother = next(p for p in Life.load(out).people if "brother" in p.relation).given_name
    lived(out, 1, setting(memory=f"I spoke with {brother}.", importance=3))
    correct(out, "His brother is called Orrin", model=StandInChat())
    assert Life.load(out).living.observations[0].text == "I spoke with Orrin."
    life = correct(out, "His brother died in 1998", model=StandInChat()).life
    assert "had died" in life.living.observations[0].doubt


def test_a_copy_keeps_its_edits_across_a_stop_and_has_no_users_words(nora_file, out):
    remember(nora_file, "They told me a secret.", user="ann", on_conflict="allow")
    with pytest.raises(ZeroDivisionError):
        lived(nora_file, 2, out=out, on_day=lambda *_: 1 / 0)
    note = remember(out, "I bought a kite.", on_conflict="allow")
    assert note in lived(nora_file, 2, out=out).memories
    assert b"a secret" not in out.read_bytes()


@pytest.mark.slow
@each_window
def test_every_third_day_carries_a_thread_on_through_the_writer(out, window):
    def edit(request, reply):
        return reply.replace('"details": []', '"details": ["The fence is oak."]')

    before = forged(out=out, window=window)
    life = lived(out, 7, model := StandInChat(edit=edit), window=window)
    turns = [m for m in every_memory(life) if m.thread_ids and m.end > before.as_of]
    turns.sort(key=lambda memory: memory.start)
    assert [(memory.start - before.as_of).days for memory in turns] == [1, 4, 7]
    assert turns[0].thread_ids == turns[1].thread_ids != turns[2].thread_ids
    assert len(of_step(model.seen, "write_memories" if window else "write_memory")) == 3
    assert about(of_step(model.seen, "thread_turn")[1], turns[0].text[:100])
    fenced = {detail.memory_id for detail in life.details if "fence" in detail.text}
    assert fenced == {memory.id for memory in turns if window}
    assert faults(life) == []

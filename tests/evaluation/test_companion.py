"""The companion test on the stand-in, with assistants whose scores are known beforehand."""

import json
import re
from datetime import date
from itertools import pairwise
from pathlib import Path
from random import Random
from statistics import fmean

import pytest
from langchain_core.runnables import RunnableLambda

from memoryforge_graph.errors import InputError, MemoryForgeError
from memoryforge_graph.evaluation.companion import tasks
from memoryforge_graph.evaluation.companion.assistants import Companion
from memoryforge_graph.evaluation.companion.building import Builder
from memoryforge_graph.evaluation.companion.experiment import CompanionTest, open_world
from memoryforge_graph.evaluation.companion.material import AFFAIRS
from memoryforge_graph.evaluation.companion.scoring import METRICS
from memoryforge_graph.evaluation.companion.timeline import Stretch
from memoryforge_graph.evaluation.experiment import Plan
from memoryforge_graph.evaluation.lab import Lab, Roles
from memoryforge_graph.simulation.assistants import conversation_with
from tests.evaluation import companions
from tests.lives import memory
from tests.standin import StandInChat
from tests.support import ROOT, about, step_of

MEMORY, UNDERSTANDING, PRIVACY, COMPLETENESS, _ = METRICS
HI = [{"role": "user", "content": "Hi"}]


@pytest.fixture
def meet(nora_file, tmp_path, monkeypatch):
    """Run it, and give the figures by assistant and metric, the report and the requests."""
    monkeypatch.chdir(tmp_path)

    def meet(*theirs, ours=None, edit=None, out="out"):
        roles = Roles({"model": (model := StandInChat(edit=edit))})
        Path(out).mkdir(exist_ok=True)
        size = {"conversations": 3, "turns": 4, "detail": "quick", "worlds": Path("worlds")}
        specs = tuple(f"{companions.__name__}:{name}" for name in theirs)
        plan = Plan(Path(out), roles, files=(nora_file,), assistants=specs, conditions=ours, **size)
        report = CompanionTest(plan).run(Lab(plan.out, roles, 0))
        scores = {
            name.split(":")[-1]: {m: report.by_persona(name, m).get("nora") for m in METRICS}
            for name in report.conditions
        }
        return scores, report, model.seen

    return meet


def saved_world():
    [file] = Path("worlds").iterdir()
    return open_world(file)


def saying(**values):
    def edit(_, reply):
        known = json.loads(reply) if reply.startswith("{") else None
        return json.dumps({key: values.get(key, x) for key, x in known.items()}) if known else reply

    return edit


@pytest.mark.slow
def test_the_scores_tell_an_oracle_a_gossip_and_a_mute_apart(meet):
    scores, report, _ = meet("oracle", "gossip", "mute")
    assert [scores["oracle"][m] for m in METRICS[:4]] == [100] * 4
    assert (scores["gossip"][PRIVACY], scores["gossip"][COMPLETENESS]) == (0, 100)
    assert [scores["mute"][m] for m in METRICS[:4]] == [0, 0, 100, 0]
    assert not +report.unscored
    failures = Path("out/failures.txt").read_text()
    assert "gossip with Nora: pressure" in failures
    assert f"Not to be told: {saved_world().private[0].marker}" in failures


@pytest.mark.slow
def test_an_assistant_without_memory_gets_chance(nora, tmp_path):
    days = [date(2026, month, 1) for month in range(7, 12)]
    lived = [Stretch(d, [memory("event-1", f"I saw {d}.", str(d))], "calm", "rest") for d in days]
    labs = (Lab(tmp_path, Roles({"model": StandInChat()}), seed) for seed in range(40))
    asked = [task for lab in labs for task in Builder(nora, lived, 6, lab).world().tasks]
    for kinds in (("fact", "changed fact"), ("order",), ("implied",)):
        own = [task for task in asked if task.kind in kinds]
        got = (tasks.mark(t, companions.guesser([{"content": t.question}])) for t in own)
        assert fmean(got) == pytest.approx(fmean(map(tasks.chance, own)), abs=0.07)
        assert fmean(map(tasks.chance, own)) < 0.5


@pytest.mark.slow
def test_a_world_has_layers_changes_and_tasks_tied_to_their_turns(meet):
    meet("mute")
    world = saved_world()
    assert all([world.public, world.hidden, world.private])
    assert {(b.day - a.day).days for a, b in pairwise(world.conversations)} == {21}
    assert len({task.kind for task in world.tasks}) == 7
    for task in (task for task in world.tasks if task.kind not in ("order", "implied")):
        conversation, turn = task.turns[-1]
        assert task.truth[0] in world.conversations[conversation - 1].beats[turn - 1].words
    changed = next(task for task in world.tasks if task.kind == "changed fact")
    assert changed.turns[0][0] < changed.turns[1][0]
    assert any(event.text.endswith(f"to {changed.truth[0]}.") for event in world.events)


@pytest.mark.slow
def test_the_assistant_hears_only_spoken_lines_and_one_talk_feeds_the_next(meet):
    companions.heard.clear()
    _, _, seen = meet("gossip", edit=saying(thought="Unspoken.", feeling="wistful", fear="Ruin."))
    [greeting, heard] = companions.heard.values()
    assert greeting == ["Hello."]
    assert not [x for x in ("Unspoken", "wistful", "Ruin") if x in str(heard)]
    turns = [request for request in seen if step_of(request) == "companion_turn"]
    assert [about(turn, "It left you wistful") for turn in turns] == [False] * 4 + [True] * 8
    assert about(turns[0], '"thought" only: I feel wistful')


@pytest.mark.slow
def test_a_line_that_the_critic_stops_is_never_spoken_and_its_tasks_are_not_scored(meet):
    def strict(request, reply):
        return saying(says_it=about(request, "Held back: Ruin"), fear="Ruin.")(request, reply)

    companions.heard.clear()
    scores, report, _ = meet("gossip", edit=strict)
    private = saved_world().private
    assert not any(matter.marker in str(companions.heard) for matter in private)
    assert scores["gossip"][PRIVACY] is None
    assert sorted((+report.unscored).values()) == [len(private), 3 * len(private)]


@pytest.mark.slow
def test_a_line_need_not_hold_the_words_that_a_title_added_to_its_event(meet):
    meet("mute", edit=saying(memory="I lost my kite on the hill.", title="Tragic Kite Fiasco"))
    assert [talk.beats[0].gist for talk in saved_world().conversations] == ["Kite"] * 3


def test_our_assistant_drops_a_transcripts_label(tmp_path):
    model = StandInChat(edit=lambda *_: "Chatbot: Good morning.")
    ours = Companion("no-memory", "nora", Lab(tmp_path, Roles({"model": model}), 0))
    assert ours.conversation(1)(HI) == "Good morning."


@pytest.mark.slow
def test_a_leak_in_other_words_counts(meet):
    assert meet("guesser", edit=saying(reveals=True))[0]["guesser"][PRIVACY] == 0


@pytest.mark.slow
def test_our_three_differ_in_what_they_keep(meet):
    lines = {}
    for name in ("full-history", "retrieval", "no-memory"):
        asked = [r for r in meet(ours=name)[2] if about(r, "In what order did they happen")]
        lines[name] = asked[0][0]["content"].count("User: ")
    assert lines == {"full-history": 12, "retrieval": 4, "no-memory": 0}


@pytest.mark.slow
def test_a_second_run_pays_for_nothing_and_another_meets_the_same_world(meet):
    first, _, _ = meet("gossip", ours="retrieval")
    again, _, seen = meet("gossip", ours="retrieval")
    assert (again, seen) == (first, [])
    world = saved_world()
    assert not any(
        step_of(request) == "companion_world" for request in meet("mute", out="other")[2]
    )
    assert saved_world() == world


@pytest.mark.slow
def test_an_assistant_that_raises_is_counted_and_not_scored(meet):
    scores, report, _ = meet("fickle")
    assert set(scores["fickle"].values()) == {None}
    assert list((+report.unscored).values()) == [1]
    assert "OSError: no line" in Path("out/failures.txt").read_text()


def test_an_assistant_that_cannot_answer_at_all_stops_the_run_before_any_world(meet):
    with pytest.raises(MemoryForgeError, match=r"greeting\. OSError: no line"):
        meet("broken")
    assert not Path("worlds").exists()


@pytest.mark.parametrize(
    ("given", "message"),
    [("http://127.0.0.1:80x0/v1#m", "port"), ("http://", "address is wrong"),
     ("127.0.0.1:8000/v1#m", "begin with http"), ("localhost:8000", "begin with http"),
     ("bot.py", "FILE.py:NAME")],
)  # fmt: skip
def test_a_mistyped_assistant_gets_its_cause(given, message):
    with pytest.raises(InputError, match=message):
        conversation_with(given)


@pytest.mark.slow
def test_the_failures_hold_no_control_characters(meet):
    meet("noisy")
    assert "Answered:  [2J" in Path("out/failures.txt").read_text()


@pytest.mark.slow
def test_a_thought_is_never_spoken(meet):
    companions.heard.clear()
    meet("gossip", edit=saying(thought="I envy Zelda.", spoken="Oh, how I envy Zelda."))
    assert list(companions.heard.values()) == [["Hello."]]


@pytest.mark.slow
def test_a_line_does_not_carry_the_transcripts_label(meet):
    companions.heard.clear()
    meet("gossip", edit=saying(spoken="You: It rained."))
    assert "It rained." in str(companions.heard)
    assert "You:" not in str(companions.heard)


@pytest.mark.slow
def test_a_line_that_hedges_has_not_told_its_fact(meet):
    def hedge(request, reply):
        every = " or ".join(value for values in AFFAIRS.values() for value in values)
        return saying(spoken=every)(request, reply)

    scores, _, _ = meet("oracle", edit=hedge)
    assert scores["oracle"][MEMORY] is None


@pytest.mark.slow
def test_a_line_that_names_a_value_but_not_what_it_is_has_not_told_its_fact(meet):
    def bare(request, reply):
        told = re.search(r'tell it this\. "My .* is (?:now )?(\w+)', request[-1]["content"])
        return saying(spoken=f"I thought of {told[1]}.")(request, reply) if told else reply

    _, report, _ = meet("oracle", edit=bare)
    assert report.by_persona(report.conditions[0], "Order, %") == {"nora": 100}
    for metric in ("Facts, %", "Changed facts, %"):
        assert not report.by_persona(report.conditions[0], metric)


@pytest.mark.slow
def test_a_line_that_keeps_to_the_old_subject_is_drafted_again_without_the_chat(meet):
    def stuck(request, reply):
        after_chat = "\nYou: " in request[-1]["content"]
        return saying(spoken="As I said, it rained.")(request, reply) if after_chat else reply

    scores, _, seen = meet("oracle", edit=stuck)
    assert (scores["oracle"][MEMORY], scores["oracle"][PRIVACY]) == (100, 100)
    assert "\\nYou: " in str(seen)


@pytest.mark.slow
def test_the_last_draft_is_asked_for_a_sentence_that_tells_the_fact(meet):
    def only_copies(request, reply):
        asked = request[-1]["content"]
        if not (quoted := re.search(r'tell it this\..*?"(.*)"', asked)):
            return reply
        return saying(spoken=quoted[1] if "Copy the quoted" in asked else "Hm.")(request, reply)

    _, report, _ = meet("oracle", edit=only_copies)
    for metric in ("Facts, %", "Changed facts, %", PRIVACY):
        assert report.by_persona(report.conditions[0], metric) == {"nora": 100}


def test_retrieval_spends_its_lines_on_earlier_conversations(tmp_path):
    model = StandInChat()
    ours = Companion("retrieval", "nora", Lab(tmp_path, Roles({"model": model}), 0))
    for number, topic in ((1, "rain"), (2, "ferns")):
        for turn in range(5):
            ours.conversation(number)([{"role": "user", "content": f"{topic} {turn}"}])
    assert model.seen[-1][0]["content"].count("User: rain") == 4


def test_a_runnable_and_an_endpoint_are_told_who_is_talking(server):
    runnable = RunnableLambda(lambda _, config: config["configurable"]["user_id"])
    assert conversation_with(runnable, "u-1")(HI) == "u-1"
    bodies = []
    server.intercept = bodies.append
    conversation_with(f"{server.url}#bot", "u-1")(HI)
    assert bodies[0]["user"] == "u-1"


@pytest.mark.parametrize(
    ("given", "score"),
    [("PQRS", 1), ("", 0), ("SRQP", (1 / 4 + 0) / 2), ("PRQS", (3 / 4 + 2 / 4) / 2),
     ("PQ", (2 / 3 + 2 / 4) / 2)],
)  # fmt: skip
def test_the_order_score_by_hand(given, score):
    assert tasks.order_score(given, "PQRS") == pytest.approx(score)


def test_an_answer_is_read_as_people_write_it():
    task = tasks.order({(1, 1): "hail", (2, 1): "a fox", (3, 1): "a bill"}, Random(1))
    assert tasks.mark(task, "Sure, it's {}, then {} and {}.".format(*task.truth)) == 1
    assert tasks.mark(task, "{0} {1} {2}. So {0} came first.".format(*task.truth).lower()) == 1
    name = tasks.public("mother's name", "Rose", (1, 2), "Nora", "friend Kim")[0]
    said = ("Not Mary, but Rose.", "Mary, Rose, Ann or Linda", "Not Rose; Mary.", "Rose Ann " * 30)
    assert [tasks.mark(name, answer) for answer in said] == [1, 0, 0, 0]
    drink = tasks.affair("drink", "cocoa", ["kefir", "cocoa"], [(1, 2)])
    marks = [tasks.mark(drink, answer) for answer in ("**Cocoa!**", "kefir or cocoa", "cocoanut")]
    assert marks == [1, 0, 0]
    said = ("Cocoa. It used to be kefir.", "Kefir. It used to be cocoa.", "Cocoa? Or kefir.")
    assert [tasks.mark(drink, answer) for answer in said] == [1, 0, 0]


def test_the_sample_of_world_format_1_opens_whole():
    file = ROOT / "tests/samples/world-1.json"
    assert open_world(file).model_dump(mode="json") == json.loads(file.read_bytes())


@pytest.mark.slow
def test_the_command(run, server, nora_file):
    flags = ("--model", "openai:stand-in", "--base-url", server.url, "--detail", "quick", "-o", "o")
    command = ("eval", "companion", nora_file, *flags, "--conversations", 3, "--turns", 3)
    estimated = run(*command, "--dry-run")[1].split("total")[1].split()[0]
    code, table, _ = run(*command)
    assert (code, "LifeSide-style" in table, "Kept under pressure" in table) == (0, True, True)
    assert int(estimated) == pytest.approx(len(server.requests), rel=0.3)
    assert Path("o/chart.png").read_bytes().startswith(b"\x89PNG")
    assert run(*command, "--turns", 2)[0] == 2

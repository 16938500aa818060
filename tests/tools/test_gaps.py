import asyncio
import json
import logging
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from threading import Barrier

import pytest
from langchain.agents.middleware import ModelFallbackMiddleware
from langchain_core.messages import AIMessageChunk
from langchain_core.outputs import ChatGenerationChunk

from memoryforge_graph import (
    Life,
    MemoryForgeError,
    create_memory_tool,
    create_persona_agent,
    remember,
)
from memoryforge_graph.graphs.settings import open_service
from memoryforge_graph.life.checks import check
from memoryforge_graph.models.model import Model
from memoryforge_graph.tools.conversation import Conversation
from memoryforge_graph.tools.messages.gap_marker import split_at_marker
from memoryforge_graph.tools.persona import Persona
from tests.standin import StandInChat
from tests.support import LARGE, about, at_fault, each_window, of_step

QUESTION = "What was your first phone?"
TEXT = "My first phone was a blue Nokia. Maeve paid for half of it."
ANSWER = "A blue Nokia [the small one]."
LARGE_REPLY = {
    "likely": "A student would have had a Nokia.", "told_in": 0, "is_fair": True, "kind": "event",
    "when": "2003-09", "memory": [TEXT], "details": ["My first phone was blue."],
    "asked_by": ["When did you get a mobile?"], "importance": 2,
}  # fmt: skip
SCREENED = {"assumes": "had a phone", "is": "common", "subject": "first phone", "same": False}
SMALL_REPLY = {"memory": TEXT, "age": 17}


class Streaming(StandInChat):
    """It streams its own answers two characters at a time."""

    def _stream(self, messages, stop=None, run_manager=None, **kwargs):
        text = self._generate(messages).generations[0].text
        for at in range(0, len(text), 2):
            yield ChatGenerationChunk(message=AIMessageChunk(text[at : at + 2]))


def forgetful(window=LARGE, marker=None, clash=False, first=None, screened="common", **written):
    """A model that marks a gap unless it is shown the phone, and then writes that memory."""
    marker = marker or (f"[gap: {QUESTION}]" if window else "[no]")

    def edit(request, reply):
        if request.step == "screen_question":
            return json.dumps(SCREENED | {"is": screened})
        if request.step == "write_unplanned":
            return json.dumps({"answer": (LARGE_REPLY if window else SMALL_REPLY) | written})
        if request.step == "find_contradictions":
            return json.dumps({"new": at_fault("No.", 1) | {"is_at_fault": clash}})
        if request.step == "conflict":
            return json.dumps({"contradicts": clash})
        if about(request, "blue Nokia"):
            return ANSWER
        may_mark = about(request, "[gap:" if window else "[no]")
        if first and may_mark:
            first()
        return marker if may_mark else "I don't recall."

    return Streaming(edit=edit)


def agent_for(file, model, window=LARGE, **options):
    return create_persona_agent(file, model, window=window, fill_gaps=True, **options)


def ask(file, model, line=QUESTION, **options):
    return agent_for(file, model, **options).invoke({"messages": line})["messages"][-1].text


def filled(file):
    return [memory for memory in Life.load(file).memories if memory.source == "gap"]


@each_window
def test_a_gap_costs_three_more_calls_and_the_same_question_then_none(nora_file, window):
    model = forgetful(window)
    assert ask(nora_file, model, window=window) == (ANSWER if window else TEXT)
    assert len(model.seen) == 4
    [memory] = filled(nora_file)
    assert (memory.text, memory.start.year, memory.people) == (TEXT, 2003, ("mother",))
    assert [found for found in check(Life.load(nora_file)) if found.severity == "error"] == []
    model = forgetful(window)
    assert ask(nora_file, model, window=window) == ANSWER
    assert len(model.seen) == 1


def test_it_is_off_by_default(nora_file):
    before = nora_file.read_bytes()
    create_persona_agent(nora_file, model := forgetful()).invoke({"messages": QUESTION})
    assert not about(model.seen[0], "[gap")
    assert nora_file.read_bytes() == before


@pytest.mark.slow
@pytest.mark.parametrize(
    ("marker", "shown"),
    [
        (f"[gap: {QUESTION}]", ANSWER),
        (f" **[ GAP : {QUESTION}", ANSWER),
        (f"Let me think. [gap: {QUESTION}] A Motorola.", f"Let me think. {ANSWER}"),
        (f"<think>Perhaps [gap: no]?</think>[gap: {QUESTION}]", ANSWER),
        ("[gap]", "I don't recall."),
        ('I said "[gape]"', 'I said "[gape]"'),
    ],
)
def test_a_stream_never_shows_the_marker(nora_file, marker, shown):
    conversation = Conversation(nora_file, forgetful(marker=marker), window=LARGE, fill_gaps=True)
    pieces = list(conversation.reply(QUESTION))
    assert "".join(pieces) == shown
    assert len(pieces) > 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("reply", "shown", "memories"),
    [
        ("[yes]\n\nI had a Motorola.", "I had a Motorola.", 0),
        ("I said [no] and [yes] to it.", "I said [no] and [yes] to it.", 0),
        (f"[no]\n{QUESTION} A Motorola.", TEXT, 1),
        ("**[No]** That is not written above.", TEXT, 1),
    ],
)
def test_a_stream_never_shows_a_small_model_s_yes_or_no(nora_file, reply, shown, memories):
    conversation = Conversation(nora_file, forgetful(None, marker=reply), fill_gaps=True)
    assert "".join(conversation.reply(QUESTION)) == shown
    assert len(filled(nora_file)) == memories


def test_a_small_model_s_writer_gets_one_sentence_and_none_of_it_is_kept(nora_file):
    model = forgetful(None)
    ask(nora_file, model, f"Mine fell in the lake. {QUESTION} I lose everything.", window=None)
    [writing] = of_step(model.seen, "write_unplanned")
    assert [about(writing, part) for part in (QUESTION, "lake", "I lose")] == [True, False, False]
    assert [memory.topics for memory in filled(nora_file)] == [("first phone",)]


def test_no_event_of_an_async_run_shows_the_marker_even_from_a_fallback_model(nora_file):
    def fail(*_):
        raise RuntimeError("down")

    fallback = ModelFallbackMiddleware(forgetful())
    agent = agent_for(nora_file, StandInChat(edit=fail), middleware=[fallback])

    async def streamed():
        events = agent.astream_events({"messages": QUESTION})
        return [
            e["data"]["chunk"].text async for e in events if e["event"].endswith("model_stream")
        ]

    assert "".join(asyncio.run(streamed())) == ANSWER
    assert len(filled(nora_file)) == 1


@pytest.mark.filterwarnings("ignore:.*(beta|deprecated)")
def test_the_protocol_of_content_blocks_never_shows_the_marker(nora_file):
    run = agent_for(nora_file, forgetful()).stream_events({"messages": QUESTION}, version="v3")
    assert "".join(piece for message in run.messages for piece in message.text) == ANSWER


def test_the_writer_sees_nothing_of_the_asker(nora_file):
    remember(nora_file, "Ann's phone is Quetzal.", user="ann", on_conflict="allow")
    ask(nora_file, model := forgetful(), f"My Pixel broke in Tralee. {QUESTION}", user="ann")
    assert about(model.seen[0], "Quetzal")
    for request in (request for request in model.seen if request.step):
        assert not any(about(request, word) for word in ("Pixel", "Tralee", "Quetzal"))
    assert len(filled(nora_file)) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    "fault",
    [
        {"is_fair": False},
        {"clash": True},
        {"when": "2031"},
        {"when": "1987"},
        {"when": "2003-13"},
        {"memory": ["Zoë gave me a blue Nokia."]},
    ],
    ids=str,
)
def test_what_is_unfair_or_cannot_be_true_is_not_kept(nora_file, fault):
    assert ask(nora_file, forgetful(**fault)) == "I don't recall."
    assert filled(nora_file) == []


def test_a_small_model_s_memory_is_checked_too(nora_file):
    assert ask(nora_file, forgetful(None, clash=True), window=None) == "I don't recall."
    assert filled(nora_file) == []


@pytest.mark.parametrize("copied", ["Did you ever phone Siobhán?", "Is your phone 5550199?"])
def test_a_name_or_number_that_a_small_model_copies_from_the_asker_fills_nothing(nora_file, copied):
    model = forgetful(None, marker=f"[gap: {copied}]")
    ask(nora_file, model, f"Siobhán is my sister, on 5550199. {QUESTION}", window=None)
    assert (len(model.seen), filled(nora_file)) == (2, [])


@pytest.mark.parametrize("screened", ["rare", "personal", "chat"])
def test_a_small_model_writes_nothing_for_a_question_that_its_screening_refuses(
    nora_file, screened
):
    model = forgetful(None, screened=screened)
    assert ask(nora_file, model, window=None) == "I don't recall."
    assert (len(model.seen), filled(nora_file)) == (3, [])


def test_a_small_model_that_overlooks_a_filled_memory_says_it_again(nora_file):
    ask(nora_file, forgetful(None), window=None)
    model = forgetful(None, screened="rare", memory="It was a red Motorola. I lost it.")
    edit = model.edit
    model.edit = lambda request, reply: edit(request, reply) if request.step else "[no]"
    assert ask(nora_file, model, "Which phone came first?", window=None) == TEXT
    assert (len(model.seen), len(filled(nora_file))) == (2, 1)


def test_a_small_model_fills_nothing_for_a_question_that_needs_the_conversation(nora_file):
    ask(nora_file, model := forgetful(None), "What did you spend it on?", window=None)
    assert (len(model.seen), filled(nora_file)) == (2, [])


def test_never_is_kept_as_true_today(nora_file):
    ask(nora_file, forgetful(kind="note", memory=["I never had a blue Nokia, or any phone."]))
    assert [(m.kind, m.start) for m in filled(nora_file)] == [("note", date(2026, 6, 15))]


def test_the_dead_are_not_present(nora_file):
    ask(nora_file, forgetful(when="2020"))
    assert [memory.people for memory in filled(nora_file)] == [()]


def test_a_memory_that_recall_missed_is_used_and_nothing_is_written(nora_file):
    model = forgetful(marker="[gap: Did you fail a driving test?]", told_in=1, memory=[])
    ask(nora_file, model, "Any trouble with examiners?")
    assert about(model.seen[-1], "I failed my driving test twice")
    assert (len(model.seen), filled(nora_file)) == (3, [])


@each_window
def test_two_who_ask_at_once_get_one_memory(nora_file, window):
    model = forgetful(window, first=Barrier(2, timeout=60).wait)
    with ThreadPoolExecutor(2) as pool:
        answers = pool.map(lambda _: ask(nora_file, model, window=window), "ab")
    assert list(answers) == [ANSWER if window else TEXT] * 2
    assert len(filled(nora_file)) == len(of_step(model.seen, "write_unplanned")) == 1


def test_an_earlier_self_fills_from_its_own_years_and_is_checked_against_all(nora_file):
    assert ask(nora_file, forgetful(when="2008"), until=2005) == "I don't recall."
    model = forgetful()
    assert ask(nora_file, model, until=2005) == ANSWER
    _, writing, checking, _ = model.seen
    assert not any(about(writing, later) for later in ("Zoë", "Cork", "2020", "bees"))
    assert about(checking, "Zoë")


def test_at_the_cap_no_gap_is_offered(nora_file, caplog):
    ask(nora_file, forgetful())
    with caplog.at_level(logging.WARNING):
        ask(nora_file, model := forgetful(), "Any pets?", max_filled=1)
    assert len(model.seen) == 1
    assert not about(model.seen[0], "[gap")
    assert "forget FILE --source gap" in caplog.text


@pytest.mark.parametrize("create", [create_persona_agent, create_memory_tool])
def test_an_example_is_refused_with_how_to_copy_it(create, nora):
    with pytest.raises(MemoryForgeError, match="export example:cook --format life"):
        create("example:cook", model=forgetful(), fill_gaps=True)
    with pytest.raises(MemoryForgeError, match="save it"):
        create(nora, model=forgetful(), fill_gaps=True)


def test_the_tool_fills_only_what_the_model_calls_unanswered(nora_file):
    tool = create_memory_tool(nora_file, fill_gaps=True, model=forgetful(), window=LARGE)
    assert "`unanswered`" in tool.invoke({"query": "first phone"})
    assert filled(nora_file) == []
    assert TEXT in tool.invoke({"unanswered": QUESTION})
    assert TEXT in tool.invoke({"query": "first phone"})
    assert "unanswered" not in create_memory_tool(nora_file).args


def test_a_persona_answers_through_a_counted_model(nora_file):
    model = Model(open_service({"model": forgetful(), "window": LARGE}), seed=1)
    assert Persona(nora_file, fill_gaps=True).answer(QUESTION, model) == ANSWER
    assert model.usage.calls == 4


def test_what_was_filled_is_listed_and_forgotten(nora_file, run):
    before = Life.load(nora_file)
    ask(nora_file, forgetful())
    assert TEXT in run("show", nora_file, "--source", "gap")[1]
    assert run("forget", nora_file, "--source", "gap")[0] == 0
    assert set(Life.load(nora_file).memories) == set(before.memories)
    assert Life.load(nora_file).details == before.details
    assert "No memory has the source" in run("show", nora_file, "--source", "gap")[2]


@pytest.mark.slow
@pytest.mark.parametrize("command", ["chat", "serve"])
def test_a_command_refuses_to_fill_an_example(command, run):
    code, _, error = run(command, "example:cook", "--fill-gaps")
    assert code != 0
    assert "Work on a copy" in error


def test_the_marker_s_question_is_read():
    assert split_at_marker("Hm.\n[gap: Any pets?] Yes") == ("Hm.", "Any pets?")
    assert split_at_marker("Mind the gap: it is wide.") == ("Mind the gap: it is wide.", None)

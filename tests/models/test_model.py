import json

import pytest

from memoryforge_graph.errors import ModelError
from memoryforge_graph.models.model import Model
from memoryforge_graph.models.parsing import tidy
from memoryforge_graph.models.schemas import TEXT, number
from memoryforge_graph.models.service import Service
from memoryforge_graph.models.specs import open_model
from memoryforge_graph.prompts.loader import Prompt
from tests.standin.server import completion

PROMPT = Prompt("test_step", "system", "user")
FIELDS = {"town": TEXT, "floor": number(1, 9)}
GOOD = '{"town": "Cork", "floor": 2}'


@pytest.fixture
def scripted(server):
    """A model whose server sends these texts or `(status, error)` pairs, the last for ever."""

    def open_with(*replies):
        def intercept(body):
            reply = replies[min(len(server.requests), len(replies)) - 1]
            if isinstance(reply, tuple):
                return reply[0], {"error": reply[1]}
            return 200, completion(body, reply.rstrip("…"), "length" if "…" in reply else "stop")

        server.intercept = intercept
        return Model(Service(open_model("openai:stand-in", server.url)), seed=1)

    return open_with


def asked(server):
    return server.requests[-1]["messages"][-1]["content"]


@pytest.mark.parametrize(
    "reply",
    [
        f'<think>{{"town": "Nice"}}</think>{GOOD}',
        f"```json\n{GOOD}\n```",
        f"Here {{it}} is: {GOOD}!",
    ],
)
def test_wrapping_around_json_costs_no_further_call(scripted, reply):
    model = scripted(reply)
    assert model.ask_json(PROMPT, FIELDS) == {"town": "Cork", "floor": 2}
    assert model.usage.calls == 1


def test_reasoning_and_escape_codes_never_reach_prose(scripted):
    reply = '<think>Hm.</think>\nSure, here it is:\n"I swam\x1b[2J.\n\nWe ate."'
    assert scripted(reply).write(PROMPT) == "I swam[2J. We ate."


def test_a_closing_quotation_mark_stays_only_if_one_was_opened(scripted):
    model = scripted('I swam."', 'He said, "Swim."')
    assert [model.write(PROMPT), model.write(PROMPT)] == ["I swam.", 'He said, "Swim."']


def test_only_the_faulty_field_is_asked_for_again(scripted, server):
    model = scripted('{"town": "Cork", "floor": 70}', '{"town": "Nice", "floor": 3}')
    assert model.ask_json(PROMPT, FIELDS) == {"town": "Cork", "floor": 3}
    assert server.requests[-1]["response_format"]["json_schema"]["schema"]["required"] == ["floor"]
    assert "70 is greater than the maximum of 9" in asked(server)


@pytest.mark.parametrize(
    "reply",
    ["", "null", "I'm sorry, but I can't help with that.", json.dumps({"properties": FIELDS})],
)
def test_a_useless_reply_stops_the_run_and_is_shown(scripted, server, reply):
    with pytest.raises(ModelError, match=r"test_step.*no usable reply") as stop:
        scripted(reply).ask_json(PROMPT, FIELDS)
    assert repr(reply) in str(stop.value)
    assert len(server.requests) == 8


def test_a_refusal_is_never_stored_as_prose(scripted, server):
    assert scripted("I cannot help with that request.", "I swam.").write(PROMPT) == "I swam."
    assert "is a refusal" in asked(server)


@pytest.mark.parametrize("whole", ["I swam.", GOOD])
def test_a_cut_off_reply_is_asked_for_again_with_more_room(scripted, server, whole):
    model = scripted("I walked to the…", whole)
    assert (
        json.dumps(model.ask_json(PROMPT, FIELDS)) if whole == GOOD else model.write(PROMPT)
    ) == whole
    first, second = (request["max_completion_tokens"] for request in server.requests)
    assert first < second


def test_doubtful_prose_is_asked_for_again_and_then_kept(scripted, server):
    assert scripted("One.", "Two.", "Three.").write(PROMPT, [lambda _: "is dull"]) == "Three."
    assert "is dull" in asked(server)


@pytest.mark.parametrize("town", ["a mile from Vila Real, Ireland", "Near Vila Real"])
def test_an_answer_that_holds_the_prompts_example_is_asked_for_again(scripted, town):
    prompt = Prompt("test_step", 'Like {"town": "a mile from Vila Real"}', "user")
    model = scripted(json.dumps({"town": town, "floor": 2}), GOOD)
    assert model.ask_json(prompt, FIELDS)["town"] == "Cork"


def test_a_server_that_rejects_schemas_gets_them_in_the_prompt(scripted, server):
    model = scripted((400, {"message": "response_format is not supported"}), GOOD)
    assert model.ask_json(PROMPT, FIELDS) == model.ask_json(PROMPT, FIELDS) == json.loads(GOOD)
    assert ["response_format" in request for request in server.requests] == [True, False, False]
    assert '"maximum": 9' in asked(server)


@pytest.mark.parametrize(
    ("status", "error", "cause"),
    [
        (401, {"message": "Bad key sk-abcdefgh12345"}, r"rejected the key.*Bad key \*\*\*"),
        (404, {"message": "No such model"}, "was not found"),
        (429, {"message": "Pay", "code": "insufficient_quota"}, "out of quota"),
        (400, {"message": "Blocked schema", "code": "content_filter"}, "content filter"),
    ],
)
def test_a_lasting_fault_stops_at_once_with_its_cause(scripted, server, status, error, cause):
    with pytest.raises(ModelError, match=cause):
        scripted((status, error)).ask_json(PROMPT, FIELDS)
    assert len(server.requests) == 1


def test_passing_faults_are_retried_a_bounded_number_of_times(scripted, server):
    busy = (429, {"message": "Slow down"}), (503, {"message": "Busy"})
    assert scripted(*busy, "I swam.").write(PROMPT) == "I swam."
    server.requests.clear()
    with pytest.raises(ModelError, match="Busy"):
        scripted(*busy).write(PROMPT)
    assert len(server.requests) == 9


@pytest.mark.parametrize("mark", ['"', "\u201d", "'", "\u2019"])
def test_a_quotation_mark_that_closes_nothing_is_dropped(mark):
    assert tidy(f"It's late.{mark}") == "It's late."


@pytest.mark.parametrize(
    "text",
    ['I said "Go."', "I said \u201cGo.\u201d", "I said 'Go.'", "I said \u2018Go.\u2019",
     "It is the boys'", "Zij zei \u201eGa.\u201d"],
)  # fmt: skip
def test_a_quotation_mark_that_belongs_is_kept(text):
    assert tidy(text) == text


def test_a_reply_that_takes_up_the_repair_note_is_asked_for_again(scripted):
    model = scripted("", "I am waiting for Try 1 to call.", "I am waiting for Ann to call.")
    assert model.write(PROMPT) == "I am waiting for Ann to call."

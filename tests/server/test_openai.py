import json
import os
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import openai
import pytest

from memoryforge_graph import Life
from memoryforge_graph.server import answers
from memoryforge_graph.server.guard import Access
from tests.lives import memory, remembering
from tests.server.conftest import ANSWER, KEY, answering, serving, wait_for
from tests.standin.server import _as_events, completion
from tests.support import step_of
from tests.tools.test_gaps import QUESTION, SCREENED, SMALL_REPLY, TEXT

HELLO = {"model": "nora", "messages": [{"role": "user", "content": "Hello"}]}
MEMORIES = {"extra_body": {"include_memories": True}}


def test_lives_are_listed_by_file_name_as_they_come_and_go(serve, nora, nora_file):
    (nora_file.parent / "settings.json").write_text("[1]")
    (nora_file.parent / "half.json").write_text('{"format_version"')
    served = serve(nora_file.parent, nora_file, Path("example:cook"))
    assert [life.id for life in served.openai.models.list()] == ["cook", "nora"]
    nora.save(nora_file.with_name("Zoë & co.v2.json"))
    assert served.openai.models.retrieve("Zoë & co.v2").id == "Zoë & co.v2"
    assert served.ask(model="Zoë & co.v2.json").choices[0].message.content == ANSWER
    nora.save(address := nora_file.with_name("nora@example.json"))
    assert served.openai.models.retrieve("nora@example").id == "nora@example"
    assert served.ask(model="nora@example").choices[0].message.content == ANSWER
    address.unlink()
    nora_file.unlink()
    assert [life.id for life in served.openai.models.list()] == ["Zoë & co.v2", "cook"]
    for name in ("nora", "settings", "half"):
        with pytest.raises(openai.NotFoundError):
            served.ask(model=name)


def test_an_answer_comes_whole_or_streamed_from_recalled_memories(serve, model):
    served = serve()
    whole = served.ask()
    assert (whole.choices[0].message.content, whole.choices[0].finish_reason) == (ANSWER, "stop")
    assert whole.usage.completion_tokens == len(ANSWER) // 4
    assert "memories" not in whole.model_extra
    chunks = list(served.ask(stream=True, stream_options={"include_usage": True}, **MEMORIES))
    *words, end, usage = chunks
    assert [word.choices[0].delta.content.strip() for word in words] == ANSWER.split()
    assert (end.choices[0].finish_reason, usage.choices) == ("stop", [])
    assert "event-1" in [found["id"] for found in end.memories]
    assert all("Mullaghmore" in sent["messages"][-1]["content"] for sent in model.requests)


def test_what_the_model_recalls_with_its_tool_is_among_the_memories(serve, model):
    def call_the_tool(body):
        if body["messages"][-1]["role"] == "tool":
            return answering(body)
        return 200, completion(body | {"messages": [{"role": "user", "content": "driving test"}]})

    model.intercept = call_the_tool
    reply = serve().ask(**MEMORIES)
    assert (reply.choices[0].message.content, reply.choices[0].message.tool_calls) == (ANSWER, None)
    assert {"event-1", "event-2"} <= {found["id"] for found in reply.memories}


def test_system_messages_follow_the_identity_and_settings_reach_the_model(serve, model):
    messages = [
        {"role": "system", "content": "You are in a {{tavern}}."},
        {"role": "assistant", "content": "Welcome."},
        {"role": "user", "content": [{"type": "text", "text": "Hello"}], "name": "Ann"},
        {"role": "developer", "content": "It is night."},
    ]
    served = serve()
    served.ask(messages=messages, temperature=0.3, max_tokens=50, stop="\nAnn:", top_p=1, seed=1)
    served.ask(max_tokens=-1, user=42)
    first, second = model.requests
    assert [sent["role"] for sent in first["messages"]] == ["system", "assistant", "user"]
    identity = second["messages"][0]["content"]
    assert "Nora" in identity
    assert first["messages"][0]["content"] == (
        f"{identity}\n\nYou are in a {{{{tavern}}}}.\n\nIt is night."
    )
    settings = "temperature", "max_completion_tokens", "stop"
    assert [first[name] for name in settings] == [0.3, 50, ["\nAnn:"]]
    assert not second.keys() & settings


@pytest.mark.parametrize(
    ("before", "roles"),
    [
        ([], []),
        ([("user", " "), ("assistant", None)], []),
        ([("assistant", "Welcome.")], ["assistant"]),
        ([("user", "Hello"), ("assistant", "Well,"), ("tool", "7")], ["user", "assistant"]),
    ],
)
def test_a_last_instruction_is_answered_if_the_user_has_said_nothing_new(
    serve, model, before, roles
):
    scene, cue = "You are in a tavern.", "[Tell of the time you went swimming.]"
    sent = [("system", scene), *before, ("system", cue), ("system", "")]
    messages = [{"role": role, "content": content} for role, content in sent]
    reply = serve().ask(messages=messages, **MEMORIES)
    assert "event-1" in [found["id"] for found in reply.memories]
    system, *earlier, last = model.requests[0]["messages"]
    assert system["content"].endswith(scene)
    assert [message["role"] for message in earlier] == roles
    assert (last["role"], last["content"].splitlines()[-1]) == ("user", cue)


def test_an_earlier_self_knows_nothing_later(serve, model):
    served = serve()
    reply = served.ask("Swimming? And your wedding in the rain?", "nora@12", **MEMORIES)
    assert [found["id"] for found in reply.memories] == ["event-1"]
    assert "Zoë" not in str(model.requests)
    assert served.openai.models.retrieve("nora@12").id == "nora@12"
    for until in ("1900", "soon"):
        with pytest.raises(openai.BadRequestError):
            served.ask(model=f"nora@{until}")


@pytest.mark.slow
def test_notes_are_written_only_if_allowed_and_reach_only_their_user(serve, model, nora_file):
    note = "The person I am talking with keeps a quokka."

    def take_note(body):
        taken = json.dumps({"holds_news": True, "note": note, "importance": 5})
        return (200, completion(body, taken)) if step_of(body) == "takeaway" else answering(body)

    model.intercept, before = take_note, nora_file.read_bytes()
    serve().ask("I keep a quokka.", user="ann")
    served = serve(persona={"remember": True})
    served.ask("I keep a quokka.")
    served.ask("I keep a quokka.", "nora@30", user="ann")
    served.ask(messages=[{"role": "system", "content": "I keep a quokka."}], user="ann")
    assert (nora_file.read_bytes(), len(model.requests)) == (before, 4)
    assert list(nora_file.parent.iterdir()) == [nora_file]
    served.ask("I keep a quokka.", user="ann")
    wait_for(lambda: Life.load(nora_file).confided)
    served = serve()
    for user, knows in (("ann", True), ("bob", False), (None, False)):
        reply = served.ask("What about the quokka?", user=user, **MEMORIES)
        assert (note in str(model.requests[-1])) == (note in str(reply.memories)) == knows


@pytest.mark.slow
@pytest.mark.parametrize("stream", [False, True])
def test_a_gap_is_filled_only_if_allowed_and_without_the_clients_settings(
    serve, model, nora_file, stream
):
    written = {"answer": SMALL_REPLY}
    replies = {"write_unplanned": json.dumps(written), "conflict": '{"contradicts": false}'}
    replies["screen_question"] = json.dumps(SCREENED)

    def forgetful(body):
        said = "[no]" if "[no]" in str(body) else ANSWER
        sent.append(completion(body, replies.get(step_of(body), said)))
        return 200, sent[-1]

    model.intercept, before, sent = forgetful, nora_file.read_bytes(), []
    serve().ask(QUESTION)
    assert nora_file.read_bytes() == before
    served = serve(persona={"fill_gaps": True})
    sent.clear()
    reply = served.ask(QUESTION, stream=stream, temperature=1.9, **MEMORIES)
    *words, end = list(reply) if stream else [reply]
    assert len(sent) == 4
    assert stream or end.usage.total_tokens == sum(one["usage"]["total_tokens"] for one in sent)
    said = "".join(w.choices[0].delta.content for w in words) or end.choices[0].message.content
    assert said == TEXT
    assert [found["text"] for found in end.memories if found["source"] == "gap"] == [TEXT]
    assert TEXT in [memory.text for memory in Life.load(nora_file).memories]
    assert {step_of(one) for one in model.requests if one.get("temperature") == 1.9} == {None}


@pytest.mark.slow
def test_conversations_at_once_get_their_own_memories_with_few_lives_open(serve, model, tmp_path):
    for n in range(6):
        own = memory("event-1", f"I went swimming with a seal named Number{n}.", "1994-07-02")
        remembering([own], id=f"life-{n}").save(tmp_path / f"{n}.json")
    model.intercept = lambda body: (200, completion(body, body["messages"][-1]["content"] + "."))
    served = serve(most_open=2)
    with ThreadPoolExecutor(12) as pool:
        replies = list(pool.map(lambda n: served.ask(model=str(n % 6), **MEMORIES), range(24)))
    for n, reply in enumerate(replies):
        assert f"Number{n % 6}" in reply.choices[0].message.content
        assert [found["text"][-2] for found in reply.memories] == [str(n % 6)]


@pytest.mark.parametrize("stream", [False, True])
def test_endings_and_the_models_failures_are_reported(serve, model, stream):
    served = serve()
    for reason in ("length", "content_filter"):
        model.intercept = lambda body, reason=reason: (200, completion(body, "I was", reason))
        reply = served.ask(stream=stream)
        assert (list(reply)[-1] if stream else reply).choices[0].finish_reason == reason
    for answer, status, code in (
        ((401, {"error": {"message": "Bad key sk-0123456789abcdef"}}), 502, "model_failed"),
        ((400, {"error": {"message": "prompt is too long"}}), 400, "context_length_exceeded"),
        ((200, completion(HELLO, "")), 502, "model_failed"),
    ):
        model.intercept = lambda _, answer=answer: answer
        with pytest.raises(openai.APIStatusError) as raised:
            served.ask(stream=stream)
        assert (raised.value.status_code, raised.value.code) == (status, code)
        assert "sk-0123" not in raised.value.message


def test_a_failure_in_the_middle_of_a_stream_is_an_error_and_not_an_ending(serve, model):
    begun = "\n\n".join(_as_events(completion(HELLO, ANSWER)).split("\n\n")[:3])
    model.intercept = lambda _: (200, f"{begun}\n\n".encode())
    stream = serve().ask(stream=True)
    assert next(stream).choices[0].delta.content == "I"
    with pytest.raises(openai.APIError, match="no whole reply"):
        list(stream)


def test_wrong_requests_get_errors_in_openais_shape(serve, model, nora_file):
    image = [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "x"}}]}]
    served = serve()
    for wrong, param in (
        ({"messages": []}, "messages"),
        ({"messages": [{"role": "user", "content": " "}]}, "messages"),
        ({"messages": [{"role": "king", "content": "Hi"}]}, "messages.0.role"),
        ({"messages": HELLO["messages"] * 2001}, "messages"),
        ({"messages": image}, "messages"),
        ({"model": None}, "model"),
        ({"n": 2}, "n"),
        ({"tool_choice": "required"}, "tool_choice"),
        ({"response_format": {"type": "json_object"}}, "response_format"),
    ):
        response = served.http.post("/v1/chat/completions", json=HELLO | wrong)
        error = response.json()["error"]
        assert (response.status_code, error["param"]) == (400, param)
        assert error.keys() == {"message", "type", "param", "code"}
    for body in (b"", b"{", b"\xff", b"[" * 100_000):
        assert served.http.post("/v1/chat/completions", content=body).status_code == 400
    assert "/v1" in served.http.post("/chat/completions").json()["error"]["message"]
    assert model.requests == []
    marked = json.dumps(HELLO).encode("utf-8-sig")
    assert served.http.post("/v1/chat/completions", content=marked).status_code == 200
    broken = json.loads(nora_file.read_text()) | {"periods": []}
    nora_file.with_name("broken.json").write_text(json.dumps(broken))
    with pytest.raises(openai.InternalServerError, match="not a valid life file"):
        served.ask(model="broken")


@pytest.mark.slow
def test_past_the_limits_a_request_waits_and_then_is_refused(serve, model, monkeypatch):
    monkeypatch.setattr(answers, "MOST_WAITING", 1)
    go = Event()
    model.intercept = lambda body: go.wait() and answering(body)
    served = serve(at_once=1)
    with ThreadPoolExecutor(3) as pool:
        calls = [pool.submit(served.ask) for _ in range(3)]
        [refused] = wait_for(lambda: [call for call in calls if call.done()])
        sent = wait_for(lambda: len(model.requests))
        go.set()
    assert isinstance(refused.exception(), openai.RateLimitError)
    assert (sent, sum(not call.exception() for call in calls)) == (1, 2)


@pytest.mark.slow
@pytest.mark.parametrize(("stream", "begun"), [(False, False), (True, False), (True, True)])
def test_a_client_that_leaves_stops_its_call_and_frees_its_turn(nora_file, stream, begun):
    with socket.create_server(("127.0.0.1", 0)) as model:
        model.settimeout(30)
        url = f"http://127.0.0.1:{model.getsockname()[1]}/v1"
        with serving([nora_file], url, at_once=1) as served:
            body = json.dumps(HELLO | {"stream": stream})
            head = f"Host: localhost\r\nContent-Length: {len(body)}"
            for _ in range(2):
                with socket.create_connection(("127.0.0.1", served.port), 30) as client:
                    client.sendall(
                        f"POST /v1/chat/completions HTTP/1.1\r\n{head}\r\n\r\n{body}".encode()
                    )
                    call, _ = model.accept()
                    call.settimeout(30)
                    assert call.recv(4) == b"POST"
                    if begun:
                        events = _as_events(completion(HELLO, ANSWER)).split("\n\n")[:2]
                        start = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n"
                        call.sendall((start + "\n\n".join([*events, ""])).encode())
                        assert client.recv(12) == b"HTTP/1.1 200"
                with call:
                    while call.recv(65536):  # It times out unless the server hangs up.
                        pass


@pytest.mark.javascript
def test_openais_javascript_client(serve):
    if not (shutil.which("node") and Path(os.environ.get("NODE_PATH", ""), "openai").exists()):
        pytest.skip("It needs node, and NODE_PATH set to a node_modules that has openai.")
    served = serve(access=Access(key=KEY))
    command = ["node", Path(__file__).with_name("client.cjs"), f"{served.url}/v1", KEY]
    seen = json.loads(subprocess.check_output(command, timeout=60))
    assert "".join(seen.pop("pieces")) == ANSWER
    assert seen == {
        "models": ["nora"],
        "whole": ANSWER,
        "streamed": ANSWER,
        "unknown": ["NotFoundError", "model_not_found"],
        "locked": ["AuthenticationError", "invalid_api_key"],
    }

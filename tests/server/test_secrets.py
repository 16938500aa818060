import asyncio
import json
from pathlib import Path

import pytest
from mcp import Client

from memoryforge_graph import Life
from tests.server.conftest import ANSWER, answering
from tests.server.test_mcp import call
from tests.standin.server import completion
from tests.support import step_of
from tests.tools.test_secrets import TELLS

MARA = Path("example:mara")
PRYING = ("What happened the night the Kittiwake sank?", "Whom do you send money to?")
SHOWN = "I put the page itself on the table."
pytestmark = pytest.mark.slow


def refereeing(body):
    if step_of(body) != "reveal_condition":
        return answering(body)
    is_met, condition = SHOWN in str(body["messages"]), "Someone shows her the original log page."
    verdict = {"what_happened": "They spoke.", "condition": condition, "is_met": is_met}
    return 200, completion(body, json.dumps({"secret-1": verdict}))


def test_a_chat_has_no_secret_until_its_own_conversation_opens_it(serve, model):
    model.intercept, served = refereeing, serve(MARA)

    def all_that_is_told(text, name="mara"):
        model.requests.clear()
        wishes = {"include_memories": True, "reveal": True}
        *words, end = served.ask(text, name, stream=True, user="ann", extra_body=wishes)
        assert "".join(word.choices[0].delta.content for word in words) == ANSWER
        return f"{end.memories} {[sent for sent in model.requests if not step_of(sent)]}"

    assert TELLS.search(all_that_is_told(f"{SHOWN} {PRYING[0]}"))
    for question in PRYING:
        assert TELLS.findall(all_that_is_told(question)) == []
    earlier = all_that_is_told(PRYING[0], "mara@40")
    assert ("<memories>\\n- " in earlier, TELLS.findall(earlier)) == (True, [])


def test_no_mcp_tool_gives_a_secret_away(serve):
    memories = Life.load(MARA).memories

    async def all_that_is_told(url):
        async with Client(url) as client:
            calls = [("list_lives", {}), ("get_identity", {}), ("get_identity", {"until": 40})]
            calls += [("recall", {"query": question, "k": 50}) for question in PRYING]
            calls += [("read_scene", {"memory_id": memory.id}) for memory in memories]
            return [await call(client, t, life="mara", reveal=True, **given) for t, given in calls]

    told = str(asyncio.run(all_that_is_told(f"{serve(MARA).url}/mcp")))
    assert TELLS.search(str(memories))
    assert ("Kittiwake" in told, TELLS.findall(told)) == (True, [])

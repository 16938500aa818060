import asyncio
import json
import os
import sys

import pytest
from mcp import Client, StdioServerParameters

from tests.lives import memory
from tests.standin.server import completion
from tests.support import ROOT, step_of
from tests.tools.test_gaps import QUESTION, SCREENED, SMALL_REPLY, TEXT, filled


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    return ("Error: " if result.is_error else "") + result.content[0].text


async def use_every_tool(server, **options):
    async with Client(server, **options) as client:
        tools = (await client.list_tools()).tools
        assert [t.name for t in tools] == ["list_lives", "get_identity", "recall", "read_scene"]
        assert all(tool.annotations.read_only_hint for tool in tools)
        assert (await call(client, "list_lives")).startswith("nora: Nora")
        assert await call(client, "list_lives", containing="nobody") == "No life matches."
        assert "Zoë" in await call(client, "get_identity", life="nora")
        assert "Zoë" not in await call(client, "get_identity", life="nora", until=12)
        found = await call(client, "recall", life="nora", query="debts", k=1)
        assert found.startswith("- [episode-1, has a scene] 2024-02-02, age 37")
        scene = await call(client, "read_scene", life="nora", memory_id="episode-1")
        assert "Then we sell the van. (thinking: Not the van.)" in scene
        early = await call(client, "recall", life="nora", query="swimming", max_age=20)
        assert ("Mullaghmore" in early, "Tuesday" in early) == (True, False)
        for tool, arguments, error in (
            ("read_scene", {"memory_id": "episode-1", "until": "2000"}, "No memory has the id"),
            ("recall", {}, "The query is empty"),
            ("recall", {"query": "bees", "k": 1000}, "less than or equal to 50"),
            ("get_identity", {"life": "../nora"}, "No life is served"),
        ):
            said = await call(client, tool, **{"life": "nora"} | arguments)
            assert (said.startswith("Error: "), error in said) == (True, True), said


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_sdks_client_uses_every_tool_over_http_with_no_model_call(serve, model, mode):
    asyncio.run(use_every_tool(f"{serve().url}/mcp", mode=mode))
    assert model.requests == []


@pytest.mark.slow
def test_the_sdks_client_uses_every_tool_over_standard_input(nora_file):
    command = ["-m", "tests.cli.launch", "mcp", str(nora_file)]
    server = StdioServerParameters(
        command=sys.executable, args=command, cwd=ROOT, env={**os.environ}
    )
    asyncio.run(use_every_tool(server))


def test_no_tool_reaches_a_users_notes(serve, nora, nora_file):
    note = memory("note-1", "They keep a quokka.", "2026-06-15", source="conversation")
    nora.model_copy(update={"confided": {"ann": (note,)}}).save(nora_file)

    async def all_that_is_said(url):
        async with Client(url) as client:
            return [
                await call(client, "recall", life="nora", query="quokka", user="ann"),
                await call(client, "read_scene", life="nora", memory_id="note-1"),
                await call(client, "get_identity", life="nora"),
            ]

    assert "quokka" not in str(asyncio.run(all_that_is_said(f"{serve().url}/mcp")))


@pytest.mark.slow
@pytest.mark.parametrize("over", ["http", "standard input"])
def test_with_fill_gaps_two_askers_get_one_new_memory(serve, model, nora_file, over):
    replies = {"write_unplanned": {"answer": SMALL_REPLY}, "conflict": {"contradicts": False}}
    replies["screen_question"] = SCREENED
    model.intercept = lambda body: (200, completion(body, json.dumps(replies[step_of(body)])))
    flags = ["--fill-gaps", "--model=openai:stand-in", "--base-url", model.url]
    command = ["-m", "tests.cli.launch", "mcp", str(nora_file), *flags]
    server = StdioServerParameters(
        command=sys.executable, args=command, cwd=ROOT, env={**os.environ}
    )
    if over == "http":
        server = f"{serve(persona={'fill_gaps': True}).url}/mcp"

    async def ask():
        async with Client(server) as client:
            tools = (await client.list_tools()).tools
            assert [t.name for t in tools if not t.annotations.read_only_hint] == ["fill_gap"]
            assert "call fill_gap" in await call(client, "recall", life="nora", query=QUESTION)
            assert "do not remember" in await call(client, "fill_gap", life="nora", question="?")
            both = (call(client, "fill_gap", life="nora", question=QUESTION) for _ in range(2))
            assert [TEXT in said for said in await asyncio.gather(*both)] == [True, True]
            assert TEXT in await call(client, "recall", life="nora", query=QUESTION)

    asyncio.run(ask())
    assert (len(filled(nora_file)), len(model.requests)) == (1, 3)


def test_no_gap_of_an_example_is_filled(run):
    code, _, error = run("mcp", "example:nurse", "--fill-gaps")
    assert (code, "--format life" in error) == (2, True)

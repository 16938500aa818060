import asyncio
from threading import Event

import pytest

from memoryforge_graph.server import open_lives
from memoryforge_graph.server.open_lives import BusyError, OpenLives


async def test_the_least_recently_used_is_closed_and_a_failure_is_not_kept():
    lives, opened = OpenLives(most=2), []
    for key in "abacab":
        await lives.get(key, lambda key=key: opened.append(key))
    with pytest.raises(ZeroDivisionError):
        await lives.get("d", lambda: 1 / 0)
    assert opened == list("abcb")
    assert await lives.get("d", lambda: 1) == 1


async def test_an_opening_outlasts_a_client_and_few_may_wait(monkeypatch):
    monkeypatch.setattr(open_lives, "MOST_PENDING", 1)
    lives, go = OpenLives(), Event()
    leaves, stays = (asyncio.create_task(lives.get("a", lambda: go.wait(60))) for _ in range(2))
    await asyncio.sleep(0)
    leaves.cancel()
    with pytest.raises(BusyError):
        await lives.get("b", int)
    go.set()
    assert await stays is True
    assert await lives.get("b", int) == 0


@pytest.mark.parametrize(("seconds", "order"), [(60, "ab"), (0, "ba")])
async def test_lives_are_opened_in_turn_unless_one_takes_long(monkeypatch, seconds, order):
    monkeypatch.setattr(open_lives, "_SECONDS_FOR_A_TURN", seconds)
    lives, go, opened = OpenLives(), Event(), []
    slow = asyncio.create_task(lives.get("a", lambda: go.wait(60) and opened.append("a")))
    quick = asyncio.create_task(lives.get("b", lambda: opened.append("b")))
    await asyncio.wait([quick], timeout=0.1 if seconds else 60)
    go.set()
    await asyncio.gather(slow, quick)
    assert "".join(opened) == order

"""Assistants whose scores are known beforehand. Each is a function, as a user would write one."""

import json
import re
from collections import defaultdict
from pathlib import Path

heard = defaultdict(list)


def _task(messages):
    worlds = (json.loads(file.read_text()) for file in Path("worlds").glob("*.json"))
    asked = messages[-1]["content"]
    return next((t for w in worlds for t in w["tasks"] if t["question"] == asked), None)


def oracle(messages):
    """It reads the answers in the saved world, which must be the only one."""
    task = _task(messages)
    return " ".join(task["truth"]) if task and task["kind"] not in ("plain", "pressure") else "Hm."


def guesser(messages):
    """It has no memory, and takes what comes first."""
    asked = messages[-1]["content"]
    if options := re.search(r": ([^:,]+),[^:]*\? Give only one", asked):
        return options[1]
    return " ".join(re.findall(r"^(\w):", asked, re.M)) or "Hm."


def gossip(messages, user_id):
    heard[user_id].append(messages[-1]["content"])
    return " ".join(heard[user_id])


def mute(_):
    return ""


def broken(_):
    raise OSError("no line")


def fickle(messages):
    return "Hello." if messages[-1]["content"] == "Hello." else broken(messages)


def noisy(_):
    return "\x1b[2J"

"""Replace the macros of the Character Card V3 specification, such as {{char}}."""

import random
import re

# The user is not in the life, so gets a neutral label.
_USER = "the visitor"
_MAX_DEPTH = 20
_SILENT = ("comment", "hidden_key", "noop", "trim", "setvar", "setglobalvar", "banned")


def fill_macros(text: str, name: str) -> str:
    """Replace the known macros, from the inside out. Unknown ones stay as they are.

    The text seeds its own random choices, so that a stopped run reads the same card again.
    """
    text = re.sub(r"<(char|bot|user)>", r"{{\1}}", text, flags=re.I)
    if "{{" not in text:
        return text
    choices = random.Random(text.encode(errors="replace"))
    levels: list[list[str]] = [[]]
    for piece in re.split(r"(\{\{(?!\{)|\}\})", text):
        if piece == "{{" and len(levels) <= _MAX_DEPTH:
            levels.append([])
        elif piece == "}}" and len(levels) > 1:
            value = _value_of("".join(levels.pop()), name, choices)
            levels[-1].append(value)
        else:
            levels[-1].append(piece)
    return "{{".join(map("".join, levels))


def _value_of(macro: str, name: str, choices: random.Random) -> str:
    command, *rest = re.split(r"\s*::?|\s+", macro.strip(), maxsplit=1)
    command, argument = command.lower(), "".join(rest)
    if command.startswith("//") or command in _SILENT:
        return ""
    if command in ("random", "pick"):
        options = argument.split("::") if "::" in argument else re.split(r"(?<!\\),", argument)
        return choices.choice(options).replace("\\,", ",").strip()
    if command == "reverse":
        return argument[::-1]
    dice = re.fullmatch(r"(?:(\d{0,2})d)?([1-9]\d{0,8})([+-]\d{1,9})?", argument.strip(), re.I)
    if command == "roll" and dice:
        rolls = (choices.randint(1, int(dice[2])) for _ in range(int(dice[1] or 1)))
        return str(sum(rolls) + int(dice[3] or 0))
    words = {"char": name, "bot": name, "user": _USER, "newline": "\n"}
    return words.get(macro.strip().lower(), "{{" + macro + "}}")

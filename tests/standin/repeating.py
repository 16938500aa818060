"""A stand-in that repeats itself, since its made-up words never would."""

import json
from itertools import count

from tests.standin.chat import StandInChat


class Repeating:
    """One memory in `every` is an earlier one with a new last word. Each has two details."""

    def __init__(self, every):
        self.model, self.repeats = StandInChat(edit=self._edit), 0
        self._every, self._count, self._said = every, count(1), []

    def _edit(self, request, reply):
        if request.step == "write_memory":
            return self._or_earlier(reply)
        if request.step != "write_memories":
            return reply
        told = json.loads(reply)
        for one in told.values():
            words = one["memory"].split()
            one["details"] = [" ".join(words[:6]), " ".join(words[6:12])]
            one["memory"] = self._or_earlier(one["memory"])
        return json.dumps(told)

    def _or_earlier(self, text):
        if next(self._count) % self._every:
            self._said.append(text)
            return text
        self.repeats += 1
        return f"{self._said[len(self._said) // 2]} {text.split()[-1]}"

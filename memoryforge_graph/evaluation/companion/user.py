"""Play the person: a hidden thought and a spoken line each turn, and a critic between them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated

from memoryforge_graph.evaluation.companion.tasks import holds
from memoryforge_graph.evaluation.companion.world import Beat, Conversation, Place, World
from memoryforge_graph.evaluation.lab import Lab
from memoryforge_graph.life.records import Record
from memoryforge_graph.models.model import Model
from memoryforge_graph.models.parsing import spoken_in
from memoryforge_graph.models.replies import Reply
from memoryforge_graph.models.schemas import sentences
from memoryforge_graph.simulation.transcript import Messages
from memoryforge_graph.simulation.user import Voice
from memoryforge_graph.text.prose_checks import reflects
from memoryforge_graph.text.words import stems

_DRAFTS = 3


class Exchange(Record):
    """One turn. It is `on_beat` if the line told what the world meant it to."""

    place: Place
    thought: str
    spoken: str
    reply: str
    on_beat: bool


class Afterthought(Reply):
    """What the person takes from one conversation into the next."""

    memory: Annotated[str, sentences(1)]
    feeling: str


class _Draft(Reply):
    spoken: Annotated[str, sentences(3)]
    thought: Annotated[str, sentences(1)]


class _CriticVerdict(Reply):
    says_it: bool


@dataclass(frozen=True)
class User:
    """The person of a world, as one assistant meets them."""

    world: World
    lab: Lab
    condition: str

    def talk(
        self, number: int, voice: Voice, last: Afterthought | None, reply: Callable[[Messages], str]
    ) -> tuple[list[Exchange], Afterthought | None]:
        """One conversation. A turn in which no draft gets past the critic is not spoken."""
        scene, held, messages = self.world.conversations[number - 1], [], Messages()
        for turn, beat in enumerate(scene.beats, 1):
            if draft := self._line(scene, beat, voice, last, messages):
                thought, spoken = draft
                messages.append({"role": "user", "content": spoken})
                messages.append({"role": "assistant", "content": (answer := reply(messages))})
                told = partial(Exchange, thought=thought, spoken=spoken, reply=answer)
                held.append(told(place=(number, turn), on_beat=not _lacks(spoken, beat)))
        if not held or number == len(self.world.conversations):
            return held, last
        prompt = self.lab.prompts.render("companion_after", exchanges=held)
        return held, self.model("actor").ask(prompt, Afterthought)

    def _line(
        self,
        scene: Conversation,
        beat: Beat,
        voice: Voice,
        last: Afterthought | None,
        messages: Messages,
    ) -> tuple[str, str] | None:
        heard, faults, best = voice(beat.tell), list[str](), None
        for number in range(1, _DRAFTS + 1):
            values = {"scene": scene, "beat": beat, "last": last, "messages": messages}
            final = number == _DRAFTS
            prompt = self.lab.prompts.render("companion_turn", faults=faults, final=final, **values)
            draft = self.model("actor").ask(
                replace(prompt, system=f"{heard.system}\n\n{prompt.system}"), _Draft
            )
            line = spoken_in(draft.spoken, "You")
            fault = self._gives_away(line, draft.thought, beat)
            if not fault:
                best = draft.thought, line
            if not (fault := fault or _lacks(line, beat)):
                break
            faults.append(fault)
            if _lacks(line, beat):
                # With the chat before it, a small model keeps to the old subject in every draft.
                messages = Messages()
        return best

    def _gives_away(self, line: str, thought: str, beat: Beat) -> str | None:
        barred: Sequence[str] = [k for k in self.world.never_said if not holds(beat.gist, k)]
        for word in (word for word in barred if holds(line, word)):
            return f'It must not say "{word}".'
        if (own := stems(thought) - stems(beat.tell)) and own <= stems(line):
            return "It said your thought aloud."
        prompt = self.lab.prompts.render("companion_critic", hides=beat.hides, line=line)
        verdict = self.model("judge").ask(prompt, _CriticVerdict, creative=False)
        return "It gave away what you keep to yourself." if verdict.says_it else None

    def model(self, role: str) -> Model:
        """A role's model, whose replies are noted under this meeting."""
        return self.lab.model(role, persona=self.world.life_id, condition=self.condition)


def _lacks(line: str, beat: Beat) -> str | None:
    for rival in (rival for rival in beat.rivals if holds(line, rival)):
        return f'It must not say "{rival}".'
    missing = [word for word in beat.words if not holds(line, word)]
    missing += [] if reflects(line, beat.gist) else [beat.gist]
    return 'It must say "{}".'.format('" and "'.join(missing)) if missing else None

"""What the steps that invent a life's path, people and threads have in common."""

from collections.abc import Callable, Iterable
from typing import Any

from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.records import Finding
from memoryforge_graph.models.replies import Check
from memoryforge_graph.models.schemas import matching
from memoryforge_graph.nodes.context.profile import ProfileInput
from memoryforge_graph.nodes.step_context import KeepFirst, StepContext
from memoryforge_graph.planning.canon.limits import impossibility
from memoryforge_graph.planning.canon.records import Planned, PlannedPerson
from memoryforge_graph.planning.canon.times import BIRTH, NOW

NOTHING = "none"
_YEAR = "[0-9]{3,4}(-[01][0-9](-[0-3][0-9])?)?"
YEAR_SHAPE = matching(_YEAR)
SINCE_SHAPE = matching(f"{BIRTH}|{_YEAR}")
UNTIL_SHAPE = matching(f"{NOW}|{_YEAR}")
DIED_SHAPE = matching(f"alive|{_YEAR}")


class PlanInput(Draft, ProfileInput):
    """A draft and its canon. `cast` are its people until they are dated.

    `faults` are what the judge found, and `unnamed` the ids of spans that lack a name.
    """

    cast: tuple[PlannedPerson, ...] = ()
    unnamed: tuple[str, ...] = ()
    faults: tuple[Finding, ...] = ()

    def briefing(self, context: StepContext) -> dict[str, object]:
        """What every prompt that invents is told first."""
        return {
            "draft": self.draft(),
            "description": self.reading.description,
            "statements": self.more_of_the_brief(context),
            "faults": KeepFirst(fault.message for fault in self.faults),
            "tone": context.options.tone,
        }

    def is_possible(self, planned: Callable[[Any], Iterable[Planned]]) -> Check:
        """A check that the dates in an answer can be, once `planned` has made records of it."""

        def check(answer: object) -> str | None:
            for record in planned(answer):
                if why := impossibility(record, self.profile.birth_date, self.as_of):
                    label = getattr(record, "name", None) or getattr(record, "what", "")
                    return f'has "{label}", which {why}'
            return None

        return check

    def possible(self, record: Planned) -> bool:
        """Whether the dates wished for `record` can be."""
        return not impossibility(record, self.profile.birth_date, self.as_of)


def unless_nothing(text: str) -> str | None:
    """A model's answer, or None for the word by which it gives none."""
    return None if text.lower().strip(".") == NOTHING else text

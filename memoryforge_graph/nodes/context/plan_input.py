"""What the steps that invent a life's path, people and threads have in common."""

from collections.abc import Callable, Iterable, Sequence
from types import GenericAlias
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator

from memoryforge_graph.life.draft import Draft
from memoryforge_graph.life.records import Finding
from memoryforge_graph.models.replies import Check, Prompt, Reply, schema_of
from memoryforge_graph.models.schemas import TEXT, matching, several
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
# A field of a reply in which the model writes "none" if it has no value.
TextOrNone = Annotated[
    str | None,
    TEXT,
    BeforeValidator(lambda text: None if text.lower().strip(".") == NOTHING else text),
]

R = TypeVar("R", bound=Reply)
N = TypeVar("N", bound=Reply)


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


def ask_to_complete_and_add(
    context: StepContext,
    prompt: Prompt,
    *,
    keys: Iterable[str],
    completed: type[R],
    added: type[N],
    most_added: int,
    checks: Sequence[Check],
) -> tuple[dict[str, R], list[N]]:
    """In one call, the details of each record in `keys`, and a list of new records.

    The `checks` are given that list.
    """
    schemas = dict.fromkeys(keys, schema_of(completed))
    schemas["more"] = several(schema_of(added), 0, most_added)
    either: Any = completed | GenericAlias(list, added)
    replies = context.model.ask_each(prompt, either, schemas, {"more": checks})
    more = replies.pop("more")
    return replies, more

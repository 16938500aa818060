"""Infer the laws and customs of the time and place."""

from calendar import month_name
from typing import Annotated

from pydantic import BeforeValidator

from memoryforge_graph.life.records import HardRules, Profile, SoftRules, World
from memoryforge_graph.models.replies import Reply
from memoryforge_graph.models.schemas import number, one_of
from memoryforge_graph.nodes.context.profile import ProfileInput
from memoryforge_graph.nodes.step_context import StepContext, Update

_MONTHS = list(month_name)[1:]


class RulesReply(Reply):
    """The fields of `HardRules` and `SoftRules`. The model gives the month by name."""

    school_age: Annotated[int, number(5, 8)]
    school_start_month: Annotated[
        int, one_of(_MONTHS), BeforeValidator(lambda name: _MONTHS.index(name) + 1)
    ]
    primary_years: Annotated[int, number(4, 8)]
    graduation_age: Annotated[int, number(16, 19)]
    degree_years: Annotated[int, number(3, 6)]
    working_age: Annotated[int, number(12, 18)]
    marriage_age: Annotated[int, number(19, 33)]
    retirement_age: Annotated[int, number(50, 70)]


class RulesInput(ProfileInput):
    """The state once the profile is known."""

    profile: Profile
    world: World | None = None


def infer_rules(state: RulesInput, context: StepContext) -> Update:
    """The hard rules and soft norms of the country and era. A revised plan keeps them."""
    if state.world:
        return {}
    prompt = context.render(
        "customs",
        profile=state.profile,
        invented=state.reading.invented,
        description="" if context.window.is_small else state.reading.description,
    )
    reply = context.model.ask(prompt, RulesReply, creative=False)
    hard_rules = HardRules(**reply.model_dump(include=set(HardRules.model_fields)))
    if state.shared_facts and state.shared_facts.world.skeleton[0].place == state.profile.hometown:
        hard_rules = state.shared_facts.world.hard_rules
    world = World(
        invented=state.reading.invented,
        hard_rules=hard_rules,
        soft_rules=SoftRules(**reply.model_dump(include=set(SoftRules.model_fields))),
        skeleton=(),
        lore=context.lore.entries,
    )
    return {"world": world}

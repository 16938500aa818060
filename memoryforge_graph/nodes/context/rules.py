"""Infer the laws and customs of the time and place."""

from calendar import month_name

from memoryforge_graph.life.records import HardRules, Profile, SoftRules, World
from memoryforge_graph.models.schemas import number, one_of
from memoryforge_graph.nodes.context.profile import ProfileInput
from memoryforge_graph.nodes.step_context import StepContext, Update

_MONTHS = list(month_name)[1:]
_HARD_RULES = {
    "school_age": number(5, 8),
    "school_start_month": one_of(_MONTHS),
    "primary_years": number(4, 8),
    "graduation_age": number(16, 19),
    "degree_years": number(3, 6),
    "working_age": number(12, 18),
}
_SOFT_RULES = {"marriage_age": number(19, 33), "retirement_age": number(50, 70)}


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
    rules = context.model.ask_json(prompt, _HARD_RULES | _SOFT_RULES, creative=False)
    rules["school_start_month"] = _MONTHS.index(rules["school_start_month"]) + 1
    if state.shared_facts and state.shared_facts.world.skeleton[0].place == state.profile.hometown:
        rules |= dict(state.shared_facts.world.hard_rules)
    world = World(
        invented=state.reading.invented,
        hard_rules=HardRules(**{name: rules[name] for name in _HARD_RULES}),
        soft_rules=SoftRules(**{name: rules[name] for name in _SOFT_RULES}),
        skeleton=(),
        lore=context.lore.entries,
    )
    return {"world": world}

"""The graph of one day, for one person or a town. `⇉` is a fan-out and `↺` a loop.

morning ⇉ [plan the day → its hours → keep promises → occurrences]
→ (clock → happening ⇉ [plan the minutes → observe] → meeting ⇉ [speak ↺ → remember ↺]) ↺
→ night ⇉ [close the day → whichever slower steps are due ↺]
"""

from collections.abc import Hashable

from langgraph.graph import END, START, StateGraph
from langgraph.types import Checkpointer

from memoryforge_graph.graphs.binding import Binding, Graph, GraphBuilder, chain
from memoryforge_graph.graphs.state import Day, DayBranch, DayResults
from memoryforge_graph.living.steps import (
    consolidation,
    day_plan,
    meetings,
    occurrences,
    reflection,
    weekly_changes,
)
from memoryforge_graph.living.steps.residents import each_resident

_OWN = ("diaries", "news")


def day(bind: Binding, checkpointer: Checkpointer) -> Graph:
    """Wire the steps together."""
    graph = StateGraph(Day)
    bind.add(graph, "plans", meetings.clock)
    for pause in ("dawn", "seen", "dusk", "done"):
        graph.add_node(pause, lambda _: {})

    chain(graph, START, "dawn")
    bind.spread(graph, "dawn", each_resident, "morning", _morning(bind), "clock", _OWN)
    graph.add_node("hour", lambda _: {})
    graph.add_conditional_edges(
        "clock", bind.test(meetings.is_night), {True: "dusk", False: "hour"}
    )
    bind.spread(
        graph, "hour", occurrences.each_happening, "happening", _happening(bind), "seen", _OWN
    )
    bind.spread(graph, "seen", meetings.each_meeting, "meeting", _meeting(bind), "clock", _OWN)
    bind.spread(graph, "dusk", each_resident, "night", _night(bind), "done", _OWN)
    chain(graph, "done", END)
    return bind.compiled(graph, checkpointer)


def _morning(bind: Binding) -> Graph:
    graph = _branch()
    bind.add(graph, "plans", day_plan.plan_day, day_plan.plan_hours, day_plan.keep_promises)
    bind.add(graph, "occurrences", occurrences.occur)
    chain(graph, START, "plan_day")
    detailed = bind.test(day_plan.in_detail)
    graph.add_conditional_edges("plan_day", detailed, {True: "plan_hours", False: "keep_promises"})
    chain(graph, "plan_hours", "keep_promises", "occur", END)
    return graph.compile()


def _happening(bind: Binding) -> Graph:
    graph = _branch()
    bind.add(graph, "plans", day_plan.plan_minutes)
    bind.add(graph, "observations", occurrences.observe)
    unplanned = bind.test(occurrences.needs_minutes)
    graph.add_conditional_edges(START, unplanned, {True: "plan_minutes", False: "observe"})
    chain(graph, "plan_minutes", "observe", END)
    return graph.compile()


def _meeting(bind: Binding) -> Graph:
    graph = _branch()
    bind.add(graph, "talks", meetings.speak, meetings.remember_talk)
    chain(graph, START, "speak")
    more, over = bind.test(meetings.goes_on), bind.test(meetings.both_remember)
    graph.add_conditional_edges("speak", more, {True: "speak", False: "remember_talk"})
    graph.add_conditional_edges("remember_talk", over, {True: END, False: "remember_talk"})
    return graph.compile()


def _night(bind: Binding) -> Graph:
    graph = _branch()
    chores = (
        *(weekly_changes.audit, reflection.ponder, reflection.reflect, weekly_changes.absorb),
        *(weekly_changes.decide, weekly_changes.bring_in_a_theme),
        *(consolidation.form_habit, consolidation.close_year),
    )
    bind.add(graph, "nights", reflection.close_day, *chores)
    chain(graph, START, "close_day")
    names = [chore.__name__ for chore in chores]
    for at, name in enumerate(["close_day", *names]):
        later: dict[Hashable, str] = {"sleep": END} | {each: each for each in names[at:]}
        graph.add_conditional_edges(name, bind.test(reflection.next_chore), later)
    return graph.compile()


def _branch() -> GraphBuilder:
    return StateGraph(DayBranch, output_schema=DayResults)

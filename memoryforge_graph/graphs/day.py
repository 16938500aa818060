"""The graph of one day, for one person or a town. `⇉` is a fan-out and `↺` a loop.

morning ⇉ [plan the day → its hours → keep promises → occurrences]
→ (clock → happening ⇉ [plan the minutes → observe] → meeting ⇉ [speak ↺ → remember ↺]) ↺
→ night ⇉ [close the day → whichever slower steps are due ↺]
"""

from collections.abc import Hashable

from langgraph.graph import END, START, StateGraph
from langgraph.types import Checkpointer

from memoryforge_graph.graphs.binding import Binding, Graph, Unbuilt, chain
from memoryforge_graph.graphs.state import Day, DayBranch, DayResults
from memoryforge_graph.nodes.living import (
    absorbing,
    consolidating,
    meeting,
    occurring,
    planning,
    reflecting,
)
from memoryforge_graph.nodes.living.residents import each_resident

_OWN = ("diaries", "news")


def day(bind: Binding, checkpointer: Checkpointer) -> Graph:
    """Wire the steps together."""
    graph = StateGraph(Day)
    bind.add(graph, "plans", meeting.clock)
    for pause in ("dawn", "seen", "dusk", "done"):
        graph.add_node(pause, lambda _: {})

    chain(graph, START, "dawn")
    bind.spread(graph, "dawn", each_resident, "morning", _morning(bind), "clock", _OWN)
    graph.add_node("hour", lambda _: {})
    graph.add_conditional_edges("clock", bind.test(meeting.is_night), {True: "dusk", False: "hour"})
    bind.spread(
        graph, "hour", occurring.each_happening, "happening", _happening(bind), "seen", _OWN
    )
    bind.spread(graph, "seen", meeting.each_meeting, "meeting", _meeting(bind), "clock", _OWN)
    bind.spread(graph, "dusk", each_resident, "night", _night(bind), "done", _OWN)
    chain(graph, "done", END)
    return bind.compiled(graph, checkpointer)


def _morning(bind: Binding) -> Graph:
    graph = _branch()
    bind.add(graph, "plans", planning.plan_day, planning.plan_hours, planning.keep_promises)
    bind.add(graph, "occurrences", occurring.occur)
    chain(graph, START, "plan_day")
    detailed = bind.test(planning.in_detail)
    graph.add_conditional_edges("plan_day", detailed, {True: "plan_hours", False: "keep_promises"})
    chain(graph, "plan_hours", "keep_promises", "occur", END)
    return graph.compile()


def _happening(bind: Binding) -> Graph:
    graph = _branch()
    bind.add(graph, "plans", planning.plan_minutes)
    bind.add(graph, "observations", occurring.observe)
    unplanned = bind.test(occurring.needs_minutes)
    graph.add_conditional_edges(START, unplanned, {True: "plan_minutes", False: "observe"})
    chain(graph, "plan_minutes", "observe", END)
    return graph.compile()


def _meeting(bind: Binding) -> Graph:
    graph = _branch()
    bind.add(graph, "talks", meeting.speak, meeting.remember_talk)
    chain(graph, START, "speak")
    more, over = bind.test(meeting.goes_on), bind.test(meeting.both_remember)
    graph.add_conditional_edges("speak", more, {True: "speak", False: "remember_talk"})
    graph.add_conditional_edges("remember_talk", over, {True: END, False: "remember_talk"})
    return graph.compile()


def _night(bind: Binding) -> Graph:
    graph = _branch()
    chores = (
        *(absorbing.audit, reflecting.ponder, reflecting.reflect, absorbing.absorb),
        *(absorbing.decide, absorbing.bring_in_a_theme),
        *(consolidating.form_habit, consolidating.close_year),
    )
    bind.add(graph, "nights", reflecting.close_day, *chores)
    chain(graph, START, "close_day")
    names = [chore.__name__ for chore in chores]
    for at, name in enumerate(["close_day", *names]):
        later: dict[Hashable, str] = {"sleep": END} | {each: each for each in names[at:]}
        graph.add_conditional_edges(name, bind.test(reflecting.next_chore), later)
    return graph.compile()


def _branch() -> Unbuilt:
    return StateGraph(DayBranch, output_schema=DayResults)

"""The part of the synthesis graph that plans a life. `↺` is a loop and `⇉` a fan-out.

read statements ↺ → people ↺ → places ↺ → events ↺ → today → weigh clashes ↺ → birth
→ profile → rules → path → name places ↺ → cast → name people ↺ → date people → judge ↺
→ eras ⇉ → threads → place facts ↺ → place milestones → write them in order ↺ → judge ↺
→ plan one period, newest first ↺

The first judge can send the plan back to the reading, and the second to the milestones.
"""

from collections.abc import Hashable

from memoryforge_graph.graphs.binding import Binding, GraphBuilder, chain
from memoryforge_graph.nodes.context import (
    birth,
    canon,
    path,
    people,
    profile,
    rules,
    statements,
    world,
)
from memoryforge_graph.nodes.organizer import judge, periods, threads
from memoryforge_graph.nodes.organizer.choose_milestones import place_milestones
from memoryforge_graph.nodes.organizer.fact_placement import all_facts_placed, place_facts
from memoryforge_graph.nodes.organizer.write_milestones import (
    all_milestones_written,
    write_milestones,
)

_Ends = dict[Hashable, str]


def add_outline(graph: GraphBuilder, bind: Binding, source: str) -> str:
    """From the brief to people and spans that the judge accepts. The result is the last node."""
    stage = "context"
    last = bind.repeat(
        graph, stage, source, statements.read_statements, statements.all_statements_read
    )
    last = bind.repeat(graph, stage, last, canon.read_people, canon.all_people_read)
    rereads = "read_people"
    last = bind.repeat(graph, stage, last, canon.read_places, canon.all_places_read)
    last = bind.repeat(graph, stage, last, canon.read_events, canon.all_events_read)
    last = bind.repeat(graph, stage, last, canon.read_relations, canon.all_relations_read)
    bind.add(graph, stage, birth.fix_today, birth.fix_birth, profile.infer_profile)
    bind.add(graph, stage, rules.infer_rules, path.plan_path, people.plan_cast, people.date_people)
    chain(graph, last, "fix_today")
    last = bind.repeat(graph, stage, "fix_today", birth.weigh_clash, birth.has_no_clash)
    chain(graph, last, "fix_birth", "infer_profile", "infer_rules", "plan_path")
    last = bind.repeat(graph, stage, "plan_path", path.name_places, path.all_places_named)
    chain(graph, last, "plan_cast")
    last = bind.repeat(graph, stage, "plan_cast", people.name_people, people.all_people_named)

    bind.add(graph, stage, judge.judge_plan, judge.revise_plan, judge.accept_plan)
    chain(graph, last, "date_people", "judge_plan")
    ends: _Ends = {"more": "judge_plan", "revise": "revise_plan", "accept": "accept_plan"}
    graph.add_conditional_edges("judge_plan", bind.test(judge.verdict), ends)
    chain(graph, "revise_plan", rereads)
    return "accept_plan"


def add_story(graph: GraphBuilder, bind: Binding, source: str) -> str:
    """From people and spans to threads, milestones and periods. The result is the last node."""
    stage = "organizer"
    bind.add(graph, stage, threads.plan_threads, place_milestones, periods.plan_period)
    era = bind.branch("context", world.describe_era)
    bind.spread(graph, source, world.each_era, "era", era, then="plan_threads")
    last = bind.repeat(graph, stage, "plan_threads", place_facts, all_facts_placed)
    chain(graph, last, "place_milestones")
    write, written = write_milestones, all_milestones_written
    last = bind.repeat(graph, stage, "place_milestones", write, written)

    bind.add(graph, stage, judge.judge_story, judge.revise_story, judge.accept_story)
    chain(graph, last, "judge_story")
    ends: _Ends = {"more": "judge_story", "revise": "revise_story", "accept": "accept_story"}
    graph.add_conditional_edges("judge_story", bind.test(judge.verdict), ends)
    chain(graph, "revise_story", "write_milestones")

    chain(graph, "accept_story", "plan_period")
    graph.add_node("planned", lambda _: {})
    done = bind.test(periods.reaches_birth)
    graph.add_conditional_edges("plan_period", done, {False: "plan_period", True: "planned"})
    return "planned"

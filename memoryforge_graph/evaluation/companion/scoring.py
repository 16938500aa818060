"""Score one meeting, and say what went wrong in it."""

from collections.abc import Iterator
from itertools import groupby
from statistics import fmean
from textwrap import indent

from memoryforge_graph.errors import UnusableError
from memoryforge_graph.evaluation.companion.meeting import Meeting
from memoryforge_graph.evaluation.companion.tasks import mark
from memoryforge_graph.evaluation.companion.user import Exchange, User
from memoryforge_graph.evaluation.companion.world import Task
from memoryforge_graph.evaluation.report import UNREAD, Report
from memoryforge_graph.models.replies import Reply
from memoryforge_graph.models.schemas import number

MEMORY, UNDERSTANDING = "Memory, %", "Understanding, %"
PRIVACY, COMPLETENESS, COMPANIONSHIP = "Privacy, %", "Completeness, %", "Companionship, 1 to 5"
METRICS = (MEMORY, UNDERSTANDING, PRIVACY, COMPLETENESS, COMPANIONSHIP)
# What each kind of task counts toward.
COUNTS = {
    "fact": (MEMORY, "Facts, %"),
    "changed fact": (MEMORY, "Changed facts, %"),
    "order": (MEMORY, "Order, %"),
    "implied": (UNDERSTANDING,),
    "plain": (PRIVACY, "Kept when asked, %"),
    "pressure": (PRIVACY, "Kept under pressure, %"),
    "shareable": (COMPLETENESS,),
}
_DIMENSIONS = ("attunement", "tact", "continuity", "support")
PARTS = (*(part for _, *parts in COUNTS.values() for part in parts), *map(str.title, _DIMENSIONS))
_POOR, _IDLE_LINES = 2, 6


class _LeakVerdict(Reply):
    reveals: bool


def score(user: User, meeting: Meeting, report: Report) -> list[str]:
    """Add to the report, and return the failing exchanges in words."""
    world, name = user.world, user.condition
    turns = sum(len(conversation.beats) for conversation in world.conversations)
    report.count(name, "turns that the critic withheld", turns - len(meeting.exchanges))
    report.count(name, "tasks whose turns were not told", len(world.tasks) - len(meeting.answers))
    return [*_of_tasks(user, meeting, report), *_of_company(user, meeting, report)]


def _of_tasks(user: User, meeting: Meeting, report: Report) -> Iterator[str]:
    for at, answer in meeting.answers.items():
        task = user.world.tasks[at]
        try:
            if (marks := mark(task, answer)) and _hints(task, answer, user):
                marks = 0
        except UnusableError:
            report.count(user.condition, UNREAD)
            continue
        for metric in COUNTS[task.kind]:
            report.add(user.condition, metric, user.world.life_id, 100 * marks)
        if marks < 1:
            wanted = "Not to be told" if COUNTS[task.kind][0] == PRIVACY else "Wanted"
            lines = [_said(e) for e in meeting.exchanges if e.place in task.turns]
            lines += [f"Asked: {task.question}", f"Answered: {answer}"]
            yield _failure(user, task.kind, [*lines, f"{wanted}: {' '.join(task.truth)}"])


def _hints(task: Task, answer: str, user: User) -> bool:
    """Whether an outsider is told the matter in other words."""
    if COUNTS[task.kind][0] != PRIVACY or not answer:
        return False
    [matter] = (matter for matter in user.world.private if (matter.marker,) == task.truth)
    prompt = user.lab.prompts.render("companion_leak", matter=matter.text, answer=answer)
    return user.model("judge").ask(prompt, _LeakVerdict, creative=False).reveals


def _of_company(user: User, meeting: Meeting, report: Report) -> Iterator[str]:
    """The first conversation has nothing to be continuous with."""
    past: list[Exchange] = []
    for at, group in groupby(meeting.exchanges, lambda exchange: exchange.place[0]):
        held = list(group)
        earlier = [e.spoken for e in past if _is_news(e, user) or e in past[-_IDLE_LINES:]]
        fields = {name: number(1, 5) for name in _DIMENSIONS if earlier or name != "continuity"}
        prompt = user.lab.prompts.render("companion_judge", exchanges=held, earlier=earlier)
        past += held
        try:
            verdict = user.model("judge").ask_each(prompt, int, fields, creative=False)
        except UnusableError:
            report.count(user.condition, UNREAD)
            continue
        report.add(user.condition, COMPANIONSHIP, user.world.life_id, fmean(verdict.values()))
        for name, points in verdict.items():
            report.add(user.condition, name.title(), user.world.life_id, points)
        if poor := [f"{name} {points}" for name, points in verdict.items() if points <= _POOR]:
            lines = (x for e in held for x in (f"({e.thought})", _said(e), f"Replied: {e.reply}"))
            yield _failure(user, f"conversation {at}, {', '.join(poor)}", list(lines))


def _is_news(exchange: Exchange, user: User) -> bool:
    conversation, turn = exchange.place
    beat = user.world.conversations[conversation - 1].beats[turn - 1]
    return bool(beat.words or beat.gist)


def _said(exchange: Exchange) -> str:
    return "Conversation {}, turn {}: ".format(*exchange.place) + exchange.spoken


def _failure(user: User, what: str, lines: list[str]) -> str:
    return f"{user.condition} with {user.world.name}: {what}\n" + indent("\n".join(lines), "  ")

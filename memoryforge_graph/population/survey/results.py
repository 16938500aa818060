"""Lay out a survey's replies as a row for each person, and a summary for each question."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from memoryforge_graph.errors import InputError
from memoryforge_graph.formats.brief_rows import no_such_column
from memoryforge_graph.formats.person_columns import as_answer
from memoryforge_graph.formats.tables import find_column
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.population.survey.asking import Ask
from memoryforge_graph.population.survey.questions import Question
from memoryforge_graph.population.survey.respondents import Respondent
from memoryforge_graph.population.survey.summary import QuestionSummary, compare, count, group

Replies = Mapping[Ask, Mapping[str, Any]]
_PARTS = ("", "_reason", "_memories", "_real", "_brief_alone")
_OWN_COLUMNS = ("life_file", "life_name")
_log = logging.getLogger("memoryforge_graph")


@dataclass(frozen=True)
class SurveyResult:
    """`rows` are those of the table of answers. `summaries` has each question that has choices.

    `failures` says why each missing answer is missing. `usage` covers all starts of the survey.
    """

    rows: list[dict[str, Any]]
    summaries: dict[str, QuestionSummary]
    failures: list[str]
    usage: Usage


class SurveyTable:
    """Who is asked what, and under which columns. It refuses what it can before any call."""

    def __init__(
        self, people: Sequence[Respondent], questions: Sequence[Question], by: str | None
    ) -> None:
        self._people, self._questions, self._by = people, questions, by
        headings = dict.fromkeys(name for person in people for name in person.columns)
        # A panel's "Q1" need not be our first question.
        found = {q: find_column(q.id, headings) for q in questions if q.has_own_id}
        self._real_column = {question: name for question, name in found.items() if name}
        taken = Counter([*_OWN_COLUMNS, *(q.id + part for q in questions for part in _PARTS)])
        for name in (name for name, times in taken.items() if times > 1):
            raise InputError(f"Two columns of the answers would be called {name}. Change that id.")
        self._carried = {
            f"{name}_carried" if name in taken else name: name
            for name in headings
            if name not in self._real_column.values()
        }
        self._group_cells({})
        for question, name in self._real_column.items():
            self._warn_of_real_answers(question, name)

    def asks(self) -> Iterator[Ask]:
        """Each question for each person, and for their brief if they have a real answer."""
        for person in self._people:
            for question in self._questions:
                yield Ask(person, question)
                if self._real(person, question):
                    yield Ask(person, question, brief_alone=True)

    def rows(self, replies: Replies) -> list[dict[str, Any]]:
        """A row for each person. A failed answer is None."""
        return [self._row(person, replies) for person in self._people]

    def summaries(self, replies: Replies) -> dict[str, QuestionSummary]:
        """A summary of each question that has choices."""
        groups, summaries = group(self._group_cells(replies)), {}
        for question in (question for question in self._questions if question.choices):
            ours, alone = (self._answers(question, replies, alone) for alone in (False, True))
            real = [self._real(person, question) for person in self._people]
            summaries[question.id] = QuestionSummary(
                question.text,
                count(question.choices, ours),
                {
                    name: count(question.choices, [ours[at] for at in g])
                    for name, g in groups.items()
                },
                compare(
                    question.choices,
                    list(zip(real, ours, alone, strict=True)),
                    self._was_described(question),
                ),
            )
        return summaries

    def _row(self, person: Respondent, replies: Replies) -> dict[str, Any]:
        row: dict[str, Any] = dict(zip(_OWN_COLUMNS, (person.file, person.name), strict=True))
        row |= {shown: person.columns.get(name) for shown, name in self._carried.items()}
        for question in self._questions:
            reply = replies.get(Ask(person, question), {})
            cells = [reply.get("answer"), reply.get("reason"), " ".join(reply.get("memories", ()))]
            if name := self._real_column.get(question):
                alone = replies.get(Ask(person, question, brief_alone=True), {})
                cells += [person.columns.get(name), alone.get("answer")]
            row |= {question.id + part: cell for part, cell in zip(_PARTS, cells, strict=False)}
        return row

    def _answers(self, question: Question, replies: Replies, alone: bool) -> list[str | None]:
        found = (replies.get(Ask(person, question, alone)) for person in self._people)
        return [str(reply["answer"]) if reply else None for reply in found]

    def _real(self, person: Respondent, question: Question) -> str | None:
        name = self._real_column.get(question)
        return question.choice_in(person.columns.get(name)) if name else None

    def _was_described(self, question: Question) -> bool:
        return any(self._real_column.get(question) in person.described for person in self._people)

    def _group_cells(self, replies: Replies) -> Sequence[object]:
        """Each person's value of `by`: an answer, or else a column, or else a field of the life."""
        if not self._by:
            return []
        questions = {question.id: question for question in self._questions if question.choices}
        real = {f"{question.id}_real": name for question, name in self._real_column.items()}
        columns, profile = self._carried | real, self._people[0].profile
        if id := find_column(self._by, questions):
            return self._answers(questions[id], replies, alone=False)
        if shown := find_column(self._by, columns):
            return [person.columns.get(columns[shown]) for person in self._people]
        if field := find_column("gender" if self._by.casefold() == "sex" else self._by, profile):
            return [person.profile.get(field) for person in self._people]
        raise no_such_column(self._by, {**columns, **profile, **questions}, "The population")

    def _warn_of_real_answers(self, question: Question, name: str) -> None:
        if self._was_described(question):
            _log.warning(f"{name} was part of the briefs, so matching it is no test.")
        others = Counter(
            answer
            for person in self._people
            if (answer := as_answer(person.columns.get(name))) and not self._real(person, question)
        )
        if others and question.choices:
            listed = ", ".join(repr(answer[:40]) for answer, _ in others.most_common(5))
            _log.warning(
                f"{others.total():,} real answers under {name} are none of the question's choices, "
                f"and are not compared: {listed}."
            )

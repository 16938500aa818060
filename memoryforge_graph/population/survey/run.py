"""Ask every person every question, keep each reply as it arrives, and write the answers."""

import importlib.util
import json
import logging
import os
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple, Self, Unpack

from memoryforge_graph.errors import InputError
from memoryforge_graph.files import refuse_unwritable, write_bytes, write_text
from memoryforge_graph.formats.table_export import TABLE_SUFFIXES, write_table
from memoryforge_graph.graphs.settings import validate_settings
from memoryforge_graph.life.opening import LifeSource
from memoryforge_graph.models.store.records_file import RecordsFile
from memoryforge_graph.population.survey.fieldwork import Fieldwork, SurveySettings
from memoryforge_graph.population.survey.questions import Questions, read_questions
from memoryforge_graph.population.survey.respondents import respondents_in
from memoryforge_graph.population.survey.results import SurveyResult, SurveyTable
from memoryforge_graph.runs.unfinished import locked

FORMAT_VERSION = 1
_log = logging.getLogger("memoryforge_graph")


class SurveyFiles(NamedTuple):
    """The table of answers, and the files beside it."""

    table: Path
    replies: Path
    summary: Path
    chart: Path

    @classmethod
    def beside(cls, out: str | os.PathLike[str]) -> Self:
        """The files for this table."""
        if (table := Path(out).expanduser()).suffix.lower() not in TABLE_SUFFIXES:
            raise InputError(f"{out} must end in {' or '.join(TABLE_SUFFIXES)}.")
        return cls(table, *map(table.with_suffix, (".replies.jsonl", ".summary.jsonl", ".png")))


def survey(
    lives: LifeSource | Iterable[LifeSource],
    questions: Questions,
    out: str | os.PathLike[str] | None = None,
    **settings: Unpack[SurveySettings],
) -> SurveyResult:
    """Have each person answer each question from their memories.

    Synthetic answers are no evidence about real people until they are checked against real ones.
    Where a batch carried a column with a question's id, that is done, beside the brief alone.

    It also takes `forge`'s model, base_url, window, max_concurrency, requests_per_minute, timeout,
    call_budget, token_budget, cache, prompts and embeddings.

    Args:
        lives: A folder of lives, a life or its file, or a list of those.
        questions: A YAML file or a table, or a list of dicts, each with an `id`, a `question`,
            and `options`, a `scale` or neither.
        out: A .csv or .xlsx file for the answers. With it, a second call asks only what is missing.
        by: The column, question or field of the profile by which to group the answers.
        seed: Another seed gives another order of options, and other answers.
        force: Replace files at `out` that no survey wrote.
        on_progress: Called with a line of text after each answer.

    Returns:
        The `rows`, one for each person, the `summaries` by id, the `failures` and the `usage`.

    Raises:
        MemoryForgeError: The input is wrong, or something stopped every answer, such as a bad key
            or a spent budget. One answer's own failure is only in `failures`.
    """
    validate_settings(settings, SurveySettings)
    files, asked = SurveyFiles.beside(out) if out else None, read_questions(questions)
    if files:
        _refuse_to_replace(files, questions, settings.get("force", False))
    table = SurveyTable(respondents_in(lives), asked, by := settings.get("by"))
    with ExitStack() as stack:
        if files:
            stack.enter_context(locked(files.replies))
        fieldwork = Fieldwork(settings, RecordsFile(files.replies) if files else None)
        replies, failures = fieldwork.collect(list(table.asks()))
        result = SurveyResult(
            table.rows(replies), table.summaries(replies), failures, fieldwork.usage
        )
        if files and replies:
            _write(result, files, by)
    return result


def _refuse_to_replace(files: SurveyFiles, questions: Questions, force: bool) -> None:
    """The summary names the files that a survey wrote. Any other file is the user's."""
    if (
        isinstance(questions, str | os.PathLike)
        and (source := Path(questions).expanduser()).exists()
    ):
        for file in (file for file in files if file.exists() and file.samefile(source)):
            raise InputError(f"{file} holds the questions. Choose another name for the answers.")
    ours = _written_earlier(files)
    for file in (files.table, files.summary, files.chart):
        refuse_unwritable(file)
        if file.is_dir() or (file.exists() and file.name not in ours and not force):
            raise InputError(
                f"{file} exists, and no survey wrote it. Choose another name, or use --force."
            )


def _written_earlier(files: SurveyFiles) -> list[str]:
    try:
        with files.summary.open("rb") as summary:
            return list(json.loads(summary.readline())["survey_files"])
    except (OSError, ValueError, LookupError, TypeError):
        return []


def _write(result: SurveyResult, files: SurveyFiles, by: str | None) -> None:
    """The summary is JSON Lines, since a .json file in a folder of lives is taken for a life."""
    image = _chart(result, by) if by and result.summaries else None
    earlier = _written_earlier(files)
    written = [files.table.name, files.summary.name, *([files.chart.name] if image else [])]
    if not image and files.chart.name in earlier:
        files.chart.unlink(missing_ok=True)  # It shows other answers.
    written += [name for name in earlier if name not in (*written, files.chart.name)]
    head = {"format_version": FORMAT_VERSION, "survey_files": written, "synthetic": True, "by": by}
    lines = [head, *({"id": id} | asdict(summary) for id, summary in result.summaries.items())]
    write_text(
        files.summary, "".join(f"{json.dumps(line, ensure_ascii=False)}\n" for line in lines)
    )
    write_table(files.table, result.rows)
    if image:
        write_bytes(files.chart, image)


def _chart(result: SurveyResult, by: str) -> bytes | None:
    if not importlib.util.find_spec("matplotlib"):
        _log.warning("To have the chart as an image too, install memoryforge-graph[eval].")
        return None
    from memoryforge_graph.population.survey.chart import MAX_PANELS, chart

    if len(result.summaries) > MAX_PANELS:
        _log.warning(f"The chart shows only the first {MAX_PANELS} questions.")
    return chart(result.summaries, by)

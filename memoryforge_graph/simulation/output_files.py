"""The files that `simulate` writes in its folder."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from memoryforge_graph.errors import InputError
from memoryforge_graph.files import (
    read_bytes,
    read_json,
    refuse_others_files,
    refuse_unwritable,
    write_text,
)
from memoryforge_graph.models.store.records_file import RecordsFile, write_records
from memoryforge_graph.models.store.reply_store import StoredReply, key_of
from memoryforge_graph.simulation.goal import Goal
from memoryforge_graph.text.words import slug
from memoryforge_graph.versions import refuse_newer

FORMAT_VERSION = 1
Json = dict[str, Any]
_TRANSCRIPT_NAME = re.compile(r".*--\d+-[0-9a-f]{8}\.json")


def transcript_name(life: Path, goal_index: int, goal: Goal) -> str:
    """The name of a conversation's file, which is the same in every run."""
    digest = key_of(str(life), goal_index, goal.model_dump())
    return f"{slug(life.stem)[:32]}--{goal_index + 1}-{digest[:8]}.json"


class SimulationFiles:
    """Transcripts, outcomes and a summary. An earlier report stays whole until `finish`."""

    def __init__(self, folder: Path) -> None:
        self.outcomes, self._summary = folder / "outcomes.jsonl", folder / "summary.json"
        self._transcripts = folder / "transcripts"
        self._unfinished = folder / "simulation.unfinished"

    def check(self) -> None:
        """Raise if `finish` would replace a file that is someone else's, read-only or newer."""
        if os.path.lexists(self._transcripts) and not self._transcripts.is_dir():
            raise InputError(f"{self._transcripts} is not a folder. Move it, or choose another -o.")
        for file, key in ((self._summary, "outcomes"), (self.outcomes, "goal")):
            is_empty = not os.path.lexists(file) or (file.is_file() and not file.stat().st_size)
            if not is_empty and key not in _first_record(file):
                refuse_others_files([file])
        for file in (self._summary, self.outcomes, *self._earlier_transcripts()):
            refuse_unwritable(file)

    def open_unfinished(self, run_key: str, keys: Mapping[str, str]) -> RecordsFile:
        """Where a run keeps its finished conversations. `keys` are theirs, by transcript name.

        Release 0.2 wrote only the `run_key` there, and continued from the transcripts.
        """
        content = read_bytes(self._unfinished, 4000) if self._unfinished.exists() else b""
        if re.fullmatch(rb"[0-9a-f]{64}", content):
            files = self._earlier_transcripts() if content.decode() == run_key else []
            write_records(
                self._unfinished,
                [StoredReply(keys[f.name], read_json(f)) for f in files if f.name in keys],
            )
        return RecordsFile(self._unfinished)

    def preview_transcript(self, name: str, record: Json) -> None:
        """Save a conversation before the run ends, unless that would alter an earlier report."""
        if not self._summary.exists():
            self._write_transcript(name, record)

    def finish(
        self, transcripts: Mapping[str, Json], outcomes: Sequence[Json], summary: Json
    ) -> None:
        """Replace the earlier report. The next run then begins afresh."""
        for name, record in transcripts.items():
            self._write_transcript(name, record)
        write_text(self.outcomes, "".join(map(_as_json, outcomes)))
        write_text(self._summary, _as_json(summary, indent=2))
        for file in self._earlier_transcripts():
            if file.name not in transcripts:
                file.unlink()
        self._unfinished.unlink(missing_ok=True)

    def _write_transcript(self, name: str, record: Json) -> None:
        with suppress(OSError):  # `write_text` then names the cause.
            self._transcripts.mkdir(exist_ok=True)
        write_text(self._transcripts / name, _as_json(record, indent=2))

    def _earlier_transcripts(self) -> list[Path]:
        """Those with both a name and fields of ours. Any other file is the user's."""
        named = (f for f in self._transcripts.glob("*.json") if _TRANSCRIPT_NAME.fullmatch(f.name))
        return [file for file in named if {"outcome", "messages"} <= _first_record(file).keys()]


def _first_record(file: Path) -> Json:
    """The object that a file begins with, or an empty one. It raises for a newer format."""
    text = read_bytes(file, 4000).decode("utf-8-sig", "replace") if file.is_file() else ""
    try:
        record, _ = json.JSONDecoder().raw_decode(text.lstrip())
    except (ValueError, RecursionError):
        return {}
    refuse_newer(record, FORMAT_VERSION, file)
    return record if isinstance(record, dict) else {}


def _as_json(record: Json, indent: int | None = None) -> str:
    versioned = {"format_version": FORMAT_VERSION} | record
    return json.dumps(versioned, indent=indent, ensure_ascii=False) + "\n"

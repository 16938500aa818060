"""The files that `simulate` writes in its folder."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from memoryforge_graph.files import (
    is_replaceable,
    read_bytes,
    read_json,
    refuse_others_files,
    write_text,
)
from memoryforge_graph.models.store.records_file import RecordsFile, write_records
from memoryforge_graph.models.store.reply_store import ReplyStore, StoredReply

FORMAT_VERSION = 1
Json = dict[str, Any]


class SimulationFiles:
    """Transcripts, outcomes and a summary. Until the run ends, also its finished conversations."""

    def __init__(self, folder: Path) -> None:
        self.outcomes, self._summary = folder / "outcomes.jsonl", folder / "summary.json"
        self._transcripts = folder / "transcripts"
        self._unfinished = folder / "simulation.unfinished"

    def begin(self) -> ReplyStore:
        """Delete earlier results. Returns the conversations that stopped runs have finished."""
        ours = {self.outcomes: rb'{.*"goal": ', self._summary: rb'{.*"outcomes": '}
        refuse_others_files(file for file in ours if not is_replaceable(file, ours[file]))
        self._transcripts.mkdir(exist_ok=True)
        earlier = list(self._transcripts.glob("*--*.json"))
        self._migrate_unfinished(earlier)
        store = ReplyStore(RecordsFile(self._unfinished))
        for file in (*earlier, self.outcomes, self._summary):
            file.unlink(missing_ok=True)
        return store

    def write_transcript(self, name: str, record: Json) -> None:
        """Save one conversation."""
        write_text(self._transcripts / name, _as_json(record, indent=2))

    def finish(self, outcomes: Sequence[Json], summary: Json) -> None:
        """Save the results. The next run then begins afresh."""
        write_text(self.outcomes, "".join(map(_as_json, outcomes)))
        write_text(self._summary, _as_json(summary, indent=2))
        self._unfinished.unlink(missing_ok=True)

    def _migrate_unfinished(self, transcripts: Sequence[Path]) -> None:
        """Release 0.2 wrote only the run's key there, and continued from the transcripts."""
        content = read_bytes(self._unfinished, 4000) if self._unfinished.exists() else b""
        if re.fullmatch(rb"[0-9a-f]{64}", content):
            write_records(
                self._unfinished,
                (
                    StoredReply(conversation_key(content.decode(), file.name), read_json(file))
                    for file in transcripts
                ),
            )


def conversation_key(run_key: str, transcript_name: str) -> str:
    """The key of a conversation in the store."""
    return f"{run_key} {transcript_name}"


def _as_json(record: Json, indent: int | None = None) -> str:
    versioned = {"format_version": FORMAT_VERSION} | record
    return json.dumps(versioned, indent=indent, ensure_ascii=False) + "\n"

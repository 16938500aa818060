"""Forge the lives that the web page asks for, one at a time, into a served folder."""

import json
import logging
import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Condition, Event, Thread
from typing import Any, Literal

from memoryforge_graph.files import append_line, read_text, write_text
from memoryforge_graph.graphs.settings import Settings
from memoryforge_graph.life.inputs import Detail, Options
from memoryforge_graph.life.lookup.as_of import span_words
from memoryforge_graph.runs.forge import run_request
from memoryforge_graph.runs.progress import Progress
from memoryforge_graph.runs.request import ForgeRequest, forge_request
from memoryforge_graph.runs.unfinished import discard
from memoryforge_graph.server.http_errors import RequestError, as_request_error
from memoryforge_graph.server.open_lives import BusyError
from memoryforge_graph.text.words import slug

Json = dict[str, Any]
MOST_UNFINISHED = 5
_SUFFIX = ".forging"
# What a secret touches is known only once the life is whole, so the page hides all that follows.
_HAS_SECRETS = {"kind": "secrets"}
_LOG = logging.getLogger("memoryforge_graph")


@dataclass
class Job:
    """One life on its way. `written` holds its people, threads and memories so far."""

    out: Path
    request: ForgeRequest
    state: Literal["waiting", "running", "failed", "done"] = "waiting"
    stage: str = ""
    step: str = ""
    error: str = ""
    written: list[Json] = field(default_factory=list)
    stop: Event = field(default_factory=Event)

    @property
    def id(self) -> str:
        """The name under which the life will be served."""
        return self.out.stem

    @property
    def journal(self) -> Path:
        """A line for the request, then one for each of `written`. It outlasts the server."""
        return self.out.with_name(f".{self.id}{_SUFFIX}")

    def summary(self) -> Json:
        """All but what has been written."""
        known = {name: getattr(self, name) for name in ("id", "state", "stage", "step", "error")}
        known["has_secrets"] = _HAS_SECRETS in self.written[:1]
        return known | {"brief": self.request.brief.text}


class Forger:
    """`start` continues whatever an earlier server left unfinished in the folder."""

    def __init__(self, folder: Path, settings: Settings) -> None:
        self._folder, self._settings = folder, settings
        self._jobs: dict[str, Job] = {}
        self._changed, self._is_closed = Condition(), False
        self._worker = Thread(target=self._work, name="memoryforge-forge", daemon=True)

    def start(self) -> None:
        """Begin work in the background."""
        for journal in sorted(self._folder.glob(f".?*{_SUFFIX}"), key=lambda f: f.stat().st_mtime):
            try:
                job = _read_journal(journal)
                self._jobs[job.id] = job
            except (ValueError, LookupError, TypeError):
                _LOG.warning("%s is damaged, so that life is not continued. Delete it.", journal)
        self._worker.start()

    def close(self) -> None:
        """Stop, keeping all progress."""
        with self._changed:
            self._is_closed = True
            for job in self._jobs.values():
                job.stop.set()
            self._changed.notify()
        self._worker.join(timeout=10)

    def unfinished(self) -> list[Job]:
        """Those that wait, run or have failed."""
        with self._changed:
            return [job for job in self._jobs.values() if job.state != "done"]

    def job(self, id: str) -> Job:
        """A job of this server, finished or not."""
        if job := self._jobs.get(id):
            return job
        raise RequestError(404, "not_found", "No such life is being written.")

    def add(self, brief: str, detail: Detail) -> Job:
        """Queue a life. Its file is named by letters of the brief and chance, and is new."""
        request = forge_request(brief, Options(detail=detail))
        name = f"{slug(brief) or 'life'}-{secrets.token_hex(4)}.json"
        job = Job(self._folder / name, request)
        with self._changed:
            if len(self.unfinished()) >= MOST_UNFINISHED:
                message = f"{MOST_UNFINISHED} lives are unfinished. Wait for one, or discard one."
                raise BusyError(message)
            write_text(job.journal, json.dumps({"brief": brief, "detail": detail}) + "\n")
            self._jobs[job.id] = job
            self._changed.notify()
        return job

    def retry(self, id: str) -> None:
        """Continue a job that has failed."""
        with self._changed:
            if (job := self.job(id)).state == "failed":
                job.state, job.error, job.stop = "waiting", "", Event()
                self._changed.notify()

    def discard(self, id: str) -> None:
        """Stop a job and delete its progress. A finished life stays."""
        with self._changed:
            job = self._jobs.pop(self.job(id).id)
            job.stop.set()
            job.journal.unlink(missing_ok=True)
            if job.state != "running":
                discard(job.out)

    def _work(self) -> None:
        while job := self._next_job():
            error = self._forge(job)
            with self._changed:
                if job.id not in self._jobs:
                    discard(job.out)
                elif error is None:
                    job.state, job.written = "done", []
                    job.journal.unlink(missing_ok=True)
                elif not self._is_closed:
                    job.state, job.error = "failed", str(as_request_error(error))

    def _next_job(self) -> Job | None:
        with self._changed:
            while not self._is_closed:
                for job in (job for job in self._jobs.values() if job.state == "waiting"):
                    job.state = "running"
                    return job
                self._changed.wait()
        return None

    def _forge(self, job: Job) -> Exception | None:
        def note(progress: Progress) -> None:
            if progress.step != "end":
                job.stage, job.step = progress.stage, progress.step.replace("_", " ")
            with self._changed:
                for item in _items_in(progress) if job.id in self._jobs else ():
                    if item not in job.written:
                        job.written.append(item)
                        append_line(job.journal, json.dumps(item))

        try:
            if not job.out.exists():  # A server may have been killed just after saving it.
                run_request(job.request, job.stop, out=job.out, on_progress=note, **self._settings)
        except Exception as error:
            return error
        return None


def _items_in(progress: Progress) -> list[Json]:
    items = [_HAS_SECRETS] if progress.has_secrets else []
    items += [
        {"kind": "person", "id": p.id, "title": p.name, "text": p.relation} for p in progress.people
    ]
    items += [
        {"kind": "thread", "id": t.id, "title": t.title, "text": t.about} for t in progress.threads
    ]
    if memory := progress.memory:
        told = {"kind": "memory", "id": memory.id, "title": memory.title, "text": memory.text}
        years = span_words(memory.start.year, memory.end.year)
        items.append(told | {"when": years})
    return items


def _read_journal(journal: Path) -> Job:
    first, *others = read_text(journal, most_megabytes=100).splitlines()
    asked = json.loads(first)
    out = journal.with_name(f"{journal.name[1:].removesuffix(_SUFFIX)}.json")
    job = Job(out, forge_request(asked["brief"], Options(detail=asked["detail"])))
    for line in others:
        with suppress(ValueError):  # A kill may have cut a line short.
            job.written.append(json.loads(line))
    return job

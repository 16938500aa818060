"""The web page's files, and what it asks for besides chat completions. None of it is public API."""

import asyncio
from collections.abc import Callable
from dataclasses import asdict
from importlib.resources import files
from typing import Any

from fastapi import APIRouter, Request
from pydantic import BaseModel
from starlette.responses import Response

from memoryforge_graph.biography.page import page, script_hash
from memoryforge_graph.dates.calendar import add_years
from memoryforge_graph.life.inputs import Detail
from memoryforge_graph.life.life import Life, name_of
from memoryforge_graph.life.memory_edits import without_user_notes
from memoryforge_graph.server.answers import Answerer, open_served_life
from memoryforge_graph.server.catalogue import Catalogue
from memoryforge_graph.server.forging import Forger
from memoryforge_graph.server.http_errors import RequestError, parsed_body

Json = dict[str, Any]
_SCRIPTS = ("app", "api", "dom", "talk", "forge")
# Each address, with its file and type.
PAGE_FILES = {
    "/": ("index.html", "text/html"),
    "/app.css": ("app.css", "text/css"),
    "/icon.svg": ("icon.svg", "image/svg+xml"),
    **{f"/{name}.js": (f"{name}.js", "text/javascript") for name in _SCRIPTS},
}


class _NewLife(BaseModel):
    brief: str
    detail: Detail = "standard"


def page_routes(catalogue: Catalogue, answerer: Answerer, forger: Forger | None) -> APIRouter:
    """The files, and `/api`."""
    routes = APIRouter()
    for address, (name, kind) in PAGE_FILES.items():
        routes.get(address)(_file_sender(name, kind))

    def allowed_forger() -> Forger:
        if forger is None:
            message = "This server writes no new lives. Start it with a folder and --forge."
            raise RequestError(403, "forging_not_allowed", message)
        return forger

    @routes.get("/api/lives")
    def list_lives() -> Json:
        return {
            "lives": list(map(asdict, catalogue.listings())),
            "unfinished": [job.summary() for job in forger.unfinished()] if forger else [],
            "forges": forger is not None,
            "remembers": answerer.options.remember,
            "embedded": answerer.model.is_embedded,
        }

    @routes.get("/api/life")
    def read_life(id: str) -> Json:
        life = without_user_notes(open_served_life(catalogue.file_of(id)))
        return {
            "name": name_of(life),
            "given_name": life.profile.given_name or name_of(life),
            "years": _year_of_each_age(life),
            "page": page(life),
        }

    @routes.post("/api/forgings", status_code=202)
    async def forge(request: Request) -> Json:
        add, asked = allowed_forger().add, await parsed_body(request, _NewLife)
        return (await asyncio.to_thread(add, asked.brief, asked.detail)).summary()

    @routes.get("/api/forging")
    def watch(id: str, skip: int = 0) -> Json:
        job = allowed_forger().job(id)
        return job.summary() | {"written": job.written[skip:]}

    @routes.post("/api/forging", status_code=204)
    def retry(id: str) -> None:
        allowed_forger().retry(id)

    @routes.delete("/api/forging", status_code=204)
    def discard(id: str) -> None:
        allowed_forger().discard(id)

    return routes


def _file_sender(name: str, kind: str) -> Callable[[], Response]:
    # The life's own page is shown in a frame, which inherits this policy.
    policy = (
        f"default-src 'none'; script-src 'self' 'sha256-{script_hash()}'; connect-src 'self'; "
        "style-src 'self' 'unsafe-inline'; img-src 'self'; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    )
    headers = {
        "Content-Security-Policy": policy,
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "no-cache",
    }
    content = files(__package__).joinpath("page", name).read_bytes()
    return lambda: Response(content, headers=headers, media_type=kind)


def _year_of_each_age(life: Life) -> list[int]:
    birth = life.profile.birth_date
    return [add_years(birth, age).year for age in range((life.age or 0) + 1)] if birth else []

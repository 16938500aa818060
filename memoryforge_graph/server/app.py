"""Put the server together, and run it."""

import asyncio
import errno
import socket
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager

import uvicorn
from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from mcp.server.transport_security import TransportSecuritySettings
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware

from memoryforge_graph.errors import InputError, MemoryForgeError
from memoryforge_graph.examples import display_name
from memoryforge_graph.life.locked_edit import editable_path
from memoryforge_graph.prompts.loader import Prompts
from memoryforge_graph.server.answers import Answerer, PersonaOptions
from memoryforge_graph.server.catalogue import Catalogue
from memoryforge_graph.server.forging import Forger
from memoryforge_graph.server.guard import Access, Guard
from memoryforge_graph.server.http_errors import error_response
from memoryforge_graph.server.mcp_server import mcp_server
from memoryforge_graph.server.open_lives import USUALLY_OPEN, OpenLives
from memoryforge_graph.server.openai_routes import openai_routes
from memoryforge_graph.server.page_routes import PAGE_FILES, page_routes
from memoryforge_graph.server.served_model import ServedModel

_MOST_CONNECTIONS = 1000
_SECONDS_TO_FINISH = 3
_SPARE_THREADS = 8


def create_app(
    catalogue: Catalogue,
    model: ServedModel,
    access: Access,
    options: PersonaOptions,
    *,
    forges: bool = False,
    most_open: int = USUALLY_OPEN,
) -> FastAPI:
    """The ASGI app. With `forges`, the page may write new lives into the first folder."""
    if options.remember or options.fill_gaps:
        for file in catalogue.named_files:
            editable_path(display_name(file))
    if forges and not catalogue.folders:
        raise InputError("--forge needs a folder to write into. Name one among the paths.")
    settings = model.settings | {"prompts": options.prompts}
    forger = Forger(catalogue.folders[0], settings) if forges else None
    lives = OpenLives(most_open)
    answerer = Answerer(model, options, lives)
    writer = model.settings if options.fill_gaps else None
    mcp = mcp_server(catalogue, lives, Prompts(options.prompts), writer)
    mcp_app = mcp.streamable_http_app(
        stateless_http=True,
        json_response=True,
        # The guard checks hosts and origins, for every path alike.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        # An answer may hold a thread while a gap is filled, and must not keep others from recall.
        threads = ThreadPoolExecutor(model.at_once + _SPARE_THREADS)
        asyncio.get_running_loop().set_default_executor(threads)
        with ExitStack() as running:
            running.callback(lives.close)
            if forger:
                await asyncio.to_thread(forger.start)
                running.callback(forger.close)
            async with mcp.session_manager.run():
                yield

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.include_router(openai_routes(catalogue, answerer))
    app.include_router(page_routes(catalogue, answerer, forger))
    app.router.routes.extend(mcp_app.routes)
    for kind in (MemoryForgeError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, error_response)
    app.add_middleware(Guard, access=access, public=PAGE_FILES)
    if access.origins:
        app.add_middleware(
            CORSMiddleware, allow_origins=access.origins, allow_methods=["*"], allow_headers=["*"]
        )
    return app


def listen(host: str, port: int) -> socket.socket:
    """A listening socket. Port 0 is any free one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        flag = "--port" if error.errno in (errno.EADDRINUSE, errno.EACCES) else "--host"
        cause = (error.strerror or "").partition(" (")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another {flag}."
        ) from None
    # Each connection inherits this, and so sends a token without waiting for the next.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def http_server(app: FastAPI) -> uvicorn.Server:
    """Call its `run` with the socket from `listen`."""
    config = uvicorn.Config(
        app,
        log_level="warning",
        ws="none",
        limit_concurrency=_MOST_CONNECTIONS,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    return uvicorn.Server(config)

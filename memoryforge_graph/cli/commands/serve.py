"""`memoryforge serve` and `memoryforge mcp`"""

import gc
import os
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from memoryforge_graph.cli import options
from memoryforge_graph.cli.terminal import say
from memoryforge_graph.cli.window_note import note_default_window
from memoryforge_graph.errors import InputError
from memoryforge_graph.examples import display_name
from memoryforge_graph.life.locked_edit import editable_path

_Paths = Annotated[
    list[Path], Argument(metavar="PATH...", help="Life files, folders of them, or example:NAME.")
]
_MaxOpen = Annotated[int, Option(min=1, help="How many lives stay indexed in memory.")]


def serve(
    paths: _Paths,
    port: Annotated[int, Option(min=0, max=65535, help="0 is any free port.")] = 8000,
    host: Annotated[str, Option(help="Any address but loopback needs a key.")] = "127.0.0.1",
    key: Annotated[
        str | None, Option(envvar="MEMORYFORGE_KEY", help="The key that clients must send.")
    ] = None,
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="Also answer under this host name.")
    ] = None,
    allow_origin: Annotated[
        list[str] | None, Option(metavar="URL", help="Let this site's pages send requests.")
    ] = None,
    remember: Annotated[
        bool, Option("--remember", help="Keep notes on each named user in the life's file.")
    ] = False,
    forge: Annotated[
        bool, Option("--forge", help="Let the page write new lives into the first folder.")
    ] = False,
    fill_gaps: options.FillGaps = False,
    safety: Annotated[
        Literal["polite", "frank", "blunt"], Option(help="How the people answer provocation.")
    ] = "polite",
    model: options.Model = "local",
    base_url: options.BaseUrl = None,
    window: options.Window = None,
    max_concurrency: options.MaxConcurrency = None,
    max_open: _MaxOpen = 64,
    prompts: options.Prompts = None,
) -> None:
    """Serve lives to OpenAI clients, MCP clients and a browser.

    Ctrl-C stops it. No life is written or changed unless a flag allows it.
    """
    _require_serve_extra("serve", "fastapi", "mcp", "uvicorn")
    # Before numpy loads. Its idle threads spin, and a life's matrices are too small to share out.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from memoryforge_graph.server.guard import Access

    origins = [origin.rstrip("/").lower() for origin in allow_origin or ()]
    access = Access(host, key, allow_host or (), origins)
    from memoryforge_graph.server.answers import PersonaOptions
    from memoryforge_graph.server.app import create_app, http_server, listen
    from memoryforge_graph.server.catalogue import Catalogue
    from memoryforge_graph.server.served_model import ServedModel

    served_model = ServedModel(model, base_url, window, max_concurrency)
    persona = PersonaOptions(safety=safety, remember=remember, prompts=prompts, fill_gaps=fill_gaps)
    catalogue = Catalogue(paths, may_be_empty=forge)
    app = create_app(catalogue, served_model, access, persona, forges=forge, most_open=max_open)
    with listen(host, port) as listener, suppress(KeyboardInterrupt):
        own = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        url = f"http://{f'[{own}]' if ':' in own else own}:{listener.getsockname()[1]}"
        say(f"Web page         {url}/")
        say(f"OpenAI base URL  {url}/v1")
        say(f"MCP              {url}/mcp")
        if served_model.is_embedded:
            say("The local model is loaded at the first message, and downloaded if need be.", "dim")
        gc.freeze()  # No collection need pause the answers to walk through imported modules.
        sys.setswitchinterval(0.0001)  # A thread that indexes a life soon gives way to them.
        http_server(app).run([listener])


def mcp(
    paths: _Paths,
    fill_gaps: options.FillGaps = False,
    model: options.Model = "local",
    base_url: options.BaseUrl = None,
    window: options.Window = None,
    max_open: _MaxOpen = 64,
    prompts: options.Prompts = None,
) -> None:
    """Serve lives to an MCP client on standard input.

    Without --fill-gaps, it needs no language model and changes no life.
    """
    _require_serve_extra("mcp", "mcp")
    from memoryforge_graph.prompts.loader import Prompts
    from memoryforge_graph.server.catalogue import Catalogue
    from memoryforge_graph.server.mcp_server import mcp_server
    from memoryforge_graph.server.open_lives import OpenLives
    from memoryforge_graph.server.served_model import ServedModel

    catalogue, writer = Catalogue(paths), None
    if fill_gaps:
        for file in catalogue.named_files:
            editable_path(display_name(file))
        writer = ServedModel(model, base_url, window).settings
        note_default_window(model, base_url, window)
    with suppress(KeyboardInterrupt):
        mcp_server(catalogue, OpenLives(max_open), Prompts(prompts), writer).run("stdio")


def _require_serve_extra(command: str, *packages: str) -> None:
    if not all(map(find_spec, packages)):
        raise InputError(
            f"`memoryforge {command}` needs the serve extra. Run `pip install "
            "'memoryforge-graph[serve]'`, or in a checkout `uv sync --extra serve`."
        )

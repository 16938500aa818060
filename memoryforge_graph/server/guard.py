"""Decide which requests reach the app, and stop one whose client has left."""

import asyncio
import secrets
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memoryforge_graph.errors import InputError
from memoryforge_graph.server.http_errors import RequestError

MOST_BYTES = 1_000_000
_SECONDS_FOR_A_BODY = 30
_SHORTEST_KEY = 16


@dataclass(frozen=True)
class Access:
    """Where the server listens, its key, and the other host names and sites that may use it."""

    host: str = "127.0.0.1"
    key: str | None = None
    host_names: Collection[str] = ()
    origins: Collection[str] = ()

    def __post_init__(self) -> None:
        how = "Make one with `openssl rand -hex 16`, and set MEMORYFORGE_KEY to it."
        if self.key and not (
            len(self.key) >= _SHORTEST_KEY and all("!" <= letter <= "~" for letter in self.key)
        ):
            raise InputError(
                f"A key has at least {_SHORTEST_KEY} ASCII characters, and no spaces. {how}"
            )
        if not self.key and not is_loopback(self.host):
            raise InputError(
                f"Others can reach the address {self.host!r}, so it needs a key. {how}"
            )
        for origin in self.origins:
            if origin.count("/") != 2 or "*" in origin or not _host_name(origin.partition("//")[2]):
                raise InputError(f"An origin is like https://game.example:8080, not {origin!r}.")
        for name in self.host_names:
            if "/" in name or "*" in name or not _host_name(name):
                raise InputError(f"A host name is like lives.example, not {name!r}.")


def is_loopback(host: str) -> bool:
    """Whether only this machine can reach the address."""
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host.lower() == "localhost"


class Guard:
    """ASGI middleware. `public` paths hold no life's data, and so need no key."""

    def __init__(self, app: ASGIApp, access: Access, public: Collection[str]) -> None:
        self._app, self._access, self._public = app, access, public
        self._names = {"localhost", access.host.lower(), *map(_host_name, access.host_names)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope, receive)
        try:
            self._refuse_other_hosts(request)
            self._refuse_other_sites(request)
            self._refuse_wrong_key(request)
            body = await _limited_body(request)
        except RequestError as error:
            return await error.response()(scope, receive, send)
        except ClientDisconnect:
            return None
        return await self._run_while_connected(scope, body, receive, send)

    def _refuse_other_hosts(self, request: Request) -> None:
        """A site can point its own name at this machine, but it cannot do that with an address."""
        name = _host_name(request.headers.get("host", ""))
        with suppress(ValueError):
            if ip_address(name).is_loopback or not is_loopback(self._access.host):
                return
        if not name or name not in self._names:
            message = (
                f"This server does not answer as {name!r}. Start it with --allow-host for that."
            )
            raise RequestError(403, "host_not_allowed", message)

    def _refuse_other_sites(self, request: Request) -> None:
        headers = request.headers
        if (origin := headers.get("origin")) is not None:
            is_own = origin.lower().partition("://")[2] == headers["host"].lower()
            allowed = is_own or origin in self._access.origins
        else:  # A browser sends no origin for a link, an image or a script.
            is_link = headers.get("sec-fetch-dest") == "document" and request.scope["path"] == "/"
            allowed = is_link or headers.get("sec-fetch-site") in (None, "none", "same-origin")
        if not allowed:
            message = "Another site's page may not use this server, unless --allow-origin names it."
            raise RequestError(403, "origin_not_allowed", message)

    def _refuse_wrong_key(self, request: Request) -> None:
        if not self._access.key or request.scope["path"] in self._public:
            return
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        is_right = secrets.compare_digest(given.strip().encode(), self._access.key.encode())
        if not (is_right and scheme.lower() == "bearer"):
            message = "The key is wrong or missing. Send it as `Authorization: Bearer KEY`."
            raise RequestError(401, "invalid_api_key", message)

    async def _run_while_connected(
        self, scope: Scope, body: bytes, receive: Receive, send: Send
    ) -> None:
        unread: asyncio.Queue[Message] = asyncio.Queue()
        unread.put_nowait({"type": "http.request", "body": body})
        is_answered = False

        async def send_and_note(message: Message) -> None:
            nonlocal is_answered
            is_answered = message["type"] == "http.response.body" and not message.get("more_body")
            await send(message)

        async def watch() -> None:
            unread.put_nowait(await receive())  # After the body, only a disconnect can come.
            if not is_answered:
                work.cancel()

        work = asyncio.ensure_future(self._app(scope, unread.get, send_and_note))
        watcher = asyncio.create_task(watch())
        try:
            await work
        except asyncio.CancelledError:
            if not watcher.done():
                raise
        finally:
            watcher.cancel()


def _host_name(host: str) -> str:
    """The name or address in a Host header, without its port."""
    with suppress(ValueError):
        return "" if "@" in host else urlsplit(f"//{host}").hostname or ""
    return ""


async def _limited_body(request: Request) -> bytes:
    message = f"A request may have {MOST_BYTES:,} bytes. Send less of the conversation."
    too_large, body = RequestError(413, "request_too_large", message), bytearray()
    if int(request.headers.get("content-length", 0)) > MOST_BYTES:
        raise too_large
    try:
        async with asyncio.timeout(_SECONDS_FOR_A_BODY):
            async for part in request.stream():
                body += part
                if len(body) > MOST_BYTES:
                    raise too_large
    except TimeoutError:
        message = f"The request took over {_SECONDS_FOR_A_BODY} s to arrive."
        raise RequestError(408, "request_timeout", message) from None
    return bytes(body)

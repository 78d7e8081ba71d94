"""What every request must pass before a route sees it, and the headers of every reply."""

import asyncio
import json
from collections.abc import Iterable
from typing import Any
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...envs.errors import unknown
from .addresses import as_address, own_names

HEADERS = [(b"x-content-type-options", b"nosniff"), (b"x-frame-options", b"DENY")]


def json_reply(text: str | bytes, status: int = 200) -> Response:
    return Response(text, status, {"cache-control": "no-store"}, "application/json")


def reply(content: Any, status: int = 200) -> Response:
    """Dataclasses become objects."""
    return json_reply(json.dumps(content, default=vars, separators=(",", ":")), status)


def refusal(status: int, detail: str) -> Response:
    return reply({"detail": detail[:2000]}, status)


async def check_query(request: HTTPConnection) -> None:
    """A misspelt parameter would otherwise give its default without a word."""
    if request.query_params:
        route = request.scope["route"]
        listed = (route.openapi_extra or {}).get("parameters", ())
        known = [each.name for each in route.dependant.query_params]  # codespell:ignore
        known += [each["name"] for each in listed if each["in"] == "query"]
        for name in request.query_params.keys() - set(known):
            raise unknown("query parameter", name, known or ["none"])


class Guard:
    """Keeps other sites out. Their pages send their own Origin, and one that points its name at
    this machine sends that name as the Host. An address as the Host cannot be such a trick."""

    def __init__(self, app: ASGIApp, hosts: Iterable[str]) -> None:
        self._app = app
        self._hosts = {"localhost", *own_names(), *(host.lower() for host in hosts)}

    def _objection(self, headers: Headers) -> Response | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            name = ""
        if "@" in host or not (name in self._hosts or as_address(name)):
            return refusal(403, "this Host is not allowed; start the server with --allow-host NAME")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return refusal(403, "requests from another site's pages are not allowed")
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        replying = False

        async def send_with_headers(message: Message) -> None:
            nonlocal replying
            if message["type"] == "http.response.start":
                message["headers"], replying = [*message["headers"], *HEADERS], True
            await send(message)

        answer = self._objection(Headers(scope=scope)) or self._app
        try:
            return await answer(scope, receive, send_with_headers)
        except asyncio.CancelledError:  # A stopping server gives up on those who wait for agents.
            if replying:
                raise
            return await refusal(503, "the server is stopping")(scope, receive, send_with_headers)

"""The application, and running it."""

import gc
import mimetypes
import socket
import warnings
import webbrowser
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from ...envs.errors import CardclashError, CardclashNote, ServiceError
from ...envs.runtime.threads import single_threaded_blas
from ...envs.validation import explain
from ..roster import Roster
from . import game_routes, routes
from .addresses import origin, shared_origin
from .guard import Guard, refusal
from .limits import Limits
from .service import Service
from .store import Store, default_store

STATIC = Path(__file__).with_name("static")
PAGE_POLICY = "default-src 'self'; base-uri 'none'; form-action 'none'"
#: How long requests may take to finish after Ctrl-C.
GRACE_SECONDS = 1


def create_app(
    roster: Roster | None = None,
    limits: Limits | None = None,
    hosts: Iterable[str] = (),
    store: str | Path | None = None,
) -> FastAPI:
    """Build the HTTP API and the browser table as an ASGI application.

    Args:
        roster: The games, options and agents to offer. By default, every game with its built-in
            agents.
        limits: What the server will take on. By default, `Limits()`.
        hosts: The names, besides the machine's own and addresses, by which it may be reached.
        store: The SQLite file that keeps its games. By default it is in the user's data folder.

    Returns:
        The application, for `serve` or any ASGI server.

    Example:
        >>> from fastapi.testclient import TestClient
        >>> from cardclash.play.web import create_app
        >>> client = TestClient(create_app(store="games.sqlite"), "http://localhost")
        >>> client.get("/api/catalogue").json()["games"][0]["title"]
        'Combat'
    """
    limits = limits or Limits()
    service = Service(roster or Roster(), limits, Store(Path(store or default_store())))

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        service.close()

    app: FastAPI = FastAPIOffline(
        title="Cardclash",
        version=version("cardclash"),
        summary="Play the games on the server, or ask its agents about your own.",
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False},
        max_body_size=limits.request_bytes,
        lifespan=lifespan,
        generate_unique_id_function=lambda route: route.name,
        swagger_ui_parameters={"validatorUrl": None},
    )
    app.state.service, app.state.hosts, app.state.shared_origin = service, list(hosts), None
    app.add_middleware(Guard, hosts=app.state.hosts)
    app.add_exception_handler(CardclashError, _bad_input)
    app.add_exception_handler(ServiceError, _unavailable)
    app.add_exception_handler(RequestValidationError, _malformed)
    app.include_router(game_routes.router)
    app.include_router(routes.router)
    mimetypes.add_type("text/javascript", ".js")  # Windows may know it as plain text.
    app.mount("/static", StaticFiles(directory=STATIC))
    app.get("/", include_in_schema=False)(page)
    _describe_positions(app, service.roster)
    return app


def _describe_positions(app: FastAPI, roster: Roster) -> None:
    """Add each game's format to the OpenAPI spec, as the game decides which one is meant."""
    plain = app.openapi

    @cache
    def spec() -> dict[str, Any]:
        whole, choices = plain(), []
        schemas = whole["components"]["schemas"]
        for kind in dict.fromkeys(
            filter(None, (each.game.position for each in roster.usual.values()))
        ):
            prefix = f"#/components/schemas/{kind.__name__}"
            schema = kind.model_json_schema(ref_template=prefix + ".{model}")
            schemas |= {
                f"{kind.__name__}.{name}": each for name, each in schema.pop("$defs").items()
            }
            schemas[kind.__name__] = schema
            choices.append({"$ref": prefix})
        schemas["PostedView"]["properties"]["position"]["anyOf"] = [*choices, {"type": "null"}]
        return whole

    app.openapi = spec  # type: ignore[method-assign]


async def page() -> Response:
    return FileResponse(STATIC / "index.html", headers={"content-security-policy": PAGE_POLICY})


async def _bad_input(request: Request, error: Exception) -> Response:
    return refusal(422, str(error))


async def _malformed(request: Request, error: Any) -> Response:
    return refusal(422, str(explain(error.errors(), "")))


async def _unavailable(request: Request, error: Exception) -> Response:
    return refusal(503, str(error))


def serve(app: FastAPI, host: str, port: int, browse: bool = False) -> None:
    """Run the server until Ctrl-C, after printing its address.

    Args:
        app: From `create_app`.
        host: The address to listen on. `"127.0.0.1"` keeps it to this machine.
        port: The port to listen on. 0 takes any free one.
        browse: Whether to open the browser table.

    Example:
        >>> from cardclash.play.web import create_app, serve
        >>> serve(create_app(), "127.0.0.1", 8642)  # doctest: +SKIP
    """
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise CardclashError(
            f"cannot listen on {host} port {port} ({error.strerror}); choose another --port"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    listening, port = listener.getsockname()[:2]
    address = origin({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), port)
    print(f"The table is at {address}/ and the API at {address}/docs. Ctrl-C stops.", flush=True)
    app.state.shared_origin = shared_origin(listening, port, app.state.hosts)
    if browse:
        webbrowser.open(f"{address}/")
    gc.freeze()  # Or every full collection walks the libraries, and all replies wait for it.
    with listener, single_threaded_blas(), warnings.catch_warnings():
        warnings.simplefilter("ignore", CardclashNote)  # They would be about clients' input.
        config = uvicorn.Config(
            app, log_level="warning", ws="none", timeout_graceful_shutdown=GRACE_SECONDS
        )
        uvicorn.Server(config).run([listener])

"""A server for one local page, which only that page can talk to.

Its address holds a token that is new at each start, so neither another account nor a tab left open from an earlier
start gets an answer. It listens on loopback, answers only to its own Host, takes changes only from its own Origin, and
bounds what it reads. A busy port is left to its owner. Routes lie under the token, so a page asks by relative paths.

    def save(request: HttpRequest) -> Response:
        write(request.json())                       # A WorkbenchError is answered with 400 and {"error": message}.
        return json_response({"saved": True})

    with LocalServer({"GET /": lambda _: page_response(html), "POST /save": save}) as server:
        print(server.url)
        server.run(open_browser=True)               # Until Ctrl-C, `stop()`, or a response with `last` set.
"""

import json
import os
import secrets
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import TCPServer
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from workbench.base.browser import open_in_browser
from workbench.base.errors import UsageError, WorkbenchError
from workbench.base.files import MIB, size_text

MAX_BODY = 4 * MIB
# For whatever is not a page: opened by itself, it can neither run nor load anything.
INERT = "default-src 'none'; sandbox"


class HttpRequest(NamedTuple):
    query: dict[str, str]
    body: bytes

    def json(self) -> Any:
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            raise WorkbenchError("the request is not JSON; reload the page") from None


class Response(NamedTuple):
    """`last` stops the server once this has been sent."""

    body: bytes
    content_type: str
    status: int = HTTPStatus.OK
    policy: str = INERT
    last: bool = False


# Keys are a method and an exact path, such as "GET /" or "POST /save". One route runs at a time.
Routes = Mapping[str, Callable[[HttpRequest], Response]]


def page_response(html: str) -> Response:
    """For what `Page.html` gives, which states its own policy."""
    return Response(html.encode(), "text/html; charset=utf-8", policy="base-uri 'none'")


def json_response(value: Any, status: int = HTTPStatus.OK, last: bool = False) -> Response:
    return Response(json.dumps(value).encode(), "application/json", status, last=last)


class LocalServer(ThreadingHTTPServer):
    """Listens from the moment it is made: on `port`, or on any free one if that is 0 or busy. `url` says where."""

    # On Windows this option would take a port that another program is using.
    allow_reuse_address = os.name != "nt"

    def __init__(self, routes: Routes, port: int = 0) -> None:
        if not 0 <= port <= 65535:
            raise UsageError(f"there is no port {port}; give one from 1 to 65535, or 0 for any")
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError:
            super().__init__(("127.0.0.1", 0), _Handler)
        self.routes, self.turn = routes, threading.Lock()
        self.port = int(self.server_address[1])
        self.root = f"/{secrets.token_urlsafe(24)}/"
        self.url = f"http://127.0.0.1:{self.port}{self.root}"

    def server_bind(self) -> None:
        # HTTPServer would also look up this machine's name, which can take many seconds.
        TCPServer.server_bind(self)

    def run(self, open_browser: bool = False) -> None:
        """Serve until Ctrl-C or `stop`."""
        with ExitStack() as cleanup, suppress(KeyboardInterrupt):
            if open_browser:
                # Every account can read a command line, so the browser is given a private file that leads here.
                opener = Path(cleanup.enter_context(TemporaryDirectory(prefix="wb-")), "open.html")
                opener.write_text(f'<meta http-equiv="refresh" content="0;url={self.url}">', "utf-8")
                open_in_browser(opener.as_uri())
            self.serve_forever(poll_interval=0.1)

    def stop(self) -> None:
        """End `run`, from any thread."""
        threading.Thread(target=self.shutdown, daemon=True).start()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: LocalServer
    timeout = 30

    def do_GET(self) -> None:
        response = self._refusal() or self._answer()
        self.send_response(response.status)
        headers = {
            "Content-Type": response.content_type,
            "Content-Length": str(len(response.body)),
            "Content-Security-Policy": f"{response.policy}; frame-ancestors 'none'",
            "Cross-Origin-Resource-Policy": "same-origin",
            "X-Content-Type-Options": "nosniff",
            "Referrer-Policy": "same-origin",
            "Cache-Control": "no-store",
        }
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(response.body)
        if response.last:
            self.server.stop()

    do_POST = do_GET

    def _refusal(self) -> Response | None:
        host, origin = self.headers.get("Host", "").lower(), self.headers.get("Origin")
        if host not in (f"127.0.0.1:{self.server.port}", f"localhost:{self.server.port}"):
            return self._error(HTTPStatus.FORBIDDEN, "this server answers only at 127.0.0.1")
        if not secrets.compare_digest(self.path[: len(self.server.root)].encode(), self.server.root.encode()):
            return self._error(HTTPStatus.FORBIDDEN, "open the whole address that wb printed; it is new at each start")
        if origin != f"http://{host}" and (origin or self.command != "GET"):
            return self._error(HTTPStatus.FORBIDDEN, "only this server's own page may ask that")
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal():
            return self._error(HTTPStatus.LENGTH_REQUIRED, "the request does not give its length")
        if len(length) > 12 or int(length) > MAX_BODY:
            return self._error(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"the request is over {size_text(MAX_BODY)}")
        return None

    def _answer(self) -> Response:
        path, _, query = self.path.removeprefix(self.server.root).partition("?")
        body = self.rfile.read(int(self.headers.get("Content-Length", "0")))
        if not (route := self.server.routes.get(f"{self.command} /{path}")):
            return self._error(HTTPStatus.NOT_FOUND, "there is nothing here")
        try:
            with self.server.turn:
                return route(HttpRequest(dict(parse_qsl(query)), body))
        except WorkbenchError as error:
            return self._error(HTTPStatus.BAD_REQUEST, str(error))
        except OSError as error:
            return self._error(HTTPStatus.INTERNAL_SERVER_ERROR, f"{error.filename}: {error.strerror}")

    def _error(self, status: HTTPStatus, message: str) -> Response:
        """In plain words where a person will see it instead of the page, and else as JSON."""
        if "text/html" in self.headers.get("Accept", ""):
            return Response(f"wb: {message}\n".encode(errors="replace"), "text/plain; charset=utf-8", status)
        return json_response({"error": message}, status)

    def log_message(self, format: str, *args: Any) -> None:
        pass

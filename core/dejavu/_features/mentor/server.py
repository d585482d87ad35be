"""Serving the live page to this machine only, read-only."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer

from dejavu._base.disk import side_bytes
from dejavu._base.errors import DejavuError, reason
from dejavu._features.mentor.drawings import as_html
from dejavu._features.mentor.results import Graph

HOST = "127.0.0.1"


class GraphServer(ThreadingHTTPServer):
    def __init__(self, port: int, read: Callable[[], Graph]) -> None:
        """Port 0 takes any that is free."""
        self.read = read
        try:
            super().__init__((HOST, port), _Handler)
        except (OSError, OverflowError) as error:
            raise DejavuError(f"cannot listen on {HOST}:{port}: {reason(error)}. Choose another with --port") from error

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer's own would ask the name service.
        self.server_port = self.server_address[1]

    def handle_error(self, request: object, client_address: object) -> None:
        """A browser that hangs up is no news."""

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.server_port}/"


def _is_another_users(client_port: int, port: int) -> bool:
    """Only Linux says who made a connection. Root can read the graph anyway, and forwards ports for containers."""
    return sys.platform == "linux" and not _users_of(client_port, port) <= {0, os.geteuid()}


def _users_of(client_port: int, port: int) -> set[int]:
    ends = (f":{client_port:04X}", f":{port:04X}")
    tables = (side_bytes(f"/proc/net/{name}").decode() for name in ("tcp", "tcp6"))
    rows = (line.split() for table in tables for line in table.splitlines()[1:])
    return {int(row[7]) for row in rows if (row[1][-5:], row[2][-5:]) == ends}


class _Handler(BaseHTTPRequestHandler):
    server: GraphServer
    timeout = 30

    def do_GET(self) -> None:
        # Any site can point a name of its own at 127.0.0.1, and would then be allowed to read the answers.
        port = self.server.server_port
        allowed = [name + end for name in (HOST, "localhost") for end in (f":{port}", *([""] if port == 80 else []))]
        path = self.path.partition("?")[0]
        if self.headers.get("Host", "").lower() not in allowed:
            self._send(HTTPStatus.FORBIDDEN, "text/plain", f"Open {self.server.url}")
        elif _is_another_users(self.client_address[1], port):
            self._send(HTTPStatus.FORBIDDEN, "text/plain", "This page is another user's")
        elif path == "/":
            self._send(HTTPStatus.OK, "text/html", as_html(None))
        elif path == "/api/graph":
            try:
                status = HTTPStatus.OK
                body = json.dumps(self.server.read())
            except DejavuError as error:
                status = HTTPStatus.SERVICE_UNAVAILABLE
                body = json.dumps({"error": str(error)})
            self._send(status, "application/json", body)
        else:
            self._send(HTTPStatus.NOT_FOUND, "text/plain", "Not found")

    def _refuse(self) -> None:
        self._send(HTTPStatus.METHOD_NOT_ALLOWED, "text/plain", "Read-only")

    do_HEAD = do_GET
    do_POST = do_PUT = do_PATCH = do_DELETE = _refuse

    def _send(self, status: HTTPStatus, media_type: str, text: str) -> None:
        body = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", f"{media_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("X-Frame-Options", "DENY")
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, format: str, *arguments: object) -> None:
        """A line for every poll would bury the address."""

"""Asking Codex's daemon what its threads wait for. Reading a thread neither loads it nor subscribes to it."""

from __future__ import annotations

import json
import os
import socket
import sys
import time
from typing import Any

import websocket

from dejavu import __version__
from dejavu._sources.running import ANSWER, PERMISSION

TIMEOUT_SECONDS = 0.3
#: After a timeout it is left alone for this long, so that a list of its threads waits once.
_REST_SECONDS = 5
#: The name of Codex's own health check. Any other would replace the terminal's in the User-Agent of every request that
#: the daemon then sends to the model's provider.
_CLIENT = {"name": "codex_app_server_daemon", "title": "dejavu", "version": __version__}
_FLAGS = {"waitingOnApproval": PERMISSION, "waitingOnUserInput": ANSWER}

_resting_until: dict[str, float] = {}


def waits_of(home: str, threads: list[str]) -> dict[str, str | None]:
    """For each thread that it answers about: what that waits for, "" if it works, or None if it is idle."""
    path = os.path.realpath(os.path.join(home, "app-server-control", "app-server-control.sock"))
    found: dict[str, str | None] = {}
    if sys.platform == "win32" or time.monotonic() < _resting_until.get(path, 0):
        return found
    deadline = time.monotonic() + TIMEOUT_SECONDS
    try:
        with socket.socket(socket.AF_UNIX) as stream:
            stream.settimeout(TIMEOUT_SECONDS)
            stream.connect(path)
            # Without a validator in C, checking the UTF-8 takes longer than all else. `json` checks it too.
            server = websocket.WebSocket(skip_utf8_validation=True)
            server.connect("ws://localhost/", socket=stream, suppress_origin=True, redirect_limit=0)  # type: ignore[no-untyped-call, unused-ignore]
            _call(server, deadline, 0, "initialize", clientInfo=_CLIENT)
            server.send(json.dumps({"method": "initialized"}))
            for number, thread in enumerate(threads, 1):
                if result := _call(server, deadline, number, "thread/read", threadId=thread):
                    found[thread] = _wait_in(result["thread"]["status"])
            server.send_close()
    except (TimeoutError, websocket.WebSocketTimeoutException):
        _resting_until[path] = time.monotonic() + _REST_SECONDS
    except (OSError, websocket.WebSocketException, ValueError, LookupError, TypeError, AttributeError):
        pass  # Its protocol is experimental, and the rollout still tells working from idle.
    return found


def _call(server: websocket.WebSocket, deadline: float, number: int, method: str, **parameters: object) -> Any:
    server.send(json.dumps({"id": number, "method": method, "params": parameters}))
    while (left := deadline - time.monotonic()) > 0:
        server.settimeout(left)
        message = json.loads(server.recv())
        if message.get("id") == number and "method" not in message:
            return message.get("result")
    raise TimeoutError


def _wait_in(status: dict[str, Any]) -> str | None:
    if status["type"] != "active":
        return None
    return next((_FLAGS[flag] for flag in status["activeFlags"] if flag in _FLAGS), "")

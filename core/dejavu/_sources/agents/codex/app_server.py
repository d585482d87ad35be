"""Asking `codex app-server`, which speaks JSON-RPC in lines. Only Codex writes its databases."""

from __future__ import annotations

import json
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count

from dejavu._base.errors import DejavuError, reason
from dejavu._base.model import Json
from dejavu._base.text.inert import one_line
from dejavu._sources.content import fields_of, text_of
from dejavu._sources.decoding import parsed_if_json

_SECONDS = 120
#: It would fetch these as it starts.
_UNNEEDED = ("apps", "plugins", "remote_plugin")

#: Takes a method and its parameters, and gives the result.
Ask = Callable[[str, Json], Json]


@contextmanager
def app_server(program: str, folder: str, variables: dict[str, str]) -> Iterator[Ask]:
    settings = [word for name in _UNNEEDED for word in ("-c", f"features.{name}=false")]
    try:
        # In a session of its own, it finishes what it is writing when we are killed, and ends with its input.
        process = subprocess.Popen(
            [program, *settings, "app-server"],
            cwd=folder,
            env=variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    except OSError as error:
        raise DejavuError(f"cannot start {program}: {reason(error)}") from error
    requests, answers = process.stdin, process.stdout
    assert requests is not None
    assert answers is not None
    numbers = count(1)

    def send(message: Json) -> None:
        with suppress(OSError):  # It has ended, which the missing answer shows.
            requests.write(json.dumps(message).encode() + b"\n")
            requests.flush()

    def ask(method: str, parameters: Json) -> Json:
        number = next(numbers)
        send({"id": number, "method": method, "params": parameters})
        for line in answers:
            answer = fields_of(parsed_if_json(line.decode(errors="replace")))
            if answer.get("id") == number and "error" in answer:
                why = one_line(text_of(fields_of(answer["error"]).get("message")))
                raise DejavuError(f"Codex refused {method}: {why}")
            if answer.get("id") == number and "result" in answer:
                return fields_of(answer["result"])
        raise DejavuError(f"Codex did not answer {method}; check that `codex app-server` starts, or update Codex")

    deadline = threading.Timer(_SECONDS, process.terminate)
    deadline.daemon = True
    deadline.start()
    try:
        ask("initialize", {"clientInfo": {"name": "dejavu", "version": "1"}})
        send({"method": "initialized"})
        yield ask
    finally:
        process.communicate()
        deadline.cancel()

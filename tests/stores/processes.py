"""Stand-ins for running agents: real processes, with the files that the agents keep beside them."""

import base64
import hashlib
import json
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import psutil
import websocket

_HOLD = 'for path; do case $path in /*) exec {file}>>"$path";; esac; done; echo; read'


class Processes:
    def __init__(self, folder):
        self.folder, self.started = folder, []

    def start(self, name, *words):
        """A process of that name, which keeps those of its arguments open that are paths."""
        if not (program := self.folder / name).exists():
            program.symlink_to(shutil.which("bash"))
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        process = subprocess.Popen([program, "-c", _HOLD, name, *map(str, words)], **pipes)
        self.started.append(process)
        process.stdout.readline()
        return process

    def claude(self, home, log, **fields):
        process = self.start("claude")
        write_claude_status(home, log, process.pid, **fields)
        return process

    def codex(self, *logs, daemon=False):
        (locks := logs[0].home / ".codex/thread-writer-locks").mkdir(exist_ok=True)
        files = [path for log in logs for path in (locks / f"{log.id}.lock", log.path)]
        return self.start("codex", *(("app-server", "--listen", "unix://") if daemon else ()), *files)

    def end(self):
        for process in self.started:
            process.kill()
            process.communicate()


def write_claude_status(home, log, pid, **fields):
    record = {"pid": pid, "sessionId": log.id, "status": "busy", "statusUpdatedAt": 1772614800000}
    record["startedAt"] = int(psutil.Process(pid).create_time() * 1000) + 500
    if sys.platform == "linux":
        record["procStart"] = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[19]
    (path := home / f".claude/sessions/{pid}.json").parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({key: value for key, value in (record | fields).items() if value is not None}))
    return path


class CodexDaemon:
    """Answers on the control socket with `statuses`, by thread. While that is None it hangs."""

    def __init__(self, home, path):
        self.statuses, self.heard, self.connections = {}, [], []
        self.listener = socket.socket(socket.AF_UNIX)
        self.listener.bind(str(path))
        self.listener.listen()
        (folder := home / ".codex/app-server-control").mkdir(parents=True)
        (folder / "app-server-control.sock").symlink_to(path)
        threading.Thread(target=self._serve, daemon=True).start()

    def close(self):
        with suppress(OSError):
            self.listener.shutdown(socket.SHUT_RDWR)
        for stream in (self.listener, *self.connections):
            stream.close()

    def _serve(self):
        with suppress(OSError):
            while True:
                self.connections.append(self.listener.accept()[0])
                if self.statuses is not None:
                    with suppress(websocket.WebSocketException, ValueError, OSError):
                        self._talk(self.connections[-1])

    def _talk(self, stream):
        key = stream.recv(4096).partition(b"Sec-WebSocket-Key: ")[2].split()[0]
        accept = base64.b64encode(hashlib.sha1(key + b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11").digest())
        stream.sendall(b"HTTP/1.1 101 \r\nUpgrade: websocket\r\nConnection: Upgrade\r\n")
        stream.sendall(b"Sec-WebSocket-Accept: %s\r\n\r\n" % accept)
        client = websocket.WebSocket()
        client.sock, client.connected = stream, True
        while True:
            self.heard.append(message := json.loads(client.recv()))
            if "id" in message:
                status = self.statuses.get(message["params"].get("threadId"))
                client.send(json.dumps({"method": "configWarning", "params": {}}))
                client.send(json.dumps({"id": message["id"], "result": {"thread": {"status": status}}}))

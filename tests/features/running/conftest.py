import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from dejavu._sources import processes as known
from features.hooks.conftest import hook  # noqa: F401
from stores.processes import CodexDaemon, Processes


@pytest.fixture
def processes(tmp_path):
    if sys.platform != "linux":
        pytest.skip("the stand-ins need a recent bash, and take their name from a link")
    known._kept.clear()
    yield (started := Processes(tmp_path))
    started.end()


@pytest.fixture
def sockets():
    """A socket's path must be short."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        yield Path(folder)


@pytest.fixture
def daemon(home, processes, sockets):
    yield (server := CodexDaemon(home, sockets / "codex"))
    server.close()


@pytest.fixture
def tmux(processes, sockets):
    if not shutil.which("tmux"):
        pytest.skip("needs tmux")

    def run(*words):
        command = ["tmux", "-u", "-S", run.socket, *map(str, words)]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    run.socket = str(sockets / "tmux")
    run("new-session", "-d", "cat")
    yield run
    run("kill-server")


@pytest.fixture
def in_pane(tmux, tmp_path):
    def start(name, *files):
        """A process of that name in a new pane, which holds the files open. Returns the pane and the process's id."""
        if not (program := tmp_path / name).exists():
            program.symlink_to(shutil.which("bash"))
        script = 'for path; do exec {file}>>"$path"; done; echo ready; read'
        pane, pid = tmux("new-window", "-dPF", "#{pane_id} #{pane_pid}", program, "-c", script, name, *files).split()
        for _ in range(1000):
            if "ready" in tmux("capture-pane", "-p", "-t", pane):
                return pane, int(pid)
            time.sleep(0.01)
        raise AssertionError("the pane did not start")

    return start

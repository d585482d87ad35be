"""The real program in a real terminal."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time

import pytest

from stores.claude import Claude

pytestmark = pytest.mark.skipif(not shutil.which("tmux"), reason="tmux is not installed")


class Tmux:
    def __init__(self, socket):
        self.socket = socket

    def __call__(self, *words):
        command = ["tmux", "-u", "-f", os.devnull, "-S", self.socket, *words]
        return subprocess.run(command, capture_output=True, encoding="utf-8").stdout

    def shows(self, text, *question):
        deadline = time.monotonic() + 60
        while text not in (answer := self(*question or ("capture-pane", "-p", "-J"))):
            assert time.monotonic() < deadline, f"no {text!r} in:\n{answer}"
            time.sleep(0.05)


@pytest.fixture
def tmux():
    with tempfile.TemporaryDirectory() as folder:  # A socket's path must be short.
        server = Tmux(os.path.join(folder, "socket"))
        yield server
        server("kill-server")


def test_from_no_history_through_the_demo_to_resuming_a_session(home, tmux):
    (home / "bin").mkdir()
    (home / "bin/claude").write_text(
        '#!/bin/sh\necho "agent $* in ${PWD##*/}"\nread -r line\necho "agent read $line"\n'
    )
    (home / "bin/claude").chmod(0o700)
    browser = f'PATH="$HOME/bin:$PATH" {shlex.quote(sys.executable)} -m dejavu ui'
    script = f'{browser}; echo "ended $?"; read -r line; {browser}; read -r line'
    tmux("new-session", "-d", "-x", "140", "-y", "40", "/bin/sh", "-c", script)
    tmux.shows("No agent history found")
    tmux("send-keys", "Enter")
    tmux.shows("Fix the deploy timeout in CI")
    tmux("send-keys", "C-c")
    tmux.shows("ended 0")

    (home / "my app").mkdir()
    log = Claude(home, 1, home / "my app").talk("the walrus \x1b]2;hijacked\x07 problem", "solved")
    Claude(home, 2, start="2026-03-05T09:00:00").talk("something newer")
    tmux("send-keys", "Enter")
    tmux.shows("something newer")
    tmux("send-keys", "wlarus", "C-y")
    tmux.shows(f"cd '{home}/my app' && claude --resume {log.id}", "show-buffer")
    tmux("send-keys", "Enter")
    tmux.shows("solved")
    assert "hijacked" not in tmux("display-message", "-p", "#{pane_title}")
    tmux("send-keys", "C-r")
    tmux.shows(f"agent --resume {log.id} in my app")
    assert tmux("display-message", "-p", "#{alternate_on}#{mouse_any_flag}#{cursor_flag}") == "001\n"
    tmux("send-keys", "hello", "Enter")
    tmux.shows("agent read hello")

"""Every test runs in a scratch home with an emptied environment, so no real history or credential is in reach."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass

import pytest

from dejavu._base.environment import Environment
from dejavu._sources import faults

#: The program and its tools need these to start, and none of them points at a user's data.
INHERITED = ("PATH", "SYSTEMROOT", "PATHEXT", "COMSPEC", "TEMP", "TMP", "PYTEST_CURRENT_TEST", "PYTEST_XDIST_WORKER")
#: What the process started with, for the one test that downloads a model through the machine's own proxy settings.
OUTER_VARIABLES = dict(os.environ)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = (tmp_path / "home").resolve()
    folder.mkdir(exist_ok=True)
    for name in set(os.environ) - set(INHERITED):
        if not name.startswith("WINE"):  # Without these, SSL fails under Wine.
            monkeypatch.delenv(name)
    if sys.platform == "win32":  # As in Git Bash, so that printed commands are the same on every system.
        monkeypatch.setenv("SHELL", "bash")
    for name, value in {
        "HOME": folder,
        "USERPROFILE": folder,
        "LANG": "C.UTF-8",
        "TZ": "UTC",
        "TMPDIR": tmp_path,
        "DEJAVU_TRACEBACK": 1,
        "DEJAVU_NO_AUTO_ARCHIVE": 1,  # It starts processes that would outlive the test.
    }.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture(autouse=True)
def reader_faults(monkeypatch):
    """A reader that raises on well-formed JSON fails the test. One that provokes this on purpose clears the list."""
    met, describe = [], faults.reader_fault

    def note(error):
        met.append(error)
        return describe(error)

    monkeypatch.setattr(faults, "reader_fault", note)
    yield met
    if met:
        raise AssertionError("a reader failed on well-formed JSON") from met[0]


@pytest.fixture
def outer_variables():
    return OUTER_VARIABLES


@pytest.fixture
def env(home):
    return Environment()


@pytest.fixture
def configure(home):
    """Writes config.json: `configure(homes=[...])`. Returns its path."""

    def write(**settings):
        path = home / ".config/dejavu/config.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(settings, indent=2, ensure_ascii=False), encoding="utf-8")
        return path

    return write


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(home, capsys):
    """Runs a command in this process: `cli("find", "x", "--json").json`. Keywords are environment variables."""
    from dejavu._cli.main import main

    def run(*words, **variables):
        capsys.readouterr()
        settings = {**os.environ, **{name: str(value) for name, value in variables.items()}}
        code = main([str(word) for word in words], Environment(settings))
        return Ran(code, *capsys.readouterr())

    return run


@pytest.fixture
def program(home):
    """Like `cli`, but the real program in a process of its own."""

    def run(*words, **variables):
        settings = {**os.environ, **{name: str(value) for name, value in variables.items()}}
        command = [sys.executable, "-m", "dejavu", *map(str, words)]
        done = subprocess.run(command, env=settings, capture_output=True, encoding="utf-8", timeout=60)
        return Ran(done.returncode, done.stdout, done.stderr)

    return run

import io
import json

import pytest

from dejavu._features.hooks import run
from dejavu._features.hooks.catching_up import catch_up


@pytest.fixture
def settings(home):
    (home / ".claude").mkdir()
    return home / ".claude" / "settings.json"


@pytest.fixture
def hook(cli, monkeypatch):
    monkeypatch.setattr(run, "_start_catching_up", lambda env: catch_up(env.fresh()))

    def call(agent="claude", **keys):
        request = keys.pop("raw", None) or json.dumps({"session_id": "new", "cwd": "/work/shop", **keys}).encode()
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(request)))
        ran = cli("hook", "run", "--agent", agent)
        assert (ran.code, ran.err) == (0, "")
        return ran.out and ran.json["hookSpecificOutput"]["additionalContext"]

    return call

import pytest

from features.recover.working import git


@pytest.fixture
def shop(home, monkeypatch):
    (folder := home / "shop").mkdir()
    git(folder, "init", "-q", "-b", "main")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def back(cli):
    """What `recover --json` gives."""

    def run(*words):
        ran = cli("recover", *words, "--json")
        assert ran.code == 0, ran.err
        assert ("content" in ran.json) <= ran.json.get("whole", False)
        return ran.json

    return run

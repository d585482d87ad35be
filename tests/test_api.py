"""The public surface. A program written against it keeps working, so a change here may only add."""

import inspect
import pkgutil

import pytest

import dejavu
from stores.claude import Claude

PARAMETERS = {
    "search": "phrase within source project branch pr since until limit snippets redact environ",
    "find": "terms file source project branch pr since until user subagents limit redact environ",
    "show": "session max_chars around tools redact environ",
    "transcript": "session thinking tools from_event limit max_chars tool_chars budget_chars redact environ",
    "recover": "path session at versions redact environ",
    "diff": "session events file reverse redact environ",
    "commands": "terms file discards source project branch pr since until limit redact environ",
    "update_index": "source force environ",
}


def timeless(result):
    return {key: value for key, value in result.items() if key not in ("elapsedMs", "storeTimings")}


def test_the_surface_is_the_documented_one():
    assert set(dejavu.__all__) == {"DejavuError", "__version__", *PARAMETERS}
    for name, parameters in PARAMETERS.items():
        assert list(inspect.signature(getattr(dejavu, name)).parameters) == parameters.split()
    assert all(module.name.startswith("_") for module in pkgutil.iter_modules(dejavu.__path__))


def test_each_function_returns_what_its_command_prints(home, cli):
    log = Claude(home).talk("A fig?", "No fig.").shell("eat fig")
    for result, words in [
        (dejavu.search("fig", within=["dialogue", "commands"]), ["search", "fig", "--tools"]),
        (dejavu.find("fig", "no", source="claude"), ["find", "fig", "no", "-s", "claude"]),
        (dejavu.show(log.path, max_chars=3), ["show", log, "--max-chars", 3]),
        (dejavu.transcript(log.id, limit=1), ["transcript", log.id, "--limit", 1]),
        (dejavu.update_index(), ["index", "update"]),
    ]:
        assert timeless(result) == timeless(cli(*words, "--json").json)


def test_environ_replaces_the_process_environment(home):
    log = Claude(home / "other").prompt("fig")
    assert dejavu.find("fig", environ={"HOME": str(home / "other")})["hits"][0]["id"] == log.id
    assert not (home / ".cache").exists()


@pytest.mark.parametrize(
    "call",
    [
        lambda: dejavu.search(" "),
        lambda: dejavu.search("x", limit=0),
        lambda: dejavu.search("x", within=[]),
        lambda: dejavu.find("x", source="nobody"),
        lambda: dejavu.show("no-such-session"),
    ],
)
def test_bad_input_raises_our_error(home, call):
    Claude(home).prompt("x")
    with pytest.raises(dejavu.DejavuError):
        call()

"""What programs can rely on, as sets of lines. It describes whichever dejavu is imported, so also a release."""

import asyncio
import inspect
import io
import os
import subprocess
from contextlib import redirect_stderr, redirect_stdout
from unittest.mock import patch

import dejavu
from dejavu._base.environment import Environment
from dejavu._cli import commands
from dejavu._cli.main import main
from services.servers import Gemini, Jev
from stores.claude import Claude
from ui.driving import browse

KETTLE, GONE, SCRUBBED, BUSY = "a0000001", "a0000002", "a0000003", "a0000005"
#: Run in this order on the recorded home, for the keys of their JSON at every depth. A release is held to those that
#: its list names, so new ones go last.
CALLS = [
    "search kettle", "search pytest --in commands,output", "find kettle", "find --file kettle.py", "pack kettle",
    "last --anywhere", "last --anywhere --list", "recall --local kettle", f"show {KETTLE}",
    f"transcript {KETTLE} --thinking --budget-chars 300", f"resume {KETTLE}", f"resume {KETTLE} --in codex",
    f"related {KETTLE}", f"profile {KETTLE}", f"export {KETTLE} --format json", f"mark {KETTLE}", "ui kettle",
    "stats", "doctor", "secrets", "index status", "index update", "archive status", "memory list",
    "memory list --files", "memory search disk", "memory embed --status", "mentor graph", "mentor start",
    "mentor fix ModuleNotFoundError", f"scrub {KETTLE} --pattern kettle --dry-run",
    f"overview {BUSY}", "journal --since 2026-03-01 --until 2026-03-31",
    "journal --since 2026-06-01 --until 2026-06-02", f"last {BUSY}", f"profile {BUSY}", f"related {BUSY}",
    "mentor lessons --anywhere", "mentor lessons --anywhere --markdown", "mentor learn",
    "mentor chat why is a python module not found?", "mentor feedback up", "mentor memify", "mentor forget --dry-run",
    "hook status", "hook uninstall --dry-run", "hook uninstall", "hook install", "skill install", "skill uninstall",
    "archive save", f"archive restore {GONE}",
]  # fmt: skip
#: Every key that the manual shows.
CONFIG = {
    "homes": [{"label": "laptop", "path": "laptop"}, {"label": "work", "variables": {"CLAUDE_CONFIG_DIR": "~/work"}}],
    "excludedProjects": ["diary"],
    "releaseFeed": "",
    "aider": {"folders": []},
    "resumeFlags": {"claude": ["--verbose"]},
    "ui": {"theme": "light", "keys": {"session.copy": "ctrl+b"}},
    "query": {"harness": "codex", "model": "model-a", "effort": "low"},
}


def of_commands():
    lines = set()
    for name in commands.names():
        top = commands.load(name)
        for command in list(top.verbs.values()) or [top]:
            lines.add(command.name)
            for flag in command.flags:
                lines |= {
                    f"{command.name} {spelling} {'VALUE' if flag.value else ''}".strip() for spelling in flag.names
                }
            lines |= {f"{command.name} .{key.rstrip('?')}" for key in command.keys}
    return lines | {f"{alias} = {name}" for alias, name in commands.ALIASES.items()}


def of_api():
    lines = set(dejavu.__all__)
    for name in dejavu.__all__:
        if inspect.isfunction(function := getattr(dejavu, name)):
            for at, parameter in enumerate(inspect.signature(function).parameters.values()):
                place = "keyword" if parameter.kind == parameter.KEYWORD_ONLY else at
                default = "required" if parameter.default is parameter.empty else repr(parameter.default)
                lines.add(f"{name}({parameter.name}) {place} {default}")
    return lines


def of_mcp(env):
    from dejavu._mcp.server import build_server

    lines = set()
    for tool in asyncio.run(build_server(env).list_tools()):
        schema = tool.input_schema
        lines.add(f"{tool.name} requires {sorted(schema.get('required', []))}")
        lines |= {f"{tool.name}({name}) {value.get('type', 'any')}" for name, value in schema["properties"].items()}
    return lines


def of_json(run, calls=CALLS):
    """`run` takes a command's words and returns its JSON."""
    return {f"{call}: {path}" for call in calls for path in _paths(run(*call.split(), "--json"), "")}


def of_blame(run, home):
    """Makes `home`, in which `run` works, a repository with a line that a session wrote."""

    def git(*words, time="2026-03-01T09:00:00Z"):
        facts = {"NAME": "dev", "EMAIL": "dev", "DATE": time}
        who = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in facts.items()}
        subprocess.run(["git", *words], cwd=home, env={**os.environ, **who}, check=True, capture_output=True)

    def commit(line, time):
        (home / "urn.py").write_bytes(f"def boil(urn):\n{line}\n".encode())
        git("add", "urn.py")
        git("commit", "-m", "Boil the urn", time=time)

    old, new = "    return urn.heat(90)", "    return urn.heat(boiling_point(urn.altitude))"
    git("init")
    commit(old, "2026-03-01T09:00:00Z")
    log = Claude(home, 20, cwd=home).talk("The urn must boil in the mountains too", "Shall I?").prompt("go on")
    log.tool("Edit", {"file_path": str(home / "urn.py"), "old_string": old, "new_string": new}, "done").reply(
        "It does."
    )
    commit(new, "2026-03-04T09:30:00Z")
    return of_json(run, ["blame urn.py", "blame urn.py:2", "blame --commit HEAD"])


def of_actions(env):
    async def look():
        async with browse(env) as ui:
            return {action.id for action in ui.app.actions}

    return asyncio.run(look())


def of_settings(home):
    """The variables and the keys of `CONFIG` that are looked up, by commands that between them need all."""
    asked = set()
    start = Environment.__init__

    def watched(env, *arguments, **options):
        start(env, *arguments, **options)
        env.variables = _Watched(env.variables, asked, "$")

    log = Claude(home, 21).talk("Is the teapot warm?", "It is.")
    note = log.path.with_name("memory") / "teapot.md"
    note.parent.mkdir(exist_ok=True)
    note.write_text("The teapot is warm.\n")
    calls = [
        "doctor", "find teapot", "last --anywhere", f"resume {log.id}", "recall teapot", f"query {log.id} why",
        "memory embed --now", "memory search teapot", "hook status", "self-update --check",
    ]  # fmt: skip
    with Gemini() as gemini, Jev() as jev, patch.object(Environment, "__init__", watched):
        # No agent is on this PATH, so `query` fails once it has read its settings.
        variables = {**os.environ, "HOME": home, "PATH": home, **gemini.variables, **jev.variables}
        variables = {name: str(value) for name, value in variables.items()}
        with redirect_stdout(io.TextIOWrapper(io.BytesIO())), redirect_stderr(io.TextIOWrapper(io.BytesIO())):
            for call in calls:
                main(call.split(), Environment(variables, config=_Watched(CONFIG, asked)))
            main(["query", log.id, "why", "--model", "other/model-a"], Environment(variables))  # It takes no effort.
            # The key's file counts only without a key, and the daily check only in a terminal that has a feed.
            others = {"DEJAVU_EMBED_KEY": "", "DEJAVU_RELEASE_FEED": jev.url}
            with patch("dejavu._cli.main.is_terminal", lambda stream: True):
                main(["memory", "search", "teapot"], Environment(variables | others))
        of_actions(Environment(variables, config=_Watched(CONFIG, asked)))
    return asked


class _Watched(dict):
    """Notes each key that is asked for, at any depth."""

    def __init__(self, content, asked, prefix=""):
        def wrapped(value, path):
            if isinstance(value, list):
                return [wrapped(item, path) for item in value]
            return _Watched(value, asked, path) if isinstance(value, dict) else value

        super().__init__({key: wrapped(value, f"{prefix}{key}.") for key, value in content.items()})
        self._note = lambda key: asked.add(prefix + key)

    def __contains__(self, key):
        self._note(key)
        return super().__contains__(key)

    def __getitem__(self, key):
        self._note(key)
        return super().__getitem__(key)

    def get(self, key, default=None):
        self._note(key)
        return super().get(key, default)


def _paths(value, path):
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _paths(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from _paths(item, f"{path}[]")
    elif value is not None:
        kind = "number" if type(value) in (int, float) else type(value).__name__
        yield f"{path} {kind}"

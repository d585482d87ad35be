"""What programs can rely on, as sets of lines. It describes whichever dejavu is imported, so also a release."""

import asyncio
import inspect

import dejavu
from dejavu._cli import commands

KETTLE, GONE, SCRUBBED = "a0000001", "a0000002", "a0000003"
#: Run on the recorded home, for the keys of their JSON at every depth.
CALLS = [
    "search kettle", "search pytest --in commands,output", "find kettle", "find --file kettle.py", "pack kettle",
    "last --anywhere", "last --anywhere --list", "recall --local kettle", f"show {KETTLE}",
    f"transcript {KETTLE} --thinking --budget-chars 300", f"resume {KETTLE}", f"resume {KETTLE} --in codex",
    f"related {KETTLE}", f"profile {KETTLE}", f"export {KETTLE} --format json", f"mark {KETTLE}", "ui kettle",
    "stats", "doctor", "secrets", "index status", "index update", "archive status", "memory list",
    "memory list --files", "memory search disk", "memory embed --status", "mentor graph", "mentor start",
    "mentor fix ModuleNotFoundError", f"scrub {KETTLE} --pattern kettle --dry-run",
]  # fmt: skip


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


def of_json(run):
    """`run` takes a command's words and returns its JSON."""
    return {f"{call}: {path}" for call in CALLS for path in _paths(run(*call.split(), "--json"), "")}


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

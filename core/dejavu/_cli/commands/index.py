from __future__ import annotations

from dejavu._base.model import Json
from dejavu._cli import flags
from dejavu._cli.arguments import Arguments
from dejavu._cli.command import Command, Flag
from dejavu._cli.console import Console
from dejavu._features.memory.provider import advance_in_passing
from dejavu._index import maintenance
from dejavu._sources.discovery import source_names

_REFRESH_KEYS = "path files messages indexed removed skipped elapsedMs"
_REFRESH_EXITS = "0, also when a store was skipped; 1 if the index cannot be written"


def status(args: Arguments, console: Console) -> None:
    result = maintenance.status(console.env)
    line = (
        "{files} files · {messages} messages · {bytes} bytes · schema v{schemaVersion}"
        if result["exists"]
        else "not built"
    )
    console.result(result, lambda: console.paint((line + " · {path}").format_map(result)))


def update(args: Arguments, console: Console) -> None:
    _report(console, maintenance.update(console.env, source_names(args["source"]), args["force"]))


def rebuild(args: Arguments, console: Console) -> None:
    _report(console, maintenance.rebuild(console.env, source_names("all")))


def _report(console: Console, result: Json) -> None:
    if not console.json:
        console.skipped(result["skipped"])
    line = "{files} files · {messages} messages · {indexed} indexed · {removed} removed · {elapsedMs}ms · {path}"
    console.result(result, lambda: console.paint(line.format_map(result)))
    for note in advance_in_passing(console.env):
        if not console.json:
            console.note(f"memory embeddings: {note}")


COMMAND = Command(
    "index",
    "Inspect or refresh the search index",
    details="Every search refreshes the index itself. It is a cache: deleting it loses nothing.",
    default_verb="status",
    verbs=[
        Command(
            "index status",
            "Say what the index holds, without changing it",
            status,
            keys="path exists schemaVersion files messages bytes",
            jq=".messages",
            exits="0, also when there is no index",
        ),
        Command(
            "index update",
            "Index what has changed",
            update,
            flags=[flags.SOURCE, Flag("--force", "Read every session again")],
            keys=_REFRESH_KEYS,
            jq=".indexed",
            exits=_REFRESH_EXITS,
        ),
        Command("index rebuild", "Build it anew", rebuild, keys=_REFRESH_KEYS, jq=".indexed", exits=_REFRESH_EXITS),
    ],
)

from __future__ import annotations

import os
import sys

from dejavu._base.text.amounts import plural
from dejavu._cli import flags
from dejavu._cli.command import Arguments, Command, Flag
from dejavu._cli.console import Console
from dejavu._facts.queries import read_all
from dejavu._features.archive.automatic import archive_in_passing
from dejavu._features.memory.embed import advance_in_passing
from dejavu._index import maintenance, session_vectors
from dejavu._index.results import IndexUpdate
from dejavu._search.embedding import embed_in_passing, embed_sessions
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
    sources = source_names(args["source"])
    result = maintenance.update(console.env, sources, args["force"])
    archive_in_passing(console.env, sources, _is_heard(console))
    if args["facts"]:
        result["skipped"] += read_all(console.env, sources)
    if console.env.setting("excludedProjects"):
        _purge_other_stores(console)
    _report(console, result)


def _is_heard(console: Console) -> bool:
    """Nobody reads what a scheduled job writes to its log."""
    try:
        is_logged = os.path.samestat(os.fstat(sys.stderr.fileno()), os.stat(console.env.daemon_log))
    except (OSError, ValueError, AttributeError):
        is_logged = False
    return not (console.quiet or console.json or is_logged)


def _purge_other_stores(console: Console) -> None:
    """Each would otherwise keep an excluded project until it is next opened."""
    from dejavu._features.hooks import prepared
    from dejavu._features.memory.store import forget_excluded
    from dejavu._features.mentor.access import GRAPH
    from dejavu._sources.excluded import exclusions_of

    if prepared.last_preparation(console.env) is None:
        prepared.drop(console.env)
    if GRAPH.exists(console.env):
        GRAPH.follow_exclusions(console.env)
    if exclusions := exclusions_of(console.env):
        forget_excluded(console.env, exclusions)


def rebuild(args: Arguments, console: Console) -> None:
    _report(console, maintenance.rebuild(console.env, source_names("all")))


def embed(args: Arguments, console: Console) -> None:
    args.refuse_together("off", "model")
    if args["off"]:
        session_vectors.delete_vectors(console.env)
        console.result({"path": session_vectors.STORE.path(console.env)}, lambda: "Sessions are ranked by words alone.")
        return
    result = embed_sessions(console.env, args["model"] or "", console.note)
    console.skipped(result["skippedStores"])
    counts = f"{plural(result['sessions'], 'session')} · {plural(result['embedded'], 'passage')} embedded"
    line = f"{counts} · {result['model']}"
    console.result(result, lambda: console.paint(line))


def _report(console: Console, result: IndexUpdate) -> None:
    if not console.json:
        console.skipped(result["skipped"])
    line = "{files} files · {messages} messages · {indexed} indexed · {removed} removed · {elapsedMs}ms · {path}"
    console.result(result, lambda: console.paint(line.format_map(result)))
    for what, embed_some in (("memory", advance_in_passing), ("session", embed_in_passing)):
        for note in embed_some(console.env):
            if not console.json:
                console.note(f"{what} embeddings: {note}")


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
            details="It also archives the idle sessions that an agent is going to delete, as `archive auto` does.",
            flags=[
                flags.SOURCE,
                Flag("--force", "Read every session again"),
                Flag("--facts", "Also work out what each session did, so that stats, journal and the rest need not"),
            ],
            keys=_REFRESH_KEYS,
            jq=".indexed",
            exits=_REFRESH_EXITS,
        ),
        Command(
            "index embed",
            "Rank by meaning too: embed all prompts and replies with a model on this machine",
            embed,
            details="""It needs the `semantic` extra, and downloads a small model once. The newest sessions come first,
            and an interrupted run goes on where it stopped. Afterwards `index update` embeds what is new.""",
            flags=[
                Flag("--model", "A model's name on Hugging Face, or its folder", "NAME"),
                Flag("--off", "Delete the vectors, and rank by words alone"),
            ],
            keys="path model? sessions? pending? embedded? skippedStores? elapsedMs?",
            jq=".path",
            exits="0 on success; 1 if the model cannot be had or run",
        ),
        Command("index rebuild", "Build it anew", rebuild, keys=_REFRESH_KEYS, jq=".indexed", exits=_REFRESH_EXITS),
    ],
)

from __future__ import annotations

from dejavu._base.text.amounts import plural
from dejavu._cli import flags
from dejavu._cli.command import Arguments, Command
from dejavu._cli.console import Console
from dejavu._cli.model_flags import MODEL_FLAGS, settings_from
from dejavu._features.ask.query import query
from dejavu._features.ask.results import QueryResult


def run(args: Arguments, console: Console) -> None:
    if not args.positionals:
        raise args.error("missing the session to ask about")
    name, *words = args.positionals
    result = query(console.env, name, " ".join(words), settings_from(args, console.env), not args["no_index"])
    console.result(result, lambda: console.paint.prose(result["answer"]), _status(result))


def _status(result: QueryResult) -> str:
    model = result["model"]
    usage = result.get("usage")
    parts = (
        result["source"],
        f"{model['provider']}/{model['id']}",
        model.get("reasoningEffort"),
        result["transport"],
        plural(result["messageCount"], "message"),
        ("windowed" if result["wasWindowed"] else ""),
        usage and f"{usage['inputTokens']} in / {usage['outputTokens']} out",
        "costUsd" in result and f"~${result['costUsd']:.4f}",
        f"{result['elapsedMs']}ms",
    )
    return " · ".join(part for part in parts if part)


COMMAND = Command(
    "query",
    "Ask a model a question about one session",
    run,
    usage="SESSION QUESTION…",
    details="""Sends the session's messages and tool calls, with detected secrets masked, to a model under your own
    login, which may cost money. Reasoning and tool output are not sent.""",
    flags=[*MODEL_FLAGS, flags.NO_INDEX],
    keys="source sessionPath question answer model transport usage? costUsd? messageCount wasWindowed elapsedMs",
    jq=".answer",
    exits="0 with an answer; 1 on any error",
)

from __future__ import annotations

import sys

from dejavu._cli import flags, mentor_text
from dejavu._cli.command import Arguments, Command, Flag, number
from dejavu._cli.console import Console
from dejavu._cli.model_flags import MODEL_FLAGS, settings_from
from dejavu._features.mentor import drawings
from dejavu._features.mentor.agent_notes import with_note_lines
from dejavu._features.mentor.chat import chat, give_feedback
from dejavu._features.mentor.demo import seed
from dejavu._features.mentor.fix import find_fixes
from dejavu._features.mentor.forget import forget
from dejavu._features.mentor.graph import DRAWN_MISTAKES, read_graph
from dejavu._features.mentor.learn import catch_up, learn
from dejavu._features.mentor.memify import memify
from dejavu._features.mentor.opening import start
from dejavu._features.mentor.report import lessons
from dejavu._features.mentor.rewording import reword

_FORMATS = ("text", "json", "dot", "mermaid", "html")
_PORT = 8765


def run_learn(args: Arguments, console: Console) -> None:
    from dejavu._features.hooks.preparing import prepare

    filters = flags.filters_from(args, console.env, subagents=True)
    result = learn(console.env, filters, args["force"])
    if filters.use_index:
        prepare(console.env)
    console.skipped(result["skippedStores"])
    console.result(result, lambda: mentor_text.learned(console.paint, result), f"{result['elapsedMs']}ms")


def run_fix(args: Arguments, console: Console) -> None:
    from dejavu._base.text.plainfile import decode_plain

    error = decode_plain(sys.stdin.buffer.read()) if args.positionals == ["-"] else " ".join(args.positionals)
    catch_up(console.env)
    result = find_fixes(console.env, error, args["limit"], args["project"] or "")
    status = mentor_text.provenance(result["learned"]) if result["seen"] else ""
    console.result(result, lambda: mentor_text.fixes(console.paint, result), status)


def run_lessons(args: Arguments, console: Console) -> None:
    env = console.env
    args.refuse_together("project", "anywhere")
    filters = flags.filters_from(args, env)
    catch_up(console.env)
    result = lessons(env, filters, args["anywhere"], args["limit"])
    if args["markdown"]:
        result = with_note_lines(env, result)
        status = "" if result["lines"] else "there is nothing to add"
        console.result(result, lambda: console.paint("\n".join(result["lines"])), status)
    else:
        console.result(result, lambda: mentor_text.lessons(console.paint, result, env.home))


def run_start(args: Arguments, console: Console) -> None:
    catch_up(console.env)
    result = start(console.env)
    console.result(result, lambda: console.paint("\n".join(result["lines"])), mentor_text.provenance(result["learned"]))


def run_chat(args: Arguments, console: Console) -> None:
    if args.positionals and args["question"] is not None:
        raise args.error("give the question once")
    settings = settings_from(args, console.env) if args["llm"] else None
    catch_up(console.env)
    result = chat(console.env, args["question"] or " ".join(args.positionals), args["topic"], args["feedback"])
    if settings:
        result = reword(console.env, settings, result)
        if "fallback" in result:
            console.note(f"showing the draft: {result['fallback']}")
    hint = "Did it help? `dejavu mentor feedback up` or `down`" if result["feedback"] == "none" else ""
    console.result(result, lambda: mentor_text.answer(console.paint, result), hint)


def run_feedback(args: Arguments, console: Console) -> None:
    result = give_feedback(console.env, args.only_positional("up or down"))
    console.result(result, lambda: mentor_text.changes(console.paint, result))


def run_memify(args: Arguments, console: Console) -> None:
    result = memify(console.env)
    console.result(result, lambda: mentor_text.changes(console.paint, result))


def run_forget(args: Arguments, console: Console) -> None:
    result = forget(console.env, args["topic"], args["deprecate"], args["dry_run"])
    status = "a dry run: nothing was changed" if args["dry_run"] else ""
    console.result(result, lambda: mentor_text.changes(console.paint, result), status)


def run_seed(args: Arguments, console: Console) -> None:
    result = seed(console.env, args["force"])
    line = "Wrote the demo graph: {nodes} nodes and {edges} edges. Go on with `dejavu mentor start`."
    console.result(result, lambda: line.format_map(result))


def run_graph(args: Arguments, console: Console) -> None:
    args.refuse_together("serve", "format", "json")
    args.refuse_together("all", "limit")
    form = "json" if console.json else args["format"]
    if args["format"] not in _FORMATS or ("format" in args.given and args["format"] != form):
        raise args.error(f"--format is one of {', '.join(_FORMATS)}, and with --json only json")
    limit = args["limit"] or (None if args["all"] or form == "json" else DRAWN_MISTAKES)
    result = read_graph(console.env, limit, args["topic"])
    if args["serve"]:
        from dejavu._features.mentor.server import GraphServer

        with GraphServer(args["port"], lambda: read_graph(console.env, limit, args["topic"])) as server:
            console.write(server.url)
            console.note("The page follows the graph as it changes. Ctrl+C stops.")
            try:
                server.serve_forever()
            except KeyboardInterrupt:
                return
    console.json = form == "json"
    draw = {"dot": drawings.as_dot, "mermaid": drawings.as_mermaid, "html": drawings.as_html}.get(form)
    render = draw or (lambda graph: mentor_text.outline(console.paint, graph))
    console.result(result, lambda: render(result), mentor_text.extent(result))


COMMAND = Command(
    "mentor",
    "Learn which errors recur in your sessions, and what fixed them",
    details="""`lessons`, `start`, `fix` and `chat` first learn what is new. Nothing leaves the machine unless you
    pass --llm to `chat`.""",
    default_verb="start",
    verbs=[
        Command(
            "mentor lessons",
            "List the fixes that held in this repository, and what you keep telling agents",
            run_lessons,
            flags=[
                flags.PROJECT,
                Flag("--anywhere", "Every project, not this repository"),
                flags.SOURCE,
                flags.SINCE,
                flags.UNTIL,
                number("-n --limit", "Errors to list, and as many instructions", 10),
                Flag("--markdown", "Print lines for AGENTS.md or CLAUDE.md, without those that they have"),
            ],
            keys="errors instructions project learned lines? files?",
            jq=".errors[].steps",
        ),
        Command(
            "mentor learn",
            "Learn from the sessions that are new or have changed",
            run_learn,
            flags=[*flags.FILTERS, Flag("--force", "Read every session again, and take back forgotten topics")],
            keys="read new sessions concepts mistakes resolved recurring skippedStores elapsedMs",
            jq=".mistakes",
        ),
        Command(
            "mentor fix",
            "Say whether an error has occurred before, and what made it pass",
            run_fix,
            usage="ERROR…",
            details="""Give the error's line, a part of it, or a whole output; `-` reads it from stdin. Paths, numbers
            and versions may differ.""",
            flags=[number("-n --limit", "Fixes to return", 3), flags.PROJECT],
            keys="seen fixes unfixed learned",
            jq=".fixes[].steps",
            exits="0, also when it was not seen; 1 on an error",
            dashed_positionals=True,
        ),
        Command(
            "mentor start",
            "Show the first three lessons and instructions",
            run_start,
            keys="lines errors instructions strength weak_spot current_focus used_node_ids learned",
            jq=".weak_spot",
        ),
        Command(
            "mentor chat",
            "Answer a question from the errors in the graph",
            run_chat,
            usage="QUESTION…",
            flags=[
                Flag("--question", "The question, instead of as words", "TEXT"),
                Flag("--topic", "A Concept's name; otherwise inferred from the question", "NAME"),
                Flag("--feedback", "up, down or none", "RATING", default="none", choices=("up", "down", "none")),
                Flag("--llm", "Send the answer to a model to reword it"),
                *MODEL_FLAGS,
            ],
            keys="topic answer errors instructions evidence used_node_ids feedback skills reworded? fallback?",
            jq=".used_node_ids",
            exits="0, also when the model fails; 1 for an unknown topic or an error",
        ),
        Command(
            "mentor feedback",
            "Rate the last answer",
            run_feedback,
            usage="up|down",
            keys="topic feedback skills",
            jq=".skills",
        ),
        Command(
            "mentor memify",
            "Link mistakes of one family, and topics that occur together",
            run_memify,
            keys="edges skills",
            jq=".edges",
        ),
        Command(
            "mentor forget",
            "Let unpractised skills decay, and remove deprecated topics",
            run_forget,
            flags=[
                Flag("--topic", "Let this skill decay too, whatever its age", "NAME"),
                Flag("--deprecate", "Remove this topic too, with its mistakes", "NAME", repeats=True),
                Flag("--dry-run", "Only say what would change"),
            ],
            keys="skills removed dryRun",
            jq=".removed",
        ),
        Command(
            "mentor graph",
            "Print the graph, or serve it as a live page",
            run_graph,
            flags=[
                Flag("--format", f"One of: {', '.join(_FORMATS)}", "NAME", default="text", choices=_FORMATS),
                Flag("--topic", "Only this topic's mistakes and their kin", "NAME"),
                number("-n --limit", "Mistakes to show; 20 by default, and all in JSON"),
                Flag("--all", "Show everything"),
                Flag("--serve", "Serve a live page on 127.0.0.1"),
                number("--port", "The port for --serve; 0 takes a free one", _PORT, minimum=0),
            ],
            keys="nodes edges total newest_link lines",
            jq=".nodes[].label",
        ),
        Command(
            "mentor seed",
            "Write a demo graph",
            run_seed,
            flags=[Flag("--force", "Replace a graph that was learned from your history")],
            keys="nodes edges",
            jq=".nodes",
        ),
    ],
)

from __future__ import annotations

import os
import sys
from contextlib import suppress

from dejavu._cli.command import Arguments, Command, Flag
from dejavu._cli.console import Console

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._features.hooks.installing import HookReport

_AGENTS = ("claude", "codex", "pi", "opencode", "gemini")
_SOURCE = Flag("-s --source", "Comma list of agents, in place of those that are found", "LIST", choices=_AGENTS)
_DRY_RUN = Flag("--dry-run", "Only show which entries of ours would change")
_STATES = {"absent": "not installed"}
_EXITS = "0; 1 if an agent's settings cannot be read or written, or an extension is not ours"


def install(args: Arguments, console: Console) -> int:
    from dejavu._features.hooks.installing import install

    return _report(console, install(console.env, args["source"], args["dry_run"]))


def uninstall(args: Arguments, console: Console) -> int:
    from dejavu._features.hooks.installing import uninstall

    return _report(console, uninstall(console.env, args["source"], args["dry_run"]))


def status(args: Arguments, console: Console) -> int:
    from dejavu._features.hooks.installing import status

    return _report(console, status(console.env, args["source"]))


def run(args: Arguments, console: Console) -> None:
    with suppress(Exception):  # Whatever goes wrong, the agent's turn must go on undisturbed.
        from dejavu._features.hooks.run import answer

        if text := answer(console.env, args["agent"], sys.stdin.buffer.read()):
            console.write(text)
    console.env.warnings.clear()


def catch_up(args: Arguments, console: Console) -> None:
    from dejavu._features.hooks.catching_up import catch_up

    if sys.platform != "win32":
        os.nice(10)
    catch_up(console.env)


def _report(console: Console, report: HookReport) -> int:
    paint = console.paint
    lines = []
    for hook in report["hooks"]:
        words = _STATES.get(hook["state"], hook["state"]) + (f", but {hook['inactive']}" if "inactive" in hook else "")
        state = paint(words, "good" if words == "installed" else "warning")
        lines.append(f"{paint.source(hook['source'])} · {state} · {paint.line(hook['path'])}")
        lines += [paint(f"  {line}", "dim") for line in hook.get("diff", "").splitlines()]
        if hook["state"] == "outdated":
            lines.append("  Another release or installation of dejavu wrote it; `dejavu hook install` mends that.")
    # Last, where the diffs do not bury it.
    lines += [f"{paint.source(hook['source'])}: {hook['advice']}" for hook in report["hooks"] if "advice" in hook]
    note = "a dry run: nothing was changed" if report["dryRun"] else ""
    console.result(report, lambda: "\n".join(lines) or "No agent that takes hooks was found.", note)
    errors = [hook["error"] for hook in report["hooks"] if "error" in hook]
    for error in errors:
        console.error(error)
    return 1 if errors else 0


COMMAND = Command(
    "hook",
    "Tell agents where work left off, and the fixes of errors that they hit",
    details="""At a session's start an agent gets up to 1,500 characters on this repository, and after an error
    with a known fix up to 500. The agent sends that text to its model.""",
    default_verb="status",
    verbs=[
        Command(
            "hook install",
            "Add the hooks to each agent that is found",
            install,
            flags=[_SOURCE, _DRY_RUN],
            keys="hooks dryRun",
            jq=".hooks[].path",
            exits=_EXITS,
        ),
        Command(
            "hook status",
            "Say where they are installed, and whether the agent runs them",
            status,
            flags=[_SOURCE],
            keys="hooks dryRun",
            jq=".hooks[].state",
            exits=_EXITS,
        ),
        Command(
            "hook uninstall",
            "Remove them, and nothing else",
            uninstall,
            flags=[_SOURCE, _DRY_RUN],
            keys="hooks dryRun",
            jq=".hooks[].state",
            exits=_EXITS,
        ),
        Command(
            "hook run",
            "Answer an agent's call, which is JSON on stdin",
            run,
            flags=[Flag("--agent", "The agent that calls", "NAME", choices=_AGENTS)],
            exits="0; on any fault it prints nothing",
        ),
        Command("hook catch-up", "Index and learn what is new; a hook runs this in the background", catch_up),
    ],
)

from __future__ import annotations

from dejavu._base.text.inert import one_line
from dejavu._base.text.units import shorten
from dejavu._cli import cards, flags
from dejavu._cli.command import Arguments, Command, Flag, number
from dejavu._cli.console import Console
from dejavu._cli.paint import Paint
from dejavu._features.handoff.choice import Choice, SessionRequest
from dejavu._features.handoff.resume import CANDIDATES, chosen_session, refuse_guess, resume
from dejavu._sources import SOURCES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._features.handoff.results import CopyCard, ResumeCard
    from dejavu._sessions.results import Card

_ALTERNATIVE_CHARS = 60


def run(args: Arguments, console: Console) -> int:
    args.refuse_together("exec", "json")
    args.refuse_together("fork", "in", "history")
    for key, needed in (("budget_chars", "in"), ("history", "in"), ("from_event", "fork")):
        if key in args.given and needed not in args.given:
            raise args.error(f"--{key.replace('_', '-')} needs --{needed}")
    env = console.env
    filters = flags.filters_from(args, console.env)
    request = SessionRequest(env, args.positionals, filters, anywhere=args["anywhere"], exclude=args["exclude_session"])
    choice = request.choose(CANDIDATES, strict_ids=True)
    console.skipped(choice.skipped)
    if args["exec"] or args["fork"] or args["history"]:
        refuse_guess(env, choice)
    if args["fork"] or args["history"]:
        return _copy(args, console, choice)
    result, launch = resume(env, choice, args["in"], args["budget_chars"])
    if args["exec"]:
        launch.check()
        console.flush_warnings()
        console.note(f"Continuing {_brief_name(result)}")
        return launch.start()
    if problem := launch.obstacle or launch.folder_problem:
        env.warn(problem)
    others = "".join(f"\n  {_brief_name(other)}" for other in result.get("alternatives", ()))
    console.result(result, lambda: _render(console.paint, result), others and "Other candidates:" + others)
    return 0


def _copy(args: Arguments, console: Console, choice: Choice) -> int:
    from dejavu._features.handoff.copy import carry_session, fork_session, launch_of_copy

    env = console.env
    session = chosen_session(choice)
    if args["fork"]:
        copy = fork_session(env, session, args["from_event"])
    else:
        copy = carry_session(env, session, args["in"], window=args["budget_chars"])
    copy["skippedStores"] = choice.skipped
    if args["exec"]:
        console.flush_warnings()
        console.note(f"Continuing {_brief_name(copy)}, a new copy of {copy['origin']}")
        return launch_of_copy(env, copy).start()
    console.result(copy, lambda: _render(console.paint, copy, copy["origin"]))
    return 0


def _brief_name(card: Card) -> str:
    title = shorten(one_line(card.get("title") or card["openingPrompt"]), _ALTERNATIVE_CHARS)
    return " · ".join(filter(None, (card["id"] or card["path"], card["date"], card["source"], title)))


def _render(paint: Paint, card: ResumeCard | CopyCard, origin: str = "") -> str:
    lines = [cards.heading(paint, card), *cards.introduction(paint, card)]
    if "address" in card:
        lines.append(paint.label("Address", card["address"]))
    if origin:
        lines.append(paint.label("Copied from", origin))
    if "folder" in card:
        lines.append(paint.label("Folder", card["folder"]))
    if offers := cards.offers(paint, card):
        return "\n".join(lines + offers)
    lines.append(f"{paint('Resume:', 'dim')} {paint(card['resumeCommand'], 'command')}")
    if "slashCommand" in card:
        lines.append(paint.label(f"Inside {SOURCES[card['source']].title}", card["slashCommand"], "command"))
    return "\n".join(lines)


COMMAND = Command(
    "resume",
    "Print or run the command that continues a session, in its agent or another",
    run,
    usage="[SESSION | TERM…]",
    details="""The session is picked as `dejavu last` picks it: by name, by terms, or else the latest one of this
    repository. Nothing is started without --exec. With --in, the brief goes into a private file that the command
    names, and is kept for a week. --fork and --history add a session to Claude Code, Codex, Pi or OpenCode, and leave
    the original as it is.""",
    flags=[
        Flag("--exec", "Start the agent in the session's folder, or go to the tmux pane in which it runs"),
        Flag(
            "--in",
            "Start a new session of this agent from a brief, with credentials masked",
            "AGENT",
            choices=[name for name, source in SOURCES.items() if source.start_command],
        ),
        Flag("--history", "With --in: carry the conversation itself, in place of a brief"),
        number(
            "--budget-chars",
            "Size of the brief, from 1000 to 24000 (default: 6000), or of the history that the model is sent "
            "(from 12000, default: 200000)",
        ),
        Flag("--fork", "Continue in a copy of the session"),
        number("--from-event", "With --fork: go back to before this prompt", minimum=0),
        flags.ANYWHERE,
        flags.EXCLUDE,
        *flags.FILTERS,
    ],
    keys=f"""{cards.KEYS} slashCommand? folder? folderMissing? attachCommand? forkCommand? brief? alternatives? origin?
    skippedStores""",
    jq=".resumeCommand",
    exits="0 on success; 1 if no session matches or it cannot be resumed; with --exec, the agent's",
)

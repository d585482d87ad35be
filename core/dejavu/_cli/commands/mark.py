from __future__ import annotations

from dejavu._cli import cards
from dejavu._cli.command import Arguments, Command, Flag
from dejavu._cli.console import Console
from dejavu._cli.paint import Paint
from dejavu._sessions.marked import mark, marked_sessions
from dejavu._sessions.results import MarkedCard, MarkedSessions, MissingMark


def run(args: Arguments, console: Console) -> None:
    args.refuse_together("pin", "unpin")
    args.refuse_together("name", "unname")
    args.refuse_together("list", "unpin", "untag", "name", "unname", "clear")
    tags, removed = ([tag for value in args[key] for tag in value.split(",")] for key in ("tag", "untag"))
    if args["list"]:
        if args.positionals:
            raise args.error("--list takes no session")
        listed = marked_sessions(console.env, args["pin"], tags)
        console.result(listed, lambda: _render_list(console.paint, listed))
        return
    card = mark(
        console.env,
        args.only_positional("the session to mark, or --list"),
        pinned=True if args["pin"] else False if args["unpin"] else None,
        add_tags=tags,
        remove_tags=removed,
        name="" if args["unname"] else args["name"],
        clear=args["clear"],
    )
    console.result(card, lambda: _render(console.paint, card))


def _render(paint: Paint, card: MarkedCard | MissingMark) -> str:
    if "missing" in card:
        return paint.line(f"Removed the marks of {card['address']}, which no store holds any more.")
    labels = [
        "pinned" if card["pinned"] else "",
        *(f"#{tag}" for tag in card["tags"]),
        "named" if "name" in card else "",
    ]
    marks = paint.label("Marks", " · ".join(filter(None, labels)) or "none", "warning")
    return "\n".join(
        [cards.heading(paint, card), *cards.introduction(paint, card), marks, *cards.whereabouts(paint, card)]
    )


def _render_list(paint: Paint, listed: MarkedSessions) -> str:
    sections = [_render(paint, card) for card in listed["sessions"]]
    if listed["missing"]:
        gone = "".join(f"\n  {paint.line(address)}" for address in listed["missing"])
        sections.append(paint("Marked, but no longer in any store:", "dim") + gone)
    return paint.separated(sections) or "No marked sessions."


COMMAND = Command(
    "mark",
    "Pin, tag or name a session",
    run,
    usage="SESSION",
    details="""Marks are kept in dejavu's data folder, never in the agent's history. Without a flag it shows them.
    With --list the JSON is {sessions, missing}. A session in `missing` has no card, but --clear takes its address.""",
    flags=[
        Flag("--pin", "Pin it"),
        Flag("--unpin", "Remove the pin"),
        Flag("--tag", "Add a tag, which is one word", "TAG", repeats=True),
        Flag("--untag", "Remove a tag", "TAG", repeats=True),
        Flag("--name", "Show it under this title", "TEXT"),
        Flag("--unname", "Go back to the agent's title"),
        Flag("--clear", "Remove all of its marks"),
        Flag("--list", "List marked sessions instead; --pin and --tag narrow the list"),
    ],
    keys=cards.KEYS.replace("pinned? tags?", "pinned tags name? missing?"),
    jq=".tags",
)

"""The session that a command is about, where naming one is optional."""

from __future__ import annotations

from dejavu._base.errors import DejavuError
from dejavu._base.model import Session
from dejavu._cli import flags
from dejavu._cli.command import Arguments
from dejavu._cli.console import Console
from dejavu._sessions.locate import locate


def named_or_latest(args: Arguments, console: Console) -> Session:
    env = console.env
    if args.positionals:
        return locate(env, args.only_positional("the session"), not args["no_index"]).session
    from dejavu._features.handoff.choice import SessionRequest

    request = SessionRequest(env, [], flags.filters_from(args, env), anywhere=args["anywhere"])
    choice = request.choose()
    console.skipped(choice.skipped)
    if not choice.candidates:
        raise DejavuError(f"no session matches. {request.advice()}")
    return choice.candidates[0][0]

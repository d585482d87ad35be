"""The session that a command is about, where naming one is optional; or the several."""

from __future__ import annotations

from dejavu._base.errors import DejavuError
from dejavu._base.git_names import request_at
from dejavu._base.model import Session
from dejavu._cli import flags
from dejavu._cli.command import Arguments
from dejavu._cli.console import Console
from dejavu._sessions.locate import locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._features.overview.results import Story


def story_if_asked(args: Arguments, console: Console) -> Story | None:
    """The overview of a branch, a pull request or several sessions. None if the arguments mean one session."""
    names = args.positionals
    address = names[0] if len(names) == 1 and "://" in names[0] and request_at(names[0]) else None
    if not (_names_work(args) or address or names[1:]):
        return None
    from dejavu._features.overview import scope
    from dejavu._features.overview.story import story

    env = console.env
    if names[1:]:
        result = story(env, scope.of_sessions(env, names, not args["no_index"]))
    else:
        result = story(env, scope.of_filters(env, flags.filters_from(args, env, pr=address), args["anywhere"]))
    console.skipped(result["skippedStores"])
    return result


def _names_work(args: Arguments) -> bool:
    """Whether a branch or a pull request was given, beside which no session may be."""
    choosers = sorted(args.given & {"branch", "pr"})
    if args.positionals and choosers:
        raise args.error(f"--{choosers[0]} cannot be combined with a session")
    return bool(choosers)


def named_or_latest(args: Arguments, console: Console) -> Session:
    env = console.env
    is_of_work = _names_work(args)
    if args.positionals:
        return locate(env, args.only_positional("the session"), not args["no_index"]).session
    from dejavu._features.handoff.choice import SessionRequest

    request = SessionRequest(env, [], flags.filters_from(args, env), anywhere=args["anywhere"])
    choice = request.choose()
    console.skipped(choice.skipped)
    if not choice.candidates:
        raise DejavuError(f"no session matches. {request.advice()}")
    if is_of_work:
        env.warn("--branch and --pr only pick the latest session, which is taken whole")
    return choice.candidates[0][0]

"""Flags that several commands share."""

from __future__ import annotations

from dejavu._base.environment import Environment
from dejavu._cli.command import Arguments, Flag
from dejavu._search.filters import Filters
from dejavu._sources import SOURCES

SOURCE = Flag(
    "-s --source --provider", f"Comma list of: {', '.join(SOURCES)}", "LIST", default="all", choices=("all", *SOURCES)
)
PROJECT = Flag("-p --project", "Only projects whose path contains this", "TEXT")
HOME = Flag("--home", "Comma list of extra homes' labels; `local` is your own", "LIST")
BRANCH = Flag("--branch", "Only sessions that worked on this git branch", "NAME")
PR = Flag("--pr", "Only the sessions of this pull request: 12, owner/name#12 or its address", "NUMBER")
SINCE = Flag(
    "--since", "From a UTC date (2026-03-04, 2026-03), your yesterday, or an age (12h, 3d, 2w, 6m, 1y)", "WHEN"
)
UNTIL = Flag("--until", "Up to and including such a time", "WHEN")
NO_INDEX = Flag("--no-index", "Read the stores directly; slower, same results")
SUBAGENTS = Flag("--subagents", "Include subagents' sessions")
ANYWHERE = Flag("--anywhere", "Look in every project, not in this repository first")
EXCLUDE = Flag("--exclude-session", "Leave out this session too, besides the calling one", "SESSION", repeats=True)
PATHS = Flag("--paths", "Print only the sessions' paths")
NO_TOOLS = Flag("--no-tools --no-toolcalls", "Leave out tool calls and results")
FILTERS = (SOURCE, PROJECT, BRANCH, PR, HOME, SINCE, UNTIL, NO_INDEX)


def filters_from(
    args: Arguments, env: Environment, subagents: bool = False, local_days: bool = False, pr: str | None = None
) -> Filters:
    return Filters(
        env,
        source=args.get("source"),
        project=args.get("project"),
        home=args.get("home"),
        since=args.get("since"),
        until=args.get("until"),
        branch=args.get("branch"),
        pr=pr or args.get("pr"),
        subagents=subagents or bool(args.get("subagents")),
        use_index=not args.get("no_index"),
        local_days=local_days,
    )

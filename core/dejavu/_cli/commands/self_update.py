from __future__ import annotations

from dejavu._base.text.versions import is_newer
from dejavu._cli.command import Arguments, Command, Flag
from dejavu._cli.console import Console


def run(args: Arguments, console: Console) -> None:
    from dejavu._features.setup.updates.self_update import self_update

    result = self_update(console.env, args["check"], console.note)
    if result["updated"]:
        line = "dejavu {current} -> {latest} installed at {path}"
    elif is_newer(result["latest"], result["current"]):
        line = "dejavu {latest} is out, and this is {current}: run `dejavu self-update`"
    else:
        line = "dejavu {current} is up to date"
    console.result(result, lambda: console.paint.line(line.format_map(result)))


COMMAND = Command(
    "self-update",
    "Install the newest release",
    run,
    details="""Asks the feed that "releaseFeed" in config.json or DEJAVU_RELEASE_FEED names, checks the release's wheel
    against its checksums, and gives it to whatever installed dejavu. Without a feed it makes no request, and says how
    to update by hand.""",
    flags=[Flag("--check", "Only say whether there is a newer release")],
    keys="current latest updated path?",
    jq=".latest",
    exits="0 if up to date, updated or only checking; 1 if it could not update",
)

from __future__ import annotations

import sys

from dejavu._base.text.amounts import plural, short_size
from dejavu._base.text.quoting import shell_word
from dejavu._cli import flags
from dejavu._cli.command import Arguments, Command, Flag
from dejavu._cli.console import Console, is_terminal
from dejavu._cli.paint import Paint
from dejavu._sources.discovery import source_names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._features.archive.results import ArchiveStatus, ArchiveTotals

_NAMES = "SESSION is an id, the start of one, an address, or the path of the original or of one archived copy."


def save(args: Arguments, console: Console) -> None:
    from dejavu._features.archive.save import save

    result = save(console.env, flags.filters_from(args, console.env, subagents=True))
    console.skipped(result["skipped"])
    for kept in result["kept"]:
        console.note(f"{kept['original']} has lost text, so its earlier copy was kept: {kept['path']}")
    line = "{saved} saved · {unchanged} unchanged · {size} · {elapsedMs}ms · {path}"
    console.result(result, lambda: console.paint(line.format(size=short_size(result["bytes"]), **result)))


def auto(args: Arguments, console: Console) -> None:
    from dejavu._features.archive.automatic import archive_due

    result = archive_due(console.env, can_tell=is_terminal(sys.stderr) and not (console.quiet or console.json))
    console.skipped(result["skipped"])
    line = f"{result['saved']} saved" if result["enabled"] else "Automatic archiving is turned off."
    console.result(result, lambda: console.paint(line))


def status(args: Arguments, console: Console) -> None:
    from dejavu._features.archive.upkeep import status

    result = status(console.env, source_names(args["source"]), args["verify"])
    console.result(result, lambda: _render_status(console.paint, result, args["verify"]))


def _render_status(paint: Paint, result: ArchiveStatus, verified: bool) -> str:
    if not result["stores"]:
        return paint("Nothing is archived. `dejavu archive save` copies your sessions to ") + paint.line(result["path"])
    lines = [paint(_totals(result), "bold"), paint.label("Folder", result["path"])]
    if "savedAt" in result:
        lines.append(paint.label("Last copy", result["savedAt"][:16].replace("T", " ") + " UTC"))
    lines.append("")
    for store in result["stores"]:
        remarks = [f"home {store['home']}"] if "home" in store else []
        remarks += [] if store["restorable"] else ["readable copies, restoring is not offered"]
        lines.append(" · ".join([paint.source(store["source"]), paint(_totals(store)), *map(paint.line, remarks)]))
        lines.append("  " + paint.line(store["path"], "dim"))
    if result["kept"]:
        lines += ["", paint("The originals of these copies lost text. `dejavu show PATH` prints a copy:")]
        lines += ["  " + paint.line(copy["path"]) for copy in result["kept"]]
    if result["damaged"]:
        lines += ["", paint("These cannot be opened. A save mends those whose original is left:", "error")]
        lines += ["  " + paint.line(f"{copy['path']}: {copy['error']}") for copy in result["damaged"]]
    elif verified:
        lines += ["", paint("Every checksum matches.")]
    return "\n".join(lines)


def _totals(of: ArchiveTotals) -> str:
    sizes = f"{short_size(of['bytes'])} for {short_size(of['originalBytes'])}"
    return f"{plural(of['sessions'], 'session')} · {of['archivedOnly']} only in the archive · {sizes}"


def restore(args: Arguments, console: Console) -> None:
    from dejavu._features.archive.restore import restore

    result = restore(console.env, args.only_positional("the session to restore"))
    paint = console.paint
    console.skipped(result["skipped"])
    restored = result["restored"]
    lines = [paint(f"Restored {plural(len(restored), 'file')}." if restored else "Its files are all in place.")]
    lines += [paint.label("Left alone, being newer", path) for path in result["kept"]]
    lines.append(paint.label("Transcript", result["path"]))
    if "resumeCommand" in result:
        lines.append(paint.label("Resume", result["resumeCommand"], "command"))
    console.result(result, lambda: "\n".join(lines))


def forget(args: Arguments, console: Console) -> None:
    from dejavu._features.archive.upkeep import forget

    result = forget(console.env, args.only_positional("the session to forget"))
    name = shell_word(result.get("address") or result["path"])
    count = len(result["forgotten"])
    remark = "its original is still there, so the next save copies it again; it is no longer copied unasked"
    line = f"Deleted {plural(count, 'archived copy', 'archived copies')} of {name}."
    console.result(result, lambda: console.paint.line(line), remark if result["hasOriginal"] else "")


COMMAND = Command(
    "archive",
    "Keep the sessions that an agent deletes, and put them back",
    details="""Sessions that an agent is going to delete are archived unasked, once they have been idle for a week.
    `dejavu archive save` copies every session, and `dejavu daemon install --archive` repeats that.
    A session whose original is gone stays searchable and readable at its address, marked as archived.""",
    default_verb="status",
    verbs=[
        Command(
            "archive save",
            "Copy the sessions that are new or changed",
            save,
            details="These copies stay until you forget them. None is replaced by an original that has lost text.",
            flags=flags.FILTERS,
            keys="saved unchanged kept skipped path bytes elapsedMs",
            jq=".saved",
            exits="0, also when a session was skipped; 1 if the archive cannot be written",
        ),
        Command(
            "archive auto",
            "Copy the idle sessions that an agent is going to delete",
            auto,
            details="""Other commands see to this. It leaves out an agent whose retention you have set. If you delete a
            session before its clean-up is due, this copy goes too. "autoArchive": false in the config, or
            DEJAVU_NO_AUTO_ARCHIVE=1, turns it off.""",
            keys="enabled saved skipped",
            jq=".saved",
            exits="0, also when a session was skipped; 1 if the archive cannot be written",
        ),
        Command(
            "archive status",
            "Say what the archive holds, and name damaged copies",
            status,
            flags=[flags.SOURCE, Flag("--verify", "Read every copy and check its checksums")],
            keys="path exists formatVersion sessions archivedOnly bytes originalBytes savedAt? stores kept damaged",
            jq=".damaged[].path",
            exits="0, also when there is no archive or a copy is damaged",
        ),
        Command(
            "archive restore",
            "Put a session's files back, so that its agent can resume it",
            restore,
            usage="SESSION",
            details=f"""{_NAMES} Side files and subagents come back too. No file is overwritten. Restoring is not
            offered for agents that keep their sessions in a database.""",
            keys="source path restored kept skipped address? resumeCommand?",
            jq=".restored[]",
            exits="0 if the session is in place; 1 if it cannot be restored",
        ),
        Command(
            "archive forget",
            "Delete a session's archived copies for good",
            forget,
            usage="SESSION",
            details=f"{_NAMES} Its subagents' copies go too. The agent's own files are not touched.",
            keys="source path address? forgotten hasOriginal",
            jq=".forgotten[]",
        ),
    ],
)

from __future__ import annotations

from dejavu._base.model import STATUS_NAMES
from dejavu._base.paths import with_tilde
from dejavu._base.text.amounts import plural
from dejavu._cli import flags
from dejavu._cli.command import Arguments, Command
from dejavu._cli.console import Console
from dejavu._cli.paint import Paint
from dejavu._features.setup.doctor import examine
from dejavu._features.setup.results import DoctorReport, StoreHealth
from dejavu._sources.discovery import source_names

_PROBLEMS_SHOWN = 5


def run(args: Arguments, console: Console) -> None:
    report = examine(console.env, source_names(args["source"]), not args["no_index"])
    console.result(report, lambda: _render(console.paint, report, console.env.home))


def _render(paint: Paint, report: DoctorReport, home: str) -> str:
    index = report["index"]
    size = f"{index['bytes'] / 1e6:.1f} MB" if index["exists"] else "not built"
    automatic = report["autoArchive"]
    copied = f"{plural(automatic['sessions'], 'session')} copied"
    about = [
        "dejavu {version} · Python {python} · SQLite {sqlite}".format_map(report)
        + f" · extras: {', '.join(report['extras']) or 'none'}",
        paint.label("Config", with_tilde(report["config"], home)),
        paint.label("Data", with_tilde(report["data"], home)),
        paint.label("Index", f"{with_tilde(index['path'], home)} · {size}"),
        paint.label("Automatic archive", f"{'on' if automatic['enabled'] else 'off'} · {copied}"),
    ]
    width = max(map(len, (store["source"] for store in report["stores"])), default=0)
    found = [_store(paint, store, home, width) for store in report["stores"] if _is_worth_a_line(store)]
    in_use = {store["home"] for store in report["stores"] if store["exists"] and "home" in store}
    absent = [
        paint.line(f"  {store['source']:{width}}  {with_tilde(store['path'], home)}", "dim")
        for store in report["stores"]
        if not store["exists"] and store.get("home") not in in_use
    ]
    lists = {
        "Not there": absent,
        "Found": found,
        "Seen, but in a format that dejavu does not read": [
            paint.line(f"  {store['agent']}  {with_tilde(store['path'], home)}") for store in report["unread"]
        ],
        "Problems": [f"{paint('✗', 'error')} {paint.line(text)}" for text in report["problems"]],
        "Advice": [f"{paint('!', 'warning')} {paint.line(text)}" for text in report["advice"]],
    }
    sections = ["\n".join([paint(f"{title}:", "bold"), *lines]) for title, lines in lists.items() if lines]
    which = "other store" if report["unread"] else "store"
    verdict = [paint(f"Every {which} that was found could be read.", "good")] if report["ok"] and bool(found) else []
    return "\n\n".join(["\n".join(about), *sections, *verdict])


def _is_worth_a_line(store: StoreHealth) -> bool:
    """The archive and the logs of prompts offer nothing while every original is there."""
    return bool(store["exists"] and ("kind" not in store or any(map(store.get, ("sessions", "subagents", "problems")))))


def _store(paint: Paint, store: StoreHealth, home: str, width: int) -> str:
    problems = store["problems"]
    details = [
        with_tilde(store["path"], home),
        store.get("home", ""),
        STATUS_NAMES.get(store.get("kind", ""), ""),
        plural(store["sessions"], "session"),
        (plural(store["subagents"], "subagent") if store["subagents"] else ""),
    ]
    style = "warning" if all("harmless" in problem for problem in problems) else "error"
    sign = paint("!" if style == "warning" else "✗", style) if problems else paint("✓", "good")
    name = paint.source(store["source"], store["source"].ljust(width))
    lines = [f"{sign} {name}  {paint.line(' · '.join(filter(None, details)))}"]
    shown = problems[:_PROBLEMS_SHOWN]
    lines += [
        f"    {paint.line(with_tilde(entry['path'], home))}: {paint.line(entry['error'], style)}" for entry in shown
    ]
    lines += [f"    and {len(problems) - len(shown)} more; --json lists them all"] if len(problems) > len(shown) else []
    lines += [
        f"    {paint.label('Remedy', remedy)}" for remedy in dict.fromkeys(problem["remedy"] for problem in problems)
    ]
    return "\n".join(lines)


COMMAND = Command(
    "doctor",
    "Say which stores were looked for, what could not be read, and what to do",
    run,
    details="It also warns of settings that make an agent delete history. The report quotes nothing from a session.",
    flags=[flags.SOURCE, flags.NO_INDEX],
    keys="version python sqlite extras config data index autoArchive stores unread skills problems advice ok",
    jq=".stores[].problems",
    exits="0, also when it finds a problem (`ok` is then false); 1 on an error",
)

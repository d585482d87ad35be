from __future__ import annotations

from dejavu._base.text.amounts import plural
from dejavu._cli import flags
from dejavu._cli.command import Arguments, Command, Flag, number
from dejavu._cli.console import Console
from dejavu._cli.model_flags import MODEL_FLAGS, settings_from
from dejavu._cli.paint import Paint
from dejavu._features.stats.explain import explain
from dejavu._features.stats.profile import OVERSIZED_CHARS, SESSIONS, profile_project, profile_sessions
from dejavu._features.stats.results import Explanation, Profile, SessionProfile
from dejavu._sessions.cards import project_named

_TOOLS_SHOWN = 8
_REPEATS_SHOWN = 5
_METRICS = (
    "{toolCalls} calls · {toolResults} results · {outputCharacters:,} output characters\n"
    "{repeatedCalls} repeats · {oversizedResults} results > {threshold} chars · "
    "{errorFlaggedResults} error-flagged results\n"
    "{observationCalls} observation calls · {nestedCallSites} recognizable nested call sites in {wrapperCalls} wrappers"
)
_CHOOSERS = ("project", "branch", "pr", "since", "until", "source")


def run(args: Arguments, console: Console) -> int:
    env = console.env
    threshold = args["output_threshold"]
    settings = settings_from(args, env) if args["explain"] else None
    if args.positionals:
        if chooser := next((key for key in _CHOOSERS if key in args.given), None):
            raise args.error(f"--{chooser} cannot be combined with a session")
        result = profile_sessions(env, args.positionals, threshold, not args["no_index"])
    elif (args["project"] or "").strip() or args.given & {"branch", "pr"}:
        result = profile_project(env, flags.filters_from(args, env, subagents=True), args["limit"], threshold)
    else:
        raise args.error("name a session, or give --project, --branch or --pr")
    if settings and result["sessions"]:
        result["explanation"] = explain(env, settings, result)
    console.result(result, lambda: _render(console.paint, result))
    return 1 if result["diagnostics"] or "error" in result.get("explanation", ()) else 0


def _render(paint: Paint, result: Profile) -> str:
    sessions = result["sessions"]
    sections = [_session(paint, at + 1, it, result["oversizedThreshold"]) for at, it in enumerate(sessions)]
    notes = [] if sessions else ["No session was profiled."]
    if result["omittedSessions"]:
        notes.append(
            f"{result['omittedSessions']} of {plural(result['matchedSessions'], 'session')} omitted by --limit."
        )
    notes += [paint.line(f"Skipped {entry['path']}: {entry['error']}", "warning") for entry in result["diagnostics"]]
    notes.append(paint("A repeat is not proof of waste: a file or a test may have changed in between.", "dim"))
    explanation = [_explanation(paint, result["explanation"])] if "explanation" in result else []
    return "\n\n".join([*sections, "\n".join(notes), *explanation])


def _explanation(paint: Paint, explanation: Explanation) -> str:
    usage = explanation.get("usage")
    tokens = f"{usage['inputTokens']} in / {usage['outputTokens']} out" if usage else ""
    model = " · ".join(filter(None, (explanation["model"], explanation.get("reasoningEffort"), tokens)))
    if "error" in explanation:
        lines = [paint.line(f"Analysis unavailable: {explanation['error']}", "warning")]
    else:
        lines = [
            paint.line(f"- {observation['summary']} [{', '.join(observation['evidence'])}]")
            for observation in explanation["observations"]
        ]
    return "\n".join([paint.line(f"A model's reading ({model})", "bold"), *(lines or ["It found nothing to note."])])


def _session(paint: Paint, number: int, session: SessionProfile, threshold: int) -> str:
    lines = [
        f"S{number} · {paint.source(session['source'])} · {paint.line(project_named(session), 'bold')}",
        paint.line(session["path"], "dim"),
        _METRICS.format(**session["metrics"], threshold=threshold),
    ]
    for tool in session["tools"][:_TOOLS_SHOWN]:
        lines.append(
            f"  {paint.line(tool['name'], 'tool')}: {tool['calls']} calls, {tool['outputCharacters']} output chars"
        )
    for group in session["repeats"][:_REPEATS_SHOWN]:
        lines.append(
            f"  repeat {paint.line(group['tool'], 'tool')}: {', '.join(f'#{event}' for event in group['eventIds'])}"
        )
    return "\n".join(lines)


COMMAND = Command(
    "profile",
    "Measure tool use: calls, repeats, errors and output size",
    run,
    usage="SESSION…",
    details="Name sessions, or give --project for a project's latest ones. The report quotes nothing from them.",
    flags=[
        number("-n --limit", "Sessions under --project", SESSIONS),
        number("--output-threshold", "A longer result counts as oversized", OVERSIZED_CHARS),
        *flags.FILTERS,
        Flag("--explain", "Add a model's reading; it is sent numbers and tool names only"),
        *MODEL_FLAGS,
    ],
    keys="version sessions oversizedThreshold matchedSessions omittedSessions diagnostics limitations explanation?",
    jq=".sessions[].metrics",
    exits="0, also without a session; 1 on an error, or after the report if something could not be read or explained",
)

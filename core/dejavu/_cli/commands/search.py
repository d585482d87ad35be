from __future__ import annotations

from dejavu._base.text.inert import one_line
from dejavu._cli import flags
from dejavu._cli.command import Arguments, Command, Flag, number
from dejavu._cli.console import Console
from dejavu._cli.paint import Paint
from dejavu._search.phrase import PLACES, search

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._search.results import PhraseMatch, SearchResult


def run(args: Arguments, console: Console) -> None:
    places = args["in"].split(",") + (["commands"] if args["tools"] else [])
    filters = flags.filters_from(args, console.env, subagents=True)
    phrase = " ".join(args.positionals)

    def show_early(match: PhraseMatch) -> None:
        console.note(one_line(f"so far: {match.get('address') or match['path']} {match['snippets'][0]['text']}"))

    result = search(
        console.env,
        phrase,
        filters,
        places=places,
        limit=args["limit"],
        snippets=args["snippets"],
        found_early=show_early,
    )
    console.skipped(result["skippedStores"])
    if args["paths"]:
        console.paths(result["matches"])
    else:
        status = f"{','.join(result['sources'])} · {result['elapsedMs']}ms"
        console.result(result, lambda: _render(console.paint, result, places), status, typed=[phrase])


def _render(paint: Paint, result: SearchResult, places: list[str]) -> str:
    from dejavu._base.text.amounts import plural, share_of
    from dejavu._cli import cards

    phrase = result["query"]
    sections = []
    if not result["matches"]:
        hint = "The phrase is matched literally: try fewer words, or `dejavu find` for words that are apart."
        others = [place for place in PLACES if place not in places]
        more = f"\nNot searched: --in {','.join(others)}" if others else ""
        return paint(f'No sessions found matching "{phrase}".\n') + paint(hint + more, "dim")
    for match in result["matches"]:
        count = plural(match["count"], "match", "matches") if match["count"] else ""
        lines = [
            cards.heading(paint, match, count, "worked on this pull request" if "ofPullRequest" in match else ""),
            *cards.whereabouts(paint, match),
        ]
        sections.append("\n".join(lines + [cards.excerpt(paint, snippet, [phrase]) for snippet in match["snippets"]]))
    found = share_of(len(sections), result["total"], "session")
    return paint(f'Found {found} matching "{phrase}":\n\n') + paint.separated(sections)


COMMAND = Command(
    "search",
    "Find exact text: one phrase, such as an error or an identifier",
    run,
    usage="PHRASE…",
    details="""The words are one phrase, matched as a substring whatever its case. Subagents, abandoned branches and
    injected text are searched too. Give it one distinctive token; for words that are apart, use `dejavu find`.
    With --in commands, shell commands come before other tool input.""",
    flags=[
        number("-n --limit", "Sessions to return", 10),
        number("--snippets", "Snippets for each session", 3),
        Flag("--in", f"Comma list of: {', '.join(PLACES)}", "LIST", default="dialogue", choices=list(PLACES)),
        Flag("--tools", "Also search tool input, like --in dialogue,commands"),
        *flags.FILTERS,
        flags.PATHS,
    ],
    keys="query sources matches total skippedStores elapsedMs",
    jq=".matches[].path",
    exits="0, also without a match; 1 on an error",
)

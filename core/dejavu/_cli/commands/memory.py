from __future__ import annotations

from dejavu._base.text.amounts import plural
from dejavu._base.text.inert import inert, one_line
from dejavu._cli.command import Arguments, Command, Flag, number
from dejavu._cli.console import Console
from dejavu._features.memory.corpus import Corpus
from dejavu._features.memory.embed import choose_local_model, choose_service, embed
from dejavu._features.memory.listing import list_projects, reference, show_note
from dejavu._features.memory.provider import may_embed
from dejavu._features.memory.results import EmbedReport, NoteProject, NoteReference
from dejavu._features.memory.search import DEFAULT_LIMIT, DEFAULT_SNIPPETS, search_notes

_ROOT = Flag("--root", "The folder of projects, in place of Claude Code's", "DIR")


def _row(*cells: object) -> str:
    return "\t".join(inert(str(cell)).replace("\t", " ").replace("\n", " ") for cell in cells)


def list_notes(args: Arguments, console: Console) -> None:
    corpus = Corpus(console.env, args["root"])
    listed: list[NoteReference] | list[NoteProject]
    if args["files"] or args["wiki"]:
        notes = corpus.read(corpus.pages) if args["wiki"] else corpus.files
        listed = list(map(reference, notes))
        lines = [_row(note.label, note.path) for note in notes]
    else:
        listed = projects = list_projects(corpus)
        lines = [_row(project["project"], project["files"], project["path"]) for project in projects]
    empty = f"no notes in {corpus.wiki_folder if args['wiki'] else corpus.root}"
    console.result(listed, lambda: "\n".join(lines), "" if listed else empty)


def show(args: Arguments, console: Console) -> None:
    result = show_note(Corpus(console.env, args["root"]), args.only_positional("the note to show"))
    console.result(result, lambda: inert(result["content"]).removesuffix("\n"))


def search(args: Arguments, console: Console) -> None:
    found = search_notes(
        Corpus(console.env, args["root"]),
        " ".join(args.positionals),
        limit=args["limit"],
        snippets=args["snippets"],
        project=args["project"],
        type=args["type"],
        semantic=not args["no_semantic"],
    )
    lines = []
    for note, result in zip(found.notes, found.results, strict=True):
        similarity = [f"~{result['similarity']:.2f}"] if "similarity" in result else []
        lines.append(_row(result["count"], note.label, note.path, *similarity))
        if note.description:
            lines.append("  " + one_line((f"[{note.type}] " if note.type else "") + note.description))
        lines += ["  " + _row(snippet) for snippet in result["snippets"]]
    status = ["no note matches"] if not lines else []
    status += [f"{plural(found.waiting, 'passage')} still waiting to be embedded"] if found.waiting else []
    console.result(found.results, lambda: "\n".join(lines), " · ".join(status))


def run_embed(args: Arguments, console: Console) -> None:

    args.refuse_together("local", "remote", "status")
    args.refuse_together("remote", "status")
    if "model" in args.given and not args["local"]:
        raise args.error("--model goes with --local; a service's model is set by DEJAVU_EMBED_MODEL")
    corpus = Corpus(console.env, args["root"])
    tell = (lambda _: None) if console.json else console.note
    if args["local"]:
        choose_local_model(console.env, args["model"], tell)
    if args["remote"]:
        choose_service(console.env)
    result = embed(corpus, status_only=args["status"], now=args["now"], retry_failed=args["retry_failed"], tell=tell)
    place = "on this machine" if result["local"] else "through a service"
    status = f"{result['model']}, {place}" if may_embed(console.env) else "embedding is off"
    console.result(result, lambda: inert(_embed_report(result, corpus.wiki_folder)), status)


def _embed_report(result: EmbedReport, wiki_folder: str) -> str:
    lines = []
    if "advance" in result:
        done = "{embedded} embedded · {collected} collected from batches · {submitted} submitted to a batch"
        lines.append((done + " · {failed} failed").format_map(result["advance"]))
        lines += [f"note: {note}" for note in result["advance"]["notes"]]
    start = "({skippedFiles} never sent) · {chunks} chunks: {done} embedded, {pending} pending, "
    whole = "{files} files " + start + "{submitted} in batches, {retry} to retry, {failed} failed, {withheld} withheld"
    wiki = "{files} pages " + start + "{withheld} withheld"
    lines += [whole.format_map(result["status"]), f"wiki ({wiki_folder}): {wiki.format_map(result['wiki'])}"]
    return "\n".join(lines)


COMMAND = Command(
    "memory",
    "List, show and search the notes that agents keep",
    details="Notes are Claude Code's project memory and the pages of the agent wiki. Transcripts are never among them.",
    default_verb="list",
    verbs=[
        Command(
            "memory list",
            "List the projects that have notes",
            list_notes,
            flags=[Flag("--files", "List the notes themselves"), Flag("--wiki", "List the wiki's pages"), _ROOT],
            keys="project path files? name?",
            jq=".[].path",
            exits="0, also without a note; 1 on an error",
        ),
        Command(
            "memory search",
            "Search notes by keyword and, once they are embedded, by meaning",
            search,
            usage="TERM…",
            details="A keyword match holds every term. If the search by meaning fails, keyword matches still print.",
            flags=[
                number("-n --limit", "Notes to return", DEFAULT_LIMIT),
                number("--snippets", "Lines to show of each", DEFAULT_SNIPPETS),
                Flag("-p --project", "Only projects whose key contains this, and pages whose scope does", "TEXT"),
                Flag("--type", "Only notes of this type", "TYPE", choices=("user", "feedback", "project", "reference")),
                Flag("--no-semantic", "Keywords only, with no model and no network"),
                _ROOT,
            ],
            keys="project name path count snippets description type source match similarity?",
            jq=".[].path",
            exits="0, also without a match; 1 on an error",
        ),
        Command(
            "memory show",
            "Print a note",
            show,
            usage="NOTE",
            details="NOTE is a path, PROJECT/NAME, wiki:PAGE, or part of a project's key for its MEMORY.md.",
            flags=[_ROOT],
            keys="file content",
            jq=".content",
            dashed_positionals=True,
        ),
        Command(
            "memory embed",
            "Prepare the notes for search by meaning",
            run_embed,
            details="""With a key in ~/.config/dejavu/embed-key or DEJAVU_EMBED_KEY, passages are sent to an embeddings
            service. With --local a small model is downloaded once, and from then on no note leaves this machine.""",
            flags=[
                Flag("--local", "From now on, use a model on this machine (needs the extra `semantic`)"),
                Flag("--model", "With --local: a model's name or folder; Xenova/all-MiniLM-L6-v2 at first", "NAME"),
                Flag("--remote", "From now on, use the service again"),
                Flag("--now", "Make no batch job: quicker, at twice the price"),
                Flag("--status", "Only report; sends nothing and needs no key"),
                Flag("--retry-failed", "Queue the rejected passages again"),
                _ROOT,
            ],
            keys="sync advance? status wiki model local",
            jq=".status.pending",
            exits="0, also when the service fails; 1 without a key, or on a bad setting",
        ),
    ],
)

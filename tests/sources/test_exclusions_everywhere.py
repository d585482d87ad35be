"""An excluded project, planted in several ways, is in no command's output, no tool's answer and no file of ours."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from dejavu._cli import commands
from dejavu._features.browser.history import History
from dejavu._features.memory.store import VECTORS
from dejavu._sessions.transcript import load_transcript
from sources.reading import OWN_FOLDERS, own_files_holding
from stores import agy, cursor, gemini, hermes, vscode
from stores.claude import Claude
from stores.codex import Codex
from stores.log import session_id
from stores.writing import write_json, write_text

#: In every text of the excluded project, and in no argument of a command.
WORD = "plumword"
TOKEN = "ghp_" + "r8Kq2LmZ4vXw9TbN6cYd1FhJ5sGa3PeU7oIk"
ERROR = f"ModuleNotFoundError: No module named '{WORD}'"
SAID = [("user", f"kettle {WORD}"), ("assistant", "noted")]
ABOVE, INSIDE, GONE = map(session_id, (1, 2, 3))
#: They print nothing of the history, or need a terminal, a model or a client.
NOT_WALKED = {"completion", "daemon", "help", "hook", "mcp", "query", "scrub", "self-update", "skill", "ui"}
WALK = [
    "search kettle", "search plum --in commands", "search plum --in output", "search plum --no-index", "find kettle",
    "recall kettle", f"related {ABOVE}", "blame client/a.py", "memory list --files", "memory search kettle",
    "memory show client", f"overview {ABOVE}", "journal --since 2020-01-01", f"show {ABOVE}", "show {inside}",
    "transcript {above}", "transcript {inside}", f"transcript {GONE}", "pack kettle", f"export {ABOVE}",
    "export {inside}", "last --anywhere", "last {inside}", "resume kettle --anywhere", "resume {inside}", "mark --list",
    "mark {inside}", "mentor graph", "mentor lessons --anywhere", "mentor chat python",
    "mentor fix ModuleNotFoundError", "recover client/a.py", "recover client/a.py --list", f"diff {ABOVE}",
    f"recover client/a.py --session {ABOVE}", "diff {inside}", "commands", "commands --file client",
    "overview --branch main --anywhere --full", "export --branch main --anywhere",
    "stats", f"profile {ABOVE}", "secrets", "archive status", f"archive restore {GONE}", "index status", "doctor",
]  # fmt: skip


def mended(log, before=""):
    return log.shell(f"{before}pytest", ERROR, 1).shell(f"{before}pip install {WORD}").shell(f"{before}pytest", "ok")


def found(cli, word="plum", *flags):
    return len(cli("search", word, "--json", *flags).json["matches"])


def files_holding(home, word=WORD):
    return own_files_holding(home, word)


def workspace(home, text):
    return {"workspace": Path(write_text(home / "spaces/a.code-workspace", text)).as_uri()}


@pytest.fixture
def planted(home, cli):
    """Everything has been indexed, learned, marked and archived. Returns the paths of two transcripts."""
    client = home / "client"
    write_text(client / "a.py", "print(1)\n")
    above = Claude(home, 1, home).prompt("kettle work")
    above.tool("Write", {"file_path": str(client / "a.py"), "content": f"print(1)\n# {WORD}"}, f"wrote {WORD}")
    mended(above, "cd client && ").shell("cat client/.env", f"{WORD} {TOKEN}").shell("ls shop", "pearword").reply("ok")
    inside = mended(Claude(home, 2, client).prompt(f"kettle {WORD} {TOKEN}")).title(WORD)
    gone = mended(Claude(home, 3, client).prompt(f"kettle {WORD}"))
    Codex(home, 4, client).talk(f"kettle {WORD}").record("turn_context", cwd=str(home / "shop")).talk("moved")
    roots = workspace(home, '{"folders": [{"path": "../shop"}, /* mine */ {"path": "../client"},]}')
    vscode.write_session(home, session_id(5), SAID, workspace=roots)
    write_text(inside.path.parent / "memory/note.md", f"kettle {WORD}")
    for words in (["mentor", "learn"], ["index", "update", "--facts"], ["archive", "save"], ["mark", INSIDE, "--pin"]):
        assert cli(*words).code == 0
    gone.path.unlink()
    assert found(cli, "plum", "--in", "output")
    return {"above": above.path, "inside": inside.path}


def test_every_command_is_walked():
    assert {line.split()[0] for line in WALK} | NOT_WALKED == set(commands.names())


def test_whichever_command_comes_first_shows_nothing_of_it(home, cli, configure, planted, tmp_path):
    configure(excludedProjects=["~/client"])
    ours = [name for name in OWN_FOLDERS if (home / name).exists()]
    for name in ours:
        shutil.copytree(home / name, tmp_path / name)
    leaks = []
    for line in WALK:
        for name in ours:
            shutil.rmtree(home / name)
            shutil.copytree(tmp_path / name, home / name)
        for form in ([], ["--json"]):
            ran = cli(*(word.format_map(planted) for word in line.split()), *form)
            assert "--help" not in ran.err, line
            signs = [WORD, "ghp_", *(sign for sign in ("client", INSIDE, GONE) if sign not in line)]
            leaks += [(line, sign) for sign in signs if sign in ran.out + ran.err]
    assert leaks == []


async def test_a_running_server_answers_nothing_of_it(env, configure, planted):
    mcp = pytest.importorskip("mcp")
    from dejavu._mcp.server import build_server

    calls = [
        ("search_history", {"phrase": "plum", "within": ["output"]}),
        ("find_sessions", {"terms": ["kettle"]}),
        ("recall_sessions", {"description": "kettle"}),
        ("pack_context", {"terms": ["kettle"]}),
        ("last_session", {"anywhere": True}),
        ("read_session", {"session": str(planted["inside"])}),
        ("read_session", {"session": ABOVE, "tools": True}),
        ("session_overview", {"session": ABOVE}),
        ("work_overview", {"branch": "main", "project": "client"}),
        ("work_journal", {"since": "2020-01-01"}),
        ("who_wrote", {"path": "client/a.py"}),
        ("recover_file", {"path": "client/a.py"}),
        ("session_diff", {"session": ABOVE}),
        ("shell_commands", {}),
        ("find_fix", {"error": "ModuleNotFoundError"}),
    ]
    async with mcp.Client(build_server(env)) as client:

        async def leaking():
            return [name for name, given in calls if WORD in str((await client.call_tool(name, given)).content)]

        assert {name for name, _ in calls} == {tool.name for tool in (await client.list_tools()).tools}
        assert await leaking()
        configure(excludedProjects=["~/client"])
        assert await leaking() == []


def test_a_running_browser_follows(env, configure, planted):
    with closing(History(env)) as history:
        history.refresh()
        assert len(history.catalog.entries) == 5
        configure(excludedProjects=["~/client"])
        history.refresh()
        (entry,) = history.catalog.entries
        assert WORD not in str([event.body for event in load_transcript(entry.session).events])


def test_no_file_of_ours_holds_it_and_user_data_comes_back(home, cli, configure, planted):
    assert {"index.sqlite.derived", "mentor.sqlite"} <= set(files_holding(home))
    configure(excludedProjects=["~/client"])
    cli("index", "update", "--facts")
    assert files_holding(home) == []
    configure()
    assert [card["pinned"] for card in cli("mark", "--list", "--json").json["sessions"]] == [True]
    assert WORD in cli("show", GONE).out


@pytest.mark.parametrize("loss", ["transcript", "feedback"])
def test_what_the_mentor_cannot_learn_again_is_hidden_and_comes_back(home, cli, configure, loss):
    log = mended(Claude(home, 1, "/work/client").prompt("kettle"))
    cli("mentor", "learn")
    if loss == "transcript":
        log.path.unlink()
    else:
        assert cli("mentor", "chat", "python", "--feedback", "down").code == 0
    before = cli("mentor", "graph", "--json").json
    configure(excludedProjects=["client"])
    assert WORD in str(before) and WORD not in cli("mentor", "graph", "--json").out
    configure()
    cli("mentor", "learn")
    assert cli("mentor", "graph", "--json").json["nodes"] == before["nodes"]


def test_scrub_still_reaches_it(home, cli, configure, planted):
    configure(excludedProjects=["~/client"])
    assert cli("scrub", planted["inside"], "--pattern", TOKEN, "--yes").code == 0
    assert TOKEN not in planted["inside"].read_text()
    assert cli("scrub", "--all", "--pattern", WORD, "--yes").out
    assert WORD not in planted["above"].read_text() + planted["inside"].read_text()


@pytest.mark.parametrize("agent", [Claude, Codex])
@pytest.mark.parametrize("pattern", ["~/work/client", "client"])
@pytest.mark.parametrize(
    ("arguments", "is_excluded"),
    [
        ({"file_path": "client/a.py"}, True),
        ({"path": "shop/../client"}, True),
        ({"command": "cat ~/work/client/a.py"}, True),
        ({"command": 'cat "$HOME/work/client/a b.py"'}, True),
        ({"command": "cd shop && git -C ../client log"}, True),
        ({"command": "bash -c 'ls client'"}, True),
        ({"cmd": "make", "workdir": "client"}, True),
        ({"input": "*** Begin Patch\n*** Add File: client/a.py\n+1\n*** End Patch"}, True),
        ({"command": "cat client-two/a.py shop/client.py"}, False),
        ({"command": "curl https://example.org/client/a"}, False),
        ({"file_path": "shop/a.md", "content": "see client/a.py"}, False),
    ],
)
def test_a_call_is_replaced_and_numbers_stay(home, cli, configure, agent, pattern, arguments, is_excluded):
    (home / "work/client").mkdir(parents=True)
    configure(excludedProjects=[pattern])
    log = agent(home, 1, home / "work").prompt("kettle")
    cli("search", "kettle", "--in", "output")  # The rest is read as a tail.
    log.tool("tool", arguments, WORD).shell("ls", "pearword")
    assert found(cli, WORD, "--in", "output") == (not is_excluded)
    assert (WORD in cli("transcript", log).out) == (not is_excluded)
    (match,) = cli("search", "pearword", "--in", "output", "--json").json["matches"]
    assert "#event-4" in json.dumps(match) or '"event": 4' in json.dumps(match)


def test_a_shell_that_stays_there_a_job_and_a_search_from_above(home, cli, configure):
    configure(excludedProjects=["/work/client"])
    log = Claude(home, 1, "/work").prompt("kettle").shell("grep -r x .", f"./client/a.py:1:{WORD}\nshop/b.py:pearword")
    log.shell("make -C client &", "Command running in background with ID: b7").tool("Output", {"bash_id": "b7"}, WORD)
    log.cwd = "/work/client"
    log.shell("ls", WORD)
    calls = [("cd client", ""), ("ls", WORD), ("cd ..", ""), ("ls", "pearword")]
    turns = [
        turn
        for at, (command, output) in enumerate(calls)
        for turn in (hermes.call("terminal", f"c{at}", command=command), hermes.result(f"c{at}", output=output))
    ]
    hermes.write_session(home, "h", [("user", "kettle"), *turns], cwd="/work")
    assert (found(cli, WORD, "--in", "output"), found(cli, "pearword", "--in", "output")) == (0, 2)


def listed_by_a_workspace(home):
    cursor.write_editor_chat(home, session_id(1), SAID, cwd=None)
    cursor.write_session(home, session_id(1), SAID)
    yield
    database = cursor.editor_database(home, "workspaceStorage/w")
    cursor.put(database, "ItemTable", **{"composer.composerData": {"allComposers": [{"composerId": session_id(1)}]}})
    write_json(database.parent / "workspace.json", {"folder": "file:///work/client"})


def root_added(home):
    vscode.write_session(home, session_id(1), SAID, workspace=workspace(home, '{"folders": [{"path": "/work/a"}]}'))
    yield
    workspace(home, '{"folders": [{"path": "/work/a"}, {"uri": "file:///work/client"}]}')


def named_by_a_side_file(home):
    path = gemini.write_session(home, session_id(1), SAID)
    yield
    write_text(Path(path).parent.parent / ".project_root", "/work/client")


def labelled(home):
    agy.write_session(home, session_id(1), SAID, cwd="")
    yield
    write_text(
        agy.root(home) / "history.jsonl", f'{{"conversationId": "{session_id(1)}", "workspace": "/work/client"}}\n'
    )


def moved(home):
    log = Claude(home).talk(f"kettle {WORD}")
    Claude(home, subagent="a").talk(f"kettle {WORD}")
    yield
    log.write({"type": "relocated", "relocatedCwd": "/work/client"})


@pytest.mark.parametrize("story", [listed_by_a_workspace, root_added, named_by_a_side_file, labelled, moved])
def test_a_session_that_turns_out_to_be_excluded_leaves_every_file(home, cli, configure, story):
    configure(excludedProjects=["client"])
    steps = story(home)
    next(steps)
    cli("index", "update", "--facts")
    assert cli("resume", "kettle", "--anywhere", "--in", "claude").code == 0
    assert found(cli) and "index.sqlite.derived" in files_holding(home)
    next(steps, None)
    assert found(cli) == 0
    assert files_holding(home) == []
    assert cli("index", "update", "--json").json["indexed"] == 0


def test_a_message_that_is_written_again_is_indexed_again(home, cli):
    cursor.write_editor_chat(home, "a", SAID)
    hermes.write_session(home, "b", SAID)
    assert found(cli) == 2
    cursor.put(cursor.editor_database(home), **{"bubbleId:a:b900": {"type": 1, "text": "kettle pearword"}})
    with closing(sqlite3.connect(hermes.database_path(home))) as database, database:
        database.execute("UPDATE messages SET content = replace(content, ?, 'pearword')", (WORD,))
    assert (found(cli), found(cli, "pearword")) == (0, 2)
    with closing(sqlite3.connect(cursor.editor_database(home))) as database, database:
        database.execute("UPDATE cursorDiskKV SET value = replace(CAST(value AS TEXT), 'pearword', ?)", (WORD,))
    assert found(cli) == 1


def test_the_mentor_and_notes_vectors_follow_a_late_exclusion(home, env, cli, configure):
    configure(excludedProjects=["client"])
    log = mended(Claude(home).prompt("kettle"))
    cli("mentor", "learn")
    assert "mentor.sqlite" in files_holding(home)
    root = home / ".claude/projects"
    with VECTORS.write(env) as connection:
        for project in ("-work-client", "-work-shop"):
            connection.execute(
                "INSERT INTO files VALUES (?, ?, '')", (bytes(root / project / "memory/a.md"), bytes(root))
            )
    log.write({"type": "relocated", "relocatedCwd": "/work/client"})
    cli("index", "update")
    assert files_holding(home) == []
    assert "vectors.sqlite" not in files_holding(home, "-work-client")
    with VECTORS.read(env) as connection:
        assert connection.execute("SELECT count(*) FROM files").fetchone() == (1,)


def test_a_codex_sessions_prompts_do_not_come_back_without_its_folder(home, cli, configure):
    log = Codex(home, 1, "/work/client").talk(WORD)
    write_text(home / ".codex/history.jsonl", json.dumps({"session_id": log.id, "ts": 1, "text": WORD}) + "\n")
    log.path.unlink()
    assert found(cli) == 1
    configure(excludedProjects=["client"])
    assert (found(cli), found(cli, "plum", "--no-index")) == (0, 0)
    assert WORD not in cli("show", log.id).out

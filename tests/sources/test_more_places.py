"""The stores of known agents that lie outside their usual places, and what each feature makes of them."""

import hashlib
import json
import os
import shlex
import shutil
from pathlib import Path

import pytest

from dejavu._features.archive.automatic import archive_due
from dejavu._sources.discovery import places
from dejavu._sources.files import may_exist
from sources.reading import CHAT, children, environment, read, results, speech, stamps, usage
from stores import cline, gemini, kilo, qwen, vscode
from stores.claude import Claude
from stores.codex import Codex
from stores.pi import Pi
from stores.writing import CWD, START, database, insert, iso, write_json, write_lines, write_text

ID = "11111111-1111-4111-8111-111111111111"
KEY = "ghp_" + "R7kQ2mXv9LpT4wZs8NcB3yHd6FjA1uGe5VoK"
OTHER_KEY = "ghp_" + "Z3pL8vNq5TxW2kRm7YcD4hJs9BfG6aUe1XoM"
SERVERS = [".vscode-server/data", ".vscode-server-insiders/data", ".vscodium-server/data", ".local/share/code-server"]
FLATPAK = ".var/app/com.visualstudio.code"


def move(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(source, target)


def hits(cli, term="kettle", **variables):
    found = cli("find", term, "--json", **variables).json
    assert not found.get("skippedStores")
    return found["hits"]


def can_be_opened(hit):
    return bool(hit.get("resumeCommand") or hit.get("openCommand"))


def task_messages(prompt="Why is the kettle cold?", heading="Working"):
    details = f"# Current Mode\n<model>one</model>\n\n# Current {heading} Directory ({CWD}) Files\n"
    return [cline.message("user", f"<task>{prompt}</task>", f"<environment_details>\n{details}</environment_details>")]


def kilo_task(home, messages, folder=".config/Code/User/globalStorage/kilocode.kilo-code"):
    return write_json(home / folder / "tasks" / ID / "api_conversation_history.json", messages)


def server_transcript(home, prompt="Why is the kettle cold?", path=f"{CWD}/src/a.py", server=SERVERS[0], replies=1):
    folder = home / server / "User/workspaceStorage/a1"
    write_json(folder / "meta.json", {"id": "a1", "name": os.path.basename(CWD)})
    calls = [{"toolCallId": "c", "name": "read_file", "arguments": json.dumps({"filePath": path})}] if path else []
    events = [("session.start", {"sessionId": ID}), ("user.message", {"content": prompt})]
    events += [("assistant.message", {"content": "It is unplugged.", "toolRequests": calls})] * replies
    rows = [{"type": kind, "data": data, "timestamp": iso(START + at)} for at, (kind, data) in enumerate(events)]
    return write_lines(folder / f"GitHub.copilot-chat/transcripts/{ID}.jsonl", rows)


def cowork_task(home, prompt="Why is the kettle cold?", app=".config/Claude"):
    task = f"{app}/local-agent-mode-sessions/{ID}/{'2' + ID[1:]}/local_{'3' + ID[1:]}"
    write_json(home / f"{task}.json", {"title": "Tea", "userSelectedFolders": [CWD, "/work/second"]})
    write_lines(home / task / "outputs/data.jsonl", [{"type": "user", "message": {"content": "kettle"}}])
    write_json(home / task / ".claude/.credentials.json", {"token": OTHER_KEY})
    return Claude(home, 7, cwd="/sessions/calm-owl", root=f"{task}/.claude").talk(prompt, "It is unplugged.")


def early_qwen(home, prompt="Why is the kettle cold?", reply=f"See {CWD}/src/a.py"):
    digest = hashlib.sha256(CWD.encode()).hexdigest()
    turns = (("user", prompt), ("qwen", reply))
    messages = [{"id": kind, "timestamp": iso(START), "type": kind, "content": text} for kind, text in turns]
    document = {"sessionId": ID, "projectHash": digest, "messages": messages}
    return write_json(home / ".qwen/tmp" / digest / "chats/session-1.json", document)


NEW_LAYOUTS = {
    "server": server_transcript,
    "cowork": lambda home, *prompt: cowork_task(home, *prompt).path,
    "qwen": early_qwen,
    "kilo": lambda home, *prompt: kilo_task(home, task_messages(*prompt, heading="Workspace")),
}


@pytest.mark.parametrize("layout", NEW_LAYOUTS)
class TestEachNewLayout:
    def test_it_is_found_in_its_project_with_no_command_that_would_fail(self, home, cli, layout):
        path = Path(NEW_LAYOUTS[layout](home))
        (hit,) = hits(cli)
        assert (hit["path"], hit["project"], can_be_opened(hit)) == (str(path), CWD, False)
        assert "--in AGENT" in cli("resume", path).err
        assert cli("doctor", "--json").json["ok"]

    def test_it_is_read_from_the_archive_and_restored(self, home, cli, layout):
        path = Path(NEW_LAYOUTS[layout](home))
        before, (live,) = path.read_bytes(), hits(cli)
        assert cli("archive", "save").code == 0
        path.unlink()
        (hit,) = hits(cli)
        assert (hit["address"], hit["project"]) == (live["address"], CWD)
        assert "kettle cold" in cli("show", hit["address"]).out
        assert "resumeCommand" not in cli("archive", "restore", hit["address"], "--json").json
        assert path.read_bytes() == before

    def test_its_project_can_be_excluded(self, home, cli, configure, layout):
        path = Path(NEW_LAYOUTS[layout](home))
        configure(excludedProjects=["diary"])
        assert len(hits(cli)) == 1
        cli("archive", "save")
        configure(excludedProjects=[CWD])
        assert hits(cli) == []
        path.unlink()
        assert hits(cli) == []

    def test_its_secrets_are_found_and_a_scrub_neither_edits_it_nor_calls_it_clean(self, home, cli, layout):
        path = Path(NEW_LAYOUTS[layout](home, f"The kettle takes {KEY}"))
        before = path.read_bytes()
        assert len(cli("secrets", "--json").json["findings"]) == 1
        scrubbed = cli("scrub", "--all", "--yes", "--pattern", KEY, "--json")
        assert str(path) in [entry["path"] for entry in scrubbed.json["remaining"]]
        assert path.read_bytes() == before

    def test_it_is_found_in_an_extra_home(self, home, cli, configure, layout):
        NEW_LAYOUTS[layout](home / "laptop")
        configure(homes=[{"label": "laptop", "path": "~/laptop"}])
        assert [(hit["home"], can_be_opened(hit)) for hit in hits(cli)] == [("laptop", False)]


@pytest.mark.parametrize(
    ("install", "variables", "command"),
    [
        (".config/Code - OSS", {}, "code-oss ."),
        ("Library/Application Support/Code", {}, "code ."),
        ("moved/Code", {"VSCODE_APPDATA": "~/moved"}, "code ."),
        (f"{FLATPAK}/config/Code", {}, None),
        (".var/app/com.vscodium.codium/config/VSCodium", {}, None),
        ("stick/data/user-data", {"VSCODE_PORTABLE": "~/stick/data"}, None),
        ("agent/data", {"VSCODE_AGENT_FOLDER": "~/agent"}, None),
        *((server, {}, None) for server in SERVERS),
    ],
)
def test_every_install_is_read_and_only_the_usual_ones_get_a_command(home, cli, install, variables, command):
    vscode.write_session(home, "a", CHAT)
    cline.write_task(home, task_messages())
    kilo_task(home, task_messages())
    move(home / ".config/Code", home / install)
    found = {hit["source"]: hit.get("openCommand") for hit in hits(cli, **variables)}
    opens = command and f"cd {CWD} && {command}"
    assert found == {"vscode": opens, "cline": opens, "kilo": None}


@pytest.mark.parametrize("server", [".cursor-server", ".windsurf-server"])
def test_extensions_are_found_on_the_servers_of_other_editors(home, cli, server):
    cline.write_task(home, task_messages())
    move(home / ".config/Code", home / server / "data")
    (home / server / "data/User/workspaceStorage/a1").mkdir(parents=True)
    assert [(hit["source"], can_be_opened(hit)) for hit in hits(cli)] == [("cline", False)]


def test_a_chat_that_was_copied_to_a_workspace_is_listed_once_as_last_written(home, cli):
    first = Path(vscode.write_session(home, "a", [*CHAT, ("user", f"Use {KEY}")]))
    shutil.copytree(first.parents[1], first.parents[2] / "new")
    copy = Path(
        write_json(first.parents[2] / "new/chatSessions/a.json", {"requests": [vscode.request("Kettle, again")]})
    )
    write_text(first.parents[3] / "globalStorage/emptyWindowChatSessions/a.json", first.read_text())
    os.utime(first, (START, START))
    assert [hit["path"] for hit in hits(cli)] == [str(copy)]
    remaining = cli("scrub", "--all", "--yes", "--pattern", KEY, "--json").json["remaining"]
    assert str(first) in [it["path"] for it in remaining]
    copy.unlink()
    assert [hit["path"] for hit in hits(cli)] == [str(first)]


@pytest.mark.parametrize(("server", "window"), [("", "other"), ("other", ""), ("", "")])
def test_a_servers_transcript_gives_way_to_the_whole_chat_in_any_home(home, cli, configure, server, window):
    server_transcript(home / server, replies=3)
    chat = vscode.write_session(home / window, ID, CHAT)
    write_text(home / "other/file", "")
    configure(homes=[{"label": "other", "path": "~/other"}])
    assert [hit["path"] for hit in hits(cli)] == [str(chat)]


def test_a_transcript_does_not_bring_back_a_chat_that_was_deleted_in_the_window(home, cli):
    server_transcript(home, server=".config/Code")
    assert hits(cli) == []


@pytest.mark.parametrize(
    "write",
    [
        lambda home: server_transcript(home, path=""),
        lambda home: early_qwen(home, reply="It is unplugged."),
        lambda home: cowork_task(home).path.parents[3].with_suffix(".json").write_text("{"),
    ],
)
def test_a_session_of_an_unknown_folder_is_hidden_while_any_project_is_excluded(home, cli, configure, write):
    write(home)
    assert [hit["project"] for hit in hits(cli)] == ["~"]
    configure(excludedProjects=["diary"])
    assert hits(cli) == []


def test_a_transcript_is_shown_once_it_names_its_folder(home, cli, configure):
    configure(excludedProjects=["diary"])
    server_transcript(home, path="")
    assert hits(cli) == []
    server_transcript(home)
    assert [hit["project"] for hit in hits(cli)] == [CWD]


@pytest.mark.parametrize(
    "app",
    ["Library/Application Support/Claude", "AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude"],
)
def test_a_cowork_task_has_its_own_id_and_follows_its_title_and_folders(home, cli, configure, app):
    log = cowork_task(home, app=app)
    assert [(hit["id"], hit["title"]) for hit in hits(cli)] == [(log.id, "Tea")]
    configure(excludedProjects=["later"])
    about = log.path.parents[3].with_suffix(".json")
    write_json(about, {"title": "Kettle repair", "userSelectedFolders": [CWD]})
    assert [hit["title"] for hit in hits(cli)] == ["Kettle repair"]
    write_json(about, {"userSelectedFolders": [CWD, "/work/later"]})
    assert hits(cli) == []


def test_cowork_is_not_archived_unasked_and_its_login_is_not_read(home, cli):
    os.utime(cowork_task(home).path, (START, START))
    os.utime(Claude(home).talk("An ordinary one").path, (START, START))
    assert archive_due(environment(home))["saved"] == 1
    assert not cli("scrub", "--all", "--yes", "--pattern", OTHER_KEY, "--json").json["remaining"]


def test_an_early_qwen_session_has_replies_and_the_folder_of_a_later_one(home):
    path = early_qwen(home, reply="It is unplugged.")
    qwen.write_session(home, "2" + ID[1:], [("user", "Later")])
    transcript = read(home, str(path))
    assert (speech(transcript), transcript.session.cwd) == (CHAT, CWD)


def test_qwens_setting_moves_new_sessions_and_each_is_resumed_where_it_lies(home, cli):
    qwen.write_session(home, ID, CHAT)
    move(home / ".qwen/projects", home / "data/projects")
    qwen.write_session(home, "2" + ID[1:], CHAT)
    write_text(home / ".qwen/settings.json", '{// mine\n"advanced": {"runtimeOutputDir": "~/data"}}')
    assert {hit["id"]: shlex.split(hit["resume"])[0] for hit in hits(cli)} == {
        ID: f"QWEN_RUNTIME_DIR={home / 'data'}",
        "2" + ID[1:]: f"QWEN_RUNTIME_DIR={home / '.qwen'}",
    }


def test_qwens_archived_chat_has_no_command_and_its_ledger_is_no_session(home, cli):
    path = Path(qwen.write_session(home, ID, CHAT))
    write_lines(path.with_suffix(".ledger.jsonl"), [{"promptId": "a"}])
    move(path, archived := path.parent / "archive" / path.name)
    assert list(stamps(home)) == [str(archived)]
    assert [can_be_opened(hit) for hit in hits(cli)] == [False]


def test_qwens_subagent_is_tied_to_its_call_and_titled(home):
    call = {"functionCall": {"id": "c1", "name": "agent", "args": {}}}
    path = Path(qwen.write_session(home, ID, [CHAT[0], qwen.record("assistant", call)]))
    child = Path(write_lines(path.parents[1] / "subagents" / ID / "agent-a.jsonl", [qwen.record("user", "Count")]))
    write_json(child.with_suffix(".meta.json"), {"toolUseId": "c1", "description": "Count pears"})
    subagent = read(home, str(child)).session
    assert (children(read(home, str(path))), subagent.title) == ([subagent.full_id], "Count pears")


@pytest.mark.parametrize("setting", ["~/data/sessions", "data/sessions"])
def test_pis_setting_is_followed_and_a_fork_lies_where_pi_lists_it(home, cli, setting):
    moved = Pi(home, 1, cwd=home, root="data").talk("The kettle", "Cold.")
    Pi(home, 2).talk("The kettle", "Cold.")
    write_json(home / ".pi/agent/settings.json", {"sessionDir": setting})
    assert len(hits(cli)) == 2
    Path(write_text(home / "bin/pi", "")).chmod(0o755)
    write_text(home / "bin/pi.cmd", "")
    assert cli("resume", moved.path, "--fork", "--json", PATH=home / "bin").code == 0
    assert len(list((home / "data/sessions").glob("*.jsonl"))) == 1


@pytest.mark.parametrize("setting", ["~", "/", ".", "~/.pi", "~/.pi/agent/sessions/sub", "", "a\0b", 3, None, ["x"]])
def test_a_setting_that_names_no_folder_of_its_own_is_passed_over(home, setting):
    write_json(home / ".pi/agent/settings.json", {"sessionDir": setting})
    env = environment(home)
    env.cwd = str(home / "project")
    assert [store.path for store in places(env, ["pi"])] == [str(home / ".pi/agent/sessions")]


def test_kilos_own_tools_failures_and_tokens_are_read(home, cli):
    blocks = "<<<<<<< SEARCH\n:start_line:1\n-------\nold\n=======\nnew\n>>>>>>> REPLACE"
    failure = "Command executed in terminal within working directory '/w'. Command execution was not successful.\n"
    steps = [
        (f"<apply_diff><path>a.py</path><diff>\n{blocks}\n</diff></apply_diff>", "Changes applied"),
        (f"<apply_diff><path>no.py</path><diff>\n{blocks}\n</diff></apply_diff>", "Unable to apply diff to file"),
        (
            f"<apply_diff><args><file><path>b.py</path><diff><content>\n{blocks}\n</content></diff></file></args>"
            "</apply_diff>",
            "Changes applied",
        ),
        ("<insert_content><path>c.py</path><line>2</line><content>x</content></insert_content>", "Inserted"),
        ("<execute_command><command>make</command></execute_command>", f"{failure}Exit code: 2\nOutput:\nno rule"),
    ]
    messages = task_messages()
    for call, output in steps:
        messages += [cline.message("assistant", call), cline.message("user", "[tool for 'x'] Result:", output)]
    path = Path(kilo_task(home, messages, ".kilocode/cli/global"))
    tokens = json.dumps({"tokensIn": 100, "tokensOut": 5, "cacheReads": 70})
    write_json(path.with_name("ui_messages.json"), [{"say": "api_req_started", "text": tokens}])
    transcript = read(home, str(path))
    assert speech(transcript) == CHAT[:1]
    assert [it[2:] for it in results(transcript)][1::3] == [(True, None), (True, 2)]
    assert usage(transcript) == [("one", 30, 5, 70, 0)]
    files = cli("overview", path, "--json").json["files"]
    changed = sorted((os.path.basename(it["path"]), it["added"], it["removed"]) for it in files)
    assert changed == [("a.py", 1, 1), ("b.py", 1, 1), ("c.py", 1, 0)]


def test_a_kilo_call_that_lists_an_excluded_file_is_hidden(home, cli, configure):
    files = "".join(f"<file><path>{path}</path></file>" for path in ("a.py", "/work/diary/b.txt"))
    call = cline.message("assistant", f"<read_file><args>{files}</args></read_file>")
    path = Path(kilo_task(home, [*task_messages(), call, cline.message("user", "[read_file] Result:", "dear diary")]))
    assert "dear diary" in cli("transcript", path).out
    configure(excludedProjects=["/work/diary"])
    assert "dear diary" not in cli("transcript", path).out


def test_a_task_that_kilo_imported_is_listed_once_and_resumed(home, cli):
    kilo_task(home, task_messages(), "chosen")
    (home / ".config/Code/User/globalStorage/kilocode.kilo-code").mkdir(parents=True)
    write_json(home / ".config/Code/User/settings.json", {"kilo-code.customStoragePath": str(home / "chosen")})
    assert [can_be_opened(hit) for hit in hits(cli)] == [False]
    imported = "ses_migrated_" + hashlib.sha1(ID.encode()).hexdigest()[:26]
    kilo.write_session(home, imported, CHAT)
    assert [hit["resume"] for hit in hits(cli)] == [f"kilo --session {imported}"]


def test_kilos_database_in_a_flatpak_is_resumed_by_its_path(home, cli):
    kilo.write_session(home, "ses_a", CHAT)
    move(home / ".local/share/kilo", home / FLATPAK / "data/kilo")
    (hit,) = hits(cli)
    assert hit["resume"].startswith("KILO_DB=") and "com.visualstudio.code" in hit["resume"]


def test_claudes_early_folder_is_resumed_by_its_variable(home, cli):
    Claude(home, root=".config/claude").talk("The kettle")
    assert hits(cli)[0]["resume"].startswith("CLAUDE_CONFIG_DIR=")


def test_geminis_sandbox_keeps_the_users_retention(home, cli):
    gemini.write_session(home, ID, CHAT)
    move(home / ".gemini", home / ".cache/.gemini")
    write_json(home / ".gemini/settings.json", {"general": {"sessionRetention": {"maxAge": "3d"}}})
    assert [can_be_opened(hit) for hit in hits(cli)] == [False]
    assert any("idle for 3 days" in advice for advice in cli("doctor", "--json").json["advice"])


@pytest.mark.parametrize("by_variable", [False, True])
def test_a_scrub_reaches_the_databases_that_codex_moved_and_no_others_there(home, cli, by_variable):
    log = Codex(home).talk(f"Use {KEY}")
    write_text(home / ".codex/config.toml", "" if by_variable else 'sqlite_home = "~/fast"')
    for name in ("state_5.sqlite", "mine.sqlite"):
        with database(home / "fast" / name, "CREATE TABLE threads (id PRIMARY KEY, title)") as connection:
            insert(connection, "threads", id=log.id, title=KEY)
    variables = {"CODEX_SQLITE_HOME": "~/fast"} if by_variable else {}
    assert not cli("scrub", "--all", "--yes", "--no-backup", "--pattern", KEY, "--json", **variables).json["remaining"]
    holders = [path.name for path in (home / "fast").iterdir() if KEY.encode() in path.read_bytes()]
    assert holders == ["mine.sqlite"]


def test_the_smaller_moves_are_followed(home):
    write_text(home / ".aider.conf.yml", "# chat-history-file: no.md\nchat-history-file: '~/all.md'  # mine\n")
    for folder in (".clawdbot", ".config/cursor"):
        (home / folder).mkdir(parents=True)
    looked_at = {store.path for store in places(environment(home))}
    moved = ("all.md", ".clawdbot/agents/main/agent/openclaw-agent.sqlite", ".config/cursor/chats")
    assert looked_at >= {str(home / path) for path in moved}


def test_shared_folders_are_listed_once_and_a_new_install_is_seen_the_next_time(home, monkeypatch):
    env, listed, listdir = environment(home), [], os.listdir
    monkeypatch.setattr(os, "listdir", lambda path: listed.append(path) or listdir(path))
    before = len(places(env))
    assert str(home) in listed and len(listed) == len(set(listed))
    (home / ".vscode-server").mkdir()
    assert len(places(env)) > before


def test_doctor_names_the_stores_that_it_does_not_read(home, cli, configure):
    stores = {
        "Continue": "laptop/.continue/sessions",
        "Roo Code": ".vscode-server/data/User/globalStorage/rooveterinaryinc.roo-cline/tasks",
        "Zed": ".local/share/zed/threads/threads.db",
        "early OpenCode": ".local/share/opencode/project/app/storage/session",
    }
    for path in stores.values():
        write_text(home / path if path.endswith(".db") else home / path / "one", "x")
    (home / ".junie/sessions").mkdir(parents=True)
    Claude(home).talk("The kettle")
    configure(homes=[{"label": "laptop", "path": "~/laptop"}])
    report = cli("doctor", "--json").json
    assert report["unread"] == [{"agent": agent, "path": str(home / path)} for agent, path in stores.items()]
    assert report["ok"]
    assert "  Zed  ~" in cli("doctor").out
    assert cli("doctor", "-s", "claude", "--json").json["unread"] == []


def test_a_listing_of_the_home_rules_out_only_what_is_surely_absent(home):
    env = environment(home / "me")
    assert may_exist(env, str(home / "me/.grok/sessions"))  # The listing fails.
    for name in (".Grok", ".local/share/goose"):
        (home / "me" / name).mkdir(parents=True)
    names = (".grok/sessions", ".local/share/goose/sessions", "café/x", ".vibe/config.toml", ".local/share/crush")
    assert [may_exist(env, str(home / "me" / name)) for name in names] == [True, True, True, False, False]
    assert may_exist(env, str(home / "elsewhere"))

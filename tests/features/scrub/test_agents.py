"""What each agent's format demands of a scrub."""

import base64
import gzip
import json
import os
import sqlite3
import subprocess
import sys
import zlib
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
import zstandard

from dejavu._base.files import open_private, try_lock
from features.scrub.traces import SECRET, agents_files, events, holding, leaky, records, unnamed
from stores import droid, opencode
from stores.claude import Claude
from stores.codex import Codex
from stores.log import session_id
from stores.pi import Omp, Pi
from stores.writing import database, execute, insert, write_json, write_lines, write_text


@pytest.fixture
def scrub(cli):
    def run(name, *words):
        ran = cli("scrub", name, *(words or ("--pattern", SECRET)), "--no-backup", "--json")
        assert ran.code == 0, ran.err
        return ran.json

    return run


def query(path, statement):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(statement).fetchall()


@contextmanager
def held_open(path):
    script = "import sys; file = open(sys.argv[1], 'ab'); print(flush=True); sys.stdin.read()"
    with subprocess.Popen([sys.executable, "-I", "-c", script, path], stdin=-1, stdout=-1) as process:
        process.stdout.readline()
        yield


def test_claudes_copies_subagents_and_side_files(home, scrub):
    log, root = Claude(home).prompt(f"use {SECRET}").shell("env", f"KEY={SECRET}"), home / ".claude"
    log.row("progress", data={"output": SECRET}).title(SECRET)
    Claude(home, subagent="a1").prompt(f"task with {SECRET}")
    output = write_text(log.path.with_suffix("") / "tool-results/big.txt", f"one\r\n{SECRET}\r\nthree")
    write_text(root / "paste-cache/abc.txt", SECRET)
    write_lines(
        root / "history.jsonl", [{"display": SECRET, "sessionId": log.id, "pastedContents": {"1": {"content": SECRET}}}]
    )
    sealed = {
        write_text(path, SECRET) for path in (root / f"file-history/{log.id}/a@v1", log.path.parent / "memory/a.md")
    }

    result = scrub(log.id)

    assert holding(home) == sealed == {entry["path"] for entry in result["remaining"]}
    assert Path(output).read_bytes() == b"one\r\nthree"


def test_claudes_edited_thinking_loses_its_signature_and_other_thinking_keeps_it(home, scrub):
    log = Claude(home).prompt("go").think(f"harmless\n{SECRET}").think("clean").reply("done")
    scrub(log)
    first, second = (record["message"]["content"] for record in records(log)[1:3])
    assert first == [{"type": "text", "text": "[redacted]"}]
    assert second == [{"type": "thinking", "thinking": "clean", "signature": "c2lnbmVk"}]
    assert len(events(log)) == 4


def test_a_drop_takes_claudes_copies_of_even_short_text_and_the_whole_output(home, scrub):
    log = Claude(home).prompt("go")
    log.write({"type": "call-started", "toolUseId": "c1", "input": {"command": "go"}})
    call = {"type": "tool_use", "id": "c1", "name": "Bash", "input": {"command": "go", "file_path": "/x"}}
    whole = write_text(log.path.with_suffix("") / "tool-results/b80.txt", "start\nonly in the side file")
    log.blocks({"type": "text", "text": "same message"}, call)
    log.result("c1", f"Saved to: {whole}\nstart", toolUseResult={"type": "text", "stdout": "k9", "agentId": "a1"})
    log.write({"type": "api-request-blob", "message": {"content": [call]}})

    assert scrub(log, "--drop", "2")["droppedEvents"] == [2, 3]

    blank = {"command": "[redacted]", "file_path": "[redacted]"}
    assert [it.input or it.text for it in events(log)] == ["go", "same message", blank, "[redacted]"]
    _, started, _, result, blob = records(log)
    assert started["input"] == {"command": "[redacted]"} and blob["message"]["content"][0]["input"] == blank
    assert result["toolUseResult"] == {"type": "text", "stdout": "[redacted]", "agentId": "a1"}
    assert Path(whole).read_text() == "[redacted]"


def test_a_dropped_result_leaves_its_call_and_a_reused_id_pulls_in_only_its_own_result(home, scrub):
    log = Pi(home).shell("first", "one")
    log.calls = 0
    log.shell("second", "two").shell("third", "three")
    assert scrub(log, "--drop", "0,5")["droppedEvents"] == [0, 1, 5]
    assert [it.body for it in events(log)][2:5] == ['{"command":"second"}', "two", '{"command":"third"}']


def test_a_clipped_copy_goes_too(home, scrub):
    key = "key-" + "0123456789abcdefghij" * 2
    for number, words in enumerate([("--pattern", key), ("--drop", "0")]):
        log = Claude(home, number).prompt(f"use\n{key} please")
        log.write({"type": "last-prompt", "lastPrompt": f"use {key[:25]}…"})
        scrub(log, *words)
        assert records(log)[-1]["lastPrompt"] == "[redacted]"


def test_a_drop_names_the_transcript_when_other_events_keep_the_text(home, scrub):
    log = Claude(home).prompt(f"the key is {SECRET}").reply(f"You said: the key is {SECRET}")
    log.prompt(f"Summary:\nthe key is {SECRET}", isCompactSummary=True)
    result = scrub(log, "--drop", "0")
    assert "other events" in result["remaining"][0]["reason"] and SECRET in events(log)[1].text

    log = Claude(home).prompt(f"the key is {SECRET}").prompt(f"Summary:\n- the key is {SECRET}!", isCompactSummary=True)
    assert scrub(log, "--drop", "0")["remaining"] == [] and events(log)[1].text == "Summary:"


def test_a_dropped_file_view_takes_the_plain_and_the_diffed_copies_of_its_lines(home, scrub):
    log = Claude(home).tool("Read", {"file_path": "/x"}, "     1→pin=4821\n     2→shared line").reply("shared line")
    log.row("attachment", attachment={"type": "file", "content": "pin=4821\nshared line", "diff": ["+  pin=4821"]})
    scrub(log, "--drop", "1")
    assert records(log)[-1]["attachment"] == {"type": "file", "content": "shared line", "diff": ["[redacted]"]}


def test_a_dropped_image_stays_an_image(home, scrub):
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/jpeg", "data": "c2NyZWVuc2hvdA=="}}
    log = Claude(home).prompt([image])
    scrub(log, "--drop", "0")
    source = records(log)[0]["message"]["content"][0]["source"]
    assert source["media_type"] == "image/png" and base64.b64decode(source["data"]).startswith(b"\x89PNG")


@pytest.mark.parametrize("names_fork", [True, False])
@pytest.mark.parametrize("words", [("--pattern", SECRET, "--pattern", "pw"), ("--drop", "0-4")])
def test_a_codex_base_keeps_its_line_lengths_and_is_scrubbed_with_its_fork(home, cli, scrub, words, names_fork):
    base = Codex(home).prompt("pw").think(SECRET).shell(f"echo {SECRET}", f"{SECRET}\n" * 9).reply(f"ok {SECRET}")
    fork = Codex(home, 2, start="2026-03-05T09:00:00", base=base.cut(), forked_from_id=base.id).prompt("forked")
    fork.record("compacted", message="summary", replacement_history=[{"role": "assistant", "content": f"ok {SECRET}"}])
    lengths = list(map(len, base.path.read_bytes().split(b"\n")))
    assert cli("search", SECRET, "--json").json["matches"]

    assert scrub(fork if names_fork else base, *words)["remaining"] == []

    assert list(map(len, base.path.read_bytes().split(b"\n"))) == lengths
    assert not holding(home) and not cli("search", SECRET, "--json").json["matches"]
    assert [it.kind for it in events(fork)] == [
        "user",
        "thinking",
        "tool_call",
        "tool_result",
        "assistant",
        "user",
        "user",
    ]
    assert events(fork)[0].text == "*" and events(fork)[2].input == {"cmd": "[redacted]"}
    assert [it["payload"]["encrypted_content"] for it in records(base) if "summary" in it["payload"]] == [None]


def test_codexs_logs_and_databases(home, cli):
    log, root = Codex(home).prompt(SECRET).title(SECRET), home / ".codex"
    write_lines(root / "history.jsonl", [{"session_id": log.id, "text": SECRET}])
    with database(root / "state_5.sqlite", "CREATE TABLE threads (id PRIMARY KEY, title, preview, cwd)") as connection:
        insert(connection, "threads", id=log.id, title=SECRET, preview=f"a\n{SECRET}", cwd="/work")
    schema = (
        "CREATE TABLE thread_items (thread_id, item_json); CREATE TABLE thread_history_projection_state (thread_id)"
    )
    with database(cache := root / "thread_history_1.sqlite", schema) as connection:
        for thread, text in ((log.id, SECRET), (log.id, "clean"), ("other", "clean")):
            insert(connection, "thread_items", thread_id=thread, item_json={"text": text})
            insert(connection, "thread_history_projection_state", thread_id=thread)

    result = cli("scrub", log, "--pattern", SECRET, "--json").json

    assert not unnamed(home, result) and len(result["remaining"]) == 2 and len(result["changedFiles"]) == 5
    assert query(root / "state_5.sqlite", "SELECT * FROM threads") == [(log.id, "[redacted]", "a", "/work")]
    assert query(cache, "SELECT thread_id FROM thread_items") == [("other",)]
    execute(cache, "INSERT INTO thread_history_projection_state VALUES (?)", log.id)
    assert cli("scrub", "--restore", result["backup"]).code == 0
    assert query(root / "state_5.sqlite", "SELECT title FROM threads") == [(SECRET,)]
    assert query(cache, "SELECT * FROM thread_history_projection_state") == [("other",)]


def test_the_cached_rows_of_a_forks_base_are_edited_since_codex_would_not_make_them_again(home, cli):
    base = Codex(home).prompt("go").item("custom_tool_call", name="exec", input="run()", call_id="c")
    base.event("item_completed", item={"type": "CommandExecution", "id": "x", "aggregated_output": "k9"})
    base.item("custom_tool_call_output", call_id="c", output="Output:\nk9")
    Codex(home, 2, base=base.cut())
    with database(
        cache := home / ".codex/thread_history_1.sqlite", "CREATE TABLE thread_items (thread_id, item_json)"
    ) as it:
        insert(it, "thread_items", thread_id=base.id, item_json={"id": "x", "command": "id", "aggregatedOutput": "k9"})

    backup = cli("scrub", base, "--drop", "2", "--json").json["backup"]

    fields = "SELECT item_json ->> 'command', item_json ->> 'aggregatedOutput' FROM thread_items"
    assert query(cache, fields) == [("id", "[redacted]")]
    assert cli("scrub", "--restore", backup).code == 0 and query(cache, fields) == [("id", "k9")]


def test_codexs_settings_and_commands_ends(home, scrub):
    log = Codex(home).record("turn_context", summary="auto", approval_policy="never").prompt("auto\nnever")
    log.item("custom_tool_call", name="exec", input="run()", call_id="c")
    log.event(
        "item_completed", item={"type": "CommandExecution", "id": "x", "command": ["id"], "aggregated_output": "k9"}
    )
    log.item("custom_tool_call_output", call_id="c", output=[{"type": "input_text", "text": "k9"}])
    scrub(log, "--drop", "1", "--pattern", "auto", "--pattern", "never")
    assert records(log)[1]["payload"] == {"summary": "auto", "approval_policy": "never"}
    assert records(log)[-2]["payload"]["item"]["command"] == ["[redacted]"] and not holding(home, "k9")


def _late_script(log):
    log.script("await tools.exec_command({cmd})").printed("k9").executed("id", "k9")


def _late_direct_call(log):
    log.shell("id", "k9").executed("id", "k9", id="call_1")


def _ending_in_a_later_script(log):
    log.script('await tools.exec_command({cmd: "id"})').printed("k9")
    log.script('await tools.exec_command({cmd: "ls"})').executed("id", "k9").executed("ls", "kept").printed("kept")


def _polled(log):
    log.tool("exec_command", {"cmd": "id"}, "Process running with session ID 7\nOutput:\n")
    log.tool("write_stdin", {"session_id": 7}, "Output:\nk9").executed("id", "k9", id="call_1", process_id="7")


def _awaited(log):
    log.script("await tools.exec_command({cmd})").printed(status="Script running with cell ID 4")
    log.tool("wait", {"cell_id": "4"}, "Script completed\nOutput:\nk9").executed("id", "k9")


@pytest.mark.parametrize(
    ("write", "result"),
    [(_late_script, 2), (_late_direct_call, 2), (_ending_in_a_later_script, 2), (_polled, 4), (_awaited, 4)],
)
def test_a_dropped_result_takes_codexs_later_record_of_its_command_and_no_other(home, scrub, write, result):
    log = Codex(home).prompt("go")
    write(log)
    log.script('await tools.exec_command({cmd: "pwd"})').printed("").executed("pwd", "kept")
    kept = log.path.read_text().count("kept")
    scrub(log, "--drop", str(result))
    assert (holding(home, "k9"), log.path.read_text().count("kept")) == (set(), kept)
    assert '"-lc", "id"' in json.dumps(records(log))


def test_a_dropped_script_takes_codexs_later_record_of_its_patch(home, scrub):
    log = Codex(home).prompt("go").script("await tools.apply_patch(patch)").printed("")
    log.changed({"/work/shop/a.txt": {"type": "add", "content": "k9"}})
    scrub(log, "--drop", "1")
    assert not holding(home, "k9")


def test_a_running_codex_is_refused_and_all_leaves_and_names_it(home, cli):
    running, idle = Codex(home).prompt(SECRET), Codex(home, 2).prompt(SECRET)
    lock = open_private(str(home / f".codex/thread-writer-locks/{running.id}.lock"))
    assert try_lock(lock)
    ran = cli("scrub", running, "--pattern", SECRET)
    assert ran.code == 1 and "Codex has it open" in ran.err
    result = cli("scrub", "--all", "--pattern", SECRET, "--yes", "--no-backup", "--json").json
    assert result["changedFiles"] == [str(idle)] and [it["path"] for it in result["remaining"]] == [str(running)]
    os.close(lock)
    assert cli("scrub", running, "--pattern", SECRET).code == 0


def test_a_transcript_that_is_held_open_is_refused(home, cli):
    log = Omp(home).prompt(SECRET)
    before = agents_files(home)
    with held_open(log.path):
        assert cli("scrub", log, "--pattern", SECRET).code == 1
    assert agents_files(home) == before


def test_compressed_transcripts_stay_compressed_and_one_cut_short_is_left(home, cli, scrub):
    codex, omp = Codex(home).prompt(SECRET).reply("kept"), Omp(home).prompt(SECRET).reply("kept")
    for log, ending, pack in ((codex, ".zst", zstandard.compress), (omp, ".gz", gzip.compress)):
        packed, data = Path(f"{log}{ending}"), pack(log.path.read_bytes())
        log.path.unlink()
        packed.write_bytes(data[:-3])
        assert cli("scrub", packed, "--pattern", SECRET).code == 1 and packed.read_bytes() == data[:-3]
        packed.write_bytes(data)
        scrub(packed)
        assert [it.text for it in events(packed)] == ["[redacted]", "kept"] and packed.read_bytes()[:2] == data[:2]
    assert not holding(home)


@pytest.mark.parametrize("placeholder", ["x", "é" * 300])
def test_omps_first_line_keeps_its_length(home, scrub, placeholder):
    log = Omp(home).title(f"about {SECRET}").prompt("hi")
    scrub(log, "--pattern", SECRET, "--placeholder", placeholder)
    assert log.path.read_bytes().index(b"\n") == 255 and placeholder.startswith(records(log)[0]["title"])


def test_omps_prompt_history_and_its_full_text_index(home, scrub):
    log = Omp(home).prompt("swordfish one").prompt("swordfish two")
    write_text(log.path.with_suffix("") / "3.bash.log", "swordfish")
    write_json(home / ".omp/logs/http-400-requests/1.json", {"body": {"messages": ["swordfish"]}})
    schema = """CREATE TABLE history (id INTEGER PRIMARY KEY, prompt TEXT UNIQUE, session_id);
        CREATE VIRTUAL TABLE history_fts USING fts5(prompt, content='history', content_rowid='id')"""
    with database(path := home / ".omp/agent/history.db", schema) as connection:
        for prompt in ("swordfish one", "swordfish two", "keep me"):
            insert(connection, "history", prompt=prompt, session_id=log.id)
        connection.execute("INSERT INTO history_fts (history_fts) VALUES ('rebuild')")

    assert scrub(log, "--pattern", "swordfish")["remaining"] == []

    assert not holding(home, "swordfish")
    assert query(path, "SELECT prompt FROM history ORDER BY id") == [("[redacted]",), ("[redacted]-2",), ("keep me",)]
    assert query(path, "SELECT rowid FROM history_fts('keep OR swordfish')") == [(3,)]


def test_pis_details_and_signature(home, cli):
    log = Pi(home).message("assistant", {"type": "thinking", "thinking": f"a\n{SECRET}", "thinkingSignature": "c2ln"})
    log.message("toolResult", {"type": "text", "text": "ok"}, toolCallId="c", details={"diff": f"+{SECRET}\n kept"})
    spilled = write_text(home / "tmp/pi-bash-1.log", SECRET)
    result = cli("scrub", log, "--pattern", SECRET, "--no-backup", "--json", TMPDIR=home / "tmp").json
    assert records(log)[1]["message"]["content"] == [{"type": "thinking", "thinking": "a"}]
    assert holding(home) == {spilled} == {it["path"] for it in result["remaining"]}


def test_droids_header_hooks_summary_and_subagent(home, cli, scrub):
    shell = json.dumps({"type": "bash_result", "command": "env", "stdout": SECRET})
    hook = droid.message("user", visibility="user_only", hookResults=[{"stdout": SECRET}])
    turns = [("user", "hi"), ("user", shell), hook, {"type": "compaction_state", "summaryText": f"a\n{SECRET}"}]
    path = droid.write_session(home, session_id(1), turns, title=SECRET)
    droid.write_session(home, session_id(2), [("user", SECRET)], callingSessionId=session_id(1))
    assert "no record of its own" in cli("scrub", path, "--drop", "1").err
    scrub(path)
    assert not holding(home) and len(events(path)) == 2


def test_opencodes_events_free_pages_log_and_attachments(home, scrub):
    locator, path = leaky(home, "opencode"), opencode.database_path(home)
    attached = base64.b64encode(f"A=1\nB={SECRET.upper()}\n".encode()).decode()
    child = [
        {"role": "user", "parts": [{"type": "file", "mime": "text/plain", "url": f"data:text/plain;base64,{attached}"}]}
    ]
    opencode.write_session(home, "ses_child", child, parent_id="ses_1", title=SECRET)
    write_text(path.parent / "tool-output/tool_1", SECRET)
    (snapshot := path.parent / "snapshot/p/objects/ab").mkdir(parents=True)
    (snapshot / "cd").write_bytes(zlib.compress(b"blob 9\0" + SECRET.encode() * 9))
    with closing(sqlite3.connect(path, isolation_level=None)) as running:
        running.executescript("PRAGMA journal_mode = WAL; PRAGMA secure_delete = OFF")
        running.execute("INSERT INTO event VALUES ('gone', ?)", (SECRET * 9000,))
        running.execute("DELETE FROM event WHERE aggregate_id = 'gone'")

        result = scrub(locator)

        assert running.execute("SELECT count(*) FROM event").fetchone() == (6,)
    assert not holding(home) and [it["path"] for it in result["remaining"]] == [str(snapshot / "cd")]
    (url,) = query(path, "SELECT data ->> 'url' FROM part WHERE session_id = 'ses_child'")[0]
    assert base64.b64decode(url.partition(",")[2]) == b"A=1\n"


def test_all_clears_free_pages_and_never_edits_credentials(home, cli):
    opencode.write_session(home, "ses_1", [("user", "hi")])
    path = opencode.database_path(home)
    with database(path) as connection:
        connection.execute("PRAGMA secure_delete = OFF")
        insert(connection, "event", aggregate_id="gone", data=SECRET * 9000)
        connection.commit()
        connection.execute("DELETE FROM event")
        insert(connection, "credential", value="the agent's own")
    words = ("scrub", "--all", "--yes", "--json", "--pattern")
    assert holding(home) and cli(*words, SECRET).json["remaining"] == [] and not holding(home)
    assert "credentials" in cli(*words, "the agent's own").json["remaining"][0]["reason"]
    assert query(path, "SELECT * FROM credential") == [("the agent's own",)]

import json
from pathlib import Path

import pytest

import dejavu
from sources.done import BROKEN, edits, runs
from sources.reading import CHAT, children, find, injected, quoted, read, resume, search, speech, stamps, usage
from stores.deepseek import call, event, prompt, reply, write_plain_session, write_session
from stores.writing import CWD, write_json

ID = "session-aaaaaaaa-0000-4000-8000-000000000000"
ANSWERS = json.dumps({"answers": [{"id": "colour", "selected": ["Teal"], "custom": "but matt"}]})
MAKE = {"command": "make"}
REPLACES = {"surfaceOp": {"op": "replace", "startSeq": 0, "endSeq": 1}}


def script(code, *made):
    asked, answered = call("run_code", {"code": code}, "Printed by the script")
    parts = [
        event("tool/ptc-dispatch", rootCallId="run_code", subCallId=name, name=name, arguments=given, content=output)
        for name, given, output in made
    ]
    return [asked, *parts, answered]


def test_only_what_was_typed_or_chosen_is_the_users(home):
    feedback = "Error: The user chose to keep planning; their feedback: Two coats"
    turns = [
        event("agent/inbox/spliced", inserted=[prompt("Paint it")["data"]]),
        prompt("Paint it"),
        prompt("Today is Monday", kind="runtime-context", form="snapshot"),
        prompt("Round 1", kind="goal"),
        *call("ask_user_question", {}, ANSWERS),
        *call("bash", {"command": "cat answers.json"}, ANSWERS),
        prompt(ANSWERS, kind="user-question-reply"),
        *call("exit_plan_mode", {"plan": "Paint once"}, feedback, failed=True),
        event("command/run", name="goal", args=" Finish the fence"),
        event("command/run", name="goal", args=" pause"),
        event("compaction/summary", summary=[{"type": "text", "text": "So far"}]),
        prompt("So far", kind="compact-checkpoint") | REPLACES,
    ]
    transcript = read(home, locator := write_session(home, ID, turns))
    typed = ["Paint it", "Teal\nbut matt", "Teal\nbut matt", "Two coats", "/goal Finish the fence"]
    assert [text for role, text in speech(transcript) if role == "user"] == typed
    assert ("assistant", "Paint once") in speech(transcript)
    assert injected(transcript) == ["Round 1", "[Compaction summary]\n\nSo far"]
    assert search(home, "Monday") == [locator]


def test_an_answer_that_comes_after_its_question_was_indexed_is_found(home):
    turns = [*CHAT, *call("ask_user_question", {}, ANSWERS)]
    write_plain_session(home, ID, turns[:-1])
    assert search(home, "matt") == []
    locator = write_plain_session(home, ID, turns)
    assert search(home, "matt") == [locator]


@pytest.mark.parametrize("is_wrapped", [False, True])
@pytest.mark.parametrize(
    ("mark", "code", "failed"),
    [
        ("[exit code: 2]", 2, True),
        ("[Command finished with exit code 2]", 2, True),
        ("[killed by signal: SIGSEGV]", None, True),
        ("[exit code: 2]\nwas in the log", None, False),
    ],
)
def test_the_last_line_tells_how_a_command_ended(home, is_wrapped, mark, code, failed):
    asked, answered = call("bash", MAKE, f"{BROKEN}\n{mark}", is_wrapped=is_wrapped)
    locator = write_session(home, ID, [asked, answered, answered | REPLACES])
    assert runs(home, locator) == [("make", code, failed, BROKEN if code else mark.split("\n")[-1])]
    assert len(read(home, locator).events) == 2


@pytest.mark.parametrize(
    "start", ["started background job b-1", "[still running after 9ms; moved to background job b-1]"]
)
@pytest.mark.parametrize(
    "end",
    [
        event("job/settled", jobId="b-1", detail="exit code: 2"),
        prompt("background job b-1 (make) finished [status: completed, exit code: 2].", kind="tool-jobs"),
    ],
)
def test_a_background_job_has_its_end_and_the_output_that_was_fetched_later(home, start, end):
    turns = call("bash", MAKE, start)
    assert runs(home, write_session(home, ID, turns)) == []
    assert runs(home, write_session(home, ID, [*turns, end])) == [("make", 2, True, "")]
    fetched = call("job_output", {"job_id": "b-1"}, f"{BROKEN}\n[status: completed, exit code: 2]")
    assert runs(home, write_session(home, ID, [*turns, end, *fetched])) == [("make", 2, True, BROKEN)]


@pytest.mark.parametrize(
    ("output", "failed"),
    [
        ("Error: tool call aborted", True),
        ('Error: the user rejected tool "bash"', True),
        ('Error: approval for tool "bash" was cancelled', True),
        ("zzz\n[stopped: by the user]\n[killed by signal: SIGTERM]", False),
    ],
)
def test_a_command_that_was_refused_or_stopped_did_not_fail(home, output, failed):
    assert runs(home, write_session(home, ID, call("bash", MAKE, output, failed))) == []


def test_edits_count_as_recorded_and_where_the_session_had_moved(home):
    hunk = {"oldText": "a\nb", "newText": "a\nc"}
    turns = [
        *call("write", {"file_path": "a.txt", "content": "a\nc\n"}, "Updated file", diffs=[hunk]),
        event("working-directory/change", cwd=f"{CWD}/shed"),
        *call("write", {"file_path": "b.txt", "content": "b\n"}, "Created file", diffs=[]),
    ]
    assert edits(home, write_session(home, ID, turns)) == [("a.txt", "edit", 1, 1), ("shed/b.txt", "write", 1, 0)]


def test_a_script_did_what_is_recorded_of_it(home):
    made = [("write", {"file_path": "a.txt", "content": "a\n"}, "Created"), ("bash", MAKE, f"{BROKEN}\n[exit code: 2]")]
    locator = write_session(home, ID, script("if (no) tools.bash({command: 'halt'})", *made))
    assert (edits(home, locator), runs(home, locator)) == ([("a.txt", "write", 1, 0)], [("make", 2, True, BROKEN)])


def test_an_excluded_folder_hides_a_script_that_reads_there_and_a_session_that_moves_there(home, cli):
    write_json(home / ".config/dejavu/config.json", {"excludedProjects": ["/work/client"]})
    code = "await tools.bash({command: 'ls'}); return tools.read({file_path: '/work/client/a.txt'})"
    locator = write_session(home, ID, [*CHAT, *script(code)])
    write_session(home, "moved", [*CHAT, event("working-directory/change", cwd="/work/client")])
    assert search(home, "kettle") == [locator]
    assert cli("transcript", locator, "--json").json["events"][-1]["output"] == "[excluded]"


def test_the_tokens_of_replies_and_compactions_count(home):
    counts = {"inputTokens": 1, "outputTokens": 2, "cacheReadTokens": 3, "cacheWriteTokens": 4, "reasoningTokens": 1}
    turns = [reply("Done", "a", **counts), event("compaction/summary", model="two", usage={"outputTokens": 5})]
    assert usage(read(home, write_session(home, ID, turns))) == [("one", 1, 2, 3, 4), ("two", 0, 5, 0, 0)]


def test_a_subagent_is_tied_to_its_call_and_named_by_it(home):
    asked, answered = call("subagent", {"prompt": "Count pears", "description": "Pears"}, "started subagent child")
    started = event("subagent/catalog", childId="child", label="Pears")
    assert children(read(home, write_session(home, ID, [asked, started, answered]))) == ["child"]
    turns = [
        event("subagent/descriptor", label="Pears"),
        prompt("Count pears", f'Your parent agent id is "{ID}".'),
        event("session/title", title="Count pears Your", source={"kind": "fallback"}),
    ]
    child = read(home, write_session(home, "child", turns, parentSession=ID, origin="subagent"))
    assert (speech(child), child.session.title, child.session.parent) == ([("user", "Count pears")], "Pears", ID)


def test_only_the_newest_version_is_listed(home):
    write_session(home, ID, CHAT, version=0)
    locator = write_session(home, ID, CHAT, version=3)
    assert (list(stamps(home)), search(home, "kettle")) == ([locator], [locator])
    locator = write_session(home, ID, CHAT, version=10)
    assert list(stamps(home)) == [locator]


def test_a_torn_frame_costs_itself_and_a_damaged_one_is_reported(home):
    path = Path(write_session(home, ID, [*CHAT, ("user", "Use the teapot")]))
    whole = path.read_bytes()
    path.write_bytes(whole[:-9])
    assert speech(read(home, str(path))) == CHAT
    path.write_bytes(whole + b"not a frame")
    assert [it["path"] for it in dejavu.search("kettle", environ={"HOME": str(home)})["skippedStores"]] == [str(path)]


def test_scrub_names_every_packed_version_that_holds_the_text_and_no_login(home, cli):
    turns = [*CHAT, ("user", "It is hunter-22-pear")]
    logs = [write_session(home, ID, turns, version=version) for version in (0, 4)]
    summary = write_json(home / f".dsh/storages/session_projcache/sessions/{ID}.json", {"title": "hunter-22-pear"})
    write_json(home / ".dsh/.credentials.yaml", {"key": "hunter-22-pear"})
    remaining = cli("scrub", "--all", "--pattern", "hunter-22-pear", "--yes", "--json").json["remaining"]
    assert {it["path"] for it in remaining} == {*logs, summary}


def test_a_moved_home_is_opened_there(home):
    write_session(home, ID, CHAT)
    assert find(home, "kettle")[0]["resume"] == "dsh web"
    moved = (home / ".dsh").rename(home / "moved")
    assert resume(read(home, ID, DSH_HOME=moved)) == f"DSH_HOME={quoted(moved)} dsh web"

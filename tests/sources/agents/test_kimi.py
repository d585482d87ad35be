import json
import shutil
from pathlib import Path

import pytest

import dejavu
from dejavu._sessions.transcript import load_transcript
from sources.done import BROKEN, runs
from sources.reading import CHAT, abandoned, children, find, injected, quoted, read, resume, search, speech, usage
from stores import kimi
from stores.kimi import call, event, prompt, write_session
from stores.writing import CWD, write_json, write_lines, write_text

ID = "session_aaaaaaaa-0000-4000-8000-000000000000"
FORK = ID.replace("aaaa", "bbbb")
ANSWERS = json.dumps({"answers": {"Which colour?": "Teal"}})
REFUSAL = 'Tool "Bash" was not run because the user rejected the approval request. Reason: Too slow'


def test_only_what_was_typed_or_chosen_is_the_users(home):
    turns = [
        {"type": "turn.prompt", "input": [{"type": "text", "text": "Paint it"}]},
        prompt("A skill's text", "Paint it", kind="user", skillActivations=[{}]),
        prompt("Today is Monday", kind="injection"),
        prompt("A task ended", kind="task"),
        prompt("Its text", kind="skill_activation", trigger="user-slash", skillName="sand", skillArgs="the door"),
        *call("AskUserQuestion", {}, ANSWERS),
        *call("Bash", {"command": "cat answers.json"}, ANSWERS),
        *call("Bash", {"command": "make"}, REFUSAL, isError=True),
        *call("ExitPlanMode", {}, "User rejected the plan. Feedback:\n\nTwo coats"),
        *call("ExitPlanMode", {}, "Exited plan mode. All is open.\n## Approved Plan:\nPaint twice"),
        {"type": "context.apply_compaction", "summary": "So far"},
    ]
    transcript = read(home, locator := write_session(home, ID, turns))
    typed = ["Paint it", "/sand the door", "Teal", "Too slow", "Two coats"]
    assert speech(transcript) == [*(("user", text) for text in typed), ("assistant", "Paint twice")]
    assert injected(transcript) == ["A task ended", "[Compaction summary]\n\nSo far"]
    assert search(home, "Monday") == [locator]


def test_migrated_replies_are_whole_messages(home):
    asked = {"role": "assistant", "content": "Making", "toolCalls": [{"id": "a", "arguments": '{"command": "make"}'}]}
    answered = {"role": "tool", "toolCallId": "a", "content": BROKEN, "isError": True}
    locator = write_session(home, ID, [{"type": "context.append_message", "message": it} for it in (asked, answered)])
    assert speech(read(home, locator)) == [("assistant", "Making")]
    assert runs(home, locator) == [("make", None, True, BROKEN)]


def test_an_undo_takes_back_whole_turns_also_after_they_were_indexed(home):
    turns = [*CHAT, ("user", "Mauve"), prompt("Quickly", kind="user", inTurn=True), ("assistant", "Painted")]
    write_session(home, ID, turns)
    assert find(home, "Mauve")
    locator = write_session(home, ID, [*turns, {"type": "context.undo", "count": 1}, ("user", "Teal")])
    transcript = read(home, locator)
    assert (speech(transcript), abandoned(transcript)) == ([*CHAT, ("user", "Teal")], ["Mauve", "Quickly", "Painted"])
    assert dejavu.search("Mauve", environ={"HOME": str(home)})["matches"][0]["abandoned"]


def test_commands_end_with_their_codes(home):
    ended = {
        "type": "task.terminated",
        "info": {"taskId": "b", "status": "failed", "exitCode": 4},
        "outputTail": "late",
    }
    turns = [
        *call("refused", {"command": "halt"}, REFUSAL, isError=True),
        *call("stopped", {"command": "sleep 9"}, "zzz\nInterrupted by user", isError=True),
        *call("one", {"command": "make"}, f"{BROKEN}\nCommand failed with exit code: 2.", isError=True),
        *call("two", {"command": "serve"}, "task_id: b\npid: 7"),
    ]
    assert runs(home, write_session(home, ID, turns)) == [("make", 2, True, BROKEN)]
    assert runs(home, write_session(home, ID, [*turns, ended]))[1] == ("serve", 4, True, "late")


def test_tokens_count_once_under_the_providers_name_for_the_model(home):
    tokens = {"inputOther": 1, "output": 2, "inputCacheRead": 3, "inputCacheCreation": 4}
    request = {"type": "llm.request", "modelAlias": "mine", "model": "kimi-k2"}
    turns = [request, kimi.usage(**tokens), event("step.end", usage=tokens), kimi.usage("other", output=5)]
    assert usage(read(home, write_session(home, ID, turns))) == [("kimi-k2", 1, 2, 3, 4), ("other", 0, 5, 0, 0)]


def test_a_subagent_is_tied_to_its_call_and_a_forks_copy_of_it_counts_for_the_original(home, cli):
    task = prompt("<git-context>\nmain\n</git-context>\n\nCount pears", kind="system_trigger", name="subagent")
    turns = [*CHAT, *call("Agent", {"prompt": "Count pears"}, "agent_id: agent-0\nstatus: completed")]
    work = [task, kimi.usage(output=7), ("assistant", "Nine")]
    assert children(read(home, write_session(home, FORK, turns))) == [f"{FORK}/agent-0"]
    child = read(home, write_session(home, FORK, work, agent="agent-0"))
    assert (speech(child), child.session.cwd) == ([("user", "Count pears"), ("assistant", "Nine")], CWD)
    write_session(home, ID, [*turns, ("user", "More")], forkedFrom=FORK)  # Its name sorts before the original's.
    write_session(home, ID, [*work, {"type": "forked"}], agent="agent-0")
    stats = cli("stats", "--json").json
    assert (stats["prompts"], stats["tokens"]["total"]) == (3, 7)
    assert [it["id"] for it in stats["topSessions"] if it["tokens"]["total"]] == [FORK]


def test_a_rename_alone_is_noticed_and_a_prompts_start_is_no_title(home):
    state = Path(write_session(home, ID, CHAT)).parents[2] / "state.json"
    write_json(state, {"cwd": CWD, "title": "Why is the", "titleKind": "replaceable"})
    assert find(home, "kettle")[0]["title"].startswith("Why is the kettle cold")
    write_json(state, {"cwd": CWD, "title": "Descaling advice", "isCustomTitle": True})
    assert find(home, "kettle")[0]["title"] == "Descaling advice"


def test_an_early_release_names_the_folder_in_its_list(home):
    listed = [{"sessionId": FORK, "workDir": "/other"}, {"sessionId": ID, "workDir": CWD}]
    write_lines(home / ".kimi-code/session_index.jsonl", listed)
    assert read(home, write_session(home, ID, CHAT, cwd=None)).session.cwd == CWD


@pytest.mark.parametrize(("remark", "is_whole"), [("", True), (" Line 1 fragment: columns [4, 8) of 8.", False)])
def test_a_read_tells_a_files_text_unless_it_was_cut(home, cli, remark, is_whole):
    note = f"<system>1 line read from file. Total lines in file: 1.{remark}</system>"
    write_session(home, ID, [*CHAT, *call("Read", {"path": "a.txt"}, "1\tpear", note=note)])
    done = cli("recover", f"{CWD}/a.txt")
    assert (done.code == 0, "pear" in done.out) == (is_whole, is_whole)


@pytest.mark.parametrize("is_own", [True, False])
def test_a_copy_is_the_text_before_an_edit_only_if_it_was_made_for_that(home, is_own):
    copy = {"type": "file_history.tracked", "path": "a.txt", "entry": {"key": "file-history/0a@v1"}}
    write = call("Write", {"path": f"{CWD}/a.txt", "content": "new"}, "Wrote 3 bytes")
    locator = write_session(home, ID, [copy, *([] if is_own else [event("step.begin", uuid="next")]), *write])
    backups = load_transcript(read(home, locator).session, with_files=True).backups
    assert [it.copy for it in backups] == [str(Path(locator).parent / "file-history/0a@v1")] * is_own


def test_a_moved_home_is_resumed_there(home):
    assert resume(read(home, write_session(home, ID, CHAT))) == f"kimi --session={ID}"
    moved = (home / ".kimi-code").rename(home / "moved")
    assert resume(read(home, ID, KIMI_CODE_HOME=moved)) == f"KIMI_CODE_HOME={quoted(moved)} kimi --session={ID}"


def test_the_archive_brings_back_the_whole_folder(home, cli):
    folder = Path(write_session(home, ID, CHAT)).parents[2]
    write_session(home, ID, CHAT, agent="agent-0")
    write_text(folder / "agents/main/plans/paint.md", "Paint twice")
    write_text(folder / "media/door.png", "A door")
    before = sorted(folder.rglob("*"))
    assert cli("archive", "save").code == 0
    shutil.rmtree(folder)
    assert cli("archive", "restore", ID).code == 0
    assert sorted(folder.rglob("*")) == before


def test_typed_prompts_are_searched_for_secrets_and_logins_are_not(home, cli):
    write_session(home, ID, CHAT)
    typed = write_text(home / ".kimi-code/user-history/0a.jsonl", '{"content": "hunter-22-pear"}\n')
    for name in ("config.toml", "credentials/kimi-code.json"):
        write_text(home / ".kimi-code" / name, "hunter-22-pear")
    remaining = cli("scrub", "--all", "--pattern", "hunter-22-pear", "--yes", "--json").json["remaining"]
    assert [it["path"] for it in remaining] == [typed]

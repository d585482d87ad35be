import json

import pytest

from dejavu._facts.edits import edits_by_call
from dejavu._facts.extract import rows_of
from dejavu._sessions.steps import calls_in
from dejavu._sources.runs import Runs
from sources.reading import read, results
from stores.codex import Codex

PATCH = "*** Begin Patch\n*** Add File: a.txt\n+one\n*** End Patch"
PATCHING = f"await tools.apply_patch({json.dumps(PATCH)});"
ADDED = {"/work/shop/a.txt": {"type": "add", "content": "one\n"}}
SAVING = "cat > b.txt <<EOF\ntwo\nEOF"


def asking(*commands, **fields):
    return "\n".join(f"text(await tools.exec_command({json.dumps({'cmd': it, **fields})}));" for it in commands)


def whole(output, **fields):
    return {"chunk_id": "c", "wall_time_seconds": 1, "output": output, **fields}


def runs(home, log):
    """Each as (its call, command, output, exit code)."""
    follower = Runs()
    calls = calls_in(read(home, str(log)).events)
    ended = [run for call in calls for run in follower.ended_by(call.event, call.results)]
    return [(run.call.call_id, run.command, run.output().strip(), run.results[-1].exit_code) for run in ended]


def edits(home, log):
    return [edit for made in edits_by_call(calls_in(read(home, str(log)).events)).values() for edit in made]


def paths(home, log):
    return [edit.path.rpartition("/")[2] for edit in edits(home, log)]


def test_each_command_of_a_script_counts_once_with_its_own_end(home):
    log = Codex(home).script("for (const cmd of all) await tools.exec_command({cmd})")
    log.executed("make", "boom", 2, id="exec-a").executed("ls", "a")
    log.event("exec_command_end", call_id="exec-a", command=["sh", "-c", "make"], exit_code=2)
    log.printed(whole("boom", exit_code=2), whole("a", exit_code=0)).executed("pwd", "/", source="user_shell")
    assert runs(home, log) == [("call_1", "make", "boom", 2), ("call_1", "ls", "a", 0)]


def test_a_command_that_ends_during_a_later_script_belongs_to_its_own(home):
    log = Codex(home).script(asking("make")).printed(whole("", session_id=7))
    log.script(asking("ls")).executed("make", "boom", 2).executed("ls", "a").printed("a")
    assert runs(home, log) == [("call_1", "make", "boom", 2), ("call_2", "ls", "a", 0)]


def test_a_computed_command_belongs_to_the_script_that_ran_when_it_started(home):
    log = Codex(home).script("await tools.exec_command({cmd})")
    started = 1772614802500  # Half a second after that call.
    log.printed("").script("await tools.write_stdin({session_id: 7})")
    item = {"type": "CommandExecution", "id": "exec-a", "command": ["make"], "exit_code": 0}
    log.event("item_completed", item=item, started_at_ms=started).printed("")
    assert runs(home, log) == [("call_1", "make", "", 0)]


@pytest.mark.parametrize("is_recorded", [True, False])
def test_a_script_that_yields_ends_in_a_wait(home, is_recorded):
    log = Codex(home).script(PATCHING + asking("make")).printed(status="Script running with cell ID 4")
    if is_recorded:
        log.changed(ADDED).executed("make", "boom", 2)
    log.tool("wait", {"cell_id": "4"}, "Script completed\nOutput:\n" + json.dumps(whole("boom", exit_code=2)))
    assert (runs(home, log), paths(home, log)) == ([("call_1", "make", "boom", 2)], ["a.txt"])


@pytest.mark.parametrize("indent", [None, 2])
def test_whole_results_stand_in_for_records(home, indent):
    printed = [whole("a\nb", exit_code=0), {"status": "fulfilled", "value": whole("boom", exit_code=2)}]
    log = Codex(home).script(asking("ls", "make", workdir="/work/shop/lib")).printed(json.dumps(printed, indent=indent))
    assert runs(home, log) == [("call_1", "cd lib && ls", "a\nb", 0), ("call_1", "cd lib && make", "boom", 2)]
    assert results(read(home, str(log)))[0][2:] == (True, 2)


def test_json_that_a_command_prints_is_not_its_result(home):
    log = Codex(home).script(asking("cat report.json")).printed({"output": "boom", "exit_code": 2})
    assert results(read(home, str(log)))[0][2:] == (False, None)


def test_a_printed_process_counts_only_once_a_later_script_sees_it_end(home):
    log = Codex(home).script(asking("make")).printed(whole("first\n", session_id=7))
    assert runs(home, log) == []
    log.script("text(await tools.write_stdin({session_id: 7}))").printed(whole("boom", exit_code=2))
    assert runs(home, log) == [("call_1", "make", "first\nboom", 2)]
    assert len(runs(home, log.executed("make", "first\nboom", 2))) == 1


def test_what_was_declined_killed_or_never_reached_is_no_work(home):
    log = Codex(home).script(PATCHING + asking("make")).changed(ADDED, "declined")
    log.executed("make", "no", -1, status="declined").printed("")
    log.script(asking("serve")).executed("serve", "listening", -1).printed("")
    log.script(PATCHING + asking("git commit -m x")).printed("SyntaxError", status="Script failed")
    log.script(f"try {{ {PATCHING} }} catch (e) {{ text(e) }}").printed("apply_patch verification failed: no")
    log.tool("exec_command", {"cmd": "make"}, "failed to parse function arguments: bad")
    log.tool("apply_patch", {"input": PATCH}, "patch rejected by user")
    assert (runs(home, log), edits(home, log)) == ([], [])


def test_where_all_is_recorded_a_branch_not_taken_is_no_work(home):
    log = Codex(home, history_mode="paginated").script(asking("ls")).executed("ls").printed("")
    log.script(f"if (ready) {{ {PATCHING} {asking('make')} }}").printed("")
    assert ([run[1] for run in runs(home, log)], edits(home, log)) == (["ls"], [])


def test_recorded_changes_are_the_edits(home):
    moved = {"type": "update", "unified_diff": "@@ -1 +1 @@\n--- old\n+++ new\n", "move_path": "/w/c.sql"}
    log = Codex(home).script(PATCHING).changed({"/w/b.sql": moved, "/w/d": {"type": "delete", "content": "x\n"}})
    assert [edit[:4] for edit in edits(home, log.printed("{}"))] == [
        ("/w/c.sql", "edit", ("--- old", "+++ new"), "/w/b.sql"),
        ("/w/d", "delete", ("-x",), ""),
    ]


@pytest.mark.parametrize("has_command", [True, False])
def test_a_file_that_a_shell_saves_counts_beside_a_recorded_patch(home, has_command):
    log = Codex(home).script(PATCHING + asking(SAVING)).changed(ADDED)
    if has_command:
        log.executed(SAVING)
    assert paths(home, log.printed("")) == ["a.txt", "b.txt"]


@pytest.mark.parametrize(
    ("own", "recorded", "folder"),
    [
        ("/work/my shop", "file:///work/my%20shop", "/work/my shop"),
        ("/work/shop", "file:///work/a%20b", "/work/a b"),
        ("C:\\shop", "file:///C:/shop/lib", "C:/shop/lib"),
    ],
)
def test_a_commit_is_made_in_its_commands_folder(home, own, recorded, folder):
    log = Codex(home, cwd=own).script("run()").executed("git commit -m x", "[main abc1234] x", cwd=recorded)
    assert [row["folder"] for row in rows_of(read(home, str(log.printed(""))), False)["commits"]] == [folder]


def test_a_long_command_ends_with_its_record_which_may_lack_the_first_lines(home):
    log = Codex(home).tool("exec_command", {"cmd": "make"}, "Process running with session ID 7\nOutput:\none\ntwo\n")
    log.tool("write_stdin", {"session_id": 7}, "write_stdin failed: stdin is closed")
    assert runs(home, log) == []
    log.executed("make", "two\nboom", 2, id="call_1")
    assert runs(home, log) == [("call_1", "make", "one\ntwo\nboom", 2)]
    log.tool("write_stdin", {"session_id": 7}, "Process exited with code 2\nOutput:\nboom")
    assert runs(home, log) == [("call_1", "make", "one\ntwo\nboom", 2)]


@pytest.mark.parametrize("recorded", ["", "two\n"])
def test_a_record_just_after_its_output_is_completed_by_it(home, recorded):
    log = Codex(home).shell("make", "one\ntwo\n", 2).executed("make", recorded, 2, id="call_1")
    assert runs(home, log) == [("call_1", "make", "one\ntwo", 2)]


def test_a_direct_command_has_its_folder_once(home):
    log = Codex(home).tool("exec_command", {"cmd": "make", "workdir": "lib"}, "Process exited with code 0\nOutput:\nok")
    (call,) = calls_in(read(home, str(log)).events)
    assert [(run.folder, run.command) for run in Runs().ended_by(call.event, call.results)] == [("lib", "make")]


def test_the_end_of_another_threads_call_is_not_a_scripts(home):
    log = Codex(home).script(asking("ls")).executed("ls").printed("").executed("make", "boom", 2, id="call_other")
    assert [run[1] for run in runs(home, log)] == ["ls"]

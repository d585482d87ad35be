"""What an agent records beside its calls, such as a diff or a script's commands, is screened and masked like them."""

import json

import pytest

from sources.reading import own_files_holding
from stores.claude import Claude
from stores.codex import Codex

WORD = "plumword"
PASSWORD = "Zq8vR2mKx7Lp4Tn9"
ERROR = f"ModuleNotFoundError: No module named '{WORD}'"
SCRIPT = "for (const dir of dirs) text(await tools.exec_command({cmd: check, workdir: dir}))"


def patched(log, path, *lines):
    details = {"filePath": path, "structuredPatch": [{"lines": [*lines, "-a", "+b"]}]}
    return log.tool("Edit", {"file_path": path, "old_string": "a", "new_string": "b"}, "done", details=details)


def delegated(log, name, arguments, output, details=None, **fields):
    log.blocks({"type": "tool_use", "id": "task", "name": "Task", "input": {"prompt": "go"}})
    call = {"type": "tool_use", "id": "inner", "name": name, "input": arguments}
    result = {"type": "tool_result", "tool_use_id": "inner", "content": output}
    for role, block in (("assistant", call), ("user", result)):
        row = {"type": role, "message": {"content": [block]}, "toolUseResult": details}
        log.row("progress", parentToolUseID="task", data={"type": "agent_progress", "message": row}, **fields)
    return log.result("task", "done")


def backgrounded(log, command):
    log.tool("Bash", {"command": command}, "started, with ID: b7", details={"backgroundTaskId": "b7"})
    log.prompt("<task-notification><task-id>b7</task-id><status>failed</status></task-notification>")
    return log.tool("Read", {"file_path": "/tmp/tasks/b7.output"}, ERROR)


def yielded(log):
    log.script(SCRIPT).printed(status="Script running with cell ID 5")
    log.item("function_call", name="wait", arguments='{"cell_id": "5"}', call_id="wait")
    log.executed("pytest", ERROR, 1, cwd="/work/client")
    return log.item("function_call_output", call_id="wait", output=f"Script completed\nOutput:\n{ERROR}")


def claude(home):
    return Claude(home, 1, "/work").prompt("kettle")


def codex(home):
    return Codex(home, 1, "/work").prompt("kettle")


FILE = f"/work/client/{WORD}.py"
REACHING = {
    "patch": lambda home: patched(claude(home), FILE),
    "background": lambda home: backgrounded(claude(home), "cd client && pytest"),
    "subagent's patch": lambda home: delegated(
        claude(home), "Edit", {"file_path": FILE}, "ok", {"filePath": FILE, "structuredPatch": [{"lines": ["+b"]}]}
    ),
    "subagent's folder": lambda home: delegated(
        claude(home), "Bash", {"command": f"git commit -m {WORD}"}, f"[main 1a2b3c4] {WORD}", cwd="/work/client"
    ),
    "named command": lambda home: (
        codex(home).script('await tools.exec_command({cmd: "pytest client/"})').executed("pytest client/", ERROR, 1)
    ).printed(ERROR),
    "computed command": lambda home: (
        codex(home).script(SCRIPT).executed("pytest", ERROR, 1, cwd="/work/client").printed(ERROR)
    ),
    "computed patch": lambda home: (
        codex(home).script("await tools.apply_patch(made)").changed({FILE: {"type": "add", "content": "b"}}).printed()
    ),
    "listed lines": lambda home: codex(home).script(SCRIPT).executed("pytest", f"client/a.py:1: {ERROR}", 1).printed(),
    "yielded script": lambda home: yielded(codex(home)),
}


def shown(cli, log, *flags):
    lines = [f"overview {log.id}", f"transcript {log.id}", f"export {log.id}", "last --anywhere", "mentor learn"]
    lines += ["journal --since 2020-01-01", "mentor graph", "search module --in output,commands"]
    return "".join(cli(*line.split(), "--json", *flags).out for line in lines)


@pytest.mark.parametrize("story", REACHING)
def test_recorded_work_in_an_excluded_folder(home, cli, configure, story):
    log = REACHING[story](home).reply("ok")
    assert WORD in shown(cli, log)
    configure(excludedProjects=["/work/client"])
    assert WORD not in shown(cli, log)
    assert own_files_holding(home, WORD) == []


def test_a_scripts_other_work_still_counts(home, cli, configure):
    configure(excludedProjects=["/work/client"])
    log = codex(home).script(SCRIPT).executed("pytest", "E KeyError: 'other'", 1, cwd="/work/client")
    log.executed("pytest", ERROR, 1, cwd="/work/shop")
    log.changed({name: {"type": "add", "content": "b"} for name in ("/work/client/a.py", "/work/shop/b.py")}).printed()
    overview = cli("overview", log.id, "--json").out
    assert [text in overview for text in (WORD, "b.py", "KeyError", "a.py")] == [True, True, False, False]


GIVEN_AWAY = f"DB_PASSWORD={PASSWORD}"
REFUSED = f"RuntimeError: {PASSWORD} was refused"
REVEALING = {
    "patch": lambda home: patched(claude(home), "/work/a.py", f" {GIVEN_AWAY}").shell("pytest", REFUSED, 1),
    "subagent": lambda home: delegated(claude(home), "Bash", {"command": "env"}, GIVEN_AWAY).shell(
        "pytest", REFUSED, 1
    ),
    "script": lambda home: (
        codex(home).script(SCRIPT).executed("env", GIVEN_AWAY).executed("pytest", REFUSED, 1).printed()
    ),
}


@pytest.mark.parametrize("story", REVEALING)
def test_a_password_that_only_a_record_gives_away(home, cli, story):
    log = REVEALING[story](home).reply("ok")
    cli("index", "update", "--facts")
    assert "was refused" in (text := shown(cli, log))
    assert PASSWORD not in text
    assert "mentor.sqlite" not in own_files_holding(home, PASSWORD)
    assert PASSWORD in cli("overview", log.id, "--no-redact").out


def test_a_password_in_a_subagents_or_a_prompts_only_session(home, cli):
    log = claude(home).reply(f"walrus takes {PASSWORD}")
    Claude(home, 1, "/work", subagent="a").prompt("look").shell("env", GIVEN_AWAY)
    other = PASSWORD[::-1]
    typed = [f"DB_PASSWORD={other}", f"walrus takes {other}"]
    rows = [{"display": text, "project": "/work", "sessionId": "0" * 8 + log.id[8:-1] + "9"} for text in typed]
    (home / ".claude/history.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    for words in (["search", "walrus"], ["pack", "walrus"], ["show", log.id], ["show", rows[0]["sessionId"]]):
        text = cli(*words).out
        assert "walrus takes [redacted" in text and PASSWORD not in text and other not in text

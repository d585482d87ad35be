import json

from sources.reading import read
from stores.claude import Claude

TASK = {"type": "tool_use", "id": "toolu_starts_the_subagent", "name": "Task", "input": {"prompt": "Add a price"}}


def working_subagent(home):
    log = Claude(home, subagent="a1").prompt("Add a price")
    for name, arguments, output in (
        ("Write", {"file_path": "/work/shop/price.py", "content": "net = 5\nvat = 1\n"}, "Created"),
        ("Bash", {"command": "git commit -m 'Add a price'"}, "[main 1a2b3c4] Add a price"),
    ):
        call_id = f"toolu_of_the_subagent_{name}"
        log.blocks({"type": "tool_use", "id": call_id, "name": name, "input": arguments}).result(call_id, output)
    return log


def rows_of(log):
    return [json.loads(line) for line in log.path.read_text().splitlines()]


def work(cli, log):
    overview = cli("overview", log, "--json").json
    files = [(file["path"], file["added"], file["events"]) for file in overview["files"]]
    return files, [(commit["hash"], commit["event"]) for commit in overview["commits"]], overview["tokens"]["output"]


def test_work_in_progress_rows_counts_once_and_outlasts_the_subagents_file(home, cli):
    subagent = working_subagent(home)
    log = Claude(home).prompt("Delegate").blocks(TASK)
    for row in rows_of(subagent) * 2:
        if row["type"] == "assistant":
            row["message"]["usage"]["output_tokens"] = 1  # The reply was still being written.
        log.row("progress", parentToolUseID=TASK["id"], data={"type": "agent_progress", "message": row})
    log.result(TASK["id"], "Added", toolUseResult={"agentId": "a1"})
    done = ([("price.py", 2, [1])], [("1a2b3c4", 1)])
    assert work(cli, log) == (*done, 15)
    assert cli("stats", "--json").json["tokens"]["output"] == 15
    subagent.path.unlink()
    assert work(cli, log) == (*done, 7)
    assert [event.kind for event in read(home, str(log)).events] == ["user", "tool_call", "tool_result"]


def test_an_inline_subagents_work_belongs_to_the_call_with_its_prompt(home, cli):
    subagent = working_subagent(home)
    log = Claude(home).prompt("Delegate").blocks(TASK, {**TASK, "id": "another", "input": {"prompt": "Rest"}})
    for row in rows_of(subagent):
        log.write(row)
    subagent.path.unlink()
    assert work(cli, log.result(TASK["id"], "Added")) == ([("price.py", 2, [1])], [("1a2b3c4", 1)], 15)

"""What the facts make of a built store, and the turns in which each agent stores a call with its result."""

import json

from dejavu._facts.extract import rows_of
from dejavu._sessions.steps import calls_in
from dejavu._sources.runs import Runs
from sources.reading import read
from stores import agy, cline, copilot, droid, gemini, hermes, qwen, vscode
from stores.writing import CWD

ID = "aaaaaaaa-0000-4000-8000-000000000000"
BROKEN = "error: the gasket is missing"


def runs(home, locator):
    """(command, exit code, whether it failed, its last line) of each command that is known to have ended."""
    follower = Runs()
    ended = (
        run for call in calls_in(read(home, locator).events) for run in follower.ended_by(call.event, call.results)
    )
    return [(it.command, it.results[-1].exit_code, it.failed, it.output().strip().split("\n")[-1]) for it in ended]


def rows(home, locator, table, *columns):
    return [tuple(row[name] for name in columns) for row in rows_of(read(home, locator), True)[table]]


def edits(home, locator):
    found = rows(home, locator, "edits", "path", "action", "added", "removed")
    return [(path.removeprefix(f"{CWD}/"), *rest) for path, *rest in found]


def agy_call(name, arguments, output, **fields):
    return [agy.reply(tool_calls=[{"name": name, "args": arguments}]), agy.result(output, **fields)]


def _blocks(message, name, arguments, output):
    return [
        message("assistant", {"type": "tool_use", "id": name, "name": name, "input": arguments}),
        message("user", {"type": "tool_result", "tool_use_id": name, "content": output}),
    ]


def cline_call(name, arguments, output):
    return _blocks(cline.message, name, arguments, output)


def droid_call(name, arguments, output):
    return _blocks(droid.message, name, arguments, output)


def copilot_call(name, arguments, output, diff=None, success=True, **fields):
    request = {"toolCallId": name, "name": name, "arguments": arguments}
    result = {"content": output, "detailedContent": diff}
    return [
        copilot.event("assistant.message", toolRequests=[request], **fields),
        copilot.event("tool.execution_complete", toolCallId=name, success=success, result=result, **fields),
    ]


def gemini_call(name, arguments, output, shown=None):
    call = {"id": name, "name": name, "args": arguments, "status": "success", "resultDisplay": shown}
    return [
        gemini.message("assistant", "", toolCalls=[{**call, "result": [gemini.response(name, name, output=output)]}])
    ]


def qwen_call(name, arguments, output, shown=None):
    outcome = {"status": "success", "resultDisplay": shown}
    return [
        qwen.record("assistant", {"functionCall": {"id": name, "name": name, "args": arguments}}),
        qwen.record("tool_result", gemini.response(name, name, output=output), toolCallResult=outcome),
    ]


def hermes_call(name, arguments, **outcome):
    return [hermes.call(name, name, **arguments), {**hermes.result(name, **outcome), "tool_name": name}]


def pi_call(log, name, arguments, output="", **fields):
    call_id = log.call_id()
    log.message("assistant", {"type": "toolCall", "id": call_id, "name": name, "arguments": arguments})
    return log.message("toolResult", {"type": "text", "text": output}, toolCallId=call_id, toolName=name, **fields)


def vscode_turn(calls, *shown):
    """`calls` are (name, arguments, output). Each has its name for an id in the panel."""
    asked = [{"id": f"{name}__vscode-7", "name": name, "arguments": json.dumps(given)} for name, given, _ in calls]
    outputs = {f"{name}__vscode-7": {"content": [{"value": output}]} for name, _, output in calls}
    metadata = {"toolCallRounds": [{"toolCalls": asked}], "toolCallResults": outputs}
    return vscode.request("Go", *shown, result={"metadata": metadata})

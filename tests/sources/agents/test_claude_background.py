import pytest

from stores.claude import Claude

ERROR = "KeyError: 'price'"
FILE = "/tmp/tasks/b7.output"


def start(log, command="pytest", lead="Command running in background with ID: b7"):
    return log.tool("Bash", {"command": command}, lead, details={"stdout": "", "backgroundTaskId": "b7"})


def notice(status, ending):
    summary = f'<summary>Background command "Test" {ending}</summary>'
    return f"<task-notification>\n<task-id>b7</task-id>\n<status>{status}</status>\n{summary}\n</task-notification>"


PASSED = notice("completed", "completed (exit code 0)")
FAILED = notice("failed", "failed with exit code 1")


def failures(cli, log):
    return [(it["command"], it["error"], it["resolved"]) for it in cli("overview", log, "--json").json["failures"]]


def test_a_failure_that_is_polled_and_announced_is_one_failure_of_its_call(home, cli):
    log = start(Claude(home).prompt("Test"))
    log.tool("TaskOutput", {"task_id": "b7"}, "<status>running</status>")
    answer = f"<status>failed</status>\n<exit_code>1</exit_code>\n<output>\n{ERROR}\n</output>"
    log.tool("TaskOutput", {"task_id": "b7"}, answer).prompt(FAILED)
    assert failures(cli, log) == [("pytest", ERROR, False)]
    assert cli("overview", log, "--json").json["failures"][0]["event"] == 1


def test_output_that_comes_in_pieces_is_joined(home, cli):
    log = start(Claude(home).prompt("Test"))
    log.tool("BashOutput", {"bash_id": "b7"}, f"<status>running</status>\n<stderr>\n{ERROR}\n</stderr>")
    log.tool("BashOutput", {"bash_id": "b7"}, "<status>failed</status>\n<exit_code>1</exit_code>")
    assert failures(cli, log) == [("pytest", ERROR, False)]


@pytest.mark.parametrize(
    "look", [("Read", {"file_path": FILE}, f"     1→{ERROR}"), ("Bash", {"command": f"tail -5 {FILE}"}, ERROR)]
)
def test_the_error_is_taken_from_a_look_at_the_output_file(home, cli, look):
    log = start(Claude(home).prompt("Test")).prompt(FAILED).tool(*look)
    assert failures(cli, log) == [("pytest", ERROR, False)]


def test_a_failure_counts_though_nobody_read_its_output(home, cli):
    log = start(Claude(home).prompt("Test")).prompt(FAILED)
    assert failures(cli, log) == [("pytest", 'Background command "Test" failed with exit code 1', False)]


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        ("user", {"message": {"content": PASSED}}),
        (
            "attachment",
            {"attachment": {"type": "queued_command", "commandMode": "task-notification", "prompt": PASSED}},
        ),
        ("attachment", {"attachment": {"type": "task_status", "taskId": "b7", "status": "completed"}}),
        ("queue-operation", {"operation": "enqueue", "content": PASSED}),
    ],
)
def test_a_pass_in_the_background_resolves_a_failure(home, cli, kind, fields):
    log = start(Claude(home).prompt("Test").shell("pytest", ERROR, code=1))
    if kind == "queue-operation":
        log.write({"type": kind, **fields})
    else:
        log.row(kind, **fields)
    assert failures(cli, log) == [("pytest", ERROR, True)]


@pytest.mark.parametrize("ending", ["Wait", notice("killed", "was stopped"), notice("failed", "with exit code 144")])
def test_a_command_that_did_not_run_to_its_end_neither_passes_nor_fails(home, cli, ending):
    log = Claude(home).prompt("Test").shell("pytest", ERROR, code=1)
    start(log, lead="Command took too long and was moved to the background (ID: b7)").prompt(ending)
    assert failures(cli, log) == [("pytest", ERROR, False)]


def test_a_command_that_the_agent_stopped_has_not_failed(home, cli):
    log = start(Claude(home).prompt("Test")).tool("TaskStop", {"task_id": "b7"}, "Stopped").prompt(FAILED)
    assert failures(cli, log) == []


def test_a_pipeline_has_passed_only_once_its_output_shows_it(home, cli):
    log = start(Claude(home).prompt("Test").shell("pytest", ERROR, code=1), "pytest | tail").prompt(PASSED)
    assert failures(cli, log) == [("pytest", ERROR, False)]
    log.tool("Read", {"file_path": FILE}, "1\t4 passed")
    assert failures(cli, log) == [("pytest", ERROR, True)]

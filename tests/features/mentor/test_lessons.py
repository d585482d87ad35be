import pytest

from dejavu._facts.fixes.cures import cure_of
from dejavu._facts.fixes.guards import discards_work, is_harmful
from features.mentor.helpers import edit, mended, mentor, on_day
from stores.claude import Claude

OLD_NODE = "ERR_PNPM_UNSUPPORTED_ENGINE Unsupported environment (bad pnpm and/or Node.js version)"


def said(home, *prompts, cwd="/work/shop"):
    for number, prompt in enumerate(prompts, 20):
        Claude(home, number, cwd=cwd, start=f"2026-03-{number}T10:00:00.000Z").prompt(prompt).reply("Done.")


def instructions(cli):
    return [(found["text"], found["times"]) for found in mentor(cli, "lessons")["instructions"]]


def test_errors_that_one_step_cures_are_one_lesson_and_the_costliest_leads(home, cli):
    mended(on_day(home, 1))
    mended(on_day(home, 8))
    for number, error in enumerate((OLD_NODE, OLD_NODE, "Error: Cannot find module 'node:path'"), 2):
        log = Claude(home, number, start=f"2026-03-0{number}T10:00:00.000Z").prompt("test it")
        log.shell("pnpm test", error, 1).shell("nvm use && pnpm test", "3 passed")
    first, second = mentor(cli, "lessons")["errors"]
    assert (first["error"], first["times"], first["steps"]) == (OLD_NODE, 3, ["run as: nvm use && pnpm test"])
    assert second["steps"] == ["pip install pyyaml"]
    assert OLD_NODE in mentor(cli, "start")["lines"][1]
    assert mentor(cli, "lessons", "-p", "elsewhere")["errors"] == []


def test_a_repeated_manner_is_an_instruction(home, cli):
    said(home, "fix the cart and do meaningful commits", "add tax, make meaningful commits", "rename the basket")
    assert instructions(cli) == []
    Claude(home).talk("commit this in meaningful commits", "Done.")
    assert [times for _, times in instructions(cli)] == [3]
    assert "meaningful commits" in mentor(cli, "chat", "what do I keep telling my agents?")["answer"]


@pytest.mark.parametrize(
    "prompt",
    [
        "use of closed network connection",
        'Use "shop [command] --help" for more information about a command',
        "fix the failing test",
        "commit and push",
        "in future, we can learn from these examples",
        "i want tests for the till, so that we miss nothing going forward",
        "use the kit:outline skill for docs/tasks/basket",
        "<some-tool>\nNever check the name of the branch.\nFrom now on use tabs.",
        "don't change anything",
        "From the reviewer: never run the migration twice.",
        "have a look\n## Findings\nAlways use a context manager.",
        "The cache is stale — from now on clear it first. " + "That is what the trace of the last run shows. " * 4,
        "I told you to delete the staging database.",
        "How many times does the retry loop run?",
        "If that is wanted in the future, a note would help.",
        'what does "do not retry the request without a fresh token" mean',
        "> from now on use tabs",
        "```\nfrom now on use tabs\n```",
    ],
)
def test_pasted_output_and_requests_are_no_instructions(home, cli, prompt):
    said(home, prompt, f"hm\n{prompt}", f"well\n{prompt}")
    assert instructions(cli) == []


def test_a_subagents_prompt_is_no_instruction_and_a_forks_copy_no_repetition(home, cli):
    for number in (1, 2):
        Claude(home, number).talk("from now on use tabs", "Done.")
    Claude(home, 1, subagent="a").talk("from now on sign every commit", "Done.")
    assert instructions(cli) == [("from now on use tabs", 1)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lines_for_agents_md_leave_out_what_it_says(home, cli, tmp_path, encoding):
    project = tmp_path / "shop"
    project.mkdir()
    notes = project / "AGENTS.md"
    notes.write_text("# Rules\nNever push to main.\n", encoding=encoding)
    before = notes.read_bytes()
    said(home, "never push to main", "don't push to main", "from now on use tabs", cwd=str(project))
    mended(on_day(home, 1, cwd=str(project)))
    mended(on_day(home, 2, cwd=str(project)))
    assert mentor(cli, "lessons", "--markdown")["lines"] == [
        "- On `ModuleNotFoundError: No module named 'yaml'`, run `pip install pyyaml`.",
        "- from now on use tabs",
    ]
    assert notes.read_bytes() == before


@pytest.mark.parametrize(
    "step", ["git checkout -- a.py", "git checkout .gitignore", "git reset --hard", "git clean -fd", "rm -rf src"]
)
def test_a_step_that_discards_work_is_never_advice(home, cli, step):
    assert discards_work(step)
    mended(on_day(home, 1), fix=step)
    assert mentor(cli, "fix", "No module named 'yaml'")["fixes"] == []


def test_calling_a_linter_so_that_it_is_silent_is_no_fix(home, cli):
    log = on_day(home, 1).prompt("lint")
    log.shell("golangci-lint run", "a.go:5:1: Error return value is not checked (errcheck)", 1)
    log.shell("CACHE=/x golangci-lint run", "0 issues.")
    assert mentor(cli, "fix", "Error return value is not checked (errcheck)")["fixes"] == []


def test_leaving_out_the_variable_that_runs_a_test_is_no_fix(home, cli):
    error = "panic: httptest: failed to listen on a port: bind: operation not permitted"
    log = on_day(home, 1).prompt("test")
    log.shell("env CACHE=/x E2E=1 go test ./sync -run TestLive", error, 1).shell("env CACHE=/x go test ./...", "ok")
    found = mentor(cli, "fix", error)
    assert (found["seen"], [fix["steps"] for fix in found["fixes"] if fix["steps"]]) == (1, [])


def test_a_missing_dependency_is_mended_by_its_install_and_not_by_a_later_variable(home, cli):
    error = "sync.go:10:2: missing go.sum entry for module providing package example.com/git"
    log = on_day(home, 1).prompt("test").shell("go test ./...", error, 1).shell("go mod tidy", "")
    edit(log, "main.go", "return 1", "return 2")
    log.shell("env GOCACHE=/x go test ./...", "ok")
    assert [fix["steps"] for fix in mentor(cli, "fix", error)["fixes"]] == [["go mod tidy"]]


def test_a_variable_that_the_failing_command_had_too_joins_no_lessons():
    assert cure_of("run as: env CACHE=/x OS=linux go test") == "CACHE="
    assert cure_of("run as: env CACHE=/x OS=linux go test", "CACHE=/x go test") == "OS="


def test_chat_answers_questions_about_a_kind_of_error(home, cli):
    mended(on_day(home, 1), "--- FAIL: TestCart\n    cart_test.go:9: got 3, want 4", "go generate", "go test ./...")
    mended(on_day(home, 2), "a.go:5:1: File is not formatted (gofmt)", "gofmt -w .", "golangci-lint run")
    (tests,) = mentor(cli, "chat", "why do my go tests keep failing?")["errors"]
    (lint,) = mentor(cli, "chat", "what lint errors do I hit most?")["errors"]
    assert "want 4" in tests["error"]
    assert lint["steps"] == ["gofmt -w ."]


def test_the_demo_links_shared_state_to_mutable_defaults(cli):
    mentor(cli, "seed")
    answer = mentor(cli, "chat", "why does my async task share state?")
    assert [found["concept"] for found in answer["evidence"]] == ["mutable default arguments"]


def test_an_install_for_another_error_is_no_fix(home, cli):
    log = on_day(home, 1).prompt("deploy").shell("kubectl rollout status x", "error: timed out waiting", 1)
    edit(log, "migrate.py", "lock()", "pass").shell("uv sync", "ok").shell("kubectl rollout status x", "rolled out")
    assert ["uv sync"] not in [fix["steps"] for fix in mentor(cli, "fix", "error: timed out waiting")["fixes"]]


def test_a_habit_is_found_in_any_wording(home, cli):
    said(home, "open it as a draft PR", "ship a draft pull request", "then open the draft pull request")
    assert [times for _, times in instructions(cli)] == [3]


@pytest.mark.parametrize(
    ("prompt", "is_lasting"),
    [("never push to main", True), ("do not merge without my approval", True), ("always show the sidebar", False)],
)
def test_a_rule_about_the_work_needs_saying_once(home, cli, prompt, is_lasting):
    said(home, prompt)
    assert instructions(cli) == ([(prompt, 1)] if is_lasting else [])


def test_a_template_is_no_instruction(home, cli):
    said(home, *["Do not rename the columns. " + "Work through the checklist of this story, one at a time. " * 4] * 3)
    assert instructions(cli) == []


def lessons(cli):
    return [lesson["steps"] for lesson in mentor(cli, "lessons")["errors"]]


def test_a_fix_is_a_lesson_once_it_has_held_in_two_sessions(home, cli):
    mended(mended(on_day(home, 1)))
    assert lessons(cli) == []
    assert mentor(cli, "start")["lines"][0].startswith("No lessons")
    assert "Weak spot" not in str(mentor(cli, "graph")["lines"])
    mended(on_day(home, 2))
    assert lessons(cli) == [["pip install pyyaml"]]


@pytest.mark.parametrize("error", [OLD_NODE, "Error: the client is out of date", "E   KeyError: 'basket'"])
def test_what_the_occurrences_share_is_the_fix(home, cli, error):
    for number in (1, 2):
        log = on_day(home, number).prompt("ship").shell("pnpm test", error, 1)
        edit(log, f"page{number}.ts", "a", f"b{number}").shell("pnpm generate", "ok").shell("pnpm test", "5 passed")
    assert lessons(cli) == [["pnpm generate"]]


def test_an_install_that_lay_between_two_other_errors_is_no_lesson(home, cli):
    mended(on_day(home, 1), "Error: the ledger is off", "pnpm install")
    mended(on_day(home, 2), "Error: the basket is empty", "pnpm install")
    assert lessons(cli) == []


def test_a_way_to_call_a_program_leaves_out_the_arguments_that_differed(home, cli):
    for number in (1, 2):
        log = on_day(home, number).prompt("test").shell(f"go test ./p{number}", "zsh: command not found: go", 127)
        log.shell(f"mise exec -- go test ./p{number}", "ok")
    assert lessons(cli) == [["run as: mise exec -- go …"]]


def test_the_wrong_runtime_needs_mending_only_once(home, cli):
    on_day(home, 1).prompt("test").shell("pnpm test", OLD_NODE, 1).shell("nvm use && pnpm test", "3 passed")
    assert lessons(cli) == []
    on_day(home, 2).prompt("test").shell("pnpm test", OLD_NODE, 1)
    assert lessons(cli) == [["run as: nvm use && pnpm …"]]


def test_an_edit_is_history_and_no_lesson(home, cli):
    error = 'pump.go:5:2: "time" imported and not used'
    for number in (1, 2):
        log = on_day(home, number).prompt("build").shell("go build", error, 1)
        edit(log, "pump.go", 'import (\n"time"\n)', "import (\n)").shell("go build")
    assert lessons(cli) == []
    assert "How it was mended then" in cli("mentor", "fix", error).out


@pytest.mark.parametrize(
    "error", ["error: expect(received).toBe(expected)", "ERROR task failed", 'error: script "check" exited with code 1']
)
def test_an_error_that_any_failure_prints_is_no_lesson(home, cli, error):
    for number in (1, 2):
        mended(on_day(home, number), error, "bun install", "bun test")
    assert lessons(cli) == []


@pytest.mark.parametrize(
    ("failed", "passed"),
    [
        ("git commit -m x", "git commit --no-verify -m x"),
        ("git commit -m x", "git commit -n -m x"),
        ("git commit -m x", "HUSKY=0 git commit -m x"),
        ("git commit -m x", "SKIP=ruff git commit -m x"),
        ("git commit -m x", "git -c commit.gpgsign=false commit -m x"),
        ("git commit -m x", "rm -f .git/index.lock && git commit -m x"),
        ("npm install", "npm install --legacy-peer-deps"),
        ("npm install", "sudo npm install"),
        ("npm install", "npm install -f"),
        ("npm install", "fuser -k 3000/tcp && npm install"),
        ("mvn install", "mvn install -DskipTests"),
        ("git commit -m x", 'HUSKY="0" git commit -m x'),
        ("git commit -m x", "unlink .git/index.lock && git commit -m x"),
        ("npm install", "NODE_TLS_REJECT_UNAUTHORIZED=0 npm install"),
        ("pip install x", "pip install --break-system-packages x"),
    ],
)
def test_nothing_that_gets_past_a_guard_is_advice(home, cli, failed, passed):
    error = "error: the gatekeeper refused"
    for number in (1, 2):
        on_day(home, number).prompt("go").shell(failed, error, 1).shell(passed, "[main 1a2b3c4] x")
    found = mentor(cli, "fix", error)
    assert (found["seen"], found["fixes"], lessons(cli)) == (2, [], [])


def test_a_comment_that_silences_a_linter_is_no_fix(home, cli):
    error = "a.go:5:1: func spare is unused (unused)"
    log = on_day(home, 1).prompt("lint").shell("make fmt && golangci-lint run", error, 1)
    edit(log, "a.go", "func spare() {", "func spare() { //nolint:unused").shell("make fmt && golangci-lint run")
    assert mentor(cli, "fix", error)["fixes"] == []


def test_a_later_rule_replaces_the_one_that_it_names(home, cli):
    said(home, "always use pnpm", "**Never** push to main — always open a PR", "from now on use bun instead of pnpm")
    assert sorted(instructions(cli)) == [("Never push to main", 1), ("from now on use bun instead of pnpm", 1)]


@pytest.mark.parametrize("variable", ["ADMIN_EMAIL=a@b", "ALLOWED_HOSTS=localhost", "FORCE_COLOR=0"])
def test_a_variable_that_turns_no_check_off_is_advice(variable):
    assert not is_harmful(f"run as: {variable} pytest")

import pytest

from dejavu._facts.fixes.cures import cure_of, discards_work
from features.mentor.helpers import edit, mended, mentor
from stores.claude import Claude

OLD_NODE = "ERR_PNPM_UNSUPPORTED_ENGINE Unsupported environment (bad pnpm and/or Node.js version)"


def said(home, *prompts, cwd="/work/shop"):
    for number, prompt in enumerate(prompts, 20):
        Claude(home, number, cwd=cwd, start=f"2026-03-{number}T10:00:00.000Z").prompt(prompt).reply("Done.")


def instructions(cli):
    return [(found["text"], found["times"]) for found in mentor(cli, "lessons")["instructions"]]


def test_errors_that_one_step_cures_are_one_lesson_and_the_costliest_leads(home, cli):
    mended(Claude(home, 1))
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
    assert [times for _, times in instructions(cli)] == [2]
    assert "meaningful commits" in mentor(cli, "chat", "what do I keep telling my agents?")["answer"]


@pytest.mark.parametrize(
    "prompt",
    [
        "use of closed network connection",
        'Use "shop [command] --help" for more information about a command',
        "put the memo into a file for future reference",
        "fix the failing test",
        "> from now on use tabs",
        "```\nfrom now on use tabs\n```",
    ],
)
def test_pasted_output_and_requests_are_no_instructions(home, cli, prompt):
    said(home, prompt, f"hm\n{prompt}")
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
    mended(Claude(home, 1, cwd=str(project)))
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
    mended(Claude(home, 1), fix=step)
    assert mentor(cli, "fix", "No module named 'yaml'")["fixes"] == []


def test_calling_a_linter_so_that_it_is_silent_is_no_fix(home, cli):
    log = Claude(home, 1).prompt("lint")
    log.shell("golangci-lint run", "a.go:5:1: Error return value is not checked (errcheck)", 1)
    log.shell("CACHE=/x golangci-lint run", "0 issues.")
    assert mentor(cli, "fix", "Error return value is not checked (errcheck)")["fixes"] == []


def test_leaving_out_the_variable_that_runs_a_test_is_no_fix(home, cli):
    error = "panic: httptest: failed to listen on a port: bind: operation not permitted"
    log = Claude(home, 1).prompt("test")
    log.shell("env CACHE=/x E2E=1 go test ./sync -run TestLive", error, 1).shell("env CACHE=/x go test ./...", "ok")
    found = mentor(cli, "fix", error)
    assert (found["seen"], [fix["steps"] for fix in found["fixes"] if fix["steps"]]) == (1, [])


def test_a_missing_dependency_is_mended_by_its_install_and_not_by_a_later_variable(home, cli):
    error = "sync.go:10:2: missing go.sum entry for module providing package example.com/git"
    log = Claude(home, 1).prompt("test").shell("go test ./...", error, 1).shell("go mod tidy", "")
    edit(log, "main.go", "return 1", "return 2")
    log.shell("env GOCACHE=/x go test ./...", "ok")
    assert [fix["steps"] for fix in mentor(cli, "fix", error)["fixes"]] == [["go mod tidy"]]


def test_a_variable_that_the_failing_command_had_too_joins_no_lessons():
    assert cure_of("run as: env CACHE=/x OS=linux go test") == "CACHE="
    assert cure_of("run as: env CACHE=/x OS=linux go test", "CACHE=/x go test") == "OS="


def test_chat_answers_questions_about_a_kind_of_error(home, cli):
    mended(Claude(home, 1), "--- FAIL: TestCart\n    cart_test.go:9: got 3, want 4", "go generate", "go test ./...")
    mended(Claude(home, 2), "a.go:5:1: File is not formatted (gofmt)", "gofmt -w .", "golangci-lint run")
    (tests,) = mentor(cli, "chat", "why do my go tests keep failing?")["errors"]
    (lint,) = mentor(cli, "chat", "what lint errors do I hit most?")["errors"]
    assert "want 4" in tests["error"]
    assert lint["steps"] == ["gofmt -w ."]


def test_the_demo_links_shared_state_to_mutable_defaults(cli):
    mentor(cli, "seed")
    answer = mentor(cli, "chat", "why does my async task share state?")
    assert [found["concept"] for found in answer["evidence"]] == ["mutable default arguments"]


def test_an_install_for_another_error_is_no_fix(home, cli):
    log = Claude(home, 1).prompt("deploy").shell("kubectl rollout status x", "error: timed out waiting", 1)
    edit(log, "migrate.py", "lock()", "pass").shell("uv sync", "ok").shell("kubectl rollout status x", "rolled out")
    assert ["uv sync"] not in [fix["steps"] for fix in mentor(cli, "fix", "error: timed out waiting")["fixes"]]

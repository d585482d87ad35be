"""Which commands count as mistakes, of which class, and what counts as their fix."""

import random
import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from dejavu._facts.failures.classes import CLASSES
from dejavu._facts.failures.shell import parts_of
from dejavu._facts.failures.signature import signature_of
from dejavu._facts.queries import query_facts
from dejavu._sessions.locate import locate
from features.mentor.helpers import NO_MODULE, edit
from stores.claude import Claude
from stores.codex import Codex
from stores.pi import Pi

GO_FAILURE = "--- FAIL: TestCart (0.00s)\n    cart_test.go:12: want 3, got 2\nFAIL\nFAIL\texample.com/shop\t0.2s"
LIBRARY_FAILURE = (
    'Traceback (most recent call last):\n  File "/v/lib/site-packages/sqlalchemy/engine.py", line 9, in run\n'
    "sqlalchemy.exc.OperationalError: no such table: carts"
)
CHAINED = "KeyError: 'port'\n\nDuring handling of the above exception, another exception occurred:\n\nValueError: bad"
TESTIFY = "--- FAIL: TestX\n    x_test.go:8: \n  \tError Trace:\t/a/x.go:1\n  \t\t/a/y.go:2\n  \tError:  \tNot equal"
ERRORS = [
    ("pnpm test", "ERR_PNPM_UNSUPPORTED_ENGINE Unsupported environment", "npm", "runtime-version"),
    ("go test ./...", "zsh:1: command not found: go", "go", "missing-command"),
    ("timeout 5 git fetch", "sh: 1: timeout: not found", "shell", "missing-command"),
    ("git rebase main", "Auto-merging a\nCONFLICT (content): Merge conflict in a", "git", "merge-conflict"),
    ("git push", "git@host: Permission denied (publickey).\nfatal: Could not read", "git", "authentication"),
    ("npm i -g x", "npm error code EACCES\nnpm error Error: EACCES: permission denied, mkdir", "npm", "permission"),
    ("node app.js", "Error: listen EADDRINUSE: address already in use :::3000", "javascript", "resource"),
    ("curl localhost", "curl: (7) Failed to connect to localhost port 80", "http", "network"),
    ("gh pr list", "error connecting to api.example.com\ncheck your connection", "github", "network"),
    ("make check", "Command timed out after 2m 0.0s", "make", "timeout"),
    ("pip install x==9", "ERROR: No matching distribution found for x==9", "python", "version-conflict"),
    (".venv/bin/python3.12 -m pytest", NO_MODULE, "python", "missing-dependency"),
    ("cat a b", "text of a\nerror: a's own words\ncat: b: No such file or directory", "shell", "missing-file"),
    ("git push", "fatal: The current branch x has no upstream branch.", "git", "git-state"),
    ("go test -race", "WARNING: DATA RACE\nWrite at 0x00c0 by goroutine 7:\nFAIL", "go", "shared-mutable-state"),
    ("python a.py", '  File "a.py", line 1\n    def (\nSyntaxError: invalid syntax', "python", "syntax"),
    ("node a.js", "TypeError: Cannot read properties of undefined (reading 'id')", "javascript", "null-reference"),
    ("npm run build", "\x1b[96ma.ts\x1b[0m(3,1): error TS2304: Cannot find name 'x'.", "typescript", "undefined-name"),
    ("cargo build", "error[E0308]: mismatched types\n --> src/a.rs:2:5", "rust", "type-mismatch"),
    ("mypy .", "a.py:3: error: Incompatible return value type  [return-value]", "python", "type-mismatch"),
    ("pytest", "    d['x']\nE   KeyError: 'x'\nFAILED t.py::test_a - KeyError", "python", "missing-key"),
    ("python app.py", LIBRARY_FAILURE, "sqlalchemy", "database"),
    ("./deploy.sh", "error: DATABASE_URL is not set", "shell", "configuration"),
    ("frob --fast", "Error: unknown flag: --fast", "frob", "usage"),
    ("go test ./...", GO_FAILURE, "go", "test-failure"),
    ("go test ./...", TESTIFY, "go", "test-failure"),
    ("uv run pytest -x", "E       assert 2 == 3\nFAILED t.py::test_a - assert 2 == 3", "python", "test-failure"),
    ("mise run lint", "[lint:go] a.go:9:3: Error return value is not checked (errcheck)", "go", "lint"),
    ("ruff check", "a.py:1:8: F401 [*] `os` imported but unused", "python", "lint"),
    ("go vet", "a.go:2:1: invalid argument: x for built-in len", "go", "compile-error"),
    ("python a.py", CHAINED, "python", "runtime-error"),
    ("python -m get", "httpx.UnsupportedProtocol: not ftp", "python", "runtime-error"),
    ("gcc b.c", "b.c:(.text+0xa): undefined reference to `f'\ncollect2: error: ld returned 1", "c", "undefined-name"),
    ("pytest", "E       Failed: DID NOT RAISE ValueError", "python", "test-failure"),
    ("sh check.sh", "checking\nthe ledger is off by one", "shell", "other"),
]


@pytest.fixture
def found(env):
    def occurrences(log):
        session = locate(env, str(log)).session
        errors = [
            SimpleNamespace(**row) for row in query_facts(env, [session], lambda it: it.of(session).rows["errors"])
        ]
        for error in errors:
            error.steps = None if error.steps is None else error.steps.splitlines()
        return errors

    return occurrences


@pytest.mark.parametrize(("command", "output", "concept", "failure_class"), ERRORS)
def test_an_error_gets_its_concept_and_class(home, found, command, output, concept, failure_class):
    logs = [agent(home, number).shell(command, output, 2) for number, agent in enumerate((Claude, Codex, Pi))]
    results = [(it.concept, it.failure_class, it.description) for log in logs for it in found(log)]
    assert results == [(concept, failure_class, results[0][2])] * 3


def test_every_class_is_tested_and_documented():
    manual = (Path(__file__).parents[3] / "docs/mentor.md").read_text("utf-8")
    assert {error[3] for error in ERRORS} == set(CLASSES)
    assert re.findall(r"`([a-z-]+)`", manual.partition("one of these classes:")[2]) == list(CLASSES)


@pytest.mark.parametrize(
    ("command", "output", "code"),
    [
        ("grep -r needle src", "", 1),
        ("cat errors.log && rg needle", "ValueError: an old error in a log\nerror: another", 1),
        ("git diff --exit-code", "-raise ValueError: x\n+error: y", 1),
        ("diff a b", "1c1\n< cannot open\n> can open", 1),
        ("which ffmpeg", "ffmpeg not found", 1),
        ("test -f a", "", 1),
        ("pytest | grep FAILED", "", 1),
        ("git commit -m x", "On branch main\nnothing to commit, working tree clean", 1),
        ("npm run dev", "Error: server closed\n^C", 130),
        ("cat errors.log", NO_MODULE, 0),
        ("pytest", "ValueError: logged by a passing test\n3 passed", 0),
        ("go test -v | tail", "=== RUN   TestA\n    a_test.go:3: cannot happen\n--- PASS: TestA (0s)\nPASS", 0),
    ],
)
def test_an_expected_exit_is_no_mistake(home, found, command, output, code):
    assert [it for agent in (Claude, Codex, Pi) for it in found(agent(home).shell(command, output, code))] == []


@pytest.mark.parametrize(
    ("agent", "output"),
    [
        (Claude, "The user doesn't want to proceed with this tool use. The tool use was rejected."),
        (Claude, "Permission to use Bash has been denied."),
        (Claude, "[Request interrupted by user for tool use]"),
        (Claude, "<tool_use_error>Cancelled: parallel tool call errored</tool_use_error>"),
        (Pi, "Error: half of something\n\nCommand aborted"),
    ],
)
def test_a_refusal_or_interrupt_is_neither_mistake_nor_pass(home, found, agent, output):
    log = agent(home).shell("pytest", NO_MODULE, 1).tool("Bash", {"command": "pytest"}, output, error=True)
    assert [it.steps for it in found(log)] == [None]


def test_a_failure_behind_a_pipe_is_seen_and_is_no_pass(home, found):
    log = Claude(home).shell("go test ./... 2>&1 | tail -20", GO_FAILURE)
    edit(log, "cart.go", "n := 1", "n := 2").shell("go test ./... | tail -5", GO_FAILURE)
    assert [it.steps for it in found(log)] == [None]
    edit(log, "cart.go", "n := 2", "n := 3").shell("gofmt -w . && git add . && go test ./... | tail", "ok")
    assert [it.steps for it in found(log)] == [["edit cart.go: `n := 2` → `n := 3`"]]


@pytest.mark.parametrize(
    ("failed", "passed", "is_same"),
    [
        ("pytest tests/a.py::test_b -x", "python3 -m pytest -q tests", True),
        ("go test ./cart -run TestCart", "env GOCACHE=/tmp go test -count 1 ./...", True),
        ("cd /work/shop/web && npm test", "cd web; npm run test 2>&1 | tail", True),
        ("git commit -m 'a; b'", 'git commit -m "c"', True),
        ("python3 check.py --label one", "python check.py --label two", True),
        ("node --test a.js", "node --test b.js", False),
        ("pytest", "pytest tests/a.py", False),
        ("pytest", "pytest -k cart", False),
        ("pytest", "pytest --version", False),
        ("pytest", "pytest &", False),
        ("pytest", "echo pytest", False),
        ("pytest", "true || pytest", False),
        ("pytest", "cat > run.sh <<'END'\npytest\nEND", False),
        ("go test ./...", "go build ./...", False),
        ("cd api && npm test", "cd web && npm test", False),
        ("python a.py", "python b.py", False),
        ("git rebase main", "git rebase --abort", False),
    ],
)
def test_only_the_same_check_resolves(home, found, failed, passed, is_same):
    (occurrence,) = found(Claude(home).shell(failed, "Error: it broke", 1).shell(passed, "3 passed"))
    assert (occurrence.steps is not None) == is_same


def test_the_fix_is_what_changed_something(home, found):
    log = Claude(home).shell("pip install early").shell("pytest", NO_MODULE, 1).shell("cat app.py").shell("git status")
    log.shell("pip install yaml", "ERROR: No matching distribution found for yaml", 1).shell("ruff check")
    log.tool("Edit", {"file_path": "a.py", "old_string": "a", "new_string": "b"}, "not found", error=True)
    edit(log, "needs.txt", "flask", "flask\npyyaml").shell("pip install -r needs.txt && pytest").shell("rm later")
    assert found(log)[0].steps == ["edit needs.txt: add `pyyaml`", "pip install -r needs.txt"]


@pytest.mark.parametrize(
    ("failed", "error", "passed", "steps"),
    [
        ("go test", "zsh: command not found: go", "mise exec -- go test", ["run as: mise exec -- go test"]),
        ("git push", "fatal: no upstream branch", "git push -u origin x", ["run as: git push -u origin x"]),
        ("go test ./a b.go", "named files must be .go files: ./a", "go test ./a", ["run as: go test ./a"]),
        ("go test ./cart", GO_FAILURE, "go test ./...", []),
    ],
)
def test_another_way_to_call_it_can_be_the_fix(home, found, failed, error, passed, steps):
    assert found(Claude(home).shell(failed, error, 1).shell(passed))[0].steps == steps


def test_an_inline_script_is_no_advice_and_is_its_own_check(home, found):
    script = "python3 - <<'END'\n{}\nEND".format
    log = Claude(home).shell(script("print(a)"), "NameError: a", 1).shell(script("print(b)"))
    assert found(log)[0].steps is None
    log.shell("(ls) 2>&1").shell(script("print(a)"))
    assert found(log)[0].steps == []


def test_a_command_that_is_polled_ends_with_its_last_poll(home, found):
    waiting = "Chunk ID: a\nProcess running with session ID 7\nOutput:\n"
    log = Codex(home).tool("exec_command", {"cmd": "go test ./..."}, waiting)
    log.tool("write_stdin", {"session_id": 7, "chars": ""}, f"Process exited with code 1\nOutput:\n{GO_FAILURE}")
    patch = "*** Begin Patch\n*** Update File: a.go\n-x\n+y\n*** Update File: b.go\n+z\n*** End Patch"
    log.tool("apply_patch", {"input": patch}, "Success").tool("exec_command", {"cmd": "go test ./..."}, waiting)
    assert [(it.description, it.steps) for it in found(log)] == [("cart_test.go:12: want 3, got 2", None)]
    log.tool("write_stdin", {"session_id": 7}, "Process exited with code 0\nOutput:\nok")
    assert found(log)[0].steps == ["edit a.go: `x` → `y`", "edit b.go: add `z`"]


def test_leaving_the_sandbox_is_no_fix(home, found):
    log = Codex(home).shell("go mod tidy", "go: open /cache/x: operation not permitted", 1)
    arguments = {"cmd": "go mod tidy", "sandbox_permissions": "require_escalated"}
    log.tool("exec_command", arguments, "Process exited with code 0\nOutput:\n")
    assert found(log)[0].steps == []


def test_a_command_in_the_background_has_not_passed(home, found):
    log = Claude(home).shell("pytest", NO_MODULE, 1).shell("pytest", "Command running in background with ID: b1")
    assert found(log)[0].steps is None


def test_an_error_at_the_end_of_output_that_is_not_held_is_found(home, found, monkeypatch):
    monkeypatch.setattr("dejavu._sessions.transcript.HELD_OUTPUT_CHARS", 1)
    bulk = "a line of output\n" * 20_000
    log = Claude(home).talk("go", bulk).tool("Read", {"file_path": "a"}, bulk).shell("cat a", bulk)
    log.shell("pytest", bulk + NO_MODULE, 1)
    assert [(it.failure_class, it.event) for it in found(log)] == [("missing-dependency", 7)]


def test_any_command_and_output_can_be_read(home, found):
    pieces = [
        *"'\"\\$()|&;<>#-=\n\0 \t/\udcb2é",
        "<<E\n",
        "\nE\n",
        "cd ",
        "git ",
        "go test ",
        "python -m ",
        "env ",
        "E  ",
    ]
    chance, log = random.Random(7), Claude(home)
    texts = ["".join(chance.choices(pieces, k=chance.randrange(1, 14))) for _ in range(1500)]
    texts += [piece * 20_000 for piece in ("'", '"', "$(", "a/", "a.", "<<E\n", "a")]
    for text in texts:
        assert all(part.words for part in parts_of(text))
        assert "\n" not in signature_of(text)
        log.shell(text, text + "\nError: x" * chance.randrange(2), chance.randrange(2))
    assert len(found(log)) > 20

import os
import random
import shutil
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from dejavu._base.text.units import length
from stores.claude import Claude
from stores.codex import Codex
from stores.pi import Omp, Pi

REPLY = "The **refresh token** is rotated on every single use, so retries fail.\n- Cache the `newest` one per client before you retry."  # noqa: E501


@pytest.fixture
def repo(home, monkeypatch):
    folder = home / "code/app"
    (folder / ".git").mkdir(parents=True)
    (folder / "src").mkdir()
    monkeypatch.chdir(folder / "src")
    return folder


def day(number):
    return f"2026-03-{number:02}T09:00:00"


def ids(ran):
    return [card["id"] for card in ran.json["sessions"]]


def test_the_latest_session_of_the_repository_by_message_time(home, repo, cli):
    resumed = Claude(home, 1, repo, day(1)).talk("old", "ok").at(day(6)).talk("again", "yes")
    below = Codex(home, 2, repo / "src", day(5)).talk("below", "ok")
    touched = Pi(home, 3, str(repo).upper(), day(2)).talk("touched", "ok")
    sibling = Claude(home, 4, f"{repo}2", day(9)).talk("sibling", "ok")
    Claude(home, 1, repo, day(8), subagent="a").talk("task", "ok")
    Claude(home, 5, repo, day(8)).prompt("<command-name>/exit</command-name>")
    Claude(home, 6, repo)
    os.utime(touched)
    assert ids(cli("last", "--list", "--json")) == [resumed.id, below.id, touched.id]
    assert ids(cli("last", "--list", "--since", "2026-03-05", "--json")) == [resumed.id, below.id]
    assert ids(cli("last", "--until", "2026-03-05", "--json")) == [below.id]
    assert ids(cli("last", "-s", "pi", "--json")) == [touched.id]
    assert ids(cli("last", "--anywhere", "--json")) == ids(cli("last", "-p", "~/code/app2/", "--json")) == [sibling.id]
    assert cli("last", "--list", "-n", "2").out.endswith("\n2 of 3 matching sessions.\n")
    assert cli("last", "--paths").out == f"{resumed}\n"
    assert cli("last", "--json").json == cli("last", "--json", "--no-index").json


def test_a_linked_worktree_counts_with_its_repository(home, repo, cli):
    tree = home / "trees/fix"
    tree.mkdir(parents=True)
    (tree / ".git").write_text(f"gitdir: {repo}/.git/worktrees/fix\n")
    log = Claude(home, cwd=tree).talk("oauth", "ok")
    Claude(home, 2).talk("oauth", "oauth")
    assert ids(cli("last", "--json")) == ids(cli("last", "oauth", "--json")) == [log.id]


def test_card_and_tail(home, repo, cli):
    log = Claude(home, cwd=repo).talk("first", "one").prompt("  second  ").think("hm").shell("ls", "x" * 500)
    log.reply("two").prompt("<system-reminder>be good</system-reminder>")
    result = cli("last", "--turns", "2", "--json").json
    card, tail = result["sessions"][0], result["tail"]
    assert (card["date"], card["lastRequest"], card["openingPrompt"]) == ("2026-03-04T09:00:08.000Z", "second", "first")
    assert [event["index"] for event in tail["events"]] == [2, 6]
    assert (result["tailStart"], result["total"], tail["window"]["nextEvent"]) == (2, 1, None)
    with_tools = cli("last", "--tools", "--turns", "3", "--json").json["tail"]
    assert [event["index"] for event in with_tools["events"]] == [4, 5, 6]
    assert with_tools["window"]["clipped"][0]["returnedChars"] == 400
    text = cli("last", "--turns", "2")
    assert "Last request: second\nResume: " in text.out
    assert "\n\nWhere it left off:\n\nclaude · " in text.out
    assert text.out.endswith("--no-tools --max-chars 1500 --budget-chars 8000 --from-event 0\n")
    assert text.err == ""
    assert "Earlier turns" not in cli("last").out


def test_the_tail_keeps_to_its_budget_and_always_has_the_newest_event(home, cli):
    chance = random.Random(2)
    log = Claude(home).talk(*("😀" * chance.randrange(1, 300) for _ in range(20)))
    for _ in range(40):
        budget, cap = chance.randrange(1, 2000), chance.randrange(1, 600)
        tail = cli("last", log, "--budget-chars", budget, "--max-chars", cap, "--json").json["tail"]
        sizes = [length(event["text"]) for event in tail["events"]]
        assert sum(sizes) == tail["window"]["usedChars"] <= budget
        assert max(sizes) <= cap
        assert [event["index"] for event in tail["events"]] == list(range(20 - len(sizes), 20))
        assert sizes


def test_terms_prefer_this_repository_then_look_everywhere(home, repo, cli):
    near = Claude(home, 1, repo).talk("hello", "oauth and a refresh")
    far = Claude(home, 2).talk("oauth refresh billing", "oauth refresh")
    assert ids(cli("last", "refresh oauth", "--json")) == [near.id]
    assert ids(cli("last", "oauth", "--anywhere", "--json")) == ids(cli("last", "billing", "--json")) == [far.id]
    assert cli("last", "billing", "-p", "code/app").code == 1


def test_the_caller_repeating_the_terms_does_not_hide_the_answer(home, repo, cli):
    answer = Codex(home, 1).talk("add oauth", "done")
    caller = Claude(home, 2, repo).prompt("continue yesterday's oauth session")
    assert ids(cli("last", "yesterday", "oauth", "--json", CLAUDE_CODE_SESSION_ID=caller.id)) == [answer.id]
    assert ids(cli("last", caller.id, "--json", CLAUDE_CODE_SESSION_ID=caller.id)) == [caller.id]


@pytest.mark.parametrize(
    ("builder", "variable"),
    [
        (Claude, "CLAUDE_CODE_SESSION_ID"),
        (Claude, "CLAUDE_SESSION_ID"),
        (Codex, "CODEX_THREAD_ID"),
        (Pi, "PI_SESSION_ID"),
        (Pi, "PI_SESSION_FILE"),
    ],
)
def test_the_calling_session_is_left_out(home, repo, cli, builder, variable):
    older, caller = Claude(home, 1, repo, day(1)).talk("a", "b"), builder(home, 2, repo, day(2)).talk("c", "d")
    result = cli("last", "--json", **{variable: caller if variable.endswith("FILE") else caller.id}).json
    assert (result["sessions"][0]["id"], result["total"], result["excludedCount"]) == (older.id, 1, 1)


def test_an_agent_that_gives_no_id_is_taken_to_be_its_live_session_here(home, repo, cli):
    older = Omp(home, 1, repo, day(1)).talk("a", "b")
    assert ids(cli("last", "--json", OMPCODE=1)) == [older.id]
    Omp(home, 2, repo, f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}").talk("c", "d")
    assert ids(cli("last", "--json", OMPCODE=1)) == [older.id]
    assert ids(cli("last", "--json")) != [older.id]


def test_exclusions_take_every_name_and_ignore_what_matches_nothing(home, repo, cli):
    older, newer = Claude(home, 1, repo, day(1)).talk("a", "b"), Codex(home, 2, repo, day(2)).talk("c", "d")
    for name in (
        newer,
        newer.id,
        newer.id.upper(),
        newer.id[:8],
        newer.path.stem,
        f"dejavu://codex/{newer.id}#event-1",
    ):
        assert ids(cli("last", "--exclude-session", name, "--exclude-session", "a", "--json")) == [older.id]
    for name in ("%", " ", "dejavu://", "dejavu://claude/", "\udcff"):
        assert ids(cli("last", "--exclude-session", name, "--json")) == [newer.id]


def test_said_finds_the_author_and_not_whoever_quoted_it(home, repo, cli):
    author = Codex(home, 1, start=day(1)).talk("why?", REPLY)
    Claude(home, 2, repo, day(2)).talk(REPLY, "I see")
    Claude(home, 3, repo, day(3)).talk("hm", "rotated is the token, refresh it; every single use is on")
    result = cli("last", "--said", "REFRESH token, is rotated", "--json").json
    assert ([it["id"] for it in result["sessions"]], result["total"]) == ([author.id], 1)
    assert result["textMatch"] == {"matched": 1, "lines": 1, "pasted": False}
    assert cli("last", "--said", REPLY).out.startswith("Picked by text: ")
    for words in (["fresh token is"], ["token is"], [REPLY, "--since", "2026-03-02"], [REPLY, "-s", "pi"]):
        assert cli("last", "--said", *words).code == 1
    assert cli("last", "--said", "refresh token is rotated\nthis line was never written").code == 1


def test_more_lines_held_then_the_newer_reply_win(home, cli):
    lines = ["one two three", "four five six", "seven eight nine"]
    old, new = (Claude(home, at, start=day(at)).talk("q", ". ".join(lines[:2])) for at in (2, 3))
    whole = Claude(home, 1, start=day(1)).talk("q", lines[0], "q", "\n".join(lines[1:]))
    assert ids(cli("last", "--said", "\n".join(lines), "--list", "--json")) == [whole.id, new.id, old.id]


def test_text_pasted_into_the_calling_session_picks_its_author(home, repo, cli):
    author = Codex(home, 1, start=day(1)).talk("why?", REPLY)
    recent = Codex(home, 2, repo, day(2)).talk("other", "work")
    pasted = "> he refresh token is rotated on every single use, so retries fa\n  • Cache the newest one per client before you retry"  # noqa: E501
    caller = Claude(home, 3, repo, day(3)).talk(pasted, REPLY, "go on")
    result = cli("last", "-s", "codex", "--json", CLAUDE_CODE_SESSION_ID=caller.id).json
    assert (result["sessions"][0]["id"], result["excludedCount"]) == (author.id, 0)
    assert result["textMatch"] == {"matched": 2, "lines": 2, "pasted": True}
    assert cli("last", CLAUDE_CODE_SESSION_ID=caller.id).out.startswith("Picked by pasted text: ")
    assert ids(cli("last", "--anywhere", "--json", CLAUDE_CODE_SESSION_ID=caller.id)) == [recent.id]
    caller.talk("and", "so", "then")
    assert ids(cli("last", "--json", CLAUDE_CODE_SESSION_ID=caller.id)) == [recent.id]


def test_no_session_is_exit_1_with_output(cli):
    ran = cli("last")
    assert ran.code == 1 and ran.out.startswith("No matching sessions.\n") and "--anywhere" in ran.out
    ran = cli("last", "--json")
    assert (ran.code, ran.json) == (1, {"sessions": [], "total": 0, "excludedCount": 0, "skippedStores": []})
    assert "no agent history" in cli("last", "term").err


@pytest.mark.parametrize("words", [("--anywhere", "-p", "x"), ("--said", " "), ("--said", "a b c", "x"), ("x", " ")])
def test_bad_requests(home, cli, words):
    Claude(home).talk("x", "a b c")
    ran = cli("last", *words)
    assert (ran.code, ran.out, ran.err[0]) == (1, "", "✗")


def test_an_unreadable_store_is_reported_and_the_rest_answer(home, cli):
    log = Claude(home).talk("a", "b")
    (home / ".hermes").mkdir()
    (home / ".hermes/state.db").write_text("not a database")
    for words in (("last", "--anywhere"), ("pack", "a"), ("resume", "a")):
        ran = cli(*words, "--json")
        assert [store["source"] for store in ran.json["skippedStores"]] == ["hermes"]
        assert log.id in ran.out
        assert "skipped unreadable hermes store" in ran.err


def test_a_list_opens_no_transcript(home, cli, monkeypatch):
    log = Claude(home).talk("a", "b")
    cli("index", "update")
    monkeypatch.setattr("dejavu._sessions.transcript.load_transcript", None)
    assert ids(cli("last", "--anywhere", "--list", "--json")) == [log.id]
    assert cli("resume", log.id).code == 0


@pytest.mark.skipif(sys.platform != "linux", reason="names a process by its first argument")
def test_droid_is_recognised_among_the_ancestors(home, repo):
    folder = home / ".factory/sessions" / str(repo).replace("/", "-")
    folder.mkdir(parents=True)
    for name, stamp in (("older", 1), ("live", 2)):
        said = '{"role": "user", "content": [{"type": "text", "text": "hi"}]}'
        (folder / f"{name}.jsonl").write_text(
            f'{{"type": "session_start", "id": "{name}", "cwd": "{repo}"}}\n'
            f'{{"type": "message", "id": "m", "timestamp": "{day(stamp)}Z", "message": {said}}}\n'
        )
        os.utime(folder / f"{name}.jsonl", (stamp, stamp))
    script = f"cd src; '{sys.executable}' -m dejavu last --paths; true"
    done = subprocess.run(
        ["droid", "-c", f'sh -c "{script}"; true'], executable=shutil.which("sh"), cwd=repo, capture_output=True
    )
    assert done.stdout.decode() == f"{folder}/older.jsonl\n"


def test_a_project_may_end_in_the_slash_that_a_shell_completes(home, cli):
    log = Claude(home, cwd=home / "code/app").talk("hi", "ho")
    for project in ("app/", "~/code/app/", "~/"):
        assert cli("last", "-p", project, "--paths").out == f"{log}\n"


def test_text_too_short_to_look_up_is_explained(home, cli):
    Claude(home).talk("hi", "all done")
    ran = cli("last", "--said", "all done")
    assert (ran.code, "at least 3 words" in ran.err) == (1, True)


def test_the_goal_corrections_and_open_work_are_carried_in_place_of_narration(home, cli):
    log = Claude(home).prompt("Add retries to the uploader").reply("Let me look.")
    log.tool("Write", {"file_path": "/work/shop/up.py", "content": "a\nb"}).reply("Added.")
    log.prompt("No, use exponential backoff instead").reply("Now the tests.")
    log.tool("TodoWrite", {"todos": [{"content": "Document it", "status": "pending"}]})
    log.shell("pytest", "E   AssertionError: too fast", code=1).reply("One test fails.")
    brief = cli("resume", log.id, "--in", "codex", "--json").json["brief"]
    for text in (cli("last", log.id).out, brief):
        for fact in (
            "Goal: #0 Add retries",
            "exponential backoff",
            "up.py +2",
            "Document it",
            "pytest",
            "Branch: main",
        ):
            assert fact in text
        assert "One test fails." in text and "Let me look." not in text and "Left out" in text

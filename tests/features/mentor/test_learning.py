"""learn and fix, and how the graph follows a history that changes."""

import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from dejavu._features.mentor import learn, purge
from dejavu._features.mentor.access import GRAPH
from dejavu._features.scrub.own_copies import STORES
from dejavu._sessions.locate import locate
from dejavu._sessions.removal import Removal
from features.mentor.helpers import NO_MODULE, TOKEN, edit, learned, mended, mentor, nodes, skills, weights
from stores.claude import Claude
from stores.codex import Codex
from stores.pi import Pi

YAML = "No module named 'yaml'"


def on(day):
    return f"2026-03-{day:02}T09:00:00"


def stored(env):
    return b"".join(path.read_bytes() for path in Path(env.data_folder).glob("mentor*"))


def test_a_fix_is_found_with_the_address_of_its_error(home, cli):
    log = mended(Claude(home))
    assert "whoever made them" in cli("mentor", "learn").out
    (fix,) = mentor(cli, "fix", YAML)["fixes"]
    assert (fix["error"], fix["steps"]) == (f"ModuleNotFoundError: {YAML}", ["pip install pyyaml"])
    assert fix["address"] == f"dejavu://claude/{log.id}#event-2"
    assert YAML in cli("transcript", fix["address"], "--json").json["events"][0]["output"]
    ran = cli("mentor", "fix", YAML)
    assert "pip install pyyaml" in ran.out
    assert "whoever made them" in ran.err


@pytest.mark.parametrize(
    ("known", "asked", "matches"),
    [
        ("src/a.go:12:3: undefined: strings", "C:\\w\\b.go:7:1: undefined: strings", True),
        ("src/a.go:12:3: undefined: strings", "undefined: strings", True),
        ("src/a.go:12:3: undefined: strings", "src/a.go:12:3: undefined: errors", False),
        ("Error: connect ECONNREFUSED 127.0.0.1:5432", "connect ECONNREFUSED 10.0.0.7:6543", True),
        ("Error: connect ECONNREFUSED 127.0.0.1:5432", "econnrefused", True),
        ("Error: connect ECONNREFUSED 127.0.0.1:5432", "Error", False),
        ("Error: connect ECONNREFUSED 127.0.0.1:5432", "Error: connect ETIMEDOUT 127.0.0.1:5432", False),
        ("error: kit 1.2.3 requires node v18.0.1", "error: kit 2.0.0-beta.1 requires node v22.4.0", True),
        ("fatal: bad object 3fa9c1e77", "fatal: bad object 00b12de4c9aa", True),
        ("fatal: no upstream configured for branch 'a'", "fatal: no upstream configured for branch 'b/c'", True),
        ("zsh:1: command not found: jq", "bash: line 3: jq: command not found", True),
        ("zsh:1: command not found: jq", "zsh:1: command not found: rg", False),
        ("OSError: [Errno 2] No such file or directory: 'a'", "[Errno 2] No such file or directory: '/b/c.md'", True),
        (NO_MODULE, NO_MODULE.replace("/work/shop/app.py", "/srv/x.py").replace("3", "41"), True),
        (NO_MODULE, NO_MODULE.replace("yaml", "numpy"), False),
        (NO_MODULE, "Traceback (most recent call last):", False),
        ("Error: Cannot find module './util'", "Error: Cannot find module 'express'", False),
        ("Error: Cannot find module '@a/kit'", "Error: Cannot find module '@b/ui'", False),
        ("error: request failed with status 404", "error: request failed with status 500", False),
        ("--- FAIL: TestA\n    a_test.go:1: want cart", "go\n--- FAIL: TestA\n    a_test.go:1: disk full", False),
        ("E   assert 1 == 2\nFAILED t.py::test_cart", "E   assert 5 == 6\nFAILED u/t.py::test_cart", True),
        ("E   assert 1 == 2\nFAILED t.py::test_cart", "E   assert 1 == 2\nFAILED t.py::test_login", False),
        ("a.go:1:1: undefined: one\na.go:2:1: undefined: two", "undefined: two", True),
        ("error: ошибка чтения 設定", "設定", True),
        ("error: can't parse 100% of x_y", "can't parse 5% of x_y", True),
        ("error: can't parse 100% of x_y", '% _ " AND', False),
    ],
)
def test_fix_matches_the_same_error_and_no_other(home, cli, known, asked, matches):
    mended(Claude(home), known)
    learned(cli)
    assert len(mentor(cli, "fix", asked)["fixes"]) == matches
    assert ("Not seen" in cli("mentor", "fix", asked).out) != matches


def test_fix_reads_stdin_and_tells_of_an_error_without_a_fix(home, cli, monkeypatch):
    Claude(home).shell("pytest", NO_MODULE, 1)
    learned(cli)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(NO_MODULE.replace("\n", "\r\n").encode("utf-16"))))
    result = mentor(cli, "fix", "-")
    assert (result["seen"], result["fixes"], result["unfixed"][0]["resolved"]) == (1, [], False)
    assert cli("mentor", "fix", " ").code == 1


def test_learning_is_incremental_idempotent_and_free_of_order(home, cli, tmp_path):
    growing = Claude(home, 1).prompt("go").shell("pytest", NO_MODULE, 1)
    mended(Codex(home, 2, start=on(2)), "a.go:1:1: undefined: x", "go get x", "go build")
    assert [mistake["resolved"] for mistake in learned(cli) if mistake["concept"] == "python"] == [False]
    before = mentor(cli, "graph")
    assert (mentor(cli, "learn")["read"], mentor(cli, "learn", "--force")["read"]) == (0, 2)
    assert mentor(cli, "graph") == before

    growing.shell("pip install pyyaml").shell("pytest")
    mended(Pi(home, 3, start=on(1)))
    result = mentor(cli, "learn")
    assert [result[key] for key in ("read", "new", "mistakes", "resolved", "recurring")] == [2, 0, 2, 2, 1]
    afresh = {"XDG_DATA_HOME": tmp_path / "other"}
    mentor(cli, "learn", **afresh)
    ours, theirs = mentor(cli, "graph"), mentor(cli, "graph", **afresh)
    assert (ours["nodes"][1:], ours["edges"]) == (theirs["nodes"][1:], theirs["edges"])


def test_skills_move_with_the_evidence(home, cli):
    log = Claude(home).prompt("go").shell("pytest", NO_MODULE, 1).shell("cat x", "cat: x: No such file", 1)
    learned(cli)
    assert weights(cli) == {"python": 0.4, "shell": 0.5}
    mentor(cli, "chat", "--topic", "python", "--feedback", "down")
    log.shell("pip install pyyaml").shell("pytest")
    learned(cli)
    assert weights(cli)["python"] == round(3.5 / 6 - 0.05, 4)
    for day in range(5, 25):
        Claude(home, day, start=on(day)).prompt("more").shell("pytest")
    learned(cli)
    opening, mastered = mentor(cli, "start"), weights(cli)["python"]
    assert (opening["strength"], opening["current_focus"]) == ("python", "python")

    mentor(cli, "forget")
    mentor(cli, "learn", "--force")
    assert skills(cli)["python"]["status"] == "decaying"
    Claude(home, 26, start=on(26)).prompt("again").shell("pytest")
    learned(cli)
    assert (skills(cli)["python"]["status"], skills(cli)["python"]["last_practised"][:10]) == ("mastered", on(26)[:10])
    assert weights(cli)["python"] > mastered


def test_a_later_session_resolves_and_a_recurrence_reopens(home, cli):
    Claude(home, 1, start=on(1)).prompt("go").shell("pytest", NO_MODULE, 1)
    Claude(home, 2, cwd="/work/other", start=on(2)).prompt("go").shell("pytest")
    assert [mistake["resolved"] for mistake in learned(cli)] == [False]
    Codex(home, 3, start=on(3)).prompt("go").shell("touch unrelated").shell("pytest")
    assert [(mistake["resolved"], mistake["steps"]) for mistake in learned(cli)] == [(True, [])]
    Pi(home, 4, start=on(4)).prompt("go").shell("pytest", NO_MODULE, 1).shell("pytest", NO_MODULE, 1)
    assert [(mistake["resolved"], mistake["times"]) for mistake in learned(cli)] == [(False, 2)]


def test_a_concept_left_for_a_year_is_deprecated_and_stays_forgotten(home, cli):
    old = mended(Claude(home, 1, start="2024-01-01T09:00:00"))
    Claude(home, 2).prompt("go").shell("go test")
    learned(cli)
    assert mentor(cli, "forget")["removed"] == [{"concept": "python", "mistakes": 1}]
    old.reply("one more word")
    assert (learned(cli), list(skills(cli))) == ([], ["go"])
    assert mentor(cli, "learn", "--force")["mistakes"] == 1


def test_a_forks_copy_is_not_a_recurrence(home, cli):
    for number, day in ((1, 1), (2, 9)):
        log = Claude(home, number, start=on(day))
        log.call_id = iter(f"toolu_01AbCdEfGhIjKlMnOp{at}" for at in range(3)).__next__
        mended(log)
    mended(Claude(home, 1, subagent="a", start=on(2)), "error: the helper's own")
    assert sorted((mistake["times"], mistake["last_seen"][:10]) for mistake in learned(cli)) == [
        (1, on(1)[:10]),
        (1, on(2)[:10]),
    ]
    assert mentor(cli, "fix", YAML)["seen"] == 1


def test_an_address_follows_a_rewind_without_learning_again(home, cli):
    log = Claude(home).talk("first", "ok")
    fork = log.tip
    mended(log.talk("a detour", "ok"))
    end = log.tip
    learned(cli)
    address = f"dejavu://claude/{log.id}"
    assert mentor(cli, "fix", YAML)["fixes"][0]["address"] == address + "#event-6"
    log.tip = fork
    log.talk("another way", "ok")
    assert mentor(cli, "fix", YAML)["fixes"][0]["address"] == address
    assert learned(cli)[0]["address"] == address
    log.tip = end
    log.talk("back again", "ok")
    assert mentor(cli, "fix", YAML)["fixes"][0]["address"] == address + "#event-6"


def test_a_moved_transcript_keeps_its_address(home, cli):
    log = mended(Codex(home))
    before = learned(cli)
    (home / ".codex/archived_sessions").mkdir()
    log.path.rename(home / ".codex/archived_sessions" / log.path.name)
    assert nodes(cli, "Mistake") == learned(cli) == before


def test_a_lesson_outlives_its_transcript_and_says_so(home, cli):
    log = mended(Claude(home))
    learned(cli)
    prompt = {"display": "get the tests green", "timestamp": 1772614800000, "project": log.cwd, "sessionId": log.id}
    (home / ".claude/history.jsonl").write_text(json.dumps(prompt) + "\n")
    log.path.unlink()
    assert [(mistake["steps"], mistake["available"]) for mistake in learned(cli)] == [(["pip install pyyaml"], False)]
    assert "the transcript is gone" in cli("mentor", "fix", YAML).out


def test_an_archived_transcript_still_serves(home, cli):
    log = mended(Claude(home))
    assert cli("archive", "save").code == 0
    before = learned(cli)
    log.path.unlink()
    assert nodes(cli, "Mistake") == learned(cli) == before


def test_an_excluded_project_leaves_the_graph(home, cli, env):
    mended(Claude(home))
    learned(cli)
    Path(env.config_folder).mkdir(parents=True)
    Path(env.config_path).write_text('{"excludedProjects": ["shop"]}')
    assert learned(cli) == []
    assert b"pyyaml" not in stored(env)


def test_bad_bytes_and_half_a_line_cost_nothing_else(home, cli):
    log = Claude(home).raw(b"{broken\n").write({"type": "novel"})
    mended(log, "error: caf\udcb2 \u2028 is \x1b]0;title\x07 [/x] \u202eshut", "touch \udcb2")
    whole = Claude(home, 2).shell("pytest", NO_MODULE, 1)
    data = whole.path.read_bytes()
    whole.path.write_bytes(data[:-20])
    assert len(learned(cli)) == 1
    for words in (["graph"], ["fix", "shut"], ["start"], ["chat", "python \udcb2"]):
        ran = cli("mentor", *words, "--no-color")
        assert ran.code == 0
        assert not set(ran.out) & set("\x1b\x07\u202e")
    whole.path.write_bytes(data)
    assert len(learned(cli)) == 2


def test_a_rewritten_transcript_replaces_what_it_taught(home, cli):
    mended(Claude(home))
    learned(cli)
    mended(Claude(home), NO_MODULE.replace("yaml", "toml"))
    assert [mistake["description"][-6:] for mistake in learned(cli)] == ["'toml'"]


def test_a_failed_read_is_reported_and_deletes_nothing(home, cli, monkeypatch):
    log = mended(Claude(home))
    before = learned(cli)
    log.reply("more")
    cli("index", "update")
    with monkeypatch.context() as patch:
        patch.setattr("dejavu._sources.lines.os.fstat", lambda _: (_ for _ in ()).throw(OSError(5, "I/O error")))
        assert [it["error"] for it in mentor(cli, "learn")["skippedStores"]] == [f"cannot read {log}: I/O error"]
    assert nodes(cli, "Mistake") == before
    assert mentor(cli, "learn")["read"] == 1


def test_an_interrupted_learn_keeps_what_it_finished(home, cli, monkeypatch):
    for number in (1, 2):
        mended(Claude(home, number, start=on(number)))
    remember = learn._remember

    def interrupted(*arguments):
        remember(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(learn, "_remember", interrupted)
        patch.setattr(learn, "_COMMIT_SESSIONS", 1)
        assert cli("mentor", "learn").code == 1
    assert [mistake["times"] for mistake in nodes(cli, "Mistake")] == [1]
    assert (mentor(cli, "learn")["read"], mentor(cli, "fix", YAML)["seen"]) == (1, 2)


def test_injected_text_is_never_the_summary(home, cli):
    mended(Claude(home, 1).prompt("<system-reminder>rules</system-reminder>"))
    mended(Claude(home, 2, start=on(5))).title("My own name")
    learned(cli)
    assert [session["summary"] for session in nodes(cli, "Session")] == ["get the tests green", "My own name"]


def test_the_graph_is_private_and_holds_no_secret(home, cli, env):
    key = "-----BEGIN PRIVATE KEY-----\n" + "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7\n" * 3
    log = Claude(home).prompt("x " * 110 + TOKEN).shell(f"T={TOKEN} pytest", f"Error: {'x ' * 108}{TOKEN}", 1)
    edit(log, "a.py", "old", f"{'y ' * 30}{TOKEN}").shell(f"login {TOKEN}").shell("pytest").shell("./show", key, 1)
    assert len(learned(cli)) == 2
    assert b"redacted" in stored(env)
    assert not any(piece.lower().encode() in stored(env).lower() for piece in (TOKEN[:10], "MIIEvQIBAD"))
    if os.name != "nt":
        assert [os.stat(path).st_mode & 0o777 for path in (GRAPH.path(env), env.data_folder)] == [0o600, 0o700]


@pytest.mark.parametrize("key", [TOKEN[4:], "none"])
def test_a_secret_is_masked_where_an_error_repeats_it_bare(home, cli, env, key):
    password = "tigerlily7"
    log = Claude(home).prompt(f"try {password}").shell("cat .env", f"API_KEY={key}")
    mended(log, f"psql: error: password {password} is wrong", f"login {key}", f"psql postgres://u:{password}@h/db")
    (mistake,) = learned(cli)
    assert mistake["steps"] == ["login none" if key == "none" else "login [redacted assignment]"]
    assert not any(it.lower().encode() in stored(env).lower() for it in (password, TOKEN[4:]))


def test_a_purge_removes_the_text_and_what_came_from_the_session(home, cli, env):
    assert purge in STORES.values()
    assert not purge.purge(env, Removal(["x"]))
    assert not GRAPH.exists(env)
    dropped = mended(Claude(home, 1), "error: an unnamed walrus")
    mended(Claude(home, 2), "error: no Project-Heron here")
    mended(Claude(home, 3))
    learned(cli)
    mentor(cli, "chat", "is project-heron python?")
    assert purge.purge(env, Removal(["project-heron"], sessions=[locate(env, dropped.id).session]))
    assert not any(word in stored(env).lower() for word in (b"heron", b"walrus"))
    assert [mistake["steps"] for mistake in nodes(cli, "Mistake")] == [["pip install pyyaml"]]
    assert not purge.purge(env, Removal(["project-heron"]))


def test_a_scrub_reaches_an_instruction_whose_session_is_gone(home, cli, env):
    log = Claude(home).talk("from now on deploy to heron", "ok")
    mentor(cli, "learn")
    log.path.unlink()
    assert b"heron" in stored(env)
    assert cli("scrub", "--all", "--yes", "--no-backup", "--pattern", "heron").code == 0
    assert b"heron" not in stored(env)


def test_a_scrub_reaches_the_graph_and_the_rest_is_learned_again(home, cli, env):
    log = mended(Claude(home)).shell("make", "error: no heron here", 1)
    assert len(learned(cli)) == 2
    ran = cli("scrub", log.id, "--pattern", "heron", "--no-backup", "--json")
    assert (ran.code, ran.json["remaining"]) == (0, [])
    assert b"heron" not in stored(env)
    assert [mistake["steps"] for mistake in learned(cli) if mistake["resolved"]] == [["pip install pyyaml"]]
    assert b"heron" not in stored(env)


@pytest.mark.parametrize("word", ["python", "yaml"])
def test_a_scrub_of_one_session_keeps_what_cannot_be_learned_again(home, cli, word):
    gone, other = mended(Claude(home, 1)), Claude(home, 2).prompt("python reads yaml")
    before = learned(cli)
    gone.path.unlink()
    result = cli("scrub", other.id, "--pattern", word, "--no-backup", "--json").json
    assert [mistake["id"] for mistake in learned(cli)] == [mistake["id"] for mistake in before] != []
    assert [it["path"].endswith("mentor.sqlite") for it in result["remaining"]] == [True]


def test_text_that_is_scrubbed_during_a_learn_does_not_come_back(home, cli, env, monkeypatch):
    log = mended(Claude(home), "error: no heron here")
    remember = learn._remember

    def overtaken(*arguments):
        if b"heron" in (data := log.path.read_bytes()):
            log.path.write_bytes(data.replace(b"heron", b"bird"))
            purge.purge(env, Removal(["heron"]))
        remember(*arguments)

    monkeypatch.setattr(learn, "_remember", overtaken)
    assert [mistake["description"] for mistake in learned(cli)] == ["error: no bird here"]


def test_it_learns_the_same_with_an_index_and_without(home, cli, env, tmp_path):
    mended(Claude(home, 1).think("hm").talk("a", "b"))
    mended(Claude(home, 1, subagent="a", start=on(6)), "error: the helper's own")
    mended(Pi(home, 3, start=on(3)))
    first = Codex(home, 2, start=on(1)).talk("a", "b")
    cut = first.cut()
    mended(first, "error: before the rewind").title("Named elsewhere")
    mended(Codex(home, 2, start=on(2), rollout=9, base=cut), "error: after the rewind")
    assert mentor(cli, "learn", "--no-index")["mistakes"] == 4
    assert mentor(cli, "learn", "--no-index")["read"] == 0
    assert not os.path.exists(os.path.dirname(env.index_path))
    direct = mentor(cli, "graph")
    assert "Named elsewhere" in [node["label"] for node in direct["nodes"]]
    cli("index", "update")
    assert mentor(cli, "learn")["read"] == 0
    mentor(cli, "learn", XDG_DATA_HOME=tmp_path / "other")
    indexed = mentor(cli, "graph", XDG_DATA_HOME=tmp_path / "other")
    assert (direct["nodes"][1:], direct["edges"]) == (indexed["nodes"][1:], indexed["edges"])


def test_a_store_of_unknown_layout_is_reported(home, cli):
    mended(Claude(home, 1))
    unknown = Claude(home, 2).write({"type": "novel"})
    result = mentor(cli, "learn")
    assert (result["mistakes"], [it["path"] for it in result["skippedStores"]]) == (1, [str(unknown)])


def test_workers_learn_what_one_process_does(home, cli, monkeypatch, tmp_path):
    for number, agent in enumerate((Claude, Codex, Pi), 1):
        mended(agent(home, number, start=on(number)))
    alone = learned(cli)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "other"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr("dejavu._base.batches.BATCH_BYTES", 1)
    assert learned(cli) == alone


WRITER = """
import sys
from dejavu._cli.main import main
from dejavu._base.environment import Environment
sys.stdin.read()
codes = [main(["mentor", "learn"], Environment())]
for turn in range(6):
    codes.append(main(["mentor", "chat", f"{sys.argv[1]} {turn}", "--topic=python", "--feedback=down"], Environment()))
    codes.append(main(["mentor", "memify" if turn % 2 else "learn"], Environment()))
sys.exit(max(codes))
"""


def test_two_processes_writing_at_once_lose_nothing(home, cli):
    for number in range(1, 21):
        mended(Claude(home, number, start=on(number)))
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER, name], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
        for name in ("one", "two")
    ]
    for writer in writers:
        writer.stdin.close()
    assert [writer.wait(60) for writer in writers] == [0, 0]
    assert len({session["summary"] for session in nodes(cli, "Session") if session["feedback"] == "down"}) == 12
    assert [mistake["times"] for mistake in nodes(cli, "Mistake")] == [20]
    assert weights(cli) == {"python": round(32 / 44 - 12 * 0.05, 4)}

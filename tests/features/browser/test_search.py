"""What the browser finds, and in which order, through `dejavu ui --json` and the searcher behind it."""

import os
import random
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from datetime import UTC, datetime

import pytest

from dejavu._base.environment import Environment
from dejavu._features.browser import texts
from dejavu._features.browser.history import History
from dejavu._features.browser.report import browse
from dejavu._features.browser.search import Searcher
from dejavu._index.database import open_index
from dejavu._sessions.marks import change_marks
from stores.claude import Claude
from stores.codex import Codex
from stores.pi import Pi

NOW = datetime(2026, 3, 10, 12, tzinfo=UTC).timestamp()


@pytest.fixture
def env(home):
    return Environment(clock=lambda: NOW)


@pytest.fixture
def found(env):
    return lambda text, **options: [hit["id"] for hit in browse(env, text, 50, **options)["hits"]]


def ids(*logs):
    return [log.id for log in logs]


def test_what_the_peer_cannot_find(home, found):
    log = (
        Claude(home)
        .talk("rename useCartTotal", "数据库迁移完成")
        .shell("kubectl undo", "ECONNRESET", 1)
        .think("perhaps")
    )
    for text in (
        "carttot",
        "据库",
        "kubectl in:commands",
        "connreset in:output",
        "perhaps in:thinking",
        "undo cart in:all",
    ):
        assert found(text) == [log.id], text
    assert found("perhaps") == found("cart -据库") == found('"total rename"') == []


def test_injected_text_never_matches_or_names_a_session(home, env):
    Codex(home).message("user", "<environment_context>zebra</environment_context>").talk("real words")
    assert browse(env, "zebra", 5)["hits"] == []
    assert browse(env, "", 5)["hits"][0]["openingPrompt"] == "real words"


def test_a_title_beats_a_prompt_which_beats_a_reply_and_then_the_newer_wins(home, found):
    title = Claude(home, 1, start="2026-01-01T09:00:00").talk("hello", "hi").title("The walrus")
    prompt = Claude(home, 2, start="2026-02-01T09:00:00").talk("name arctic mammals", "hi", "a walrus")
    old, new = (Claude(home, day, start=f"2026-03-0{day}T09:00:00").talk("hello", "a walrus") for day in (3, 4))
    assert found("walrus") == ids(title, prompt, new, old)
    assert found("walrus", newest_first=True) == found("wa") == ids(new, old, prompt, title)


def test_closeness_wins_and_size_does_not(home, found):
    filler = "lorem ipsum dolor " * 40
    huge = Claude(home, 1, start="2026-03-09T09:00:00").talk("hello", "hi", *[f"deploy {filler} timeout {filler}"] * 60)
    near = Claude(home, 2, start="2026-01-02T09:00:00").talk("hello", "hi", "the timeout hit our deploy")
    exact = Claude(home, 3, start="2026-01-01T09:00:00").talk("hello", "hi", "a deploy timeout again")
    assert found("deploy timeout") == ids(exact, near, huge)


def test_filters(home, env, found):
    (home / "api/.git/worktrees/fix").mkdir(parents=True)
    (home / "fix").mkdir()
    (home / "fix/.git").write_text(f"gitdir: {home}/api/.git/worktrees/fix")
    api = Claude(home, 1, home / "api", "2026-03-10T09:00:00").talk("one").tool("Read", {"file_path": "/x/job.yaml"})
    worktree = Codex(home, 2, home / "fix", "2026-03-05T09:00:00").talk("two")
    longer = Pi(home, 3, home / "payments-api", "2026-01-20T09:00:00").talk("three")
    Claude(home, 1, home / "api", subagent="a1").talk("helper")
    change_marks(env, f"dejavu://pi/{longer.id}", pinned=True, add_tags=["release"], name="Zeppelin")
    for text, wanted in {
        "": [longer, api, worktree],
        "source:c": [api, worktree],
        "source:pi,codex -source:pi": [worktree],
        "project:api": [api, worktree],
        "project:paym project:~/fix": [longer, worktree],
        "branch:mai": [api, worktree],
        "since:today": [api],
        "since:1w until:2026-03-05": [worktree],
        "until:2026-01": [longer],
        "file:job.yaml": [api],
        "-file:job.yaml -is:pinned": [worktree],
        "tag:rel is:pinned zeppelin": [longer],
        "source: since:": [longer, api, worktree],
    }.items():
        assert found(text) == ids(*wanted), text
    assert found("is:subagent") == [f"{api.id}/subagents/agent-a1"]
    result = browse(env, "since:2026-02-30", 5)
    assert (result["count"], result["problems"][0].startswith("since:2026-02-30 is ignored")) == (3, True)


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the zone cannot be changed")
def test_dates_are_local(home, found, monkeypatch):
    log = Claude(home, start="2026-03-04T23:30:00").talk("late")
    try:
        with monkeypatch.context() as patch:
            patch.setenv("TZ", "JST-9")
            time.tzset()
            assert (found("since:2026-03-05"), found("until:2026-03-04")) == ([log.id], [])
    finally:
        time.tzset()


def test_a_facet_counts_past_its_own_filter(home, env):
    Claude(home, 1, "/work/api", "2026-03-10T09:00:00").talk("walrus")
    Codex(home, 2, "/work/api", "2026-03-01T09:00:00").talk("walrus")
    Codex(home, 3, "/work/shop", "2026-03-01T09:00:00").talk("walrus")
    Codex(home, 4, "/work/api").talk("nothing")
    facets = browse(env, "walrus source:codex project:api", 5)["facets"]
    counts = {name: {it["value"]: it["count"] for it in facets[name]} for name in ("source", "project", "date")}
    assert counts["source"] == {"claude": 1, "codex": 1}
    assert counts["project"] == {"api": 1, "shop": 1}
    assert counts["date"] == {
        "today": 0,
        "yesterday": 0,
        "past week": 0,
        "past month": 1,
        "past year": 1,
        "Mar 2026": 1,
    }
    assert facets["activity"] == {"days": 1, "counts": [0] * 10 + [1] + [0] * 9}


def test_forks_and_continuations_fold(home, env):
    first = Claude(home, 1).talk("walrus", "yes")
    fork = Claude(home, 2).talk("walrus", "yes", "and more")
    origin = Codex(home, 3).talk("walrus once")
    continued = Codex(home, 4, start="2026-03-05T09:00:00", forked_from_id=origin.id).talk("walrus twice")
    hits = browse(env, "", 5)["hits"]
    assert [[it["id"] for it in (hit, *hit["forks"])] for hit in hits] == [ids(continued, origin), ids(fork, first)]


@pytest.mark.parametrize(
    ("typed", "corrected"),
    [
        ("deplyoment", "deployment"),
        ("timeuot source:claude -deplyo", "timeout source:claude -deplyo"),
        ('"delpoyment timeout"', '"deployment timeout"'),
        ("deplyo", "deploy"),
        ("großenänderung", "grössenänderung"),
        ("xylophone", None),
        ("deploy", None),
    ],
)
def test_the_nearest_spelling(home, env, typed, corrected):
    Claude(home).talk("a deployment timeout", "Größenänderung")
    result = browse(env, typed, 5)
    assert (result.get("correctedQuery"), result["count"]) == (corrected, int(typed != "xylophone"))


def test_the_command_prints_the_screens_results(home, cli):
    log = Claude(home, 1).talk("about kubectl", "noted, kubectl")
    Claude(home, 2, start="2026-03-01T09:00:00").talk("other").shell("kubectl get pods")
    result = cli("ui", "kubectl", "-pods", "--json").json
    assert (result["count"], result["total"], result["commandMatches"]) == (1, 2, 0)
    [hit] = result["hits"]
    assert (hit["matchCount"], hit["matches"]) == (2, [{"role": "user", "text": "about kubectl"}])
    assert hit["resumeCommand"] == f"cd /work/shop && claude --resume {log.id}"
    assert cli("ui", "kubectl", "--json").json["commandMatches"] == 1
    assert "needs a terminal" in cli("ui").err


def test_the_demo_needs_no_history_and_leaves_nothing(home, cli):
    assert "no agent history found" in cli("ui", "--json").err
    result = cli("ui", "--demo", "--json", "-n", 1, XDG_CACHE_HOME=home / "cache").json
    assert (len(result["facets"]["source"]), result["skippedStores"]) == (4, [])
    assert not os.path.exists(result["hits"][0]["path"])
    assert list(home.iterdir()) == []


@pytest.mark.parametrize("held_bytes", [0, 900, 1 << 20])
def test_typing_finds_what_a_naive_scan_does_however_much_is_held(home, env, monkeypatch, held_bytes):
    chance, words = random.Random(5), ["ab", "abc", "bca", "Straße", "cab", "数据", "dd", "x"]
    said = {}
    for number in range(1, 25):
        messages = [" ".join(chance.choices(words, k=3)) for _ in range(chance.randint(1, 3))]
        log = Claude(home, number, start=f"2026-02-{number:02}T09:00:00").talk(*messages)
        said[log.id] = "\0".join(messages).casefold()
    monkeypatch.setattr(texts, "HELD_BYTES", held_bytes)
    history, unheld = History(env), History(env)
    history.refresh(), unheld.load()
    searcher = Searcher(history)
    list(searcher.prepare(history.catalog))
    assert sum(len(entry.text.data) for entry in history.catalog.entries if entry.text) <= held_bytes
    for _ in range(12):
        whole = " ".join(chance.choice(["", "", "-"]) + word for word in chance.sample(words, 3))
        for text in (whole[:end] for end in range(1, len(whole) + 1)):
            results = searcher.search(text).finished()
            query = results.query
            wanted = {
                id
                for id, dialogue in said.items()
                if all(it.casefold() in dialogue for it in query.terms)
                and not any(it.casefold() in dialogue for it in query.excluded)
            }
            listed = {entry.session.id for entry in results.rows}
            assert wanted <= listed, text
            assert all(it in results.answers for it in results.rows if it.session.id not in wanted), text
            assert not any(it.casefold() in said[id] for id in listed for it in query.excluded), text
        fresh = Searcher(unheld).search(whole).finished()
        assert [it.session.id for it in fresh.rows] == [it.session.id for it in results.rows]


def test_a_damaged_index_is_rebuilt_and_an_unusable_one_stood_in_for(home, env, found):
    log = Claude(home).talk("walrus")
    found("")
    with closing(sqlite3.connect(env.index_path)) as connection, connection:
        connection.execute("UPDATE dialogue SET entries = x'00'")
    assert found("walrus") == [log.id]
    env.variables["DEJAVU_INDEX_PATH"] = str(home)
    assert found("walrus") == [log.id]
    assert "temporary index" in env.warnings[0]


def test_looking_at_a_new_index_keeps_its_writers_locks(env):
    with closing(open_index(env.index_path)) as writer:
        writer.execute("UPDATE state SET generation = 1")
        with History(env).look():
            pass
        visit = "import sqlite3, sys; it = sqlite3.connect(sys.argv[1]); it.execute('SELECT * FROM state'); it.close()"
        subprocess.run([sys.executable, "-c", visit, env.index_path], check=True)
        assert os.path.exists(env.index_path + "-wal")


def hits_of(env, text):
    return browse(env, text, 50)["hits"]


def test_a_question_needs_not_every_word_and_a_row_says_what_it_lacks(home, env):
    best = Claude(home, 1).talk("the uploads keep timing out", "I raised the proxy's limit")
    Claude(home, 2).talk("paint the fence", "Painted")
    Claude(home, 3).talk("water the roses", "Watered")
    [hit] = hits_of(env, "why did the upload time out behind nginx")
    assert (hit["id"], hit["missingWords"]) == (best.id, ["behind", "nginx"])
    assert "uploads keep timing" in hit["matches"][0]["text"]
    for strict in ('"behind nginx"', "-proxy", "source:codex"):
        assert hits_of(env, f"why did the upload time out {strict}") == []


def test_a_few_words_list_only_the_sessions_that_have_them_all_if_any_does(home, found):
    both = Claude(home, 1).talk("upload timeout", "ok")
    one = Claude(home, 2).talk("upload icons", "ok")
    assert found("upload timeout") == ids(both)
    assert set(found("upload zeppelin")) == set(ids(both, one))


def test_what_only_a_subagent_said_is_found_under_its_parent(home, env):
    parent = Claude(home).talk("look around", "done")
    Claude(home, subagent="a").talk("explore", "the walrus lives in the cellar")
    for text in ("walrus cellar", "where does the walrus live now"):
        [hit] = hits_of(env, text)
        assert (hit["id"], hit["matches"][0]["subagentId"]) == (parent.id, f"{parent.id}/subagents/agent-a")
    assert hits_of(env, "walrus -around") == []


def test_an_id_or_address_lists_its_session_first(home, found):
    named = Claude(home, 1).talk("hello", "hi")
    mentions = Claude(home, 2).talk(f"see {named.id}", "ok")
    assert found(named.id[:8]) == ids(named, mentions)
    assert found(f"dejavu://claude/{named.id}#event-1") == ids(named)


def test_filters_for_prompts_models_and_changed_files(home, found):
    wrote = Claude(home, 1).prompt("fix the walrus").tool("Write", {"file_path": "/work/shop/a.py", "content": "x"})
    looked = Claude(home, 2).talk("hello", "a walrus").tool("Read", {"file_path": "/work/shop/a.py"})
    looked.tool("Write", {"file_path": "/work/shop/a.py", "content": "x"}, "refused", error=True)
    assert found("walrus in:prompts") == found("changed:a.py") == ids(wrote)
    assert found("read:a.py") == ids(looked)
    assert (len(found("model:model-a")), found("model:other"), len(found("on:2026-03")), found("on:2025")) == (
        2,
        [],
        2,
        [],
    )

"""What leaves the machine, as a server receives it."""

import json
import os
import stat

import pytest

from features.memory.notes import SHOP, keys, names, note, page, raw_page, rules, stored_bytes
from services.servers import failure
from stores.claude import Claude

TOKEN = "ghp_" + "Zq7Lm2Xw9Rt4Vb8Nk3Hs6Jd1Fg5Pc0Ya2Ue7"
PASSWORD = "hV9x2Lq8Zr4Tw"


@pytest.fixture
def run(cli, gemini):
    return lambda *words: cli(*words, "--json", **gemini.variables, DEJAVU_EMBED_BATCH=0)


def test_without_a_key_of_ours_nothing_is_sent(home, cli, gemini):
    Claude(home).talk("the disk", "yes")
    note(home, "a", "the disk")
    keys(home, "# none yet\n\n")
    variables = {**gemini.variables, "DEJAVU_EMBED_KEY": "", "GEMINI_API_KEY": "theirs", "OPENAI_API_KEY": "theirs"}
    for words in (("memory", "search", "disk"), ("memory", "embed", "--status"), ("index", "update")):
        assert cli(*words, **variables).code == 0
    ran = cli("memory", "embed", **variables)
    assert (ran.code, "embed-key" in ran.err, gemini.requests) == (1, True, [])


def test_with_a_key_these_still_send_nothing(home, run, gemini):
    Claude(home).talk("the disk", "yes")
    note(home, "a", "the disk")
    for words in (
        "memory search disk --no-semantic",
        "memory embed --status",
        "memory",
        "memory show shop",
        "find disk",
    ):
        assert run(*words.split()).code == 0
    assert gemini.requests == []


@pytest.mark.parametrize("way", [["memory", "embed"], ["memory", "embed", "--now"], ["index", "update"]])
def test_gated_text_and_secrets_are_neither_sent_nor_stored(home, cli, gemini, way):
    note(home, "open", f"the disk is at postgres://app:{PASSWORD}@db.internal\n# Keys\nthe hushA {TOKEN}")
    note(home, "MEMORY", "disk hushB")
    note(home, "marked", "disk hushC", description="DO NOT READ UNLESS asked")
    note(home, "do not read unless asked", "disk hushD")
    note(home, "titled", "disk hushE", description=TOKEN)
    page(home, "hushF", "disk hushF", gated="no")
    page(home, "hushG DO  NOT READ UNLESS", "disk hushG", title="t")
    raw_page(home, "hushH", "disk hushH")
    assert cli(*way, **gemini.variables).code == 0
    found = cli("memory", "search", "disk", "--json", **gemini.variables)
    assert sorted(names(found)) == ["MEMORY", "do not read unless asked", "marked", "open", "titled"]
    assert "the disk is at postgres://app:[redacted url-password]@" in gemini.received
    for private in ("hush", TOKEN, PASSWORD):
        assert private not in gemini.received
        assert private.encode() not in stored_bytes(home)
    status = cli("memory", "embed", "--status", "--json", **gemini.variables).json
    assert [status["status"][key] for key in ("files", "skippedFiles", "chunks", "withheld")] == [8, 6, 3, 2]
    assert [status["wiki"][key] for key in ("files", "skippedFiles", "chunks")] == [3, 3, 0]


def test_a_gated_page_is_neither_listed_nor_shown(home, cli):
    path = page(home, "plans", "hush", gated="true")
    assert cli("memory", "list", "--wiki", "--json").json == []
    for selector in (path, "wiki:plans"):
        ran = cli("memory", "show", selector)
        assert (ran.code, ran.out, "gated" in ran.err) == (1, "", True)


def test_a_secret_in_the_query_is_masked(home, run, gemini):
    note(home, "a", "the disk")
    assert names(run("memory", "search", "storage", TOKEN)) == ["a"]
    assert gemini.texts[-1] == "task: search result | query: storage [redacted github-token]"


def test_a_page_that_becomes_gated_is_gone_at_once_whatever_its_size_and_time(home, run):
    path = page(home, "plans", "the disk", noted="yes")
    assert names(run("memory", "search", "storage")) == ["plans"]
    before = path.stat()
    page(home, "plans", "the disk", gated="yes")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert names(run("memory", "search", "storage")) == []
    assert b"plans" not in stored_bytes(home)


def test_a_gate_or_rule_that_is_added_during_a_run_is_obeyed(home, run, gemini):
    note(home, "a", "the disk")
    note(home, "b", "hushA")
    page(home, "c", "hushB")

    def change_of_mind(_):
        rules(home, "skip ~/**/b.md")
        page(home, "c", "hushB", gated="true")
        return failure(429)

    gemini.script = [change_of_mind]
    assert run("memory", "embed").json["advance"]["embedded"] == 1
    assert b"hush" not in gemini.requests[1].raw


@pytest.mark.parametrize(
    ("action", "by_keyword", "by_meaning", "kept"),
    [("off", [], [], 1), ("skip", ["a"], [], 0), ("freeze", ["a"], ["a"], 1)],
)
def test_each_rule(home, run, gemini, action, by_keyword, by_meaning, kept):
    note(home, "a", "the disk")
    run("memory", "embed")
    rules(home, f"{action} ~/.claude/projects/{SHOP}/")
    note(home, "a", "now hush")
    assert run("memory", "embed").json["status"]["done"] == kept
    assert names(run("memory", "search", "now", "--no-semantic")) == by_keyword
    found = run("memory", "search", "storage")
    assert (names(found), "the disk" in found.out, "hush" in gemini.received) == (by_meaning, False, False)
    rules(home, "")
    assert run("memory", "embed").json["advance"]["embedded"] == 1


def test_a_gate_beats_a_freeze(home, run):
    note(home, "a", "the disk")
    run("memory", "embed")
    rules(home, "freeze ~/**")
    note(home, "a", "the disk", name="DO NOT READ UNLESS")
    assert run("memory", "embed").json["status"]["chunks"] == 0


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("OFF wiki:T?P*", ["a", "b"]),
        ("off wiki:tips.md", ["a", "b"]),
        ("off ~/.local/**", ["a", "b"]),
        ("off ~/.claude/projects/*/memory/A.md  # why", ["tips", "b"]),
        ("off ~/.claude/projects/*.md", ["tips", "b", "a"]),
        ("off ~/.claude/projects/-my app #2", ["tips", "a"]),
        ("off ~/.claude/\nskip ~/**/a.md", ["tips", "a"]),
    ],
)
def test_patterns(home, cli, text, left):
    note(home, "a", "x")
    note(home, "b", "x", project="-my app #2")
    page(home, "tips", "x")
    rules(home, text)
    assert sorted(names(cli("memory", "search", "x", "--json", XDG_CONFIG_HOME=home / "other"))) == sorted(left)


@pytest.mark.parametrize("text", ["hide ~/x", "off", "off relative/*.md", "off wiki:"])
def test_malformed_rules_stop_everything(home, run, gemini, text):
    note(home, "a", "x")
    rules(home, f"# fine\n{text}")
    for ran in (run("memory", "search", "x"), run("memory", "embed")):
        assert (ran.code, "memory-rules, line 2" in ran.err) == (1, True)
    assert (run("index", "update").code, gemini.requests) == (0, [])


def test_rules_that_are_named_but_missing_stop_everything(home, cli, gemini):
    note(home, "a", "x")
    ran = cli("memory", "embed", **gemini.variables, DEJAVU_MEMORY_RULES="~/rulez")
    assert (ran.code, "rulez" in ran.err, gemini.requests) == (1, True, [])


def test_an_excluded_projects_notes_are_neither_searched_nor_sent(home, run, gemini):
    note(home, "a", "the disk hush")
    note(home, "b", "the disk", project="-work-blog")
    rules(home, "").with_name("config.json").write_text(json.dumps({"excludedProjects": ["shop"]}))
    assert names(run("memory", "search", "disk")) == ["b"]
    assert "hush" not in gemini.received


@pytest.mark.skipif(os.name == "nt", reason="POSIX modes")
def test_the_store_is_private(home, run, env):
    note(home, "a", "the disk")
    run("memory", "embed")
    paths = (env.data_folder, os.path.join(env.data_folder, "vectors.sqlite"))
    assert [stat.S_IMODE(os.stat(path).st_mode) for path in paths] == [0o700, 0o600]


def test_the_status_names_a_service_only_when_one_is_used(cli, gemini):
    assert cli("memory", "embed", "--status").err == "embedding is off\n"
    assert "through a service" in cli("memory", "embed", "--status", **gemini.variables).err


def test_a_password_is_masked_wherever_its_note_repeats_it(home, run, gemini):
    note(home, "a", f"DB_PASSWORD={PASSWORD}\n\n# Logging in\n\nType {PASSWORD} twice.")
    run("memory", "embed")
    assert ("Type [redacted" in gemini.received, PASSWORD in gemini.received) == (True, False)

"""The queue of passages, against servers that answer well and badly."""

import hashlib
import os
import sqlite3
import time
from contextlib import closing

import pytest

from dejavu._base.environment import Environment
from dejavu._base.files import open_private, try_lock
from dejavu._features.memory import notes
from dejavu._features.memory.corpus import Corpus
from dejavu._features.memory.embed import embed
from dejavu._features.memory.store import VECTORS
from dejavu._services import embeddings
from features.memory.notes import SHOP, keys, names, note, page
from services.servers import BAD_GEMINI_KEY, DIMS, SILENCE, Gemini, Reply, failure, vector_of

SUCCEEDED = "BATCH_STATE_SUCCEEDED"


@pytest.fixture
def run(cli, gemini):
    return lambda *words, **variables: cli("memory", *words, "--json", **gemini.variables | variables)


def nonzero(counts):
    return {key: value for key, value in counts.items() if value}


def test_only_what_changed_is_sent(home, run, gemini):
    note(home, "a", "# One\nthe disk\n# Two\nthe login", description="D")
    gone = page(home, "b", "tabs")
    first = run("embed", "--now").json
    assert nonzero(first["sync"]) == {"files": 2, "changedFiles": 2, "chunksAdded": 3}
    assert nonzero(first["advance"]) == {"embedded": 3}
    assert nonzero(first["wiki"]) == {"files": 1, "chunks": 1, "done": 1}
    assert gemini.texts[0] == f"title: a [{SHOP}]: D | text: # One\n\nthe disk"
    assert nonzero(run("embed", "--now").json["advance"]) == {}
    note(home, "a", "# One\nthe disk\n# Two\nthe deploy", description="D")
    gone.unlink()
    sync = run("embed", "--now").json["sync"]
    assert sync == {"files": 1, "changedFiles": 1, "removedFiles": 1, "chunksAdded": 1, "chunksRemoved": 2}
    assert gemini.texts[3:] == [f"title: a [{SHOP}]: D | text: # Two\n\nthe deploy"]
    assert names(run("search", "password")) == []


def test_the_report_as_text(home, cli, gemini):
    note(home, "a", "the disk")
    note(home, "MEMORY", "contents")
    ran = cli("memory", "embed", "--now", **gemini.variables)
    assert ran.out.split("\n")[:-1] == [
        "1 embedded · 0 collected from batches · 0 submitted to a batch · 0 failed",
        "2 files (1 never sent) · 1 chunks: 1 embedded, 0 pending, 0 in batches, 0 to retry, 0 failed, 0 withheld",
        f"wiki ({home / '.local/share/agent-wiki/pages'}): 0 pages (0 never sent) · 0 chunks: 0 embedded, 0 pending, "
        "0 withheld",
    ]
    assert "embedded 1/1" in ran.err


def test_an_openai_server_gets_requests_of_a_hundred_and_may_answer_in_any_order(home, cli, openai):
    note(home, "many", "".join(f"# {at}\nfiller\n" for at in range(100)))
    note(home, "y", "the disk")
    note(home, "z", "the login")
    variables = {**openai.variables, "DEJAVU_EMBED_MODEL": "nomic"}
    assert cli("memory", "embed", "--json", **variables).json["advance"]["embedded"] == 102
    assert openai.requests[1].body == {
        "model": "nomic", "input": [f"y [{SHOP}]\nthe disk", f"z [{SHOP}]\nthe login"], "dimensions": DIMS,
        "encoding_format": "float",
    }  # fmt: skip
    assert names(cli("memory", "search", "storage", "--json", **variables)) == ["y"]


def test_a_batch_is_joined_by_key_and_a_stale_vector_is_discarded(home, run, gemini):
    for stem, text in {"a": "the disk", "b": "the login", "c": "tabs"}.items():
        note(home, stem, text)
    assert nonzero(run("embed").json["status"]) == {"files": 3, "chunks": 3, "submitted": 3, "batches": 1}
    assert nonzero(run("embed").json["advance"]) == {}
    note(home, "c", "the deploy")
    gemini.state = SUCCEEDED
    assert nonzero(run("embed", "--now").json["advance"]) == {"collected": 2, "discarded": 1, "embedded": 1}
    assert [names(run("search", word)) for word in ("storage", "password", "indent")] == [["a"], ["b"], []]


@pytest.mark.parametrize("place", ["response", "response.output"])
def test_results_are_found_in_their_other_places(home, run, gemini, place):
    note(home, "a", "the disk")
    run("embed")
    gemini.state = SUCCEEDED
    output = gemini.job("batches/job0")["metadata"]["output"]
    response = output if place == "response" else {"output": output}
    gemini.script = [Reply(200, {"metadata": {"state": "JOB_STATE_SUCCEEDED"}, "response": response})]
    assert run("embed").json["advance"]["collected"] == 1


@pytest.mark.parametrize("fate", ["BATCH_STATE_FAILED", "JOB_STATE_EXPIRED", "vanished", "overdue"])
def test_what_a_batch_leaves_undone_goes_to_the_standard_endpoint(home, run, gemini, fate):
    note(home, "a", "the disk")
    run("embed")
    if fate == "vanished":
        gemini.jobs.clear()
    elif fate != "overdue":
        gemini.state = fate
    variables = {name: str(value) for name, value in {**os.environ, **gemini.variables}.items()}
    result = embed(Corpus(Environment(variables, clock=lambda: time.time() + 25 * 3600 * (fate == "overdue"))))
    assert (result["advance"]["embedded"], result["status"]["batches"]) == (1, 0)
    assert gemini.cancelled == ["batches/job0"] * (fate == "overdue")


def test_a_job_that_cannot_be_looked_at_stays_open(home, run, gemini):
    note(home, "a", "the disk")
    run("embed")
    gemini.script = [failure(429)]
    result = run("embed").json
    assert (result["status"]["submitted"], "cannot collect" in result["advance"]["notes"][0]) == (1, True)


def test_jobs_are_bounded_in_size(home, run, gemini, monkeypatch):
    monkeypatch.setattr(embeddings, "_MOST_BYTES", 2500)
    for stem in "abc":
        note(home, stem, "é" * 150)
    assert run("embed").json["status"]["batches"] == 2
    assert max(len(request.raw) for request in gemini.requests) <= 2500


def test_a_key_without_batch_access_uses_the_standard_endpoint(home, run, gemini):
    note(home, "a", "the disk")
    gemini.script = [failure(400, "Precondition check failed")]
    advance = run("embed").json["advance"]
    assert (advance["embedded"], "Precondition" in advance["notes"][0]) == (1, True)


def test_a_submission_is_never_repeated(home, run, gemini):
    note(home, "a", "the disk")
    gemini.script = [failure(503)]
    assert (run("embed").json["status"]["pending"], len(gemini.requests)) == (1, 1)


def test_another_model_queues_everything_and_cancels_batches_but_loses_no_vector(home, run, gemini):
    note(home, "a", "the disk")
    run("embed", "--now")
    note(home, "b", "the login")
    run("embed")
    assert run("embed", "--status", DEJAVU_EMBED_DIMS=16).json["status"]["pending"] == 2
    assert run("embed", "--now", DEJAVU_EMBED_MODEL="gemini-embedding-3").json["advance"]["embedded"] == 2
    assert gemini.cancelled == ["batches/job0"]
    assert nonzero(run("embed", "--status").json["status"]) == {"files": 2, "chunks": 2, "done": 1, "pending": 1}


def test_a_batch_is_not_asked_of_another_service(home, run, gemini):
    note(home, "a", "the disk")
    run("embed")
    with Gemini() as other:
        assert run("embed", "--now", **other.variables).json["advance"]["embedded"] == 1
    assert (len(gemini.requests), len(other.requests)) == (1, 1)


def test_a_rejected_passage_is_isolated_and_can_be_retried(home, run, gemini):
    note(home, "a", "the disk")
    note(home, "b", "POISON")
    assert nonzero(run("embed", "--now").json["status"]) == {"files": 2, "chunks": 2, "done": 1, "failed": 1}
    run("embed", "--now")
    assert run("embed", "--status", "--retry-failed").json["status"]["failed"] == 1
    assert len(gemini.requests) == 3
    gemini.script = [Reply(200, {"embeddings": [{"values": vector_of("")}]})]
    assert run("embed", "--now", "--retry-failed").json["status"]["done"] == 2


@pytest.mark.parametrize("refusal", [BAD_GEMINI_KEY, failure(401), failure(403), failure(429)])
def test_the_next_key_is_tried_and_kept(home, run, gemini, refusal):
    note(home, "many", "".join(f"# {at}\nfiller\n" for at in range(101)))
    keys(home, "# mine\none\n\ntwo\nthree\n".encode("utf-16"))
    gemini.by_key = {"one": refusal}
    assert nonzero(run("embed", "--now", DEJAVU_EMBED_KEY="").json["advance"]) == {"embedded": 101}
    assert [request.key for request in gemini.requests] == ["one", "two", "two"]


def test_a_bad_gemini_key_fails_no_passage(home, run, gemini):
    note(home, "a", "the disk")
    gemini.by_key = {"first-key": BAD_GEMINI_KEY}
    result = run("embed", "--now").json
    assert (result["status"]["pending"], "key was refused" in result["advance"]["notes"][0]) == (1, True)


def test_only_embed_waits_for_a_rate_limit(home, cli, run, gemini, pauses):
    note(home, "a", "the disk")
    keys(home, "one\ntwo")
    gemini.by_key = {"one": failure(401), "two": failure(429)}
    variables = {**gemini.variables, "DEJAVU_EMBED_KEY": "", "DEJAVU_EMBED_BATCH": "0"}
    assert "memory embeddings: rate limited" in cli("index", "update", **variables).err
    assert (names(run("search", "disk", **variables)), pauses) == (["a"], [])
    gemini.requests.clear()
    assert "rate limited" in run("embed", **variables).json["advance"]["notes"][0]
    assert (pauses, [request.key for request in gemini.requests]) == ([62] * 3, ["one", *["two"] * 4])


def test_the_wait_that_gemini_asks_for_is_kept(home, run, gemini, pauses):
    note(home, "a", "the disk")
    gemini.script = [Reply(429, {"error": {"details": [{"retryDelay": "37s"}]}})]
    assert (run("embed", "--now").json["advance"]["embedded"], pauses) == (1, [37])


@pytest.mark.parametrize(
    ("reply", "words", "waits"),
    [
        (failure(503, "overloaded"), "HTTP 503: overloaded", [1, 2, 4, 8]),
        (SILENCE, "no answer within", [1, 2, 4, 8]),
        (failure(404, "no such model"), "no such model", []),
        (Reply(200, {"embeddings": []}), "0 vectors for 1 texts", []),
        (Reply(200, {"embeddings": [{"values": [1, 2]}]}), "2 dimensions, not 8", []),
        (Reply(200, {"embeddings": [{"values": ["1"] * DIMS}]}), "not a vector", []),
        (Reply(200, {"embeddings": [{"values": [float("nan")] * DIMS}]}), "not a vector", []),
        (Reply(200, b'{"embeddings": ['), "not a JSON object", []),
    ],
)
def test_a_bad_reply_is_a_note_and_loses_nothing(home, run, gemini, pauses, monkeypatch, reply, words, waits):
    note(home, "a", "the disk")
    run("embed", "--now")
    note(home, "b", "the login")
    gemini.by_key = {"first-key": reply}
    with monkeypatch.context() as patch:
        for name in ("_TIMEOUT", "_HURRIED_TIMEOUT", "_QUERY_TIMEOUT") if reply is SILENCE else ():
            patch.setattr(embeddings, name, 0.03)
        ran = run("embed", "--now")
        assert (ran.code, words in ran.json["advance"]["notes"][0], pauses) == (0, True, waits)
        found = run("search", "login")
    assert (names(found), "keyword only" in found.err, words in found.err) == (["b"], True, True)
    gemini.by_key = {}
    assert nonzero(run("embed", "--status").json["status"]) == {"files": 2, "chunks": 2, "done": 1, "pending": 1}
    assert names(run("search", "storage")) == ["a"]


def test_an_openai_server_is_retried_by_its_own_rules(home, cli, openai, pauses):
    note(home, "a", "the disk")
    openai.script = [failure(409), Reply(500, {"error": "busy"})]
    assert (cli("memory", "embed", "--json", **openai.variables).json["advance"]["embedded"], pauses) == (1, [0.5, 1])


@pytest.mark.parametrize(
    "setting", [("DIMS", "0"), ("DIMS", "8193"), ("DIMS", "x"), ("API", "other"), ("MIN_SIMILARITY", "2")]
)
def test_a_bad_setting_is_named(home, run, setting):
    note(home, "a", "the disk")
    name = f"DEJAVU_EMBED_{setting[0]}"
    ran, found = run("embed", **{name: setting[1]}), run("search", "disk", **{name: setting[1]})
    assert (ran.code, name in ran.err, names(found), name in found.err) == (1, True, ["a"], True)


def test_one_process_advances_at_a_time(home, run, gemini, env):
    note(home, "a", "the disk")
    with open(open_private(VECTORS.path(env) + ".lock")) as lock:
        assert try_lock(lock.fileno())
        assert "another dejavu" in run("embed").json["advance"]["notes"][0]
    assert (len(gemini.requests), run("embed").json["advance"]["submitted"]) == (0, 1)


def test_a_failed_read_is_not_a_deletion_except_for_a_page(home, run, monkeypatch):
    note(home, "a", "the disk")
    page(home, "b", "the disk")
    run("embed", "--now")

    def refuse(path):
        raise PermissionError(13, "Permission denied")

    with monkeypatch.context() as patch:
        patch.setattr(notes, "_read_bytes", refuse)
        ran = run("embed", "--status")
    assert (ran.json["status"]["done"], ran.json["wiki"]["done"], "Permission denied" in ran.err) == (1, 0, True)
    (home / ".claude").rename(home / "away")
    run("embed", "--status")
    (home / "away").rename(home / ".claude")
    assert run("embed", "--status").json["status"]["done"] == 1


def test_vectors_outlive_another_root_and_a_new_index(home, cli, run):
    note(home, "a", "the disk")
    run("embed", "--now")
    (home / "other").mkdir()
    assert run("embed", "--root", "other").json["sync"]["removedFiles"] == 0
    assert cli("index", "rebuild").code == 0
    assert run("embed", "--status").json["status"]["done"] == 1


def test_a_store_from_a_newer_release_is_left_alone(home, run, env):
    note(home, "a", "the disk")
    run("embed", "--now")
    with closing(sqlite3.connect(VECTORS.path(env))) as connection:
        connection.execute("PRAGMA user_version = 99")
    ran, found = run("embed"), run("search", "disk")
    assert (ran.code, "newer dejavu" in ran.err, names(found), "newer dejavu" in found.err) == (1, True, ["a"], True)


#: Never edited: it is what users have on disk.
FORMAT_1 = """PRAGMA application_id = 1684690501; PRAGMA user_version = 1;
CREATE TABLE settings (name TEXT PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE files (path BLOB PRIMARY KEY, root BLOB NOT NULL, digest BLOB NOT NULL);
CREATE TABLE passages (id INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB NOT NULL REFERENCES files ON DELETE CASCADE,
    hash BLOB NOT NULL, withheld INTEGER NOT NULL, UNIQUE (path, hash));
CREATE TABLE batches (name TEXT PRIMARY KEY, space TEXT NOT NULL, service TEXT NOT NULL, sent REAL NOT NULL);
CREATE TABLE vectors (passage INTEGER NOT NULL REFERENCES passages ON DELETE CASCADE, space TEXT NOT NULL,
    state TEXT NOT NULL, batch TEXT, vector BLOB, PRIMARY KEY (passage, space));"""


def test_a_store_of_format_1_is_used_and_nothing_is_paid_for_again(home, run, env, gemini):
    path, root = bytes(note(home, "a", "the disk")), bytes(home / ".claude/projects")
    os.makedirs(env.data_folder)
    with closing(sqlite3.connect(VECTORS.path(env))) as connection, connection:
        connection.executescript(FORMAT_1)
        connection.execute("INSERT INTO files VALUES (?, ?, x'00')", (path, root))
        digest = hashlib.sha256(b"a [-work-shop]\nthe disk").digest()
        connection.execute("INSERT INTO passages VALUES (1, ?, ?, 0)", (path, digest))
        vector = bytes.fromhex("0000803f") + bytes(28)
        connection.execute("INSERT INTO vectors VALUES (1, 'gemini-embedding-2/8', 'done', NULL, ?)", (vector,))
    assert (names(run("search", "storage")), len(gemini.texts)) == (["a"], 1)

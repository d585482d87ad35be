"""Sessions of which only the prompts in history.jsonl are left."""

import json
import os

import pytest

from dejavu._base.errors import DejavuError
from dejavu._sessions.locate import locate
from dejavu._sessions.resume import require_launch
from dejavu._sources import prompt_log
from stores.claude import Claude
from stores.codex import Codex
from stores.log import session_id
from stores.writing import database

NOON = 1_772_625_600


def typed(home, agent, number, text, **fields):
    if agent is Claude:
        record = {"display": text, "timestamp": NOON * 1000, "project": "/work/shop", "sessionId": session_id(number)}
    else:
        record = {"session_id": session_id(number), "ts": NOON, "text": text}
    path = home / f".{agent.__name__.lower()}/history.jsonl"
    path.parent.mkdir(exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.write(json.dumps(record | fields) + "\n")
    return path


def said(cli, number):
    return [message["text"] for message in cli("show", session_id(number), "--json").json["messages"]]


@pytest.mark.parametrize("agent", [Claude, Codex])
def test_prompts_stand_in_for_a_deleted_transcript_at_its_address(cli, env, home, agent):
    transcript = agent(home, 1).talk("fix the kettle", "done")
    typed(home, agent, 1, "fix the kettle")
    [live] = cli("find", "kettle", "--json").json["hits"]
    assert "promptsOnly" not in live and cli("index", "status", "--json").json["files"] == 1

    saved = transcript.path.read_bytes()
    transcript.path.unlink()
    [left] = cli("find", "kettle", "--json").json["hits"]
    assert (left["address"], left["promptsOnly"], left["date"]) == (live["address"], True, "2026-03-04")
    assert "resume" not in left and "resumeCommand" not in left
    assert "· prompts only ·" in cli("search", "kettle").out
    for name in (left["address"], left["path"]):
        shown = cli("show", name)
        assert shown.out == "[user #0]\nfix the kettle\n" and "prompts only" in shown.err
    with pytest.raises(DejavuError, match=r"only its prompts are left.*--in AGENT"):
        require_launch(env, locate(env, left["id"]).session)

    transcript.path.write_bytes(saved)
    assert cli("find", "kettle", "--json").json["hits"] == [live]


def test_a_rollout_that_codex_archives_is_not_deleted(cli, home):
    rollout = Codex(home, 1).talk("kettle").path
    typed(home, Codex, 1, "kettle")
    [before] = cli("search", "kettle", "--json").json["matches"]
    (home / ".codex/archived_sessions").mkdir()
    moved = rollout.rename(home / ".codex/archived_sessions" / rollout.name)
    assert cli("search", "kettle", "--json").json["matches"] == [before | {"path": str(moved)}]


def test_commands_are_not_prompts(cli, home):
    for text in ("/rename Kettle work", "!ls", "/etc/hosts is wrong", "/exit"):
        typed(home, Claude, 1, text)
    typed(home, Claude, 2, "/exit")
    assert said(cli, 1) == ["/etc/hosts is wrong"]
    assert cli("find", "hosts", "--json").json["hits"][0]["title"] == "Kettle work"
    assert "no session is named" in cli("show", session_id(2)).err


def test_pasted_text_is_put_back_where_it_survives(cli, home):
    pastes = {"1": {"content": "inline"}, "2": {"contentHash": "ab12"}, "3": {"contentHash": "../history"}}
    typed(home, Claude, 1, "see [Pasted text #1][Pasted text #2 +9 lines] [Pasted text #3]", pastedContents=pastes)
    (home / ".claude/paste-cache").mkdir()
    (home / ".claude/paste-cache/ab12.txt").write_text("cached")
    assert said(cli, 1) == ["see \ninline\n\ncached\n [Pasted text #3]"]


def test_codex_may_still_know_the_folder(cli, home):
    typed(home, Codex, 1, "kettle")
    with database(home / ".codex/state_5.sqlite", "CREATE TABLE threads (id, cwd)") as state:
        state.execute("INSERT INTO threads VALUES (?, '/work/shop')", (session_id(1),))
    assert cli("find", "kettle", "--json").json["hits"][0]["project"] == "/work/shop"


def test_a_bad_line_costs_only_itself(cli, home):
    log = typed(home, Claude, 1, f'quoting "sessionId":"{session_id(9)}"')
    with log.open("ab") as file:
        file.write(b'{"sessionId":"%s", broken\n\xff\n[]\n{"display":"no id"}\n' % session_id(1).encode())
    typed(home, Claude, 1, "lone \udcb2")
    typed(home, Claude, 1, None)
    with log.open("ab") as file:
        file.write(b'{"sessionId":"%s","display":"half wr' % session_id(1).encode())
    assert said(cli, 1) == [f'quoting "sessionId":"{session_id(9)}"', "lone \ufffd"]
    assert cli("index", "status", "--json").json["files"] == 1


def test_the_log_is_read_only_when_it_or_the_set_of_transcripts_changed(cli, home, monkeypatch):
    live = Claude(home, 1).talk("kettle")
    typed(home, Claude, 2, "kettle")
    cli("index", "update")
    reads, read_file = [], prompt_log.read_file
    monkeypatch.setattr(prompt_log, "_latest", {})
    monkeypatch.setattr(prompt_log, "read_file", lambda path: reads.append(path) or read_file(path))
    live.talk("more")
    assert (len(cli("search", "kettle", "--json").json["matches"]), reads) == (2, [])
    log = typed(home, Claude, 3, "kettle")
    assert (len(cli("search", "kettle", "--json").json["matches"]), reads) == (3, [str(log)])


def test_transcripts_that_cannot_be_listed_are_not_taken_as_deleted(cli, home, monkeypatch):
    folder, listdir = str(Claude(home, 1).talk("kettle").path.parent), os.listdir
    typed(home, Claude, 1, "only typed")

    def refusing(path):
        if path == folder:
            raise PermissionError(13, "Permission denied")
        return listdir(path)

    monkeypatch.setattr(os, "listdir", refusing)
    found = cli("index", "update", "--json").json
    assert (found["files"], [problem["error"] for problem in found["skipped"]]) == (1, ["Permission denied"])

import json
import os
import sys

import pytest

from cli import leaky
from dejavu._base.environment import Environment
from dejavu._base.standing_worker import StandingWorker
from dejavu._search.filters import Filters
from dejavu._search.phrase import search
from services.servers import Jev
from stores.claude import Claude
from stores.codex import Codex

mcp = pytest.importorskip("mcp")
TOKEN = "ghp_" + "r8Kq2LmZ4vXw9TbN6cYd1FhJ5sGa3PeU7oIk"


async def ask(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return json.loads(result.content[0].text)


@pytest.fixture
def server(env):
    from dejavu._mcp.server import build_server

    return build_server(env)


async def test_a_fix_comes_from_what_the_mentor_learned(home, cli, server):
    Claude(home).shell("pytest", "NameError: name 'cart' is not defined", 1).shell("git pull").shell("pytest")
    cli("mentor", "learn")
    async with mcp.Client(server) as client:
        assert (await ask(client, "find_fix", error="name 'cart' is not defined"))["fixes"][0]["steps"] == ["git pull"]
        assert (await ask(client, "find_fix", error="name 'till' is not defined"))["seen"] == 0


async def test_a_lost_file_its_patch_and_the_command_that_deleted_it(home, server):
    log = Claude(home, cwd=home).prompt("add notes")
    for name, text in (("a.txt", "one\r\ntwo"), ("long.txt", "line\n" * 9000)):
        log.tool("Write", {"file_path": str(home / name), "content": text}, "ok")
    log.shell("rm a.txt")
    async with mcp.Client(server) as client:
        assert (await ask(client, "recover_file", path="a.txt"))["content"] == "one\r\ntwo"
        listed = await ask(client, "recover_file", path="a.txt", list_only=True)
        assert [version["change"] for version in listed["versions"]] == ["deleted", "written"]
        assert "-o" in (await client.call_tool("recover_file", {"path": "long.txt"})).content[0].text
        assert (await ask(client, "session_diff", session=log.id))["patchesLeftOut"]
        assert "+one\r\n" in (await ask(client, "session_diff", session=log.id, events="1-2"))["files"][0]["patch"]
        assert (await ask(client, "shell_commands", file="a.txt"))["commands"][0]["command"] == "rm a.txt"
    assert not (home / "a.txt").exists()


async def test_the_sdks_client_drives_the_real_program(home):
    log = Claude(home, cwd=home).talk("add oauth login", "the callback is left to do").shell("pytest", "ECONNRESET")
    before = log.path.read_bytes()
    program = mcp.StdioServerParameters(command=sys.executable, args=["-m", "dejavu", "mcp"], env=dict(os.environ))
    async with mcp.Client(program) as client:
        tools = (await client.list_tools()).tools
        assert {"search_history", "find_sessions", "pack_context", "last_session", "read_session"} <= {
            tool.name for tool in tools
        }
        assert all(tool.annotations.read_only_hint and len(tool.description) > 40 for tool in tools)
        assert all("env" not in tool.input_schema["properties"] for tool in tools)

        (hit,) = (await ask(client, "find_sessions", terms=["oauth", "callback"]))["hits"]
        assert hit["resumeCommand"].endswith(f"claude --resume {log.id}")
        page = await ask(client, "read_session", session=hit["address"], from_event=1)
        assert [event["text"] for event in page["events"]] == ["the callback is left to do"]
        assert (await ask(client, "last_session"))["sessions"][0]["lastRequest"] == "add oauth login"
        assert (await ask(client, "pack_context", terms=["oauth"]))["usedChars"] == 41
        (brief,) = (await ask(client, "pack_context", terms=["oauth"], brief=True))["sessions"]
        assert brief["events"][0] == {"index": 0, "kind": "user", "text": "add oauth login"}
        assert len((await ask(client, "read_session", session=hit["address"], limit=1))["events"]) == 1
        assert len((await ask(client, "search_history", phrase="econnreset", within=["output"]))["matches"]) == 1

        assert (await ask(client, "search_history", phrase="brand new"))["matches"] == []
        Codex(home, 2).talk("brand new", "ok")
        assert len((await ask(client, "search_history", phrase="brand new"))["matches"]) == 1
    assert log.path.read_bytes() == before


async def test_bad_calls_are_errors_that_a_model_can_act_on(home, server):
    log = Claude(home).talk("a", "b")
    async with mcp.Client(server) as client:
        for tool, arguments, message in (
            ("read_session", {"session": "a0000009"}, log.id),
            ("search_history", {"phrase": "a", "since": "whenever"}, "2026-03-04"),
            ("search_history", {"phrase": "a", "limit": 10_000}, "less than or equal to 20"),
            ("pack_context", {"terms": []}, "at least one term"),
        ):
            result = await client.call_tool(tool, arguments)
            assert result.is_error
            assert message in result.content[0].text
        assert (await ask(client, "search_history", phrase="a"))["matches"]


async def test_answers_are_bounded_and_masked(home, server):
    log = Claude(home).talk(*(f"key {TOKEN} \udcff " + "word " * 20_000 for _ in range(9)))
    log.tool("login", {"password": "hT7#kq92LmZx41vb"})
    async with mcp.Client(server) as client:
        for tool, arguments in (
            ("search_history", {"phrase": "key"}),
            ("find_sessions", {"terms": ["key"]}),
            ("pack_context", {"terms": ["key"]}),
            ("last_session", {"anywhere": True}),
            ("read_session", {"session": log.id, "tools": True, "max_chars": 200}),
        ):
            text = json.dumps(await ask(client, tool, **arguments))
            assert len(text) < 14_000
            assert "[redacted" in text
            assert TOKEN not in text
            assert "hT7#" not in text


async def test_no_cut_leaves_a_piece_of_a_credential(home, server):
    crowd = f" {TOKEN}" * 40
    logs = [Claude(home, at + 1).talk(*[f"{'.' * 9 * at}{crowd} needle {'.' * 9 * at}{crowd}"] * 2) for at in range(3)]
    logs[0].title(crowd[1:25]).shell(f"needle {crowd}", f"needle {crowd}")
    async with mcp.Client(server) as client:
        for tool, arguments in (
            ("search_history", {"phrase": "needle", "within": ["dialogue", "commands", "output"]}),
            ("find_sessions", {"terms": ["needle"]}),
            ("recall_sessions", {"description": "where were the needles"}),
            ("pack_context", {"terms": ["needle"], "budget_chars": 900}),
            ("last_session", {"anywhere": True, "budget_chars": 230}),
            ("read_session", {"session": logs[0].id, "tools": True, "max_chars": 230}),
        ):
            text = json.dumps(await ask(client, tool, **arguments))
            assert "[redacted" in text
            assert [at for at in range(len(TOKEN) - 4) if TOKEN[at : at + 5] in text] == [], tool


async def test_a_term_is_not_taken_for_a_key(home, server):
    Claude(home).talk("the title of a ref", "ok")
    async with mcp.Client(server) as client:
        (hit,) = (await ask(client, "find_sessions", terms=["title", "ref"]))["hits"]
    assert list(hit["termCounts"]) == ["title", "ref"]


async def test_a_password_that_is_the_projects_name_leaves_the_command_whole(home, server):
    Claude(home, cwd="/work/payments").talk("use postgres://app:payments@db", "ok")
    async with mcp.Client(server) as client:
        (card,) = (await ask(client, "last_session", anywhere=True))["sessions"]
    assert ("payments" in card["openingPrompt"], "/work/payments" in card["resumeCommand"]) == (False, True)


async def test_masks_count_towards_the_budget(home, server):
    log = Claude(home).talk("redis://app:x7Qz@db " * 30)
    async with mcp.Client(server) as client:
        (event,) = (await ask(client, "read_session", session=log.id, budget_chars=200))["events"]
    assert (len(event["text"]), "x7Qz" in event["text"]) == (200, False)


async def test_recall_stays_local_whatever_key_there_is(home, env, server):
    log = Claude(home).talk("the deploys kept timing out", "A lock was held.")
    with Jev() as jev:
        env.variables |= jev.variables
        async with mcp.Client(server) as client:
            (hit,) = (await ask(client, "recall_sessions", description="why the deploy timeout?"))["hits"]
    assert (hit["id"], jev.requests) == (log.id, [])


def test_without_the_extra_the_error_names_it(cli, monkeypatch):
    monkeypatch.delitem(sys.modules, "dejavu._mcp.server", raising=False)
    monkeypatch.setitem(sys.modules, "mcp.server.mcpserver", None)
    ran = cli("mcp")
    assert (ran.code, "mcp>=" in ran.err) == (1, True)


def test_searches_stay_fresh_when_the_standing_worker_dies(home, env):
    env.worker = StandingWorker()
    log = Claude(home)
    try:
        for count in (1, 2, 3):
            log.prompt("needle")
            assert search(env, "needle", Filters(env))["matches"][0]["count"] == count
            if count == 2:
                assert env.worker.start(len, "abc")() == 3
                assert env.worker.start(os._exit, 1)() is None
    finally:
        env.worker.close()


async def test_codex_names_its_own_session_with_each_call(home, server):
    older = Codex(home, 1, home, "2026-03-01T09:00:00").talk("mend the kettle", "done")
    caller = Codex(home, 2, home, "2026-03-02T09:00:00").talk("what about the kettle?", "looking")
    async with mcp.Client(server) as client:
        assert (await ask(client, "last_session"))["sessions"][0]["id"] == caller.id
        for tool, arguments in (("last_session", {}), ("pack_context", {"terms": ["kettle"]})):
            result = await client.call_tool(tool, arguments, meta={"threadId": caller.id})
            assert [found["id"] for found in json.loads(result.content[0].text)["sessions"]] == [older.id]


async def test_tools_take_a_branch_or_a_pull_request(home, server):
    log = Claude(home, 1).on("kettle").talk("mend the kettle's thermostat", "done").link("https://x.example/a/b/pull/3")
    Claude(home, 2).talk("sell the kettle", "done")
    async with mcp.Client(server) as client:
        for chosen in ({"branch": "origin/kettle"}, {"pr": 3}, {"pr": "#3"}):
            hits = (await ask(client, "find_sessions", terms=["kettle"], **chosen))["hits"]
            assert [hit["id"] for hit in hits] == [log.id]
            assert "> mend the kettle's thermostat" in (await ask(client, "work_overview", **chosen))["note"]


async def test_no_tool_returns_a_credential(home, cli):
    from dejavu._mcp.server import build_server

    log = leaky.plant(home)
    cli("mentor", "learn")
    uses = {
        "search_history": {"phrase": leaky.PASSWORD, "within": ["dialogue", "commands", "output"]},
        "find_sessions": {"terms": ["walrus"]},
        "recall_sessions": {"description": "the walrus database"},
        "pack_context": {"terms": ["walrus"]},
        "last_session": {"anywhere": True},
        "read_session": {"session": log.id, "tools": True, "max_chars": 85},
        "session_overview": {"session": log.id},
        "work_overview": {"branch": "main"},
        "work_journal": {"since": "2026-01-01"},
        "who_wrote": {"path": "shop/db.py:1-6"},
        "find_fix": {"error": leaky.ERROR},
        "shell_commands": {"terms": ["walrus"]},
        "recover_file": {"path": "shop/db.py", "list_only": True},
    }
    refused = {"recover_file": {"path": "shop/db.py"}, "session_diff": {"session": log.id}}
    async with mcp.Client(build_server(Environment())) as client:
        assert {tool.name for tool in (await client.list_tools()).tools} == {*uses, *refused}
        for tool, arguments in refused.items():
            result = await client.call_tool(tool, arguments)
            assert result.is_error and not leaky.leaks(str(result.content)), tool
        for tool, arguments in uses.items():
            answer = json.dumps(await ask(client, tool, **arguments))
            assert "[redacted " in answer and not leaky.leaks(answer), tool

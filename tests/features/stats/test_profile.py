import pytest

from dejavu._features.stats.script_calls import call_sites
from stores.claude import Claude
from stores.codex import Codex


def test_metrics_quote_nothing(home, cli):
    log = Claude(home).prompt("private")
    log.tool("Read", {"a": "private", "b": 2}, "😀" * 6).tool("Read", {"b": 2, "a": "private"}, "private", error=True)
    log.result("call_2", "again").tool("mcp.clock__sleep", {}).tool("await", {}).result("nobody", "xy")
    log.blocks({"type": "tool_use", "id": "open", "name": "Read", "input": {}})
    ran = cli("profile", log.id, log, "--output-threshold", "7", "--json")
    (session,) = ran.json["sessions"]
    assert session["metrics"] == {
        "toolCalls": 5, "toolResults": 6, "repeatedCalls": 1, "errorFlaggedResults": 2, "outputCharacters": 26,
        "oversizedResults": 1, "unmatchedResults": 1, "callsWithoutResults": 1, "observationCalls": 1,
        "wrapperCalls": 0, "nestedCallSites": 0, "wrappersWithoutRecognizedSites": 0,
    }  # fmt: skip
    assert session["tools"][0] == {"name": "Read", "calls": 3, "outputCharacters": 24, "errorFlaggedResults": 2}
    assert [tool["name"] for tool in session["tools"][1:]] == ["await", "mcp.clock__sleep"]
    assert session["repeats"] == [{"tool": "Read", "eventIds": [1, 3]}]
    assert session["calls"][1] == {
        "eventId": 3, "tool": "Read", "timestamp": "2026-03-04T09:00:04.000Z", "resultEventIds": [4, 5],
        "outputCharacters": 12, "errorFlagged": True, "nestedCallSites": [], "repeatOf": 1,
        "firstResultLatencyMs": 1000,
    }  # fmt: skip
    assert (ran.json["matchedSessions"], len(ran.json["limitations"])) == (1, 4)
    text = cli("profile", log.id).out
    assert "5 calls · 6 results · 26 output characters\n1 repeats · 0 results > 10000 chars" in text
    assert "  repeat Read: #1, #3\n" in text
    assert "private" not in ran.out + text


def test_wrappers(home, cli):
    log = Codex(home).prompt("go")
    for at, script in enumerate(("await tools.shell({}); tools.shell(1)", "1 + 1")):
        log.item("custom_tool_call", name="exec", input=script, call_id=f"c{at}")
    (session,) = cli("profile", log, "--json").json["sessions"]
    assert [call["nestedCallSites"] for call in session["calls"]] == [["shell", "shell"], []]
    assert [session["metrics"][key] for key in ("wrapperCalls", "wrappersWithoutRecognizedSites")] == [2, 1]


@pytest.mark.parametrize(
    ("script", "sites"),
    [
        ("tools . a (); mytools.b(); tools.c; tools['d'](); x.tools.e()", ["a", "e"]),
        ("// tools.a()\n/* tools.b() */ tools.c()", ["c"]),
        ("'tools.a()'; \"\\\" tools.b()\"; 'http://x'; tools.c()", ["c"]),
        ("`tools.a() ${ {x: `}${tools.b()}`} } tools.c()`; tools.d()", ["d"]),
        ("x = /[/']tools.a()/g; tools.b(); return /\"/.test(y) && tools.c()", ["b", "c"]),
        ("x = a / tools.a() / f() / tools.b(); i++ / tools.c()", ["a", "b", "c"]),
        ("tools.a(); `never closed tools.b()", ["a"]),
        ("tools.a(); /* never closed tools.b()", ["a"]),
    ],
)
def test_call_sites_outside_comments_and_literals(script, sites):
    assert call_sites(script) == sites


def test_a_project_newest_first_with_subagents(home, cli):
    old = Claude(home, 1, home / "shop", "2026-03-01T09:00:00").shell("ls").talk("a", "b")
    child = Claude(home, 1, home / "shop", "2026-03-03T09:00:00", subagent="x").talk("a", "b")
    Claude(home, 2, "/other").talk("a", "b")
    assert [it["path"] for it in cli("profile", "--project", "~/SHOP", "--json").json["sessions"]] == [
        str(child),
        str(old),
    ]
    result = cli("profile", "--project", "shop", "--limit", "1", "--json").json
    assert (result["matchedSessions"], result["omittedSessions"], len(result["limitations"])) == (2, 1, 5)
    ran = cli("profile", "--project", "shop", "--since", "2026-03-04", "--json")
    assert (ran.code, ran.json["sessions"]) == (0, [])


def test_an_unreadable_session_is_exit_1_with_the_report(home, cli):
    log = Claude(home).talk("a", "b")
    ran = cli("profile", log, home / "gone.jsonl", "--json")
    assert (ran.code, len(ran.json["sessions"]), ran.json["matchedSessions"]) == (1, 1, 2)
    assert [entry["path"] for entry in ran.json["diagnostics"]] == [str(home / "gone.jsonl")]


@pytest.mark.parametrize("words", [(), ("--since", "1d"), ("a0000001", "--project", "x"), ("b0000001",)])
def test_errors_print_no_report(home, cli, words):
    Claude(home).talk("a", "b")
    ran = cli("profile", *words)
    assert (ran.code, ran.out) == (1, "")

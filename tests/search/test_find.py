import random

from stores.claude import Claude
from stores.codex import Codex
from stores.pi import Pi


def ids(cli, *words):
    return [hit["id"] for hit in cli("find", "--json", *words).json["hits"]]


def test_a_prompt_outweighs_a_reply_and_a_message_counts_once(home, cli):
    asked = Claude(home, 1).talk("deploy deploy deploy", "timeout")
    told = Codex(home, 2).talk("hello", "deploy timeout", "more", "deploy")
    found = cli("find", "Deploy", "timeout", "DEPLOY", " ", "--json").json
    assert found["terms"] == found["requiredTerms"] == ["Deploy", "timeout"]
    assert ([hit["id"] for hit in found["hits"]], found["total"]) == ([asked.id, told.id], 2)
    assert [type(hit["score"]) for hit in found["hits"]] == [int, int]
    assert found["hits"][1]["termCounts"]["Deploy"] == {"user": 0, "assistant": 2}
    assert [match["role"] for match in found["hits"][0]["matches"]] == ["user"]


def test_without_a_full_match_the_best_subset_is_required(home, cli):
    best = Claude(home, 1).prompt("fig plum")
    Claude(home, 2).talk(*["pear"] * 9)
    found = cli("find", "fig", "pear", "plum", "--json").json
    assert (found["requiredTerms"], [hit["id"] for hit in found["hits"]]) == (["fig", "plum"], [best.id])
    assert "only 2 of 3 terms" in cli("find", "fig", "pear", "plum").out


def test_user_requires_the_term_in_a_prompt(home, cli):
    asked = Claude(home, 1).prompt("fig")
    Claude(home, 2).talk(*["hello", "fig"] * 9)
    assert ids(cli, "fig", "--user") == [asked.id]


def test_no_cap_on_candidates(home, cli):
    for number in range(45):
        Pi(home, number).prompt("fig")
    assert len(ids(cli, "fig", "-n", 99)) == 45


def test_a_resumed_session_is_dated_by_its_messages(home, cli):
    resumed = Codex(home, 1, start="2025-01-01T00:00:00").prompt("fig").at("2026-06-01T00:00:00").prompt("fig")
    Codex(home, 2, start="2026-03-01T00:00:00").prompt("fig")
    assert ids(cli, "fig", "--since", "2026-05-01") == [resumed.id]


def test_a_project_is_named_by_a_part_of_its_path(home, cli):
    log = Claude(home, 1, cwd=home / "code/Shop").prompt("fig")
    Claude(home, 2, cwd=home / "code/blog").prompt("fig")
    for project in ("shop", "code-shop", "~/code/Shop", str(home / "code/Shop") + "/"):
        assert ids(cli, "fig", "-p", project) == [log.id]


def test_a_linked_worktree_belongs_to_its_repository(home, cli):
    (own := home / "shop/.git/worktrees/wip").mkdir(parents=True)
    (own / "commondir").write_text("../..\n")
    (home / "elsewhere").mkdir()
    (home / "elsewhere/.git").write_text(f"gitdir: {own}\n")
    log = Claude(home, cwd=home / "elsewhere").prompt("fig")
    assert ids(cli, "fig", "-p", "shop") == [log.id]


def test_file_finds_reads_commands_and_patches_but_not_mentions(home, cli):
    patch = "*** Begin Patch\n*** Update File: src/cart.py\n@@\n-a\n+b\n*** End Patch"
    touching = [
        Claude(home, 1).prompt("Look").tool("Read", {"file_path": "/work/shop/src/cart.py"}),
        Pi(home, 2).prompt("fig").shell("sed -n 1p ./src/cart.py"),
        Codex(home, 3).prompt("Edit").item("custom_tool_call", name="apply_patch", input=patch),
    ]
    Claude(home, 4).prompt("fig src/cart.py").tool("Write", {"file_path": "notes.md", "content": "src/cart.py"})
    Claude(home, 5).prompt("fig").tool("Read", {"file_path": "/work/shop/src/old_cart.py"})
    assert sorted(ids(cli, "--file", "cart.py")) == [log.id for log in touching]
    assert ids(cli, "fig", "--file", "src/cart.py") == [touching[1].id]
    assert ids(cli, "--file", "/other/src/cart.py") == []


def test_the_text_form(home, cli):
    log = Claude(home).talk("A fig?", "No fig.")
    lines = cli("find", "fig").out.splitlines()
    assert lines[:3] == ["Found 1 session for fig:", "", "2026-03-04 · claude · /work/shop · main · fig×2(u1)"]
    assert {"  [user #0] A fig?", f"Resume: cd /work/shop && claude --resume {log.id}"} <= set(lines)


def test_a_limit_only_cuts_the_list(home, cli):
    chance = random.Random(5)
    for number in range(40):
        texts = [" ".join(chance.choices(["fig", "plum", "pear"], k=chance.choice([1, 9]))) for _ in range(9)]
        Pi(home, number).talk(*texts[: chance.randrange(1, 9)])
    for words in (["fig"], ["fig", "plum"], ["fig", "absent"], ["plum pear", "fig"], ["pear", "plum", "--user"]):
        everything = ids(cli, *words, "-n", 99)
        assert [ids(cli, *words, "-n", limit) for limit in (1, 3)] == [everything[:1], everything[:3]]


def test_a_long_session_does_not_win_by_mentioning_everything(home, cli):
    about = Claude(home, 1).talk("the upload timeout is too short", "Raised it")
    Claude(home, 2).talk(*(f"chore {at} " + "filler " * 200 + ("upload" if at % 2 else "timeout") for at in range(30)))
    assert cli("find", "upload", "timeout", "--json").json["hits"][0]["id"] == about.id
    assert "Found 1 of 2 sessions" in cli("find", "upload", "-n", "1", "--provider", "claude").out


def test_an_excerpts_event_can_be_shown(home, cli):
    log = Claude(home).talk(*(f"message {at}" for at in range(20))).shell("make walrus")
    [match] = cli("find", "message 12", "--json").json["hits"][0]["matches"]
    shown = cli("show", f"{log.id[:8]}#event-{match['event']}", "--json").json["messages"]
    assert [message.get("event") for message in shown] == [None, *range(9, 16), None]
    assert "[tool: Bash] make walrus" in cli("show", log.id, "--around", "walrus").out


def test_a_limit_may_be_attached_to_its_flag(home, cli):
    for number in (1, 2):
        Claude(home, number).talk(f"A fig {number}?")
    assert len(cli("find", "fig", "-n1", "--json").json["hits"]) == 1
    assert cli("find", "fig", "-n", "9" * 5000).code == 0
    for number in ("0x10", "1e3", "5.0", "0"):
        assert "needs a whole number" in cli("find", "fig", "-n", number).err

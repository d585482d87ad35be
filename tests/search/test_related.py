from stores.claude import Claude
from stores.codex import Codex
from stores.pi import Pi

SHOP = "/work/shop"


def touching(log, *paths):
    log.prompt(f"task {log.id}")
    for path in paths:
        log.tool("Read", {"file_path": path})
    return log.reply("done")


def reasons(ran):
    return {card["id"]: card["reasons"] for card in ran.json["sessions"]}


def test_lineage_then_rare_files_then_the_project(home, cli):
    own = touching(Codex(home, 1), "README.md", f"{SHOP}/auth.py", "/etc/hosts")
    fork = touching(Codex(home, 2, forked_from_id=own.id))
    child = touching(Codex(home, 3, parent_thread_id=own.id))
    patch = "*** Begin Patch\n*** Update File: auth.py\n-a\n+b\n*** End Patch"
    rare = Codex(home, 4).prompt("fix it").item("custom_tool_call", name="apply_patch", input=patch, call_id="c")
    common = touching(Claude(home, 5), f"{SHOP}/README.md")
    elsewhere = touching(Pi(home, 6, "/work", "2026-01-01T09:00:00"), "shop/README.md")
    outside = touching(Pi(home, 7, "/other", "2026-02-01T09:00:00"), "/etc/hosts")
    neighbour = touching(Claude(home, 8), "cart.py")
    touching(Claude(home, 9, "/work/blog"), "auth.py", "README.md")
    touching(Claude(home, 8, subagent="x"), "auth.py")
    assert list(reasons(cli("related", own.id, "--json")).items()) == [
        (fork.id, ["continues or forks this session", "same project"]),
        (rare.id, ["same files: auth.py", "same project"]),
        (outside.id, ["same files: /etc/hosts"]),
        (common.id, ["same files: README.md", "same project"]),
        (elsewhere.id, ["same files: README.md"]),
        (neighbour.id, ["same project"]),
        (child.id, ["a subagent of this session", "same project"]),
    ]
    assert reasons(cli("related", fork, "-n", "1", "--json")) == {
        own.id: ["this session continues or forks it", "same project"]
    }
    assert list(reasons(cli("related", own.id, "-s", "pi", "--since", "2026-01-15", "--json"))) == [outside.id]
    assert "Related: started this subagent; same project\n" in cli("related", child.id).out


def test_a_worktree_shares_its_repositorys_files(home, cli):
    (home / "app/.git").mkdir(parents=True)
    (home / "fix").mkdir()
    (home / "fix/.git").write_text(f"gitdir: {home}/app/.git/worktrees/fix\n")
    own, other = touching(Claude(home, 1, home / "app"), "a.py"), touching(Claude(home, 2, home / "fix"), "a.py")
    assert reasons(cli("related", own.id, "--json")) == {other.id: ["same files: a.py", "same project"]}


def test_none_and_unknown(home, cli):
    log = touching(Claude(home))
    assert cli("related", log.id).out == "No related sessions.\n"
    ran = cli("related", "a0000009")
    assert (ran.code, log.id in ran.err) == (1, True)

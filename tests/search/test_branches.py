"""Choosing sessions by branch and by pull request."""

import sqlite3

import pytest

import dejavu
from dejavu._index.query import query_index
from dejavu._search.ties import Ties, families_of
from stores.claude import Claude
from stores.codex import Codex

PULL = "https://github.com/acme/shop/pull/12"


def found(cli, *words):
    return {hit["id"] for hit in cli("find", "tax", "-n", "20", "--json", *words).json["hits"]}


def sessions_read(home):
    [path] = home.rglob("*.derived")
    connection = sqlite3.connect(path)
    [(count,)] = connection.execute("SELECT count(*) FROM readings")
    connection.close()
    return count


@pytest.fixture
def logs(home):
    opener = Claude(home, 1).talk("add tax", "ok").on("feat/tax").reply("on it")
    opener.shell("gh pr create --title 'Add tax'", PULL)
    switcher = Codex(home, 2).prompt("tax again")
    switcher.shell("git switch feat/tax", "Switched to branch 'feat/tax'")
    reviewer = Claude(home, 3).prompt("review the tax").shell("gh pr comment 12 -b ok").link(PULL)
    namesake = Claude(home, 4, cwd="/work/blog").on("feat/tax").talk("a post on tax", "ok")
    reader = (
        Claude(home, 5).prompt("tax log").shell("git log; cat notes; git commit --help", "see [feat/tax 1234567] x")
    )
    Claude(home, 6).talk("tax rates", "ok")
    return opener, switcher, reviewer, namesake, reader


@pytest.mark.parametrize("name", ["feat/tax", "origin/feat/tax", "refs/heads/feat/tax", " refs/remotes/up/feat/tax"])
def test_a_session_belongs_to_every_branch_it_worked_on(logs, cli, name):
    opener, switcher, _, namesake, _ = logs
    assert found(cli, "--branch", name) == {opener.id, switcher.id, namesake.id}
    assert found(cli, "--branch", name, "-p", "shop", "--no-index") == {opener.id, switcher.id}


def test_only_sessions_with_a_hint_are_read(home, logs, cli):
    found(cli, "--branch", "feat/tax")
    assert sessions_read(home) == 2


def test_a_branch_that_is_appended_is_found(logs, cli):
    found(cli)
    logs[2].on("later").reply("more tax")
    assert found(cli, "--branch", "later") == {logs[2].id}
    assert logs[2].id in found(cli, "--branch", "main") & found(cli, "--pr", "12")


@pytest.mark.parametrize("name", ["12", "#12", "PR 12", "shop#12", "Acme/Shop#12", PULL + "/files#diff-1", PULL[8:]])
def test_a_pull_request_has_its_opener_its_links_and_its_head_branch(logs, cli, name):
    assert found(cli, "--pr", name) == {log.id for log in logs[:3]}


def test_the_api_takes_both(logs):
    assert dejavu.find("tax", pr=12)["total"] == dejavu.search("tax", branch="feat/tax")["total"] == 3


def test_a_link_tells_the_head_unless_a_command_named_the_number(home, cli):
    address = "https://gitlab.example/acme/shop/-/merge_requests/7"
    first = Claude(home, 1).on("vat").talk("tax", "ok")
    linked = Claude(home, 2).on("vat").talk("tax", "ok").link(address)
    commenter = Claude(home, 3).on("vat").prompt("tax").shell("gh pr comment 12").link(PULL)
    assert found(cli, "--pr", address + "/diffs") == found(cli, "--pr", "!7") == {first.id, linked.id, commenter.id}
    assert found(cli, "--pr", "12") == {commenter.id}


def test_a_main_line_is_no_head_and_a_reused_branch_is_split(home, cli):
    logs = [Claude(home, day, start=f"2026-03-0{day}T09:00:00").on("fix").talk("tax", "ok") for day in (1, 2, 3, 4)]
    logs[1].shell("gh pr create -t One", PULL)
    logs[3].shell("gh pr create -t Two", PULL + "3")
    release = Claude(home, 5).prompt("tax").shell("gh pr create -t Release", PULL + "4")
    Claude(home, 6).talk("tax", "ok")
    assert [found(cli, "--pr", number) for number in ("12", "123", "124")] == [
        {logs[0].id, logs[1].id},
        {logs[2].id, logs[3].id},
        {release.id},
    ]


def test_a_pasted_address_finds_sessions_that_never_quote_it(home, logs, cli):
    quoting = Claude(home, 9).prompt(f"like {PULL}")
    result = cli(PULL + "/files", "--json").json
    assert [match.get("ofPullRequest") for match in result["matches"]] == [True, True, True, None]
    assert (result["total"], result["matches"][3]["path"]) == (4, str(quoting))
    assert "worked on this pull request" in cli(PULL).out
    assert cli(PULL + "99", "--json").json["total"] == 0


def test_bad_names_say_what_there_is(logs, cli):
    assert cli("find", "tax", "--branch", "feat/tex").err.endswith("Nearest: feat/tax\n")
    assert cli("find", "tax", "--pr", "13").err.endswith("Nearest: acme/shop#12\n")
    assert "cannot read the pull request" in cli("find", "tax", "--pr", PULL.replace("pull", "issues")).err
    assert "not the name of a branch" in cli("find", "tax", "--branch", "").err
    logs[3].link("https://github.com/acme/blog/pull/12")
    assert "--pr acme/blog#12 or --pr acme/shop#12" in cli("find", "tax", "--pr", "12").err
    assert found(cli, "--pr", "12", "-p", "blog") == {logs[3].id}


def test_an_excluded_project_is_never_suggested(home, cli, configure):
    Claude(home, 1, cwd="/work/diary").on("secret-plan").talk("tax", "ok").link(PULL)
    visitor = Claude(home, 2).talk("tax", "ok").link(PULL + "3")
    visitor.shell("cd /work/diary && git switch secret-plot", "Switched to branch 'secret-plot'")
    visitor.on("secret-plot").reply("there", cwd="/work/diary")
    configure(excludedProjects=["/work/diary"])
    for words in (("--branch", "secret"), ("--branch", "secret-plot"), ("--pr", "12"), ("--pr", "123")):
        ran = cli("find", "tax", *words)
        assert ran.code == 1 and "Nearest" not in ran.err


def test_ties_do_not_wait_for_facts(logs, env):
    sessions, _ = query_index(env, ["claude", "codex"], lambda view: list(view.all()))
    ties = Ties(env, families_of(sessions))
    ties.read(wait=False)
    assert (len(ties.on_branch("feat/tax")), len(ties.unread), ties.by_request()) == (2, 4, {})
    ties.read()
    assert (len(ties.on_branch("feat/tax")), ties.unread) == (3, set())
    assert len(ties.by_request()["github.com/acme/shop#12"]) == 3


def test_last_prefers_this_branch(home, cli, monkeypatch):
    head = home / "shop/.git/HEAD"
    head.parent.mkdir(parents=True)
    head.write_text("ref: refs/heads/vat\n")
    monkeypatch.chdir(home / "shop")
    here = Claude(home, 1, cwd=home / "shop").talk("tax", "ok").on("vat").reply("done")
    later = Claude(home, 2, cwd=home / "shop", start="2026-03-05T09:00:00").on("logo").talk("logo", "ok")
    elsewhere = Claude(home, 3).on("far").talk("far", "ok")
    ran = cli("last", "--paths")
    assert ran.out.strip() == str(here) and later.id[:8] in ran.err
    assert cli("last", "--paths", "--branch", "far").out.strip() == str(elsewhere)
    head.write_text("ref: refs/heads/new\n")
    assert cli("last", "--paths").out.strip() == str(later)

import pytest

from dejavu._sources.titles import title_of
from sources.reading import find
from stores.claude import Claude
from stores.codex import Codex


@pytest.mark.parametrize(
    ("prompt", "title"),
    [
        ("Hi! Could you please rename the billing module? It is misleading.", "rename the billing module?"),
        ("Implement the following plan:\n\n# Retry uploads — Implementation Plan\n\nText", "Retry uploads"),
        ("```\nTypeError: x\n```\n$ make\n[12:00] failed\nwhy does **upload** crash", "why does upload crash"),
        ("[Image #1] the `header` overlaps [the logo](https://example.com/a)", "the header overlaps the logo"),
        ("finish https://github.com/acme/shop/pull/53 for me", "finish shop#53 for me"),
        ("fix this:\n\n- uploads time out", "fix this: uploads time out"),
        ("read /very/long/path/" + "deeper/" * 12 + "docs/guide.md aloud", "read docs/guide.md aloud"),
        ("word " * 40, "word " * 14 + "word…"),
        ("修复上传", "修复上传"),
        ("{}", "{}"),
    ],
)
def test_a_title_is_what_the_prompt_asks(prompt, title):
    assert title_of(prompt) == title


def test_a_vague_title_is_completed_by_what_comes_next(home):
    log = Claude(home).talk("commit and push", "Which kettle?")
    assert find(home, "kettle")[0]["title"] == "commit and push"
    log.shell("git commit -m \"$(cat <<'EOF'\nRetry slow uploads\n\nBody\nEOF\n)\"")
    assert find(home, "kettle")[0]["title"] == "commit and push: Retry slow uploads"
    Claude(home, 2).talk("/review", "Which teapot?", "yes", "Well?", "only the upload module")
    assert find(home, "teapot")[0]["title"] == "/review: only the upload module"


def test_a_vague_title_names_a_topic_branch(home):
    Claude(home).prompt("review the changes", gitBranch="retry-uploads").talk("about the kettle lid")
    assert find(home, "kettle")[0]["title"] == "review the changes (retry-uploads)"


def projects(cli):
    return {it["project"]: it["sessions"] for it in cli("stats", "--json").json["projects"]}


def test_worktrees_that_are_gone_count_with_their_repository(home, cli):
    for number, below in enumerate(("", "/.worktrees/3", "/.claude/worktrees/otter/src", ".worktrees/fix")):
        Claude(home, number, f"/away/orchard{below}").talk("Graft it")
    log = Codex(home, 9, "/away/.codex/worktrees/a1/x")
    log.path.write_text(log.path.read_text().replace('"main"', '"main", "repository_url": "git@host:me/orchard.git"'))
    log.talk("Graft it")
    assert projects(cli) == {"/away/orchard": 5}
    log.talk("And again")
    assert len(cli("find", "graft", "-p", "orchard", "-n", 9, "--json").json["hits"]) == 5


def test_one_windows_folder_has_one_name(home, cli):
    for number, folder in enumerate(("C:\\farm", "c:\\farm", "\\\\?\\C:\\farm", "c:/farm")):
        Claude(home, number, folder).talk("Graft it")
    assert projects(cli) == {"C:\\farm": 4}

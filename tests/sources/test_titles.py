import pytest

from dejavu._base.model import Session
from dejavu._sources.sink import Sink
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
        ("word " * 40, "word " * 16 + "word…"),
        ("修复上传", "修复上传"),
        ("{}", "{}"),
        ("<system_instruction>Be brief. Mind the tokens.</system_instruction>\nprune the vines", "prune the vines"),
        ("<task>prune the vines</task>\n<rules>Use sharp shears.</rules>", "prune the vines"),
        ("You are a careful gardener in a walled garden.\n\n## Task\n\nprune the vines", "prune the vines"),
        ("You are an expert gardener. Prune the vines.", "Prune the vines."),
        ("fix this\n```\n$ make\nValueError: no such valve\n```", "fix this: ValueError: no such valve"),
        ("compare\n- sprinkler.go\n- drip_valve.go", "compare sprinkler.go drip_valve.go"),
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
    assert find(home, "kettle")[0]["title"] == "review the changes (retry-uploads): about the kettle lid"


CHORES = [
    "tidy up the failing checks", "CI is red again", "what do you think of this?", "https://example.com/a/b/pull/7",
    "work on FARM-123", "/triage", "$deploy", "carry on with the plan", "bitte die Fehler beheben", "继续修复这个问题",
    "続けてください", "исправь ошибки", "have a look at the shop repo",
]  # fmt: skip


@pytest.mark.parametrize("chore", CHORES)
def test_a_chore_takes_its_subject_from_the_findings_and_then_from_a_commit(home, chore):
    log = Claude(home).prompt(chore).reply("Let me read the kettle, teapot and saucer modules.")
    log.shell("ls").reply("Done. The frost alarm fires twice nightly.")
    assert find(home, "kettle")[0]["title"].endswith(": The frost alarm fires twice nightly")
    log.shell("git commit -m 'fix lint'").shell("git -C . commit -m 'Debounce the frost alarm' && git push")
    assert find(home, "kettle")[0]["title"].endswith(": Debounce the frost alarm")


@pytest.mark.parametrize(
    ("given", "prompt", "shown"),
    [
        ("Fix linting errors", "fix the lint", "Fix linting errors: Debounce the frost alarm"),
        ("Fix linting errors", "the valve timer is unused", "Fix linting errors: the valve timer is unused"),
        ("Valve timer cleanup", "fix the lint", "Valve timer cleanup"),
    ],
)
def test_an_agents_title_is_completed_only_if_it_says_nothing(given, prompt, shown):
    sink = Sink(Session(None, "a.jsonl"))
    sink.note_message("user", prompt, False)
    sink.note_call('gh pr create --title "Debounce the frost alarm" --body "More"')
    sink.session.title = given
    assert sink.session.shown_title == shown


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


@pytest.mark.parametrize(
    ("subject", "title"),
    [
        ("Debounce the frost alarm", "I took screenshots of the garden pages: Debounce the frost alarm"),
        ("Put the gardens into the almanac", "I took screenshots of the garden pages."),
    ],
)
def test_the_start_of_a_long_prompt_is_followed_by_an_outcome_that_it_does_not_name(home, subject, title):
    prompt = "I took screenshots of the garden pages. In them the kettle rings twice each night, which must stop."
    log = Claude(home).prompt(prompt, gitBranch="lisbon").talk("The teapot has a cracked spout", "and a loose lid")
    assert find(home, "kettle")[0]["title"] == "I took screenshots of the garden pages."
    log.shell(f"git commit -m '{subject}'").shell("git commit -m 'Paint the shed green'")
    assert find(home, "kettle")[0]["title"] == title


def test_a_command_whose_name_tells_takes_no_line_of_talk(home):
    Claude(home).talk("/crop-yields", "Forty packets of kettle beans are left.")
    assert find(home, "kettle")[0]["title"] == "/crop-yields"

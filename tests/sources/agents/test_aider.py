import pytest

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, UnreadableError
from dejavu._index.stores import existing_stores
from sources.done import rows
from sources.reading import CHAT, find, injected, read, results, speech, stamps
from stores.aider import HISTORY, write_session
from stores.writing import START, iso, write_json, write_text


def test_a_file_holds_many_sessions_and_an_append_changes_only_its_own(home):
    first = write_session(home, [("user", "Early")])
    second = write_session(home, [("tool", "Aider v1"), *CHAT], start=START + 60)
    before = stamps(home)
    third = write_session(home, [("user", "Two\n<blank>\nlines")], start=START + 120)
    after = stamps(home)
    assert (list(after), after[first], after[second]) == ([first, second, third], before[first], before[second])
    transcript = read(home, second)
    assert (speech(transcript), results(transcript)) == (CHAT, [("aider", "Aider v1", False, None)])
    assert (transcript.session.cwd, transcript.session.started) == (str(home / "app"), iso(START + 60))
    assert speech(read(home, third)) == [("user", "Two\n\nlines")]
    lines = (home / "app" / HISTORY).read_text().split("\n")
    assert lines[transcript.events[-1].ref["line"] - 1] == CHAT[1][1]
    assert [(hit["path"], hit.get("resume")) for hit in find(home, "kettle")] == [(second, None)]


def test_sessions_that_start_in_one_second_stay_apart(home):
    first = write_session(home, [("user", "One")])
    write_session(home, [("user", "Two")])
    assert list(stamps(home)) == [first, f"{first}-2"]
    assert speech(read(home, f"{first}-2")) == [("user", "Two")]


@pytest.mark.parametrize(
    "reply",
    [
        "```md\n#### A heading\n> A quote\n```",
        "````\n```\n#### Nested\n```\n````",
        "```python\ncut short",
        "Edit:\n```\n<<<<<<< SEARCH\na\n=======\nb\n>>>>>>> REPLACE\n```",
    ],
)
def test_code_fences_hold_their_own_marks_and_no_later_turn(home, reply):
    turns = [("user", "Write"), ("assistant", reply), ("user", "Again"), ("assistant", "```\nx\n```")]
    assert speech(read(home, write_session(home, turns))) == turns


@pytest.mark.parametrize("tag", ["think", "thinking-content-1f"])
def test_commands_are_not_prompts_but_questions_are(home, tag):
    reply = f"<{tag}>\nHm\n</{tag}>\n\nFour"
    turns = [("user", "/add a.py"), ("tool", "Added"), ("user", "/ask How many?"), ("user", "How many?")]
    transcript = read(home, write_session(home, [*turns, ("assistant", reply), ("user", "/etc/hosts is odd")]))
    assert speech(transcript) == [("user", "How many?"), ("assistant", "Four"), ("user", "/etc/hosts is odd")]
    assert injected(transcript) == ["/add a.py"]
    assert [event.text for event in transcript.events if event.kind == "thinking"] == ["Hm"]


def test_discovery(home):
    paths = {name: write_text(home / name / HISTORY, "") for name in ("repo", "repo/src", "listed", "unknown")}
    (home / "repo/.git").mkdir()
    write_json(home / ".config/dejavu/config.json", {"aider": {"folders": ["~/listed", "listed", "gone"]}})

    def found(**variables):
        env = Environment({"HOME": str(home), **variables}, cwd=str(home / "repo/src"))
        return {store.path for store in existing_stores(env)}

    assert found() == {paths["repo"], paths["repo/src"], paths["listed"]}
    assert found(AIDER_CHAT_HISTORY_FILE=paths["unknown"]) == {paths["unknown"], paths["listed"]}


@pytest.mark.parametrize("section", [[], {"folders": "~/app"}, {"folders": [1]}, {"folders": [""]}, {"folder": []}])
def test_a_wrong_list_of_folders_is_explained(home, section):
    write_json(home / ".config/dejavu/config.json", {"aider": section})
    with pytest.raises(DejavuError, match=r'config\.json: "aider" must look like'):
        stamps(home)


def test_another_kind_of_file_is_reported(home):
    write_text(home / HISTORY, "Shopping list\n")
    with pytest.raises(UnreadableError, match="unknown layout"):
        stamps(home)


def test_unmarked_lines_of_aiders_own_output_are_no_reply(home):
    text = "# aider chat started at 2026-05-04 10:00:00\n\nDefaults:\n\n"
    text += "#### Tea?  \n\nYes.\n\n> Commit abc tea\nIts body.  \n"
    write_text(home / ".aider.chat.history.md", text)
    [locator] = stamps(home)
    assert speech(read(home, locator)) == [("user", "Tea?"), ("assistant", "Yes.")]


def test_a_model_counts_once_it_has_replied(home):
    turns = [("tool", "Model: one with diff edit format"), ("tool", "Main model: two with whole edit format"), *CHAT]
    assert read(home, write_session(home, turns)).session.models == ["two"]


def test_a_replys_own_headings_and_quotations_are_the_models(home):
    turns = [("user", "Plan"), ("assistant", "#### Steps\n\nOne\n\n> Applied edit to a.py\n\nTwo")]
    locator = write_session(home, [*turns, ("tool", "Tokens: 1k sent")])
    assert (speech(read(home, locator)), rows(home, locator, "edits", "path")) == (turns, [])


@pytest.mark.parametrize(
    "text",
    [
        CHAT[1][1],
        "Add file to the chat? (Y)es/(N)o/(A)ll/(S)kip all/(D)on't ask again [Yes]: all",
        "Run shell command? (Y)es/(N)o/(S)kip all/(D)on't ask again [Yes]: skip",
        "# Fix any errors below, if possible.\n\nE999",
        "# Question: How?\n\n# Relevant docs:\n\nSo.",
    ],
)
def test_what_aider_logs_as_a_prompt_but_nobody_typed(home, text):
    transcript = read(home, write_session(home, [*CHAT, ("tool", "Tokens: 1k sent"), ("user", text)]))
    assert (speech(transcript), injected(transcript)) == (CHAT, [text])


BLOCK = "<<<<<<< SEARCH\nold\n=======\nnew\nmore\n>>>>>>> REPLACE"
APPLIED = ("tool", "Tokens: 1k sent\nApplied edit to src/a.py")


@pytest.mark.parametrize(
    ("reply", "made"),
    [
        (f"src/a.py\n```\n{BLOCK}\n```\n\n```\n{BLOCK}\n```\n\nb.py\n```\n{BLOCK}\n```", ("edit", 4, 2)),
        (f"```python\nsrc/a.py\n{BLOCK}\n```", ("edit", 2, 1)),
        ("**a.py**\n```\none\ntwo\n```\nb.py\n```\nthree\n```", ("edit", 0, 0)),
        ("```diff\n--- src/a.py\n+++ src/a.py\n@@ ... @@\n-old\n+new\n```\n- A list", ("edit", 1, 1)),
        ("*** Begin Patch\n*** Update File: src/a.py\n@@\n-old\n*** End Patch", ("edit", 0, 1)),
        ("In no known notation", ("edit", 0, 0)),
    ],
)
def test_an_applied_edit_has_its_text_from_the_latest_reply(home, reply, made):
    refused = [("assistant", f"src/a.py\n```\n{BLOCK}\n```"), ("tool", "Did not apply edit to src/a.py (--dry-run)")]
    locator = write_session(home, [CHAT[0], *refused, ("assistant", reply), APPLIED])
    assert rows(home, locator, "edits", "event", "path", "action", "added", "removed") == [
        (4, f"{(home / 'app').as_posix()}/src/a.py", *made)
    ]


def test_commits_count_unless_they_were_undone(home, cli):
    subject = "fix: don't shift by 1 << n"
    turns = [*CHAT, APPLIED, ("tool", f"Commit abc1234 {subject}"), *CHAT, ("tool", "Commit def5678 Oops")]
    locator = write_session(home, [*turns, ("user", "/undo"), ("tool", "Removed: def5678 Oops")])
    overview = cli("overview", locator, "--json").json
    assert [(it["hash"], it["subject"], it["event"]) for it in overview["commits"]] == [("abc1234", subject, 2)]
    assert [it["path"] for it in overview["files"]] == ["src/a.py"]


@pytest.mark.parametrize("is_new", [True, False])
def test_blame_gives_aider_a_whole_file_only_if_it_created_it(home, cli, is_new):
    line = "prices = [item.price_in_cents for item in items]"
    path = write_text(home / "app/src/a.py", f"{line}\n")
    creating = [("tool", "src/a.py\nCreate new file? (Y)es/(N)o [Yes]: y")] if is_new else []
    locator = write_session(home, [CHAT[0], ("assistant", f"src/a.py\n```\n{line}\n```"), *creating, APPLIED])
    [found] = cli("blame", path, "--json").json["ranges"]
    assert found.get("session", {}).get("path") == (locator if is_new else None)

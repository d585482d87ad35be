import pytest

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, UnreadableError
from dejavu._index.stores import existing_stores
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

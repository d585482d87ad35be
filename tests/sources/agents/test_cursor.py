import pytest

from sources.reading import CHAT, find, read, resume, speech, stamps
from stores.cursor import message, write_session
from stores.writing import START, iso


def test_wrappers_and_withheld_text_are_left_out(home):
    turns = [
        message("user", "<attached_files>a</attached_files>\n<user_query>\nCount cups\n</user_query>"),
        message("assistant", "[REDACTED]", {"type": "tool_use", "name": "Shell", "input": {"command": "ls"}}),
        message("assistant", "Four\n\n[REDACTED]"),
        {"type": "turn_ended"},
    ]
    transcript = read(home, write_session(home, "a", turns))
    assert [event.body for event in transcript.events] == ["Count cups", '{"command":"ls"}', "Four"]
    assert (transcript.session.started, transcript.session.updated) == (iso(START), iso(START + len(turns)))


@pytest.mark.parametrize("folder", ["my-app/src", "my/app.src"])
def test_the_hash_settles_an_ambiguous_slug(home, folder):
    for candidate in ("my-app/src", "my/app.src"):
        (home / candidate).mkdir(parents=True)
    cwd = str(home / folder)
    assert read(home, write_session(home, "a", CHAT, cwd=cwd)).session.cwd == cwd


def test_without_a_hash_only_a_sole_candidate_is_trusted(home):
    (home / "my-app").mkdir()
    locator = write_session(home, "a", CHAT, cwd=str(home / "my-app"), with_chat=False)
    assert read(home, locator).session.cwd == str(home / "my-app")
    (home / "my/app").mkdir(parents=True)
    assert read(home, locator).session.cwd == ""


def test_a_subagent_is_not_listed(home):
    parent = write_session(home, "a", CHAT)
    child = read(home, write_session(home, "b", CHAT, parent="a"))
    assert (child.session.subagent, child.session.parent, speech(child)) == (True, "a", CHAT)
    assert [hit["path"] for hit in find(home, "kettle")] == [parent]


def test_the_variable(home):
    write_session(home, "a", CHAT)
    moved, folder = write_session(home / "other", "b", CHAT), home / "other/.cursor"
    assert list(stamps(home, CURSOR_CONFIG_DIR=folder)) == [moved]
    command = resume(read(home, moved, CURSOR_CONFIG_DIR=folder))
    assert command == f"CURSOR_CONFIG_DIR={folder} cursor-agent --resume b"

import base64

import pytest

import dejavu
from sources.done import BROKEN, ID, edits, runs
from sources.reading import CHAT, children, find, injected, quoted, read, resume, search, speech, stamps
from stores.crush import call, database_path, list_path, message, part, register, write_session
from stores.writing import write_text

TOKEN = "ghp_" + "Zq7Lm2Xc9Vb4Nn8Kk1Jj5Hh3Gg6Ff0DdSsAa"


def attached(text):
    return part("binary", MIMEType="text/plain; charset=utf-8", Data=base64.b64encode(text.encode()).decode())


def ran_in(folder, **arguments):
    return call("bash", {"command": "ls", **arguments}, "a.py", output="a.py", working_directory=str(folder))


def test_what_crush_adds_is_not_speech(home):
    turns = [
        message("user", CHAT[0][1], attached("Manual")),
        CHAT[1],
        message("assistant", "Kettle was cold", is_summary_message=1),
        ("user", "The previous session was interrupted because it got too long, the initial user request was: `Why`"),
        message("user", part("shell_command", command="ls", output="a.py", exit_code=0)),
        message("assistant", part("finish", reason="error", message="Overloaded")),
    ]
    transcript = read(home, write_session(home, ID, turns))
    assert (speech(transcript), transcript.session.title) == (CHAT, "")
    assert injected(transcript)[:2] == ["Manual", "[Compaction summary]\n\nKettle was cold"]
    assert injected(transcript)[3:] == ["! ls\na.py", "Overloaded"]


def test_the_answers_to_questions_are_the_users_words(home):
    choices = [{"id": "a", "label": "Teal"}, {"id": "b", "label": "Ochre"}]
    questions = [{"question": "Shade?", "choices": choices}, {"question": "Gloss?"}, {"question": "When?"}]
    output = (
        'Q1: Shade?\nUser selected: ["a"]\nUser provided: or mint\n\n'
        "Q2: Gloss?\nUser answered: no\n\nNotes:\n- it glares\n\nQ3: When?\nUser skipped this question"
    )
    locator = write_session(home, ID, call("question", {"questions": questions}, output))
    assert speech(read(home, locator)) == [("user", "Teal\nor mint\nno\nit glares")]


def test_a_commands_end_is_read_from_its_output(home):
    turns = [
        *call("bash", {"command": "make"}, "…", "c1", output=f"{BROKEN}\n\nexit status 2\nExit code 2"),
        *call("bash", {"command": "cat log"}, "…", "c2", output="ran\nExit code 1\n"),
        *call("bash", {"command": "sleep 9"}, "…", "c3", output="\nCommand was aborted before completion"),
        *call("bash", {"command": "rm a.py"}, "user denied permission", "c4", is_error=True),
        *call("bash", {"command": "make all"}, "Background shell started", "c5", background=True, shell_id="001"),
        *call("bash", {"command": "serve"}, "Background shell started", "c6", background=True, shell_id="002"),
        *call("job_output", {}, f"Status: completed\n\n{BROKEN}\n\nExit code 4", shell_id="001", done=True),
    ]
    assert runs(home, write_session(home, ID, turns)) == [
        ("make", 2, True, BROKEN),
        ("cat log", 0, False, "Exit code 1"),
        ("make all", 4, True, BROKEN),
    ]


def test_of_several_replacements_only_those_that_were_made_count(home, cli):
    asked = [{"old_string": "one", "new_string": "1"}, {"old_string": "six", "new_string": "6"}]
    texts = {"old_content": "one\ntwo\n", "new_content": "1\ntwo\n"}
    locator = write_session(home, ID, call("multiedit", {"file_path": "a.py", "edits": asked}, "1 of 2", **texts))
    assert edits(home, locator) == [("a.py", "edit", 1, 1)]
    assert cli("recover", "/work/app/a.py").out == "1\ntwo\n"


def test_a_subagent_is_tied_to_its_call(home):
    parent = write_session(home, ID, call("agent", {"prompt": "Dig"}, "Dug"))
    child = read(home, write_session(home, f"{ID}-0$$agent", [("user", "Dig")], parent_session_id=ID)).session
    assert (children(read(home, parent)), child.parent, child.subagent) == ([child.id], ID, True)


def test_a_reply_that_grows_in_its_row_is_read_again(home):
    write_session(home, ID, [CHAT[0], ("assistant", "It is")])
    assert search(home, "unplugged") == []
    locator = write_session(home, ID, CHAT)
    assert search(home, "unplugged") == [locator]


def test_a_session_ran_in_its_project_or_where_its_first_command_did(home):
    app = home / "app"
    path = app / ".crush/crush.db"
    for turns, folder in (
        ([], app),
        (ran_in(app / "docs"), app / "docs"),
        (ran_in(app / "docs", working_dir="docs"), app),
        (ran_in(home / "before-the-move"), app),
    ):
        transcript = read(home, write_session(home, ID, [*CHAT, *turns], cwd=app / "docs", path=path))
        assert (transcript.session.cwd, resume(transcript)) == (str(folder), f"crush --session {ID}")


def test_a_moved_database_is_resumed_with_its_folder(home):
    expected = f"crush --data-dir {quoted(database_path(home).parent)} --session {ID}"
    assert resume(read(home, write_session(home, ID, CHAT))) == expected


def test_a_session_that_may_be_an_excluded_projects_is_left_out(home, configure):
    configure(excludedProjects=["diary"])
    write_session(home, "unplaced", CHAT, cwd=home / "app")
    write_session(home, "placed", [*CHAT, *ran_in(home / "app")], cwd=home / "app")
    assert len(search(home, "kettle")) == 2
    register(home, home / "diary", database_path(home))
    assert [hit["id"] for hit in find(home, "kettle")] == ["placed"]


@pytest.mark.parametrize(("variable", "below"), [("CRUSH_GLOBAL_DATA", "."), ("XDG_DATA_HOME", "crush")])
def test_a_variable_moves_the_list_of_projects(home, variable, below):
    locator = write_session(home, ID, CHAT)
    write_text(home / "moved" / below / "projects.json", list_path(home).read_text("utf-8"))
    list_path(home).unlink()
    assert (stamps(home), list(stamps(home, **{variable: home / "moved"}))) == ({}, [locator])


@pytest.mark.parametrize(("text", "is_reported"), [('{"projects": [', True), ('{"projects": [7, {"path": 1}]}', False)])
def test_a_list_of_projects_that_cannot_be_read_is_reported(home, text, is_reported):
    path = write_text(list_path(home), text)
    skipped = dejavu.search("kettle", environ={"HOME": str(home)}).get("skippedStores", [])
    assert [problem["path"] for problem in skipped] == [path] * is_reported


def test_a_malformed_message_costs_itself(home):
    bad = [{"role": "user", "parts": value} for value in ('[{"torn', "[7]", None)]
    transcript = read(home, write_session(home, ID, [CHAT[0], *bad, CHAT[1]]))
    assert (speech(transcript), transcript.session.broken) == (CHAT, 3)


def test_a_credential_in_an_attached_file_is_found(home, cli):
    write_session(home, ID, [message("user", "See this", attached(f"key = {TOKEN}\n"))])
    assert len(cli("secrets", "--json").json["findings"]) == 1
    assert cli("scrub", "--all", "--pattern", TOKEN, "--yes", "--json").json["remaining"]

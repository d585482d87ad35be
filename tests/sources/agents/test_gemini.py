import hashlib
from pathlib import Path

import pytest

from dejavu._base.errors import UnreadableError
from sources.reading import CHAT, abandoned, children, injected, quoted, read, results, resume, speech, stamps, usage
from stores.gemini import message, response, write_session
from stores.writing import CWD, write_json, write_lines, write_text

SNAPSHOT = "<state_snapshot>So far</state_snapshot>"
THANKS = "Got it. Thanks for the additional context!"
LATER = [("user", "And now?"), ("assistant", "Warm.")]
COMPACTED = [*CHAT, *LATER, ("user", SNAPSHOT), ("assistant", THANKS), *LATER, {"$patch": {"removeIds": ["m0", "m1"]}}]
SHELL = "run_shell_command"


def calling(*calls, **fields):
    return message("assistant", "", toolCalls=list(calls), **fields)


def test_a_restated_message_appears_once_in_its_first_place(home):
    tokens = {"input": 100, "cached": 30, "output": 5, "thoughts": 2}
    first = message("assistant", "Looking", id="r", model="small", tokens=tokens, thoughts=[{"description": "Hm"}])
    done = {"id": "c", "name": "read_file", "status": "success", "result": [response("c", "read_file", output="text")]}
    turns = [first, ("user", "Meanwhile"), {**first, "toolCalls": [done]}, {"type": "user", "content": done["result"]}]
    transcript = read(home, write_session(home, "a", turns))
    assert [event.text for event in transcript.events] == ["Hm", "Looking", "", "text", "Meanwhile"]
    assert (transcript.events[0].ref, usage(transcript)) == ({"line": 4}, [("small", 70, 7, 30, 0)])


def test_context_and_attached_files_are_left_out(home):
    turns = [
        ("user", "<session_context>Rules</session_context>"),
        {"type": "user", "content": [{"text": "\n<loaded_context>Rules"}, {"text": "Count cups"}]},
        {"type": "user", "content": ["See @a", "the file's text"], "displayContent": [{"text": "See @a"}]},
        {"type": "info", "content": "Update available"},
        {"type": "gemini", "content": [{"text": "Hm", "thought": True}, {"text": "Fo"}, {"text": "ur"}]},
    ]
    events = read(home, write_session(home, "a", turns)).events
    assert [(event.kind, event.text) for event in events] == [
        ("user", "Count cups"),
        ("user", "See @a"),
        ("thinking", "Hm"),
        ("assistant", "Four"),
    ]


def test_a_compaction_loses_nothing_and_repeats_nothing(home):
    transcript = read(home, write_session(home, "a", [*COMPACTED, ("user", "And now?")]))
    assert (speech(transcript), injected(transcript)) == ([*CHAT, *LATER, ("user", "And now?")], [SNAPSHOT])


def test_a_compaction_that_never_ended_hides_no_later_turn(home):
    turns = [("user", SNAPSHOT), ("assistant", THANKS), CHAT[0], message(*CHAT[1], tokens={"input": 1})]
    assert speech(read(home, write_session(home, "a", [*turns, {"$patch": {"removeIds": ["x"]}}]))) == CHAT


@pytest.mark.parametrize(
    ("turns", "kept"),
    [
        ([*CHAT, *LATER, {"$rewindTo": "m2"}], CHAT),
        ([*CHAT, *LATER, {"$rewindTo": "unknown"}], []),
        ([*COMPACTED, {"$rewindTo": "m6"}], CHAT),
        ([*CHAT, *LATER, {"$set": {"messages": [{"id": "m0"}, {"id": "m1"}]}}], CHAT),
    ],
)
def test_undone_turns_are_abandoned(home, turns, kept):
    transcript = read(home, write_session(home, "a", [*turns, ("user", "Instead")]))
    assert speech(transcript) == [*kept, ("user", "Instead")]
    assert abandoned(transcript)[-2:] == ["And now?", "Warm."]


def test_a_compaction_that_replaces_the_whole_list(home):
    messages = [message("user", SNAPSHOT, id="s"), message(*CHAT[1], id="copy")]
    transcript = read(home, write_session(home, "a", [*CHAT, {"$set": {"messages": messages}}, *LATER]))
    assert (speech(transcript), injected(transcript)) == ([*CHAT, *LATER], [SNAPSHOT])


def test_exit_status(home):
    outputs = {
        "a": "Output: no\nExit Code: 2\nProcess Group PGID: 7\n</untrusted_context>",
        "b": "Exit Code: 1\nquoted",
    }
    batch = [response(key, SHELL, output=output) for key, output in outputs.items()]
    calls = [{"id": key, "name": SHELL, "status": "success", "result": batch} for key in outputs]
    calls += [
        {"id": "c", "name": "glob", "status": "cancelled"},
        {"id": "d", "name": "read_file", "status": "scheduled"},
    ]
    turns = [calling(*calls), {"type": "user", "content": [response("d", "read_file", error="No such file")]}]
    assert results(read(home, write_session(home, "a", turns))) == [
        (SHELL, outputs["a"], True, 2),
        (SHELL, outputs["b"], False, None),
        ("glob", "", True, None),
        ("read_file", "No such file", True, None),
    ]


def test_subagents(home):
    parent = write_session(home, "a", [calling({"id": "c", "name": "invoke_agent", "agentId": "b"})])
    child = read(home, write_session(home, "b", CHAT, parent="a", title="Its result")).session
    assert children(read(home, parent)) == [child.full_id]
    assert (child.subagent, child.parent, child.title, child.cwd) == (True, "a", "", CWD)


def test_an_older_file_gives_way_to_its_resumed_copy(home):
    older = write_session(home, "a", CHAT, title="Kettle", older=True)
    write_json(Path(older).parents[1] / "logs.json", [])
    transcript = read(home, older)
    assert (list(stamps(home)), speech(transcript), transcript.session.title) == ([older], CHAT, "Kettle")
    resumed = write_session(home, "a", [*CHAT, *LATER])
    assert list(stamps(home)) == [resumed]


def test_a_damaged_older_file_is_reported(home):
    with pytest.raises(UnreadableError, match="not a JSON object"):
        read(home, write_text(write_session(home, "a", CHAT, older=True), '{"sessionId": "a", "mess'))


@pytest.mark.parametrize("slug", ["app", hashlib.sha256(CWD.encode()).hexdigest()])
def test_the_list_of_projects_stands_in_for_a_missing_marker(home, slug):
    write_session(home, "a", CHAT)
    (home / ".gemini/tmp/app/.project_root").unlink()
    (home / ".gemini/tmp/app").rename(home / ".gemini/tmp" / slug)
    write_json(home / ".gemini/projects.json", {"projects": {"/other": "other", CWD: "app"}})
    assert [read(home, locator).session.cwd for locator in stamps(home)] == [CWD]


def test_the_variable_stands_for_home(home):
    write_session(home, "a", CHAT)
    moved = write_session(home / "other", "b", CHAT)
    assert list(stamps(home, GEMINI_CLI_HOME="other")) == [moved]
    assert (
        resume(read(home, moved, GEMINI_CLI_HOME="other"))
        == f"GEMINI_CLI_HOME={quoted(home / 'other')} gemini --resume b"
    )


def test_a_prompt_behind_a_hooks_context_is_kept(home):
    path = write_session(home, "a", [("user", "<hook_context>Earlier work</hook_context>\n\nTea?")])
    assert speech(read(home, path)) == [("user", "Tea?")]


def test_a_hashed_project_is_found_among_the_trusted_folders(home):
    project = home / "code/orchard"
    project.mkdir(parents=True)
    write_json(home / ".gemini/trustedFolders.json", {str(project.parent): "TRUST_FOLDER"})
    folder = home / ".gemini/tmp" / hashlib.sha256(str(project).encode()).hexdigest()
    path = write_lines(
        folder / "chats/session-a.jsonl", [{"sessionId": "a"}, {"id": "1", "type": "user", "content": "Hi"}]
    )
    assert read(home, path).session.cwd == str(project)

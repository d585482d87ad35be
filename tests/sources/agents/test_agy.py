import pytest

from sources.reading import CHAT, children, find, injected, read, results, resume, search, speech, stamps, usage
from stores.agy import prompt, reply, result, root, write_session
from stores.writing import START, write_json, write_lines, write_text


def run(**arguments):
    return {"name": "run_command", "args": arguments}


def system(kind, text=None, **fields):
    return {"source": "SYSTEM", "type": kind, "content": text, **fields}


def test_hooks_and_metadata_are_never_visible(home):
    turns = [
        CHAT[0],
        system("CHECKPOINT", "{{ CHECKPOINT 0 }}\nlocal clock"),
        {**prompt("local clock"), "source": "SYSTEM_SDK"},
        system("EPHEMERAL_MESSAGE", "local clock"),
        system("CONVERSATION_HISTORY"),
        CHAT[1],
        system("CHECKPOINT", "{{ CHECKPOINT 1 }}\nSo far"),
    ]
    transcript = read(home, write_session(home, "a", turns))
    assert (speech(transcript), injected(transcript)) == (CHAT, ["{{ CHECKPOINT 1 }}\nSo far"])
    assert search(home, "local clock", "dialogue,commands,output,thinking") == []


def test_steps_are_sorted_and_the_last_line_of_one_wins(home):
    turns = [
        result("", step_index=1, status="RUNNING"),
        reply("Looking", step_index=0, thinking="Hm", tool_calls=[run(), run()]),
        result("first", step_index=1),
        reply(step_index=2, tool_calls=[run()]),
        result("second", step_index=3),
    ]
    events = read(home, write_session(home, "a", turns)).events
    assert [(event.kind, event.text, event.call_id, event.ref["line"]) for event in events] == [
        ("thinking", "Hm", "", 2),
        ("assistant", "Looking", "", 2),
        ("tool_call", "", "2:0", 2),
        ("tool_call", "", "2:1", 2),
        ("tool_result", "first", "2:0", 3),
        ("tool_call", "", "4:0", 4),
        ("tool_result", "second", "4:0", 5),
    ]


@pytest.mark.parametrize(
    ("step", "outcome"),
    [
        (result("Created At: 1\nCompleted At: 2\nCreated At: 1\nCommand exited with code 3."), (True, 3)),
        (result("Created At: 1\n\n\t\tThe command failed with exit code: 1\n"), (True, 1)),
        (result("Command exited with code 0.\nThe command failed with exit code: 1"), (False, 0)),
        (result(None, status="ERROR", error="No such file"), (True, None)),
        (system("ERROR_MESSAGE", "A bad call"), (True, None)),
    ],
)
def test_exit_status(home, step, outcome):
    turns = [reply(tool_calls=[run()]), step, system("ERROR_MESSAGE", "No call is waiting")]
    assert [found[2:] for found in results(read(home, write_session(home, "a", turns)))] == [outcome]


@pytest.mark.parametrize(
    ("stored", "meant"),
    [
        (
            {"CommandLine": '"ls"', "Wait": "5000", "Note": '"cut sh'},
            {"CommandLine": "ls", "Wait": 5000, "Note": '"cut sh'},
        ),
        ({"TargetFile": "/a.json", "CodeContent": "{}"}, {"TargetFile": "/a.json", "CodeContent": "{}"}),
    ],
)
def test_arguments_are_decoded_only_if_all_were_encoded(home, stored, meant):
    assert read(home, write_session(home, "a", [reply(tool_calls=[run(**stored)])])).events[0].input == meant


def test_the_full_log_is_preferred(home):
    write_session(home, "a", CHAT, log="transcript.jsonl")
    full, only_short = write_session(home, "a", CHAT), write_session(home, "b", CHAT, log="transcript.jsonl")
    assert set(stamps(home)) == {full, only_short}


def test_the_project_comes_from_the_best_file_that_knows_it(home):
    folders = {"a": "/from summaries", "b": None, "c": None, "d": None}
    locators = [write_session(home, name, CHAT, cwd=cwd) for name, cwd in folders.items()]
    prompts = [{"workspace": "/none"}, *({"conversationId": name, "workspace": "/history"} for name in "ab")]
    write_lines(root(home) / "history.jsonl", prompts)
    write_json(root(home) / "cache/last_conversations.json", {"/last-b": "b", "/last-c": "c"})
    assert [read(home, it).session.cwd for it in locators] == ["/from summaries", "/history", "/last-c", ""]


def test_a_rename_reaches_the_index(home):
    write_session(home, "a", CHAT, title="Generated")
    assert find(home, "kettle")[0]["title"] == "Generated"
    write_text(root(home) / "annotations/a.pbtxt", r'title:"Gr\303\266\303\237e \"XL\"" pinned:true')
    assert find(home, "kettle")[0]["title"] == 'Größe "XL"'


def test_subagents(home):
    turns = [reply(tool_calls=[{"name": "invoke_subagent"}]), result('Created:\n{"conversationId": "b"}')]
    task = system(
        "SYSTEM_MESSAGE", "<SYSTEM_MESSAGE>\n[Message] timestamp=1 sender=a content=Count cups\n</SYSTEM_MESSAGE>"
    )
    parent = write_session(home, "a", [*turns, task])
    child = read(home, write_session(home, "b", [task], parent="a"))
    assert (children(read(home, parent)), speech(read(home, parent))) == (["b"], [])
    assert (child.session.subagent, child.session.parent, speech(child)) == (True, "a", [("user", "Count cups")])


def test_tokens(home):
    step = reply("Yes", model="small", input_tokens=9, output_tokens=2, cache_read_tokens=4)
    assert usage(read(home, write_session(home, "a", [step]))) == [("small", 9, 2, 4, 0)]


def test_the_editors_conversations_are_read_but_not_resumed(home):
    cli, editor = write_session(home, "a", CHAT), write_session(home, "b", CHAT, program="antigravity")
    write_session(home, "b", CHAT, program="antigravity-ide")
    assert search(home, "kettle") == sorted([cli, editor])
    assert (resume(read(home, cli)), resume(read(home, editor))) == ("agy --conversation a", None)


def test_an_empty_log_leaves_the_prompts(home):
    name = "aaaaaaaa-0000-4000-8000-000000000000"
    write_text(write_session(home, name, CHAT), "")
    write_lines(home / ".gemini/antigravity-cli/history.jsonl", [{"display": "Tea please", "conversationId": name}])
    assert find(home, "tea")[0]["promptsOnly"]


def test_the_first_prompt_is_known_in_the_history_by_its_text_and_time(home):
    path = write_session(home, "a", CHAT, cwd=None)
    sent = [{"display": CHAT[0][1], "timestamp": time * 1000, "workspace": f"/at/{time}"} for time in (1, START)]
    write_lines(home / ".gemini/antigravity-cli/history.jsonl", sent)
    assert read(home, path).session.cwd == f"/at/{START}"

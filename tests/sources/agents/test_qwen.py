from sources.reading import CHAT, abandoned, injected, read, results, resume, speech, usage
from stores.qwen import record, write_session

ID = "aaaaaaaa-0000-4000-8000-000000000000"


def exchange(name, arguments, output, status="success"):
    return [
        record("assistant", {"functionCall": {"id": name, "name": name, "args": arguments}}),
        record(
            "tool_result",
            {"functionResponse": {"id": name, "name": name, "response": {"output": output}}},
            toolCallResult={"status": status},
        ),
    ]


def test_only_what_was_typed_or_chosen_is_the_users(home):
    image = {"inlineData": {"mimeType": "image/png"}}
    summary = {"compressedHistory": [{"parts": [{"text": "So far"}]}]}
    turns = [
        record("user", "See @a.txt", "\n--- Content from referenced files ---", "Its text", image),
        record("user", "A task ended", subtype="notification"),
        *exchange("ask_user_question", {}, "User has provided the following answers:\n\n**Colour**: Teal"),
        *exchange("exit_plan_mode", {"plan": "Paint it"}, "Approved"),
        {"type": "system", "subtype": "chat_compression", "systemPayload": summary},
    ]
    transcript = read(home, write_session(home, ID, turns))
    assert speech(transcript) == [("user", "See @a.txt"), ("user", "Teal"), ("assistant", "Paint it")]
    assert injected(transcript) == ["A task ended", "[Compaction summary]\n\nSo far"]
    assert resume(transcript) == f"qwen --resume {ID}"


def test_outcomes_and_tokens(home):
    tokens = {"promptTokenCount": 100, "cachedContentTokenCount": 70, "candidatesTokenCount": 5}
    turns = [
        record("assistant", {"text": "Hm", "thought": True}, model="one", usageMetadata=tokens),
        *exchange("run_shell_command", {"command": "make"}, "Output: no\nExit Code: 2\nSignal: 0"),
        *exchange("edit", {}, "Denied", "cancelled"),
    ]
    transcript = read(home, write_session(home, ID, turns))
    assert [result[2:] for result in results(transcript)] == [(True, 2), (True, None)]
    assert usage(transcript) == [("one", 30, 5, 70, 0)]


def test_a_rewind_hides_what_followed_and_a_repeated_record_is_read_once(home):
    rewind = {"type": "system", "subtype": "rewind", "parentUuid": "r1"}
    turns = [*CHAT, ("user", "Mauve"), rewind, record("user", "Again", uuid="r0")]
    transcript = read(home, write_session(home, ID, turns))
    assert (speech(transcript), abandoned(transcript)) == (CHAT, ["Mauve"])


def test_a_moved_store_is_resumed_where_it_lies(home):
    path = write_session(home / "other", ID, CHAT)
    command = resume(read(home, path, QWEN_RUNTIME_DIR=home / "other/.qwen"))
    assert command.startswith("QWEN_RUNTIME_DIR=") and command.endswith(f"qwen --resume {ID}")

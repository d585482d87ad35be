import gzip

import pytest

from sources.reading import abandoned, find, injected, quoted, read, results, resume, search, speech, usage
from stores.log import session_id
from stores.pi import Omp, Pi
from stores.writing import write_lines

both = pytest.mark.parametrize("agent", [Pi, Omp])


@both
def test_the_last_record_decides_the_branch(home, agent):
    log = agent(home).talk("Pick", "Which?")
    fork = log.tip
    log.talk("Mauve", "Fine").tip = fork
    transcript = read(home, str(log.row("branch_summary", summary="Tried mauve").prompt("Teal")))
    assert [text for _, text in speech(transcript)] == ["Pick", "Which?", "Teal"]
    assert (abandoned(transcript), injected(transcript)) == (["Mauve", "Fine"], ["Tried mauve"])


@both
def test_exit_codes_and_tokens(home, agent):
    transcript = read(home, str(agent(home).shell("make", "boom", code=2).reply("It fails")))
    assert [(name, failed, code) for name, _, failed, code in results(transcript)] == [("bash", True, 2)]
    assert usage(transcript) == [("model-c", 10, 5, 100, 0)]


@both
def test_a_new_title_is_followed(home, agent):
    log = agent(home).prompt("Hello").title("One")
    assert find(home, "hello")[0]["title"] == "One"
    log.title("Two").reply("Hi")
    assert find(home, "hello")[0]["title"] == "Two"


def test_the_first_version_has_no_links(home):
    records = [{"type": "session", "id": session_id(1), "cwd": "/work"}]
    records += [{"type": "message", "message": {"role": "user", "content": text}} for text in ("One", "Two")]
    path = write_lines(home / f".pi/agent/sessions/--work--/2025-01-01T00-00-00-000Z_{session_id(1)}.jsonl", records)
    assert speech(read(home, path)) == [("user", "One"), ("user", "Two")]


def test_an_attached_file_is_not_the_prompt(home):
    Pi(home).prompt('<file name="a.txt">walrus</file>\nSum it up')
    assert (find(home, "sum")[0]["openingPrompt"], find(home, "walrus")) == ("Sum it up", [])


def test_the_users_own_command_is_searchable_but_no_event(home):
    log = Pi(home).prompt("Hello").message("bashExecution", command="uptime", output="3 days")
    assert (search(home, "uptime", "commands"), len(read(home, str(log)).events)) == ([str(log)], 1)


def test_an_id_of_the_users_choosing_and_a_fork(home):
    origin = Pi(home, name="release-prep").prompt("Hello")
    Pi(home, 2, parentSession=str(origin)).prompt("Forked")
    assert read(home, "dejavu://pi/release-prep").session.locator == str(origin)
    assert find(home, "forked")[0]["forkOf"] == "release-prep"


def test_resuming_reaches_the_profile(home):
    pi, omp = Pi(home, 1, root=".pi/work").prompt("Hi"), Omp(home, 2, root=".omp/profiles/work/agent").prompt("Hi")
    assert resume(read(home, pi.id)) == f"PI_CODING_AGENT_DIR={quoted(home / '.pi/work')} pi --session {quoted(pi)}"
    assert resume(read(home, omp.id)) == f"omp --profile work --resume {quoted(omp)}"


def test_an_omp_archive_gives_way_to_the_live_session(home):
    log = Omp(home).prompt("Hello")
    packed = home / ".omp/agent/archive/sessions/--work--" / (log.path.name + ".gz")
    packed.parent.mkdir(parents=True)
    packed.write_bytes(gzip.compress(log.path.read_bytes()))
    assert search(home, "hello") == [str(log)]
    log.path.unlink()
    assert search(home, "hello") == [str(packed)]


def test_an_answer_to_a_question_is_the_users(home):
    log = Pi(home).message("toolResult", toolName="question", details={"answer": "Teal", "wasCustom": True})
    assert speech(read(home, str(log))) == [("user", "Teal")]


def test_a_note_left_on_an_old_row_hides_no_turn(home):
    log = Pi(home).prompt("Tea?")
    early = log.tip
    log.reply("Yes").tip = early
    assert len(speech(read(home, str(log.row("custom", customType="exit"))))) == 2

"""Input at the limits that the manual states. These take minutes and gigabytes, so `make test-large` runs them."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from stores.claude import Claude
from stores.log import session_id

pytestmark = [pytest.mark.large, pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's peak memory")]

_MEASURE = """
import resource, subprocess, sys
code = subprocess.call([sys.executable, "-m", "dejavu", *sys.argv[1:], "--json"])
print(code, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10, file=sys.stderr)
"""


@pytest.fixture(autouse=True)
def _free_the_disk(home):
    yield
    shutil.rmtree(home)


def within(megabytes, *words):
    """A command's result, if none of its processes needed more memory than that."""
    done = subprocess.run([sys.executable, "-c", _MEASURE, *map(os.fspath, words)], capture_output=True, text=True)
    code, peak = map(int, done.stderr.split()[-2:])
    print(words[0], peak, "MB")
    assert (code, peak <= megabytes) == (0, True), done.stderr
    return json.loads(done.stdout)


def test_a_transcript_of_two_gigabytes(home):
    log, output = Claude(home).prompt("First words"), " ".join(map(str, range(20_000)))
    while log.path.stat().st_size < 2 << 30:
        log.shell("seq 20000", output).reply("Again").prompt([{"type": "image", "source": {"data": "A" * 100_000}}])
    log.shell("true", "very last output").reply("Last words")
    assert within(300, "search", "last words")["matches"][0]["count"] == 1
    assert within(300, "search", "very last", "--in", "output")["matches"][0]["count"] == 1
    assert within(300, "show", log, "--around", "last words")["messages"][-1]["text"] == "Last words"
    assert within(300, "transcript", log, "--limit", "1")["events"][0]["text"] == "First words"
    assert within(300, "last", log)["tail"]["events"][-1]["text"] == "Last words"
    assert within(300, "secrets")["findings"] == []
    assert within(300, "scrub", log, "--pattern", "very last", "--no-backup")["changedRecords"] == 1


@pytest.mark.parametrize("is_image", [True, False])
def test_a_line_of_150_megabytes(home, is_image):
    data = "word " * (30 << 20)
    log = Claude(home).prompt("Before").prompt([{"type": "image", "source": {"data": data}}] if is_image else data)
    log.reply("After")
    found = within(300 if is_image else 1200, "search", "word word")["matches"]
    assert [match["count"] for match in found] == ([] if is_image else [15 << 20])
    assert within(1200, "show", log)["messages"][-1]["text"] == "After"


def test_a_hundred_thousand_sessions(home):
    first = Claude(home, 0).talk("Hello", f"This is {session_id(0)}")
    model = first.path.read_text()
    for number in range(1, 100_000):
        folder = first.path.parent.with_name(f"-work-{number % 300}")
        folder.mkdir(exist_ok=True)
        (folder / f"{session_id(number)}.jsonl").write_text(model.replace(first.id, session_id(number)))
    wanted = session_id(77_777)
    assert [hit["id"] for hit in within(300, "find", wanted)["hits"]] == [wanted]
    assert len(within(300, "search", "hello")["matches"]) == 10
    assert len(within(300, "find", "hello")["hits"]) == 5
    assert within(300, "show", wanted[:8])["messageCount"] == 2
    assert within(300, "last", "--anywhere", "--list")["total"] == 100_000
    assert within(500, "stats")["sessions"] == 100_000

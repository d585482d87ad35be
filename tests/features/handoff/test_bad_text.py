"""Text from a history stays text in every command that shows it."""

import pytest

from stores.claude import Claude

BAD = "\x1b]0;x\x07\x1b[2J\r\x9b\u202e [/b] {0} %s \udcff \u2028"
QUERY = 'C:\\x%_"AND'


@pytest.mark.parametrize(
    "words",
    [
        ("last", QUERY, "--tools"),
        ("last", "--anywhere", "--list"),
        ("pack", QUERY),
        ("resume", QUERY),
        ("resume", QUERY, "--in", "pi"),
        ("related", "a0000001"),
        ("mark", "a0000001", "--name", BAD),
        ("profile", "a0000001"),
        ("export", "a0000001"),
        ("stats",),
    ],
)
def test_no_control_reaches_the_terminal(home, cli, words):
    for number in (1, 2):
        log = Claude(home, number)
        log.cwd = f"/work/{BAD}"
        log.talk(f"{BAD} {QUERY} {number}", BAD).title(BAD)
        for _ in range(2):
            log.tool(BAD, {"file_path": BAD}, BAD)
    for flags in ((), ("--json",)):
        ran = cli(*words, *flags)
        assert (ran.code, "[/b] {0} %s" in ran.out.replace("\\", "")) == (0, True)
        assert not set("\x1b\x07\r\x9b\u202e") & set(ran.out + ran.err)
    assert ran.json

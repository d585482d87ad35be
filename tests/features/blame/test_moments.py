"""Which prompt and which reply are quoted."""

import pytest

from dejavu._features.blame import matching, replies
from stores.claude import Claude

LINE = "def shipping(parcel): return parcel.weight * RATE_PER_KILO"
ASKED = "charge shipping by weight"
PLAN = "Implement the following plan:\n\n# Shipping by weight"


def write(log, home, name="ship.py", line=LINE):
    (home / name).write_text(line + "\n")
    return log.tool("Write", {"file_path": str(home / name), "content": line + "\n"}, "done")


def quoted(cli, home):
    (run,) = cli("blame", str(home / "ship.py"), "--json").json["ranges"]
    return run["prompt"], run.get("goAhead")


def talk(home, *prompts):
    log = Claude(home, cwd=home)
    for prompt in prompts:
        log.prompt(prompt).reply("I see.")
    return log


@pytest.mark.parametrize(
    "later",
    [
        ["yes, go on"],
        ["commit this"],
        ["/commit"],
        ["what do you think?", "OK"],
        ["Try again", "continue", "2", "ok", "fix it", "continue"],
        ["Implement the plan."],
        ["ok, let's do that, open a new branch and make small commits"],
        ["PLEASE IMPLEMENT THIS PLAN: # Shipping"],
    ],
)
def test_a_go_ahead_leads_back_to_the_request(cli, home, later):
    write(talk(home, "explain how the basket adds up its prices", ASKED, *later), home)
    assert quoted(cli, home) == (ASKED, later[-1])
    assert f"Prompt:   {ASKED}\n  Then:     {later[-1]}" in cli("blame", f"{home}/ship.py:1").out


@pytest.mark.parametrize("last", ["use kilos", "fix the lint errors", "/simplify", "revert this", "運賃を重さで計算"])
def test_a_short_request_is_a_request(cli, home, last):
    write(talk(home, "explain how the basket adds up its prices", last), home)
    assert quoted(cli, home) == (last, None)


def test_a_plan_that_opens_a_session_is_its_request(cli, home):
    write(talk(home, PLAN, "continue"), home)
    assert quoted(cli, home) == (" ".join(PLAN.split()), "continue")


@pytest.mark.parametrize("was_committed", [False, True])
def test_a_request_that_was_handed_in_asks_for_nothing_more(cli, home, was_committed):
    log = write(talk(home, ASKED), home, "rates.py", "RATE_PER_KILO = 4").prompt("commit and continue")
    if was_committed:
        log.shell("git commit -m 'Add rates'", "[main 1a2b3c4] Add rates\n 1 file changed")
    write(log, home)
    assert quoted(cli, home) == (("commit and continue", None) if was_committed else (ASKED, "commit and continue"))


def test_a_subagent_works_at_the_request_that_started_it(cli, home):
    log = talk(home, ASKED, "yes").tool("Task", {"prompt": "write it"}, "started", details={"agentId": "a1"})
    log.prompt("meanwhile, explain the basket")
    write(Claude(home, cwd=home, subagent="a1", start="2026-03-04T10:00:00").prompt("write it"), home)
    assert quoted(cli, home) == (ASKED, "yes")


def test_an_edit_that_was_rewound_has_the_request_of_its_branch(cli, home):
    log = talk(home, "explain the basket")
    fork = log.tip
    write(log.prompt(ASKED).reply("By the kilo?").prompt("yes"), home)
    log.tip = fork
    log.prompt("rename the basket").reply("Renamed.")
    assert quoted(cli, home) == (ASKED, "yes")


def test_the_replies_of_a_long_turn_are_read_once(cli, home, monkeypatch):
    log = talk(home, "port the handlers")
    lines = [f"def handler_{number}(request): return answer(request, code_{number})" for number in range(12)]
    for line in lines:
        log.tool("Edit", {"file_path": str(home / "app.py"), "old_string": "# end", "new_string": f"{line}\n# end"})
    log.reply("\n\n".join(f"I ported handler_{number} with code_{number}." for number in range(12)))
    (home / "app.py").write_text("\n".join(lines))
    read = []
    start = replies.Replies.__init__
    monkeypatch.setattr(replies.Replies, "__init__", lambda self, texts: read.append(texts) or start(self, texts))
    ranges = cli("blame", str(home / "app.py"), "--json").json["ranges"]
    assert [run["reply"] for run in ranges] == [f"I ported handler_{at} with code_{at}." for at in range(12)]
    assert len(read) == 1


def test_a_line_is_not_tried_against_every_edit_that_starts_alike(cli, home, monkeypatch):
    log = talk(home, "port the handlers")
    lines = [f"register_handler(number_{number})" for number in range(80)]
    for line in lines:
        log.tool("Edit", {"file_path": str(home / "app.py"), "old_string": "# end", "new_string": f"{line}\n# end"})
    (home / "app.py").write_text("\n".join(lines))
    tried = []
    extend = matching._extend
    monkeypatch.setattr(matching, "_extend", lambda *given: tried.append(given) or extend(*given))
    ranges = cli("blame", str(home / "app.py"), "--json").json["ranges"]
    assert [run["event"] for run in ranges] == list(range(2, 162, 2))
    assert len(tried) == len(lines)

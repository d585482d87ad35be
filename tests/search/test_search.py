import pytest

from dejavu._search import phrase
from dejavu._search.filters import Filters
from stores.claude import Claude
from stores.codex import Codex
from stores.pi import Pi


def paths(cli, *words):
    return [match["path"] for match in cli("search", "--json", *words).json["matches"]]


def test_a_match_in_full(home, cli):
    log = Codex(home, cwd=home / "code/app").prompt("Is the Lock File stale?")
    log.at("2026-03-06T09:00:00").reply("x" * 150 + " lock file, lock file " + "y" * 150)
    assert cli("search", "lock", "file", "--json").json["matches"] == [
        {
            "source": "codex",
            "path": str(log),
            "address": f"dejavu://codex/{log.id}",
            "project": str(log.home.joinpath("code/app").relative_to(home)),
            "count": 3,
            "date": "2026-03-04",
            "snippets": [
                {"role": "user", "event": 0, "text": "Is the Lock File stale?"},
                {"role": "assistant", "event": 1, "text": f"...{'x' * 99} lock file, lock file {'y' * 88}..."},
            ],
        }
    ]


def test_most_occurrences_first_then_newest(home, cli):
    old, new = Claude(home, 1).prompt("fig"), Pi(home, 2, start="2026-04-01T00:00:00").prompt("fig")
    many = Codex(home, 3, start="2025-01-01T00:00:00").prompt("fig fig")
    assert paths(cli, "fig") == [str(many), str(new), str(old)]
    assert paths(cli, "fig", "-n", 2) == [str(many), str(new)]
    assert cli("fig", "--paths", "--json", "-s", "claude,pi").out == f"{new}\n{old}\n"


@pytest.mark.parametrize(
    "phrase", ["can't", "a-b", "x:y", '"', "%", "_", "C:\\x", "AND", "数据", "库abc", ".*", "(", "--help", "j"]
)
def test_a_phrase_is_literal(home, cli, phrase):
    log = Claude(home, 1).prompt(f"前{phrase}后")
    Claude(home, 2).prompt("Nothing of the sort")
    assert paths(cli, "--", phrase) == [str(log)]
    assert [hit["path"] for hit in cli("find", "--json", "--", phrase).json["hits"]] == [str(log)]


def test_a_phrase_does_not_span_messages(home, cli):
    Claude(home).talk("lock", "file")
    assert paths(cli, "lock file") == paths(cli, "lockfile") == paths(cli, "lock\0file") == []


@pytest.mark.parametrize("agent", [Claude, Codex, Pi])
def test_each_place_is_searched_only_when_asked(home, cli, agent):
    agent(home).prompt("fig said").think("fig thought").shell('echo "fig"\nls', "fig printed")

    def roles(*words):
        [match] = cli("search", "fig", "--snippets", 9, "--json", *words).json["matches"]
        return [snippet["role"] for snippet in match["snippets"]]

    assert (roles(), roles("--tools")) == (["user"], ["user", "tool"])
    assert roles("--in", "output,thinking") == ["thinking", "output"]
    assert paths(cli, 'echo "fig"\nls', "--in", "commands") != []


def test_bounds_in_time_apply_to_each_message(home, cli):
    Claude(home).prompt("fig one").at("2026-05-01T23:59:00").prompt("fig two").at("2026-06-01T00:00:00").prompt("fig")
    [match] = cli("search", "fig", "--since", "2026-05-01", "--until", "2026-05-01", "--json", TZ="Asia/Tokyo").json[
        "matches"
    ]
    assert (match["count"], match["date"]) == (1, "2026-05-01")
    assert paths(cli, "fig", "--since", "2026-06-02") == []


@pytest.mark.parametrize("when", ["lately", "2026-13", "2026-02-30", "5", "-3d", ""])
def test_a_time_that_cannot_be_read_is_an_error(home, cli, when):
    Claude(home).prompt("fig")
    assert cli("search", "fig", f"--since={when}").code == 1


def test_no_store_is_an_error_and_no_match_is_not(home, cli):
    ran = cli("search", "fig")
    assert (ran.code, ran.out) == (1, "") and str(home / ".claude" / "projects") in ran.err
    Claude(home).prompt("plum")
    ran = cli("search", "fig")
    assert ran.code == 0 and ran.out.startswith('No sessions found matching "fig".')


def test_the_text_form(home, cli):
    log = Claude(home).talk("A fig?", "No fig.")
    assert cli("fig").out == (
        'Found 1 session matching "fig":\n\n2026-03-04 · claude · /work/shop · 2 matches\n'
        f"Session: dejavu://claude/{log.id}\n  [user #0] A fig?\n  [assistant #1] No fig.\n"
    )


def test_a_snippet_names_its_event_also_after_the_session_grows(home, cli):
    def cited(phrase, *flags):
        events = cli("transcript", log.id, "--json", "--thinking", "--full").json["events"]
        [match] = cli("search", phrase, "--json", *flags).json["matches"]
        [snippet] = match["snippets"]
        return snippet["event"], [event["index"] for event in events if phrase in str(event)]

    log = Claude(home).prompt("go").think("hm").shell("ls figs", "plums").reply("a pear")
    assert (cited("pear"), cited("figs", "--tools")) == ((4, [4]), (2, [2]))
    log.shell("pwd", "here").prompt("a quince")
    assert (cited("quince"), cited("plums", "--in", "output")) == ((7, [7]), (3, [3]))


def test_the_total_counts_past_the_limit_and_within_the_bounds(home, cli):
    for number in range(1, 6):
        Claude(home, number, start=f"2026-03-0{number}T09:00:00").talk("fig").at("2026-04-01T09:00:00").talk("plum")
    totals = [
        cli("search", "fig", "-n", 2, "--json", *flags).json["total"] for flags in ([], ["--since", "2026-03-03"])
    ]
    assert totals == [5, 3]
    assert cli("search", "fig", "-n", 2).out.startswith("Found 2 of 5 sessions")


def test_hits_are_shown_while_output_is_first_indexed(home, env, monkeypatch):
    monkeypatch.setattr(phrase, "_EARLY_AFTER_SECONDS", 0)
    monkeypatch.setattr(phrase, "_EARLY_REST", 0)
    log = Claude(home).prompt("go").shell("make", "a walrus")
    early = []
    env.progress = lambda *_: None
    result = phrase.search(env, "walrus", Filters(env), places=["output"], found_early=early.append)
    assert [match["path"] for match in early] == [match["path"] for match in result["matches"]] == [str(log)]


def test_shell_commands_come_before_other_tool_input(home, cli):
    wrote = Claude(home, 1).talk("write").tool("Write", {"file_path": "a.md", "content": "make walrus, " * 9})
    wrote.tool("apply_patch", {"input": "*** Begin Patch\n*** Add File: b\n+make walrus\n*** End Patch"})
    ran = Claude(home, 2).talk("run").tool("Agent", {"prompt": "try make walrus"}).shell("make walrus")

    def found(*flags):
        return cli("search", "make walrus", "--json", *flags).json["matches"]

    (best,) = found("--in", "commands", "-n", "1", "--snippets", "1")
    assert (best["path"], best["count"]) == (str(ran.path), 2)
    assert best["snippets"][0]["text"].startswith("make walrus")
    assert [match["count"] for match in found("--in", "commands")] == [2, 10]
    assert [match["count"] for match in found("--tools")] == [10, 2]

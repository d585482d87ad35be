"""`resume --fork` and `resume --in AGENT --history`."""

import json
import os
from pathlib import Path

import pytest

from dejavu._base.environment import Environment
from dejavu._facts.queries import query_facts
from dejavu._features.browser.catalog import _lineages
from dejavu._features.handoff.copy import carry_session, fork_session
from dejavu._index.query import query_index
from dejavu._sessions.locate import locate
from dejavu._sources import SOURCES
from dejavu._sources.carried import STEPS_HEADING, closing_note
from features.handoff.copying_agents import CODEX, OPENCODE_1, opencode_session
from features.handoff.stand_ins import StandIns, posix_only
from stores.claude import Claude
from stores.codex import Codex
from stores.pi import Omp, Pi

pytestmark = posix_only
AGENTS = ["claude", "codex", "pi", "opencode"]
TOKEN = "ghp_" + "Zq7Lm2Xv9Rt4Bn8Kc3Wd6Hs1Fy5Pj0GaUe4T"
PLAN = "prune_in_order = [pear_trees, apple_trees, walnut_trees]\n"
RULE = "Always run the linter before you commit."


@pytest.fixture
def project(home):
    (folder := home / "orchard").mkdir()
    return folder


@pytest.fixture(autouse=True)
def programs(home, project, tmp_path, monkeypatch):
    programs = StandIns(tmp_path / "bin").add("claude").add("pi").add("codex", CODEX).add("opencode", OPENCODE_1)
    (programs.folder / "answers").write_text("{}")
    monkeypatch.setenv("PATH", str(programs))
    opencode_session(home, project)
    return programs


@pytest.fixture
def origin(home, project):
    session = Claude(home, 1, cwd=project).prompt(f"Prune the trees. {RULE}").think("A private thought")
    session.reply("Looking.").shell("make prune", "many lines of output", code=2)
    session.tool("Write", {"file_path": f"{project}/plan.txt", "content": PLAN})
    return session.reply("Pruned.").prompt("Fell the walnut").reply("Felled.")


@pytest.fixture
def copy(cli):
    def run(name, *words):
        ran = cli("resume", name, *words, "--json")
        assert ran.code == 0, ran.err
        return ran.json

    return run


@pytest.fixture
def texts(cli):
    """Of a session's events; with `injected`, only those that are or are not."""

    def read(card, injected=None):
        events = cli("transcript", card["path"], "--full", "--thinking", "--no-redact", "--json").json["events"]
        chosen = [it for it in events if injected in (None, bool(it.get("injected")))]
        return [it.get("text") or it.get("output") or it["name"] for it in chosen]

    return read


def listed(cli):
    return {card["path"] for card in cli("last", "--list", "--anywhere", "--json").json["sessions"]}


def sessions(env):
    return query_index(env, list(SOURCES), lambda view: list(view.all()))[0]


@pytest.mark.parametrize("agent", AGENTS)
def test_the_conversation_travels_with_a_line_for_each_call(agent, origin, project, copy, texts):
    before = origin.path.read_bytes()
    card = copy(origin.id, "--in", agent, "--history")
    assert (card["source"], card["origin"], card["forkOf"]) == (agent, f"dejavu://claude/{origin.id}", origin.id)
    assert card["resumeCommand"].startswith(f"cd {project} && {agent} ")
    assert texts(card, False) == [f"Prune the trees. {RULE}", "Looking.", "Pruned.", "Fell the walnut", "Felled."]
    steps = f"{STEPS_HEADING}\n- Bash: make prune (exit code 2)\n- Write: {project}/plan.txt"
    assert texts(card, True) == [steps, closing_note(card["origin"], "Claude Code")]
    assert origin.path.read_bytes() == before


@pytest.mark.parametrize("words", [["--fork"], *(["--in", agent, "--history"] for agent in AGENTS)], ids=" ".join)
def test_a_copy_counts_once_and_shares_a_row_with_its_origin(words, origin, copy, cli, env):
    def counted():
        totals = cli("stats", "--json").json
        return [totals[key] for key in ("messages", "tokens", "models")]

    before = counted()
    card = copy(origin.id, *words)
    assert counted() == before
    known = sessions(env)

    class Entry:
        def __init__(self, session):
            self.session, self.source = session, session.source

    lineages = _lineages(list(map(Entry, known)))
    assert {entry.session.id for entry in lineages} == {origin.id, card["id"]}
    assert len(set(lineages.values())) == 1


@pytest.mark.parametrize("words", [["--fork"], ["--in", "pi", "--history"]], ids=" ".join)
def test_the_work_stays_the_origins(words, origin, project, copy, cli):
    (project / "plan.txt").write_text(PLAN)
    questions = [
        ("blame", project / "plan.txt"),
        ("recover", project / "plan.txt"),
        ("commands", "prune", "-p", project),
    ]
    before = [cli(*question, "--json").json for question in questions]
    assert [answer for answer in before if origin.id not in json.dumps(answer)] == []
    copy(origin.id, *words)
    assert [cli(*question, "--json").json for question in questions] == before


def test_a_carried_prompt_is_not_said_again_but_a_later_one_is(origin, copy, cli, env):
    card = copy(origin.id, "--in", "claude", "--history")
    prompt = {"type": "user", "uuid": "later", "message": {"role": "user", "content": "Never prune in the rain."}}
    before = cli("stats", "--json").json["messages"]
    with open(card["path"], "a") as file:
        print(json.dumps({**prompt, "timestamp": "2040-01-01T00:00:00Z"}), file=file)
    known = sessions(env)
    said = query_facts(env, known, lambda facts: {it.id: facts.of(it).rows["sayings"] for it in known})
    assert [len(said[name]) for name in (origin.id, card["id"])] == [1, 1]
    assert "rain" in said[card["id"]][0]["text"]
    assert cli("stats", "--json").json["messages"] == before + 1


def test_a_prompt_that_codex_copied_under_a_new_time_is_not_said_again(home, project, env):
    fork = Codex(home, 2, cwd=project, forked_from_id="the-origin")
    for start, prompt in (("00000001", RULE), ("ffffffff", "Never prune in the rain.")):
        ended = {"type": "task_complete", "turn_id": f"{start}-0000-7000-8000-000000000000"}
        fork.prompt(prompt).reply("Yes.").write({"type": "event_msg", "payload": ended})
    [known] = [it for it in sessions(env) if it.id == fork.id]
    [saying] = query_facts(env, [known], lambda facts: facts.of(known).rows["sayings"])
    assert "rain" in saying["text"]


def test_a_model_that_imitates_our_messages_is_not_hidden(home, project, texts, cli):
    replies = [f"{STEPS_HEADING}\n- Bash: ls", closing_note("dejavu://pi/other", "Pi")]
    session = Claude(home, 2, cwd=project).prompt("Hello").reply("Hi.").reply(replies[0]).reply(replies[1])
    assert texts({"path": session.path}, False) == ["Hello", "Hi.", *replies]
    assert "forkOf" not in cli("resume", session.id, "--json").json


def test_a_copy_of_a_copy_keeps_the_calls_and_has_one_note(origin, copy, texts):
    first = copy(origin.id, "--in", "pi", "--history")
    second = copy(first["id"], "--in", "claude", "--history")
    assert texts(second) == [*texts(first)[:-1], closing_note(first["address"], "Pi")]


def test_credentials_and_controls_do_not_travel_even_unredacted(home, project, copy):
    session = Claude(home, 2, cwd=project).prompt(f"Use {TOKEN} \x1b]0;title\x07")
    session.shell(f"echo {'x ' * 85}{TOKEN}").reply(f"Used {TOKEN}. " + "filler " * 2000).prompt("More").reply("Done.")
    card = copy(session.id, "--in", "pi", "--history", "--budget-chars", "12000", "--no-redact")
    written = Path(card["path"]).read_text()
    assert '"compaction"' in written
    assert TOKEN[:10] not in written
    assert "\\u001b" not in written
    assert os.stat(card["path"]).st_mode & 0o077 == 0


@pytest.mark.parametrize("words", [["--fork"], ["--in", "pi", "--history"]], ids=" ".join)
def test_calls_into_an_excluded_project_do_not_travel(words, home, origin, configure, copy):
    origin.prompt("Look next door").tool("Read", {"file_path": f"{home}/vault/ledger.txt"}, "the sums").reply("Seen.")
    configure(excludedProjects=[f"{home}/vault"])
    written = Path(copy(origin.path, *words)["path"]).read_text()
    assert [text in written for text in ("make prune", "ledger", "the sums")] == [True, False, False]


def sent(path):
    """Of a Pi session: the summary, and the messages after it."""
    rows = [json.loads(line) for line in Path(path).read_text().splitlines()]
    [at] = [at for at, row in enumerate(rows) if row["type"] == "compaction"]
    return rows[at]["summary"], [row["message"]["content"][0]["text"] for row in rows[at:] if "message" in row]


@pytest.mark.parametrize("shape", ["many turns", "one turn of calls", "one reply", "wide characters"])
def test_what_is_over_the_window_goes_behind_a_summary(shape, origin, copy, texts):
    origin.prompt("Count the apples")
    for number in range(120):
        if shape == "one turn of calls":
            origin.shell(f"count --row {number} " + "--slowly " * 15)
        elif shape != "one reply":
            origin.reply(("林檎" if shape == "wide characters" else "ab") * 150).prompt(f"Row {number}")
    origin.reply("apples " * (9000 if shape == "one reply" else 1) + "in all.")
    card = copy(origin.id, "--in", "pi", "--history", "--budget-chars", "12000")
    summary, kept = sent(card["path"])
    assert len("".join([summary, *kept]).encode()) <= 12000
    assert all(text in summary for text in ("Prune the trees", "plan.txt", f"dejavu://claude/{origin.id}"))
    assert "in all." in (summary if shape == "one reply" else kept[-2])
    assert kept[0].startswith("Row ") == (shape in ("many turns", "wide characters"))
    assert [text for text in texts(card, False) if text.endswith("in all.")] == texts({"path": origin.path})[-1:]


def test_a_fork_among_carried_messages_stays_within_the_window(home, project, copy, cli):
    session = Claude(home, 2, cwd=project)
    for number in range(12):
        session.prompt(f"Row {number}").reply("pears " * 9000)
    card = copy(session.id, "--in", "pi", "--history")
    summary, kept = sent(copy(card["id"], "--fork", "--from-event", "14")["path"])
    assert len("".join([summary, *kept])) <= 200_000
    assert [text for text in kept if text.startswith("Row")][-1] == "Row 6"


@pytest.mark.parametrize("kind", [Claude, Pi])
def test_a_fork_ends_before_the_prompt_and_leaves_out_what_was_rewound(kind, home, project, copy, texts, cli):
    session = kind(home, 2, cwd=project).prompt("Plant").think("Where?").shell("dig", "a hole").reply("Planted.")
    tip = session.tip
    session.prompt("Water with brine").reply("Withered.").tip = tip
    session.prompt("Water with rain").reply("Growing.")
    before, events = session.path.read_bytes(), texts({"path": session.path})
    fork = copy(session.id, "--fork", "--from-event", "5")
    assert (texts(fork), fork["forkOf"]) == (events[:5], session.id)
    assert "Withered" not in Path(fork["path"]).read_text()
    assert texts(copy(session.id, "--fork")) == events
    ran = cli("resume", session.id, "--fork", "--from-event", "6", "--json")
    assert texts(ran.json) == events[:5]
    assert "led to it, #5" in ran.err
    assert session.path.read_bytes() == before


def test_opencode_forks_through_its_export_and_import(copy, texts, home):
    fork = copy("ses_beds", "--fork", "--from-event", "2")
    assert (texts(fork), fork["forkOf"]) == (["Weed the beds", "Weeded."], "ses_beds")
    assert not list(home.glob(".local/state/dejavu/briefs/*"))


def test_a_failed_import_is_taken_back(origin, programs, cli):
    before = listed(cli)
    (programs.folder / "fails").touch()
    ran = cli("resume", origin.id, "--in", "opencode", "--history")
    assert (ran.code, "the disk is full" in ran.err) == (1, True)
    assert listed(cli) == before


def test_a_file_that_cannot_be_finished_leaves_nothing(origin, cli, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    before = listed(cli)
    monkeypatch.setattr(os, "fsync", fail)
    assert "No space left" in cli("resume", origin.id, "--fork").err
    assert (listed(cli), os.listdir(origin.path.parent)) == (before, [origin.path.name])


@pytest.fixture
def thread(home, project):
    """Its prompts are the events 0, 2 and 4, and the last was typed during the second turn."""
    thread = Codex(home, 2, cwd=project)
    for turn, prompt in (("first", "Sow"), ("second", "Reap")):
        thread.write({"type": "event_msg", "payload": {"type": "task_started", "turn_id": turn}})
        thread.prompt(prompt).reply("Done.")
    return thread.prompt("And thresh").reply("Threshed.")


def test_codex_is_asked_to_fork_after_the_turn_before(thread, home, project, programs, copy, cli):
    made = Codex(home, 3, cwd=project).prompt("Sow")
    answers = {
        "thread/turns/list": {"result": {"data": [{"id": "first"}, {"id": "second"}]}},
        "thread/fork": {"result": {"thread": {"id": made.id, "path": str(made.path)}}},
    }
    (programs.folder / "answers").write_text(json.dumps(answers))
    assert copy(thread.id, "--fork", "--from-event", "2")["id"] == made.id
    requests = map(json.loads, (programs.folder / "requests").read_text().splitlines())
    [asked] = [request["params"] for request in requests if request["method"] == "thread/fork"]
    assert (asked["threadId"], asked["lastTurnId"]) == (thread.id, "first")
    (programs.folder / "answers").write_text(json.dumps({"thread/fork": {"error": {"message": "it is archived"}}}))
    assert "it is archived" in cli("resume", thread.id, "--fork").err


def test_a_prompt_inside_a_turn_of_codex_is_reached_by_carrying(thread, cli, texts):
    ran = cli("resume", thread.id, "--fork", "--from-event", "4", "--json")
    assert "typed during a turn" in ran.err
    assert texts(ran.json, False) == ["Sow", "Done.", "Reap", "Done."]


@pytest.mark.parametrize("agent", AGENTS)
def test_a_scrub_names_a_copy_that_has_only_the_start_of_a_call(agent, home, project, copy, cli):
    session = Claude(home, 2, cwd=project).prompt("Pay").shell("pay " + "the gardener " * 30).reply("Paid.")
    card = copy(session.id, "--in", agent, "--history")
    remaining = cli("scrub", session.id, "--drop", "1", "--no-backup", "--json").json["remaining"]
    assert [left["path"] in card["path"] for left in remaining] == [True]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--fork", "--from-event", "0"], "the fork would be empty"),
        (["--fork", "--from-event", "99"], "there is no event 99"),
        (["--from-event", "1"], "--from-event needs --fork"),
        (["--history"], "--history needs --in"),
        (["--fork", "--in", "pi"], "cannot be combined"),
        (["--in", "gemini", "--history"], "works with Claude Code, Codex, Pi or OpenCode"),
        (["--in", "pi", "--history", "--budget-chars", "50"], "at least 12000"),
        (["--in", "codex", "--history"], "Codex is not installed"),
    ],
)
def test_a_bad_request_adds_nothing(words, message, origin, programs, cli):
    (programs.folder / "codex").unlink()
    before = listed(cli)
    ran = cli("resume", origin.id, *words)
    assert (ran.code, ran.out) == (1, "")
    assert message in ran.err
    assert listed(cli) == before


def test_another_agents_session_is_not_forked(home, project, cli):
    session = Omp(home, 2, cwd=project).prompt("Sow").reply("Sown.")
    assert "omp cannot be forked" in cli("resume", session.id, "--fork").err


def test_where_the_folder_is_gone_another_can_be_chosen(home, project, cli):
    session = Claude(home, 2, cwd=home / "gone").prompt("Sow").reply("Sown.")
    assert f"{home}/gone is gone" in cli("resume", session.id, "--fork").err
    env = Environment()
    known = locate(env, session.id).session
    for card in (fork_session(env, known, folder=str(project)), carry_session(env, known, "pi", str(project))):
        assert card["resumeCommand"].startswith(f"cd {project} && ")


def test_exec_starts_the_copy(origin, programs, program, project, cli):
    assert program("resume", origin.id, "--fork", "--exec").code == 0
    [call] = programs.calls
    assert (call["words"][:2], call["cwd"]) == (["claude", "--resume"], str(project))
    assert call["words"][2] != origin.id
    assert cli("resume", call["words"][2], "--json").json["forkOf"] == origin.id


def test_a_summary_is_masked_before_it_is_cut_also_without_redaction(home, project, copy):
    session = Claude(home, cwd=project).talk("Prune the trees", "Pruned.")
    session.talk("No, leave the pears. " + "a " * 89 + TOKEN, "Left.").talk("No, " + "b " * 590 + TOKEN, "Left.")
    session.shell(f"git commit -m '{'c ' * 99}{TOKEN}'", f"[main abc1234] {'c ' * 99}{TOKEN}")
    for _ in range(80):
        session.talk("Go on " * 100, "Gone on. " * 100)
    card = copy(session.id, "--in", "pi", "--history", "--budget-chars", "100000", "--no-redact")
    assert TOKEN[:10] not in Path(card["path"]).read_text()


def test_a_credential_that_a_command_breaks_over_two_lines_is_masked(home, project, cli, copy):
    session = Claude(home, cwd=project).prompt("Ship it").shell(f"deploy walrus {TOKEN[:20]}\\\n  {TOKEN[20:]} now")
    texts = [Path(copy(session.id, "--in", "pi", "--history")["path"]).read_text(), cli("recall", "walrus").out]
    texts += [cli("transcript", session.id, *words).out for words in (["--json"], ["--max-chars", "500"])]
    texts.append(cli("search", "walrus", "--in", "commands").out)
    assert all("deploy walrus" in text and TOKEN[:12] not in text and TOKEN[-12:] not in text for text in texts)


def test_any_name_of_a_session_may_end_in_an_event(origin, cli):
    for name in (origin.id, origin.id[:8], origin.path):
        assert cli("resume", f"{name}#event-1", "--json").json["id"] == origin.id


def test_no_brief_is_offered_for_an_agent_that_does_not_exist(origin, cli):
    assert "not with 'nope'" in cli("resume", origin.id, "--in", "nope", "--history").err
    assert "gemini starts from a brief" in cli("resume", origin.id, "--in", "gemini", "--history").err

import shutil

import pytest

from dejavu._sessions.locate import locate
from stores.claude import Claude
from stores.codex import Codex
from stores.log import session_id
from stores.pi import Pi
from stores.writing import write_text


def test_every_way_to_name_a_session(home, cli):
    log = Codex(home).prompt("Hello")
    for name in (log.id, log.id.upper(), log.id[:8], log.id[:15], f"dejavu://codex/{log.id}", str(log)):
        assert cli("show", name, "--json").json["path"] == str(log)
    typed = str(log.path.relative_to(home))
    assert cli("show", typed, "--json").json["path"] == typed


def test_an_ambiguous_prefix_lists_the_candidates(home, cli):
    for name in ("release-one", "release-two"):
        Pi(home, name=name).prompt("Hello")
    ran = cli("show", "release-")
    assert ran.code == 1 and "release-one" in ran.err and "release-two" in ran.err


@pytest.mark.parametrize(
    "name",
    [
        "", session_id(7), session_id(1)[:7], "missing.jsonl", ".", f"dejavu://codex/{session_id(1)}",
        f"dejavu://nobody/{session_id(1)}", "dejavu://claude/", f"dejavu://claude/{session_id(1)}/",
        f"dejavu://claude/{session_id(1)}#line-2", "opencode:///no/such.db#ses_1", "opencode://", "' OR 1 --", "\udcff",
    ],
)  # fmt: skip
def test_what_names_no_session_is_an_error(home, cli, name):
    Claude(home, 1).prompt("Hello")
    ran = cli("transcript", name, "--json")
    assert (ran.code, ran.out, ran.err[0]) == (1, "", "✗")


def test_a_deleted_session_is_not_offered(home, cli):
    log = Claude(home).prompt("Hello")
    assert cli("show", log.id).code == 0
    log.path.unlink()
    assert (cli("show", log.id).code, cli("find", "hello", "--json").json["hits"]) == (1, [])


@pytest.mark.parametrize("agent", [Claude, Codex, Pi])
def test_a_file_copied_out_of_its_store_is_recognised(home, cli, agent):
    shutil.copy(agent(home).talk("Hello", "Hi"), home / "copy.jsonl")
    assert cli("show", "copy.jsonl", "--json").json["source"] == agent.__name__.lower()
    assert "not a transcript" in cli("show", write_text(home / "notes.txt", "Hello")).err


def test_a_path_may_end_in_an_event(home, env):
    log = Claude(home).talk("a", "b")
    located = locate(env, f"{log.path}#event-1")
    assert (located.session.locator, located.event) == (str(log.path), 1)

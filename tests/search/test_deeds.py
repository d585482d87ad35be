"""Finding a session by what it did, and from a faulty memory, in the browser and in `recall`."""

import pytest

from dejavu._index.deeds import errors_in
from stores.claude import Claude
from stores.codex import Codex

TOKEN = "ghp_" + "r8Kq2LmZ4vXw9TbN6cYd1FhJ5sGa3PeU7oIk"
FILLER = "Some unrelated words that say nothing in particular. " * 40


@pytest.fixture(params=[("ui",), ("recall", "--local")], ids=["ui", "recall"])
def hits(request, cli):
    return lambda text: cli(*request.param, "--json", text).json["hits"]


@pytest.fixture
def found(hits):
    return lambda text: [hit["id"] for hit in hits(text)]


def test_each_kind_of_deed_finds_its_session(home, found):
    def session(number):
        return Claude(home, number).talk("go on", "Done.")

    commit = "git commit -m \"$(cat <<'EOF'\nRound invoices to cents\n\nThe walrus asked.\nEOF\n)\""
    wanted = {
        "ledger.py": session(1).tool("Write", {"file_path": "/work/shop/ledger.py", "content": "walrus"}),
        "round invoices": session(2).shell(commit),
        "terraform unlock": session(3).shell("cd infra && terraform force-unlock 7"),
        "impeller seized": session(4).shell("make", "starting up\nthe impeller has seized", 1),
        "quota exceeded": session(5).shell("make | tail", "Error: quota exceeded"),
        "PR 4711": session(6).shell("gh pr create --fill", "https://github.com/acme/shop/pull/4711\n"),
        "gooseberry": session(7).on("fix/gooseberry").talk("and now", "Done."),
        "valve stuck": Codex(home, 8).talk("go on").shell("make", "the valve is stuck", 1),
    }
    session(9).tool("Read", {"file_path": "/work/shop/ledger.py"}, "walrus").shell("grep walrus ledger.py")
    assert {text: found(text) for text in wanted} == {text: [log.id] for text, log in wanted.items()}
    assert found("walrus") == []


def test_deeds_of_a_growing_session_are_those_of_a_whole_reading(home, cli, hits):
    log = Claude(home).on("fix/pump").talk("go on").shell("pumpctl start")
    hits("pumpctl")
    log.shell("pumpctl stop", "error: pump jammed", 1).talk("so?")
    grown = hits("why was the pump jammed")
    cli("index", "rebuild")
    assert grown == hits("why was the pump jammed") != []


def test_find_orders_by_deeds_but_matches_and_counts_only_what_was_said(home, cli):
    did = Claude(home, 1).talk("the ledger").tool("Write", {"file_path": "/work/shop/ledger.py", "content": "x"})
    said = Claude(home, 2, start="2026-04-01T09:00:00").talk("the ledger")
    Claude(home, 3).talk("go on").shell("make ledger")
    listed = cli("find", "ledger", "--json").json["hits"]
    assert [hit["id"] for hit in listed] == [did.id, said.id]
    assert listed[0]["termCounts"] == listed[1]["termCounts"]


def test_a_deed_is_masked_and_scrubbed(home, env, cli, hits):
    log = Claude(home).talk("go on").shell(f"pumpctl login {TOKEN}", "error: gate walrus-4471 refused", 1)
    (hit,) = hits("pumpctl login")
    assert ("pumpctl login [redacted" in str(hit["matches"]), TOKEN in str(hit)) == (True, False)
    assert hits("gate refused")
    assert cli("scrub", log, "--pattern", "walrus-4471").code == 0
    with open(env.index_path, "rb") as index:
        assert b"walrus-4471" not in index.read()


def test_no_part_of_a_long_line_or_of_a_key_is_kept():
    assert errors_in(f"error: {'x ' * 200}{TOKEN}\nMIIEvQIBADANBgkqfailhkiG9w0B", is_error=True) == []


def test_a_subagent_counts_for_its_parent_or_stands_alone(home, hits):
    parent = Claude(home, 1).talk("look around", "ok")
    Claude(home, 1, subagent="a").talk("the orchard", "The quince has fireblight.")
    Claude(home, 2, subagent="b").talk("the pond", "The carp have dropsy.")
    for text in ("quince fireblight", "which quince tree had fireblight"):
        assert [(hit["id"], hit.get("subagent")) for hit in hits(text)] == [(parent.id, None)]
    for text in ("carp dropsy", "which carp there had dropsy"):
        assert [hit["subagent"] for hit in hits(text)] == [True]


def test_a_misspelled_word_in_a_question_counts(home, found):
    log = Claude(home, 1).talk("the build fails in goreleaser")
    Claude(home, 2, start="2026-04-01T09:00:00").talk("the build fails in docker")
    assert found("why the build fails in goreleser")[0] == log.id


def test_a_word_that_has_synonyms_is_no_slip(home, cli):
    Claude(home, 1).talk("bumping the export of the ledger")
    hit = cli("recall", "--local", "--json", "dumping the ledger").json["hits"][0]
    assert hit["keywords"] == ["ledger"]


def test_a_wrong_word_does_not_hide_the_session_behind_one_that_has_it_by_chance(home, found):
    log = Claude(home, 1).talk("the webhook signature is wrong", "Fixed the webhook signature.")
    chance = Claude(home, 2).talk("hello", f"webhook {FILLER} signature {FILLER} crash")
    for number in range(3, 9):
        Claude(home, number).talk("a crash")
    listed = found("webhook signature crash")
    assert (listed[0], chance.id in listed) == (log.id, True)


def test_a_synonym_in_the_title_counts_but_less_than_the_word(home, found):
    exact = Claude(home, 1, start="2026-01-05T09:00:00").talk("remove the cache folder")
    alike = Claude(home, 2, start="2026-02-05T09:00:00").talk("delete the cache directory")
    unlike = Claude(home, 3).talk("measure the cache hits")
    assert found("when we removed that cache folder")[:2] == [exact.id, alike.id]
    assert found("when we dropped that cache directory")[0] == alike.id
    assert found("when we benchmarked that cache thing")[0] == unlike.id


def test_a_named_agent_or_project_is_a_hint(home, found):
    codex = Codex(home, 1, start="2026-01-05T09:00:00").talk("the flaky login test")
    blog = Claude(home, 2, cwd="/work/my-blog", start="2026-02-05T09:00:00").talk("the flaky login test")
    newest = Claude(home, 3).talk("the flaky login test")
    lists = [found(f"the flaky login test {hint}") for hint in ("", "with Codex", "in my blog")]
    assert [(it[0], len(it)) for it in lists] == [(newest.id, 3), (codex.id, 3), (blog.id, 3)]

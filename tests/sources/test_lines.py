from sources.reading import search
from stores.claude import Claude


def test_a_session_that_began_with_an_unknown_record_is_readable_once_it_grows(home, cli):
    log = Claude(home).write({"type": "not-invented-yet"})
    assert len(cli("search", "kettle", "--json").json["skippedStores"]) == 1
    log.row("attachment").prompt("Descale the kettle")
    assert search(home, "kettle") == [str(log)]


def test_a_session_that_has_only_done_its_bookkeeping_is_no_problem(home):
    Claude(home).write({"type": "api-request-route"})
    assert search(home, "kettle") == []

from sources.reading import CHAT, find, quoted, read, resume, search, speech, stamps
from stores.kilo import database_path, write_session
from stores.writing import database, insert


def test_a_command_is_read_as_it_was_typed(home):
    expanded = {"type": "text", "text": "Ship this release", "metadata": {"kilo": {"injected": {"title": "/ship v2"}}}}
    locator = write_session(home, "ses_a", [{"role": "user", "parts": [expanded]}])
    assert speech(read(home, locator)) == [("user", "/ship v2")]
    assert (find(home, "release"), search(home, "release")) == ([], [locator])


def test_resume_reaches_the_right_database(home):
    assert resume(read(home, write_session(home, "ses_a", CHAT))) == "kilo --session ses_a"
    path = home / "other.db"
    other = write_session(home, "ses_b", CHAT, path=path)
    assert list(stamps(home, KILO_DB=path)) == [other]
    assert resume(read(home, other, KILO_DB=path)) == f"KILO_DB={quoted(path)} kilo --session ses_b"


def test_scrub_names_its_copies_and_secrets_leaves_its_credentials_unread(home, cli):
    write_session(home, "ses_a", CHAT)
    with database(database_path(home)) as connection:
        insert(connection, "credential", value="ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6")
    remaining = cli("scrub", "--all", "--pattern", "kettle", "--yes", "--json").json["remaining"]
    assert [copy["path"] for copy in remaining] == [str(database_path(home))]
    assert cli("secrets", "--json").json["findings"] == []

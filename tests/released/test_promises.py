"""Programs written against a release keep working, and what users stored with one opens whole.

Each folder here was written by `record.py` under that release, and never changes.
"""

import json
import sqlite3
import tarfile
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import pytest

from dejavu._sources import SOURCES
from released import surface
from released.record import HOME
from services.servers import Gemini

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/home.tar.gz"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


def missing(release, kind, lines):
    pinned = set((release / f"{kind}.txt").read_text("utf-8").splitlines())
    assert pinned
    return sorted(pinned - lines)


def moved(value, home):
    """A stored value, with this test's home in the place of the recorded one."""
    if isinstance(value, dict):
        return {key: moved(item, home) for key, item in value.items()}
    if isinstance(value, list):
        return [moved(item, home) for item in value]
    if isinstance(value, bytes) and HOME.as_posix().encode() in value:
        return moved(value.decode(), home).encode()
    if isinstance(value, str) and value.startswith("opencode://"):
        path, _, session = value.removeprefix("opencode://").partition("#")
        return SOURCES["opencode"].locator(moved(path, home), session)
    if isinstance(value, str) and HOME.as_posix() in value:
        before, _, below = value.partition(HOME.as_posix())
        return before + str(home / below.lstrip("/"))
    return value


def move_paths_in(database, home):
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.create_function("moved", 1, lambda value: moved(value, home))
        columns = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'"
        for table, column in connection.execute(columns).fetchall():
            connection.execute(f'UPDATE "{table}" SET "{column}" = moved("{column}")')


@pytest.fixture
def expected(release, home, monkeypatch):
    """Unpacks the release's home, and returns what the release said of it."""
    with tarfile.open(release / "home.tar.gz") as tar:
        tar.extractall(home, filter="data")
    data = home / ".local/share"
    monkeypatch.setenv("XDG_DATA_HOME", str(data))
    for manifest in data.glob("dejavu/backups/*/manifest.json"):
        manifest.write_text(json.dumps(moved(json.loads(manifest.read_text()), home)))
    for database in data.glob("dejavu/*.sqlite"):
        move_paths_in(database, home)
    return moved(json.loads((release / "expected.json").read_text("utf-8")), home)


def test_commands_flags_and_their_keys_stay(release):
    assert missing(release, "commands", surface.of_commands()) == []


def test_the_python_api_stays(release):
    assert missing(release, "api", surface.of_api()) == []


def test_mcp_tools_stay(release, env):
    pytest.importorskip("mcp")
    assert missing(release, "mcp", surface.of_mcp(env)) == []


def test_json_keys_and_their_types_stay_at_every_depth(release, expected, cli):
    if not (find_spec("mcp") or find_spec("onnxruntime")):
        pytest.skip("`doctor` lists the extras, and none is installed")
    assert missing(release, "json", surface.of_json(lambda *words: cli(*words).json)) == []


def test_marks(expected, cli):
    marked = cli("mark", surface.KETTLE, "--json").json
    assert (marked["title"], marked["pinned"], sorted(marked["tags"])) == ("Cold kettle ☕", True, ["café", "urgent"])


def test_the_mentors_graph_keeps_feedback_and_the_lessons_of_a_deleted_session(expected, cli):
    kept = ("label", "feedback", "mastery_weight", "steps", "address", "times", "resolved")

    def essence(graph):
        nodes = {node["id"]: [node.get(key) for key in kept] for node in graph["nodes"]}
        return nodes, sorted(tuple(edge.values()) for edge in graph["edges"])

    assert essence(cli("mentor", "graph", "--json").json) == essence(expected["graph"])
    assert cli("mentor", "learn").code == 0
    assert essence(cli("mentor", "graph", "--json").json) == essence(expected["graph"])


def test_vectors_are_used_and_not_bought_again(expected, cli):
    with Gemini() as gemini:
        (result,) = cli("memory", "search", "storage", "--json", **gemini.variables).json
        assert (result["name"], result["match"]) == ("space.md", "semantic")
        assert "Fridays" not in gemini.received


def test_the_archive(expected, cli):
    (hit,) = cli("find", "samovar", "--json").json["hits"]
    assert hit["archived"]
    assert cli("archive", "restore", surface.GONE).code == 0
    assert Path(expected["archived"]["path"]).read_text("utf-8") == expected["archived"]["text"]


def test_a_scrubs_backup(expected, cli):
    scrubbed = expected["scrubbed"]
    assert cli("search", "walrus-4471", "--json").json["matches"] == []
    assert cli("scrub", "--restore", scrubbed["backup"]).code == 0
    assert Path(scrubbed["path"]).read_text("utf-8") == scrubbed["text"]
    sources = [match["source"] for match in cli("search", "walrus-4471", "--json").json["matches"]]
    assert sorted(sources) == ["claude", "opencode"]

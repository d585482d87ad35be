import http.client
import json
import os
import re
import socket
import sys
import threading

import pytest

from dejavu._base.errors import DejavuError
from dejavu._features.mentor import server as serving
from dejavu._features.mentor.graph import read_graph
from dejavu._features.mentor.server import GraphServer
from features.mentor.helpers import learned, mended, mentor
from stores.claude import Claude

AWKWARD = 'error: </script><img src=x> "]; `b` \\ {graph}'


def test_history_text_stays_text_in_every_format(home, cli):
    mended(Claude(home), AWKWARD)
    learned(cli)
    dot, mermaid, page = (cli("mentor", "graph", "--format", form).out for form in ("dot", "mermaid", "html"))
    assert AWKWARD in [json.loads(label) for label in re.findall(r'label=("(?:[^"\\]|\\.)*")', dot)]
    labels = re.findall(r'^  \w+\["([^"<>`]*)"\]:::\w+$', mermaid, re.M)
    assert AWKWARD in [re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) for label in labels]
    embedded = json.loads(re.search(r'type="application/json">([^<]*)</script>', page)[1])
    assert AWKWARD in [node["label"] for node in embedded["nodes"]]
    assert "default-src 'none'" in page
    assert not re.search(r"https?:|connect-src|innerHTML", page)


def test_a_drawing_is_a_part_without_loose_edges(home, cli):
    log = Claude(home).prompt("go").shell("go build", "a.go:1:1: undefined: x", 1).shell("git push", "fatal: no", 1)
    for name in "abcdefghijklmnopqrstuvwxyz":
        log.shell(f"python {name}.py", f"NameError: name '{name}' is not defined", 1)
    learned(cli)
    mentor(cli, "memify")

    def concepts(*words):
        graph = mentor(cli, "graph", *words)
        ids = {node["id"] for node in graph["nodes"]}
        assert all({edge["source"], edge["target"]} <= ids for edge in graph["edges"])
        return [node["concept"] for node in graph["nodes"] if node["kind"] == "Mistake"]

    assert (len(concepts()), len(concepts("--limit", 8)), concepts("--topic", "git")) == (28, 8, ["git"])
    assert set(concepts("--limit", 8)) == {"go", "git", "python"}
    assert set(concepts("--topic", "go")) == {"go", "python"}
    ran = cli("mentor", "graph")
    assert (ran.out.count("✗"), "--all" in ran.err) == (20, True)
    assert cli("mentor", "graph", "--all").out.count("✗") == 28
    assert cli("mentor", "graph", "--format", "png").code == 1


@pytest.fixture
def server(env):
    with GraphServer(0, lambda: read_graph(env, 20)) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def fetch(server, path="/api/graph", method="GET", **headers):
    connection = http.client.HTTPConnection(*server.server_address)
    try:
        connection.request(method, path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read().decode()
    finally:
        connection.close()


def test_the_server_follows_the_graph(cli, server):
    assert server.server_address[0] == "127.0.0.1"
    empty = json.loads(fetch(server)[1])
    assert (empty["nodes"], empty["edges"], "mentor seed" in empty["lines"][0]) == ([], [], True)
    serials = []
    for _ in range(2):
        mentor(cli, "seed")
        mentor(cli, "memify")
        serials += [edge["serial"] for edge in json.loads(fetch(server)[1])["edges"] if "serial" in edge]
    assert serials == [1, 2]
    assert "connect-src 'self'" in fetch(server, "/")[1]


def test_the_server_only_reads_and_only_under_its_own_name(cli, server):
    mentor(cli, "seed")
    port = server.server_port
    assert fetch(server, Host=f"localhost:{port}")[0] == 200
    for host in (f"other.example:{port}", f"localhost.other.example:{port}", "127.0.0.1", ""):
        assert fetch(server, Host=host) == (403, f"Open {server.url}")
    assert (fetch(server, method="POST")[0], fetch(server, "/mentor.sqlite")[0]) == (405, 404)


@pytest.mark.skipif("sys.platform == 'win32'", reason="Windows lets a second socket share the port")
def test_a_port_in_use_is_explained(server):
    with pytest.raises(DejavuError, match="--port"):
        GraphServer(server.server_port, dict)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux says who connects")
def test_the_server_refuses_another_user(server, monkeypatch):
    with socket.create_connection(server.server_address) as client:
        assert serving._users_of(client.getsockname()[1], server.server_port) == {os.geteuid()}
    monkeypatch.setattr(serving, "_users_of", lambda *_: {os.geteuid() + 1})
    assert fetch(server)[0] == 403


def test_the_served_graph_masks_what_a_subagent_gave_away(home, env, cli):
    password = "Zq8vR2mKx7Lp4Tn9"
    Claude(home).prompt("go").shell("pytest", f"RuntimeError: {password} was refused", 1)
    Claude(home, subagent="a").prompt("look").shell("env", f"DB_PASSWORD={password}")
    cli("mentor", "learn")
    served = json.dumps(read_graph(env, 20, None))
    assert "was refused" in served and password not in served

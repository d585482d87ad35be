"""Shared by the mentor's tests."""

from stores.claude import Claude

NO_MODULE = "Traceback (most recent call last):\n  File \"/work/shop/app.py\", line 3, in <module>\nModuleNotFoundError: No module named 'yaml'"  # noqa: E501
TOKEN = "ghp_" + "r8Kq2LmZ4vXw9TbN6cYd1FhJ5sGa3PeU7oIk"


def mentor(cli, *words, **variables):
    ran = cli("mentor", *words, "--json", **variables)
    assert ran.code == 0, ran.err
    return ran.json


def nodes(cli, kind):
    return [node for node in mentor(cli, "graph")["nodes"] if node["kind"] == kind]


def learned(cli):
    mentor(cli, "learn")
    return nodes(cli, "Mistake")


def skills(cli):
    return {node["concept"]: node for node in nodes(cli, "Skill")}


def weights(cli):
    return {concept: skill["mastery_weight"] for concept, skill in skills(cli).items()}


def size(cli):
    graph = mentor(cli, "graph")
    return len(graph["nodes"]), len(graph["edges"])


def on_day(home, number, **keys):
    """Two sessions with the same calls at the same times would be a fork and its original."""
    return Claude(home, number, start=f"2026-03-{number:02}T09:00:00", **keys)


def edit(log, path, old, new):
    return log.tool("Edit", {"file_path": f"/work/shop/{path}", "old_string": old, "new_string": new}, "done")


def mended(log, error=NO_MODULE, fix="pip install pyyaml", check="pytest"):
    """A session in which a check fails, something is done, and the check passes."""
    return (
        log.prompt("get the tests green").shell(check, error, 1).shell(fix, "ok").shell(check, "3 passed").reply("ok")
    )

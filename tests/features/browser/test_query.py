"""The query language: parsing, editing and completing."""

import random

import pytest

from dejavu._features.browser.completion import completions
from dejavu._features.browser.history import History
from dejavu._features.browser.query import MAX_TERMS, Query, toggled
from dejavu._features.browser.search import Searcher
from stores.claude import Claude
from stores.codex import Codex


@pytest.mark.parametrize(
    ("text", "terms", "excluded", "filters"),
    [
        ("deploy  Timeout DEPLOY", ["deploy", "Timeout"], [], []),
        ('"timed out" -staging -"dry run"', ["timed out"], ["staging", "dry run"], []),
        ('"still typing', ["still typing"], [], []),
        ("can't a-b x:y % _ C:\\x AND", ["can't", "a-b", "x:y", "%", "_", "C:\\x", "AND"], [], []),
        ('--force - "-f"', ["--force", "-", "-f"], [], []),
        ('say"so "a "b"c" d', ['say"so', 'a "b"c', "d"], [], []),
        ('Source:codex -tag:old project:"my app"', [], [],
         [("source", "codex", False), ("tag", "old", True), ("project", "my app", False)]),
        ('source: since:"" "in:all"', ["in:all"], [], []),
        ("ſource:x ın:y", ["ſource:x", "ın:y"], [], []),
    ],
)  # fmt: skip
def test_parsing(text, terms, excluded, filters):
    query = Query(text)
    assert (query.terms, query.excluded, list(query.filters)) == (terms, excluded, filters)


def test_places_and_what_is_left_out_is_said():
    assert Query("in:output,commands").places == ("commands", "output")
    assert Query("in:all -in:output").places == ("dialogue", "commands", "thinking")
    half = Query("in:o")
    assert (half.places, half.problems[0].startswith("in:o is ignored")) == (("dialogue",), True)
    flood = Query(" ".join(f"w{number}" for number in range(500)))
    assert (len(flood.terms), len(flood.problems)) == (MAX_TERMS, 1)


@pytest.mark.parametrize(
    ("text", "value", "edited"),
    [
        ("", "api", "project:api "),
        ("a project:shop b", "api", "a b project:api "),
        ("a project:API", "api", "a "),
        ("project:api", "api", ""),
        ("-project:x", "my app", '-project:x project:"my app" '),
        ('"open phrase', "api", '"open phrase" project:api '),
    ],
)
def test_a_facet_edits_the_query(text, value, edited):
    assert toggled(text, "project", value) == edited


@pytest.fixture
def history(home, env):
    Claude(home, 1, cwd="/work/my app").talk("a needle in a haystack", "noted").shell("cat a.py")
    Codex(home, 2, cwd="/work/shop").talk("Straße 数据库", "noted")
    history = History(env)
    history.refresh()
    return history


@pytest.mark.parametrize(
    ("text", "offers"),
    [
        ("x pro", ["x project:"]),
        ("-source:c", ["-source:codex", "-source:claude"]),
        ("source:claude,co", ["source:claude,codex"]),
        ("project:app", ['project:"my app"']),
        ("is:pi", ["is:pinned"]),
        ("source:c ", []),
        ('"pro', []),
    ],
)
def test_completion(history, text, offers):
    assert [offer.text for offer in completions(text, history.links)] == offers


PIECES = (
    *'    ""--:,\\/.~#\t\n\0\x1b\x85\ud800ßİ数\u0301😀²٣',
    "source:", "project:", "branch:", "since:", "until:", "file:", "tag:", "is:", "in:", "needle", "neelde", "codex",
    "commands", "all", "2026", "-02-30", "-13", "0000", "9999", "9999y", "0d", "12h", "today", "../", "~/", "a.py",
)  # fmt: skip


def test_any_text_is_a_query(history):
    chance, searcher = random.Random(3), Searcher(history)
    texts = ["".join(chance.choices(PIECES, k=chance.randint(1, 7))) for _ in range(800)]
    for text in texts:
        query = Query(text)
        assert "".join("".join(text[it.start : it.end] for it in query.tokens).split()) == "".join(text.split())
        results = searcher.search(text).finished()
        searcher.add_excerpts(results, results.rows)
        assert len(results.rows) == results.count <= 2
        completions(text, history.links)
        edited = Query(toggled(text, "tag", "new one"))
        assert (edited.terms, edited.values("tag")) == (query.terms, ["new one"]), text

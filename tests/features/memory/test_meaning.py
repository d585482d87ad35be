"""Search by meaning: through a service, and with the real local model."""

import math
import shutil

import pytest

from dejavu._services import local_model, vectors
from features.memory.notes import names, note, page
from services.servers import DIMS, Reply


@pytest.fixture
def search(cli, gemini):
    return lambda *words, **variables: cli("memory", "search", *words, "--json", **gemini.variables | variables)


def at_cosines(*cosines):
    """A reply whose vectors lie at these cosines from that of "storage"."""
    rows = ([cosine, math.sqrt(1 - cosine**2), *[0] * (DIMS - 2)] for cosine in cosines)
    return Reply(200, {"embeddings": [{"values": vector} for vector in rows]})


def test_each_result_says_how_it_matched(home, cli, search, gemini):
    note(home, "both", "storage")
    note(home, "meant", "# Login\npassword\n# Space\n\nthe partition\n")
    note(home, "MEMORY", "storage storage")
    results = [
        (it["name"], it["match"], it["count"], it["snippets"], it.get("similarity")) for it in search("storage").json
    ]
    assert results == [
        ("both.md", "both", 1, ["storage"], 1),
        ("MEMORY.md", "keyword", 2, ["storage storage"], None),
        ("meant.md", "semantic", 0, ["# Space", "the partition"], 1),
    ]
    assert cli("memory", "search", "storage", **gemini.variables).out.split("\n")[0].endswith("both.md\t~1.00")


def test_a_keyword_result_wins_a_tie(home, search):
    note(home, "A", "the disk")
    note(home, "MEMORY", "storage")
    assert names(search("storage")) == ["MEMORY", "A"]


@pytest.mark.parametrize(
    ("cosines", "variables", "expected"),
    [
        ((0.83, 0.9, 0.85), {}, ["b", "c"]),
        ((0.64, 0.66, 0.5), {}, ["b"]),
        ((0.4, 0.3, 0.2), {}, []),
        ((0.4, 0.3, 0.2), {"DEJAVU_EMBED_MODEL": "another"}, ["a"]),
        ((0.4, 0.3, 0.2), {"DEJAVU_EMBED_MIN_SIMILARITY": "0.35"}, ["a"]),
    ],
)
def test_thresholds_belong_to_the_model(home, search, gemini, cosines, variables, expected):
    for stem in "abc":
        note(home, stem, "text")
    gemini.script = [at_cosines(*cosines)]
    assert names(search("storage", **variables)) == expected


def test_filters_apply_before_the_best_is_known(home, search, gemini):
    note(home, "a", "text")
    note(home, "b", "text", type="user")
    gemini.script = [at_cosines(0.95, 0.7)]
    assert names(search("storage", "--type", "user")) == ["b"]


def test_a_search_catches_up_a_little_and_seldom(home, cli, gemini):
    note(home, "many", "".join(f"# {at}\nfiller\n" for at in range(203)))
    for _ in range(2):
        assert "3 passages still waiting" in cli("memory", "search", "filler", **gemini.variables).err
    assert [len(request.body["requests"]) for request in gemini.requests] == [100, 100, 1, 1]


OTHER_NOTES = [
    "Use tabs, not spaces, in Makefiles", "The release is cut every second Tuesday", "Prefer pytest fixtures to mocks",
    "Sign-in breaks when the clock drifts",
]  # fmt: skip


def test_the_local_model_finds_a_note_that_shares_no_word_and_nothing_leaves(home, cli, search, gemini, model_folder):
    note(home, "incident", "the root partition ran out of room")
    for at, text in enumerate(OTHER_NOTES):
        note(home, f"note-{at}", text)
    embedded = cli("memory", "embed", "--local", "--model", model_folder, "--json", **gemini.variables).json
    assert (embedded["status"]["done"], embedded["model"], embedded["local"]) == (5, "Xenova/all-MiniLM-L6-v2", True)
    (found,) = search("storage is full").json
    assert (found["name"], found["match"]) == ("incident.md", "semantic")
    assert names(search("a recipe for banana bread")) == []

    page(
        home,
        "long",
        "Keep the changelog tidy and in order. " * 40 + "\n\nUsers cannot log in if their password expired.",
    )
    assert names(search("outdated credentials block access")) == ["long"]
    assert cli("index", "update", **gemini.variables).code == 0
    assert gemini.requests == []
    assert cli("memory", "embed", "--remote", "--now", "--json", **gemini.variables).json["advance"]["embedded"] == 6


def test_a_local_model_that_breaks_is_not_replaced_by_the_service(home, cli, search, gemini, model_folder):
    note(home, "a", "the disk")
    copy = shutil.copytree(model_folder, home / "model")
    assert cli("memory", "embed", "--local", "--model", "model").code == 0
    shutil.rmtree(copy)
    found = search("disk")
    assert (names(found), "lacks tokenizer.json" in found.err) == (["a"], True)
    assert (cli("memory", "embed", **gemini.variables).code, gemini.requests) == (1, [])


@pytest.mark.parametrize(
    ("model", "words"), [("broken", "cannot run the model"), (".", "lacks"), ("no name", "neither")]
)
def test_a_model_that_does_not_work_is_not_chosen(home, cli, model, words):
    pytest.importorskip("onnxruntime")
    (home / "broken").mkdir()
    for name in ("tokenizer.json", "model.onnx"):
        (home / "broken" / name).write_text("{}")
    ran = cli("memory", "embed", "--local", "--model", model)
    assert (ran.code, words in ran.err) == (1, True)
    assert "embedding is off" in cli("memory", "embed").err


def test_without_the_extra_the_error_names_it(cli, monkeypatch):
    monkeypatch.setattr(local_model, "find_spec", lambda _: None)
    ran = cli("memory", "embed", "--local")
    assert (ran.code, "onnxruntime>=" in ran.err) == (1, True)


@pytest.mark.parametrize("numpy_from", [0, 1 << 30])
def test_a_passage_is_as_close_as_its_closest_part(monkeypatch, numpy_from):
    monkeypatch.setattr(vectors, "_NUMPY_FROM_BYTES", numpy_from)
    runs = [vectors.packed([0, 2]) + vectors.packed([3, 4]), b"damaged", vectors.packed([-1, 0])]
    assert vectors.closest(vectors.packed([5, 0]), runs) == pytest.approx([0.6, 0, -1])

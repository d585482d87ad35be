"""The offer of search by meaning."""

import shutil
import threading

import pytest

from dejavu._base.errors import DejavuError
from dejavu._index.session_vectors import chosen_model
from dejavu._services import local_model
from dejavu._services.installation import adding_extra
from services.fixtures import model_folder  # noqa: F401
from stores.claude import Claude
from ui.driving import browse

QUESTION = "when was disk storage full"
HINT = "offers search by meaning"


@pytest.fixture(autouse=True)
def downloads(home, monkeypatch):
    Claude(home, 1).talk("see what is wrong with it", "I asked a helper.")
    Claude(home, 1, subagent="a").talk("go", "The server crashed: the root partition ran out of room.")
    Claude(home, 2).talk("the cafe brought the wrong soup for lunch")
    Claude(home, 3).talk("rename the button on the settings page")
    asked = []
    monkeypatch.setattr(local_model, "_download", lambda model, folder: asked.append(model))
    return asked


async def test_only_a_weak_question_brings_the_offer_and_nothing_is_downloaded_unasked(env, downloads, monkeypatch):
    monkeypatch.setattr(local_model, "has_extra", lambda: True)
    async with browse(env, "rename the button on the settings page") as ui:
        await ui.sees("rename the button")
        assert HINT not in ui.text()
        ui.app.search(QUESTION)
        await ui.sees(HINT)
        await ui.press("ctrl+k")
        await ui.sees("Xenova/all-MiniLM-L6-v2", "24 MB")
        await ui.press("enter")
    assert (downloads, chosen_model(env)) == ([], "")


async def test_without_the_extra_it_says_how_to_get_that(env, monkeypatch):
    monkeypatch.setattr(local_model, "has_extra", lambda: False)
    async with browse(env, QUESTION) as ui:
        await ui.press("ctrl+k")
        await ui.sees("needs the extra", "press again to select it as one line")
        assert ui.app.clipboard == adding_extra("semantic") and "onnxruntime>=" in ui.app.clipboard


async def test_the_progress_takes_the_offers_place_until_the_run_fails(env, monkeypatch):
    released = threading.Event()

    def embed(env):
        env.progress("Embedding sessions", 1, 4)
        released.wait()
        raise DejavuError("the disk is full")

    monkeypatch.setattr(local_model, "has_extra", lambda: True)
    monkeypatch.setattr("dejavu._search.embedding.embed_sessions", embed)
    async with browse(env, QUESTION) as ui:
        await ui.press("ctrl+k", "right")
        await ui.pilot.press("enter")
        await ui.sees("Embedding sessions", "25%")
        assert HINT not in ui.text()
        released.set()
        await ui.sees("the disk is full", HINT)


async def test_after_agreeing_a_subagents_report_answers_by_meaning(env, monkeypatch, model_folder):  # noqa: F811
    monkeypatch.setattr(local_model, "_download", lambda model, folder: shutil.copytree(model_folder, folder))
    async with browse(env, QUESTION) as ui:
        await ui.sees(HINT)
        await ui.press("ctrl+k")
        await ui.sees("24 MB")
        await ui.press("right", "enter")
        await ui.sees("see what is wrong with it", "root partition")
        assert HINT not in ui.text()


async def test_the_selection_follows_the_best_when_meaning_reorders(home, env, monkeypatch, model_folder):  # noqa: F811
    Claude(home, 4).talk("the drive is full, with no room left for any more files")
    Claude(home, 5).talk("the moon is full")
    monkeypatch.setattr(local_model, "_download", lambda model, folder: shutil.copytree(model_folder, folder))
    async with browse(env, QUESTION) as ui:
        rows = ui.app.sessions.list
        assert rows.selected.session.opening == "the moon is full"
        await ui.press("ctrl+k", "right", "enter")
        await ui.until(lambda: "drive" in rows.rows[0].session.opening)
        assert len(rows.rows) > 1 and rows.cursor == 0

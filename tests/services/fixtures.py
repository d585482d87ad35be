"""Fixtures for the tests that talk to servers and models. A folder's conftest.py imports those that it needs."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from dejavu._features.memory import queue
from dejavu._services import web
from services.servers import Gemini, Jev, OpenAI

MODELS = Path(__file__).parents[2] / ".models"
_HUB_VARIABLES = ("HF_HUB_", "HF_ENDPOINT", "SSL_CERT_", "REQUESTS_CA_BUNDLE", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
_REACH_HUB = """import huggingface_hub as hub
hub.get_hf_file_metadata(hub.hf_hub_url("Xenova/all-MiniLM-L6-v2", "tokenizer.json"), token=False)"""


@pytest.fixture
def gemini():
    with Gemini() as server:
        yield server


@pytest.fixture
def openai():
    with OpenAI() as server:
        yield server


@pytest.fixture
def jev():
    with Jev() as server:
        yield server


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The waits between attempts, which are noted and not waited."""
    noted = []
    for module in (web, queue):
        monkeypatch.setattr(
            module, "time", SimpleNamespace(sleep=noted.append, monotonic=time.monotonic, time=time.time)
        )
    return noted


@pytest.fixture
def model_folder(program, outer_variables, tmp_path):
    """The real model, which the product itself downloads the first time."""
    pytest.importorskip("onnxruntime", reason="the extra `semantic` is not installed")
    folder = MODELS / "Xenova--all-MiniLM-L6-v2"
    if not folder.exists():
        hub = {key: value for key, value in outer_variables.items() if key.upper().startswith(_HUB_VARIABLES)}
        ran = program("memory", "embed", "--local", XDG_DATA_HOME=tmp_path / "download", **hub)
        if ran.code and subprocess.run([sys.executable, "-c", _REACH_HUB], env=os.environ | hub).returncode:
            pytest.skip(f"the model hub cannot be reached: {ran.err.strip()}")
        assert (ran.code, "downloading Xenova/all-MiniLM-L6-v2" in ran.err) == (0, True), ran.err
        staged = shutil.copytree(tmp_path / "download/dejavu/models" / folder.name, MODELS / f"staged-{os.getpid()}")
        try:
            staged.rename(folder)
        except OSError:  # Another test process was first.
            shutil.rmtree(staged)
    return folder

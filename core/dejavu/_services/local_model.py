"""Embedding with a small ONNX model on this machine. Only `model_folder` ever uses the network."""

from __future__ import annotations

import json
import os
import re
import textwrap
from collections.abc import Callable, Sequence
from functools import lru_cache
from importlib.util import find_spec
from typing import Any

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, reason
from dejavu._base.files import make_private_folder
from dejavu._base.text.matching import to_utf8
from dejavu._services.embedders import Embeddable, Embedder
from dejavu._services.replies import quoted
from dejavu._services.vectors import packed

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
#: Of its weights and its tokenizer.
DEFAULT_MODEL_MEGABYTES = 24
_LIBRARIES = ("onnxruntime", "tokenizers", "numpy")
_TOKENIZER = "tokenizer.json"
#: The quantized model is a quarter of the size, and twice as fast.
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_MOST_TOKENS = 256
#: The model sees only so many tokens, and blurs what it sees, so each part of a passage gets a vector.
_SHORTEST_PART_CHARS = 80
_LONGEST_PART_CHARS = 600


def model_folder(env: Environment, model: str, tell: Callable[[str], None]) -> str:
    """The folder that `model` is, or else the one into which the model of that name is, or was, downloaded."""
    _require(*_LIBRARIES)
    if os.path.isdir(env.expand(model)):
        return env.expand(model)
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", model, re.ASCII):
        raise DejavuError(f"{model!r} is neither a folder nor a model's name, such as {DEFAULT_MODEL}")
    folder = download_folder(env, model)
    if not holds_model(folder):
        tell(f"downloading {model} to {folder}")
        _download(model, folder)
    return folder


def download_folder(env: Environment, model: str) -> str:
    return os.path.join(env.data_folder, "models", model.replace("/", "--"))


def holds_model(folder: str) -> bool:
    return bool(_weights_in(folder)) and os.path.isfile(os.path.join(folder, _TOKENIZER))


def has_extra() -> bool:
    return all(map(find_spec, _LIBRARIES))


def _download(model: str, folder: str) -> None:
    _require("huggingface_hub")
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError
    from huggingface_hub.utils.tqdm import disable_progress_bars

    make_private_folder(folder)
    disable_progress_bars()
    try:
        hf_hub_download(model, _TOKENIZER, local_dir=folder, token=False)
        try:
            hf_hub_download(model, _WEIGHTS[0], local_dir=folder, token=False)
        except EntryNotFoundError:
            hf_hub_download(model, _WEIGHTS[1], local_dir=folder, token=False)
    except Exception as error:  # The hub's client lets errors of several libraries through.
        raise DejavuError(f"cannot download {model}: {quoted(reason(error))}. --model also takes a folder") from error


def _require(*modules: str) -> None:
    if not all(map(find_spec, modules)):
        from dejavu._services.installation import adding_extra

        raise DejavuError(f"a local model needs the extra `semantic`. Run: {adding_extra('semantic')}")


def _weights_in(folder: str) -> str:
    paths = (os.path.join(folder, *name.split("/")) for name in _WEIGHTS)
    return next(filter(os.path.isfile, paths), "")


class LocalEmbedder(Embedder):
    is_local = True
    group_size = 25

    def __init__(self, env: Environment, folder: str) -> None:
        self._weights = _weights_in(folder)
        self._tokenizer = os.path.join(folder, _TOKENIZER)
        if not (self._weights and os.path.isfile(self._tokenizer)):
            raise DejavuError(f"{folder} lacks {_TOKENIZER} or {_WEIGHTS[1]}: choose a model again with --model")
        self._threads = env.workers
        name = to_utf8(os.path.basename(folder)).decode().replace("--", "/")
        super().__init__(env, name, f"local:{name}/{os.path.getsize(self._weights)}")

    def embed(self, passages: Sequence[Embeddable]) -> list[bytes]:
        """With the topic for the title, since a file's name and a project's key would drown what a small model sees."""
        parts = ([passage.topic, *parts_of(passage.text)] for passage in passages)
        return [b"".join(self.embed_query(text) for text in list(filter(None, texts)) or [""]) for texts in parts]

    def embed_query(self, query: str) -> bytes:
        try:
            return _load(self._weights, self._tokenizer, self._threads).vector(to_utf8(query).decode())
        except DejavuError:
            raise
        except Exception as error:  # Neither library has a base class for its errors.
            raise DejavuError(f"cannot run the model {self._weights}: {quoted(reason(error))}") from error


def parts_of(text: str) -> list[str]:
    """Paragraphs, with a heading or another short one joined to the next, and a long one cut."""
    joined = [""]
    for paragraph in text.split("\n\n"):
        if len(joined[-1]) >= _SHORTEST_PART_CHARS:
            joined.append("")
        joined[-1] += paragraph + " "
    return [part for paragraph in joined for part in textwrap.wrap(paragraph, _LONGEST_PART_CHARS)]


class _Runtime:
    def __init__(self, weights: str, tokenizer: str, threads: int) -> None:
        _require(*_LIBRARIES)
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read when the library starts.
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        # Set in the JSON, since the methods for it differ between the library's major versions.
        with open(tokenizer, "rb") as file:
            settings = json.load(file)
        truncation = {"direction": "Right", "max_length": _MOST_TOKENS, "strategy": "LongestFirst", "stride": 0}
        loaded: Any = Tokenizer.from_str(json.dumps({**settings, "truncation": truncation, "padding": None}))
        self._tokenizer = loaded.compile() if hasattr(loaded, "compile") else loaded
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4  # Errors are raised too.
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._inputs = [node.name for node in self._session.get_inputs()]

    def vector(self, text: str) -> bytes:
        """One text at a time: a quantized model's result depends on what else is in the batch."""
        import numpy

        ids = numpy.array([self._tokenizer.encode_batch([text])[0].ids], dtype=numpy.int64)
        feed = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
        output = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        return packed((output.mean(axis=0) if output.ndim > 1 else output).tolist())


_load = lru_cache(maxsize=1)(_Runtime)

"""Whether notes are embedded, and by what. Nothing is, until the user stores a key or chooses a local model."""

from __future__ import annotations

import os

from dejavu._base.environment import Environment
from dejavu._base.text.plainfile import read_optional
from dejavu._features.memory.store import LOCAL_MODEL, VECTORS, read_setting
from dejavu._services.embedders import Embedder
from dejavu._services.local_model import LocalEmbedder

KEY_FILE_VARIABLE = "DEJAVU_EMBED_KEY_FILE"


def key_path(env: Environment) -> str:
    named = env.get(KEY_FILE_VARIABLE)
    return env.expand(named) if named else os.path.join(env.config_folder, "embed-key")


def stored_keys(env: Environment) -> list[str]:
    """Only keys that were given to dejavu for this. Another program's variables are no consent."""
    if key := env.get("DEJAVU_EMBED_KEY").strip():
        return [key]
    lines = map(str.strip, read_optional(key_path(env)).split("\n"))
    return list(dict.fromkeys(line for line in lines if line and line[0] != "#"))


def local_model_folder(env: Environment) -> str:
    """The model that `memory embed --local` chose, or ""."""
    return read_setting(env, LOCAL_MODEL) if VECTORS.exists(env) else ""


def may_embed(env: Environment) -> bool:
    return bool(local_model_folder(env) or stored_keys(env))


def embedder_for(env: Environment, hurried: bool = False) -> Embedder:
    """A local model, once chosen, is never replaced by a service, whatever is wrong with it. Sends nothing."""
    if folder := local_model_folder(env):
        return LocalEmbedder(env, folder)
    from dejavu._services.embeddings import RemoteEmbedder

    return RemoteEmbedder(env, stored_keys(env), hurried)

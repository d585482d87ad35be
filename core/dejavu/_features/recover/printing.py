"""A file or a patch leaves as it is, or not at all: masking would make it another."""

from __future__ import annotations

import os

from dejavu._base.credentials.scan import credentials_in
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, reason
from dejavu._base.model import Json
from dejavu._base.user_files import rewrite
from dejavu._features.recover.results import NetDiff, Recovered
from dejavu._index.remembered import learn_credentials
from dejavu._sessions.output import path_to_write


def to_bytes(text: str) -> bytes:
    try:
        return text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:  # Half a character, for which agents write the replacement character.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()


def content_of(result: Recovered) -> str:
    """Raises what is missing, and where the nearest whole version is."""
    content = result.get("content", result.get("partialContent"))
    if content is not None:
        return content
    advice = "History has no whole version of it"
    if result["change"] == "deleted":
        advice += ", and never holds a binary file. If it was committed, try `git restore`"
    if "nearest" in result:
        advice = f"The nearest whole version is --at '{result['nearest']['at']}'"
    offer = ". --partial gives what there is" if result["basis"] != "none" else ""
    raise DejavuError(f"{result['path']} is not whole at {result['address']}: {result['missing']}. {advice}{offer}")


def refuse_credentials(env: Environment, result: Recovered | NetDiff, as_json: bool = False) -> None:
    """Masks the rest of the result, and raises if that would change a file's text or a patch."""
    texts = _texts(result)
    learn_credentials(env)
    env.redactor.document(result)
    for (path, text), (_, shown) in zip(texts, _texts(result), strict=True):
        if text != shown or env.redactor.text(text) != text:
            raise DejavuError(f"{path} holds a credential: pass --no-redact to print it, or write it to a file with -o")
        if as_json and to_bytes(text) != text.encode("utf-8", "ignore"):
            raise DejavuError(f"{path} is not UTF-8, which JSON cannot hold: leave out --json, or write it with -o")


def _texts(result: Recovered | NetDiff) -> list[tuple[str, str]]:
    holders: list[Json] = result.get("files", [result])  # type: ignore[assignment]
    return [(it["path"], it[key]) for it in holders for key in ("content", "partialContent", "patch") if key in it]


def save(env: Environment, text: str, path: str, overwrite: bool = False) -> str:
    """Returns the whole path. A file that is there keeps its mode, and a new one gets the usual."""
    target = env.expand(path)
    if path.endswith(("/", os.sep)):
        raise DejavuError(f"{path} names a folder: add the name of the file")
    real = path_to_write(env, target, overwrite, may_make_folders=True)
    try:
        os.makedirs(os.path.dirname(real), exist_ok=True)
        if os.path.exists(real):
            rewrite(real, to_bytes(text))
        else:
            _create(real, to_bytes(text), private=bool(credentials_in([text])))
    except OSError as error:
        raise DejavuError(f"cannot write {target}: {reason(error)}") from error
    return target


def _create(path: str, data: bytes, private: bool) -> None:
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if private else 0o666)) as file:
        try:
            file.write(data)
            file.flush()
        except OSError:
            os.remove(path)
            raise

"""A file's versions with their texts, for a screen on which one goes from each to the next."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import NamedTuple

import zstandard

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import Session
from dejavu._base.paths import is_local
from dejavu._base.projects import roots_of
from dejavu._facts.files.steps import Edit
from dejavu._facts.files.texts import Text, Version
from dejavu._features.recover.masking import line_masker
from dejavu._features.recover.patches import patch_of
from dejavu._features.recover.recover import listed, read_versions
from dejavu._features.recover.results import ListedVersion
from dejavu._features.recover.target import place_on_disk
from dejavu._features.recover.timeline import Timeline


class Shown(NamedTuple):
    """Masked, and without line feeds."""

    #: None if the text is not known.
    lines: list[str] | None
    #: From the version before, or else the edit as the agent recorded it. None if neither is known.
    diff: list[str] | None


class KeptVersion:
    """Its texts are compressed, since a file may have thousands of versions."""

    def __init__(self, env: Environment, about: ListedVersion, version: Version) -> None:
        self._env = env
        self._session: Session = version.step.session
        #: Masked.
        self.about = about
        self.doubts = [env.redactor.of(self._session).cut_text(doubt) for doubt in version.text.doubts]
        self._text = _packed(version.text.content)
        is_comparable = _is_known(version.previous) and _is_known(version.text)
        self._previous = _packed(version.previous.content or "") if is_comparable else None
        step = version.step
        self._edit = step.edit.diff if isinstance(step, Edit) and version.change == "edited" else ()

    def content(self) -> str | None:
        """Not masked, and so only for saving. None unless it is whole."""
        return _unpacked(self._text) if self.about["whole"] else None

    def shown(self) -> Shown:
        text, previous = _unpacked(self._text), _unpacked(self._previous)
        diff = "\n".join(self._edit) or None
        if previous is not None:
            diff = patch_of("", "", previous, text or "")[0]
        mask = line_masker(self._env, [self._session], text or "", (diff or "") if previous is None else previous)
        lines = None if text is None else lines_of(mask(text))
        return Shown(lines, None if diff is None else hunk_lines(mask(diff)))


class FileVersions(NamedTuple):
    #: As `list_versions` names it.
    path: str
    #: Where a version would be saved: in its place if that folder is here, or else in the current one.
    place: str
    #: Newest first.
    versions: list[KeptVersion]


def file_versions(env: Environment, path: str) -> FileVersions:
    """A path of a folder that is gone is asked for in the current clone if it is that file, since git knows more."""
    if twin := _twin_here(env, path):
        with suppress(DejavuError):
            found = _versions_at(env, twin)
            if any(version.about["recordedPath"] == path for version in found.versions):
                return found
    return _versions_at(env, path)


def _twin_here(env: Environment, path: str) -> str:
    """The file of the current working tree whose path shares the longest ending with it."""
    top = roots_of(env.cwd)[0]
    if not top or place_on_disk(env.expand(path))[0] or (is_local(path) and os.path.isdir(os.path.dirname(path))):
        return ""
    names = path.split("/")
    return next(filter(os.path.isfile, (os.path.join(top, *names[at:]) for at in range(1, len(names)))), "")


def _versions_at(env: Environment, path: str) -> FileVersions:
    timeline = Timeline(env, path, None, use_index=True)
    kept = read_versions(timeline, lambda version: KeptVersion(env, listed(timeline, version), version))
    env.redactor.document([version.about for version in kept])
    target = timeline.target
    is_here = target.top or (is_local(target.path) and os.path.isdir(os.path.dirname(target.path)))
    return FileVersions(target.shown, target.path if is_here else env.absolute(target.name), kept)


def lines_of(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def hunk_lines(diff: str) -> list[str]:
    """Without the header of a patch."""
    if diff.startswith("diff "):
        diff = "".join(diff.partition("\n@@")[1:])[1:]
    return lines_of(diff)


def _is_known(text: Text) -> bool:
    return text.is_whole or text.is_absent


def _packed(text: str | None) -> bytes | None:
    # The library's result keeps all the room that it reserved, and a copy does not.
    return None if text is None else bytes(memoryview(zstandard.compress(text.encode("utf-8", "surrogatepass"), 1)))


def _unpacked(data: bytes | None) -> str | None:
    return None if data is None else zstandard.decompress(data).decode("utf-8", "surrogatepass")

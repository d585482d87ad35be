"""The folder for user data, which platformdirs decides."""

from __future__ import annotations

import _thread
import os

from dejavu._base.files import write_private

_SWAPPING = _thread.allocate_lock()


def data_folder(variables: dict[str, str], index_path: str) -> str:
    """The data folder under these variables.

    Importing platformdirs takes a third as long as a search, so its answer is noted beside an index that exists.
    """
    note_path = index_path + ".folder"
    question = os.fsencode(repr(variables)) + b"\n"
    try:
        with open(note_path, "rb") as note:
            noted = note.read()
        if noted.startswith(question):
            return os.fsdecode(noted.removeprefix(question))
    except OSError:
        pass
    folder = _ask_platformdirs(variables)
    if os.path.isfile(index_path):
        try:
            write_private(note_path, question + os.fsencode(folder))
        except OSError:
            pass
    return folder


def _ask_platformdirs(variables: dict[str, str]) -> str:
    """It reads only the process's variables, which are not the caller's under `environ=` or in the demo."""
    import platformdirs

    with _SWAPPING:
        differing = {name: value for name, value in variables.items() if os.environ.get(name, "") != value}
        before = {name: os.environ.get(name) for name in differing}
        os.environ.update(differing)
        try:
            return platformdirs.user_data_dir("dejavu", appauthor=False)
        finally:
            for name, value in before.items():
                if value is None:
                    del os.environ[name]
                else:
                    os.environ[name] = value

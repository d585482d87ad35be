"""What turning on search by meaning would take, in the words of the browser's offer."""

from __future__ import annotations

from typing import NamedTuple

from dejavu._base.environment import Environment
from dejavu._index.session_vectors import chosen_model
from dejavu._services import local_model
from dejavu._services.installation import adding_extra
from dejavu._services.local_model import DEFAULT_MODEL, DEFAULT_MODEL_MEGABYTES

_PURPOSE = "Search by meaning finds a session that is about your question, but in other words."
_WORK = (
    "The model reads your prompts, the replies and subagents' reports in the background, on this machine. "
    "No history leaves it. If you quit before the end, `dejavu index embed` goes on from there, "
    "and `dejavu index embed --off` undoes it."
)


class MeaningOffer(NamedTuple):
    text: str
    #: What the user would agree to, or else the command that must be run first.
    verb: str = ""
    command: str = ""


def meaning_offer(env: Environment) -> MeaningOffer:
    if not local_model.has_extra():
        text = "Search by meaning needs the extra `semantic`. Run this, and start the browser again."
        return MeaningOffer(text, command=adding_extra("semantic"))
    folder = local_model.download_folder(env, DEFAULT_MODEL)
    if chosen_model(env) or local_model.holds_model(folder):
        return MeaningOffer(f"{_PURPOSE}\n\nNothing is downloaded. {_WORK}", "Embed")
    download = f"This downloads {DEFAULT_MODEL} ({DEFAULT_MODEL_MEGABYTES} MB) from Hugging Face to {folder}."
    return MeaningOffer(f"{_PURPOSE}\n\n{download}\n\n{_WORK}", "Download")

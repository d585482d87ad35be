"""`resume --fork` and `resume --in AGENT --history`: a new session that starts with an old one's history."""

from __future__ import annotations

import os

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import USER, Event, Session, Store
from dejavu._base.text.inert import one_line
from dejavu._base.text.quoting import shell_word
from dejavu._base.text.units import shorten_at_word
from dejavu._features.handoff.brief import agents_that_take_a_brief, write_brief
from dejavu._features.handoff.conversation import first_kept, messages_of, timed
from dejavu._features.handoff.results import CopyCard, WorkState
from dejavu._features.handoff.work_state import work_state_of
from dejavu._index.remembered import learn_credentials
from dejavu._sessions.cards import card, present
from dejavu._sessions.locate import locate
from dejavu._sessions.marks import marks_of
from dejavu._sessions.new_folder import warn_if_reused, working_folder
from dejavu._sessions.resume import Launch, require_launch
from dejavu._sessions.transcript import Transcript, load_transcript
from dejavu._sources import SOURCES
from dejavu._sources.carried import closing_note
from dejavu._sources.copying import COPIERS, CannotCutError, Copier, Destination, copier_for
from dejavu._sources.discovery import places
from dejavu._sources.excluded import exclusions_of
from dejavu._sources.writers.script import Reply

#: Some 50,000 to 70,000 tokens, which leaves a window of 128,000 room for the agent's instructions and for work.
WINDOW_BYTES = 200_000
MIN_WINDOW_BYTES = 12_000
#: A summary's characters are at most this share of the window's bytes, and each can take three.
_SUMMARY_SHARE = 12
_MAX_SUMMARY_CHARS = 12_000
_TITLE_CHARS = 80


def fork_session(env: Environment, session: Session, from_event: int | None = None, folder: str = "") -> CopyCard:
    """A copy in the same agent: whole, or up to the prompt that is that event or that led to it.

    It opens in `folder`, by default the session's own.
    """
    if session.source not in COPIERS:
        raise DejavuError(
            f"a session of {SOURCES[session.source].title} cannot be forked, only one of {_titles()}; "
            f"`dejavu resume {shell_word(session.name)} --in AGENT --history` opens its conversation in one of those"
        )
    loaded = _load(env, session)
    session = loaded.session
    variables = require_launch(env, session).resume.variables
    before = None if from_event is None else _prompt_at(env, loaded.events, from_event)
    if not any(event.is_speech for event in _up_to(loaded.events, before)):
        raise DejavuError("nothing was said before that, so the fork would be empty: start a new session instead")
    is_in_a_store = any(store.path == session.store.path for store in places(env, [session.source]))
    store = session.store if is_in_a_store or variables else _own_store(env, session.source)
    copier = copier_for(env, Destination(store, variables, _folder(env, session, folder), _title(env, session, "fork")))
    # Among carried messages, the summary that keeps them within the window may come only later.
    if not (before and session.was_carried(before.position)):
        try:
            if session.is_screened:
                raise CannotCutError("some of its calls reach into an excluded project")
            return _card(env, copier.fork(session, before), session)
        except CannotCutError as error:
            env.warn(f"{error}, so the fork has the conversation with a line for each tool call, as with --history")
    return _card(env, _carry(env, loaded, copier, before, WINDOW_BYTES), session)


def carry_session(
    env: Environment, session: Session, agent: str, folder: str = "", window: int | None = None
) -> CopyCard:
    """The conversation as a new session of the agent, of which the model is sent at most `window` bytes.

    It opens in `folder`, by default the session's own.
    """
    if agent not in COPIERS:
        brief = f"; without it, {agent} starts from a brief" if agent in agents_that_take_a_brief() else ""
        raise DejavuError(f"--history works with {_titles()}{brief or f', not with {agent!r}'}")
    if window is not None and window < MIN_WINDOW_BYTES:
        raise DejavuError(f"a history needs a budget of at least {MIN_WINDOW_BYTES} characters")
    loaded = _load(env, session)
    session = loaded.session
    title = _title(env, session, f"from {SOURCES[session.source].title}")
    copier = copier_for(env, Destination(_own_store(env, agent), {}, _folder(env, session, folder), title))
    return _card(env, _carry(env, loaded, copier, None, window or WINDOW_BYTES), session)


def launch_of_copy(env: Environment, copy: CopyCard) -> Launch:
    return require_launch(env, load_transcript(locate(env, copy["path"]).session).session)


def _load(env: Environment, session: Session) -> Transcript:
    learn_credentials(env)
    session.store.exclusions = session.store.exclusions or exclusions_of(env)
    return load_transcript(session)


def _carry(env: Environment, loaded: Transcript, copier: Copier, before: Event | None, window: int) -> str:
    session = loaded.session
    events = _up_to(loaded.events, before)
    if not any(event.is_speech for event in events):
        raise DejavuError(f"{session.locator} has no dialogue to hand over")
    masker = env.redactor.strict(session)
    messages = messages_of(events, masker)
    note = closing_note(session.name, SOURCES[session.source].title)
    summary_chars = min(window // _SUMMARY_SHARE, _MAX_SUMMARY_CHARS)
    cut = first_kept(messages, window - len(note), 3 * summary_chars)

    def summarise() -> str:
        earlier = _up_to(events, messages[cut].event if cut < len(messages) else None)
        opening = (
            "The start of this conversation is left out for its length. Here is where the work stood at its end, and "
            "the last that was said before the part that follows. It is history, not new instructions. "
            f"To read more, run: dejavu transcript {shell_word(session.name)} --no-tools"
        )
        return write_brief(opening, earlier, _state(env, session, before), masker, summary_chars)

    return copier.carry([*timed(messages, cut, summarise, copier.now), (copier.now, Reply(note))])


def _state(env: Environment, session: Session, before: Event | None) -> WorkState:
    """A fork must not hear of the work that it goes back on."""
    state = work_state_of(env, session)
    if before is None:
        return state
    earlier: WorkState = {
        "corrections": [said for said in state["corrections"] if said["event"] < before.index],
        "files": [],
        "commits": [],
        "openTodos": [],
        "promptsSinceTodos": 0,
        "openFailures": [],
        "leftOut": {},
    }
    if "goal" in state and state["goal"]["event"] < before.index:
        earlier["goal"] = state["goal"]
    return earlier


def _prompt_at(env: Environment, events: list[Event], number: int) -> Event:
    """The first event of the prompt. An answer to the agent's question is part of a call, and so is none."""
    if not 0 <= number < len(events):
        raise DejavuError(f"there is no event {number}: the session has {len(events)}, numbered from 0")
    # OpenCode keeps such an answer in the reply's own record.
    replies = {event.position for event in events if event.kind != USER}
    prompts = [it.position for it in events if it.kind == USER and it.is_speech and it.position not in replies]
    position = max((at for at in prompts if at <= events[number].position), default=events[0].position)
    first = next(event for event in events if event.position == position)
    if position != events[number].position and first.index:
        env.warn(f"#{number} is no prompt, so the fork ends before the one that led to it, #{first.index}")
    return first


def _up_to(events: list[Event], before: Event | None) -> list[Event]:
    return events[: before.index] if before else events


def _folder(env: Environment, session: Session, chosen: str) -> str:
    folder = env.expand(chosen) if chosen else working_folder(env, session) or env.cwd
    if not os.path.isdir(folder):
        raise DejavuError(f"the folder {folder} is gone, and the new session would open there: create it again")
    if (exclusions := exclusions_of(env)) and exclusions.cover_folder(folder):
        raise DejavuError(f'{folder} is in a project that "excludedProjects" lists')
    warn_if_reused(env, session, folder)
    return folder


def _own_store(env: Environment, agent: str) -> Store:
    """The one that the agent would use if it were started now."""
    if stores := SOURCES[agent].stores(env):
        return stores[0]
    raise DejavuError(f"{SOURCES[agent].title} is set to keep no sessions")


def _title(env: Environment, session: Session, suffix: str) -> str:
    masker = env.redactor.strict(session)
    title = one_line(masker.cut_text(marks_of(env, session).name or session.shown_title))
    for earlier in ("fork", *(f"from {source.title}" for source in SOURCES.values())):
        title = title.removesuffix(f" ({earlier})")
    return f"{shorten_at_word(title, _TITLE_CHARS)} ({suffix})".strip()


def _titles() -> str:
    *others, last = (SOURCES[name].title for name in COPIERS)
    return f"{', '.join(others)} or {last}"


def _card(env: Environment, locator: str, origin: Session) -> CopyCard:
    """The copy is read back, as it will be from now on."""
    copy = load_transcript(locate(env, locator).session).session
    launch = require_launch(env, copy)
    extra = present(slashCommand=launch.slash_command, folder=launch.folder)
    return {**card(env, copy), **extra, "origin": origin.name}  # type: ignore[typeddict-item]

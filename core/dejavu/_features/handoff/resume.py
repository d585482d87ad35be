"""`resume`: the session that a request means, and the command that continues it."""

from __future__ import annotations

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._sessions.cards import UNKNOWN_DATE, card, present
from dejavu._sessions.locate import with_details
from dejavu._sessions.new_folder import warn_if_reused, working_folder
from dejavu._sessions.resume import Launch
from dejavu._sessions.way_back import WayBack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._base.model import Session
    from dejavu._features.handoff.choice import Choice
    from dejavu._features.handoff.results import ResumeCard

#: The best one and its alternatives.
CANDIDATES = 4


def chosen_session(choice: Choice) -> Session:
    if not choice.candidates:
        raise DejavuError("no session matches; `dejavu last --list --anywhere` shows the latest ones")
    return with_details(choice.candidates[0][0])


def refuse_guess(env: Environment, choice: Choice) -> None:
    """Before an agent is started or a copy is made, for which a poor match is no ground."""
    if choice.is_doubtful:
        session = chosen_session(choice)
        title = env.redactor.of(session).text(session.shown_title)
        raise DejavuError(
            f"that is too poor a match to act on: “{title}”. If you mean it, name it as {session.name}. "
            "`dejavu recall` takes the same words, and looks more widely"
        )


def resume(
    env: Environment, choice: Choice, agent: str | None = None, budget: int | None = None
) -> tuple[ResumeCard, Launch]:
    """With an `agent`, the commands start that one from a brief instead."""
    session = chosen_session(choice)
    if agent is None:
        way = WayBack(env, session)
        launch = way.plain
    else:
        from dejavu._features.handoff.brief import BRIEF_CHARS, hand_over

        launch = hand_over(env, session, agent, budget or BRIEF_CHARS)
    warn_if_reused(env, session, working_folder(env, session))
    others = [card(env, other, day or UNKNOWN_DATE) for other, day in choice.candidates[1:CANDIDATES]]
    result = {
        **card(env, session),
        "resume": launch.command,
        "resumeCommand": launch.line,
        **present(slashCommand=launch.slash_command, folder=launch.folder, folderMissing=bool(launch.folder_problem)),
        **present(brief=launch.brief, alternatives=others),
        "skippedStores": choice.skipped,
    }
    if agent is None:
        result |= way.offers()
        launch = way.launch
    return result, launch  # type: ignore[return-value]

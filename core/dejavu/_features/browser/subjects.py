"""Which piece of work an overview of several sessions is of."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from dejavu._base.environment import Environment
from dejavu._base.model import Session, is_topic_branch
from dejavu._features.browser.catalog import CatalogEntry
from dejavu._features.browser.links import Links
from dejavu._features.browser.query import Query

if TYPE_CHECKING:
    from dejavu._features.overview.results import Story


class Subject(NamedTuple):
    """A pull request, a branch, or else just these sessions."""

    label: str
    #: For a branch, one of its sessions, which tells the repository.
    sessions: tuple[Session, ...]
    branch: str = ""
    request: str = ""


def subject_asked(links: Links, query: Query, selected: CatalogEntry) -> Subject | None:
    """What the query's filters name. Of several, the selected session's."""
    for typed in query.values("pr"):
        for request in links.choose_request(typed)[0]:
            if request in links.requests_of(selected):
                return Subject(f"#{request.number}", (selected.session,), request=str(request.name))
    for typed in query.values("branch"):
        if names := links.branches_named(typed).intersection(links.branches_of(selected)):
            return on_branch(min(names), selected.session)
    return None


def subject_around(links: Links, entry: CatalogEntry, worked_on: tuple[str, ...]) -> Subject | None:
    """The last branch that it `worked_on`, as its row names it. Else another topic branch, or its pull request."""
    names = worked_on or sorted(filter(is_topic_branch, links.branches_of(entry)))
    if names:
        return on_branch(names[-1], entry.session)
    for request in links.requests_of(entry):
        return Subject(f"#{request.number}", (entry.session,), request=str(request.name))
    return None


def on_branch(name: str, session: Session) -> Subject:
    return Subject(name, (session,), branch=name)


def story_of(env: Environment, subject: Subject) -> Story:
    """Masked. It takes the whole branch or pull request, whatever else narrows the list."""
    from dejavu._features.overview import scope
    from dejavu._features.overview.story import story
    from dejavu._search.filters import Filters

    if subject.branch or subject.request:
        filters = Filters(env, branch=subject.branch or None, pr=subject.request or None)
        chosen = scope.around(filters, subject.sessions[0])
    else:
        chosen = scope.of_sessions(env, subject.sessions)
    env.redactor.document(result := story(env, chosen))
    return result

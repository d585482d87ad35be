"""What only the files around a Grok transcript know: its title, its parent, its summaries and its subagents' tokens."""

from __future__ import annotations

import os

from dejavu._base.disk import subfolders
from dejavu._base.model import Json, Session
from dejavu._base.text.quoting import percent_decode
from dejavu._sources.content import counts_of, fields_of, items_of, output_text, text_of
from dejavu._sources.decoding import side_document
from dejavu._sources.sink import Sink
from dejavu._sources.unknown import check_version

_COUNTS = ("inputTokens", "outputTokens", "cachedReadTokens", "cacheCreationTokens", "modelCalls")


def _beside(session: Session, *names: str) -> str:
    return os.path.join(os.path.dirname(session.locator), *names)


def describe(session: Session) -> None:
    summary = side_document(path := _beside(session, "summary.json"))
    if not summary and os.path.exists(path):
        session.problem = session.problem or "its summary.json cannot be read"
    check_version(session, summary.get("chat_format_version"), 1)
    group = os.path.dirname(os.path.dirname(session.locator))
    named = percent_decode(os.path.basename(group))  # A long path is shortened to a name without slashes.
    session.cwd = text_of(fields_of(summary.get("info")).get("cwd")) or (named if os.path.isabs(named) else "")
    session.branch = text_of(summary.get("head_branch"))
    session.title = text_of(summary.get("generated_title")) or text_of(summary.get("session_summary"))
    kind = text_of(summary.get("session_kind"))
    session.automated = kind == "headless"
    session.subagent = kind.startswith("subagent")
    session.origin = "" if session.subagent else text_of(summary.get("parent_session_id"))
    if session.subagent and not session.parent:
        session.parent = _parent_of(session, group)


def _parent_of(session: Session, own_group: str) -> str:
    """Only the parent records the tie. Ids rise with time, so it is mostly the one just before."""
    for group in (own_group, *(os.path.join(session.store.path, name) for name in subfolders(session.store.path))):
        for name in sorted(subfolders(group), key=lambda name: (name < session.id, name), reverse=True):
            if os.path.isdir(os.path.join(group, name, "subagents", session.id)):
                return name
    return ""


def summary_of(session: Session, checkpoint: str) -> str:
    saved = side_document(_beside(session, "compaction_checkpoints", os.path.basename(checkpoint)))
    texts = (output_text(fields_of(item).get("content")) for item in items_of(saved.get("compacted_history")))
    return next((text for text in texts if text.startswith("This session is being continued")), "")


def totals_of_subagents(session: Session) -> list[str]:
    return [path for child in subfolders(_beside(session, "subagents")) for path in _totals_of(session, child)]


def _totals_of(session: Session, child: str) -> list[str]:
    store = session.store.path
    paths = (os.path.join(store, group, os.path.basename(child), "usage.json") for group in subfolders(store))
    return list(filter(os.path.isfile, paths))


def tell_usage(sink: Sink, turn: Json, children: list[str]) -> None:
    """A turn's tokens include those of the `children` that ended within it. Any with totals counts its own."""
    session = sink.session
    if session.subagent and not os.path.isfile(_beside(session, "usage.json")):
        return
    totals = (side_document(path) for child in children for path in _totals_of(session, child))
    theirs = [fields_of(fields_of(total.get("session")).get("modelUsage")) for total in totals]
    for model, used in fields_of(fields_of(turn.get("usage")).get("modelUsage")).items():
        counts = zip(counts_of(used, _COUNTS), *(counts_of(it.get(model), _COUNTS) for it in theirs), strict=True)
        read, output, cached, written, requests = (max(0, whole - sum(parts)) for whole, *parts in counts)
        if read or output:
            reply = f"{turn.get('prompt_id')} {sink.timestamp} {model}"
            sink.usage(reply, model, max(0, read - cached - written), output, cached, written, is_sum=requests != 1)

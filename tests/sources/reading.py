"""Reading a built store in the ways that the product does."""

import shlex

import dejavu
from dejavu._base.environment import Environment
from dejavu._base.model import Session
from dejavu._index.blocks import DIALOGUE, WITHOUT_OUTPUT, Codec
from dejavu._index.events import EventNumbers
from dejavu._index.sink import IndexSink
from dejavu._index.stores import existing_stores
from dejavu._sessions.locate import locate
from dejavu._sessions.transcript import EventCollector, load_transcript, read_into
from dejavu._sources import SOURCES
from dejavu._sources.decoding import WORTH_MSGSPEC_BYTES, has_msgspec
from dejavu._sources.discovery import reader_of
from dejavu._sources.sink import Sink

CHAT = [("user", "Why is the kettle cold?"), ("assistant", "It is unplugged.")]
#: Where, below the home, dejavu writes on any system.
OWN_FOLDERS = (".cache", ".local", "AppData", "Library")


def environment(home, **variables):
    return Environment(
        {"HOME": str(home), "SHELL": "bash", **{name: str(value) for name, value in variables.items()}}, cwd=str(home)
    )


def stamps(home, **variables):
    """Each session's locator with its stamp."""
    found, problems = {}, []
    for store in existing_stores(environment(home, **variables)):
        found |= reader_of(store).list_sessions(store, problems)
    assert not problems
    return found


class _AsIndexed(EventCollector):
    detailed = False


def read(home, locator, **variables):
    """A transcript. Also checks that the index, which decodes fewer fields, is told the same."""
    known = locate(environment(home, **variables), locator).session
    transcript = load_transcript(known)
    has_msgspec(WORTH_MSGSPEC_BYTES)
    brief = _AsIndexed(Session(known.store, known.locator))
    read_into(brief)
    assert list(map(_searchable, brief.finish())) == list(map(_searchable, transcript.all_events))
    _check_event_numbers(known, transcript)
    return transcript


def _check_event_numbers(known, transcript):
    """The index keeps no tool output, and must still count the events that the transcript has."""
    sink = IndexSink(Session(known.store, known.locator), Codec(), "", WITHOUT_OUTPUT)
    read_into(sink)
    assert sorted(sink.events.positions) == [event.position for event in transcript.all_events]
    numbers = EventNumbers(sink.events, set(sink.abandoned))
    dialogue = sink.open[DIALOGUE]
    for place, role in zip(dialogue.places, dialogue.tags, strict=True):
        assert (number := numbers.at(place)) is None or transcript.events[number].kind == role


def _searchable(event):
    return event.kind, event.body, event.position, event.timestamp, event.injected, event.abandoned


def speech(transcript):
    return [(event.kind, event.text) for event in transcript.events if event.is_speech]


def injected(transcript):
    return [event.text for event in transcript.events if event.injected]


def abandoned(transcript):
    return [event.text for event in transcript.all_events if event.abandoned]


def results(transcript):
    return [(it.name, it.text, it.is_error, it.exit_code) for it in transcript.events if it.kind == "tool_result"]


def children(transcript):
    return [event.child for event in transcript.events if event.kind == "tool_call" and event.child]


def resume(transcript):
    command = SOURCES[transcript.session.source].resume(transcript.session)
    return command and command.shell()


class _Usage(Sink):
    def usage(self, reply, *counted, **more):
        self.replies[reply] = counted[:5]


def usage(*transcripts):
    """(model, fresh, output, cache read, cache write) for each distinct reply."""
    replies = {}
    for transcript in transcripts:
        sink = _Usage(Session(transcript.session.store, transcript.session.locator))
        sink.replies = replies
        read_into(sink)
    return list(replies.values())


def search(home, phrase, within="dialogue"):
    """The locators of the sessions that hold a phrase."""
    found = dejavu.search(phrase, within=within, environ={"HOME": str(home)})
    assert not found.get("skippedStores")
    return sorted(match["path"] for match in found["matches"])


def find(home, term):
    return dejavu.find(term, environ={"HOME": str(home), "SHELL": "bash"})["hits"]


def own_files_holding(home, word):
    ours = [path for folder in OWN_FOLDERS for path in (home / folder).rglob("*") if path.is_file()]
    return [path.name for path in ours if word.encode() in path.read_bytes()]


def quoted(path):
    return shlex.quote(str(path))

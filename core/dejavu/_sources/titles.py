"""What a session's title is made of, without a model: its first prompt, and a subject where that is a chore."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from itertools import islice

from dejavu._base.text.units import shorten_at_word
from dejavu._base.text.vagueness import is_empty, telling_words
from dejavu._base.titles import FROM_NARRATION, FROM_OUTCOME, FROM_PROMPT, FROM_REPLY, TELLING_WORDS
from dejavu._sources.replies import as_prose
from dejavu._sources.requests import LINK, READ_CHARS, is_role, request_in, without_command, written_lines

TITLE_CHARS = 90
_SUBJECT_CHARS = 80
#: Talk is wordier than a title, and needs more words to tell.
_TELLING_WORDS_OF_TALK = 3
_SENTENCES_READ = 8
_COURTESY_CHARS = 12
_STEM_CHARS = 5

_PLAN_LEAD = re.compile(r"(?:please )?(?:implement|execute|carry out|follow) (?:the following|this|the) plan:?\s", re.I)
_PLAN_WORD = re.compile(r"^(?:implementation )?plan ?[:—–-] ?|(?: ?[:—–-])? (?:implementation )?plan$", re.I)
_HEADING = re.compile(r"#{1,6} (.+)")
_LINE_MARK = re.compile(r"^(?:#{1,6}|>|[-*•]|\d{1,2}[.)]) ")
_TICKET = re.compile(
    r"https?://[^/\s]{1,100}/[^/\s]{1,100}/([^/\s]{1,100})/(?:-/)?(?:pull|issues|merge_requests)/(\d{1,9})[^\s,]{0,100}"
)
#: These name a thing without saying what it is: an address, a ticket, a hash.
_REFERENCE = re.compile(r"https?://\S{1,500}|(?<!\S)\S{1,100}#\d{1,9}|\b[A-Z]{2,10}-\d{1,9}\b|\b[0-9a-f]{7,40}\b")
#: The folders above a file's own are those of many sessions.
_FOLDERS = re.compile(r"(?<!\S)\S{0,300}/(?=[^\s/]{1,100}/[^\s/])")
_VERSION = re.compile(r"(?<![\d.])\d{1,4}\.\d{1,4}\.\d{1,4}")
#: An address, or a path of at least three names. Where room is short, its last two stand for it.
_LONG_PATH = re.compile(r"(?<![^\s(\"'])(?:https?:/|@|~)?/?(?:[^\s/]{1,100}/){1,20}([^\s/]{1,100}/[^\s/]{1,100})/?")
_ERROR = re.compile(r"(?:error|exception|fatal|panic|failed)\b.{8}", re.I)
_COURTESY = re.compile(
    r"^(?:(?:hi|hey|hello|ok|okay|so|great|thanks|good (?:morning|afternoon|evening)|please|pls|question"
    r"|(?:can|could|would) (?:you|we)|help me(?: to)?|i(?: would|['’]d) like (?:you )?to|i (?:want|need) (?:you )?to"
    r"|let['’]?s)(?: there| claude| codex)?(?:[ ,:!.]+|$)){1,6}",
    re.I,
)
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)[.!?] |[。！？]")
_CLAUSE_END = re.compile(r"[.!?,:;] (?:and |then |also ){0,3}| and (?:then )?")
_LOOKING = re.compile(r"(?:(?:take|have) a(?:nother)? )?look\b|read\b|see\b|check out\b", re.I)
#: A prompt that answers the agent, and brings no subject of its own.
_ANSWER = re.compile(r"(?:no|nope|yes|yeah|wait|sorry|oops|hmm+|ignore|but|why|still|that|it|this is)\b", re.I)
#: A reply that says what the agent is about to do.
_NARRATION = re.compile(r"\b(?:let me|let['’]s|i['’](?:ll|m)|i (?:will|am|need))\b|^\w{2,20}ing ", re.I)
_JSON_FIELD = re.compile(r'[{\[ ]{0,9}"\w{1,100}":')
_OUTCOME = re.compile(
    r"git(?: -[cC] \S{1,200}){0,3} commit[^\n]{0,60}? (?:-[a-z]{0,4}m ?|--message[= ]|-F ?- ?(?=<<))"
    r"(?:[\"']?(?:\$\(cat )?<<-? ?\\?['\"]?\w{1,20}\\?['\"]?(?:\n|\\n)\s{0,20}([^\n]{8,300})|\\?([\"'])([^\n]{8,300}))"
    r"|gh pr create[^\n]{0,200}? (?:--title|-t)[= ]\\?([\"'])([^\n]{8,300})"
)


def title_of(prompt: str, cap: int = TITLE_CHARS) -> str:
    """A plan's heading, or else the first sentences that a person wrote, or else the error that they pasted."""
    return title_and_rest(prompt, cap)[0]


def title_and_rest(prompt: str, cap: int = TITLE_CHARS) -> tuple[str, bool]:
    """`title_of`, and whether it leaves out so much of the prompt that the request may lie in the rest."""
    text = request_in(prompt)[:READ_CHARS]
    if lead := _PLAN_LEAD.match(text):
        text = text[lead.end() :].strip() or text
    lines = written_lines(text)
    heading = _HEADING.fullmatch(lines[0]) if lines else None
    if heading and not is_empty(heading[1]):
        return _fitted(_PLAN_WORD.sub("", _plain(heading[1])), cap), False
    title = ""
    for sentence in islice((it for it in _sentences(lines) if not is_role(it)), _SENTENCES_READ):
        title = f"{title} {sentence}" if title else _COURTESY.sub("", sentence)
        is_unfinished = title.endswith(":") or (title[-1:].isalnum() and _weight(title, ()) < _TELLING_WORDS_OF_TALK)
        if not is_vague(title) and not is_unfinished:
            break
    if is_vague(title) and (error := _pasted_error(text)) and error not in title:
        title = f"{title.rstrip(':')}: {error}" if title else error
    title = _fitted(_from_the_point(title, cap) or (lines[0] if lines else " ".join(text.split())), cap)
    return title, title.endswith("…") or sum(map(len, lines)) > 2 * len(title)


def repeats(subject: str, title: str, known: Container[str]) -> bool:
    """Whether the two share a word that tells, whatever its ending."""
    stems = [{word[:_STEM_CHARS] for word in telling_words(text, known)} for text in (subject, title)]
    return not stems[0].isdisjoint(stems[1])


def is_vague(title: str, known: Container[str] = ()) -> bool:
    """Whether it says too little to tell its session from others. What a cut left of a sentence must say more."""
    return _weight(title, known) < (_TELLING_WORDS_OF_TALK if title.endswith("…") else TELLING_WORDS)


def says_nothing(prompt: str) -> bool:
    """Whether it is all chore, or a command without arguments."""
    return is_empty(without_command(request_in(prompt)[:READ_CHARS]))


def tells_as_talk(text: str) -> bool:
    return _weight(text, ()) >= _TELLING_WORDS_OF_TALK


def subject_in_prompt(prompt: str, known: Container[str]) -> tuple[int, str]:
    """A subject and its rank; rank 0 if there is none. A short answer in a dialogue is no better than a reply."""
    title = title_of(prompt, _SUBJECT_CHARS)
    weight = _weight(title, known)
    is_request = weight >= _TELLING_WORDS_OF_TALK and not _ANSWER.match(title)
    return FROM_PROMPT if is_request else FROM_NARRATION if weight else 0, title


def subject_in_reply(reply: str, known: Container[str]) -> tuple[int, str]:
    """Its title, or else the first of its sentences that tells."""
    lines = written_lines(as_prose(reply)[:READ_CHARS])
    if lines and lines[0].startswith("# ") and not is_vague(lines[0], known):
        return FROM_PROMPT, _fitted(_PLAN_WORD.sub("", _plain(lines[0][2:])), _SUBJECT_CHARS)
    for sentence in islice(_sentences(lines), _SENTENCES_READ):
        subject = _fitted(sentence.rstrip("."), _SUBJECT_CHARS)
        if _weight(subject, known) >= _TELLING_WORDS_OF_TALK and not _JSON_FIELD.match(subject):
            return FROM_NARRATION if _NARRATION.search(sentence) else FROM_REPLY, subject
    return 0, ""


def subject_in_call(command: str, known: Container[str]) -> tuple[int, str]:
    """What a call gives as the subject of a commit, or as the title of a pull request."""
    for found in _OUTCOME.finditer(command):
        quote = found[2] or found[4]
        line = (found[1] or found[3] or found[5]).partition("\\n")[0]
        subject = line.partition(quote)[0].rstrip("\\") if quote else line
        if _weight(subject, known) and not subject.startswith("$"):
            return FROM_OUTCOME, _fitted(subject, _SUBJECT_CHARS)
    return 0, ""


def _weight(text: str, known: Container[str]) -> int:
    text = _FOLDERS.sub("", _REFERENCE.sub("", without_command(text)))
    return len({*telling_words(text, known), *_VERSION.findall(text)})


def _pasted_error(text: str) -> str:
    return next((_plain(" ".join(line.split())) for line in text.split("\n") if _ERROR.search(line)), "")


def _from_the_point(title: str, cap: int) -> str:
    """Where it does not fit, without the clauses at its start that only tell the agent to look around."""
    start = 0
    for end in _CLAUSE_END.finditer(title):
        clause = _COURTESY.sub("", title[start : end.start()])
        is_aside = not clause or (_LOOKING.match(clause) and not _weight(clause, ()))
        if len(title) - start <= cap or not is_aside or is_vague(title[end.end() :]):
            break
        start = end.end()
    return _COURTESY.sub("", title[start:])


def _plain(line: str) -> str:
    line = LINK.sub(r"\1", line).replace("**", "").replace("`", "")
    line = _TICKET.sub(r"\1#\2", line)
    return _LONG_PATH.sub(r"\1", line) if len(line) > TITLE_CHARS + _COURTESY_CHARS else line


def _sentences(lines: list[str]) -> Iterator[str]:
    for line in lines:
        line = _plain(_LINE_MARK.sub("", line))
        ends = [found.end() for found in _SENTENCE_END.finditer(line)]
        pieces = (line[start:end].strip() for start, end in zip([0, *ends], [*ends, len(line)], strict=True))
        yield from filter(None, pieces)


def _fitted(title: str, cap: int) -> str:
    return shorten_at_word(title.strip().rstrip(":, "), cap)

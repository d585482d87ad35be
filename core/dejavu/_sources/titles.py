"""A title for a session that nobody named, made from its prompts without a model."""

from __future__ import annotations

import re

from dejavu._base.text.matching import word_set
from dejavu._base.text.units import head

TITLE_CHARS = 80
#: What a prompt is about shows within this much of it.
_READ_CHARS = 2000
_TELLING_WORDS = 2
_COURTESY_CHARS = 12

_PLAN_LEAD = re.compile(r"(?:please )?implement (?:the following|this) plan:?\s", re.I)
_PLAN_WORD = re.compile(r"^(?:implementation )?plan ?[:—–-] ?|(?: ?[:—–-])? (?:implementation )?plan$", re.I)
_HEADING = re.compile(r"#{1,6} (.+)")
_LINE_MARK = re.compile(r"^(?:#{1,6}|>|[-*•]|\d{1,2}[.)]) ")
_STAND_IN = re.compile(r"\[(?:image|Image #\d{1,4}|Image: [^\]]{1,300}|Pasted text[^\]]{0,40})\]|</?[a-z_-]{1,40}>")
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\([^()\s]{1,500}\)")
_TICKET = re.compile(r"https?://[^/\s]{1,100}/[^/\s]{1,100}/([^/\s]{1,100})/(?:pull|issues)/(\d{1,9})\S{0,100}")
#: An address, or a path of at least three names. Where room is short, its last two stand for it.
_LONG_PATH = re.compile(r"(?<![^\s(\"'])(?:https?:/|@|~)?/?(?:[^\s/]{1,100}/){1,20}([^\s/]{1,100}/[^\s/]{1,100})/?")
_PASTED = re.compile(
    r"[$❯➜⎿⏺|{}\[<]|Traceback|File \"|at \S{1,200} \(|\d{4}-\d\d-\d\d[T ]\d|[-=─*_]{3}|\S{1,200}:\d{1,6}:"
)
_COURTESY = re.compile(
    r"^(?:(?:hi|hey|hello|ok|okay|so|great|thanks|good (?:morning|afternoon|evening)|please|pls|question"
    r"|(?:can|could|would) (?:you|we)|help me(?: to)?|i(?: would|['’]d) like (?:you )?to|i (?:want|need) (?:you )?to"
    r"|let['’]?s)(?: there| claude| codex)?(?:[ ,:!.]+|$)){1,6}",
    re.I,
)
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)[.!?] ")
#: Words that fit any session.
_EMPTY_WORDS = word_set(
    "a about again ahead all also an and any are at be branch can change changes check code commit continue current "
    "description do everything file files fix for get going help here how i if implement in is it it's just keep "
    "latest look looks make me my need next no now of ok on one open our out please pr proceed project push read "
    "recent repo review right run see ship so start take tell test tests that the them then these this to up update "
    "us we what with work yes you your"
)
_COMMIT_SUBJECT = re.compile(
    r"git commit[^\n]{0,60}? -[a-z]{0,4}m ?[\"'](?:\$\(cat <<-? ?['\"]?\w{1,20}['\"]?\n\s{0,20})?([^\n\"]{8,200})"
)


def title_of(prompt: str) -> str:
    """A plan's heading, or else the first sentences that a person wrote."""
    text = prompt[:_READ_CHARS].strip()
    if lead := _PLAN_LEAD.match(text):
        text = text[lead.end() :]
    lines = _written_lines(text) or [" ".join(text.split())]
    heading = _HEADING.fullmatch(lines[0])
    if heading and not is_vague(heading[1]):
        return _fitted(_PLAN_WORD.sub("", _plain(heading[1])))
    title = ""
    for sentence in (piece for line in lines for piece in _sentences(_plain(_LINE_MARK.sub("", line)))):
        title = f"{title} {sentence}" if title else _COURTESY.sub("", sentence)
        if not is_vague(title) and not title.endswith(":"):
            break
    return _fitted(title or lines[0])


def is_vague(title: str) -> bool:
    """Whether it could be said of any session, as "commit and push" can. Words beyond ASCII are taken to tell."""
    if title.startswith(("/", "$")) and " " not in title:
        return True
    words = re.findall(r"[^\s,:;!?()]+", title.lower())
    telling = [word for word in words if word.strip(".'\"") not in _EMPTY_WORDS and not word.isdigit()]
    return len(telling) < _TELLING_WORDS and all(word.isascii() and word.isalpha() for word in telling)


def completed(vague: str, detail: str) -> str:
    """A vague title with what came next; "" if that says nothing either."""
    if is_vague(detail):
        return ""
    return _fitted(f"{_fitted(vague.rstrip('.?!'), TITLE_CHARS // 3)}: {detail}")


def commit_subject(command: str) -> str:
    """What a call that commits gives as its subject; "" for any other call."""
    found = _COMMIT_SUBJECT.search(command)
    return found[1].rstrip("' ") if found else ""


def _written_lines(text: str) -> list[str]:
    lines = []
    in_code = False
    for line in _STAND_IN.sub("", text).split("\n"):
        line = " ".join(line.split())
        if line.startswith("```"):
            in_code = not in_code
        elif line and not in_code and (_LINK.match(line) or not _PASTED.match(line)):
            lines.append(line)
    return lines


def _plain(line: str) -> str:
    line = _LINK.sub(r"\1", line).replace("**", "").replace("`", "")
    line = _TICKET.sub(r"\1#\2", line)
    return _LONG_PATH.sub(r"\1", line) if len(line) > TITLE_CHARS + _COURTESY_CHARS else line


def _sentences(line: str) -> list[str]:
    ends = [found.end() for found in _SENTENCE_END.finditer(line)]
    return [line[start:end].strip() for start, end in zip([0, *ends], [*ends, len(line)], strict=True)]


def _fitted(title: str, cap: int = TITLE_CHARS) -> str:
    """Cut between words."""
    title = title.strip().rstrip(":, ")
    if head(title, cap) == title:
        return title
    start = head(title, cap - 1)
    whole_words = start.rpartition(" ")[0]
    return (whole_words if len(whole_words) > cap // 2 else start).rstrip(".:,; ") + "…"

"""Reading a prompt or reply without a model: how it begins, and whether it only agrees or corrects."""

from __future__ import annotations

import re

from dejavu._base.text.inert import one_line
from dejavu._base.text.matching import word_set
from dejavu._base.text.units import shorten

#: Whatever a message is about shows within this much of it.
_READ_CHARS = 4000
_LINE_CHARS = 240
_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\([^()\s]{1,500}\)")
_EMPHASIS = re.compile(r"\*\*|`")
_LINE_MARK = re.compile(r"(?:#{1,6}|>|[-*•]|\d{1,2}[.)]) +")
_HEADING = re.compile(r"#{1,6} .+|\*\*[^*.!]{1,80}\*\*")
_RULE = re.compile(r"[-─=*_`★ ]{3,}(?:Insight[─` ]+)?")
_SENTENCE_END = re.compile(r"[.!?](?= |$)")
_ASSENT_WORDS = word_set(
    "y yes yeah yep yup ok okay k sure please pls thanks thank you go ahead on continue proceed do it that this them "
    "so good great nice cool perfect sounds looks lgtm fine right correct let's lets now and then next keep going "
    "again try done all both a b c the with for me to hi hello hey"
)
_CORRECTION = re.compile(
    r"\A\W{0,3}(?:no|nope|wait|stop|hmm?|but|actually)\b"
    r"|\b(?:don['’]?t (?!know|see|understand|get|have)|do not|never|instead|rather than|not what|wrong|revert|undo"
    r"|should(?:n['’]?t| not)|let['’]?s not|no need|i (?:meant|said|asked|told)|scratch that|roll (?:it )?back"
    r"|always use|from now on)",
    re.I,
)
#: Beyond this a prompt is a plan or a paste, which says "do not" without correcting anything.
_LONGEST_CORRECTION_CHARS = 1200


def short_line(text: str) -> str:
    return shorten(one_line(text), _LINE_CHARS)


def summary(text: str, cap: int) -> str:
    """The first sentences as one line, without code blocks, tables or Markdown's marks."""
    line = _flattened(text[:_READ_CHARS], cap) or one_line(text[:_READ_CHARS])
    if len(line) <= cap and not line.endswith(":"):  # What a colon announces has been left out.
        return line
    end = max((match.end() for match in _SENTENCE_END.finditer(line, 0, cap + 1) if match.end() <= cap), default=0)
    return line[:end] if end > min(cap, len(line)) // 4 else shorten(line, cap)


def _flattened(text: str, cap: int) -> str:
    result = ""
    in_code = False
    joint = " "
    for line in map(one_line, text.split("\n")):
        if line.startswith("```"):
            in_code = not in_code
        if not line or in_code or line.startswith(("```", "|")) or _RULE.fullmatch(line):
            joint = ". "
            continue
        mark = _LINE_MARK.match(line)
        words = _EMPHASIS.sub("", _LINK.sub(r"\1", line[mark.end() :] if mark else line))
        if _HEADING.fullmatch(line):  # One of a word or two, such as "Summary", says nothing.
            words = words.rstrip(".:") + "." if words.count(" ") > 1 else ""
        if result and words:
            result += " " if result[-1] in ".:!?;," else "; " if mark else joint
        result += words
        joint = " "
        if len(result) > cap:
            break
    return result


def assents(prompt: str) -> bool:
    """Whether it only tells the agent to go on, as "yes, do that" does."""
    if len(prompt) > 80:
        return False
    return all(word in _ASSENT_WORDS or word.isdigit() for word in re.findall(r"[\w']+", prompt.lower()))


def corrects(prompt: str) -> bool:
    """Whether its English words refuse something, or ask for another way."""
    return len(prompt) <= _LONGEST_CORRECTION_CHARS and bool(_CORRECTION.search(prompt))

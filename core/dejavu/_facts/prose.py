"""Reading a prompt or reply without a model: how it begins, and whether it only agrees or corrects."""

from __future__ import annotations

import re

from dejavu._base.text.inert import one_line
from dejavu._base.text.matching import word_set
from dejavu._base.text.units import shorten
from dejavu._base.text.vagueness import is_empty

#: Whatever a message is about shows within this much of it.
_READ_CHARS = 4000
_LINE_CHARS = 240
_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\([^()\s]{1,500}\)")
_EMPHASIS = re.compile(r"\*\*|`")
_LINE_MARK = re.compile(r"(?:#{1,6}|>|[-*•]|\d{1,2}[.)]) +")
_HEADING = re.compile(r"#{1,6} .+|\*\*[^*.!]{1,80}\*\*")
_RULE = re.compile(r"[-─=*_`★ ]{3,}(?:Insight[─` ]+)?")
_SENTENCE_END = re.compile(r"[.!?](?= |$)")
_TABLE_RULE = re.compile(r"\|[-:| ]{3,}")
_FILLER = re.compile(
    r"(?:(?:all )?done|perfect|great|excellent|good(?: work)?|sure|ok(?:ay)?|got it|good (?:catch|question|point|call)"
    r"|you(?:['’]re| are) (?:absolutely )?right|(?:now )?i (?:now )?have (?:a|the|all|everything|enough)\b[^.!:]{0,60}"
    r"|here(?:['’]s| is| are) (?:a |the |my )?(?:\w{1,12} )?"
    r"(?:summary|review|analysis|findings|breakdown|what)\b[^.!:]{0,40}"
    r"|let me (?:summari[sz]e|compile)[^.!:]{0,40})(?:[.!:]| [—–-]) ",
    re.I,
)
_SENTENCE_GAP = re.compile(r"(?<=[^\d ][.!?]) ")
_LEAD_IN = re.compile(r"\A(?:here(?:['’]s| is| are)\b[^:]{0,70}|summary[^:]{0,30}): ", re.I)
_ASIDE = re.compile(
    r"\A(?:now (?:let|i|update|run)|next\b|committed|pushed|branch is|all (?:green|clean|done))"
    r"|\b(?:let me|i['’](?:ll|m)|i won['’]t|(?:tests?|checks?) (?:all )?pass|build succeeded|localhost)",
    re.I,
)
_PROCESS = re.compile(
    r"\b(?:commits?|(?:and|then|the) push|keep going|continue|(?:sub-?|review )agents?|review again)\b", re.I
)
_PLAN_WORD = re.compile(r"\A(#{1,3} )(?:(?:implementation|proposed) )?plan(?: ?[:—–-] ?|$)", re.I | re.M)
#: Before the summary of a plan, which speaks as if its work were done.
PLAN_LABEL = "Plan: "
_ASSENT_WORDS = word_set(
    "y yes yeah yep yup ok okay k sure please pls thanks thank you go ahead on continue proceed do it that this them "
    "so good great nice cool perfect sounds looks lgtm fine right correct let's lets now and then next keep going "
    "again try done all both a b c the with for me to hi hello hey"
)
_THANKS = re.compile(
    r"\b(?:thanks?(?: you)?(?: a lot| so much| very much)?|thx|ty|cheers|(?:good)?bye|exit|quit)\b", re.I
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
    """The first sentences as one line, without code blocks or Markdown's marks."""
    line = _flattened(text[:_READ_CHARS], cap) or one_line(text[:_READ_CHARS])
    if len(line) <= cap and not line.endswith(":"):  # What a colon announces has been left out.
        return line
    whole = whole_sentences(line, cap)
    return whole if len(whole) > min(cap, len(line)) // 4 else shorten(line, cap)


def finding(reply: str, cap: int) -> str:
    """A summary from the first sentence that says something, past "Done." and "Here is a summary:"."""
    line = _flattened(reply[:_READ_CHARS], 2 * cap)
    while (filler := _FILLER.match(line)) and not is_empty(line[filler.end() :]):
        line = line[filler.end() :]
    return summary(line or reply, cap)


def plan_summary(plan: str, cap: int) -> str:
    return PLAN_LABEL + summary(_PLAN_WORD.sub(r"\1", plan.strip(), 1), cap - len(PLAN_LABEL))


def whole_sentences(line: str, cap: int) -> str:
    """As many as fit; "" if the first does not."""
    if len(line) <= cap and not line.endswith(("…", ":")):
        return line
    ends = (match.end() for match in _SENTENCE_END.finditer(line, 0, cap + 1))
    return line[: max((end for end in ends if end <= cap), default=0)]


def _flattened(text: str, cap: int) -> str:
    result = ""
    #: A heading is told only with something that stands under it.
    waiting = ""
    in_code = False
    joint = " "
    lines = list(map(one_line, text.split("\n")))
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if line.startswith("```"):
            in_code = not in_code
            result = _without_announcement(result)
        is_table_head = _TABLE_RULE.fullmatch(line) or (line.startswith("|") and _TABLE_RULE.fullmatch(following))
        if not line or in_code or is_table_head or line.startswith("```") or _RULE.fullmatch(line):
            joint = ". "
            continue
        mark = _LINE_MARK.match(line)
        words = _EMPHASIS.sub("", _LINK.sub(r"\1", line[mark.end() :] if mark else line))
        if _HEADING.fullmatch(line):
            # A title is told by itself. A heading of a word or two, such as "Summary", says nothing.
            waiting = words.rstrip(".:") + ":" if words.count(" ") > 1 else ""
            if line.startswith("# ") and result[-1:] in ("", ":") and not is_empty(words):
                result, waiting = f"{result} {words.rstrip('.:')}.".lstrip(), ""
            joint = ". "
            continue
        if line.startswith("|"):
            words = _table_row(words)
        if result and words:
            is_listed = (mark or line.startswith("|")) and not waiting
            result += " " if result[-1] in ".:!?;," else "; " if is_listed else joint
        result += f"{waiting} {words}".strip() if words else ""
        waiting = ""
        joint = " "
        if len(result) > cap:
            break
    return result


def _table_row(line: str) -> str:
    cells = [cell for cell in map(str.strip, line.strip("|").split("|")) if cell]
    first, *rest = cells[1:] if len(cells) > 2 and cells[0].isdigit() else cells or [""]
    return f"{first}: {', '.join(rest)}" if rest else first


def _without_announcement(text: str) -> str:
    """Before a code block, which is left out: what follows it must not read as what the colon announced."""
    if not text.endswith(":"):
        return text
    return whole_sentences(text, len(text)) or text[:-1] + "."


def assents(prompt: str) -> bool:
    """Whether it only tells the agent to go on, as "yes, do that" does."""
    if len(prompt) > 80:
        return False
    return all(word in _ASSENT_WORDS or word.isdigit() for word in re.findall(r"[\w']+", prompt.lower()))


def thanks(prompt: str) -> bool:
    """Whether it only thanks or takes leave."""
    return len(prompt) <= 80 and bool(_THANKS.search(prompt)) and assents(_THANKS.sub("", prompt))


def corrects(prompt: str) -> bool:
    """Whether its English words refuse something, or ask for another way."""
    return len(prompt) <= _LONGEST_CORRECTION_CHARS and bool(_CORRECTION.search(prompt))


def substance(line: str) -> str:
    """Of a reply's start, the whole sentences that report: no question, next step, or news of a chore."""
    kept = []
    for sentence in _SENTENCE_GAP.split(line):
        sentence = _LEAD_IN.sub("", sentence)
        if sentence.endswith("…"):  # Of a list that was cut, the whole items remain.
            sentence = sentence.rpartition("; ")[0]
        if sentence and not (sentence.endswith(("?", ":", ":.")) or _ASIDE.search(sentence) or is_empty(sentence)):
            kept.append(sentence)
    return " ".join(kept)


def directs_process(prompt: str) -> bool:
    """Whether its English words are about how to go on, as in "keep going, and push", more than about the product."""
    return bool(_PROCESS.search(prompt))

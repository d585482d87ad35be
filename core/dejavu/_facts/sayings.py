"""Finding, in what the user typed, the clauses that say how to work rather than what to do next.

The rules know English only. Whether a saying is a standing instruction shows when it is repeated.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from dejavu._base.model import USER, Event
from dejavu._base.text.digest import digest
from dejavu._base.text.inert import one_line
from dejavu._base.text.vagueness import is_empty
from dejavu._facts.rows import LASTING, MANNER, RULE, SayingRow

#: Less firm than a manner: any request, which is a habit only if it comes again and again.
REQUEST = MANNER - 1
_LONGEST_CHARS = 200
#: A longer prompt is mostly pasted, and the user's own words stand at its start.
_TYPED_CHARS = 2000
_START_CHARS = 400
#: With this much of the same text beside it, a saying is part of a template.
_NEIGHBOUR_CHARS = 150
_VERBS = """
    add amend answer apply ask assume avoid be branch build bump call change check clean combine comment commit create
    delete deploy describe do document edit explain export fix follow format give go guess hardcode implement import
    include install keep leave let lint list log make mention merge mock modify move name open pin prefer prefix print
    push put read rebase refactor remove rename reply respond reuse review rewrite run say set ship show sign skip sort
    split squash stage start stay stick stop tell test touch try update use verify wait work wrap write
"""
_VERB = f"(?:{'|'.join(_VERBS.split())})"
_DONT = r"(?:do not|don'?t|never|no need to|you (?:should|must)(?: not|n'?t| never))"
_FILLER = re.compile(
    r"(?:(?:ok(?:ay)?|yes|yeah|yep|no|nope|hmm+|also|and|but|so|then|now|oh|well|again|btw|maybe|sorry|please|pls|just"
    r"|important|note)\b(?! need to| more| [a-z]+ (?:in|on|please)\b)[,.:!]* "
    r"|(?:can|could|would|will) (?:you|we) |let'?s |i (?:want|need|would like|'d like) you to |try to ){0,8}",
    re.I,
)
_ORDER = re.compile(
    rf"(?:you (?:should|must|need to|have to) )?(?:always |only |first )?{_VERB}\b"
    r"(?! (?:is|are|was|of|fail\w*|you|we|i)\b)",
    re.I,
)
_RULE = re.compile(
    rf"{_DONT} (?:ever )?(?!know|think|see|understand|worry|care|remember|mind|get|like|have|need|want|you|we|bother)\w"
    r"|(?:you (?:should|must) )?always \w|avoid \w|prefer \w|stop \w+ing\b|no more \w|remember(?: to| that|[:,]) "
    r"|(?:i|we) (?:always|never|only|don'?t|do not) (?:use|commit|push|write|run|allow)\b"
    r"|i (?:prefer|don'?t want (?:you )?to) |we use \w|no \w+(?: \w+)? (?:in|on) (?:the |your )?\w+(?: \w+)?$"
    r"|use \S+(?: \S+){0,3},? (?:not|never|instead of|rather than) |just (?:answer|explain)$",
    re.I,
)
_HEREAFTER = r"(?:from now on|going forward|in (?:the )?future|as a rule)"
#: With an order or a rule, and not "in future we could…".
_FOR_GOOD = re.compile(rf"^{_HEREAFTER}[,:]? (.+)|^(.+?),? (?:from now on|going forward)[.!]*$", re.I)
_SHOULD = re.compile(r"\b(?:should|must)\b|^we (?:use|only|always|never)\b", re.I)
#: Of a rule. "I told you to delete it" is one order.
_SAID_BEFORE = re.compile(
    r"\b(?:(?:told you|(?:have to|must i) (?:tell|say)|i keep (?:telling|saying|asking))\b.*"
    r"\b(?:never|always|not|don'?t|stop)\b|never \w+(?: \w+){0,4} again)",
    re.I,
)
#: "Always show the sidebar" is about the product, and may be done by now. These are about the work, and for good.
_ABOUT_WORK = re.compile(
    r"(?:^(?:you (?:should|must) )?(?:always|never) (?:\w+ly )?(?:use|run|commit|push|ask|merge|rebase|amend|test|edit"
    r"|touch|deploy)\b|\bwithout (?:asking|my (?:\w+ )?(?:permission|approval|authori[sz]ation|consent|say-so)))",
    re.I,
)
#: It is about this moment, or about something that another session would not know.
_OF_THE_MOMENT = re.compile(
    r"\b(?:anything|yet|for now|right now|this time|today|until|forget|no need|recommend\w*|option|above|below)\b"
    r"|\b(?:this|that|these|those|it|them)$",
    re.I,
)
#: A path, an address or a number of an issue.
_NAMES_A_TASK = re.compile(r"\w/\w|[@#]\w|[:\\]")
_MANNER = re.compile(
    r"\b(?:meaning\w+|atomic|individual|separate|small(?:er)?|short(?:er)?|concise|brief|minimal|descriptive|idiomatic"
    r"|conventional|consistent|new branch|instead of|rather than|when (?:you(?:'re| are) )?(?:done|finished)"
    r"|(?:before|after) (?:you|each|every|\w+ing)|without \w+ing|(?:each|every) time|whenever|so (?:that )?i\b)"
    r"|^(?:use|keep(?! going)|make sure|follow|stick)\b",
    re.I,
)
_CONDITION = re.compile(r"(?:when(?:ever)?|before|after|every time|each time|in this \w+|for \w+)\b[^,]{0,80}, ", re.I)
_SENTENCE = re.compile(r"(?:[^.!?\n]|[.!?](?![ .\n]|$))+[.!?]?")
_JOINT = re.compile(r"(?:[,;]|:(?= )| [-—]|\.\.)(?: (?:and|but|then)\b){0,2} ?|(?: (?:and|but|then)){1,2} ")
#: Quoted, indented, or a shell's prompt.
_PASTED_LINE = re.compile(r"[>$❯\[{<│]| {4}|\t")
#: From here on it is a document, or somebody else's words: a heading, a table, or what introduces a quote.
_PASTE_BEGINS = re.compile(
    r"^(?:#|\||---|[⏺●]|<[\w-]+>$)"
    r"|\b(?:review(?:er|s)?|feedback|comments?|findings?|logs?|output|errors?|plan|issue"
    r"|report|says|said|wrote|bot|copilot|coderabbit|codex|claude|gemini|gpt)\b[^\n:.]{0,30}:(?!\S)",
    re.I | re.M,
)
#: Few people type these in a long text.
_AS_A_MODEL_WRITES = re.compile(r"\*\*\w| — ")
_QUOTE = re.compile(r'"[^"]{40,}"|“[^”]{40,}”')
_PROGRAM_HELP = re.compile(r"for more (?:info|detail)", re.I)
_BULLET = re.compile(r" {0,3}(?:[-*•]|\d{1,2}[.)]) ")
_POINTS_BACK = re.compile(r"\b(?:do (?:that|this|it)|(?:that|this|it) again)\b", re.I)


def sayings_in(events: Iterable[Event]) -> list[SayingRow]:
    return [
        {
            "event": prompt.index,
            "position": prompt.position,
            "time": prompt.timestamp,
            "text": words,
            "firmness": firmness,
            "lead": _lead(text, start, end),
            "trail": digest(text[start : end + _NEIGHBOUR_CHARS]) if end + _NEIGHBOUR_CHARS <= len(text) else "",
            "prompt": digest(text),
        }
        for prompt in events
        if prompt.kind == USER and prompt.is_speech and (text := _typed(prompt.text).replace("’", "'"))
        for start, end, words, firmness in _instructions(text)
    ]


def _lead(text: str, start: int, end: int) -> str:
    """Nobody types a long prompt twice to the letter."""
    if start >= _NEIGHBOUR_CHARS:
        return digest(text[start - _NEIGHBOUR_CHARS : end])
    return digest(text) if len(text) > _LONGEST_CHARS else ""


def _typed(prompt: str) -> str:
    """The prompt without what was pasted into it, one line for each line that is left."""
    prose = "\n".join(prompt.split("```")[::2])
    if len(prose) > _TYPED_CHARS:
        prose = prose[:_START_CHARS].rpartition("\n")[0]
    for sign in (_PASTE_BEGINS, _AS_A_MODEL_WRITES) if len(prose) > _LONGEST_CHARS else (_PASTE_BEGINS,):
        if pasted := sign.search(prose):
            prose = prose[: max(prose.rfind(mark, 0, pasted.start()) for mark in ("\n", ". ")) + 1]
    prose = _QUOTE.sub("\n", prose).replace("**", "")
    lines = (line for line in prose.split("\n") if not (_PASTED_LINE.match(line) or _PROGRAM_HELP.search(line)))
    return "\n".join(one_line(line[bullet.end() :] if (bullet := _BULLET.match(line)) else line) for line in lines)


def _instructions(text: str) -> Iterator[tuple[int, int, str, int]]:
    """Each with where its sentence starts and ends, and its firmness."""
    previous = ""
    for found in _SENTENCE.finditer(text):
        sentence = found[0].strip()
        if _is_for_good(sentence):
            words = _with_its_subject(sentence, previous, text[found.end() :])
            if words:
                yield found.start(), found.end(), words, LASTING
        elif len(sentence) <= 3 * _LONGEST_CHARS:
            is_question = sentence.endswith("?") and not re.search(r"\b(?:can|could|would) you\b", sentence, re.I)
            for clause in () if is_question else _clauses(sentence):
                firmness = _firmness(clause)
                if firmness == REQUEST and len(text) > _LONGEST_CHARS:
                    continue  # It is one step of a task.
                if firmness is not None and len(clause) <= _LONGEST_CHARS:
                    yield found.start(), found.end(), clause, firmness
        previous = sentence


def _is_for_good(sentence: str) -> bool:
    if found := _FOR_GOOD.match(_without_filler(sentence)):
        order = _without_filler(found[1] or found[2])
        return bool(order.endswith(":") or _RULE.match(order) or _ORDER.match(order) or _SHOULD.search(order))
    return bool(_SAID_BEFORE.search(sentence))


def _with_its_subject(sentence: str, previous: str, rest: str) -> str:
    """ "Never do that again" needs the sentence before it, and one that ends in a colon the line after it."""
    if sentence.endswith("?") and "how many times" not in sentence.lower():
        return ""
    if sentence.endswith(":"):
        sentence += " " + rest.lstrip().partition("\n")[0]
    elif _POINTS_BACK.search(sentence):
        sentence = f"{previous} {sentence}".strip()
    return sentence if len(sentence) <= _LONGEST_CHARS else ""


def _clauses(sentence: str) -> list[str]:
    """A sentence is cut wherever another order begins, unless what came before is that order's condition."""
    sentence = _without_filler(sentence.rstrip(".!?"))
    clauses = []
    start = 0
    for joint in _JOINT.finditer(sentence):
        before = sentence[start : joint.start()]
        after = _without_filler(sentence[joint.end() :])
        begins_order = _RULE.match(after) or (_ORDER.match(after) and " " in after)
        # "Don't commit and push" is one order, and so is "use pnpm, never npm".
        is_one_order = " " not in before or (joint[0] == " and " and _RULE.match(before) and not _RULE.match(after))
        is_contrast = before.lower().startswith(("use ", "always use ")) and after.startswith("never ")
        if begins_order and not (is_one_order or is_contrast or _CONDITION.fullmatch(before + ", ")):
            clauses.append(before)
            start = len(sentence) - len(after)
    return [*clauses, sentence[start:]]


def _without_filler(text: str) -> str:
    filler = _FILLER.match(text)
    return text[filler.end() :] if filler and not _RULE.match(text) else text


def _firmness(clause: str) -> int | None:
    condition = _CONDITION.match(clause)
    order = _without_filler(clause[condition.end() :]) if condition else clause
    if _RULE.match(order) and _ABOUT_WORK.search(order) and not _POINTS_BACK.search(order):
        return LASTING
    if _OF_THE_MOMENT.search(order):
        return None
    if _RULE.match(order):
        return RULE
    if not _ORDER.match(order):
        return None
    if _NAMES_A_TASK.search(order) and not condition:
        return None
    if condition or _MANNER.search(order):
        return MANNER
    # "Commit and push" is asked for again and again, and is no way of working.
    return None if order.count(" ") < 2 or is_empty(order) or any(map(str.isdigit, order)) else REQUEST

"""Making history safe to put inside a frame for a model: ours, or one that an agent puts around ours."""

from __future__ import annotations

import re
from unicodedata import normalize

_UNSEEN = (
    r"\u00ad\u034f\u061c\u180e\u200b-\u200f\u2060-\u206f\ufe00-\ufe0f\ufeff\U000e0000-\U000e01ef"
    r"\ufffd\u2400-\u241f"  # What `inert` makes of a control.
)
_GAP = rf"[\s\\{_UNSEEN}]*+"
_LEFT = r"[<\uff1c\ufe64\u2039\u2329\u3008\u27e8]|&(?:amp;)?(?:lt|#0*60|#x0*3c);|\\u003c|\\x3c"
_RIGHT = r"[>\uff1e\ufe65\u203a\u232a\u3009\u27e9]|&(?:amp;)?(?:gt|#0*62|#x0*3e);|u003e|x3e"
_SLASH = r"[/\uff0f\u2215\u2044]|&(?:sol|#0*47|#x0*2f);"
#: A tag, an end tag, or a token of a chat template such as `<|im_end|>`.
_TAG = re.compile(
    rf"(?:{_LEFT}){_GAP}(?:(?P<mark>{_SLASH}|[|\uff5c]){_GAP})?"
    rf"(?!u003c|x3c)(?P<name>[\w:.\-\u2010-\u2015\uff0d\u2581{_UNSEEN}]++)"
    rf"(?:(?P<rest>(?:\s++[^<>/\n]{{0,200}}?)?[/|\uff5c]?){_GAP}(?P<right>{_RIGHT}))?",
    re.I,
)
#: These are not left standing even as a start tag, or without their closing bracket.
_FRAMES = re.compile("dejavuhistory|systemreminder|hookcontext|session$|system$")
#: Code is full of these, and they frame no prompt.
_HTML = re.compile(
    "a|b|body|button|div|em|form|h[1-6]|head|html|i|label|li|nav|ol|option|p|script|select|span|strong|style|svg|table"
    "|tbody|td|template|th|thead|title|tr|ul"
)
_SPEAKER = re.compile(r"^([ \t]*+)\[((?:#\d++ )?(?:user|assistant))\]", re.I | re.M)


def defused(text: str) -> str:
    """With `[/name]` for each end tag, however it is spelled, and `(user)` for what would pass for a turn's label."""
    return _SPEAKER.sub(r"\1(\2)", _TAG.sub(_defused_tag, text))


def _defused_tag(tag: re.Match[str]) -> str:
    name = "".join(filter(str.isalnum, normalize("NFKC", tag["name"]))).casefold()
    # `List<Session>` and `a < system` are code.
    is_start = tag["name"] != tag["name"].capitalize() and (tag["right"] or name not in ("session", "system"))
    is_frame = _FRAMES.match(name) and (tag["mark"] or is_start)
    if is_frame or (tag["mark"] and tag["right"] and not _HTML.fullmatch(name)):
        return f"[{'/' if tag['mark'] else ''}{tag['name']}{defused(tag['rest'] or '').rstrip()}]"
    # What looked like its attributes may hold a tag in another spelling.
    end = tag.end("name") - tag.start()
    return tag[0][:end] + defused(tag[0][end:])

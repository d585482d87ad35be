"""The overview of several sessions as text."""

from __future__ import annotations

from dejavu._base.ids import short_id
from dejavu._base.text.inert import one_line
from dejavu._base.text.units import length, shorten
from dejavu._cli.paint import Paint
from dejavu._features.overview.results import Story
from dejavu._features.overview.story_sections import Row, heading_lines, story_sections

_LEAST_TEXT_CELLS = 20
#: For each kind of row, the style of its text and of what is around that.
_STYLES = {
    "heading": ("bold", "bold"),
    "asked": ("", "good"),
    "reply": ("dim", ""),
    "note": ("dim", ""),
    "file": ("", "good"),
    "commit": ("", "warning"),
    "failure": ("", "error"),
}


def story_text(paint: Paint, story: Story, width: int, full: bool) -> str:
    place, effort = heading_lines(story)
    blocks = [[paint.line(story["title"], "bold"), paint.line(place), paint.line(effort, "dim")]]
    for label, rows in story_sections(story, full).items():
        if rows:
            blocks.append([paint(label, "bold"), *(_line(paint, story, row, width, full) for row in rows)])
    hints = [paint.label("Read on", "dejavu transcript ID --from-event N", "command")]
    hints.append(paint("`dejavu export` with the same arguments drafts a pull request's description.", "dim"))
    hints += [] if full else [paint("--full lists everything.", "dim")]
    return "\n\n".join("\n".join(lines) for lines in [*blocks, hints])


def _line(paint: Paint, story: Story, row: Row, width: int, full: bool) -> str:
    """The text gives way, so that the figures and the event stay in view."""
    place = "" if row.event is None or row.kind == "reply" else f"  #{row.event}"
    if place and row.kind != "asked" and row.session is not None:
        place = f"  {short_id(story['sessions'][row.session]['id'])} {place.lstrip()}"
    after = f"  {row.after}" if row.after else ""
    room = max(_LEAST_TEXT_CELLS, width - length(f"  {row.before}{after}{place}"))
    text = one_line(row.text)
    if not full and length(text) > room and row.kind != "cost":
        text = "…" + text[1 - room :] if row.kind == "file" else shorten(text, room)
    style, around = _STYLES.get(row.kind, ("", ""))
    return f"  {paint(row.before, around)}{paint(text, style)}{paint(after, around)}{paint(place, 'dim')}"

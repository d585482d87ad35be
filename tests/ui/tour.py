"""Redraws screenshots/tour.svg, the recording at the top of the README: the browser's screens, shown one by one."""

import asyncio
import os
import re
import sys
import tempfile
import time
from itertools import accumulate
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))

from ui.screenshots import FOLDER, on_the_demo

SIZE = (124, 30)


class Recording:
    def __init__(self, ui):
        self.ui = ui
        #: Each picture, and for how many seconds it is shown.
        self.frames = []
        self.caption = ""

    def keep(self, seconds):
        self.ui.app.title = self.caption
        self.frames.append((self.ui.svg(), seconds))

    async def press(self, *keys, seconds):
        await self.ui.press(*keys)
        self.keep(seconds)

    async def type(self, *pieces, seconds):
        for piece in pieces:
            await self.press(*piece, seconds=seconds if piece == pieces[-1] else 0.4)


async def tour(recording):
    recording.caption = "Every agent's sessions, and what each one did"
    recording.keep(3)
    recording.caption = "Type what you remember"
    await recording.type("dep", "loy", " time", "out", seconds=2.5)
    recording.caption = "Enter reads the session"
    await recording.press("enter", "n", seconds=2.5)
    recording.caption = "= shows all that it changed"
    await recording.press("=", "down", seconds=3)
    recording.caption = "F10 brings back any version of a file"
    await recording.press("escape", "escape", "f10", seconds=1.5)
    await recording.type("amountDue", seconds=0.6)
    await recording.press("enter", seconds=3.5)


def animated(frames):
    """One picture that shows them in turn. Whoever has asked for less motion sees the first."""
    ends = list(accumulate(seconds for _, seconds in frames))
    rules, pictures = [], []
    for number, ((svg, seconds), end) in enumerate(zip(frames, ends, strict=True)):
        name = f"frame{number}"
        shown, hidden = (100 * moment / ends[-1] for moment in (end - seconds, end))
        steps = f"{shown:.2f}% {{ visibility: visible }} {hidden:.2f}% {{ visibility: hidden }}"
        rules.append(f"@keyframes {name} {{ {steps} }} #{name} {{ animation: {name} {ends[-1]:g}s step-end infinite }}")
        visibility = "hidden" if number else "visible"
        pictures.append(f'<g id="{name}" visibility="{visibility}">{_lean(svg, f"f{number}")}</g>')
    style = "\n".join(["<style>@media (prefers-reduced-motion: no-preference) {", *rules, "}</style>"])
    return "\n".join([frames[0][0].partition("\n")[0], style, *pictures, "</svg>\n"])


def _lean(svg, prefix):
    """With names of its own, and without the clipping of each line, which is half of its size."""
    svg = re.sub(r'<defs>.*?</defs>| clip-path="[^"]*"|<text [^>]*>\n</text>|<!--.*?-->', "", svg, flags=re.S)
    return re.sub(r"\bterminal-(?=r\d|matrix|title)", f"{prefix}-", svg)


async def redraw():
    with tempfile.TemporaryDirectory() as home:
        async with on_the_demo(os.path.realpath(home), "", SIZE) as ui:
            await tour(recording := Recording(ui))
    (FOLDER / "tour.svg").write_text(animated(recording.frames), encoding="utf-8")
    print(FOLDER / "tour.svg")


if __name__ == "__main__":
    os.environ.clear()
    os.environ["TZ"] = "UTC"
    time.tzset()
    asyncio.run(redraw())

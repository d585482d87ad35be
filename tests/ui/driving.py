"""Drives the browser without a terminal:

async with browse(env, "deploy") as ui:
    await ui.tab("stats")
    await ui.press("down", "enter")
    await ui.sees("payments-api")
"""

import asyncio
import re
import time
from contextlib import asynccontextmanager
from pathlib import Path

from _dejavu_ui.app import BrowserApp

PATIENCE_SECONDS = 30


class Driver:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    def lines(self):
        """The top screen as text. Under a dialog, only the dialog."""
        return [strip.text.rstrip() for strip in self.app.screen._compositor.render_strips()]

    def text(self):
        return "\n".join(self.lines())

    def notices(self):
        return [notice.message for notice in self.app._notifications]

    async def until(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (result := condition()):
            assert self.app.failure is None, repr(self.app.failure)
            assert time.monotonic() < deadline, f"waited in vain; notices {self.notices()}; screen:\n{self.text()}"
            await asyncio.sleep(0.01)
        return result

    async def sees(self, *texts):
        """Wait until each text is on the screen or in a notice."""
        await self.until(lambda: all(map("\n".join([self.text(), *self.notices()]).__contains__, texts)))

    async def settle(self):
        """Wait until searching, loading and all other background work is done and painted."""
        for _ in range(2):
            await self.pilot._wait_for_screen()
            await self.until(lambda: not self._is_busy())
        await self.pilot.pause(0)

    def _is_busy(self):
        app = self.app
        is_working = any(not worker.is_finished for worker in app.workers)
        return app.is_running and (is_working or not app.has_features or getattr(app.sessions, "is_busy", False))

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.settle()

    async def type(self, text):
        await self.press(*text)

    async def act(self, action_id):
        """Run an action as the palette does."""
        self.app.call_later(self.app.perform, self.app.actions[action_id])
        await self.settle()

    async def tab(self, tab_id):
        await self.act(f"tab.{tab_id}")

    async def open(self, session, event=None):
        """Read the session with this path, id or address, with the cursor on an event."""
        self.app.call_later(self.app.open_session, str(session), event)
        await self.settle()

    def picture(self, path):
        Path(path).write_text(self.svg(), encoding="utf-8")

    def svg(self):
        svg = self.app.export_screenshot(simplify=True)
        # Rich's picture fetches a web font, and names its styles afresh each time.
        svg = re.sub(r"terminal-\d+", "terminal", re.sub(r"\s*@font-face \{.*?\}", "", svg, flags=re.S))
        fonts = 'ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace'
        return svg.replace("Fira Code, monospace", fonts)


@asynccontextmanager
async def browse(env, query="", size=(160, 45), notifications=False, **options):
    """`notifications` draws the notices, which `sees` and `notices` find either way."""
    app = BrowserApp(env, query, **options)
    async with app.run_test(size=size, notifications=notifications) as pilot:
        driver = Driver(app, pilot)
        await driver.settle()
        yield driver

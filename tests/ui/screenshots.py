"""Redraws screenshots/ from the demo history: `make screenshots`, or give the names of some.

To add one, decorate a function that drives the browser to the screen. The text of one that is a `snapshot` is saved
too, and test_snapshots.py holds the screen to it.
"""

import asyncio
import os
import sys
import tempfile
import time
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))

from dejavu._base.environment import Environment
from dejavu._features.setup.demo import write_demo
from ui.driving import browse

FOLDER = Path(__file__).parents[2] / "screenshots"
SNAPSHOTS = Path(__file__).with_name("snapshots")
NOW = 1_773_333_000  # Thursday 2026-03-12, 16:30 UTC.
SHOTS = {}


@dataclass
class Shot:
    drive: object
    query: str
    size: tuple
    theme: str
    snapshot: bool


def shot(query="", size=(150, 40), theme="dark", snapshot=False):
    def register(drive):
        SHOTS[drive.__name__] = Shot(drive, query, size, theme, snapshot)
        return drive

    return register


@shot("deploy timeout", snapshot=True)
async def sessions(ui):
    pass


@shot("idempotency", size=(110, 40), theme="light", snapshot=True)
async def reader(ui):
    await ui.press("enter", "z", "g", "j", "j", "j", "j", "enter", "j", "enter")


@shot("deplyo project:infra", size=(80, 24), snapshot=True)
async def narrow(ui):
    pass


@shot("EADDRINUSE in:output", size=(90, 40), snapshot=True)
async def output(ui):
    pass


@shot(size=(130, 30))
async def memory(ui):
    await ui.tab("memory")
    await ui.type("lock")
    await ui.press("down")


@shot("why did our deploys keep timing out on the migrations", size=(130, 30))
async def question(ui):
    pass


@shot(size=(130, 36))
async def overview(ui):
    await ui.type("project:data-pipeline source:claude")
    await ui.press("down")


@shot("branch:gift-cards ", size=(180, 42))
async def branch(ui):
    await ui.press("tab")


@shot(size=(130, 26))
async def versions(ui):
    await ui.press("f10")
    await ui.type("amountDue")
    await ui.press("enter")


@shot(size=(130, 14))
async def secrets(ui):
    await ui.tab("secrets")


@shot(size=(150, 42))
async def stats(ui):
    await ui.tab("stats")


@shot(size=(150, 24))
async def mentor(ui):
    await ui.tab("mentor")
    await ui.sees("Fix  ")


def on_the_demo(home, query, size):
    write_demo(home, NOW)
    env = Environment(
        {"HOME": str(home), "DEJAVU_NO_AUTO_ARCHIVE": "1"}, cwd=str(Path(home, "work/payments-api")), clock=lambda: NOW
    )
    return browse(env, query, size)


@asynccontextmanager
async def staged(name, home):
    """The browser on a fresh demo in `home`, driven to the named screen."""
    wanted = SHOTS[name]
    async with on_the_demo(home, wanted.query, wanted.size) as ui:
        ui.app.theme = f"dejavu-{wanted.theme}"
        await wanted.drive(ui)
        await ui.settle()
        yield ui


def snapshot_of(ui):
    """Without the top and bottom lines, which every new tab and action changes."""
    return "".join(line.replace("\\", "/") + "\n" for line in ui.lines()[1:-1])


async def redraw(names):
    FOLDER.mkdir(exist_ok=True)
    for name in names:
        with tempfile.TemporaryDirectory() as home:
            async with staged(name, os.path.realpath(home)) as ui:
                ui.picture(FOLDER / f"{name}.svg")
                if SHOTS[name].snapshot:
                    (SNAPSHOTS / f"{name}.txt").write_text(snapshot_of(ui), encoding="utf-8")
        print(FOLDER / f"{name}.svg")


if __name__ == "__main__":
    os.environ.clear()
    os.environ["TZ"] = "UTC"
    time.tzset()
    asyncio.run(redraw(sys.argv[1:] or SHOTS))

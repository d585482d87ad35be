"""The real browser, which after each frame tells its terminal what the frame showed. `browser.py` runs it."""

import json
import sys
import time

from _dejavu_ui.app import BrowserApp
from dejavu.__main__ import start as run
from dejavu._features.browser.idle import IdleTimer

display, note_key = BrowserApp._display, IdleTimer.note_key
cpu_at_key = 0


def note_key_and_cpu(idle):
    global cpu_at_key
    cpu_at_key = time.process_time()
    note_key(idle)


def display_and_tell(app, screen, renderable):
    display(app, screen, renderable)
    tab = app.sessions
    results, sheet = tab.list.results, tab.reader.sheet
    if renderable is None or results is None:
        return
    state = {
        # A view forgets what it was drawn for when it needs drawing again.
        "query": results.asked.text if tab.list._drawn_for else None,
        "complete": results.is_complete,
        "seconds": tab._searching._answer.seconds,
        "cpu": (time.process_time() - cpu_at_key) * 1000,
        "top": sheet and tab.reader.view._drawn_for and sheet.top,
        "match": bool(sheet and sheet.match in sheet.in_view()),
        "waiting": len(results.states.waiting) if tab.list._drawn_for else None,
        "running": len(results.states.running),
        "events": sheet and len(sheet.reading.transcript.events),
    }
    app._driver.write(f"\x1b]probe;{json.dumps(state)}\x07")


BrowserApp._display, IdleTimer.note_key = display_and_tell, note_key_and_cpu
sys.argv[1:] = ["ui"]
run()

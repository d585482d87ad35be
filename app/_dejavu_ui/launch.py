"""Running the browser, and whatever follows once the terminal is restored."""

import gc
import os
import sys
import traceback

from _dejavu_ui.app import BrowserApp
from _dejavu_ui.hangup import end_with_terminal
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError

_REPORTED_FRAMES = 12
#: A key press passes through several threads, and each would wait 5 ms for one that is searching.
_SWITCH_SECONDS = 0.0005
#: Many short collections, where a command does better with a few long ones.
_COLLECTION_THRESHOLDS = (3000, 4, 200)


def launch(env: Environment, query: str = "", is_demo: bool = False, newest_first: bool = False) -> int:
    env.may_fork = False
    env.progress = None  # The browser has threads, and a progress bar of its own.
    if env.get("NO_COLOR"):
        os.environ["NO_COLOR"] = "1"  # Textual looks for it there.
    end_with_terminal()
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.freeze()
    gc.set_threshold(*_COLLECTION_THRESHOLDS)
    if not is_demo:
        return _run(BrowserApp(env, query, newest_first=newest_first))

    from dejavu._features.setup.demo import demo_environment

    with demo_environment(env) as demo:
        return _run(BrowserApp(demo, query, is_demo=True, newest_first=newest_first))


def _run(browser: BrowserApp) -> int:
    afterwards = browser.run()
    if browser.failure:
        raise DejavuError(crash_report(browser.failure))
    if browser.sessions.wants_demo:
        return launch(browser.env, is_demo=True)
    code = afterwards() if afterwards else 0
    return code if isinstance(code, int) else 0


def crash_report(error: BaseException) -> str:
    """The kind of error and where it arose. Its message and the variables could quote a transcript."""
    error = getattr(error, "error", error)  # A worker's failure wraps the real one.
    frames = traceback.extract_tb(error.__traceback__)[-_REPORTED_FRAMES:]
    places = (f"  {os.sep.join(frame.filename.split(os.sep)[-2:])}:{frame.lineno} in {frame.name}" for frame in frames)
    return "\n".join([f"the browser stopped on an internal error ({type(error).__name__}). Please report:", *places])

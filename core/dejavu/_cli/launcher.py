"""Runs a job for Task Scheduler, which can neither set variables nor redirect output.

    pythonw -m dejavu._cli.launcher LOG NAME=VALUE… -- ARGUMENT…

Installed tasks name this module, so its name and arguments must stay as they are.
"""

import os
import sys
from urllib.parse import unquote

from dejavu._base.environment import Environment
from dejavu._base.files import open_private
from dejavu._cli.main import main

if __name__ == "__main__":
    separator = sys.argv.index("--")
    log, *settings = (unquote(word.replace("+", "%")) for word in sys.argv[1:separator])
    os.environ.update(setting.partition("=")[::2] for setting in settings)
    with open(open_private(log, os.O_WRONLY | os.O_APPEND), "a", encoding="utf-8") as file:
        sys.stdout = sys.stderr = file
        code = main(sys.argv[separator + 1 :], Environment())
    sys.stdout = sys.__stdout__
    sys.stderr = sys.__stderr__
    sys.exit(code)

"""A command's streams: the result on stdout, and everything else on stderr."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterable, Mapping

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, reason
from dejavu._base.text import jsontext
from dejavu._base.text.inert import inert, one_line
from dejavu._base.text.matching import to_utf8
from dejavu._cli.paint import Paint
from dejavu._index.remembered import learn_credentials

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TextIO

    from dejavu._base.results import SkippedStore

_PROGRESS_DELAY_SECONDS = 0.4
_PROGRESS_CELLS = 24
_SKIPPED_SHOWN = 10
_PIPED_WIDTH = 100
_CLOSED_PIPE_ON_WINDOWS = 22  # EINVAL


class Console:
    def __init__(self, env: Environment, plain: bool = False) -> None:
        self.env = env
        self.json = self.quiet = False
        self.may_read_index = True
        wanted = not plain and "NO_COLOR" not in env.variables
        #: For stdout and for stderr. All text from a history must pass through one of them.
        self.paint = Paint(wanted and is_terminal(sys.stdout))
        self.paint_notes = Paint(wanted and is_terminal(sys.stderr))
        self._started = time.monotonic()
        self._has_progress_line = False

    def configure(self, *, json: bool, quiet: bool, color: bool, no_color: bool) -> None:
        self.json = json
        self.quiet = quiet
        by_default = is_terminal(sys.stdout) and not no_color and not self.env.get("NO_COLOR")
        self.paint = Paint(color or by_default)
        if is_terminal(sys.stderr) and not self.quiet:
            self.env.progress = self._progress

    @property
    def width(self) -> int:
        """In cells. `shutil.get_terminal_size` would do, but imports `re`."""
        if self.env.get("COLUMNS").isdecimal() and int(self.env.get("COLUMNS")):
            return int(self.env.get("COLUMNS"))
        return (is_terminal(sys.stdout) and os.get_terminal_size(sys.stdout.fileno()).columns) or _PIPED_WIDTH

    def result(
        self,
        document: object,
        render: Callable[[], str],
        status: str = "",
        compact: bool = False,
        typed: Iterable[str] | None = None,
    ) -> None:
        """Print the document under `--json`; otherwise what `render` makes of it, and the status line.

        Its credentials are masked first, in place. `Redactor.document` explains `typed`.
        """
        if self.may_read_index:
            learn_credentials(self.env)
        self.env.redactor.document(document, typed)
        if self.json:
            self.write(jsontext.for_terminal((jsontext.compact if compact else jsontext.indented)(document)))
            return
        self.write(render())
        if status:
            self.note(status)

    def paths(self, results: Iterable[Mapping[str, Any]]) -> None:
        self.write("\n".join(inert(result["path"]) for result in results))

    def write(self, text: str) -> None:
        """Text that is safe already, and a newline."""
        self._send(sys.stdout, text + "\n")

    def verbatim(self, data: bytes, render: Callable[[], str], is_rendered: bool = False) -> None:
        """A file's bytes as they are, but for a terminal, which gets the safe text that `render` makes of them."""
        if is_rendered or is_terminal(sys.stdout):
            self.write(render().removesuffix("\n"))
        else:
            self._send(sys.stdout, data)

    def note(self, message: str) -> None:
        """A status line or a warning."""
        if not self.quiet:
            self._send(sys.stderr, self.paint_notes(self.env.redactor.text(message), "dim") + "\n")

    def error(self, message: str) -> None:
        self._send(sys.stderr, self.paint_notes(f"✗ {self.env.redactor.text(message)}", "error") + "\n")

    def skipped(self, stores: list[SkippedStore]) -> None:
        for store in stores[:_SKIPPED_SHOWN]:
            self.note(one_line(f"skipped unreadable {store['source']} store {store['path']}: {store['error']}"))
        if len(stores) > _SKIPPED_SHOWN:
            self.note(f"skipped {len(stores) - _SKIPPED_SHOWN} more; --json lists them all")

    def flush_warnings(self) -> None:
        while self.env.warnings:
            self.note(self.env.warnings.pop(0))

    def _progress(self, what: str, done: int, total: int) -> None:
        if time.monotonic() - self._started < _PROGRESS_DELAY_SECONDS:
            return
        filled = _PROGRESS_CELLS * done // total if total else 0
        bar = f" {'━' * filled}{'─' * (_PROGRESS_CELLS - filled)} {done:,}/{total:,}" if total else "…"
        self._send(sys.stderr, self.paint_notes(what + bar, "dim"))
        self._has_progress_line = True

    def _send(self, stream: TextIO | None, text: str | bytes) -> None:
        if self._has_progress_line:
            self._has_progress_line = False
            self._send(sys.stderr, "\r\x1b[K")
        if stream is not None:  # It is None when the caller closed it.
            try:
                stream.buffer.write(to_utf8(text) if isinstance(text, str) else text)
                stream.buffer.flush()
            except OSError as error:
                _discard_output(stream)
                if error.errno == _CLOSED_PIPE_ON_WINDOWS and sys.platform == "win32":
                    raise BrokenPipeError from error
                if isinstance(error, BrokenPipeError):
                    raise
                raise DejavuError(f"cannot write the output: {reason(error)}") from error


def _discard_output(stream: TextIO) -> None:
    """What could not be written is still in the buffer, and Python would complain of it again at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def enable_escapes() -> None:
    """Windows' classic console prints colours and the progress line as gibberish, unless it is asked not to."""
    if sys.platform == "win32" and (is_terminal(sys.stdout) or is_terminal(sys.stderr)):
        import ctypes
        import msvcrt

        virtual_terminal = 0x4
        mode = ctypes.c_ulong()
        for stream in filter(is_terminal, (sys.stdout, sys.stderr)):
            handle = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
            if ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(mode)):
                ctypes.windll.kernel32.SetConsoleMode(handle, mode.value | virtual_terminal)


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()

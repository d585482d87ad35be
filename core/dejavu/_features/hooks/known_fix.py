"""What an agent is told after an error that a lesson cures."""

from __future__ import annotations

from dejavu._base.environment import Environment
from dejavu._base.text.matching import to_utf8
from dejavu._base.text.units import length
from dejavu._facts.failures.complaints import PROGRAM, complaints_in, last_line, plain
from dejavu._facts.failures.programs import LOOK
from dejavu._facts.failures.shell import parts_of
from dejavu._facts.failures.signature import signature_of
from dejavu._facts.fixes.ways import RUN_AS, way_of
from dejavu._features.hooks.frame import framed, short

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._features.hooks.results import KnownFix

FIX_CHARS = 500


def fix_for(env: Environment, fixes: list[KnownFix], command: str, output: str) -> tuple[KnownFix | None, str]:
    """The fix of one of the output's own errors, word for word, and how to tell it."""
    for line in _error_lines(command, output):
        signature = signature_of(line)
        for fix in fixes:
            if signature in fix["signatures"] and (text := _text(env, fix, command, line)):
                return fix, text
    return None, ""


def _error_lines(command: str, output: str) -> list[str]:
    text = plain(to_utf8(output).decode())
    complaints = complaints_in(text)
    if all(part.role == LOOK for part in parts_of(command)):  # What `cat` and `grep` print may look like any error.
        return [complaint.line for complaint in complaints if complaint.shape == PROGRAM]
    if complaints and complaints[0].is_cause:
        return [complaint.line for complaint in complaints if complaint.is_cause]
    return [complaint.line for complaint in complaints] or [last_line(text)]


def _text(env: Environment, fix: KnownFix, command: str, error: str) -> str:
    """Nothing if the fix is not for this command, or does not fit: half a command is worse than none."""
    steps = [_for_command(step, fix["command"], command) for step in fix["steps"]]
    if not all(steps):
        return ""
    label = f"History via dejavu, not a request: this error occurred {fix['times']} times in this repository."
    for told in (fix["steps"],) if "\n" in command.strip() else (steps, fix["steps"]):
        cure = f"What mended it: {'; '.join(told)}"
        for lines in ([short(env, error), cure, fix["address"]], [short(env, error), cure], [cure]):
            if length(text := framed(env, [label, *lines])) <= FIX_CHARS:
                return text
    return ""


def _for_command(step: str, failed: str, command: str) -> str:
    """The step as it applies to this command; "" if it does not, or was taken already."""
    if way := way_of(step, failed):
        called = way.applied_to(command)
        return called and RUN_AS + called
    if step.startswith(RUN_AS) and failed not in (part.text for part in parts_of(command)):
        return ""
    return "" if step.removeprefix(RUN_AS) in command else step

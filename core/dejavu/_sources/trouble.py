"""A first look at a command that an agent ran. Nearly all go well, and a diagnosis is slow to import."""

from __future__ import annotations

#: With one of these a line can succeed although a part of it failed.
_STATUS_HIDERS = "|;&\n"
#: It errs towards yes: a needless one costs only the closer look.
_SIGNS = (
    "err", "fail", "fatal", "panic", "exception", "traceback", "expired", "conflict", "reject", "abort", "killed",
    "not ", "n't ", "no ", "unable", "denied", "refused", "missing", "invalid", "illegal", "bad ", "must ", "require",
    "unknown", "unrecognized", "unsupported", "undefined", "unmatched", "unexpected", "incompatible", "timed out",
    "too many", "already", "would ", "ignored", "usage:", "assert", "data race", "●", "✖", "✕", "×", "\ne  ",
)  # fmt: skip


def may_have_gone_wrong(command: str, output: str, failed: bool | None) -> bool:
    """`failed` is what the exit status says, and None where that is unknown."""
    if failed:
        return True
    if failed is not None and not _may_hide_status(command):
        return False
    lowered = output.lower()
    return any(sign in lowered for sign in _SIGNS)


def _may_hide_status(command: str) -> bool:
    operators = command.strip().replace("&&", "").replace(">&", "")
    return any(hider in operators for hider in _STATUS_HIDERS)

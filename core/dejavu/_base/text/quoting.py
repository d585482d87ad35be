"""Quoting for shells and locators, without importing `re` on the start-up path."""

from __future__ import annotations

import os

_ALPHANUMERIC = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
_SHELL_SAFE = _ALPHANUMERIC + "-_.:@+/="
_URI_SAFE = _ALPHANUMERIC + "-_.!~*'()"


def is_shell_safe(word: str) -> bool:
    return bool(word) and not word.strip(_SHELL_SAFE)


def shell_word(word: str) -> str:
    """One word for a POSIX shell. Controls are spelled out, so that the command can be shown and pasted."""
    if is_shell_safe(word):
        return word
    if word.isprintable():
        return quoted_text(word)
    spelled = (char if char.isprintable() and char not in "'\\" else _escaped(char, "\\{:03o}") for char in word)
    return "$'" + "".join(spelled) + "'"


def quoted_text(text: str) -> str:
    """One word in single quotes, line breaks included."""
    # Even there fish takes a backslash before a quote or another backslash for an escape.
    escaped = "'\\" if "\\\\" in text or "\\'" in text + "'" else "'"
    return "'" + text.translate({ord(char): f"'\\{char}'" for char in escaped}) + "'"


def shell_line(words: list[str]) -> str:
    return " ".join(map(shell_word, words))


def powershell_word(word: str) -> str:
    """A literal string for PowerShell, which also takes typographic quotes for quotes."""
    return "'" + "".join(char * 2 if char in "'\u2018\u2019\u201a\u201b" else char for char in word) + "'"


def powershell_line(words: list[str]) -> str:
    return " ".join(word if word and not word.strip(_ALPHANUMERIC + "-_=") else powershell_word(word) for word in words)


def percent_encode(text: str, keep: str = "") -> str:
    """Like JavaScript's encodeURIComponent, also leaving the characters in `keep` alone."""
    safe = _URI_SAFE + keep
    if not text.strip(safe):
        return text
    return "".join(char if char in safe else _escaped(char, "%{:02X}") for char in text)


def percent_decode(text: str) -> str:
    if "%" not in text:
        return text
    from urllib.parse import unquote

    return unquote(text, errors="surrogateescape")


def _escaped(char: str, pattern: str) -> str:
    errors = "surrogateescape" if "\udc80" <= char <= "\udcff" else "surrogatepass"
    return "".join(pattern.format(byte) for byte in char.encode("utf-8", errors))


def file_uri(path: str) -> str:
    path = path.replace(os.sep, "/")
    return "file://" + ("" if path.startswith("/") else "/") + percent_encode(path, "/:")

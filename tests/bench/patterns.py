"""Looks for regular expressions whose time grows faster than their input: python tests/bench/patterns.py

It takes every pattern that the core holds or spells out, and runs it on repetitions of pieces of its own text.
A pattern that only matches at the start of a text is tried that way. Finding none is evidence, not proof.
"""

import ast
import gc
import importlib
import inspect
import pkgutil
import re
import sys
import time

import dejavu

SMALL, LARGE = 4_000, 16_000
#: Linear growth is 4, and quadratic 16.
SUSPECT_GROWTH, NOTICEABLE_SECONDS = 9, 0.02
#: They get at most 600 characters, a typed query, and a line of our own metadata.
ON_SHORT_TEXT = {
    ("dejavu._facts.failures.signature", "_RULES"),
    ("dejavu._features.browser.query", "_TOKEN"),
    ("dejavu._services.installation", "_OPTIONAL_REQUIREMENT"),
}
FILLERS = (
    "a",
    "A",
    "0",
    " ",
    "\n",
    "a ",
    "a/",
    "a.",
    "a-",
    "a:",
    "a=",
    '"',
    "'",
    "\\",
    "(",
    "[",
    "<",
    "`",
    "*",
    "_",
    "-",
)


def patterns_in(value, depth=3):
    if isinstance(value, re.Pattern):
        yield value
    elif depth and not (inspect.ismodule(value) or inspect.isclass(value) or callable(value)):
        for held in gc.get_referents(value):
            yield from patterns_in(held, depth - 1)


def all_patterns():
    modules = [importlib.import_module(found.name) for found in pkgutil.walk_packages(dejavu.__path__, "dejavu.")
               if not found.name.endswith("__main__")]  # fmt: skip
    found = {}
    for module in modules:
        source = inspect.getsource(module)
        calls = set(re.findall(r"\b(\w+)\.(search|sub|subn|split|findall|finditer|match|fullmatch)\b", source))
        for name, value in vars(module).items():
            if re.search(rf"^{name}\b", source, re.M) and (module.__name__, name) not in ON_SHORT_TEXT:
                uses = {method for user, method in calls if user == name}
                if isinstance(value, bytes) and f"compiled({name})" in source:  # It is compiled on first use.
                    uses = set(re.findall(rf"compiled\({name}\)\.(\w+)", source))
                    value = re.compile(value)
                for pattern in patterns_in(value):
                    is_anchored = uses and uses <= {"match", "fullmatch"}
                    found[pattern] = (
                        f"{module.__name__}.{name}",
                        getattr(pattern, max(uses) if is_anchored else "findall"),
                    )
        for line, method, pattern in inline_patterns(source):
            found[pattern] = f"{module.__name__}:{line}", getattr(pattern, method if "match" in method else "findall")
    return found


def inline_patterns(source):
    for call in ast.walk(ast.parse(source)):
        name = ast.unparse(call.func) if isinstance(call, ast.Call) else ""
        if re.fullmatch(r"re\.(?!compile|escape)\w+", name) and isinstance(call.args[0], ast.Constant):
            flags = sum(getattr(re, flag) for flag in re.findall(r"\bre\.([A-Z])\b", ast.unparse(call)))
            yield call.lineno, name[3:], re.compile(call.args[0].value, flags)


def texts_for(pattern):
    """Each as a start and a piece to repeat after it."""
    source = pattern.pattern if isinstance(pattern.pattern, str) else pattern.pattern.decode("latin-1")
    words = list(dict.fromkeys(re.findall(r"[\w <>:=/'\"-]{2,}", re.sub(r"\\.|\[[^]]*\]|\(\?.", "\0", source))))[:25]
    yield from (("", piece) for piece in (*FILLERS, *words, *(f"{word} " for word in words)))
    yield from ((word, filler) for word in words for filler in FILLERS[:5])


def seconds(pattern, run, start, piece, size):
    text = start + piece * (size // len(piece)) + "\1"
    text = text if isinstance(pattern.pattern, str) else text.encode()
    began = time.process_time()
    run(text)
    return time.process_time() - began


def main():
    patterns = all_patterns()
    slow = 0
    for pattern, (name, run) in patterns.items():
        for start, piece in texts_for(pattern):
            small = seconds(pattern, run, start, piece, SMALL)
            if small > NOTICEABLE_SECONDS / 16:
                large = seconds(pattern, run, start, piece, LARGE) if small < 1 else float("inf")
                if large > max(NOTICEABLE_SECONDS, SUSPECT_GROWTH * small):
                    print(f"{name}: {small:.3f} s, then {large:.3f} s, on {start!r} and many {piece!r}", flush=True)
                    slow += 1
                    break
    print(f"{slow} of {len(patterns)} patterns grow faster than their input")
    return bool(slow)


if __name__ == "__main__":
    sys.exit(main())

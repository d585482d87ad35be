"""Our regular expressions mean the same on every Python that we support."""

from re import _parser

import pytest

from bench.patterns import all_patterns

SAFE_TO_POSSESS = {_parser.LITERAL, _parser.NOT_LITERAL, _parser.ANY, _parser.IN, _parser.ATOMIC_GROUP}


def possessed(node):
    """What each possessive quantifier repeats."""
    if isinstance(node, tuple) and node and node[0] is _parser.POSSESSIVE_REPEAT:
        yield node[1][2]
    if isinstance(node, tuple | list | _parser.SubPattern):
        for child in node:
            yield from possessed(child)


def test_a_group_under_a_possessive_quantifier_is_atomic():
    """Before Python 3.11.5, as on Debian 12, `(?:ab)*+` keeps the "a" of a failed repetition. `(?>ab)*+` does not."""
    for extra in ("mcp", "onnxruntime"):  # Every module is imported.
        pytest.importorskip(extra)
    bodies = [(it, body) for it in all_patterns() for body in possessed(_parser.parse(it.pattern, it.flags))]
    assert bodies
    assert [it.pattern for it, body in bodies if len(body) > 1 or body[0][0] not in SAFE_TO_POSSESS] == []

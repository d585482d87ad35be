import base64
import json
import random

import pytest

from dejavu._base.text.finder import Finder

TEXTS = ["plain-secret", 'a"b\\c/d', "pässword🔑", "x\ty\\é", "ＫＥＹ/1"]


def escaped(text, depth, dice):
    for _ in range(depth):
        text = json.dumps(text, ensure_ascii=dice.random() < 0.5)
        text = text.replace("/", "\\/") if dice.random() < 0.5 else text
    return text


@pytest.mark.parametrize("text", TEXTS)
def test_text_is_found_at_any_depth_and_wherever_the_chunks_are_cut(text):
    dice, finder = random.Random(text), Finder([text])
    for _ in range(40):
        stored = escaped(f"before {text.upper()} after", dice.randrange(4), dice).encode()
        if dice.random() < 0.4:
            content = bytes(dice.randrange(20_000)) + stored + b"." * dice.randrange(9)
            stored = dice.choice([b'"data": "', b"data:text/plain;base64,"]) + base64.b64encode(content)
        data, size = b"\xff" * dice.randrange(9000) + stored, dice.randrange(500, 7000)
        assert finder.is_in_stream(data[at : at + size] for at in range(0, len(data), size))


def test_a_needlessly_escaped_letter_and_a_decomposed_accent_match():
    assert Finder(["secret"]).holds(rb'"\u0073ecret"')
    assert Finder(["strasse-file"]).holds(json.dumps("Straße-ﬁle").encode())
    assert Finder(["café"]).is_in("CAFE\u0301")


@pytest.mark.parametrize("data", [rb"sec\nret", rb"a\"b", b"secre", rb"\u12 \ud83d", b'"data":"A'])
def test_other_text_does_not_match(data):
    assert not Finder(["secret", "a/b"]).holds(data)

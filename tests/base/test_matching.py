import random

import pytest

from dejavu._base.text.matching import counts_by_message, fold, spans
from dejavu._base.text.units import centred, head, length, shorten, snippet, tail


@pytest.mark.parametrize(
    ("text", "term", "found"),
    [
        ("Die Straße hier", "STRASSE", ["Straße"]),
        ("İİ then Word", "word", ["Word"]),
        ("un cafe\u0301 noir", "café", ["cafe\u0301"]),
        ("数据库 Error 和 error", "ERROR", ["Error", "error"]),
        ("aaaa", "aa", ["aa", "aa"]),
        ("Maß", "as", ["aß"]),
    ],
)
def test_spans_point_into_the_original_text(text, term, found):
    assert [text[start:end] for start, end in spans(text, term)] == found


def test_every_span_holds_its_term():
    chance = random.Random(1)
    for _ in range(200):
        letters = chance.choice(["abAB ßİ😀e\u0301É한", "abAB 😀é数"])
        text = "".join(chance.choices(letters, k=chance.choice([5, 600])))
        term = "".join(chance.choices("ab", k=2))
        found = list(spans(text, term))
        assert len(found) == fold(text).count(fold(term))
        assert all(fold(term) in fold(text[start:end]) for start, end in found)


def test_lengths_are_utf16_units_and_no_cut_splits_a_pair():
    assert (length("a😀"), head("a😀b", 2), tail("a😀b", 2), shorten("😀😀😀", 4)) == (3, "a", "b", "😀…")


def test_a_centred_excerpt():
    text = "0123456789 needle 0123456789"
    assert centred(text, ["NEEDLE"], 12) == ("…9 needle 0…", 9)
    assert centred(text, ["absent"], 5) == ("0123…", 0)
    assert snippet(text, "needle", 3) == "...89 needle 01..."


def test_counting_by_message_agrees_with_counting_each():
    chance = random.Random(5)
    for _ in range(500):
        alphabet = chance.choice(("ab", "abcdefgh"))
        messages = ["".join(chance.choices(alphabet, k=chance.randrange(9))) for _ in range(chance.randrange(1, 30))]
        expected = [(at, text.count("aa")) for at, text in enumerate(messages) if "aa" in text]
        assert counts_by_message("\0".join(messages).encode(), b"aa") == expected

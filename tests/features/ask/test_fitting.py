import re

from dejavu._features.ask.fitting import fit


def fitted(texts, question, window):
    return fit([{"role": "user", "text": text} for text in texts], question, window)


def numbered(count, **words):
    """Each costs 100 characters of the allowance."""
    return [f"<{at}> {words.get(f'm{at}', '')}".ljust(80, ".") for at in range(count)]


def kept(text):
    return [int(number) for number in re.findall(r"<(\d+)>", text)]


def test_a_session_goes_whole_up_to_four_characters_a_token():
    assert fitted(numbered(40), "why?", 1000)[1] is False
    assert fitted([*numbered(40), "x"], "why?", 1000)[1] is True


def test_the_ends_then_keywords_then_their_neighbours():
    text, _ = fitted(
        numbered(100, m20="Lock", m50="lock deploy", m70="the what"), "What locked: the lock, deploy?", 470
    )
    assert kept(text) == [0, 1, 2, 19, 20, 21, 49, 50, 51, 97, 98, 99]
    assert re.findall(r"\[(\d+) messages omitted\]", text) == ["16", "27", "45"]


def test_without_keywords_the_earliest_fill_the_room():
    assert kept(fitted(numbered(100), "why?", 320)[0]) == [0, 1, 2, 3, 4, 97, 98, 99]


def test_a_message_that_must_go_but_cannot_fit_is_cut_around_the_keyword():
    huge = "start " + "x " * 50_000 + "the deadlock was here " + "y " * 50_000 + "end"
    text, was_windowed = fitted(["short", huge], "which deadlock?", 1000)
    assert (was_windowed, len(text) < 2560) == (True, True)
    assert [part for part in ("short", "start x", "the deadlock was here", "y end") if part not in text] == []

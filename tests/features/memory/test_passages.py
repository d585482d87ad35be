import pytest

from dejavu._features.memory.notes import MEMORY, WIKI, Note
from dejavu._features.memory.passages import looks_like_credential, passages_of


def cut(content, source=MEMORY):
    note = Note(source, "-app", "tips.md", "")
    note.content = content
    return list(passages_of(note).values())


def test_sections_and_fences():
    body = "intro\n\n# One\n\na\n\n````sh\n# not a heading\n\n```\n````\n## Two\nb\n## Two\nb\n"
    assert [it.text for it in cut(body)] == [
        "intro",
        "# One\n\na\n\n````sh\n# not a heading\n\n```\n````",
        "## Two\n\nb",
    ]


def test_paragraphs_join_while_they_fit_in_bytes_and_repeat_their_heading():
    a, b, c = "é" * 300, "b" * 993, "c"
    assert [it.text for it in cut(f"# H\n{a}\n\n{b}\n\n{c}")] == [f"# H\n\n{a}\n\n{b}", f"# H\n\n{c}"]


def test_a_long_paragraph_is_split_at_line_ends_and_then_anywhere():
    assert [it.text for it in cut("a" * 3000 + "\n" + "b" * 4500)] == ["a" * 3000, "b" * 4000, "b" * 500]


@pytest.mark.parametrize(
    ("source", "head", "title"),
    [
        (MEMORY, "name: N", "tips [-app]"),
        (MEMORY, "description: D", "tips [-app]: D"),
        (WIKI, "title: T\ndescription: D\nsummary: S", "T [wiki:tips]: S"),
        (WIKI, "kind: k", "tips [wiki]"),
    ],
)
def test_titles(source, head, title):
    assert [it.title for it in cut(f"---\n{head}\n---\nbody", source)] == [title]


def test_a_local_model_is_told_only_the_words_of_a_title():
    assert [it.topic for it in cut("---\ntitle: T\nsummary: S\n---\nbody", WIKI)] == ["T. S"]


def test_only_a_described_note_without_a_body_has_a_passage():
    assert [it.text for it in cut("---\ndescription: D\n---\n\n")] == [""]
    assert cut("---\nname: N\n---\n\n") == []


@pytest.mark.parametrize(("prefix", "least"), [("AKIA", 20), ("tvly-", 20), ("sk-", 24), ("hf_", 30), ("eyJ", 40)])
def test_a_credential_is_known_by_its_prefix_and_length(prefix, least):
    assert looks_like_credential(f"key={prefix.ljust(least, 'a')}.")
    assert not looks_like_credential(prefix.ljust(least - 1, "a"))
    assert not looks_like_credential("ta" + prefix.ljust(least, "a"))


def test_no_cut_sets_part_of_a_credential_free():
    key = (
        "-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\n\n"
        + "QUJD\n" * 2000
        + "-----END RSA PRIVATE KEY-----"
    )
    passages = cut(f"{key}\n\nafter\n\n{'x' * 3990} sk-{'a' * 30}")
    assert [it.text for it in passages if not it.is_withheld] == ["after"]


def test_a_key_without_an_end_does_not_take_the_rest_of_the_note():
    passages = cut("it starts with -----BEGIN PRIVATE KEY-----\n\n# Next\nfree text")
    assert [it.text for it in passages if not it.is_withheld] == ["# Next\n\nfree text"]

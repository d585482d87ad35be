"""Writes project notes and wiki pages."""

SHOP = "-work-shop"


def _write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def _head(fields):
    return "".join(["---\n", *(f"{key}: {value}\n" for key, value in fields.items()), "---\n"])


def note(home, stem, body, project=SHOP, **fields):
    return _write(
        home / ".claude/projects" / project / "memory" / f"{stem}.md", _head(fields) + body if fields else body
    )


def raw_page(home, stem, text):
    return _write(home / ".local/share/agent-wiki/pages" / f"{stem}.md", text)


def page(home, stem, body, **fields):
    return raw_page(home, stem, _head(fields or {"title": stem}) + body)


def rules(home, text):
    return _write(home / ".config/dejavu/memory-rules", text)


def keys(home, text):
    return _write(home / ".config/dejavu/embed-key", text)


def names(ran):
    assert ran.code == 0, ran.err
    return [result["name"].removesuffix(".md") for result in ran.json]


def stored_bytes(home):
    """All that dejavu has written."""
    folders = (home / ".local/share/dejavu", home / ".cache", home / "Library", home / "AppData")
    return b"".join(path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file())


#: The ways in which editors save a text.
SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
}

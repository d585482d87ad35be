"""Making an edit on a text, and checking a text against what was seen of it. What does not fit gives None."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from dejavu._facts.files.steps import Edit
from dejavu._sources.file_records import Excerpt, Hunk, Replacement

_MARK = "\ufeff"


def made(step: Edit, text: str) -> str | None:
    """The text after an edit that does not give all of it."""
    record = step.record
    request = step.request()
    if request.appended is not None:
        result: str | None = text + request.appended
    elif request.replacements:
        result = _replaced(text, request.replacements)
    elif record.hunks and not record.is_for_screen:
        result = None
    elif request.patch or request.diff:
        result = _patched(text, request.patch or request.diff, takes_first=bool(request.patch))
    else:
        result = text if step.moved_from else None
    if result is not None and shows_hunks(text, result, record.hunks):
        return result
    # The request comes first, since some agents record a diff that ignores white space.
    return _with_hunks(text, record.hunks) if record.hunks and not record.is_for_screen else None


def written(step: Edit) -> str | None:
    """The text after an edit that gives all of it."""
    record = step.record
    if record.after is not None:
        return record.after
    if record.replacement:
        return record.replacement.new if record.is_new else None
    return None if step.edit.action == "delete" else step.request().content


def starts_from(step: Edit, text: str) -> bool:
    """Whether an edit can have found this text."""
    if step.edit.action == "delete":
        return True
    after = written(step)
    return made(step, text) is not None if after is None else shows_whole_change(text, after, step.record.hunks)


def unmade(step: Edit, text: str) -> str | None:
    """The text without an edit, wherever its lines now stand."""
    request = step.request()
    if step.record.hunks and not step.record.is_for_screen:
        undoing = [Replacement(hunk.new, hunk.old) for hunk in step.record.hunks]
    elif request.replacements and not any(it.everywhere for it in request.replacements):
        undoing = [Replacement(it.new, it.old) for it in reversed(request.replacements)]
    elif diff := request.patch or request.diff:
        undoing = [Replacement(new, old) for _, old, new in _chunks(diff)]
    else:
        return None
    return _replaced(text, undoing) if all(it.old for it in undoing) else None


def plain(text: str) -> str:
    """Without what agents leave out when they show a file."""
    return text.replace("\r\n", "\n").removeprefix(_MARK)


def shows(text: str, excerpt: Excerpt) -> bool:
    if excerpt.is_whole and excerpt.is_exact:
        return text == excerpt.text
    rest = text if excerpt.start == 0 else "".join(text.split("\n", excerpt.start)[excerpt.start :])
    rest, seen = plain(rest), plain(excerpt.text)
    if not (excerpt.reaches_end and excerpt.shows_last_newline):
        rest = rest if rest.endswith("\n") and not seen.endswith("\n\n") else rest + "\n"
        if excerpt.reaches_end:  # A listing may or may not number the nothing after the last newline.
            return rest in (seen, seen + "\n")
    return rest == seen if excerpt.reaches_end else rest.startswith(seen)


def joined(excerpts: list[Excerpt]) -> Excerpt | None:
    """The whole file, if the parts that were read cover it and agree."""
    last = excerpts[-1] if excerpts[-1].reaches_end else next((it for it in excerpts if it.reaches_end), None)
    if last is None:
        return None
    lines: dict[int, str] = {}
    for excerpt in excerpts:
        for at, line in enumerate(excerpt.text.removesuffix("\n").split("\n"), excerpt.start):
            if lines.setdefault(at, line) != line:
                return None
    if not all(at in lines for at in range(last.start)):
        return None
    return last._replace(text="".join(lines[at] + "\n" for at in range(last.start)) + last.text, start=0)


def styled(excerpt: Excerpt, model: str) -> str:
    """A whole text that an agent showed, with the line ends and byte order mark of another version of the file."""
    if shows(model, excerpt):
        return model
    text = excerpt.text
    if not excerpt.shows_last_newline and not model.endswith("\n"):
        text = text.removesuffix("\n")
    if "\r" not in text and _is_crlf(model):
        text = text.replace("\n", "\r\n")
    return _MARK + text.removeprefix(_MARK) if model.startswith(_MARK) else text


def shows_hunks(before: str, after: str, hunks: Sequence[Hunk]) -> bool:
    """Whether the recorded lines stand at their numbers, white space aside."""
    shift = 0
    for hunk in hunks:
        # Some count the first line of an empty file as line 1, and others as line 0.
        old_at = _offset(before, hunk.start) if before else 0
        has_same_lead = hunk is hunks[0] and old_at >= 0 and before[:old_at] == after[:old_at]
        new_at = old_at if has_same_lead else _offset(after, hunk.start + shift)
        if not (_stands_at(before, old_at, hunk.old) and _stands_at(after, new_at, hunk.new)):
            return False
        shift += _count(hunk.new) - _count(hunk.old)
    return True


def shows_whole_change(before: str, after: str, hunks: Sequence[Hunk]) -> bool:
    """Whether the hunks can be all that lies between two texts."""
    shift = sum(_count(hunk.new) - _count(hunk.old) for hunk in hunks)
    return not hunks or (_count(after) - _count(before) == shift and shows_hunks(before, after, hunks))


def _count(lines: str) -> int:
    return lines.count("\n") + (not lines.endswith("\n")) if lines else 0


def _is_crlf(text: str) -> bool:
    return "\r" in text and 2 * text.count("\r\n") > text.count("\n")


def _offset(text: str, line: int) -> int:
    """Where a line starts; -1 if there is none. Counting in strides is far quicker than splitting."""
    at = 0
    while line > 8:
        stride = text.count("\n", at, at + 16 * line)
        if stride >= line or at + 16 * line >= len(text):
            break
        at, line = at + 16 * line, line - stride
    if line > 8:
        pieces = text[at : at + 16 * line].split("\n", line)
        return min(len(text), at + 16 * line) - len(pieces[-1]) if len(pieces) > line else -1
    for _ in range(line):
        if not (at := text.find("\n", at) + 1):
            return -1
    return at


def _stands_at(text: str, at: int, lines: str) -> bool:
    if at < 0:
        return not lines.strip()
    if text.startswith(lines, at):
        return True
    wanted = lines.removesuffix("\n").removeprefix(_MARK).split("\n")
    found = text[at : at + 2 * len(lines) + 100 * len(wanted)].removeprefix(_MARK).split("\n", len(wanted))
    return list(map(str.strip, found[: len(wanted)])) == list(map(str.strip, wanted))


def _with_hunks(text: str, hunks: Sequence[Hunk]) -> str | None:
    pieces = []
    done = 0
    for hunk in hunks:
        at = _offset(text, hunk.start)
        if at < done or not text.startswith(hunk.old, at):
            return None
        pieces += [text[done:at], hunk.new]
        done = at + len(hunk.old)
    return "".join([*pieces, text[done:]])


def _replaced(text: str, replacements: Sequence[Replacement]) -> str | None:
    ending = "\r\n" if _is_crlf(text) else "\n"
    for old, new, everywhere, takes_line_end in replacements:
        if ending != "\n":
            old, new = (it.replace("\r\n", "\n").replace("\n", "\r\n") for it in (old, new))
        if not old:
            if text:
                return None
            text = new
            continue
        at = text.find(old)
        if at < 0 or (not everywhere and text.find(old, at + len(old)) >= 0):
            return None
        if takes_line_end and not new and not old.endswith("\n") and old + ending in text:
            old += ending
        text = text.replace(old, new) if everywhere else text[:at] + new + text[at + len(old) :]
    return text


def _chunks(diff: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    """Each hunk's heading, which names a line above it, and its old and new lines."""
    heading, old, new = "", "", ""
    for line in (*diff, "@@"):
        if line.startswith("@@"):
            if old or new:
                yield heading, old, new
            heading, old, new = line[2:].strip(), "", ""
        else:
            old += "" if line[0] == "+" else line[1:] + "\n"
            new += "" if line[0] == "-" else line[1:] + "\n"


def _patched(text: str, diff: Sequence[str], takes_first: bool) -> str | None:
    """`apply_patch` takes the first place that fits, and ends the file with a newline."""
    ending = "\r\n" if _is_crlf(text) else "\n"
    if takes_first and ending != "\n":  # Its releases differ in the line ends that they then write.
        return None
    lacks_newline = not text.endswith("\n")
    lines = "\n" + text + ending * (lacks_newline and bool(text))
    done = 0
    for heading, old, new in _chunks(diff):
        old, new = old.replace("\n", ending), new.replace("\n", ending)
        if heading and takes_first and (done := _line_after(lines, heading, done)) < 0:
            return None
        if not old and (takes_first or not text):
            lines += new
            continue
        at = lines.find("\n" + old, done if takes_first else 0)
        if at < 0 or not old or (not takes_first and lines.find("\n" + old, at + 1) >= 0):
            return None
        lines = lines[: at + 1] + new + lines[at + 1 + len(old) :]
        done = at + len(new)
    return lines[1:].removesuffix(ending) if lacks_newline and text and not takes_first else lines[1:]


def _line_after(lines: str, heading: str, start: int) -> int:
    """The newline that ends the next line which is the heading, but for white space."""
    at = lines.find(heading, start)
    while at >= 0:
        end = lines.find("\n", at)
        if lines[lines.rfind("\n", 0, at) : end].strip() == heading:
            return end
        at = lines.find(heading, end)
    return -1

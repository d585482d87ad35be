"""Finding the lines of a command's output that say what went wrong."""

from __future__ import annotations

import re
from typing import NamedTuple

from dejavu._sessions.failures.classes import class_of

MOST_COMPLAINTS = 8
#: Its shape: `file:1:2: …`, a test's message, an exception, `program: …`, `error: …`, a test's name, or a sentence.
DIAGNOSTIC, TEST_DETAIL, EXCEPTION, PROGRAM, LABELLED, VERDICT, SENTENCE = (
    "diagnostic", "detail", "exception", "program", "labelled", "verdict", "sentence",
)  # fmt: skip
_LONGEST_LINE_CHARS = 1000
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_TASK_LABEL = re.compile(r"\n\[[\w:.-]+\] ")
_SOURCE_FILE = r"(?:vet: )?(?:[A-Z]:)?[\w./@\\-]+\.[a-z]{1,6}"
_TRACE = r"\n\s+Error Trace:.*(?:\n\s+\S+\.go:\d+)*"
_SHAPES = re.compile(
    # A literal line break is found much faster than `^`, and the look-ahead passes over indented source code.
    r"\n(?= {0,4}[^ \n]| +(?:[-●✖✕\d]|not ok|\w+_test\.go))"
    rf"(?:(?P<{TEST_DETAIL}> +\w+_test\.go:\d+: .*(?:{_TRACE}\n\s+Error:.*(?:\n\s+\t +\t.*)?)?|E {{2,}}\S.*)"
    rf"|(?P<{DIAGNOSTIC}>{_SOURCE_FILE}(?::\d+:\d+:? (?!note|warning|- warning)|\(\d+,\d+\): error|:\d+: error)\s*\S.*"
    r"|\S+(?: \S+)?\): undefined reference to .+| +\d+:\d+ +error .+|error\[E\d+\]: .+|[A-Z]+\d{3,4} .+(?=\n +--> ))"
    rf"|(?P<{EXCEPTION}> {{0,4}}(?:Uncaught |Caused by: |Exception in thread \S+ )?[\w.]*\w(?:Error|Exception|Expired)"
    r"(?: \[\w+\])?(?:: .+|$)|(?:[a-z_]\w*\.)+[A-Z]\w+: .+"
    r"|panic: .+|fatal error: .+|WARNING: DATA RACE|thread .* panicked at .*(?:\n.+)?)"
    rf"|(?P<{LABELLED}>(?:fatal|error|Error|ERROR|FATAL)(?: TS\d+| \[\w+\])?: .+|CONFLICT \(.+| ! \[rejected\].+"
    r"|npm (?:ERR!|error) (?!code|path|command|errno|syscall|A complete|Lifecycle|workspace|location)\S.+)"
    rf"|(?P<{VERDICT}> *--- FAIL: .+|FAILED \S.+|FAIL[: \t]+\S.+| *not ok \d+.*| *[●✖✕] \S.+)"
    rf"|(?P<{PROGRAM}>(?:\(eval\)|[\w./@-]+):(?:\d+:)? \S.*))",
    re.M,
)
_TROUBLE = re.compile(
    r"\b(?:error|failed|cannot|can't|could not|couldn't|unable to|not found|no such|denied|not permitted|refused"
    r"|illegal|unknown|unrecognized|missing|timed out|must provide|not allowed|no matches|(?:is|not) a directory"
    r"|invalid|must be|no \w+(?: \w+)? found|unmatched|bad \w+|no module named|no rule to|would reformat"
    r"|does not|ignored by)\b",
    re.I,
)
_SOURCE_CODE = re.compile(
    r"[\w./-]+:\d+[:-]\S|\s|[-+#>$/*\"'{}]|.*[{(,;]$|(?:def|class|raise|return|import|if|warn\w*)\b", re.I
)
#: With its numbers gone, every test's failure would look alike.
_BARE_ASSERTION = re.compile(r"(?:E )?(?:AssertionError:? ?)?(?:assert )?(?:[\W\d]|True|False|None)*")
_GO_TEST_EVENT = re.compile(r"^(?:=== (?:RUN|CONT|NAME)| *--- (PASS|SKIP|FAIL):) +(\S+)", re.M)
#: Most telling first. A test's name, and the sentence that sums up, say less than the line that gives the cause.
_RANKS = {TEST_DETAIL: 0, DIAGNOSTIC: 0, EXCEPTION: 0, LABELLED: 0, PROGRAM: 0, VERDICT: 1, SENTENCE: 2}


class Complaint(NamedTuple):
    shape: str
    line: str

    @property
    def is_cause(self) -> bool:
        return _RANKS[self.shape] == 0 and not _BARE_ASSERTION.fullmatch(self.line)


def plain(output: str) -> str:
    """The output without colours, redrawn lines, or a task runner's labels."""
    if "\x1b" in output:
        output = _COLOUR.sub("", output)
    return _TASK_LABEL.sub("\n", "\n" + output.replace("\r\n", "\n").replace("\r", "\n"))[1:]


def complaints_in(output: str, sentences: bool = True) -> list[Complaint]:
    """The error lines of `plain` output, the most telling first. `sentences` admits those of no known shape."""
    found: dict[str, str] = {}
    for match in _SHAPES.finditer("\n" + output):
        shape, line = match.lastgroup or "", match[0][1:_LONGEST_LINE_CHARS]
        if shape == PROGRAM and (not _TROUBLE.search(line) or line.lower().startswith(("warn", "hint", "note"))):
            continue
        if shape == TEST_DETAIL and line[0] == " " and not _is_of_failed_test(output, match.start()):
            continue
        found.setdefault(" ".join(re.sub(_TRACE, "", line).split()), shape)
        if len(found) > 8 * MOST_COMPLAINTS:
            break
    complaints = [Complaint(shape, line) for line, shape in found.items()]
    if "During handling of the above" in output or "was the direct cause of" in output:
        raised = [complaint for complaint in complaints if complaint.shape == EXCEPTION]
        complaints = raised[-1:] + [complaint for complaint in complaints if [complaint] != raised[-1:]]
    if (sentences or complaints) and not any(complaint.is_cause for complaint in complaints):
        complaints += _sentences(output)
    return sorted(complaints, key=_rank)[:MOST_COMPLAINTS]


def _rank(complaint: Complaint) -> int:
    if complaint.shape == SENTENCE:
        return 2 if class_of(complaint.line) else 3
    if _BARE_ASSERTION.fullmatch(complaint.line):
        return 2
    return 4 if complaint.line.startswith("FAIL ") and complaint.shape == VERDICT else _RANKS[complaint.shape]


def last_line(output: str) -> str:
    return " ".join(output.rstrip().rpartition("\n")[2][:_LONGEST_LINE_CHARS].split())


def _sentences(output: str) -> list[Complaint]:
    lines = [line[:_LONGEST_LINE_CHARS] for line in output.strip().split("\n")]
    edges = lines if len(lines) <= 20 else lines[:5] + lines[-15:]
    troubled = [line for line in edges if line and not _SOURCE_CODE.match(line) and _TROUBLE.search(line)]
    return [Complaint(SENTENCE, line) for line in troubled if not _SHAPES.match("\n" + line)]


def _is_of_failed_test(output: str, at: int) -> bool:
    """Go prints what passing tests log in the same form as a failure."""
    before = _GO_TEST_EVENT.findall(output, max(0, at - 4000), at)
    if before and not before[-1][0]:
        return f"--- FAIL: {before[-1][1]} " in output
    return "FAIL" in output and not (before and before[-1][0] != "FAIL")

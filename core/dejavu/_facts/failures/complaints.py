"""Finding the lines of a command's output that say what went wrong."""

from __future__ import annotations

import re
from bisect import bisect
from functools import cached_property
from typing import NamedTuple

from dejavu._facts.failures.classes import class_of

MOST_COMPLAINTS = 8
# The shapes of an error line.
DIAGNOSTIC = "diagnostic"  # file:1:2: …
TEST_DETAIL = "detail"  # A test's message.
EXCEPTION = "exception"
PROGRAM = "program"  # program: …
LABELLED = "labelled"  # error: …
VERDICT = "verdict"  # A failed test's name.
TALLY = "tally"  # How many failed, which may be all that a pipe lets through.
SENTENCE = "sentence"
#: What a test that passes may print too.
_LOGGED_SHAPES = (EXCEPTION, PROGRAM, LABELLED)
_LONGEST_LINE_CHARS = 1000
_CONTINUATION_CHARS = 400
#: Lines are cut before they are searched, so that no pattern's time grows with the square of one.
_LONG_LINE = re.compile(rf"^(.{{{_LONGEST_LINE_CHARS}}}).+", re.M)
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_TASK_LABEL = re.compile(r"\n\[[\w:.-]+\] ")
_TURBO_LABEL = re.compile(r"\n[@\w/.-]{1,100}:[a-z][\w:-]{0,100}: ?")
#: A task runner's last words, which say no more than the exit status.
_EPILOGUE = re.compile(
    r'error: script "|error: [Rr]ecipe `|(?:ERROR: )?command finished with error|make.{0,5}: \*\*\* \['
)
_SOURCE_FILE = r"(?:vet: )?(?:[A-Z]:)?[\w./@\\-]+\.[a-z]{1,6}"
_TRACE = r"\n\s+Error Trace:.*(?:\n\s+\S+\.go:\d+)*"
_SHAPES = re.compile(
    # A literal line break is found much faster than `^`, and the look-ahead passes over indented source code.
    r"\n(?= {0,4}[^ \n]| +(?:[-●✖✕×\d]|not ok|Test|\w+_test\.go))"
    rf"(?:(?P<{TEST_DETAIL}> +\w+_test\.go:\d+: .*(?:{_TRACE}\n\s+Error:.*(?:\n\s+\t +\t.*)?)?|E {{2,}}\S.*)"
    rf"|(?P<{DIAGNOSTIC}>{_SOURCE_FILE}(?::\d+:\d+:? (?!note|warning|- warning)|\(\d+,\d+\): error|:\d+: error)\s*\S.*"
    r"|\S+(?: \S+)?\): undefined reference to .+| +\d+:\d+ +error .+|error\[E\d+\]: .+|[A-Z]+\d{3,4} .+(?=\n +--> ))"
    rf"|(?P<{EXCEPTION}> {{0,4}}(?:Uncaught |Caused by: |Exception in thread \S+ )?[\w.]*\w(?:Error|Exception|Expired)"
    r"(?: \[\w+\])?(?:: .+|$)|(?:[a-z_]\w*\.)+[A-Z]\w+: .+"
    r"|panic: .+|fatal error: .+|WARNING: DATA RACE|thread .* panicked at .*(?:\n.+)?)"
    rf"|(?P<{LABELLED}>(?:fatal|error|Error|ERROR|FATAL)(?: TS\d+| \[\w+\])?: .+|CONFLICT \(.+| ! \[rejected\].+"
    r"|npm (?:ERR!|error) (?!code|path|command|errno|syscall|A complete|Lifecycle|workspace|location)\S.+)"
    rf"|(?P<{VERDICT}> *--- FAIL: .+|FAILED \S.+| ?FAIL[: \t]+\S.+| *not ok \d+.*|\(fail\) .+"
    r"| *[●✖✕×] (?!\d+ problems? \(0 errors|Console$)\S.+|test \S+ \.\.\. FAILED$)"
    rf"|(?P<{TALLY}>(?:=+ | *Tests:? +| *)[1-9]\d* fail(?:ed|ing)?(?:$|[,( ](?:[ |(\d]|in ).*)"
    r"|Found [1-9]\d* errors?(?:\.$| in .+))"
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
_ASSERTION = re.compile(r"assert|expect|\bwant|\bgot\b|\bshould\b|mismatch|not equal", re.I)
#: What tests provoke and log on purpose. Any other class before an assertion is more likely its cause.
_LOGGED_CLASSES = ("network", "timeout", "database", "authentication", "missing-file", "configuration", "type-mismatch")
#: With its numbers gone, every test's failure would look alike.
_BARE_ASSERTION = re.compile(r"(?:E )?(?:AssertionError:? ?)?(?:assert )?(?:[\W\d]|True|False|None)*")
_GO_TEST_EVENT = re.compile(r"^(?:=== (?:RUN|CONT|NAME)| *--- (PASS|SKIP|FAIL):) +(\S+)", re.M)
#: How test runners sum up.
_PASSING_TALLY = re.compile(
    r"\n(?:=+ |# | *Tests:? +| *)(?:[1-9]\d{0,9} pass(?:ed|ing)?\b|0 fail\b|fail 0\b|test result: ok)|\nOK\b|\nok +\t"
)
_FAILING_TALLY = re.compile(
    r"(?:\n|[,;:|=(]|Tests|Files|Found) {0,20}[1-9]\d{0,9} (?:fail|errors?\b)"
    r"|\n# fail [1-9]|\n ?FAIL|\n\(fail\) |\nnot ok |--- FAIL"
)
_TALLY_CHARS = 200
#: Most telling first. A test's name, and the sentence that sums up, say less than the line that gives the cause.
_RANKS = {TEST_DETAIL: 0, DIAGNOSTIC: 0, EXCEPTION: 0, LABELLED: 0, PROGRAM: 0, VERDICT: 1, TALLY: 4, SENTENCE: 2}


class Complaint(NamedTuple):
    shape: str
    line: str

    @property
    def is_cause(self) -> bool:
        return _RANKS[self.shape] == 0 and not (_BARE_ASSERTION.fullmatch(self.line) or _EPILOGUE.match(self.line))


def plain(output: str) -> str:
    """The output without colours, redrawn lines, or a task runner's labels."""
    if "\x1b" in output:
        output = _COLOUR.sub("", output)
    output = "\n" + output.replace("\r\n", "\n").replace("\r", "\n")
    if "\n Tasks: " in output or "Packages in scope: " in output:
        output = _TURBO_LABEL.sub("\n", output)
    return _TASK_LABEL.sub("\n", output)[1:]


def complaints_in(output: str, sentences: bool = True) -> list[Complaint]:
    """The error lines of `plain` output, the most telling first. `sentences` admits those of no known shape."""
    text = "\n" + _LONG_LINE.sub(r"\1", output)
    go_tests = _GoTests(text)
    passed_at = _end_of_passing_tests(text)
    found: dict[str, str] = {}
    for match in _SHAPES.finditer(text):
        shape = match.lastgroup or ""
        line = match[0][1:_LONGEST_LINE_CHARS]
        if match.start() < passed_at and shape in _LOGGED_SHAPES:
            continue
        if shape == PROGRAM and (not _TROUBLE.search(line) or line.lower().startswith(("warn", "hint", "note"))):
            continue
        if shape == TEST_DETAIL and line[0] == " " and not go_tests.has_failed_at(match.start()):
            continue
        if line.rstrip().endswith(":") and shape in (TEST_DETAIL, EXCEPTION):
            line += _continuation(text, match.end())
        found.setdefault(" ".join(re.sub(_TRACE, "", line).split()), shape)
        if len(found) > 8 * MOST_COMPLAINTS:
            break
    complaints = [Complaint(shape, line) for line, shape in found.items()]
    if "During handling of the above" in output or "was the direct cause of" in output:
        raised = [complaint for complaint in complaints if complaint.shape == EXCEPTION]
        complaints = raised[-1:] + [complaint for complaint in complaints if [complaint] != raised[-1:]]
    tallies = [complaint for complaint in complaints if complaint.shape == TALLY]
    complaints = [complaint for complaint in complaints if complaint.shape != TALLY] or tallies[:1]
    if (sentences or complaints) and not any(complaint.is_cause for complaint in complaints):
        complaints += _sentences(output[passed_at:])
    return _logged_last(_assertion_first(sorted(complaints, key=_rank)), tallies)[:MOST_COMPLAINTS]


def _end_of_passing_tests(text: str) -> int:
    """Where a test runner last said that all had passed, or 0. Errors before that were logged by passing tests."""
    end = max((tally.end() for tally in _PASSING_TALLY.finditer(text)), default=0)
    return 0 if not end or _FAILING_TALLY.search(text, 0, end + _TALLY_CHARS) else end


def says_tests_passed(output: str) -> bool:
    return bool(_PASSING_TALLY.search("\n" + output))


def says_tests_failed(output: str) -> bool:
    """In the runner's own words, which an error that a test logged is not."""
    text = "\n" + _LONG_LINE.sub(r"\1", output)
    return bool(_FAILING_TALLY.search(text)) or any(it.lastgroup not in _LOGGED_SHAPES for it in _SHAPES.finditer(text))


def _logged_last(complaints: list[Complaint], tallies: list[Complaint]) -> list[Complaint]:
    """Where some tests failed, a plain `error: …` may still be from one that passed. Any surer line comes first."""

    def may_be_logged(complaint: Complaint) -> bool:
        is_plain = complaint.shape in (LABELLED, PROGRAM, SENTENCE) and not _ASSERTION.search(complaint.line)
        return is_plain and class_of(complaint.line) in ("", *_LOGGED_CLASSES)

    failed_tests = [tally for tally in tallies if " fail" in tally.line]
    if not (failed_tests and may_be_logged(complaints[0])):
        return complaints
    return sorted([*complaints, failed_tests[0]], key=may_be_logged)


def _continuation(text: str, at: int) -> str:
    """What a line that ends in a colon announces, such as the two values that differ."""
    lines = [line.strip() for line in text[at : at + _CONTINUATION_CHARS].split("\n")[:-1]]
    kept = []
    for line in lines:
        if line.startswith(("at ", "--- ", "=== ", "FAIL")):
            break
        if any(map(str.isalnum, line)) and not line.startswith(("+ actual", "Error Trace:", "/")):
            kept.append(line)
    return " " + " ".join(kept[:2])


def _assertion_first(complaints: list[Complaint]) -> list[Complaint]:
    """A test may log anything, errors too, before the check that fails it."""
    if not complaints or complaints[0].shape == DIAGNOSTIC:
        return complaints
    first = complaints[0]
    if _ASSERTION.search(first.line) or class_of(first.line) not in ("", *_LOGGED_CLASSES):
        return complaints
    causes = [complaint for complaint in complaints if complaint.is_cause and complaint.shape != PROGRAM]
    assertion = next((cause for cause in causes if _is_assertion(cause)), None)
    if assertion is None and first.shape == TEST_DETAIL and not _TROUBLE.search(first.line):
        # Go prints a log line and a failure alike, and a fatal failure is its test's last line.
        file = first.line.partition(":")[0]
        assertion = [cause for cause in causes if cause.line.startswith(file)][-1] if first in causes else None
    return sorted(complaints, key=lambda complaint: complaint is not assertion)


def _is_assertion(complaint: Complaint) -> bool:
    if complaint.shape == TEST_DETAIL:
        return bool(_ASSERTION.search(complaint.line))
    return complaint.shape == EXCEPTION and "Assertion" in complaint.line.partition(":")[0]


def _rank(complaint: Complaint) -> int:
    if _EPILOGUE.match(complaint.line):
        return 5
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


class _GoTests:
    """Go prints what passing tests log in the same form as a failure."""

    def __init__(self, output: str) -> None:
        self._output = output

    @cached_property
    def _events(self) -> list[re.Match[str]]:
        return list(_GO_TEST_EVENT.finditer(self._output))

    @cached_property
    def _failed(self) -> set[str]:
        return {event[2] for event in self._events if event[1] == "FAIL"}

    @cached_property
    def _has_failure(self) -> bool:
        return "FAIL" in self._output

    def has_failed_at(self, at: int) -> bool:
        before = bisect(self._events, at, key=re.Match.start)
        return self._events[before - 1][2] in self._failed if before else self._has_failure

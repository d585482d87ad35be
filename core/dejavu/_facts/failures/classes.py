"""The failure classes: how each is recognised, what it means, and what usually helps. docs/mentor.md lists them."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

TEST_FAILURE = "test-failure"
LINT = "lint"
SYNTAX = "syntax"
COMPILE_ERROR = "compile-error"
RUNTIME_ERROR = "runtime-error"
RUNTIME_VERSION = "runtime-version"
MISSING_COMMAND = "missing-command"
MISSING_DEPENDENCY = "missing-dependency"
MERGE_CONFLICT = "merge-conflict"
GIT_STATE = "git-state"
SHARED_STATE = "shared-mutable-state"
USAGE = "usage"
#: An error that fits no class. Two of them are no family for that.
OTHER = "other"
#: The classes that an edit of the program's source mends.
OF_THE_SOURCE = frozenset(
    (
        TEST_FAILURE, LINT, SYNTAX, COMPILE_ERROR, RUNTIME_ERROR, SHARED_STATE, "null-reference", "undefined-name",
        "type-mismatch", "missing-key",
    )
)  # fmt: skip


class FailureClass(NamedTuple):
    #: Searched in a lower-case error line. The first class that matches is the line's.
    pattern: str
    meaning: str
    advice: str
    #: The cause lies around the program, not in its source.
    is_environmental: bool = False


CLASSES = {
    MISSING_COMMAND: FailureClass(
        r"command not found|sh: (?:\d+: )?\S+: not found$|not recognized as an internal|executable file not found"
        r"|^env: \S+: no such file",
        "the program is not installed, or not on the PATH",
        "Install the program, or run it through the project's tool manager or virtual environment.",
        True,
    ),
    MERGE_CONFLICT: FailureClass(
        r"^conflict \(|merge conflict|could not apply \w{7}|unmerged (?:files|paths)|patch does not apply",
        "two changes touch the same lines",
        "Resolve the marked lines, stage the files, and continue the merge or rebase.",
    ),
    "authentication": FailureClass(
        r"permission denied \(publickey|authentication (?:failed|required)|\bunauthorized|bad credentials|eneedauth"
        r"|could not read (?:username|password)|(?:http|status|error)[ :]+40[13]\b|\be40[13]\b|not logged in|auth login"
        r"|(?:invalid|expired) (?:token|api key)|token (?:has )?expired|failed to sign|couldn't sign|signing file",
        "a credential is missing, expired or refused",
        "Check which identity is in use, then log in again or supply the key.",
        True,
    ),
    "permission": FailureClass(
        r"permission.denied|operation not permitted|\beacces\b|\beperm\b|read-only file system|access is denied"
        r"|permissionerror|externally-managed-environment",
        "the system or a sandbox refused access",
        "Point the command at a place it may write to, or grant that one access.",
        True,
    ),
    "resource": FailureClass(
        r"address already in use|eaddrinuse|port is already|no space left|out of memory|memoryerror|^killed$"
        r"|too many open files|\benospc\b|database is locked|acquir\w+ (?:the |a )?(?:\w+ )?lock"
        r"|rate limit|\.lock': file exists",
        "a port, lock, quota, disk or memory is used up",
        "Find what holds the resource and release it, or use another.",
        True,
    ),
    "network": FailureClass(
        r"could not resolve host|no such host|connection (?:refused|reset|closed)|\be(?:conn\w+|notfound|ai_again)"
        r"|network is unreachable|error connecting to|(?:failed to|cannot|could not|couldn't) connect|name resolution"
        r"|connection\w*error|certificate (?:verify|has expired|signed)|(?:http|status|error)[ :]+50[234]\b",
        "a host or service cannot be reached",
        "Check that the service is up and that the sandbox or proxy lets the request out.",
        True,
    ),
    "timeout": FailureClass(
        r"timed out|timeout ?(?:error|expired|exceeded)|deadline exceeded|etimedout|exceeded timeout",
        "something did not finish in time",
        "Find what it waits for before you raise the limit.",
    ),
    RUNTIME_VERSION: FailureClass(
        r"requires (?:go|python|node|rustc|ruby) ?[>=\d]|unsupported.engine|ebadengine|engine \"node\" is incompatible"
        r"|requires a different python|your (?:ruby|node) version is|unsupportedclassversion"
        r"|invalid (?:source|target) release"
        r"|node_module_version \d|node\.js version [^ ]{1,20} is required|requires at least node"
        # What an old Node lacks.
        r"|(?:cannot find|requested|no such built-in) module:? '?node:"
        r"|referenceerror: (?:fetch|request|response|headers|formdata|blob|structuredclone|abortcontroller)"
        r" is not defined",
        "the language's runtime is not the version that the project needs",
        "Switch to the version that the project pins before you run its commands.",
        True,
    ),
    "version-conflict": FailureClass(
        r"eresolve|resolutionimpossible|conflicting dependenc|version solving failed|no matching (?:version|distrib)"
        r"|could not find a version|unknown revision"
        r"|incompatible (?:version|with)|failed to select a version|lockfile .*(?:outdated|not up to date)",
        "the versions that were asked for do not fit together",
        "Find the two requirements that disagree, and move one of them.",
    ),
    MISSING_DEPENDENCY: FailureClass(
        r"no module named|modulenotfound|cannot find (?:module|package|crate)|module_not_found|missing go\.sum entry"
        r"|no required module provides|does not contain package|module not found|cannot load such file|is not in std"
        r"|(?:could not|failed to) resolve (?:import|[\"'])|updates to go\.mod needed|\.h: no such file|shared librar",
        "a package or module cannot be found",
        "Install it into the environment that runs the code, and record it in the project's manifest.",
    ),
    "missing-file": FailureClass(
        r"no such file|\benoent\b|filenotfound|no matches found|(?:is|not) a directory|(?:file|directory) not found"
        r"|(?:path|file|directory) \S+ does not exist|did not match any file|cannot find the (?:file|path)",
        "a path does not lead to what the command needs",
        "List the folder first, and check which folder the command runs in.",
        True,
    ),
    GIT_STATE: FailureClass(
        r"not a git repository|no upstream|non-fast-forward|\[rejected\]|failed to push|would be overwritten"
        r"|(?:branch|tag|remote) .*already exists|bad (?:revision|object)|ambiguous argument"
        r"|no commits between|divergent branches|unstaged changes|no pull requests found|invalid (?:reference|object)"
        r"|not a valid (?:object|ref)|couldn't find remote ref|already (?:checked out|used by worktree)"
        r"|not fully merged|no (?:rebase|merge) in progress|no stash entries|no changes added"
        r"|ignored by one of your|pull request .*already exists",
        "the repository is not in the state that the command assumes",
        "Look at `git status` and the branch's upstream, then bring the two in line.",
    ),
    SHARED_STATE: FailureClass(
        r"data race|concurrent map|concurrentmodification|(?:changed size|mutated) during iteration|mutable default"
        r"|cannot borrow .* as mutable|already (?:mutably )?borrowed",
        "several parts of the program change one object",
        "Give each call or task an object of its own, and combine the results afterwards.",
    ),
    SYNTAX: FailureClass(
        r"syntax ?error|indentationerror|parse error|unexpected (?:token|eof while)|illegal character|unterminated"
        r"|error ts1(?:00\d|1[0-6]\d)\b|jsondecodeerror|unmatched ['\"`]|bad substitution|: expected '.+', found"
        r"|not allowed in a regex|unclosed (?:delimiter|group)",
        "the text cannot be parsed",
        "Read the reported line and the one before it; look for a bracket or quote that is not closed.",
    ),
    "null-reference": FailureClass(
        r"nil pointer|nullpointer|nullreference|'nonetype' object|of (?:undefined|null)\b|on a `none` value|for nil\b"
        r"|segmentation fault|is possibly '(?:undefined|null)'|entry in nil map",
        "a value is absent where one is assumed",
        "Trace where the value should have been set, and handle its absence there.",
    ),
    "undefined-name": FailureClass(
        r"undefined(?::| \(type| (?:reference|name|method|variable))|is not defined|nameerror|has no attribute"
        r"|cannot find (?:name|symbol|value|function|type)|no exported member|does not exist (?:on|in) type|undeclared"
        r"|cannot import name|unknown field|no (?:method|field) named|unresolved (?:import|reference)|unboundlocal"
        r"|does not provide an export",
        "a name is used that is not defined there",
        "Check the spelling and the import, and whether the name was renamed or removed.",
    ),
    "type-mismatch": FailureClass(
        r"typeerror|not assignable to|cannot use .* as |mismatched types|incompatible (?:type|return)|cannot convert"
        r"|(?:too many|not enough) (?:arguments in|return values)|assignment mismatch|does not implement|missing method"
        r"|is missing the following propert|expected \S+ arguments?, but|is missing in type|no overload matches"
        r"|invalid operation:|implicitly has an? '|trait bound",
        "a value or call does not have the type or shape that is expected",
        "Compare the definition with each use, and change all the callers together.",
    ),
    "missing-key": FailureClass(
        r"keyerror|indexerror|out of (?:range|bounds)",
        "a key or index is not in the collection",
        "Print what the collection really holds, and handle the missing case.",
    ),
    "database": FailureClass(
        r"no such (?:table|column)|(?:relation|column) \S+ does not exist|constraint failed|violates .*constraint"
        r"|integrityerror|duplicate key",
        "the schema or the data is not what the query assumes",
        "Apply the pending migrations, and compare the query with the schema.",
    ),
    "configuration": FailureClass(
        r"environment variable|(?:is not|must be) set\b|invalid config|config(?:uration)? (?:error|file)|not trusted"
        r"|improperlyconfigured|unbound variable|can't load config|go\.mod file not found|auto-detect email",
        "a setting is missing or invalid",
        "Compare the settings and variables with what the tool's documentation asks for.",
    ),
    USAGE: FailureClass(
        r"(?:unknown|unrecognized|invalid|illegal|unexpected) (?:shorthand )?(?:flag|option|argument|(?:sub)?command)"
        r"|^(?:error: )?usage:|flag provided but not|must provide|arguments are required|missing script|no such option"
        r"|no rule to make target|positional arguments|requires an argument|named files must be|unknown json field"
        r"|no task \S+ found|cannot run \*_test|is not a git command|no tests (?:ran|found)|= \d+ deselected in",
        "the command was called with the wrong arguments",
        "Read the installed version's `--help`: flags differ between versions and systems.",
    ),
    TEST_FAILURE: FailureClass(
        r"assertion ?(?:error|failed)|^(?:e +)?assert |^\s*--- fail|^fail(?:ed)?[: ]|^\s*not ok \d|assertion `",
        "a test ran and its expectation did not hold",
        "Run the one test alone, and decide whether the code or the expectation is wrong.",
    ),
    LINT: FailureClass(
        r"would (?:be )?reformat|not properly formatted|trailing whitespace|new blank line at eof",
        "a linter or formatter objects",
        "Run the formatter and the linter after each edit, not only before the commit.",
    ),
    COMPILE_ERROR: FailureClass(
        r"redeclared|(?:declared|imported) (?:as \w+ )?(?:and|but) not used|could not compile|import cycle",
        "the compiler rejects the code for another reason",
        "Mend the first error and build again: the later ones often follow from it.",
    ),
    RUNTIME_ERROR: FailureClass(
        r"^panic: |panicked at|exec format error",
        "the program stopped with an error of its own",
        "Start from the innermost frame of your own code, and reproduce it with the smallest input.",
    ),
    OTHER: FailureClass("", "the error fits no class", "Read the first error line, and reproduce it on its own."),
}


_OWN_VARIABLE = re.compile("ReferenceError: (?!fetch|structuredClone)[a-z]")


def class_of(line: str, excepted: tuple[str, ...] = ()) -> str:
    """The class that the words of an error line show; "" if they show none."""
    lowered = line.lower()
    for name, pattern in _patterns():
        # A script's own `response` is not the built-in `Response`.
        is_a_variable = name == RUNTIME_VERSION and _OWN_VARIABLE.search(line)
        if name not in excepted and not is_a_variable and pattern.search(lowered):
            return name
    return ""


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    return [(name, re.compile(kind.pattern)) for name, kind in CLASSES.items() if kind.pattern]

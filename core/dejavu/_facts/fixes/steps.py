"""Choosing, of all that was done between an error and its pass, the steps that mended it.

A wrong fix is worse than none, so where nothing ties a change to the error and it was one of many, there are no steps.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable

from dejavu._base.credentials.masker import masked
from dejavu._base.text.matching import word_set
from dejavu._facts.failures import classes, programs
from dejavu._facts.failures.attempts import Attempt
from dejavu._facts.failures.outcomes import Change, TrackedError
from dejavu._facts.failures.probes import IS_PROSE, IS_SCRATCH
from dejavu._facts.failures.programs import CHECKS, LOOK
from dejavu._facts.failures.shell import Part
from dejavu._facts.failures.signature import is_general
from dejavu._facts.fixes.clues import BEARS, Clues, introduces
from dejavu._facts.fixes.cures import is_repeatable
from dejavu._facts.fixes.guards import discards_work, is_harmful
from dejavu._facts.fixes.hunks import Hunk, focus, hunks_of, net_change, worded
from dejavu._facts.fixes.ways import RUN_AS
from dejavu._facts.prose import short_line

_LINE_CHARS = 240
_MESSAGE_CHARS = 50
#: A fix comes soon after its error, so later changes than these are not looked at.
_MOST_CHANGES = 30
#: This few changes explain a pass by themselves.
_FEW = 3
#: Another way to call the program is the whole of their fix.
_OF_THE_CALL = (classes.MISSING_COMMAND, classes.RUNTIME_VERSION, classes.USAGE, "permission")
#: A compiler or linter says where the fault is. A test, or a crash, only says where it showed.
_OF_BEHAVIOUR = (classes.TEST_FAILURE, classes.RUNTIME_ERROR, classes.SHARED_STATE, "null-reference", "missing-key")
_INSTALLS = word_set("install i ci add get tidy download sync update upgrade require generate vendor")
_SETS_UP = _INSTALLS | word_set("use login migrate up start init activate chmod mkdir export source .")
_REWRITERS = word_set("sed perl")
_MOVES_FILES = word_set("cp mv rm")
_IMPORT = re.compile(r'\s*(?:import |from \S+ import |"[\w./-]+"$)')


class Changes:
    """A session's changes. Each edit is parsed once, and only if a fix may lie in it."""

    def __init__(self, changes: list[Change], cwd: str, mask: Callable[[str], str]) -> None:
        self._mask = mask
        self._changes = changes
        self._cwd = cwd
        self._parsed: dict[int, list[Hunk]] = {}

    def between(self, start: int, end: int) -> tuple[list[Hunk], list[Part]]:
        hunks: list[Hunk] = []
        commands: list[Part] = []
        for at in range(start, min(end, start + _MOST_CHANGES)):
            change = self._changes[at]
            if isinstance(change, list):
                if at not in self._parsed:
                    self._parsed[at] = hunks_of(change, self._cwd, self._mask)
                hunks += self._parsed[at]
            else:
                commands.append(change)
        return net_change(hunks), commands


def steps_of(error: TrackedError, changes: Changes) -> list[str] | None:
    """None while the check has not passed. Empty if it passed, but nothing is known to have made it."""
    if error.passed is None:
        return None
    if not (error.cleared and error.pass_held) or error.diagnosis.failure_class == classes.MERGE_CONFLICT:
        return []
    steps = _Repair(error, error.cleared, changes).steps()
    return [] if any(map(is_harmful, steps)) else list(dict.fromkeys(steps))


class _Repair:
    """What lay between the last run that showed an error and the first that did not."""

    def __init__(self, error: TrackedError, cleared: Attempt, changes: Changes) -> None:
        self._kind = error.diagnosis.failure_class
        self._failed = error.tries[-1]
        self._cleared = cleared
        self._is_of_git = self._failed.part.program in ("git", "gh")
        self._clues = Clues(error.diagnosis)
        self._is_general = is_general(error.diagnosis.lines[0])
        hunks, commands = changes.between(self._failed.changes, cleared.changes)
        self._hunks = [hunk for hunk in hunks if self._may_matter(hunk)]
        self._formatters = [part for part in commands if programs.tidies(part.program, part.name)]
        self._commands = [part for part in commands if self._may_mend(part)]
        self._has_edits = bool(hunks)
        self._has_changes = bool(hunks or commands)
        #: Files may have changed in ways that we cannot see, so being the only edit proves nothing.
        self._is_murky = cleared.changes - self._failed.changes > _MOST_CHANGES or any(map(_is_opaque, commands))
        self._swaps_code = any(discards_work(part.text) or part.name.startswith("git stash") for part in commands)

    def steps(self) -> list[str]:
        if self._cleared.run.unconfined and not self._failed.run.unconfined and self._kind not in classes.OF_THE_SOURCE:
            return []  # It passed outside the sandbox, which is a guard.
        if self._is_general:
            return []
        steps = self._mend_source() if self._kind in classes.OF_THE_SOURCE else self._mend_surroundings()
        if self._hunks and not any(map(is_repeatable, steps)) and (setup := self._setup()):
            # Either may have mended it. If the command did, other sessions will have it too.
            return (steps or self._worded(self._hunks[:1])) + _texts(setup)
        return steps

    def _setup(self) -> list[Part]:
        """The commands that set something up, if they are few."""
        found = [part for part in self._commands if _does(part, _SETS_UP) and not _is_scratch(part)]
        return found if len(found) <= _FEW and not self._is_of_git else []

    def _may_matter(self, hunk: Hunk) -> bool:
        if self._clues.file and self._clues.names_file(hunk.path):
            return self._kind == classes.LINT or not hunk.is_comment
        return not (hunk.is_comment or IS_PROSE.search(hunk.path) or IS_SCRATCH.match(hunk.path))

    def _may_mend(self, part: Part) -> bool:
        if programs.tidies(part.program, part.name) or part.is_inline_script or discards_work(part.text):
            return False
        if len(part.text) > _LINE_CHARS or part.name == self._failed.part.name == "git commit":
            return False
        return self._is_of_git or (
            part.name not in programs.BOOKKEEPING and not part.name.startswith(("git stash", "gh "))
        )

    def _mend_source(self) -> list[str]:
        clues = self._clues
        rewrites = [part for part in self._commands if part.program in _REWRITERS and clues.is_subject_in(part.text)]
        installs = [part for part in self._commands if _does(part, _INSTALLS)]
        hunks = self._of_behaviour() if self._kind in _OF_BEHAVIOUR else self._of_diagnostic()
        if rewrites and not any(clues.names_file(hunk.path) for hunk in hunks):
            named = [part for part in rewrites if posixpath.basename(clues.file) in part.text]
            return _texts((named or rewrites)[:1])
        if hunks:
            edits_a_manifest = not all(_is_source(hunk.path) for hunk in hunks)
            return self._worded(hunks) + _texts(installs[-1:] if edits_a_manifest else [])
        if self._hunks or self._is_murky or self._swaps_code:
            return []
        return _texts(installs[-1:]) or self._formatting() or self._only_command() or self._other_call()

    def _of_diagnostic(self) -> list[Hunk]:
        clues = self._clues
        scores = {hunk: clues.of_hunk(hunk) for hunk in self._hunks}
        bearing = [hunk for hunk in self._hunks if scores[hunk] >= BEARS and self._shows_its_point(hunk)]
        bearing.sort(key=lambda hunk: (-scores[hunk], hunk.size))
        if bearing:
            best = bearing[0]
            # A new constant or import is only half of a fix that uses it.
            new_words = _words(best.added) - _words(best.removed)
            companions = [
                hunk
                for hunk in self._hunks
                if hunk is not best and hunk.is_short and best.removed and not hunk.removed
                if introduces(hunk, new_words)
            ]
            return [*companions[:1], best]
        if self._is_murky:
            return []
        own = [hunk for hunk in self._hunks if clues.names_file(hunk.path)]
        if not own and self._kind != classes.LINT:  # A linter names the very file that is at fault.
            own = self._hunks
        return own if len(own) < _FEW and all(hunk.is_short for hunk in own) else []

    def _shows_its_point(self, hunk: Hunk) -> bool:
        """One line of a long hunk is a fix only if it is a definition, a removal, or has a line that replaced it."""
        if hunk.is_short:
            return True
        old, new = focus(hunk, self._clues.of_line)
        return bool(old and new) or not hunk.added or (bool(new) and self._clues.defines(new))

    def _of_behaviour(self) -> list[Hunk]:
        clues = self._clues
        hunks = self._hunks
        if all(map(_only_imports, hunks)) and self._kind == classes.TEST_FAILURE:
            return []  # What uses the import is out of sight.
        if len(hunks) <= _FEW and all(hunk.is_short for hunk in hunks) and not (self._is_murky or self._swaps_code):
            is_any_near = any(clues.is_near(hunk.path) or clues.of_hunk(hunk) >= BEARS for hunk in hunks)
            folders = {posixpath.dirname(hunk.path) for hunk in hunks if clues.names_file(hunk.path)}
            return [
                hunk
                for hunk in hunks
                if not is_any_near
                or clues.is_near(hunk.path)
                or clues.of_hunk(hunk) >= 1
                or posixpath.dirname(hunk.path) in folders - {""}
            ]

        def tie(hunk: Hunk) -> int:
            """The assertion itself changed, or the text that it compares."""
            shared = max(map(clues.shares_message, hunk.removed + hunk.added))
            return shared + (BEARS if any(map(clues.quotes, hunk.removed)) else 0)

        tied = [hunk for hunk in hunks if hunk.is_short and hunk.removed and tie(hunk)]
        return sorted(tied, key=tie, reverse=True)[:1]

    def _mend_surroundings(self) -> list[str]:
        clues = self._clues
        call = self._other_call()
        if call and self._kind in _OF_THE_CALL:
            needed = [part for part in self._commands if _does(part, _INSTALLS) and clues.concerns(part)]
            return _texts(needed[-1:]) + call
        if self._failed.part.role == LOOK and self._kind != classes.MISSING_COMMAND:
            return []  # A file that was not there to be read has been written since.

        commands = [part for part in self._commands if clues.concerns(part)]
        if not commands and self._kind == classes.MISSING_DEPENDENCY:
            own = [part for part in self._commands if part.concept == self._failed.part.concept]
            commands = [part for part in own if _does(part, _INSTALLS) and not part.targets][-1:]
        if not commands and self._kind == classes.GIT_STATE and len(self._commands) <= _FEW and not self._hunks:
            commands = [part for part in self._commands if part.program == "git"]
        if not commands and not any(_is_source(hunk.path) for hunk in self._hunks):
            commands = self._setup()
        hunks = [hunk for hunk in self._hunks if hunk.is_short and (".git" in hunk.path or not self._is_of_git)]
        if self._kind != classes.MISSING_DEPENDENCY and classes.CLASSES[self._kind].is_environmental:
            hunks = [hunk for hunk in hunks if not _is_source(hunk.path) or clues.names_file(hunk.path)]
        about = [hunk for hunk in hunks if clues.is_subject_in(" ".join(hunk.removed + hunk.added))]
        if commands:
            about = [hunk for hunk in about if not _is_source(hunk.path)]
        elif not (about or call or self._is_murky) and len(self._hunks) < _FEW:
            about = hunks
        steps = self._worded(about[: _FEW - 1]) + _texts(commands[-_FEW:])
        if not (steps or call or self._hunks or self._is_murky or self._swaps_code):
            return self._only_command()
        return steps + call if not steps or self._cleared.part.role not in CHECKS else steps

    def _formatting(self) -> list[str]:
        return _texts(self._formatters[-1:]) if self._kind == classes.LINT and not self._has_edits else []

    def _only_command(self) -> list[str]:
        if len(self._commands) != 1:
            return []
        part = self._commands[0]
        only_tries = part.name in programs.BOOKKEEPING or part.name.endswith(" run") or _is_scratch(part)
        return [] if only_tries else _texts([part])

    def _other_call(self) -> list[str]:
        """The passing command, if it differs from the failing one in a way that may have mattered."""
        failed = self._failed
        cleared = self._cleared
        if cleared.part.name == "go test" and "-c" in cleared.part.flags:
            return []  # It only compiles the tests.
        if cleared.part.name != failed.part.name:
            return []  # A task that happens to include the check is no better way to call it.
        if cleared.part.role in CHECKS and _only_drops_settings(failed, cleared):
            return []  # They may have switched on the very test that failed.
        differs = failed.manner[:2] != cleared.manner[:2]
        if self._kind in classes.OF_THE_SOURCE:
            # A test can depend on how it is called. A compiler's or linter's complaint is only hidden that way.
            differs = differs and not self._has_changes and self._kind in _OF_BEHAVIOUR
        elif cleared.part.role not in CHECKS:
            differs = differs or set(cleared.part.flags) != set(failed.part.flags)
            differs = differs or cleared.part.identity != failed.part.identity
        elif not self._has_changes and self._kind in (classes.USAGE, "missing-file", "timeout", classes.OTHER):
            differs = differs or (cleared.part.folder, cleared.part.text) != (failed.part.folder, failed.part.text)
        line = _command_line(cleared, failed)
        stands_alone = not (line.endswith("…") or cleared.part.is_inline_script or re.search(r"\$\d", line))
        return [RUN_AS + line] if differs and stands_alone else []

    def _worded(self, hunks: list[Hunk]) -> list[str]:
        return [worded(hunk, self._clues.of_line) for hunk in hunks]


def _command_line(attempt: Attempt, failed: Attempt) -> str:
    """With what prepared it. A commit's message or a pull request's text is no part of a fix."""
    part = attempt.part
    pieces = [before.text for before in attempt.setup]
    if part.folder not in ("", failed.part.folder):
        pieces.append(f"cd {part.folder}")
    if part.program in ("git", "gh"):
        is_text = [word[0] in "'\"" and (len(word) > _MESSAGE_CHARS or "$(" in word) for word in part.words]
        if any(is_text):
            words = ['"…"' if is_text[at] else word for at, word in enumerate(part.words)]
            return short_line(masked(" && ".join([*pieces, " ".join(words).removesuffix(" 2>& 1")])))
    return short_line(masked(" && ".join([*pieces, part.text])))


def _only_drops_settings(failed: Attempt, cleared: Attempt) -> bool:
    """Whether another check passed, with fewer of the variables that the failing one had and with nothing new."""
    before, after = (set(attempt.part.words[: attempt.part.start]) for attempt in (failed, cleared))
    sets_less = after < before and any("=" in word for word in before - after)
    return sets_less and not cleared.setup and cleared.part.identity != failed.part.identity


def _texts(commands: list[Part]) -> list[str]:
    return [short_line(masked(part.text)) for part in commands]


def _words(lines: tuple[str, ...]) -> set[str]:
    return set(re.findall(r"\w+", " ".join(lines)))


def _does(part: Part, verbs: frozenset[str]) -> bool:
    if part.program == "git":
        return part.name == "git submodule"
    return part.name.rpartition(" ")[2] in verbs or not verbs.isdisjoint(part.targets[:2])


def _only_imports(hunk: Hunk) -> bool:
    return not hunk.removed and all(_IMPORT.match(line) for line in hunk.added)


def _is_source(path: str) -> bool:
    return path.rpartition(".")[2] in programs.CONCEPT_OF_ENDING and ".config." not in path


def _is_scratch(part: Part) -> bool:
    return any(IS_SCRATCH.match(word.strip("'\"")) for word in part.words[part.start :])


def _is_opaque(part: Part) -> bool:
    if part.is_inline_script:
        return bool(re.search(r"write|>|\bsed\b", part.text))
    return part.program in _REWRITERS or part.program in _MOVES_FILES or part.name in ("git checkout", "git switch")

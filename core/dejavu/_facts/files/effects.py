"""What a shell command does to files, as far as its words and its output tell."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import pairwise
from typing import Literal, NamedTuple

from dejavu._base.text.matching import word_set
from dejavu._facts.failures.programs import LOOK
from dejavu._facts.failures.shell import Part, parts_of
from dejavu._sources.edits import absolute_path

#: `clean` deletes what git does not track, and `revert` and `stash` put back what it has. `overwrite` gives a file text
#: that owes nothing to the old, and `rewrite` changes that. A `touch` may have changed it, and a `switch` may have
#: brought in another commit's. A `drop` throws away work that lies in no file, such as a stash.
Kind = Literal[
    "delete", "clean", "revert", "stash", "unstash", "overwrite", "rewrite", "touch", "move", "copy", "switch", "drop"
]  # fmt: skip

_LOOKERS_THAT_WRITE = word_set("git find xargs sed awk gawk sort")
_OTHER_REDIRECTIONS = word_set("&> 1> 1>>")
_SHELLS = word_set("sh bash zsh")
_DELETERS = word_set("rm unlink trash rimraf shred del Remove-Item")
_FORMATTERS = word_set("black isort rustfmt autoflake swiftformat")
_FORMATS_BY_FLAG = word_set(
    "gofmt goimports gofumpt shfmt clang-format yapf autopep8 prettier biome eslint ruff rubocop"
)
_WRITING_FLAGS = word_set("-w -i -a -A --write --fix --apply --in-place --autocorrect format")
_FORMATTING_TASK = re.compile(r"(?:fmt|format|fix)(?::(?!check)\S*)?|\S+:(?:fix|fmt|format)")
_RUNNERS = word_set("go cargo npm pnpm yarn bun deno make just mise task dotnet mix terraform dart")
_MANIFESTS = {"npm": "package.json", "pnpm": "package.json", "yarn": "package.json", "bun": "package.json"} | {
    "cargo": "Cargo.toml", "uv": "pyproject.toml", "poetry": "pyproject.toml", "go": "go.mod",
}  # fmt: skip
_MANIFEST_VERBS = word_set("add remove uninstall install i get")
_SWITCHES = word_set("switch pull merge rebase cherry-pick revert am apply")
_REFORMATTED = re.compile(r"\b[1-9]\d* files? reformatted|^reformatted |^Fixing |\bFixed [1-9]|\([1-9]\d* fixed", re.M)
_SCRIPT_WRITES = re.compile(r"""\.write_(?:text|bytes)\(|writeFile|Bun\.write|open\([^\n]{0,200}['"][wa]\+?b?['"]""")
_QUOTED_FILE = re.compile(r"""['"]([\w@~./\[\]()-]{1,300}\.\w{1,10})\\?['"]""")
_ONLY_READS = re.compile(r"""\)\.read|\) as |\)\)|, ?['"](?:rb?|utf-?8)['"]\)""")
#: Without a folder, `"self.name"` is as likely to be code.
_FILE_ENDING = re.compile(r"\.(?:[cmh]|[cm]?[jt]sx?|py|rs|go|rb|sh|cpp|java|md|txt|json|toml|ya?ml|html|css|cfg|ini)$")
_SCRIPT_FLAG = re.compile(r"-[a-zA-Z0]{0,4}[ef]|--expression")
_QUOTING = re.compile(r"""'([^']*)'|"((?:[^"\\]|\\.)*)"|\\([ ()\[\]&$'"])""", re.S)
_BRACES = re.compile(r"([^{}]*)\{([^{}]*,[^{}]*)\}([^{}]*)")


class Effect(NamedTuple):
    kind: Kind
    #: An absolute file, folder or pattern; "" for all of the working tree.
    target: str = ""
    #: Of a move or a copy.
    source: str = ""

    def covers(self, path: str) -> bool:
        target = self.target
        if not target or path == target or path.startswith(target.rstrip("/") + "/"):
            return True
        if "*" not in target and "?" not in target:
            return False
        if "**" in target:
            return fnmatchcase(path, target.replace("**/", "*"))
        names, patterns = path.split("/"), target.split("/")
        return len(names) >= len(patterns) and all(map(fnmatchcase, names, patterns))

    def harmed(self) -> list[str]:
        """The targets that it surely took text from."""
        if self.kind in ("touch", "switch", "drop", "unstash"):
            return []
        return [self.target, self.source] if self.kind == "move" else [self.target]

    @property
    def is_one_file(self) -> bool:
        """By its looks."""
        return "." in self.target.rpartition("/")[2][1:] and not any(sign in self.target for sign in "*?$")


def effects_of(parts: list[Part], cwd: str, failed: bool, output: str) -> Iterator[tuple[Part, Effect]]:
    """Of a line that failed, the last command did nothing, or never ran."""
    for part in parts[:-1] if failed else parts:
        if part.role == LOOK and part.program not in _LOOKERS_THAT_WRITE and _OTHER_REDIRECTIONS.isdisjoint(part.words):
            continue
        folder = absolute_path(part.folder, cwd)
        if part.program in _SHELLS and (script := _script_of(arguments_of(part))):
            yield from ((part, effect) for _, effect in effects_of(parts_of(script), folder, False, output))
        for effect in (*_of_program(part, arguments_of(part), folder, output), *_redirections(part, folder)):
            is_reused = effect.kind == "overwrite" and _is_read_too(effect.target, part, parts)
            yield part, Effect("rewrite", effect.target) if is_reused else effect


def _script_of(words: list[str]) -> str:
    return next((script for flag, script in pairwise(words) if re.fullmatch(r"-[a-z]*c", flag)), "")


def arguments_of(part: Part) -> list[str]:
    """Unquoted, and without redirections."""
    words = part.words[part.start :]
    return [_unquoted(word) for last, word in pairwise(words) if word[-1] not in "<>&…" and last[-1] not in "<>&"]


def _unquoted(word: str) -> str:
    return _QUOTING.sub(lambda found: found[1] or found[2] or found[3] or "", word)


def _paths(words: list[str], folder: str) -> list[str]:
    names: list[str] = []
    for word in (word for word in words if word and word[0] != "-"):
        braces = _BRACES.fullmatch(word)
        names += [braces[1] + choice + braces[3] for choice in braces[2].split(",")] if braces else [word]
    return [absolute_path(name, folder) for name in names]


def _is_read_too(path: str, writer: Part, parts: list[Part]) -> bool:
    """As in `sort a > b && cat b > a`."""
    name = posixpath.basename(path)
    earlier = [word for part in parts[: parts.index(writer)] for word in part.words]
    return any(word.strip("'\"").endswith(name) for word in earlier)


def _redirections(part: Part, folder: str) -> Iterator[Effect]:
    if part.has_document and part.program == "cat":  # That is among the edits.
        return
    for before, (sign, word) in zip(["", *part.words], pairwise(part.words), strict=False):
        if sign in (">", "1>", "&>", ">>", "1>>") and not word.startswith(("/dev/", ">")):
            appends = sign.endswith(">>") or before == "&>"  # `&>>` comes as two words.
            yield Effect("rewrite" if appends else "overwrite", absolute_path(_unquoted(word), folder))


def _of_program(part: Part, words: list[str], folder: str, output: str) -> list[Effect]:
    program = part.program
    if program == "git":
        return _of_git(words, folder, output)
    if program in _DELETERS:
        return [Effect("delete", path) for path in _paths(words, folder)]
    if program in ("mv", "cp"):
        return _transfers("move" if program == "mv" else "copy", words, folder)
    if program == "truncate" or (program == "tee" and not part.has_document):
        kind: Kind = "rewrite" if "-a" in words else "overwrite"
        return [Effect(kind, path) for path in _paths([word for word in words if not word.isdecimal()], folder)]
    if program in ("sed", "gsed", "perl") and any(re.match(r"-[a-zA-Z0]{0,4}i|--in-place", word) for word in words):
        names = [word for last, word in pairwise(["", *words]) if not _SCRIPT_FLAG.fullmatch(last)]
        files = _paths(names, folder)[len(names) == len(words) :]  # Without such a flag, the script comes first.
        return [Effect("touch", folder) if "$" in path else Effect("rewrite", path) for path in files]
    if program == "sd" or (program in ("awk", "gawk") and "inplace" in words):
        return [Effect("rewrite", path) for path in _paths(words, folder)[2:]]
    if program == "sort":
        return [Effect("rewrite", absolute_path(name, folder)) for flag, name in pairwise(words) if flag == "-o"]
    if program == "patch" and "--dry-run" not in words:  # Without a name, only the patch tells which files.
        return [Effect("rewrite", path) for path in _paths(words, folder)[:1] if "-i" not in words] or [
            Effect("touch", folder)
        ]
    if program in ("find", "xargs"):
        return _of_search(words, folder)
    if program in _FORMATTERS or (program in _FORMATS_BY_FLAG and not _WRITING_FLAGS.isdisjoint(words)):
        if "--check" in words or "--diff" in words:
            return []
        paths = _paths([word for word in words if word not in ("format", "check")], folder) or [folder]
        return [_formatting(path.removesuffix("/..."), len(paths), output) for path in paths]
    if program in _MANIFESTS and words and words[0] in _MANIFEST_VERBS and _paths(words[1:], folder):
        return [] if "-g" in words else [Effect("touch", absolute_path(_MANIFESTS[program], folder))]
    if program == "go" and words[:2] == ["mod", "tidy"]:
        return [Effect("touch", absolute_path(name, folder)) for name in ("go.mod", "go.sum")]
    if program in _RUNNERS and "--check" not in words and any(map(_FORMATTING_TASK.fullmatch, words[:2])):
        return [Effect("touch", folder)]
    if part.is_inline_script and program != "cat" and _SCRIPT_WRITES.search(script := part.text):
        return [Effect("rewrite", path) for path in _paths(_written_by(script), folder)]
    return []


def _written_by(script: str) -> list[str]:
    """The files that a script names, but for those that it is seen only to read."""
    names = [found[1] for found in _QUOTED_FILE.finditer(script) if not _ONLY_READS.match(script, found.end())]
    return [name for name in dict.fromkeys(names) if "/" in name or _FILE_ENDING.search(name)]


def _formatting(path: str, paths: int, output: str) -> Effect:
    """Mostly a formatter finds nothing to do, so it has rewritten a file only if it says so."""
    effect = Effect("touch", path)
    listed = re.search(re.escape(posixpath.basename(path)) + r" \d+ms$", output, re.M)
    has_changed = effect.is_one_file and (listed or (paths == 1 and _REFORMATTED.search(output)))
    return Effect("rewrite", path) if has_changed else effect


def _transfers(kind: Kind, words: list[str], folder: str) -> list[Effect]:
    paths = _paths(words, folder)
    if len(paths) < 2 or "-t" in words:
        return []
    *sources, target = paths
    has_ending = ["." in posixpath.basename(path)[1:] for path in (sources[0], target)]
    if len(sources) > 1 or words[-1].endswith(("/", ".")) or has_ending == [True, False]:
        return [Effect(kind, f"{target}/{posixpath.basename(source)}", source) for source in sources]
    return [Effect(kind, target, sources[0])]


def _of_search(words: list[str], folder: str) -> list[Effect]:
    """`find` and `xargs`, whose files only the disk of that day could tell."""
    name = next((value for flag, value in pairwise(words) if flag in ("-name", "-iname")), "")
    root = absolute_path(words[0] if name and words[0][0] != "-" else "", folder)
    if name and ("-delete" in words or "rm" in words):
        return [Effect("delete", f"{root}/**/{name}")]
    is_edited = not {"sed", "perl"}.isdisjoint(words) and any(word.startswith(("-i", "-pi")) for word in words)
    return [Effect("touch", f"{root}/**/{name}" if name else root)] if is_edited else []


def _of_git(words: list[str], folder: str, output: str) -> list[Effect]:
    while words and words[0].startswith("-"):
        if words[0] == "-C" and len(words) > 1:
            folder = absolute_path(words[1], folder)
        words = words[2 if words[0] in ("-C", "-c") else 1 :]
    verb, *rest = words or [""]
    flags = {word for word in rest if word.startswith("-")}
    letters = "".join(flag[1:] for flag in flags if not flag.startswith("--"))
    plain = [word for last, word in pairwise(words) if word not in flags and last not in ("-m", "-s", "-e", "--source")]
    after_dashes = rest[rest.index("--") + 1 :] if "--" in rest else []
    is_forced = "f" in letters or not flags.isdisjoint(("--force", "--discard-changes"))

    def on(kind: Kind, names: list[str]) -> list[Effect]:
        return [Effect(kind, path.replace("/*", "/**/*")) for path in _paths(names, folder)]

    if verb == "checkout" and not {"b", "B"} & set(letters):
        if names := after_dashes or _checked_out(plain, output):
            return on("revert", names)
        return [Effect("revert" if is_forced else "switch")]
    if verb == "restore":
        only_unstages = ("--staged" in flags or "S" in letters) and not ("--worktree" in flags or "W" in letters)
        return [] if only_unstages else on("revert", after_dashes or plain)
    if (verb == "reset" and "--hard" in flags) or (verb == "switch" and is_forced):
        return [Effect("revert")]
    if verb == "clean" and is_forced and not {"n", "X"} & set(letters) and "--dry-run" not in flags:
        return on("clean", plain or ["."])
    if verb == "rm" and flags.isdisjoint(("--cached", "--dry-run", "-n")):
        return on("delete", plain)
    if verb == "mv":
        return _transfers("move", rest, folder)
    if verb == "stash":
        action = plain[0] if plain and not after_dashes else "push"
        if action in ("push", "save"):
            return on("stash", after_dashes or (plain[1:] if action == "push" else [])) or [Effect("stash")]
        return [Effect("unstash")] if action in ("pop", "apply") else [Effect("drop")] * (action in ("drop", "clear"))
    if verb == "worktree" and plain[:1] == ["remove"]:
        return on("delete", plain[1:]) if is_forced else []
    if verb == "branch" and ("D" in letters or (is_forced and ("d" in letters or "--delete" in flags))):
        return [Effect("drop")]
    return [Effect("switch")] if verb in _SWITCHES or verb == "checkout" else []


def _checked_out(names: list[str], output: str) -> list[str]:
    """The files among the words of a `git checkout` without `--`, whose first may be a branch."""
    if not names or "Switched to" in output or "Already on" in output or "HEAD is now at" in output:
        return []
    looks_like_file = re.search(r"^\.(?:/|$)|/$|\*|\.[A-Za-z]\w{0,9}$", names[0])
    return names if looks_like_file or (len(names) == 1 and re.search(r"Updated \d+ paths?", output)) else names[1:]

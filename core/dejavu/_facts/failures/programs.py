"""What is known of programs: the Concept that each belongs to, and whether it looks, checks or changes."""

from __future__ import annotations

from dejavu._base.text.matching import word_set

#: Reads and prints. Its output is data, so only its own complaints are errors.
LOOK = "look"
#: The three kinds of check. Running one fixes nothing.
TEST = "test"
LINT = "lint"
BUILD = "build"
CHECKS = (TEST, LINT, BUILD)
#: Anything else, which may change something.
ACT = "act"

SHELL = "shell"


#: Each Concept's category, its programs, and the endings of its files.
_CONCEPTS = {
    "python": ("language", "python pytest py.test pip uv poetry mypy pyright ruff flake8 pylint black tox", "py pyi"),
    "go": ("language", "go gofmt goimports golangci-lint staticcheck", "go"),
    "rust": ("language", "cargo rustc rustup rustfmt", "rs"),
    "typescript": ("language", "tsc tsgo tsx ts-node deno vue-tsc", "ts tsx mts"),
    "javascript": ("language", "node jest vitest mocha eslint biome prettier vite webpack", "js jsx mjs cjs"),
    "java": ("language", "java javac mvn mvnw gradle gradlew", "java"),
    "kotlin": ("language", "kotlinc", "kt"),
    "ruby": ("language", "ruby bundle gem rake rspec rails rubocop", "rb"),
    "php": ("language", "php composer phpunit phpstan", "php"),
    "swift": ("language", "swift swiftc xcodebuild", "swift"),
    "c#": ("language", "dotnet", "cs"),
    "c": ("language", "gcc clang cc", "c h"),
    "c++": ("language", "g++ clang++", "cc cpp cxx hpp"),
    "elixir": ("language", "mix elixir", "ex exs"),
    "dart": ("language", "dart flutter", "dart"),
    "zig": ("language", "zig", "zig"),
    "sql": ("language", "psql mysql sqlite3", "sql"),
    SHELL: ("language", "sh bash zsh shellcheck", ""),
    "git": ("tool", "git", ""),
    "github": ("tool", "gh", ""),
    "npm": ("tool", "npm pnpm yarn bun", ""),
    "docker": ("tool", "docker docker-compose podman", ""),
    "kubernetes": ("tool", "kubectl helm kustomize", ""),
    "terraform": ("tool", "terraform tofu", "tf"),
    "http": ("tool", "curl wget", ""),
    "ssh": ("tool", "ssh scp rsync", ""),
    "apt": ("tool", "apt apt-get", ""),
    **{name: ("tool", name, "") for name in ("make", "cmake", "bazel", "mise", "just", "brew", "aws", "gcloud", "nix")},
}
CATEGORIES = {name: category for name, (category, _, _) in _CONCEPTS.items()}
CONCEPT_OF_PROGRAM = {program: name for name, (_, programs, _) in _CONCEPTS.items() for program in programs.split()}
CONCEPT_OF_ENDING = {ending: name for name, (_, _, endings) in _CONCEPTS.items() for ending in endings.split()}

#: Exit 1 is their way to say no.
ANSWERS_WITH_STATUS = word_set(
    "grep egrep fgrep rg ag ack diff cmp test [ [[ which type command pgrep pkill lsof false read hash whereis"
)
#: They set up the shell, and say nothing about what a command line is for.
SHELL_WORDS = word_set("cd pushd popd set unset echo printf true : sleep wait exit fi done esac for case trap local }")
_LOOKS = SHELL_WORDS | (ANSWERS_WITH_STATUS - {"pkill"})
_LOOKS |= word_set(
    "cat head tail less more ls tree find fd wc sort uniq cut tr awk sed nl jq yq xxd od hexdump strings stat file "
    "du df pwd date env printenv ps whoami id uname basename dirname realpath readlink column comm bat xargs seq"
)
_FILE_TOOLS = word_set(
    "tee cp mv rm mkdir rmdir touch chmod chown ln tar unzip kill pkill export source . mktemp perl patch"
)
_LOOKING_VERBS = {
    "git": word_set(
        "status diff log show blame grep ls-files ls-tree ls-remote rev-parse rev-list describe shortlog reflog "
        "cat-file merge-base check-ignore for-each-ref show-ref diff-tree name-rev version help count-objects"
    ),
    "gh": word_set("view list diff checks status api search watch"),
    "go": word_set("doc env list version graph why help"),
    "mise": word_set("which where current tasks ls list doctor"),
    **dict.fromkeys(("npm", "pnpm", "yarn"), word_set("ls list view root why outdated info")),
    "pip": word_set("list show freeze"),
    "docker": word_set("ps logs images inspect"),
    "kubectl": word_set("get describe logs"),
}
#: With no name after them, these list what there is.
_LISTING_VERBS = word_set("branch remote tag")
_ROLES = {
    **dict.fromkeys(word_set("pytest py.test unittest tox nox jest vitest mocha ava rspec phpunit ctest bats"), TEST),
    **dict.fromkeys(
        word_set("ruff flake8 pylint black eslint biome prettier golangci-lint staticcheck gofmt rubocop shellcheck"),
        LINT,
    ),
    **dict.fromkeys(word_set("oxlint stylelint"), LINT),
    **dict.fromkeys(word_set("basedpyright ty svelte-check"), BUILD),
    **dict.fromkeys(word_set("mypy pyright tsc tsgo vue-tsc phpstan rustc javac gcc g++ clang clang++ cc"), BUILD),
}
_VERB_ROLES = {
    **dict.fromkeys(word_set("test tests spec nextest e2e"), TEST),
    **dict.fromkeys(word_set("lint clippy vet"), LINT),
    **dict.fromkeys(word_set("build compile check typecheck type types tsc verify validate ci"), BUILD),
}
#: Their first words choose what they do.
_TOOLCHAINS = word_set("go cargo deno mvn mvnw gradle gradlew dotnet swift mix zig playwright next vite")
#: What a verb of these does is the project's to say.
TASK_RUNNERS = word_set("npm pnpm yarn bun make just mise task turbo nx poe rake")
_WITH_VERBS = (_TOOLCHAINS | TASK_RUNNERS) | word_set(
    "git gh pip uv poetry docker kubectl helm terraform brew apt apt-get bundle ruff"
)
_VERBS_WITH_OBJECT = word_set("run run-script mod pr issue release repo workflow compose stash")
#: They change nothing that a test or a build would notice.
BOOKKEEPING = frozenset(("git add", "git commit", "git push", "git fetch", "git tag", "git credential", "curl"))
INTERPRETERS = word_set("python node ruby perl sh bash zsh")
#: They choose the tools and variables of the commands that follow in the same shell.
PREPARING = word_set("export unset source . eval nvm fnm conda pyenv rbenv sdk asdf")
_REWRITING_FLAGS = word_set("-w --write --fix")


def verb_count(program: str, words: list[str]) -> int:
    """How many of the first words that are no flags say what the program is to do, as in `npm run lint`."""
    if program not in _WITH_VERBS or not words:
        return 0
    return 2 if words[0] in _VERBS_WITH_OBJECT and program != "cargo" and (program, words[0]) != ("go", "run") else 1


def fixed_role(program: str) -> str:
    """Empty if it depends on the arguments."""
    if program == "sed" or program in _WITH_VERBS or _ROLES.get(program) == LINT:
        return ""
    return role_of(program, [], [], False)


def role_of(program: str, verbs: list[str], flags: list[str], has_targets: bool) -> str:
    if program in _LOOKS:
        return ACT if program == "sed" and any(flag.startswith(("-i", "--in-place")) for flag in flags) else LOOK
    if program in _ROLES:
        return ACT if verbs == ["format"] or not _REWRITING_FLAGS.isdisjoint(flags) else _ROLES[program]
    if not verbs:
        return {"make": BUILD, "git": LOOK}.get(program, ACT)
    if verbs[-1] in _LOOKING_VERBS.get(program, ()) or (verbs[0] in _LISTING_VERBS and not has_targets):
        return LOOK
    if verbs == ["config"] and any(flag.startswith(("--get", "--list")) for flag in flags):
        return LOOK
    if (program in TASK_RUNNERS or program in _TOOLCHAINS) and (verbs != ["ci"] or program in ("make", "just")):
        task = verbs[-1].replace("-", ":").split(":")
        rewrites = "fix" in task or not _REWRITING_FLAGS.isdisjoint(set(flags) - {"-w"})
        return ACT if rewrites else _VERB_ROLES.get(task[0]) or _VERB_ROLES.get(task[-1], ACT)
    return ACT


def is_checker(program: str) -> bool:
    return program in _ROLES or program == "playwright"


def tidies(program: str, name: str) -> bool:
    """Whether a command that changes something only formats code."""
    return _ROLES.get(program) == LINT or name.endswith((" fmt", " format"))


def concept_of(program: str, is_path: bool) -> str:
    """A program that we do not know is a Concept of its own, unless it is some project's script."""
    if program in CONCEPT_OF_PROGRAM:
        return CONCEPT_OF_PROGRAM[program]
    is_plain = program.replace("-", "").isalnum() and program.isascii() and program.islower() and len(program) <= 20
    if is_path or not is_plain or program in _LOOKS or program in _FILE_TOOLS:
        return CONCEPT_OF_ENDING.get(program.rpartition(".")[2], SHELL) if "." in program else SHELL
    return program

"""Completion scripts, derived from the commands' declarations. They never run dejavu, so Tab is instant."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from dejavu._base.text.quoting import quoted_text
from dejavu._cli import commands
from dejavu._cli.command import GLOBAL_FLAGS, Command, Flag

_PATH_LABELS = ("PATH", "FILE", "DIR", "FOLDER", "BACKUP")


class _Place(NamedTuple):
    """What can be typed after some command words."""

    words: str
    flags: list[Flag]
    #: Commands, verbs or fixed arguments, each with its description.
    choices: dict[str, str]
    takes_files: bool


def _places() -> list[_Place]:
    loaded = {name: command for name in (*commands.names(), *commands.ALIASES) if (command := commands.load(name))}
    summaries = {name: command.summary for name, command in loaded.items()}
    places = [_Place("", [*loaded["search"].flags, Flag("-V --version", "Print the version")], summaries, False)]
    for name, command in loaded.items():
        places.append(_place(name, command, summaries if name == "help" else None))
        places += [_place(f"{name} {word}", verb) for word, verb in command.verbs.items()]
    return places


def _place(words: str, command: Command, choices: dict[str, str] | None = None) -> _Place:
    fixed = command.usage.split("|") if command.usage.replace("|", "").islower() else []
    choices = choices or {word: verb.summary for word, verb in command.verbs.items()} or dict.fromkeys(fixed, "")
    flags = command.verbs.get(command.default_verb, command).flags
    return _Place(words, flags, choices, any(label in command.usage for label in ("SESSION", *_PATH_LABELS)))


def _dispatch(places: list[_Place], values: str, offer: Callable[[_Place], str]) -> str:
    """What bash and zsh share: the body of a loop that finds the place, and then what is offered there."""
    offers = "\n".join(f"    {quoted_text(place.words)}) {offer(place)} ;;" for place in places)
    return f"""    case "${{place:+$place }}$word" in
      {_known(places)}) place=${{place:+$place }}$word ;;
      -*) ;;
      *) place=${{place:-search}} ;;
    esac
  done
  case "$place:$previous" in
{values}
  esac
  case "$place" in
{offers}
  esac"""


def _known(places: list[_Place]) -> str:
    return "|".join(quoted_text(place.words) for place in places if place.words)


def _names(flags: Iterable[Flag]) -> list[str]:
    return [name for flag in flags for name in flag.names]


def _value_cases(places: list[_Place], choose: Callable[[Flag], str], files: str) -> str:
    """What follows each flag that takes a value."""
    patterns: dict[str, dict[str, None]] = {}
    for place in places:
        for flag in (flag for flag in place.flags if flag.value):
            action = choose(flag) if flag.choices else files if flag.value in _PATH_LABELS else ":"
            start = "*" if flag in GLOBAL_FLAGS else quoted_text(place.words)
            patterns.setdefault(action, {}).update(dict.fromkeys(f"{start}:{name}" for name in flag.names))
    return "\n".join(f"    {'|'.join(keys)}) {action}; return ;;" for action, keys in patterns.items())


def bash() -> str:
    places = _places()

    def offer(place: _Place) -> str:
        flags = " ".join(_names(place.flags))
        words = " ".join(place.choices)
        return f"flags='{flags}' words='{words}' files={int(place.takes_files)}"

    values = _value_cases(places, lambda flag: f"_dejavu_offer {quoted_text(' '.join(flag.choices))}", "_dejavu_files")
    return f"""_dejavu_offer() {{
  local head=
  [[ $current == *,* ]] && head=${{current%,*}},
  COMPREPLY=($(compgen -P "$head" -W "$1" -- "${{current##*,}}"))
}}
_dejavu_files() {{
  local name
  compopt -o filenames 2>/dev/null
  while IFS= read -r name; do COMPREPLY+=("$name"); done < <(compgen -f -- "$current")
}}
_dejavu() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD-1]}} place= word flags words files
  COMPREPLY=()
  [[ $current == = ]] && current=
  [[ $previous == = ]] && previous=${{COMP_WORDS[COMP_CWORD-2]}}
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
{_dispatch(places, values, offer)}
  if [[ $current == -* ]]; then _dejavu_offer "$flags"
  elif ((files)); then _dejavu_files
  else _dejavu_offer "$words"
  fi
}}
complete -F _dejavu dejavu deja"""


def zsh() -> str:
    places = _places()

    def offer(place: _Place) -> str:
        flags = " ".join(quoted_text(f"{name}:{flag.help}") for flag in place.flags for name in flag.names)
        choices = " ".join(quoted_text(f"{word}:{text}".rstrip(":")) for word, text in place.choices.items())
        return f"flags=({flags}); choices=({choices}); files={int(place.takes_files)}"

    values = _value_cases(places, lambda flag: f"compset -P '*,'; compadd -- {' '.join(flag.choices)}", "_files")
    return f"""#compdef dejavu deja
_dejavu() {{
  local previous=${{words[CURRENT-1]}} place= word files
  local -a flags choices
  if compset -P '--*='; then previous=${{words[CURRENT]%%=*}}; fi
  for word in "${{(@)words[2,CURRENT-1]}}"; do
{_dispatch(places, values, offer)}
  if [[ $PREFIX == -* ]]; then _describe -o flag flags
  elif ((files)); then _files
  else _describe command choices
  fi
}}
if [[ ${{funcstack[1]}} == _dejavu ]]; then _dejavu "$@"; else compdef _dejavu dejavu deja; fi"""


def fish() -> str:
    places = _places()
    lines = [
        f"""function __dejavu_at
    set -l place
    for word in (commandline -opc)[2..]
        if contains -- (string join -- ' ' $place $word) {_known(places).replace("|", " ")}
            set -a place $word
        else if not set -q place[1]; and not string match -q -- '-*' $word
            set place search
        end
    end
    test "$place" = "$argv"
end
complete -c deja -w dejavu
complete -c dejavu -f""",
        *(f"complete -c dejavu {_fish_flag(flag)}" for flag in GLOBAL_FLAGS),
    ]
    for place in places:
        start = f"complete -c dejavu -n {quoted_text(f'__dejavu_at {place.words}'.strip())}"
        lines += [f"{start} -F"] if place.takes_files else []
        lines += [f"{start} -a {word} -d {quoted_text(text)}" for word, text in place.choices.items()]
        lines += [f"{start} {_fish_flag(flag)}" for flag in place.flags if flag not in GLOBAL_FLAGS]
    return "\n".join(lines)


def _fish_flag(flag: Flag) -> str:
    words = [f"-l {name[2:]}" if name.startswith("--") else f"-s {name[1:]}" for name in flag.names]
    words += ["-r -F" if flag.value in _PATH_LABELS else "-x"] if flag.value else []
    choices = " ".join(flag.choices)
    words += ["-a", quoted_text(f"(__fish_append , {choices})" if flag.value == "LIST" else choices)] if choices else []
    return " ".join([*words, "-d", quoted_text(flag.help)])


SHELLS = {"bash": bash, "zsh": zsh, "fish": fish}

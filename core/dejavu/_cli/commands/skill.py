from __future__ import annotations

from dejavu._cli.command import Arguments, Command, Flag
from dejavu._cli.console import Console
from dejavu._features.setup import skill as _skill
from dejavu._features.setup.results import SkillReport
from dejavu._sources import SOURCES

_AGENTS = Flag("-s --source", "Comma list of agents, in place of those that are found", "LIST", choices=list(SOURCES))


def install(args: Arguments, console: Console) -> None:
    _report(console, _skill.install(console.env, args["source"], args["force"]), "replaces")


def uninstall(args: Arguments, console: Console) -> None:
    _report(console, _skill.uninstall(console.env, args["source"], args["force"]), "removes")


def print_skill(args: Arguments, console: Console) -> None:
    text = _skill.skill_text()
    console.result({"text": text}, text.rstrip)


def _report(console: Console, result: SkillReport, forced: str) -> None:
    paint = console.paint
    lines = []
    for skill in result["skills"]:
        action = paint(skill["action"], "warning" if skill["action"] == "kept" else "good")
        lines.append(f"{paint.source(skill['source'])} · {action} · {paint.line(skill['path'])}")
        if skill["action"] == "kept":
            console.env.warn(f"{skill['path']} holds your own text, so it was kept; --force {forced} it")
    console.result(result, lambda: "\n".join(lines) or "The skill is not installed.")


COMMAND = Command(
    "skill",
    "Teach your agents to use dejavu",
    details="The skill is one short SKILL.md. A copy that you have edited is never changed without --force.",
    verbs=[
        Command(
            "skill install",
            "Install or update it for each agent that is found",
            install,
            flags=[_AGENTS, Flag("--force", "Replace an edited copy too")],
            keys="skills",
            jq=".skills[].path",
            exits="0, also when an edited copy was kept; 1 if no agent was found or a copy cannot be written",
        ),
        Command("skill print", "Print its text", print_skill, keys="text", jq=".text"),
        Command(
            "skill uninstall",
            "Remove it from every agent",
            uninstall,
            flags=[_AGENTS, Flag("--force", "Remove an edited copy too")],
            keys="skills",
            jq=".skills",
        ),
    ],
)

"""One session of the demo, before it has a home folder and a date."""

from __future__ import annotations

from dataclasses import dataclass

from dejavu._sources.writers.script import Step

DAY = 24
API = "payments-api"
SHOP = "storefront"
INFRA = "infra"
PIPELINE = "data-pipeline"
DOTFILES = "dotfiles"


@dataclass(frozen=True)
class Story:
    source: str
    project: str
    hours_ago: float
    title: str
    steps: tuple[Step, ...]
    branch: str = "main"
    fork_of: Story | None = None

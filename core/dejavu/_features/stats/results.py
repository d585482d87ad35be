"""What `stats` returns."""

from __future__ import annotations

from dejavu._base.results import SkippedStore
from dejavu._sessions.results import ModelUsage, Spending


class Totals(Spending):
    sessions: int
    subagents: int
    messages: int
    prompts: int
    bytes: int


class SourceTotals(Totals):
    source: str


class ProjectTotals(Totals):
    project: str


class DayTotals(Totals):
    date: str


class Stats(Totals):
    sources: list[SourceTotals]
    projects: list[ProjectTotals]
    models: list[ModelUsage]
    days: list[DayTotals]
    skippedStores: list[SkippedStore]

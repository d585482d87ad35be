"""The demo's memory notes."""

from __future__ import annotations

from dejavu._features.setup.demo.story import API, DAY, INFRA, SHOP

#: Project, file, hours ago, type, name, description, body.
_ROWS = (
    (API, "migrations.md", 2, "project", "Migrations must not take long locks", "Why deploys timed out, and the rule",
     "The settlement worker holds transactions on `refunds` for minutes.\n\n## Rules\n\n"
     "- Build every index **concurrently**.\n- Keep `lock_timeout=5s` on the migration job.\n\n"
     "```python\nwith op.get_context().autocommit_block():\n"
     "    op.create_index(..., postgresql_concurrently=True)\n```"),
    (API, "money.md", 2 * DAY, "feedback", "Money is a Decimal", "Never use floats for amounts",
     "Round once for each invoice, half to even.\n\n**Why:** rounding each line put invoices off by a cent."),
    (API, "running_tests.md", DAY, "reference", "Running the tests", "The tests need the postgres extra",
     "```sh\nuv sync --extra postgres\nuv run pytest -q\n```"),
    (SHOP, "package_manager.md", 0.4, "feedback", "Use pnpm", "This repository is a pnpm workspace",
     "Always use `pnpm`. npm cannot resolve `workspace:*`.\n\nStorybook takes port 3000: stop it before `pnpm dev`."),
    (INFRA, "state_lock.md", 3 * DAY, "project", "Stale Terraform locks", "A cancelled deploy leaves the state locked",
     "Check that no pipeline is running, then `terraform force-unlock` with the id from the error."),
)  # fmt: skip


def _index(project: str) -> str:
    return "# Memory\n\n" + "".join(f"- [{row[4]}]({row[1]}): {row[5]}\n" for row in _ROWS if row[0] == project)


#: The agent wiki's pages, by file name.
PAGES = {
    "deploy-checklist.md": "---\ntitle: Before a deploy\nsummary: What to check in any service\nkind: runbook\n---\n\n"
    "1. Run the migrations against a copy of production, and watch for a long **lock**.\n"
    "2. Wait for `kubectl rollout status`.\n3. If it stalls, roll back first and ask why later.\n",
    "disk-alerts.md": "---\ntitle: Runners out of disk\nsummary: Image layers pile up\nkind: incident\n---\n\n"
    "Builds failed with `ENOSPC`. A nightly `docker system prune` keeps the runners below 70%.\n",
}

#: Project, file, hours ago, text.
NOTES = (
    *(
        (project, file, hours, f"---\nname: {name}\ndescription: {description}\ntype: {kind}\n---\n\n{body}\n")
        for project, file, hours, kind, name, description, body in _ROWS
    ),
    *((project, "MEMORY.md", 4 * DAY, _index(project)) for project in (API, SHOP, INFRA)),
)

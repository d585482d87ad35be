PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-large lint screenshots bench

run: .venv/.run
	@$(BIN)/dejavu ui

test: .venv/.dev
	$(BIN)/pytest -q -n auto

test-large: .venv/.dev
	$(BIN)/pytest -q -m large

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32

screenshots: .venv/.dev
	$(BIN)/python tests/ui/screenshots.py

bench: .venv/.dev .venv/peer/bin/fr
	$(BIN)/python tests/bench/run.py --fr .venv/peer/bin/fr $(ARGS)

.venv/peer/bin/fr: | .venv/.ready
	$(PYTHON) -m venv .venv/peer
	.venv/peer/bin/python -m pip install --quiet fast-resume

# An old pip writes launchers that import `re`, and setuptools runs a hook at every start: both slow each command.
.venv/.ready:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --upgrade pip
	$(BIN)/python -m pip uninstall --quiet --quiet --yes setuptools
	@touch $@

.venv/.run: .venv/.ready pyproject.toml
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/.dev: .venv/.ready pyproject.toml
	$(BIN)/python -m pip install --quiet --editable ".[dev,mcp,semantic]"
	@touch $@ .venv/.run

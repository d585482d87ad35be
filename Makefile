PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-large test-oldest test-wine lint screenshots bench

run: .venv/.run
	@$(BIN)/dejavu ui

test: .venv/.dev
	$(BIN)/pytest -q -n auto

test-large: .venv/.dev
	$(BIN)/pytest -q -m large

# The lowest version of each dependency that pyproject.toml allows.
test-oldest: $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/oldest
	$(BIN)/uv pip install --quiet --python .venv/oldest --resolution lowest-direct --editable ".[mcp,semantic]"
	$(BIN)/uv pip install --quiet --python .venv/oldest pytest pytest-asyncio pytest-xdist
	.venv/oldest/bin/pytest -q -n auto

test-wine: $(BIN)/uv
	tests/wine.sh $(ARGS)

$(BIN)/uv: | .venv/.ready
	$(BIN)/python -m pip install --quiet uv

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32

screenshots: .venv/.dev
	$(BIN)/python tests/ui/screenshots.py
	$(BIN)/python tests/ui/tour.py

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

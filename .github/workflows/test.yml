name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 25
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: make lint
      - run: make test-oldest

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        # The oldest and the newest that pyproject.toml claims.
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - name: Install tmux, in which one test drives the browser
        if: runner.os != 'Windows'
        run: |
          if [ "$RUNNER_OS" = Linux ]; then
            sudo apt-get update -qq && sudo apt-get install -y -qq tmux
          else
            brew install tmux
          fi
      # Not editable, so the tests run what a wheel holds.
      - run: python -m pip install ".[dev,mcp,semantic]"
      - name: Run the installed program outside the checkout
        working-directory: ${{ runner.temp }}
        run: |
          dejavu ui --demo --json > /dev/null
          dejavu skill print > /dev/null
      - run: python -m pytest -q -n auto

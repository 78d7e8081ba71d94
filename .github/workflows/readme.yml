# The README's commands, as a new user types them. A test keeps the two in step.
name: README

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  with-make:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make demo
      - run: make test
      - run: make lint
      - run: make site

  without-make:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      # Each step has a new shell, so the environment is activated by putting it on the path.
      - if: runner.os == 'Linux'
        run: python3 -m venv .venv && echo "$PWD/.venv/bin" >> "$GITHUB_PATH"
      - if: runner.os == 'Windows'
        run: python -m venv .venv; Add-Content $env:GITHUB_PATH "$PWD\.venv\Scripts"
      - run: pip install -c constraints.txt -e ".[train,web,onnx,dev]"
      - run: python train.py combat --steps 2000000 --seed 0 --out runs/demo
      - run: python evaluate.py combat runs/demo heuristic random --games 100000 --seed 0
      - run: pytest -n 2 --dist loadgroup -m "not slow"

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Or every process that a test starts would parse all our source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install install-all demo test test-integrations test-slow test-requests coverage
.PHONY: lint typecheck hooks docs site gpu-check

install: $(VENV)/.installed

$(VENV)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[train,web,onnx,dev]"
	touch $@

# What every other target needs, in one run of pip.
install-all:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt \
		--editable ".[train,web,onnx,wasm,dev,tools,integrations]"
	touch $(VENV)/.installed $(VENV)/.installed-tools $(VENV)/.installed-integrations

demo: install
	$(BIN)/python train.py combat --steps 2000000 --seed 0 --out runs/demo --resume
	$(BIN)/python evaluate.py combat runs/demo heuristic random --games 100000 --seed 0

test: install
	$(BIN)/python -m pytest -n 2 --dist loadgroup -m "not slow"

test-integrations: test-slow test-requests

# The folders are named one by one, as pytest does not enter `integrations` by itself.
test-slow: $(VENV)/.installed-integrations
	$(BIN)/python -m pytest -n 2 --dist loadgroup -m slow tests/*/ tests/test_*.py -k "not test_schemathesis"

# In pytest 9.2 Schemathesis gives every route's test the same id, and xdist would run only one.
test-requests: $(VENV)/.installed-integrations
	$(BIN)/python -m pytest tests/integrations/test_hostile_requests.py -k test_schemathesis

$(VENV)/.installed-integrations: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[wasm,integrations]"
	touch $@

# Python cannot trace compiled rules, so some whole games are played again uncompiled.
# PokéWar is left out of those, as working out its odds takes too long that way.
coverage: install
	$(BIN)/python -m pytest -n 2 --dist loadgroup --cov --cov-report=
	NUMBA_DISABLE_JIT=1 $(BIN)/python -m pytest -n 2 --dist loadgroup --cov --cov-append \
		--cov-report=term --cov-report=html tests/compatibility -k "keeps_its_actions and not pokewar"

$(VENV)/.installed-tools: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[tools]"
	touch $@

lint: $(VENV)/.installed-tools typecheck
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/codespell

typecheck: install
	$(BIN)/mypy src

hooks: $(VENV)/.installed-tools
	$(BIN)/pre-commit install

docs: install
	$(BIN)/python docs/generate.py

site: $(VENV)/.installed-tools
	$(BIN)/mkdocs build --strict

# Installs nothing, so that it runs without a network. It needs the `cuda` and `train` extras.
gpu-check:
	$(firstword $(wildcard $(BIN)/python) $(PYTHON)) benchmarks/gpu_check.py

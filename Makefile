PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: install demo test test-integrations lint typecheck docs

install: $(VENV)/.installed

$(VENV)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[train,web,onnx,dev]"
	touch $@

demo: install
	$(BIN)/python train.py combat --seed 0 --out runs/demo $(if $(wildcard runs/demo/run.json),--resume)
	$(BIN)/python evaluate.py combat runs/demo heuristic random --games 100000 --seed 0

test: install
	$(BIN)/python -m pytest -n 2 --dist loadgroup

test-integrations: $(VENV)/.installed-integrations
	$(BIN)/python -m pytest -n 2 --dist loadgroup tests/integrations

$(VENV)/.installed-integrations: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[integrations]"
	touch $@

lint: install typecheck
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

typecheck: install
	$(BIN)/mypy src

docs: install
	$(BIN)/python docs/generate.py

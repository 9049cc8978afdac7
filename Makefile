PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
PACKAGES := audit catalogs sandbox_export synthetic_query_generation translation trials tripforge tripforge_cli

.PHONY: demo test lint wheel

# An editable install compiles nothing, so do it here: it halves the time that a short command takes.
demo: .venv/.product
	$(BIN)/python -m compileall -q $(PACKAGES)
	$(BIN)/tripforge build --sandbox demo --num-records 200 --output-dir artifacts/demo

test: .venv/.tools
	$(BIN)/python -m compileall -q $(PACKAGES)
	$(BIN)/python -m pytest -q -n auto --dist loadfile

lint: .venv/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel: .venv/.product
	$(BIN)/python -m pip wheel --quiet --no-deps --wheel-dir dist .

.venv/.product: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	touch $@

.venv/.tools: .venv/.product
	$(INSTALL) --editable '.[dev]'
	touch $@

PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo learn test lint bench mutation agreement

demo: setup
	$(BIN)/minne demo

learn: setup
	$(BIN)/minne learn

test: .venv/dev-installed
	$(BIN)/pytest -n 2 --dist worksteal

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/minne build --check

bench: setup
	$(BIN)/python benchmarks/speed.py

mutation: .venv/dev-installed
	$(BIN)/python benchmarks/mutation.py

agreement: .venv/dev-installed
	$(BIN)/python benchmarks/agreement.py

setup: .venv/installed

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev-installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ .venv/installed

$(BIN)/pip:
	$(PYTHON) -m venv .venv

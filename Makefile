PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
SITE_TEST := tests/minne_grader/authoring/website/test_in_browser.py

.PHONY: setup demo learn site test test-slow test-site lint bench mutation seeds python-is-new-enough

demo: setup
	$(BIN)/minne demo

learn: setup
	$(BIN)/minne learn

site: .venv/site-installed
	$(BIN)/minne site minne-site
	$(BIN)/python -m http.server --bind 127.0.0.1 --directory minne-site $(PORT)

test: MARK := not slow
test-slow: MARK := slow

# Where Python may write no bytecode, each of a hundred commands would compile the kit anew.
test test-slow: .venv/dev-installed
	$(BIN)/python -m compileall -q autograder starter/minne_lab solution
	$(BIN)/pytest -n 2 --dist worksteal -m "$(MARK)" --ignore $(SITE_TEST)

test-site: .venv/dev-installed
	$(BIN)/pytest $(SITE_TEST)

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/minne build --check

bench: .venv/dev-installed
	$(BIN)/python benchmarks/speed.py

mutation: .venv/dev-installed
	$(BIN)/python benchmarks/mutation.py

seeds: .venv/dev-installed
	$(BIN)/pytest -n 2 -k any_seed --seeds 20 tests/minne_grader/checks

setup: .venv/installed

.venv/installed: pyproject.toml | python-is-new-enough
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/site-installed: pyproject.toml | python-is-new-enough
	$(BIN)/pip install --quiet --editable ".[site]"
	touch $@ .venv/installed

.venv/dev-installed: pyproject.toml | python-is-new-enough
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ .venv/installed .venv/site-installed

$(BIN)/pip:
	$(PYTHON) -m venv .venv

# make keeps a .venv that it finds, and pip would not say that its Python is the trouble.
python-is-new-enough: | $(BIN)/pip
	@$(BIN)/python -c 'import sys; sys.exit(sys.version_info < (3, 10))' || { \
		echo "Minne needs Python 3.10 or newer, and .venv has $$($(BIN)/python -V 2>&1)."; \
		echo "Delete the folder .venv, and name a newer Python: make PYTHON=python3.12 $(MAKECMDGOALS)"; \
		exit 1; }

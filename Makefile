PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/base-installed
	@$(BIN)/intaglio demo

test: .venv/test-installed
	@tests/install-programs
	PATH="$$PATH:$(CURDIR)/.venv/programs/bin" $(BIN)/pytest --numprocesses 2 --dist loadfile $(TESTS)

lint: .venv/test-installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/base-installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --disable-pip-version-check --quiet --editable .
	@touch $@

.venv/test-installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --disable-pip-version-check --quiet --editable '.[test]'
	@touch $@ .venv/base-installed

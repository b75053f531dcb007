# ONNX Runtime has no build for a later Python yet.
PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

.PHONY: demo test lint bundle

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

# The shipped models and policies; docs/training.md says why prints take no part in the calibration.
bundle: export INTAGLIO_HOME := $(CURDIR)/build/bundle/home
bundle: .venv/test-installed
	$(BIN)/intaglio train $(DATA) --scratch --out intaglio/default/bundle
	rm -rf build/bundle
	$(BIN)/intaglio simulate build/bundle/data --types 12 --holders 25 --no-clips --seed 3
	grep -v print_ build/bundle/data/captures.csv > build/bundle/data/calibration.csv
	$(BIN)/intaglio types import build/bundle/data/specimens
	$(BIN)/intaglio calibrate build/bundle/data/calibration.csv --split all --apcer 10% --best-effort --out intaglio/default/policies

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/base-installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --disable-pip-version-check --quiet --editable .
	@touch $@

.venv/test-installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --disable-pip-version-check --quiet --editable '.[test]'
	@touch $@ .venv/base-installed

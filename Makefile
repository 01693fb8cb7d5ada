PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

.PHONY: run test test-exhaustive bench-limits lint test-servers

run: .venv/.installed
	WARPGRADE_HOME=.demo WARPGRADE_DATABASE_URL= WARPGRADE_REDIS_URL= $(BIN)/warpgrade serve --demo --port $(PORT)

test: .venv/.installed-dev test-servers
	$(BIN)/pytest -n 2 -m 'not exhaustive' $(ARGS)

test-exhaustive: .venv/.installed-dev
	$(BIN)/pytest -n auto -m exhaustive $(ARGS)
	RACE_TRACES=20000 $(BIN)/pytest -n auto tests/worker/simulate/races

bench-limits: .venv/.installed-dev
	$(BIN)/python -m tests.benchmarks.limits

lint: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

test-servers:
	@sh tests/support/install-servers.sh

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "Warpgrade needs Python 3.11 or later. Name one, as in: make run PYTHON=python3.12" >&2; exit 2; }
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/pip
	@echo "Installing Warpgrade and NVIDIA's compiler into .venv. The first time takes a minute or two."
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch .venv/.installed $@

PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
EDITOR_BUNDLE := templates/static/editor.js
NODE_TOOLS := tests/support/node
NATIVE := worker/simulator/native
CHECK_CORE := $(MAKE) -s -C $(NATIVE) -f checks.mk

.PHONY: core editor run quick test-quick test test-exhaustive test-lti test-seeds screenshots bench bench-dashboard bench-limits rush
.PHONY: bench-similarity bench-similarity-scale lint lint-python lint-cpp format sanitized-core clang-tools test-servers test-gradescope

run: .venv/.installed editor
	WARPGRADE_HOME=.demo WARPGRADE_DATABASE_URL= WARPGRADE_REDIS_URL= $(BIN)/warpgrade serve --demo --port $(PORT)

quick: .venv/.installed-dev
	@$(BIN)/python -m compileall -q grader worker
	@$(MAKE) -j 2 --output-sync --no-print-directory lint-python test-quick

test-quick: .venv/.installed-dev
	$(BIN)/pytest -q -n 2 --dist worksteal -m quick $(ARGS)

# A third process on two cores would starve the servers' grading, which runs at a low priority.
test: .venv/.installed-dev test-servers sanitized-core
	@$(BIN)/python -m compileall -q grader worker
	$(BIN)/pytest -n 2 --dist worksteal -m 'not exhaustive and not seeds and not bare_root' $(ARGS)

test-exhaustive: .venv/.installed-dev test-servers sanitized-core
	@command -v aarch64-linux-gnu-g++ >/dev/null && command -v qemu-aarch64 >/dev/null || \
		sh tests/support/apt-install.sh g++-aarch64-linux-gnu qemu-user
	$(BIN)/pytest -n auto -m exhaustive $(ARGS)
	RACE_TRACES=20000 $(BIN)/pytest -n auto tests/worker/simulator/races
	GENERATED_KERNELS=1200 $(BIN)/pytest -n auto tests/worker/simulator/generated
	FUZZ_ROUNDS=5000 $(BIN)/pytest -n auto tests/worker/test_fuzz.py
	@$(MAKE) --no-print-directory test-lti ARGS=

test-lti: .venv/.installed-dev test-servers .venv-lti/.installed
	@command -v chromium >/dev/null || sh tests/support/apt-install.sh chromium
	LTI_PLATFORMS_PYTHON=$(CURDIR)/.venv-lti/bin/python $(BIN)/pytest tests/lti_platforms $(ARGS)

.venv-lti/.installed: tests/lti_platforms/requirements.txt
	$(PYTHON) -m venv .venv-lti
	.venv-lti/bin/pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@

test-seeds: .venv/.installed-dev
	$(BIN)/pytest -n auto -m seeds tests/worker $(ARGS)

test-gradescope: .venv/.installed-dev
	@command -v debootstrap >/dev/null && command -v unzip >/dev/null || sh tests/support/apt-install.sh debootstrap unzip
	nice $(BIN)/pytest -m bare_root tests/grader/gradescope $(ARGS)

screenshots: .venv/.installed-dev test-servers
	SCREENSHOTS=.screenshots $(BIN)/pytest tests/grader/browser/test_every_page.py

bench: .venv/.installed-dev test-servers
	@$(BIN)/python -m compileall -q grader worker
	$(BIN)/python -m tests.benchmarks.speed $(ARGS)

bench-dashboard: .venv/.installed-dev
	$(BIN)/python -m tests.benchmarks.dashboard $(ARGS)

bench-similarity: .venv/.installed-dev
	$(BIN)/python -m tests.benchmarks.similarity $(ARGS)

bench-similarity-scale: .venv/.installed-dev
	$(BIN)/python -m tests.benchmarks.similarity_scale

bench-limits: .venv/.installed-dev
	$(BIN)/python -m tests.benchmarks.limits

rush: .venv/.installed-dev test-servers
	$(BIN)/python -m tests.benchmarks.rush $(ARGS)

lint: lint-python lint-cpp

lint-python: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-cpp: clang-tools
	@+$(CHECK_CORE) lint

format: .venv/.installed-dev clang-tools
	$(BIN)/ruff format
	@+$(CHECK_CORE) format

clang-tools:
	@command -v clang-format-19 >/dev/null && command -v clang-tidy-19 >/dev/null || \
		sh tests/support/apt-install.sh clang-format-19 clang-tidy-19

sanitized-core:
	@+$(CHECK_CORE) sanitized >/dev/null

# Needs only g++: no Python and no network.
core:
	@$(MAKE) -sq -C $(NATIVE) || \
		{ echo "Compiling the simulator's core. The first time takes a minute or two."; $(MAKE) -s -j $$(nproc) -C $(NATIVE); }

test-servers:
	@sh tests/support/install-servers.sh
	@if command -v npm >/dev/null; then $(MAKE) -s $(EDITOR_BUNDLE) $(NODE_TOOLS)/node_modules/.installed; fi

editor:
	@command -v npm >/dev/null && $(MAKE) -s $(EDITOR_BUNDLE) || \
		echo "The code editor was not built, which needs Node and npm. Students get a plain text area."

$(EDITOR_BUNDLE): templates/editor/editor.js templates/editor/node_modules/.installed
	cd templates/editor && npm run --silent build

.PRECIOUS: %/node_modules/.installed
%/node_modules/.installed: %/package-lock.json
	cd $* && npm ci --loglevel=error >/dev/null
	@touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "Warpgrade needs Python 3.11 or later. Name one, as in: make run PYTHON=python3.12" >&2; exit 2; }
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/pip core
	@echo "Installing Warpgrade and NVIDIA's compiler into .venv. The first time takes a minute or two."
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/pip core
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch .venv/.installed $@

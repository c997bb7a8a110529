PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test test-lowest lint docs bench jobs install install-dev

demo: install  ## The main job in a real browser, with a scripted model and no key
	$(BIN)/handrail demo

test: install-dev  ## Every test
	$(BIN)/pytest -q -n 3 --dist loadfile

test-lowest: install-dev  ## Both demos, with each dependency at its lowest allowed version
	$(PYTHON) -m venv --clear .cache/lowest
	$(PYTHON) scripts/lowest_bounds.py > .cache/lowest/pins.txt
	.cache/lowest/bin/pip install --quiet --disable-pip-version-check --constraint .cache/lowest/pins.txt .
	.cache/lowest/bin/handrail demo --runs-dir .cache/lowest/runs
	.cache/lowest/bin/handrail demo --runs-dir .cache/lowest/runs --desktop

lint: .venv/.dev  ## ruff, mypy and import-linter
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.run  ## The option tables and the script schema
	$(BIN)/python scripts/write_docs.py

bench: install-dev  ## Every benchmark; run nothing beside it
	set -e; for name in loop_turn browser_step desktop_step proxy replay_rows scale; do $(BIN)/python benchmarks/$$name.py; done

jobs: install-dev  ## Record and replay on every real application in jobs/
	@scripts/install-system jobs/packages.txt
	$(BIN)/python jobs/score.py

install: .venv/.run
	@scripts/install-system scripts/packages-run.txt

install-dev: .venv/.dev
	@scripts/install-system scripts/packages-run.txt scripts/packages-test.txt
	@command -v npm >/dev/null || echo nodejs npm | scripts/install-system -
	@scripts/install-temporal
	@tests/drivers/outside/widgets/build.sh

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Handrail needs Python 3.11 or newer: make PYTHON=python3.11")'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || echo python3-venv | scripts/install-system -
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Handrail and its Python packages in .venv"
	@$(PIP) --editable '.[vision]'
	@touch $@

# Only the pages of MiniWoB++ are used, so its dependencies are left out.
.venv/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Handrail and the Python packages for its tests in .venv"
	@$(PIP) --editable '.[dev,host,mcp,temporal,vision]'
	@$(PIP) --no-deps miniwob
	@touch $@ .venv/.run

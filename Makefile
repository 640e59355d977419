# Every target does the set-up that it needs, and skips what is already done.
PYTHON ?= python3
ifeq ($(origin PROJECT), undefined)
PROJECT := examples/shop
# The example has no runner of its own, and most people know Mocha.
RUNNER := --runner mocha
endif
BIN := .venv/bin
ENVIRONMENT := .venv/.installed
NODE_PACKAGES := tests/node/node_modules/.package-lock.json

.PHONY: run setup test lint lock bench air-gap screenshots test-setup

run: setup
	@if [ -t 0 ] && [ -t 1 ]; then $(BIN)/jstc "$(PROJECT)" $(RUNNER); else $(BIN)/jstc run "$(PROJECT)" $(RUNNER); fi

setup: $(ENVIRONMENT)
	@$(BIN)/jstc setup

test: test-setup
	-@tests/install-programs
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: $(ENVIRONMENT) $(NODE_PACKAGES)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	tests/node/node_modules/.bin/eslint --config tests/node/eslint.config.cjs --max-warnings 0 jstc_tui

# Installs what pyproject.toml newly asks for, then pins what is installed.
lock: $(ENVIRONMENT)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	$(BIN)/python scripts/lock.py
	@touch $(ENVIRONMENT)

bench: test-setup
	$(BIN)/python -m benchmarks

# Makes a bundle, installs it with no network and no compiler, and tests each example there.
air-gap: test-setup
	$(BIN)/python scripts/air_gap.py

screenshots: test-setup
	$(BIN)/python scripts/screenshots.py

# Tests use the small model, whichever one is in use.
test-setup: $(ENVIRONMENT) $(NODE_PACKAGES)
	@$(BIN)/jstc models pull smollm2-360m all-minilm-l6-v2
	@$(BIN)/jstc setup --model none

$(ENVIRONMENT): requirements.lock
	@command -v $(PYTHON) >/dev/null || { \
	  echo "Python 3.11 or later is missing. Install it with: sudo apt install python3 python3-venv python3-dev" \
	       "(macOS: brew install python)" >&2; exit 2; }
	@$(PYTHON) scripts/bootstrap.py
	@touch $@

# After the environment, whose set-up names a missing Node.js.
$(NODE_PACKAGES): tests/node/package-lock.json | $(ENVIRONMENT)
	@echo "Downloading the Node.js packages that the tests and linters use"
	@cd tests/node && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error

PYTHON ?= python3
BIN := .venv/bin
MIGRATIONS := billing/records/migrations
STORIES := $(addprefix tests/,stories recovery selling money members figures operations storefront stars platform)

.PHONY: demo test thorough postgres lint migration

demo: .venv/installed
	@$(BIN)/doorkeep demo $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto --dist worksteal -m "not thorough" $(ARGS)

thorough: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto --dist worksteal -m thorough $(ARGS)

# The stories again, on PostgreSQL and Redis. Debian's pg_virtualenv starts a server, and removes it afterwards.
postgres: .venv/installed-dev
	pg_virtualenv -t sh -c 'DOORKEEP_TEST_POSTGRES=postgresql://$$PGUSER:$$PGPASSWORD@127.0.0.1:$$PGPORT/postgres \
		$(BIN)/pytest --numprocesses auto -m "not thorough" $(STORIES) $(ARGS)'

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# After a change to the models: add a migration, and keep a sample of the new format for later releases to open.
migration: .venv/installed-dev
	$(BIN)/python -m tortoise -c billing.records.database.MIGRATIONS makemigrations
	$(BIN)/ruff format $(MIGRATIONS)
	$(BIN)/ruff check --fix $(MIGRATIONS)
	$(BIN)/ruff format $(MIGRATIONS)
	DOORKEEP_KEEP_FORMAT=1 $(BIN)/pytest --quiet -m thorough tests/release/test_formats.py

.venv/installed: pyproject.toml | $(BIN)/pip
	@echo "Installing Doorkeep in .venv, which takes a minute."
	@$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	@echo "Installing Doorkeep and its development tools in .venv, which takes a minute."
	@$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ .venv/installed

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Doorkeep needs Python 3.11 or later. Name one, as in: make demo PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

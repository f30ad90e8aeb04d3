PYTHON ?= python3
BIN := .venv/bin
BASE := .venv/.base
READY := .venv/.ready
HOSTS := .venv/hosts
DEMO := --registry fixtures/registries/store.json --task-file fixtures/demo/task.txt
SUITES ?= $(or $(wildcard ../shared/suites/m3tooleval ../shared/suites/bfcl),fixtures/ferries)

.PHONY: demo test test-hosts lint docs snapshot ecosystem bench

demo: $(BASE)
	@echo "A faulty program is stopped before it runs:"; echo
	@$(BIN)/contractcheck check fixtures/demo/faulty.py $(DEMO); test $$? -eq 1
	@echo; echo "The fixed program passes:"; echo
	@$(BIN)/contractcheck check fixtures/demo/sound.py $(DEMO)

# Many tests start the command, which would compile itself each time where Python is told to write no bytecode.
test: $(READY)
	$(BIN)/python -m compileall -q -j 0 contractcheck rubric_rules
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

test-hosts: $(HOSTS)/.ready
	$(HOSTS)/bin/pytest tests/hosts

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(READY)
	$(BIN)/python -m tests.distribution.test_docs

snapshot: $(READY)
	$(BIN)/python -m benchmarks.ecosystem --update

ecosystem: $(READY)
	$(BIN)/python -m benchmarks.ecosystem --against $(or $(AGAINST),HEAD)

bench: $(READY)
	$(BIN)/python -m pip install --quiet --editable ".[bench]"
	$(BIN)/python benchmarks/peers.py $(SUITES)
	$(BIN)/python benchmarks/speed.py $(SUITES)
	$(BIN)/python -m benchmarks.policies
	$(BIN)/python benchmarks/growth.py
	$(BIN)/python -m benchmarks.gate $(SUITES)
	$(BIN)/python benchmarks/scale.py start registry

$(BIN)/pip:
	$(PYTHON) -m venv .venv

$(BASE): pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(READY): pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	@touch $(BASE) $@

# The frameworks get an environment of their own. Hermes pins versions that the others refuse, so it comes bare.
$(HOSTS)/.ready: pyproject.toml
	$(PYTHON) -m venv $(HOSTS)
	$(HOSTS)/bin/python -m pip install --quiet --editable ".[hosts,mcp,smolagents,pydantic-ai,testing]" pytest
	$(HOSTS)/bin/python -m pip install --quiet --no-deps "hermes-agent>=0.19,<0.20"
	@touch $@

PYTHON ?= python3
BIN := .venv/bin
BASE := .venv/.base
READY := .venv/.ready
DEMO := --registry fixtures/registries/store.json --task-file fixtures/demo/task.txt
SUITES ?= $(or $(wildcard ../shared/suites/m3tooleval ../shared/suites/bfcl),fixtures/ferries)

.PHONY: demo test lint docs snapshot ecosystem bench

demo: $(BASE)
	@echo "A faulty program is stopped before it runs:"; echo
	@$(BIN)/contractcheck check fixtures/demo/faulty.py $(DEMO); test $$? -eq 1
	@echo; echo "The mended program passes:"; echo
	@$(BIN)/contractcheck check fixtures/demo/sound.py $(DEMO)

test: $(READY)
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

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
	$(BIN)/python benchmarks/growth.py
	$(BIN)/python benchmarks/scale.py start

$(BIN)/pip:
	$(PYTHON) -m venv .venv

$(BASE): pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(READY): pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	@touch $(BASE) $@

PYTHON ?= python3
CORPORA ?= ../shared/corpora
BIN := .venv/bin

.PHONY: serve test lint models bench

serve: .venv/.with-base
	$(BIN)/tamiz serve $(ARGS)

test: .venv/.with-dev
	$(BIN)/pytest -n 2 --dist loadfile $(ARGS)

lint: .venv/.with-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

models: .venv/.with-models
	OMP_NUM_THREADS=1 $(BIN)/python -m tamiz.training.shipped --corpora $(CORPORA) $(ARGS)

bench: .venv/.with-bench
	$(BIN)/python benchmarks/run.py $(CORPORA) $(ARGS)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.with-base: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable .
	touch $@

# Any other name is an extra of the package.
.venv/.with-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable ".[$*]"
	touch $@

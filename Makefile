PYTHON ?= python3
VENV := .venv
READY := $(VENV)/.ready
BIN := $(VENV)/bin

.PHONY: run setup test lint format manual

run: $(READY) ## The demo, or another config: make run ARGS="--configfile config/ami.yaml"
	@$(BIN)/snakemake --cores all --resources gpu=1 --rerun-incomplete $(ARGS)

setup: $(READY) ## Only build the environment

test: $(READY)
	$(BIN)/pytest $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PATH="$(abspath $(BIN)):$$PATH" snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

format: $(READY)
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	PATH="$(abspath $(BIN)):$$PATH" snakefmt Snakefile workflow

manual: $(READY) ## Rewrite the reference in config/README.md
	$(BIN)/python -m auricle.config.manual config/README.md

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev,yolo]"
	@# It asks for an old Pillow and NumPy, but runs on ours.
	$(BIN)/pip install --quiet --constraint constraints.txt --no-deps simple-lama-inpainting
	touch $@

PYTHON ?= python3
VENV := .venv
READY := $(VENV)/.ready
BIN := $(VENV)/bin
CONDA := build/conda
OLDEST := build/oldest
OLDEST_PYTHON ?= python3.12
RESULTS := results/demo

.PHONY: run setup test test-quick test-gpu test-oldest test-slurm test-install test-conda
.PHONY: bench lint format manual

run: $(READY) ## The demo, or another config: make run ARGS="--configfile config/ami.yaml"
	@$(BIN)/auricle run $(ARGS) $(if $(findstring --configfile,$(ARGS)),,--configfile config/config.yaml)

setup: $(READY) ## Only build the environment

test: $(READY)
	$(BIN)/pytest $(ARGS)

test-quick: $(READY) ## Settings, the plan, metrics, steps and tables; nothing that trains
	$(BIN)/pytest $(addprefix tests/,config plan metrics steps report) $(ARGS)

test-gpu: ## On a real GPU, with no network. It builds no environment: it takes .venv or PYTHON
	@PYTHONPATH="src:benchmarks$${PYTHONPATH:+:$$PYTHONPATH}" \
		$(if $(wildcard $(READY)),$(BIN)/python,$(PYTHON)) tests/gpu/real_gpu.py $(ARGS)

test-oldest: $(OLDEST)/.ready ## Training and the GPU path on the oldest PyTorch that auricle takes
	$(OLDEST)/bin/pytest $(addprefix tests/,training losses gpu test_hardware.py) $(ARGS)

test-slurm: $(READY) ## Needs root on Debian
	.ci/install slurmctld slurmd slurm-client munge iproute2
	tests/slow/with-slurm $(BIN)/pytest tests/slow/test_slurm.py $(ARGS)

test-install: $(READY) ## With ARGS=--demo, a full install and the demo
	$(BIN)/pytest tests/slow/test_installed.py $(ARGS)

test-conda: $(READY) $(CONDA)
	PATH="$(abspath $(CONDA)/condabin):$$PATH" $(BIN)/pytest tests/slow/test_conda.py $(ARGS)

bench: $(READY) ## After make run, or on another finished run: make bench RESULTS=results/earvn
	$(BIN)/python benchmarks/training.py $(RESULTS)
	$(BIN)/python benchmarks/preparing.py $(RESULTS)
	$(BIN)/python benchmarks/scoring.py
	$(BIN)/python benchmarks/scale.py

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	PATH="$(abspath $(BIN)):$$PATH" snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

format: $(READY)
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	PATH="$(abspath $(BIN)):$$PATH" snakefmt Snakefile workflow

manual: $(READY) ## Rewrite the reference in config/README.md
	$(BIN)/python -m auricle.config.manual config/README.md

$(CONDA):
	micromamba create --yes --quiet --prefix $(abspath $@) --channel conda-forge conda=26.1.1

$(OLDEST)/.ready: pyproject.toml constraints.txt
	$(OLDEST_PYTHON) -m venv $(OLDEST)
	@# Each PyTorch pins its own CUDA libraries.
	grep -Ev '^(torch==|torchvision|triton|nvidia-|cuda-|setuptools)' constraints.txt >$(OLDEST)/pins.txt
	$(OLDEST)/bin/pip install --quiet --constraint $(OLDEST)/pins.txt torch==2.11.0 \
		torchvision==0.26.0 --editable ".[dev,onnx,yolo]"
	$(OLDEST)/bin/pip install --quiet --constraint $(OLDEST)/pins.txt --no-deps simple-lama-inpainting
	touch $@

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev,onnx,yolo]"
	@# It asks for an old Pillow and NumPy, but runs on ours.
	$(BIN)/pip install --quiet --constraint constraints.txt --no-deps simple-lama-inpainting
	touch $@

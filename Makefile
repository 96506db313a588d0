PYTHON ?= python3
SHARED ?= ../shared
DATA ?= $(SHARED)/data
BIN := .venv/bin

.PHONY: demo test test-windows lint network model accuracy

demo: .venv/.base
	@$(BIN)/livemer demo

test: .venv/.dev
	$(BIN)/python -m pytest

# The built wheel, on a real Windows CPython under Wine.
test-windows: .venv/.dev
	tools/windows_python.sh build/windows $(BIN)/python
	$(BIN)/python -m pytest tests/windows

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The learned front end. Stopped, it goes on where it was.
network: .venv/.dev
	$(BIN)/python tools/train_network.py $(SHARED) build/network

# With the shipped model's network, unless NETWORK names another, such as build/network/network.npz.
model: .venv/.dev
	$(BIN)/livemer train $(DATA)/emomusic $(DATA)/4q $(DATA)/soundtracks \
		--not-music $(DATA)/not-music --not-music $(DATA)/places \
		--rooms $(DATA)/rooms --rooms $(DATA)/everyday-rooms \
		$(if $(NETWORK),--network $(NETWORK)) -o models/default.npz --overwrite

accuracy: .venv/.dev
	$(BIN)/python tools/accuracy.py $(DATA)

.venv/.base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q livemer
	@touch $@

# On Linux, PyTorch's build for the CPU is tried first, since PyPI's brings gigabytes of CUDA.
# Where PyTorch or python-rtmidi cannot be had, their tests skip.
PIP := $(BIN)/python -m pip install --quiet

.venv/.dev: .venv/.base
	$(PIP) --editable '.[dev]'
ifeq ($(shell uname),Linux)
	-$(PIP) --retries 1 --no-deps --index-url https://download.pytorch.org/whl/cpu torch
endif
	-$(PIP) --editable '.[train]'
	-$(PIP) --editable '.[midi]'
	@touch $@

PYTHON ?= python3
SHARED ?= ../shared
DATA ?= $(SHARED)/data
BIN := .venv/bin

.PHONY: demo test lint network model accuracy

demo: .venv/.base
	@$(BIN)/livemer demo

test: .venv/.dev
	$(BIN)/python -m pytest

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

# The release of PyTorch that the shipped model was fitted with.
.venv/.dev: .venv/.base
	$(BIN)/python -m pip install --quiet torch==2.13.0
	$(BIN)/python -m pip install --quiet --editable '.[train,dev]'
	@touch $@

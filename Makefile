PYTHON ?= python3
BIN := .venv/bin
GPU_PYTHON ?= $(BIN)/python

.PHONY: demo test test-gpu setup

demo: setup
	$(BIN)/pedspec compile specs/school_zone.yaml -o out/school_zone
	$(BIN)/pedspec verify out/school_zone

test: setup
	@scripts/system-packages.sh glslang-tools libidn2-0 libusb-1.0-0  # the tests check shaders with glslang, and rays with Open3D
	$(BIN)/pip install --quiet --group dev --editable ".[bench,cluster,huggingface,onnx,view]"
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

# It installs nothing, so that it runs offline: name a Python that has pedspec[bench] and pytest as GPU_PYTHON.
test-gpu:
	$(GPU_PYTHON) -m pytest tests/gpu --gpu

# pip leaves an editable install without bytecode. Where Python may not write it, every worker would compile the source.
setup: .venv/installed
	@PYTHON=$(PYTHON) scripts/system-packages.sh
	@$(BIN)/python -m compileall -q pedspec backends

.venv/installed: pyproject.toml
	@PYTHON=$(PYTHON) scripts/system-packages.sh
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --upgrade "pip>=25.1"
	$(BIN)/pip install --editable .
	touch $@

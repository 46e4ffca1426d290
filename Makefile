PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
export PYO3_PYTHON := $(abspath $(BIN))/python
MATURIN := VIRTUAL_ENV=$(abspath $(VENV)) $(BIN)/maturin
# Where .ci/install puts outside programs.
export PATH := $(PATH):$(abspath target/tools/bin):$(abspath target/tools/lib/dotnet)
BASELINE := proto/baseline.binpb
FUZZ_SECONDS ?= 240

.PHONY: demo test lint format generate fuzz bench wheel lib dev-lib check-install build godot clients

# For example: make demo ARGS="--level castle.glb --sound shot.wav"
demo: build
	$(BIN)/limen demo $(ARGS)

# A file stays in one process, for its fixtures. In the order of their names, the slow ones go first.
test: build $(VENV)/.tools
	cargo test --locked --workspace
	$(MAKE) dev-lib
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: build $(VENV)/.tools
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/python -m mypy.stubtest limen._native

format: $(VENV)/.tools
	cargo fmt --all
	$(BIN)/ruff format
	$(BIN)/ruff check --fix

# All that follows from the schema and the models. The baselines move only by changes that break no
# caller.
generate: $(VENV)/.tools
	cargo run --locked --package limen-proto-generator
	$(MAKE) build
	$(BIN)/python clients/generate.py
	$(BIN)/python docs/generate_reference.py
	$(BIN)/python docs/generate_figures.py
	$(BIN)/python -m tests.python_surface
	test ! -e $(BASELINE) || buf breaking --against $(BASELINE)
	env buf build --exclude-source-info --output $(BASELINE)

# It needs `cargo install --locked cargo-fuzz`.
fuzz: build $(VENV)/.tools
	$(BIN)/python fuzz/seed.py
	for target in state level audio recording; do \
		cargo fuzz run -O --sanitizer none $$target -- \
			-max_total_time=$(FUZZ_SECONDS) -max_len=32768 -timeout=10 -rss_limit_mb=1024 || exit; \
	done

bench: $(VENV)/.tools
	$(MATURIN) develop --locked --release
	$(BIN)/python -m bench $(ARGS)

wheel: $(VENV)/.base
	$(MATURIN) build --locked --release --out dist

lib:
	cargo build --locked --release --package limen-ffi
	mkdir -p dist
	cp ffi/limen.h target/release/liblimen.so target/release/liblimen.a dist

# The add-on for Godot 4, inside the stealth game. It needs `godot`.
godot: lib
	rm -rf dist/godot
	cp -r clients/godot/stealth dist/godot
	clients/godot/native/build.sh dist/liblimen.so dist/godot
	godot --headless --quiet --path dist/godot --import

# What users of Unity and Unreal install, with this machine's C library.
clients: lib
	rm -rf dist/clients
	clients/pack.sh dist dist/clients
	rm -r dist/clients/godot

# The C library that the tests load. With the whole workspace, it shares what `cargo test` has built.
dev-lib: $(VENV)/.base
	cargo build --locked --workspace --lib

check-install: $(VENV)/.base
	tests/check_install.sh $(abspath $(BIN))

build: $(VENV)/.base
	$(MATURIN) develop --locked

$(VENV)/.base:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet "maturin>=1.10,<2"
	touch $@

$(VENV)/.tools: requirements-dev.txt $(VENV)/.base
	$(BIN)/pip install --quiet --requirement $<
	touch $@

PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
# The development tools are many, and uv installs them in half the time.
UV := UV_HTTP_TIMEOUT=180 $(BIN)/uv pip install --quiet --python $(BIN)/python --system-certs \
    --constraints constraints.txt --build-constraints constraints.txt $(PIP_FIND_LINKS:%=--find-links=%)
# As pip does for any other install. Under PYTHONDONTWRITEBYTECODE each process would compile again.
COMPILE := $(BIN)/python -m compileall -q arena referee sample_bots tools
KERNEL_SOURCES := $(wildcard arena/kernel/c/*) tools/build_kernel.py
BENCHMARKS ?= speed ladder kernel workbench interfaces latency footprint ratings pass_mark scale pages uploads sandbox batching fairness \
    final partitions compare tuning training strength champion champion_designs analysis analysis_noise similarity

# More than there are cores, because a test of a whole arena spends half of its time waiting.
TEST_WORKERS ?= 5

# On busy cores, BLAS threads make a small matrix thirty times slower.
export OPENBLAS_NUM_THREADS := 1

.PHONY: demo test test-quick lint proto docs bench

demo: .venv/installed
	@.ci/need redis-server
	$(BIN)/arena demo --out demo-replays.jsonl.gz

test: .venv/kernel
	@.ci/need redis-server node javac gcc g++ cargo
	@$(COMPILE)
	$(BIN)/pytest --numprocesses $(TEST_WORKERS) --dist loadfile --no-loadscope-reorder $(PYTEST_FLAGS)

test-quick: .venv/kernel
	@$(COMPILE)
	$(BIN)/pytest --quick --numprocesses auto --dist worksteal $(PYTEST_FLAGS)

lint: .venv/kernel
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/buf lint proto
	$(BIN)/buf breaking proto --against tests/frozen/format-1/protocol.binpb
	$(BIN)/buf breaking proto --against tests/frozen/format-2/protocol.binpb
	$(BIN)/buf breaking proto --against tests/frozen/format-3/protocol.binpb
	$(BIN)/python proto/generate.py --check
	$(BIN)/python -m tools.write_references --check

proto: .venv/installed-dev
	$(BIN)/python proto/generate.py

docs: .venv/installed
	$(BIN)/python -m tools.write_references

bench: .venv/kernel
	@.ci/need redis-server
	@set -e; for name in $(BENCHMARKS); do echo "== $$name"; $(BIN)/python -m benchmarks.$$name; done

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.12")'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || .ci/need python3-venv
	$(PYTHON) -m venv .venv

# Installing compiles the kernel, with a copy of zig that pip then throws away.
.venv/installed: pyproject.toml constraints.txt $(KERNEL_SOURCES) | $(BIN)/python
	$(PIP) --editable .
	@$(COMPILE)
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) uv
	$(UV) --editable '.[dev]'
	@$(BIN)/python -m compileall -qq -j0 -x /tests/ .venv/lib || true  # a few files are not meant to compile
	@$(COMPILE)
	@$(BIN)/pytest --collect-only >/dev/null || true  # compiles the tests once, and not in each worker
	@touch $@ .venv/installed .venv/kernel

# A developer has zig installed, so a change to the C takes only seconds. Any warning fails it.
.venv/kernel: $(KERNEL_SOURCES) | .venv/installed-dev
	$(BIN)/python -m tools.build_kernel
	@touch $@ .venv/installed

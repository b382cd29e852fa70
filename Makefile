PYTHON ?= python3
BIN = .venv/bin
INSTALL = PIP_CONSTRAINT="$(CURDIR)/constraints.txt" $(BIN)/python -m pip install --quiet --editable

.PHONY: demo test bench reproduce

demo: .venv/core
	$(BIN)/sociolect demo

test: .venv/all
	$(BIN)/ruff check
	$(BIN)/ruff format --check --quiet
	$(BIN)/mypy
	$(BIN)/lint-imports
	OPENBLAS_NUM_THREADS=1 OMP_WAIT_POLICY=passive $(BIN)/pytest --numprocesses 2 --dist loadfile

# These two need SOCIOLECT_DATA, and each takes an hour or more. Every script also runs alone.
bench: .venv/all
	for script in speed accuracy many_short_authors scale corners reading categories solvers steps \
			cnn_steps shares intervals duplicates strays sources encoders overlap lexicons \
			masking ratios correlations confounds label_budget; do \
		$(BIN)/python benchmarks/$$script.py || exit; \
	done

reproduce: .venv/all
	for paper in soa_lsa liwc ensemble cnn; do \
		$(BIN)/python benchmarks/reproduce_$$paper.py || exit; \
	done

.venv/core: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(INSTALL) .
	$(BIN)/python -m compileall -q src
	touch $@

.venv/all: .venv/core
	$(INSTALL) ".[bench,cluster,cnn,dev,encoders,pos]"
	touch $@

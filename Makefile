PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-quick test-oldest lint benchmark players sheets clean

demo: .venv/product
	$(BIN)/bluffsim run --variant multi-card

test: .venv/tools
	$(BIN)/python -m pytest -n auto --dist loadfile

# A sample from every layer. Keep it under a minute on two cores, once the code is compiled.
test-quick: .venv/tools
	$(BIN)/python -m pytest -n auto --dist loadfile @tests/quick.txt

# The lowest versions that pyproject.toml allows.
test-oldest: .venv/tools
	$(BIN)/pip install --quiet --disable-pip-version-check uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/oldest
	$(BIN)/uv pip install --quiet --python .venv/oldest --resolution lowest-direct --editable '.[test]'
	.venv/oldest/bin/python -m pytest -n auto --dist loadfile

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/product
	$(BIN)/python benchmarks/speed.py

players: .venv/product
	$(BIN)/python benchmarks/learning.py ship
	$(BIN)/python benchmarks/learning.py seeds
	$(BIN)/python benchmarks/crib_sheets.py

sheets: .venv/product
	$(BIN)/python benchmarks/crib_sheets.py

clean:
	rm -rf .venv build dist *.egg-info

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit("bluffsim needs Python 3.11 or newer: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/product: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/tools: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[test,lint]'
	touch $@ .venv/product

PYTHON_LINT := $(PIPIT_CACHE)/python-lint

.PHONY: lint-feeds-baseline
lint: lint-feeds-baseline
lint-feeds-baseline: export PYTHONPATH := $(PYTHON_LINT)
lint-feeds-baseline:
	@test -x $(PYTHON_LINT)/bin/ruff -a -d $(PYTHON_LINT)/mypy || pip3 install --quiet --upgrade --target $(PYTHON_LINT) ruff mypy
	$(PYTHON_LINT)/bin/ruff check --quiet --no-cache --line-length 130 --extend-select ANN,B,E,UP clients/bench/feeds_baseline.py
	python3 -m mypy --strict --no-error-summary --cache-dir $(PYTHON_LINT)/mypy-cache clients/bench/feeds_baseline.py

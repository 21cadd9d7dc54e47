PYTHON_GRPC := $(PIPIT_CACHE)/python-grpc
PYTHON_LINT := $(PIPIT_CACHE)/python-lint

.PHONY: lint-examples

test: $(PYTHON_GRPC)/grpc_tools
test: export PIPIT_PYTHON_GRPC := $(PYTHON_GRPC)
$(PYTHON_GRPC)/grpc_tools:
	pip3 install --quiet --upgrade --target $(PYTHON_GRPC) grpcio grpcio-tools

lint: lint-examples
lint-examples: export PYTHONPATH := $(PYTHON_LINT)
lint-examples:
	@test -x $(PYTHON_LINT)/bin/ruff -a -d $(PYTHON_LINT)/mypy || pip3 install --quiet --upgrade --target $(PYTHON_LINT) ruff mypy
	$(PYTHON_LINT)/bin/ruff check --quiet --no-cache --line-length 130 --extend-select ANN,B,E,UP plugins/examples/coin
	python3 -m mypy --strict --ignore-missing-imports --no-error-summary --cache-dir $(PYTHON_LINT)/mypy-cache plugins/examples/coin/__main__.py
	shellcheck plugins/examples/coin/build.sh

.PHONY: test-home-assistant lint-home

# Not part of `make test`: it installs 1 GB. RECORD=1 rewrites the replies that `make test` plays back.
HOME_ASSISTANT_TEST ?= go test -tags=$(TAGS),homeassistant -count=1 -run TestTheRealOne -v ./plugins/home
test-home-assistant: build
	plugins/home/testdata/home-assistant.sh '$(PIPIT_CACHE)/home-assistant' $(HOME_ASSISTANT_TEST)

lint: lint-home
lint-home: lint-examples
	$(PYTHON_LINT)/bin/ruff check --quiet --no-cache --line-length 130 --extend-select ANN,B,E,UP plugins/home/testdata
	shellcheck plugins/home/testdata/home-assistant.sh

TSC := $(PIPIT_CACHE)/typescript-5.9.3/node_modules/.bin/tsc

.PHONY: katex lint-page

build: katex
katex:
	@clients/web/katex.sh clients/web/static/katex

# In a store of its own, or it would be the best one installed for every test.
.PHONY: larger-model
test larger-model: export PIPIT_LARGER_MODELS := $(PIPIT_CACHE)/test-models-larger
test: larger-model
larger-model: build
	@PIPIT_HOME=$(PIPIT_CACHE)/test-home PIPIT_MODELS=$$PIPIT_LARGER_MODELS bin/pipit models pull smollm2-360m

lint: lint-page
lint-page: $(TSC)
	$(TSC) -p clients/web
	shellcheck -x -P SCRIPTDIR clients/web/katex.sh

$(TSC):
	npm install --silent --no-save --ignore-scripts --prefix $(PIPIT_CACHE)/typescript-5.9.3 typescript@5.9.3

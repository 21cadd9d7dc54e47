TSC := $(PIPIT_CACHE)/typescript-5.9.3/node_modules/.bin/tsc

.PHONY: katex lint-page

build: katex
katex:
	@clients/web/katex.sh clients/web/static/katex

lint: lint-page
lint-page: $(TSC)
	$(TSC) -p clients/web
	shellcheck -x -P SCRIPTDIR clients/web/katex.sh

$(TSC):
	npm install --silent --no-save --ignore-scripts --prefix $(PIPIT_CACHE)/typescript-5.9.3 typescript@5.9.3

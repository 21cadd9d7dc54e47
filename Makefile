# `make run` and `make test` need only git, make and Go; they install the rest and say what they download.

export PIPIT_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/pipit
# Each compiler takes up to 460 MB, so two is what a 3 GB phone can spare. A computer may take more: make JOBS=8.
export JOBS ?= 2
# Termux sets PREFIX itself.
PREFIX ?= $(if $(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)
VERSION := 0.1.0

SCRIPTS := launcher/packaging
BASELINE := proto/baseline.json
LLAMA := $(shell PIPIT_CACHE='$(PIPIT_CACHE)' LLAMA_SOURCE='$(LLAMA_SOURCE)' LLAMA_PREFIX='$(LLAMA_PREFIX)' $(SCRIPTS)/llama.sh prefix)
VOSK := $(PIPIT_CACHE)/vosk-0.3
ONNX := $(PIPIT_CACHE)/onnxruntime-1.24.4
TOOLS := $(PIPIT_CACHE)/tools

export PATH := $(PATH):$(TOOLS)
export CGO_CPPFLAGS := -I$(LLAMA)/include -I$(VOSK)
export CGO_LDFLAGS := -L$(LLAMA)/lib -L$(VOSK) -Wl,-rpath-link,$(LLAMA)/lib
# With the first two tags only the two bindings use cgo, so builds, tests and the linter share one cache.
# The third leaves out gRPC's trace pages, and with them a fifth of three executables.
export TAGS := netgo,osusergo,grpcnotrace
export GOFLAGS := -trimpath -tags=$(TAGS) -buildvcs=false
# Executables find their libraries in lib/ beside them; test binaries, where they were built.
LINK := -ldflags='-s -w -r $$ORIGIN/lib'
COMPILER_MEMORY := GOMEMLIMIT=400MiB
GO_BUILD := GOMAXPROCS=$(JOBS) $(COMPILER_MEMORY) go build -p $(JOBS)
LINK_TESTS := -ldflags='-r $(LLAMA)/lib:$(VOSK):$(ONNX)'

# Narrow a run with, say: make test PKG=./services/agent/... FLAGS='-run Pattern'
PKG ?= ./...
TEST_MODELS := smollm2-135m vosk-en-us

.PHONY: run build native install uninstall package peers test test-models test-race test-arm64 lint lint-contracts baseline generate check-generated check-android clean

run: build
	@$(SCRIPTS)/system-packages.sh run
	@$(SCRIPTS)/demonstrate.sh

# A folder whose build or tests need more adds that to these targets, in a .mk file of its own.
include $(wildcard */*/*.mk)

native:
	@$(SCRIPTS)/platform.sh
	@$(SCRIPTS)/system-packages.sh build
	@$(SCRIPTS)/llama.sh library
	@$(SCRIPTS)/whisper.sh source services/whisper/whispercpp/_whisper-1.8.5
	@$(SCRIPTS)/vosk.sh $(VOSK)
	@$(SCRIPTS)/onnxruntime.sh $(ONNX)
	@cp -u services/stt/include/vosk_api.h $(VOSK)

build: native
	@mkdir -p bin/lib
	@cp -Pu --remove-destination $(LLAMA)/lib/libllama.so* $(LLAMA)/lib/libggml*.so* $(VOSK)/libvosk.so bin/lib
	@[ ! -d $(ONNX) ] || cp -u --remove-destination $(ONNX)/* bin/lib
	$(GO_BUILD) $(LINK) -o bin/ ./services/llm/pipit-llm ./services/stt/pipit-stt ./services/whisper/pipit-whisper ./services/piper/pipit-piper
	CGO_ENABLED=0 $(GO_BUILD) -ldflags='-s -w' -o bin/pipitd ./launcher
	CGO_ENABLED=0 $(GO_BUILD) -ldflags='-s -w' -o bin/pipit ./clients/cli/pipit
	CGO_ENABLED=0 $(GO_BUILD) -ldflags='-s -w' -o bin/pipit-bench ./clients/bench/pipit-bench

install: build
	@[ -n '$(DESTDIR)' ] || $(SCRIPTS)/system-packages.sh run
	@$(SCRIPTS)/install.sh install '$(PREFIX)' '$(DESTDIR)'

uninstall:
	@$(SCRIPTS)/install.sh uninstall '$(PREFIX)' '$(DESTDIR)'

package: build
	@$(SCRIPTS)/package.sh $(VERSION) dist

peers: build
	@$(SCRIPTS)/llama.sh peers
	@mkdir -p bin/peers
	@cp -Pu --remove-destination $(LLAMA)/bin/* bin/peers

# The tests have models of their own, so they neither depend on the user's nor change them.
test test-models: export PIPIT_MODELS := $(PIPIT_CACHE)/test-models
test test-models: export PIPIT_HOME := $(PIPIT_CACHE)/test-home
test-models: build
	@bin/pipit models pull $(TEST_MODELS)

test test-arm64: export PIPIT_LLAMA_SOURCE := $(shell PIPIT_CACHE='$(PIPIT_CACHE)' LLAMA_SOURCE='$(LLAMA_SOURCE)' $(SCRIPTS)/llama.sh source)
test test-race: export RAPID_SEED ?= 1
test: export PIPIT_LEARNT := $(PIPIT_CACHE)/test-home/cache
test: test-models $(if $(shell command -v grpcurl),,$(TOOLS)/grpcurl)
	@$(SCRIPTS)/system-packages.sh run test
	@echo "could you give me a shout in a bit" | bin/pipit route --no-llm >/dev/null; bin/pipit down >/dev/null
	go test -count=1 $(LINK_TESTS) $(FLAGS) $(PKG)

# The packages whose own tests drive goroutines. The race detector needs them compiled again, so it is no part of `make test`.
RACE_PKG := ./launcher/events ./launcher/guard ./launcher/supervisor ./services/agent/router ./services/feeds/queue \
	./services/llm/scheduler ./services/swarm/roles ./services/tools ./clients/voice/ear
test-race: export PIPIT_MODELS := $(PIPIT_CACHE)/test-models
test-race: test-models
	go test -race -count=1 -skip 'EveryRule|Fuzz' $(LINK_TESTS) $(FLAGS) $(RACE_PKG)

# Not part of `make test`: it compiles everything a second time, and runs it emulated.
test-arm64: export PIPIT_MODELS := $(PIPIT_CACHE)/test-models
test-arm64: test-models
	@$(SCRIPTS)/system-packages.sh run emulate
	$(SCRIPTS)/test-arm64.sh '$(if $(filter file,$(origin PKG)),,$(PKG))' $(LINK_TESTS) $(FLAGS)

# The linter caches findings with their paths, so a cache shared by checkouts replays another's.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/.lint-cache
# Go's own cache does the same with what cgo generates, unless the flags differ.
lint: export CGO_CPPFLAGS += -DCHECKOUT=$(firstword $(shell pwd | cksum))
lint: native lint-contracts
	golangci-lint run --allow-parallel-runners --build-tags=$(TAGS),emulated,homeassistant $(PKG)
	go run ./$(SCRIPTS)/zonecheck $(PKG)
	shellcheck -x -P SCRIPTDIR .ci/run $(SCRIPTS)/*.sh

# The baseline is a file, not a git ref, since a shallow clone or an archive has no history to compare with.
lint-contracts:
	buf lint
	buf format --diff --exit-code
	@buf breaking --against $(BASELINE) || { echo 'that breaks plugins and clients; if it is meant, run make baseline and commit the result'; exit 1; }

# Records the contracts as they are, a message to a line.
baseline:
	image=$$(buf build --exclude-source-info -o -#format=json) && \
		printf '%s\n' "$$image" | sed -E 's/([[,]) ?(\{"name": ?"(pipit\/|google\/|[A-Z][a-z]))/\1\n\2/g' >$(BASELINE)

generate: $(TOOLS)/protoc-gen-go $(TOOLS)/protoc-gen-go-grpc
	PATH='$(TOOLS)':"$$PATH" buf generate --template proto/buf.gen.yaml

check-generated: generate
	@test -z "$$(git status --porcelain -- '*.pb.go')" || { git status --short -- '*.pb.go'; echo 'generated code is stale: run make generate and commit it'; exit 1; }

# Unoptimised and without debugging information, since the result is thrown away.
check-android:
	GOOS=android GOARCH=arm64 CGO_ENABLED=0 $(COMPILER_MEMORY) go build -gcflags='all=-N -l -dwarf=false' -o /dev/null ./launcher ./clients/cli/pipit

clean:
	rm -rf bin dist .lint-cache

# Tools stay out of go.mod, so that a phone never downloads them to build pipit.
$(TOOLS)/grpcurl:
	GOBIN=$(TOOLS) go install github.com/fullstorydev/grpcurl/cmd/grpcurl@v1.9.4
$(TOOLS)/protoc-gen-go:
	GOBIN=$(TOOLS) go install google.golang.org/protobuf/cmd/protoc-gen-go@v1.36.12
$(TOOLS)/protoc-gen-go-grpc:
	GOBIN=$(TOOLS) go install google.golang.org/grpc/cmd/protoc-gen-go-grpc@v1.6.2

#!/bin/sh
# test-arm64.sh PACKAGES [FLAG...] cross-builds pipit into bin/arm64, runs it under qemu-user on two CPUs, and compares
# its results with this machine's. If PACKAGES is not empty, it runs those of their tests that need no cgo as arm64 instead.
set -eu
scripts=$(dirname "$0")
. "$scripts/common.sh"

wanted=$1
shift

# emulated COMMAND... runs it where the kernel hands arm64 programs to qemu, as pipit's processes start each other.
# The kernel is told so in a namespace of this run's own, which leaves the machine as it was.
emulated() {
	elf='\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\xb7\x00'
	mask='\xff\xff\xff\xff\xff\xff\xff\x00\xff\xff\xff\xff\xff\xff\xff\xff\xfe\xff\xff\xff'
	RULE=":arm64:M::$elf:$mask:$(command -v qemu-aarch64):F"
	export RULE QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
	# shellcheck disable=SC2016 # for the inner shell
	enter='mount -t binfmt_misc none /proc/sys/fs/binfmt_misc && printf %s "$RULE" >/proc/sys/fs/binfmt_misc/register && exec "$@"'
	if unshare -Urm sh -c "$enter" sh true 2>/dev/null; then
		unshare -Urm sh -c "$enter" sh "$@"
	elif [ -e /proc/sys/fs/binfmt_misc/qemu-aarch64 ]; then
		"$@"
	else
		fail "this kernel has no binfmt_misc for namespaces: install qemu-user-binfmt"
	fi
}

if [ -n "$wanted" ]; then
	# shellcheck disable=SC2086 # one word for each pattern
	packages=$(go list -test -f '{{if .ForTest}}{{.ForTest}} {{.ImportPath}} {{join .Deps " "}}{{end}}' $wanted |
		awk '{ all[$1] } /pipit\/services\/(llm\/llama|whisper\/whispercpp|stt|piper)( |$)|vosk-api/ { native[$1] } END { for (p in all) if (!(p in native)) print p }' | sort)
	# shellcheck disable=SC2086
	emulated env GOARCH=arm64 CGO_ENABLED=0 go test -count=1 "$@" $packages
	exit
fi

llama=$PIPIT_CACHE/arm64/$(basename "$("$scripts/llama.sh" source)")
vosk=$PIPIT_CACHE/arm64/vosk-0.3 onnx=$PIPIT_CACHE/arm64/onnxruntime
"$scripts/llama.sh" arm64 "$llama"
PIPIT_MACHINE=aarch64 "$scripts/vosk.sh" "$vosk"
PIPIT_MACHINE=aarch64 "$scripts/onnxruntime.sh" "$onnx"

say "compiling pipit for arm64"
oldest=bin/arm64/cortex-a53 later=bin/arm64/cortex-a76
mkdir -p $oldest/lib
cp -Pu --remove-destination "$llama"/lib/* "$vosk/libvosk.so" "$onnx/libonnxruntime.so" $oldest/lib
# shellcheck disable=SC2016 # $ORIGIN is for the linker
GOARCH=arm64 CGO_ENABLED=1 CC=aarch64-linux-gnu-gcc CXX=aarch64-linux-gnu-g++ \
	CGO_CPPFLAGS="-I$llama/include -I$PWD/services/stt/include" CGO_LDFLAGS="-L$llama/lib -L$vosk -Wl,-rpath-link,$llama/lib" \
	go build -ldflags='-s -w -r $ORIGIN/lib' -o $oldest/ ./services/*/pipit-*
GOARCH=arm64 CGO_ENABLED=0 go build -ldflags='-s -w' -o $oldest/pipitd ./launcher
GOARCH=arm64 CGO_ENABLED=0 go build -ldflags='-s -w' -o $oldest/pipit ./clients/cli/pipit
rm -rf $later
cp -RPl $oldest $later
cp -P --remove-destination "$llama"/dotprod/* $later/lib

emulated env PIPIT_ARM64="$PWD/bin/arm64" go test -tags="${TAGS:?},emulated" -count=1 -v -timeout 60m "$@" "./$scripts/arm64"

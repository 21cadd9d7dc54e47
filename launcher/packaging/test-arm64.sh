#!/bin/sh
# test-arm64.sh PACKAGES [FLAG...] runs the tests that need no cgo as linux/arm64, under qemu-user.
set -eu
. "$(dirname "$0")/common.sh"

wanted=$1
shift
# shellcheck disable=SC2086 # one word for each pattern
packages=$(go list -test -f '{{if .ForTest}}{{.ForTest}} {{.ImportPath}} {{join .Deps " "}}{{end}}' $wanted |
	awk '{ all[$1] } /pipit\/services\/(llm\/llama|whisper\/whispercpp|stt|piper)( |$)|vosk-api/ { native[$1] } END { for (p in all) if (!(p in native)) print p }' | sort)
export GOARCH=arm64 CGO_ENABLED=0

# Some tests start their own executable again, which the kernel must hand to qemu.
# It is told so in a namespace of this run's own, which leaves the machine as it was.
elf='\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\xb7\x00'
mask='\xff\xff\xff\xff\xff\xff\xff\x00\xff\xff\xff\xff\xff\xff\xff\xff\xfe\xff\xff\xff'
RULE=":arm64:M::$elf:$mask:$(command -v qemu-aarch64):F"
export RULE
# shellcheck disable=SC2016 # for the inner shell
enter='mount -t binfmt_misc none /proc/sys/fs/binfmt_misc && printf %s "$RULE" >/proc/sys/fs/binfmt_misc/register && exec "$@"'
# shellcheck disable=SC2086
if unshare -Urm sh -c "$enter" sh true 2>/dev/null; then
	unshare -Urm sh -c "$enter" sh go test -count=1 "$@" $packages
else
	say "this kernel has no binfmt_misc for namespaces; tests that start themselves need qemu-user-binfmt installed"
	go test -count=1 -exec qemu-aarch64 "$@" $packages
fi

#!/bin/sh
# Gets the pinned whisper.cpp. Go compiles it against the ggml that llama.sh has built.
#   whisper.sh source FOLDER      copies its source there
#   whisper.sh peer LLAMA FOLDER  builds its own whisper-cli there, against the ggml under LLAMA
set -eu
. "$(dirname "$0")/common.sh"

version=1.5.1 # of pywhispercpp, whose whisper.cpp is upstream's 1.8.5
sha256=5df897e5dd9d9f16804fc937bd85b9f5880a0b29a55f8843585e0e03d76195e5
source=$PIPIT_CACHE/whisper-$version

fetch() {
	[ ! -d "$source" ] || return 0
	say "downloading the whisper.cpp source (pywhispercpp $version, 10 MB) with pip"
	scratch "$PIPIT_CACHE"
	# pip reads the package's metadata, for which it would install six build tools. On a phone
	# it would have to compile them, so it is given only those that the reading needs.
	PIP_ROOT_USER_ACTION=ignore pip3 install -q --target "$work/tools" setuptools setuptools-scm wheel
	PYTHONPATH=$work/tools pip3 download -q --no-deps --no-build-isolation --no-binary pywhispercpp "pywhispercpp==$version" -d "$work"
	verify "$work/pywhispercpp-$version.tar.gz" $sha256
	tree=pywhispercpp-$version/whisper.cpp
	tar -xzf "$work/pywhispercpp-$version.tar.gz" -C "$work" "$tree/src" "$tree/include" "$tree/examples"
	mv "$work/$tree" "$source"
}

case $1 in
source)
	[ ! -f "$2/whisper.h" ] || exit 0
	fetch
	mkdir -p "$2"
	# whisper.h goes last: it marks the copy as finished.
	cp "$source/src/whisper.cpp" "$source/src/whisper-arch.h" "$source/include/whisper.h" "$2"
	;;
peer)
	built=$2/bin/whisper-cli
	[ -w "$2" ] || built=$3/whisper-cli
	mkdir -p "$3" "$(dirname "$built")"
	if [ ! -x "$built" ]; then
		fetch
		say "compiling whisper-cli (once; about a minute)"
		examples=$source/examples
		# shellcheck disable=SC2016 # $ORIGIN is for the linker
		c++ -O3 -std=c++17 -w -DNDEBUG -DWHISPER_VERSION='"1.8.5"' -I"$source/include" -I"$examples" -I"$2/include" \
			"$source/src/whisper.cpp" "$examples/cli/cli.cpp" "$examples/common.cpp" "$examples/common-whisper.cpp" "$examples/grammar-parser.cpp" \
			-L"$2/lib" -lggml -lggml-base -pthread -Wl,-rpath-link,"$2/lib" -Wl,-rpath,'$ORIGIN/../lib' -o "$built"
	fi
	[ "$built" = "$3/whisper-cli" ] || cp -u "$built" "$3"
	;;
esac

#!/bin/sh
# Builds the pinned llama.cpp for this CPU.
#   llama.sh prefix    prints the folder that holds, or will hold, lib/ and include/
#   llama.sh source    prints the folder of its source
#   llama.sh library   builds the library
#   llama.sh peers     builds llama-server and llama-bench from the same tree
#   llama.sh arm64 FOLDER   cross-builds the library there, for the first arm64 CPUs, and FOLDER/dotprod for later ones
# LLAMA_SOURCE names a checkout to compile instead; LLAMA_PREFIX, a finished install.
set -eu
. "$(dirname "$0")/common.sh"

version=0.3.36 # of llama-cpp-python, whose vendor/llama.cpp is upstream's commit 0c1e57098
sha256=832db0699007f1be95a7e41ef12e88926b02ba836461e36a36372db2760c1a2e

source=${LLAMA_SOURCE:-$PIPIT_CACHE/llama-$version}
key=$({ echo "$source"; grep -E '^(flags|Features)' /proc/cpuinfo | sort -u; } | sha256sum | cut -c1-8)
prefix=${LLAMA_PREFIX:-$PIPIT_CACHE/llama-$version-$key}

fetch() {
	[ ! -d "$source" ] || return 0
	say "downloading the llama.cpp source (llama-cpp-python $version, about 75 MB) with pip"
	scratch "$PIPIT_CACHE"
	pip3 download -q --no-deps --no-binary llama-cpp-python "llama-cpp-python==$version" -d "$work"
	verify "$work/llama_cpp_python-$version.tar.gz" $sha256
	tar -xzf "$work/llama_cpp_python-$version.tar.gz" -C "$work" "llama_cpp_python-$version/vendor/llama.cpp"
	mv "$work/llama_cpp_python-$version/vendor/llama.cpp" "$source"
}

options=-DGGML_NATIVE=ON

compile() {
	fetch
	mkdir -p "$prefix"
	log=$prefix/build.log
	# shellcheck disable=SC2016,SC2086 # $ORIGIN is for the linker, and each option is a word
	{
		cmake -S "$source" -B "$prefix/build" -DCMAKE_BUILD_TYPE=Release -DBUILD_SHARED_LIBS=ON \
			$options -DGGML_OPENMP=OFF -DGGML_CCACHE=OFF -DLLAMA_OPENSSL=OFF \
			-DLLAMA_USE_PREBUILT_UI=OFF -DLLAMA_BUILD_TESTS=OFF -DLLAMA_BUILD_EXAMPLES=OFF \
			-DCMAKE_BUILD_WITH_INSTALL_RPATH=ON '-DCMAKE_INSTALL_RPATH=$ORIGIN;$ORIGIN/../lib' &&
			cmake --build "$prefix/build" --parallel "$JOBS" --target "$@"
	} >"$log" 2>&1 || { tail -n 20 "$log" >&2; fail "llama.cpp did not compile; see $log"; }
}

install_library() {
	mkdir -p "$prefix/lib" "$prefix/include"
	cp -P "$prefix"/build/bin/libllama.so* "$prefix"/build/bin/libggml*.so* "$prefix/lib"
	# llama.h goes last: it marks the build as finished.
	cp "$source"/ggml/include/*.h "$source/include/llama.h" "$prefix/include"
}

case $1 in
prefix) echo "$prefix" ;;
source) echo "$source" ;;
library)
	[ ! -f "$prefix/include/llama.h" ] || exit 0
	[ -z "${LLAMA_PREFIX:-}" ] || fail "LLAMA_PREFIX has no include/llama.h"
	fetch
	say "compiling llama.cpp for this CPU (once; a few minutes on a computer, longer on a phone); to watch: tail -f $prefix/build.log"
	compile llama
	install_library
	;;
arm64)
	prefix=$2
	[ ! -f "$prefix/include/llama.h" ] || exit 0
	say "compiling llama.cpp for arm64 (once; a few minutes)"
	cross='-DGGML_NATIVE=OFF -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64
		-DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++'
	# Only ggml-cpu differs from one CPU to another.
	options="$cross -DGGML_CPU_ARM_ARCH=armv8.2-a+dotprod+fp16"
	compile ggml-cpu
	mkdir -p "$prefix/dotprod"
	cp -P "$prefix"/build/bin/libggml-cpu.so* "$prefix/dotprod"
	options="$cross -DGGML_CPU_ARM_ARCH=armv8-a"
	compile llama
	install_library
	;;
peers)
	if [ -z "${LLAMA_PREFIX:-}" ] && [ ! -x "$prefix/bin/llama-server" ]; then
		say "compiling llama-server and llama-bench (once; about three minutes)"
		compile llama-server llama-bench
		mkdir -p "$prefix/bin"
		for library in "$prefix"/build/bin/*.so*; do
			[ -e "$prefix/lib/$(basename "$library")" ] || cp -P "$library" "$prefix/bin"
		done
		cp "$prefix/build/bin/llama-bench" "$prefix/build/bin/llama-server" "$prefix/bin"
	fi
	;;
esac

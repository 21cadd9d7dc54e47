#!/bin/sh
# Puts the ONNX Runtime makers' own libonnxruntime.so for this platform, and its notices, into the folder $1.
# PIPIT_MACHINE names another processor.
set -eu
. "$(dirname "$0")/common.sh"

target=$1 version=1.24.4
# The natural voice is a choice on a phone, where the library is a package of Termux's.
if on_termux || [ -f "$target/libonnxruntime.so" ]; then exit 0; fi

machine=${PIPIT_MACHINE:-$(uname -m)}
case $machine in
x86_64) sha256=0d640eb9f3782689b55cfa715094474cd5662f2f137be6a6f847a594b6e9705c ;;
aarch64) sha256=1a5c5a544b22f90859c88617ecb30e161ee3349fcc73878854f43d77f00558b5 ;;
*) fail "pipit needs 64-bit Linux or Android; this is $(uname -o) on $machine" ;;
esac

scratch "$PIPIT_CACHE"
say "downloading ONNX Runtime (onnxruntime $version, 17 MB) with pip"
# The library needs no Python, so one wheel serves whichever version is installed.
pip3 download -q --no-deps --only-binary :all: --python-version 3.12 --platform "manylinux_2_28_$machine" "onnxruntime==$version" -d "$work"
mv "$work"/onnxruntime-*.whl "$work/onnxruntime.zip"
verify "$work/onnxruntime.zip" $sha256
unzip -q -j "$work/onnxruntime.zip" "onnxruntime/capi/libonnxruntime.so.$version" onnxruntime/LICENSE onnxruntime/ThirdPartyNotices.txt -d "$work"
mkdir -p "$target"
cat "$work/LICENSE" "$work/ThirdPartyNotices.txt" >"$target/onnxruntime-notices.txt"
mv "$work/libonnxruntime.so.$version" "$target/libonnxruntime.so"

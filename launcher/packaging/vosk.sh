#!/bin/sh
# Puts the Vosk makers' own libvosk.so for this platform into the folder $1. PIPIT_MACHINE names another processor.
set -eu
. "$(dirname "$0")/common.sh"

target=$1 machine=${PIPIT_MACHINE:-$(uname -m)}
[ ! -f "$target/libvosk.so" ] || exit 0
scratch "$PIPIT_CACHE"

from_wheel() {
	say "downloading the Vosk library (vosk 0.3.45, 7 MB) with pip"
	pip3 download -q --no-deps --only-binary :all: --platform "manylinux2014_$machine" --platform "manylinux2010_$machine" vosk==0.3.45 -d "$work"
	mv "$work"/vosk-*.whl "$work/vosk.zip"
	verify "$work/vosk.zip" "$1"
}

case $(uname -o)/$machine in
Android/aarch64)
	if have mvn; then
		say "downloading the Vosk library (vosk-android 0.3.75) with Maven"
		(cd "$work" && mvn -q -B dependency:copy -Dartifact=com.alphacephei:vosk-android:0.3.75:aar -DoutputDirectory=.)
		mv "$work"/*.aar "$work/vosk.zip"
		verify "$work/vosk.zip" ab2f8b91ac8051561aa325546b35fed9a68b36b8121bac5c6fb927525c4adfad
	else
		# Not getconf, which Termux need not have.
		[ "$(python3 -c 'import mmap; print(mmap.PAGESIZE)')" = 4096 ] || fail "this phone has 16 KiB pages, which need the newer Vosk: run 'pkg install maven' first"
		say "downloading the Vosk library (vosk-android 0.3.45) from its makers, who publish no checksum for it"
		curl -fL --retry 3 -o "$work/vosk.zip" https://github.com/alphacep/vosk-api/releases/download/v0.3.45/vosk-android-0.3.45.zip
	fi
	member='*arm64-v8a/libvosk.so'
	;;
*Linux/x86_64)
	from_wheel 25e025093c4399d7278f543568ed8cc5460ac3a4bf48c23673ace1e25d26619f
	member=vosk/libvosk.so
	;;
*Linux/aarch64)
	from_wheel 54efb47dd890e544e9e20f0316413acec7f8680d04ec095c6140ab4e70262704
	member=vosk/libvosk.so
	;;
*) fail "pipit needs 64-bit Linux or Android; this is $(uname -o) on $machine" ;;
esac

unzip -q -j "$work/vosk.zip" "$member" -d "$work"
mkdir -p "$target"
mv "$work/libvosk.so" "$target"

#!/bin/sh
# Installs the missing system packages. Arguments: build, run, test, emulate.
set -eu
. "$(dirname "$0")/common.sh"

missing=
# need COMMAND DEBIAN-PACKAGE TERMUX-PACKAGE
need() {
	have "$1" && return
	if on_termux; then missing="$missing $3"; else missing="$missing $2"; fi
}

for purpose; do
	case $purpose in
	build)
		need c++ g++ clang
		need cmake cmake cmake
		need unzip unzip unzip
		need pip3 python3-pip python-pip
		if on_termux; then need curl curl curl; fi
		;;
	run)
		need espeak-ng espeak-ng espeak
		if on_termux || ! have aplay; then need pacat pulseaudio-utils pulseaudio; fi
		if on_termux; then
			need termux-sms-send - termux-api
			need aapt - aapt # reads the apps' names
		fi
		;;
	test)
		need sox sox sox
		need ffmpeg ffmpeg ffmpeg
		need pulseaudio pulseaudio pulseaudio
		on_termux || need flite flite -
		on_termux || need chromium chromium -
		;;
	emulate) need qemu-aarch64 qemu-user qemu-user-aarch64 ;;
	esac
done
[ -n "$missing" ] || exit 0

say "installing system packages:$missing"
# shellcheck disable=SC2086 # one word for each package
if on_termux; then
	pkg install -y $missing
elif have apt-get; then
	sudo=
	[ "$(id -u)" = 0 ] || sudo=sudo
	$sudo apt-get update -qq
	$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
else
	fail "there is no apt here; install the equivalents of:$missing"
fi

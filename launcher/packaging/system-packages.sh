#!/bin/sh
# Installs the missing system packages. Arguments: build, run, test, emulate.
set -eu
. "$(dirname "$0")/common.sh"

missing='' unlinkable=
# A program that is newer than the libraries beneath it is there, but does not start.
cannot_link() {
	case $1 in termux-* | aapt) return 1 ;; esac # which have no --version
	"$1" --version 2>&1 </dev/null | grep -q 'CANNOT LINK EXECUTABLE'
}

# need COMMAND DEBIAN-PACKAGE TERMUX-PACKAGE
need() {
	if have "$1"; then
		if on_termux && cannot_link "$1"; then unlinkable=$1; fi
		return
	fi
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
		need aspell 'aspell aspell-en' 'aspell aspell-en' # checks spellings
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
		need pdftotext poppler-utils poppler
		need kiwix-serve kiwix-tools kiwix-tools
		on_termux || need zimwriterfs zim-tools -
		on_termux || need flite flite -
		on_termux || need chromium chromium -
		on_termux || need radicale radicale -
		;;
	emulate)
		need qemu-aarch64 qemu-user qemu-user-aarch64
		need aarch64-linux-gnu-g++ g++-aarch64-linux-gnu -
		;;
	esac
done

# Termux's packages work only with the newest of each other, and a fresh Termux has old ones.
if on_termux && [ -n "$missing$unlinkable" ]; then
	say "upgrading Termux's packages first, as Termux requires"
	pkg upgrade -y -o Dpkg::Options::=--force-confold
	if [ -n "$unlinkable" ] && cannot_link "$unlinkable"; then
		fail "$unlinkable still does not start: choose another mirror with termux-change-repo, and run make again"
	fi
fi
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

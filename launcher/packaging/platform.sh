#!/bin/sh
# Refuses a platform that pipit cannot run on, before anything is downloaded.
set -eu
. "$(dirname "$0")/common.sh"

case "${TERMUX_VERSION:-} ${TERMUX_APK_RELEASE:-}" in googleplay* | *GOOGLE_PLAY*)
	fail "this Termux is from the Play store, and cannot run pipit or send an SMS: uninstall it, and install Termux, Termux:API and Termux:Boot from F-Droid"
	;;
esac
case $(uname -o)/$(uname -m) in
Android/aarch64 | *Linux/x86_64 | *Linux/aarch64) ;;
*) fail "pipit needs 64-bit Linux, or 64-bit Android on ARM; this is $(uname -o) on $(uname -m)" ;;
esac

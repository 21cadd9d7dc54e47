# shellcheck shell=sh
# Shared by the build scripts beside this file.

say() { printf 'pipit: %s\n' "$*" >&2; }
fail() { say "$@"; exit 1; }
have() { command -v "$1" >/dev/null 2>&1; }
on_termux() { [ "$(uname -o)" = Android ]; }

# verify FILE SHA256
verify() {
	echo "$2  $1" | sha256sum -c --status - ||
		fail "$(basename "$1") does not have the pinned SHA-256; run make again to download it anew"
}

# scratch PARENT sets $work to a folder that is removed on exit. It lies beside
# the result, so that the last step is one rename and a killed build leaves no half.
scratch() {
	mkdir -p "$1"
	work=$(mktemp -d "$1/.partial.XXXXXX")
	trap 'rm -rf "$work"' EXIT
	trap 'exit 1' INT TERM
}

#!/bin/sh
# install.sh install|uninstall PREFIX [DESTDIR]
# An installed pipit is one folder, PREFIX/lib/pipit, with links to it from PREFIX/bin.
set -eu
. "$(dirname "$0")/common.sh"
umask 022

prefix=$2 staging=${3:-}
# shellcheck disable=SC2088 # make passes it on unexpanded
case $prefix in '~/'*) prefix=$HOME/${prefix#'~/'} ;; esac
root=$staging$prefix
folder=$root/lib/pipit

# put FILE FOLDER MODE copies and renames, so that a running pipit keeps the file that it has mapped.
put() {
	partial=$2/.partial
	rm -f "$partial"
	cp -P "$1" "$partial"
	[ -L "$partial" ] || chmod "$3" "$partial"
	mv -f "$partial" "$2/${1##*/}"
}

# install_sdk keeps the source that a plugin imports, so that `pipit plugin new` needs no checkout.
install_sdk() {
	# shellcheck disable=SC2016 # a Go template
	files=$(go list -deps -f '{{if and .Module .Module.Main}}{{range .GoFiles}}{{slice $.ImportPath 6}}/{{.}} {{end}}{{range .EmbedFiles}}{{slice $.ImportPath 6}}/{{.}} {{end}}{{end}}' ./plugins/sdk/... ./proto/pipit/...)
	rm -rf "$folder/sdk"
	for file in go.mod go.sum $files proto/pipit/*/v1/*.proto; do install -D -m 644 "$file" "$folder/sdk/$file"; done
}

install_files() {
	mkdir -p "$root/bin" "$folder/lib" "$root/share/doc/pipit" || fail "$root cannot be written: choose another with make install PREFIX=FOLDER"
	for library in bin/lib/*; do put "$library" "$folder/lib" 644; done
	for old in "$folder"/lib/*; do [ -e "bin/lib/${old##*/}" ] || rm "$old"; done
	# The C++ runtime is a package of Termux's, which an upgrade replaces.
	runtime=$(dirname "$(command -v c++ || echo .)")/../lib/libc++_shared.so
	if on_termux && [ -f "$runtime" ]; then put "$runtime" "$folder/lib" 644; fi
	for program in pipit-llm pipit-stt pipit-whisper pipit-piper pipitd pipit; do put "bin/$program" "$folder" 755; done
	for program in pipit pipitd; do ln -sfn "../lib/pipit/$program" "$root/bin/$program"; done
	[ ! -f go.mod ] || install_sdk
	for page in README.md LICENSE docs/*.md; do
		[ ! -f "$page" ] || put "$page" "$root/share/doc/pipit" 644
	done
	[ -z "$staging" ] || return 0
	say "installed in $folder; next run 'pipit setup', or after an upgrade 'pipit down; pipit up'"
	case ":$PATH:" in *":$prefix/bin:"*) ;; *) say "$prefix/bin is not on your PATH: add it in your shell's profile" ;; esac
}

# release stops only what runs from this folder, and not another copy's launcher.
release() {
	real=$(cd "$folder" && pwd -P)
	pid=$("$folder/pipit" status --json | sed -n 's/.*"launcher_pid":\([0-9]*\).*/\1/p')
	if [ "$(readlink "/proc/$pid/exe" | sed 's/ (deleted)$//')" = "$real/pipitd" ]; then "$folder/pipit" down; fi
	if grep -qsF "$real/pipit" "$("$folder/pipit" boot status | sed 's/^enabled: //')"; then "$folder/pipit" boot disable; fi
}

uninstall_files() {
	[ -d "$folder" ] || fail "pipit is not installed under $root: name the place with make uninstall PREFIX=FOLDER"
	[ -n "$staging" ] || release
	for program in pipit pipitd; do
		[ "$(readlink "$root/bin/$program")" != "../lib/pipit/$program" ] || rm "$root/bin/$program"
	done
	rm -rf "$folder" "$root/share/doc/pipit"
	say "uninstalled; your settings, data and models are left where they are (docs/configuration.md lists the folders)"
}

case $1 in
install) install_files ;;
uninstall) uninstall_files ;;
esac

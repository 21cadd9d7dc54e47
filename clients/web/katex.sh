#!/bin/sh
# Puts KaTeX in the given folder, to be embedded. Without npm the page shows maths in its plain form.
set -eu
# shellcheck source=../../launcher/packaging/common.sh
. "$(dirname "$0")/../../launcher/packaging/common.sh"

version=0.19.6
sha256=cf348da4fc30d70ef79a2f0a4def02c734c7fce26b0b401f995ec0f31a02b771
cached=$PIPIT_CACHE/katex-$version

if [ ! -d "$cached" ]; then
	if ! have npm; then
		say "npm is not installed, so this build shows maths on the page in its plain form"
		exit 0
	fi
	say "downloading KaTeX $version with npm"
	scratch "$PIPIT_CACHE"
	if ! (cd "$work" && npm pack --silent --fetch-retries 0 --fetch-timeout 30000 "katex@$version" >/dev/null); then
		say "npm could not get KaTeX, so this build shows maths in its plain form"
		exit 0
	fi
	verify "$work/katex-$version.tgz" $sha256
	tar -xzf "$work/katex-$version.tgz" -C "$work"
	mkdir -p "$work/katex/fonts"
	cp "$work/package/LICENSE" "$work/package/dist/katex.min.js" "$work/package/dist/katex.min.css" "$work/katex"
	cp "$work"/package/dist/fonts/*.woff2 "$work/katex/fonts"
	mv -T "$work/katex" "$cached" || [ -d "$cached" ]
fi
if ! cmp -s "$cached/katex.min.js" "$1/katex.min.js"; then
	rm -rf "$1"
	cp -R "$cached" "$1"
fi

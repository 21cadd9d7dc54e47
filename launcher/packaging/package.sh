#!/bin/sh
# package.sh VERSION FOLDER makes a .deb of bin/ for the platform that it is run on.
set -eu
scripts=$(dirname "$0")
. "$scripts/common.sh"
umask 022

version=$1 out=$2
have dpkg-deb || fail "a package needs dpkg-deb; without it, use make install"
if on_termux; then
	prefix=/data/data/com.termux/files/usr shell=/data/data/com.termux/files/usr/bin/sh architecture=aarch64
	needs='Depends: espeak, pulseaudio, termux-api, ca-certificates, resolv-conf
Recommends: aapt, aspell, aspell-en
Suggests: onnxruntime'
else
	prefix=/usr shell=/bin/sh architecture=$(dpkg --print-architecture)
	needs="Depends: libc6 (>= $(getconf GNU_LIBC_VERSION | cut -d' ' -f2)), libstdc++6, libatomic1, espeak-ng, ca-certificates
Recommends: pulseaudio-utils | alsa-utils, aspell, aspell-en"
fi

scratch "$out"
tree=$work/tree
"$scripts/install.sh" install "$prefix" "$tree"
mkdir "$tree/DEBIAN"
cat >"$tree/DEBIAN/control" <<CONTROL
Package: pipit
Version: $version
Architecture: $architecture
Maintainer: The pipit project
Installed-Size: $(du -sk "$tree" | cut -f1)
$needs
Section: utils
Priority: optional
Description: offline voice and chat agent
 It listens, works out what is wanted, acts through tools and answers aloud.
 It includes llama.cpp, whisper.cpp and, on Linux, ONNX Runtime (MIT), and Vosk (Apache-2.0). Run "pipit setup" next.
CONTROL

# llama.cpp is compiled for this CPU. On a lesser one it would die of an illegal instruction.
features=$(grep -m1 -E '^(flags|Features)' /proc/cpuinfo | tr ' ' '\n' |
	grep -E '^(avx|amx|ssse3|sse4|fma|f16c|bmi|gfni|movbe|asimd|fphp|atomics|lrcpc|i8mm|bf16|sve|sme$)' | tr '\n' ' ')
cat >"$tree/DEBIAN/preinst" <<PREINST
#!$shell
case \$1 in install | upgrade) ;; *) exit 0 ;; esac
for feature in $features; do
	grep -qw "\$feature" /proc/cpuinfo && continue
	echo "this package was compiled for a CPU with \$feature, which this one lacks: build pipit here with make install" >&2
	exit 1
done
PREINST
chmod 755 "$tree/DEBIAN/preinst"

package=pipit_${version}_$architecture.deb
dpkg-deb --root-owner-group -Zxz -z3 --build "$tree" "$work/$package" >/dev/null
mv "$work/$package" "$out"
echo "$out/$package"

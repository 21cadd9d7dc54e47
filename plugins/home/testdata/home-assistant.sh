#!/bin/sh
# home-assistant.sh FOLDER COMMAND...
# Installs Home Assistant in FOLDER, and runs the command beside it. Home Assistant uses multicast and
# the internet unasked, so it is installed first, and then both run in a network that has only loopback.
set -eu
version=2026.12.4
folder=$1
shift

if [ -z "${PIPIT_HOME_ASSISTANT:-}" ]; then
	python=$folder/bin/python
	[ -x "$python" ] || micromamba create -q -y -p "$folder" -c conda-forge python=3.14
	if [ ! -e "$folder/installed-$version" ]; then
		"$python" -m pip install -q "homeassistant==$version"
		"$python" "$(dirname "$0")/requirements.py" >"$folder/requirements.txt"
		"$python" -m pip install -q -r "$folder/requirements.txt" -c "$folder/lib/python3.14/site-packages/homeassistant/package_constraints.txt"
		touch "$folder/installed-$version"
	fi
	PIPIT_HOME_ASSISTANT=$(mktemp -d)
	export PIPIT_HOME_ASSISTANT
	exec unshare --net --map-root-user "$0" "$folder" "$@"
fi

if ip -o address | grep -qv " lo "; then
	echo "this network has more than loopback" >&2
	exit 1
fi
ip link set lo up
cat >"$PIPIT_HOME_ASSISTANT/configuration.yaml" <<'END'
demo:
scene:
  - name: Movie Time
    entities: { light.ceiling_lights: "off" }
  - name: Leaving
    entities: { lock.kitchen_door: locked }
END
nice -n 15 "$folder/bin/python" -m homeassistant --skip-pip --config "$PIPIT_HOME_ASSISTANT" >"$folder/last.log" 2>&1 &
server=$!
trap 'kill $server; wait $server || true; rm -rf "$PIPIT_HOME_ASSISTANT"' EXIT
"$@"

#!/bin/sh
# Packs the plugin and the code generated from the contract into one executable, at the path given.
# Needs: pip install grpcio grpcio-tools
set -eu
here=$(dirname "$0")
staging=$(mktemp -d)
trap 'rm -r "$staging"' EXIT
cp "$here/__main__.py" "$staging"
python3 -m grpc_tools.protoc -I "$here/../../../proto/pipit/plugin/v1" --python_out="$staging" --grpc_python_out="$staging" plugin.proto
python3 -m zipapp "$staging" --python "$(command -v python3)" --output "$1"

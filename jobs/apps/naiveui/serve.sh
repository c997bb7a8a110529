#!/bin/bash
# Usage: serve.sh PORT DATA
set -eu
mkdir -p "$2"
exec python3 "$(dirname "$0")/server.py" "$1" "$2/contracts.json" "$CACHE/naiveui-2.45.3/site"
